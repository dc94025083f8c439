/* Expressions. They are pure, and never change once built, so any number of places may share one.
 * Conversions and broadcasts are always explicit. */
#pragma once

#include "ir/op.h"
#include "ir/var.h"

struct Expr {
    Op op;
    Type type;
    int count;
    Expr **args;
    Value value;          /* of OP_CONST */
    Var *var;             /* of OP_VAR, OP_LOAD and OP_RELEASE */
    const Extern *callee; /* of OP_CALL */
    Expr *mask;           /* of OP_LOAD, or NULL: memory is untouched where it is false, and those lanes read as 0 */
    int alignment;        /* of OP_LOAD: bytes that the address of lane 0 is proved to be a multiple of, or 0 */
    Location location;
};

typedef LIST(Expr *) ExprList;

/* The general constructor: copies `args`, and simplifies nothing. */
Expr *expr_new(Context *context, Op op, Type type, int count, Expr *const *args);
/* A copy to change before anyone else sees it. It has its own `args`. */
Expr *expr_copy(Context *context, const Expr *expr);
Expr *expr_at(Context *context, Expr *expr, Location location);

/* A constant; for a vector type, broadcast. */
Expr *expr_constant(Context *context, Type type, Value value);
/* The same, from a small whole number, for a type of any kind. */
Expr *expr_number(Context *context, Type type, int64_t number);
Expr *expr_index(Context *context, int64_t number);
Expr *expr_bool(Context *context, bool truth);
Expr *expr_var(Context *context, Var *var);
/* An element, or one for each lane if any subscript is a vector: a slice is a RAMP with stride 1, anything else
 * gathers. Subscripts are i64, one for each dimension. `mask` is NULL unless the load is a vector. */
Expr *expr_load(Context *context, Var *array, Expr *const *subscripts, Expr *mask);

/* The constructors below work out the result type, broadcast a scalar beside a vector, fold constants unless that
 * faults, and drop integer and boolean identities such as x + 0. They never change a result. */
Expr *expr_unary(Context *context, Op op, Expr *a);
Expr *expr_binary(Context *context, Op op, Expr *a, Expr *b);
Expr *expr_ternary(Context *context, Op op, Expr *a, Expr *b, Expr *c); /* FMA, SELECT, CHOOSE, INSERT */
Expr *expr_cast(Context *context, Op op, Scalar to, Expr *a);
Expr *expr_convert(Context *context, Scalar to, Expr *a);
Expr *expr_broadcast(Context *context, Expr *a, int lanes); /* a vector of that many lanes stays as it is */
Expr *expr_ramp(Context *context, Expr *base, Expr *stride, int lanes);
Expr *expr_slice(Context *context, Expr *vector, int first, int lanes); /* one lane gives a scalar */
Expr *expr_shuffle(Context *context, Expr *a, Expr *b, const int *picks, int lanes);
/* `expr` with other operands, through the constructors above. Keeps its location, variable and mask. */
Expr *expr_rebuild(Context *context, const Expr *expr, Expr *const *args);

/* Shorthands. */
Expr *expr_add(Context *context, Expr *a, Expr *b);
Expr *expr_sub(Context *context, Expr *a, Expr *b);
Expr *expr_mul(Context *context, Expr *a, Expr *b);
Expr *expr_plus(Context *context, Expr *a, int64_t number);
Expr *expr_times(Context *context, Expr *a, int64_t number);
/* Either may be NULL, which stands for true. Scalars are joined by &&, vectors by &. */
Expr *expr_both(Context *context, Expr *a, Expr *b);

/* Whether it is an integer or bool constant, perhaps broadcast. `number` may be NULL. */
bool expr_is_integer(const Expr *expr, int64_t *number);
bool expr_is_number(const Expr *expr, int64_t number);
/* The same tree, locations aside. Either may be NULL. */
bool expr_equal(const Expr *a, const Expr *b);
