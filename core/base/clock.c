#include "base/clock.h"

#include <limits.h>
#include <math.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double tn_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double tn_wall_time(void)
{
    return read_clock(CLOCK_REALTIME);
}

int tn_ms_until(double deadline)
{
    return (int)fmin(fmax(ceil((deadline - tn_now()) * 1000), 0), INT_MAX);
}

void tn_put_duration(struct tn_buf *out, double seconds)
{
    int whole = (int)fmin(fmax(seconds, 0), INT_MAX);
    if (whole >= 3600)
        tn_buf_printf(out, "%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
    else
        tn_buf_printf(out, "%d:%02d", whole / 60, whole % 60);
}

void tn_put_timestamp(struct tn_buf *out, double wall_time)
{
    time_t seconds = (time_t)fmin(fmax(wall_time, 0), 1e11);
    struct tm local;
    char text[32];
    if (localtime_r(&seconds, &local) && strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &local))
        tn_buf_puts(out, text);
}
