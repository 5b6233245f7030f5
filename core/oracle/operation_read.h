/* One entry of an operations file, for the catalogue. */
#ifndef TN_ORACLE_OPERATION_READ_H
#define TN_ORACLE_OPERATION_READ_H

#include "oracle/operation.h"

/* Fills a zeroed operation, which borrows from both nodes. `defaults` (or NULL) has the keys that
 * the entry leaves out. Release the operation whatever this returns. */
tn_rc tn_operation_read(struct tn_operation *operation, const struct tn_yaml *entry,
                        const struct tn_yaml *defaults, struct tn_err *err);
void tn_operation_release(struct tn_operation *operation);

#endif
