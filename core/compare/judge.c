#include "compare/judge.h"

#include "base/hash.h"
#include "write/repeat.h"

#include <ctype.h>

enum { CHANCES = 3, MOST_DIGITS = 4 };
#define STAND_IN_RATE 0.6  /* of its own passes, that the usual type must have */
#define QUICK_SECONDS 0.01 /* a call that is this quick on one side must end on the other */

void tn_judgement_release(struct tn_judgement *judgement)
{
    tn_difference_release(&judgement->difference);
    cJSON_Delete(judgement->records[TN_OLD]);
    cJSON_Delete(judgement->records[TN_NOW]);
    *judgement = (struct tn_judgement){0};
}

static const char *raised(const cJSON *record)
{
    return tn_json_str(tn_json_get(record, "error"), "type", NULL);
}

static bool is_deliberate(const cJSON *record)
{
    return tn_json_bool(record, "deliberate", false);
}

static bool is_of_types(const cJSON *record)
{
    return raised(record) && !is_deliberate(record) &&
           tn_has_any_word(raised(record), "TypeError AttributeError");
}

static bool ran(const cJSON *record)
{
    return record && !tn_json_get(record, "abandoned") && !tn_json_get(record, "effect");
}

/* It names what that side does not have, or asks for more than a process can give. */
static bool is_no_call(const cJSON *record)
{
    const char *message = tn_json_str(tn_json_get(record, "error"), "message", "");
    return raised(record) && !is_deliberate(record) &&
           (!tn_json_bool(record, "entered", false) || strstr(message, "unexpected keyword") ||
            strstr(message, "positional argument") ||
            tn_has_any_word(raised(record), "RecursionError MemoryError"));
}

static uint64_t hash_of_types(const cJSON *record, const char *key)
{
    return tn_hash_text(tn_json_str(tn_json_get(record, "inputs"), key, ""));
}

static bool has_empty_input(const cJSON *record)
{
    return tn_json_bool(tn_json_get(record, "inputs"), "empty", false);
}

static void note_pass(struct tn_side *side, const cJSON *record)
{
    if (!ran(record) || raised(record))
        return;
    TN_JSON_EACH (line, tn_json_get(record, "lines"))
        tn_set_add(&side->passed, (uint64_t)line->valuedouble);
    if (!has_empty_input(record)) { /* an empty one passes, whatever its type */
        tn_set_add(&side->accepted, hash_of_types(record, "kinds"));
        tn_set_add(&side->accepted, hash_of_types(record, "outline"));
    }
}

struct type_tally {
    double tries;
    double passes;
};

static void tally_types(struct tn_sides *sides, const cJSON *record)
{
    TN_JSON_EACH (type, has_empty_input(record)
                            ? NULL
                            : tn_json_get(tn_json_get(record, "inputs"), "types")) {
        const char *key = cJSON_IsString(type) ? type->valuestring : "";
        struct type_tally *tally = tn_map_get(&sides->tallies, key);
        if (!tally)
            tn_map_put(&sides->tallies, key, tally = TN_NEW(struct type_tally));
        tally->tries++;
        tally->passes += !raised(record);
    }
}

/* Where nothing says what a parameter takes, a dict that passes for a list was not meant. */
static bool stands_in(const struct tn_sides *sides, const char *key)
{
    const char *type = strchr(key, '=');
    const struct type_tally *own = tn_map_get(&sides->tallies, key);
    const char *meant =
        type ? tn_yaml_str(tn_yaml_get(sides->data, "stand_ins"), type + 1, NULL) : NULL;
    if (!meant)
        return false;
    char *other_key = tn_format("%.*s=%s", (int)(type - key), key, meant);
    const struct type_tally *other = tn_map_get(&sides->tallies, other_key);
    free(other_key);
    return other && other->passes >= 3 &&
           (!own || other->passes / other->tries >= STAND_IN_RATE * own->passes / own->tries);
}

static bool has_stand_in(const struct tn_sides *sides, const cJSON *record)
{
    TN_JSON_EACH (type, tn_json_get(tn_json_get(record, "inputs"), "types"))
        if (cJSON_IsString(type) && stands_in(sides, type->valuestring))
            return true;
    return false;
}

static bool always_fails(const struct tn_side *side, const cJSON *record)
{
    TN_JSON_EACH (line, tn_json_get(record, "lines"))
        if (tn_set_has(&side->changed, (uint64_t)line->valuedouble) &&
            !tn_set_has(&side->passed, (uint64_t)line->valuedouble))
            return true;
    return false;
}

static bool was_converted(const struct tn_sides *sides, const cJSON *old)
{
    TN_JSON_EACH (line, tn_json_get(old, "lines"))
        if (tn_set_has(&sides->conversions, (uint64_t)line->valuedouble))
            return true;
    return false;
}

/* One side slipped, and the other returned. Nothing may say what the types should be, so it counts
 * only on types which that side takes in other cases. */
static enum tn_likeness judge_slip(const struct tn_sides *sides, const cJSON *old, const cJSON *new,
                                   struct tn_grading grading, bool at_last)
{
    const cJSON *record = raised(old) ? old : new;
    const struct tn_side *slipped = &sides->of[raised(old) ? TN_OLD : TN_NOW];
    const char *key = has_empty_input(record) ? "outline" : "kinds";
    if (grading.grade == TN_GRADE_INVALID)
        return TN_VOID;
    if (tn_set_has(&slipped->accepted, hash_of_types(record, key)))
        return TN_DIFFERENT;
    if (sides->is_reference)
        return TN_DOUBTFUL;
    /* An annotation does not say which ranks and dtypes an array may have. */
    bool has_arrays = tn_json_first(tn_json_get(tn_json_get(old, "inputs"), "dtypes")) != NULL;
    if (grading.grade == TN_GRADE_VALID && (record == new || !has_arrays))
        return TN_DIFFERENT;
    if (record == new &&
        (!tn_json_bool(new, "entered", false) || (!grading.unusual && was_converted(sides, old))))
        return TN_DIFFERENT;
    return at_last && always_fails(slipped, record) ? TN_DIFFERENT : TN_DOUBTFUL;
}

static enum tn_likeness judge_endings(const struct tn_sides *sides, const cJSON *old,
                                      const cJSON *new, struct tn_grading grading, bool at_last)
{
    if (raised(old) && (sides->is_reference || is_no_call(old)))
        return TN_VOID;
    if (raised(old) && raised(new)) {
        bool deliberate = is_deliberate(old) || is_deliberate(new);
        if (tn_equal(raised(old), raised(new)))
            return is_of_types(old) || is_of_types(new) ? TN_VOID : TN_ALIKE;
        bool nonsense = grading.outside > 1 ||
                        ((is_of_types(old) || is_of_types(new)) && grading.grade != TN_GRADE_VALID);
        return deliberate && !nonsense ? TN_DIFFERENT : TN_VOID;
    }
    if (is_deliberate(raised(old) ? old : new)) /* a rewrite may say what it does not take */
        return sides->is_reference ? TN_VOID : TN_DIFFERENT;
    return judge_slip(sides, old, new, grading, at_last);
}

static char *ending_of(const cJSON *record, const cJSON *request)
{
    const char *message = tn_json_str(tn_json_get(record, "error"), "message", "");
    int len = (int)TN_MIN(strcspn(message, "\n"), 100);
    if (raised(record))
        return tn_format("raises %s%s%.*s", raised(record), len ? ": " : "", len, message);
    const cJSON *results = tn_json_get(tn_json_get(request, "compare"), "results");
    const cJSON *last = cJSON_GetArrayItem(results, cJSON_GetArraySize(results) - 1);
    return tn_describe_returned(last ? tn_json_get(tn_json_get(record, "seen"), last->valuestring)
                                     : NULL);
}

static size_t failed_at(const struct tn_job *job)
{
    const cJSON *error = tn_json_get(job->record, "error");
    return error ? tn_case_statement_at(job->test, (int)tn_json_int(error, "line", 0))
                 : job->test->statements.len - 1;
}

static bool has_large_number(const struct tn_job *job)
{
    size_t digits = 0;
    char *text = tn_node_text(tn_case_last(job->test)->value);
    for (const char *at = text; *at && digits <= MOST_DIGITS; at++)
        digits = isdigit((unsigned char)*at) ? digits + 1 : 0;
    free(text);
    return digits > MOST_DIGITS;
}

static void judge_lost(const struct tn_job *old, const struct tn_job *new, struct tn_judgement *out)
{
    bool slow = tn_equal(tn_json_str(new->record, "abandoned", ""), "slow") ||
                new->end == TN_END_TIMEOUT || new->end == TN_END_MEMORY;
    bool quick =
        tn_json_double(old->record, "seconds", 1) < QUICK_SECONDS && !has_large_number(old);
    if (raised(old->record) || !(slow ? quick : new->end == TN_END_CRASHED))
        return;
    out->likeness = TN_DIFFERENT;
    out->hangs = true;
    out->difference.old = ending_of(old->record, old->request);
    out->difference.new = tn_strdup(slow ? "does not end" : new->what);
}

static bool has_rare_dtype(const struct tn_sides *sides, const cJSON *record)
{
    const cJSON *dtypes = tn_json_get(tn_json_get(record, "inputs"), "dtypes");
    size_t floats = 0; /* few callers mix precisions */
    TN_JSON_EACH (dtype, dtypes)
        floats += cJSON_IsString(dtype) && strstr(dtype->valuestring, "float");
    if (floats > 1 && !tn_sides_mention(sides, "result_type promote_types"))
        return true;
    TN_JSON_EACH (dtype, dtypes)
        TN_YAML_EACH (rare, tn_yaml_get(sides->data, "rare_dtypes"))
            if (cJSON_IsString(dtype) && tn_starts_with(dtype->valuestring, rare->key) &&
                !tn_sides_mention(sides, rare->text))
                return true;
    return false;
}

static enum tn_likeness judge_values(const struct tn_sides *sides, const struct tn_records_of *runs,
                                     struct tn_judgement *out)
{
    tn_difference_release(&out->difference);
    if (!tn_difference_find(runs, sides->is_reference, &out->difference))
        return out->difference.unsteady ? TN_UNSTEADY : TN_ALIKE;
    bool unmeant = out->difference.old_overflows &&
                   !tn_sides_mention(sides, tn_yaml_str(sides->data, "small_integers", ""));
    return unmeant || out->grading.grade == TN_GRADE_INVALID ? TN_VOID : TN_DIFFERENT;
}

/* A recipe may fit an input to a module's layers, which need not be the same. */
static bool had_same_inputs(const cJSON *old, const cJSON *new)
{
    const char *a = tn_json_str(tn_json_get(old, "inputs"), "shapes", "");
    const char *b = tn_json_str(tn_json_get(new, "inputs"), "shapes", "");
    return tn_starts_with(a, b) || tn_starts_with(b, a);
}

void tn_judge_quickly(struct tn_sides *sides, const struct tn_job *old, const struct tn_job *new,
                      bool at_last, struct tn_judgement *out)
{
    const struct tn_job *searched = sides->searched == TN_OLD ? old : new;
    *out = (struct tn_judgement){.grading = tn_case_grade(searched->test, searched->record),
                                 .statements = TN_MIN(failed_at(old), failed_at(new)) + 1};
    if (!ran(old->record) || (ran(new->record) && !had_same_inputs(old->record, new->record)))
        return;
    note_pass(&sides->of[TN_OLD], old->record);
    note_pass(&sides->of[TN_NOW], new->record);
    if (!out->grading.outside && !out->grading.unusual)
        tally_types(sides, old->record);
    if (!ran(new->record)) {
        judge_lost(old, new, out);
    } else if (!raised(old->record) && !raised(new->record)) {
        out->likeness =
            judge_values(sides, &(struct tn_records_of){{old->record, new->record}}, out);
    } else {
        /* A side that failed later had passed where the other failed. */
        bool apart = raised(old->record) && raised(new->record) && failed_at(old) != failed_at(new);
        out->likeness = apart
                            ? TN_DIFFERENT
                            : judge_endings(sides, old->record, new->record, out->grading, at_last);
        if (out->likeness == TN_DIFFERENT) {
            out->difference.old = ending_of(old->record, old->request);
            out->difference.new = ending_of(new->record, new->request);
        }
    }
    if (out->likeness >= TN_DOUBTFUL &&
        (has_rare_dtype(sides, old->record) ||
         (out->grading.grade != TN_GRADE_VALID && has_stand_in(sides, old->record))))
        out->likeness = TN_VOID;
}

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
        if (!tn_equal(raised(runs->at[TN_RUN_AGAIN + i]), raised(runs->at[TN_RUN_OLD])))
            out->likeness = TN_UNSTEADY;
    if (out->likeness == TN_DIFFERENT && out->difference.seen)
        out->likeness = judge_values(sides, runs, out);
}

static void add_repeat(struct tn_records_of *runs, const cJSON *record)
{
    if (ran(record) && runs->repeats < TN_MOST_REPEATS)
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
