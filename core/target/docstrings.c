#include "target/docstrings.h"

#include "exec/python/environment.h"
#include "exec/python/tool.h"

enum { PARSE_SECONDS = 60 };

static tn_rc ask_parser(const cJSON *request, const struct tn_config *config, struct tn_host *host,
                        cJSON **reply, struct tn_err *err)
{
    struct tn_worker *worker = NULL;
    TN_TRY(tn_tool_start(TN_TOOL_ENVIRONMENT, config, host, &worker, err));
    tn_rc rc = tn_worker_ask(worker, request, PARSE_SECONDS, reply, err);
    tn_worker_free(worker);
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
