/* A suite's place in the project, and what tenon left there before. A file that tenon did not write
 * is never replaced. A delivered file ends with a stamp, so this needs no workspace and works in
 * any clone. */
#ifndef TN_SUITE_TEXT_DELIVER_H
#define TN_SUITE_TEXT_DELIVER_H

#include "suite/text/stamp.h"
#include "target/target.h"

struct tn_delivery {
    char *path;              /* target->test_file, or a name beside it; NULL for stdout */
    char *beside_reason;     /* a sentence, when it is beside; else NULL */
    char *existing;          /* the bytes of tenon's earlier file at path, or NULL */
    struct tn_blocks blocks; /* of that file, with LF and less its stamp */
    struct tn_stamp stamp;   /* its subject is set even if there is no file */
};

/* Changes nothing. Fills out, which must be empty, only on TN_OK. */
tn_rc tn_delivery_find(const struct tn_target *target, struct tn_delivery *out, struct tn_err *err);
/* The file for that suite, with the line ends and the byte order mark of the earlier one. The
 * caller frees. */
char *tn_delivery_text(const struct tn_delivery *delivery, const struct tn_blocks *suite,
                       const struct tn_stamp *stamp);
/* Atomic. TN_EINPUT, with nothing written, if the file changed since it was found. */
tn_rc tn_delivery_write(const struct tn_delivery *delivery, const char *text, struct tn_err *err);
void tn_delivery_release(struct tn_delivery *delivery);

#endif
