/* Puts a suite into the project. A file that tenon did not write is never replaced, and the
 * user's edits to one that it did write are kept. A delivered file ends with a stamp, a comment
 * that fingerprints each block, so this needs no workspace and works in any clone. */
#ifndef TN_SUITE_TEXT_DELIVER_H
#define TN_SUITE_TEXT_DELIVER_H

#include "suite/text/blocks.h"
#include "target/target.h"

struct tn_delivery {
    char *path;            /* target->test_file, or a name beside it */
    char *beside_reason;   /* a sentence, when it is beside; else NULL */
    char *existing;        /* tenon's earlier file at path, or NULL */
    char *text;            /* to write: the suite, the user's edits, the stamp */
    struct tn_strvec kept; /* the user's blocks in `text`, by id; else "text outside blocks" */
};

/* Works out what would be written where; changes nothing. `by_user` lists the blocks of `suite`
 * that the user edited during the run, so that later runs keep them too; it may be NULL.
 * When out->kept is not empty, run out->text before writing it.
 * Fills out, which must be empty, only on TN_OK. */
tn_rc tn_delivery_prepare(const struct tn_target *target, const char *suite,
                          const struct tn_strvec *by_user, struct tn_delivery *out,
                          struct tn_err *err);
/* Atomic. TN_EINPUT, with nothing written, if the file changed since it was prepared. */
tn_rc tn_delivery_write(const struct tn_delivery *delivery, struct tn_err *err);
void tn_delivery_release(struct tn_delivery *delivery);

#endif
