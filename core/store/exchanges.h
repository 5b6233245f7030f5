/* The record of what was asked of a model and what it answered. */
#ifndef TN_STORE_EXCHANGES_H
#define TN_STORE_EXCHANGES_H

#include "store/db.h"

/* The columns of schema/1/exchanges.sql. All members are borrowed. */
struct tn_exchange {
    const char *owner;
    const char *stage;
    const char *slot;
    const char *digest;
    int turn;
    bool answered;
    int64_t replay_of; /* or 0 */
    const char *model;
    int64_t input_tokens;
    int64_t output_tokens;
    bool estimated;
    bool priced;
    double cost;
    double seconds;
    const char *error;
    const cJSON *reply;
    const char *request;
};

tn_rc tn_exchanges_add(struct tn_db *db, const struct tn_exchange *exchange, struct tn_err *err);

/* The answer that `wanted`'s owner has for its slot, turn and digest: {id, model, reply,
 * input_tokens, output_tokens, estimated}, or NULL. The caller frees each result here. */
tn_rc tn_exchanges_find(struct tn_db *db, const struct tn_exchange *wanted, cJSON **row,
                        struct tn_err *err);
/* The same with any digest: the first that `replayer` has not yet copied. */
tn_rc tn_exchanges_find_unreplayed(struct tn_db *db, const struct tn_exchange *wanted,
                                   const char *replayer, cJSON **row, struct tn_err *err);

/* Oldest first, with the request and the reply: a few at a time, since they are large. */
tn_rc tn_exchanges_list(struct tn_db *db, const char *owner, int64_t skip, cJSON **rows,
                        struct tn_err *err);

/* {tokens, cost (null without prices), stages: [{stage, calls, input_tokens, output_tokens,
 * cost}]}, the stages in the order of their first call. */
tn_rc tn_exchanges_usage(struct tn_db *db, const char *owner, cJSON **out, struct tn_err *err);

#endif
