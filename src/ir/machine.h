/* What schedules and passes know of the machine that code is for. The tables in templates/ fill it in. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *target; /* "c", "fortran", "cuda" or "opencl" */
    const char *isa;    /* for the target "c", else NULL */
    bool is_gpu;
    int vector_bytes;     /* of a register; 0 if the target has no vector values, which are then split to scalars */
    int natural_bytes;    /* `lanes(T)` is this over the size of T, and at least 2 */
    int vector_registers; /* how many there are */
    bool has_fma;
    bool has_mask_registers; /* so masks cost nothing, and any lane width has masked loads and stores */
    bool has_gather;
    bool has_streaming_stores;
    int l1_bytes, l2_bytes; /* data cache that one core can count on */
} Machine;
