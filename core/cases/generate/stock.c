#include "cases/generate/stock.h"

enum { POOL_SIZE = 12, MAX_POOLED_WEIGHT = 160, MAX_HEARD = 64 };

struct tn_stock *tn_stock_new(const struct tn_facts *facts)
{
    struct tn_stock *stock = TN_NEW(struct tn_stock);
    size_t count = facts->callables.len + facts->foreign.len;
    stock->accepted = tn_alloc(count, sizeof *stock->accepted);
    stock->returns = tn_alloc(count, sizeof *stock->returns);
    stock->gives_values = tn_alloc(count, sizeof *stock->gives_values);
    return stock;
}

static void free_pool(void *pool)
{
    tn_cases_release(pool);
    free(pool);
}

void tn_stock_free(struct tn_stock *stock, const struct tn_facts *facts)
{
    for (size_t i = 0; i < facts->callables.len; i++)
        tn_entry_assign(&stock->accepted[i], NULL);
    tn_map_release(&stock->slots, tn_slot_free);
    tn_map_release(&stock->pools, free_pool);
    tn_strvec_release(&stock->heard);
    free(stock->accepted);
    free(stock->returns);
    free(stock->gives_values);
    free(stock);
}

const struct tn_case *tn_pool_draw(struct tn_search *search, const char *key)
{
    const struct tn_cases *pool = tn_map_get(&search->stock->pools, key);
    return pool && pool->len ? TN_PICK(search, pool) : NULL;
}

void tn_pool_add(struct tn_search *search, const char *key, const struct tn_case *test,
                 size_t count, const struct tn_node *value)
{
    struct tn_case *slice = tn_case_slice(test, count, value, false);
    if (tn_case_weight(slice) > MAX_POOLED_WEIGHT) {
        tn_case_free(slice);
        return;
    }
    struct tn_cases *pool = tn_map_get(&search->stock->pools, key);
    if (!pool)
        tn_map_put(&search->stock->pools, key, pool = TN_NEW(struct tn_cases));
    if (pool->len == POOL_SIZE) {
        /* Of two, the longer one goes, so that the pool does not grow ever more elaborate. */
        size_t a = TN_BELOW(search, POOL_SIZE);
        size_t b = TN_BELOW(search, POOL_SIZE);
        a = tn_case_weight(pool->items[a]) > tn_case_weight(pool->items[b]) ? a : b;
        tn_case_free(pool->items[a]);
        TN_REMOVE(pool, a);
    }
    TN_PUSH(pool, slice);
}

void tn_stock_hear(struct tn_search *search, const char *text)
{
    if (strlen(text) > 40 || strpbrk(text, "/~") || tn_strvec_has(&search->stock->heard, text))
        return;
    if (search->stock->heard.len < MAX_HEARD)
        tn_strvec_push(&search->stock->heard, text);
    else
        tn_set_string(&TN_PICK(search, &search->stock->heard), text);
}
