#include "base/path.h"

#include "base/fs.h"
#include "base/text.h"

#include <pwd.h>
#include <unistd.h>

char *tn_path_join(const char *folder, const char *name)
{
    if (name[0] == '/' || tn_is_empty(folder))
        return tn_strdup(name);
    return tn_format("%s%s%s", folder, tn_ends_with(folder, "/") ? "" : "/", name);
}

char *tn_path_parent(const char *path)
{
    size_t len = strlen(path);
    while (len > 1 && path[len - 1] == '/')
        len--;
    while (len && path[len - 1] != '/')
        len--;
    while (len > 1 && path[len - 1] == '/')
        len--;
    return len ? tn_strndup(path, len) : tn_strdup(".");
}

const char *tn_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *tn_path_stem(const char *path)
{
    const char *name = tn_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? tn_strndup(name, (size_t)(dot - name)) : tn_strdup(name);
}

static char *anchor(const char *path)
{
    bool at_home = tn_equal(path, "~") || tn_starts_with(path, "~/");
    char *base = at_home ? tn_path_home() : getcwd(NULL, 0);
    char *joined = at_home ? tn_format("%s%s", base, path + 1) : tn_path_join(base, path);
    free(base);
    return joined;
}

char *tn_path_absolute(const char *path)
{
    char *whole = anchor(path);
    struct tn_buf out = {0};
    char *rest = NULL;
    for (const char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (tn_equal(part, "..") && out.len)
            tn_buf_truncate(&out, (size_t)(strrchr(out.data, '/') - out.data));
        else if (!tn_equal(part, ".") && !tn_equal(part, ".."))
            tn_buf_printf(&out, "/%s", part);
    }
    if (!out.len)
        tn_buf_putc(&out, '/');
    free(whole);
    return tn_buf_detach(&out);
}

char *tn_path_real(const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    char *absolute = tn_path_absolute(path);
    real = realpath(absolute, NULL);
    if (!real) {
        char *parent = tn_path_parent(absolute);
        char *real_parent = tn_equal(parent, "/") ? tn_strdup("/") : tn_path_real(parent);
        real = tn_path_join(real_parent, tn_path_name(absolute));
        free(real_parent);
        free(parent);
    }
    free(absolute);
    return real;
}

bool tn_path_inside(const char *path, const char *folder)
{
    const char *rest = tn_after_prefix(path, folder);
    return rest && (!*rest || *rest == '/' || tn_ends_with(folder, "/"));
}

const char *tn_path_relative(const char *path, const char *folder)
{
    if (!tn_path_inside(path, folder))
        return path;
    const char *rest = path + strlen(folder);
    rest += strspn(rest, "/");
    return *rest ? rest : ".";
}

static char *if_program_take(char *path)
{
    char *program = tn_fs_is_file(path) && access(path, X_OK) == 0 ? tn_path_absolute(path) : NULL;
    free(path);
    return program;
}

char *tn_path_find_program(const char *name)
{
    if (strchr(name, '/'))
        return if_program_take(tn_path_absolute(name));
    struct tn_strvec folders = {0};
    tn_strvec_split(&folders, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ":");
    char *program = NULL;
    for (size_t i = 0; i < folders.len && !program; i++)
        program = if_program_take(tn_path_join(folders.items[i], name));
    tn_strvec_release(&folders);
    return program;
}

char *tn_path_home(void)
{
    if (!tn_is_empty(getenv("HOME")))
        return tn_strdup(getenv("HOME"));
    const struct passwd *user = getpwuid(getuid());
    return tn_strdup(user ? user->pw_dir : "/");
}

static char *user_folder(const char *variable, const char *below_home)
{
    if (tn_starts_with(getenv(variable), "/"))
        return tn_path_join(getenv(variable), "tenon");
    char *home = tn_path_home();
    char *folder = tn_path_join(home, below_home);
    free(home);
    return folder;
}

char *tn_path_user_config(void)
{
    return user_folder("XDG_CONFIG_HOME", ".config/tenon");
}

char *tn_path_user_cache(void)
{
    return user_folder("XDG_CACHE_HOME", ".cache/tenon");
}
