/* What the plan says of a callable besides its goal: its domain, its laws and an example call. */
#include "base/text.h"
#include "cases/generate/build.h"
#include "check/checker.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

enum { BUILT_EXAMPLES = 7 };

/* Appends the limits that the requirements, as they now stand, put on a parameter. */
static void put_limits(struct tn_buf *out, const struct tn_requirement_list *requirements,
                       const struct tn_callable *callable, const char *parameter)
{
    struct tn_strvec said = {0};
    TN_EACH (const struct tn_requirement_entry, entry, requirements)
        TN_EACH (char *const, text, &entry->clauses) {
            struct tn_clause clause;
            if (entry->from_model || tn_clause_parse(*text, &clause, &(struct tn_err){0}) != TN_OK)
                continue;
            if (clause.kind == TN_CLAUSE_LIMIT && tn_equal(clause.text, parameter) &&
                (!clause.scope || tn_equal(clause.scope, callable->name)))
                tn_strvec_push_unique(&said, tn_skip_space(strchr(*text, ':') + 1));
            tn_clause_release(&clause);
        }
    for (size_t i = 0; i < said.len; i++)
        tn_buf_printf(out, "%s%s", i ? "; " : "", said.items[i]);
    tn_strvec_release(&said);
}

static void describe_domain(cJSON *plan_case, const struct tn_callable *callable,
                            const struct tn_requirement_list *requirements)
{
    cJSON *domain = tn_json_set_object(plan_case, "domain");
    TN_EACH (const struct tn_parameter, parameter, &callable->parameters) {
        struct tn_buf text = {0};
        put_limits(&text, requirements, callable, parameter->name);
        if (!text.len)
            tn_buf_puts(&text, *parameter->annotation ? parameter->annotation : "not known");
        if (parameter->fallback)
            tn_buf_printf(&text, "; default %s", parameter->fallback);
        tn_json_set_str(domain, parameter->name, text.data);
        tn_buf_release(&text);
    }
}

/* Those that its name, its docstring or the project asks for; not those that any callable may meet.
 */
static void describe_laws(cJSON *plan_case, const struct tn_flow *flow, const struct tn_laws *laws,
                          const struct tn_callable *callable)
{
    cJSON *listed = tn_json_set_object(plan_case, "laws");
    char *module = tn_target_public_name(flow->target);
    char *api = tn_format("%s.%s", module, callable->name);
    TN_EACH (struct tn_law *const, each, &laws->all) {
        const struct tn_law *law = *each;
        const char *built_in = tn_json_str(law->mechanics, "built_in", NULL);
        struct tn_claim *claim = tn_claim_new(laws, law, flow->facts, callable, api);
        bool named = built_in ? tn_equal(built_in, "process") ||
                                    (tn_equal(built_in, "docstring") && callable->examples.len)
                              : claim && (claim->quote || claim->partner || law->subjects ||
                                          law->is_own || law->on == TN_ON_ERROR);
        if (claim && !claim->waived && named)
            tn_json_set_str(listed, law->name, tn_laws_find(laws, law->name)->about);
        if (claim)
            tn_claim_free(claim);
    }
    free(api);
    free(module);
}

static int shorter_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

/* A call as the search starts out with, of middling length. It is not run. */
static void build_example(cJSON *plan_case, struct tn_search *search,
                          const struct tn_callable *callable)
{
    struct tn_strvec texts = {0};
    for (int i = 0; i < BUILT_EXAMPLES; i++) {
        struct tn_case *test = tn_build_case(search, callable);
        struct tn_buf text = {0};
        size_t depth = 0;
        for (size_t k = 0; k < test->statements.len; k++) {
            const struct tn_statement *statement = &test->statements.items[k];
            tn_buf_repeat(&text, "    ", depth);
            tn_statement_put(&text, statement, k + 1 < test->statements.len, false);
            tn_buf_putc(&text, '\n');
            depth += statement->kind == TN_STATEMENT_ENTER;
        }
        tn_strvec_push_take(&texts, tn_trim(tn_buf_detach(&text)));
        tn_case_free(test);
    }
    TN_SORT(&texts, shorter_first);
    tn_json_set_str(plan_case, "example", texts.items[texts.len / 2]);
    tn_json_set_str(plan_case, "example_from", "the domain, not yet run");
    tn_strvec_release(&texts);
}

static bool quote_example(cJSON *plan_case, const struct tn_callable *callable)
{
    struct tn_buf text = {0};
    for (size_t i = 0; i < callable->examples.len; i++) {
        const struct tn_excerpt *example = &callable->examples.items[i];
        tn_buf_printf(&text, "%s\n", example->text);
        if (tn_find_word(example->text, tn_callable_leaf(callable)) &&
            !tn_has_any_word(example->text, "import")) {
            tn_json_set_str(plan_case, "example", tn_trim(text.data));
            tn_json_set_str(plan_case, "example_from", "the docstring");
            break;
        }
    }
    tn_buf_release(&text);
    return tn_json_get(plan_case, "example") != NULL;
}

tn_rc tn_flow_describe_cases(struct tn_flow *flow, cJSON *plan, struct tn_err *err)
{
    struct tn_requirement_list requirements = {0};
    struct tn_laws laws = {0};
    /* Building calls takes a search, which is not worth starting if nobody stops to look. */
    bool builds = !flow->search && tn_session_stops_at(flow->session, TN_CHECKPOINT_PLAN);
    bool built = false;
    struct tn_err unread;
    if (tn_laws_load(&laws, flow->config, &unread) != TN_OK)
        tn_flow_warn(flow, "the plan leaves out some laws: %s", unread.text);
    tn_rc rc = tn_flow_requirements(flow, &requirements, err);
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        const struct tn_callable *callable =
            tn_facts_find(flow->facts, tn_json_str(each, "callable", ""));
        if (!callable || rc != TN_OK)
            continue;
        describe_domain(each, callable, &requirements);
        describe_laws(each, flow, &laws, callable);
        if (quote_example(each, callable) || !builds || callable->is_abstract)
            continue;
        built = true;
        if ((rc = tn_flow_start_search(flow, err)) == TN_OK)
            build_example(each, flow->search, callable);
    }
    if (built) /* the suite must not depend on whether it was watched */
        tn_flow_forget_search(flow);
    tn_laws_release(&laws);
    tn_requirements_release(&requirements);
    return rc;
}
