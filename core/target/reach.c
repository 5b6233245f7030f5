#include "target/reach.h"

#include "base/yaml.h"
#include "exec/python/worker.h"
#include "target/facts.h"
#include "target/source.h"
#include "target/target.h"

enum { READING_SECONDS = 180 };

static tn_rc ask(const struct tn_target *target, struct tn_worker *worker, cJSON *request_take,
                 cJSON **reply, struct tn_err *err)
{
    struct tn_yaml *rules = NULL;
    TN_ASSERT(tn_yaml_load_embedded("data/reach.yaml", &rules, err) == TN_OK);
    tn_json_set_take(request_take, "rules", tn_yaml_to_json(rules));
    tn_json_set_str(request_take, "root", target->project_root);
    tn_json_set_str(request_take, "test_file", target->test_file);
    struct tn_worker *fork = tn_worker_fork(worker);
    tn_rc rc = tn_worker_ask(fork, request_take, READING_SECONDS, reply, err);
    tn_worker_free(fork);
    tn_yaml_free(rules);
    cJSON_Delete(request_take);
    return rc == TN_OK ? rc : tn_err_wrap(err, "cannot tell what %s can reach", target->module);
}

tn_rc tn_reach_survey(const struct tn_target *target, struct tn_worker *worker,
                      struct tn_facts *facts, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    cJSON *reply = NULL;
    tn_json_set_str(request, "op", "reach.survey.target");
    cJSON *names = tn_json_set_array(request, "callables");
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        if ((*callable)->in_scope)
            tn_json_push_str(names, (*callable)->name);
    TN_TRY(ask(target, worker, request, &reply, err));

    struct tn_reach *reach = &facts->reach;
    reach->reason = tn_strdup(tn_json_str(reply, "reason", NULL));
    reach->at_import = tn_json_bool(reply, "at_import", false);
    reach->import_needs_folder = tn_json_bool(reply, "import_needs_folder", false);
    tn_json_strings(tn_json_get(reply, "unset"), &reach->unset);
    tn_json_strings(tn_json_get(reply, "redirects"), &reach->redirects);
    tn_json_strings(tn_json_get(reply, "moved"), &reach->moved);
    TN_EACH (struct tn_callable *, callable, &facts->callables) {
        const char *name = (*callable)->name;
        const char *why = tn_json_str(tn_json_get(reply, "refused"), name, NULL);
        if (!why)
            continue;
        free(tn_map_put(&reach->refused, name, tn_strdup(why)));
        tn_excerpts_push(&facts->unusable, (*callable)->line, name, why);
    }
    cJSON_Delete(reply);
    return TN_OK;
}

tn_rc tn_reach_of_tests(const struct tn_target *target, struct tn_worker *worker, const char *text,
                        cJSON **out, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "reach.survey.tests");
    tn_json_set_str(request, "text", text);
    return ask(target, worker, request, out, err);
}

const char *tn_reach_refusal(const struct tn_reach *reach, const char *callable)
{
    return tn_map_get(&reach->refused, callable);
}

void tn_reach_release(struct tn_reach *reach)
{
    free(reach->reason);
    tn_strvec_release(&reach->unset);
    tn_strvec_release(&reach->redirects);
    tn_strvec_release(&reach->moved);
    tn_map_release(&reach->refused, free);
}
