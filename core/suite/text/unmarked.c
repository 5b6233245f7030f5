#include "suite/text/unmarked.h"

#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

static size_t trailing_line_ends(const struct tn_buf *text)
{
    size_t count = 0;
    while (count < text->len && text->data[text->len - 1 - count] == '\n')
        count++;
    return count;
}

static bool ends_with_comment(const struct tn_buf *text)
{
    if (trailing_line_ends(text) != 1)
        return false;
    const char *above = memrchr(text->data, '\n', text->len - 1);
    return *(above ? above + 1 : text->data) == '#';
}

/* Blank lines on both sides of a marker do not add up. */
static void join(struct tn_buf *out, const char *text)
{
    char *lines = tn_normalize_lines(tn_strdup(text));
    size_t have = trailing_line_ends(out);
    tn_buf_puts(out, lines + TN_MIN(strspn(lines, "\n"), have ? have - 1 : 0));
    free(lines);
}

char *tn_unmarked_text(const struct tn_blocks *blocks)
{
    struct tn_buf out = {0};
    TN_EACH (const struct tn_block, block, blocks) {
        join(&out, block->before);
        /* It would else become part of the test below, and count as an edit of that. */
        if (tn_block_case_number(block->id) && *block->before && ends_with_comment(&out))
            tn_buf_putc(&out, '\n');
        join(&out, block->body);
    }
    join(&out, blocks->after ? blocks->after : "");
    return tn_buf_detach(&out);
}

struct marking {
    struct tn_buf text;
    const char *copied; /* how far the unmarked text has been copied */
    struct tn_strvec used;
    int next_number; /* past every block of the stamp's */
};

static void put_marker(struct marking *marking, const char *at, const char *id, bool starts)
{
    tn_buf_add(&marking->text, marking->copied, (size_t)(at - marking->copied));
    marking->copied = at;
    if (marking->text.len && !trailing_line_ends(&marking->text))
        tn_buf_putc(&marking->text, '\n');
    tn_buf_printf(&marking->text, TN_BLOCK_MARKER "\n", id, starts ? "START" : "END");
}

static void put_block(struct marking *marking, const char *start, const char *end, const char *id)
{
    char fresh[TN_BLOCK_ID_SIZE];
    if (!*id || !tn_strvec_push_unique(&marking->used, id)) {
        tn_block_case_id(marking->next_number++, fresh);
        id = fresh;
    }
    put_marker(marking, start, id, true);
    put_marker(marking, end, id, false);
}

/* NULL if the statement holds no test; "" if the stamp names no case for any. */
static const char *case_of(const struct tn_text_statement *statement, const struct tn_stamp *stamp)
{
    char *text = tn_strndup(statement->start, (size_t)(statement->end - statement->start));
    struct tn_strvec names = {0};
    tn_pieces_tests(text, &names);
    const char *id = names.len ? "" : NULL;
    TN_EACH (char *, name, &names) {
        const struct tn_stamp_entry *entry = tn_stamp_find(stamp, tn_test_fingerprint(text, *name));
        if (entry && tn_block_case_number(entry->block))
            id = entry->block;
    }
    tn_strvec_release(&names);
    free(text);
    return id;
}

/* What has been added above or below tenon's own header, such as a licence, is no part of it. */
static void put_header(struct marking *marking, const struct tn_text_statement *statements,
                       size_t count, const struct tn_stamp *stamp)
{
    enum { MOST_ADDED = 32 };
    const char *starts[] = {marking->copied, statements->start, statements->head};
    for (size_t kept = count; kept > 0 && count - kept <= MOST_ADDED; kept--)
        for (size_t i = 0; i < TN_COUNT(starts); i++) {
            const char *end = statements[kept - 1].end;
            if (tn_stamp_find(stamp, tn_fingerprint(starts[i], (size_t)(end - starts[i])))) {
                put_block(marking, starts[i], end, "HEADER");
                return;
            }
        }
    put_block(marking, statements->start, statements[count - 1].end, "HEADER");
}

static void put_cases(struct marking *marking, const struct tn_text_statement *at,
                      const struct tn_text_statement *end, const struct tn_stamp *stamp)
{
    while (at < end) {
        const char *id = case_of(at, stamp);
        const char *start = at++->start;
        if (!id)
            continue;
        for (; at < end && tn_skip_space(at[-1].end) >= at->start; at++) {
            const char *next = case_of(at, stamp);
            if (!next || (*id && *next && !tn_equal(next, id)))
                break;
            id = *id ? id : next;
        }
        put_block(marking, start, at[-1].end, id);
    }
}

tn_rc tn_unmarked_parse(const char *text, const struct tn_stamp *stamp, struct tn_blocks *out,
                        struct tn_err *err)
{
    struct marking marking = {.copied = text, .next_number = 1};
    TN_EACH (const struct tn_stamp_entry, entry, &stamp->entries)
        marking.next_number = TN_MAX(marking.next_number, tn_block_case_number(entry->block) + 1);
    struct tn_statements statements = {0};
    tn_statements_split(text, NULL, &statements);
    size_t above = 0;
    while (above < statements.len && !case_of(&statements.items[above], stamp))
        above++;
    if (above)
        put_header(&marking, statements.items, above, stamp);
    if (above < statements.len)
        put_cases(&marking, statements.items + above, statements.items + statements.len, stamp);
    tn_buf_puts(&marking.text, marking.copied);
    tn_rc rc = tn_blocks_parse(tn_buf_str(&marking.text), out, err);
    TN_VEC_RELEASE(&statements);
    tn_strvec_release(&marking.used);
    tn_buf_release(&marking.text);
    return rc;
}
