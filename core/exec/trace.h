/* A debugging aid: with TENON_TRACE=FILE, each request to a worker is appended to that file as a
 * line of JSON, {"time": seconds since the epoch, "request": …}. */
#ifndef TN_EXEC_TRACE_H
#define TN_EXEC_TRACE_H

#include "base/host.h"

/* Borrows the request's JSON text. A trace that cannot be written never stops the work: the host
 * is warned once, and the trace ends. */
void tn_trace_request(struct tn_host *host, const char *json);

#endif
