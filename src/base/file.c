#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *read_to_nul(Arena *arena, const char *path, bool *has_nul) {
    FILE *file = fopen(path, "r");
    if (!file) return NULL;
    char *buffer = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&buffer, &room, '\0', file);
    const char *text = ferror(file) ? NULL : length > 0 ? arena_strndup(arena, buffer, (size_t)length) : "";
    *has_nul = length > 0 && !buffer[length - 1];
    free(buffer);
    fclose(file);
    return text;
}

const char *file_read_text(Arena *arena, const char *path) {
    return read_to_nul(arena, path, &(bool){false});
}

const Source *file_read_source(Context *context, const char *path) {
    bool has_nul = false;
    const char *text = read_to_nul(context->arena, path, &has_nul);
    if (text && !has_nul) return source_new(context->arena, path, text, strlen(text));
    if (text)
        report_error(context, NOWHERE, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    else
        report_error(context, NOWHERE, "cannot read %s: %m", path);
    return NULL;
}
