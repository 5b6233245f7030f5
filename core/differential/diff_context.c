#include "differential/diff_context.h"

#include "base/text.h"
#include "exec/sandbox/sandbox.h"

tn_rc tn_diff_context_open(struct tn_diff_context *diff, const struct tn_config *config,
                           struct tn_host *host, struct tn_db *db, struct tn_err *err)
{
    *diff = (struct tn_diff_context){config, host, db, .missing = cJSON_CreateObject()};
    diff->runner = tn_runner_new(config, host);
    TN_TRY(tn_config_require_trust(config, err));
    TN_TRY(tn_libraries_load(&diff->libraries, config, err));
    TN_TRY(tn_catalogue_load(config, &diff->catalogue, err));
    struct tn_yaml *document;
    TN_TRY(tn_yaml_load_embedded("data/stand-ins.yaml", &document, err));
    diff->stand_ins = tn_catalogue_new();
    TN_TRY(tn_catalogue_add_take(diff->stand_ins, document, err));
    return tn_rules_load(config, diff->catalogue, &diff->rules, err);
}

void tn_diff_context_close(struct tn_diff_context *diff)
{
    tn_runner_free(diff->runner);
    tn_rules_free(diff->rules);
    tn_catalogue_free(diff->stand_ins);
    tn_catalogue_free(diff->catalogue);
    cJSON_Delete(diff->missing);
    TN_VEC_RELEASE(&diff->started);
    tn_libraries_release(&diff->libraries);
}

/* In the order of the list, whatever the order of the names. */
static tn_rc choose_libraries(struct tn_diff_context *diff, const char *names, struct tn_err *err)
{
    struct tn_strvec wanted = {0};
    tn_strvec_split(&wanted, names ? names : "", ", ");
    tn_rc rc = names && wanted.len == 0 ? tn_libraries_unknown(&diff->libraries, "", err) : TN_OK;
    for (size_t i = 0; rc == TN_OK && i < wanted.len; i++) {
        const struct tn_library *library = tn_libraries_find(&diff->libraries, wanted.items[i]);
        if (library)
            tn_set_string(&wanted.items[i], library->name);
        else
            rc = tn_libraries_unknown(&diff->libraries, wanted.items[i], err);
    }
    TN_EACH (struct tn_library *, library, &diff->libraries.all) {
        bool named = tn_strvec_has(&wanted, (*library)->name);
        if (!names || named || ((*library)->optional && tn_strvec_has(&wanted, (*library)->like)))
            TN_PUSH(&diff->started, *library);
    }
    tn_strvec_release(&wanted);
    return rc;
}

static void drop_missing(struct tn_diff_context *diff, const struct tn_err *failures)
{
    size_t kept = 0;
    for (size_t i = 0; i < diff->started.len; i++) {
        struct tn_library *library = diff->started.items[i];
        if (failures[i].rc == TN_OK) {
            diff->started.items[kept++] = library;
            continue;
        }
        if (library->optional) {
            tn_host_inform(diff->host, "%s stays on the CPU: %s", library->like, failures[i].text);
            continue;
        }
        tn_json_set_str(diff->missing, library->name, failures[i].text);
        tn_host_warn(diff->host, "skipping %s: %s%s%s", library->name, failures[i].text,
                     *failures[i].hint ? "; " : "", failures[i].hint);
    }
    diff->started.len = kept;
}

tn_rc tn_diff_context_start(struct tn_diff_context *diff, const char *names, struct tn_err *err)
{
    TN_TRY(choose_libraries(diff, names, err));
    tn_sandbox_report_settings(diff->config, diff->host);
    size_t count = diff->started.len;
    struct tn_err *failures = tn_alloc(count, sizeof *failures);
    tn_host_progress(diff->host, "importing", 0, 1, names);
    tn_rc rc = tn_runner_start_all(diff->runner, diff->started.items, count, failures, err);
    tn_host_progress(diff->host, "importing", 1, 1, NULL);
    /* A machine that ran short says nothing of the library, so that is no reason to skip it. */
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        if (failures[i].rc != TN_OK && (count == 1 || failures[i].exhausted)) {
            *err = failures[i];
            rc = err->rc;
        }
    }
    if (rc == TN_OK)
        drop_missing(diff, failures);
    free(failures);
    if (rc != TN_OK || diff->started.len > 0)
        return rc;
    tn_fail(err, TN_EENV, "none of the libraries could be started");
    return tn_err_hint(
        err,
        "make environments with `tenon env create numpy torch jax`, or use --lib-python NAME=PATH");
}

struct tn_group *tn_diff_context_read_group(const struct tn_diff_context *diff, const cJSON *json)
{
    const char *name = tn_json_str(json, "operation", "");
    const struct tn_operation *operation = tn_catalogue_find(diff->stand_ins, name);
    if (!operation)
        operation = tn_catalogue_find(diff->catalogue, name);
    return operation ? tn_group_from_json(json, &diff->libraries, operation) : NULL;
}

void tn_diff_context_forget(struct tn_diff_context *diff, struct tn_library *library)
{
    tn_runner_stop(diff->runner, library);
    tn_libraries_remove(&diff->libraries, library);
}

void tn_diff_context_announce(const struct tn_diff_context *diff, const struct tn_group *group)
{
    cJSON *event = cJSON_CreateObject();
    tn_json_set_take(event, "group", tn_group_to_json(group));
    tn_host_emit_take(diff->host, "group_matched", event);
}
