#include "target/clause.h"

#include "base/quote.h"
#include "target/words.h"

#include <math.h>

enum { MAX_RANK = 6, MAX_SIZE = 4096 };

static const char *const kind_names[] = {NULL, "example", "expect", "raises", "skip", "reference"};
static const char *const limit_names[] = {"rank",  "range",   "length", "shape",
                                          "dtype", "choices", "type"};
static const char *const dtype_names[] = {"float16",   "bfloat16",   "float32", "float64", "int8",
                                          "int16",     "int32",      "int64",   "uint8",   "bool",
                                          "complex64", "complex128", "string"};

static size_t dotted_length(const char *text)
{
    size_t len = 0;
    while (tn_is_word_char(text[len]) || text[len] == '.')
        len++;
    return len;
}

/* Moves past "in NAME, ", and gives the name. */
static struct tn_span skip_scope(const char **text)
{
    const char *name = tn_after_prefix(*text, "in ");
    if (!name)
        return (struct tn_span){0};
    name = tn_skip_space(name);
    size_t len = dotted_length(name);
    len += name[len] == '=';
    const char *comma = tn_skip_space(name + len);
    if (len == 0 || *comma != ',')
        return (struct tn_span){0};
    *text = tn_skip_space(comma + 1);
    return (struct tn_span){name, len};
}

bool tn_clause_intended(const char *text)
{
    text = tn_skip_space(text);
    skip_scope(&text);
    size_t len = dotted_length(text);
    return len > 0 && *tn_skip_space(text + len) == ':' &&
           !tn_span_is((struct tn_span){text, len}, "lambda");
}

static tn_rc parse_interval(const char *name, const char *text, double most,
                            struct tn_interval *out, struct tn_err *err)
{
    const char *dots = strstr(text, "..");
    char *low = tn_trim(dots ? tn_strndup(text, (size_t)(dots - text)) : tn_strdup(text));
    const char *high = dots ? tn_skip_space(dots + 2) : text;
    *out = (struct tn_interval){true, -INFINITY, INFINITY, dots && tn_ends_with(low, "<"),
                                dots && *high == '<'};
    low[strlen(low) - out->low_open] = '\0';
    high += out->high_open;
    bool valid = (*low || *high) && (!*low || tn_parse_double(low, &out->low)) &&
                 (!*high || tn_parse_double(high, &out->high));
    free(low);
    if (!valid) {
        tn_fail(err, TN_EINPUT, "\"%s\" is not a %s", text, name);
        return tn_err_hint(err, "write %s 2, %s 2..5 or %s 1..", name, name, name);
    }
    if (out->low > out->high || (out->low == out->high && (out->low_open || out->high_open))) {
        tn_fail(err, TN_EINPUT, "%s %s is empty", name, text);
        return tn_err_hint(err, "put the lower end first");
    }
    if (isfinite(most) && (out->high < 0 || out->low > most))
        return tn_fail(err, TN_EINPUT, "%s %s is not within 0..%g", name, text, most);
    return TN_OK;
}

void tn_shape_axes(const char *shape, struct tn_strvec *out)
{
    char *inside = tn_strndup(shape + 1, strlen(shape) - 2);
    tn_strvec_split(out, inside, ", \t");
    free(inside);
}

bool tn_axis_is_several(const char *axis)
{
    return tn_ends_with(axis, "...");
}

static bool is_axis(const char *axis, bool bracketed)
{
    int64_t size;
    if (tn_parse_int(axis, &size))
        return size >= 0 && size <= MAX_SIZE;
    char *name = tn_strndup(axis, strlen(axis) - (tn_axis_is_several(axis) ? 3 : 0));
    bool valid = tn_equal(axis, "*") || (bracketed && (!*name || tn_is_identifier(name)));
    free(name);
    return valid;
}

/* Gives "2x3" and "( 2,3 )" as "(2, 3)"; NULL for what is no shape. */
static char *read_shape(const char *text)
{
    struct tn_strvec axes = {0};
    bool bracketed = text[0] == '(' && tn_ends_with(text, ")");
    if (bracketed)
        tn_shape_axes(text, &axes);
    else
        tn_split_code(text, 'x', &axes);
    bool valid = axes.len <= MAX_RANK;
    size_t open = 0;
    TN_EACH (char *, axis, &axes) {
        open += tn_axis_is_several(*axis);
        valid &= is_axis(*axis, bracketed) && open <= 1;
    }
    char *joined = tn_strvec_join(&axes, ", ");
    char *shape = valid ? tn_format("(%s%s)", joined, axes.len == 1 ? "," : "") : NULL;
    free(joined);
    tn_strvec_release(&axes);
    return shape;
}

static tn_rc parse_shapes(const char *text, struct tn_strvec *out, struct tn_err *err)
{
    tn_strvec_release(out);
    tn_split_code(text, '|', out);
    TN_EACH (char *, item, out) {
        char *shape = read_shape(*item);
        if (!shape) {
            tn_fail(err, TN_EINPUT, "\"%s\" is not a shape", text);
            return tn_err_hint(err, "write up to %d sizes, as in 2x3, *x3 or (N, 3)", MAX_RANK);
        }
        free(*item);
        *item = shape;
    }
    return TN_OK;
}

static tn_rc fail_unknown(const char *what, const char *typed, const char *const *names,
                          size_t count, struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = typed};
    struct tn_buf all = {0};
    for (size_t i = 0; i < count; i++) {
        tn_suggestion_offer(&suggestion, names[i]);
        tn_buf_printf(&all, "%s%s", i ? ", " : "", names[i]);
    }
    tn_fail(err, TN_EINPUT, "unknown %s \"%s\"", what, typed);
    if (suggestion.best)
        tn_err_hint(err, "did you mean %s?", suggestion.best);
    else if (count)
        tn_err_hint(err, "use one of %s", all.data);
    tn_buf_release(&all);
    return TN_EINPUT;
}

static tn_rc parse_list(const char *name, const char *text, struct tn_strvec *out,
                        struct tn_err *err)
{
    tn_strvec_release(out);
    tn_split_code(text, '|', out);
    TN_EACH (char *, item, out) {
        if (!**item || ((**item == '"' || **item == '\'') &&
                        !tn_ends_with(*item + 1, **item == '"' ? "\"" : "'"))) {
            tn_fail(err, TN_EINPUT, "\"%s %s\" has an empty or unfinished item", name, text);
            return tn_err_hint(err, "put | between the items, and close each string");
        }
        bool known = !tn_equal(name, "dtype");
        for (size_t i = 0; i < TN_COUNT(dtype_names); i++)
            known = known || tn_equal(*item, dtype_names[i]);
        if (!known)
            return fail_unknown("dtype", *item, dtype_names, TN_COUNT(dtype_names), err);
    }
    return TN_OK;
}

static tn_rc parse_limit(char *text, struct tn_clause *clause, struct tn_err *err)
{
    size_t len = strcspn(text, " \t");
    const char *value = tn_skip_space(text + len);
    text[len] = '\0';
    tn_lower(text);
    if (tn_equal(text, "rank"))
        return parse_interval(text, value, MAX_RANK, &clause->rank, err);
    if (tn_equal(text, "range"))
        return parse_interval(text, value, INFINITY, &clause->range, err);
    if (tn_equal(text, "length"))
        return parse_interval(text, value, MAX_SIZE, &clause->length, err);
    if (tn_equal(text, "shape"))
        return parse_shapes(value, &clause->shapes, err);
    if (tn_equal(text, "dtype"))
        return parse_list(text, value, &clause->dtypes, err);
    if (tn_equal(text, "choices"))
        return parse_list(text, value, &clause->choices, err);
    if (tn_equal(text, "type"))
        return parse_list(text, value, &clause->types, err);
    return fail_unknown("limit", text, limit_names, TN_COUNT(limit_names), err);
}

/* Takes the last statement's "== VALUE" or "raises ERROR" off an example. */
static void split_example(struct tn_clause *clause)
{
    char *cut = NULL;
    int depth = 0, comparisons = 0;
    for (char *at = clause->text; *at;) {
        if (*at == '"' || *at == '\'') {
            at += tn_skip_string(at) - at;
            continue;
        }
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (!depth && *at == ';')
            comparisons = 0;
        if (!depth && (tn_starts_with(at, "==") || tn_starts_with(at, " raises ")))
            cut = at, comparisons++;
        at++;
    }
    const char *rest = cut ? tn_skip_space(cut + (*cut == '=' ? 2 : strlen(" raises "))) : "";
    if (comparisons != 1 || !*rest || (*cut != '=' && rest[dotted_length(rest)]))
        return;
    *(*cut == '=' ? &clause->value : &clause->error) = tn_strdup(rest);
    *cut = '\0';
    tn_trim(clause->text);
}

bool tn_clause_is_law(const struct tn_clause *clause)
{
    return clause->kind == TN_CLAUSE_REFERENCE || clause->value || clause->error;
}

static tn_rc parse_body(const char *body, struct tn_clause *clause, struct tn_err *err)
{
    for (size_t kind = 1; kind < TN_COUNT(kind_names); kind++)
        if (tn_equal_fold(clause->text, kind_names[kind]))
            clause->kind = kind;
    if (clause->kind == TN_CLAUSE_REFERENCE && *tn_skip_space(body + dotted_length(body)))
        clause->kind = TN_CLAUSE_LIMIT; /* of a parameter with that name */
    if (!*body)
        return tn_fail(err, TN_EINPUT, "nothing follows \"%s:\"", clause->text);
    if (clause->kind != TN_CLAUSE_LIMIT) {
        tn_set_string(&clause->text, body);
        tn_trim(clause->text);
        if (clause->kind >= TN_CLAUSE_RAISES && clause->text[dotted_length(clause->text)])
            return tn_fail(err, TN_EINPUT, "\"%s:\" takes one name, not \"%s\"",
                           kind_names[clause->kind], clause->text);
        if (clause->kind == TN_CLAUSE_EXAMPLE)
            split_example(clause);
        return TN_OK;
    }
    struct tn_strvec limits = {0};
    tn_rc rc = TN_OK;
    tn_split_code(body, ',', &limits);
    for (size_t i = 0; i < limits.len && rc == TN_OK; i++)
        rc = parse_limit(limits.items[i], clause, err);
    tn_strvec_release(&limits);
    return rc;
}

tn_rc tn_clause_parse(const char *text, struct tn_clause *out, struct tn_err *err)
{
    if (strlen(text) > TN_CLAUSE_MAX_BYTES)
        return tn_fail(err, TN_EINPUT, "a clause has at most %d bytes", TN_CLAUSE_MAX_BYTES);
    if (!tn_clause_intended(text)) {
        tn_fail(err, TN_EINPUT, "\"%s\" is not a clause", text);
        return tn_err_hint(err,
                           "start with a parameter's name, example, expect, reference, raises or "
                           "skip, and a colon");
    }
    text = tn_skip_space(text);
    struct tn_span scope = skip_scope(&text);
    struct tn_clause clause = {
        .scope = scope.len ? tn_strndup(scope.data, scope.len) : NULL,
        .text = tn_strndup(text, dotted_length(text)),
    };
    tn_rc rc = parse_body(tn_skip_space(strchr(text, ':') + 1), &clause, err);
    if (rc == TN_OK)
        *out = clause;
    else
        tn_clause_release(&clause);
    return rc;
}

static void put_number(struct tn_buf *out, double value)
{
    if (isfinite(value) && value == floor(value) && fabs(value) < 1e15)
        tn_buf_printf(out, "%.0f", value);
    else if (isfinite(value))
        tn_put_double(out, value);
}

static void start_limit(struct tn_buf *out, const char *name)
{
    tn_buf_printf(out, "%s %s ", out->data[out->len - 1] == ':' ? "" : ",", name);
}

static void put_interval(struct tn_buf *out, const char *name, struct tn_interval interval)
{
    if (!interval.given)
        return;
    start_limit(out, name);
    put_number(out, interval.low);
    if (interval.low != interval.high) {
        tn_buf_printf(out, "%s..%s", interval.low_open ? "<" : "", interval.high_open ? "<" : "");
        put_number(out, interval.high);
    }
}

static void put_list(struct tn_buf *out, const char *name, const struct tn_strvec *items)
{
    if (items->len)
        start_limit(out, name);
    for (size_t i = 0; i < items->len; i++)
        tn_buf_printf(out, "%s%s", !i ? "" : tn_equal(name, "type") ? " | " : "|", items->items[i]);
}

void tn_clause_put(struct tn_buf *out, const struct tn_clause *clause)
{
    if (clause->scope)
        tn_buf_printf(out, "in %s, ", clause->scope);
    if (clause->kind != TN_CLAUSE_LIMIT) {
        tn_buf_printf(out, "%s: %s", kind_names[clause->kind], clause->text);
        if (clause->value || clause->error)
            tn_buf_printf(out, " %s %s", clause->value ? "==" : "raises",
                          clause->value ? clause->value : clause->error);
        return;
    }
    tn_buf_printf(out, "%s:", clause->text);
    put_list(out, "type", &clause->types);
    put_interval(out, "rank", clause->rank);
    put_list(out, "shape", &clause->shapes);
    put_list(out, "dtype", &clause->dtypes);
    put_interval(out, "range", clause->range);
    put_interval(out, "length", clause->length);
    put_list(out, "choices", &clause->choices);
}

static void narrow(struct tn_interval *interval, struct tn_interval other)
{
    if (!interval->given) {
        *interval = other;
    } else if (other.given && other.low < interval->high && other.high > interval->low) {
        interval->low_open = other.low > interval->low ? other.low_open : interval->low_open;
        interval->high_open = other.high < interval->high ? other.high_open : interval->high_open;
        interval->low = fmax(interval->low, other.low);
        interval->high = fmin(interval->high, other.high);
    }
}

static void adopt_list(struct tn_strvec *list, const struct tn_strvec *other)
{
    for (size_t i = list->len ? other->len : 0; i < other->len; i++)
        tn_strvec_push(list, other->items[i]);
}

void tn_clause_adopt(struct tn_clause *limits, const struct tn_clause *other)
{
    if (!limits->rank.given)
        adopt_list(&limits->shapes, &other->shapes);
    narrow(&limits->rank, other->rank);
    narrow(&limits->range, other->range);
    narrow(&limits->length, other->length);
    adopt_list(&limits->dtypes, &other->dtypes);
    adopt_list(&limits->choices, &other->choices);
    adopt_list(&limits->types, &other->types);
}

static tn_rc check_name(const char *what, const char *typed, const struct tn_strvec *names,
                        struct tn_err *err)
{
    if (tn_strvec_has(names, typed))
        return TN_OK;
    return fail_unknown(what, typed, (const char *const *)names->items, names->len, err);
}

tn_rc tn_clause_check(const struct tn_clause *clause, const struct tn_facts *facts,
                      struct tn_err *err)
{
    struct tn_strvec callables = {0};
    struct tn_strvec parameters = {0};
    TN_EACH (struct tn_callable *, callable, &facts->callables) {
        tn_strvec_push(&callables, (*callable)->name);
        if (!clause->scope || tn_equal(clause->scope, (*callable)->name))
            TN_EACH (struct tn_parameter, parameter, &(*callable)->parameters)
                tn_strvec_push_unique(&parameters, parameter->name);
    }
    char *subject = tn_strndup(clause->text, strcspn(clause->text, "."));
    tn_rc rc = clause->scope ? check_name("callable", clause->scope, &callables, err) : TN_OK;
    if (rc == TN_OK && clause->kind == TN_CLAUSE_SKIP)
        rc = check_name("callable", clause->text, &callables, err);
    if (rc == TN_OK && clause->kind == TN_CLAUSE_LIMIT)
        rc = check_name("parameter", subject, &parameters, err);
    free(subject);
    tn_strvec_release(&callables);
    tn_strvec_release(&parameters);
    return rc;
}

void tn_clause_release(struct tn_clause *clause)
{
    free(clause->scope);
    free(clause->value);
    free(clause->error);
    free(clause->text);
    tn_strvec_release(&clause->shapes);
    tn_strvec_release(&clause->dtypes);
    tn_strvec_release(&clause->choices);
    tn_strvec_release(&clause->types);
    *clause = (struct tn_clause){0};
}
