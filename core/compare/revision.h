/* The old revision as a tree in scratch space. A file that differs has its old content there, and
 * all else is a link into the working tree: so it is made at once, and holds what git does not,
 * such as compiled extensions. */
#ifndef TN_COMPARE_REVISION_H
#define TN_COMPARE_REVISION_H

#include "base/map.h"
#include "target/git.h"

struct tn_revision {
    struct tn_git_changes git;
    struct tn_map changes; /* name -> struct tn_git_change */
    char *tree;            /* stands for git.top */
};

/* Release it whatever this returns; that removes the tree. */
tn_rc tn_revision_open(struct tn_revision *revision, const char *project_root, const char *name,
                       struct tn_host *host, struct tn_err *err);
void tn_revision_release(struct tn_revision *revision);

/* Where a path of the working tree is in the old one; any other stays. The caller frees. */
char *tn_revision_path(const struct tn_revision *revision, const char *path);
/* How the file at a path of the working tree differs; NULL if it does not. Borrowed. */
const struct tn_git_change *tn_revision_change(const struct tn_revision *revision,
                                               const char *path);

#endif
