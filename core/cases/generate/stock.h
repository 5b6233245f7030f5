/* What new cases are made from: the slots, and what earlier cases have shown to work. */
#ifndef TN_CASES_GENERATE_STOCK_H
#define TN_CASES_GENERATE_STOCK_H

#include "cases/run/entry.h"

struct tn_stock {
    struct tn_map slots;            /* cases/model/slots.h */
    struct tn_map pools;            /* for tn_pool_add and tn_pool_draw */
    struct tn_strvec heard;         /* strings that comparisons and messages have shown */
    struct tn_entry **accepted;     /* for each callable: a case that ends with it, and passes */
    const struct tn_type **returns; /* for each callable: the last time */
    bool *gives_values;             /* likewise: it has given something other than None */
};

struct tn_stock *tn_stock_new(const struct tn_facts *facts);
void tn_stock_free(struct tn_stock *stock, const struct tn_facts *facts);

/* Keeps what the first `count` statements do towards a value. The key is a type's name, or "="
 * and a parameter's. */
void tn_pool_add(struct tn_search *search, const char *key, const struct tn_case *test,
                 size_t count, const struct tn_node *value);
const struct tn_case *tn_pool_draw(struct tn_search *search, const char *key); /* or NULL */
void tn_stock_hear(struct tn_search *search, const char *text);

#endif
