/* Running error analysis: how far a right implementation's value may be from the interpreter's. An operation on exact
 * operands is exact, unless it is a product, which may be fused, or a function that is only good to some ULP. */
#pragma once

#include "base/context.h"
#include "ir/op.h"
#include "ir/type.h"

/* A truth with any error may be either. */
typedef struct {
    Value value;
    double error;
} Number;

typedef struct {
    FloatMode mode;
    bool has_opencl_limits;
} Freedoms;

/* A float reduction under way. */
typedef struct {
    double high, low; /* the result so far, to twice the precision of an f64 */
    double magnitude; /* of all the terms */
    double carried;   /* the errors that they came with */
    uint32_t count;
} Reduction;

/* The error of `result`, which evaluate_op gave for these operands. */
double rounding_error(const Freedoms *freedoms, Op op, Scalar from, Scalar to, const Number *operands, Value result);
/* The error of a choice that may have given `other` instead. */
double rounding_either(Scalar scalar, Number taken, Number other);
Reduction rounding_start_reduction(Number first);
/* Adds, subtracts or multiplies by one more term. The error covers every order of the terms so far. */
Number rounding_reduce(Reduction *reduction, Op op, Scalar scalar, Number term);
