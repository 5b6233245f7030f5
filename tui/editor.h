/* The user's editor ($VISUAL, $EDITOR, else vi), on a scratch file. {0} is one that is not open. */
#ifndef TN_EDITOR_H
#define TN_EDITOR_H

#include "base/err.h"

#include <sys/types.h>

struct tn_editor {
    pid_t pid; /* 0 unless it runs */
    char *folder, *path;
};

/* Does not wait. `line` counts from 1; 0 for none. */
tn_rc tn_editor_start(struct tn_editor *editor, const char *file_name, const char *text, int line,
                      struct tn_err *err);
/* False while it runs. Then *text is the file's, which the caller frees, or NULL with err filled.
 * A file that cannot be taken back is left where it is. */
bool tn_editor_finish(struct tn_editor *editor, char **text, struct tn_err *err);
/* Leaves a running editor and its file alone. */
void tn_editor_release(struct tn_editor *editor);

#endif
