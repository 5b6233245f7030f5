/* The suite's file in the project: a run starts from what is there, and ends by replacing it. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/session/modules.h"
#include "flow/session/regressions.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/unmarked.h"

static uint32_t fingerprint_of(const char *text)
{
    return tn_fingerprint(text, strlen(text));
}

static uint32_t inputs_fingerprint(const struct tn_flow *flow)
{
    char *modules = tn_flow_integrates(flow) ? tn_json_text(flow->loaded) : NULL;
    uint32_t fingerprint =
        tn_inputs_fingerprint(modules ? modules : tn_subject_source(flow->subject), flow->config,
                              flow->target->project_root);
    free(modules);
    return fingerprint;
}

static void set_hash(cJSON *object, const char *key, const char *text)
{
    char hex[TN_SHA256_HEX];
    tn_sha256_hex(text, strlen(text), hex);
    tn_json_set_str(object, key, hex);
}

static bool has_hash(const cJSON *object, const char *key, const char *text)
{
    char hex[TN_SHA256_HEX];
    tn_sha256_hex(text, strlen(text), hex);
    return tn_equal(tn_json_str(object, key, NULL), hex);
}

static const char *shown_path(const struct tn_flow *flow, const struct tn_delivery *file)
{
    return tn_path_relative(file->path, flow->target->project_root);
}

/* Adds the fingerprint of each thing that a stamp may have an entry for. */
static void list_contents(const struct tn_blocks *blocks, struct tn_set *out)
{
    TN_EACH (const struct tn_block, block, blocks) {
        struct tn_strvec names = {0};
        tn_set_add(out, fingerprint_of(block->body));
        tn_pieces_tests(block->body, &names);
        TN_EACH (char *, name, &names)
            tn_set_add(out, tn_test_fingerprint(block->body, *name));
        tn_strvec_release(&names);
    }
}

static void describe_block(const struct tn_draft *draft, const struct tn_block *block,
                           const struct tn_stamp *stamp)
{
    cJSON *entry = tn_draft_entry(draft, block->id);
    bool is_case = tn_block_case_number(block->id);
    bool tenons = is_case || tn_stamp_find(stamp, fingerprint_of(block->body));
    struct tn_strvec names = {0};
    tn_pieces_tests(block->body, &names);
    TN_EACH (char *, name, &names) {
        cJSON *known = tn_draft_test(draft, block->id, *name);
        const struct tn_stamp_entry *stamped =
            tn_stamp_find(stamp, tn_test_fingerprint(block->body, *name));
        tenons &= stamped != NULL;
        tn_json_set_bool(known, "kept", true);
        tn_json_set_int(known, "fingerprint", stamped ? stamped->fingerprint : 0);
        if (!stamped || *stamped->specified_by)
            tn_json_set_str(known, "specified_by", stamped ? stamped->specified_by : "developer");
    }
    tn_json_set_str(entry, "author", tenons ? "search" : "developer");
    tn_json_set_bool(entry, "kept", is_case);
    tn_json_set_bool(entry, "delivered", true);
    if (names.len)
        tn_json_set_str(entry, "name", names.items[0]);
    tn_strvec_release(&names);
}

/* What this run has written goes beside the file's tests, less what the file has or once had. */
static void carry_block(const struct tn_draft *from, const struct tn_block *block,
                        const struct tn_stamp *stamp, struct tn_draft *to)
{
    char id[TN_BLOCK_ID_SIZE];
    memcpy(id, block->id, sizeof id);
    if (tn_draft_body(to, id))
        tn_block_case_id(
            TN_MAX(tn_blocks_next_case(&to->blocks), tn_blocks_next_case(&from->blocks)), id);
    char *body = tn_strdup(block->body);
    struct tn_strvec names = {0};
    size_t left = 0;
    tn_pieces_tests(body, &names);
    TN_EACH (char *, name, &names) {
        char *test = tn_pieces_text(body, *name);
        bool known =
            tn_stamp_find(stamp, fingerprint_of(test)) || tn_draft_repeats(to, test, *name);
        char *free_name = strchr(*name, ':') ? NULL : tn_draft_free_name(to, *name);
        char *next = known       ? tn_pieces_remove(body, *name)
                     : free_name ? tn_pieces_rename(body, *name, free_name)
                                 : tn_strdup(body);
        left += !known;
        free(body);
        body = next;
        free(free_name);
        free(test);
    }
    if (left) {
        tn_blocks_set(&to->blocks, id, body);
        tn_json_set_copy(to->entries, id, tn_draft_entry(from, block->id));
        tn_json_set_bool(tn_draft_entry(to, id), "delivered", false);
        const char *header = tn_draft_body(from, TN_HEADER);
        tn_draft_need(to, header ? header : "");
    }
    tn_strvec_release(&names);
    free(body);
}

static void adopt(const struct tn_delivery *file, const struct tn_draft *so_far,
                  struct tn_change *change)
{
    struct tn_draft draft = {.entries = cJSON_CreateObject()};
    tn_blocks_copy(&draft.blocks, &file->blocks);
    TN_EACH (const struct tn_block, block, &draft.blocks)
        describe_block(&draft, block, &file->stamp);
    TN_EACH (const struct tn_block, block, &so_far->blocks) {
        const cJSON *entry = tn_draft_entry(so_far, block->id);
        if (tn_block_case_number(block->id) &&
            (!tn_json_bool(entry, "delivered", false) || tn_json_bool(entry, "edited", false)))
            carry_block(so_far, block, &file->stamp, &draft);
    }
    tn_draft_settle(&draft);
    tn_draft_store(&draft, change);
    tn_draft_release(&draft);

    cJSON *state = tn_change_state(change);
    cJSON *withdrawn = tn_json_set_array(state, "withdrawn");
    struct tn_set present = {0};
    list_contents(&file->blocks, &present);
    TN_EACH (const struct tn_stamp_entry, entry, &file->stamp.entries)
        if (!tn_set_has(&present, entry->fingerprint))
            tn_json_push_int(withdrawn, entry->fingerprint);
    tn_set_release(&present);
    set_hash(state, "delivered_hash", file->existing);
    tn_json_set_bool(state, "only_for_coverage", file->stamp.format == 1);
    tn_json_set_bool(state, "recheck", true);
}

tn_rc tn_flow_start_from_file(struct tn_flow *flow, struct tn_change *first, struct tn_err *err)
{
    struct tn_delivery file = {0};
    TN_TRY(tn_delivery_find(flow->target, &file, err));
    if (file.existing) {
        adopt(&file, &(struct tn_draft){0}, first);
        bool same = file.stamp.source == inputs_fingerprint(flow);
        tn_json_set_bool(first->state, "up_to_date",
                         same && !flow->options->more && tn_blocks_next_case(&file.blocks) > 1);
    }
    tn_delivery_release(&file);
    return TN_OK;
}

/* Whether all that the file holds is in the draft, or was taken out of it on purpose. */
static bool is_known(const struct tn_session *session, const struct tn_delivery *file)
{
    return !file->existing || has_hash(session->state, "delivered_hash", file->existing) ||
           has_hash(session->options, "saved_hash", file->existing);
}

static tn_rc take_edited_file(struct tn_flow *flow, const struct tn_delivery *file,
                              struct tn_err *err)
{
    struct tn_session *session = flow->session;
    struct tn_change change = {.stage = TN_STAGE_COUNT, .author = "supervisor", .action = "repeat"};
    struct tn_draft so_far;
    tn_rc rc = tn_draft_load(session, &so_far, err);
    if (rc == TN_OK) {
        adopt(file, &so_far, &change);
        tn_json_set_str(change.state, "changes", NULL);
        tn_change_explain(&change, "%s was edited meanwhile, so it is checked again",
                          shown_path(flow, file));
        if (tn_state_stage(session->state) > TN_STAGE_EXECUTE)
            tn_change_go(&change, TN_STAGE_EXECUTE, TN_CHECKPOINT_NONE);
        /* From now on some revisions lack the user's text, so none may replace the file unseen. */
        tn_json_set_bool(session->options, "file_was_edited", true);
        tn_json_set_str(session->options, "saved_hash", NULL);
        tn_flow_forget_search(flow);
        rc = tn_session_commit(session, &change, err);
    }
    tn_draft_release(&so_far);
    tn_change_release(&change);
    return rc;
}

tn_rc tn_flow_notice_file(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_delivery file = {0};
    TN_TRY(tn_delivery_find(flow->target, &file, err));
    tn_rc rc = is_known(flow->session, &file) ? TN_OK : take_edited_file(flow, &file, err);
    tn_delivery_release(&file);
    return rc;
}

bool tn_flow_file_holds(const struct tn_delivery *file, const struct tn_draft *draft)
{
    char *theirs = tn_delivery_text(file, &file->blocks, &file->stamp);
    char *ours = tn_delivery_text(file, &draft->blocks, &file->stamp);
    bool same = file->existing && tn_equal(theirs, ours);
    free(theirs);
    free(ours);
    return same;
}

static void stamp_block(const struct tn_draft *draft, const struct tn_block *block,
                        struct tn_stamp *stamp)
{
    if (!tn_block_case_number(block->id) &&
        !tn_equal(tn_draft_author(draft, block->id), "developer"))
        tn_stamp_add(stamp, fingerprint_of(block->body), NULL, NULL);
    struct tn_strvec names = {0};
    tn_pieces_tests(block->body, &names);
    TN_EACH (char *, name, &names)
        if (tn_draft_is_tenons(draft, block->id, *name))
            tn_stamp_add(
                stamp, tn_test_fingerprint(block->body, *name), block->id,
                tn_json_str(tn_draft_known(draft, block->id, *name), "specified_by", NULL));
    tn_strvec_release(&names);
}

char *tn_flow_file_text(const struct tn_flow *flow, const struct tn_delivery *file,
                        const struct tn_draft *draft)
{
    if (!file->path)
        return tn_unmarked_text(&draft->blocks);
    struct tn_stamp stamp = {.subject = tn_strdup(file->stamp.subject)};
    if ((tn_flow_flag(flow, "completed") || tn_flow_flag(flow, "up_to_date")) &&
        !tn_regressions_of_tenons(tn_flow_state(flow, "changes")))
        stamp.source = inputs_fingerprint(flow);
    TN_EACH (const struct tn_block, block, &draft->blocks)
        stamp_block(draft, block, &stamp);
    TN_JSON_EACH (fingerprint, tn_flow_state(flow, "withdrawn"))
        tn_stamp_add(&stamp, (uint32_t)fingerprint->valuedouble, NULL, NULL);
    TN_JSON_EACH (each, tn_flow_state(flow, TN_STATE_REJECTED))
        tn_stamp_add(&stamp, (uint32_t)tn_json_int(each, "fingerprint", 0), NULL, NULL);
    bool stamp_stands =
        !stamp.source || stamp.source == file->stamp.source || file->stamp.format == 1;
    char *text = stamp_stands && tn_flow_file_holds(file, draft)
                     ? tn_strdup(file->existing)
                     : tn_delivery_text(file, &draft->blocks, &stamp);
    tn_stamp_release(&stamp);
    return text;
}

static tn_rc save(struct tn_flow *flow, const struct tn_delivery *file, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    if (!is_known(session, file)) {
        tn_fail(err, TN_EINPUT, "%s changed while its tests were being checked", file->path);
        return tn_err_hint(err, "nothing was written; `tenon resume` takes the change in");
    }
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    char *text = rc == TN_OK ? tn_flow_file_text(flow, file, &draft) : NULL;
    if (rc == TN_OK && (rc = tn_delivery_write(file, text, err)) == TN_OK) {
        if (file->beside_reason)
            tn_flow_warn(flow, "%s", file->beside_reason);
        set_hash(flow->step.state, "delivered_hash", text);
        if (!tn_json_bool(session->options, "file_was_edited", false))
            set_hash(session->options, "saved_hash", text);
        tn_json_set_str(flow->step.state, "test_file", file->path);
        tn_change_explain(&flow->step,
                          tn_equal(text, file->existing) ? "left %s as it is" : "saved %s",
                          shown_path(flow, file));
        rc = tn_flow_remember_run(flow, err);
    }
    free(text);
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_flow_deliver(struct tn_flow *flow, struct tn_err *err)
{
    const cJSON *state = flow->session->state;
    bool offered = tn_json_get(state, "offer") != NULL;
    flow->step.action = "finish";
    tn_change_go(&flow->step, TN_STAGE_COUNT, TN_CHECKPOINT_NONE);
    tn_json_set_str(flow->step.state, "status", tn_json_str(state, "verdict", "failed"));
    tn_change_explain(&flow->step, offered ? "printed the suite" : "no file was written");
    if (!offered || flow->target->to_stdout)
        return TN_OK;
    struct tn_delivery file = {0};
    TN_TRY(tn_delivery_find(flow->target, &file, err));
    tn_rc rc = save(flow, &file, err);
    tn_delivery_release(&file);
    return rc;
}
