/* The folder in which a project would expect a module's tests. Only files are looked at. */
#ifndef TN_TARGET_PLACEMENT_H
#define TN_TARGET_PLACEMENT_H

#include "target/target.h"

/* Each gives an absolute path, which the caller frees. */

/* The project's one folder of tests: that of `testpaths`, else tests/. */
char *tn_placement_main_folder(const struct tn_target *target);
/* Beside the code, in a package's own folder of tests, or in one that mirrors the code's, if the
 * project does so and plain pytest looks there. Else the main folder. */
char *tn_placement_folder(const struct tn_target *target);
/* Whether the test files in that folder are called NAME_test.py, and none test_NAME.py. */
bool tn_placement_uses_suffix(const char *folder);

#endif
