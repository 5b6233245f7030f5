/* The imports and helpers at the top of a suite. */
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

static bool is_import(const struct tn_text_statement *piece)
{
    return tn_starts_with_word(piece->head, "import") || tn_starts_with_word(piece->head, "from");
}

static bool is_docstring(const struct tn_text_statement *piece)
{
    return *piece->head == '"' || *piece->head == '\'';
}

/* Of "from m import a, b as c": returns "from m", and pushes "a" and "b as c". Else NULL. */
static char *read_from_import(const struct tn_text_statement *piece, struct tn_strvec *names)
{
    char *text = tn_strndup(piece->head, (size_t)(piece->body - piece->head));
    char *keyword = strstr(text, " import ");
    if (!tn_starts_with_word(text, "from") || !keyword || strchr(text, '*')) {
        free(text);
        return NULL;
    }
    for (char *comment = strchr(keyword, '#'); comment; comment = strchr(comment, '#'))
        memset(comment, ' ', strcspn(comment, "\n"));
    tn_strvec_split(names, keyword + strlen(" import "), ",()\\\n");
    *keyword = '\0';
    return text;
}

static char *print_from_import(const char *from, struct tn_strvec *names)
{
    enum { LINE_WIDTH = 88 };
    tn_strvec_sort(names);
    char *joined = tn_strvec_join(names, ", ");
    char *text = tn_format("%s import %s\n", from, joined);
    free(joined);
    if (strlen(text) > LINE_WIDTH + 1) {
        free(text);
        joined = tn_strvec_join(names, ",\n    ");
        text = tn_format("%s import (\n    %s,\n)\n", from, joined);
        free(joined);
    }
    return text;
}

/* If both import from one module, gives the header with the names of both; else NULL. */
static char *join_imports(const char *header, const struct tn_text_statement *have,
                          const struct tn_text_statement *wanted)
{
    struct tn_strvec names = {0}, more = {0};
    char *from = read_from_import(have, &names);
    char *also_from = read_from_import(wanted, &more);
    char *joined = NULL;
    if (from && tn_equal(from, also_from)) {
        bool grew = false;
        for (size_t i = 0; i < more.len; i++)
            grew |= tn_strvec_push_unique(&names, more.items[i]);
        char *statement = print_from_import(from, &names);
        joined = grew ? tn_splice(header, have->head, have->body, statement) : tn_strdup(header);
        free(statement);
    }
    free(from);
    free(also_from);
    tn_strvec_release(&names);
    tn_strvec_release(&more);
    return joined;
}

/* What makes two statements one: the name that they define, else their text. */
static struct tn_span identity(const struct tn_text_statement *piece)
{
    struct tn_span name = tn_statement_name(piece, "def");
    if (!name.len)
        name = tn_statement_name(piece, "class");
    return name.len ? name : (struct tn_span){piece->head, (size_t)(piece->end - piece->head)};
}

static bool is_automatic(const struct tn_text_statement *piece)
{
    return memmem(piece->start, (size_t)(piece->head - piece->start), "autouse", strlen("autouse"));
}

/* Whether each logical line of the body of `part` is one of `whole` too. */
static bool does_all_of(const struct tn_text_statement *whole, const struct tn_text_statement *part)
{
    bool found = true;
    for (const char *line = part->body, *next; found && line < part->end; line = next) {
        next = tn_skip_logical_line(line);
        uint32_t wanted = tn_fingerprint(line, (size_t)(next - line));
        found = tn_skip_space(line) >= next;
        for (const char *other = whole->body, *after; !found && other < whole->end; other = after) {
            after = tn_skip_logical_line(other);
            found = tn_fingerprint(other, (size_t)(after - other)) == wanted;
        }
    }
    return found;
}

/* A fixture that no test names is known by what it does. The tests that are there rely on the old
 * one, and the new tests on the new one. */
static char *merge_fixture(const char *header, const struct tn_text_statement *wanted, bool replace)
{
    struct tn_statements have = {0};
    struct tn_span name = tn_statement_name(wanted, "def");
    char *text = tn_strndup(wanted->start, (size_t)(wanted->end - wanted->start));
    char *merged = NULL;
    tn_statements_split(header, NULL, &have);
    TN_EACH (const struct tn_text_statement, piece, &have)
        if (!merged && is_automatic(piece) && does_all_of(piece, wanted))
            merged = tn_strdup(header);
    TN_EACH (const struct tn_text_statement, piece, &have)
        if (!merged && replace && tn_spans_equal(identity(piece), name) &&
            does_all_of(wanted, piece))
            merged = tn_splice(header, piece->start, piece->end, text);
    for (int copy = 1; !merged; copy++) {
        char *numbered = tn_format(copy == 1 ? "%.*s" : "%.*s_%d", TN_SPAN(name), copy);
        const char *at = text + (name.data - wanted->start);
        char *renamed = tn_splice(text, at, at + name.len, numbered);
        merged = tn_mentions(header, numbered) ? NULL : tn_pieces_append(header, renamed);
        free(renamed);
        free(numbered);
    }
    free(text);
    TN_VEC_RELEASE(&have);
    return merged;
}

/* *cursor is where the statement before this one ends in the header: order matters among imports,
 * since the target's may need sys.path to be set first. */
static char *merge_piece(const char *header, const struct tn_text_statement *wanted, size_t *cursor)
{
    struct tn_statements have = {0};
    char *merged = NULL;
    tn_statements_split(header, NULL, &have);
    size_t after_docstring =
        have.len && is_docstring(&have.items[0]) ? (size_t)(have.items[0].end - header) : 0;
    for (size_t i = 0; i < have.len && !merged; i++) {
        const struct tn_text_statement *piece = &have.items[i];
        bool same = tn_spans_equal(identity(piece), identity(wanted)) ||
                    (is_docstring(piece) && is_docstring(wanted));
        merged = same ? tn_strdup(header) : join_imports(header, piece, wanted);
        size_t end = (size_t)(piece->end - header);
        if (merged)
            *cursor = TN_MAX(*cursor, end) + strlen(merged) - strlen(header);
        else
            *cursor = TN_MAX(*cursor, after_docstring);
    }
    TN_VEC_RELEASE(&have);
    if (merged)
        return merged;
    char *text = tn_strndup(wanted->start, (size_t)(wanted->end - wanted->start));
    if (is_import(wanted) || is_docstring(wanted)) {
        if (*cursor == after_docstring)
            *cursor += strspn(header + *cursor, "\n");
        merged = tn_splice(header, header + *cursor, header + *cursor, text);
        *cursor += strlen(text);
    } else {
        merged = tn_pieces_append(header, text);
        *cursor = strlen(merged);
    }
    free(text);
    return merged;
}

char *tn_pieces_merge(const char *header, const char *more, bool may_replace)
{
    if (!*tn_skip_space(header))
        return tn_strdup(more);
    struct tn_statements wanted = {0};
    char *merged = tn_strdup(header);
    size_t cursor = 0;
    tn_statements_split(more, NULL, &wanted);
    TN_EACH (struct tn_text_statement, piece, &wanted) {
        char *next = is_automatic(piece) ? merge_fixture(merged, piece, may_replace)
                                         : merge_piece(merged, piece, &cursor);
        free(merged);
        merged = next;
        cursor = TN_MIN(cursor, strlen(merged));
    }
    TN_VEC_RELEASE(&wanted);
    return merged;
}

/* The statement as it should be, given the code that may use it. The caller frees. */
static char *trim_import(const struct tn_text_statement *piece, const char *users, const char *only)
{
    char *text = tn_strndup(piece->start, (size_t)(piece->end - piece->start));
    if (!is_import(piece) || strpbrk(text, "#;*") || strstr(text, "__future__"))
        return text;
    struct tn_strvec names = {0}, used = {0};
    char *from = read_from_import(piece, &names);
    if (tn_starts_with_word(text, "import") && !strchr(text, ','))
        tn_strvec_split(&names, text + strlen("import"), "\n");
    for (size_t i = 0; i < names.len; i++) {
        const char *alias = strrchr(names.items[i], ' ');
        const char *bound = alias ? alias + 1 : names.items[i];
        if (strchr(bound, '.') || tn_mentions(users, bound) ||
            (only && !tn_starts_with_word(names.items[i], only)))
            tn_strvec_push(&used, names.items[i]);
    }
    if (used.len < names.len) {
        free(text);
        text = used.len ? print_from_import(from, &used) : tn_strdup("");
    }
    free(from);
    tn_strvec_release(&names);
    tn_strvec_release(&used);
    return text;
}

/* Only the tests that ask for it run it. */
static bool is_optional_fixture(const struct tn_text_statement *piece)
{
    return tn_starts_with(piece->start, "@pytest.fixture") && !is_automatic(piece);
}

char *tn_pieces_trim_imports(const char *header, const char *rest, const char *only)
{
    struct tn_statements pieces = {0};
    struct tn_buf users = {0}, out = {0};
    tn_statements_split(header, NULL, &pieces);
    tn_buf_puts(&users, rest);
    TN_EACH (struct tn_text_statement, piece, &pieces) {
        if (!is_import(piece) && !is_docstring(piece) && !(only && is_optional_fixture(piece)))
            tn_buf_add(&users, piece->start, (size_t)(piece->end - piece->start));
    }
    const char *copied = header;
    TN_EACH (struct tn_text_statement, piece, &pieces) {
        char *text = trim_import(piece, tn_buf_str(&users), only);
        tn_buf_add(&out, copied, (size_t)(piece->start - copied));
        tn_buf_puts(&out, text);
        copied = piece->end;
        if (!*text && (!out.len || tn_ends_with(out.data, "\n\n")))
            copied += strspn(copied, "\n");
        free(text);
    }
    tn_buf_puts(&out, copied);
    tn_buf_release(&users);
    TN_VEC_RELEASE(&pieces);
    return tn_buf_detach(&out);
}
