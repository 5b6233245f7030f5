#include "differential/replay.h"

#include "differential/library_worker.h"
#include "findings/replay.h"

tn_rc tn_replay_in_library(const struct tn_config *config, const struct tn_libraries *libraries,
                           const cJSON *finding, struct tn_host *host, cJSON *result,
                           struct tn_err *err)
{
    struct tn_library unlisted = {.name = tn_json_str(finding, "library", ""),
                                  .module = tn_json_str(finding, "package", ""),
                                  .like = tn_json_str(finding, "like", NULL)};
    const struct tn_library *library = tn_libraries_find(libraries, unlisted.name);
    library = library ? library : &unlisted;
    char *python = NULL;
    if (tn_library_worker_find_python(config, library, &python, err) != TN_OK) {
        tn_replay_set_missing(finding, err, result);
        return TN_OK;
    }
    struct tn_sandbox_spec spec;
    tn_rc rc = tn_library_worker_spec_init(&spec, config, library, python, err);
    if (rc == TN_OK)
        rc = tn_replay_contained(&spec, finding, NULL, host, result, err);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}
