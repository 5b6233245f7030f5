#include "base/rng.h"

#include "base/hash.h"

#include <math.h>

uint64_t tn_rng_next(struct tn_rng *rng)
{
    rng->state += TN_GOLDEN_RATIO_64;
    return tn_hash_scramble(rng->state);
}

size_t tn_rng_below(struct tn_rng *rng, size_t bound)
{
    return bound ? (size_t)(tn_rng_next(rng) % bound) : 0;
}

int64_t tn_rng_between(struct tn_rng *rng, int64_t low, int64_t high)
{
    if (high <= low)
        return low;
    uint64_t span = (uint64_t)high - (uint64_t)low + 1, draw = tn_rng_next(rng);
    return (int64_t)((uint64_t)low + (span ? draw % span : draw));
}

double tn_rng_unit(struct tn_rng *rng)
{
    return (double)(tn_rng_next(rng) >> 11) * 0x1p-53;
}

double tn_rng_normal(struct tn_rng *rng)
{
    double radius = sqrt(-2 * log(1 - tn_rng_unit(rng)));
    return radius * cos(2 * M_PI * tn_rng_unit(rng));
}

bool tn_rng_chance(struct tn_rng *rng, double probability)
{
    return tn_rng_unit(rng) < probability;
}

void tn_rng_shuffle(struct tn_rng *rng, void *items, size_t count, size_t size)
{
    for (; count > 1; count--) {
        char *last = (char *)items + (count - 1) * size;
        char *chosen = (char *)items + tn_rng_below(rng, count) * size;
        for (size_t i = 0; i < size; i++) {
            char byte = last[i];
            last[i] = chosen[i];
            chosen[i] = byte;
        }
    }
}
