/* The parts of the textual diff that hold some changed statements. */
#include "compare/edit.h"

#include "suite/text/textdiff.h"

enum { CONTEXT = 2, MOST_NEIGHBOURS = 10 };

static const struct tn_shown_line *shown_at(const struct tn_shown_line *lines, size_t count,
                                            const struct tn_edit_file *file,
                                            const struct tn_diff_line *at)
{
    for (size_t i = 0; i < count; i++) {
        const struct tn_changed_line *change = lines[i].change;
        int number = change->side == TN_OLD ? at->old_number : at->new_number;
        if (change->file == file && number >= change->line && number <= change->last)
            return &lines[i];
    }
    return NULL;
}

static void keep_around(const struct tn_textdiff *diff, size_t at, bool *kept)
{
    size_t first = at, last = at;
    while (first > 0 && at - first < MOST_NEIGHBOURS &&
           diff->lines.items[first - 1].kind != TN_DIFF_SAME)
        first--;
    while (last + 1 < diff->lines.len && last - at < MOST_NEIGHBOURS &&
           diff->lines.items[last + 1].kind != TN_DIFF_SAME)
        last++;
    for (size_t i = first - TN_MIN(first, CONTEXT); i <= last + CONTEXT && i < diff->lines.len; i++)
        kept[i] |= (i >= first && i <= last) || diff->lines.items[i].text.len > 1;
}

static void push_file(const struct tn_shown_line *lines, size_t count,
                      const struct tn_edit_file *file, cJSON *hunks)
{
    struct tn_textdiff diff;
    tn_textdiff_init(&diff, tn_json_str(file->read[TN_OLD], "source", NULL),
                     tn_json_str(file->read[TN_NOW], "source", NULL));
    bool *kept = tn_alloc(diff.lines.len, sizeof *kept);
    for (size_t i = 0; i < diff.lines.len; i++)
        if (shown_at(lines, count, file, &diff.lines.items[i]))
            keep_around(&diff, i, kept);
    cJSON *rows = NULL;
    for (size_t i = 0, last = 0; i < diff.lines.len; i++) {
        const struct tn_diff_line *line = &diff.lines.items[i];
        if (!kept[i])
            continue;
        if (!rows || i > last + CONTEXT + 1) {
            cJSON *hunk = tn_json_push_object(hunks);
            tn_json_set_str(hunk, "file", file->name);
            rows = tn_json_set_array(hunk, "lines");
        }
        last = i;
        cJSON *row = tn_json_push_object(rows);
        const struct tn_shown_line *shown = shown_at(lines, count, file, line);
        tn_json_set_strf(row, "mark", "%c", line->kind);
        tn_json_set_int(row, "number", line->new_number ? line->new_number : line->old_number);
        tn_json_set_strf(row, "text", "%.*s", (int)strcspn(line->text.data, "\n"), line->text.data);
        if (shown)
            tn_json_set_bool(row, "reached", shown->reached);
    }
    free(kept);
    tn_textdiff_release(&diff);
}

void tn_edit_push_hunks(const struct tn_shown_line *lines, size_t count, cJSON *hunks)
{
    struct tn_set files = {0};
    for (size_t i = 0; i < count; i++)
        if (tn_set_add(&files, lines[i].change->file->index))
            push_file(lines, count, lines[i].change->file, hunks);
    tn_set_release(&files);
}

void tn_edit_put_diff(struct tn_buf *out, const struct tn_edit_file *file)
{
    struct tn_textdiff diff;
    tn_textdiff_init(&diff, tn_json_str(file->read[TN_OLD], "source", NULL),
                     tn_json_str(file->read[TN_NOW], "source", NULL));
    tn_buf_printf(out, "--- the other %s\n+++ this %s\n", file->name, file->name);
    tn_textdiff_put_unified(out, &diff, CONTEXT);
    tn_textdiff_release(&diff);
}
