/* In a vector loop, whole loads and stores are cheaper than those under masks. So a branch takes from its condition
 * what that has loaded already, and two branches that end in the same store share it:
 *
 *     if x[i] > 0 { y[i] = x[i]; } else { y[i] = b; }
 *     let x_here = x[i];  var y_new = 0;  if x_here > 0 { y_new = x_here; } else { y_new = b; }  y[i] = y_new;
 */
#include "passes/passes.h"

#include "ir/walk.h"

static Stmt *final_store(Block branch) {
    Stmt *last = branch.count ? LAST(branch) : NULL;
    return last && last->kind == STMT_ASSIGN && last->target->op == OP_LOAD && last->update == OP_NONE ? last : NULL;
}

static bool can_merge(Context *context, Stmt *choice, const Stmt *a, const Stmt *b) {
    if (!a || !b || !expr_equal(a->target, b->target)) return false;
    Block whole = block_of(context, choice);
    for (int d = 0; d < a->target->count; d++)
        if (block_affects(whole, a->target->args[d])) return false;
    return !block_jumps(whole, STMT_BREAK) && !block_jumps(whole, STMT_CONTINUE);
}

static void share_tested_loads(Context *context, Stmt *choice, Block *out) {
    ExprList parts = expr_certain_parts(context, choice->value);
    Block whole = block_of(context, choice);
    EACH (part, parts) {
        if ((*part)->op != OP_LOAD || block_affects(whole, *part) ||
            (!block_contains(choice->body, *part) && !block_contains(choice->otherwise, *part)))
            continue;
        const char *name = arena_printf(context->arena, "%s_here", (*part)->var->name);
        block_replace_expr(context, whole, *part, block_let(context, out, name, *part));
    }
}

static void merge(Context *context, Stmt *stmt, Block *out, void *unused) {
    (void)unused;
    if (stmt->kind == STMT_IF) share_tested_loads(context, stmt, out);
    Stmt *a = final_store(stmt->body), *b = final_store(stmt->otherwise), *store = NULL;
    if (stmt->kind == STMT_IF && can_merge(context, stmt, a, b)) {
        const char *name = arena_printf(context->arena, "%s_new", a->target->var->name);
        store = arena_copy(context->arena, a, sizeof *a);
        store->value = a->target = b->target = block_var(context, out, name, expr_number(context, a->target->type, 0));
        a->is_streaming = b->is_streaming = false;
    }
    block_add(context, out, stmt);
    if (store) block_add(context, out, store);
}

static bool merge_in_loop(Stmt *stmt, void *context) {
    if (stmt->kind == STMT_LOOP && stmt->mode == LOOP_VECTOR) block_expand(context, &stmt->body, merge, NULL);
    return false;
}

void pass_share_between_branches(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, merge_in_loop, context);
}
