#include "differential/agreement.h"

#include "oracle/compare.h"

static size_t arrays_differ_at(const struct tn_array *a, const struct tn_array *b, size_t start,
                               enum tn_dtype dtype, bool normwise)
{
    if (a->count != b->count || (a->count > 1 && !tn_array_same_shape(a, b)))
        return start == 0 ? 0 : TN_AGREED;
    struct tn_tolerance tolerance = tn_tolerance_for(a, b, normwise);
    double threshold = tn_defect_threshold(dtype);
    if (tolerance.relative > 0 && tolerance.relative < threshold) {
        tolerance.absolute *= threshold / tolerance.relative;
        tolerance.relative = threshold;
    }
    size_t index = tn_compare_next(a, b, start, tolerance);
    return index < a->count ? index : TN_AGREED;
}

size_t tn_answers_differ_at(const struct tn_answer *a, const struct tn_answer *b, size_t start,
                            enum tn_dtype dtype, bool normwise)
{
    if (a->output_count != b->output_count || a->output_count == 0)
        return start == 0 ? 0 : TN_AGREED;
    size_t index = arrays_differ_at(a->outputs, b->outputs, start, dtype, normwise);
    for (size_t i = 1; index == TN_AGREED && start == 0 && i < a->output_count; i++)
        if (arrays_differ_at(&a->outputs[i], &b->outputs[i], 0, dtype, normwise) != TN_AGREED)
            index = 0;
    return index;
}

void tn_answer_put(struct tn_buf *out, const struct tn_answer *answer, size_t limit)
{
    if (answer->kind != TN_ANSWER_VALUE)
        tn_buf_puts(out, answer->message ? answer->message : "not run");
    for (size_t i = 0; i < answer->output_count; i++) {
        tn_buf_puts(out, i ? ", " : "");
        tn_array_put(out, &answer->outputs[i], limit);
    }
}
