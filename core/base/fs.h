/* Files and folders. Failures name the path and are TN_EIO unless said otherwise. */
#ifndef TN_BASE_FS_H
#define TN_BASE_FS_H

#include "base/buf.h"
#include "base/err.h"
#include "base/vec.h"

#include <sys/types.h>

bool tn_fs_exists(const char *path); /* a dangling link exists */
bool tn_fs_is_file(const char *path);
bool tn_fs_is_dir(const char *path);

/* Appends the file to out. TN_EINPUT if it is missing or a folder, TN_ELIMIT past max_bytes. */
tn_rc tn_fs_read(const char *path, size_t max_bytes, struct tn_buf *out, struct tn_err *err);
/* For files that people type: also reads UTF-16 with a byte order mark, drops the mark, turns
 * line ends into LF, and refuses NULs. The caller frees *out, which is set only on TN_OK. */
tn_rc tn_fs_read_text(const char *path, size_t max_bytes, char **out, struct tn_err *err);

/* All or nothing, even if the process is killed: writes beside path, syncs, then renames.
 * Makes the parent folders. `mode` is subject to the umask. */
tn_rc tn_fs_write_atomic(const char *path, const void *bytes, size_t len, mode_t mode,
                         struct tn_err *err);
/* The same for a string, with the usual mode. */
tn_rc tn_fs_write_text(const char *path, const char *text, struct tn_err *err);
/* Writes all bytes to a blocking descriptor. False, with errno set, if it cannot. */
bool tn_fs_write_all(int fd, const void *bytes, size_t len);

tn_rc tn_fs_make_dirs(const char *path, struct tn_err *err);
/* Makes a private folder named prefix + random letters inside parent, or inside $TMPDIR when
 * parent is NULL. The caller frees *out. */
tn_rc tn_fs_make_temp_dir(const char *parent, const char *prefix, char **out, struct tn_err *err);
/* Never follows links. A missing path is no failure. */
tn_rc tn_fs_remove_tree(const char *path, struct tn_err *err);
/* Pushes the names in a folder, sorted, without "." and "..". */
tn_rc tn_fs_list(const char *path, struct tn_strvec *names, struct tn_err *err);

#endif
