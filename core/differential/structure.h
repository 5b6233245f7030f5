/* Turns arrays of random numbers into the symmetric, sorted or other kinds that operations need. */
#ifndef TN_DIFFERENTIAL_STRUCTURE_H
#define TN_DIFFERENTIAL_STRUCTURE_H

#include "oracle/operation.h"

/* In place, along the last axis or two. Matrices come out well conditioned. */
void tn_impose_structure(struct tn_array *array, enum tn_structure structure);

#endif
