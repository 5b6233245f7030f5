/* Hash tables. {0} is an empty one. */
#ifndef TN_BASE_MAP_H
#define TN_BASE_MAP_H

#include "base/mem.h"

/* Strings to pointers. It copies keys and borrows values. entries[0..len) is in the order of
 * insertion, so that walking a map gives the same result on every run. */
struct tn_map {
    struct tn_map_entry {
        char *key;
        void *value;
        uint64_t hash;
    } * entries;
    size_t len;
    size_t cap;
    uint32_t *slots;
    size_t slot_count;
};

void *tn_map_get(const struct tn_map *map, const char *key); /* NULL when absent */
bool tn_map_has(const struct tn_map *map, const char *key);
void *tn_map_put(struct tn_map *map, const char *key, void *value);  /* returns the old value */
void tn_map_release(struct tn_map *map, void (*free_value)(void *)); /* free_value may be NULL */

/* A set of 64-bit numbers; items[0..len) is in the order of insertion. */
struct tn_set {
    uint64_t *items;
    size_t len;
    size_t cap;
    uint32_t *slots;
    size_t slot_count;
};

bool tn_set_add(struct tn_set *set, uint64_t item); /* false if it was there */
bool tn_set_has(const struct tn_set *set, uint64_t item);
size_t tn_set_index(const struct tn_set *set, uint64_t item); /* SIZE_MAX when absent */
void tn_set_release(struct tn_set *set);

#endif
