/* Fitting generated text into lines, and users' text into generated text. */
#pragma once

#include "base/list.h"

/* A line that generate_file turns into a directive back to the generated file itself. */
#define LINE_RESUME "#line resume"

/* Breaks a line at spaces, as shallow in its brackets as will do, so that each piece has at most `width` columns
 * after `indent` spaces, which the pieces include; later pieces are indented further. Quoted text is never broken. */
StringList layout_wrap(Arena *arena, const char *line, int indent, int width);
/* Joins texts with a separator. */
const char *layout_join(Arena *arena, StringList items, const char *separator);
/* The lines of a text, without their line ends. */
StringList layout_lines(Arena *arena, const char *text);
/* One line that is harmless inside a comment of any target: no control characters, comment marks, trigraphs or
 * trailing backslash. */
const char *layout_comment(Arena *arena, const char *text);
/* A C string literal, with its quotes. */
const char *layout_c_string(Arena *arena, const char *text);
