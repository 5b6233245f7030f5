#include "compare/judge.h"

#include "base/hash.h"

#include <ctype.h>

enum { MOST_DIGITS = 4 };
#define STAND_IN_RATE 0.6  /* of its own passes, that the usual type must have */
#define QUICK_SECONDS 0.01 /* a call that is this quick on one side must end on the other */

void tn_judgement_release(struct tn_judgement *judgement)
{
    tn_difference_release(&judgement->difference);
    cJSON_Delete(judgement->records[TN_OLD]);
    cJSON_Delete(judgement->records[TN_NOW]);
    *judgement = (struct tn_judgement){0};
}

const char *tn_raised_in(const cJSON *record)
{
    return tn_json_str(tn_json_get(record, "error"), "type", NULL);
}

static bool is_deliberate(const cJSON *record)
{
    return tn_json_bool(record, "deliberate", false);
}

static bool is_of_types(const cJSON *record)
{
    return tn_raised_in(record) && !is_deliberate(record) &&
           tn_has_any_word(tn_raised_in(record), "TypeError AttributeError");
}

bool tn_did_run(const cJSON *record)
{
    return record && !tn_json_get(record, "abandoned") && !tn_json_get(record, "effect");
}

/* It names what that side does not have, or asks for more than a process can give. */
static bool is_no_call(const cJSON *record)
{
    const char *message = tn_json_str(tn_json_get(record, "error"), "message", "");
    return tn_raised_in(record) && !is_deliberate(record) &&
           (!tn_json_bool(record, "entered", false) || strstr(message, "unexpected keyword") ||
            strstr(message, "positional argument") ||
            tn_has_any_word(tn_raised_in(record), "RecursionError MemoryError"));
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
    if (!tn_did_run(record) || tn_raised_in(record))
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
        tally->passes += !tn_raised_in(record);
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
    const cJSON *record = tn_raised_in(old) ? old : new;
    const struct tn_side *slipped = &sides->of[tn_raised_in(old) ? TN_OLD : TN_NOW];
    const char *key = has_empty_input(record) ? "outline" : "kinds";
    if (grading.grade == TN_GRADE_INVALID || (sides->is_reference && has_empty_input(record)))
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
    if (tn_raised_in(old) && (sides->is_reference || is_no_call(old)))
        return TN_VOID;
    if (tn_raised_in(old) && tn_raised_in(new)) {
        bool deliberate = is_deliberate(old) || is_deliberate(new);
        if (tn_equal(tn_raised_in(old), tn_raised_in(new)))
            return deliberate || grading.grade == TN_GRADE_VALID ? TN_ALIKE : TN_VOID;
        bool nonsense = grading.outside > 1 ||
                        ((is_of_types(old) || is_of_types(new)) && grading.grade != TN_GRADE_VALID);
        return deliberate && !nonsense ? TN_DIFFERENT : TN_VOID;
    }
    if (is_deliberate(tn_raised_in(old) ? old : new)) /* a rewrite may say what it does not take */
        return sides->is_reference ? TN_VOID : TN_DIFFERENT;
    return judge_slip(sides, old, new, grading, at_last);
}

static char *ending_of(const cJSON *record, const cJSON *request)
{
    const char *message = tn_json_str(tn_json_get(record, "error"), "message", "");
    int len = (int)TN_MIN(strcspn(message, "\n"), 100);
    if (tn_raised_in(record))
        return tn_format("raises %s%s%.*s", tn_raised_in(record), len ? ": " : "", len, message);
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
    if (tn_raised_in(old->record) || !(slow ? quick : new->end == TN_END_CRASHED))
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

enum tn_likeness tn_judge_values(const struct tn_sides *sides, const struct tn_records_of *runs,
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
    if (!tn_did_run(old->record) ||
        (tn_did_run(new->record) && !had_same_inputs(old->record, new->record)))
        return;
    note_pass(&sides->of[TN_OLD], old->record);
    note_pass(&sides->of[TN_NOW], new->record);
    if (!out->grading.outside && !out->grading.unusual)
        tally_types(sides, old->record);
    if (!tn_did_run(new->record)) {
        judge_lost(old, new, out);
    } else if (!tn_raised_in(old->record) && !tn_raised_in(new->record)) {
        out->likeness =
            tn_judge_values(sides, &(struct tn_records_of){{old->record, new->record}}, out);
    } else {
        /* A side that failed later had passed where the other failed. */
        bool apart = tn_raised_in(old->record) && tn_raised_in(new->record) &&
                     failed_at(old) != failed_at(new);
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
