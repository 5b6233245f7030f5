/* The few of a project's pytest settings that decide where a suite goes and how it is run. pytest
 * itself reads the rest, and reports a file that is broken. */
#ifndef TN_TARGET_PYTEST_SETTINGS_H
#define TN_TARGET_PYTEST_SETTINGS_H

#include "base/vec.h"

struct tn_pytest_settings {
    char *file; /* absolute; NULL when the project has none */
    struct tn_strvec python_files;
    struct tn_strvec testpaths;
    struct tn_strvec pythonpath;
    struct tn_strvec addopts; /* less the gates, reports and options that change how tests run */
};

/* Reads the file that plain `pytest` would choose in project_root. Fills out, which is empty. */
void tn_pytest_settings_load(struct tn_pytest_settings *out, const char *project_root);
/* The same from text, as if it were in a file of that name. False if pytest would pass it over. */
bool tn_pytest_settings_parse(struct tn_pytest_settings *out, const char *name, const char *text);
void tn_pytest_settings_release(struct tn_pytest_settings *settings);

#endif
