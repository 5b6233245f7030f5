/* Runs, and the commands that read and steer sessions (docs/protocol.md). */
#include "base/text.h"
#include "engine/request.h"
#include "flow/report/report.h"
#include "flow/session/modules.h"
#include "flow/session/regressions.h"
#include "flow/session/targets.h"
#include "flow/session/view.h"
#include "flow/stages/run.h"
#include "store/sessions.h"

static const char LIVE_SESSION[] = "session";

static void publish(void *request, struct tn_session *session)
{
    tn_request_publish(request, LIVE_SESSION, session);
}

/* Asking for a session must not leave a new, empty workspace behind. */
static tn_rc existing_db(struct tn_request *request, struct tn_db **db, struct tn_err *err)
{
    const char *workspace = tn_config_workspace(request->config);
    if (tn_db_exists(workspace))
        return tn_request_db(request, db, err);
    tn_fail(err, TN_EINPUT, "there is no session in %s", workspace);
    return tn_err_hint(err, "start one with `tenon run TARGET`, or give --workspace");
}

static tn_rc start(struct tn_request *request, struct tn_db *db, cJSON *result, struct tn_err *err)
{
    const char *mode =
        tn_json_str(request->args, "mode", tn_config_str(request->config, "run.mode"));
    struct tn_flow_options options = {.interactive = !tn_equal(mode, "full-auto"),
                                      .settings = request->settings,
                                      .publish = publish,
                                      .context = request};
    tn_flow_options_read(&options, request->args);
    return tn_flow_run(request->config, db, request->host, &options, result, err);
}

static tn_rc run(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_db *db = NULL;
    if (tn_is_empty(tn_json_str(request->args, "target", NULL))) {
        tn_fail(err, TN_EINPUT, "no target was given");
        return tn_err_hint(err, "name a Python file or module: tenon run calculator.py");
    }
    TN_TRY(tn_request_db(request, &db, err));
    return start(request, db, result, err);
}

static tn_rc resume(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_db *db = NULL;
    TN_TRY(existing_db(request, &db, err));
    return start(request, db, result, err);
}

static tn_rc list_sessions(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    cJSON *sessions = tn_json_set_array(result, "sessions");
    struct tn_db *db = NULL;
    cJSON *rows = NULL;
    if (!tn_db_exists(tn_config_workspace(request->config)))
        return TN_OK;
    TN_TRY(tn_request_db(request, &db, err));
    TN_TRY(tn_store_sessions(db, "", &rows, err));
    TN_JSON_EACH (row, rows) {
        cJSON *summary = cJSON_DetachItemFromObjectCaseSensitive(row, "summary");
        if (!summary)
            continue;
        bool live = tn_equal(tn_json_str(summary, "status", NULL), "interrupted") &&
                    tn_session_is_locked(db, tn_json_str(row, "id", ""));
        if (live)
            tn_json_set_str(summary, "status", "running");
        tn_json_set_bool(summary, "live", live);
        tn_json_set_copy(summary, "created", tn_json_get(row, "created"));
        tn_json_set_copy(summary, "updated", tn_json_get(row, "updated"));
        cJSON_AddItemToArray(sessions, summary);
    }
    cJSON_Delete(rows);
    return TN_OK;
}

static tn_rc remove_session(struct tn_db *db, const char *id, struct tn_err *err)
{
    struct tn_session *session = NULL;
    TN_TRY(tn_session_open(db, id, &session, err));
    tn_rc rc = tn_session_lock(session, err);
    if (rc == TN_OK)
        rc = tn_session_remove(session, err);
    tn_session_free(session);
    return rc;
}

static tn_rc clear_sessions(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    const char *id = tn_json_str(request->args, "session", NULL);
    struct tn_db *db = NULL;
    tn_json_set_int(result, "removed", 0);
    if (!tn_is_empty(id)) {
        TN_TRY(existing_db(request, &db, err));
        TN_TRY(remove_session(db, id, err));
        tn_json_set_int(result, "removed", 1);
        return TN_OK;
    }
    if (!tn_json_bool(request->args, "all", false))
        return tn_fail(err, TN_EINPUT, "name the session to remove, or ask for all");
    if (!tn_db_exists(tn_config_workspace(request->config)))
        return TN_OK;
    cJSON *rows = NULL;
    TN_TRY(tn_request_db(request, &db, err));
    tn_rc rc = tn_store_sessions(db, "", &rows, err);
    for (const cJSON *row = tn_json_first(rows); row && rc == TN_OK; row = row->next) {
        id = tn_json_str(row, "id", "");
        if (!tn_session_is_locked(db, id) && (rc = remove_session(db, id, err)) == TN_OK)
            tn_json_set_int(result, "removed", tn_json_int(result, "removed", 0) + 1);
    }
    cJSON_Delete(rows);
    return rc;
}

static tn_rc list_targets(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)err;
    tn_project_targets(tn_config_project_root(request->config), result);
    return TN_OK;
}

static tn_rc list_modules(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_db *db = NULL;
    if (tn_db_exists(tn_config_workspace(request->config)))
        TN_TRY(tn_request_db(request, &db, err));
    return tn_project_modules(request->config, db, result, err);
}

static void announce_take(void *request, const char *type, cJSON *fields)
{
    tn_request_emit_take(request, type, fields);
}

static tn_rc apply(struct tn_session *session, tn_session_command *command, bool steers,
                   const cJSON *args, cJSON *result, struct tn_err *err)
{
    if (steers)
        TN_TRY(tn_session_lock(session, err));
    TN_TRY(command(session, args, result, err));
    if (!steers)
        return TN_OK;
    tn_json_set_int(result, "revision", session->head);
    if (!tn_json_get(result, "resume"))
        tn_json_set_bool(result, "resume", !session->flow && !tn_state_finished(session->state));
    return TN_OK;
}

/* The running session is reached through its own object; any other is opened for the command. */
static tn_rc with_session(struct tn_request *request, tn_session_command *command, bool steers,
                          cJSON *result, struct tn_err *err)
{
    const char *id = tn_json_str(request->args, "session", "");
    struct tn_session *session = tn_request_active(request, LIVE_SESSION);
    if (session && tn_starts_with(session->id, id))
        return apply(session, command, steers, request->args, result, err);
    struct tn_db *db = NULL;
    TN_TRY(existing_db(request, &db, err));
    TN_TRY(tn_session_open(db, id, &session, err));
    session->announce_take = announce_take;
    session->context = request;
    tn_rc rc = apply(session, command, steers, request->args, result, err);
    tn_session_free(session);
    return rc;
}

static tn_rc view_report(struct tn_session *session, const cJSON *args, cJSON *result,
                         struct tn_err *err)
{
    char *text = NULL;
    TN_TRY(tn_report_render(session, tn_json_str(args, "format", "md"), &text, err));
    tn_json_set_str(result, "text", text);
    free(text);
    return TN_OK;
}

/* X(the name after "session.", its function, whether it changes the session) */
#define SESSION_COMMANDS(X)                      \
    X(get, tn_view_snapshot, false)              \
    X(artifact, tn_view_artifact, false)         \
    X(compare, tn_view_compare, false)           \
    X(plan, tn_view_plan, false)                 \
    X(blocks, tn_view_blocks, false)             \
    X(units, tn_view_units, false)               \
    X(test, tn_view_test_text, false)            \
    X(requirements, tn_view_requirements, false) \
    X(review, tn_steer_review, true)             \
    X(tests, tn_view_tests, false)               \
    X(source, tn_view_source, false)             \
    X(history, tn_view_history, false)           \
    X(preview, tn_steer_preview, false)          \
    X(report, view_report, false)                \
    X(approve, tn_steer_approve, true)           \
    X(reject, tn_steer_reject, true)             \
    X(decide, tn_steer_decide, true)             \
    X(edit, tn_steer_edit, true)                 \
    X(case, tn_steer_case, true)                 \
    X(pin, tn_steer_pin, true)                   \
    X(undo, tn_steer_undo, true)                 \
    X(note, tn_steer_note, true)                 \
    X(options, tn_steer_options, true)           \
    X(back, tn_steer_back, true)                 \
    X(forward, tn_steer_forward, true)           \
    X(cover, tn_steer_cover, true)               \
    X(rerun, tn_steer_rerun, true)

#define DEFINE_HANDLER(name, function, steers)                                                 \
    static tn_rc session_##name(struct tn_request *request, cJSON *result, struct tn_err *err) \
    {                                                                                          \
        return with_session(request, function, steers, result, err);                           \
    }
SESSION_COMMANDS(DEFINE_HANDLER)

#define TABLE_ROW(name, function, steers) {"session." #name, TN_COMMAND_QUERY, session_##name},
extern const struct tn_command tn_session_commands[];
const struct tn_command tn_session_commands[] = {
    {"run", TN_COMMAND_JOB, run},
    {"resume", TN_COMMAND_JOB, resume},
    {"sessions.list", TN_COMMAND_QUERY, list_sessions},
    {"sessions.clear", TN_COMMAND_QUERY, clear_sessions},
    {"project.targets", TN_COMMAND_QUERY, list_targets},
    {"project.modules", TN_COMMAND_QUERY, list_modules},
    SESSION_COMMANDS(TABLE_ROW){NULL},
};
