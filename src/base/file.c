#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

const char *file_read_text(Arena *arena, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return NULL;
    char *buffer = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&buffer, &room, '\0', file);
    const char *text = ferror(file) ? NULL : length > 0 ? arena_strndup(arena, buffer, (size_t)length) : "";
    free(buffer);
    fclose(file);
    return text;
}
