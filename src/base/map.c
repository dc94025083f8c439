#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct MapSlot {
    const void *key, *value;
};

static size_t hash(const void *key, bool is_string) {
    uint64_t bits = is_string ? 0 : (uintptr_t)key;
    if (is_string)
        for (const unsigned char *c = key; *c; c++) bits = (bits ^ *c) * 0x100000001b3U;
    return (size_t)((bits * 0x9e3779b97f4a7c15U) >> 32);
}

static struct MapSlot *find(const Map *map, const void *key, bool is_string) {
    for (size_t at = hash(key, is_string);; at++) {
        struct MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || slot->key == key || (is_string && strcmp(slot->key, key) == 0)) return slot;
    }
}

static void grow(Arena *arena, Map *map, bool is_string) {
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = NEW_ARRAY(arena, struct MapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key) *find(map, old.slots[i].key, is_string) = old.slots[i];
}

static void put(Arena *arena, Map *map, const void *key, const void *value, bool is_string) {
    if (2 * map->count >= map->capacity) grow(arena, map, is_string);
    struct MapSlot *slot = find(map, key, is_string);
    map->count += !slot->key;
    *slot = (struct MapSlot){key, value};
}

void *map_get(const Map *map, const void *key) {
    return map->count ? (void *)find(map, key, false)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value) {
    put(arena, map, key, value, false);
}

void *map_get_string(const Map *map, const char *key) {
    return map->count ? (void *)find(map, key, true)->value : NULL;
}

void map_put_string(Arena *arena, Map *map, const char *key, const void *value) {
    put(arena, map, key, value, true);
}
