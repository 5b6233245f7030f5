/* The first thing that a caller would see differently in two runs of a case that both returned. */
#ifndef TN_COMPARE_DIFFERENCE_H
#define TN_COMPARE_DIFFERENCE_H

#include "base/json.h"

enum { TN_NUDGES = 6, TN_MOST_REPEATS = 20 };
/* The runs, by their places. Any but the first two may be NULL: they excuse differences. */
enum {
    TN_RUN_OLD,
    TN_RUN_NEW,
    TN_RUN_WIDE,                                  /* the old side, with 64 bits */
    TN_RUN_NUDGED,                                /* old and new in turn */
    TN_RUN_AGAIN = TN_RUN_NUDGED + 2 * TN_NUDGES, /* the old side in other surroundings */
    TN_RUNS = TN_RUN_AGAIN + TN_MOST_REPEATS,
};
struct tn_records_of {
    const cJSON *at[TN_RUNS];
    size_t repeats;
};

/* {0} is none. It owns its members. */
struct tn_difference {
    char *seen;  /* the key in `seen` that holds it; NULL if the two ended differently */
    char *where; /* an expression for the part that is shown */
    char *old;   /* literals, or words */
    char *new;
    char *check;        /* lines of Python that raise unless it is as on the old side */
    char *accuracy;     /* how far each is from the run with 64 bits; or NULL */
    bool old_overflows; /* on small integers */
    bool unsteady;      /* something was passed over, since the old side does not repeat it */
};
void tn_difference_release(struct tn_difference *difference);

/* Against a reference, what that has no answer for is passed over. */
bool tn_difference_find(const struct tn_records_of *records, bool is_reference,
                        struct tn_difference *out);
/* For a call that returned, where the other side's did not: the value if it is short, else its
 * type. `value` may be NULL. The caller frees. */
char *tn_describe_returned(const cJSON *value);

#endif
