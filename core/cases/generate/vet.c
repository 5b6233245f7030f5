/* Whether a clause can do anything: what it names must exist. */
#include "cases/generate/scope.h"

static tn_rc fail_unknown(const char *what, const char *typed, const cJSON *known, const char *hint,
                          struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = typed};
    TN_JSON_EACH (name, known)
        tn_suggestion_offer(&suggestion, name->valuestring);
    tn_fail(err, TN_EINPUT, "unknown %s \"%s\"", what, typed);
    return suggestion.best ? tn_err_hint(err, "did you mean %s?", suggestion.best)
                           : tn_err_hint(err, "%s", hint);
}

static void list_own_names(const struct tn_facts *facts, const char *scope, cJSON *names)
{
    tn_json_push_str(names, "result");
    TN_EACH (struct tn_callable *const, each, &facts->callables) {
        if (scope ? !tn_equal(scope, (*each)->name) : (*each)->is_private)
            continue;
        if ((*each)->owner)
            tn_json_push_str(names, "self");
        TN_EACH (const struct tn_parameter, parameter, &(*each)->parameters)
            tn_json_push_str(names, parameter->name);
    }
}

static tn_rc vet_expectation(struct tn_search *search, const struct tn_clause *clause,
                             struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *reply;
    tn_json_set_str(request, "op", "search.clauses.expression");
    tn_json_set_str(request, "source", clause->text);
    list_own_names(search->facts, clause->scope, tn_json_set_array(request, "known"));
    TN_TRY(tn_scope_ask_take(search, request, &reply, err));
    const cJSON *unknown = tn_json_first(tn_json_get(reply, "unknown"));
    tn_rc rc = TN_OK;
    if (tn_json_get(reply, "error"))
        rc = tn_fail(err, TN_EINPUT, "this is not a Python expression: %s",
                     tn_json_str(reply, "error", ""));
    else if (unknown)
        rc = fail_unknown("name", unknown->valuestring, tn_json_get(reply, "known"),
                          "use result, the parameters, and the module's own names", err);
    TN_JSON_EACH (module, tn_json_get(reply, "modules"))
        rc = rc == TN_OK ? tn_scope_add_module(search, module->valuestring, err) : rc;
    cJSON_Delete(reply);
    return rc;
}

static tn_rc vet_errors(struct tn_search *search, const struct tn_clause *clause,
                        struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *reply;
    tn_json_set_str(request, "op", "search.clauses.errors");
    TN_TRY(tn_scope_ask_take(search, request, &reply, err));
    struct tn_strvec known = {0}, typed = {0};
    tn_json_strings(tn_json_get(reply, "known"), &known);
    tn_strvec_split(&typed, clause->text, "|,() ");
    tn_rc rc = TN_OK;
    TN_EACH (char *, dotted, &typed) {
        const char *name = strrchr(*dotted, '.') ? strrchr(*dotted, '.') + 1 : *dotted;
        if (rc == TN_OK && !tn_equal(name, "or") && !tn_strvec_has(&known, name))
            rc = fail_unknown("error", name, tn_json_get(reply, "known"),
                              "give its class alone, as in raises: ValueError", err);
    }
    tn_strvec_release(&typed);
    tn_strvec_release(&known);
    cJSON_Delete(reply);
    return rc;
}

static tn_rc vet_example(struct tn_search *search, const struct tn_clause *clause,
                         struct tn_err *err)
{
    struct tn_case *test;
    TN_TRY(tn_scope_parse(search, clause->text, &test, err));
    bool calls = tn_clause_is_law(clause) ? tn_case_last(test)->value->callee != NULL
                                          : tn_case_subject(test) || clause->scope;
    tn_case_free(test);
    if (calls)
        return TN_OK;
    tn_fail(err, TN_EINPUT,
            tn_clause_is_law(clause) ? "what the example compares is no call of the target"
                                     : "the example calls nothing that the target defines");
    return tn_err_hint(err, "call a function or a class by the name that it has in the module");
}

tn_rc tn_search_vet(struct tn_search *search, const struct tn_clause *clause, struct tn_err *err)
{
    TN_TRY(tn_clause_check(clause, search->facts, err));
    if (clause->value)
        TN_TRY(vet_expectation(search, &(struct tn_clause){.text = clause->value}, err));
    if (clause->error)
        TN_TRY(vet_errors(search, &(struct tn_clause){.text = clause->error}, err));
    if (clause->kind == TN_CLAUSE_REFERENCE && !clause->scope) {
        tn_fail(err, TN_EINPUT, "this does not say of what it is the reference");
        return tn_err_hint(err, "start it with `in NAME, `");
    }
    return clause->kind == TN_CLAUSE_EXPECT || clause->kind == TN_CLAUSE_REFERENCE
               ? vet_expectation(search, clause, err)
           : clause->kind == TN_CLAUSE_RAISES  ? vet_errors(search, clause, err)
           : clause->kind == TN_CLAUSE_EXAMPLE ? vet_example(search, clause, err)
                                               : TN_OK;
}
