/* The one lowering behind every GPU target: a kernel becomes host code that launches device functions. */
#pragma once

#include "base/map.h"
#include "ir/kernel.h"
#include "ir/machine.h"

/* A function whose sizes are all within this bound may hold its indices in 32 bits. */
enum { GPU_LARGEST_SIZE = 1 << 29 };

/* What each thread of a launch runs. Its loops are in order; one with a `value` steps by that, and LOOP_UNROLLED asks
 * the target's compiler to unroll, the GPU modes not to. Arrays that it declares have constant extents, and may be
 * `is_zeroed`. */
typedef struct {
    const char *name; /* a hint, to follow the kernel's own; not unique */
    Location location;
    VarList parameters; /* variables of the host code, and tables */
    VarList written;    /* those of them that it changes */
    VarList aligned;    /* those whose rows have gpu_row_alignment whenever indices have 32 bits */
    VarList streamed;   /* those that should make way in the caches for what it gathers */
    Block body;
    int threads;         /* of a block */
    int resident_blocks; /* that should fit on a multiprocessor at once, or 0 */
    int shared_bytes;
    bool has_barriers;
    Map indices; /* the i64 variables that fit in 32 bits whenever the launch says so */
} GpuFunction;

/* In the host code every array is device memory. Declaring one allocates it, and a LOAD, which is always the whole
 * value of a declaration, waits for the device. */
typedef struct {
    Block host;
    LIST(GpuFunction *) functions;
    Var *result; /* an `out` array of rank 0 that stands for the kernel's result, or NULL */
} GpuProgram;

/* The bytes, up to the widest access, that divide the length of every row of a dense array; 0 if that is no more than
 * an element's own alignment. */
int gpu_row_alignment(const Var *array);

/* Schedules and lowers a kernel in place, filling in its `applied`, `knobs` and `remarks`. NULL after a user's error.
 */
GpuProgram *gpu_lower(Context *context, Kernel *kernel, const Machine *machine);
