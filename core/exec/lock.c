#include "exec/lock.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const double RETRY_SECONDS = 0.05;

tn_rc tn_lock_take(const char *path, enum tn_lock_kind kind, double seconds, struct tn_host *host,
                   int *fd, struct tn_err *err)
{
    char *folder = tn_path_parent(path);
    tn_rc rc = tn_fs_make_dirs(folder, err);
    free(folder);
    TN_TRY(rc);
    int opened = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (opened < 0)
        return tn_fail_errno(err, TN_EIO, "cannot open %s", path);

    /* Some cluster file systems have no locks. Work goes on without one there. */
    double deadline = tn_now() + seconds;
    int operation = (kind == TN_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB;
    while (rc == TN_OK && flock(opened, operation) != 0 && errno == EWOULDBLOCK)
        rc = seconds >= 0 && tn_now() >= deadline
                 ? tn_fail(err, TN_ETIMEOUT, "another process holds %s", path)
                 : tn_host_sleep(host, RETRY_SECONDS, err);
    if (rc == TN_OK)
        *fd = opened;
    else
        close(opened);
    return rc;
}

void tn_lock_share(int fd)
{
    flock(fd, LOCK_SH);
}
