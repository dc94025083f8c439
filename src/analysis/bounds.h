#pragma once

#include "analysis/precondition.h"

/* Reports a subscript or lane that is out of bounds in every call that reaches it. If it is in some calls only, and
 * the parameters alone decide which, adds a precondition. */
void bounds_prove(Solver *solver, const Site *site, PreconditionList *preconditions);
