/* A thread that walks along a row of constant length could load several elements at once, if the target's compiler knew
 * that rows are aligned. The version with 32-bit indices is promised that, and the launcher tests it. */
#include "gpu/launch.h"

int gpu_row_alignment(const Var *array) {
    int64_t length;
    if (array->rank < 2 || array->leading ||
        !expr_is_integer(array->dimensions[array_contiguous_dimension(array)].extent, &length))
        return 0;
    int element = type_bytes(array->type), bytes = GPU_WIDEST_ACCESS;
    while (bytes > element && length % (bytes / element)) bytes /= 2;
    return bytes > element ? bytes : 0;
}

void launch_find_own_rows(Launch *launch) {
    Context *context = launch->context;
    VarList across = {0}; /* indices that differ between neighbouring threads */
    EACH (grid, launch->plan->grid) vars_add(context, &across, grid->loop->var);
    EACH (nest, launch->plan->nests)
        EACH (loop, nest->loops) vars_add(context, &across, (*loop)->var);
    AccessList accesses = launch->plan->grid.count ? block_accesses(context, launch->body, NULL) : (AccessList){0};
    EACH (access, accesses) {
        Var *array = access->place->var;
        if (var_is_parameter(array) && gpu_row_alignment(array) &&
            !nest_uses_any(access->place->args[array_contiguous_dimension(array)], &across))
            vars_add(context, &launch->function->aligned, array);
    }
}

Expr *launch_test_alignment(Launch *launch, Expr *fits) {
    Context *context = launch->context;
    VarList candidates = launch->function->aligned;
    launch->function->aligned = (VarList){0};
    EACH (array, candidates) {
        if (!vars_contain(&launch->function->parameters, *array)) continue;
        Expr *operands[] = {expr_var(context, *array), expr_index(context, gpu_row_alignment(*array))};
        fits = expr_both(context, fits, expr_new(context, OP_IS_ALIGNED, TYPE_BOOL, 2, operands));
        PUSH(context->arena, launch->function->aligned, *array);
    }
    return fits;
}
