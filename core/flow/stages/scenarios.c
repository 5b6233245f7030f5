#include "flow/stages/scenarios.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "base/yaml.h"
#include "config/config.h"
#include "flow/session/session.h"

enum {
    MOST_CHOSEN = 60,
    MOST_BROKEN = 40,
    NEW_LAW_GAIN = 40, /* in lines */
    SPECIFIED_GAIN = 10,
    CALLS_A_LEAD = 20, /* of run.max_calls */
    GATHER_SECONDS = 120,
    LEAD_SECONDS = 4,
    MEASURE_SECONDS = 600,
};

static void keep_scenario(void *context, const cJSON *scenario)
{
    static const char *const texts[] = {"name", "flow", "law", "claim", "text", "body", "origin"};
    for (size_t i = 0; i < TN_COUNT(texts); i++)
        if (!tn_json_str(scenario, texts[i], NULL))
            return;
    cJSON_AddItemToArray(context, cJSON_Duplicate(scenario, true));
}

static tn_rc gather(const struct tn_target *target, struct tn_worker *fork, cJSON **out,
                    struct tn_err *err)
{
    struct tn_yaml *rules = NULL;
    TN_ASSERT(tn_yaml_load_embedded("data/flows.yaml", &rules, err) == TN_OK);
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "flows.leads.gather");
    tn_json_set_take(request, "rules", tn_yaml_to_json(rules));
    tn_json_set_str(request, "root", target->paths.len ? target->project_root : NULL);
    tn_rc rc = tn_worker_prepare(fork, request, GATHER_SECONDS, out, err);
    cJSON_Delete(request);
    tn_yaml_free(rules);
    return rc;
}

/* A lead that crashes or hangs costs only itself. */
static tn_rc follow_leads(const struct tn_subject *subject, struct tn_worker *fork, cJSON *survey,
                          cJSON *found, struct tn_err *err)
{
    const struct tn_config *config = tn_subject_config(subject);
    struct tn_host *host = tn_subject_host(subject);
    int64_t calls = tn_config_int(config, "run.max_calls"), all = tn_json_int(survey, "leads", 0);
    int64_t most = calls ? TN_MIN(all, calls / CALLS_A_LEAD + 1) : all, lead = 0;
    double deadline = tn_host_now(host) + tn_config_double(config, "run.seconds");
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "flows.leads.follow_lead");
    tn_rc rc = TN_OK;
    for (; rc == TN_OK && lead < most && (calls || tn_host_now(host) < deadline); lead++) {
        struct tn_outcome outcome = {0};
        tn_host_progress(host, "flows", (double)lead, (double)most, NULL);
        tn_json_set_int(request, "lead", lead);
        rc = tn_worker_call(
            fork, &(struct tn_call){request, LEAD_SECONDS, true, keep_scenario, .context = found},
            &outcome, err);
        tn_outcome_release(&outcome);
    }
    tn_json_set_int(survey, "followed", lead);
    cJSON_Delete(request);
    return rc;
}

struct choice {
    struct tn_set goals; /* lines, test names, and each law of each flow */
    cJSON *needs;        /* what each name of the suite's header stands for */
};

static uint64_t law_goal(const cJSON *scenario)
{
    const char *subject = tn_json_str(scenario, "subject", tn_json_str(scenario, "flow", ""));
    return tn_hash_mix(tn_hash_text(subject), tn_hash_text(tn_json_str(scenario, "law", "")));
}

static bool fits(const struct choice *choice, const cJSON *scenario)
{
    TN_JSON_EACH (need, tn_json_get(scenario, "needs"))
        if (!need->string || !cJSON_IsString(need) ||
            !tn_equal(tn_json_str(choice->needs, need->string, need->valuestring),
                      need->valuestring))
            return false;
    return !tn_set_has(&choice->goals, tn_hash_text(tn_json_str(scenario, "name", "")));
}

static size_t gain_of(const struct choice *choice, const cJSON *scenario)
{
    bool is_new = !tn_set_has(&choice->goals, law_goal(scenario));
    if (!fits(choice, scenario))
        return 0;
    if (!tn_equal(tn_json_str(scenario, "outcome", NULL), "held"))
        return is_new && tn_json_bool(scenario, "is_promised", false)
                   ? SIZE_MAX - tn_json_bool(scenario, "is_variant", false)
                   : 0;
    size_t gain = is_new && !tn_json_bool(scenario, "is_variant", false) ? NEW_LAW_GAIN : 0;
    TN_JSON_EACH (line, tn_json_get(scenario, "lines"))
        gain += !tn_set_has(&choice->goals, (uint64_t)line->valuedouble + 1);
    return gain && tn_json_str(scenario, "specified_by", NULL) ? gain + SPECIFIED_GAIN : gain;
}

static void take(struct choice *choice, cJSON *scenario)
{
    tn_set_add(&choice->goals, law_goal(scenario));
    tn_set_add(&choice->goals, tn_hash_text(tn_json_str(scenario, "name", "")));
    TN_JSON_EACH (need, tn_json_get(scenario, "needs"))
        tn_json_set_copy(choice->needs, need->string, need);
    TN_JSON_EACH (line, tn_json_get(scenario, "lines"))
        tn_set_add(&choice->goals, (uint64_t)line->valuedouble + 1);
    cJSON_DeleteItemFromObjectCaseSensitive(scenario, "lines");
}

static int by_flow(const void *a, const void *b)
{
    const cJSON *first = *(cJSON *const *)a, *second = *(cJSON *const *)b;
    int order = strcmp(tn_json_str(first, "flow", ""), tn_json_str(second, "flow", ""));
    return order ? order : (int)(tn_json_int(first, "order", 0) - tn_json_int(second, "order", 0));
}

/* Moves out of `found`, each time, the one that adds most. */
static void choose(cJSON *found, cJSON *chosen)
{
    struct choice choice = {.needs = cJSON_CreateObject()};
    TN_VEC(cJSON *) taken = {0};
    int64_t order = 0;
    TN_JSON_EACH (each, found)
        tn_json_set_int(each, "order", order++);
    while (taken.len < MOST_CHOSEN) {
        cJSON *best = NULL;
        size_t most = 0;
        TN_JSON_EACH (each, found) {
            size_t gain = gain_of(&choice, each);
            best = gain > most ? each : best;
            most = TN_MAX(most, gain);
        }
        if (!best)
            break;
        take(&choice, best);
        TN_PUSH(&taken, cJSON_DetachItemViaPointer(found, best));
    }
    TN_SORT(&taken, by_flow);
    TN_EACH (cJSON *, each, &taken) {
        cJSON_DeleteItemFromObjectCaseSensitive(*each, "order");
        cJSON_AddItemToArray(chosen, *each);
    }
    TN_VEC_RELEASE(&taken);
    tn_set_release(&choice.goals);
    cJSON_Delete(choice.needs);
}

tn_rc tn_scenarios_find(const struct tn_subject *subject, bool follow, cJSON **out,
                        struct tn_err *err)
{
    struct tn_worker *fork = tn_worker_fork(tn_subject_worker(subject));
    cJSON *survey = NULL, *found = cJSON_CreateArray();
    tn_rc rc = gather(tn_subject_target(subject), fork, &survey, err);
    if (rc == TN_OK && follow)
        rc = follow_leads(subject, fork, survey, found, err);
    tn_worker_free(fork);
    if (rc == TN_OK) {
        choose(found, tn_json_set_array(survey, "scenarios"));
        cJSON *broken = tn_json_set_array(survey, "broken");
        TN_JSON_EACH (each, found)
            if (tn_equal(tn_json_str(each, "outcome", NULL), "broken") &&
                tn_equal(tn_json_str(each, "specified_by", NULL), "property") &&
                cJSON_GetArraySize(broken) < MOST_BROKEN)
                tn_names_add(broken, tn_json_str(each, "claim", ""));
        *out = survey;
    } else {
        cJSON_Delete(survey);
    }
    cJSON_Delete(found);
    return rc;
}

tn_rc tn_scenarios_measure(const struct tn_subject *subject, const char *text, cJSON **out,
                           struct tn_err *err)
{
    struct tn_worker *fork = tn_worker_fork(tn_subject_worker(subject));
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    tn_json_set_str(request, "op", "flows.calls.measure");
    tn_json_set_str(request, "text", text);
    tn_rc rc = tn_worker_ask(fork, request, MEASURE_SECONDS, &reply, err);
    if (rc == TN_OK)
        *out = cJSON_DetachItemFromObjectCaseSensitive(reply, "pairs");
    tn_worker_free(fork);
    cJSON_Delete(request);
    cJSON_Delete(reply);
    return rc;
}
