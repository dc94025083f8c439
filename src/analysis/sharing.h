/* How a loop uses a variable that it writes, as far as the text alone shows. */
#pragma once

#include "ir/kernel.h"

/* The operation that joins partial results, if `block` only ever updates `var` with one kind; else OP_NONE. */
Op sharing_reduction(Context *context, Block block, const Var *var);
/* Whether every assignment to `var` is an update with `op`; it may be read too. */
bool sharing_only_updates(Context *context, Block block, const Var *var, Op op);
/* Whether a local float starts from constants that are not NaN and then only takes minima or maxima, so that it never
 * is NaN and a plain comparison will do to update it. */
bool sharing_is_never_nan(const Kernel *kernel, const Var *var);
/* The value that partial results of a reduction into `var` start from. */
Value sharing_identity(const Kernel *kernel, const Var *var, Op op);
/* The one element that `block` accesses of an array, or NULL if the subscripts differ. */
Expr *sharing_only_place(Context *context, Block block, const Var *array);
/* Whether each lane of an access is certain to be an element of its own. */
bool sharing_lanes_are_distinct(const Expr *place);
/* The loops around `stmt`, outermost first. */
Block sharing_loops_around(Context *context, const Kernel *kernel, const Stmt *stmt);
/* Whether each iteration of `loop` plainly has its own elements of `array`: quick, where isl would be thorough. */
bool sharing_is_disjoint(Context *context, Stmt *loop, const Var *array);
/* Whether no other thread or lane can touch `place` while `stmt` runs, so that it is safe to read it and write it
 * back even where the source would not have. */
bool sharing_is_exclusive(Context *context, const Kernel *kernel, const Stmt *stmt, Expr *place);
