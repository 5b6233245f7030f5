/* What is told of a batch: a row for each target, and the totals. */
#include "base/text.h"
#include "engine/batch/batch.h"
#include "store/batches.h"

enum { PAGE_ROWS = 100 };

static const char *const COUNTS[] = {"passed",         "failed", "errors",      "skipped",
                                     "suspected_bugs", "tokens", "failing_kept"};
static const struct {
    const char *name;
    const char *part;
} RATIOS[] = {{"lines", "covered"}, {"branches", "covered"}, {"mutants", "killed"}};

void tn_batch_set_error(cJSON *summary, const struct tn_err *why)
{
    tn_json_set_str(summary, "status", "failed");
    tn_json_set_int(summary, "exit_code", tn_rc_exit_code(why->rc));
    tn_json_set_str(summary, "error", why->text);
    tn_json_set_str(summary, "hint", *why->hint ? why->hint : NULL);
}

/* Adds the figures of `from`, which may lack them, to those of `to`. */
static void add_figures(cJSON *to, const cJSON *from)
{
    for (size_t i = 0; i < TN_COUNT(COUNTS); i++)
        tn_json_set_int(to, COUNTS[i],
                        tn_json_int(to, COUNTS[i], 0) + tn_json_int(from, COUNTS[i], 0));
    for (size_t i = 0; i < TN_COUNT(RATIOS); i++) {
        const char *const keys[] = {RATIOS[i].part, "total", "untried", "unreached"};
        size_t count = tn_equal(RATIOS[i].name, "mutants") ? TN_COUNT(keys) : 2;
        const cJSON *more = tn_json_get(from, RATIOS[i].name);
        cJSON *sum = tn_json_get(to, RATIOS[i].name);
        sum = sum ? sum : tn_json_set_object(to, RATIOS[i].name);
        for (size_t k = 0; k < count; k++)
            tn_json_set_int(sum, keys[k],
                            tn_json_int(sum, keys[k], 0) + tn_json_int(more, keys[k], 0));
    }
}

void tn_batch_row_from_stored(const cJSON *stored, cJSON *row)
{
    static const char *const copied[] = {"source_file", "test_file", "exit_code",
                                         "unmet",       "error",     "hint",
                                         "fingerprint", "findings",  "changes"};
    const cJSON *summary = tn_json_get(stored, "summary");
    tn_json_set_int(row, "position", tn_json_int(stored, "position", 0));
    tn_json_set_str(row, "session", tn_json_str(stored, "session", NULL));
    tn_json_set_str(row, "target", tn_json_str(stored, "target", ""));
    tn_json_set_str(row, "status",
                    tn_json_str(summary, "status",
                                tn_json_str(stored, "session", NULL) ? "interrupted" : "waiting"));
    for (size_t i = 0; i < TN_COUNT(copied); i++)
        tn_json_set_copy(row, copied[i], tn_json_get(summary, copied[i]));
    add_figures(row, summary);
    tn_json_set_int(row, "epochs", tn_json_int(summary, "epochs", 0));
    tn_json_set_double(row, "seconds", tn_json_double(summary, "seconds", 0));
}

tn_rc tn_batch_announce_settled(struct tn_batch_job *job, int64_t position, struct tn_err *err)
{
    cJSON *stored;
    TN_TRY(tn_store_batch_targets(job->db, job->id, position, 1, &stored, err));
    cJSON *event = cJSON_CreateObject();
    tn_json_set_int(event, "done", (int64_t)++job->settled);
    tn_json_set_int(event, "total", (int64_t)job->total);
    tn_batch_row_from_stored(tn_json_first(stored), tn_json_set_object(event, "row"));
    tn_host_emit_take(job->request->host, "batch_target", event);
    cJSON_Delete(stored);
    return TN_OK;
}

struct tally {
    size_t targets;
    size_t open;
    size_t passing;
    int shared_code;
};

static void count_row(struct tally *tally, const cJSON *row)
{
    const char *status = tn_json_str(row, "status", "");
    int code = (int)tn_json_int(row, "exit_code", -1);
    tally->shared_code = tally->targets == 0 || code == tally->shared_code ? code : TN_EXIT_UNMET;
    tally->targets++;
    tally->open += code < 0;
    tally->passing += tn_equal(status, "passed") || tn_equal(status, "partially_passed");
}

/* Where every target failed for one kind of reason, the batch has that reason's exit code. */
static void conclude(const struct tally *tally, cJSON *result)
{
    const char *status = tally->passing == tally->targets ? "passed"
                         : tally->passing > 0             ? "partially_passed"
                                                          : "failed";
    tn_json_set_str(result, "status", tally->open ? "interrupted" : status);
    tn_json_set_int(result, "exit_code", tally->open ? TN_EXIT_INTERRUPTED : tally->shared_code);
    tn_json_set_int(result, "targets_total", (int64_t)tally->targets);
    tn_json_set_int(result, "targets_passed", (int64_t)tally->passing);
}

tn_rc tn_batch_describe(struct tn_db *db, int64_t id, cJSON *result, struct tn_err *err)
{
    tn_json_set_int(result, "batch", id);
    add_figures(result, NULL);
    cJSON *rows = tn_json_set_array(result, "targets");
    struct tally tally = {0};
    for (size_t from = 0; from == tally.targets; from += PAGE_ROWS) {
        cJSON *page;
        TN_TRY(tn_store_batch_targets(db, id, (int64_t)from, PAGE_ROWS, &page, err));
        TN_JSON_EACH (stored, page) {
            cJSON *row = tn_json_push_object(rows);
            tn_batch_row_from_stored(stored, row);
            add_figures(result, row);
            count_row(&tally, row);
        }
        cJSON_Delete(page);
    }
    conclude(&tally, result);
    return TN_OK;
}
