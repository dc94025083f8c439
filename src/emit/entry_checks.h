/* What an entry point tests before it runs, for any target that prints expressions. */
#pragma once

#include "ir/kernel.h"

/* Two arrays that must not share memory, because at least one is written and neither has a `stride`. */
typedef struct {
    Var *first, *second;
    const char *reason; /* "x and y overlap" */
} ArrayPair;

typedef LIST(ArrayPair) ArrayPairList;

ArrayPairList entry_disjoint_pairs(Context *context, const Kernel *kernel);
/* "x is not aligned to 64 bytes" */
const char *entry_alignment_reason(Context *context, const Var *array);
