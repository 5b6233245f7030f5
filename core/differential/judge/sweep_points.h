/* Chooses the points of a survey, and which of them deserve the referee's time.
 *
 * Elementwise points lie on lines, along which one number varies. Where a library's result changes
 * kind between neighbours on a line (finite to infinite, nonzero to zero, one sign to the other),
 * more points go between them: that is where formulas overflow early or cancel. */
#ifndef TN_DIFFERENTIAL_JUDGE_SWEEP_POINTS_H
#define TN_DIFFERENTIAL_JUDGE_SWEEP_POINTS_H

#include "differential/values.h"

struct tn_line {
    double base[TN_MAX_ARGUMENTS][2]; /* real and imaginary parts */
    size_t argument;                  /* the one that varies */
    int part;
    size_t follower; /* an argument that stays `ratio` times that one, or SIZE_MAX */
    double ratio;
};

struct tn_spot {
    size_t line; /* SIZE_MAX for none */
    double position;
    int depth;       /* how many refinements led to it */
    bool near_root;  /* they chased a change of sign, so it is probably ill-conditioned */
    bool boundary;   /* its neighbour's results are of another kind */
    bool suspicious; /* libraries disagree, or one gives NaN */
    uint64_t kinds;  /* a hash of the kind of each library's result */
    uint64_t signs;
};

/* `spots` runs beside `points`. */
struct tn_sweep {
    const struct tn_operation *operation;
    enum tn_dtype dtype;
    struct tn_rng rng;
    struct tn_range ranges[TN_MAX_ARGUMENTS];
    TN_VEC(struct tn_line) lines;
    TN_VEC(struct tn_inputs) points;
    TN_VEC(struct tn_spot) spots;
};

/* Draws the first points, of which an operation on arrays gets `cases`. */
void tn_sweep_init(struct tn_sweep *sweep, const struct tn_operation *operation,
                   enum tn_dtype dtype, size_t cases, uint64_t seed);
void tn_sweep_release(struct tn_sweep *sweep);

/* Notes the results of several calls at one point. */
void tn_sweep_observe(struct tn_sweep *sweep, size_t point, const struct tn_array *results,
                      size_t count);
/* Adds points between observed ones. */
void tn_sweep_refine(struct tn_sweep *sweep);
/* Adds points around one, at other magnitudes. */
void tn_sweep_scatter(struct tn_sweep *sweep, size_t point, size_t count);
/* The indices of all points, the most telling first. The caller frees. */
size_t *tn_sweep_order(struct tn_sweep *sweep);

#endif
