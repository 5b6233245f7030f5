/* The shapes, options and layout that the cases of a batch share. */
#include "differential/inputs.h"

#include "base/text.h"

#include <ctype.h>

static void set_shape(struct tn_array *array, int rank, const size_t *shape)
{
    array->rank = rank;
    array->count = 1;
    for (int axis = 0; axis < rank; axis++) {
        array->shape[axis] = shape[axis];
        array->count *= shape[axis];
    }
}

static bool has_axis(const struct tn_operation *operation)
{
    for (size_t i = 0; i < operation->option_count; i++)
        if (tn_equal(operation->options[i].name, "axis"))
            return true;
    return false;
}

/* Just below, at and above the widths of vector registers and of unrolled loops. */
static size_t draw_length(struct tn_rng *rng)
{
    static const size_t lengths[] = {1,  2,  3,  4,  5,  7,  8,  9,   15, 16,
                                     17, 31, 32, 33, 63, 64, 65, 129, 257};
    return lengths[tn_rng_below(rng, TN_COUNT(lengths))];
}

/* A capital letter is a long axis, as a signal is beside its filter. rng is NULL for the usual. */
static size_t size_of_letter(char letter, size_t seen, bool vectors, struct tn_rng *rng)
{
    static const size_t usual[] = {4, 3, 5, 2};
    if (isupper((unsigned char)letter))
        return rng ? (size_t)tn_rng_between(rng, 8, 20) : 8 + 2 * (seen % 2);
    if (!rng)
        return usual[seen % TN_COUNT(usual)];
    return vectors && tn_rng_chance(rng, 0.3) ? draw_length(rng)
                                              : (size_t)tn_rng_between(rng, 1, 6);
}

static void set_shapes(struct tn_input_plan *plan, const struct tn_array *free_shape,
                       struct tn_rng *rng)
{
    const struct tn_operation *operation = plan->operation;
    size_t sizes[128] = {0}, seen = 0;
    bool vectors = true;
    for (size_t i = 0; i < operation->argument_count; i++)
        vectors &= !operation->arguments[i].shape || strlen(operation->arguments[i].shape) <= 1;
    for (size_t i = 0; i < operation->argument_count; i++) {
        const struct tn_argument *argument = &operation->arguments[i];
        plan->shapes[i] = *free_shape;
        plan->shapes[i].dtype = argument->fixed_dtype ? argument->dtype : plan->dtype;
        if (!argument->shape)
            continue;
        size_t shape[TN_MAX_RANK];
        int rank = 0;
        for (const char *letter = argument->shape; *letter && rank < TN_MAX_RANK; letter++) {
            size_t *size = &sizes[*letter & 127];
            if (isdigit((unsigned char)*letter))
                *size = (size_t)(*letter - '0');
            else if (*size == 0)
                *size = size_of_letter(*letter, seen++, vectors, rng);
            shape[rank++] = *size;
        }
        set_shape(&plan->shapes[i], rank, shape);
    }
}

void tn_input_plan_usual(struct tn_input_plan *plan, const struct tn_operation *operation,
                         enum tn_dtype dtype)
{
    *plan = (struct tn_input_plan){.operation = operation, .dtype = dtype};
    struct tn_array shape = {0};
    if (operation->form == TN_FORM_LANES && !has_axis(operation))
        set_shape(&shape, 1, (size_t[]){6});
    else
        set_shape(&shape, 2, (size_t[]){3, 4});
    set_shapes(plan, &shape, NULL);
}

void tn_input_plan_long(struct tn_input_plan *plan, const struct tn_operation *operation,
                        enum tn_dtype dtype, size_t length)
{
    *plan = (struct tn_input_plan){.operation = operation, .dtype = dtype};
    struct tn_array shape = {0};
    set_shape(&shape, 1, &length);
    set_shapes(plan, &shape, NULL);
}

void tn_input_plan_square(struct tn_input_plan *plan, const struct tn_operation *operation,
                          enum tn_dtype dtype, size_t size)
{
    tn_input_plan_usual(plan, operation, dtype);
    for (size_t i = 0; i < operation->argument_count; i++) {
        const char *letters = operation->arguments[i].shape;
        struct tn_array was = plan->shapes[i];
        for (int axis = 0; axis < was.rank; axis++)
            if (!letters || islower((unsigned char)letters[axis]))
                was.shape[axis] = size;
        set_shape(&plan->shapes[i], was.rank, was.shape);
    }
}

static void draw_free_shape(const struct tn_operation *operation, bool edges, struct tn_rng *rng,
                            struct tn_array *out)
{
    int rank = (int)tn_rng_between(rng, 2, 3);
    if (operation->form == TN_FORM_ELEMENTWISE)
        rank = (int)tn_rng_between(rng, 0, 3);
    else if (operation->form == TN_FORM_LANES && !has_axis(operation))
        rank = 1;
    size_t shape[3] = {0};
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = (size_t)tn_rng_between(rng, 1, 4);
    if (rank > 0 && (rank == 1 || tn_rng_chance(rng, 0.5)))
        shape[tn_rng_below(rng, (size_t)rank)] = draw_length(rng);
    if (rank > 0 && edges && tn_rng_chance(rng, 0.25))
        shape[tn_rng_below(rng, (size_t)rank)] = 0;
    set_shape(out, rank, shape);
}

/* Drops the leading axis, or shrinks one to a single element, for NumPy's rules to restore. */
static void broadcast(struct tn_array *array, struct tn_rng *rng)
{
    struct tn_array was = *array;
    if (was.rank == 0)
        return;
    int dropped = tn_rng_chance(rng, 0.5);
    if (!dropped)
        was.shape[tn_rng_below(rng, (size_t)was.rank)] = 1;
    set_shape(array, was.rank - dropped, was.shape + dropped);
}

void tn_input_plan_draw(struct tn_input_plan *plan, const struct tn_operation *operation,
                        enum tn_dtype dtype, bool edges, struct tn_rng *rng)
{
    *plan = (struct tn_input_plan){.operation = operation, .dtype = dtype};
    struct tn_array shape = {0};
    draw_free_shape(operation, edges, rng, &shape);
    set_shapes(plan, &shape, rng);
    size_t count = operation->argument_count;
    if (operation->form == TN_FORM_ELEMENTWISE && count > 1 && tn_rng_chance(rng, 0.4)) {
        size_t index = 1 + tn_rng_below(rng, count - 1);
        if (!operation->arguments[index].shape)
            broadcast(&plan->shapes[index], rng);
    }
    for (size_t i = 0; i < operation->option_count; i++) {
        const struct tn_strvec *values = &operation->options[i].values;
        plan->options[i] = values->items[tn_rng_below(rng, values->len)];
    }
    if (tn_rng_chance(rng, 0.4))
        plan->layout = tn_rng_chance(rng, 0.5) ? TN_LAYOUT_STRIDED : TN_LAYOUT_COLUMN_MAJOR;
}
