/* What differs between a git revision and the working tree. Only git's plumbing is run, which
 * writes nothing: not even the index is refreshed. */
#ifndef TN_TARGET_GIT_H
#define TN_TARGET_GIT_H

#include "base/buf.h"
#include "base/host.h"
#include "base/vec.h"

struct tn_git_change {
    char *name;     /* from the top of the repository */
    char *old_blob; /* NULL for a file that the revision lacks */
    bool untracked;
};

/* It owns its members. */
struct tn_git_changes {
    char *top; /* the real path of the working tree */
    char *commit;
    TN_VEC(struct tn_git_change) files; /* staged or not; no links and no submodules */
};

/* For the repository around a folder. TN_EINPUT if there is none, or no such revision. Release
 * `out` whatever this returns. */
tn_rc tn_git_changes_read(struct tn_git_changes *out, const char *folder, const char *revision,
                          struct tn_host *host, struct tn_err *err);
void tn_git_changes_release(struct tn_git_changes *changes);

/* Appends the content of a blob. */
tn_rc tn_git_read_blob(const struct tn_git_changes *changes, const char *blob, struct tn_host *host,
                       struct tn_buf *out, struct tn_err *err);

#endif
