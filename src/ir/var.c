#include "ir/var.h"

#include "ir/expr.h"
#include "ir/linear.h"

Var *var_new(Context *context, VarKind kind, const char *name, Type type) {
    return var_copy(context, &(Var){.name = name, .kind = kind, .type = type});
}

Var *var_copy(Context *context, const Var *var) {
    Var *copy = arena_copy(context->arena, var, sizeof *var);
    copy->id = context->variable_count++;
    copy->dimensions = arena_copy(context->arena, var->dimensions, (size_t)var->rank * sizeof(Dimension));
    return copy;
}

void var_shape(Context *context, Var *var, int rank, Expr *const *lowers, Expr *const *extents) {
    var->is_array = true;
    var->rank = rank;
    var->dimensions = NEW_ARRAY(context->arena, Dimension, rank);
    Expr *stride = expr_index(context, 1);
    for (int step = 0; step < rank; step++) {
        int d = var->is_column_major ? step : rank - 1 - step;
        var->dimensions[d] = (Dimension){lowers ? lowers[d] : expr_index(context, 0), extents[d], stride};
        stride = step == 0 && var->leading ? var->leading : expr_mul(context, extents[d], stride);
    }
}

Var *var_new_array(Context *context, const char *name, Scalar element, int rank, Expr *const *extents) {
    Var *array = var_new(context, VAR_LOCAL, name, type_of(element, 1));
    var_shape(context, array, rank, NULL, extents);
    return array;
}

Var *var_stacked(Context *context, const Var *var, const char *suffix, Expr *count) {
    Var *stack = var_new(context, VAR_LOCAL, arena_printf(context->arena, "%s%s", var->name, suffix), var->type);
    Expr *lowers[MAX_RANK] = {expr_index(context, 0)}, *extents[MAX_RANK] = {count};
    int rank = count != NULL;
    for (int d = 0; d < var->rank; d++, rank++) {
        lowers[rank] = var->dimensions[d].lower;
        extents[rank] = var->dimensions[d].extent;
    }
    stack->is_column_major = var->is_column_major && !count;
    stack->is_overrun = var->is_overrun;
    var_shape(context, stack, rank, lowers, extents);
    return stack;
}

bool var_is_parameter(const Var *var) {
    return var->kind <= VAR_INOUT;
}

bool var_is_writable(const Var *var) {
    return var->kind == VAR_OUT || var->kind == VAR_INOUT || var->kind == VAR_LOCAL;
}

Expr *var_element_count(Context *context, const Var *array) {
    Expr *count = expr_index(context, 1);
    for (int d = 0; d < array->rank; d++) count = expr_mul(context, count, array->dimensions[d].extent);
    return count;
}

Expr *var_span(Context *context, const Var *array) {
    Expr *count = var_element_count(context, array);
    if (!array->leading) return count;
    Expr *span = expr_index(context, 1), *zero = expr_index(context, 0);
    for (const Dimension *d = array->dimensions; d < array->dimensions + array->rank; d++)
        span = expr_add(context, span, expr_mul(context, expr_plus(context, d->extent, -1), d->stride));
    return expr_ternary(context, OP_CHOOSE, expr_binary(context, OP_GT, count, zero), linear_tidy(context, span), zero);
}

Expr *var_offset(Context *context, const Var *array, Expr *const *subscripts) {
    Expr *offset = expr_index(context, 0);
    for (int step = 0; step < array->rank; step++) {
        int d = array->is_column_major ? array->rank - 1 - step : step;
        Expr *position = linear_tidy(context, expr_sub(context, subscripts[d], array->dimensions[d].lower));
        offset = expr_add(context, offset, expr_mul(context, position, array->dimensions[d].stride));
    }
    return linear_tidy(context, offset);
}

bool vars_contain(const VarList *vars, const Var *var) {
    EACH (item, *vars)
        if (*item == var) return true;
    return false;
}

void vars_add(Context *context, VarList *vars, Var *var) {
    if (!vars_contain(vars, var)) PUSH(context->arena, *vars, var);
}
