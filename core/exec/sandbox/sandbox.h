/* Containment for code under test (docs/sandbox.md): no network, no secrets, nothing writable
 * but a scratch folder, limits on memory, processes, disk and output, and nothing left running. */
#ifndef TN_EXEC_SANDBOX_SANDBOX_H
#define TN_EXEC_SANDBOX_SANDBOX_H

#include "config/config.h"
#include "exec/process.h"

enum tn_containment { TN_CONTAIN_NONE, TN_CONTAIN_LANDLOCK, TN_CONTAIN_BUBBLEWRAP };

const char *tn_containment_name(enum tn_containment level); /* "none", "landlock", "bubblewrap" */
/* The best level that the settings allow and this machine gives. TN_EENV if there is none, unless
 * the user has asked for none. */
tn_rc tn_containment_choose(const struct tn_config *config, enum tn_containment *out,
                            struct tn_err *err);

/* Tries a level round a trivial program. The error says why it does not work here. */
tn_rc tn_containment_probe(enum tn_containment level, struct tn_err *err);

/* data/sandbox.yaml. The caller frees it with tn_yaml_free. */
struct tn_yaml *tn_sandbox_data(void);

/* 0 stands for no limit. */
struct tn_limits {
    uint64_t memory_bytes; /* resident, for each worker with what it starts */
    uint64_t disk_bytes;   /* all that is in the scratch folder */
    uint64_t output_bytes; /* for each request, or between its records if they renew it */
    size_t processes;      /* for each worker */
};

/* What a sandbox may see. It owns its members: push more onto the lists before starting.
 * Paths are absolute, and the same inside as outside. One that does not exist is ignored. */
struct tn_sandbox_spec {
    enum tn_containment level;
    struct tn_limits limits;
    char *python;
    struct tn_strvec import_paths; /* readable, and first on a worker's sys.path */
    struct tn_strvec read_paths;
    struct tn_strvec write_paths; /* beside the scratch folder */
    struct tn_strvec hidden;      /* files and folders, even inside a readable one */
    struct tn_strvec env;         /* NAME=VALUE; a later one wins */
    struct tn_strvec passed;      /* the names in sandbox.env */
    struct tn_strvec masked;      /* pieces of their values (exec/sandbox/mask.h) */
    bool devices;                 /* GPUs */
};

/* Makes the project and all that the interpreter needs readable, hides the secret files, and sets
 * one thread per library and PYTHONHASHSEED=0. Release the spec whatever this returns. */
tn_rc tn_sandbox_spec_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                           const char *python, struct tn_err *err);
/* Makes a file or folder of the code under test readable, less the secrets in it, even if it is or
 * lies in a dot folder. What sandbox.hide names stays hidden. */
void tn_sandbox_spec_show(struct tn_sandbox_spec *spec, const struct tn_config *config,
                          const char *path);
/* Passes on the variables whose names match a list of patterns, but never an API key. */
void tn_sandbox_spec_pass(struct tn_sandbox_spec *spec, const struct tn_yaml *patterns);
bool tn_machine_has_gpu(void);
/* Judges by the top-level names that a module imports, and by its text. */
bool tn_sandbox_code_uses_gpu(const struct tn_strvec *imports, const char *source);
/* Sets `devices`, if the machine has a GPU and sandbox.gpu allows it. */
void tn_sandbox_spec_open_gpu(struct tn_sandbox_spec *spec, const struct tn_config *config);
/* Warns of the entries of sandbox.hide and sandbox.env that have no effect. */
void tn_sandbox_report_settings(const struct tn_config *config, struct tn_host *host);
void tn_sandbox_spec_copy(struct tn_sandbox_spec *copy, const struct tn_sandbox_spec *spec);
void tn_sandbox_spec_release(struct tn_sandbox_spec *spec);

/* As tn_program_run, contained: for a cold `python -m pytest`, or a repro script. The default cwd
 * is a new scratch folder; the interpreter's folder is first on PATH; import_paths are readable
 * but not on PYTHONPATH. TN_ELIMIT when the program passes a limit. */
tn_rc tn_sandbox_run(const struct tn_sandbox_spec *spec, const struct tn_program *program,
                     struct tn_host *host, struct tn_exit_status *status, struct tn_err *err);

/* Whether `sandbox.env` hands any variable to the code under test. */
bool tn_sandbox_passes_variables(const struct tn_config *config);

#endif
