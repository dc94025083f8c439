/* Memory for one compilation. The ownership rule of the whole compiler: everything lives in an arena and is
 * freed with it, so nothing else is ever freed. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    struct ArenaChunk *chunk;
} Arena;

/* Zeroed and aligned for any type. Exits with a message when memory runs out. */
void *arena_alloc(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void arena_free(Arena *arena);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
