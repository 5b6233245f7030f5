/* Holds every test, whoever wrote it, to one rule: it is harmless on any machine. */
#include "base/hash.h"
#include "base/text.h"
#include "flow/stages/flow.h"
#include "suite/text/outside_guard.h"

static void leave_out(struct tn_flow *flow, struct tn_draft *draft, const struct tn_blocks *judged,
                      const cJSON *problem)
{
    const char *test = tn_json_str(problem, "test", "");
    const char *reason = tn_json_str(problem, "reason", "");
    const struct tn_block *block = tn_blocks_at_line(judged, (int)tn_json_int(problem, "line", 0));
    /* One that an earlier run delivered goes too, unless the user has made it theirs. */
    if (!block || !tn_block_case_number(block->id) || !tn_draft_is_tenons(draft, block->id, test) ||
        tn_names_have(tn_json_get(flow->session->state, "pinned"), block->id))
        return;
    tn_flow_warn(flow, "%s is left out: %s", *test ? test : block->id, reason);
    tn_draft_set_aside(draft, block->id, test, reason);
}

tn_rc tn_flow_guard_tests(struct tn_flow *flow, struct tn_draft *draft, struct tn_err *err)
{
    if (!tn_draft_count_tests(draft))
        return TN_OK;
    cJSON *found = NULL;
    char *text = tn_blocks_text(&draft->blocks);
    uint64_t hash = tn_hash_text(text);
    tn_rc rc =
        hash == flow->harmless_suite
            ? TN_OK
            : tn_reach_of_tests(flow->target, tn_subject_worker(flow->subject), text, &found, err);
    free(text);
    TN_TRY(rc);
    if (!tn_json_first(tn_json_get(found, "problems")) && !tn_json_str(found, "reason", NULL))
        flow->harmless_suite = hash;

    struct tn_blocks judged = {0};
    tn_blocks_copy(&judged, &draft->blocks);
    TN_JSON_EACH (problem, tn_json_get(found, "problems"))
        leave_out(flow, draft, &judged, problem);
    tn_blocks_release(&judged);

    const struct tn_reach *reach = &flow->facts->reach;
    const char *reason = reach->reason ? reach->reason : tn_json_str(found, "reason", NULL);
    const char *header = tn_draft_body(draft, TN_HEADER);
    /* A header that the user has edited is left as it is until a test is added to their file. */
    bool stands = tn_equal(tn_draft_author(draft, TN_HEADER), "developer") &&
                  tn_flow_flag(flow, "up_to_date") && !tn_flow_flag(flow, "completed");
    if (reason && !stands)
        tn_draft_propose_take(
            draft, TN_HEADER,
            tn_outside_guard_add(header ? header : "", flow->target, reach, reason),
            tn_draft_author(draft, TN_HEADER));
    cJSON_Delete(found);
    return TN_OK;
}
