/* A report goes where the user says, but never over a file that tenon did not write. Its own are
 * known by how they begin, so they can be replaced in any copy of a project. */
#ifndef TN_BASE_OUTPUT_H
#define TN_BASE_OUTPUT_H

#include "base/err.h"

/* TN_EINPUT unless path is free, an empty placeholder or one of tenon's reports. Call it before the
 * work, so that none is lost. path may be NULL. */
tn_rc tn_output_check(const char *path, struct tn_err *err);
/* Checks again, then writes all or nothing. A link is followed, and a file keeps its mode. */
tn_rc tn_output_write(const char *path, const void *bytes, size_t len, struct tn_err *err);

#endif
