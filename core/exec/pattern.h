/* Paths by the shell's patterns. */
#ifndef TN_EXEC_PATTERN_H
#define TN_EXEC_PATTERN_H

#include "base/vec.h"

/* Pushes the paths that match and are not yet in `out`. A relative pattern starts from `folder`,
 * whose own name is taken literally; "~/" is the home folder; {a,b} gives alternatives. */
void tn_glob(const char *folder, const char *pattern, struct tn_strvec *out);
/* Pushes a pattern for each alternative in braces. */
void tn_pattern_expand(const char *pattern, struct tn_strvec *out);
/* Whether a relative path, or a folder on the way to it, matches. The pattern has no braces; a part
 * of two stars stands for any number of folders. */
bool tn_pattern_covers(const char *pattern, const char *path);

#endif
