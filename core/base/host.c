#include "base/host.h"

#include "base/clock.h"

#include <errno.h>

static const double PROGRESS_INTERVAL = 0.1;

tn_rc tn_host_checkin(struct tn_host *host, struct tn_err *err)
{
    return host && host->attend ? host->attend(host->self, err) : TN_OK;
}

tn_rc tn_host_poll(struct tn_host *host, struct pollfd *fds, size_t count, int timeout_ms,
                   struct tn_err *err)
{
    struct pollfd *all = tn_alloc(count + 1, sizeof(*all));
    for (size_t i = 0; i < count; i++)
        all[i] = (struct pollfd){.fd = fds[i].fd, .events = fds[i].events};
    all[count] = (struct pollfd){.fd = host ? host->fd : -1, .events = POLLIN};

    tn_rc rc = TN_OK;
    if (poll(all, count + 1, timeout_ms) < 0 && errno != EINTR)
        rc = tn_fail_errno(err, TN_EIO, "cannot wait for input");
    for (size_t i = 0; i < count; i++)
        fds[i].revents = all[i].revents;
    bool wants_attention = all[count].revents || all[count].fd < 0;
    free(all);
    return rc == TN_OK && wants_attention ? tn_host_checkin(host, err) : rc;
}

tn_rc tn_host_sleep(struct tn_host *host, double seconds, struct tn_err *err)
{
    double deadline = tn_now() + seconds;
    do
        TN_TRY(tn_host_poll(host, NULL, 0, tn_ms_until(deadline), err));
    while (tn_now() < deadline);
    return TN_OK;
}

double tn_host_now(const struct tn_host *host)
{
    return tn_now() - (host ? host->paused_seconds : 0);
}

void tn_host_emit_take(struct tn_host *host, const char *type, cJSON *fields)
{
    if (host && host->emit_take)
        host->emit_take(host->self, type, fields ? fields : cJSON_CreateObject());
    else
        cJSON_Delete(fields);
}

void tn_host_progress(struct tn_host *host, const char *task, double done, double total,
                      const char *detail)
{
    bool at_an_end = total > 0 && (done <= 0 || done >= total);
    if (!host || (!at_an_end && tn_now() - host->last_progress < PROGRESS_INTERVAL))
        return;
    host->last_progress = tn_now();
    cJSON *fields = cJSON_CreateObject();
    tn_json_set_str(fields, "task", task);
    tn_json_set_double(fields, "done", done);
    tn_json_set_double(fields, "total", total);
    tn_json_set_str(fields, "detail", detail);
    tn_host_emit_take(host, "progress", fields);
}

static void notice_take(struct tn_host *host, const char *level, char *text)
{
    cJSON *fields = cJSON_CreateObject();
    tn_json_set_str(fields, "level", level);
    tn_json_set_str(fields, "text", text);
    tn_host_emit_take(host, "notice", fields);
    free(text);
}

void tn_host_inform(struct tn_host *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notice_take(host, "info", tn_vformat(format, arguments));
    va_end(arguments);
}

void tn_host_warn(struct tn_host *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notice_take(host, "warning", tn_vformat(format, arguments));
    va_end(arguments);
}
