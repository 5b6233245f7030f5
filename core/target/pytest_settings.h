/* The few of a project's pytest settings that decide where a suite goes and how it is run. */
#ifndef TN_TARGET_PYTEST_SETTINGS_H
#define TN_TARGET_PYTEST_SETTINGS_H

#include "base/host.h"
#include "config/config.h"

struct tn_pytest_settings {
    char *file; /* absolute; NULL when the project has none */
    struct tn_strvec python_files;
    struct tn_strvec testpaths;
    struct tn_strvec pythonpath;
    struct tn_strvec addopts; /* less the gates, reports and options that change how tests run */
};

/* Asks pytest, in a sandbox, if a file in project_root speaks of it. Fills out, which is empty.
 * TN_EINPUT if pytest cannot read the file. */
tn_rc tn_pytest_settings_load(struct tn_pytest_settings *out, const char *project_root,
                              const struct tn_config *config, struct tn_host *host,
                              struct tn_err *err);
void tn_pytest_settings_copy(struct tn_pytest_settings *out, const struct tn_pytest_settings *from);
void tn_pytest_keep_harmless_options(const struct tn_strvec *words, struct tn_strvec *out);
void tn_pytest_settings_release(struct tn_pytest_settings *settings);

#endif
