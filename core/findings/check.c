/* Whether a finding is whole, and says what its own numbers say. Declared in export.h. */
#include "findings/export.h"

#include "base/text.h"
#include "findings/finding.h"
#include "findings/script.h"
#include "oracle/array.h"

#include <math.h>

/* Arrays too long to store are null, and pass. */
static const char *check_values(const cJSON *finding)
{
    if (cJSON_IsNull(tn_json_get(finding, "result")) || cJSON_IsNull(tn_json_get(finding, "exact")))
        return NULL;
    struct tn_array got = {0};
    struct tn_array exact = {0};
    struct tn_err err;
    size_t at = (size_t)tn_json_int(finding, "element", -1);
    const char *problem = NULL;
    if (tn_array_from_json(tn_json_get(finding, "result"), &got, &err) != TN_OK ||
        tn_array_from_json(tn_json_get(finding, "exact"), &exact, &err) != TN_OK ||
        at >= got.count || at >= exact.count)
        problem = "its result or its right value cannot be read";
    else if (tn_dtype_is_exact(got.dtype) && tn_dtype_is_exact(exact.dtype)
                 ? tn_array_get_int(&got, at) == tn_array_get_int(&exact, at)
                 : hypot(tn_array_get(&got, at) - tn_array_get(&exact, at),
                         tn_array_get_imag(&got, at) - tn_array_get_imag(&exact, at)) <=
                       tn_json_double(finding, "allowed", INFINITY))
        problem = "its result is within the tolerance of the right value";
    tn_array_release(&got);
    tn_array_release(&exact);
    return problem;
}

void tn_finding_check(const cJSON *finding, struct tn_strvec *problems)
{
    static const char *const of_differential[] = {"library", "api",     "dtype", "mode",
                                                  "cause",   "package", NULL};
    static const char *const of_others[] = {"api", "law", "claim", NULL};
    bool differential = tn_finding_is_differential(finding);
    const char *id = tn_json_str(finding, "id", "");
    for (const char *const *key = differential ? of_differential : of_others; *key; key++) {
        if (!*tn_json_str(finding, *key, ""))
            tn_strvec_pushf(problems, "%s has no %s", id, *key);
    }
    char *own = tn_finding_id(finding);
    if (!tn_equal(own, id))
        tn_strvec_pushf(problems, "%s is not the id of its %s and cause", id,
                        differential ? "library, API, mode" : "kind, API, law");
    free(own);
    if (!tn_finding_is_reported(finding) || !tn_script_possible(finding))
        tn_strvec_pushf(problems, "%s is no bug that a script can show", id);
    if (!differential)
        return;
    TN_JSON_EACH (argument, tn_json_get(finding, "arguments")) {
        struct tn_array array = {0};
        struct tn_err err;
        if (tn_array_from_json(argument, &array, &err) != TN_OK)
            tn_strvec_pushf(problems, "%s: %s", id, err.text);
        tn_array_release(&array);
    }
    const char *problem =
        tn_equal(tn_json_str(finding, "verdict", ""), "defect") ? check_values(finding) : NULL;
    if (problem)
        tn_strvec_pushf(problems, "%s: %s", id, problem);
}
