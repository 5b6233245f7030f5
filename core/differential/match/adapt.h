/* Works out the ways in which an API might be called so as to do an operation. */
#ifndef TN_DIFFERENTIAL_MATCH_ADAPT_H
#define TN_DIFFERENTIAL_MATCH_ADAPT_H

#include "differential/call.h"
#include "differential/rules.h"

struct tn_adaptation {
    TN_VEC(struct tn_adapter) ways; /* the likeliest first; running them settles it */
    char *obstacle;                 /* why there is none */
    double roles;                   /* 0 to 1: how well its parameters answer to the operation's */
    bool named;                     /* an adapter names this API */
};

/* The caller releases *out. */
void tn_adapt(const struct tn_rules *rules, const struct tn_operation *operation,
              const struct tn_api *api, struct tn_adaptation *out);
void tn_adaptation_release(struct tn_adaptation *adaptation);

#endif
