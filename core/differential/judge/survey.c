#include "differential/judge/survey.h"

#include "base/hash.h"
#include "base/text.h"
#include "differential/judge/pursue.h"
#include "differential/judge/sweep_points.h"

#include <math.h>

enum {
    FIXED_HEARINGS = 192, /* points that the referee sees in a pass when there is no clock */
    LEAST_HEARINGS = 40,
    MAX_ROUNDS = 8,
    SUMMITS = 6, /* near misses that are climbed from */
    CLIMBS = 2,
    MAX_SUSPECTS = 12, /* whose conditioning is checked, for one call and cause */
    MAX_PURSUITS = 3,
};

struct kind_of_pass {
    enum tn_mode mode;
    enum tn_dtype dtype;
    double share; /* of the judge's time, for the referee */
};

static const struct kind_of_pass essential_passes[] = {
    {TN_MODE_EAGER, TN_FLOAT32, 0.12},    {TN_MODE_EAGER, TN_FLOAT64, 0.16},
    {TN_MODE_GRAD, TN_FLOAT32, 0.05},     {TN_MODE_EAGER, TN_FLOAT16, 0.03},
    {TN_MODE_EAGER, TN_COMPLEX64, 0.05},  {TN_MODE_GRAD2, TN_FLOAT32, 0.04},
    {TN_MODE_COMPILED, TN_FLOAT32, 0.03},
};

static const struct kind_of_pass other_passes[] = {
    {TN_MODE_GRAD, TN_FLOAT64, 0.05},     {TN_MODE_EAGER, TN_BFLOAT16, 0.03},
    {TN_MODE_EAGER, TN_COMPLEX128, 0.05}, {TN_MODE_GRAD2, TN_FLOAT64, 0.04},
    {TN_MODE_COMPILED, TN_FLOAT64, 0.03},
};

/* One mode in one dtype. Tables have a row for each point and a column for each call. */
struct pass {
    struct tn_judge_state *judging;
    struct kind_of_pass kind;
    struct tn_sweep sweep;
    TN_VEC(struct tn_standard) standards;
    TN_VEC(struct tn_api_call) calls; /* of those standards */
    size_t rows;
    struct tn_array *results;
    struct tn_ruling *rulings; /* at a glance; without a cause where there is none */
};

static tn_rc enlist(struct pass *pass, size_t wrt, struct tn_err *err)
{
    TN_EACH (const struct tn_member *, member, &pass->judging->members) {
        struct tn_api_call call = {&(*member)->adapter, pass->kind.mode, wrt};
        struct tn_standard standard;
        if (!tn_judge_state_can_call(pass->judging, &call, pass->kind.dtype))
            continue;
        TN_TRY(
            tn_standard_by_formula(pass->judging, &call, pass->sweep.points.items, &standard, err));
        if (!standard.doubt) {
            TN_PUSH(&pass->standards, standard);
            TN_PUSH(&pass->calls, call);
        }
    }
    return TN_OK;
}

static tn_rc run_new_points(struct pass *pass, struct tn_err *err)
{
    size_t width = pass->calls.len;
    size_t first = pass->rows;
    size_t added = pass->sweep.points.len - first;
    pass->rows += added;
    pass->results = tn_resize(pass->results, pass->rows * width, sizeof(*pass->results));
    pass->rulings = tn_resize(pass->rulings, pass->rows * width, sizeof(*pass->rulings));
    memset(pass->rulings + first * width, 0, added * width * sizeof(*pass->rulings));
    TN_TRY(tn_judge_state_run(pass->judging, pass->calls.items, width,
                              pass->sweep.points.items + first, added,
                              pass->results + first * width, err));
    for (size_t row = first; row < pass->rows; row++)
        tn_sweep_observe(&pass->sweep, row, pass->results + row * width, width);
    return TN_OK;
}

static bool any_result(const struct pass *pass)
{
    for (size_t i = 0; i < pass->rows * pass->calls.len; i++) {
        if (pass->results[i].count)
            return true;
    }
    return false;
}

/* Rules at a glance on as many of these rows as the time allows. */
static tn_rc hear(struct pass *pass, const size_t *rows, size_t count, double share,
                  struct tn_err *err)
{
    size_t width = pass->calls.len;
    if (pass->judging->seconds == 0)
        count = TN_MIN(count, FIXED_HEARINGS);
    struct tn_inputs *points = tn_alloc(count, sizeof(*points));
    const struct tn_exact **answers = tn_alloc(count, sizeof(*answers));
    for (size_t i = 0; i < count; i++)
        points[i] = pass->sweep.points.items[rows[i]];
    tn_rc rc = TN_OK;
    TN_EACH (const struct tn_formula, formula, &pass->judging->operation->formulas) {
        bool asked = false;
        for (size_t c = 0; rc == TN_OK && c < width; c++) {
            struct tn_standard *standard = &pass->standards.items[c];
            if (standard->formula != formula)
                continue;
            if (!asked)
                rc = tn_standard_ask(standard, points, count,
                                     share * tn_judge_state_allowance(pass->judging),
                                     TN_MIN(LEAST_HEARINGS, count / 4), answers, err);
            asked = true;
            struct tn_hearing hearing = tn_standard_hearing(standard, false);
            for (size_t i = 0; rc == TN_OK && i < count; i++) {
                size_t cell = rows[i] * width + c;
                if (pass->results[cell].count && answers[i]->kind == TN_EXACT_VALUE)
                    tn_rule_at_a_glance(&hearing, points[i].arrays, &pass->results[cell],
                                        answers[i], &pass->rulings[cell]);
            }
        }
    }
    free((void *)answers);
    free(points);
    return rc;
}

/* The largest error in a row that is no defect yet, but more than rounding. */
static double near_miss(const struct pass *pass, size_t row)
{
    double worst = 0;
    for (size_t c = 0; !pass->sweep.spots.items[row].near_root && c < pass->calls.len; c++) {
        const struct tn_ruling *ruling = &pass->rulings[row * pass->calls.len + c];
        if (ruling->verdict == TN_VERDICT_TOLERANCE && ruling->error.ulps > 64 &&
            isfinite(ruling->error.relative))
            worst = fmax(worst, ruling->error.relative);
    }
    return worst;
}

/* Tries the surroundings of the worst near misses from row *first on, then moves *first past them.
 */
static tn_rc climb(struct pass *pass, size_t *first, struct tn_err *err)
{
    size_t end = pass->rows;
    double ceiling = INFINITY;
    for (int summit = 0; summit < SUMMITS; summit++) {
        size_t best = end;
        double height = 0;
        for (size_t row = *first; row < end; row++) {
            double error = near_miss(pass, row);
            if (error > height && error < ceiling) {
                height = error;
                best = row;
            }
        }
        if (best == end)
            break;
        tn_sweep_scatter(&pass->sweep, best, pass->sweep.lines.len ? 8 : 2);
        ceiling = height;
    }
    *first = end;
    TN_TRY(run_new_points(pass, err));
    size_t rows[SUMMITS * 8];
    for (size_t row = end; row < pass->rows; row++)
        rows[row - end] = row;
    return hear(pass, rows, pass->rows - end, pass->kind.share / 4, err);
}

struct suspect {
    size_t row;
    double promise;
};

static int by_promise(const void *a, const void *b)
{
    double gap = ((const struct suspect *)b)->promise - ((const struct suspect *)a)->promise;
    return (gap > 0) - (gap < 0);
}

static tn_rc try_suspects(struct pass *pass, size_t column, const struct suspect *suspects,
                          size_t count, struct tn_err *err)
{
    size_t pursuits = 0;
    for (size_t n = 0; n < TN_MIN(count, MAX_SUSPECTS) && pursuits < MAX_PURSUITS; n++) {
        /* The most promising may all be ill-conditioned, so later tries spread over the rest. */
        size_t pick = n < 4 || count <= MAX_SUSPECTS ? n : count * (n - 3) / (MAX_SUSPECTS - 3);
        size_t row = suspects[pick].row;
        enum tn_pursuit outcome;
        TN_TRY(tn_pursue(&pass->standards.items[column], &pass->sweep.points.items[row],
                         &pass->results[row * pass->calls.len + column], &outcome, err));
        if (outcome == TN_PURSUIT_FILED || tn_judge_state_overdue(pass->judging))
            break;
        pursuits += outcome == TN_PURSUIT_LOST;
    }
    return TN_OK;
}

static tn_rc prosecute(struct pass *pass, size_t column, const char *cause, struct tn_err *err)
{
    struct suspect *suspects = tn_alloc(pass->rows, sizeof(*suspects));
    size_t count = 0;
    for (size_t row = 0; row < pass->rows; row++) {
        const struct tn_ruling *ruling = &pass->rulings[row * pass->calls.len + column];
        if (ruling->verdict != TN_VERDICT_DEFECT || !tn_equal(ruling->cause, cause))
            continue;
        const struct tn_array *arguments = pass->sweep.points.items[row].arrays;
        /* Seeded by the row alone, so that calls with one fault share the referee's answers. */
        double promise = tn_rng_unit(&(struct tn_rng){row});
        promise +=
            2 * ruling->strict + 2 * tn_arguments_ordinary(pass->judging->operation, arguments);
        promise += (ruling->error.relative > 0.05) - 6 * pass->sweep.spots.items[row].near_root;
        suspects[count++] = (struct suspect){row, promise};
    }
    tn_sort(suspects, count, sizeof(*suspects), by_promise);
    tn_rc rc = try_suspects(pass, column, suspects, count, err);
    free(suspects);
    return rc;
}

/* A derivative that is never anything but zero is one that the library does not offer. */
static bool is_withheld(const struct pass *pass, size_t column)
{
    if (pass->kind.mode != TN_MODE_GRAD && pass->kind.mode != TN_MODE_GRAD2)
        return false;
    bool missed = false;
    for (size_t row = 0; row < pass->rows; row++) {
        const struct tn_array *result = &pass->results[row * pass->calls.len + column];
        for (size_t i = 0; i < result->count; i++) {
            if (tn_array_get(result, i) != 0 && !isnan(tn_array_get(result, i)))
                return false;
        }
        missed |= tn_equal(pass->rulings[row * pass->calls.len + column].cause, "value");
    }
    return missed;
}

static tn_rc explore(struct pass *pass, struct tn_err *err)
{
    TN_TRY(run_new_points(pass, err));
    if (!any_result(pass))
        return TN_OK;
    /* Each refinement is worth four bits of the input. */
    int refinements = tn_dtype_info(pass->kind.dtype)->digits / 10;
    double allowance = tn_judge_state_allowance(pass->judging);
    double deadline = allowance ? tn_host_now(pass->judging->host) + allowance / 2 : INFINITY;
    for (int i = 0; i < refinements && tn_host_now(pass->judging->host) < deadline; i++) {
        tn_sweep_refine(&pass->sweep);
        TN_TRY(run_new_points(pass, err));
    }
    size_t *order = tn_sweep_order(&pass->sweep);
    tn_rc rc = hear(pass, order, pass->rows, pass->kind.share, err);
    free(order);
    size_t first = 0;
    for (int i = 0; rc == TN_OK && i < CLIMBS && pass->kind.mode == TN_MODE_EAGER; i++)
        rc = climb(pass, &first, err);
    static const char *const causes[] = {"value", "infinity", "nan"};
    for (size_t c = 0; rc == TN_OK && c < pass->calls.len; c++) {
        for (size_t i = 0; rc == TN_OK && i < TN_COUNT(causes) && !is_withheld(pass, c); i++)
            rc = prosecute(pass, c, causes[i], err);
    }
    return rc;
}

static tn_rc run_pass(struct tn_judge_state *judging, struct kind_of_pass kind, size_t wrt,
                      uint64_t round, struct tn_err *err)
{
    struct pass pass = {judging, kind};
    /* Modes get the same points, and so the compiled one gets the eager one's exact values. */
    uint64_t seed = tn_hash_mix(tn_hash_mix(judging->seed, kind.dtype), round);
    static const size_t cases_by_mode[TN_MODE_COUNT] = {64, 24, 32, 16};
    size_t cases = cases_by_mode[kind.mode] / (judging->operation->normwise ? 2 : 1);
    tn_sweep_init(&pass.sweep, judging->operation, kind.dtype, cases, seed);
    tn_rc rc = pass.sweep.points.len ? enlist(&pass, wrt, err) : TN_OK;
    if (rc == TN_OK && pass.calls.len)
        rc = explore(&pass, err);
    tn_results_free(pass.results, pass.rows * pass.calls.len);
    free(pass.rulings);
    TN_VEC_RELEASE(&pass.standards);
    TN_VEC_RELEASE(&pass.calls);
    tn_sweep_release(&pass.sweep);
    return rc;
}

static tn_rc run_passes(struct tn_judge_state *judging, const struct kind_of_pass *kinds,
                        size_t count, uint64_t round, bool (*stop)(const struct tn_judge_state *),
                        struct tn_err *err)
{
    const struct tn_operation *operation = judging->operation;
    for (const struct kind_of_pass *kind = kinds; kind < kinds + count; kind++) {
        bool derivative = kind->mode == TN_MODE_GRAD || kind->mode == TN_MODE_GRAD2;
        if (!(operation->dtypes & TN_DTYPE_BIT(kind->dtype)) || (derivative && !operation->smooth))
            continue;
        /* Beyond the first argument, second derivatives cost more than they find. */
        bool every = kind->mode == TN_MODE_GRAD || (derivative && round > 0);
        for (size_t wrt = 0, done = 0; wrt < operation->argument_count && !stop(judging); wrt++) {
            const struct tn_argument *argument = &operation->arguments[wrt];
            if ((derivative && (argument->domain.whole || argument->fixed_dtype)) ||
                (done++ && !every))
                continue;
            TN_TRY(run_pass(judging, *kind, wrt, round, err));
        }
    }
    return TN_OK;
}

tn_rc tn_survey_essentials(struct tn_judge_state *judging, struct tn_err *err)
{
    return run_passes(judging, essential_passes, TN_COUNT(essential_passes), 0,
                      tn_judge_state_overdue, err);
}

tn_rc tn_survey_rest(struct tn_judge_state *judging, struct tn_err *err)
{
    TN_TRY(run_passes(judging, other_passes, TN_COUNT(other_passes), 0, tn_judge_state_late, err));
    for (uint64_t round = 1; judging->seconds > 0 && round < MAX_ROUNDS; round++)
        TN_TRY(run_passes(judging, essential_passes, TN_COUNT(essential_passes), round,
                          tn_judge_state_late, err));
    return TN_OK;
}
