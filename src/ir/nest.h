/* Loops over the elements of an array. */
#pragma once

#include "ir/machine.h"
#include "ir/stmt.h"

typedef struct {
    Block block;                /* the whole nest */
    Block *body;                /* the innermost body, to be filled */
    Expr *subscripts[MAX_RANK]; /* the index for each dimension */
} ElementNest;

/* One forall over every element, in the order of memory. The indices are named after the array. */
ElementNest *nest_over(Context *context, const Var *array, Location location);
/* Sets every element to `value`. */
Block nest_fill(Context *context, Var *array, Expr *value, Location location);
/* Puts the innermost loop of such a nest in lanes, if the machine has any. */
void nest_give_lanes(Block nest, const Machine *machine, Scalar element);
