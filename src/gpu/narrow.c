/* Finds the i64 variables of a function that fit in 32 bits when the launch's sizes are moderate, and widens the
 * operations on them whose results may not:
 *
 *   let h = i * 2654435761;      let h = widen(i) * 2654435761;
 *
 * The function is printed once, over an index type that the launcher picks. Offsets need no widening, because an
 * array's span is among the sizes. */
#include "gpu/launch.h"

#include "ir/linear.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Launch *launch;
    Map bounds; /* from a variable to the largest magnitude that it has */
} Narrowing;

static const double narrow_limit = 2147483647.0;
/* Threads past the end of a loop reach beyond its size by a tile's width times the step. */
static const double size_bound = GPU_LARGEST_SIZE + (double)(1 << 26);
enum { LARGEST_STEP = 256 };

static void set_bound(Narrowing *narrowing, const Var *var, double bound) {
    Arena *arena = narrowing->launch->context->arena;
    if (bound > narrow_limit) return;
    map_put(arena, &narrowing->bounds, var, arena_copy(arena, &bound, sizeof bound));
    map_put(arena, &narrowing->launch->function->indices, var, var);
}

static double bound_of(const Narrowing *narrowing, const Expr *expr);

static double bound_of_binary(const Narrowing *narrowing, const Expr *expr) {
    double a = bound_of(narrowing, expr->args[0]), b = bound_of(narrowing, expr->args[1]);
    switch (expr->op) {
    case OP_ADD:
    case OP_SUB: return a + b;
    case OP_MUL: return a == 0 || b == 0 ? 0 : a * b;
    case OP_DIV: return expr->args[1]->op == OP_CONST && b > 0 ? a / b : a;
    case OP_REM: return fmin(a, b);
    case OP_MOD: return b;
    case OP_MIN:
    case OP_MAX: return fmax(a, b);
    default: return INFINITY;
    }
}

static double bound_of(const Narrowing *narrowing, const Expr *expr) {
    const double *known = expr->op == OP_VAR ? map_get(&narrowing->bounds, expr->var) : NULL;
    switch (expr->op) {
    case OP_CONST: return fabs((double)expr->value.i);
    case OP_VAR: return known ? *known : INFINITY;
    case OP_THREAD_ID: return narrowing->launch->function->threads;
    case OP_BLOCK_ID:
    case OP_BLOCK_COUNT: return GPU_LARGEST_SIZE;
    case OP_NEG:
    case OP_ABS:
    case OP_NARROW:
    case OP_WIDEN: return bound_of(narrowing, expr->args[0]);
    case OP_CHOOSE:
    case OP_SELECT: return fmax(bound_of(narrowing, expr->args[1]), bound_of(narrowing, expr->args[2]));
    case OP_CONVERT: {
        Scalar from = expr->args[0]->type.scalar;
        return !scalar_is_float(from) && scalar_bytes(from) < 4 ? ldexp(1, 8 * scalar_bytes(from)) : INFINITY;
    }
    default: return expr->count == 2 && expr->op != OP_LOAD ? bound_of_binary(narrowing, expr) : INFINITY;
    }
}

/* Whether the target may compute it in fewer than 64 bits. */
static bool is_narrow(const Narrowing *narrowing, const Expr *expr) {
    if (expr->op == OP_VAR || expr->op == OP_CONST) return bound_of(narrowing, expr) <= 2 * narrow_limit + 1;
    if (expr->op == OP_NARROW) return true;
    if (expr->op == OP_WIDEN || expr->op == OP_LOAD || op_info(expr->op)->kind == OP_KIND_CAST) return false;
    int count = expr->op == OP_SHL || expr->op == OP_SHR ? 1 : expr->count;
    for (int i = expr->op == OP_CHOOSE || expr->op == OP_SELECT; i < count; i++)
        if (!is_narrow(narrowing, expr->args[i])) return false;
    return true;
}

static Expr *widen_if_needed(Context *context, Expr *expr, void *data) {
    const Narrowing *narrowing = data;
    if (expr->type.scalar != SCALAR_I64) return expr;
    bool has_helper = expr->op == OP_MIN || expr->op == OP_MAX || expr->op == OP_MOD;
    if (has_helper && fmax(bound_of(narrowing, expr->args[0]), bound_of(narrowing, expr->args[1])) <= narrow_limit)
        return expr_new(context, OP_NARROW, TYPE_INDEX, 1, &expr);
    if (!op_info(expr->op)->symbol) return expr;
    if (!is_narrow(narrowing, expr) || bound_of(narrowing, expr) <= narrow_limit) return expr;
    Expr *wide = expr_copy(context, expr);
    wide->args[0] = expr_new(context, OP_WIDEN, TYPE_INDEX, 1, expr->args);
    return wide;
}

static bool narrow_stmt(Stmt *stmt, void *data) {
    Narrowing *narrowing = data;
    Launch *launch = narrowing->launch;
    if (stmt->kind == STMT_DECLARE && vars_contain(&launch->bounded, stmt->var)) {
        double bound = bound_of(narrowing, stmt->value);
        bool is_bits = stmt->value->op == OP_AND || stmt->value->op == OP_SHR; /* of the thread's number, or a flag */
        set_bound(narrowing, stmt->var, fmin(bound, is_bits ? launch->function->threads : size_bound));
        return false;
    }
    if (stmt->kind != STMT_DECLARE || !stmt->var->is_array)
        stmt_rewrite_own_exprs(launch->context, stmt, widen_if_needed, narrowing);
    if (stmt->kind == STMT_LOOP) {
        double step = stmt->value ? bound_of(narrowing, stmt->value) : fabs((double)stmt->step);
        double inside = fmax(bound_of(narrowing, stmt->start), bound_of(narrowing, stmt->end));
        if (inside + step <= narrow_limit) set_bound(narrowing, stmt->var, inside);
    } else if (stmt->kind == STMT_DECLARE && stmt->var->kind == VAR_LET && stmt->var->type.scalar == SCALAR_I64) {
        set_bound(narrowing, stmt->var, bound_of(narrowing, stmt->value));
    }
    return false;
}

static bool note_product(Expr *expr, void *data) {
    Launch *launch = data;
    if (expr->type.scalar == SCALAR_I64 && expr->count == 2) PUSH(launch->context->arena, launch->sizes, expr);
    return false;
}

static void add_parameter(Narrowing *narrowing, Var *var) {
    Launch *launch = narrowing->launch;
    Context *context = launch->context;
    if (!var->is_array && var->type.scalar == SCALAR_I64) {
        bool is_thread_count = vars_contain(&launch->bounded, var);
        set_bound(narrowing, var, is_thread_count ? launch->function->threads : GPU_LARGEST_SIZE);
        if (!is_thread_count && !vars_contain(&launch->counts, var))
            PUSH(context->arena, launch->sizes, expr_var(context, var));
    }
    if (var->is_array) PUSH(context->arena, launch->sizes, var_span(context, var));
    for (int d = 0; d < var->rank; d++) {
        expr_visit(var->dimensions[d].lower, note_product, launch);
        expr_visit(var->dimensions[d].extent, note_product, launch);
    }
}

static bool is_listed(Context *context, ExprList sizes, Expr *size) {
    int64_t difference;
    EACH (known, sizes)
        if (linear_difference(context, *known, size, &difference) && llabs(difference) < LARGEST_STEP) return true;
    return false;
}

Expr *launch_narrow_indices(Launch *launch) {
    Context *context = launch->context;
    Narrowing narrowing = {.launch = launch};
    ExprList given = launch->sizes, sizes = {0};
    launch->sizes = (ExprList){0};
    EACH (var, launch->function->parameters) add_parameter(&narrowing, *var);
    EACH (size, given) PUSH(context->arena, launch->sizes, *size);
    block_visit(launch->function->body, narrow_stmt, &narrowing);
    bool can_fit = true;
    EACH (at, launch->coordinates) can_fit &= llabs(at->grid->loop->step) <= LARGEST_STEP;
    EACH (size, launch->sizes) {
        if ((*size)->op == OP_CONST)
            can_fit &= bound_of(&narrowing, *size) <= GPU_LARGEST_SIZE;
        else if (!is_listed(context, sizes, *size))
            PUSH(context->arena, sizes, *size);
    }
    if (!can_fit || !sizes.count) return expr_bool(context, can_fit);
    return expr_new(context, OP_FITS, TYPE_BOOL, sizes.count, sizes.items);
}
