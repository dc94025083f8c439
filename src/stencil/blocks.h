/* Dividing a stencil's grid into blocks, one for each MPI rank.
 *
 * All that is compiled is the kernel for a box of the grid: its arrays hold just that box, under their global indices,
 * and its sweeps keep away from the sides where the grid goes on. After n steps the box is right except within n times
 * the reach of those sides. templates/mpi/support.c runs it on a rank's block, and on strips across the block's faces.
 */
#pragma once

#include "ir/machine.h"
#include "stencil/box.h"

/* An array that is divided. The others are whole on every rank. */
typedef struct {
    Var *array;   /* a parameter, or a local array of the kernel */
    Field layout; /* its `array` is the same, with extents that use only parameters */
    bool is_written;
} Divided;

typedef struct Division {
    int rank;
    const char *names[MAX_AXES];          /* of the user's indices */
    Box grid;                             /* around the divided arrays */
    Expr *steps;                          /* of a call */
    int below[MAX_AXES], above[MAX_AXES]; /* the halo that one step uses up */
    bool reads_corners;                   /* in a single step */
    int depth;                            /* the most steps that it pays to make between two exchanges */
    LIST(Divided) arrays;                 /* the written ones first */
    /* Its parameters stand for the kernel's own, then for each divided local array. Then come the low and the high end
     * of the box along each axis, the number of steps that are done already, and the number to make. */
    Kernel *box_kernel;
} Division;

/* NULL, with a clause that says why, if the kernel cannot be divided. */
const Division *blocks_divide(Context *context, const Kernel *kernel, const Machine *machine, const char **reason);

const Divided *blocks_find(const Division *division, const Var *array);
/* Whether the shape of a divided array uses the parameter. */
bool blocks_depend_on(const Division *division, const Var *parameter);

/* What blocks.c has found out, for box_kernel.c. */
typedef struct {
    Context *context;
    const Kernel *kernel;
    const Stencil *stencil;
    Block prelude; /* the statements before the steps */
    Division *division;
} Divider;

/* The sweep's furthest offset into a divided array along an axis, in the direction -1 or 1; at least 0. */
int blocks_reach(const Divider *divider, const Sweep *sweep, int axis, int direction);

Kernel *blocks_box_kernel(const Divider *divider);
