/* test_plan.json (docs/formats.md). A case is in smoke_set, in deferred_set, or dropped. */
#ifndef TN_FLOW_SESSION_PLAN_H
#define TN_FLOW_SESSION_PLAN_H

#include "flow/session/session.h"

enum tn_case_set { TN_SET_SMOKE, TN_SET_DEFERRED, TN_SET_DROPPED };
const char *tn_case_set_name(enum tn_case_set set);

cJSON *tn_plan_new(const char *target, const char *test_file, int64_t block_limit);
/* Reads a plan that a person has edited. A failure is TN_EINPUT and sets *line.
 * The caller frees *out, which is set only on TN_OK. */
tn_rc tn_plan_parse(const char *text, cJSON **out, int *line, struct tn_err *err);
int tn_error_line(const struct tn_err *err); /* the one that a parser's message names, else 1 */
/* Puts the plan and its Markdown digest in the change. */
void tn_plan_store(const cJSON *plan, struct tn_change *change);

/* Results are borrowed from the plan. */
cJSON *tn_plan_cases(const cJSON *plan);
cJSON *tn_plan_find(const cJSON *plan, const char *block_id);
/* A deferred case, numbered `number` or else past every other. `writer` is "search" or "model". */
cJSON *tn_plan_add(cJSON *plan, int number, const char *name, const char *callable,
                   const char *goal, const char *writer);

const char *tn_case_id(const cJSON *plan_case);
bool tn_case_is_models(const cJSON *plan_case);
enum tn_case_set tn_plan_set_of(const cJSON *plan, const char *block_id);
void tn_plan_move(cJSON *plan, const char *block_id, enum tn_case_set set);
size_t tn_plan_count(const cJSON *plan, enum tn_case_set set);
char *tn_plan_summary(const cJSON *plan); /* "4 smoke, 9 deferred"; the caller frees */

#endif
