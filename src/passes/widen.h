/* The heart of the vectoriser: the body of a loop, rewritten to run several iterations at once. */
#pragma once

#include "analysis/facts.h"
#include "analysis/variance.h"
#include "ir/machine.h"

/* The lanes that are running. */
typedef struct {
    Expr *mask; /* NULL for all */
    bool may_be_empty;
    int depth; /* as variance_depth counts */
} Active;

typedef struct {
    Context *context;
    const Kernel *kernel;
    const Machine *machine;
    Facts *facts;
    const Variance *variance;
    int lanes;
    Map values;          /* each variable of the loop, and each one that it reduces into, to its counterpart */
    Map free_depths;     /* a variable to the depth of a loop after which it is dead */
    bool is_partial;     /* some lanes may lie past the end of the loop */
    Expr *tail;          /* then, the others */
    int ragged_depth;    /* how many loops with bounds that vary are open */
    const Var *streamed; /* the array whose streaming stores are aligned, and so need no prefetch; or NULL */
} Widener;

/* The index of `loop` stands for lane 0 in the result. */
Block widen_body(Widener *widener, const Stmt *loop);

/* A scalar if `expr` is uniform. It does not fault for the sake of a lane that is off. */
Expr *widen_expr(Widener *widener, Expr *expr, Active active);
Expr *widen_to_vector(Widener *widener, Expr *expr, Active active);
/* The OP_VAR or OP_LOAD that an assignment writes, without a mask. */
Expr *widen_place(Widener *widener, Expr *place, Active active);
/* Whether lanes that are off may touch this element too. */
bool widen_is_safe(const Widener *widener, const Expr *load);
/* Joins the lanes of a vector, down to `lanes` of them. */
Expr *widen_reduce(Context *context, Block *out, Op op, Expr *vector, int lanes);
void widen_assignment(Widener *widener, const Stmt *stmt, Active active, Block *out);
/* Adds `block`, under a test if no lane may be running. */
void widen_add_guarded(Widener *widener, Block block, Active active, Block *out);
