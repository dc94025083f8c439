/* Source files, and places in them. */
#pragma once

#include "base/arena.h"

#include <stddef.h>

typedef struct {
    const char *path; /* as the user wrote it */
    const char *text;
    size_t length;
} Source;

/* A run of bytes that starts on `line`, counted from 1. A zeroed location is nowhere. */
typedef struct {
    const Source *source;
    int line, offset, length;
} Location;

#define NOWHERE ((Location){0})

/* Copies the text without its byte-order mark, and with every line ending as "\n". */
const Source *source_new(Arena *arena, const char *path, const char *text, size_t length);
/* `path` as seen from the folder of the source. */
const char *source_beside(Arena *arena, const Source *source, const char *path);

/* From the start of `first` to the end of `last`. */
Location location_span(Location first, Location last);
/* In characters, counted from 1. */
int location_column(Location location);
/* The text there on one line, cut short if it is long. */
const char *location_text(Arena *arena, Location location);
