/* Looks for cases on which two sides differ, for several callables of one module at once. The
 * search leads it to the changed lines; what gets there is then changed further, and run on both.
 */
#ifndef TN_COMPARE_SEEK_H
#define TN_COMPARE_SEEK_H

#include "compare/judge.h"

struct tn_awaited_line {
    const struct tn_changed_line *change;
    bool counts; /* the callable surely can reach it, or has entered its function */
    bool reached;
};

/* "Has this callable changed?" Whoever asks sets the first members; the rest starts as zero. */
struct tn_inquiry {
    const struct tn_callable *callable;
    bool sure; /* else it is dropped unless it turns out to reach the edit */
    TN_VEC(struct tn_awaited_line) lines;
    struct tn_strvec literals;
    const cJSON *old_parameters; /* borrowed; or NULL */
    bool avoids_huge;            /* integers, which its code would take too long over */
    const void *tag;

    int64_t cases;            /* that were valid, and so were compared */
    struct tn_case *unsteady; /* one that differs only as the old side does from itself; or NULL */
    struct tn_case *witness;  /* the smallest case that differs, or NULL */
    struct tn_judgement judgement;
    char *last_error; /* why a case was not valid, or NULL */

    /* Private to the parts in seeker.h. */
    TN_VEC(struct tn_parent {
        struct tn_entry *entry;
        int oddness;
    }) parents;
    struct tn_cases doubts;
    struct tn_set novelties;
    int64_t attempts, last_gain, doubted, refuted;
    bool settled;
};
void tn_inquiry_release(struct tn_inquiry *inquiry);
/* The lines that count, and those of them that were reached. */
size_t tn_inquiry_lines(const struct tn_inquiry *inquiry, size_t *reached);

/* Whether a run on its side has run a changed statement. */
bool tn_change_ran(const struct tn_changed_line *change, const cJSON *record);

struct tn_seeking {
    struct tn_sides *sides;
    struct tn_inquiry *inquiries;
    size_t count;
    size_t file;       /* among the traced ones: the search's target */
    double seconds;    /* it ends early once every inquiry is settled */
    int64_t max_calls; /* if not 0, replaces seconds */
    int64_t patience;  /* cases that show nothing new, after which a callable is the same */
};
tn_rc tn_seek(const struct tn_seeking *seeking, struct tn_err *err);

#endif
