#include "suite/text/stamp.h"

#include "base/text.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/unmarked.h"

#include <stdio.h>

#define STAMP "# tenon://2/"
#define FORMAT1_TITLE "# tenon 1: tests for "
#define FORMAT1_ENTRIES "# tenon:"
#define CASE_PREFIX "CASE_"

static bool read_format1_title(const char *line, struct tn_stamp *stamp)
{
    const char *subject = tn_after_prefix(line, FORMAT1_TITLE);
    if (!subject)
        return false;
    size_t len = strcspn(subject, " \r\n");
    free(stamp->subject);
    stamp->subject = tn_strndup(subject, len - (len > 0 && subject[len - 1] == '.'));
    stamp->format = 1;
    return true;
}

/* "01:9be01d32,77d3e0c4=docstring", or the same without a case's number. */
static void read_entries(const char *text, struct tn_stamp *stamp)
{
    const char *colon = strchr(text, ':');
    char *block = tn_format(CASE_PREFIX "%.*s", colon ? (int)(colon - text) : 0, text);
    struct tn_strvec words = {0};
    tn_strvec_split(&words, colon ? colon + 1 : text, ",");
    TN_EACH (char *, word, &words) {
        char *rest = NULL;
        uint32_t value = (uint32_t)strtoul(*word, &rest, 16);
        if (value)
            tn_stamp_add(stamp, value, block, tn_after_prefix(rest, "="));
    }
    tn_strvec_release(&words);
    free(block);
}

static bool read_line(const char *line, struct tn_stamp *stamp)
{
    const char *rest = tn_after_prefix(line, STAMP);
    if (!rest)
        return false;
    char *copy = tn_strndup(rest, strcspn(rest, " \t\r\n"));
    struct tn_strvec parts = {0};
    tn_strvec_split(&parts, copy, "/");
    bool valid = parts.len >= 2;
    if (valid) {
        tn_set_string(&stamp->subject, parts.items[0]);
        stamp->format = 2;
        stamp->source = (uint32_t)strtoul(parts.items[1], NULL, 16);
    }
    for (size_t i = 2; i < parts.len; i++)
        read_entries(parts.items[i], stamp);
    tn_strvec_release(&parts);
    free(copy);
    return valid;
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
        tn_stamp_add(stamp, tn_fingerprint(block->body, strlen(block->body)), NULL, NULL);
    TN_EACH (char *, name, &names) {
        char *text = tn_pieces_text(block->body, *name);
        if (text)
            tn_stamp_add(stamp, tn_fingerprint(text, strlen(text)), block->id,
                         specified_by(*name, text));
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
    bool in_format1 = false;
    while (tn_next_line(&text, &line)) {
        if (read_line(line.data, stamp)) {
            text += tn_ends_with(tn_buf_str(&rest), "\n\n") ? strspn(text, "\n") : 0;
            continue;
        }
        bool entries = in_format1 && tn_starts_with(line.data, FORMAT1_ENTRIES);
        in_format1 = entries || read_format1_title(line.data, stamp);
        char *copy = entries ? tn_strndup(line.data, line.len) : NULL;
        if (copy)
            tn_strvec_split(&words, copy + strlen(FORMAT1_ENTRIES), " \t");
        else if (!in_format1)
            tn_buf_add(&rest, line.data, (size_t)(text - line.data));
        free(copy);
    }
    tn_rc rc = tn_blocks_parse(tn_buf_str(&rest), blocks, err);
    if (rc == TN_OK && stamp->subject && !blocks->len) {
        tn_blocks_release(blocks);
        rc = tn_unmarked_parse(tn_buf_str(&rest), stamp, blocks, err);
    }
    for (size_t i = 0; stamp->format == 1 && i < blocks->len; i++)
        migrate_block(&blocks->items[i], &words, stamp);
    tn_strvec_release(&words);
    tn_buf_release(&rest);
    return rc;
}

void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp)
{
    tn_buf_printf(out, STAMP "%s/%08x", stamp->subject, stamp->source);
    const char *block = NULL;
    TN_EACH (const struct tn_stamp_entry, entry, &stamp->entries) {
        bool continues = tn_equal(block, entry->block);
        block = entry->block;
        tn_buf_putc(out, continues ? ',' : '/');
        if (!continues && *block)
            tn_buf_printf(out, "%s:", block + strlen(CASE_PREFIX));
        tn_buf_printf(out, "%08x%s%s", entry->fingerprint, *entry->specified_by ? "=" : "",
                      entry->specified_by);
    }
    tn_buf_putc(out, '\n');
}

void tn_stamp_add(struct tn_stamp *stamp, uint32_t fingerprint, const char *block,
                  const char *specified_by)
{
    struct tn_stamp_entry entry = {.fingerprint = fingerprint};
    if (tn_block_id_valid(block) && tn_block_case_number(block))
        tn_block_id_spell(block, entry.block);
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
