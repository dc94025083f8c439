/* Three of the four instructions of an f32 rsqrt are for subnormal operands. A thread with several items asks once
 * whether any of them has one:
 *
 *   let y = rsqrt(x);      let y_of = x;   var y = rsqrt_of_normal(y_of);
 *                          rare: if y_of < smallest normal { y = rsqrt(y_of); } */
#include "gpu/launch.h"

#include <float.h>

static void set_aside(Context *context, Stmt *stmt, Block *out, void *data) {
    Launch *launch = data;
    Expr *root = stmt->kind == STMT_DECLARE ? stmt->value : NULL;
    if (!root || root->op != OP_RSQRT || root->type.scalar != SCALAR_F32) {
        block_add(context, out, stmt);
        return;
    }
    Expr *operand = block_let(context, out, gpu_name(context, stmt->var, "of"), root->args[0]);
    stmt->var->kind = VAR_LOCAL;
    stmt->value = expr_new(context, OP_NORMAL_RSQRT, root->type, 1, &operand);
    block_add(context, out, stmt);
    Stmt *mending = stmt_assign(context, expr_var(context, stmt->var), expr_rebuild(context, root, &operand));
    Expr *is_small = expr_binary(context, OP_LT, operand, expr_constant(context, root->type, (Value){.f = FLT_MIN}));
    block_add(context, out, stmt_if(context, is_small, block_of(context, mending)));
    map_put(context->arena, &launch->rare, LAST(*out), launch);
}

void launch_set_aside_rare_cases(Launch *launch) {
    enum { FEWEST_ITEMS = 4 };
    if (plan_items(launch->plan) >= FEWEST_ITEMS) block_expand(launch->context, &launch->body, set_aside, launch);
}
