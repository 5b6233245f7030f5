/* Workers in the environments that serve tenon itself. */
#ifndef TN_EXEC_PYTHON_TOOL_H
#define TN_EXEC_PYTHON_TOOL_H

#include "config/config.h"
#include "exec/python/worker.h"

/* Makes the environment first if need be. Sets *out only on TN_OK. */
tn_rc tn_tool_start(const char *environment, const struct tn_config *config, struct tn_host *host,
                    struct tn_worker **out, struct tn_err *err);

#endif
