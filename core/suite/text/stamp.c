#include "suite/text/stamp.h"

#include "base/text.h"

#include <stdio.h>

#define TITLE "# tenon 1: tests for "
#define ENTRIES "# tenon:"

enum { ENTRIES_PER_LINE = 4 };

static void read_entries(struct tn_span line, struct tn_stamp *stamp)
{
    char *text = tn_strndup(line.data, line.len);
    struct tn_strvec words = {0};
    tn_strvec_split(&words, text + strlen(ENTRIES), " \t");
    TN_EACH (char *, word, &words) {
        char *value = strchr(*word, '=');
        if (!value)
            continue;
        *value++ = '\0';
        tn_stamp_add(stamp, *word, (uint32_t)strtoul(value, NULL, 16), tn_ends_with(value, "!"));
    }
    tn_strvec_release(&words);
    free(text);
}

char *tn_stamp_take(const char *text, struct tn_stamp *stamp)
{
    struct tn_buf rest = {0};
    struct tn_span line;
    bool inside = false;
    while (tn_next_line(&text, &line)) {
        const char *subject = tn_after_prefix(line.data, TITLE);
        inside = subject || (inside && tn_starts_with(line.data, ENTRIES));
        if (subject) {
            size_t len = strcspn(subject, " \r\n");
            free(stamp->subject);
            stamp->subject = tn_strndup(subject, len - (len > 0 && subject[len - 1] == '.'));
        } else if (inside) {
            read_entries(line, stamp);
        } else {
            tn_buf_add(&rest, line.data, (size_t)(text - line.data));
        }
    }
    return tn_buf_detach(&rest);
}

void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp, const char *line_end)
{
    tn_buf_printf(out, TITLE "%s. A later run keeps your edits.", stamp->subject);
    for (size_t i = 0; i < stamp->entries.len; i++) {
        const struct tn_stamp_entry *entry = &stamp->entries.items[i];
        if (i % ENTRIES_PER_LINE == 0)
            tn_buf_printf(out, "%s" ENTRIES, line_end);
        tn_buf_printf(out, " %s=%08x%s", entry->id, entry->generated, entry->users ? "!" : "");
    }
    tn_buf_puts(out, line_end);
}

void tn_stamp_add(struct tn_stamp *stamp, const char *id, uint32_t generated, bool users)
{
    struct tn_stamp_entry entry = {.generated = generated, .users = users};
    snprintf(entry.id, sizeof entry.id, "%s", id);
    TN_PUSH(&stamp->entries, entry);
}

struct tn_stamp_entry *tn_stamp_find(const struct tn_stamp *stamp, const char *id)
{
    TN_EACH (struct tn_stamp_entry, entry, &stamp->entries)
        if (tn_equal_fold(entry->id, id))
            return entry;
    return NULL;
}

void tn_stamp_release(struct tn_stamp *stamp)
{
    free(stamp->subject);
    free(stamp->entries.items);
    *stamp = (struct tn_stamp){0};
}
