#include "suite/text/deliver.h"

#include "base/fs.h"
#include "base/path.h"
#include "suite/text/merge.h"
#include "suite/text/statements.h"

#include <ctype.h>
#include <sys/stat.h>

enum { MAX_NAMES_TRIED = 100 };

static void stamped_release(struct tn_stamped *file)
{
    tn_blocks_release(&file->blocks);
    tn_stamp_release(&file->stamp);
}

static tn_rc parse_stamped(const char *text, struct tn_stamped *file, struct tn_err *err)
{
    char *bare = tn_stamp_take(text, &file->stamp);
    tn_rc rc = tn_blocks_parse(bare, &file->blocks, err);
    free(bare);
    return rc;
}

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

/* Why a path may not be written, as the end of a sentence; else NULL, and `earlier` and
 * *existing hold what is there. */
static char *examine(const char *path, const char *subject, struct tn_stamped *earlier,
                     char **existing)
{
    if (!tn_fs_exists(path))
        return NULL;
    struct tn_err err;
    char *text = read_regular(path);
    tn_rc rc = text ? parse_stamped(text, earlier, &err) : TN_OK;
    char *reason = NULL;
    if (!earlier->stamp.subject)
        reason = tn_strdup("was not written by tenon");
    else if (!tn_equal(earlier->stamp.subject, subject))
        reason = tn_format("holds the tests for %s", earlier->stamp.subject);
    else if (rc != TN_OK)
        reason = tn_format("cannot be merged (%s)", err.text);
    if (reason) {
        stamped_release(earlier);
        free(text);
    } else {
        *existing = text;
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
                         struct tn_stamped *earlier, struct tn_delivery *out, struct tn_err *err)
{
    for (int attempt = 0; attempt < MAX_NAMES_TRIED; attempt++) {
        free(out->path);
        out->path =
            attempt ? name_beside(target->test_file, attempt) : tn_strdup(target->test_file);
        char *reason =
            target->to_stdout ? NULL : examine(out->path, subject, earlier, &out->existing);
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

static char *print_stamped(const struct tn_stamped *file, bool crlf)
{
    char *bare = tn_blocks_text(&file->blocks);
    struct tn_buf text = {0};
    tn_buf_puts(&text, bare);
    free(bare);
    while (text.len > 0 && isspace((unsigned char)text.data[text.len - 1]))
        tn_buf_truncate(&text, text.len - 1);
    tn_buf_puts(&text, "\n\n");
    tn_stamp_put(&text, &file->stamp, "\n");
    char *unix_text = tn_replace(text.data, "\r\n", "\n");
    tn_buf_release(&text);
    if (!crlf)
        return unix_text;
    char *dos_text = tn_replace(unix_text, "\n", "\r\n");
    free(unix_text);
    return dos_text;
}

static tn_rc read_suite(const char *suite, const struct tn_strvec *by_user,
                        struct tn_stamped *fresh, struct tn_err *err)
{
    TN_TRY(parse_stamped(suite, fresh, err));
    tn_stamp_release(&fresh->stamp);
    /* A file with no markers becomes one block, or the next run would take it all for the user's.
     */
    if (fresh->blocks.len == 0) {
        char *whole = fresh->blocks.after;
        fresh->blocks.after = NULL;
        tn_blocks_set(&fresh->blocks, "CASE_01", whole);
        free(whole);
    }
    TN_EACH (const struct tn_block, block, &fresh->blocks)
        tn_stamp_add(&fresh->stamp, block->id, tn_fingerprint(block->body, strlen(block->body)),
                     by_user && tn_strvec_has(by_user, block->id));
    return TN_OK;
}

tn_rc tn_delivery_prepare(const struct tn_target *target, const char *suite,
                          const struct tn_strvec *by_user, struct tn_delivery *out,
                          struct tn_err *err)
{
    struct tn_stamped fresh = {0};
    struct tn_stamped earlier = {0};
    tn_rc rc = read_suite(suite, by_user, &fresh, err);
    fresh.stamp.subject = target->focus ? tn_format("%s:%s", target->module, target->focus)
                                        : tn_strdup(target->module);
    if (rc == TN_OK)
        rc = choose_path(target, fresh.stamp.subject, &earlier, out, err);
    if (rc == TN_OK && out->existing && tn_merge_edits(&fresh, &earlier)) {
        TN_EACH (const struct tn_stamp_entry, entry, &fresh.stamp.entries)
            if (entry->users)
                tn_strvec_push(&out->kept, entry->id);
        if (out->kept.len == 0)
            tn_strvec_push(&out->kept, "text outside blocks");
    }
    if (rc == TN_OK)
        out->text = print_stamped(&fresh, earlier.blocks.crlf);
    else
        tn_delivery_release(out);
    stamped_release(&earlier);
    stamped_release(&fresh);
    return rc;
}

tn_rc tn_delivery_write(const struct tn_delivery *delivery, struct tn_err *err)
{
    struct stat status;
    bool exists = lstat(delivery->path, &status) == 0;
    char *now = read_regular(delivery->path);
    bool written = tn_equal(now, delivery->text);
    bool changed = exists && (!now || !tn_equal(now, delivery->existing));
    free(now);
    if (written)
        return TN_OK;
    if (changed) {
        tn_fail(err, TN_EINPUT, "%s changed while its tests were being checked", delivery->path);
        return tn_err_hint(err, "nothing was written; `tenon resume` takes the change in");
    }
    return tn_fs_write_atomic(delivery->path, delivery->text, strlen(delivery->text),
                              exists ? status.st_mode & 0777 : 0666, err);
}

void tn_delivery_release(struct tn_delivery *delivery)
{
    free(delivery->path);
    free(delivery->beside_reason);
    free(delivery->existing);
    free(delivery->text);
    tn_strvec_release(&delivery->kept);
    *delivery = (struct tn_delivery){0};
}
