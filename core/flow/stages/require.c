/* Stage 2: requirements.md. */
#include "base/markdown.h"
#include "base/text.h"
#include "check/law.h"
#include "check/promise.h"
#include "flow/session/carry.h"
#include "flow/stages/flow.h"

static const char preamble[] = TN_REQUIREMENTS_OPENING
    " with an id. Its prose goes to the model, if there is one. A clause "
    "in backticks binds the built-in generator too, as in `x: rank 2..4, dtype float32`, "
    "`example: f(1, 2) == 3`, `expect: result > 0`, `raises: ValueError` and `skip: name`. Edit, "
    "add or "
    "delete any.\n";

/* The law that such words promise, or NULL. */
static const char *law_promised_by(const struct tn_laws *laws, const char *sentence)
{
    TN_EACH (struct tn_law *const, law, &laws->all)
        if ((*law)->optional && (*law)->promise &&
            regexec((*law)->promise, sentence, 0, NULL, 0) == 0)
            return (*law)->name;
    return NULL;
}

static void push_promises(struct tn_constraints *out, const struct tn_callable *callable,
                          const char *source, const struct tn_laws *laws)
{
    enum { MOST = 12 };
    struct tn_excerpts sentences = {0};
    tn_docstring_sentences(callable->doc, &sentences);
    for (size_t i = 0; i < sentences.len; i++) {
        const struct tn_excerpt *sentence = &sentences.items[i];
        const char *law = law_promised_by(laws, sentence->text);
        char *plain = tn_replace(sentence->text, "`", ""); /* it is no clause */
        if (i < MOST)
            TN_PUSH(out,
                    (struct tn_constraint){
                        tn_strdup(callable->name),
                        law ? tn_format("%s That is the law %s.", plain, law) : tn_strdup(plain),
                        NULL, tn_promise_line(source, callable, sentence->detail), "docstring"});
        free(plain);
        free(sentence->text);
        free(sentence->detail);
    }
    TN_VEC_RELEASE(&sentences);
}

/* For each callable, what its docstring promises and then what its code asks. */
static void mine(const struct tn_flow *flow, struct tn_constraints *out)
{
    struct tn_constraints asked = {0};
    struct tn_laws laws = {0};
    tn_laws_load(&laws, NULL, &(struct tn_err){0});
    tn_constraints_mine(flow->facts, &asked);
    size_t next = 0;
    TN_EACH (struct tn_callable *const, each, &flow->facts->callables) {
        if (!(*each)->is_private && (*each)->in_scope)
            push_promises(out, *each, tn_subject_source(flow->subject), &laws);
        for (; next < asked.len && tn_equal(asked.items[next].callable, (*each)->name); next++)
            TN_PUSH(out, asked.items[next]);
    }
    TN_VEC_RELEASE(&asked);
    tn_laws_release(&laws);
}

static void put_mined(struct tn_buf *out, const struct tn_constraints *constraints)
{
    const char *heading = NULL;
    int number = 0;
    TN_EACH (const struct tn_constraint, constraint, constraints) {
        if (!tn_equal(heading, constraint->callable))
            tn_buf_printf(out, "\n## `%s`\n\n", constraint->callable);
        heading = constraint->callable;
        tn_buf_printf(out, "- R%d ", ++number);
        tn_markdown_editable_line(out, constraint->prose);
        struct tn_clause clause;
        struct tn_err ignored;
        if (constraint->clause && !strchr(constraint->clause, '\n') &&
            tn_clause_parse(constraint->clause, &clause, &ignored) == TN_OK) {
            tn_clause_release(&clause);
            tn_buf_putc(out, ' ');
            tn_markdown_code(out, constraint->clause);
        }
        tn_buf_printf(out, " (%s, line %d)\n", constraint->origin, constraint->line);
    }
}

static tn_rc add_models(struct tn_flow *flow, struct tn_buf *out, size_t count, struct tn_err *err)
{
    struct tn_agent_brief brief;
    struct tn_agent_claims claims = {0};
    tn_change_put(&flow->step, TN_ARTIFACT_REQUIREMENTS, tn_buf_str(out));
    TN_TRY(tn_flow_model_begin(flow, NULL, &brief, err));
    if (brief.is_frugal) /* both were read from the source, which the model sees */
        brief.function_doc = brief.requirements = NULL;
    tn_rc rc = tn_flow_model_end(flow, tn_agent_require(flow->agent, &brief, &claims, err), err);
    tn_requirements_put_models(out, (int)count + 1, &claims.bullets, claims.code.data, flow->facts);
    tn_agent_claims_release(&claims);
    return rc;
}

tn_rc tn_flow_require(struct tn_flow *flow, struct tn_err *err)
{
    if (tn_flow_integrates(flow))
        return tn_flow_require_scenarios(flow, err);
    struct tn_constraints constraints = {0};
    struct tn_buf out = {0};
    mine(flow, &constraints);
    tn_buf_printf(&out, "# Requirements for %s\n\n%s", flow->target->module, preamble);
    put_mined(&out, &constraints);
    size_t count = constraints.len;
    tn_constraints_release(&constraints);

    tn_rc rc = tn_flow_has_model(flow) ? add_models(flow, &out, count, err) : TN_OK;
    tn_buf_puts(&out, "\n## Your own\n\n");
    char *text = tn_carry_requirements(flow->session->state, out.data);
    tn_buf_release(&out);
    struct tn_requirement_list all = {0};
    int line = 0;
    if (rc == TN_OK && (rc = tn_requirements_parse(text, NULL, &all, &line, err)) == TN_OK)
        count = all.len;
    tn_requirements_release(&all);
    tn_change_put_take(&flow->step, TN_ARTIFACT_REQUIREMENTS, text);
    tn_change_explain(&flow->step, "%zu requirement%s", count, tn_plural(count));
    return rc;
}
