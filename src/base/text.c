#include "base/text.h"

#include <string.h>

void text_append_bytes(Text *text, const char *bytes, size_t length) {
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 16;
        text->data = memcpy(arena_alloc(text->arena, text->capacity), text_string(text), text->length);
    }
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_append(text, arena_vprintf(text->arena, format, arguments));
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}
