#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* AddressSanitizer sees an overrun only at the end of a chunk, so under it each allocation gets its own. */
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_BYTES = 0 };
#else
enum { CHUNK_BYTES = 1 << 16 };
#endif
/* An arena that has outgrown a few chunks goes on in huge pages, since faults would take a third of the time. */
enum { MOST_SMALL_CHUNKS = 8, HUGE_PAGE_BYTES = 2 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, size, position;
    bool is_mapped;
    alignas(max_align_t) char data[];
};

/* A whole number of huge pages, or NULL. */
static struct ArenaChunk *map_chunk(size_t *size) {
    size_t bytes = (sizeof(struct ArenaChunk) + *size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    char *start = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t skipped = -(uintptr_t)start % HUGE_PAGE_BYTES;
    munmap(start, skipped);
    munmap(start + skipped + bytes, HUGE_PAGE_BYTES - skipped);
    madvise(start + skipped, bytes, MADV_HUGEPAGE);
    *size = bytes - sizeof(struct ArenaChunk);
    return (struct ArenaChunk *)(start + skipped);
}

static void add_chunk(Arena *arena, size_t size) {
    size_t position = arena->chunk ? arena->chunk->position + 1 : 0;
    bool is_mapped = CHUNK_BYTES > 0 && position >= MOST_SMALL_CHUNKS;
    struct ArenaChunk *chunk = is_mapped ? map_chunk(&size) : calloc(1, sizeof *chunk + size);
    if (!chunk) {
        fputs("kgenc: error: out of memory\n", stderr);
        exit(1);
    }
    *chunk = (struct ArenaChunk){arena->chunk, 0, size, position, is_mapped};
    arena->chunk = chunk;
}

void *arena_alloc(Arena *arena, size_t bytes) {
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->chunk || arena->chunk->size - arena->chunk->used < bytes)
        add_chunk(arena, bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
    void *memory = arena->chunk->data + arena->chunk->used;
    arena->chunk->used += bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

/* Most formats only join strings, which vsnprintf is slow at. NULL for any other. */
static char *join_strings(Arena *arena, const char *format, va_list arguments) {
    for (const char *at = format; (at = strchr(at, '%')); at += 2)
        if (at[1] != 's') return NULL;
    va_list again;
    va_copy(again, arguments);
    size_t size = strlen(format) + 1;
    const char *string = "";
    for (const char *at = format; string && (at = strchr(at, '%')); at += 2)
        if ((string = va_arg(again, const char *))) size += strlen(string);
    va_end(again);
    if (!string) return NULL;
    char *text = arena_alloc(arena, size), *end = text;
    for (const char *at; (at = strchr(format, '%')); format = at + 2)
        end = stpcpy(mempcpy(end, format, (size_t)(at - format)), va_arg(arguments, const char *));
    stpcpy(end, format);
    return text;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    char *joined = join_strings(arena, format, arguments);
    if (joined) return joined;
    va_list again;
    va_copy(again, arguments);
    char short_text[512];
    size_t size = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments) + 1;
    char *text = arena_alloc(arena, size);
    if (size <= sizeof short_text)
        memcpy(text, short_text, size);
    else
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        struct ArenaChunk *previous = arena->chunk->previous;
        if (arena->chunk->is_mapped)
            munmap(arena->chunk, sizeof *arena->chunk + arena->chunk->size);
        else
            free(arena->chunk);
        arena->chunk = previous;
    }
}
