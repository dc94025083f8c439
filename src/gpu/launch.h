/* One launch on its way from a forall and its plan to a device function. Each step has a file of its own.
 *
 * The grid's iterations are cut into tiles, and a block takes one tile after another:
 *
 *     prologue
 *     for tile in block_id..tiles by block_count { tile_head; body }
 *     epilogue */
#pragma once

#include "gpu/gpu.h"
#include "gpu/plan.h"

/* Where a thread stands along one grid loop. */
typedef struct {
    const GridLoop *grid;
    Expr *first;         /* the index of its first item */
    Expr *first_in_full; /* the same, not hidden behind a name */
    Expr *slots;         /* how many threads or teams stand side by side */
    bool is_ragged;      /* items may lie past the loop's end */
    int skipped; /* iterations before the loop's start that have threads too, so that warps begin where rows do */
    /* For a loop that has an axis to itself, or none: */
    Expr *origin;      /* the index at which the tile begins */
    Expr *first_local; /* the first item's distance from there, in iterations */
    Var *local;        /* like the loop's index, stands for that distance in the body */
} Coordinate;

/* An array element, or a short row of them, that each item reads or writes, and that a run of items moves at once. */
typedef struct {
    Expr *place; /* the first */
    int fields;  /* the elements of the row, or 1 */
    Var *value;  /* what stands for it in the body */
    bool is_read, is_written;
} WideAccess;

typedef LIST(WideAccess) WideAccessList;

typedef struct {
    Context *context;
    Kernel *kernel;
    const Plan *plan;
    GpuFunction *function;
    Location location; /* of the directive to blame */
    int most_blocks;
    Block host, allocations; /* before the launch, and before and after the number of blocks is known */
    Block prologue, tile_head, body, epilogue;

    LIST(Coordinate) coordinates;               /* one for each grid loop */
    Expr *tile, *tiles, *iterations;            /* `tile` is NULL if one thread does it all */
    Expr *thread, *lane, *lanes, *team, *teams; /* without nests, each thread is a team */
    Var *blocks;
    Expr *work_bytes; /* that each block needs, or NULL */

    VarList bounded;      /* indices that exceed none of `sizes` by much */
    ExprList sizes;       /* on the host */
    VarList counts;       /* on the host, and no greater than `iterations` */
    VarList partials;     /* each thread's own part of a reduction over the whole launch */
    VarList staged;       /* the shared copies of staged arrays */
    VarList scratch;      /* for reductions, one of each type */
    Map collective;       /* statements of the body that the block runs as they stand, whatever its items are */
    bool is_tile_reusing; /* a tile writes shared memory that the last one may still be reading */
} Launch;

/* Adds the function to the program, and its launch to `out`. Reports what the plan asks in vain. */
void launch_lower(Context *context, Kernel *kernel, const Plan *plan, GpuProgram *program, Block *out);

/* The last step of that, for a launch whose parts have all been written. */
void launch_finish(Launch *launch, GpuProgram *program, Block *out);

/* Declares an index that is `bounded`. A constant or a variable comes back as it is. */
Expr *launch_let(Launch *launch, Block *block, const char *name, Expr *value);
/* Declares an array in the block's shared memory. */
void launch_share(Launch *launch, Var *array);
/* `for name in thread..count by threads` */
Stmt *launch_thread_loop(Launch *launch, const char *name, Expr *count);

/* The steps, in order. */
void launch_find_own_rows(Launch *launch);
void launch_find_streams(Launch *launch);
void launch_place_threads(Launch *launch);
void launch_lower_reductions(Launch *launch);
void launch_privatize_bins(Launch *launch);
void launch_place_arrays(Launch *launch, VarList team_variables);
void launch_hoist_loads(Launch *launch);
void launch_lower_teams(Launch *launch);
void launch_stage(Launch *launch);
void launch_spread_items(Launch *launch);
/* Gives the condition under which the function's `indices` fit in 32 bits. */
Expr *launch_narrow_indices(Launch *launch);
/* Adds to that condition that the function's `aligned` arrays are so. */
Expr *launch_test_alignment(Launch *launch, Expr *fits);

/* The accesses that a run along `index` can make at once. The second also puts their values in their place. */
WideAccessList wide_find(Context *context, Block body, const Var *index);
WideAccessList wide_extract(Context *context, Block body, const Var *index);
/* Whether `place` is among them. */
bool wide_is_found(Context *context, Block body, const Var *index, const Expr *place);
/* The element of the same row as `place`, or past its end, at this distance from its start. */
Expr *wide_field(Context *context, const Expr *place, int field);
/* The bytes of shared memory that one buffer for this stage needs, or -1 if the array cannot be staged. */
int64_t stage_bytes(Context *context, const Plan *plan, const Stage *stage);
/* Removes the declarations that nothing uses. */
void gpu_remove_unused(Context *context, Block *block);
