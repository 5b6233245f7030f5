/* Where an interpreter keeps its things, read from its files. It is never run for this: one that
 * came with a project is code like any other, and belongs in the sandbox. */
#ifndef TN_EXEC_INTERPRETER_H
#define TN_EXEC_INTERPRETER_H

#include "base/vec.h"

/* Pushes the folders that packages are imported from, those of .pth files included. */
void tn_interpreter_package_folders(const char *python, struct tn_strvec *out);
/* Pushes all that it reads in order to run: itself, its base, editable installs. */
void tn_interpreter_read_paths(const char *python, struct tn_strvec *out);
/* The version of an installed distribution; NULL if it has none. The caller frees. */
char *tn_interpreter_package_version(const char *python, const char *distribution);
/* "3.12"; NULL if its files do not say. The caller frees. */
char *tn_interpreter_version(const char *python);

#endif
