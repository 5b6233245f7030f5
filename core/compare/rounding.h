/* Whether numbers differ by more than rounding explains (docs/compare.md has the rules). */
#ifndef TN_COMPARE_ROUNDING_H
#define TN_COMPARE_ROUNDING_H

#include "compare/difference.h"
#include "oracle/compare.h"

struct tn_rounding {
    enum tn_dtype coarsest; /* of the inputs */
    double scale;           /* their largest finite size */
    bool finite;
    bool narrow; /* some are integers of 8 or 16 bits, which overflow on any side */
    bool is_reference;
    bool is_gradient;
};
struct tn_rounding tn_rounding_for(const cJSON *inputs, bool is_reference);

/* The caller frees the strings, which are set only when rounding is exceeded. */
struct tn_gap {
    size_t index;
    char *old; /* that element, as a literal */
    char *new;
    char *accuracy;                /* or NULL */
    struct tn_tolerance tolerance; /* that was allowed */
    bool unsteady;
    bool old_overflows; /* on small integers */
};

/* `values` has numbers, as many on the old side as on the new. */
bool tn_rounding_exceeded(const struct tn_rounding *rounding, const struct tn_records_of *values,
                          struct tn_gap *gap);
/* Whether two texts differ only in the last digits of floats that are written out in full. */
bool tn_texts_agree(const char *a, const char *b);

#endif
