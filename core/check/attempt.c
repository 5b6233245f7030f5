/* One try of a claim on a case: the request for laws/trial.py, and the verdict on its outcome. */
#include "check/checker.h"

#include "base/path.h"
#include "cases/model/grade.h"
#include "cases/model/oddity.h"
#include "check/promise.h"
#include "suite/run/subject.h"

/* `form` has "\1" where each of `parts` goes: what is called or the receiver, then the arguments.
 */
static void describe_call(cJSON *out, const struct tn_node *call)
{
    struct tn_node *blank = tn_node_copy(call);
    cJSON *parts = tn_json_set_array(out, "parts");
    for (size_t i = 0; i < call->children.len; i++) {
        const struct tn_parameter *parameter = tn_call_parameter(call, i);
        cJSON *part = tn_json_push_object(parts);
        char *text = tn_node_text(call->children.items[i]);
        char *mark = tn_format(TN_MARK "%zu" TN_MARK, i);
        tn_json_set_str(part, "text", text);
        tn_json_set_str(part, "parameter", parameter ? parameter->name : NULL);
        tn_json_set_str(part, "keyword", call->children.items[i]->keyword);
        tn_node_become_take(blank->children.items[i], tn_node_new(TN_NODE_CODE, mark));
        free(mark);
        free(text);
    }
    char *form = tn_node_text(blank);
    tn_json_set_str(out, "form", form);
    tn_json_set_str(out, "callee", call->callee->name);
    tn_json_set_bool(out, "method", call->kind == TN_NODE_METHOD);
    free(form);
    tn_node_free(blank);
}

void tn_limit_to_budget(const struct tn_search *search, cJSON *request, struct tn_budget budget)
{
    if (search->timed)
        tn_json_set_double(request, "within", budget.deadline - tn_host_now(search->spec.host));
}

void tn_claim_describe(cJSON *out, const struct tn_claim *claim)
{
    tn_json_set_int(out, "index", (int64_t)claim->law->index);
    tn_json_set_bool(out, "as_given", claim->example != NULL);
    tn_json_set_str(out, "partner", claim->partner ? claim->partner->name : NULL);
}

void tn_scene_describe(cJSON *out, const struct tn_case *test)
{
    cJSON *statements = tn_json_set_array(out, "statements");
    const struct tn_statement *maker = tn_case_maker(test);
    TN_EACH (struct tn_statement, statement, &test->statements) {
        struct tn_buf text = {0};
        cJSON *each = tn_json_push_object(statements);
        bool assigns = statement->kind == TN_STATEMENT_ASSIGN;
        tn_statement_put(&text, statement, false, false);
        tn_json_set_str(each, "text", tn_buf_str(&text));
        tn_json_set_str(each, "name", assigns ? statement->binds.items[0] : NULL);
        if (statement == maker || statement == tn_case_last(test))
            describe_call(tn_json_set_object(each, "call"), statement->value);
        tn_buf_release(&text);
    }
}

void tn_attempt_add_take(struct tn_case_batch *batch, const struct tn_claim *claim,
                         struct tn_case *test, size_t tag)
{
    cJSON *request = tn_case_batch_add_take(batch, test, false, tag)->request;
    if (!tn_claim_fits(claim, test))
        return;
    cJSON *law = tn_json_set_object(request, "law");
    tn_claim_describe(law, claim);
    tn_scene_describe(law, test);
}

/* A law may say that the counterpart is at fault, or which member of a class is. */
static void blame(const struct tn_checker *checker, struct tn_fault *fault)
{
    const struct tn_callable *callable = fault->claim->callable, *partner = fault->claim->partner;
    const char *member = tn_json_str(fault->outcome, "blames", "");
    if (partner && tn_equal(member, partner->name))
        callable = partner;
    const char *api = checker->subjects[callable->index].api;
    char *name = tn_format("%s.%s", callable->name, member);
    const struct tn_callable *known = tn_facts_find(checker->search->facts, name);
    bool is_member = *member && callable->kind == TN_CALLABLE_CLASS;
    fault->blamed = is_member && known ? known : callable;
    fault->api = is_member ? tn_format("%s.%s", api, member) : tn_strdup(api);
    free(name);
}

static void find_promise(const struct tn_checker *checker, struct tn_fault *fault)
{
    const struct tn_claim *claim = fault->claim;
    const char *source = tn_subject_source(checker->subject);
    const char *by = claim->law->promised_by ? claim->law->promised_by : "";
    const char *quote = tn_json_str(fault->outcome, "quote", claim->quote);
    if (quote)
        fault->line = tn_promise_line(source, claim->callable, quote);
    else if (tn_equal(by, "parameter"))
        fault->line = tn_parameter_line(source, claim->callable,
                                        tn_json_str(fault->outcome, "parameter", ""));
    else if (tn_equal(by, "signature"))
        fault->line = fault->blamed->line;
    if (fault->line)
        fault->promised_by = tn_format(
            "%s:%d", tn_path_name(checker->search->spec.target->source_file), fault->line);
    else
        fault->promised_by = tn_strdup(tn_equal(by, "parameter") ? "" : by);
}

bool tn_run_was_harmless(const cJSON *record)
{
    return !tn_json_get(record, "files") && !tn_json_get(record, "restored") &&
           !tn_json_bool(record, "spoiled", false);
}

struct tn_fault *tn_fault_read(const struct tn_checker *checker, struct tn_claim *claim,
                               const struct tn_case *test, const cJSON *record)
{
    const cJSON *outcome = tn_json_get(record, "law");
    struct tn_grading grading = tn_case_grade(test, record);
    bool strays = (grading.outside || grading.unusual) && !claim->example;
    if (!tn_equal(tn_json_str(outcome, "outcome", NULL), "broken") || strays ||
        tn_json_get(record, "effect") || tn_json_get(record, "abandoned"))
        return NULL;
    /* An odd call for which nothing vouches is not even worth a question. */
    if (grading.grade != TN_GRADE_VALID && !claim->law->any_input && tn_case_oddities(test))
        return NULL;
    struct tn_fault *fault = TN_NEW(struct tn_fault);
    *fault = (struct tn_fault){claim, tn_case_copy(test), cJSON_Duplicate(outcome, true)};
    blame(checker, fault);
    find_promise(checker, fault);
    tn_json_set_copy(fault->outcome, "hits", tn_json_get(record, "hits"));
    fault->is_harmless = tn_run_was_harmless(record);
    fault->is_valid = grading.grade == TN_GRADE_VALID;
    bool valid = fault->is_valid || claim->law->any_input;
    if (!*fault->promised_by)
        tn_json_set_str(fault->outcome, "doubt", "nothing promises it");
    else if (claim->law->is_models && !claim->quote)
        tn_json_set_str(fault->outcome, "doubt", "only the model says so");
    else if (claim->law->is_models && grading.outside && !tn_json_get(outcome, "refusal"))
        tn_json_set_str(fault->outcome, "doubt", "its arguments are outside their domains");
    else if (!valid && !tn_json_get(outcome, "doubt"))
        tn_json_set_str(fault->outcome, "doubt", "nothing says which arguments are valid");
    fault->verdict = tn_json_get(fault->outcome, "doubt") ? "question" : "defect";
    return fault;
}

void tn_fault_free(struct tn_fault *fault)
{
    if (!fault)
        return;
    tn_case_free(fault->test);
    cJSON_Delete(fault->outcome);
    free(fault->api);
    free(fault->promised_by);
    free(fault->finding);
    free(fault);
}

bool tn_fault_is_bug(const struct tn_fault *fault)
{
    return !tn_equal(fault->verdict, "question");
}

const char *tn_fault_cause(const struct tn_fault *fault)
{
    return tn_json_str(fault->outcome, "cause", "");
}

bool tn_fault_is_telling(const struct tn_fault *fault)
{
    return fault->claim->example || tn_json_bool(fault->outcome, "telling", false);
}
