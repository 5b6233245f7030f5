#include "suite/text/expectations.h"

#include "suite/text/fingerprint.h"
#include "suite/text/statements.h"

#include <ctype.h>

static struct tn_span between(const char *start, const char *end)
{
    start = TN_MIN(tn_skip_space(start), end);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return (struct tn_span){start, (size_t)(end - start)};
}

static struct tn_span argument_at(const char *at)
{
    return between(at, tn_skip_to(at, ",)"));
}

static bool read_comparison(const char *at, struct tn_expectation *out)
{
    const char *end = tn_skip_to(at, ",\n");
    if (*at == '(' && tn_skip_to(at + 1, ")") + 1 == end)
        at++, end--;
    for (const char *gap = at; (gap = tn_skip_to(gap, " ")) < end; gap++)
        if (tn_starts_with(gap, " == ") ||
            (tn_starts_with(gap, " is ") && !tn_starts_with(gap, " is not "))) {
            out->checked = between(at, gap);
            out->value = between(gap + strlen(" == "), end);
            return true;
        }
    return false;
}

static bool read_call(const char *line, struct tn_expectation *out)
{
    const char *open = line;
    while (tn_is_name_byte(*open) || *open == '.')
        open++;
    if (*open != '(' || !memmem(line, (size_t)(open - line), "assert_", strlen("assert_")))
        return false;
    const char *comma = tn_skip_to(open + 1, ",)");
    out->checked = between(open + 1, comma);
    out->value = *comma == ',' ? argument_at(comma + 1) : (struct tn_span){comma, 0};
    return out->value.len > 0;
}

static struct tn_span innermost(struct tn_span value, const struct tn_statements *body,
                                const struct tn_text_statement *assertion)
{
    static const char *const wrappers[] = {"pytest.approx(", "torch.tensor("};
    for (size_t i = 0; i < TN_COUNT(wrappers); i++)
        if (tn_starts_with(value.data, wrappers[i]))
            value = argument_at(value.data + strlen(wrappers[i]));
    for (const struct tn_text_statement *each = assertion; each-- > body->items;)
        if (strncmp(each->head, value.data, value.len) == 0 &&
            tn_starts_with(each->head + value.len, " = "))
            return between(each->head + value.len + strlen(" = "), each->end);
    return value;
}

void tn_expectations_read(const char *test, struct tn_expectations *out)
{
    struct tn_statements whole = {0}, body = {0};
    tn_statements_split(test, NULL, &whole);
    if (whole.len)
        tn_statements_split(whole.items[0].body, whole.items[0].end, &body);
    TN_EACH (const struct tn_text_statement, each, &body) {
        struct tn_expectation found = {between(each->head, each->end)};
        const char *condition = tn_after_prefix(each->head, "assert ");
        if (condition ? read_comparison(condition, &found) : read_call(each->head, &found)) {
            found.value = innermost(found.value, &body, each);
            TN_PUSH(out, found);
        }
    }
    TN_VEC_RELEASE(&body);
    TN_VEC_RELEASE(&whole);
}

char *tn_code_on_one_line(struct tn_span code)
{
    struct tn_buf out = {0};
    for (const char *at = code.data; at < code.data + code.len;) {
        if (*at != '\n') {
            tn_buf_putc(&out, *at++);
            continue;
        }
        at = tn_skip_space(at);
        if (out.len && !strchr("([{", out.data[out.len - 1]) && !strchr(")]}", *at))
            tn_buf_putc(&out, ' ');
        else if (out.len && out.data[out.len - 1] == ',' && *at != ')')
            tn_buf_truncate(&out, out.len - 1);
    }
    return tn_buf_detach(&out);
}

static uint64_t fingerprint_of(struct tn_span code)
{
    char *line = tn_code_on_one_line(code);
    uint64_t fingerprint = tn_fingerprint_of_code(line);
    free(line);
    return fingerprint;
}

/* The variable that a statement gives a value; else empty. */
static struct tn_span assigned_by(const struct tn_text_statement *statement)
{
    const char *end = statement->head;
    while (tn_is_name_byte(*end))
        end++;
    return between(statement->head, tn_starts_with(end, " = ") ? end : statement->head);
}

/* Of what is checked and, if that reads a variable, of the statements before it. A variable that
 * only hands a result to the assertion makes no difference. 0 if there is no call. */
static uint64_t origin_of(const char *test, const struct tn_expectation *expectation)
{
    struct tn_statements whole = {0}, body = {0};
    struct tn_buf steps = {0};
    char *checked = tn_code_on_one_line(expectation->checked);
    bool reads_variable = false;
    tn_statements_split(test, NULL, &whole);
    tn_statements_split(whole.items[0].body, whole.items[0].end, &body);
    for (const struct tn_text_statement *each = body.items;
         each->head < expectation->assertion.data; each++) {
        struct tn_span name = assigned_by(each), rest = between(each->head, each->end);
        if (name.len)
            rest = between(name.data + name.len + strlen(" = "), each->end);
        if (tn_starts_with(each->head, "assert") || strchr("\"'", *each->head) ||
            rest.data == expectation->value.data)
            continue;
        if (name.len && name.len == strlen(checked) && strncmp(name.data, checked, name.len) == 0 &&
            each[1].head == expectation->assertion.data) {
            free(checked);
            checked = tn_code_on_one_line(rest);
        } else {
            tn_buf_printf(&steps, "%.*s\n", TN_SPAN(between(each->head, each->end)));
        }
    }
    TN_EACH (const struct tn_text_statement, each, &body) {
        char *name = tn_format("%.*s", TN_SPAN(assigned_by(each)));
        reads_variable |= *name && tn_mentions(checked, name);
        free(name);
    }
    char *origin = tn_format("%s%s", reads_variable ? tn_buf_str(&steps) : "", checked);
    uint64_t fingerprint = strchr(origin, '(') ? tn_fingerprint_of_code(origin) : 0;
    free(origin);
    free(checked);
    tn_buf_release(&steps);
    TN_VEC_RELEASE(&body);
    TN_VEC_RELEASE(&whole);
    return fingerprint;
}

bool tn_expectations_conflict(const char *test, const struct tn_expectation *expectation,
                              const char *other_test, const struct tn_expectation *other)
{
    uint64_t origin = origin_of(test, expectation);
    return origin && origin == origin_of(other_test, other) &&
           fingerprint_of(expectation->value) != fingerprint_of(other->value);
}
