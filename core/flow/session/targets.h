/* What a project offers to test, for the picker. Files are skimmed and never imported. */
#ifndef TN_FLOW_SESSION_TARGETS_H
#define TN_FLOW_SESSION_TARGETS_H

#include "base/json.h"

enum { TN_MAX_LISTED_TARGETS = 50000 };

/* Fills `result` as the query `project.targets` does. Targets are relative to the working folder
 * where they lie below it. */
void tn_project_targets(const char *root, cJSON *result);

#endif
