#include "exec/python/lend.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "exec/interpreter.h"
#include "exec/python/environment.h"
#include "exec/python/installer.h"

#include <stdio.h>
#include <unistd.h>

struct loan {
    const struct tn_yaml *entry;
    const char *version; /* of Python */
    char *name;          /* "pytest-py3.12" */
    char *packages;      /* the folder, once it is whole */
    char *unfinished;
    struct tn_host *host;
};

static tn_rc install(const struct loan *loan, struct tn_strvec *argv, struct tn_err *err)
{
    tn_strvec_push_all(argv, "--target", loan->unfinished, "--python-version", loan->version,
                       "--only-binary", ":all:", NULL);
    tn_yaml_strings(loan->entry, "pip", argv, err);
    if (tn_equal(loan->version, "3.9") || tn_equal(loan->version, "3.10"))
        tn_yaml_strings(loan->entry, "before_3_11", argv, err);
    tn_fs_remove_tree(loan->unfinished, &(struct tn_err){0});
    return tn_installer_run(loan->name,
                            "fetching it into tenon's cache, as the interpreter lacks it", argv,
                            loan->host, err);
}

static tn_rc fetch(const struct loan *loan, struct tn_err *err)
{
    char *python = NULL;
    TN_TRY(tn_env_create(TN_TOOL_ENVIRONMENT, NULL, loan->host, &python, err));
    char *uv = tn_path_find_program("uv");
    struct tn_strvec argv = {0};
    tn_rc rc = TN_EENV;
    if (uv) {
        tn_installer_push_uv(&argv, uv, python);
        rc = install(loan, &argv, err);
    }
    if (rc == TN_EENV) {
        tn_installer_push_pip(&argv, python, true);
        rc = install(loan, &argv, err);
    }
    if (rc == TN_OK && rename(loan->unfinished, loan->packages) != 0)
        rc = tn_fail_errno(err, TN_EIO, "cannot make %s", loan->packages);
    free(uv);
    free(python);
    return rc;
}

static tn_rc fetch_once(const struct loan *loan, struct tn_err *err)
{
    if (tn_fs_is_dir(loan->packages))
        return TN_OK;
    int lock;
    TN_TRY(tn_installer_lock(loan->name, loan->host, &lock, err));
    tn_rc rc = tn_fs_is_dir(loan->packages) ? TN_OK : fetch(loan, err);
    close(lock);
    return rc;
}

static tn_rc lend_entry(struct tn_sandbox_spec *spec, const struct tn_yaml *entry,
                        const char *version, struct tn_host *host, struct tn_err *err)
{
    char *folder = tn_env_folder();
    struct loan loan = {entry, version, tn_format("%s-py%s", entry->key, version), .host = host};
    loan.packages = tn_format("%s/.lent/%s/site-packages", folder, loan.name);
    loan.unfinished = tn_format("%s/.lent/%s/unfinished", folder, loan.name);
    tn_rc rc = fetch_once(&loan, err);
    if (rc == TN_OK) {
        tn_strvec_push(&spec->read_paths, loan.packages);
        tn_strvec_pushf(&spec->env, "TENON_LENT=%s", loan.packages);
    } else if (rc != TN_ECANCEL) {
        tn_host_warn(host, "cannot fetch %s: %s\n%s", entry->key, err->text, err->hint);
    }
    free(loan.unfinished);
    free(loan.packages);
    free(loan.name);
    free(folder);
    return rc == TN_ECANCEL ? rc : TN_OK;
}

tn_rc tn_lend(struct tn_sandbox_spec *spec, const char *name, struct tn_host *host,
              struct tn_err *err)
{
    struct tn_yaml *entries;
    TN_TRY(tn_yaml_load_embedded("data/lent.yaml", &entries, err));
    const struct tn_yaml *entry = tn_yaml_get(entries, name);
    bool lacks = false;
    TN_YAML_EACH (module, tn_yaml_get(entry, "serves"))
        lacks = lacks || !tn_env_has_module(spec->python, module->text);
    char *version = lacks ? tn_interpreter_version(spec->python) : NULL;
    if (version) /* python3.13t and python3.12-dbg take the packages of their number */
        version[strspn(version, "0123456789.")] = '\0';
    tn_rc rc = version ? lend_entry(spec, entry, version, host, err) : TN_OK;
    free(version);
    tn_yaml_free(entries);
    return rc;
}
