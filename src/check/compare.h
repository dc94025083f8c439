/* One output against what it should hold. */
#pragma once

#include "check/check.h"
#include "ir/var.h"

/* How near each element must be. */
typedef struct {
    const double *each; /* from the interpreter, laid out as the array is; or NULL */
    double scale;       /* of those */
    double uniform;     /* if it is not negative, replaces each that is finite */
    bool skips_poison;  /* an expected element that is still poison was not written */
    int64_t outliers;   /* how many elements may be anything */
    double too_loose;   /* an element that is allowed more still has to meet that, but counts as undetermined */
    bool tells_zeros_apart;
} Tolerance;

typedef struct {
    const KgenParameter *parameter;
    const KgenArgument *expected, *actual;
    const int64_t *lower; /* the first index of each dimension */
    Tolerance tolerance;
} Comparison;

/* Adds to `deviation`. Gives NULL, or a description of the first wrong element. */
const char *compare_output(Arena *arena, const Comparison *comparison, Deviation *deviation);

typedef struct {
    int64_t count, undetermined;
    double largest, largest_tolerance; /* of those that are finite */
} OutputSummary;

/* `tolerances` may be NULL. */
OutputSummary compare_summarize(const KgenParameter *parameter, const KgenArgument *array, const double *tolerances);
