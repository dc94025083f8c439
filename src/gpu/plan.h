/* What the directives of a schedule say about each launch. docs/gpu.md describes them. */
#pragma once

#include "gpu/nest.h"
#include "ir/machine.h"

enum {
    GPU_WARP = 32,
    GPU_WIDEST_ACCESS = 16,         /* bytes */
    GPU_SHARED_BYTES = 48 * 1024,   /* that a block may have */
    GPU_PORTABLE_BYTES = 32 * 1024, /* of those, what every OpenCL device has */
    GPU_PRIVATE_BYTES = 2048        /* the largest array that a thread keeps for itself */
};

/* A loop that is spread over the grid. A thread has `times` runs of `run` adjacent iterations: its items. */
typedef struct {
    Stmt *loop;
    int run, times;
    bool is_wide; /* a run is loaded and stored at once */
} GridLoop;

/* Grid loops that, flattened into one, are dealt out to `threads` threads of a block. */
typedef struct {
    Block loops;
    int threads;
} Axis;

/* Inner foralls that, flattened into one, are dealt out to the lanes of a team. */
typedef struct {
    Block loops;
    int times;   /* iterations that a lane has in flight */
    VarList met; /* what two of the iterations may both update */
} TeamNest;

typedef struct {
    Var *array;
    int padding; /* rows are lengthened to an odd multiple of this, unless it is 0 */
    bool is_transposed;
    Location location;
} Stage;

typedef struct {
    Var *array;
    int capacity, copies;
} Bins;

typedef struct {
    Stmt *root;
    Location location;   /* of its `blocks` directive */
    LIST(GridLoop) grid; /* outermost first; none if one thread is to run `root`'s body */
    LIST(Axis) axes;     /* the last varies fastest; a grid loop in none has a block for each of its runs */
    int most_blocks;     /* or 0 */
    int resident_blocks; /* or 0 */
    VarList met;         /* what two iterations of the grid may both update */

    LIST(TeamNest) nests;
    int lanes;       /* of a team; 1 if there are no nests; 0 if the launcher chooses */
    bool is_strided; /* neighbouring threads are in different teams */

    LIST(Stage) stages;
    Stmt *staged_loop; /* the loop that is staged `depth` iterations at a time; NULL to stage once for each tile */
    int depth, buffers;

    LIST(Bins) bins;
} Plan;

typedef LIST(Plan *) PlanList;

Plan *plan_find(PlanList plans, const Stmt *root);
/* What is inside the grid loops. */
Block plan_body(const Plan *plan);
int plan_threads(const Plan *plan);
/* How many iterations of the grid a thread has. */
int plan_items(const Plan *plan);
/* The axis of a grid loop, or NULL. */
const Axis *plan_axis(const Plan *plan, const Stmt *loop);
/* The nest that begins with this loop, or NULL. */
const TeamNest *plan_nest(const Plan *plan, const Stmt *loop);
bool plan_has_nest_in(const Plan *plan, Stmt *stmt);
/* What may differ between two iterations of the grid that one block runs together. */
VarList plan_varying(Context *context, const Plan *plan);
/* A statement that the threads of a block would have to run in step and cannot, if they are in several teams or have
 * several items; or NULL. */
const Stmt *plan_find_divergence(Context *context, const Plan *plan);
/* The variables declared for each iteration of the grid that its team has to share. */
VarList plan_team_variables(Context *context, const Plan *plan);
/* The operator of a reduction, if all that the block does with `var` is to update it with that; or OP_NONE. */
Op plan_reduction(Context *context, Block block, const Var *var);
