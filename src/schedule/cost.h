/* The machine model: rough cycle counts, good enough to rank the ways to run a loop on a CPU. */
#pragma once

#include "analysis/facts.h"
#include "ir/machine.h"

/* In bytes, of the data that changes from one iteration to the next. */
typedef struct {
    int narrowest;     /* element in memory */
    int widest_stored; /* element in memory, or float */
} Widths;

Widths cost_widths(Context *context, Stmt *loop);
/* A guess, where the bounds are not constants. */
double cost_trips(Facts *facts, const Stmt *loop);
/* How far apart, in elements, the accesses of successive iterations are; NULL if that varies. */
Expr *cost_stride(Context *context, const Expr *load, Stmt *loop);
bool cost_has_stride(Context *context, const Expr *load, Stmt *loop, int64_t stride);
/* The cycles for one iteration of a loop, leaving out the loops inside it, in scalar code. */
double cost_of_statements(Block block);
/* The cycles for the whole of `loop` in vectors of `lanes`. `around` are the loops that it could change places with,
 * and the lanes of its reductions are joined once for every `runs` of it. */
double cost_in_lanes(Facts *facts, const Machine *machine, Stmt *loop, Block around, int lanes, double runs);
/* An f64 that estimates, just before the loop, the cycles it will take as it is scheduled. */
Expr *cost_cycles(Facts *facts, Stmt *loop);
/* The same as a guess, for one iteration. */
double cost_of_iteration(Facts *facts, Stmt *loop);
bool cost_is_surely_below(Facts *facts, Stmt *loop, double cycles);
/* Whether it has a root or a transcendental function. */
bool cost_has_math(Block block);
/* Whether it halves or quarters its index, which is cheap only in vectors that start at a multiple of that. */
bool cost_repeats_lanes(Stmt *loop);
/* Whether data decide which elements an iteration reads. */
bool cost_has_gather(Context *context, Stmt *loop);
