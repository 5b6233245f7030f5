#include "differential/match/mine.h"

#include "base/map.h"
#include "base/text.h"
#include "store/groups.h"

#include <inttypes.h>

/* A function that one library merely takes from another would be compared with itself. */
static bool is_borrowed(const struct tn_diff_context *diff, const struct tn_library *library,
                        const cJSON *facts)
{
    const char *home = tn_json_str(facts, "home", "");
    return !tn_starts_with(library->module, home) && tn_libraries_owner(&diff->libraries, home);
}

static tn_rc mine_namespace(struct tn_diff_context *diff, const struct tn_library *library,
                            const struct tn_namespace *space, struct tn_map *by_identity,
                            struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *result = NULL;
    tn_json_set_str(request, "op", "differential.mining.namespace");
    tn_json_set_str(request, "path", space->path);
    tn_json_set_strings(request, "methods", &space->methods);
    tn_json_set_strings(request, "classes", &space->classes);
    tn_rc rc = tn_runner_ask(diff->runner, library, request, &result, err);
    cJSON_Delete(request);
    if (rc == TN_EWORKER) {
        tn_host_warn(diff->host, "skipping %s: %s", space->path, err->text);
        return TN_OK;
    }
    TN_JSON_EACH (facts, tn_json_get(result, "apis")) {
        const char *identity = tn_json_str(facts, "identity", "");
        struct tn_api *same = tn_map_get(by_identity, identity);
        struct tn_api *api =
            is_borrowed(diff, library, facts) ? NULL : tn_api_from_facts(facts, library, space);
        if (api && same) {
            tn_strvec_push(&same->other_names, api->path);
            tn_api_free(api);
        } else if (api) {
            tn_map_put(by_identity, identity, api);
        }
    }
    cJSON_Delete(result);
    return rc;
}

static tn_rc mine_library(struct tn_diff_context *diff, const struct tn_library *library,
                          cJSON *apis, struct tn_err *err)
{
    struct tn_map by_identity = {0};
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < library->namespaces.len; i++)
        rc = mine_namespace(diff, library, &library->namespaces.items[i], &by_identity, err);
    for (size_t i = 0; i < by_identity.len; i++) {
        cJSON_AddItemToArray(apis, tn_api_to_json(by_identity.entries[i].value));
        tn_api_free(by_identity.entries[i].value);
    }
    tn_map_release(&by_identity, NULL);
    return rc;
}

static tn_rc load_or_mine(struct tn_diff_context *diff, const struct tn_library *library,
                          cJSON **apis, bool *cached, struct tn_err *err)
{
    char *stamp = tn_format("%s/%s/%016" PRIx64, PACKAGE_VERSION, library->version,
                            library->digest ^ library->source);
    tn_rc rc = tn_store_mined_get(diff->db, library->name, stamp, apis, err);
    *cached = *apis != NULL;
    if (rc == TN_OK && !*cached) {
        *apis = cJSON_CreateArray();
        rc = mine_library(diff, library, *apis, err);
        if (rc == TN_OK)
            rc = tn_store_mined_put(diff->db, library->name, library->version, stamp, *apis, err);
    }
    free(stamp);
    return rc;
}

tn_rc tn_mine(struct tn_diff_context *diff, struct tn_apis *apis, cJSON *summary,
              struct tn_err *err)
{
    cJSON *libraries = tn_json_set_object(summary, "libraries");
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < diff->started.len; i++) {
        const struct tn_library *library = diff->started.items[i];
        tn_host_progress(diff->host, "mining", (double)i, (double)diff->started.len, library->name);
        cJSON *stored = NULL;
        bool cached = false;
        size_t before = apis->all.len, names = 0;
        rc = load_or_mine(diff, library, &stored, &cached, err);
        TN_JSON_EACH (json, stored) {
            struct tn_api *api = tn_api_from_json(json, library);
            if (api)
                TN_PUSH(&apis->all, api);
            names += api ? 1 + api->other_names.len : 0;
        }
        cJSON_Delete(stored);
        cJSON *entry = tn_json_set_object(libraries, library->name);
        tn_json_set_str(entry, "version", library->version);
        tn_json_set_int(entry, "raw_apis", (int64_t)(apis->all.len - before));
        tn_json_set_int(entry, "names", (int64_t)names);
        tn_json_set_str(entry, "python", tn_runner_python(diff->runner, library));
        tn_json_set_bool(entry, "cached", cached);
    }
    tn_host_progress(diff->host, "mining", (double)diff->started.len, (double)diff->started.len,
                     NULL);
    tn_json_set_int(summary, "raw_apis", (int64_t)apis->all.len);
    tn_json_set_copy(summary, "missing", diff->missing);
    return rc;
}

tn_rc tn_mine_one(struct tn_diff_context *diff, const struct tn_library *library, const char *path,
                  struct tn_api **out, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *facts = NULL;
    tn_json_set_str(request, "op", "differential.mining.one");
    tn_json_set_str(request, "path", path);
    tn_rc rc = tn_runner_ask(diff->runner, library, request, &facts, err);
    cJSON_Delete(request);
    if (rc == TN_OK && !(*out = tn_api_from_facts(facts, library, NULL)))
        rc = tn_fail(err, TN_EINPUT, "it is not a dotted Python name");
    cJSON_Delete(facts);
    if (rc == TN_EWORKER)
        err->rc = TN_EINPUT;
    return rc == TN_OK ? rc : tn_err_wrap(err, "cannot use %s", path);
}
