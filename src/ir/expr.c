/* Expression nodes. The constructors that fold are in fold.c. */
#include "ir/expr.h"

#include "ir/evaluate.h"

Expr *expr_new(Context *context, Op op, Type type, int count, Expr *const *args) {
    Expr *expr = arena_alloc(context->arena, sizeof *expr + (size_t)count * sizeof(Expr *));
    expr->op = op;
    expr->type = type;
    expr->count = count;
    expr->args = (Expr **)(expr + 1);
    for (int k = 0; k < count; k++) expr->args[k] = args[k];
    return expr;
}

Expr *expr_copy(Context *context, const Expr *expr) {
    Expr *copy = expr_new(context, expr->op, expr->type, expr->count, expr->args), **args = copy->args;
    *copy = *expr;
    copy->args = args;
    return copy;
}

Expr *expr_at(Context *context, Expr *expr, Location location) {
    Expr *copy = expr_copy(context, expr);
    copy->location = location;
    return copy;
}

Expr *expr_constant(Context *context, Type type, Value value) {
    Expr *constant = expr_new(context, OP_CONST, type_of(type.scalar, 1), 0, NULL);
    constant->value = value_normalize(type.scalar, value);
    return expr_broadcast(context, constant, type.lanes);
}

Expr *expr_number(Context *context, Type type, int64_t number) {
    Value value = scalar_is_float(type.scalar) ? (Value){.f = (double)number} : (Value){.i = number};
    return expr_constant(context, type, value);
}

Expr *expr_index(Context *context, int64_t number) {
    return expr_number(context, TYPE_INDEX, number);
}

Expr *expr_bool(Context *context, bool truth) {
    return expr_number(context, TYPE_BOOL, truth);
}

Expr *expr_var(Context *context, Var *var) {
    Expr *expr = expr_new(context, OP_VAR, var->type, 0, NULL);
    expr->var = var;
    return expr;
}

Expr *expr_load(Context *context, Var *array, Expr *const *subscripts, Expr *mask) {
    Expr *load = expr_new(context, OP_LOAD, array->type, array->rank, subscripts);
    for (int d = 0; d < array->rank; d++)
        if (subscripts[d]->type.lanes > 1) load->type.lanes = subscripts[d]->type.lanes;
    load->var = array;
    load->mask = mask && !expr_is_number(mask, 1) ? mask : NULL;
    return load;
}

Expr *expr_broadcast(Context *context, Expr *a, int lanes) {
    if (a->type.lanes == lanes) return a;
    INVARIANT(a->type.lanes == 1);
    return expr_new(context, OP_BROADCAST, type_of(a->type.scalar, lanes), 1, &a);
}

Expr *expr_ramp(Context *context, Expr *base, Expr *stride, int lanes) {
    if (lanes == 1 || expr_is_number(stride, 0)) return expr_broadcast(context, base, lanes);
    return expr_new(context, OP_RAMP, type_of(base->type.scalar, lanes), 2, (Expr *[]){base, stride});
}

Expr *expr_shuffle(Context *context, Expr *a, Expr *b, const int *picks, int lanes) {
    Expr *args[2 + MAX_LANES] = {a, b};
    for (int lane = 0; lane < lanes; lane++) args[2 + lane] = expr_index(context, picks[lane]);
    return expr_new(context, OP_SHUFFLE, type_of(a->type.scalar, lanes), 2 + lanes, args);
}

Expr *expr_convert(Context *context, Scalar to, Expr *a) {
    return expr_cast(context, OP_CONVERT, to, a);
}

Expr *expr_add(Context *context, Expr *a, Expr *b) {
    return expr_binary(context, OP_ADD, a, b);
}

Expr *expr_sub(Context *context, Expr *a, Expr *b) {
    return expr_binary(context, OP_SUB, a, b);
}

Expr *expr_mul(Context *context, Expr *a, Expr *b) {
    return expr_binary(context, OP_MUL, a, b);
}

Expr *expr_plus(Context *context, Expr *a, int64_t number) {
    if (number == 0 && scalar_is_integer(a->type.scalar)) return a;
    bool subtracts = number < 0 && number != INT64_MIN;
    Expr *amount = expr_number(context, type_of(a->type.scalar, 1), subtracts ? -number : number);
    return expr_binary(context, subtracts ? OP_SUB : OP_ADD, a, amount);
}

Expr *expr_times(Context *context, Expr *a, int64_t number) {
    if (number == 1 && scalar_is_integer(a->type.scalar)) return a;
    return expr_mul(context, a, expr_number(context, type_of(a->type.scalar, 1), number));
}

Expr *expr_both(Context *context, Expr *a, Expr *b) {
    if (!a || !b) return a ? a : b;
    return expr_binary(context, a->type.lanes > 1 || b->type.lanes > 1 ? OP_AND : OP_AND_THEN, a, b);
}

bool expr_is_integer(const Expr *expr, int64_t *number) {
    if (expr->op == OP_BROADCAST) expr = expr->args[0];
    if (expr->op != OP_CONST || scalar_is_float(expr->type.scalar)) return false;
    if (number) *number = expr->value.i;
    return true;
}

bool expr_is_number(const Expr *expr, int64_t number) {
    int64_t actual;
    return expr_is_integer(expr, &actual) && actual == number;
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a == b) return true;
    if (!a || !b || a->op != b->op || !type_equal(a->type, b->type) || a->count != b->count) return false;
    if (a->var != b->var || a->callee != b->callee || a->value.u != b->value.u || !expr_equal(a->mask, b->mask))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!expr_equal(a->args[i], b->args[i])) return false;
    return true;
}
