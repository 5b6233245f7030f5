/* When the model is asked, what it is told, and what its failure means for the run. */
#include "base/text.h"
#include "flow/session/snapshot.h"
#include "flow/stages/flow.h"

bool tn_flow_has_model(const struct tn_flow *flow)
{
    const char *generator = tn_json_str(flow->session->options, "generator", "search");
    return !tn_equal(generator, "search") && !flow->model_off && tn_flow_adds_tests(flow);
}

/* Every call of the step gets the notes that were unread when it began. */
static char *read_notes(struct tn_flow *flow)
{
    const cJSON *state = flow->session->state;
    const char *stage = tn_stage_name(flow->step.stage);
    struct tn_strvec texts = {0};
    TN_JSON_EACH (note, tn_json_get(state, "notes")) {
        const char *id = tn_json_str(note, "id", "");
        if (tn_names_have(tn_json_get(state, "notes_read"), id) ||
            !tn_equal(tn_json_str(note, "stage", stage), stage))
            continue;
        tn_strvec_push(&texts, tn_json_str(note, "text", ""));
        tn_names_add(tn_flow_list(flow, "notes_read"), id);
    }
    if (flow->step.stage == TN_STAGE_PLAN && tn_json_str(state, "replan", NULL))
        tn_strvec_push(&texts, tn_json_str(state, "replan", ""));
    char *joined = texts.len ? tn_strvec_join(&texts, "\n") : NULL;
    tn_strvec_release(&texts);
    return joined;
}

bool tn_flow_consults_model(const struct tn_flow *flow)
{
    if (!tn_flow_has_model(flow) || !tn_flow_searches(flow))
        return tn_flow_has_model(flow);
    const cJSON *state = flow->session->state;
    TN_JSON_EACH (note, tn_json_get(state, "notes"))
        if (!tn_names_have(tn_json_get(state, "notes_read"), tn_json_str(note, "id", "")) &&
            tn_equal(tn_json_str(note, "stage", NULL), tn_stage_name(flow->step.stage)))
            return true;
    return false;
}

tn_rc tn_flow_model_begin(struct tn_flow *flow, const struct tn_draft *draft,
                          struct tn_agent_brief *brief, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    if (!flow->agent) {
        struct tn_agent_setup setup = {.config = flow->config,
                                       .db = session->db,
                                       .host = &flow->host,
                                       .subject = flow->subject,
                                       .session = session->id,
                                       .replay = tn_json_str(session->options, "replay", NULL)};
        TN_TRY(tn_agent_new(&setup, &flow->agent, err));
    }
    free(flow->note);
    flow->note = read_notes(flow);
    *brief = (struct tn_agent_brief){.epoch = tn_state_epoch(session->state),
                                     .round = (int)tn_flow_number(flow, "round"),
                                     .note = flow->note,
                                     .is_frugal = tn_flow_searches(flow) && !flow->note,
                                     .header = draft ? tn_draft_body(draft, TN_HEADER) : NULL};
    TN_TRY(tn_flow_text(flow, TN_ARTIFACT_DOC, &brief->function_doc, err));
    TN_TRY(tn_flow_text(flow, TN_ARTIFACT_REQUIREMENTS, &brief->requirements, err));
    tn_session_set_turn(session, "model");
    tn_session_announce(session);
    return TN_OK;
}

tn_rc tn_flow_model_end(struct tn_flow *flow, tn_rc outcome, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    cJSON *usage = NULL;
    struct tn_err ignored; /* the totals are read again after the next call */
    if (tn_agent_usage(session->db, session->id, &usage, &ignored) == TN_OK) {
        tn_json_set_int(session->options, "tokens", tn_json_int(usage, "tokens", 0));
        tn_json_set_copy(session->options, "cost", tn_json_get(usage, "cost"));
        cJSON_Delete(usage);
    }
    tn_session_set_turn(session, "tenon");
    tn_session_announce(session);

    if (outcome != TN_ELIMIT && (outcome != TN_EMODEL || !tn_flow_searches(flow)))
        return outcome;
    tn_set_string(&flow->model_off, err->text);
    tn_flow_warn(flow, "%s; %s", err->text,
                 tn_flow_searches(flow) ? "finishing with the search alone"
                                        : "finishing with the tests that pass so far");
    return TN_OK;
}
