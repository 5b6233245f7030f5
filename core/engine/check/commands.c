/* Holding code to laws (docs/protocol.md). */
#include "base/fs.h"
#include "base/output.h"
#include "base/text.h"
#include "check/reports.h"
#include "check/run.h"
#include "engine/batch/targets.h"
#include "engine/claims.h"
#include "findings/finding.h"
#include "flow/report/report.h"
#include "flow/session/requirements.h"

struct inputs {
    struct tn_strvec targets;
    struct tn_laws laws;
    struct tn_baseline baseline;
    struct tn_requirement_list list;
    struct tn_stated_list stated;
    TN_VEC(struct tn_requirement) requirements; /* borrowed from the list */
};

static tn_rc read_requirements(const char *path, struct inputs *inputs, struct tn_err *err)
{
    TN_TRY(tn_requirements_read_file(path, path, &inputs->list, &inputs->stated, err));
    tn_laws_add_stated(&inputs->laws, &inputs->stated, true);
    TN_EACH (struct tn_requirement_entry, entry, &inputs->list)
        for (size_t i = 0; !entry->from_model && i < entry->clauses.len; i++)
            TN_PUSH(&inputs->requirements,
                    (struct tn_requirement){entry->id, entry->clauses.items[i]});
    return TN_OK;
}

static tn_rc read_inputs(const struct tn_request *request, struct inputs *inputs,
                         struct tn_err *err)
{
    const struct tn_config *config = request->config;
    const char *junit = tn_json_str(request->args, "junit", NULL);
    const char *sarif = tn_json_str(request->args, "sarif", NULL);
    TN_TRY(tn_config_require_trust(config, err));
    TN_TRY(tn_output_check(junit, err));
    TN_TRY(tn_output_check(sarif, err));
    if (junit && tn_equal(junit, sarif))
        return tn_fail(err, TN_EINPUT, "--junit and --sarif name the same file");
    TN_TRY(tn_laws_load(&inputs->laws, config, err));
    if (tn_config_str(config, "check.requirements"))
        TN_TRY(read_requirements(tn_config_str(config, "check.requirements"), inputs, err));
    if (tn_json_str(request->args, "law", NULL))
        TN_TRY(tn_laws_choose(&inputs->laws, tn_json_str(request->args, "law", ""), err));
    if (tn_config_str(config, "run.baseline"))
        TN_TRY(tn_baseline_load(&inputs->baseline, tn_config_str(config, "run.baseline"), err));
    return tn_batch_gather(config, request->args, request->host, &inputs->targets, err);
}

/* One module that does not import must not cost a package its check. If none does, that is the
 * error. */
static tn_rc check_all(const struct tn_check_run *run, const struct tn_strvec *targets,
                       struct tn_err *err)
{
    size_t failed = 0;
    for (size_t i = 0; i < targets->len; i++) {
        cJSON *fields = cJSON_CreateObject();
        tn_json_set_str(fields, "target", targets->items[i]);
        tn_json_set_int(fields, "index", (int64_t)i);
        tn_json_set_int(fields, "total", (int64_t)targets->len);
        tn_host_emit_take(run->host, "check.target", fields);
        tn_rc rc = tn_check_module(run, targets->items[i], err);
        if (rc == TN_ECANCEL || rc == TN_EIO || (rc != TN_OK && ++failed == targets->len))
            return rc;
    }
    for (size_t i = 0; targets->len && i < run->requirement_count; i++)
        if (!run->requirement_fitted[i])
            tn_host_warn(run->host, "%s fits none of the targets: %s", run->requirements[i].id,
                         run->requirements[i].clause);
    return TN_OK;
}

static tn_rc write_reports(const struct tn_request *request, const struct tn_laws *laws,
                           const cJSON *result, struct tn_err *err)
{
    const char *junit = tn_json_str(request->args, "junit", NULL);
    const char *sarif = tn_json_str(request->args, "sarif", NULL);
    struct tn_buf text = {0};
    tn_rc rc = TN_OK;
    if (junit) {
        cJSON *tests = tn_check_as_tests(result);
        tn_report_put_junit(&text, tests);
        rc = tn_output_write(junit, text.data, text.len, err);
        cJSON_Delete(tests);
    }
    if (sarif && rc == TN_OK) {
        tn_buf_clear(&text);
        tn_check_put_sarif(&text, result, laws, tn_config_project_root(request->config));
        rc = tn_output_write(sarif, text.data, text.len, err);
    }
    tn_buf_release(&text);
    return rc;
}

static tn_rc check(struct tn_request *request, struct inputs *inputs, cJSON *result,
                   struct tn_err *err)
{
    struct tn_db *db;
    struct tn_claim_asker asker;
    TN_TRY(read_inputs(request, inputs, err));
    TN_TRY(tn_request_db(request, &db, err));
    struct tn_check_run run = {request->config,
                               request->host,
                               db,
                               tn_request_pool(request),
                               &inputs->laws,
                               &inputs->baseline,
                               inputs->requirements.items,
                               inputs->requirements.len,
                               &inputs->stated.definitions,
                               tn_alloc(inputs->requirements.len, sizeof(bool)),
                               tn_json_set_array(result, "findings"),
                               tn_json_set_array(result, "modules"),
                               tn_claim_asker_init(&asker, request, db)};
    tn_rc rc = check_all(&run, &inputs->targets, err);
    free(run.requirement_fitted);
    bool unmet = false;
    TN_JSON_EACH (finding, run.findings)
        unmet |= tn_finding_is_bug(finding) && !tn_json_bool(finding, "accepted", false);
    tn_json_set_int(result, "exit_code", unmet ? TN_EXIT_UNMET : TN_EXIT_DONE);
    if (rc == TN_OK)
        return write_reports(request, &inputs->laws, result, err);
    struct tn_err lesser; /* a report must not be left from an earlier, greener run */
    if (rc != TN_ECANCEL)
        write_reports(request, &inputs->laws, result, &lesser);
    return rc;
}

static tn_rc handle_check(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct inputs inputs = {0};
    tn_rc rc = check(request, &inputs, result, err);
    TN_VEC_RELEASE(&inputs.requirements);
    tn_requirements_release(&inputs.list);
    tn_stated_list_release(&inputs.stated);
    tn_baseline_release(&inputs.baseline);
    tn_laws_release(&inputs.laws);
    tn_strvec_release(&inputs.targets);
    return rc;
}

static tn_rc handle_laws(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_laws laws = {0};
    tn_rc rc = tn_laws_load(&laws, request->config, err);
    cJSON *list = tn_json_set_array(result, "laws");
    TN_EACH (struct tn_law *, law, &laws.all)
        if (tn_laws_find(&laws, (*law)->name) == *law) {
            cJSON *each = tn_json_push_object(list);
            tn_json_set_str(each, "name", (*law)->name);
            tn_json_set_str(each, "family", (*law)->family);
            tn_json_set_str(each, "about", (*law)->about);
        }
    tn_laws_release(&laws);
    return rc;
}

extern const struct tn_command tn_check_commands[];
const struct tn_command tn_check_commands[] = {
    {"check", TN_COMMAND_JOB, handle_check},
    {"laws", TN_COMMAND_QUERY, handle_laws},
    {NULL},
};
