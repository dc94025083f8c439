#include "base/list.h"

#include <string.h>

void *list_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity) return items;
    *capacity = count < 4 ? 4 : 2 * count;
    void *larger = arena_alloc(arena, (size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
