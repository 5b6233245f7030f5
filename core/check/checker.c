#include "check/checker.h"

#include "cases/generate/scope.h"
#include "cases/run/agenda.h"
#include "target/target.h"

enum { PREPARE_SECONDS = 180, ENOUGH_TRIES = 400 };

static void describe_callable(cJSON *all, const struct tn_search *search,
                              const struct tn_callable *callable)
{
    cJSON *described = cJSON_AddObjectToObject(all, callable->name);
    tn_json_set_str(described, "spelling", search->scope->callables[callable->index]);
    tn_json_set_str(described, "kind", tn_callable_kind_name(callable->kind));
    tn_json_set_str(described, "doc", callable->doc);
    tn_json_set_str(described, "returns", callable->returns);
    tn_json_set_int(described, "line", callable->line);
    tn_json_set_int(described, "last_line", callable->last_line);
    tn_json_set_strings(described, "callees", &callable->callees);
    cJSON *parameters = tn_json_set_object(described, "parameters");
    TN_EACH (struct tn_parameter, parameter, &callable->parameters) {
        cJSON *each = cJSON_AddObjectToObject(parameters, parameter->name);
        tn_json_set_str(each, "annotation", parameter->annotation);
        tn_json_set_str(each, "doc", parameter->doc);
        tn_json_set_str(each, "fallback", parameter->fallback);
        tn_json_set_int(each, "kind", parameter->kind);
    }
}

static tn_rc prepare_worker(struct tn_checker *checker, cJSON **reply, struct tn_err *err)
{
    struct tn_search *search = checker->search;
    const struct tn_map *helpers = &checker->laws->helpers;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "laws.book.prepare");
    cJSON *texts = tn_json_set_object(request, "helpers");
    for (size_t i = 0; i < helpers->len; i++) {
        const struct tn_map_entry *helper = &helpers->entries[i];
        if (!tn_map_has(&search->scope->symbols, helper->key))
            tn_map_put(&search->scope->symbols, helper->key, tn_strdup(helper->value));
        tn_json_set_str(texts, helper->key, helper->value);
    }
    cJSON *laws = tn_json_set_array(request, "laws");
    TN_EACH (struct tn_law *const, law, &checker->laws->all)
        cJSON_AddItemReferenceToArray(laws, (*law)->mechanics);
    cJSON *callables = tn_json_set_object(request, "callables");
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        describe_callable(callables, search, *callable);
    tn_case_pool_reset(&search->case_pool);
    tn_rc rc = tn_worker_prepare(search->base, request, PREPARE_SECONDS, reply, err);
    cJSON_Delete(request);
    if (rc == TN_OK && tn_json_str(*reply, "problem", NULL))
        return tn_fail(err, TN_EINPUT, "%s", tn_json_str(*reply, "problem", ""));
    return rc;
}

/* `exported` is the module's `__all__`, or no array. */
static void choose_subjects(struct tn_checker *checker, const cJSON *exported)
{
    const struct tn_search *search = checker->search;
    const struct tn_target *target = search->spec.target;
    struct tn_strvec names = {0};
    tn_json_strings(exported, &names);
    char *module = tn_target_public_name(target);
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        struct tn_law_subject *subject = &checker->subjects[(*each)->index];
        char *top = tn_strndup((*each)->name, strcspn((*each)->name, "."));
        bool named = tn_equal(target->focus, (*each)->name);
        subject->api = tn_format("%s.%s", module, (*each)->name);
        subject->in_scope = (*each)->in_scope && (named || !(*each)->is_private) &&
                            (*each)->kind != TN_CALLABLE_SETTER;
        if (subject->in_scope && search->agenda->skipped[(*each)->index])
            subject->left_out = "a requirement skips it";
        else if (subject->in_scope && names.len && !target->focus && !tn_strvec_has(&names, top))
            subject->left_out = "it is not in __all__";
        subject->in_scope &= !subject->left_out;
        free(top);
    }
    free(module);
    tn_strvec_release(&names);
}

tn_rc tn_checker_new(struct tn_search *search, const struct tn_subject *subject,
                     const struct tn_laws *laws, struct tn_checker **out, struct tn_err *err)
{
    struct tn_checker *checker = TN_NEW(struct tn_checker);
    *checker = (struct tn_checker){
        search, subject, laws, tn_alloc(search->facts->callables.len, sizeof *checker->subjects)};
    checker->enough_tries = ENOUGH_TRIES;
    cJSON *reply = NULL;
    tn_rc rc = prepare_worker(checker, &reply, err);
    if (rc == TN_OK) {
        choose_subjects(checker, tn_json_get(reply, "exported"));
        rc = tn_claims_make(checker, err);
    }
    if (rc == TN_OK) {
        search->observer = (struct tn_case_observer){checker, tn_samples_offer};
        *out = checker;
    } else {
        tn_checker_free(checker);
    }
    cJSON_Delete(reply);
    return rc;
}

void tn_checker_free(struct tn_checker *checker)
{
    if (!checker)
        return;
    checker->search->observer = (struct tn_case_observer){0};
    for (size_t i = 0; i < checker->search->facts->callables.len; i++) {
        free(checker->subjects[i].api);
        tn_samples_release(&checker->subjects[i].calls);
        tn_samples_release(&checker->subjects[i].uses);
        tn_samples_release(&checker->subjects[i].raising);
    }
    TN_EACH (struct tn_claim *, claim, &checker->claims)
        tn_claim_free(*claim);
    TN_EACH (struct tn_fault *, fault, &checker->faults)
        tn_fault_free(*fault);
    TN_VEC_RELEASE(&checker->claims);
    TN_VEC_RELEASE(&checker->faults);
    free(checker->subjects);
    free(checker);
}
