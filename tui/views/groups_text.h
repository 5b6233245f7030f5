/* A matched group, as `diff.groups` gives it, in the words of the groups screen. */
#ifndef TN_VIEWS_GROUPS_TEXT_H
#define TN_VIEWS_GROUPS_TEXT_H

#include "base/json.h"
#include "widgets/styled.h"

/* The gravest status of a library's APIs, counting the bugs that fuzzing found in them. One API
 * that passes outweighs another that cannot be called. NULL when the library has none. */
const char *tn_group_library_status(const cJSON *group, const char *library);
int tn_group_status_gravity(const char *status); /* 0 for NULL, and most for DIFF */
tn_style tn_group_status_style(const char *status);
const char *tn_group_status(const cJSON *group); /* the gravest of matching, fuzzing and its bugs */
size_t tn_group_bug_count(const cJSON *group);

/* Its APIs with their calls, what fuzzing showed, and the grounds for its confidence. */
void tn_group_describe(struct tn_styled *out, const cJSON *group);

#endif
