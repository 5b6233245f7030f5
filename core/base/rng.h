/* A seeded random stream (SplitMix64) that is the same on every machine. {seed} starts one. */
#ifndef TN_BASE_RNG_H
#define TN_BASE_RNG_H

#include "base/mem.h"

struct tn_rng {
    uint64_t state;
};

uint64_t tn_rng_next(struct tn_rng *rng);
size_t tn_rng_below(struct tn_rng *rng, size_t bound);                 /* [0, bound); 0 for 0 */
int64_t tn_rng_between(struct tn_rng *rng, int64_t low, int64_t high); /* [low, high] */
double tn_rng_unit(struct tn_rng *rng);                                /* [0, 1) */
double tn_rng_normal(struct tn_rng *rng);
bool tn_rng_chance(struct tn_rng *rng, double probability);
void tn_rng_shuffle(struct tn_rng *rng, void *items, size_t count, size_t size);

#endif
