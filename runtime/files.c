/* Files and folders. */
#include "support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool kgen_read_line(const char *path, char *line, size_t bytes) {
    FILE *stream = fopen(path, "re");
    if (!stream) return false;
    errno = ENODATA;
    bool has_line = fgets(line, (int)bytes, stream) != NULL;
    int cause = errno;
    fclose(stream);
    errno = cause;
    if (has_line) line[strcspn(line, "\n")] = '\0';
    return has_line;
}

bool kgen_make_folder(const char *path, KgenError *error) {
    char *prefix = kgen_format("%s/", path);
    bool is_made = true;
    for (char *slash = prefix; is_made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            is_made = kgen_fail(error, "cannot make the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    free(prefix);
    return is_made;
}

char *kgen_cache_folder(void) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/') return kgen_format("%s/kgenc", cache);
    return home && home[0] ? kgen_format("%s/.cache/kgenc", home) : NULL;
}

bool kgen_output_open(KgenOutput *output, const char *path, KgenError *error) {
    struct stat old;
    /* Renaming over a device or a pipe would replace it. */
    bool is_special = stat(path, &old) == 0 && !S_ISREG(old.st_mode);
    char *draft = is_special ? NULL : kgen_format("%s.%ld.part", path, (long)getpid());
    *output = (KgenOutput){draft ? fopen(draft, "wxe") : fopen(path, "we"), path, draft};
    if (output->stream) return true;
    kgen_fail(error, "cannot write %s: %s", path, strerror(errno));
    free(draft);
    return false;
}

bool kgen_output_close(KgenOutput *output, KgenError *error) {
    bool is_whole = !ferror(output->stream);
    is_whole &= fclose(output->stream) == 0;
    if (is_whole && output->draft) is_whole = rename(output->draft, output->path) == 0;
    if (!is_whole) kgen_fail(error, "cannot write %s: %s", output->path, strerror(errno));
    if (!is_whole && output->draft) unlink(output->draft);
    free(output->draft);
    return is_whole;
}
