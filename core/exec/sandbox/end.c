#include "exec/sandbox/end.h"

const char *tn_end_name(enum tn_end end)
{
    static const char *const names[] = {
        [TN_END_RETURNED] = "returned",   [TN_END_RAISED] = "raised",
        [TN_END_CRASHED] = "crashed",     [TN_END_EXITED] = "exited",
        [TN_END_TIMEOUT] = "timeout",     [TN_END_MEMORY] = "memory",
        [TN_END_OUTPUT] = "output",       [TN_END_DISK] = "disk",
        [TN_END_PROCESSES] = "processes", [TN_END_PROTOCOL] = "protocol",
    };
    return names[end];
}
