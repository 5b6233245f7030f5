/* Whether a case keeps to the domains of the parameters that it fills. A grade is never stored in
 * a case or handed on to a changed one: each run works it out anew. The values come from variables,
 * recipes and other calls, so the worker (domains/grade.py) tests them as they are passed.
 * A job whose request has "only_valid" is abandoned in front of an invalid call. */
#ifndef TN_CASES_MODEL_GRADE_H
#define TN_CASES_MODEL_GRADE_H

#include "cases/model/case.h"

enum tn_grade {
    TN_GRADE_VALID,   /* every argument keeps to its domain, and that says what it should be */
    TN_GRADE_UNKNOWN, /* one is unusual, too little is said of it, or the callee's checks refuse */
    TN_GRADE_INVALID, /* one breaks a firm limit */
};

struct tn_grading {
    enum tn_grade grade;
    int outside; /* arguments that break a firm limit */
    int unusual; /* those that break only others */
    bool early;  /* one that is outside stands in front of the last statement */
};

/* From the record of a run. `test` ends with the statement that raised, if one did. */
struct tn_grading tn_case_grade(const struct tn_case *test, const cJSON *record);
bool tn_grading_is_no_worse(struct tn_grading grading, struct tn_grading than);

/* What the variable that a call is made on held when the case last ran; or NULL. */
const struct tn_type *tn_receiver_type(const struct tn_case *test, size_t statement,
                                       const struct tn_node *call);
bool tn_type_has_method(const struct tn_type *type, const struct tn_callable *method);
/* The parameter that Python binds a call's child to; NULL if that cannot be told. */
const struct tn_parameter *tn_call_parameter(const struct tn_node *call, size_t index);
/* How the worker knows a parameter's domain. The caller frees. */
char *tn_domain_key(const struct tn_callable *callable, const struct tn_parameter *parameter);
/* Whether that run found a call's child outside its domain, or unusual. */
bool tn_argument_strays(const struct tn_node *call, size_t index, const cJSON *record);

#endif
