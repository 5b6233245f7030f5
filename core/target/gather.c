/* Has the worker mine a module's facts, unless the workspace has those of the same sources. */
#include "target/facts.h"

#include "base/text.h"
#include "exec/python/worker.h"
#include "exec/sandbox/sandbox.h"
#include "target/cache.h"
#include "target/docstrings.h"

#define CACHE_KIND "domains"
enum { GATHER_SECONDS = 180 };

static tn_rc ask(struct tn_worker *fork, cJSON *request, const char *op, cJSON **reply,
                 struct tn_err *err)
{
    tn_json_set_str(request, "op", op);
    return tn_worker_ask(fork, request, GATHER_SECONDS, reply, err);
}

/* *is_whole is false where docstrings could not be parsed, which a later command may be able to. */
static tn_rc mine(struct tn_worker *fork, cJSON *request, const struct tn_config *config,
                  struct tn_host *host, cJSON **facts, bool *is_whole, struct tn_err *err)
{
    cJSON *reply;
    cJSON *entries;
    TN_TRY(ask(fork, request, "search.facts.docstrings", &reply, err));
    tn_rc rc = tn_docstrings_parse(tn_json_get(reply, "docs"), config, host, &entries, err);
    *is_whole = !tn_json_first(tn_json_get(reply, "docs")) || tn_json_first(entries);
    tn_json_set_take(request, "entries", entries);
    cJSON_Delete(reply);
    return rc == TN_OK ? ask(fork, request, "search.facts.gather", facts, err) : rc;
}

tn_rc tn_facts_gather(const struct tn_target *target, struct tn_worker *worker,
                      const struct tn_config *config, struct tn_host *host, struct tn_facts **out,
                      struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *basis = NULL;
    cJSON *kept = tn_cache_read(config, CACHE_KIND, target);
    struct tn_worker *fork = tn_worker_fork(worker);
    tn_json_set_str(request, "project", target->installed ? NULL : target->project_root);
    /* The value of a variable that the sandbox is given could get into a constant. */
    tn_rc rc = tn_sandbox_passes_variables(config)
                   ? TN_OK
                   : ask(fork, request, "search.basis.digest", &basis, err);
    const char *digest = tn_json_str(basis, "digest", NULL);
    if (rc == TN_OK && !(digest && tn_equal(digest, tn_json_str(kept, "digest", NULL)))) {
        cJSON *facts = NULL;
        bool is_whole = false;
        rc = mine(fork, request, config, host, &facts, &is_whole, err);
        tn_json_set_str(kept, "digest", digest);
        tn_json_set_take(kept, "facts", facts);
        if (rc == TN_OK && digest && is_whole)
            tn_cache_write(config, CACHE_KIND, target, kept);
    }
    if (rc == TN_OK)
        *out = tn_facts_read(tn_json_get(kept, "facts"), target->focus);
    else
        tn_err_wrap(err, "cannot read what %s defines", target->module);
    tn_worker_free(fork);
    cJSON_Delete(request);
    cJSON_Delete(basis);
    cJSON_Delete(kept);
    return rc;
}
