/* A target, imported into a warm worker. Every other op on it runs in a fork of that worker,
 * where Python finds it as `tenon_worker.subject.current()`: .module, .path, .source, .tree. */
#ifndef TN_SUITE_RUN_SUBJECT_H
#define TN_SUITE_RUN_SUBJECT_H

#include "exec/python/worker.h"
#include "suite/run/coverage.h"
#include "target/target.h"

struct tn_subject;

/* Chooses the interpreter and the sandbox from the settings, and starts nothing yet. Borrows all
 * its arguments for life. With a pool (or NULL), libraries stay imported for the next subject.
 * Sets *out only on TN_OK. */
tn_rc tn_subject_new(struct tn_target *target, const struct tn_config *config, struct tn_host *host,
                     struct tn_worker_pool *pool, struct tn_subject **out, struct tn_err *err);
void tn_subject_free(struct tn_subject *subject);

/* Lets its sandbox read one more folder, less the copies there of what is hidden below `original`.
 * Call it before any worker is started. */
void tn_subject_show_copy(struct tn_subject *subject, const char *copy, const char *original);
/* Likewise, fits the sandbox to one more source file that is to run in it. */
void tn_subject_show_source(struct tn_subject *subject, const char *path);
/* A worker like the one that the target is loaded into, with its libraries but not the target. */
tn_rc tn_subject_start_twin(const struct tn_subject *subject, struct tn_worker **out,
                            struct tn_err *err);

/* Imports the target, with stdin closed and a deadline, and checks that the file loaded is the one
 * meant. Completes the target's module, focus, source_file and paths.
 * TN_EINPUT: no such module or name. TN_EENV: the import failed, exited or hung; names the line. */
tn_rc tn_subject_load(struct tn_subject *subject, struct tn_err *err);

const struct tn_target *tn_subject_target(const struct tn_subject *subject);
const struct tn_config *tn_subject_config(const struct tn_subject *subject);
struct tn_host *tn_subject_host(const struct tn_subject *subject);
const struct tn_sandbox_spec *tn_subject_spec(const struct tn_subject *subject); /* python, level */

/* The rest need a loaded subject, which owns what they give. */

/* The parent that holds the import. Run code in its forks alone, and free them first. */
struct tn_worker *tn_subject_worker(const struct tn_subject *subject);
const char *tn_subject_source(const struct tn_subject *subject); /* decoded: UTF-8 with LF */
/* The files of the project that importing it loaded, by their absolute paths. */
const struct tn_strvec *tn_subject_project_files(const struct tn_subject *subject);
const struct tn_codemap *tn_subject_map(const struct tn_subject *subject);
const struct tn_coverage *tn_subject_import_coverage(const struct tn_subject *subject);
/* Whether it brings in a library that takes seconds to import. */
bool tn_subject_is_heavy(const struct tn_subject *subject);
bool tn_subject_uses_hashes(const struct tn_subject *subject); /* it makes sets, or calls hash() */

/* A worker in which nothing has run. With a pool, a heavy subject's has imported the libraries. */
tn_rc tn_subject_start_cold(struct tn_subject *subject, uint32_t hash_seed, struct tn_worker **out,
                            struct tn_err *err);
/* Whether the target is sure not to have been imported there yet. */
bool tn_subject_cold_sees_import(const struct tn_subject *subject);
/* With a core to spare, the cold process of that seed imports the large libraries meanwhile. */
enum { TN_COLD_HASH_SEED = 1 };
tn_rc tn_subject_prepare_cold(struct tn_subject *subject, struct tn_err *err);

/* A request for `op` with the fields that say which file is meant and how pytest is to be run in
 * its project. The caller frees. */
cJSON *tn_subject_request(const struct tn_subject *subject, const char *op);

#endif
