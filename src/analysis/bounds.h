/* Proofs that accesses stay within their arrays. */
#pragma once

#include "analysis/precondition.h"

/* Reports each subscript or lane that is out of bounds in every call that reaches it. If it is in some calls only, and
 * the parameters alone decide which, adds a precondition. */
void bounds_prove(Solver *solver, PreconditionList *preconditions);
