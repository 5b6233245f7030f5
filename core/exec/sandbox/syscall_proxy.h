/* Landlock cannot tell where a file's mode or times are being changed. So seccomp holds those
 * calls, and the reaper makes them on the program's behalf, if the file is in a writable folder. */
#ifndef TN_EXEC_SANDBOX_SYSCALL_PROXY_H
#define TN_EXEC_SANDBOX_SYSCALL_PROXY_H

#include "base/vec.h"

/* The numbers of the calls that it answers; ends with -1. */
extern const int tn_syscall_proxy_calls[];

/* Answers one call that waits on the listener. `writable` holds real paths. */
void tn_syscall_proxy_serve(int listener, const struct tn_strvec *writable);

#endif
