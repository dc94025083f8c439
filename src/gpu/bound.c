/* Memory for the arrays of a launch is set aside before it starts, so their sizes must be known by then.
 *
 *   forall i in 0..n { var t: f32[i + 1]; .. }      let t_capacity = n;   forall i in 0..n { var t: f32[t_capacity]; ..
 * } */
#include "gpu/passes.h"

#include "ir/linear.h"

static Expr *count_from_zero(Context *context, Expr *expr, void *data) {
    const Var *array = data;
    if (expr->op != OP_LOAD || expr->var != array) return expr;
    Expr *shifted = expr_copy(context, expr);
    for (int d = 0; d < array->rank; d++)
        if (array->dimensions[d].lower->op != OP_CONST)
            shifted->args[d] = linear_tidy(context, expr_sub(context, expr->args[d], array->dimensions[d].lower));
    return shifted;
}

static VarList local_arrays(Context *context, Block block) {
    VarList changing = nest_changing(context, block), arrays = {0};
    EACH (var, changing)
        if ((*var)->is_array && block_declares(block, *var)) PUSH(context->arena, arrays, *var);
    return arrays;
}

static Expr *capacity(Context *context, Stmt *root, Expr *extent) {
    extent = linear_tidy(context, extent);
    return block_affects(block_of(context, root), extent) ? nest_bound(context, root, extent, true) : extent;
}

static const Var *find_unbounded(Context *context, Stmt *root) {
    VarList arrays = local_arrays(context, root->body);
    EACH (array, arrays)
        for (int d = 0; d < (*array)->rank; d++)
            if (!capacity(context, root, (*array)->dimensions[d].extent)) return *array;
    return NULL;
}

static void reshape(Context *context, Stmt *root, Var *array, Block *out) {
    ExprList lowers = {0}, extents = {0};
    block_rewrite_exprs(context, root->body, count_from_zero, array);
    for (const Dimension *dimension = array->dimensions; dimension < array->dimensions + array->rank; dimension++) {
        Expr *most = capacity(context, root, dimension->extent), *zero = expr_index(context, 0);
        if (block_affects(block_of(context, root), dimension->extent)) most = expr_binary(context, OP_MAX, most, zero);
        if (most != dimension->extent && most->op != OP_CONST)
            most = block_let(context, out, gpu_name(context, array, "capacity"), most);
        PUSH(context->arena, lowers, dimension->lower->op == OP_CONST ? dimension->lower : zero);
        PUSH(context->arena, extents, most);
    }
    array->leading = NULL;
    var_shape(context, array, array->rank, lowers.items, extents.items);
}

static void bound_in(Context *context, Kernel *kernel, Block *block) {
    Block out = {0};
    EACH (item, *block) {
        Stmt *stmt = *item;
        const Var *unbounded = stmt->is_forall ? find_unbounded(context, stmt) : NULL;
        if (unbounded) {
            stmt->is_forall = false;
            kernel_remark(context, kernel, stmt->location,
                          "the loop over '%s' runs in order, on the host: the size of '%s' is known only within it",
                          stmt->var->name, unbounded->name);
        }
        VarList arrays = stmt->is_forall ? local_arrays(context, stmt->body) : (VarList){0};
        EACH (array, arrays) reshape(context, stmt, *array, &out);
        if (!stmt->is_forall) bound_in(context, kernel, &stmt->body);
        bound_in(context, kernel, &stmt->otherwise);
        block_add(context, &out, stmt);
    }
    *block = out;
}

void pass_bound_arrays(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    bound_in(context, kernel, &kernel->body);
}
