/* The execution templates of the settings: commands.* and project.test_file_template. */
#ifndef TN_EXEC_SANDBOX_TEMPLATE_H
#define TN_EXEC_SANDBOX_TEMPLATE_H

#include "exec/sandbox/sandbox.h"

/* What {target}, {target_slug}, {project_root} and {test_file_path} stand for. Using one that is
 * NULL is an error. */
struct tn_template_values {
    const char *target;
    const char *target_slug;
    const char *project_root;
    const char *test_file_path;
};

/* Plain substitution, for a path. TN_EINPUT names an unknown placeholder. The caller frees *out. */
tn_rc tn_template_path(const char *template, const struct tn_template_values *values, char **out,
                       struct tn_err *err);
/* A script for `sh -c` in which each value stays text, wherever its placeholder stands. */
tn_rc tn_template_command(const char *template, const struct tn_template_values *values, char **out,
                          struct tn_err *err);

/* Runs commands.compile, then commands.install, where set: in the project's root, outside the
 * sandbox, with the interpreter's folder first on PATH. on_output may be NULL. */
tn_rc tn_template_run_setup(const struct tn_config *config, const char *python,
                            const struct tn_template_values *values, tn_output_fn *on_output,
                            void *context, struct tn_host *host, struct tn_err *err);
/* Pushes the argv for commands.run_test, to give to tn_sandbox_run; nothing if it is unset. */
tn_rc tn_template_test_argv(const struct tn_config *config, const struct tn_template_values *values,
                            struct tn_strvec *argv, struct tn_err *err);

#endif
