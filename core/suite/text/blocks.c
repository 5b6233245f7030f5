#include "suite/text/blocks.h"

#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_CASE_DIGITS = 6 };

struct marker {
    char id[TN_BLOCK_ID_SIZE];
    bool starts;
};

static const char *line_end(const char *line)
{
    const char *end = strchr(line, '\n');
    return end ? end + 1 : line + strlen(line);
}

static const char *skip_word(const char *at, const char *word)
{
    at += strspn(at, " \t");
    return strncasecmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* Gives an id its usual spelling: CASE_07b for case_7B. */
static bool read_id(const char *text, size_t len, char id[TN_BLOCK_ID_SIZE])
{
    if (len == 6 && (!strncasecmp(text, "HEADER", len) || !strncasecmp(text, "FOOTER", len))) {
        snprintf(id, TN_BLOCK_ID_SIZE, "%s", toupper(text[0]) == 'H' ? "HEADER" : "FOOTER");
        return true;
    }
    if (len < 6 || strncasecmp(text, "CASE_", 5) != 0)
        return false;
    size_t digits = strspn(text + 5, "0123456789");
    size_t letters = len - 5 - digits;
    if (digits == 0 || digits > MAX_CASE_DIGITS || letters > 1)
        return false;
    int number = (int)strtol(text + 5, NULL, 10);
    if (number == 0 || (letters && !isalpha((unsigned char)text[len - 1])))
        return false;
    char letter[] = {(char)(letters ? tolower(text[len - 1]) : 0), '\0'};
    snprintf(id, TN_BLOCK_ID_SIZE, "CASE_%02u%s", (unsigned)number % 1000000, letter);
    return true;
}

static bool read_marker(const char *line, struct marker *marker)
{
    const char *at = skip_word(line, "#");
    if (!at || !(at = skip_word(at, "=")) || !(at = skip_word(at + strspn(at, "="), "BLOCK")) ||
        !(at = skip_word(at, ":")))
        return false;
    at += strspn(at, " \t");
    size_t len = strcspn(at, " \t\r\n");
    if (!read_id(at, len, marker->id))
        return false;
    const char *rest = skip_word(at + len, "START");
    marker->starts = rest != NULL;
    if (!rest && !(rest = skip_word(at + len, "END")))
        return false;
    rest += strspn(rest, " \t=\r");
    return *rest == '\n' || *rest == '\0';
}

static void block_release(struct tn_block *block)
{
    free(block->before);
    free(block->start);
    free(block->body);
    free(block->end);
}

struct parser {
    struct tn_blocks blocks;
    struct tn_map seen;
    const char *pending; /* the start of the text that no block holds yet */
    int open_line;       /* of the last block's START while its END is awaited, else 0 */
};

static tn_rc take_marker(struct parser *parser, const struct marker *marker, const char *line,
                         int number, struct tn_err *err)
{
    struct tn_blocks *blocks = &parser->blocks;
    struct tn_block *open = parser->open_line ? &blocks->items[blocks->len - 1] : NULL;
    if (open && (marker->starts || !tn_equal(open->id, marker->id)))
        return tn_fail(err, TN_EINPUT, "line %d: block %s, from line %d, has not ended", number,
                       open->id, parser->open_line);
    if (!open && !marker->starts)
        return tn_fail(err, TN_EINPUT, "line %d: block %s ends without having started", number,
                       marker->id);
    if (!open && tn_map_has(&parser->seen, marker->id))
        return tn_fail(err, TN_EINPUT, "line %d: there is already a block %s", number, marker->id);
    if (!open && blocks->len == TN_SUITE_MAX_BLOCKS)
        return tn_fail(err, TN_ELIMIT, "line %d: a test file may have %d blocks at most", number,
                       TN_SUITE_MAX_BLOCKS);

    char *text = tn_strndup(parser->pending, (size_t)(line - parser->pending));
    parser->pending = line_end(line);
    char *marker_line = tn_strndup(line, (size_t)(parser->pending - line));
    parser->open_line = open ? 0 : number;
    if (open) {
        open->body = text;
        open->end = marker_line;
        return TN_OK;
    }
    struct tn_block block = {.before = text, .start = marker_line};
    memcpy(block.id, marker->id, sizeof block.id);
    tn_map_put(&parser->seen, block.id, NULL);
    TN_PUSH(blocks, block);
    return TN_OK;
}

tn_rc tn_blocks_parse(const char *text, struct tn_blocks *out, struct tn_err *err)
{
    if (strlen(text) > TN_SUITE_MAX_BYTES)
        return tn_fail(err, TN_ELIMIT, "the test file is larger than %d MiB",
                       TN_SUITE_MAX_BYTES >> 20);
    struct parser parser = {.pending = text};
    const char *first_end = strchr(text, '\n');
    parser.blocks.crlf = first_end && first_end > text && first_end[-1] == '\r';

    tn_rc rc = TN_OK;
    const char *line = tn_starts_with(text, BYTE_ORDER_MARK) ? text + 3 : text;
    for (int number = 1; *line && rc == TN_OK; line = line_end(line), number++) {
        struct marker marker = {0};
        if (read_marker(line, &marker))
            rc = take_marker(&parser, &marker, line, number, err);
    }
    if (rc == TN_OK && parser.open_line)
        rc = tn_fail(err, TN_EINPUT, "line %d: block %s never ends", parser.open_line,
                     parser.blocks.items[parser.blocks.len - 1].id);
    tn_map_release(&parser.seen, NULL);
    if (rc != TN_OK) {
        tn_blocks_release(&parser.blocks);
        return tn_err_hint(err, "each block lies between `# ==== BLOCK:ID START ====` and "
                                "`# ==== BLOCK:ID END ====`, and has an id of its own");
    }
    parser.blocks.after = tn_strdup(parser.pending);
    *out = parser.blocks;
    return TN_OK;
}

char *tn_blocks_text(const struct tn_blocks *blocks)
{
    struct tn_buf out = {0};
    TN_EACH (const struct tn_block, block, blocks)
        tn_buf_printf(&out, "%s%s%s%s", block->before, block->start, block->body, block->end);
    if (blocks->after)
        tn_buf_puts(&out, blocks->after);
    return tn_buf_detach(&out);
}

void tn_blocks_copy(struct tn_blocks *out, const struct tn_blocks *from)
{
    *out = (struct tn_blocks){.after = tn_strdup(from->after), .crlf = from->crlf};
    TN_EACH (const struct tn_block, block, from) {
        struct tn_block copy = *block;
        copy.before = tn_strdup(block->before);
        copy.start = tn_strdup(block->start);
        copy.body = tn_strdup(block->body);
        copy.end = tn_strdup(block->end);
        TN_PUSH(out, copy);
    }
}

void tn_blocks_release(struct tn_blocks *blocks)
{
    TN_EACH (struct tn_block, block, blocks)
        block_release(block);
    free(blocks->items);
    free(blocks->after);
    *blocks = (struct tn_blocks){0};
}

static size_t index_of(const struct tn_blocks *blocks, const char *id)
{
    char usual[TN_BLOCK_ID_SIZE];
    if (!id || !read_id(id, strlen(id), usual))
        return SIZE_MAX;
    for (size_t i = 0; i < blocks->len; i++)
        if (tn_equal(blocks->items[i].id, usual))
            return i;
    return SIZE_MAX;
}

const struct tn_block *tn_blocks_find(const struct tn_blocks *blocks, const char *id)
{
    size_t index = index_of(blocks, id);
    return index == SIZE_MAX ? NULL : &blocks->items[index];
}

static int count_lines(const char *text)
{
    int count = 0;
    for (; (text = strchr(text, '\n')) != NULL; text++)
        count++;
    return count;
}

const struct tn_block *tn_blocks_at_line(const struct tn_blocks *blocks, int line)
{
    int next = 1;
    TN_EACH (const struct tn_block, block, blocks) {
        next += count_lines(block->before);
        if (line < next)
            break;
        next += count_lines(block->body) + 2;
        if (line < next)
            return block;
    }
    return NULL;
}

int tn_blocks_body_line(const struct tn_blocks *blocks, const char *id)
{
    const struct tn_block *wanted = tn_blocks_find(blocks, id);
    int line = 1;
    TN_EACH (const struct tn_block, block, blocks) {
        line += count_lines(block->before) + 1;
        if (block == wanted)
            return line;
        line += count_lines(block->body) + 1;
    }
    return 0;
}

static char *clean_body(const char *body, const char *eol)
{
    struct tn_buf out = {0};
    size_t kept = 0;
    struct tn_span line;
    body = tn_starts_with(body, BYTE_ORDER_MARK) ? body + 3 : body;
    while (tn_next_line(&body, &line)) {
        struct marker marker;
        bool blank = strspn(line.data, " \t\r") >= line.len;
        if (read_marker(line.data, &marker) || (blank && out.len == 0))
            continue;
        tn_buf_add(&out, line.data, line.len);
        tn_buf_puts(&out, eol);
        if (!blank)
            kept = out.len;
    }
    tn_buf_truncate(&out, kept);
    return tn_buf_detach(&out);
}

static bool comes_before(const char *a, const char *b)
{
    int first = tn_equal(a, "FOOTER") ? INT_MAX : tn_block_case_number(a);
    int second = tn_equal(b, "FOOTER") ? INT_MAX : tn_block_case_number(b);
    return first != second ? first < second : strcmp(a, b) < 0;
}

static void end_line(char **text, const char *eol)
{
    if (!**text || tn_ends_with(*text, "\n") || tn_equal(*text, BYTE_ORDER_MARK))
        return;
    char *ended = tn_format("%s%s", *text, eol);
    free(*text);
    *text = ended;
}

static size_t add_block(struct tn_blocks *blocks, const char *id, const char *eol)
{
    struct tn_block block = {0};
    tn_block_id_spell(id, block.id);
    block.start = tn_format(TN_BLOCK_MARKER "%s", block.id, "START", eol);
    block.end = tn_format(TN_BLOCK_MARKER "%s", block.id, "END", eol);
    block.before = tn_format("%s%s", eol, eol);

    size_t at = blocks->len;
    while (at > 0 && comes_before(block.id, blocks->items[at - 1].id))
        at--;
    if (at > 0) {
        end_line(&blocks->items[at - 1].end, eol);
    } else {
        /* What heads the file, such as a byte order mark or a licence, stays at its head. */
        char **head = blocks->len ? &blocks->items[0].before : &blocks->after;
        char *gap = block.before;
        block.before = *head ? *head : tn_strdup("");
        end_line(&block.before, eol);
        *head = gap;
        if (blocks->len == 0)
            gap[0] = '\0';
    }
    TN_PUSH(blocks, block);
    memmove(&blocks->items[at + 1], &blocks->items[at], (blocks->len - 1 - at) * sizeof block);
    blocks->items[at] = block;
    return at;
}

/* The blank lines that a formatter puts above the closing marker. */
static const char *blank_ending(const char *body)
{
    const char *end = body + strlen(body);
    while (end > body && strchr(" \t\r\n", end[-1]))
        end--;
    const char *line_end = end > body ? strchr(end, '\n') : NULL;
    return line_end ? line_end + 1 : "";
}

void tn_blocks_set(struct tn_blocks *blocks, const char *id, const char *body)
{
    const char *eol = blocks->crlf ? "\r\n" : "\n";
    char *cleaned = clean_body(body, eol);
    size_t index = index_of(blocks, id);
    if (index == SIZE_MAX)
        index = add_block(blocks, id, eol);
    char **slot = &blocks->items[index].body;
    char *whole = tn_format("%s%s", cleaned, *cleaned && *slot ? blank_ending(*slot) : "");
    free(cleaned);
    free(*slot);
    *slot = whole;
}

bool tn_blocks_remove(struct tn_blocks *blocks, const char *id)
{
    size_t index = index_of(blocks, id);
    if (index == SIZE_MAX)
        return false;
    struct tn_block *block = &blocks->items[index];
    char **next = index + 1 < blocks->len ? &block[1].before : &blocks->after;
    const char *below = *next ? *next : "";
    if (index == 0 || *tn_skip_space(block->before)) {
        char *joined = tn_format("%s%s", block->before, *tn_skip_space(below) ? below : "");
        free(*next);
        *next = joined;
    }
    block_release(block);
    TN_REMOVE(blocks, index);
    return true;
}

bool tn_block_id_valid(const char *id)
{
    char usual[TN_BLOCK_ID_SIZE];
    return id && read_id(id, strlen(id), usual);
}

void tn_block_id_spell(const char *id, char out[TN_BLOCK_ID_SIZE])
{
    TN_ASSERT(read_id(id, strlen(id), out));
}

int tn_block_case_number(const char *id)
{
    return strncasecmp(id, "CASE_", 5) == 0 ? (int)strtol(id + 5, NULL, 10) : 0;
}

void tn_block_case_id(int number, char out[TN_BLOCK_ID_SIZE])
{
    snprintf(out, TN_BLOCK_ID_SIZE, "CASE_%02u", (unsigned)number % 1000000);
}

int tn_blocks_next_case(const struct tn_blocks *blocks)
{
    int highest = 0;
    TN_EACH (const struct tn_block, block, blocks)
        highest = TN_MAX(highest, tn_block_case_number(block->id));
    return highest + 1;
}
