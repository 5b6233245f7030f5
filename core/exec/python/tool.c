#include "exec/python/tool.h"

#include "exec/python/environment.h"

tn_rc tn_tool_start(const char *environment, const struct tn_config *config, struct tn_host *host,
                    struct tn_worker **out, struct tn_err *err)
{
    char *python = NULL;
    TN_TRY(tn_env_create(environment, NULL, host, &python, err));
    struct tn_sandbox_spec spec;
    tn_rc rc = tn_sandbox_spec_init(&spec, config, python, err);
    rc = rc == TN_OK ? tn_worker_start(&spec, host, out, err) : rc;
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}
