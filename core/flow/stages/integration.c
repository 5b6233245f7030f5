/* What the stages do in a run with --integration: a case is a flow, and a requirement is a law of
 * one. */
#include "base/markdown.h"
#include "base/text.h"
#include "flow/session/bugs.h"
#include "flow/session/carry.h"
#include "flow/session/plan.h"
#include "flow/session/snapshot.h"
#include "flow/stages/flow.h"
#include "flow/stages/scenarios.h"
#include "suite/text/pieces.h"

enum { SMOKE_FLOWS = 8 };

bool tn_flow_integrates(const struct tn_flow *flow)
{
    return flow->target->whole_package;
}

static void put_names(struct tn_buf *out, const char *lead, const cJSON *names)
{
    TN_JSON_EACH (name, names) {
        tn_buf_puts(out, name == names->child ? lead : ", ");
        tn_markdown_code(out, cJSON_IsString(name) ? name->valuestring : "");
    }
}

static char *describe_package(const struct tn_flow *flow, const cJSON *survey)
{
    struct tn_buf out = {0};
    const char *last = NULL;
    tn_buf_printf(&out, "# Flows through %s\n\n- Leads followed: %lld of %lld\n",
                  flow->target->module, (long long)tn_json_int(survey, "followed", 0),
                  (long long)tn_json_int(survey, "leads", 0));
    put_names(&out, "- Modules: ", tn_json_get(survey, "modules"));
    tn_buf_putc(&out, '\n');
    TN_JSON_EACH (each, tn_json_get(survey, "scenarios")) {
        if (tn_equal(last, tn_json_str(each, "flow", "")))
            continue;
        last = tn_json_str(each, "flow", "");
        tn_buf_puts(&out, "\n## ");
        tn_markdown_line(&out, last);
        tn_buf_puts(&out, "\n\nFrom ");
        tn_markdown_line(&out, tn_json_str(each, "origin", ""));
        put_names(&out, ". It joins ", tn_json_get(each, "modules"));
        tn_buf_puts(&out, ".\n\n");
        tn_markdown_fenced(&out, "python", tn_json_str(each, "body", ""));
    }
    if (tn_json_first(tn_json_get(survey, "broken")))
        tn_buf_puts(&out, "\n## Laws that did not hold, and that nothing promises\n\n");
    TN_JSON_EACH (claim, tn_json_get(survey, "broken")) {
        tn_buf_puts(&out, "- ");
        tn_markdown_line(&out, claim->valuestring);
        tn_buf_putc(&out, '\n');
    }
    return tn_buf_detach(&out);
}

static tn_rc find(struct tn_flow *flow, cJSON **survey, struct tn_err *err)
{
    bool follow = !tn_flow_flag(flow, "up_to_date") || tn_flow_flag(flow, "more_wanted") ||
                  tn_json_first(tn_flow_state(flow, "changes"));
    TN_TRY(tn_scenarios_find(flow->subject, follow, survey, err));
    tn_change_put_json(&flow->step, TN_ARTIFACT_SCENARIOS, *survey);
    tn_json_set_copy(tn_change_state(&flow->step), "scenarios_of", flow->loaded);
    if (follow && !tn_json_first(tn_json_get(*survey, "scenarios")))
        tn_flow_warn(flow,
                     "no flow through %s was found: an example in a docstring or the README, "
                     "or annotations, would show what one module hands to another",
                     flow->target->module);
    return TN_OK;
}

tn_rc tn_flow_understand_package(struct tn_flow *flow, struct tn_err *err)
{
    cJSON *survey = NULL;
    TN_TRY(find(flow, &survey, err));
    size_t modules = (size_t)cJSON_GetArraySize(tn_json_get(survey, "modules"));
    size_t count = (size_t)cJSON_GetArraySize(tn_json_get(survey, "scenarios"));
    tn_change_put_take(&flow->step, TN_ARTIFACT_DOC, describe_package(flow, survey));
    tn_json_set_int(flow->step.state, "callables", tn_json_int(survey, "names", 0));
    tn_change_explain(&flow->step, "%zu module%s, %zu scenario%s", modules, tn_plural(modules),
                      count, tn_plural(count));
    cJSON_Delete(survey);
    return TN_OK;
}

/* The scenario at index i has the requirement R(i + 1). */
tn_rc tn_flow_require_scenarios(struct tn_flow *flow, struct tn_err *err)
{
    cJSON *survey = NULL;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_SCENARIOS, &survey, err));
    struct tn_buf out = {0};
    size_t count = 0;
    tn_buf_printf(&out,
                  "# Requirements for %s\n\n" TN_REQUIREMENTS_OPENING
                  " with an id, and stands for one scenario. Delete it to have no test of it.\n\n",
                  flow->target->module);
    TN_JSON_EACH (each, tn_json_get(survey, "scenarios")) {
        char *line = tn_format("%s (from %s)", tn_json_str(each, "claim", ""),
                               tn_json_str(each, "origin", ""));
        char *plain = tn_replace(line, "`", ""); /* it is no clause */
        tn_buf_printf(&out, "- R%zu ", ++count);
        tn_markdown_editable_line(&out, plain);
        tn_buf_putc(&out, '\n');
        free(plain);
        free(line);
    }
    tn_change_put_take(&flow->step, TN_ARTIFACT_REQUIREMENTS,
                       tn_carry_requirements(flow->session->state, out.data));
    tn_change_explain(&flow->step, "%zu requirement%s", count, tn_plural(count));
    tn_buf_release(&out);
    cJSON_Delete(survey);
    return TN_OK;
}

static bool is_required(const struct tn_requirement_list *requirements, const char *id)
{
    TN_EACH (const struct tn_requirement_entry, entry, requirements)
        if (tn_equal(entry->id, id))
            return true;
    return false;
}

static cJSON *add_case(cJSON *plan, int first, const cJSON *scenario)
{
    struct tn_buf goal = {0};
    const char *name = tn_json_str(scenario, "flow", "");
    TN_JSON_EACH (module, tn_json_get(scenario, "modules"))
        tn_buf_printf(&goal, "%s%s", goal.len ? ", " : "across ",
                      cJSON_IsString(module) ? module->valuestring : "");
    cJSON *added = tn_plan_add(plan, first, name, name, tn_buf_str(&goal), "search");
    tn_json_set_object(added, "scenarios");
    tn_json_set_str(added, "example", tn_json_str(scenario, "body", ""));
    tn_json_set_str(added, "example_from", tn_json_str(scenario, "origin", ""));
    if (tn_plan_count(plan, TN_SET_SMOKE) < SMOKE_FLOWS)
        tn_plan_move(plan, tn_case_id(added), TN_SET_SMOKE);
    tn_buf_release(&goal);
    return added;
}

tn_rc tn_flow_plan_scenarios(struct tn_flow *flow, cJSON *plan, int first,
                             const struct tn_requirement_list *requirements, struct tn_err *err)
{
    cJSON *survey = NULL, *plan_case = NULL;
    size_t count = 0;
    if (tn_json_first(tn_plan_cases(plan)))
        return TN_OK;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_SCENARIOS, &survey, err));
    TN_JSON_EACH (each, tn_json_get(survey, "scenarios")) {
        char *id = tn_format("R%zu", ++count);
        if (!tn_equal(tn_json_str(plan_case, "name", NULL), tn_json_str(each, "flow", "")))
            plan_case = add_case(plan, first, each);
        if (is_required(requirements, id)) {
            tn_names_add(tn_json_get(plan_case, "requirements"), id);
            tn_json_set_str(tn_json_get(plan_case, "scenarios"), tn_json_str(each, "name", ""), id);
        }
        free(id);
    }
    TN_JSON_EACH (each, tn_plan_cases(plan))
        if (!tn_json_first(tn_json_get(each, "scenarios")))
            tn_plan_move(plan, tn_case_id(each), TN_SET_DROPPED);
    cJSON_Delete(survey);
    return TN_OK;
}

/* The imports and helpers that a scenario needs. The caller frees. */
static char *header_of(const struct tn_flow *flow, const cJSON *scenario)
{
    struct tn_strvec imports = {0};
    struct tn_buf out = {0}, helpers = {0};
    TN_JSON_EACH (need, tn_json_get(scenario, "needs")) {
        if (tn_starts_with(need->valuestring, "def "))
            tn_buf_printf(&helpers, "\n\n%s", need->valuestring);
        else
            tn_strvec_push(&imports, need->valuestring);
    }
    tn_target_put_imports(&out, flow->target, &imports, NULL, NULL);
    tn_buf_puts(&out, tn_buf_str(&helpers));
    tn_buf_release(&helpers);
    tn_strvec_release(&imports);
    return tn_buf_detach(&out);
}

static char *with_suspicion(const struct tn_flow *flow, cJSON *known, const cJSON *scenario)
{
    char *reason = tn_format(TN_BROKEN_SCENARIO "%s", tn_json_str(scenario, "claim", ""));
    char *header = header_of(flow, scenario);
    tn_json_set_str(known, "suspected_bug", reason);
    tn_json_set_str(known, "observed", tn_json_str(scenario, "reason", ""));
    tn_json_set_strf(known, "repro", "%s\n\n%s\n", header, tn_json_str(scenario, "body", ""));
    char *text = tn_pieces_add_xfail(tn_json_str(scenario, "text", ""),
                                     tn_json_str(scenario, "name", ""), reason, true);
    free(header);
    free(reason);
    return text;
}

static void write_test(struct tn_flow *flow, struct tn_draft *draft, const cJSON *plan_case,
                       const cJSON *scenario, cJSON *needs)
{
    const char *id = tn_case_id(plan_case), *name = tn_json_str(scenario, "name", "");
    bool is_broken = !tn_equal(tn_json_str(scenario, "outcome", NULL), "held");
    cJSON *known = cJSON_CreateObject();
    char *text = is_broken ? with_suspicion(flow, known, scenario)
                           : tn_strdup(tn_json_str(scenario, "text", ""));
    uint32_t fingerprint = text ? tn_test_fingerprint(text, name) : 0;
    if (fingerprint && !tn_flow_was_refused(flow, fingerprint)) {
        tn_json_set_str(known, "specified_by", tn_json_str(scenario, "specified_by", NULL));
        tn_json_push_str(tn_json_set_array(known, "requirements"),
                         tn_json_str(tn_json_get(plan_case, "scenarios"), name, ""));
        tn_json_set_int(known, "fingerprint", fingerprint);
        TN_JSON_EACH (field, known)
            tn_json_set_copy(tn_draft_test(draft, id, name), field->string, field);
        const char *body = tn_draft_body(draft, id);
        tn_draft_propose_take(draft, id, tn_pieces_append(body ? body : "", text), "search");
        tn_json_set_str(tn_draft_entry(draft, id), "name", tn_json_str(scenario, "flow", ""));
        TN_JSON_EACH (need, tn_json_get(scenario, "needs"))
            tn_json_set_copy(needs, need->string, need);
        if (is_broken)
            tn_json_set_str(needs, "pytest", "import pytest");
    }
    cJSON_Delete(known);
    free(text);
}

static void write_case(struct tn_flow *flow, struct tn_draft *draft, const cJSON *plan_case,
                       const cJSON *survey, cJSON *needs)
{
    const char *id = tn_case_id(plan_case);
    tn_names_add(tn_flow_list(flow, "done"), id);
    if (tn_json_bool(tn_json_get(draft->entries, id), "rejected", false) ||
        tn_draft_is_protected(draft, flow->session->state, id))
        return;
    TN_JSON_EACH (each, tn_json_get(survey, "scenarios")) {
        const char *name = tn_json_str(each, "name", "");
        if (tn_json_get(tn_json_get(plan_case, "scenarios"), name) &&
            !tn_draft_block_of(draft, name))
            write_test(flow, draft, plan_case, each, needs);
    }
}

static void extend_header(const struct tn_flow *flow, struct tn_draft *draft, const cJSON *wanted)
{
    char *header = header_of(flow, wanted);
    if (tn_draft_body(draft, TN_HEADER))
        tn_draft_need(draft, header);
    else
        tn_draft_propose_take(draft, TN_HEADER,
                              tn_format("\"\"\"Scenarios across the modules of %s.\"\"\"\n\n%s",
                                        flow->target->module, header),
                              "search");
    free(header);
}

tn_rc tn_flow_write_scenarios(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err)
{
    cJSON *survey = NULL;
    bool is_stale = !cJSON_Compare(tn_flow_state(flow, "scenarios_of"), flow->loaded, true);
    TN_TRY(is_stale ? find(flow, &survey, err)
                    : tn_flow_json(flow, TN_ARTIFACT_SCENARIOS, &survey, err));
    cJSON *state = tn_change_state(&flow->step), *wanted = cJSON_CreateObject();
    cJSON *needs = tn_json_set_object(wanted, "needs");
    if (tn_flow_flag(flow, "search_anew"))
        tn_json_set_array(state, "done");
    TN_JSON_EACH (each, tn_plan_cases(writing->plan))
        if (tn_flow_case_due(flow, writing->plan, each))
            write_case(flow, &writing->draft, each, survey, needs);
    if (needs->child)
        extend_header(flow, &writing->draft, wanted);
    tn_json_set_str(state, "search_anew", NULL);
    tn_json_set_int(state, "aims_searched", cJSON_GetArraySize(tn_flow_state(flow, "aims")));
    cJSON_Delete(wanted);
    cJSON_Delete(survey);
    return TN_OK;
}

tn_rc tn_flow_measure_calls(struct tn_flow *flow, cJSON *results, cJSON *figures,
                            struct tn_err *err)
{
    const char *text = NULL;
    TN_TRY(tn_flow_text(flow, TN_ARTIFACT_SUITE, &text, err));
    cJSON *pairs = NULL;
    tn_rc rc = text ? tn_scenarios_measure(flow->subject, text, &pairs, err) : TN_OK;
    size_t covered = 0, missed = 0;
    TN_JSON_EACH (pair, pairs) {
        covered += (size_t)cJSON_GetArraySize(tn_json_get(pair, "covered"));
        missed += (size_t)cJSON_GetArraySize(tn_json_get(pair, "missed"));
    }
    tn_json_set_take(results, "module_calls", pairs ? pairs : cJSON_CreateArray());
    tn_json_set_array(results, "uncovered");
    tn_ratio_set(figures, "lines", "covered", 0, 0);
    tn_ratio_set(figures, "branches", "covered", 0, 0);
    tn_ratio_set(figures, "calls", "covered", covered, covered + missed);
    return tn_flow_tolerate(flow, "measuring the calls between modules", rc, err);
}
