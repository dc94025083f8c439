/* Questions about loop nests, and small pieces of IR, that several GPU passes share. */
#pragma once

#include "ir/kernel.h"
#include "ir/walk.h"

/* `root` and the foralls nested perfectly within it whose bounds it does not affect, outermost first. */
Block nest_of(Context *context, Stmt *root);
/* Nests these loops of `nest` outermost, and the others within them. Gives the new root, for the caller to place. */
Stmt *nest_reorder(Context *context, Block nest, Block outermost);
bool nest_lists(Block loops, const Stmt *loop);
/* Whether the loop always runs the same number of times. `trips` may be NULL. */
bool nest_has_constant_trips(Context *context, const Stmt *loop, int64_t *trips);
/* The product of the loops' trip counts, or -1 unless it is a constant below 2^40. */
int64_t nest_constant_trips(Context *context, Block loops);
/* The loop's index in its iteration `number`, counted from 0. */
Expr *nest_index_at(Context *context, const Stmt *loop, Expr *number);
/* Whether `index` has not yet reached the loop's end. */
Expr *nest_is_before_end(Context *context, const Stmt *loop, Expr *index);
/* A bound on `expr`, from above or below, over all that `root` may do, in terms of what it does not affect; or NULL. */
Expr *nest_bound(Context *context, Stmt *root, Expr *expr, bool is_upper);
/* The statement within `block` that declares `var`, or NULL. */
Stmt *nest_declaration(Block block, const Var *var);
bool nest_contains(Block block, const Stmt *wanted);
/* Whether it is, or holds, a `break` or `continue` of a loop around it. */
bool nest_escapes(Stmt *stmt);
/* Whether `stmt` is an `if`, or a loop without jumps, that goes the same way whatever the `varying` variables hold. */
bool nest_is_uniform(Stmt *stmt, const VarList *varying);
/* The variables that statements of the block declare with `let` or `var`, and the arrays that it writes. */
VarList nest_changing(Context *context, Block block);
bool nest_uses_any(Expr *expr, const VarList *vars);

/* Whether this operation itself is an integer division that could be by zero. */
bool gpu_divides_by_variable(const Expr *expr);

/* The statements from `first` on. They share the block's storage. */
Block block_from(Block block, int first);
/* `for name in 0..count`, which the target's compiler is to unroll. */
Stmt *gpu_unrolled_loop(Context *context, const char *name, int64_t count);
/* Adds such a loop to `*inside`, which then becomes its body, and gives its index. One iteration needs no loop. */
Expr *gpu_add_loop(Context *context, Block **inside, const char *name, int start, int end);
/* Gives the block where statements go that are to run under `condition`, which may be NULL. */
Block *gpu_add_if(Context *context, Block *block, Expr *condition);
/* low <= value < end */
Expr *gpu_is_between(Context *context, Expr *value, Expr *low, Expr *end);
Expr *gpu_dimension_end(Context *context, const Dimension *dimension);
/* `all && more`, without the terms of `more` that `all` has already. */
Expr *gpu_also(Context *context, Expr *all, Expr *more);
/* Adds `body` to `out`, under `condition` unless that is NULL or true. */
void gpu_add_guarded(Context *context, Block *out, Expr *condition, Block body);
/* Makes `while c { .. }` into `while true { if !c { break; } .. }`. */
void gpu_test_inside(Context *context, Stmt *loop);
Stmt *gpu_barrier(Context *context);
Stmt *gpu_copy_wide(Context *context, Expr *to, Expr *from, int elements);
Expr *gpu_is_aligned(Context *context, Expr *place, int bytes);
/* Whether a reduction with `op` that has come to `total` would change anything. */
Expr *gpu_is_not_identity(Context *context, Op op, Expr *total);
Expr *gpu_divide(Context *context, Expr *a, int64_t b);
Expr *gpu_remainder(Context *context, Expr *a, int64_t b);
/* a / b rounded up, for a >= 0 and b > 0. */
Expr *gpu_divide_up(Context *context, Expr *a, Expr *b);
/* Splits `flat` into one position below each of `extents`, of which the last varies fastest. The first is unbounded. */
ExprList gpu_split_position(Context *context, Expr *flat, ExprList extents);
/* "name_suffix" */
const char *gpu_name(Context *context, const Var *var, const char *suffix);

/* The dimension whose elements are adjacent. */
int array_contiguous_dimension(const Var *array);
/* Its size, or -1 unless that is a constant. A scalar has its type's. */
int64_t array_constant_bytes(Context *context, const Var *var);
/* A local array with a copy of `var` for each position in `extents`. Those vary fastest in memory, or else slowest. */
Var *array_of_copies(Context *context, const Var *var, ExprList extents, bool is_fastest);
/* Makes each use of `var` in the block one of the copy at `position` in such an array. */
void array_redirect(Context *context, Block block, const Var *var, Var *copies, ExprList position, bool is_fastest);
