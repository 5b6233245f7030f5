/* What is known of each module of a project, for the home screen. Nothing is imported. */
#ifndef TN_FLOW_SESSION_MODULES_H
#define TN_FLOW_SESSION_MODULES_H

#include "config/config.h"
#include "store/db.h"

/* Fills `result` as the query `project.modules` does. db is NULL if there is no workspace. */
tn_rc tn_project_modules(const struct tn_config *config, struct tn_db *db, cJSON *result,
                         struct tn_err *err);

/* Of a module's code and the project's recipes: a change to either may give new tests. */
uint32_t tn_inputs_fingerprint(const char *source, const struct tn_config *config,
                               const char *root);

#endif
