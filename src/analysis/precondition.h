/* Turning the calls that would go wrong into checks on entry. */
#pragma once

#include "analysis/solver.h"

typedef struct {
    isl_set *bad;
    const char *consequence; /* "x[0] would be out of bounds" */
    Location location;
} Precondition;

typedef LIST(Precondition) PreconditionList;

/* Takes `precondition.bad`, a set over parameters alone. Keeps no precondition that another implies. */
void preconditions_add(Solver *solver, PreconditionList *list, Precondition precondition);
/* Adds them to the kernel's checks and frees their sets. */
void preconditions_finish(Solver *solver, PreconditionList *list, Kernel *kernel);
