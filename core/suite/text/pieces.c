#include "suite/text/pieces.h"

#include "base/text.h"

#include <ctype.h>

/* A statement with its decorators, the comments just above it, and its body. */
struct piece {
    const char *start;
    const char *head; /* the first word of the statement itself */
    const char *body; /* the line after the statement's own */
    const char *end;  /* past its last line that is not blank */
};

struct pieces {
    struct piece *items;
    size_t len;
    size_t cap;
};

static const char *skip_string(const char *at)
{
    size_t width = at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    const char *quote = at;
    for (at += width; *at && (width == 3 || *at != '\n'); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (strncmp(at, quote, width) == 0)
            return at + width;
    }
    return at;
}

static const char *next_logical_line(const char *at)
{
    int depth = 0;
    while (*at && (*at != '\n' || depth > 0)) {
        if (*at == '"' || *at == '\'') {
            at = skip_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (*at == '\\' && at[1]) {
            at += at[1] == '\r' && at[2] ? 3 : 2;
        } else {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            at++;
        }
    }
    return *at ? at + 1 : at;
}

static bool starts_with_word(const char *text, const char *word)
{
    const char *rest = tn_after_prefix(text, word);
    return rest && !isalnum((unsigned char)*rest) && *rest != '_';
}

static bool continues_statement(const char *head)
{
    return starts_with_word(head, "else") || starts_with_word(head, "elif") ||
           starts_with_word(head, "except") || starts_with_word(head, "finally");
}

static void split(const char *text, const char *end, struct pieces *out)
{
    size_t level = SIZE_MAX;
    const char *lead = NULL; /* the first comment or decorator above the coming statement */
    bool decorated = false;
    for (const char *line = text, *next; line < end && *line; line = next) {
        next = next_logical_line(line);
        size_t indent = strspn(line, " \t");
        const char *head = line + indent;
        if (!*head || *head == '\n' || *head == '\r') {
            lead = decorated ? lead : NULL;
            continue;
        }
        if (level == SIZE_MAX && *head != '#')
            level = indent;
        if (out->len && (indent > level || continues_statement(head))) {
            out->items[out->len - 1].end = next;
            lead = NULL;
        } else if (*head == '#' || *head == '@') {
            lead = lead ? lead : line;
            decorated |= *head == '@';
        } else {
            TN_PUSH(out, (struct piece){lead ? lead : line, head, next, next});
            lead = NULL;
            decorated = false;
        }
    }
}

static void split_text(const char *text, struct pieces *out)
{
    split(text, text + strlen(text), out);
}

/* The name that follows `keyword`; empty if the statement is of another kind. */
static struct tn_span name_after(const struct piece *piece, const char *keyword)
{
    const char *at = piece->head;
    if (starts_with_word(at, "async"))
        at = tn_skip_space(at + strlen("async"));
    if (!starts_with_word(at, keyword))
        return (struct tn_span){"", 0};
    at = tn_skip_space(at + strlen(keyword));
    return (struct tn_span){at, strcspn(at, " \t\r\n(:[")};
}

static bool spans_equal(struct tn_span a, struct tn_span b)
{
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

static void list_tests(const char *text, const char *end, const char *scope,
                       struct tn_strvec *names)
{
    struct pieces pieces = {0};
    split(text, end, &pieces);
    TN_EACH (struct piece, piece, &pieces) {
        struct tn_span function = name_after(piece, "def");
        struct tn_span class = name_after(piece, "class");
        if (tn_starts_with(function.data, "test"))
            tn_strvec_pushf(names, "%s%.*s", scope, TN_SPAN(function));
        if (class.len && !*scope) {
            char *inner = tn_format("%.*s::", TN_SPAN(class));
            list_tests(piece->body, piece->end, inner, names);
            free(inner);
        }
    }
    TN_VEC_RELEASE(&pieces);
}

void tn_pieces_tests(const char *text, struct tn_strvec *names)
{
    list_tests(text, text + strlen(text), "", names);
}

char *tn_test_function_name(const char *test)
{
    return tn_strndup(test, strcspn(test, "["));
}

static bool find_named(const char *text, const char *end, const char *keyword, struct tn_span name,
                       struct piece *found)
{
    struct pieces pieces = {0};
    bool present = false;
    split(text, end, &pieces);
    TN_EACH (struct piece, piece, &pieces) {
        if (name.len && spans_equal(name_after(piece, keyword), name)) {
            *found = *piece;
            present = true;
        }
    }
    TN_VEC_RELEASE(&pieces);
    return present;
}

/* owner->start is NULL unless the test is a method. */
static bool find_test(const char *text, const char *test, struct piece *found, struct piece *owner)
{
    const char *end = text + strlen(text);
    struct tn_span name = {test, strcspn(test, ":[")};
    *owner = (struct piece){0};
    if (!tn_starts_with(test + name.len, "::"))
        return find_named(text, end, "def", name, found);
    const char *method = test + name.len + 2;
    return find_named(text, end, "class", name, owner) &&
           find_named(owner->body, owner->end, "def",
                      (struct tn_span){method, strcspn(method, "[")}, found);
}

bool tn_pieces_has_test(const char *text, const char *test)
{
    struct piece found, owner;
    return find_test(text, test, &found, &owner);
}

static char *splice(const char *text, const char *from, const char *to, const char *middle)
{
    return tn_format("%.*s%s%s", (int)(from - text), text, middle, to);
}

char *tn_pieces_text(const char *text, const char *test)
{
    struct piece found, owner;
    bool present = find_test(text, test, &found, &owner);
    return present ? tn_strndup(found.start, (size_t)(found.end - found.start)) : NULL;
}

char *tn_pieces_replace(const char *text, const char *test, const char *replacement)
{
    struct piece found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    return splice(text, found.start, found.end, replacement);
}

char *tn_pieces_remove(const char *text, const char *test)
{
    struct piece found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    if (owner.start) {
        struct tn_strvec siblings = {0};
        list_tests(owner.body, owner.end, "::", &siblings);
        if (siblings.len <= 1)
            found = owner;
        tn_strvec_release(&siblings);
    }
    /* The blank lines above go with it, or those below if it comes first. */
    while (found.start - text >= 2 && found.start[-1] == '\n' && found.start[-2] == '\n')
        found.start--;
    if (found.start == text)
        found.end += strspn(found.end, "\r\n");
    return splice(text, found.start, found.end, "");
}

char *tn_pieces_decorate(const char *text, const char *test, const char *decorator)
{
    struct piece found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    char *line = tn_format("%.*s%s\n", (int)strspn(found.start, " \t"), found.start, decorator);
    char *decorated = splice(text, found.start, found.start, line);
    free(line);
    return decorated;
}

char *tn_pieces_append(const char *text, const char *definition)
{
    if (!*tn_skip_space(text))
        return tn_strdup(definition);
    return tn_format("%s%s\n\n%s", text, tn_ends_with(text, "\n") ? "" : "\n", definition);
}

static bool is_import(const struct piece *piece)
{
    return starts_with_word(piece->head, "import") || starts_with_word(piece->head, "from");
}

static bool is_docstring(const struct piece *piece)
{
    return *piece->head == '"' || *piece->head == '\'';
}

/* Of "from m import a, b as c": returns "from m", and pushes "a" and "b as c". Else NULL. */
static char *read_from_import(const struct piece *piece, struct tn_strvec *names)
{
    char *text = tn_strndup(piece->head, (size_t)(piece->body - piece->head));
    char *keyword = strstr(text, " import ");
    if (!starts_with_word(text, "from") || !keyword || strchr(text, '*')) {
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
static char *join_imports(const char *header, const struct piece *have, const struct piece *wanted)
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
        joined = grew ? splice(header, have->head, have->body, statement) : tn_strdup(header);
        free(statement);
    }
    free(from);
    free(also_from);
    tn_strvec_release(&names);
    tn_strvec_release(&more);
    return joined;
}

/* What makes two statements one: the name that they define, else their text. */
static struct tn_span identity(const struct piece *piece)
{
    struct tn_span name = name_after(piece, "def");
    if (!name.len)
        name = name_after(piece, "class");
    return name.len ? name : (struct tn_span){piece->head, (size_t)(piece->end - piece->head)};
}

/* *cursor is where the statement before this one ends in the header: order matters among imports,
 * since the target's may need sys.path to be set first. */
static char *merge_piece(const char *header, const struct piece *wanted, size_t *cursor)
{
    struct pieces have = {0};
    char *merged = NULL;
    split_text(header, &have);
    for (size_t i = 0; i < have.len && !merged; i++) {
        const struct piece *piece = &have.items[i];
        bool same = spans_equal(identity(piece), identity(wanted)) ||
                    (is_docstring(piece) && is_docstring(wanted));
        merged = same ? tn_strdup(header) : join_imports(header, piece, wanted);
        size_t end = (size_t)(piece->end - header);
        if (merged)
            *cursor = TN_MAX(*cursor, end) + strlen(merged) - strlen(header);
        else if (i == 0 && is_docstring(piece))
            *cursor = TN_MAX(*cursor, end);
    }
    TN_VEC_RELEASE(&have);
    if (merged)
        return merged;
    char *text = tn_strndup(wanted->start, (size_t)(wanted->end - wanted->start));
    if (is_import(wanted) || is_docstring(wanted)) {
        merged = splice(header, header + *cursor, header + *cursor, text);
        *cursor += strlen(text);
    } else {
        merged = tn_pieces_append(header, text);
        *cursor = strlen(merged);
    }
    free(text);
    return merged;
}

char *tn_pieces_merge(const char *header, const char *more)
{
    if (!*tn_skip_space(header))
        return tn_strdup(more);
    struct pieces wanted = {0};
    char *merged = tn_strdup(header);
    size_t cursor = 0;
    split_text(more, &wanted);
    TN_EACH (struct piece, piece, &wanted) {
        char *next = merge_piece(merged, piece, &cursor);
        free(merged);
        merged = next;
        cursor = TN_MIN(cursor, strlen(merged));
    }
    TN_VEC_RELEASE(&wanted);
    return merged;
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
        bool starts = at == text || (!isalnum((unsigned char)at[-1]) && at[-1] != '_');
        if (starts && starts_with_word(at, name))
            return true;
    }
    return false;
}

/* The statement as it should be, given the code that may use it. The caller frees. */
static char *trim_import(const struct piece *piece, const char *users)
{
    char *text = tn_strndup(piece->start, (size_t)(piece->end - piece->start));
    if (!is_import(piece) || strpbrk(text, "#;*") || strstr(text, "__future__"))
        return text;
    struct tn_strvec names = {0}, used = {0};
    char *from = read_from_import(piece, &names);
    if (starts_with_word(text, "import") && !strchr(text, ','))
        tn_strvec_split(&names, text + strlen("import"), "\n");
    for (size_t i = 0; i < names.len; i++) {
        const char *alias = strrchr(names.items[i], ' ');
        const char *bound = alias ? alias + 1 : names.items[i];
        if (strchr(bound, '.') || mentions(users, bound))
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

char *tn_pieces_trim_imports(const char *header, const char *rest)
{
    struct pieces pieces = {0};
    struct tn_buf users = {0}, out = {0};
    split_text(header, &pieces);
    tn_buf_puts(&users, rest);
    TN_EACH (struct piece, piece, &pieces) {
        if (!is_import(piece) && !is_docstring(piece))
            tn_buf_add(&users, piece->start, (size_t)(piece->end - piece->start));
    }
    const char *copied = header;
    TN_EACH (struct piece, piece, &pieces) {
        char *text = trim_import(piece, tn_buf_str(&users));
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
