/* The build cache. Everything is built in the scratch folder, and enters or leaves the cache as a hard link. So an
 * entry appears whole or not at all, and another process may evict it at any time without harm. */
#pragma once

#include "base/context.h"

typedef struct Cache {
    Context *context;
    const char *folder; /* NULL if it cannot be written: then nothing is kept */
    const char *scratch;
    long long most_bytes;
    int compiler_seconds; /* the CPU time that each compiler may take; 0 for any */
    int most_jobs;        /* at once; 0 for one on each CPU */
} Cache;

/* NULL after reporting that there is nowhere to write. */
Cache *cache_open(Context *context, long long most_bytes);
/* Where the file called `key` is to be built, or is once fetched. */
const char *cache_path(const Cache *cache, const char *key);
/* Whether it is there now. */
bool cache_fetch(Cache *cache, const char *key);
/* Appends the key to the file, by which a fetch knows that it is whole. Linkers and loaders ignore that. */
void cache_store(Cache *cache, const char *key);
/* Evicts the entries used longest ago, down to the size allowed. */
void cache_trim(Cache *cache);
