#include "bind/sizes.h"

#include "bind/binding.h"
#include "ir/walk.h"

/* What the kernel declares is equal to what was measured. */
typedef struct {
    Expr *declared, *measured;
} Equation;

typedef LIST(Equation) EquationList;

bool sizes_give(const Sizes *sizes, const Var *parameter) {
    EACH (size, sizes->sizes)
        if (size->parameter == parameter) return true;
    return false;
}

static bool is_unknown(Expr *expr, void *sizes) {
    return expr->op == OP_VAR && !sizes_give(sizes, expr->var);
}

static bool is_known(Sizes *sizes, Expr *expr) {
    return !expr_visit(expr, is_unknown, sizes);
}

/* Moves one operation to the other side: `n + 1 = e` becomes `n = e - 1`. False if that has no single answer. */
static bool unwrap(Context *context, Sizes *sizes, Equation *equation) {
    Expr *declared = equation->declared, *measured = equation->measured;
    if (declared->op == OP_CONVERT) {
        equation->declared = declared->args[0];
        return scalar_is_integer(declared->args[0]->type.scalar) &&
               type_bytes(declared->args[0]->type) <= type_bytes(declared->type);
    }
    if (declared->op != OP_ADD && declared->op != OP_SUB && declared->op != OP_MUL) return false;
    int side = is_known(sizes, declared->args[0]) ? 0 : 1;
    if (!is_known(sizes, declared->args[side])) return false;
    Expr *known = expr_convert(context, SCALAR_I64, declared->args[side]);
    equation->declared = declared->args[!side];
    if (declared->op == OP_ADD)
        equation->measured = expr_sub(context, measured, known);
    else if (declared->op == OP_SUB)
        equation->measured = side ? expr_add(context, measured, known) : expr_sub(context, known, measured);
    else if (expr_is_integer(known, NULL) && !expr_is_number(known, 0))
        equation->measured = expr_binary(context, OP_DIV, measured, known);
    else
        return false;
    return true;
}

static bool solve(Context *context, Sizes *sizes, Equation equation) {
    if (is_known(sizes, equation.declared)) return false;
    while (equation.declared->op != OP_VAR)
        if (!unwrap(context, sizes, &equation)) return false;
    PUSH(context->arena, sizes->sizes, {equation.declared->var, equation.measured});
    return true;
}

static Expr *measure(Context *context, Sizes *sizes, const Var *array, int axis) {
    PUSH(context->arena, sizes->measures, {array, axis, var_new(context, VAR_LET, array->name, TYPE_INDEX)});
    return expr_var(context, LAST(sizes->measures).reading);
}

/* Extents come before strides, which say nothing when an array has one row. */
static EquationList equations_of(Context *context, const Kernel *kernel, Sizes *sizes) {
    EquationList equations = {0};
    EACH (array, kernel->parameters) {
        ExprList extents = binding_extents(context->arena, *array);
        for (int axis = 0; axis < extents.count; axis++)
            PUSH(context->arena, equations, {extents.items[axis], measure(context, sizes, *array, axis)});
    }
    EACH (array, kernel->parameters)
        if ((*array)->leading)
            PUSH(context->arena, equations, {(*array)->leading, measure(context, sizes, *array, LEADING_AXIS)});
    return equations;
}

Sizes sizes_infer(Context *context, const Kernel *kernel) {
    Sizes sizes = {0};
    EquationList equations = equations_of(context, kernel, &sizes);
    /* The plainest first, so that a mismatch is blamed on the array that a person would blame. */
    EACH (equation, equations)
        if (equation->declared->op == OP_VAR) solve(context, &sizes, *equation);
    for (int k = 0; k < equations.count;) k = solve(context, &sizes, equations.items[k]) ? 0 : k + 1;
    return sizes;
}
