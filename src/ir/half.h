/* The 16-bit floats: IEEE 754's binary16, and bfloat16. */
#pragma once

#include "ir/op.h"

#include <stdint.h>

static inline bool op_widens_half(Op op) {
    return op == OP_FROM_F16 || op == OP_FROM_BF16;
}

static inline bool op_narrows_to_half(Op op) {
    return op == OP_TO_F16 || op == OP_TO_BF16;
}

/* `op` is any of those four, and names the format. */
double half_value(Op op, uint64_t bits);
/* To the nearest, with ties to even. */
uint64_t half_bits(Op op, double value);
