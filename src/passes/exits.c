/* In a vector loop, prepares a short `while` that lanes leave at different times. Lanes then drop out at the top of the
 * body, but the loop only ends at the bottom, so no branch stands between the test and the work that shares its
 * terms. A count that all running lanes agree on becomes the index.
 *
 *     var n = 0;  while n < limit && x < 4 { x *= 2;  n += 1; }
 *     var n = 0;  for step in 0..limit { if !(x < 4) { break; }  x *= 2;  n += 1; }
 */
#include "passes/passes.h"

#include "analysis/variance.h"
#include "ir/walk.h"
#include "schedule/cost.h"

/* The loop runs once more than it needs to, so the body must be cheap, and need no lane to be running. */
enum { MOST_CYCLES = 32 };

typedef struct {
    Context *context;
    const Variance *variance;
    Block before; /* the statements that lead up to the loop */
    Stmt *loop;
} Exit;

static bool may_fault(Expr *expr, void *unused) {
    (void)unused;
    return expr_may_fault(expr);
}

static bool is_short(const Stmt *loop) {
    return !block_has_loops(loop->body) && !block_jumps(loop->body, STMT_CONTINUE) && !cost_has_math(loop->body) &&
           !block_visit_exprs(loop->body, may_fault, NULL) && cost_of_statements(loop->body) <= MOST_CYCLES;
}

/* The constant that a variable holds as the loop starts, if each iteration adds 1 to it; or NULL. */
static Expr *first_count(const Exit *exit, const Var *var) {
    AccessList accesses = block_accesses(exit->context, exit->loop->body, var);
    int writes = 0, steps = 0;
    EACH (access, accesses) writes += access->is_write;
    EACH (stmt, exit->loop->body)
        steps += (*stmt)->update == OP_ADD && (*stmt)->target->var == var && expr_is_number((*stmt)->value, 1);
    if (writes != 1 || steps != 1 || block_writes(exit->before, var)) return NULL;
    EACH (stmt, exit->before)
        if ((*stmt)->kind == STMT_DECLARE && (*stmt)->var == var && expr_is_integer((*stmt)->value, NULL))
            return (*stmt)->value;
    return NULL;
}

static bool count_by(const Exit *exit, const Expr *test) {
    Context *context = exit->context;
    if (test->op != OP_LT || test->args[0]->op != OP_VAR || test->args[0]->type.scalar == SCALAR_U64) return false;
    Expr *first = first_count(exit, test->args[0]->var), *limit = test->args[1];
    if (!first || variance_varies(exit->variance, limit) || expr_may_fault(limit) ||
        block_affects(exit->loop->body, limit))
        return false;
    Stmt *counted =
        stmt_loop(context, "step", expr_convert(context, SCALAR_I64, first), expr_convert(context, SCALAR_I64, limit));
    counted->location = exit->loop->location;
    counted->body = exit->loop->body;
    *exit->loop = *counted;
    return true;
}

/* Gives what is left of the condition, or NULL. */
static Expr *without_count(const Exit *exit, Expr *condition) {
    if (exit->loop->kind == STMT_WHILE && count_by(exit, condition)) return NULL;
    if (condition->op != OP_AND_THEN) return condition;
    Expr *first = without_count(exit, condition->args[0]);
    return expr_both(exit->context, first, without_count(exit, condition->args[1]));
}

static void move_exit(const Exit *exit) {
    Context *context = exit->context;
    Stmt *loop = exit->loop;
    Expr *condition = without_count(exit, loop->value);
    if (loop->kind == STMT_WHILE) loop->value = expr_bool(context, true);
    if (!condition) return;
    Block leave = block_of(context, stmt_new(context, STMT_BREAK, loop->location));
    Block body = block_of(context, stmt_if(context, expr_unary(context, OP_NOT, condition), leave));
    block_add_all(context, &body, loop->body);
    loop->body = body;
}

static void move_exits(Context *context, const Variance *variance, Block block) {
    for (int i = 0; i < block.count; i++) {
        Stmt *stmt = block.items[i];
        move_exits(context, variance, stmt->body);
        move_exits(context, variance, stmt->otherwise);
        if (stmt->kind == STMT_WHILE && variance_varies(variance, stmt->value) && is_short(stmt))
            move_exit(&(Exit){context, variance, {block.items, i, 0}, stmt});
    }
}

static bool move_in_loop(Stmt *stmt, void *context) {
    if (stmt->kind == STMT_LOOP && stmt->mode == LOOP_VECTOR && block_has(stmt->body, STMT_WHILE))
        move_exits(context, variance_of(context, stmt), stmt->body);
    return false;
}

void pass_move_exits(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, move_in_loop, context);
}
