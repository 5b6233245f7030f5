/* Runs a case that seems to differ again, in the ways that could excuse it (compare/judge.h). */
#include "compare/judge.h"

#include "write/repeat.h"

enum { CHANCES = 3 };

static void add_to_both(const struct tn_sides *sides, struct tn_case_batch *batches,
                        const struct tn_case *test, struct tn_manner manner)
{
    tn_sides_add(sides, TN_OLD, &batches[TN_OLD], test, manner);
    tn_sides_add(sides, TN_NOW, &batches[TN_NOW], test, manner);
}

static void release_both(struct tn_case_batch *batches)
{
    tn_case_batch_release(&batches[TN_OLD]);
    tn_case_batch_release(&batches[TN_NOW]);
}

static tn_rc judge_once(struct tn_sides *sides, const struct tn_case *test, struct tn_manner manner,
                        bool at_last, struct tn_judgement *out, bool *has_weights,
                        struct tn_err *err)
{
    struct tn_case_batch batches[TN_SIDES] = {{.patient = true}, {.patient = true}};
    add_to_both(sides, batches, test, manner);
    tn_rc rc = tn_sides_run(sides, batches, -1, err);
    struct tn_job *old = batches[TN_OLD].jobs.items, *new = batches[TN_NOW].jobs.items;
    *out = (struct tn_judgement){0};
    if (rc == TN_OK) {
        tn_judge_quickly(sides, old, new, at_last, out);
        *has_weights = tn_json_bool(tn_json_get(old->request, "compare"), "has_weights", false);
        out->records[TN_OLD] = old->record;
        out->records[TN_NOW] = new->record;
        old->record = new->record = NULL;
    }
    release_both(batches);
    return rc;
}

/* Weights that were renamed match by their order, and those that were reordered, by name. */
static tn_rc try_other_weights(struct tn_sides *sides, const struct tn_case *test, bool at_last,
                               struct tn_judgement *out, struct tn_err *err)
{
    struct tn_judgement other;
    tn_rc rc = judge_once(sides, test, (struct tn_manner){.other_weights = true}, at_last, &other,
                          &(bool){false}, err);
    if (other.likeness == TN_ALIKE) {
        sides->weights_by_order = !sides->weights_by_order;
        out->likeness = TN_ALIKE;
    }
    tn_judgement_release(&other);
    return rc;
}

static void weigh(const struct tn_sides *sides, struct tn_records_of *runs,
                  struct tn_judgement *out)
{
    runs->at[TN_RUN_OLD] = out->records[TN_OLD];
    runs->at[TN_RUN_NEW] = out->records[TN_NOW];
    for (size_t i = 0; i < runs->repeats; i++)
        if (!tn_equal(tn_raised_in(runs->at[TN_RUN_AGAIN + i]), tn_raised_in(runs->at[TN_RUN_OLD])))
            out->likeness = TN_UNSTEADY;
    if (out->likeness == TN_DIFFERENT && out->difference.seen)
        out->likeness = tn_judge_values(sides, runs, out);
}

static void add_repeat(struct tn_records_of *runs, const cJSON *record)
{
    if (tn_did_run(record) && runs->repeats < TN_MOST_REPEATS)
        runs->at[TN_RUN_AGAIN + runs->repeats++] = record;
}

static bool may_use_hashes(const struct tn_side *side, const cJSON *record)
{
    struct tn_set lines = {0};
    bool found = false;
    TN_JSON_EACH (line, tn_json_get(record, "lines"))
        tn_set_add(&lines, (uint64_t)line->valuedouble);
    for (size_t file = 0; file < side->sources.len; file++) {
        struct tn_span line;
        const char *cursor = side->sources.items[file];
        for (int number = 1; tn_next_line(&cursor, &line); number++) {
            char *text = tn_set_has(&lines, tn_line_id(file, number))
                             ? tn_strndup(line.data, line.len)
                             : NULL;
            found |= text && (tn_has_any_word(text, "set frozenset hash") || strpbrk(text, "|&^") ||
                              (strchr(text, '{') && !strpbrk(text, ":'\"")));
            free(text);
        }
    }
    tn_set_release(&lines);
    return found;
}

static tn_rc repeat_elsewhere(struct tn_sides *sides, const struct tn_case *test,
                              const struct tn_job *job, const cJSON *record,
                              struct tn_repetition *repetition, struct tn_err *err)
{
    const struct tn_side *old = &sides->of[TN_OLD];
    cJSON *first = cJSON_CreateObject();
    tn_json_set_bool(first, "clock", tn_sides_mention(sides, "time random"));
    tn_json_set_bool(first, "hashes", may_use_hashes(old, record));
    *repetition = (struct tn_repetition){test, job->request, first};
    tn_rc rc = sides->compiles ? TN_OK : tn_repeat(sides->repeater, old->pool, repetition, 1, err);
    cJSON_Delete(first);
    return rc;
}

static tn_rc look_further(struct tn_sides *sides, const struct tn_case *test, bool finally,
                          struct tn_judgement *out, struct tn_err *err)
{
    struct tn_case_batch batches[TN_SIDES] = {0};
    const cJSON *inputs = tn_json_get(out->records[TN_OLD], "inputs");
    size_t nudges = out->difference.seen && tn_json_double(inputs, "scale", 0) > 0 ? TN_NUDGES : 0;
    if (tn_starts_with(out->difference.seen ? out->difference.seen : "", "gradients("))
        nudges = TN_NUDGES;
    for (size_t i = 0; i < nudges; i++)
        add_to_both(sides, batches, test, (struct tn_manner){.nudge = (int)i + 1});
    for (int i = 0; i < CHANCES; i++)
        tn_sides_add(sides, TN_OLD, &batches[TN_OLD], test, (struct tn_manner){.chance = i + 1});
    bool widens = out->difference.seen && tn_json_first(tn_json_get(inputs, "dtypes"));
    if (widens)
        tn_sides_add(sides, TN_OLD, &batches[TN_OLD], test, (struct tn_manner){.widen = true});
    batches[TN_OLD].patient = batches[TN_NOW].patient = true;
    tn_rc rc = tn_sides_run(sides, batches, -1, err);

    const struct tn_job *old = batches[TN_OLD].jobs.items;
    struct tn_records_of runs = {.at[TN_RUN_WIDE] = widens ? old[nudges + CHANCES].record : NULL};
    for (size_t i = 0; i < 2 * nudges; i++)
        runs.at[TN_RUN_NUDGED + i] = batches[i % 2].jobs.items[i / 2].record;
    for (size_t i = 0; i < CHANCES; i++)
        add_repeat(&runs, old[nudges + i].record);
    weigh(sides, &runs, out);
    struct tn_repetition repetition = {0};
    if (rc == TN_OK && finally && out->likeness == TN_DIFFERENT) {
        rc = repeat_elsewhere(sides, test, &old[nudges], out->records[TN_OLD], &repetition, err);
        TN_EACH (cJSON *, record, &repetition.records)
            add_repeat(&runs, *record);
        weigh(sides, &runs, out);
    }
    tn_repetition_release(&repetition);
    release_both(batches);
    return rc;
}

static tn_rc judge(struct tn_sides *sides, const struct tn_case *test, bool at_last, bool finally,
                   struct tn_judgement *out, struct tn_err *err)
{
    bool has_weights = false;
    TN_TRY(judge_once(sides, test, (struct tn_manner){0}, at_last, out, &has_weights, err));
    if (out->likeness == TN_DIFFERENT && out->statements < test->statements.len)
        out->likeness = TN_VOID; /* its start is a case of its own */
    if (out->likeness != TN_DIFFERENT || out->hangs)
        return TN_OK;
    if (has_weights)
        TN_TRY(try_other_weights(sides, test, at_last, out, err));
    return out->likeness == TN_DIFFERENT ? look_further(sides, test, finally, out, err) : TN_OK;
}

tn_rc tn_judge_closely(struct tn_sides *sides, const struct tn_case *test, bool at_last,
                       struct tn_judgement *out, struct tn_err *err)
{
    return judge(sides, test, at_last, false, out, err);
}

tn_rc tn_judge_finally(struct tn_sides *sides, const struct tn_case *test, bool at_last,
                       struct tn_judgement *out, struct tn_err *err)
{
    for (int side = 0; side < TN_SIDES && !sides->compiles; side++)
        tn_case_pool_reset(sides->of[side].pool);
    return judge(sides, test, at_last, true, out, err);
}

tn_rc tn_find_parting(struct tn_sides *sides, const struct tn_case *test, size_t *count,
                      struct tn_err *err)
{
    struct tn_case_batch batches[TN_SIDES] = {0};
    for (size_t i = 1; i < test->statements.len; i++) {
        struct tn_case *start = tn_case_copy(test);
        tn_case_truncate(start, i);
        add_to_both(sides, batches, start, (struct tn_manner){.peek = true});
        tn_case_free(start);
    }
    tn_rc rc = tn_sides_run(sides, batches, -1, err);
    *count = 0;
    for (size_t i = batches[TN_OLD].jobs.len; i-- > 0;)
        if (!cJSON_Compare(tn_json_get(batches[TN_OLD].jobs.items[i].record, "hidden"),
                           tn_json_get(batches[TN_NOW].jobs.items[i].record, "hidden"), true))
            *count = i + 1;
    release_both(batches);
    return rc;
}
