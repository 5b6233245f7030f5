#include "differential/group.h"

#include "base/text.h"

#include <math.h>

static const char *const status_names[TN_GROUP_STATUS_COUNT] = {"PASS", "DIFF", "ERROR", "SKIP"};

const char *tn_group_status_name(enum tn_group_status status)
{
    return status_names[status];
}

bool tn_group_status_parse(const char *name, enum tn_group_status *out)
{
    for (int status = 0; status < TN_GROUP_STATUS_COUNT; status++) {
        if (tn_equal_fold(name, status_names[status])) {
            *out = status;
            return true;
        }
    }
    return false;
}

void tn_group_free(struct tn_group *group)
{
    if (!group)
        return;
    TN_EACH (struct tn_member, member, &group->members) {
        tn_adapter_release(&member->adapter);
        tn_strvec_release(&member->other_names);
        free(member->reason);
    }
    TN_VEC_RELEASE(&group->members);
    tn_strvec_release(&group->grounds);
    free(group->key);
    free(group->name);
    free(group->reason);
    free(group);
}

void tn_groups_release(struct tn_groups *groups)
{
    TN_EACH (struct tn_group *, group, &groups->all)
        tn_group_free(*group);
    TN_VEC_RELEASE(&groups->all);
}

bool tn_group_is_of_chains(const struct tn_group *group)
{
    return strstr(group->key, "/" TN_CHAINS_FAMILY "/") != NULL;
}

bool tn_operation_has_referee(const struct tn_operation *operation)
{
    return operation->formulas.len > 0 || operation->property;
}

size_t tn_group_libraries_run(const struct tn_group *group)
{
    size_t count = 0;
    TN_EACH (const struct tn_member, member, &group->members) {
        const struct tn_member *first = group->members.items;
        while (first < member && !(first->ran && first->adapter.library == member->adapter.library))
            first++;
        count += member->ran && first == member;
    }
    return count;
}

const char *tn_confidence_band(double confidence)
{
    return confidence >= 0.85 ? "high" : confidence >= 0.70 ? "medium" : "low";
}

static void put_member(cJSON *json, const struct tn_member *member)
{
    const struct tn_adapter *adapter = &member->adapter;
    tn_json_set_str(json, "library", adapter->library->name);
    tn_json_set_str(json, "api", adapter->api);
    tn_json_set_bool(json, "ran", member->ran);
    tn_json_set_bool(json, "died", member->died);
    tn_json_set_str(json, "status", tn_group_status_name(member->status));
    tn_json_set_str(json, "reason", member->reason);
    tn_json_set_double(json, "confidence_score", round(member->confidence * 100) / 100);
    tn_json_set_strings(json, "other_names", &member->other_names);
    tn_json_set_str(json, "module", adapter->module);
    tn_json_set_str(json, "call", adapter->expression);
    tn_json_set_str(json, "canonical", adapter->canonical);
    cJSON *fixed = tn_json_set_array(json, "fixed_options");
    for (size_t i = 0; i < adapter->operation->option_count; i++)
        if (adapter->fixed_options >> i & 1)
            tn_json_push_str(fixed, adapter->operation->options[i].name);
}

cJSON *tn_group_to_json(const struct tn_group *group)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_str(json, "key", group->key);
    tn_json_set_str(json, "status", tn_group_status_name(group->status));
    tn_json_set_str(json, "confidence", tn_confidence_band(group->confidence));
    tn_json_set_double(json, "confidence_score", group->confidence);
    tn_json_set_str(json, "name", group->name);
    tn_json_set_str(json, "operation", group->operation->name);
    tn_json_set_str(json, "reason", group->reason);
    tn_json_set_strings(json, "grounds", &group->grounds);
    tn_json_set_int(json, "libraries_run", (int64_t)tn_group_libraries_run(group));
    cJSON *apis = tn_json_set_array(json, "apis");
    TN_EACH (const struct tn_member, member, &group->members)
        put_member(tn_json_push_object(apis), member);
    return json;
}

static struct tn_member read_member(const cJSON *json, const struct tn_library *library,
                                    const struct tn_operation *operation)
{
    struct tn_member member = {
        .adapter = {.library = library,
                    .operation = operation,
                    .api = tn_strdup(tn_json_str(json, "api", "")),
                    .module = tn_strdup(tn_json_str(json, "module", library->module)),
                    .expression = tn_strdup(tn_json_str(json, "call", NULL)),
                    .canonical = tn_strdup(tn_json_str(json, "canonical", NULL))},
        .reason = tn_strdup(tn_json_str(json, "reason", NULL)),
        .confidence = tn_json_double(json, "confidence_score", 0),
    };
    member.ran = member.adapter.expression && tn_json_bool(json, "ran", false);
    member.died = member.adapter.expression && tn_json_bool(json, "died", false);
    tn_group_status_parse(tn_json_str(json, "status", ""), &member.status);
    tn_json_strings(tn_json_get(json, "other_names"), &member.other_names);
    TN_JSON_EACH (name, tn_json_get(json, "fixed_options"))
        for (size_t i = 0; i < operation->option_count; i++)
            if (tn_equal(name->valuestring, operation->options[i].name))
                member.adapter.fixed_options |= 1u << i;
    return member;
}

struct tn_group *tn_group_from_json(const cJSON *json, const struct tn_libraries *libraries,
                                    const struct tn_operation *operation)
{
    struct tn_group *group = TN_NEW(struct tn_group);
    group->key = tn_strdup(tn_json_str(json, "key", ""));
    group->name = tn_strdup(tn_json_str(json, "name", ""));
    group->reason = tn_strdup(tn_json_str(json, "reason", NULL));
    group->operation = operation;
    group->confidence = tn_json_double(json, "confidence_score", 0);
    tn_group_status_parse(tn_json_str(json, "status", ""), &group->status);
    tn_json_strings(tn_json_get(json, "grounds"), &group->grounds);
    TN_JSON_EACH (api, tn_json_get(json, "apis")) {
        const struct tn_library *library =
            tn_libraries_find(libraries, tn_json_str(api, "library", ""));
        if (library)
            TN_PUSH(&group->members, read_member(api, library, operation));
    }
    return group;
}
