#include "target/docstrings.h"

#include "exec/python/environment.h"
#include "exec/python/worker.h"

enum { PARSE_SECONDS = 60 };

static tn_rc ask_parser(const cJSON *request, const struct tn_config *config, struct tn_host *host,
                        cJSON **reply, struct tn_err *err)
{
    char *python = NULL;
    TN_TRY(tn_env_create(TN_TOOL_ENVIRONMENT, NULL, host, &python, err));
    struct tn_sandbox_spec spec;
    struct tn_worker *worker = NULL;
    tn_rc rc = tn_sandbox_spec_init(&spec, config, python, err);
    rc = rc == TN_OK ? tn_worker_start(&spec, host, &worker, err) : rc;
    rc = rc == TN_OK ? tn_worker_ask(worker, request, PARSE_SECONDS, reply, err) : rc;
    tn_worker_free(worker);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}

tn_rc tn_docstrings_parse(const cJSON *docs, const struct tn_config *config, struct tn_host *host,
                          cJSON **entries, struct tn_err *err)
{
    *entries = NULL;
    if (!tn_json_first(docs))
        return TN_OK;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "domains.sections.parse");
    tn_json_set_copy(request, "docs", docs);
    tn_rc rc = ask_parser(request, config, host, entries, err);
    cJSON_Delete(request);
    if (rc != TN_OK && rc != TN_ECANCEL)
        tn_host_warn(host,
                     "what docstrings say of parameters is not read: %s\n"
                     "`tenon env create docstrings` makes their parser",
                     err->text);
    return rc == TN_ECANCEL ? rc : TN_OK;
}
