#include "differential/diff_context.h"

#include "base/text.h"

tn_rc tn_lab_open(struct tn_lab *lab, const struct tn_config *config, struct tn_host *host,
                  struct tn_db *db, struct tn_err *err)
{
    *lab = (struct tn_lab){config, host, db, .missing = cJSON_CreateObject()};
    lab->runner = tn_runner_new(config, host);
    TN_TRY(tn_config_require_trust(config, err));
    TN_TRY(tn_libraries_load(&lab->libraries, config, err));
    TN_TRY(tn_catalogue_load(config, &lab->catalogue, err));
    struct tn_yaml *document;
    TN_TRY(tn_yaml_load_embedded("data/stand-ins.yaml", &document, err));
    lab->stand_ins = tn_catalogue_new();
    TN_TRY(tn_catalogue_add_take(lab->stand_ins, document, err));
    return tn_rules_load(config, lab->catalogue, &lab->rules, err);
}

void tn_lab_close(struct tn_lab *lab)
{
    tn_runner_free(lab->runner);
    tn_rules_free(lab->rules);
    tn_catalogue_free(lab->stand_ins);
    tn_catalogue_free(lab->catalogue);
    cJSON_Delete(lab->missing);
    TN_VEC_RELEASE(&lab->started);
    tn_libraries_release(&lab->libraries);
}

/* In the order of the list, whatever the order of the names. */
static tn_rc choose_libraries(struct tn_lab *lab, const char *names, struct tn_err *err)
{
    struct tn_strvec wanted = {0};
    tn_strvec_split(&wanted, names ? names : "", ", ");
    tn_rc rc = names && wanted.len == 0 ? tn_libraries_unknown(&lab->libraries, "", err) : TN_OK;
    for (size_t i = 0; rc == TN_OK && i < wanted.len; i++) {
        const struct tn_library *library = tn_libraries_find(&lab->libraries, wanted.items[i]);
        if (library)
            tn_set_string(&wanted.items[i], library->name);
        else
            rc = tn_libraries_unknown(&lab->libraries, wanted.items[i], err);
    }
    TN_EACH (struct tn_library *, library, &lab->libraries.all)
        if (!names || tn_strvec_has(&wanted, (*library)->name))
            TN_PUSH(&lab->started, *library);
    tn_strvec_release(&wanted);
    return rc;
}

static void drop_missing(struct tn_lab *lab, const struct tn_err *failures)
{
    size_t kept = 0;
    for (size_t i = 0; i < lab->started.len; i++) {
        struct tn_library *library = lab->started.items[i];
        if (failures[i].rc == TN_OK) {
            lab->started.items[kept++] = library;
            continue;
        }
        tn_json_set_str(lab->missing, library->name, failures[i].text);
        tn_host_warn(lab->host, "skipping %s: %s%s%s", library->name, failures[i].text,
                     *failures[i].hint ? "; " : "", failures[i].hint);
    }
    lab->started.len = kept;
}

tn_rc tn_lab_start(struct tn_lab *lab, const char *names, struct tn_err *err)
{
    TN_TRY(choose_libraries(lab, names, err));
    size_t count = lab->started.len;
    struct tn_err *failures = tn_alloc(count, sizeof *failures);
    tn_host_progress(lab->host, "importing", 0, 1, names);
    tn_rc rc = tn_runner_start_all(lab->runner, lab->started.items, count, failures, err);
    tn_host_progress(lab->host, "importing", 1, 1, NULL);
    /* A machine that ran short says nothing of the library, so that is no reason to skip it. */
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        if (failures[i].rc != TN_OK && (count == 1 || failures[i].exhausted)) {
            *err = failures[i];
            rc = err->rc;
        }
    }
    if (rc == TN_OK)
        drop_missing(lab, failures);
    free(failures);
    if (rc != TN_OK || lab->started.len > 0)
        return rc;
    tn_fail(err, TN_EENV, "none of the libraries could be started");
    return tn_err_hint(
        err,
        "make environments with `tenon env create numpy torch jax`, or use --lib-python NAME=PATH");
}

struct tn_group *tn_lab_read_group(const struct tn_lab *lab, const cJSON *json)
{
    const char *name = tn_json_str(json, "operation", "");
    const struct tn_operation *operation = tn_catalogue_find(lab->stand_ins, name);
    if (!operation)
        operation = tn_catalogue_find(lab->catalogue, name);
    return operation ? tn_group_from_json(json, &lab->libraries, operation) : NULL;
}

void tn_lab_forget(struct tn_lab *lab, struct tn_library *library)
{
    tn_runner_stop(lab->runner, library);
    tn_libraries_remove(&lab->libraries, library);
}

void tn_lab_announce(const struct tn_lab *lab, const struct tn_group *group)
{
    cJSON *event = cJSON_CreateObject();
    tn_json_set_take(event, "group", tn_group_to_json(group));
    tn_host_emit_take(lab->host, "group_matched", event);
}
