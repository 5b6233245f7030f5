/* Where the settings files are. Results are absolute, may not exist, and are the caller's. */
#ifndef TN_CONFIG_FILES_H
#define TN_CONFIG_FILES_H

#include "base/err.h"

/* The nearest folder at or above `near` (NULL: the working folder) that has a project's files.
 * Failing that, the working folder if `near` is inside it, else the folder above near's package. */
char *tn_config_find_project(const char *near);
char *tn_config_project_file(const char *project);
char *tn_config_user_file(void);
/* Fails if settings that would go unread lie beside that file. */
tn_rc tn_config_check_alone(const char *file, bool is_project_file, struct tn_err *err);

#endif
