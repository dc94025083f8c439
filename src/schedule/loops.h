/* The directives that rearrange loops, for the table of any target. */
#pragma once

#include "schedule/directive.h"

#define DIRECTIVE_SPLIT                                                                                                \
    { "split LOOP by NUMBER into NAME, NAME", directive_split }
#define DIRECTIVE_TILE                                                                                                 \
    { "tile LOOP... by NUMBER... into NAME...", directive_tile }
#define DIRECTIVE_ORDER                                                                                                \
    { "order LOOP...", directive_order }
#define DIRECTIVE_FUSE                                                                                                 \
    { "fuse LOOP, LOOP [into NAME]", directive_fuse }
#define DIRECTIVE_UNROLL                                                                                               \
    { "unroll LOOP [by NUMBER]", directive_unroll }
#define DIRECTIVE_PRAGMA                                                                                               \
    { "pragma TEXT at LOOP", directive_pragma }

/* for i in a..b   =>   for io in a..b by N { for i in io..min(io + N, b) }
 * The inner loop is the same Stmt, with the same index, under its new label. */
bool directive_split(Scheduler *scheduler, const Arguments *arguments);
/* Splits nested loops, which keep their labels, and moves the new loops outside all of them. */
bool directive_tile(Scheduler *scheduler, const Arguments *arguments);
/* Nests the loops in this order. Each Stmt keeps its index and label. */
bool directive_order(Scheduler *scheduler, const Arguments *arguments);
/* Makes one loop of two that are nested, or of two neighbours with the same bounds. It is the first one's Stmt. */
bool directive_fuse(Scheduler *scheduler, const Arguments *arguments);
/* Marks a loop for pass_unroll; jammed, where that is legal. */
bool directive_unroll(Scheduler *scheduler, const Arguments *arguments);
/* Adds a line to the loop's `pragmas`. */
bool directive_pragma(Scheduler *scheduler, const Arguments *arguments);

/* The loop that is all of this loop's body, lets aside; or NULL. */
Stmt *loop_only_inner(const Stmt *loop);
/* NULL if the iterations may run in any order, or else why not. */
const char *loop_why_ordered(const Scheduler *scheduler, const Stmt *loop);
/* Refuses a loop that an earlier directive has made a vector, threaded or unrolled loop. */
bool loop_is_free(Scheduler *scheduler, const Stmt *loop);
/* Whether every subscript runs through the two nested loops as through one stretch of memory. */
bool loops_are_flat(const Scheduler *scheduler, Stmt *outer, Stmt *inner);
