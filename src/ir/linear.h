/* An i64 expression as a sum: constant + coefficient * atom + ..., where an atom is anything that is not itself a
 * sum or a constant multiple. This is how passes tidy and compare subscripts. */
#pragma once

#include "ir/expr.h"

typedef struct {
    Expr *atom;
    int64_t coefficient; /* not 0 */
} Term;

typedef struct {
    LIST(Term) terms;
    int64_t constant;
} Linear;

/* An empty sum that needs no memory from the arena while it is short. It lasts as long as the block that it is in. */
#define LINEAR_ON_STACK ((Linear){{(Term[8]){{0}}, 0, 8}, 0})

Linear linear_of(Context *context, Expr *expr);
void linear_add(Context *context, Linear *sum, Expr *expr, int64_t scale);
Expr *linear_expr(Context *context, Linear sum);
/* A scalar i64 expression with like terms gathered. Any other expression comes back as it is. */
Expr *linear_tidy(Context *context, Expr *expr);
/* Whether a - b is a constant. */
bool linear_difference(Context *context, Expr *a, Expr *b, int64_t *difference);
/* How much `expr` grows when `var` grows by 1, or NULL if that depends on `var`. */
Expr *linear_slope(Context *context, Expr *expr, const Var *var);
