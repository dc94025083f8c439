#include "base/source.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_QUOTE = 100 };

const Source *source_new(Arena *arena, const char *path, const char *text, size_t length) {
    char *clean = arena_alloc(arena, length + 1);
    size_t kept = 0;
    for (size_t i = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < length; i++) {
        if (text[i] == '\r' && i + 1 < length && text[i + 1] == '\n') continue;
        clean[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
    return arena_copy(arena, &(Source){arena_printf(arena, "%s", path), clean, kept}, sizeof(Source));
}

const char *source_beside(Arena *arena, const Source *source, const char *path) {
    const char *slash = strrchr(source->path, '/');
    if (path[0] == '/' || !slash) return path;
    return arena_printf(arena, "%.*s/%s", (int)(slash - source->path), source->path, path);
}

Location location_span(Location first, Location last) {
    if (first.source == last.source && last.offset >= first.offset)
        first.length = last.offset + last.length - first.offset;
    return first;
}

int location_column(Location location) {
    const char *text = location.source->text;
    int column = 1;
    for (int i = location.offset - 1; i >= 0 && text[i] != '\n'; i--) column += (text[i] & 0xc0) != 0x80;
    return column;
}

const char *location_text(Arena *arena, Location location) {
    Text quote = {.arena = arena};
    for (int i = 0; i < location.length; i++) {
        const char *at = location.source->text + location.offset + i;
        if (quote.length >= LONGEST_QUOTE && (*at & 0xc0) != 0x80) return arena_printf(arena, "%s...", quote.data);
        if ((unsigned char)*at > ' ')
            text_append_bytes(&quote, at, 1);
        else if (i > 0 && (unsigned char)at[-1] > ' ')
            text_append(&quote, " ");
    }
    return text_string(&quote);
}
