#include "base/sample.h"

#include "base/hash.h"
#include "base/vec.h"

struct ticket {
    size_t index;
    int group;
    uint64_t lot; /* multiples of the golden ratio, sorted, spread evenly over the indices */
    double turn;
};

static int by_lot(const struct ticket *a, const struct ticket *b)
{
    return (a->lot > b->lot) - (a->lot < b->lot);
}

static int by_group(const void *first, const void *second)
{
    const struct ticket *a = first, *b = second;
    return a->group == b->group ? by_lot(a, b) : (a->group > b->group) - (a->group < b->group);
}

static int by_turn(const void *first, const void *second)
{
    const struct ticket *a = first, *b = second;
    int order = (a->turn > b->turn) - (a->turn < b->turn);
    return order ? order : by_lot(a, b);
}

size_t *tn_fair_order(const int *groups, size_t count)
{
    struct ticket *tickets = tn_alloc(count, sizeof *tickets);
    for (size_t i = 0; i < count; i++)
        tickets[i] = (struct ticket){i, groups[i], (i + 1) * TN_GOLDEN_RATIO_64};
    tn_sort(tickets, count, sizeof *tickets, by_group);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && tickets[end].group == tickets[start].group)
            end++;
        for (size_t i = start; i < end; i++)
            tickets[i].turn = (double)(i - start) / (double)(end - start);
        /* Among the first of each, no group's size or place gives it the lead. */
        tickets[start].lot = tn_hash_scramble((uint64_t)tickets[start].group + 1);
    }
    tn_sort(tickets, count, sizeof *tickets, by_turn);
    size_t *order = tn_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = tickets[i].index;
    free(tickets);
    return order;
}
