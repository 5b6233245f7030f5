#include "llm/sse.h"

#include "base/text.h"

static void dispatch(struct tn_sse *sse)
{
    if (sse->has_data)
        sse->on_event(sse->context, tn_buf_str(&sse->name), tn_buf_str(&sse->data));
    tn_buf_clear(&sse->name);
    tn_buf_clear(&sse->data);
    sse->has_data = false;
}

static const char *field_value(const char *line, const char *field)
{
    const char *rest = tn_after_prefix(line, field);
    if (!rest || (*rest && *rest != ':'))
        return NULL;
    rest += *rest == ':';
    return rest + (*rest == ' ');
}

static void add_data(struct tn_sse *sse, const char *value)
{
    if (sse->has_data)
        tn_buf_putc(&sse->data, '\n');
    tn_buf_puts(&sse->data, value);
    sse->has_data = true;
}

static void set_name(struct tn_sse *sse, const char *name)
{
    tn_buf_clear(&sse->name);
    tn_buf_puts(&sse->name, name);
}

static void end_line(struct tn_sse *sse)
{
    const char *line = tn_buf_str(&sse->line);
    if (!sse->past_first_line && tn_starts_with(line, "\xEF\xBB\xBF"))
        line += 3;
    sse->past_first_line = true;

    const char *data = field_value(line, "data");
    const char *name = field_value(line, "event");
    const char *error = field_value(line, "error"); /* not standard: older llama-server */
    if (!*line) {
        dispatch(sse);
    } else if (data) {
        add_data(sse, data);
    } else if (name) {
        set_name(sse, name);
    } else if (error) {
        dispatch(sse);
        set_name(sse, "error");
        add_data(sse, error);
        dispatch(sse);
    }
    tn_buf_clear(&sse->line);
}

tn_rc tn_sse_feed(struct tn_sse *sse, const char *bytes, size_t len, struct tn_err *err)
{
    for (size_t i = 0; i < len; i++) {
        char c = bytes[i];
        if (c == '\r' || (c == '\n' && !sse->after_cr))
            end_line(sse);
        else if (c != '\n' && c != '\0')
            tn_buf_putc(&sse->line, c);
        sse->after_cr = c == '\r';
        if (sse->line.len + sse->data.len > TN_SSE_MAX_EVENT_BYTES)
            return tn_fail(err, TN_ELIMIT, "an event of the reply is longer than %d MiB",
                           TN_SSE_MAX_EVENT_BYTES >> 20);
    }
    return TN_OK;
}

void tn_sse_finish(struct tn_sse *sse)
{
    if (sse->line.len)
        end_line(sse);
    dispatch(sse);
}

void tn_sse_release(struct tn_sse *sse)
{
    tn_buf_release(&sse->line);
    tn_buf_release(&sse->name);
    tn_buf_release(&sse->data);
}
