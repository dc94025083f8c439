/* A loop that is to run in lanes, as the parts of plan_shape see it. */
#pragma once

#include "schedule/plan.h"

enum { SHORT_TRIPS = 48, LONG_STRIDE = 64, FEW_CYCLES = 8 };

typedef struct {
    Plan *plan;
    Context *context;
    Stmt *lanes;
    int natural;     /* the lanes in one register */
    ExprList places; /* the elements that the lanes write */
    ExprList loads;  /* that differ between lanes */
    bool reduces;    /* the lanes are joined in the end */
} Shape;

/* What the loops inside it do. */
typedef struct {
    Context *context;
    int carried;        /* the most values that an inner loop takes from one iteration to the next */
    bool has_chain;     /* one of them goes through more than an update, so that its latency binds */
    bool is_rolled;     /* an inner loop will not be unrolled */
    double cycles;      /* for one iteration of each loop */
    bool has_short_sum; /* a rolled innermost loop does little but add to one value */
} Work;

/* shape.c */
Shape shape_of(Plan *plan, Stmt *lanes);
bool shape_depends_on(const Shape *shape, const Expr *load, Stmt *loop);
bool shape_is_long(const Shape *shape, const Stmt *loop);
bool shape_is_far(const Shape *shape, const Expr *load, Stmt *loop);
/* Puts the vector loop inside the others of its band, but outside those that accumulate or are unrolled anyway. */
void shape_settle_band(const Shape *shape);
/* The long loop in the body that all lanes run together, and that loads move with; or NULL. */
Stmt *shape_long_inner_loop(const Shape *shape, ExprList *streamed);
/* The nearest forall around the lanes whose iterations use the same vectors as each other; or NULL. */
Stmt *shape_reusing_loop(const Shape *shape, Block around, ExprList loads);
Block shape_band_above(const Shape *shape);
void shape_move_just_outside(const Shape *shape, Stmt *rows);
/* Looks through `mod`, and through a clamp of the index `var` if there is one. */
Expr *shape_without_wrap(Context *context, Expr *expr, void *var);

/* shape_width.c */
Work shape_work(const Shape *shape);
/* How many registers of lanes to keep in flight: enough to hide the latency of what is carried, within the file. */
int shape_interleaving(const Shape *shape);
int shape_mark_lanes(const Shape *shape, int registers);
/* Gives the lanes of the tile. */
int shape_mark_register_tile(const Shape *shape, Stmt *rows);

/* shape_tiles.c */
bool shape_contraction(const Shape *shape, Stmt *rows, Stmt *inner, ExprList streamed);
/* A contraction over a triangle is one over rectangles, but for a few rows along the diagonal. */
bool shape_triangle(const Shape *shape, ExprList streamed);
bool shape_column_walk(const Shape *shape, Stmt *inner);
/* Gives whether any load strides across the lanes and runs along a loop around them. */
bool shape_transposition(const Shape *shape);
