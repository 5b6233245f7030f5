/* Changes one setting in a file that a person may have written, and keeps every other line. */
#ifndef TN_CONFIG_EDIT_H
#define TN_CONFIG_EDIT_H

#include "base/err.h"

/* A NULL value removes the setting. The file is written only if it then loads, with the other
 * settings as they were. A project's file that was trusted stays so. */
tn_rc tn_config_edit(const char *path, bool is_project_file, const char *name, const char *value,
                     struct tn_err *err);

#endif
