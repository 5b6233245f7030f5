/* Where the settings files are. Results are absolute, may not exist, and are the caller's. */
#ifndef TN_CONFIG_FILES_H
#define TN_CONFIG_FILES_H

/* The nearest folder at or above `near` (NULL: the working folder) that has a project's files.
 * Failing that, the working folder if `near` is inside it, else the folder above near's package. */
char *tn_config_find_project(const char *near);
char *tn_config_project_file(const char *project);
char *tn_config_user_file(void);

#endif
