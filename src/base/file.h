#pragma once

#include "base/arena.h"

/* The text of a file up to any NUL byte, or NULL with errno set. */
const char *file_read_text(Arena *arena, const char *path);
