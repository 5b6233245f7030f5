/* Mines limits on arguments from guards, annotations, docstrings and call sites. */
#include "target/clause.h"

#include "target/words.h"

#include <math.h>

static void narrow(struct tn_interval *interval, const char *relation, double bound, double step)
{
    struct tn_interval narrowed =
        interval->given ? *interval : (struct tn_interval){true, -INFINITY, INFINITY};
    bool strict = relation[1] == '\0';
    if (relation[0] == '>' || tn_equal(relation, "=="))
        narrowed.low = fmax(narrowed.low, bound + (strict ? step : 0));
    if (relation[0] == '<' || tn_equal(relation, "=="))
        narrowed.high = fmin(narrowed.high, bound - (strict ? step : 0));
    if (narrowed.low <= narrowed.high && (isfinite(narrowed.low) || isfinite(narrowed.high)))
        *interval = narrowed;
}

static void apply_demand(struct tn_clause *limits, const struct tn_parameter *parameter,
                         const struct tn_demand *demand)
{
    bool listed = tn_equal(demand->relation, "in");
    bool is_value = tn_equal(demand->measure, "value");
    struct tn_interval *interval = is_value                            ? &limits->range
                                   : tn_equal(demand->measure, "rank") ? &limits->rank
                                                                       : &limits->length;
    bool whole = !is_value || tn_equal(parameter->fallback_type, "int") ||
                 tn_equal(parameter->annotation, "int");
    double most = interval == &limits->rank ? 5 : 64;
    for (size_t i = 0; i < demand->values.len; i++) {
        const char *value = demand->values.items[i];
        double bound;
        if (tn_equal(demand->measure, "dtype")) {
            if (listed || tn_equal(demand->relation, "=="))
                tn_dtypes_in(value, &limits->dtypes);
        } else if (listed && is_value) {
            tn_strvec_push_unique(&limits->choices, value);
        } else if (!tn_parse_double(value, &bound) || (!is_value && (bound < 0 || bound > most))) {
            continue;
        } else if (!listed) {
            narrow(interval, demand->relation, bound, whole ? 1 : 0);
        } else {
            bool first = !interval->given;
            *interval = (struct tn_interval){true, first ? bound : fmin(interval->low, bound),
                                             first ? bound : fmax(interval->high, bound)};
        }
    }
}

/* "Input: (N, C, H, W) or (C, H, W)" in a docstring's Shape section gives ranks 3 and 4. */
static unsigned ranks_of_shapes(const char *text)
{
    unsigned ranks = 0;
    for (const char *at = text; (at = strpbrk(at, "([")); at++) {
        size_t len = strcspn(at + 1, "()[]");
        unsigned rank = 1;
        for (size_t i = 1; i < len; i++)
            rank += at[i] == ',';
        bool open = memchr(at, '*', len + 1) || memmem(at, len + 1, "...", 3);
        bool shaped = at[-1] == '`' || (at - text > 6 && strncmp(at - 6, "shape ", 6) == 0);
        if (shaped && !open && len > 0 && rank <= 6)
            ranks |= 1U << rank;
    }
    return ranks;
}

static unsigned documented_ranks(const struct tn_callable *callable,
                                 const struct tn_parameter *parameter)
{
    char *doc = tn_format(" %s", parameter->doc);
    unsigned ranks = tn_ranks_in(doc);
    ranks = ranks ? ranks : ranks_of_shapes(doc + 1);
    free(doc);
    const char *section = callable->owner ? strstr(callable->owner->doc, "Shape:") : NULL;
    section = section ? section : strstr(callable->doc, "Shape:");
    if (ranks || !section)
        return ranks;
    char *label = tn_format("- %s:", parameter->name);
    const char *entry = strcasestr(section, label);
    free(label);
    if (!entry)
        return 0;
    char *line = tn_strndup(entry, strcspn(entry, "\n"));
    ranks = ranks_of_shapes(line);
    free(line);
    return ranks;
}

static void apply_documentation(struct tn_clause *limits, const struct tn_callable *callable,
                                const struct tn_parameter *parameter)
{
    const char *doc = parameter->doc;
    bool is_array = strcasestr(doc, "tensor") || strstr(doc, "array") ||
                    strstr(parameter->annotation, "Tensor") || strstr(doc, "-D");
    unsigned ranks = is_array && !limits->rank.given ? documented_ranks(callable, parameter) : 0;
    if (ranks) {
        bool open = strstr(doc, "at least") || strstr(doc, "or higher") || strstr(doc, "or more");
        limits->rank = (struct tn_interval){true, __builtin_ctz(ranks),
                                            open ? INFINITY : 31.0 - __builtin_clz(ranks)};
    }
    if (is_array && !limits->dtypes.len &&
        !tn_has_any_word(parameter->annotation, "bool int float"))
        tn_dtypes_in(doc, &limits->dtypes);
    if (!limits->choices.len) {
        tn_quoted_in(strstr(parameter->annotation, "Literal[") ? parameter->annotation : doc,
                     &limits->choices);
        if (limits->choices.len < 2)
            tn_strvec_release(&limits->choices);
    }
    if (limits->range.given || is_array)
        return;
    if (strstr(doc, "between 0 and 1") || strstr(doc, "[0, 1]") || tn_find_word(doc, "probability"))
        limits->range = (struct tn_interval){true, 0, 1};
    else if (strstr(doc, "non-negative") || strstr(doc, "must be positive"))
        limits->range = (struct tn_interval){true, 0, INFINITY};
}

struct tn_clause tn_limits_mine(const struct tn_callable *callable,
                                const struct tn_parameter *parameter)
{
    struct tn_clause limits = {.scope = tn_strdup(callable->name),
                               .text = tn_strdup(parameter->name)};
    TN_EACH (struct tn_demand, demand, &parameter->demands)
        apply_demand(&limits, parameter, demand);
    apply_documentation(&limits, callable, parameter);
    return limits;
}

static void push_constraint(struct tn_constraints *out, const struct tn_callable *callable,
                            char *prose_take, const struct tn_clause *clause, int line,
                            const char *origin)
{
    struct tn_buf text = {0};
    struct tn_clause parsed;
    struct tn_err err;
    if (clause)
        tn_clause_put(&text, clause);
    /* Source text that a Markdown code span or the clause syntax cannot hold stays prose. */
    bool usable =
        clause && !strpbrk(text.data, "`\n") && tn_clause_parse(text.data, &parsed, &err) == TN_OK;
    if (usable)
        tn_clause_release(&parsed);
    for (char *at = prose_take; (at = strpbrk(at, "`\n"));)
        *at = *at == '`' ? '\'' : ' ';
    TN_PUSH(out, (struct tn_constraint){tn_strdup(callable->name), prose_take,
                                        usable ? tn_strdup(text.data) : NULL, line, origin});
    tn_buf_release(&text);
}

/* A parameter of which only the type is known goes to `typed`. */
static void mine_parameter(const struct tn_callable *callable, const struct tn_parameter *parameter,
                           struct tn_strvec *typed, struct tn_constraints *out)
{
    struct tn_clause limits = tn_limits_mine(callable, parameter);
    if (tn_clause_limits_anything(&limits)) {
        bool guarded = parameter->demands.len > 0;
        bool annotated = strstr(parameter->annotation, "Literal[");
        push_constraint(out, callable,
                        tn_format(guarded ? "The code checks %s." : "The documentation limits %s.",
                                  parameter->name),
                        &limits, guarded ? parameter->demands.items[0].line : callable->line,
                        guarded     ? "guard"
                        : annotated ? "annotation"
                                    : "docstring");
    } else if (*parameter->annotation && !tn_equal(parameter->annotation, "Any")) {
        tn_strvec_pushf(typed, "%s as %s", parameter->name, parameter->annotation);
    } else if (parameter->usage.constants.len && callable->callers.len) {
        char *values = tn_strvec_join(&parameter->usage.constants, ", ");
        push_constraint(out, callable,
                        tn_format("%s meets the values %.200s.", parameter->name, values), NULL,
                        callable->callers.items[0].line, "call site");
        free(values);
    }
    tn_clause_release(&limits);
}

static void mine_parameters(const struct tn_callable *callable, struct tn_constraints *out)
{
    struct tn_strvec typed = {0};
    TN_EACH (struct tn_parameter, parameter, &callable->parameters)
        mine_parameter(callable, parameter, &typed, out);
    char *listed = tn_strvec_join(&typed, ", ");
    if (typed.len)
        push_constraint(out, callable, tn_format("It takes %s.", listed), NULL, callable->line,
                        "annotation");
    free(listed);
    tn_strvec_release(&typed);
}

static void mine_raise(const struct tn_callable *callable, const struct tn_excerpt *raise,
                       struct tn_constraints *out)
{
    const char *start = raise->text + strcspn(raise->text, " ");
    start = tn_skip_space(start);
    char *type = tn_strndup(start, strcspn(start, "( "));
    const char *leaf = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
    struct tn_clause clause = {.kind = TN_CLAUSE_RAISES, .scope = callable->name, .text = type};
    if (*leaf >= 'A' && *leaf <= 'Z')
        push_constraint(
            out, callable,
            tn_format("It raises %s%s%.200s.", type, *raise->detail ? " when " : "", raise->detail),
            &clause, raise->line, "guard");
    free(type);
}

void tn_constraints_mine(const struct tn_facts *facts, struct tn_constraints *out)
{
    TN_EACH (struct tn_callable *, each, &facts->callables) {
        const struct tn_callable *callable = *each;
        if (callable->is_private || !callable->in_scope)
            continue;
        mine_parameters(callable, out);
        TN_EACH (struct tn_excerpt, raise, &callable->raises)
            mine_raise(callable, raise, out);
        if (callable->examples.len)
            push_constraint(out, callable, tn_strdup("The example in its docstring holds."), NULL,
                            callable->examples.items[0].line, "docstring");
    }
}

void tn_constraints_release(struct tn_constraints *constraints)
{
    TN_EACH (struct tn_constraint, constraint, constraints) {
        free(constraint->callable);
        free(constraint->prose);
        free(constraint->clause);
    }
    TN_VEC_RELEASE(constraints);
}
