#include "flow/session/snapshot.h"

#include "base/path.h"
#include "base/text.h"
#include "flow/session/regressions.h"

#include <math.h>

static double tenths(double seconds)
{
    return round(seconds * 10) / 10;
}

void tn_ratio_set(cJSON *object, const char *key, const char *part, size_t count, size_t total)
{
    cJSON *ratio = tn_json_set_object(object, key);
    tn_json_set_int(ratio, part, (int64_t)count);
    tn_json_set_int(ratio, "total", (int64_t)total);
}

static void copy_ratio(cJSON *out, const cJSON *figures, const char *key, const char *part)
{
    const cJSON *from = tn_json_get(figures, key);
    tn_ratio_set(out, key, part, (size_t)tn_json_int(from, part, 0),
                 (size_t)tn_json_int(from, "total", 0));
}

/* A score that was stored without these counts does not claim that they are 0. */
static void copy_left_out(cJSON *mutants, const cJSON *from)
{
    static const char *const keys[] = {"untried", "unreached"};
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        if (tn_json_get(from, keys[i]) || !tn_json_int(from, "total", 0))
            tn_json_set_int(mutants, keys[i], tn_json_int(from, keys[i], 0));
}

double tn_percent_shown(double percent)
{
    return floor(percent + 1e-9);
}

double tn_ratio_percent(const cJSON *ratio)
{
    double total = tn_json_double(ratio, "total", 0);
    double part = tn_json_double(ratio, "covered", tn_json_double(ratio, "killed", 0));
    return total > 0 ? 100 * part / total : 100;
}

double tn_figures_percent(const cJSON *figures)
{
    const cJSON *lines = tn_json_get(figures, tn_json_get(figures, "calls") ? "calls" : "lines");
    const cJSON *branches = tn_json_get(figures, "branches");
    double total = tn_json_double(lines, "total", 0) + tn_json_double(branches, "total", 0);
    double covered = tn_json_double(lines, "covered", 0) + tn_json_double(branches, "covered", 0);
    return total > 0 ? 100 * covered / total : 0;
}

/* A revision keeps the path that it delivered to, which a move of the project leaves behind. */
static char *test_file_of(const struct tn_session *session)
{
    const char *planned = tn_json_str(session->options, "test_file", NULL);
    const char *delivered = tn_json_str(session->state, "test_file", planned);
    const char *root = tn_json_str(session->options, "project_root", "/");
    if (!planned || *delivered != '/' || !tn_path_inside(planned, root) ||
        tn_path_inside(delivered, root))
        return tn_strdup(delivered);
    char *folder = tn_path_parent(planned);
    char *path = tn_path_join(folder, tn_path_name(delivered));
    free(folder);
    return path;
}

void tn_session_summary(const struct tn_session *session, cJSON *out)
{
    static const char *const counts[] = {"passed", "failed", "errors", "skipped", "suspected_bugs"};
    const cJSON *figures = tn_json_get(session->state, "figures");
    tn_json_set_str(out, "session", session->id);
    tn_json_set_str(out, "target", session->target);
    tn_json_set_str(out, "source_file", tn_json_str(session->options, "source_file", NULL));
    bool withheld = tn_state_finished(session->state) && !tn_json_get(session->state, "offer");
    char *test_file = withheld ? NULL : test_file_of(session);
    tn_json_set_str(out, "test_file", test_file);
    free(test_file);
    tn_json_set_str(out, "status", tn_json_str(session->state, "status", "interrupted"));
    for (size_t i = 0; i < TN_COUNT(counts); i++)
        tn_json_set_int(out, counts[i], tn_json_int(figures, counts[i], 0));
    const cJSON *changes = tn_json_get(session->state, "changes");
    tn_json_set_int(out, "failing_kept", (int64_t)tn_regressions_kept(changes));
    tn_json_set_take(out, "changes", tn_regressions_shown(changes));
    cJSON *tests = tn_json_set_object(out, "tests");
    tn_json_set_int(tests, "specified", tn_json_int(figures, "specified", 0));
    tn_json_set_int(tests, "recorded", tn_json_int(figures, "recorded", 0));
    tn_json_set_int(out, "epochs", cJSON_GetArraySize(tn_json_get(session->state, "trend")));
    tn_json_set_double(out, "seconds", tenths(tn_session_seconds(session)));
    copy_ratio(out, figures, "lines", "covered");
    copy_ratio(out, figures, "branches", "covered");
    if (tn_json_get(figures, "calls"))
        copy_ratio(out, figures, "calls", "covered");
    copy_ratio(out, figures, "mutants", "killed");
    copy_left_out(tn_json_get(out, "mutants"), tn_json_get(figures, "mutants"));
    tn_json_set_int(out, "tokens", tn_json_int(session->options, "tokens", 0));
}

cJSON *tn_session_checkpoint(const struct tn_session *session)
{
    enum tn_checkpoint checkpoint = tn_session_waiting_at(session);
    if (checkpoint == TN_CHECKPOINT_NONE)
        return NULL;
    cJSON *out = cJSON_CreateObject();
    tn_json_set_str(out, "name", tn_checkpoint_name(checkpoint));
    tn_json_set_str(out, "stage", tn_stage_name(tn_checkpoint_stage(checkpoint)));
    tn_json_set_int(out, "revision", session->head);
    tn_json_set_str(out, "prompt", tn_json_str(session->state, "prompt", ""));
    return out;
}

static void add_stages(const struct tn_session *session, enum tn_stage current, bool live,
                       cJSON *out)
{
    bool waiting = tn_session_waiting_at(session) != TN_CHECKPOINT_NONE;
    cJSON *stages = tn_json_set_array(out, "stages");
    for (enum tn_stage stage = 0; stage < TN_STAGE_COUNT; stage++) {
        const cJSON *record =
            tn_json_get(tn_json_get(session->state, "stages"), tn_stage_name(stage));
        const char *state = stage < current && record ? "done" : "pending";
        if (stage == current && (waiting || live))
            state = waiting ? "waiting" : "running";
        cJSON *entry = tn_json_push_object(stages);
        tn_json_set_str(entry, "name", tn_stage_name(stage));
        tn_json_set_str(entry, "state", state);
        tn_json_set_double(entry, "seconds", tenths(tn_json_double(record, "seconds", 0)));
        tn_json_set_str(entry, "summary", tn_json_str(record, "summary", ""));
        tn_json_set_str(entry, "artifact", tn_stage_artifact(stage));
    }
}

void tn_session_snapshot(struct tn_session *session, cJSON *out)
{
    static const char *const options[] = {"mode",        "generator", "model",
                                          "containment", "stops",     "cost"};
    bool live =
        session->flow || (session->lock < 0 && tn_session_is_locked(session->db, session->id));
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    enum tn_stage stage = waiting && waiting != TN_CHECKPOINT_CHANGES
                              ? tn_checkpoint_stage(waiting)
                              : tn_state_stage(session->state);
    int epoch = tn_state_epoch(session->state);
    const char *working = tn_equal(session->turn, "model") ? "model" : "tenon";

    tn_session_summary(session, out);
    if (live && !tn_state_finished(session->state))
        tn_json_set_str(out, "status", "running");
    for (size_t i = 0; i < TN_COUNT(options); i++)
        tn_json_set_copy(out, options[i], tn_json_get(session->options, options[i]));
    tn_json_set_strf(out, "log", "%s/output.log", session->folder);
    tn_json_set_int(out, "revision", session->head);
    tn_json_set_bool(out, "live", live);
    tn_json_set_str(out, "turn", !live ? "nobody" : waiting ? "developer" : working);
    tn_json_set_str(out, "stage", tn_stage_name(TN_MIN(stage, TN_STAGE_REPORT)));
    tn_json_set_int(out, "epoch", epoch);
    tn_json_set_int(out, "max_epochs", TN_MAX(tn_json_int(session->options, "epochs", 1), epoch));
    tn_json_set_bool(out, "can_undo", tn_json_bool(session->state, "steered", false));
    tn_json_set_bool(out, "can_forward", tn_json_first(tn_json_get(session->options, "forward")));
    tn_json_set_take(out, "checkpoint", tn_session_checkpoint(session));
    add_stages(session, stage, live, out);
    const cJSON *trend = tn_json_get(session->state, "trend");
    tn_json_set_take(out, "trend", trend ? cJSON_Duplicate(trend, true) : cJSON_CreateArray());
}

void tn_session_announce(struct tn_session *session)
{
    if (!session->announce_take)
        return;
    cJSON *snapshot = cJSON_CreateObject();
    tn_session_snapshot(session, snapshot);
    session->announce_take(session->context, "session", snapshot);
}
