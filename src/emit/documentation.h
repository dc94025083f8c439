#pragma once

#include "emit/template.h"
#include "ir/kernel.h"

/* Fills the list `documentation` with a `line` for each of the kernel's `///` lines, safe inside a C comment. */
void documentation_describe(Arena *arena, Fields *fields, const Kernel *kernel);
