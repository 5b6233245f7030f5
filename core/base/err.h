/* Errors travel up in a struct that the caller owns, and are shown once, by a front end.
 * `text` names the cause and its subject; `hint` names the way out. */
#ifndef TN_BASE_ERR_H
#define TN_BASE_ERR_H

#include "base/mem.h"

typedef enum {
    TN_OK,
    TN_EINPUT,   /* bad usage, or a file or name that the user gave */
    TN_ELIMIT,   /* input past a stated limit */
    TN_EIO,      /* the file system or the database */
    TN_EENV,     /* an interpreter, an import, the sandbox */
    TN_EMODEL,   /* the model service */
    TN_EWORKER,  /* a worker died or broke its protocol */
    TN_ETIMEOUT, /* a deadline passed */
    TN_ECANCEL,  /* the user cancelled, or the front end went away */
} tn_rc;

enum tn_exit {
    TN_EXIT_DONE = 0,
    TN_EXIT_UNMET = 1, /* done, but no passing suite, a missed threshold or a live finding */
    TN_EXIT_USAGE = 2,
    TN_EXIT_ENVIRONMENT = 3,
    TN_EXIT_INTERRUPTED = 130,
};

struct tn_err {
    tn_rc rc;
    bool exhausted; /* the machine ran out of disk, memory, processes or descriptors */
    char text[1024];
    char hint[512];
    char environment[32]; /* one of tenon's that would mend it, once it is made; or "" */
};

/* Returns from the calling function if the call fails. For functions with nothing to release. */
#define TN_TRY(call)               \
    do {                           \
        tn_rc tn_try_rc_ = (call); \
        if (tn_try_rc_ != TN_OK)   \
            return tn_try_rc_;     \
    } while (0)

/* Both fill err, clear its hint and return rc. The second appends strerror(errno). */
tn_rc tn_fail(struct tn_err *err, tn_rc rc, const char *format, ...) TN_PRINTF(3, 4);
tn_rc tn_fail_errno(struct tn_err *err, tn_rc rc, const char *format, ...) TN_PRINTF(3, 4);

/* Both amend a filled err and return its rc. tn_err_wrap puts "context: " before the text. */
tn_rc tn_err_hint(struct tn_err *err, const char *format, ...) TN_PRINTF(2, 3);
void tn_err_offer_environment(struct tn_err *err, const char *name);
tn_rc tn_err_wrap(struct tn_err *err, const char *format, ...) TN_PRINTF(2, 3);

enum tn_exit tn_rc_exit_code(tn_rc rc);
const char *tn_rc_name(tn_rc rc);
tn_rc tn_rc_from_name(const char *name); /* TN_EIO for an unknown name */

#endif
