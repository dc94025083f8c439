/* Concrete values for messages. */
#pragma once

#include "analysis/solver.h"

/* One point of an inhabited set, each symbol as near to 0 as those before it allow. Leaves the set to the caller. */
isl_set *example_pick(Solver *solver, isl_set *set);
/* The functions below leave the point to the caller. */
const char *example_value(Instance *instance, isl_set *point, Expr *expr);
/* "j = 0, i = 1": the indices of the loops around the site, from that level inwards. */
const char *example_indices(Instance *instance, isl_set *point, int level);
/* "a[0, 1]" */
const char *example_element(Instance *instance, isl_set *point);
/* "n = 2": the parameters that the site's bounds, conditions, subscripts and extents use. */
const char *example_parameters(Instance *instance, isl_set *point);
