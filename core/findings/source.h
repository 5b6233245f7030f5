/* Findings to read, whether they are a workspace's or an export's. Marks are always kept in the
 * workspace, so that an export is never changed. The caller frees every cJSON result. */
#ifndef TN_FINDINGS_SOURCE_H
#define TN_FINDINGS_SOURCE_H

#include "store/findings.h"

struct tn_finding_source {
    struct tn_db *db; /* borrowed; NULL when the workspace has none */
    char *folder;     /* of the export, or NULL */
    cJSON *metadata;
};

/* `folder` is NULL for the workspace. Close the source whatever this returns. */
tn_rc tn_finding_source_open(struct tn_finding_source *source, struct tn_db *db, const char *folder,
                             struct tn_err *err);
void tn_finding_source_close(struct tn_finding_source *source);

/* As tn_store_findings_list, with the path of each bug's script as `repro`. */
tn_rc tn_finding_source_list(const struct tn_finding_source *source,
                             const struct tn_finding_filter *filter, cJSON **summaries,
                             int64_t *total, struct tn_err *err);
tn_rc tn_finding_source_libraries(const struct tn_finding_source *source, struct tn_strvec *names,
                                  struct tn_err *err);

/* A whole finding by its id or the start of it, or by a bug's number or script. TN_EINPUT when
 * that names none, or several. */
tn_rc tn_finding_source_get(const struct tn_finding_source *source, const char *name,
                            cJSON **finding, struct tn_err *err);
/* Whole findings: the named one if `name` is not NULL, else those that pass the filter. */
tn_rc tn_finding_source_select(const struct tn_finding_source *source, const char *name,
                               const struct tn_finding_filter *filter, cJSON **findings,
                               struct tn_err *err);

#endif
