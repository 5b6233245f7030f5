/* The engine on a socket that the caller has opened as standard input, so that a test can be its
 * front end. Each argument is a setting: KEY=VALUE. */
#include "base/text.h"
#include "engine/engine.h"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    cJSON *settings = cJSON_CreateObject();
    for (int i = 1; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        TN_ASSERT(value);
        *value++ = '\0';
        tn_json_set_str(settings, argv[i], value);
    }
    struct tn_engine_options options = {.settings = settings, .find_command = tn_command_find};
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    tn_engine_serve(socket, &options);
    cJSON_Delete(settings);
    return 0;
}
