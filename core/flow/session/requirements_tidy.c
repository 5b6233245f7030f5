/* Rewrites requirements as people type or paste them into the one form that the parser reads.
 * Every line keeps its number, for the parser's messages. */
#include "base/typed.h"
#include "flow/session/requirements.h"
#include "target/words.h"

#include <ctype.h>

struct tidying {
    struct tn_buf out;
    struct tn_map ids; /* of the lines above */
    int next;
    bool fenced, commented, in_preamble;
    bool open;      /* the line above belongs to a requirement */
    bool completed; /* which has its clause or its origin already */
};

/* Reads "R4", "r-4:", "**R4.**" or "[R4] -", and moves past it. 0 if there is no id. */
static int read_id(const char **cursor)
{
    size_t opening = strspn(*cursor, "*_[(`"), len;
    const char *at = *cursor + opening;
    if (*at != 'R' && *at != 'r')
        return 0;
    at += 1 + (at[1] == '-');
    size_t digits = strspn(at, "0123456789");
    const char *rest = at + digits;
    bool in_code = memchr(*cursor, '`', opening);
    if (digits == 0 || digits > 6 || isalpha((unsigned char)*rest) || (in_code && *rest != '`'))
        return 0;
    rest += in_code;
    rest = tn_typed_skip_space(rest + strspn(rest, "*_.,:)]"));
    char separator = tn_typed_char(rest, &len);
    if (separator && strchr("-:|", separator) && tn_typed_skip_space(rest + len) > rest + len)
        rest = tn_typed_skip_space(rest + len);
    *cursor = rest;
    return (int)strtol(at, NULL, 10);
}

/* Python's own strings are left as they are; curly quotes delimit one too. */
static void put_plain_code(struct tn_buf *out, const char *code)
{
    char quote = 0; /* that opened the present curly string */
    size_t len;
    for (const char *at = code; *at; at += len) {
        char plain = tn_typed_char(at, &len);
        bool is_quote = plain == '"' || plain == '\'';
        if (is_quote && len == 1 && !quote) {
            len = (size_t)(tn_skip_string(at) - at);
            tn_buf_add(out, at, len);
        } else if (plain != *at && (!quote || plain == quote)) {
            tn_buf_putc(out, plain);
        } else {
            tn_buf_add(out, at, len);
        }
        if (is_quote && (quote ? plain == quote : plain != *at))
            quote = (char)(quote ? 0 : plain);
    }
}

/* Whether it is a clause beyond doubt, and not prose such as "For example: an empty list". */
static bool reads_as_clause(const char *text)
{
    struct tn_clause clause;
    struct tn_err ignored;
    if (tn_clause_parse(text, &clause, &ignored) != TN_OK)
        return false;
    const char *body = clause.text;
    bool sure = true;
    if (clause.kind == TN_CLAUSE_EXAMPLE)
        sure = body[strcspn(body, "( ")] == '(' && tn_ends_with(body, ")");
    else if (clause.kind == TN_CLAUSE_REFERENCE)
        sure = strchr(body, '.') || strchr(body, '_');
    else if (clause.kind == TN_CLAUSE_EXPECT)
        sure = tn_find_word(body, "result") && !tn_find_word(body, "the") &&
               (strpbrk(body, "=<>(") || tn_has_any_word(body, "None True False"));
    else if (clause.kind == TN_CLAUSE_LIMIT)
        sure = !clause.types.len || tn_is_identifier(clause.types.items[0]);
    tn_clause_release(&clause);
    return sure;
}

static bool ends_with_origin(const char *text)
{
    const char *bracket = strrchr(text, '(');
    return tn_ends_with(text, ")") && bracket &&
           (tn_equal(bracket, "(model)") || strstr(bracket, ", line "));
}

/* A clause that ends the line, bare or in quotes, is given its backticks. */
static bool put_unmarked_clause(struct tn_buf *out, const char *text)
{
    bool found = false;
    size_t len;
    for (const char *at = text; *at && !found && !ends_with_origin(text); at += len) {
        char first = tn_typed_char(at, &len);
        bool quoted = first == '"' || first == '\'';
        if ((at > text && at[-1] != ' ') || !tn_clause_intended(at + (quoted ? len : 0)))
            continue;
        struct tn_buf code = {0};
        char *bare = tn_typed_bare(at);
        if (quoted && len == 1 && tn_ends_with(bare, first == '"' ? "\"" : "'"))
            bare[strlen(bare) - 1] = '\0';
        put_plain_code(&code, bare + (quoted && len == 1));
        if (code.len && code.data[code.len - 1] == '.' && !tn_ends_with(code.data, ".."))
            tn_buf_truncate(&code, code.len - 1);
        found = reads_as_clause(tn_buf_str(&code));
        if (found)
            tn_buf_printf(out, "%.*s`%s`", (int)(at - text), text, code.data);
        tn_buf_release(&code);
        free(bare);
    }
    return found;
}

/* Appends the text with its clauses in plain characters. True if it has any. */
static bool put_text(struct tn_buf *out, const char *text)
{
    bool found = false;
    if (!strchr(text, '`') && strlen(text) <= TN_CLAUSE_MAX_BYTES && put_unmarked_clause(out, text))
        return true;
    for (const char *at; (at = strchr(text, '`'));) {
        char *fence = tn_strndup(at, strspn(at, "`"));
        const char *start = at + strlen(fence), *end = strstr(start, fence);
        char *span = tn_strndup(start, end ? (size_t)(end - start) : strlen(start));
        struct tn_buf code = {0};
        put_plain_code(&code, span);
        bool is_clause = tn_clause_intended(tn_buf_str(&code));
        found |= is_clause;
        tn_buf_printf(out, "%.*s%s%s", (int)(start - text), text, is_clause ? code.data : span,
                      end ? fence : "");
        text = start + strlen(span) + (end ? strlen(fence) : 0);
        tn_buf_release(&code);
        free(span);
        free(fence);
    }
    tn_buf_puts(out, text);
    return found;
}

/* Moves past a line's bullet and id, and gives the id or 0. A quotation, a row of a table and a
 * subheading have no bullet, but may hold a requirement. */
static int read_start(const char **cursor, bool *has_bullet)
{
    const char *at = tn_typed_skip_space(*cursor);
    at = tn_typed_skip_space(at + strspn(at, tn_starts_with(at, "##") ? "#" : "> |"));
    for (const char *rest; (rest = tn_typed_after_bullet(at)); at = rest)
        *has_bullet = true;
    *cursor = at;
    int id = read_id(cursor);
    if (id)
        return id;
    /* A bullet that touches what follows it. */
    const char *rest = at + strspn(at, "0123456789");
    rest += *rest && strchr(rest > at ? ".)" : "-*+", *rest);
    if ((id = read_id(&rest)) || (rest > at && *rest == '`')) {
        *cursor = rest;
        *has_bullet = true;
    }
    return id;
}

/* Whether the line is set aside: in a fenced block, commented out, struck out or a heading. */
static bool is_set_aside(struct tidying *tidying, const char *line)
{
    const char *text = tn_typed_skip_space(line), *rest = text;
    bool has_bullet = false, was_fenced = tidying->fenced;
    int id = read_start(&rest, &has_bullet);
    tidying->fenced ^= tn_requirements_is_fence(text);
    bool commented = tidying->commented || tn_starts_with(text, "<!--");
    tidying->commented = commented && !strstr(text, "-->");
    return was_fenced || tidying->fenced || commented || !*text || tn_starts_with(rest, "~~") ||
           (*text == '#' && (!id || has_bullet));
}

static void tidy_line(struct tidying *tidying, const char *line)
{
    const char *rest = line;
    bool has_bullet = false;
    int id = read_start(&rest, &has_bullet);
    int indent = (int)strspn(line, " \t");
    /* The preamble shows clauses that are not meant, and an editor may have wrapped it. */
    tidying->in_preamble |=
        strncasecmp(rest, TN_REQUIREMENTS_OPENING, strlen(TN_REQUIREMENTS_OPENING)) == 0;
    bool aside = is_set_aside(tidying, line) || (has_bullet && !id && !*rest);
    tidying->in_preamble &= !aside && !id && !has_bullet;
    if (aside || tidying->in_preamble) {
        tn_buf_printf(&tidying->out, "%s\n", line);
        tidying->in_preamble &= !strstr(line, "delete any.");
        tidying->open = false;
        return;
    }
    struct tn_buf text = {0};
    char *name = tn_format("%d", id);
    bool has_clause = put_text(&text, rest);
    /* A wrapped line may begin with the id of another requirement. */
    bool goes_on = tidying->open && !has_bullet &&
                   (id ? indent && tn_map_has(&tidying->ids, name)
                       : indent || !has_clause || !tidying->completed);
    if (!goes_on && (id || has_bullet || has_clause)) {
        tn_buf_printf(&tidying->out, "%.*s- R%d %s\n", indent, line, id ? id : tidying->next++,
                      tn_buf_str(&text));
        tn_map_put(&tidying->ids, name, NULL);
        tidying->open = true;
        tidying->completed = false;
    } else {
        tn_buf_printf(&tidying->out, "%.*s%s\n", (int)(rest - line), line, tn_buf_str(&text));
    }
    tidying->completed |= has_clause || ends_with_origin(rest);
    tn_buf_release(&text);
    free(name);
}

char *tn_requirements_tidy(const char *text)
{
    char *plain = tn_normalize_lines(tn_strdup(text));
    struct tidying tidying = {.next = 1};
    struct tn_span span;
    for (int pass = 0; pass < 2; pass++) {
        for (const char *cursor = plain; tn_next_line(&cursor, &span);) {
            char *line = tn_strndup(span.data, span.len);
            const char *rest = line;
            bool has_bullet = false;
            int id = read_start(&rest, &has_bullet);
            if (pass == 0)
                tidying.next = TN_MAX(tidying.next, id + 1);
            else
                tidy_line(&tidying, line);
            free(line);
        }
    }
    tn_map_release(&tidying.ids, NULL);
    free(plain);
    return tn_buf_detach(&tidying.out);
}
