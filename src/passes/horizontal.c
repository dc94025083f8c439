/* Joins the lanes of a reduction after the outermost loop that allows it, not after each short run.
 *
 *     forall j in 0..m { ...  sum += hsum(row); }
 *     var sum_rows = 0;  forall j in 0..m { ...  sum_rows += row; }  sum += hsum(sum_rows);
 */
#include "passes/passes.h"

#include "analysis/sharing.h"
#include "ir/walk.h"

static bool joins_lanes(const Stmt *stmt) {
    if (stmt->kind != STMT_ASSIGN || stmt->target->op != OP_VAR) return false;
    Op across = stmt->value->op;
    return (stmt->update == OP_ADD && across == OP_HSUM) || (stmt->update == OP_MIN && across == OP_HMIN) ||
           (stmt->update == OP_MAX && across == OP_HMAX);
}

static bool may_wait(Context *context, const Stmt *loop, const Stmt *join) {
    const Var *var = join->target->var;
    bool may_reorder = !scalar_is_float(var->type.scalar) || loop->is_forall;
    return may_reorder && !block_declares(loop->body, var) &&
           sharing_reduction(context, loop->body, var) == join->update;
}

static void defer_joins(Context *context, Stmt *loop, Block *out, void *kernel) {
    Block after = {0};
    for (int i = 0; loop->kind == STMT_LOOP && i < loop->body.count; i++) {
        Stmt *join = loop->body.items[i];
        if (!joins_lanes(join) || !may_wait(context, loop, join)) continue;
        Expr *lanes = join->value->args[0];
        const Var *var = join->target->var;
        Expr *identity = expr_constant(context, lanes->type, sharing_identity(kernel, var, join->update));
        Expr *partial = block_var(context, out, arena_printf(context->arena, "%s_rows", var->name), identity);
        partial->var->is_total = join->update == OP_ADD;
        block_add(context, &after,
                  stmt_reduce(context, join->target, join->update, expr_unary(context, join->value->op, partial)));
        loop->body.items[i] = stmt_reduce(context, partial, join->update, lanes);
    }
    block_add(context, out, loop);
    block_add_all(context, out, after);
}

void pass_defer_horizontal(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_expand(context, &kernel->body, defer_joins, kernel);
}
