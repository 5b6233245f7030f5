/* Stored runs hold absolute paths. When their project is copied or moved, these follow it, so that
 * a run goes on where the user is and never writes into the original. */
#ifndef TN_BASE_RELOCATION_H
#define TN_BASE_RELOCATION_H

#include "base/json.h"

/* Both are NULL when nothing has moved. */
struct tn_relocation {
    char *from;
    char *to;
};

/* Where a run was stored from. */
struct tn_former_place {
    const char *project_root;
    const char *workspace;
    const char *source_file; /* one that it tested, or NULL */
};

/* `workspace` is where the run is stored now; `root` is the project that the user is in, or NULL.
 */
struct tn_relocation tn_relocation_find(const struct tn_former_place *former, const char *workspace,
                                        const char *root);
/* Rewrites each string at or below `value` that is a path inside `from`. value may be NULL. */
void tn_relocation_apply(const struct tn_relocation *relocation, cJSON *value);
void tn_relocation_release(struct tn_relocation *relocation);

#endif
