/* How a project's folders map to Python's module names. For suite/ alone. Only files are looked
 * at, so these are good guesses, which loading the target then checks. */
#ifndef TN_TARGET_LAYOUT_H
#define TN_TARGET_LAYOUT_H

#include "target/target.h"

enum { TN_SOURCE_MAX_BYTES = 8 << 20 };

bool tn_is_python_name(const char *text, size_t len);
bool tn_is_module_name(const char *text);
char *tn_identifier_from(const char *text); /* the caller frees */

/* Looks for a dotted name in the project. If it is there, sets the target's source_file, module
 * and import root, puts what is left of the name in *rest (or NULL), and returns true. */
bool tn_layout_find_module(struct tn_target *target, const char *name, const char **rest);

/* From source_file, sets imports, and module, paths and by_path unless they are set. */
tn_rc tn_layout_place_file(struct tn_target *target, struct tn_err *err);

/* Whether one of the target's paths holds the top-level module name[0..len). */
bool tn_layout_is_local(const struct tn_target *target, const char *name, size_t len);

/* Adds to paths the project's folder that holds a module which could not be imported. False if
 * there is none, or it was there already. */
bool tn_layout_add_path_for(struct tn_target *target, const char *missing);

/* Pushes the Python files below a folder, passing over hidden folders and environments. */
void tn_layout_list_files(const char *folder, bool with_tests, struct tn_strvec *files);

#endif
