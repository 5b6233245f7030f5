/* A group of two callables that the user names, whatever their names are. */
#ifndef TN_DIFFERENTIAL_MATCH_PAIR_H
#define TN_DIFFERENTIAL_MATCH_PAIR_H

#include "differential/diff_context.h"

struct tn_pair_options {
    const char *apis[2];   /* dotted paths, each perhaps after "LIBRARY:" */
    const char *operation; /* NULL: the one that either name stands for, else a stand-in */
    const char *like;      /* the library whose arrays an unknown package takes; NULL to find out */
};

/* Starts what it needs. TN_EINPUT when no inputs are found that both take. Sets *out, which the
 * caller frees, only on TN_OK. */
tn_rc tn_pair(struct tn_diff_context *diff, const struct tn_pair_options *options,
              struct tn_group **out, struct tn_err *err);

#endif
