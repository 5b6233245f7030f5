#include "suite/text/deliver.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "suite/text/unmarked.h"

#include <ctype.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_NAMES_TRIED = 100 };

/* NULL unless path is an ordinary text file. The caller frees. */
static char *read_regular(const char *path)
{
    struct stat status;
    struct tn_buf bytes = {0};
    struct tn_err ignored;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        tn_fs_read(path, TN_SUITE_MAX_BYTES, &bytes, &ignored) == TN_OK &&
        strlen(tn_buf_str(&bytes)) == bytes.len)
        return tn_buf_detach(&bytes);
    tn_buf_release(&bytes);
    return NULL;
}

/* Why out->path may not be written, as the end of a sentence; else NULL, and out holds what is
 * there. */
static char *examine(const char *subject, struct tn_delivery *out)
{
    if (!tn_fs_exists(out->path))
        return NULL;
    struct tn_err err;
    out->existing = read_regular(out->path);
    char *text = tn_normalize_lines(tn_strdup(out->existing ? out->existing : ""));
    tn_rc rc = tn_stamp_read(text, &out->stamp, &out->blocks, &err);
    free(text);
    char *reason = NULL;
    if (!out->stamp.subject)
        reason = tn_strdup("was not written by tenon");
    else if (!tn_equal(out->stamp.subject, subject))
        reason = tn_format("holds the tests for %s", out->stamp.subject);
    else if (rc != TN_OK)
        reason = tn_format("has a broken marker (%s)", err.text);
    if (reason) {
        tn_blocks_release(&out->blocks);
        tn_stamp_release(&out->stamp);
        tn_set_string(&out->existing, NULL);
    }
    return reason;
}

/* A name that the project's pattern for test files still matches. */
static char *name_beside(const char *path, int attempt)
{
    const char *name = tn_path_name(path);
    const char *tail = tn_starts_with(name, "test_") ? NULL : strrchr(name, '_');
    tail = tail && strstr(tail, "test") ? tail : strrchr(name, '.');
    tail = tail ? tail : name + strlen(name);
    if (attempt == 1)
        return tn_format("%.*s_tenon%s", (int)(tail - path), path, tail);
    return tn_format("%.*s_tenon%d%s", (int)(tail - path), path, attempt, tail);
}

static tn_rc choose_path(const struct tn_target *target, const char *subject,
                         struct tn_delivery *out, struct tn_err *err)
{
    for (int attempt = 0; attempt < MAX_NAMES_TRIED; attempt++) {
        free(out->path);
        out->path =
            attempt ? name_beside(target->test_file, attempt) : tn_strdup(target->test_file);
        char *reason = examine(subject, out);
        if (!reason)
            return TN_OK;
        if (attempt == 0)
            out->beside_reason =
                tn_format("%s %s, so the suite goes beside it.",
                          tn_path_relative(target->test_file, target->project_root), reason);
        free(reason);
    }
    tn_fail(err, TN_EINPUT, "%s and the names beside it are all taken", target->test_file);
    return tn_err_hint(err, "name another file with --out");
}

tn_rc tn_delivery_find(const struct tn_target *target, struct tn_delivery *out, struct tn_err *err)
{
    char *subject = target->focus ? tn_format("%s:%s", target->module, target->focus)
                                  : tn_strdup(target->module);
    tn_rc rc = target->to_stdout ? TN_OK : choose_path(target, subject, out, err);
    free(out->stamp.subject);
    out->stamp.subject = subject;
    if (rc != TN_OK)
        tn_delivery_release(out);
    return rc;
}

char *tn_delivery_text(const struct tn_delivery *delivery, const struct tn_blocks *suite,
                       const struct tn_stamp *stamp)
{
    const char *earlier = delivery->existing ? delivery->existing : "";
    const char *line_end = strchr(earlier, '\n');
    char *bare = tn_unmarked_text(suite);
    struct tn_buf text = {0};
    tn_buf_printf(&text, "%s%s", tn_starts_with(earlier, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "",
                  bare);
    free(bare);
    while (text.len > 0 && isspace((unsigned char)text.data[text.len - 1]))
        tn_buf_truncate(&text, text.len - 1);
    tn_buf_puts(&text, "\n\n\n");
    tn_stamp_put(&text, stamp);
    bool crlf = line_end && line_end > earlier && line_end[-1] == '\r';
    char *whole = tn_replace(text.data, "\n", crlf ? "\r\n" : "\n");
    tn_buf_release(&text);
    return whole;
}

tn_rc tn_delivery_write(const struct tn_delivery *delivery, const char *text, struct tn_err *err)
{
    struct stat status;
    bool exists = lstat(delivery->path, &status) == 0;
    char *now = read_regular(delivery->path);
    bool written = tn_equal(now, text);
    bool changed = exists && (!now || !tn_equal(now, delivery->existing));
    free(now);
    if (written)
        return TN_OK;
    if (changed) {
        tn_fail(err, TN_EINPUT, "%s changed while its tests were being checked", delivery->path);
        return tn_err_hint(err, "nothing was written; `tenon resume` takes the change in");
    }
    return tn_fs_write_atomic(delivery->path, text, strlen(text),
                              exists ? status.st_mode & 0777 : 0666, err);
}

void tn_delivery_release(struct tn_delivery *delivery)
{
    free(delivery->path);
    free(delivery->beside_reason);
    free(delivery->existing);
    tn_blocks_release(&delivery->blocks);
    tn_stamp_release(&delivery->stamp);
    *delivery = (struct tn_delivery){0};
}
