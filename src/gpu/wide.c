/* Finds the accesses that a run of adjacent iterations can make with one instruction.
 *
 *   y[i] += a * x[i];      y_run += a * x_run;      and the caller moves y[i] and x[i] */
#include "gpu/launch.h"

#include "ir/linear.h"

typedef struct {
    Context *context;
    Block body;
    const Var *index;
    WideAccessList found;
} WideSearch;

static bool is_contiguous(const WideSearch *search, Expr *place) {
    const Var *array = place->var;
    if (array->kind == VAR_TABLE || array->space == SPACE_SHARED || block_declares(search->body, array)) return false;
    Expr *offset = var_offset(search->context, array, place->args);
    if (block_affects(search->body, offset) || expr_has_op(offset, OP_LOAD)) return false;
    Expr *slope = linear_slope(search->context, offset, search->index);
    return slope && expr_is_number(slope, 1);
}

static void consider(WideSearch *search, Expr *place) {
    Context *context = search->context;
    if (!is_contiguous(search, place)) return;
    EACH (known, search->found)
        if (expr_equal(known->place, place)) return;
    WideAccess wide = {.place = place};
    bool has_others = false;
    AccessList accesses = block_accesses(context, search->body, place->var);
    EACH (access, accesses) {
        int64_t distance;
        Expr *offsets[] = {var_offset(context, place->var, place->args),
                           var_offset(context, place->var, access->place->args)};
        /* Neighbours in a row cannot all be aligned. */
        if (linear_difference(context, offsets[0], offsets[1], &distance) && distance % GPU_WIDEST_ACCESS) return;
        if (access->is_write && access->stmt->is_atomic) return;
        has_others |= !expr_equal(access->place, place);
        wide.is_read |= !access->is_write || access->stmt->update != OP_NONE;
        wide.is_written |= access->is_write;
    }
    if (wide.is_written && has_others) return;
    wide.value = var_new(context, VAR_LOCAL, gpu_name(context, place->var, "run"), place->type);
    PUSH(context->arena, search->found, wide);
}

/* Only what every iteration touches is known to be in bounds. */
static void search_certain(WideSearch *search, Expr *expr) {
    if (!expr) return;
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < (is_lazy ? 1 : expr->count); i++) search_certain(search, expr->args[i]);
    if (expr->op == OP_LOAD) consider(search, expr);
}

static Expr *replace_place(Context *context, Expr *expr, void *data) {
    const WideAccess *access = data;
    return expr_equal(expr, access->place) ? expr_var(context, access->value) : expr;
}

WideAccessList wide_find(Context *context, Block body, const Var *index) {
    WideSearch search = {context, body, index, {0}};
    EACH (stmt, body) {
        search_certain(&search, (*stmt)->value);
        search_certain(&search, (*stmt)->target);
    }
    return search.found;
}

WideAccessList wide_extract(Context *context, Block body, const Var *index) {
    WideAccessList found = wide_find(context, body, index);
    EACH (access, found) block_rewrite_exprs(context, body, replace_place, access);
    return found;
}
