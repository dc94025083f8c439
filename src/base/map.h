/* Hash maps in an arena, keyed by address or by string (one map uses one kind). A zeroed map is empty.
 * There is no iteration, because its order would leak addresses into the output. */
#pragma once

#include "base/arena.h"

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* A missing key gives NULL; putting NULL removes a key. */
void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, const void *value);
/* The key is not copied. */
void *map_get_string(const Map *map, const char *key);
void map_put_string(Arena *arena, Map *map, const char *key, const void *value);
