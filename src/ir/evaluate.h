/* What each lanewise operation means. Constant folding and the reference interpreter both use it. */
#pragma once

#include "ir/op.h"
#include "ir/type.h"

typedef enum {
    FAULT_NONE,
    FAULT_OVERFLOW, /* signed; the wrapped result is still given */
    FAULT_DIVISION_BY_ZERO,
    FAULT_SHIFT_RANGE,
    FAULT_CONVERSION_RANGE
} Fault;

/* One lane of an operation of a kind up to OP_KIND_CAST, whose operands are of type `from`. */
Fault evaluate_op(Op op, Scalar from, Scalar to, const Value *operands, Value *result);
/* "signed overflow" */
const char *fault_description(Fault fault);

/* Wraps an integer, or rounds a float, into its type. */
Value value_normalize(Scalar scalar, Value value);
/* An element of an array in memory. */
Value value_load(Scalar scalar, const void *element);
void value_store(Scalar scalar, void *element, Value value);
/* The fewest digits that read back as the same value. A float has a dot or an exponent, or is inf, -inf or nan. */
const char *value_text(Arena *arena, Scalar scalar, Value value);
/* The value that a reduction with this operation starts from. */
Value value_identity(Op op, Scalar scalar);
