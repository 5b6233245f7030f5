/* One library's processes: a parent that has imported it and never computes, and a fork of that,
 * which runs the calls and is replaced when it dies. */
#ifndef TN_DIFFERENTIAL_LIBRARY_WORKER_H
#define TN_DIFFERENTIAL_LIBRARY_WORKER_H

#include "differential/call.h"
#include "differential/exchange.h"
#include "exec/python/worker.h"

struct tn_library_worker {
    const struct tn_library *library;
    char *python;
    char *version;   /* NULL until the library is imported */
    uint64_t source; /* a digest of its code, unless it is an installed package */
    struct tn_worker *parent;
    struct tn_worker *fork;
    struct tn_shared_memory *exchange;
    double base_memory; /* the fork's resident bytes after its first request; 0 before */
    double first_seconds[TN_MODE_COUNT]; /* of a mode's first request, which loads its code; or 0 */
};

/* Where and how a library's code runs, for repro scripts too. The caller frees *python, and
 * releases the spec whatever the call returns. */
tn_rc tn_library_worker_find_python(const struct tn_config *config,
                                    const struct tn_library *library, char **python,
                                    struct tn_err *err);
tn_rc tn_library_worker_spec_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                                  const struct tn_library *library, const char *python,
                                  struct tn_err *err);

/* Starts the interpreter and sends the import. Free the worker whatever this returns. */
tn_rc tn_library_worker_begin(struct tn_library_worker *worker, const struct tn_config *config,
                              struct tn_host *host, struct tn_err *err);
/* Takes the outcome of that import. */
tn_rc tn_library_worker_finish(struct tn_library_worker *worker, const struct tn_outcome *outcome,
                               struct tn_err *err);
/* Replaces a fork whose caches have grown large. */
void tn_library_worker_note_memory(struct tn_library_worker *worker, double resident_bytes);
void tn_library_worker_free(struct tn_library_worker *worker);

#endif
