/* Talking to the model outside a run, and reading what was said in one. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "engine/request.h"
#include "flow/agent/agent.h"
#include "flow/session/session.h"
#include "llm/excerpt.h"
#include "store/exchanges.h"
#include "suite/run/subject.h"

#include <unistd.h>

enum { MAX_ARTIFACT_SHOWN = 8000 };

static const char CHAT_PREFIX[] = "chat-";

static tn_rc open_session(struct tn_request *request, const char *id, struct tn_session **out,
                          struct tn_err *err)
{
    struct tn_db *db;
    *out = NULL;
    if (!tn_db_exists(tn_config_workspace(request->config))) {
        tn_fail(err, TN_EINPUT, "there is no session in %s", tn_config_workspace(request->config));
        return tn_err_hint(err, "start one with `tenon run TARGET`");
    }
    TN_TRY(tn_request_db(request, &db, err));
    return tn_session_open(db, id, out, err);
}

static tn_rc resolve_target(const struct tn_request *request, const char *spec,
                            struct tn_target **out, struct tn_err *err)
{
    struct tn_target_options options = {.project_root = tn_config_project_root(request->config)};
    return tn_target_resolve(spec, &options, request->config, request->host, out, err);
}

static tn_rc open_chat(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    const char *about = tn_json_str(request->args, "about", NULL);
    uint64_t id = tn_hash_mix((uint64_t)(tn_wall_time() * 1e6), (uint64_t)getpid());
    tn_json_set_strf(result, "chat", "%s%08x", CHAT_PREFIX, (unsigned)id);
    tn_json_set_str(result, "model", tn_config_str(request->config, "api.model"));
    struct tn_session *session = NULL;
    bool is_id = !about || !about[strspn(about, "0123456789abcdef")];
    tn_rc rc = is_id ? open_session(request, about, &session, err) : TN_EINPUT;
    if (rc == TN_OK) {
        /* The key names the target from any folder; it ends in a colon when there is no focus. */
        const char *key = session->target_key;
        tn_json_set_str(result, "session", session->id);
        tn_json_set_strf(result, "target", "%.*s", (int)strlen(key) - tn_ends_with(key, ":"), key);
        tn_session_free(session);
        return TN_OK;
    }
    if (rc != TN_EINPUT || (about && is_id && strpbrk(about, "0123456789")))
        return rc;
    struct tn_target *target = NULL;
    rc = about ? resolve_target(request, about, &target, err) : TN_OK;
    tn_target_free(target);
    tn_json_set_str(result, "target", about);
    return rc;
}

static tn_rc describe_session(struct tn_request *request, const char *id, struct tn_buf *out,
                              struct tn_err *err)
{
    static const char *const SHOWN[] = {TN_ARTIFACT_REPORT, TN_ARTIFACT_DIAGNOSIS,
                                        TN_ARTIFACT_REQUIREMENTS, TN_ARTIFACT_PLAN_DIGEST,
                                        TN_ARTIFACT_SUITE};
    struct tn_session *session;
    TN_TRY(open_session(request, id, &session, err));
    tn_buf_printf(out, "Epoch %d; the next stage is: %s.\n", tn_state_epoch(session->state),
                  tn_stage_name(tn_state_stage(session->state)));
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(SHOWN); i++) {
        const char *text = NULL;
        rc = tn_session_text(session, SHOWN[i], &text, err);
        if (rc == TN_OK && text) {
            tn_buf_printf(out, "\n--- %s\n", SHOWN[i]);
            tn_excerpt_head(out, text, MAX_ARTIFACT_SHOWN);
        }
    }
    tn_session_free(session);
    return rc;
}

static tn_rc answer(struct tn_request *request, struct tn_agent *agent, cJSON *result,
                    struct tn_err *err)
{
    const cJSON *args = request->args;
    const char *session = tn_json_str(args, "session", NULL);
    struct tn_buf described = {0};
    char *text = NULL;
    tn_rc rc = session ? describe_session(request, session, &described, err) : TN_OK;
    struct tn_agent_chat chat = {.turn = (int)tn_json_int(args, "turn", 0),
                                 .session = described.data,
                                 .history = tn_json_str(args, "history", NULL),
                                 .message = tn_json_str(args, "message", "")};
    if (rc == TN_OK)
        rc = tn_agent_chat(agent, &chat, &text, err);
    tn_json_set_str(result, "answer", text);
    free(text);
    tn_buf_release(&described);
    return rc;
}

static tn_rc say(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    const char *spec = tn_json_str(request->args, "target", NULL);
    struct tn_agent_setup setup = {.config = request->config,
                                   .host = request->host,
                                   .session = tn_json_str(request->args, "chat", CHAT_PREFIX)};
    struct tn_target *target = NULL;
    struct tn_agent *agent = NULL;
    tn_rc rc = spec ? resolve_target(request, spec, &target, err) : TN_OK;
    if (rc == TN_OK && target)
        rc = tn_subject_new(target, request->config, request->host, tn_request_pool(request),
                            &setup.subject, err);
    if (rc == TN_OK)
        rc = tn_request_db(request, &setup.db, err);
    if (rc == TN_OK)
        rc = tn_agent_new(&setup, &agent, err);
    if (rc == TN_OK && target)
        rc = tn_subject_load(setup.subject, err);
    if (rc == TN_OK)
        rc = answer(request, agent, result, err);
    tn_agent_free(agent);
    tn_subject_free(setup.subject);
    tn_target_free(target);
    return rc;
}

static tn_rc list_exchanges(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    const char *owner = tn_json_str(request->args, "session", NULL);
    struct tn_session *session = NULL;
    if (!owner || !strchr(owner, '-')) /* a chat's id has one, as has that of a check's claims */
        TN_TRY(open_session(request, owner, &session, err));
    struct tn_db *db;
    cJSON *rows = NULL;
    tn_rc rc = tn_request_db(request, &db, err);
    if (rc == TN_OK)
        rc = tn_exchanges_list(db, session ? session->id : owner,
                               tn_json_int(request->args, "skip", 0), &rows, err);
    if (rc == TN_OK)
        tn_json_set_take(result, "exchanges", rows);
    tn_session_free(session);
    return rc;
}

const struct tn_command tn_model_commands[] = {
    {"chat.open", TN_COMMAND_QUERY, open_chat},
    {"chat.say", TN_COMMAND_JOB, say},
    {"exchanges.list", TN_COMMAND_QUERY, list_exchanges},
    {NULL},
};
