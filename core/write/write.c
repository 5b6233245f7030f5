/* Makes tests of trials: puts them in order, and lets those that differ only in literals share one.
 */
#include "base/hash.h"
#include "cases/run/agenda.h"
#include "write/naming.h"
#include "write/print.h"
#include "write/writer.h"

enum { LEAST_ROWS = 2 };

/* The examples of one docstring share a test, but for those that others could disturb. */
static bool takes_turns(const struct tn_source *source, const struct tn_trial *trial)
{
    bool plain = trial->docstring && !trial->suspicion && !trial->warns && !trial->uses_files &&
                 !trial->changes_state && !trial->withheld_for &&
                 (!source->rebound.len || trial->test->statements.len == 1);
    TN_EACH (const struct tn_statement, statement, &trial->test->statements)
        plain &= statement->kind != TN_STATEMENT_ENTER;
    TN_EACH (const struct tn_check, check, &trial->checks)
        plain &= !strstr(check->left, TN_PRINTED);
    return plain;
}

/* Equal for the trials that one test can hold; NULL for one that stands alone. */
static char *shape_of(const struct tn_source *source, const struct tn_trial *trial)
{
    if (trial->stated_by) /* its name says what it alone shows */
        return NULL;
    if (takes_turns(source, trial))
        return tn_format("%p %p", (const void *)trial->docstring, (const void *)trial->subject);
    if (trial->suspicion || trial->warns || trial->withheld_for ||
        trial->checks.len > TN_MAX_ROW_CHECKS || trial->is_property ||
        (trial->docstring && !trial->raises))
        return NULL;
    struct tn_case *blank = tn_case_copy(trial->test);
    struct tn_buf shape = {0};
    struct tn_row_cells cells = {0};
    tn_case_list_cells(blank, trial->raises, &cells);
    TN_EACH (struct tn_row_cell, cell, &cells)
        tn_node_become_take(cell->node, tn_node_int(0));
    tn_buf_printf(&shape, "%zu ", cells.len);
    TN_VEC_RELEASE(&cells);
    tn_case_put(&shape, blank, false);
    tn_buf_printf(&shape, "%s %s %d %s", trial->subject->name, trial->raises ? trial->raises : "",
                  trial->match != NULL, trial->specified_by ? trial->specified_by : "");
    TN_EACH (struct tn_check, check, &trial->checks) {
        bool varies =
            tn_equal(check->relation, "close") || tn_equal(check->relation, "==") ||
            (tn_equal(check->relation, "is") && tn_has_any_word(check->right, "True False None"));
        varies = varies && !strchr(check->right, '(') && !tn_equal(check->specified_by, "property");
        tn_buf_printf(&shape, "\n%s %s %s %s", check->left, check->relation,
                      varies ? "" : check->right, check->tolerance ? check->tolerance : "");
        tn_buf_puts(&shape, check->form ? check->form : "");
    }
    tn_case_free(blank);
    return tn_buf_detach(&shape);
}

static void name_test(struct tn_search *search, struct tn_written *written)
{
    written->test.name = tn_test_name(search->source, &written->rows, &search->writer->names);
    tn_strvec_push(&search->writer->names, written->test.name);
    for (size_t i = 0; written->rows.len > 1 && !written->in_turn && i < written->rows.len; i++)
        tn_strvec_push_take(&written->ids,
                            tn_row_id(search->source, &written->rows, i, &written->ids));
}

static void add_row(struct tn_written *written, struct tn_trial *trial)
{
    TN_PUSH(&written->rows, trial);
    TN_EACH (char *, requirement, &trial->requirements)
        tn_strvec_push_unique(&written->test.requirements, *requirement);
    written->test.branches_added += trial->branches_added;
    written->test.lines_added += trial->lines_added;
}

static bool can_follow(const struct tn_source *source, struct tn_written *written,
                       struct tn_trial *trial)
{
    TN_PUSH(&written->rows, trial);
    bool can = !takes_turns(source, trial) || tn_session_is_sound(&written->rows);
    written->rows.len--;
    return can;
}

static void note_covered(struct tn_search *search, struct tn_trial *trial)
{
    for (size_t i = 0; !trial->suspicion && i < trial->hits.len; i++) {
        const struct tn_goal *goal = &search->source->goals.items[trial->hits.items[i]];
        bool *covered = &search->agenda->covered[trial->hits.items[i]];
        trial->branches_added += !*covered && tn_goal_is_branch(goal);
        trial->lines_added += !*covered && goal->kind <= TN_GOAL_EXCEPT;
        *covered = true;
    }
}

static bool is_duplicate(struct tn_search *search, const struct tn_trial *trial)
{
    struct tn_buf body = {0};
    tn_trial_put_body(&body, trial);
    bool known = !tn_set_add(&search->writer->bodies, tn_hash_text(body.data));
    tn_buf_release(&body);
    return known;
}

/* A callable's tests read in this order. */
static int place_of(const struct tn_source *source, const struct tn_trial *trial)
{
    bool at_limit = trial->goals.len > 0;
    TN_EACH (const int, goal, &trial->goals)
        at_limit &= !tn_goal_is_counted(&source->goals.items[*goal]);
    if (trial->suspicion)
        return 6;
    if (trial->docstring)
        return 0;
    if (trial->raises)
        return 5;
    if (!trial->is_property && tn_trial_is_typical(source, trial))
        return 1;
    return trial->specified_by ? 2 : 3 + at_limit;
}

static void put_in_order(const struct tn_source *source, struct tn_trials *trials)
{
    struct tn_trials ordered = {0};
    for (int place = 0; ordered.len < trials->len; place++)
        TN_EACH (struct tn_trial *, trial, trials)
            if (place_of(source, *trial) == place)
                TN_PUSH(&ordered, *trial);
    TN_VEC_RELEASE(trials);
    *trials = ordered;
}

void tn_write_tests(struct tn_search *search, struct tn_trials *trials)
{
    struct tn_trials kept = {0};
    TN_EACH (struct tn_trial *, trial, trials)
        tn_trial_find_subject(search, *trial);
    put_in_order(search->source, trials);
    TN_EACH (struct tn_trial *, each, trials) {
        struct tn_trial *trial = *each;
        if (trial->dropped || is_duplicate(search, trial)) {
            tn_trial_free(trial);
            continue;
        }
        if (!trial->suspicion)
            tn_case_annotate(search, trial->test);
        tn_name_both_sides(search, trial->test);
        note_covered(search, trial);
        TN_PUSH(&kept, trial);
    }
    TN_VEC_RELEASE(trials);
    tn_join_trials(search, &kept);
}

void tn_join_trials(struct tn_search *search, struct tn_trials *trials)
{
    put_in_order(search->source, trials);
    char **shapes = tn_alloc(trials->len, sizeof *shapes);
    for (size_t i = 0; i < trials->len; i++)
        shapes[i] = shape_of(search->source, trials->items[i]);
    for (size_t i = 0; i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        size_t alike = 0; /* two errors read better apart, unless one guard raises both */
        for (size_t j = i; trial && shapes[i] && j < trials->len; j++)
            alike += trials->items[j] && tn_equal(shapes[i], shapes[j])
                         ? 1 + (j > i && trial->raises &&
                                trials->items[j]->raised_at == trial->raised_at)
                         : 0;
        struct tn_written *written = trial ? TN_NEW(struct tn_written) : NULL;
        for (size_t j = i; trial && j < trials->len; j++)
            if (j == i || (trials->items[j] &&
                           alike >= (size_t)LEAST_ROWS + (trial->raises && !trial->docstring) &&
                           tn_equal(shapes[i], shapes[j]) &&
                           can_follow(search->source, written, trials->items[j]))) {
                add_row(written, trials->items[j]);
                trials->items[j] = NULL;
            }
        free(shapes[i]);
        if (!written)
            continue;
        written->in_turn = takes_turns(search->source, trial);
        written->place = place_of(search->source, trial);
        name_test(search, written);
        written->test.callable = trial->subject;
        written->test.specified_by = trial->specified_by;
        written->test.suspicion = trial->suspicion;
        if (trial->suspicion)
            tn_describe_suspicion(search, trial);
        written->test.raises = trial->raises && (!written->in_turn || written->rows.len == 1);
        written->test.is_private = tn_case_is_private(trial->test);
        tn_written_render(search, written);
        TN_PUSH(&search->writer->tests, written);
    }
    free((void *)shapes);
    TN_VEC_RELEASE(trials);
}

void tn_written_free(struct tn_written *written)
{
    free(written->test.name);
    free(written->test.text);
    tn_strvec_release(&written->test.requirements);
    tn_strvec_release(&written->ids);
    tn_trials_release(&written->rows);
    free(written);
}
