/* What the user's TARGET names: a module, where it is imported from, and where its tests go.
 * Resolving looks only at files. Loading (suite/run/subject.h) completes and corrects the result.
 */
#ifndef TN_TARGET_TARGET_H
#define TN_TARGET_TARGET_H

#include "base/json.h"
#include "target/pytest_settings.h"

struct tn_target {
    char *spec;             /* as typed */
    char *module;           /* the dotted name; for `by_path`, the name that tests give it */
    char *focus;            /* "function", "Class" or "Class.method"; NULL for the whole module */
    char *source_file;      /* absolute; for an installed module, NULL until it is loaded */
    char *project_root;     /* absolute */
    struct tn_strvec paths; /* for sys.path, the import root first; none for an installed module */
    struct tn_strvec imports; /* the top-level names that it imports from outside the project */
    bool by_path;    /* `import` cannot reach the file: a hyphen, or a name that is taken */
    char *slug;      /* an identifier: the file's stem, else the name with underscores */
    char *test_file; /* absolute; where the suite is meant to go, even for `--out -` */
    char *moved_for; /* the early importer that test_file has been moved away from; or NULL */
    bool to_stdout;
    bool whole_package; /* its public modules are imported too, and the tests cross them */
    bool may_move;      /* tenon chose test_file, and has delivered nothing there yet */
    bool installed;     /* the interpreter finds this very file with no help from `paths` */
    bool name_reused;   /* its package binds the module's name to something else */
    struct tn_pytest_settings pytest;
};

struct tn_target_options {
    const char *project_root; /* absolute */
    const char *out;          /* --out: a path, "-", or NULL */
    bool whole_package;
    const char *test_file_template; /* project.test_file_template, or NULL */
    /* Absolute test files that other targets of a batch have. May be NULL. */
    const struct tn_strvec *taken;
    const struct tn_pytest_settings *pytest; /* the project's, if they have been read; or NULL */
};

/* The file or folder that a TARGET names, for tn_config_load's `near`; NULL for a dotted name.
 * The caller frees. */
char *tn_target_path_of(const char *spec);

/* Fails with TN_EINPUT, or as tn_pytest_settings_load does. A dotted name that is not in the
 * project is taken to be installed, and is checked when it is loaded. Sets *out only on TN_OK. */
tn_rc tn_target_resolve(const char *spec, const struct tn_target_options *options,
                        const struct tn_config *config, struct tn_host *host,
                        struct tn_target **out, struct tn_err *err);
void tn_target_free(struct tn_target *target);

/* The module's name as its users know it, though tests may give it another. The caller frees. */
char *tn_target_public_name(const struct tn_target *target);

/* If spec is a folder, pushes the Python files below it, without tests, and returns true.
 * (Given to tn_target_resolve, a package's folder means its __init__.py.) */
bool tn_target_list_folder(const char *spec, struct tn_strvec *files);

/* Appends the imports that start a test file, sorted and grouped as isort would, so that plain
 * `pytest` finds the module from target->test_file. Ends with one newline.
 *   others: whole statements, such as "import pytest" and "from torch import nn";
 *   names:  what to import from the target;
 *   alias:  a name to bind to the module itself, or NULL. Either list may be NULL. */
void tn_target_put_imports(struct tn_buf *out, const struct tn_target *target,
                           const struct tn_strvec *others, const struct tn_strvec *names,
                           const char *alias);

/* An `__init__.py` or `conftest.py` that pytest runs before the test file, if it imports the
 * target, which pytest cannot find by then; else NULL. The caller frees. */
char *tn_target_early_importer(const struct tn_target *target);
/* Once `installed` is known: moves test_file out of such a file's reach, if it may. */
void tn_target_avoid_early_import(struct tn_target *target);

/* Whether plain pytest puts that folder on sys.path for the test file. */
bool tn_target_pytest_adds(const struct tn_target *target, const char *path);

#endif
