/* Time, in seconds. */
#ifndef TN_BASE_CLOCK_H
#define TN_BASE_CLOCK_H

#include "base/buf.h"

double tn_now(void);       /* monotonic: for deadlines and durations */
double tn_wall_time(void); /* since the epoch: for records */

/* The milliseconds left until a tn_now() deadline, rounded up, as poll() wants them. */
int tn_ms_until(double deadline);

void tn_put_duration(struct tn_buf *out, double seconds);    /* 0:14, 12:05, 1:02:03 */
void tn_put_timestamp(struct tn_buf *out, double wall_time); /* 2026-01-31 09:30, local time */

#endif
