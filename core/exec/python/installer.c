#include "exec/python/installer.h"

#include "base/text.h"
#include "exec/lock.h"
#include "exec/process.h"
#include "exec/python/environment.h"

enum { MAX_DETAIL_BYTES = 100 };

struct installer_output {
    struct tn_host *host;
    char *task;
    struct tn_buf line; /* so far */
};

/* An installer's latest line is the best word on how far it is. */
static void show_output(void *context, const char *bytes, size_t len)
{
    struct installer_output *output = context;
    for (size_t i = 0; i < len; i++) {
        if (bytes[i] != '\n' && bytes[i] != '\r') {
            if (output->line.len < MAX_DETAIL_BYTES)
                tn_buf_putc(&output->line, bytes[i]);
            continue;
        }
        const char *line = tn_skip_space(tn_buf_str(&output->line));
        if (strpbrk(line, "aeiou"))
            tn_host_progress(output->host, output->task, 0, 0, line);
        tn_buf_clear(&output->line);
    }
}

tn_rc tn_installer_run(const char *name, const char *step, struct tn_strvec *argv,
                       struct tn_host *host, struct tn_err *err)
{
    tn_host_inform(host, "%s: %s", name, step);
    struct installer_output output = {host, tn_format("making %s", name)};
    struct tn_strvec env = {0};
    /* Or pip would take the user's own packages for installed ones. */
    tn_strvec_push_all(&env, "PYTHONNOUSERSITE=1", "PYTHONPATH=", "PIP_USER=0",
                       "PYTHONUNBUFFERED=1", "NO_COLOR=1", NULL);
    struct tn_program program = {argv->items, "/", &env, .on_output = show_output,
                                 .context = &output};
    tn_rc rc = tn_program_check(&program, host, err);
    tn_strvec_release(&env);
    tn_strvec_release(argv);
    tn_buf_release(&output.line);
    free(output.task);
    return rc;
}

void tn_installer_push_pip(struct tn_strvec *argv, const char *python, bool unasked)
{
    tn_strvec_push_all(argv, python, "-m", "pip", "install", "--no-input",
                       "--disable-pip-version-check", NULL);
    if (unasked)
        tn_strvec_push_all(argv, "--retries=1", "--timeout=8", NULL);
}

/* The sandbox cannot write bytecode, so without the flag every import would compile again. */
void tn_installer_push_uv(struct tn_strvec *argv, const char *uv, const char *python)
{
    tn_strvec_push_all(argv, uv, "pip", "install", "--compile-bytecode", "--python", python, NULL);
}

tn_rc tn_installer_lock(const char *name, struct tn_host *host, int *lock, struct tn_err *err)
{
    char *folder = tn_env_folder();
    char *path = tn_format("%s/.%s.lock", folder, name);
    tn_rc rc = tn_lock_take(path, TN_LOCK_EXCLUSIVE, 0, host, lock, err);
    if (rc == TN_ETIMEOUT) {
        tn_host_inform(host, "%s: waiting for another tenon that is making it", name);
        rc = tn_lock_take(path, TN_LOCK_EXCLUSIVE, -1, host, lock, err);
    }
    free(path);
    free(folder);
    return rc;
}
