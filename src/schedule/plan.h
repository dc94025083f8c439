/* The parts of the default scheduler for a CPU. It takes one nest at a time: choose the loops to put in lanes
 * (plan_lanes.c), reshape the loops around each (plan_shape.c, with shape.h), then hand out threads and write it all
 * down (plan.c).
 */
#pragma once

#include "analysis/facts.h"
#include "schedule/cpu.h"

typedef struct {
    Stmt *loop;
    LoopMode mode;
    int factor;
    const Var *spread; /* over `factor` copies, or NULL */
} Marking;

typedef struct {
    const Var *array;
    const Stmt *loop;
} Staging;

/* The stores to `array` in `loop` start a short row with each step of `along`. */
typedef struct {
    const Var *array;
    const Stmt *loop, *along;
} Prefetching;

typedef struct {
    Scheduler *scheduler;
    Context *context;
    const Machine *machine;
    Stmt *root; /* the outermost loop of the nest, as it is now */
    bool may_thread;
    bool may_cut;      /* the nest is not itself a piece of one that was cut */
    Stmt *for_threads; /* where a reshaping has a view on that */
    /* Loops that have a mode cannot be moved, so these wait until the end. */
    LIST(Marking) markings;
    LIST(Staging) stagings;
    LIST(Prefetching) prefetchings;
} Plan;

/* The loops of the nest that are best run in lanes. */
Block plan_choose_lanes(Plan *plan);
/* False if it has cut the nest into several, which are to be planned afresh. */
bool plan_shape(Plan *plan, Stmt *lanes);

Facts *plan_facts(const Plan *plan);
/* The perfect nest that the loop is part of, within the plan's root. */
Block plan_band(const Plan *plan, Stmt *loop);
/* Whether a loop is short and small enough to be unrolled fully. */
bool plan_is_tiny(Context *context, const Stmt *loop);
void plan_mark(Plan *plan, Stmt *loop, LoopMode mode, int factor);
/* A size that the tuner may vary by powers of two, from a quarter of `preferred` to four times it, within limits. */
int plan_size(Plan *plan, const Stmt *loop, const char *what, int preferred, int least, int most);
/* Gives the new outer loop, or NULL. The inner one keeps its label. */
Stmt *plan_split(Plan *plan, Stmt *loop, int size, const char *suffix);
bool plan_order(Plan *plan, Block loops);
