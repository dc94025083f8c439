/* An access is as aligned as both its array and its offset:
 *
 *     x: f32[n] align(64);   for i in 0..n by 8 { x[i..i + 8] }   =>   the load has alignment 32
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/walk.h"

static Expr *annotate(Context *context, Expr *expr, void *facts) {
    if (expr->op != OP_LOAD || expr->type.lanes == 1 || !expr->var->alignment) return expr;
    Expr *offset = var_offset(context, expr->var, expr->args);
    if (offset->op != OP_RAMP) return expr;
    int64_t bytes = facts_factor(facts, offset->args[0]) * scalar_bytes(expr->type.scalar);
    if (bytes > expr->var->alignment) bytes = expr->var->alignment;
    if (bytes <= expr->alignment) return expr;
    Expr *aligned = expr_copy(context, expr);
    aligned->alignment = (int)bytes;
    return aligned;
}

void pass_prove_alignment(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    Facts *facts = facts_of(context, kernel);
    EACH (check, kernel->checks) facts_assume(facts, check->condition);
    block_rewrite_exprs(context, kernel->body, annotate, facts);
}
