/* Whether two runs of a case show a change of behaviour (docs/compare.md has the rules). */
#ifndef TN_COMPARE_JUDGE_H
#define TN_COMPARE_JUDGE_H

#include "cases/run/entry.h"
#include "compare/difference.h"
#include "compare/sides.h"

enum tn_likeness {
    TN_VOID, /* the call is invalid, or did not run: it shows nothing */
    TN_ALIKE,
    TN_UNSTEADY, /* it differs only where the old side differs from itself */
    TN_DOUBTFUL, /* one side slipped on types that it is not yet known to take */
    TN_DIFFERENT,
};

/* {0} to begin with. It owns its members. */
struct tn_judgement {
    enum tn_likeness likeness;
    struct tn_difference difference;
    struct tn_grading grading;
    size_t statements;        /* up to and with the first that failed */
    bool hangs;               /* or crashes, on the new side */
    cJSON *records[TN_SIDES]; /* set by the two slower ways; either may be NULL */
};
void tn_judgement_release(struct tn_judgement *judgement);

/* From one run on each side: quick, and too ready to see a difference. It notes in the sides what
 * they have accepted. With `at_last`, a slip on a changed line that has never passed counts. */
void tn_judge_quickly(struct tn_sides *sides, const struct tn_job *old, const struct tn_job *new,
                      bool at_last, struct tn_judgement *out);
/* Its parts. The first gives the class of a record's exception, or NULL. */
const char *tn_raised_in(const cJSON *record);
bool tn_did_run(const cJSON *record);
enum tn_likeness tn_judge_values(const struct tn_sides *sides, const struct tn_records_of *runs,
                                 struct tn_judgement *out);

/* rerun.c. Runs the case several times more, to rule out rounding, chance and the order of weights.
 */
tn_rc tn_judge_closely(struct tn_sides *sides, const struct tn_case *test, bool at_last,
                       struct tn_judgement *out, struct tn_err *err);
/* The same in new processes, and with the old side in other surroundings too. */
tn_rc tn_judge_finally(struct tn_sides *sides, const struct tn_case *test, bool at_last,
                       struct tn_judgement *out, struct tn_err *err);
/* Sets *count to the fewest statements after which the private state of the case's objects differs,
 * or to 0. It is no change, but tells which call a later difference began with. */
tn_rc tn_find_parting(struct tn_sides *sides, const struct tn_case *test, size_t *count,
                      struct tn_err *err);

#endif
