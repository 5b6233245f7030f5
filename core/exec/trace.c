#include "exec/trace.h"

#include "base/clock.h"
#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void tn_trace_request(struct tn_host *host, const char *json)
{
    static bool reported;
    const char *path = getenv("TENON_TRACE");
    if (!path || !*path || reported)
        return;
    struct tn_buf line = {0};
    long long micros = (long long)(tn_wall_time() * 1e6); /* %f would follow the locale */
    tn_buf_printf(&line, "{\"time\":%lld.%06lld,\"request\":%s}\n", micros / 1000000,
                  micros % 1000000, json);
    /* Opened for each line, so that no worker inherits it and a batch's jobs can share it. */
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || !tn_fs_write_all(fd, line.data, line.len)) {
        tn_host_warn(host, "cannot write the file that TENON_TRACE names: %s", strerror(errno));
        reported = host != NULL;
    }
    if (fd >= 0)
        close(fd);
    tn_buf_release(&line);
}
