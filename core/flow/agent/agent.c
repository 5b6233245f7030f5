/* The agent's life, and the stages whose answers are words or a plan. */
#include "flow/agent/agent.h"

#include "base/text.h"
#include "flow/agent/context.h"
#include "flow/agent/talk.h"
#include "store/exchanges.h"
#include "suite/run/subject.h"

enum { MAX_NEW_CASES = 12 };

bool tn_agent_configured(const struct tn_config *config)
{
    return tn_endpoint_configured(config);
}

tn_rc tn_agent_new(const struct tn_agent_setup *setup, struct tn_agent **out, struct tn_err *err)
{
    struct tn_ledger *ledger;
    struct tn_ledger_setup books = {setup->config, setup->db, setup->host, setup->session,
                                    setup->replay};
    TN_TRY(tn_prompts_check(setup->config, err));
    TN_TRY(tn_ledger_new(&books, &ledger, err));
    *out = TN_NEW(struct tn_agent);
    **out = (struct tn_agent){.config = setup->config,
                              .host = setup->host,
                              .subject = setup->subject,
                              .ledger = ledger,
                              .prompt_bytes = tn_ledger_prompt_bytes(ledger)};
    return TN_OK;
}

void tn_agent_free(struct tn_agent *agent)
{
    if (agent)
        tn_ledger_free(agent->ledger);
    free(agent);
}

tn_rc tn_agent_usage(struct tn_db *db, const char *session, cJSON **out, struct tn_err *err)
{
    return tn_exchanges_usage(db, session, out, err);
}

void tn_talk_show_source(const struct tn_agent *agent, struct tn_talk *talk)
{
    const char *focus = tn_subject_target(agent->subject)->focus;
    struct tn_strvec names = {0};
    if (focus)
        tn_strvec_push(&names, focus);
    tn_prompt_set_take(&talk->values, "source",
                       tn_context_source(tn_subject_source(agent->subject),
                                         tn_subject_map(agent->subject), &names, NULL));
    tn_strvec_release(&names);
}

static tn_rc talk_for_prose(struct tn_agent *agent, const struct tn_agent_brief *brief,
                            struct tn_talk *talk, char **prose, struct tn_err *err)
{
    *prose = NULL;
    talk->check = tn_talk_take_prose;
    talk->context = prose;
    return tn_talk(agent, brief, talk, err);
}

tn_rc tn_agent_understand(struct tn_agent *agent, const struct tn_agent_brief *brief, char **prose,
                          struct tn_err *err)
{
    struct tn_talk talk = {.stage = "understand", .tools = true};
    tn_talk_show_source(agent, &talk);
    tn_prompt_set(&talk.values, "function_doc", brief->function_doc);
    return talk_for_prose(agent, brief, &talk, prose, err);
}

tn_rc tn_agent_summarize(struct tn_agent *agent, const struct tn_agent_brief *brief,
                         const char *report, char **summary, struct tn_err *err)
{
    struct tn_talk talk = {.stage = "report"};
    tn_prompt_set(&talk.values, "report", report);
    return talk_for_prose(agent, brief, &talk, summary, err);
}

tn_rc tn_agent_chat(struct tn_agent *agent, const struct tn_agent_chat *chat, char **answer,
                    struct tn_err *err)
{
    struct tn_talk talk = {.stage = "chat", .tools = true, .takes_cut_reply = true};
    if (agent->subject)
        tn_talk_show_source(agent, &talk);
    tn_prompt_set(&talk.values, "session", chat->session);
    tn_prompt_set(&talk.values, "history", chat->history);
    tn_prompt_set_essential(&talk.values, "message", chat->message);
    return talk_for_prose(agent, &(struct tn_agent_brief){.round = chat->turn}, &talk, answer, err);
}

struct planning {
    const struct tn_agent *agent;
    const struct tn_agent_brief *brief;
    const cJSON *given;
    cJSON *cases;
};

static const cJSON *case_with(const cJSON *cases, const char *key, const char *value)
{
    TN_JSON_EACH (item, value ? cases : NULL)
        if (tn_equal(tn_json_str(item, key, NULL), value))
            return item;
    return NULL;
}

/* The name within the module, or NULL if the target has no such callable. */
static const char *known_callable(const struct planning *planning, const char *name)
{
    const char *local = tn_after_prefix(name, tn_subject_target(planning->agent->subject)->module);
    if (local && *local == '.')
        name = local + 1;
    if (case_with(planning->given, "callable", name))
        return name;
    const struct tn_codemap *map = tn_subject_map(planning->agent->subject);
    TN_EACH (const struct tn_function, function, &map->functions) {
        const char *rest = tn_after_prefix(function->name, name);
        if (rest && (!*rest || *rest == '.'))
            return name;
    }
    return NULL;
}

static void add_case(struct planning *planning, const cJSON *item, const cJSON *given,
                     const char *callable)
{
    cJSON *added = tn_json_push_object(planning->cases);
    if (given)
        tn_json_set_copy(added, "block_id", tn_json_get(given, "block_id"));
    tn_talk_set_line(added, "name",
                     tn_json_str(item, "name", tn_json_str(given, "name", callable)));
    tn_json_set_str(added, "callable", callable);
    tn_talk_set_line(added, "goal", tn_json_str(item, "goal", tn_json_str(given, "goal", "")));
    tn_json_set_bool(added, "smoke", tn_json_bool(item, "smoke", false));
    const cJSON *listed =
        tn_json_get(tn_json_get(item, "requirements") ? item : given, "requirements");
    cJSON *ids = tn_json_set_array(added, "requirements");
    TN_JSON_EACH (id, listed)
        if (tn_context_requirement(planning->brief->requirements, cJSON_GetStringValue(id)).data)
            tn_json_push_str(ids, id->valuestring);
}

static tn_rc check_plan(void *context, const char *reply, struct tn_buf *complaint,
                        struct tn_err *err)
{
    (void)err;
    struct planning *planning = context;
    cJSON *json = tn_talk_read_json(reply, "cases", complaint);
    size_t added = 0;
    TN_JSON_EACH (item, tn_json_get(json, "cases")) {
        const char *id = tn_json_str(item, "block_id", NULL);
        const cJSON *given = case_with(planning->given, "block_id", id);
        const char *callable = known_callable(planning, tn_json_str(item, "callable", ""));
        if (given && !case_with(planning->cases, "block_id", id))
            add_case(planning, item, given, tn_json_str(given, "callable", ""));
        else if (callable && *tn_json_str(item, "goal", "") && added++ < MAX_NEW_CASES)
            add_case(planning, item, NULL, callable);
    }
    if (json && !planning->cases->child)
        tn_buf_puts(complaint, "No case is usable. Each needs a `block_id` from above, or else a "
                               "`callable` that the source defines and a `goal`.");
    cJSON_Delete(json);
    return TN_OK;
}

tn_rc tn_agent_plan(struct tn_agent *agent, const struct tn_agent_brief *brief, const cJSON *cases,
                    cJSON **out, struct tn_err *err)
{
    struct planning planning = {agent, brief, cases, cJSON_CreateArray()};
    struct tn_talk talk = {
        .stage = "plan", .wants_json = true, .check = check_plan, .context = &planning};
    struct tn_buf listed = {0};
    TN_JSON_EACH (item, cases)
        tn_buf_printf(&listed, "- %s %s: %s\n", tn_json_str(item, "block_id", ""),
                      tn_json_str(item, "callable", ""), tn_json_str(item, "goal", ""));
    tn_talk_show_source(agent, &talk);
    tn_prompt_set_take(&talk.values, "requirements",
                       tn_context_requirements(brief->requirements, NULL));
    tn_prompt_set_take(&talk.values, "cases", tn_buf_detach(&listed));
    tn_rc rc = tn_talk(agent, brief, &talk, err);
    *out = rc == TN_OK ? planning.cases : NULL;
    if (rc != TN_OK)
        cJSON_Delete(planning.cases);
    return rc;
}

struct advising {
    const struct tn_strvec *moves;
    size_t *choice;
    char **reason;
};

static tn_rc check_advice(void *context, const char *reply, struct tn_buf *complaint,
                          struct tn_err *err)
{
    (void)err;
    struct advising *advising = context;
    cJSON *json = tn_talk_read_json(reply, "move", complaint);
    for (size_t i = 0; i < advising->moves->len; i++)
        if (tn_equal_fold(tn_json_str(json, "move", NULL), advising->moves->items[i]))
            *advising->choice = i;
    if (*advising->choice < advising->moves->len) {
        tn_talk_set_line(json, "reason", tn_json_str(json, "reason", "no reason was given"));
        *advising->reason = tn_strdup(tn_json_str(json, "reason", ""));
    } else if (json) {
        tn_buf_puts(complaint, "That is not one of the moves. Copy one of them exactly.");
    }
    cJSON_Delete(json);
    return TN_OK;
}

tn_rc tn_agent_advise(struct tn_agent *agent, const struct tn_agent_brief *brief, const char *state,
                      const struct tn_strvec *moves, size_t *choice, char **reason,
                      struct tn_err *err)
{
    *choice = moves->len;
    *reason = NULL;
    struct advising advising = {moves, choice, reason};
    struct tn_talk talk = {
        .stage = "supervisor", .wants_json = true, .check = check_advice, .context = &advising};
    char *listed = tn_strvec_join(moves, ", ");
    tn_prompt_set(&talk.values, "state", state);
    tn_prompt_set_essential(&talk.values, "moves", listed);
    free(listed);
    return tn_talk(agent, brief, &talk, err);
}
