/* The findings of differential testing, and the user's marks on them. The caller frees every
 * cJSON result. A *summary* is the part of a finding that lists show. */
#ifndef TN_STORE_FINDINGS_H
#define TN_STORE_FINDINGS_H

#include "store/db.h"

/* NULL and false keep all. Strings are borrowed. */
struct tn_finding_filter {
    const char *library;
    const char *verdict; /* or "bug", for defects and crashes */
    const char *severity;
    const char *text; /* a part of the id, API, key, dtype, mode, verdict or cause, in any case */
    bool strict;
    bool undismissed;
    size_t offset;
    size_t limit; /* 0 for none */
};

/* Keeps the one that is there if it is of the same version and no less serious. *number is that
 * of a bug that was stored, which never changes, and otherwise 0. */
tn_rc tn_store_finding_put(struct tn_db *db, const cJSON *finding, bool is_bug, int64_t *number,
                           struct tn_err *err);

/* Summaries with their marks, the most serious first. *total ignores offset and limit. */
tn_rc tn_store_findings_list(struct tn_db *db, const struct tn_finding_filter *filter,
                             cJSON **summaries, int64_t *total, struct tn_err *err);
tn_rc tn_store_findings_libraries(struct tn_db *db, struct tn_strvec *names, struct tn_err *err);
/* Up to two whole findings whose id starts with `name`, or the bug with that number. */
tn_rc tn_store_findings_named(struct tn_db *db, const char *name, int64_t number, cJSON **findings,
                              struct tn_err *err);

/* A NULL mark takes it away; a NULL note leaves the old one. */
tn_rc tn_store_finding_mark(struct tn_db *db, const char *id, const char *mark, const char *note,
                            struct tn_err *err);
tn_rc tn_store_finding_replayed(struct tn_db *db, const char *id, const char *outcome,
                                struct tn_err *err);
/* Sets mark, note and replay in a finding, where the database has them. */
tn_rc tn_store_finding_add_marks(struct tn_db *db, cJSON *finding, struct tn_err *err);

#endif
