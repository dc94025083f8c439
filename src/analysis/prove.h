/* Proofs about a kernel as the user wrote it. */
#pragma once

#include "ir/kernel.h"

/* Reports, as errors with an example, the races and the out-of-bounds accesses that are certain. An affine access that
 * is out of bounds for some sizes only adds to `kernel->checks`. False if it reported an error. */
bool prove_kernel(Context *context, Kernel *kernel);
