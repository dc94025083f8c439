/* Recognising a stencil: a loop over time whose body is a sequence of foralls, which touch the arrays that they write
 * only at constant offsets from their indices. Nothing here changes the kernel.
 *
 * The axes of the grid are in the order of memory, so the last one is contiguous, however the loops were nested. */
#pragma once

#include "ir/kernel.h"

enum { MAX_AXES = 3 };

/* A grid of values that the loop writes. u[0, j, i] and u[1, j, i] are two fields of one array.
 * Arrays that are only read are not fields, and may have any subscripts. */
typedef struct {
    Var *array;
    int number;               /* its place in the stencil's list */
    int dimensions[MAX_AXES]; /* of the array, for each axis */
    Expr *fixed[MAX_RANK];    /* the constant subscript of each other dimension */
} Field;

/* One access to a field. A write has no offset. An update, such as +=, is both a read and a write. */
typedef struct {
    const Field *field;
    Expr *place; /* the OP_LOAD in the sweep's body */
    int offset[MAX_AXES];
    bool is_read, is_write, is_next;
} Tap;

/* One forall. A statement that covers only an edge or a point, such as u[0, i] = 0, has loops of one iteration.
 * A read under a condition may lie outside its array. */
typedef struct {
    Location location;
    Var *indices[MAX_AXES];
    Expr *start[MAX_AXES], *end[MAX_AXES]; /* they use no index and no field, but may use the time */
    Block body;                            /* a copy, with its short loops unrolled; block_copy it for each use */
    LIST(Tap) taps;
} Sweep;

/* The first read of an array that is only read, and that has an element for each point. */
typedef struct {
    const Sweep *sweep;
    Expr *place; /* its subscripts use only the sweep's indices and by-value parameters */
} Coefficient;

typedef struct {
    Stmt *loop; /* what was recognised */
    Var *time;  /* its index, or NULL if it is a lone forall */
    int rank;   /* the number of axes */
    Block lets; /* of each step, which read no field; they may all come before its first sweep */
    LIST(Field *) fields;
    LIST(Sweep *) sweeps;
    LIST(Coefficient) coefficients;
    Block reductions;                     /* one update for each scalar from outside that the sweeps reduce into */
    int below[MAX_AXES], above[MAX_AXES]; /* how far from a point its value after one step may come from; >= 0 */
    bool has_moving_bounds;               /* some bound uses the time or one of `lets` */
} Stencil;

/* `loop` is a `for` with a step of 1, or a forall, which stands for a single step. NULL if it is no stencil, and then
 * `*reason` is a clause such as "the subscript of 'a' on line 4 is not an index plus a constant". */
Stencil *stencil_recognise(Context *context, Stmt *loop, const char **reason);

/* The element of a field at a point of the grid. */
Expr *field_element(Context *context, const Field *field, int rank, Expr *const *point);
const Dimension *field_dimension(const Field *field, int axis);
/* The tap of an OP_LOAD in the sweep's own body, or NULL if that is not of a field. */
const Tap *sweep_tap(const Sweep *sweep, const Expr *place);
/* Whether it writes the field at all, and whether it does so with `next`. */
bool sweep_writes(const Sweep *sweep, const Field *field);
bool sweep_replaces(const Sweep *sweep, const Field *field);
/* Whether every way through `block`, which is all or part of the sweep's body, writes the field. */
bool sweep_always_writes(const Sweep *sweep, Block block, const Field *field);
/* Its furthest offset along an axis, in the direction -1 or 1; at least 0. */
int sweep_reach(const Sweep *sweep, int axis, int direction);
int stencil_reach(const Stencil *stencil, int axis, int direction); /* of any one sweep */
/* Whether the subscript is the sweep's index along the axis plus a constant, and which. */
bool sweep_offset(Context *context, const Sweep *sweep, int axis, Expr *subscript, int *offset);
/* Whether it certainly covers a single point along the axis. */
bool sweep_is_thin(Context *context, const Sweep *sweep, int axis);
/* The sweep that does most of the work. */
const Sweep *stencil_main_sweep(Context *context, const Stencil *stencil);
