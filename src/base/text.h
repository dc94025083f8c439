/* A string that grows. Start one with `Text text = {.arena = arena}`. */
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *string);
void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Never NULL. Valid for the life of the arena, but later appends may change it. */
const char *text_string(const Text *text);
