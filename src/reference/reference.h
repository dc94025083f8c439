/* The reference interpreter: what a kernel means, before any schedule. Beside each result it works out how far a right
 * implementation may stray from it, given the freedoms that the context's float mode leaves. */
#pragma once

#include "ir/kernel.h"

/* Beside finite tolerances there are these two. */
#define TOLERANCE_UNWRITTEN (-1.0)               /* an `out` element that the kernel leaves unspecified */
#define TOLERANCE_UNDETERMINED (__builtin_inf()) /* rounding may take the kernel down another path */

#define REFERENCE_MAX_STEPS 4000000000

typedef struct {
    Value value;        /* of a by-value parameter */
    void *data;         /* of an array. Outputs change only if the run ends well. */
    double *tolerances; /* of an output: one is written for each element of `data`, gaps aside. May be NULL. */
} ReferenceArgument;

typedef struct {
    const Kernel *kernel;
    const ReferenceArgument *arguments; /* one for each parameter; they pass the entry checks */
    int64_t max_steps;                  /* a step is about one operation */
    bool has_opencl_limits;             /* which allow some functions more than 4 ULP */
} ReferenceCall;

typedef enum { REFERENCE_DONE, REFERENCE_FAULT, REFERENCE_TOO_LONG } ReferenceStatus;

typedef struct {
    ReferenceStatus status;
    const char *message; /* of a fault, with its values */
    Location location;
    Location other; /* the earlier access of a race */
    Value result;
    double result_tolerance;
    int64_t steps, flops;
    bool decides_on_rounded; /* some comparison or conversion to an integer saw a value that has a tolerance */
} ReferenceRun;

ReferenceRun reference_run(Context *context, const ReferenceCall *call);
