/* Working out by-value parameters from the shapes of the arrays that a caller passes. */
#pragma once

#include "ir/kernel.h"

/* `value` may use the measures, and the sizes before it. */
typedef struct {
    const Var *parameter;
    Expr *value; /* i64 */
} Size;

/* An i64 variable that stands for something read from an array. */
typedef struct {
    const Var *array;
    int axis; /* in the order of binding_extents, or LEADING_AXIS for the distance between rows */
    Var *reading;
} Measure;

enum { LEADING_AXIS = -1 };

typedef struct {
    LIST(Measure) measures;
    LIST(Size) sizes;
} Sizes;

/* Each size is the only value that could fit, not one that must: the caller compares every shape afterwards. */
Sizes sizes_infer(Context *context, const Kernel *kernel);
bool sizes_give(const Sizes *sizes, const Var *parameter);
