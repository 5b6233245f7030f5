/* Tells whether the code under test has changed. */
#ifndef TN_TARGET_FINGERPRINT_H
#define TN_TARGET_FINGERPRINT_H

#include "target/target.h"

/* Pushes, once each, the target's source file and the files of its project that it imports, at any
 * remove. It goes by the text, and takes in a file too many rather than one too few. */
void tn_target_list_sources(const struct tn_target *target, struct tn_strvec *files);

/* A digest of the files' contents alone, so that a copy of the project has the same. The caller
 * frees. */
char *tn_files_fingerprint(const struct tn_strvec *files);

#endif
