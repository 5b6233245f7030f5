/* Where findings are kept: in a workspace, or in an export. Marks are always kept in the
 * workspace, so that an export is never changed. The caller frees every cJSON result. */
#ifndef TN_FINDINGS_SOURCE_H
#define TN_FINDINGS_SOURCE_H

#include "findings/finding.h"
#include "store/findings.h"

/* Stores a finding, and writes its script under the workspace's repros/. One that is there already
 * keeps its number and the user's mark. *stored, unless that is NULL, is the whole finding. */
tn_rc tn_findings_add(struct tn_db *db, const struct tn_finding *finding,
                      const struct tn_target *target, cJSON **stored, struct tn_err *err);
/* The same for an array of records, all or none. */
tn_rc tn_findings_save(struct tn_db *db, const cJSON *findings, struct tn_err *err);

struct tn_finding_source {
    struct tn_db *db; /* borrowed; NULL when the workspace has none */
    char *folder;     /* of the export, or NULL */
    cJSON *metadata;
};

/* `folder` is NULL for the workspace. Close the source whatever this returns. */
tn_rc tn_finding_source_open(struct tn_finding_source *source, struct tn_db *db, const char *folder,
                             struct tn_err *err);
void tn_finding_source_close(struct tn_finding_source *source);

/* As tn_store_findings_list, with the path of each one's script as `repro`. */
tn_rc tn_finding_source_list(const struct tn_finding_source *source,
                             const struct tn_finding_filter *filter, cJSON **summaries,
                             int64_t *total, struct tn_err *err);
tn_rc tn_finding_source_libraries(const struct tn_finding_source *source, struct tn_strvec *names,
                                  struct tn_err *err);

/* A whole finding by its id or the start of it, or by a bug's number or script. TN_EINPUT when
 * that names none, or several. */
tn_rc tn_finding_source_get(const struct tn_finding_source *source, const char *name,
                            cJSON **finding, struct tn_err *err);
/* The whole findings that pass the filter. */
tn_rc tn_finding_source_select(const struct tn_finding_source *source,
                               const struct tn_finding_filter *filter, cJSON **findings,
                               struct tn_err *err);

#endif
