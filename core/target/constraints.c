/* Words the facts as requirements: each part of a domain, each `raise`, each example. */
#include "target/clause.h"

#include "target/words.h"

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

static void mine_domain(const struct tn_callable *callable, const struct tn_parameter *parameter,
                        struct tn_constraints *out)
{
    TN_EACH (struct tn_domain_part, part, &parameter->domain)
        push_constraint(
            out, callable,
            tn_format(part->firm ? "Valid values of %s." : "Usual values of %s.", parameter->name),
            &part->limits, part->line, part->origin);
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
        TN_EACH (struct tn_parameter, parameter, &callable->parameters)
            mine_domain(callable, parameter, out);
        TN_EACH (struct tn_excerpt, raise, &callable->raises)
            mine_raise(callable, raise, out);
        if (callable->examples.len)
            push_constraint(out, callable, tn_strdup(TN_EXAMPLE_HOLDS), NULL,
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
