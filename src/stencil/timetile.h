/* Running several steps of a stencil in one pass over memory, on a CPU. This comes before pass_lower_next and before
 * any other directive on the same loops. What it leaves has no `next`, and has its threads and vector loops marked. */
#pragma once

#include "schedule/directive.h"

#define DIRECTIVE_TIMETILE                                                                                             \
    { "timetile LOOP by NUMBER [tile NUMBER...] [jam NUMBER] [above NUMBER]", directive_timetile }

/* LOOP is a loop over time, and NUMBER the steps in a pass; or LOOP is a forall with `next`, and NUMBER is 1.
 * `tile` gives the points that one step covers at a time along the first two axes; `jam` the rows of one loop.
 * With `above`, a grid of no more points than that gets simpler loops. */
bool directive_timetile(Scheduler *scheduler, const Arguments *arguments);
/* Applies it wherever it pays, and leaves a remark on each time loop that it does not tile. */
void timetile_by_default(Scheduler *scheduler);
