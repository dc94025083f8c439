/* Proofs that the iterations of a forall race. */
#pragma once

#include "analysis/precondition.h"

/* Reports the races on one variable that any call of a fair size has. One that only some values of the parameters
 * cause, such as that of `a[i] = a[i + offset]`, adds a precondition instead. */
void races_prove(Solver *solver, const SiteGroup *group, PreconditionList *preconditions);
