#include "suite/text/pieces.h"

#include "base/quote.h"
#include "suite/text/fingerprint.h"
#include "suite/text/statements.h"

static void list_tests(const char *text, const char *end, const char *scope,
                       struct tn_strvec *names)
{
    struct tn_statements pieces = {0};
    tn_statements_split(text, end, &pieces);
    TN_EACH (struct tn_text_statement, piece, &pieces) {
        struct tn_span function = tn_statement_name(piece, "def");
        struct tn_span class = tn_statement_name(piece, "class");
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
                       struct tn_text_statement *found)
{
    struct tn_statements pieces = {0};
    bool present = false;
    tn_statements_split(text, end, &pieces);
    TN_EACH (struct tn_text_statement, piece, &pieces) {
        if (name.len && tn_spans_equal(tn_statement_name(piece, keyword), name)) {
            *found = *piece;
            present = true;
        }
    }
    TN_VEC_RELEASE(&pieces);
    return present;
}

/* owner->start is NULL unless the test is a method. */
static bool find_test(const char *text, const char *test, struct tn_text_statement *found,
                      struct tn_text_statement *owner)
{
    const char *end = text + strlen(text);
    struct tn_span name = {test, strcspn(test, ":[")};
    *owner = (struct tn_text_statement){0};
    if (!tn_starts_with(test + name.len, "::"))
        return find_named(text, end, "def", name, found);
    const char *method = test + name.len + 2;
    return find_named(text, end, "class", name, owner) &&
           find_named(owner->body, owner->end, "def",
                      (struct tn_span){method, strcspn(method, "[")}, found);
}

bool tn_pieces_has_test(const char *text, const char *test)
{
    struct tn_text_statement found, owner;
    return find_test(text, test, &found, &owner);
}

uint32_t tn_test_fingerprint(const char *text, const char *test)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return 0;
    return tn_fingerprint(found.start, (size_t)(found.end - found.start));
}

char *tn_pieces_text(const char *text, const char *test)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    return tn_strndup(found.start, (size_t)(found.end - found.start));
}

char *tn_pieces_rename(const char *text, const char *test, const char *name)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    struct tn_span old = tn_statement_name(&found, "def");
    return tn_splice(text, old.data, old.data + old.len, name);
}

char *tn_pieces_replace(const char *text, const char *test, const char *replacement)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    return tn_splice(text, found.start, found.end, replacement);
}

char *tn_pieces_remove(const char *text, const char *test)
{
    struct tn_text_statement found, owner;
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
    return tn_splice(text, found.start, found.end, "");
}

static bool is_assertion(const char *line)
{
    const char *call = line;
    while (tn_is_name_byte(*call) || *call == '.')
        call++;
    return tn_starts_with_word(line, "assert") ||
           (*call == '(' && memmem(line, (size_t)(call - line), "assert_", strlen("assert_")));
}

static bool is_check(const char *line)
{
    const char *expectation = tn_starts_with(line, "with ") ? strstr(line, " pytest.") : NULL;
    return is_assertion(line) || (expectation && expectation < tn_skip_logical_line(line));
}

char *tn_pieces_remove_assertion(const char *text, const char *test, const char *assertion)
{
    struct tn_text_statement found, owner;
    if (!is_assertion(assertion) || !find_test(text, test, &found, &owner))
        return NULL;
    uint32_t wanted = tn_fingerprint(assertion, strlen(assertion));
    const struct tn_text_statement *match = NULL;
    struct tn_statements body = {0};
    size_t checks = 0;
    tn_statements_split(found.body, found.end, &body);
    TN_EACH (const struct tn_text_statement, each, &body) {
        if (!match && tn_fingerprint(each->head, (size_t)(each->end - each->head)) == wanted)
            match = each;
        else
            checks += is_check(each->head);
    }
    char *rest = match && checks ? tn_splice(text, match->start, match->end, "") : NULL;
    TN_VEC_RELEASE(&body);
    return rest;
}

char *tn_pieces_decorate(const char *text, const char *test, const char *decorator)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    char *line = tn_format("%.*s%s\n", (int)strspn(found.start, " \t"), found.start, decorator);
    char *decorated = tn_splice(text, found.start, found.start, line);
    free(line);
    return decorated;
}

char *tn_pieces_add_xfail(const char *text, const char *test, const char *reason, bool runs)
{
    struct tn_buf mark = {0};
    tn_buf_printf(&mark, "@pytest.mark.xfail(strict=True, %sreason=", runs ? "" : "run=False, ");
    tn_quote_python(&mark, reason);
    tn_buf_putc(&mark, ')');
    char *marked = tn_pieces_decorate(text, test, mark.data);
    tn_buf_release(&mark);
    return marked;
}

char *tn_pieces_without_xfail(const char *text, const char *test)
{
    struct tn_text_statement found, owner;
    if (!find_test(text, test, &found, &owner))
        return NULL;
    bool checks = false;
    for (const char *line = found.body; line < found.end; line = tn_skip_logical_line(line))
        checks |= is_check(tn_skip_space(line));
    if (!checks)
        return NULL;
    struct tn_buf plain = {0};
    size_t before_comments = 0;
    for (const char *line = found.start, *next; line < found.end; line = next) {
        next = tn_skip_logical_line(line);
        const char *word = line + strspn(line, " \t");
        if (line < found.head && tn_starts_with(word, "@pytest.mark.xfail"))
            tn_buf_truncate(&plain, before_comments);
        else
            tn_buf_add(&plain, line, (size_t)(next - line));
        before_comments = *word == '#' ? before_comments : plain.len;
    }
    return tn_buf_detach(&plain);
}

char *tn_pieces_append(const char *text, const char *definition)
{
    if (!*tn_skip_space(text))
        return tn_strdup(definition);
    return tn_format("%s%s\n\n%s", text, tn_ends_with(text, "\n") ? "" : "\n", definition);
}
