/* A folder of findings to hand over (docs/formats.md). Its content depends on the findings alone.
 */
#ifndef TN_FINDINGS_EXPORT_H
#define TN_FINDINGS_EXPORT_H

#include "base/json.h"

#define TN_EXPORT_METADATA "metadata.json"

struct tn_export_file {
    char *path; /* inside the export */
    char *text;
};

/* {0} is an empty one. The metadata comes first, and the rest in the order of their paths. */
struct tn_export {
    TN_VEC(struct tn_export_file) files;
};

void tn_export_build(struct tn_export *export, const cJSON *bugs);
/* The metadata of a folder, and the files that it lists. Release the export even after a failure.
 */
tn_rc tn_export_read(struct tn_export *export, const char *folder, struct tn_err *err);
void tn_export_release(struct tn_export *export);

/* Replaces an earlier export in the folder. It fails, and writes nothing, rather than overwrite a
 * file that someone else wrote or has changed. */
tn_rc tn_export_write(const struct tn_export *export, const char *folder, struct tn_err *err);

/* TN_EINPUT unless the folder has metadata that this version can read. The caller frees. */
tn_rc tn_export_read_metadata(const char *folder, cJSON **metadata, struct tn_err *err);
/* Turns one of its records back into a finding. */
void tn_export_restore_record(cJSON *record);

/* Pushes a line for each thing that is wrong with the export in a folder. It runs no Python. */
tn_rc tn_export_check(const char *folder, size_t *count, struct tn_strvec *problems,
                      struct tn_err *err);
/* The same for one finding. */
void tn_finding_check(const cJSON *finding, struct tn_strvec *problems);

/* A tar archive of the export under `prefix`, gzipped if the path ends in .gz or .tgz. It replaces
 * only an archive that tenon wrote. */
tn_rc tn_export_pack(const struct tn_export *export, const char *prefix, const char *path,
                     struct tn_err *err);

#endif
