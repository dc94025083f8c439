/* Growable arrays in an arena. A zeroed list is empty. */
#pragma once

#include "base/arena.h"

#define LIST(T)                                                                                                        \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        int count, capacity;                                                                                           \
    }

/* The item is evaluated first, so it may itself push to the list. */
#define PUSH(arena, list, ...)                                                                                         \
    do {                                                                                                               \
        __typeof__(*(list).items) pushed_item = __VA_ARGS__;                                                           \
        (list).items = list_make_room(arena, (list).items, (list).count, &(list).capacity, sizeof pushed_item);        \
        (list).items[(list).count++] = pushed_item;                                                                    \
    } while (0)

/* `EACH (item, list)` declares `item` as a pointer to each element in turn. The list must not grow meanwhile. */
#define EACH(item, list)                                                                                               \
    for (__typeof__((list).items + 0) item = (list).items; item && item != (list).items + (list).count; item++)

#define LAST(list) ((list).items[(list).count - 1])

typedef LIST(const char *) StringList;

void *list_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_bytes);
