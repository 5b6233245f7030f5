/* The file system as a sandbox sees it: rules on real paths, of which the deepest decides. Both
 * levels of containment are built from one view, so they show the same things. */
#ifndef TN_EXEC_SANDBOX_VIEW_H
#define TN_EXEC_SANDBOX_VIEW_H

#include "exec/sandbox/sandbox.h"

/* Of two rules for one path, the later kind wins. */
enum tn_access {
    TN_ACCESS_NONE,
    TN_ACCESS_READ,
    TN_ACCESS_WRITE,
    TN_ACCESS_DEVICE,
    TN_ACCESS_HIDE
};

struct tn_view_rule {
    char *path;
    enum tn_access access;
    bool is_folder;
};

/* A link on the way to a path of the view. */
struct tn_view_link {
    char *path;
    char *target;
};

/* {0} shows nothing. */
struct tn_fs_view {
    TN_VEC(struct tn_view_rule) rules;
    TN_VEC(struct tn_view_link) links;
    bool names_threads; /* CUDA does not start unless it can write /proc/PID/task/TID/comm */
};

/* A path that does not exist is ignored. */
void tn_fs_view_add(struct tn_fs_view *view, const char *path, enum tn_access access);
/* Adds the system's folders and the spec's paths. */
tn_rc tn_fs_view_add_spec(struct tn_fs_view *view, const struct tn_sandbox_spec *spec,
                          struct tn_err *err);
/* Puts folders before what they hold, and drops the rules and links that change nothing. */
void tn_fs_view_settle(struct tn_fs_view *view);
void tn_fs_view_release(struct tn_fs_view *view);

#endif
