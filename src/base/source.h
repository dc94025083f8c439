/* Source files, and places in them. */
#pragma once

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
