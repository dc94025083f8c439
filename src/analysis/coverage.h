/* Whether an array's first contents can matter. */
#pragma once

#include "ir/kernel.h"

/* Whether each element of a local or `out` array is certainly written, since its declaration, before it is read or
 * updated. If so, it need not be zeroed. */
bool coverage_writes_before_reads(Context *context, const Kernel *kernel, const Var *array);
