/* Small operations on file descriptors. Throughout this layer, 0 stands for none. */
#ifndef TN_EXEC_DESCRIPTORS_H
#define TN_EXEC_DESCRIPTORS_H

#include "base/err.h"

#include <sys/types.h>

enum { TN_MAX_PASSED_FDS = 2 };

/* A pipe whose reading end, fds[0], does not block. */
tn_rc tn_output_pipe(int fds[2], struct tn_err *err);
void tn_close_fd(int *fd); /* and sets it to 0 */
void tn_close_fds_from(int first);

/* As send(), with up to TN_MAX_PASSED_FDS descriptors beside the bytes, and never SIGPIPE. */
ssize_t tn_send_with_fds(int socket, const char *bytes, size_t len, const int *fds, size_t count);
/* Reads one byte, and copies what came beside it if that is of `kind` (SCM_RIGHTS or
 * SCM_CREDENTIALS). Returns 1 for that, 0 while there is nothing yet, and otherwise -1. */
int tn_receive_attached(int socket, int kind, void *out, size_t size);

#endif
