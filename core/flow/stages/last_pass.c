/* Takes out the search's tests that add nothing, by what the suite's own run has covered and
 * killed, and has the rest written as one whole. What the developer has seen in a review stays as
 * it is. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

static bool may_change(const struct tn_flow *flow, const struct tn_draft *draft, const cJSON *plan,
                       const struct tn_test *test)
{
    const char *id = tn_draft_block_of(draft, test->name);
    if (!id || !tn_strvec_has(&flow->found, test->name) ||
        tn_draft_is_protected(draft, flow->session->state, id) ||
        tn_flow_is_declined(draft, plan, test->callable->name) ||
        !tn_equal(tn_draft_author(draft, id), "search") ||
        tn_test_fingerprint(tn_draft_body(draft, id), test->name) != test->fingerprint)
        return false;
    const char *reviewed = tn_json_str(tn_draft_entry(draft, id), "old", "");
    return !flow->is_reviewed ||
           (tn_draft_is_proposed(draft, id) && !tn_pieces_has_test(reviewed, test->name));
}

/* For each line and then each branch of the map, the number of tests that take it. */
struct takers {
    const struct tn_codemap *map;
    int *counts;
};

/* Adds `change` for all that the test takes, and says whether that leaves something untaken. */
static bool count(struct takers *takers, const struct tn_coverage *coverage, int change)
{
    size_t lines = takers->map->lines.len;
    bool emptied = false;
    for (size_t i = 0; i < lines + takers->map->branches.len; i++)
        if (i < lines ? tn_coverage_has_line(coverage, i)
                      : tn_coverage_has_branch(coverage, i - lines))
            emptied |= (takers->counts[i] += change) == 0;
    return emptied;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct tn_test_row *a = *(struct tn_test_row *const *)left;
    const struct tn_test_row *b = *(struct tn_test_row *const *)right;
    return a->weight != b->weight ? b->weight - a->weight : (a < b) - (a > b);
}

/* Of the optional rows that are not `needed`, marks as many as can go with no loss of coverage. */
static void mark_needless(const struct tn_flow *flow, const struct tn_results *results,
                          const struct tn_map *needed, struct tn_test_rows *rows)
{
    const struct tn_codemap *map = tn_subject_map(flow->subject);
    struct takers takers = {map, tn_alloc(map->lines.len + map->branches.len, sizeof(int))};
    TN_VEC(struct tn_test_row *) candidates = {0};
    TN_EACH (const struct tn_test_record, record, &results->records)
        if (record->outcome == TN_TEST_PASSED)
            count(&takers, &record->coverage, 1);
    TN_EACH (struct tn_test_row, row, rows)
        if (row->may_change && row->is_optional && !tn_map_has(needed, row->name))
            TN_PUSH(&candidates, row);
    TN_SORT(&candidates, heaviest_first);
    TN_EACH (struct tn_test_row *, row, &candidates) {
        const struct tn_test_record *record = tn_results_find(results, (*row)->name);
        if (!record || record->outcome != TN_TEST_PASSED)
            continue;
        (*row)->is_needless = !count(&takers, &record->coverage, -1);
        if (!(*row)->is_needless)
            count(&takers, &record->coverage, 1);
    }
    TN_VEC_RELEASE(&candidates);
    free(takers.counts);
}

static void note_killers(const struct tn_mutants *mutants, struct tn_map *needed)
{
    TN_EACH (const struct tn_mutant, mutant, mutants)
        if (mutant->killed_by)
            tn_map_put(needed, mutant->killed_by, NULL);
}

void tn_flow_list_spare_tests(const struct tn_flow *flow, const struct tn_results *results,
                              struct tn_map *out)
{
    struct tn_test_rows rows = {0};
    struct tn_map needed = {0};
    if (flow->search)
        tn_search_list_rows(flow->search, &rows);
    TN_EACH (struct tn_test_row, row, &rows)
        row->may_change = true;
    note_killers(&flow->mutants, &needed);
    mark_needless(flow, results, &needed, &rows);
    TN_EACH (const struct tn_test_row, row, &rows)
        if (row->is_needless)
            tn_map_put(out, row->name, NULL);
    tn_map_release(&needed, NULL);
    tn_test_rows_release(&rows);
}

/* Where the mutants of its lines were not all tried, or their killer is not known, a test may be
 * the one that kills them. */
static void note_unjudged(const struct tn_flow *flow, const struct tn_test_rows *rows,
                          struct tn_map *needed)
{
    struct tn_set open = {0};
    TN_EACH (const struct tn_mutant, mutant, &flow->mutants)
        if (mutant->state == TN_MUTANT_UNTRIED || mutant->awaits_new_tests ||
            (mutant->state == TN_MUTANT_KILLED && !mutant->killed_by))
            tn_set_add(&open, (uint64_t)mutant->line);
    TN_EACH (const struct tn_test_row, row, rows) {
        bool unjudged = !flow->mutants_tried || (open.len && !row->lines.len);
        TN_EACH (const int, line, &row->lines)
            unjudged |= tn_set_has(&open, (uint64_t)*line);
        if (unjudged)
            tn_map_put(needed, row->name, NULL);
    }
    tn_set_release(&open);
}

/* A function's only test has nothing to be ordered, joined or set up with. */
static bool mark_changeable(const struct tn_flow *flow, const struct tn_draft *draft,
                            const cJSON *plan, struct tn_test_rows *rows)
{
    size_t *counts =
        tn_alloc(flow->facts->callables.len + flow->facts->foreign.len, sizeof *counts);
    bool any = false;
    TN_EACH (const struct tn_test_row, row, rows)
        counts[row->test->callable->index]++;
    TN_EACH (struct tn_test_row, row, rows) {
        row->may_change = row > rows->items && row[-1].test == row->test
                              ? row[-1].may_change
                              : (counts[row->test->callable->index] > 1 || row->is_optional ||
                                 row->test->callable->owner) &&
                                    may_change(flow, draft, plan, row->test);
        any |= row->may_change;
    }
    free(counts);
    return any;
}

static void take_out(struct tn_draft *draft, const char *row)
{
    char *id = tn_strdup(tn_draft_block_of(draft, row)), *name = tn_test_function_name(row);
    if (id) {
        cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(tn_draft_entry(draft, id), "tests"),
                                                name);
        tn_draft_revise_take(draft, id, tn_pieces_remove(tn_draft_body(draft, id), name));
    }
    free(name);
    free(id);
}

static void rename_killers(struct tn_mutants *mutants, const struct tn_test_rows *rows)
{
    struct tn_map names = {0};
    TN_EACH (const struct tn_test_row, row, rows)
        tn_map_put(&names, row->name, row->new_name);
    TN_EACH (struct tn_mutant, mutant, mutants)
        if (mutant->killed_by && tn_map_get(&names, mutant->killed_by))
            tn_set_string(&mutant->killed_by, tn_map_get(&names, mutant->killed_by));
    tn_map_release(&names, NULL);
}

static void note_killing_assertions(const struct tn_mutants *mutants, const struct tn_map *unjudged,
                                    struct tn_test_rows *rows)
{
    struct tn_map by_name = {0};
    TN_EACH (struct tn_test_row, row, rows) {
        row->has_spare_assertions = !tn_map_has(unjudged, row->name);
        tn_map_put(&by_name, row->name, row);
    }
    TN_EACH (const struct tn_mutant, mutant, mutants) {
        struct tn_test_row *row =
            mutant->killed_by ? tn_map_get(&by_name, mutant->killed_by) : NULL;
        if (row && mutant->killed_at)
            tn_strvec_push_unique(&row->killing, mutant->killed_at);
        else if (row)
            row->has_spare_assertions = false;
    }
    tn_map_release(&by_name, NULL);
}

static void rewrite(struct tn_flow *flow, struct tn_draft *draft, const struct tn_results *results,
                    cJSON *plan, struct tn_test_rows *rows)
{
    struct tn_map needed = {0};
    bool owns_header = tn_flow_owns_header(flow, draft);
    note_unjudged(flow, rows, &needed);
    note_killing_assertions(&flow->mutants, &needed, rows);
    note_killers(&flow->mutants, &needed);
    mark_needless(flow, results, &needed, rows);
    TN_EACH (const struct tn_test_row, row, rows)
        if (row->may_change)
            take_out(draft, row->name);
    tn_search_rewrite(flow->search, rows, owns_header);
    rename_killers(&flow->mutants, rows);
    for (struct tn_found_test found; tn_search_take_test(flow->search, &found);) {
        if (!tn_flow_was_refused(flow, found.about->fingerprint))
            tn_flow_place_test(flow, draft, plan, &found);
        tn_found_test_release(&found);
    }
    tn_flow_update_header(flow, draft);
    tn_map_release(&needed, NULL);
}

tn_rc tn_flow_last_pass(struct tn_flow *flow, struct tn_draft *draft,
                        const struct tn_results *results, struct tn_err *err)
{
    struct tn_test_rows rows = {0};
    cJSON *plan = NULL;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_PLAN, &plan, err));
    tn_rc rc = TN_OK;
    if (flow->search)
        tn_search_list_rows(flow->search, &rows);
    if (mark_changeable(flow, draft, plan, &rows)) {
        rewrite(flow, draft, results, plan, &rows);
        tn_plan_store(plan, &flow->step);
        rc = tn_flow_guard_tests(flow, draft, err);
    }
    cJSON_Delete(plan);
    tn_test_rows_release(&rows);
    return rc;
}
