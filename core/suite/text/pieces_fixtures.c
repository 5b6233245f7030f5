/* The fixtures that only make a value. */
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

/* The statements of a fixture that takes nothing and ends in a `return`, so that they leave its
 * value in a variable of its name. NULL for any other piece. The caller frees. */
static char *statements_of(const struct tn_text_statement *piece, const char *name)
{
    char *head = tn_format("@pytest.fixture\ndef %s():\n", name);
    struct tn_statements lines = {0};
    if (tn_starts_with(piece->start, head))
        tn_statements_split(piece->body, piece->end, &lines);
    const struct tn_text_statement *last = lines.len ? &lines.items[lines.len - 1] : NULL;
    const char *value = last ? tn_after_prefix(last->head, "return ") : NULL;
    char *text = NULL;
    if (value && tn_starts_with(value, name) && value[strlen(name)] == '\n')
        text = tn_strndup(piece->body, (size_t)(last->start - piece->body));
    else if (value)
        text = tn_format("%.*s%s = %.*s", (int)(last->head - piece->body), piece->body, name,
                         (int)(last->end - value), value);
    TN_VEC_RELEASE(&lines);
    free(head);
    return text;
}

char *tn_pieces_inline_fixtures(const char *header, const char *test)
{
    struct tn_statements own = {0}, pieces = {0};
    struct tn_strvec parameters = {0}, kept = {0};
    struct tn_buf set_up = {0};
    tn_statements_split(test, NULL, &own);
    tn_statements_split(header, NULL, &pieces);
    const char *open = own.len ? strchr(own.items[0].head, '(') : NULL;
    const char *close = open ? tn_skip_to(open + 1, ")") : NULL;
    char *listed = open ? tn_strndup(open + 1, (size_t)(close - open - 1)) : tn_strdup("");
    for (const char *at = tn_skip_space(listed); *at;) {
        const char *end = tn_skip_to(at, ",");
        tn_strvec_push_take(&parameters, tn_trim(tn_strndup(at, (size_t)(end - at))));
        at = tn_skip_space(end + (*end == ','));
    }
    TN_EACH (char *, parameter, &parameters) {
        char *statements = NULL, *name = tn_strndup(*parameter, strcspn(*parameter, ": ="));
        for (size_t i = 0; !statements && i < pieces.len; i++)
            statements = statements_of(&pieces.items[i], name);
        if (statements)
            tn_buf_puts(&set_up, statements);
        else
            tn_strvec_push(&kept, *parameter);
        free(name);
        free(statements);
    }
    char *rest = tn_strvec_join(&kept, ", ");
    char *whole = !set_up.len ? tn_strdup(test)
                              : tn_format("%.*s%s%.*s%s%s", (int)(open + 1 - test), test, rest,
                                          (int)(own.items[0].body - close), close, set_up.data,
                                          own.items[0].body);
    free(rest);
    free(listed);
    tn_buf_release(&set_up);
    tn_strvec_release(&parameters);
    tn_strvec_release(&kept);
    TN_VEC_RELEASE(&own);
    TN_VEC_RELEASE(&pieces);
    return whole;
}

static bool is_asked_for(const char *tests, const char *fixture)
{
    bool asked = false;
    for (const char *at = tests; !asked && (at = strstr(at, "def ")); at++) {
        char *line = tn_strndup(at, (size_t)(tn_skip_logical_line(at) - at));
        asked = strchr(line, '(') && tn_mentions(strchr(line, '('), fixture);
        free(line);
    }
    return asked;
}

char *tn_pieces_drop_fixtures(const char *header, const char *tests, const char *name)
{
    struct tn_statements pieces = {0};
    struct tn_buf out = {0};
    const char *copied = header;
    tn_statements_split(header, NULL, &pieces);
    TN_EACH (const struct tn_text_statement, piece, &pieces) {
        struct tn_span defined = tn_statement_name(piece, "def");
        char *fixture = tn_format("%.*s", TN_SPAN(defined));
        char *statements = statements_of(piece, fixture);
        if (statements && tn_mentions(statements, name) && !is_asked_for(tests, fixture)) {
            tn_buf_add(&out, copied, (size_t)(piece->start - copied));
            copied = piece->end + strspn(piece->end, "\n");
        }
        free(statements);
        free(fixture);
    }
    tn_buf_puts(&out, copied);
    TN_VEC_RELEASE(&pieces);
    return tn_buf_detach(&out);
}
