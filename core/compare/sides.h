/* Two sides that run the same cases: an old and a new revision, or a reference and its rewrite. One
 * of them is the search's own target. Both run their code as it is, without the search's probes.
 *
 * A record (compare/behaviour.py) has, beside what any case's has:
 *     seen        {expression: value}, unless it raised: the results, the last one first; the
 *                 inputs as they are afterwards; shared memory, gradients and printed text
 *     deliberate  the project's own `raise` or `assert` raised; `entered`: the call was made at all
 *     lines       those that ran in the traced files, as tn_line_id gives them
 *     inputs      their types, dtypes and size (compare/inputs.py) */
#ifndef TN_COMPARE_SIDES_H
#define TN_COMPARE_SIDES_H

#include "cases/run/state.h"
#include "compare/edit.h"

struct tn_side {
    struct tn_worker *base;
    struct tn_case_pool *pool;
    struct tn_map names;      /* how the search spells a callable -> how this side does; owned */
    struct tn_strvec traced;  /* real paths, or "" */
    struct tn_strvec sources; /* the text of each */
    struct tn_set accepted;   /* hashes of the inputs' types in the cases that passed */
    struct tn_set passed;     /* the lines that ran in those */
    struct tn_set changed;    /* lines */
};

struct tn_sides {
    struct tn_search *search;
    struct tn_side of[TN_SIDES];
    enum tn_side_name searched;
    bool is_reference;
    struct tn_set conversions; /* the old lines that converted an argument, and are gone */
    bool weights_by_order;
    struct tn_map tallies; /* "callable:parameter=type" -> how the old side fared (judge.c) */

    struct tn_yaml *data;
    struct tn_case_pool other_pool;
    struct tn_repeater *repeater;
    bool marks_memory;
    bool compiles;
};

/* data/compare.yaml. The caller frees. */
struct tn_yaml *tn_compare_data(void);
/* Fill in `search`, `searched`, `is_reference`, the other side's `base`, and both sides' `traced`
 * and `sources` first. Release the sides, before the search, whatever this returns. */
tn_rc tn_sides_prepare(struct tn_sides *sides, struct tn_err *err);
void tn_sides_release(struct tn_sides *sides); /* and frees the other side's base */

static inline uint64_t tn_line_id(size_t file, int line)
{
    return (uint64_t)file << 20 | (uint64_t)line;
}
/* Whether either side's source holds one of the pieces between the spaces. */
bool tn_sides_mention(const struct tn_sides *sides, const char *pieces);

/* {0} is the plain way to run a case. */
struct tn_manner {
    int nudge;  /* if not 0, each float moves by a rounding error */
    int chance; /* if not 0, the code under test draws other random numbers */
    bool widen; /* arrays and weights have 64 bits */
    bool other_weights;
    bool peek; /* the record gets `hidden`: what its objects hold, under whatever names */
};

struct tn_job *tn_sides_add(const struct tn_sides *sides, enum tn_side_name side,
                            struct tn_case_batch *batch, const struct tn_case *test,
                            struct tn_manner manner);
/* Runs a batch on each side at once, for at most `seconds` unless that is negative. */
tn_rc tn_sides_run(struct tn_sides *sides, struct tn_case_batch batches[TN_SIDES], double seconds,
                   struct tn_err *err);

/* case_text.c. A case as a side runs it: each argument has a variable, so that changes to it show;
 * modules get the same weights; inputs are drawn alike, whatever the calls before them drew. */
struct tn_case_text {
    struct tn_buf text;
    struct tn_strvec results; /* variables */
    struct tn_strvec inputs;
    size_t last;  /* for people: where in the text the last statement begins */
    size_t depth; /* and how far it is indented */
    bool has_weights;
};
/* For a worker, the lines are those of the case. For people, there is one statement a line. */
void tn_case_text_init(struct tn_case_text *out, const struct tn_sides *sides,
                       enum tn_side_name side, const struct tn_case *test, struct tn_manner manner,
                       bool for_people);
void tn_case_text_release(struct tn_case_text *statements);

#endif
