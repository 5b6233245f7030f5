/* An array that is accepted survives JSON bit for bit, agrees with itself in every dtype's
 * company, and can be part of a finding that is checked and scripted. */
#include "base/text.h"
#include "findings/export.h"
#include "findings/report.h"
#include "findings/script.h"
#include "oracle/compare.h"

static void exercise(const struct tn_array *array)
{
    struct tn_err err;
    struct tn_array again;
    cJSON *first = tn_array_to_json(array);
    TN_ASSERT(tn_array_from_json(first, &again, &err) == TN_OK);
    cJSON *second = tn_array_to_json(&again);
    TN_ASSERT(cJSON_Compare(first, second, true));
    TN_ASSERT(tn_arrays_agree(array, &again, false) && tn_arrays_agree(array, &again, true));
    for (enum tn_dtype dtype = 0; dtype < TN_DTYPE_COUNT; dtype++) {
        struct tn_array other;
        tn_array_convert(&other, array, dtype);
        TN_ASSERT(tn_arrays_agree(array, &other, false) == tn_arrays_agree(&other, array, false));
        for (size_t i = 0; i < array->count; i++)
            TN_ASSERT(tn_element_error(&other, i, array, i).ulps >= 0);
        tn_array_release(&other);
    }
    struct tn_buf text = {0};
    tn_array_put(&text, array, 5);
    tn_buf_release(&text);
    cJSON_Delete(second);
    cJSON_Delete(first);
    tn_array_release(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_err err;
    cJSON *json = NULL;
    if (tn_json_parse((const char *)data, size, &json, &err) != TN_OK)
        return 0;
    struct tn_array array;
    if (tn_array_from_json(json, &array, &err) == TN_OK) {
        exercise(&array);
        tn_array_release(&array);
    }
    struct tn_strvec problems = {0};
    struct tn_buf text = {0};
    tn_finding_check(json, &problems);
    tn_script_put(&text, json);
    tn_report_put_bug(&text, json);
    tn_buf_release(&text);
    tn_strvec_release(&problems);
    cJSON_Delete(json);
    return 0;
}
