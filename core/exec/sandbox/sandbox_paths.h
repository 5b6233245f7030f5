/* Fills a spec's lists of readable and hidden paths. */
#ifndef TN_EXEC_SANDBOX_SANDBOX_PATHS_H
#define TN_EXEC_SANDBOX_SANDBOX_PATHS_H

#include "exec/sandbox/sandbox.h"

/* The spec has its level and its interpreter. TN_ELIMIT if there is too much to hide. */
tn_rc tn_sandbox_paths_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                            struct tn_err *err);
/* Pushes the folders of a variable such as PYTHONPATH, made absolute. */
void tn_sandbox_listed_folders(const char *name, struct tn_strvec *out);

#endif
