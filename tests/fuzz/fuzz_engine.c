/* The engine survives any bytes from a front end, and ends when they do. */
#include "base/fs.h"
#include "base/text.h"
#include "engine/engine.h"

#include <sys/socket.h>
#include <unistd.h>

enum { SOCKET_ROOM = 32 << 10 };

static tn_rc echo(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    tn_json_set_copy(result, "args", request->args);
    return tn_host_checkin(request->host, err);
}

static const struct tn_command *find_command(const char *name)
{
    static const struct tn_command commands[] = {
        {"echo", TN_COMMAND_QUERY, echo},
        {"work", TN_COMMAND_JOB, echo},
    };
    for (size_t i = 0; i < TN_COUNT(commands); i++)
        if (tn_equal(commands[i].name, name))
            return &commands[i];
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    TN_ASSERT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    TN_ASSERT(tn_fs_write_all(ends[0], data, TN_MIN(size, SOCKET_ROOM)));
    shutdown(ends[0], SHUT_WR);
    tn_engine_serve(ends[1], &(struct tn_engine_options){.find_command = find_command});
    close(ends[0]);
    return 0;
}
