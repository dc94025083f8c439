/* Counts a kernel's floating-point operations from its loops, for a bench block that states no `flops`. */
#pragma once

#include "ir/kernel.h"

/* Adds to `out` statements over the by-value parameters that add the count to the f64 variable `total`. Gives false
 * if the count depends on the data. */
bool flops_count(Context *context, const Kernel *kernel, Var *total, Block *out);
