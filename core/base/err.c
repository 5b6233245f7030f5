#include "base/err.h"

#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>

static const struct {
    const char *name;
    enum tn_exit exit_code;
} kinds[] = {
    [TN_OK] = {"ok", TN_EXIT_DONE},
    [TN_EINPUT] = {"input", TN_EXIT_USAGE},
    [TN_ELIMIT] = {"limit", TN_EXIT_USAGE},
    [TN_EIO] = {"io", TN_EXIT_ENVIRONMENT},
    [TN_EENV] = {"environment", TN_EXIT_ENVIRONMENT},
    [TN_EMODEL] = {"model", TN_EXIT_ENVIRONMENT},
    [TN_EWORKER] = {"worker", TN_EXIT_ENVIRONMENT},
    [TN_ETIMEOUT] = {"timeout", TN_EXIT_ENVIRONMENT},
    [TN_ECANCEL] = {"cancelled", TN_EXIT_INTERRUPTED},
};

/* Messages are formatted elsewhere first, since their arguments may point into the error. */
static void store_take(char *field, size_t size, char *message)
{
    size_t len = tn_utf8_clip(message, strlen(message), size - 1);
    memcpy(field, message, len);
    field[len] = '\0';
    free(message);
}

static tn_rc fail_take(struct tn_err *err, tn_rc rc, char *message)
{
    store_take(err->text, sizeof(err->text), message);
    err->hint[0] = err->environment[0] = '\0';
    err->exhausted = false;
    err->rc = rc;
    return rc;
}

tn_rc tn_fail(struct tn_err *err, tn_rc rc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_take(err, rc, tn_vformat(format, arguments));
    va_end(arguments);
    return rc;
}

tn_rc tn_fail_errno(struct tn_err *err, tn_rc rc, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    char *subject = tn_vformat(format, arguments);
    va_end(arguments);
    fail_take(err, rc, tn_format("%s: %s", subject, strerror(cause)));
    free(subject);
    bool disk = cause == ENOSPC || cause == EDQUOT;
    err->exhausted =
        disk || cause == ENOMEM || cause == EAGAIN || cause == EMFILE || cause == ENFILE;
    if (disk)
        tn_err_hint(err, "free some disk space and try again");
    return rc;
}

tn_rc tn_err_hint(struct tn_err *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store_take(err->hint, sizeof(err->hint), tn_vformat(format, arguments));
    va_end(arguments);
    return err->rc;
}

tn_rc tn_err_wrap(struct tn_err *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *context = tn_vformat(format, arguments);
    va_end(arguments);
    store_take(err->text, sizeof(err->text), tn_format("%s: %s", context, err->text));
    free(context);
    return err->rc;
}

enum tn_exit tn_rc_exit_code(tn_rc rc)
{
    return kinds[rc].exit_code;
}

const char *tn_rc_name(tn_rc rc)
{
    return kinds[rc].name;
}

tn_rc tn_rc_from_name(const char *name)
{
    for (size_t i = 0; i < TN_COUNT(kinds); i++)
        if (tn_equal(kinds[i].name, name))
            return (tn_rc)i;
    return TN_EIO;
}

void tn_err_offer_environment(struct tn_err *err, const char *name)
{
    store_take(err->environment, sizeof(err->environment), tn_strdup(name));
}
