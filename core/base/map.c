/* Both tables keep their items in an array and probe linearly through `slots`, each of which
 * holds an item's index plus one, or 0 when free. */
#include "base/map.h"

#include "base/hash.h"
#include "base/vec.h"

/* Keeps the slots at most half full. True if they were replaced and must be filled again. */
static bool grow_slots(uint32_t **slots, size_t *slot_count, size_t len)
{
    if (len * 2 < *slot_count)
        return false;
    TN_ASSERT(len < UINT32_MAX / 4);
    free(*slots);
    *slot_count = *slot_count ? *slot_count * 2 : 16;
    *slots = tn_alloc(*slot_count, sizeof(**slots));
    return true;
}

static uint32_t *map_slot(const struct tn_map *map, const char *key, uint64_t hash)
{
    for (uint64_t probe = hash;; probe++) {
        uint32_t *slot = &map->slots[probe & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct tn_map_entry *entry = &map->entries[*slot - 1];
        if (entry->hash == hash && strcmp(entry->key, key) == 0)
            return slot;
    }
}

static const struct tn_map_entry *map_find(const struct tn_map *map, const char *key)
{
    uint32_t slot = map->len && key ? *map_slot(map, key, tn_hash_text(key)) : 0;
    return slot ? &map->entries[slot - 1] : NULL;
}

void *tn_map_get(const struct tn_map *map, const char *key)
{
    const struct tn_map_entry *entry = map_find(map, key);
    return entry ? entry->value : NULL;
}

bool tn_map_has(const struct tn_map *map, const char *key)
{
    return map_find(map, key) != NULL;
}

void *tn_map_put(struct tn_map *map, const char *key, void *value)
{
    if (grow_slots(&map->slots, &map->slot_count, map->len))
        for (size_t i = 0; i < map->len; i++)
            *map_slot(map, map->entries[i].key, map->entries[i].hash) = (uint32_t)i + 1;

    uint64_t hash = tn_hash_text(key);
    uint32_t *slot = map_slot(map, key, hash);
    if (!*slot) {
        map->entries = tn_vec_grow(map->entries, &map->cap, map->len, sizeof(*map->entries));
        map->entries[map->len++] = (struct tn_map_entry){.key = tn_strdup(key), .hash = hash};
        *slot = (uint32_t)map->len;
    }
    void *old = map->entries[*slot - 1].value;
    map->entries[*slot - 1].value = value;
    return old;
}

void tn_map_release(struct tn_map *map, void (*free_value)(void *))
{
    for (size_t i = 0; i < map->len; i++) {
        free(map->entries[i].key);
        if (free_value)
            free_value(map->entries[i].value);
    }
    free(map->entries);
    free(map->slots);
    *map = (struct tn_map){0};
}

static uint32_t *set_slot(const struct tn_set *set, uint64_t item)
{
    for (uint64_t probe = tn_hash_mix(item, 0);; probe++) {
        uint32_t *slot = &set->slots[probe & (set->slot_count - 1)];
        if (!*slot || set->items[*slot - 1] == item)
            return slot;
    }
}

bool tn_set_add(struct tn_set *set, uint64_t item)
{
    if (grow_slots(&set->slots, &set->slot_count, set->len))
        for (size_t i = 0; i < set->len; i++)
            *set_slot(set, set->items[i]) = (uint32_t)i + 1;

    uint32_t *slot = set_slot(set, item);
    if (*slot)
        return false;
    TN_PUSH(set, item);
    *slot = (uint32_t)set->len;
    return true;
}

size_t tn_set_index(const struct tn_set *set, uint64_t item)
{
    uint32_t slot = set->len ? *set_slot(set, item) : 0;
    return slot ? slot - 1 : SIZE_MAX;
}

bool tn_set_has(const struct tn_set *set, uint64_t item)
{
    return tn_set_index(set, item) != SIZE_MAX;
}

void tn_set_release(struct tn_set *set)
{
    free(set->items);
    free(set->slots);
    *set = (struct tn_set){0};
}
