#include "oracle/verdict.h"

#include "base/text.h"
#include "oracle/conditioning.h"

#include <math.h>

/* The peer's filter on absolute differences. */
#define STRICT_GAP 1e-3
/* A sound algorithm may be off by what this many ULPs of input would do. */
#define BACKWARD_ULPS 8

static const char *const names[TN_VERDICT_COUNT] = {
    "defect", "crash", "undecided", "convention", "ill-conditioned", "undefined", "tolerance"};

const char *tn_verdict_name(enum tn_verdict verdict)
{
    return names[verdict];
}

/* One result, and what holds for all its elements. */
struct trial {
    const struct tn_hearing *hearing;
    const struct tn_array *arguments;
    const struct tn_array *got;
    const struct tn_array *exact;
    enum tn_dtype input;
    enum tn_dtype dtype; /* the coarser of the input's and the output's */
    double scale;        /* what errors count against, when that is not each element */
    size_t terms;        /* how many numbers go into an element, at most */
    bool nonfinite;
    bool subnormal;
    bool too_wide; /* an input that `dtype` cannot hold */
    bool zero;
    bool negative_zero;
    bool ordinary;
    bool fractional;
};

static void decide(struct tn_ruling *ruling, enum tn_verdict verdict, const char *cause,
                   const char *reason)
{
    ruling->verdict = verdict;
    ruling->cause = cause;
    ruling->reason = reason;
}

/* Below this, flushing an input, a result or a step between them to zero decides the answer. */
static double flush_zone(enum tn_dtype dtype, double margin)
{
    return tn_dtype_info(dtype)->min_normal * (dtype == TN_FLOAT16 ? 1 : margin);
}

static enum tn_dtype coarser(enum tn_dtype input, enum tn_dtype output)
{
    if (tn_dtype_is_exact(input) || tn_dtype_is_exact(output))
        return tn_dtype_is_exact(input) ? output : input;
    return tn_dtype_info(output)->digits < tn_dtype_info(input)->digits ? output : input;
}

static void note_number(struct trial *trial, double value)
{
    trial->nonfinite |= !isfinite(value);
    trial->zero |= value == 0;
    trial->fractional |= value != trunc(value);
    trial->negative_zero |= value == 0 && signbit(value);
    if (value != 0 && !tn_dtype_is_exact(trial->dtype)) {
        trial->subnormal |= fabs(value) < flush_zone(trial->dtype, 16);
        trial->too_wide |= fabs(value) > tn_dtype_info(trial->dtype)->max;
    }
}

static struct trial open_trial(const struct tn_hearing *hearing, const struct tn_array *arguments,
                               const struct tn_array *got)
{
    struct trial trial = {.hearing = hearing, .arguments = arguments, .got = got};
    trial.input = tn_arguments_dtype(hearing->operation, arguments);
    trial.dtype = coarser(trial.input, got->dtype);
    trial.ordinary = tn_arguments_ordinary(hearing->operation, arguments);
    for (size_t a = 0; a < hearing->operation->argument_count; a++) {
        trial.terms = TN_MAX(trial.terms, arguments[a].count);
        for (size_t i = 0; i < arguments[a].count; i++) {
            note_number(&trial, tn_array_get(&arguments[a], i));
            if (tn_dtype_is_complex(arguments[a].dtype))
                note_number(&trial, tn_array_get_imag(&arguments[a], i));
        }
    }
    return trial;
}

/* True when the arguments alone settle it. */
static bool rule_on_arguments(const struct trial *trial, struct tn_ruling *ruling)
{
    *ruling = (struct tn_ruling){0};
    if (trial->nonfinite)
        decide(ruling, TN_VERDICT_CONVENTION, "nonfinite-input",
               "An input is infinite or NaN, which libraries order and pass on in different ways.");
    else if (!tn_arguments_valid(trial->hearing->operation, trial->arguments))
        decide(ruling, TN_VERDICT_UNDEFINED, "domain",
               "An input is empty, or outside the operation's domain.");
    return ruling->cause != NULL;
}

static double size_at(const struct tn_array *array, size_t index)
{
    return hypot(tn_array_get(array, index), tn_array_get_imag(array, index));
}

static bool integer_fits(const struct tn_array *exact, size_t index, enum tn_dtype dtype)
{
    if (!tn_dtype_is_exact(exact->dtype) || !tn_dtype_is_exact(dtype) || dtype == TN_BOOL)
        return fabs(tn_array_get(exact, index)) <= fmin(tn_dtype_info(dtype)->max, 0x1p53);
    if (dtype == TN_INT64 || dtype == TN_UINT64)
        return dtype == exact->dtype || tn_array_get_int(exact, index) >= 0;
    double value = tn_array_get(exact, index);
    return value == tn_dtype_round(dtype, value);
}

static bool is_representable(const struct trial *trial, size_t index)
{
    if (tn_dtype_is_exact(trial->input) && !integer_fits(trial->exact, index, trial->input))
        return false;
    if (tn_dtype_is_exact(trial->got->dtype))
        return integer_fits(trial->exact, index, trial->got->dtype);
    double room = 1 - 2 * tn_defect_threshold(trial->dtype);
    double max = fmin(tn_dtype_info(trial->dtype)->max, tn_dtype_info(trial->got->dtype)->max);
    return fmax(trial->scale, size_at(trial->exact, index)) <= max * room;
}

/* No input was rounded and the dtype holds the right value, so nothing excuses another. */
static bool must_be_exact(const struct trial *trial, size_t index)
{
    double right = tn_array_get(trial->exact, index);
    return trial->hearing->operation->exact && !trial->hearing->derivative && trial->ordinary &&
           !trial->fractional && tn_dtype_round(trial->dtype, right) == right;
}

static void measure_element(const struct trial *trial, size_t index, struct tn_ruling *ruling)
{
    double right = size_at(trial->exact, index);
    double scale = fmax(trial->scale, right);
    *ruling = (struct tn_ruling){.exact = trial->exact, .element = index};
    ruling->error = tn_element_error(trial->got, index, trial->exact, index);
    double gap = ruling->error.ulps * tn_dtype_ulp(trial->got->dtype, right);
    if (isinf(gap) && isfinite(size_at(trial->got, index))) /* near zero, ULPs overflow first */
        gap = hypot(tn_array_get(trial->got, index) - tn_array_get(trial->exact, index),
                    tn_array_get_imag(trial->got, index) - tn_array_get_imag(trial->exact, index));
    if (scale > right)
        ruling->error.relative = gap / scale;
    ruling->error.ulps = gap / tn_dtype_ulp(trial->dtype, scale);
    bool exact = tn_dtype_is_exact(trial->got->dtype) || must_be_exact(trial, index);
    double threshold = exact ? 0 : tn_defect_threshold(trial->dtype);
    /* Nothing is relatively close to zero, so there the threshold is absolute. */
    ruling->allowed = threshold * (scale == 0 ? 1 : scale);
    if (threshold && scale < flush_zone(trial->dtype, 1024))
        ruling->allowed = fmax(ruling->allowed, flush_zone(trial->dtype, 2048));
    ruling->strict = isfinite(gap) && gap > STRICT_GAP && ruling->error.ulps >= 1;
    if (gap > ruling->allowed)
        return;
    if (ruling->error.relative > threshold && scale != 0)
        decide(ruling, TN_VERDICT_CONVENTION, "underflow",
               "The right value is at or below the smallest normal number, where libraries may "
               "flush to zero.");
    else
        decide(ruling, TN_VERDICT_TOLERANCE, "rounding", "The error is within the tolerance.");
}

static void rule_on_element(const struct trial *trial, size_t index, struct tn_ruling *ruling)
{
    measure_element(trial, index, ruling);
    double got = size_at(trial->got, index);
    bool exact_zero = trial->scale == 0 && size_at(trial->exact, index) == 0;
    if (!is_representable(trial, index)) {
        ruling->strict = false;
        decide(ruling, TN_VERDICT_UNDEFINED, "overflow", "The dtype cannot hold the right value.");
    } else if (ruling->cause) {
        return;
    } else if (tn_array_get_imag(trial->exact, index) && !tn_dtype_is_complex(trial->got->dtype)) {
        decide(ruling, TN_VERDICT_UNDEFINED, "domain", "There is no real value at this input.");
    } else if (trial->negative_zero) {
        ruling->strict = false;
        decide(ruling, TN_VERDICT_CONVENTION, "signed-zero",
               "An input is -0, whose sign some libraries heed and others do not.");
    } else if (trial->too_wide) {
        decide(ruling, TN_VERDICT_CONVENTION, "narrowed",
               "The library computes in a narrower dtype, which cannot hold the input.");
    } else if (trial->hearing->operation->accumulates && !trial->hearing->derivative &&
               !tn_dtype_is_exact(trial->dtype) && (!trial->ordinary || !isfinite(got) || !got)) {
        decide(ruling, TN_VERDICT_CONVENTION, "accumulation",
               "A partial sum or product leaves the dtype's range, as the order of work allows.");
    } else if (exact_zero && isfinite(got) && !trial->ordinary &&
               !tn_dtype_is_exact(trial->dtype)) {
        decide(ruling, TN_VERDICT_ILL_CONDITIONED, "conditioning",
               "The right value is zero, and this may be rounding at the scale of the inputs.");
    } else if (isfinite(got)) {
        decide(ruling, TN_VERDICT_DEFECT, "value", "The value is wrong.");
    } else if (isinf(got)) {
        decide(ruling, TN_VERDICT_DEFECT, "infinity",
               "The result is infinite, though the dtype can hold the right value.");
    } else {
        decide(ruling, TN_VERDICT_DEFECT, "nan",
               "The result is NaN, though the input is valid and the right value is finite.");
    }
}

/* Clears a suspect that the input's own rounding explains. */
static void weigh_conditioning(const struct trial *trial, double spread, struct tn_ruling *ruling)
{
    double scale = fmax(trial->scale, size_at(trial->exact, ruling->element));
    double gap = ruling->error.ulps * tn_dtype_ulp(trial->dtype, scale);
    ruling->sensitivity = scale == 0 ? 0 : spread / scale;
    double ulps = BACKWARD_ULPS + (double)(trial->terms - 1) * (trial->scale ? 4 : 1);
    double negligible = scale < flush_zone(trial->dtype, 1024) ? ruling->allowed : 0;
    bool stable = isfinite(gap) ? spread <= ruling->allowed && gap > ulps * spread
                                : spread <= fmax(scale / 10, negligible);
    if (isnan(spread)) {
        decide(ruling, TN_VERDICT_UNDECIDED, "unknown",
               "The result looks wrong, but its conditioning could not be computed.");
    } else if (!stable && spread >= scale / 4 && trial->ordinary &&
               (trial->zero || spread >= 0.25)) {
        ruling->strict = false;
        decide(ruling, TN_VERDICT_CONVENTION, "jump",
               "The function jumps at this input: it is a tie, a kink or a branch cut.");
    } else if (!stable) {
        decide(ruling, TN_VERDICT_ILL_CONDITIONED, "conditioning",
               "A change of a few ULPs in the input would explain the error.");
    }
}

/* `spread` is NULL to leave conditioning out. */
static void rule_on_elements(const struct trial *trial, const double *spread,
                             struct tn_ruling *ruling)
{
    double widest = 0;
    for (size_t i = 0; spread && trial->scale && i < trial->exact->count; i++)
        widest = spread[i] <= widest || isnan(widest) ? widest : spread[i];
    for (size_t i = 0; i < trial->exact->count; i++) {
        struct tn_ruling one;
        rule_on_element(trial, i, &one);
        if (spread && one.verdict == TN_VERDICT_DEFECT && !must_be_exact(trial, i))
            weigh_conditioning(trial, trial->scale ? widest : spread[i], &one);
        if (i == 0 || one.verdict < ruling->verdict ||
            (one.verdict == ruling->verdict && one.error.relative > ruling->error.relative))
            *ruling = one;
    }
}

static void rule_on_value(struct trial *trial, const struct tn_exact *exact,
                          struct tn_ruling *ruling)
{
    const struct tn_operation *operation = trial->hearing->operation;
    *ruling = (struct tn_ruling){0};
    if (exact->kind == TN_EXACT_UNDEFINED) {
        decide(ruling, TN_VERDICT_UNDEFINED, "domain", "The operation has no value at this input.");
    } else if (exact->kind == TN_EXACT_UNKNOWN) {
        decide(ruling, TN_VERDICT_UNDECIDED, "unknown", "The right value could not be computed.");
    } else if (exact->value.count == 0 || trial->got->count < exact->value.count) {
        decide(ruling, TN_VERDICT_UNDECIDED, "shape", "The result has too few elements.");
    } else {
        trial->exact = &exact->value;
        trial->scale = 0;
        bool normwise = operation->normwise ||
                        (trial->hearing->derivative && operation->form != TN_FORM_ELEMENTWISE);
        for (size_t i = 0; normwise && i < exact->value.count; i++)
            trial->scale = fmax(trial->scale, size_at(&exact->value, i));
        rule_on_elements(trial, NULL, ruling);
    }
}

static void excuse_subnormal(struct tn_ruling *ruling)
{
    decide(ruling, TN_VERDICT_CONVENTION, "subnormal",
           "An input is subnormal or nearly so, and the library flushes such numbers to zero.");
}

void tn_rule_at_a_glance(const struct tn_hearing *hearing, const struct tn_array *arguments,
                         const struct tn_array *got, const struct tn_exact *exact,
                         struct tn_ruling *ruling)
{
    struct trial trial = open_trial(hearing, arguments, got);
    if (rule_on_arguments(&trial, ruling))
        return;
    rule_on_value(&trial, exact, ruling);
    if (ruling->verdict == TN_VERDICT_DEFECT && trial.subnormal)
        excuse_subnormal(ruling);
}

/* Flushing excuses the value at the flushed input, and no other. */
static tn_rc rule_on_subnormal(struct trial trial, struct tn_ruling *ruling, struct tn_err *err)
{
    const struct tn_hearing *hearing = trial.hearing;
    size_t arity = hearing->operation->argument_count;
    struct tn_array flushed[TN_MAX_ARGUMENTS] = {0};
    double bound = tn_dtype_info(trial.dtype)->min_normal;
    for (size_t a = 0; a < arity; a++) {
        tn_array_copy(&flushed[a], &trial.arguments[a]);
        for (size_t i = 0; i < flushed[a].count && !tn_dtype_is_exact(flushed[a].dtype); i++) {
            double real = tn_array_get(&flushed[a], i);
            double imag = tn_array_get_imag(&flushed[a], i);
            tn_array_set_complex(&flushed[a], i, fabs(real) < bound ? 0 : real,
                                 fabs(imag) < bound ? 0 : imag);
        }
    }
    struct tn_ruling other = {.verdict = TN_VERDICT_UNDEFINED};
    const struct tn_exact *exact = NULL;
    tn_rc rc = TN_OK;
    if (tn_arguments_valid(hearing->operation, flushed))
        rc = hearing->truth.ask(hearing->truth.self, &(const struct tn_array *){flushed}, 1, false,
                                &exact, err);
    trial.ordinary = tn_arguments_ordinary(hearing->operation, flushed);
    if (rc == TN_OK && exact)
        rule_on_value(&trial, exact, &other);
    if (other.verdict == TN_VERDICT_DEFECT)
        decide(ruling, TN_VERDICT_UNDECIDED, "subnormal",
               "An input is subnormal or nearly so. The result is neither the right value nor the "
               "one for zero, but a step on the way may have been flushed.");
    else
        excuse_subnormal(ruling);
    for (size_t a = 0; a < arity; a++)
        tn_array_release(&flushed[a]);
    return rc;
}

tn_rc tn_rule(const struct tn_hearing *hearing, const struct tn_array *arguments,
              const struct tn_array *got, struct tn_ruling *ruling, struct tn_err *err)
{
    struct trial trial = open_trial(hearing, arguments, got);
    if (rule_on_arguments(&trial, ruling))
        return TN_OK;
    const struct tn_exact *exact = NULL;
    TN_TRY(hearing->truth.ask(hearing->truth.self, &arguments, 1, hearing->careful, &exact, err));
    rule_on_value(&trial, exact, ruling);
    if (ruling->verdict != TN_VERDICT_DEFECT || tn_dtype_is_exact(trial.dtype))
        return TN_OK;
    if (trial.subnormal)
        return rule_on_subnormal(trial, ruling, err);
    double *spread = tn_alloc(trial.exact->count, sizeof(*spread));
    tn_rc rc = tn_conditioning_measure(hearing, arguments, trial.dtype, trial.exact, spread, err);
    if (rc == TN_OK)
        rule_on_elements(&trial, spread, ruling);
    free(spread);
    return rc;
}
