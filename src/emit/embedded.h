/* The files under templates/, which embed.sh turns into C at build time. */
#pragma once

typedef struct {
    const char *name, *text;
} EmbeddedFile;

/* Sorted by name; the last has none. */
extern const EmbeddedFile embedded_templates[];
