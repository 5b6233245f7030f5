#include "differential/match/match.h"

#include "base/text.h"
#include "differential/match/mine.h"
#include "differential/match/validate.h"
#include "store/groups.h"

#include <inttypes.h>
#include <regex.h>

struct selection {
    bool all;
    regex_t regex;
};

static tn_rc selection_init(struct selection *selection, const char *only, struct tn_err *err)
{
    selection->all = tn_is_empty(only);
    int code = selection->all ? 0 : regcomp(&selection->regex, only, REG_EXTENDED | REG_NOSUB);
    if (code == 0)
        return TN_OK;
    char reason[128];
    regerror(code, &selection->regex, reason, sizeof reason);
    tn_fail(err, TN_EINPUT, "--only '%s' is not a regular expression: %s", only, reason);
    return tn_err_hint(err, "it takes a POSIX extended one, such as '^(i0|gamma)$|linalg'");
}

static void selection_release(struct selection *selection)
{
    if (!selection->all)
        regfree(&selection->regex);
}

static bool selects(const struct selection *selection, const char *text)
{
    return selection->all || (text && regexec(&selection->regex, text, 0, NULL, 0) == 0);
}

static bool selects_any(const struct selection *selection, const struct tn_strvec *texts)
{
    bool found = false;
    for (size_t i = 0; !found && i < texts->len; i++)
        found = selects(selection, texts->items[i]);
    return found;
}

static bool selects_candidate(const struct selection *selection,
                              const struct tn_candidate *candidate)
{
    bool found = selects(selection, candidate->name) ||
                 (candidate->operation && selects_any(selection, &candidate->operation->aliases));
    TN_EACH (const struct tn_api *const, api, &candidate->apis)
        found = found || selects(selection, (*api)->path) ||
                selects_any(selection, &(*api)->other_names);
    return found;
}

tn_rc tn_groups_filter(cJSON *groups, const char *only, const char *libraries, struct tn_err *err)
{
    struct selection selection;
    TN_TRY(selection_init(&selection, only, err));
    struct tn_strvec names = {0};
    tn_strvec_split(&names, libraries ? libraries : "", ", ");
    for (cJSON *group = tn_json_first(groups), *next; group; group = next) {
        next = group->next;
        bool named = selects(&selection, tn_json_str(group, "name", NULL)),
             present = names.len == 0;
        TN_JSON_EACH (api, tn_json_get(group, "apis")) {
            named = named || selects(&selection, tn_json_str(api, "api", NULL));
            TN_JSON_EACH (name, tn_json_get(api, "other_names"))
                named = named || selects(&selection, name->valuestring);
            present = present || tn_strvec_has(&names, tn_json_str(api, "library", ""));
        }
        if (!named || !present)
            cJSON_Delete(cJSON_DetachItemViaPointer(groups, group));
    }
    tn_strvec_release(&names);
    selection_release(&selection);
    return TN_OK;
}

tn_rc tn_apis_select(const struct tn_apis *apis, const char *only, cJSON *out, struct tn_err *err)
{
    struct selection selection;
    TN_TRY(selection_init(&selection, only, err));
    TN_EACH (struct tn_api *const, api, &apis->all) {
        if (!selects(&selection, (*api)->name) && !selects(&selection, (*api)->path) &&
            !selects_any(&selection, &(*api)->other_names))
            continue;
        cJSON *json = tn_api_to_json(*api);
        tn_json_set_str(json, "library", (*api)->library->name);
        cJSON_AddItemToArray(out, json);
    }
    selection_release(&selection);
    return TN_OK;
}

static const struct tn_strategy *find_strategy(const char *name)
{
    const struct tn_strategy *strategy = tn_strategies;
    while (name && strategy->name && !tn_equal(strategy->name, name))
        strategy++;
    return strategy->name ? strategy : NULL;
}

tn_rc tn_match_options_check(const struct tn_match_options *options, struct tn_err *err)
{
    if (!find_strategy(options->strategy))
        return tn_fail(err, TN_EINPUT, "there is no strategy '%s'", options->strategy);
    struct selection selection;
    TN_TRY(selection_init(&selection, options->only, err));
    selection_release(&selection);
    return TN_OK;
}

static tn_rc group_of(struct tn_diff_context *diff, const char *slot,
                      const struct tn_candidate *candidate, const struct tn_strategy *strategy,
                      struct tn_group **group, struct tn_err *err)
{
    char *stamp = tn_format("%016" PRIx64, tn_validation_digest(diff, candidate, strategy));
    cJSON *json = NULL;
    tn_rc rc = tn_store_group_get(diff->db, slot, stamp, &json, err);
    *group = json ? tn_diff_context_read_group(diff, json) : NULL;
    cJSON_Delete(json);
    if (rc == TN_OK && !*group &&
        (rc = tn_validate(diff, candidate, strategy, group, err)) == TN_OK) {
        json = tn_group_to_json(*group);
        rc = tn_store_group_put(diff->db, slot, stamp, json, err);
        cJSON_Delete(json);
        if (rc == TN_OK)
            tn_diff_context_announce(diff, *group);
    }
    free(stamp);
    return rc;
}

static void summarise(const struct tn_groups *groups, cJSON *summary)
{
    static const char *const bands[] = {"high", "medium", "low"};
    struct tn_map callables = {0}; /* one that does two operations is counted once */
    int64_t shared = 0, names = 0, alone = 0, statuses[TN_GROUP_STATUS_COUNT] = {0};
    int64_t confidence[TN_COUNT(bands)] = {0};
    TN_EACH (struct tn_group *const, it, &groups->all) {
        const struct tn_group *group = *it;
        size_t libraries = tn_group_libraries_run(group);
        statuses[group->status]++;
        alone += libraries == 1 && tn_operation_has_referee(group->operation);
        if (libraries < 2)
            continue;
        shared++;
        for (size_t i = 0; i < TN_COUNT(bands); i++)
            confidence[i] += tn_equal(bands[i], tn_confidence_band(group->confidence));
        TN_EACH (struct tn_member, member, &group->members) {
            char *id = tn_format("%s %s", member->adapter.library->name, member->adapter.api);
            if (member->ran && !tn_map_put(&callables, id, member))
                names += 1 + (int64_t)member->other_names.len;
            free(id);
        }
    }
    tn_json_set_int(summary, "groups", shared);
    tn_json_set_int(summary, "apis_in_groups", (int64_t)callables.len);
    tn_json_set_int(summary, "names_in_groups", names);
    tn_json_set_int(summary, "referee_only_groups", alone);
    cJSON *counts = tn_json_set_object(summary, "status");
    for (int status = 0; status < TN_GROUP_STATUS_COUNT; status++)
        tn_json_set_int(counts, tn_group_status_name(status), statuses[status]);
    counts = tn_json_set_object(summary, "confidence");
    for (size_t i = 0; i < TN_COUNT(bands); i++)
        tn_json_set_int(counts, bands[i], confidence[i]);
    tn_map_release(&callables, NULL);
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(struct tn_group *const *)a)->key, (*(struct tn_group *const *)b)->key);
}

static tn_rc choose_slots(const struct tn_map *candidates, const char *only,
                          struct tn_strvec *slots, struct tn_err *err)
{
    struct selection selection;
    TN_TRY(selection_init(&selection, only, err));
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tn_candidate *candidate = candidates->entries[i].value;
        if (tn_candidate_is_testable(candidate) && selects_candidate(&selection, candidate))
            tn_strvec_push(slots, candidates->entries[i].key);
    }
    selection_release(&selection);
    tn_strvec_sort(slots);
    if (slots->len > 0 || selection.all)
        return TN_OK;
    tn_fail(err, TN_EINPUT,
            "--only '%s' matches no operation that these libraries can be tested on", only);
    return tn_err_hint(
        err, "`tenon diff groups` lists the groups; `tenon diff pair` compares any two callables");
}

tn_rc tn_match(struct tn_diff_context *diff, const struct tn_match_options *options,
               struct tn_groups *groups, cJSON *summary, struct tn_err *err)
{
    TN_TRY(tn_match_options_check(options, err));
    const struct tn_strategy *strategy = find_strategy(options->strategy);
    struct tn_apis apis = {0};
    struct tn_map candidates = {0};
    struct tn_strvec slots = {0};
    tn_rc rc = tn_mine(diff, &apis, summary, err);
    tn_candidates_gather(diff->catalogue, diff->rules, &apis, strategy->splits_by_arity,
                         &candidates);
    if (rc == TN_OK)
        rc = choose_slots(&candidates, options->only, &slots, err);
    for (size_t i = 0; rc == TN_OK && i < slots.len; i++) {
        const struct tn_candidate *candidate = tn_map_get(&candidates, slots.items[i]);
        struct tn_group *group = NULL;
        tn_host_progress(diff->host, "matching", (double)i, (double)slots.len, candidate->name);
        rc = group_of(diff, slots.items[i], candidate, strategy, &group, err);
        if (group)
            TN_PUSH(&groups->all, group);
        if (rc == TN_OK)
            rc = tn_host_checkin(diff->host, err);
    }
    if (rc == TN_OK) {
        tn_host_progress(diff->host, "matching", (double)slots.len, (double)slots.len, NULL);
        rc = tn_store_groups_publish(diff->db, &slots, tn_is_empty(options->only), err);
    }
    TN_SORT(&groups->all, by_key);
    tn_json_set_str(summary, "strategy", strategy->name);
    summarise(groups, summary);
    tn_strvec_release(&slots);
    tn_map_release(&candidates, tn_candidate_free);
    tn_apis_release(&apis);
    return rc;
}
