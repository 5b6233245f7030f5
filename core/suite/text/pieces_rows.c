/* The rows of a parametrised test: each is a pytest.param with an id. */
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

#define ROW "pytest.param("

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
        const char *end = tn_skip_to(at + strlen(ROW), ")");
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

static const char *past_comma(const struct test_row *row)
{
    return row->end + (*row->end == ',');
}

static const char *past_comment(const struct test_row *row)
{
    const char *at = past_comma(row) + strspn(past_comma(row), " ");
    return *at == '#' ? at + strcspn(at, "\n") : at;
}

void tn_pieces_rows(const char *text, const char *test, struct tn_strvec *names)
{
    char *own = tn_pieces_text(text, test), *function = tn_test_function_name(test);
    const char *head = own ? first_statement(own).head : NULL;
    for (const char *at = own; own && (at = strstr(at, ROW)) && at < head;) {
        for (at += strlen(ROW); *at && *at != ')'; at += *at == ',') {
            const char *id = tn_after_prefix(tn_skip_space(at), "id=");
            if (id && (*id == '"' || *id == '\''))
                tn_strvec_pushf(names, "%s[%.*s]", function, (int)strcspn(id + 1, "\"'"), id + 1);
            at = tn_skip_to(at, ",)");
        }
    }
    free(function);
    free(own);
}

int tn_pieces_row_line(const char *text, const char *test)
{
    struct test_row row;
    int line = find_row(text, test, &row);
    for (const char *at = row.text; line && at < row.start; at++)
        line += *at == '\n';
    free(row.text);
    return line;
}

bool tn_pieces_row_has_comment(const char *text, const char *test, const char *comment)
{
    struct test_row row;
    bool has = find_row(text, test, &row) &&
               tn_starts_with(past_comma(&row) + strspn(past_comma(&row), " "), comment);
    free(row.text);
    return has;
}

char *tn_pieces_comment_row(const char *text, const char *test, const char *comment)
{
    struct test_row row;
    char *changed = NULL;
    if (find_row(text, test, &row) && *past_comment(&row) == '\n') {
        char *spaced = tn_format("%s%s", *comment ? "  " : "", comment);
        changed = replace_part(text, test, &row, past_comma(&row), past_comment(&row), spaced);
        free(spaced);
    }
    free(row.text);
    return changed;
}

char *tn_pieces_add_row(const char *text, const char *test, const char *from)
{
    struct tn_strvec present = {0};
    struct test_row last = {0}, row = {0};
    char *changed = NULL;
    tn_pieces_rows(text, test, &present);
    if (present.len && !tn_strvec_has(&present, test) && find_row(from, test, &row) &&
        find_row(text, present.items[present.len - 1], &last) && *last.end == ',' &&
        *row.end == ',' && tn_equal(last.test.body, row.test.body)) {
        const char *margin = last.start;
        while (margin > last.text && margin[-1] == ' ')
            margin--;
        char *line = tn_format("\n%.*s%.*s", (int)(last.start - margin), margin,
                               (int)(past_comment(&row) - row.start), row.start);
        changed = replace_part(text, test, &last, past_comment(&last), past_comment(&last), line);
        free(line);
    }
    free(row.text);
    free(last.text);
    tn_strvec_release(&present);
    return changed;
}

char *tn_pieces_remove_row(const char *text, const char *test)
{
    struct test_row row;
    char *rest = NULL;
    if (find_row(text, test, &row) && row.count == 1) {
        rest = tn_pieces_remove(text, test);
    } else if (row.id) {
        const char *to = past_comment(&row), *line = row.start;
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
            taken.len = (size_t)(tn_skip_to(plain, ",)\n") - plain);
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
        tn_buf_add(&arguments, row.id, (size_t)(tn_skip_to(row.id, ",)\n") - row.id));
        updated =
            replace_part(text, test, &row, row.start + strlen(ROW), row.end - 1, arguments.data);
    }
    free(values);
    free(row.text);
    tn_buf_release(&arguments);
    tn_strvec_release(&names);
    return updated;
}

/* Where the body uses the name, if it does so once and as a whole argument or right side. */
static const char *only_use(const char *body, const char *name)
{
    const char *use = NULL;
    size_t len = strlen(name), count = 0;
    for (const char *at = body; *at;) {
        if (*at == '"' || *at == '\'') {
            at = tn_skip_python_string(at);
            continue;
        }
        if (at > body && !tn_is_name_byte(at[-1]) && at[-1] != '.' &&
            tn_starts_with_word(at, name) && at[len] != '=')
            use = at, count++;
        at++;
    }
    return count == 1 && strchr("( =", use[-1]) && strchr(",)\n", use[len]) ? use : NULL;
}

static bool has_parameters(const struct tn_text_statement *test)
{
    const char *open = tn_skip_to(test->head, "(");
    return *open && tn_skip_to(open + 1, ")") < test->body;
}

/* The head of the test, less its rows and their parameters. */
static void put_plain_head(struct tn_buf *out, const struct test_row *row,
                           const struct tn_strvec *columns)
{
    for (const char *line = row->text, *next; line < row->test.head; line = next) {
        next = tn_skip_logical_line(line);
        if (next <= row->start || line > row->start)
            tn_buf_add(out, line, (size_t)(TN_MIN(next, row->test.head) - line));
    }
    const char *open = tn_skip_to(row->test.head, "("), *close = tn_skip_to(open + 1, ")");
    char *list = tn_strndup(open + 1, (size_t)(close - open - 1));
    struct tn_strvec all = {0};
    const char *gap = "";
    tn_strvec_split(&all, list, ",");
    tn_buf_add(out, row->test.head, (size_t)(open + 1 - row->test.head));
    TN_EACH (char *, name, &all)
        if (!tn_strvec_has(columns, *name)) {
            tn_buf_printf(out, "%s%s", gap, *name);
            gap = ", ";
        }
    tn_buf_add(out, close, (size_t)(row->test.body - close));
    tn_strvec_release(&all);
    free(list);
}

char *tn_pieces_row_as_test(const char *text, const char *test)
{
    struct test_row row;
    struct tn_strvec columns = {0};
    struct tn_buf out = {0};
    if (find_row(text, test, &row) && has_parameters(&row.test))
        read_columns(&row, &columns);
    if (columns.len)
        put_plain_head(&out, &row, &columns);
    char *body = tn_strdup(columns.len ? row.test.body : "");
    const char *at = columns.len ? row.start + strlen(ROW) : "";
    TN_EACH (char *, name, &columns) {
        const char *end = tn_skip_to(at = tn_skip_space(at), ",)");
        char *value = tn_strndup(at, (size_t)(end - at));
        const char *use = strchr(value, '\n') ? NULL : only_use(body, *name);
        char *next = use ? tn_splice(body, use, use + strlen(*name), value) : NULL;
        if (next)
            tn_set_string(&body, next);
        else
            tn_buf_printf(&out, "%.*s%s = %s\n", (int)strspn(body, " \t"), body, *name, value);
        free(next);
        free(value);
        at = end + (*end == ',');
    }
    tn_buf_puts(&out, body);
    free(body);
    free(row.text);
    if (!columns.len)
        tn_buf_release(&out);
    tn_strvec_release(&columns);
    return out.len ? tn_buf_detach(&out) : NULL;
}
