/* Notices that the code under test has changed since it was imported, or since it was measured. */
#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

/* "" if the file cannot be read. */
static void hash_file(const char *path, char hex[TN_SHA256_HEX])
{
    struct tn_buf bytes = {0};
    struct tn_err ignored;
    *hex = '\0';
    if (path && tn_fs_read(path, TN_MAX_ARTIFACT_BYTES, &bytes, &ignored) == TN_OK)
        tn_sha256_hex(bytes.data, bytes.len, hex);
    tn_buf_release(&bytes);
}

static bool differs(const char *path, const char *hash)
{
    char now[TN_SHA256_HEX];
    hash_file(path, now);
    return !tn_equal(now, hash);
}

const char *tn_changed_source(const cJSON *hashes, const char *source_file, const char *root)
{
    if (differs(source_file, tn_json_str(hashes, "source_hash", NULL)))
        return source_file ? tn_path_name(source_file) : "the source";
    TN_JSON_EACH (each, tn_json_get(hashes, "import_hashes")) {
        char *path = tn_path_join(root, each->string);
        bool changed = differs(path, cJSON_GetStringValue(each));
        free(path);
        if (changed)
            return each->string;
    }
    return NULL;
}

void tn_flow_hash_source(struct tn_flow *flow)
{
    char hex[TN_SHA256_HEX];
    cJSON_Delete(flow->loaded);
    flow->loaded = cJSON_CreateObject();
    hash_file(flow->target->source_file, hex);
    tn_json_set_str(flow->loaded, "source_hash", hex);
    cJSON *imports = tn_json_set_object(flow->loaded, "import_hashes");
    TN_EACH (char *const, path, tn_subject_project_files(flow->subject)) {
        hash_file(*path, hex);
        tn_json_set_str(imports, tn_path_relative(*path, flow->target->project_root), hex);
    }
}

void tn_flow_record_source(const struct tn_flow *flow, struct tn_change *change)
{
    cJSON *map = tn_codemap_json(tn_subject_map(flow->subject));
    tn_change_put(change, TN_ARTIFACT_SOURCE, tn_subject_source(flow->subject));
    tn_change_put_take(change, TN_ARTIFACT_CODEMAP, tn_json_text(map));
    TN_JSON_EACH (each, flow->loaded)
        tn_json_set_copy(tn_change_state(change), each->string, each);
    cJSON_Delete(map);
}

static const char *changed_since(const struct tn_flow *flow, const cJSON *hashes)
{
    return tn_changed_source(hashes, flow->target->source_file, flow->target->project_root);
}

bool tn_flow_source_is_stale(const struct tn_flow *flow)
{
    return changed_since(flow, flow->loaded) != NULL;
}

/* The search confirms each test as it writes it; any other must have been seen to pass. */
static void mark_passed(const struct tn_draft *draft, const struct tn_results *results)
{
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        struct tn_strvec names = {0};
        tn_pieces_tests(block->body, &names);
        TN_EACH (char *, name, &names)
            if (tn_json_int(tn_draft_known(draft, block->id, *name), "fingerprint", 0))
                tn_json_set_bool(tn_draft_test(draft, block->id, *name), "passed_before", true);
        tn_strvec_release(&names);
    }
    for (int good = 1; good >= 0; good--)
        TN_EACH (const struct tn_test_record, record, &results->records) {
            const char *id = *record->name ? tn_draft_block_of(draft, record->name) : NULL;
            if (id && tn_record_is_good(record) == good)
                tn_json_set_bool(tn_draft_test(draft, id, record->name), "passed_before", good);
        }
}

/* What was written stays, and is run against the new code before anything else is done. */
static tn_rc take_new_source(struct tn_flow *flow, const char *name, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    struct tn_change *change = &flow->step;
    struct tn_draft draft;
    struct tn_results results = {0};
    cJSON *stored = NULL;
    *change =
        (struct tn_change){.stage = TN_STAGE_COUNT, .author = "supervisor", .action = "repeat"};
    tn_change_explain(change, "%s has changed, so the tests are run and measured again", name);
    tn_names_add(tn_flow_list(flow, "changed_sources"), name);
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && (rc = tn_session_json(session, TN_ARTIFACT_RESULTS, &stored, err)) == TN_OK)
        rc = tn_flow_extend_plan(flow, err);
    tn_results_read(&results, NULL, stored);
    mark_passed(&draft, &results);
    if (draft.blocks.len)
        tn_draft_store(&draft, change);
    tn_flow_record_source(flow, change);
    tn_change_put(change, TN_ARTIFACT_RESULTS, NULL);
    tn_change_put(change, TN_ARTIFACT_EXISTING, NULL);
    tn_json_set_str(change->state, "figures", NULL);
    tn_json_set_str(change->state, "repairs_due", NULL);
    tn_json_set_bool(change->state, "recheck", tn_draft_count_tests(&draft) > 0);
    tn_flow_search_anew(flow);
    if (tn_state_stage(session->state) > TN_STAGE_GENERATE)
        tn_change_go(change, TN_STAGE_GENERATE, TN_CHECKPOINT_NONE);
    if (rc == TN_OK) {
        tn_flow_warn(flow, "%s has changed since the run began", name);
        rc = tn_session_commit(session, change, err);
    }
    tn_change_release(change);
    tn_results_release(&results);
    cJSON_Delete(stored);
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_flow_notice_source(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->subject && tn_flow_source_is_stale(flow))
        tn_flow_unload_subject(flow);
    TN_TRY(tn_flow_load_subject(flow, err));
    TN_TRY(tn_flow_load_facts(flow, err));
    const char *name = changed_since(flow, flow->session->state);
    return name ? take_new_source(flow, name, err) : TN_OK;
}
