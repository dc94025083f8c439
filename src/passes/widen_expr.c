#include "passes/widen.h"

#include "ir/walk.h"

Expr *widen_to_vector(Widener *widener, Expr *expr, Active active) {
    return expr_broadcast(widener->context, widen_expr(widener, expr, active), widener->lanes);
}

bool widen_is_safe(const Widener *widener, const Expr *load) {
    return !widener->ragged_depth && facts_in_bounds(widener->facts, load);
}

static bool divides(const Expr *expr) {
    return (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) && scalar_is_integer(expr->type.scalar);
}

static bool has_fault(Expr *expr, void *widener) {
    int64_t divisor;
    if (divides(expr)) return !expr_is_integer(expr->args[1], &divisor) || divisor == 0 || divisor == -1;
    return expr->op == OP_LOAD && !widen_is_safe(widener, expr);
}

static Expr *widen_uniform(Widener *widener, Expr *expr, Active active) {
    Context *context = widener->context;
    Expr *value = expr_substitute_all(context, expr, &widener->values);
    if (!active.may_be_empty || !expr_visit(expr, has_fault, widener)) return value;
    return expr_ternary(context, OP_CHOOSE, expr_unary(context, OP_ANY, active.mask), value,
                        expr_number(context, value->type, 0));
}

Expr *widen_place(Widener *widener, Expr *place, Active active) {
    Context *context = widener->context;
    Expr *counterpart = map_get(&widener->values, place->var), *subscripts[MAX_RANK];
    if (place->op == OP_VAR) return counterpart;
    bool has_lanes = variance_var_varies(widener->variance, place->var);
    int first = has_lanes && place->var->is_column_major;
    for (int d = 0; d < place->count; d++) subscripts[first + d] = widen_expr(widener, place->args[d], active);
    if (has_lanes)
        subscripts[first ? 0 : place->count] =
            expr_ramp(context, expr_index(context, 0), expr_index(context, 1), widener->lanes);
    return expr_at(context, expr_load(context, counterpart ? counterpart->var : place->var, subscripts, NULL),
                   place->location);
}

static Expr *widen_load(Widener *widener, Expr *load, Active active) {
    Expr *wide = widen_place(widener, load, active);
    if (wide->type.lanes == 1) {
        /* The lanes cancelled out, as in a[i - i]. */
        Context *context = widener->context;
        Expr *any = active.mask ? expr_unary(context, OP_ANY, active.mask) : expr_bool(context, true);
        return expr_ternary(context, OP_CHOOSE, any, wide, expr_number(context, wide->type, 0));
    }
    bool is_own = variance_var_varies(widener->variance, load->var);
    for (int d = 0; d < load->count; d++) is_own &= !variance_varies(widener->variance, load->args[d]);
    wide->mask = active.mask;
    if (active.mask && (is_own || active.mask != widener->tail) && widen_is_safe(widener, load))
        wide->mask = is_own ? NULL : widener->tail;
    return wide;
}

static Active under(Widener *widener, Active active, Expr *condition) {
    return (Active){expr_both(widener->context, active.mask, condition), true, active.depth};
}

static Expr *widen_choice(Widener *widener, Expr *condition, Expr *yes, Expr *no, Active active) {
    Context *context = widener->context;
    Expr *test = widen_expr(widener, condition, active);
    if (test->type.lanes == 1)
        return expr_ternary(context, OP_CHOOSE, test, widen_to_vector(widener, yes, active),
                            widen_to_vector(widener, no, active));
    Expr *a = widen_to_vector(widener, yes, under(widener, active, test));
    Expr *b = widen_to_vector(widener, no, under(widener, active, expr_unary(context, OP_NOT, test)));
    if (a->type.scalar == SCALAR_BOOL && expr_is_number(b, 0)) return expr_binary(context, OP_AND, test, a);
    if (a->type.scalar == SCALAR_BOOL && expr_is_number(a, 1)) return expr_binary(context, OP_OR, test, b);
    return expr_ternary(context, OP_SELECT, test, a, b);
}

/* For an operation with no vector form. */
static Expr *lane_by_lane(Widener *widener, const Expr *expr, Expr **args, Active active) {
    Context *context = widener->context;
    Expr *results[MAX_LANES], **operands = NEW_ARRAY(context->arena, Expr *, expr->count);
    for (int lane = 0; lane < widener->lanes; lane++) {
        for (int i = 0; i < expr->count; i++) operands[i] = expr_slice(context, args[i], lane, 1);
        Expr *is_on = active.mask ? expr_slice(context, active.mask, lane, 1) : expr_bool(context, true);
        results[lane] = expr_ternary(context, OP_CHOOSE, is_on, expr_rebuild(context, expr, operands),
                                     expr_number(context, expr->type, 0));
    }
    return expr_new(context, OP_VECTOR, type_of(expr->type.scalar, widener->lanes), widener->lanes, results);
}

static Expr *widen_operation(Widener *widener, Expr *expr, Active active) {
    Context *context = widener->context;
    Expr **args = NEW_ARRAY(context->arena, Expr *, expr->count);
    for (int i = 0; i < expr->count; i++) args[i] = widen_to_vector(widener, expr->args[i], active);
    if (!op_is_lanewise(expr->op)) return lane_by_lane(widener, expr, args, active);
    if (active.mask && divides(expr) && has_fault(expr, widener))
        args[1] = expr_ternary(context, OP_SELECT, active.mask, args[1], expr_number(context, args[1]->type, 1));
    return expr_rebuild(context, expr, args);
}

Expr *widen_expr(Widener *widener, Expr *expr, Active active) {
    Context *context = widener->context;
    if (!variance_varies(widener->variance, expr)) return widen_uniform(widener, expr, active);
    Expr **args = expr->args;
    switch (expr->op) {
    case OP_VAR: return map_get(&widener->values, expr->var);
    case OP_LOAD: return widen_load(widener, expr, active);
    case OP_CHOOSE: return widen_choice(widener, args[0], args[1], args[2], active);
    case OP_AND_THEN: return widen_choice(widener, args[0], args[1], expr_bool(context, false), active);
    case OP_OR_ELSE: return widen_choice(widener, args[0], expr_bool(context, true), args[1], active);
    default: return widen_operation(widener, expr, active);
    }
}

Expr *widen_reduce(Context *context, Block *out, Op op, Expr *vector, int lanes) {
    Op across = op == OP_ADD ? OP_HSUM : op == OP_MIN ? OP_HMIN : op == OP_MAX ? OP_HMAX : OP_NONE;
    if (op == OP_OR && vector->type.scalar == SCALAR_BOOL) across = OP_ANY;
    if (lanes == 1 && across != OP_NONE) return expr_unary(context, across, vector);
    while (vector->type.lanes > lanes) {
        int half = vector->type.lanes / 2;
        if (vector->op != OP_VAR) vector = block_let(context, out, "partial", vector);
        Expr *joined = block_var(context, out, vector->var->name, expr_slice(context, vector, 0, half));
        block_add(context, out, stmt_reduce(context, joined, op, expr_slice(context, vector, half, half)));
        joined->var->is_total = vector->var->is_total;
        vector = joined;
    }
    return vector;
}
