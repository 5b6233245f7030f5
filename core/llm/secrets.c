#include "llm/secrets.h"

#include "base/path.h"

#include <sys/stat.h>

bool tn_is_secret_file(const struct tn_config *config, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    struct tn_strvec secrets = {0};
    tn_config_secret_files(config, &secrets);
    struct tn_strvec hidden = {0};
    tn_config_list(config, "sandbox.hide", &hidden);
    TN_EACH (char *const, entry, &hidden)
        tn_strvec_push_take(&secrets, **entry == '~'
                                          ? tn_path_absolute(*entry)
                                          : tn_path_join(tn_config_project_root(config), *entry));
    tn_strvec_release(&hidden);
    char *real = tn_path_real(path);
    bool found = false;
    for (size_t i = 0; !found && i < secrets.len; i++) {
        struct stat secret;
        if (stat(secrets.items[i], &secret) != 0)
            continue;
        char *real_secret = tn_path_real(secrets.items[i]);
        found = (secret.st_dev == file.st_dev && secret.st_ino == file.st_ino) ||
                tn_path_inside(real, real_secret);
        free(real_secret);
    }
    free(real);
    tn_strvec_release(&secrets);
    return found;
}
