#include "suite/text/stamp.h"

#include "base/text.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"

#include <stdio.h>

#define ENTRIES "# tenon:"

enum { FORMAT = 2, LINE_WIDTH = 79 };

static bool read_title(const char *line, struct tn_stamp *stamp)
{
    const char *format = tn_after_prefix(line, "# tenon ");
    if (!format || *format < '1' || *format > '0' + FORMAT)
        return false;
    const char *subject = tn_after_prefix(format + 1, ": tests for ");
    if (!subject)
        return false;
    size_t len = strcspn(subject, " \r\n");
    free(stamp->subject);
    stamp->subject = tn_strndup(subject, len - (len > 0 && subject[len - 1] == '.'));
    stamp->format = *format - '0';
    return true;
}

static void read_word(const char *word, struct tn_stamp *stamp)
{
    const char *source = tn_after_prefix(word, "source=");
    char *rest = NULL;
    uint32_t value = (uint32_t)strtoul(source ? source : word, &rest, 16);
    if (source)
        stamp->source = value;
    else if (value)
        tn_stamp_add(stamp, value, tn_after_prefix(rest, "="));
}

/* Format 1 did not say what specifies a test, but its names and its text do. */
static const char *specified_by(const char *name, const char *text)
{
    if (strstr(name, "docstring_example"))
        return "docstring";
    if (strstr(name, "required_example"))
        return "requirement";
    if (strstr(name, "exact_value"))
        return "oracle";
    return strstr(text, "pytest.raises(") ? "raise" : NULL;
}

/* "CASE_01=9be01d32" says that the block is as tenon wrote it, if it has that fingerprint. */
static void migrate_block(const struct tn_block *block, const struct tn_strvec *words,
                          struct tn_stamp *stamp)
{
    char *word = tn_format("%s=%08x", block->id, tn_format1_fingerprint(block->body));
    struct tn_strvec names = {0};
    if (tn_strvec_has(words, word) && tn_block_case_number(block->id))
        tn_pieces_tests(block->body, &names);
    else if (tn_strvec_has(words, word))
        tn_stamp_add(stamp, tn_fingerprint(block->body, strlen(block->body)), NULL);
    TN_EACH (char *, name, &names) {
        char *text = tn_pieces_text(block->body, *name);
        if (text)
            tn_stamp_add(stamp, tn_fingerprint(text, strlen(text)), specified_by(*name, text));
        free(text);
    }
    tn_strvec_release(&names);
    free(word);
}

tn_rc tn_stamp_read(const char *text, struct tn_stamp *stamp, struct tn_blocks *blocks,
                    struct tn_err *err)
{
    struct tn_buf rest = {0};
    struct tn_strvec words = {0};
    struct tn_span line;
    bool inside = false;
    while (tn_next_line(&text, &line)) {
        bool entries = inside && tn_starts_with(line.data, ENTRIES);
        inside = entries || read_title(line.data, stamp);
        char *copy = entries ? tn_strndup(line.data, line.len) : NULL;
        if (copy)
            tn_strvec_split(&words, copy + strlen(ENTRIES), " \t");
        else if (!inside)
            tn_buf_add(&rest, line.data, (size_t)(text - line.data));
        free(copy);
    }
    tn_rc rc = tn_blocks_parse(tn_buf_str(&rest), blocks, err);
    for (size_t i = 0; stamp->format == FORMAT && i < words.len; i++)
        read_word(words.items[i], stamp);
    for (size_t i = 0; stamp->format == 1 && i < blocks->len; i++)
        migrate_block(&blocks->items[i], &words, stamp);
    tn_strvec_release(&words);
    tn_buf_release(&rest);
    return rc;
}

void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp)
{
    tn_buf_printf(out, "# tenon %d: tests for %s. A later run keeps your edits.\n", FORMAT,
                  stamp->subject);
    size_t line = out->len;
    tn_buf_printf(out, ENTRIES " source=%08x", stamp->source);
    TN_EACH (const struct tn_stamp_entry, entry, &stamp->entries) {
        char *word = tn_format(" %08x%s%s", entry->fingerprint, *entry->specified_by ? "=" : "",
                               entry->specified_by);
        if (out->len - line + strlen(word) > LINE_WIDTH) {
            line = out->len + 1;
            tn_buf_puts(out, "\n" ENTRIES);
        }
        tn_buf_puts(out, word);
        free(word);
    }
    tn_buf_putc(out, '\n');
}

void tn_stamp_add(struct tn_stamp *stamp, uint32_t fingerprint, const char *specified_by)
{
    struct tn_stamp_entry entry = {.fingerprint = fingerprint};
    snprintf(entry.specified_by, sizeof entry.specified_by, "%s", specified_by ? specified_by : "");
    if (!tn_stamp_find(stamp, fingerprint))
        TN_PUSH(&stamp->entries, entry);
}

const struct tn_stamp_entry *tn_stamp_find(const struct tn_stamp *stamp, uint32_t fingerprint)
{
    TN_EACH (const struct tn_stamp_entry, entry, &stamp->entries)
        if (entry->fingerprint == fingerprint)
            return entry;
    return NULL;
}

void tn_stamp_release(struct tn_stamp *stamp)
{
    free(stamp->subject);
    free(stamp->entries.items);
    *stamp = (struct tn_stamp){0};
}
