/* Removes the local variables that nothing reads, what is assigned to them, and the statements that this empties. */
#include "passes/passes.h"

#include "ir/walk.h"

typedef struct {
    Context *context;
    Map live;
    bool has_grown;
} Liveness;

static bool mark(Expr *expr, void *data) {
    Liveness *liveness = data;
    if (!expr->var || map_get(&liveness->live, expr->var)) return false;
    map_put(liveness->context->arena, &liveness->live, expr->var, expr->var);
    liveness->has_grown = true;
    return false;
}

static bool is_live(const Liveness *liveness, const Var *var) {
    return var_is_parameter(var) || map_get(&liveness->live, var);
}

/* Gives the statements that matter by what is known so far, marking what they use. Going backwards, one walk settles
 * all but what a loop carries round. */
static Block needed(Liveness *liveness, Block block, bool removes) {
    int kept = 0;
    Stmt **items = removes ? NEW_ARRAY(liveness->context->arena, Stmt *, block.count) : NULL;
    for (int i = block.count - 1; i >= 0; i--) {
        Stmt *stmt = block.items[i];
        Block body = needed(liveness, stmt->body, removes), otherwise = needed(liveness, stmt->otherwise, removes);
        bool matters = body.count || otherwise.count || stmt->kind == STMT_WHILE || stmt->kind == STMT_BREAK ||
                       stmt->kind == STMT_CONTINUE;
        if (stmt->kind == STMT_DECLARE) matters = is_live(liveness, stmt->var);
        if (stmt->kind == STMT_ASSIGN) matters = is_live(liveness, stmt->target->var);
        if (stmt->kind == STMT_EFFECT) matters = true;
        if (!matters) continue;
        stmt_visit_own_exprs(stmt, mark, liveness);
        kept++;
        if (!removes) continue;
        stmt->body = body;
        stmt->otherwise = otherwise;
        items[block.count - kept] = stmt;
    }
    return (Block){removes && kept ? items + block.count - kept : NULL, kept, kept};
}

void pass_remove_dead_code(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    Liveness liveness = {.context = context};
    expr_visit(kernel->result, mark, &liveness);
    do {
        liveness.has_grown = false;
        needed(&liveness, kernel->body, false);
    } while (liveness.has_grown);
    kernel->body = needed(&liveness, kernel->body, true);
}
