/* The sizes that a kernel is tried at, beside those of its bench block, which none exceeds. */
#pragma once

#include "ir/kernel.h"
#include "kgen.h"

/* A by-value parameter that the bench block sets to a constant, and that sizes arrays or only bounds loops. */
typedef struct {
    int parameter;
    int64_t limit;   /* its value there */
    bool is_leading; /* it is only ever the `ld` of `stride(ld)` */
} Axis;

typedef enum {
    SIZES_SMALL,   /* around 0 and the widths of vectors and tiles */
    SIZES_GROWING, /* all odd and unequal, each larger than the last */
    SIZES_LARGE    /* odd, and near to the bench block's */
} SizesKind;

typedef struct {
    SizesKind kind;
    int64_t *values; /* one for each axis */
} Sizes;

typedef struct {
    LIST(Axis) axes;
    LIST(Sizes) trials;
} SizePlan;

/* `arguments` are those of the bench block. */
SizePlan sizes_plan(Context *context, const Kernel *kernel, const Bench *bench, const KgenArgument *arguments);
/* For sizes that break an `assume`: attempt 0 is the sizes themselves, and later ones round them up to agree with the
 * bench block's modulo ever larger numbers. NULL when there is no further attempt. */
const int64_t *sizes_attempt(Arena *arena, const SizePlan *plan, const int64_t *values, int attempt);
