/* Findings, and the user's marks on them. The caller frees every
 * cJSON result. A *summary* is the part of a finding that lists show. */
#ifndef TN_STORE_FINDINGS_H
#define TN_STORE_FINDINGS_H

#include "store/db.h"

/* NULL and false keep all. Strings are borrowed. */
struct tn_finding_filter {
    const char *kind;
    const char *library;
    const char *verdict; /* or "bug" or "reported" (findings/finding.h) */
    const char *severity;
    const char *text; /* a part of the id, API, law, key, dtype, mode, verdict or cause */
    const char *key;  /* a group's, whole; in place of `text` */
    bool strict;
    bool undismissed;
    size_t offset;
    size_t limit; /* 0 for none */
};

/* Replaces the one that is there, unless that is of the same version of a library and no less
 * serious. *number is that of a `numbered` one that was stored, which never changes, and otherwise
 * 0. */
tn_rc tn_store_finding_put(struct tn_db *db, const cJSON *finding, bool numbered, int64_t *number,
                           struct tn_err *err);
tn_rc tn_store_finding_exists(struct tn_db *db, const char *id, bool *exists, struct tn_err *err);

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
/* Keeps the `status` and `replayed_with` of a replay's outcome; NULL forgets them. */
tn_rc tn_store_finding_replayed(struct tn_db *db, const char *id, const cJSON *outcome,
                                struct tn_err *err);
/* Sets mark, note, replay and replayed_with in a finding, where the database has them. */
tn_rc tn_store_finding_add_marks(struct tn_db *db, cJSON *finding, struct tn_err *err);

/* Sessions of format 1 whose suspected bugs are not findings yet, the oldest first. */
tn_rc tn_store_unread_sessions(struct tn_db *db, struct tn_strvec *ids, struct tn_err *err);
tn_rc tn_store_session_was_read(struct tn_db *db, const char *id, struct tn_err *err);

#endif
