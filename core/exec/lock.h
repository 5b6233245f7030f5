/* Advisory locks on files, which end with the processes that hold them. */
#ifndef TN_EXEC_LOCK_H
#define TN_EXEC_LOCK_H

#include "base/host.h"

enum tn_lock_kind { TN_LOCK_SHARED, TN_LOCK_EXCLUSIVE };

/* Makes the file and its folders if need be, and waits up to `seconds` (negative: without limit).
 * TN_ETIMEOUT if another process still holds it. On TN_OK the caller closes *fd to let go. */
tn_rc tn_lock_take(const char *path, enum tn_lock_kind kind, double seconds, struct tn_host *host,
                   int *fd, struct tn_err *err);
void tn_lock_share(int fd); /* lets shared holders in beside this one */

#endif
