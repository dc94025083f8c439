#include "drive/cache.h"

#include "drive/scratch.h"
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Cache *cache_open(Context *context, long long most_bytes) {
    Cache *cache = NEW(context->arena, Cache);
    *cache = (Cache){.context = context, .most_bytes = most_bytes};
    char *root = kgen_cache_folder();
    const char *folder = root ? arena_printf(context->arena, "%s/builds-1", root) : NULL;
    free(root);
    if (folder && kgen_make_folder(folder, NULL) && (cache->scratch = scratch_folder(folder))) {
        cache->folder = folder;
        return cache;
    }
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !*temporary) temporary = "/tmp";
    if ((cache->scratch = scratch_folder(temporary))) return cache;
    report_error(context, NOWHERE, "cannot make a temporary folder in %s: %s", temporary, strerror(errno));
    return NULL;
}

const char *cache_path(const Cache *cache, const char *key) {
    return arena_printf(cache->context->arena, "%s/%s", cache->scratch, key);
}

static const char *entry_path(const Cache *cache, const char *key) {
    return arena_printf(cache->context->arena, "%s/%s", cache->folder, key);
}

static bool ends_with_key(const char *path, const char *key) {
    FILE *stream = fopen(path, "re");
    if (!stream) return false;
    char ending[KGEN_NAME_BYTES] = "";
    bool is_read = fseek(stream, -(long)strlen(key), SEEK_END) == 0 && fgets(ending, sizeof ending, stream);
    fclose(stream);
    return is_read && strcmp(ending, key) == 0;
}

bool cache_fetch(Cache *cache, const char *key) {
    const char *path = cache_path(cache, key);
    if (ends_with_key(path, key)) return true;
    unlink(path);
    if (!cache->folder || link(entry_path(cache, key), path) != 0) return false;
    if (ends_with_key(path, key)) {
        utimensat(AT_FDCWD, path, NULL, 0);
        return true;
    }
    unlink(path);
    unlink(entry_path(cache, key));
    return false;
}

void cache_store(Cache *cache, const char *key) {
    const char *path = cache_path(cache, key);
    FILE *stream = fopen(path, "ae");
    if (!stream) return;
    fputs(key, stream);
    /* If it fails, someone else was first, or the file system has no links; either way the build goes on. */
    if (fclose(stream) == 0 && cache->folder) (void)!link(path, entry_path(cache, key));
}

typedef struct {
    const char *name;
    double used;
    long long bytes;
} CacheEntry;

static int latest_first(const void *a, const void *b) {
    double first = ((const CacheEntry *)a)->used, second = ((const CacheEntry *)b)->used;
    return (first < second) - (first > second);
}

void cache_trim(Cache *cache) {
    DIR *folder = cache->folder ? opendir(cache->folder) : NULL;
    if (!folder) return;
    Arena arena = {0};
    LIST(CacheEntry) entries = {0};
    struct stat file;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (fstatat(dirfd(folder), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(file.st_mode)) continue;
        double used = (double)file.st_mtim.tv_sec + 1e-9 * (double)file.st_mtim.tv_nsec;
        PUSH(&arena, entries, {arena_printf(&arena, "%s", entry->d_name), used, file.st_size});
    }
    if (entries.count) qsort(entries.items, (size_t)entries.count, sizeof(CacheEntry), latest_first);
    long long total = 0;
    EACH (entry, entries)
        if ((total += entry->bytes) > cache->most_bytes) unlinkat(dirfd(folder), entry->name, 0);
    closedir(folder);
    arena_free(&arena);
    scratch_sweep(cache->folder);
}
