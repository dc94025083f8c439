/* Small tools for the rest of the runtime. It uses the C library alone, so that `kgenc build --exe` can compile it
 * for any board. */
#pragma once

#include "kgen.h"

#include <stdio.h>
#include <time.h>

#define KGEN_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define KGEN_PRINTF(place) __attribute__((format(printf, place, place + 1)))
/* Formats into a char array, cutting the text short if need be. */
#define KGEN_SET_TEXT(array, ...) kgen_print_into(array, sizeof(array), __VA_ARGS__)

/* Always gives false. `error` may be NULL. */
bool kgen_fail(KgenError *error, const char *format, ...) KGEN_PRINTF(2);
void kgen_print_into(char *buffer, size_t bytes, const char *format, ...) KGEN_PRINTF(3);
/* Seconds on the monotonic clock. */
double kgen_now(void);
double kgen_clock_seconds(clockid_t clock);

/* For small records: these abort when memory runs out. The caller frees the result. */
void *kgen_allocate(size_t count, size_t bytes);
void *kgen_resize(void *items, size_t count, size_t bytes);
char *kgen_format(const char *format, ...) KGEN_PRINTF(1);

/* A list that owns its strings, and has a NULL after the last. A zeroed one is empty. */
typedef struct {
    char **items;
    int count;
} KgenWords;

void kgen_words_add(KgenWords *words, const char *word);
void kgen_words_add_items(KgenWords *words, const char *separated_by_commas);
/* Splits as a shell does, with quotes and backslashes, but expands nothing. False if a quote is left open. */
bool kgen_words_add_quoted(KgenWords *words, const char *line);
bool kgen_words_contain(const KgenWords *words, const char *word);
void kgen_words_free(KgenWords *words);

/* A function to look up in a library, and the offset of its pointer in a struct. */
typedef struct {
    const char *name;
    size_t offset;
} KgenSymbol;

/* For the lists of a library's constants and functions: an enumerator, a member of a struct `Api`, and its symbol. */
#define KGEN_ENUMERATOR(name, value) name = value,
#define KGEN_MEMBER(name, result, parameters) result(*name) parameters;
#define KGEN_SYMBOL(name, result, parameters) {#name, offsetof(Api, name)},

/* Loads a library for good, and fills the struct `functions`. */
bool kgen_library_load(const char *name, const KgenSymbol *symbols, int count, void *functions, KgenError *error);

/* The finaliser of SplitMix64. */
static inline uint64_t kgen_scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* 128 bits of FNV-1a, for names in the cache. Start from kgen_hash_new. */
typedef struct {
    uint64_t high, low;
} KgenHash;

enum { KGEN_HASH_TEXT_BYTES = 33 };

KgenHash kgen_hash_new(void);
/* The length is hashed too, so the parts of a key cannot run together. */
void kgen_hash_add(KgenHash *hash, const void *data, size_t bytes);
void kgen_hash_text(KgenHash hash, char text[KGEN_HASH_TEXT_BYTES]);

/* The first line of a file, without its newline. On failure errno says why. */
bool kgen_read_line(const char *path, char *line, size_t bytes);
/* Makes a folder and its parents. */
bool kgen_make_folder(const char *path, KgenError *error);
/* $XDG_CACHE_HOME/kgenc, or NULL if there is no home. The caller frees it. */
char *kgen_cache_folder(void);

/* A file that replaces `path` whole when it is closed, or not at all. */
typedef struct {
    FILE *stream;
    const char *path;
    char *draft;
} KgenOutput;

bool kgen_output_open(KgenOutput *output, const char *path, KgenError *error);
bool kgen_output_close(KgenOutput *output, KgenError *error);

/* What the result of waitpid says of a process that should have lived: "crashed (Segmentation fault)". */
void kgen_describe_death(int status, KgenError *description);
/* Call it first in a forked child: it then dies with its parent, and of the signals that usually kill. */
void kgen_become_child(void);
