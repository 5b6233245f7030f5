/* The rows of a parametrised test: each is a pytest.param with an id. */
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

#define ROW "pytest.param("

/* To the first of `stops` that stands outside strings, comments and brackets. */
static const char *skip_to(const char *at, const char *stops)
{
    for (int depth = 0; *at && (depth || !strchr(stops, *at));) {
        if (*at == '"' || *at == '\'') {
            at = tn_skip_python_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            at++;
        }
    }
    return at;
}

struct test_row {
    char *text; /* of its whole test; the rest points into that */
    struct tn_text_statement test;
    const char *start, *id, *end; /* `id` is where that argument begins */
    size_t count;                 /* of all rows */
};

static const char *find_id(const char *row, const char *end, struct tn_span id)
{
    const char *found = NULL;
    for (const char *quote = "\"'"; *quote && !found; quote++) {
        char *argument = tn_format("id=%c%.*s%c", *quote, TN_SPAN(id), *quote);
        found = memmem(row, (size_t)(end - row), argument, strlen(argument));
        free(argument);
    }
    return found;
}

static struct tn_text_statement first_statement(const char *text)
{
    struct tn_statements all = {0};
    tn_statements_split(text, NULL, &all);
    struct tn_text_statement first =
        all.len ? all.items[0] : (struct tn_text_statement){text, text, text, text};
    TN_VEC_RELEASE(&all);
    return first;
}

/* The caller frees out->text in any case. */
static bool find_row(const char *text, const char *test, struct test_row *out)
{
    const char *bracket = strchr(test, '[');
    *out = (struct test_row){.text = tn_pieces_text(text, test)};
    if (!out->text || !bracket || !tn_ends_with(test, "]"))
        return false;
    out->test = first_statement(out->text);
    for (const char *at = out->text; (at = strstr(at, ROW)) && at < out->test.head; out->count++) {
        const char *end = skip_to(at + strlen(ROW), ")");
        const char *id = find_id(at, end, (struct tn_span){bracket + 1, strlen(bracket) - 2});
        if (id && *end)
            out->start = at, out->id = id, out->end = end + 1;
        at = end;
    }
    return out->id != NULL;
}

static char *replace_part(const char *text, const char *test, const struct test_row *row,
                          const char *from, const char *to, const char *middle)
{
    char *changed = tn_splice(row->text, from, to, middle);
    char *whole = tn_pieces_replace(text, test, changed);
    free(changed);
    return whole;
}

char *tn_pieces_remove_row(const char *text, const char *test)
{
    struct test_row row;
    char *rest = NULL;
    if (find_row(text, test, &row) && row.count == 1) {
        rest = tn_pieces_remove(text, test);
    } else if (row.id) {
        const char *to = row.end + (*row.end == ','), *line = row.start;
        to += strspn(to, " ");
        while (line > row.text && (line[-1] == ' ' || line[-1] == '\t'))
            line--;
        bool alone = *to == '\n' && line > row.text && line[-1] == '\n';
        rest = replace_part(text, test, &row, alone ? line : row.start, to + alone, "");
    }
    free(row.text);
    return rest;
}

static void read_columns(const struct test_row *row, struct tn_strvec *names)
{
    const char *mark = strstr(row->text, "parametrize(");
    const char *quote = mark ? tn_skip_space(mark + strlen("parametrize(")) : "";
    if (!*quote || !strchr("\"'(", *quote))
        return;
    const char *end = *quote == '(' ? quote + strcspn(quote, ")") : tn_skip_python_string(quote);
    char *list = tn_strndup(quote, (size_t)(end - quote));
    tn_strvec_split(names, list, "\"'(, \n");
    free(list);
}

static size_t column_at(const char *at, const struct tn_strvec *names)
{
    size_t column = 0;
    while (column < names->len && !(tn_starts_with_word(at, names->items[column]) &&
                                    at[-1] != '.' && at[strlen(names->items[column])] != '='))
        column++;
    return column;
}

/* Whether `plain` is the body `pattern` with a value in place of each name, and which values. */
static bool bind_columns(const char *pattern, const char *plain, const struct tn_strvec *names,
                         struct tn_span *values)
{
    while (*(pattern = tn_skip_space(pattern))) {
        plain = tn_skip_space(plain);
        const char *end = pattern + 1;
        if (*pattern == '"' || *pattern == '\'')
            end = tn_skip_python_string(pattern);
        while (tn_is_name_byte(*pattern) && tn_is_name_byte(*end))
            end++;
        size_t column = column_at(pattern, names);
        struct tn_span taken = {plain, (size_t)(end - pattern)};
        if (column < names->len) {
            taken.len = (size_t)(skip_to(plain, ",)\n") - plain);
            if (!taken.len || memchr(plain, '\n', taken.len) ||
                (values[column].len && !tn_spans_equal(values[column], taken)))
                return false;
            values[column] = taken;
        } else if (strncmp(pattern, plain, taken.len) != 0) {
            return false;
        }
        pattern = end;
        plain += taken.len;
    }
    return !*tn_skip_space(plain);
}

/* A row is evaluated outside the test, so it cannot use what the test assigns. */
static bool is_local(const char *body, struct tn_span value)
{
    char *text = tn_strndup(value.data, value.len);
    bool found = false;
    for (const char *line = body; *line && !found; line = tn_skip_logical_line(line)) {
        const char *name = tn_skip_space(line);
        char *word = tn_strndup(name, strcspn(name, " \n"));
        found = tn_starts_with(name + strlen(word), " = ") && tn_mentions(text, word);
        free(word);
    }
    free(text);
    return found;
}

char *tn_pieces_update_row(const char *text, const char *test, const char *plain)
{
    struct test_row row;
    struct tn_strvec names = {0};
    struct tn_buf arguments = {0};
    struct tn_text_statement other = first_statement(plain);
    if (find_row(text, test, &row) && !memchr(plain, '@', (size_t)(other.head - plain)))
        read_columns(&row, &names);
    struct tn_span *values = tn_alloc(names.len + 1, sizeof *values);
    bool fits = names.len && bind_columns(row.test.body, other.body, &names, values);
    for (size_t i = 0; fits && i < names.len; i++) {
        fits = values[i].len && !is_local(other.body, values[i]);
        if (fits)
            tn_buf_printf(&arguments, "%.*s, ", TN_SPAN(values[i]));
    }
    char *updated = NULL;
    if (fits) {
        tn_buf_add(&arguments, row.id, (size_t)(skip_to(row.id, ",)\n") - row.id));
        updated =
            replace_part(text, test, &row, row.start + strlen(ROW), row.end - 1, arguments.data);
    }
    free(values);
    free(row.text);
    tn_buf_release(&arguments);
    tn_strvec_release(&names);
    return updated;
}
