#include "cases/model/grade.h"

#include "base/text.h"

struct tn_grading tn_case_grade(const struct tn_case *test, const cJSON *record)
{
    struct tn_grading grading = {TN_GRADE_VALID};
    TN_JSON_EACH (stray, tn_json_get(record, "strays")) {
        bool firm = tn_json_bool(stray, "firm", false);
        size_t at = tn_case_statement_at(test, (int)tn_json_int(stray, "line", 0));
        grading.outside += firm;
        grading.unusual += !firm;
        grading.early |= firm && at + 1 < test->statements.len;
    }
    if (grading.outside)
        grading.grade = TN_GRADE_INVALID;
    else if (grading.unusual || tn_json_bool(record, "ungraded", false))
        grading.grade = TN_GRADE_UNKNOWN;
    return grading;
}

bool tn_grading_is_no_worse(struct tn_grading grading, struct tn_grading than)
{
    return grading.grade <= than.grade && grading.outside <= than.outside &&
           grading.outside + grading.unusual <= than.outside + than.unusual;
}

static const struct tn_parameter *of_kind(const struct tn_callable *callee,
                                          enum tn_parameter_kind kind)
{
    TN_EACH (struct tn_parameter, parameter, &callee->parameters)
        if (parameter->kind == kind)
            return parameter;
    return NULL;
}

const struct tn_parameter *tn_call_parameter(const struct tn_node *call, size_t index)
{
    const struct tn_callable *callee = call->callee;
    const char *keyword = call->children.items[index]->keyword;
    if (!callee || index == 0 || (keyword && keyword[0] == '*'))
        return NULL;
    if (keyword) {
        const struct tn_parameter *named = tn_callable_parameter(callee, keyword);
        bool by_name = named && (named->kind == TN_PARAMETER_ORDINARY ||
                                 named->kind == TN_PARAMETER_KEYWORD_ONLY);
        return by_name ? named : of_kind(callee, TN_PARAMETER_OPTIONS);
    }
    size_t position = 0;
    for (size_t i = 1; i < index; i++) {
        if (tn_equal(call->children.items[i]->keyword, "*"))
            return NULL;
        position += !call->children.items[i]->keyword;
    }
    bool declared = position < callee->parameters.len &&
                    callee->parameters.items[position].kind <= TN_PARAMETER_ORDINARY;
    return declared ? &callee->parameters.items[position] : of_kind(callee, TN_PARAMETER_REST);
}

char *tn_domain_key(const struct tn_callable *callable, const struct tn_parameter *parameter)
{
    return tn_format("%s:%s", callable->name, parameter ? parameter->name : "");
}

bool tn_argument_strays(const struct tn_node *call, size_t index, const cJSON *record)
{
    const cJSON *strays = tn_json_get(record, "strays");
    if (!strays || !call->callee || index == 0)
        return false;
    char *key = tn_domain_key(call->callee, tn_call_parameter(call, index));
    bool found = false;
    TN_JSON_EACH (stray, strays)
        found |= tn_equal(tn_json_str(stray, "key", NULL), key);
    free(key);
    return found;
}
