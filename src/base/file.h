#pragma once

#include "base/context.h"

/* The text of a file up to any NUL byte, or NULL with errno set. */
const char *file_read_text(Arena *arena, const char *path);
/* A file that a person wrote, tidied as by source_new. NULL after reporting an error. */
const Source *file_read_source(Context *context, const char *path);
