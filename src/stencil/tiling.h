/* What the parts of the time tiler share while they build the loops of one stencil. See plan.h for the method. */
#pragma once

#include "stencil/box.h"
#include "stencil/plan.h"

enum { LINE_BYTES = 64 };

/* A place where the values of a field are. */
typedef struct {
    const Field *field;
    Var *buffer;            /* NULL for the field's own array */
    Expr *grid;             /* which one, if the buffer holds several */
    Expr *component;        /* NULL unless the buffer holds several fields */
    Expr *origin[MAX_AXES]; /* the point at subscript 0 */
    bool is_ring;           /* the first axis wraps round */
} View;

typedef struct {
    View from, to;
} Move;

typedef LIST(Move) MoveList;

typedef struct {
    Context *context;
    const Stencil *stencil;
    const Plan *plan;
    int rank;
    const char *names[MAX_AXES]; /* of the user's indices */
    Box hull, written;           /* around all points that are touched, and all that are written */
    bool stays_in_arrays;        /* certainly, even where a read is under a condition */
    Expr *depth;                 /* the most steps in a pass of this call */
    Expr *slots;                 /* of the ring */
    Expr *slot_mask;             /* one less, if that is a power of two; or NULL */
    View *windows;               /* for each field, before any shift */
    Map values;                  /* what stands for the time, the step's lets and the reductions */

    /* Of the loops that are being built. */
    Expr *first_time, *steps;     /* of the pass */
    Box tile;                     /* before any lag; NULL along an axis that is not tiled */
    Expr *chunk_low, *chunk_high; /* the thread's part of the first axis; NULL in a pipeline */
} Tiling;

/* views.c */

/* Declares buffers that hold the fields with a window, those of one type together, and gives a view for each field.
 * With `grids`, they hold that many of each. */
View *views_declare(const Tiling *tiling, Block *block, const char *name, Expr *grids, Expr *const *extents);
/* The field's window after it has moved `shifts` times. */
View view_shifted(const Tiling *tiling, Block *block, const Field *field, Expr *shifts);
/* Ring slots become lets of `lets`, which holds the loop over the first axis constant. */
Expr *view_element(const Tiling *tiling, const View *view, Expr *const *point, Block *lets);
/* Copies the points of the box that are within each field, in ascending order. */
void views_copy(const Tiling *tiling, Block *block, MoveList moves, Box box);
/* Marks a loop to run that many vectors at a time, if the machine and the body allow. */
void tiling_vectorize(const Tiling *tiling, Stmt *loop, int vectors);
/* The box cut down to the field's array, where the hull may be larger than that. */
Box view_clip(const Tiling *tiling, const Field *field, Box box);
/* The points of the current tile, `lag` behind it, that are within `limit`. */
Box tiling_behind(const Tiling *tiling, Expr *const *lag, Box limit);
Box tiling_name_box(const Tiling *tiling, Block *block, Box box, const char *low_suffix, const char *high_suffix);

/* stage.c */

/* Runs every step of the pass on the current tile. */
void tiling_add_steps(Tiling *tiling, Block *block);

/* prefetch.c */

/* In two dimensions: asks for this step's share of what the next tile will load from memory. */
void tiling_add_prefetches(const Tiling *tiling, Block *block, Expr *step);

/* rows.c */

/* One sweep of one step. */
typedef struct {
    const Sweep *sweep;
    View *sources, *targets; /* for each field */
    MoveList moves;          /* of the fields with `next` */
    bool is_repeatable;      /* computing a point twice does no harm */
    Box all, run;            /* the points to be moved, and those among them that the sweep computes */
} Stage;

void tiling_add_rows(Tiling *tiling, Block *block, const Stage *stage);

/* passes.c */

/* What takes the place of the stencil's loop. */
Block tiling_build(Context *context, const Plan *plan);
