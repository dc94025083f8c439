/* Boxes of grid points, and the index arithmetic on them. All expressions are i64 scalars. */
#pragma once

#include "stencil/stencil.h"

typedef struct {
    Expr *low[MAX_AXES], *high[MAX_AXES]; /* `high` is excluded */
} Box;

/* These gather like terms, and decide at once where the operands differ by a constant. */
Expr *index_least(Context *context, Expr *a, Expr *b);
Expr *index_greatest(Context *context, Expr *a, Expr *b);
Expr *index_plus(Context *context, Expr *a, int64_t number);
/* a + factor * b */
Expr *index_add(Context *context, Expr *a, int64_t factor, Expr *b);
/* For an `a` that is not negative. */
Expr *index_divide_up(Context *context, Expr *a, Expr *b);
bool index_is_at_most(Context *context, Expr *a, Expr *b); /* certainly */
/* A name for the value: itself if it is short, or else a let of `block`, which is added unless it is there. */
Expr *index_name(Context *context, Block *block, const char *stem, const char *suffix, Expr *value);

Box box_of_sweep(const Sweep *sweep, int rank);
Box box_of_field(Context *context, const Field *field, int rank);
Box box_intersection(Context *context, Box a, Box b, int rank);
/* The smallest box around both. */
Box box_union(Context *context, Box a, Box b, int rank);
bool box_equal(Box a, Box b, int rank);
Expr *box_extent(Context *context, Box box, int axis);
Expr *box_is_inhabited(Context *context, Box box, int rank);
/* The box around all the fields. */
Box box_of_fields(Context *context, const Stencil *stencil);

/* Adds a loop to the block. */
Stmt *block_loop(Context *context, Block *block, const char *index_name, Expr *start, Expr *end, int64_t step);
/* Adds an `if` to the block, and gives its body. */
Block *block_if(Context *context, Block *block, Expr *condition);
