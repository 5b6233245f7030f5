/* Tests are found in rounds. Once all are known, those of a callable are written again as one
 * whole, less those that have turned out to add nothing. */
#include "write/print.h"
#include "write/writer.h"

/* It says what the code does today, or what a `raise` of it says. */
static bool is_plain(const struct tn_trial *trial)
{
    return !trial->suspicion && !trial->is_example && !trial->is_property &&
           (!trial->specified_by || tn_equal(trial->specified_by, "raise"));
}

/* Whether it is the first to check some requirement, or to give a value of its callable. */
static bool is_first(const struct tn_trial *trial, struct tn_map *seen)
{
    bool first = !trial->raises && !trial->is_property && !trial->suspicion &&
                 !tn_map_put(seen, trial->subject->name, seen);
    TN_EACH (char *const, id, &trial->requirements)
        first |= !tn_map_put(seen, *id, seen);
    return first;
}

static char *row_name(const struct tn_written *written, size_t index)
{
    return written->ids.len ? tn_format("%s[%s]", written->test.name, written->ids.items[index])
                            : tn_strdup(written->test.name);
}

void tn_search_list_rows(const struct tn_search *search, struct tn_test_rows *out)
{
    struct tn_map seen = {0};
    TN_EACH (struct tn_written *const, each, &search->writer->tests) {
        const struct tn_written *written = *each;
        for (size_t i = 0; i < (written->in_turn ? 1 : written->rows.len); i++) {
            struct tn_trial *trial = written->rows.items[i];
            struct tn_test_row row = {&written->test, trial, row_name(written, i)};
            row.is_optional = tn_trial_is_hollow(trial) ||
                              (!is_first(trial, &seen) && is_plain(trial) && !trial->richness);
            row.weight = trial->origin ? trial->origin->weight : tn_case_weight(trial->test);
            TN_EACH (const int, goal, &trial->goals)
                TN_PUSH(&row.lines, search->source->goals.items[*goal].line);
            TN_PUSH(out, row);
        }
    }
    tn_map_release(&seen, NULL);
}

void tn_test_rows_release(struct tn_test_rows *rows)
{
    TN_EACH (struct tn_test_row, row, rows) {
        free(row->name);
        free(row->new_name);
        TN_VEC_RELEASE(&row->lines);
        tn_strvec_release(&row->killing);
    }
    TN_VEC_RELEASE(rows);
}

static void release_name(struct tn_strvec *names, const char *name)
{
    for (size_t i = names->len; i-- > 0;)
        if (tn_equal(names->items[i], name)) {
            free(names->items[i]);
            TN_REMOVE(names, i);
        }
}

/* As the check reads, less the name of its variable. The caller frees. */
static char *statement_of(const struct tn_callable *callable, const struct tn_check *check)
{
    const char *part = check->left + strcspn(check->left, ".[");
    return tn_format("%s %s %s %s", callable->name, part, check->relation, check->right);
}

static bool is_killing(const struct tn_test_row *row, const struct tn_check *check)
{
    const char *part = check->left + strcspn(check->left, ".[");
    TN_EACH (char *const, assertion, &row->killing)
        if (strstr(*assertion, part))
            return true;
    return tn_strvec_has(&row->trial->vital, check->left);
}

/* A test says what is special in its case. So an assertion on a part goes if it kills no mutant,
 * and an earlier test of the callable says the same or the part is unset. That a part is unset is
 * said once for a class. */
static void drop_assertions(const struct tn_test_row *row, struct tn_map *said)
{
    struct tn_checks *checks = &row->trial->checks;
    const struct tn_callable *owner = row->trial->subject->owner;
    bool is_later = tn_map_has(said, row->trial->subject->name);
    size_t values = 0;
    TN_EACH (const struct tn_check, check, checks)
        values += !tn_check_is_about_type(check);
    for (size_t i = checks->len; i-- > 0;) {
        const struct tn_check *check = &checks->items[i];
        char *statement = statement_of(row->trial->subject, check);
        char *of_class = statement_of(owner ? owner : row->trial->subject, check);
        bool is_unset = tn_equal(check->right, "None") || tn_equal(check->right, "False");
        bool is_known = is_later && (tn_map_has(said, statement) || tn_equal(check->right, "None"));
        is_known |= is_unset && tn_map_put(said, of_class, said);
        tn_map_put(said, statement, said);
        free(of_class);
        if (row->has_spare_assertions && is_known && values > 1 && !check->specified_by &&
            strchr(check->left, '.') && !tn_check_is_about_type(check) && !is_killing(row, check)) {
            tn_checks_remove(checks, i);
            values--;
        }
        free(statement);
    }
    if (!row->trial->raises)
        tn_map_put(said, row->trial->subject->name, said);
}

/* Moves the trials of the plain tests that may change to `loose`. The others that may are only
 * printed again, so that they take their place in the order. */
static void take_apart(struct tn_search *search, struct tn_test_rows *rows, struct tn_trials *loose)
{
    struct tn_writer *writer = search->writer;
    struct tn_test_row *row = rows->items;
    struct tn_map said = {0}; /* the callables that have had a test, and its statements */
    size_t kept = 0;
    TN_EACH (struct tn_written *, each, &writer->tests) {
        struct tn_written *written = *each;
        struct tn_test_row *own = row;
        row += written->in_turn ? 1 : written->rows.len;
        if (!own->may_change || !is_plain(own->trial)) {
            if (own->may_change)
                tn_written_render(search, written);
            writer->tests.items[kept++] = written;
            continue;
        }
        for (; own < row; own++) {
            if (!own->is_needless && written->rows.len == 1)
                drop_assertions(own, &said);
            if (own->is_needless)
                tn_trial_free(own->trial);
            else
                TN_PUSH(loose, own->trial);
        }
        release_name(&writer->names, written->test.name);
        written->rows.len = 0;
        tn_written_free(written);
    }
    writer->tests.len = kept;
    tn_map_release(&said, NULL);
}

void tn_search_rewrite(struct tn_search *search, struct tn_test_rows *rows, bool with_fixtures)
{
    struct tn_trials loose = {0};
    struct tn_test_rows now = {0};
    struct tn_set trials = {0};
    take_apart(search, rows, &loose);
    size_t first = search->writer->tests.len;
    tn_join_trials(search, &loose);
    if (with_fixtures)
        tn_find_fixtures(search, first);
    tn_search_list_rows(search, &now);
    TN_EACH (const struct tn_test_row, row, &now)
        tn_set_add(&trials, (uintptr_t)row->trial);
    TN_EACH (struct tn_test_row, row, rows)
        if (row->may_change && !row->is_needless)
            row->new_name = tn_strdup(now.items[tn_set_index(&trials, (uintptr_t)row->trial)].name);
    tn_set_release(&trials);
    tn_test_rows_release(&now);
}
