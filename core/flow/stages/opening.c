#include "flow/stages/opening.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/session/steer.h"
#include "store/sessions.h"

/* The target as it can be named from any working folder. */
static char *lasting_spec(const char *spec)
{
    char *path = tn_target_path_of(spec);
    if (!path)
        return tn_strdup(spec);
    const char *colon = strrchr(spec, ':');
    char *absolute = tn_path_absolute(path);
    char *lasting = tn_format("%s%s", absolute, colon && !tn_fs_exists(spec) ? colon : "");
    free(absolute);
    free(path);
    return lasting;
}

static tn_rc resolve(struct tn_flow *flow, const char *spec, const char *out, struct tn_err *err)
{
    struct tn_target_options options = {
        .project_root = tn_config_project_root(flow->config),
        .out = out,
        .whole_package = flow->session ? tn_json_bool(flow->session->options, "integration", false)
                                       : flow->options->integration,
        .test_file_template = tn_config_str(flow->config, "project.test_file_template")};
    tn_target_free(flow->target);
    flow->target = NULL;
    TN_TRY(tn_config_require_trust(flow->config, err));
    return tn_target_resolve(spec, &options, flow->config, &flow->host, &flow->target, err);
}

static char *key_of(const struct tn_target *target)
{
    if (target->whole_package)
        return tn_format("%s --integration",
                         target->source_file ? target->source_file : target->module);
    if (target->source_file)
        return tn_format("%s:%s", target->source_file, target->focus ? target->focus : "");
    return tn_format("%s%s%s", target->module, target->focus ? "." : "",
                     target->focus ? target->focus : "");
}

bool tn_session_source_changed(const struct tn_session *session)
{
    return tn_changed_source(session->state, tn_json_str(session->options, "source_file", NULL),
                             tn_json_str(session->options, "project_root", "/")) != NULL;
}

static tn_rc choose_generator(const struct tn_flow *flow, cJSON *options, struct tn_err *err)
{
    const char *generator = tn_config_str(flow->config, "run.generator");
    bool has_model = tn_json_str(options, "replay", NULL) || tn_agent_configured(flow->config);
    if (flow->target && flow->target->whole_package) {
        if (!tn_equal(generator, "auto") && !tn_equal(generator, "search"))
            return tn_fail(err, TN_EINPUT,
                           "--integration works with no model, so it has no generator '%s'",
                           generator);
        generator = "search";
    }
    if (tn_equal(generator, "auto"))
        generator = tn_json_str(options, "generator", has_model ? "hybrid" : "search");
    bool needs_model = !tn_equal(generator, "search");
    if (needs_model && !has_model) {
        tn_fail(err, TN_EINPUT, "the generator '%s' needs a model, and none is named", generator);
        return tn_err_hint(err, "set TENON_MODEL or api.model, or give --generator search");
    }
    char *chosen = tn_strdup(generator);
    tn_json_set_str(options, "generator", chosen);
    free(chosen);
    tn_json_set_str(options, "model",
                    needs_model ? tn_config_str(flow->config, "api.model") : NULL);
    return TN_OK;
}

static tn_rc choose_stops(const struct tn_config *config, cJSON *options, struct tn_err *err)
{
    struct tn_strvec names = {0};
    tn_config_list(config, "run.stops", &names);
    cJSON *stops = tn_json_set_array(options, "stops");
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < names.len && rc == TN_OK; i++) {
        enum tn_checkpoint checkpoint;
        if ((rc = tn_checkpoint_parse(names.items[i], &checkpoint, err)) == TN_OK)
            tn_names_add(stops, tn_checkpoint_name(checkpoint));
    }
    tn_strvec_release(&names);
    return rc == TN_OK ? rc : tn_err_wrap(err, "run.stops");
}

/* What this invocation adds to a session's options, be it the first or a later one. */
static tn_rc settle_options(struct tn_flow *flow, cJSON *options, struct tn_err *err)
{
    const struct tn_flow_options *given = flow->options;
    const char *const paths[][2] = {
        {"out", given->out}, {"junit", given->junit}, {"cobertura", given->cobertura}};
    for (size_t i = 0; i < TN_COUNT(paths); i++) {
        if (paths[i][1])
            tn_json_set_str(options, paths[i][0], paths[i][1]);
    }
    TN_TRY(tn_output_check(tn_json_str(options, "junit", NULL), err));
    TN_TRY(tn_output_check(tn_json_str(options, "cobertura", NULL), err));
    if (given->junit && tn_equal(given->junit, given->cobertura))
        return tn_fail(err, TN_EINPUT, "--junit and --cobertura name the same file");
    tn_json_set_str(options, "mode", given->interactive ? "interactive" : "full-auto");
    tn_json_set_int(options, "epochs", tn_config_int(flow->config, "run.epoch"));
    TN_TRY(tn_flow_load_baseline(flow, err));
    if (!tn_json_get(options, "stops") || tn_json_get(given->settings, "run.stops"))
        return choose_stops(flow->config, options, err);
    return TN_OK;
}

/* A session keeps its flags, under those of this invocation. Leaving the sandbox is asked for
 * anew each time, and a key is never stored. */
static tn_rc inherit_settings(struct tn_flow *flow, const cJSON *earlier, cJSON *options,
                              struct tn_err *err)
{
    cJSON *flags = earlier ? cJSON_Duplicate(earlier, true) : cJSON_CreateObject();
    TN_JSON_EACH (flag, flow->options->settings)
        tn_json_set_copy(flags, flag->string, flag);
    if (!tn_json_get(flags, "project.root"))
        tn_json_set_str(flags, "project.root", tn_config_project_root(flow->config));
    tn_rc rc = TN_OK;
    if (earlier && (rc = tn_config_load(flags, NULL, &flow->own_config, err)) == TN_OK)
        flow->config = flow->own_config;

    const char *const absolute[][2] = {
        {"project.root", tn_config_project_root(flow->config)},
        {"workspace", tn_config_workspace(flow->config)},
        {"run.baseline", tn_config_str(flow->config, "run.baseline")},
        {"python", tn_config_str(flow->config, "python")}};
    for (size_t i = 0; i < TN_COUNT(absolute); i++) {
        if (tn_json_get(flags, absolute[i][0]))
            tn_json_set_str(flags, absolute[i][0], absolute[i][1]);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(flags, "sandbox.level");
    cJSON_DeleteItemFromObjectCaseSensitive(flags, "api.api_key");
    tn_json_set_take(options, "settings", flags);
    return rc;
}

static tn_rc copy_replayed(struct tn_flow *flow, struct tn_db *db, cJSON *options,
                           struct tn_err *err)
{
    struct tn_session *replayed = NULL;
    TN_TRY(tn_session_open(db, flow->options->replay, &replayed, err));
    tn_session_follow_project(replayed, tn_config_project_root(flow->config));
    tn_json_set_str(options, "replay", tn_json_str(replayed->options, "replay", replayed->id));
    tn_json_set_copy(options, "generator", tn_json_get(replayed->options, "generator"));
    tn_rc rc = inherit_settings(flow, tn_json_get(replayed->options, "settings"), options, err);
    tn_session_free(replayed);
    return rc;
}

static void describe_subject(const struct tn_flow *flow, cJSON *options)
{
    const struct tn_sandbox_spec *spec = tn_subject_spec(flow->subject);
    tn_json_set_str(options, "source_file", flow->target->source_file);
    tn_json_set_str(options, "test_file", flow->target->to_stdout ? "-" : flow->target->test_file);
    tn_json_set_str(options, "project_root", flow->target->project_root);
    tn_json_set_str(options, "workspace", tn_db_workspace(flow->session->db));
    tn_json_set_str(options, "focus", flow->target->focus);
    tn_json_set_str(options, "python", spec->python);
    tn_json_set_str(options, "containment", tn_containment_name(spec->level));
    tn_json_set_bool(options, "set_up", true);
}

static void warn_of_early_import(struct tn_flow *flow)
{
    char *importer = tn_target_early_importer(flow->target);
    if (importer)
        tn_host_warn(
            &flow->host,
            "%s imports a package that is not installed, so pytest can run no test in that "
            "folder; install it with `pip install -e .`",
            tn_path_relative(importer, flow->target->project_root));
    else if (flow->target->moved_for)
        tn_host_warn(&flow->host,
                     "%s imports a package that is not installed, so the suite goes to %s, where "
                     "pytest can load it",
                     tn_path_relative(flow->target->moved_for, flow->target->project_root),
                     tn_path_relative(flow->target->test_file, flow->target->project_root));
    free(importer);
}

static tn_rc begin(struct tn_flow *flow, struct tn_db *db, const char *key, struct tn_err *err)
{
    const struct tn_flow_options *given = flow->options;
    double began = tn_now();
    cJSON *options = cJSON_CreateObject();
    tn_rc rc = given->replay ? copy_replayed(flow, db, options, err)
                             : inherit_settings(flow, NULL, options, err);
    if (rc == TN_OK)
        rc = settle_options(flow, options, err);
    if (rc == TN_OK)
        rc = choose_generator(flow, options, err);
    if (rc == TN_OK)
        rc = tn_flow_load_subject(flow, err);
    if (rc == TN_OK && given->integration &&
        (flow->target->focus || !tn_ends_with(flow->target->source_file, "/__init__.py"))) {
        tn_fail(err, TN_EINPUT, "--integration needs a package, and %s is none", given->target);
        rc = tn_err_hint(err, "name a folder that has an __init__.py, or its dotted name");
    }
    if (rc == TN_OK)
        rc = tn_session_create(db, given->target, key, &flow->session, err);
    if (rc != TN_OK) {
        cJSON_Delete(options);
        return rc;
    }
    warn_of_early_import(flow);
    char *spec = lasting_spec(given->target);
    tn_json_set_str(options, "spec", spec);
    free(spec);
    tn_json_set_bool(options, "extend", given->extend);
    if (given->integration)
        tn_json_set_bool(options, "integration", true);
    tn_json_set_double(options, "seconds", tn_now() - began);
    describe_subject(flow, options);
    cJSON_Delete(flow->session->options);
    flow->session->options = options;

    struct tn_change first = {.stage = TN_STAGE_COUNT, .author = "supervisor", .action = "start"};
    tn_change_explain(&first, "generator %s, contained by %s",
                      tn_json_str(options, "generator", ""),
                      tn_json_str(options, "containment", ""));
    tn_change_go(&first, TN_STAGE_UNDERSTAND, TN_CHECKPOINT_NONE);
    tn_flow_record_source(flow, &first);
    if ((rc = tn_flow_start_from_file(flow, &first, err)) == TN_OK)
        rc = tn_session_commit(flow->session, &first, err);
    tn_change_release(&first);
    return rc;
}

static tn_rc continue_session(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    TN_TRY(tn_session_lock(session, err));
    tn_session_follow_project(session, tn_config_project_root(flow->config));
    cJSON *options = session->options;
    TN_TRY(inherit_settings(flow, tn_json_get(options, "settings"), options, err));
    TN_TRY(settle_options(flow, options, err));
    if (!tn_state_finished(session->state))
        TN_TRY(choose_generator(flow, options, err));
    return resolve(flow, tn_json_str(options, "spec", session->target),
                   tn_json_str(options, "out", NULL), err);
}

/* The newest one that is unfinished and free, else the newest. */
static tn_rc open_latest(struct tn_flow *flow, struct tn_db *db, struct tn_err *err)
{
    cJSON *rows = NULL;
    TN_TRY(tn_store_sessions(db, "", &rows, err));
    const char *id = NULL;
    for (const cJSON *row = tn_json_first(rows); row && !id; row = row->next) {
        if (tn_equal(tn_json_str(tn_json_get(row, "summary"), "status", NULL), "interrupted") &&
            !tn_session_is_locked(db, tn_json_str(row, "id", "")))
            id = tn_json_str(row, "id", NULL);
    }
    tn_rc rc = tn_session_open(db, id, &flow->session, err);
    cJSON_Delete(rows);
    return rc;
}

/* Leaves flow->session NULL if the target has none, or only one that is finished and out of date.
 */
static tn_rc open_latest_of(struct tn_flow *flow, struct tn_db *db, const char *key,
                            struct tn_err *err)
{
    cJSON *rows = NULL;
    TN_TRY(tn_store_sessions_of(db, key, &rows, err));
    const char *id = tn_json_str(tn_json_first(rows), "id", NULL);
    tn_rc rc = id ? tn_session_open(db, id, &flow->session, err) : TN_OK;
    cJSON_Delete(rows);
    if (flow->session && tn_state_finished(flow->session->state) &&
        tn_session_source_changed(flow->session)) {
        tn_host_inform(&flow->host, "the source has changed since session %s; starting anew",
                       flow->session->id);
        tn_session_free(flow->session);
        flow->session = NULL;
    }
    return rc;
}

tn_rc tn_flow_open(struct tn_flow *flow, struct tn_db *db, struct tn_err *err)
{
    const struct tn_flow_options *given = flow->options;
    if (!given->target) {
        TN_TRY(given->session ? tn_session_open(db, given->session, &flow->session, err)
                              : open_latest(flow, db, err));
        return continue_session(flow, err);
    }
    TN_TRY(resolve(flow, given->target, given->out, err));
    char *key = key_of(flow->target);
    tn_rc rc = given->resume ? open_latest_of(flow, db, key, err) : TN_OK;
    if (rc == TN_OK)
        rc = flow->session ? continue_session(flow, err) : begin(flow, db, key, err);
    free(key);
    return rc;
}

tn_rc tn_flow_take_up(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    if (flow->subject)
        return TN_OK;
    TN_TRY(tn_flow_load_subject(flow, err));
    TN_TRY(tn_flow_load_facts(flow, err));
    describe_subject(flow, session->options);
    TN_TRY(tn_store_session_event_add(session->db, session->id, "resumed",
                                      tn_stage_name(tn_state_stage(session->state)), err));
    TN_TRY(tn_steer_take_edited_files(session, err));
    session->disturbed = false;
    return tn_session_mirror(session, err);
}
