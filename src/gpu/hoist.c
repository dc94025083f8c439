/* Loads what a team's loop reads of its own iteration once, before the loop. The target's compiler would otherwise
 * repeat those loads for every item to save registers.
 *
 *   forall j in 0..n { .. x[i] .. }      let x_own = n > 0 ? x[i] : 0;   forall j in 0..n { .. x_own .. } */
#include "gpu/launch.h"

typedef struct {
    Launch *launch;
    Stmt *loop;
    Block *before;
} Hoisting;

static bool is_equal(Expr *expr, void *other) {
    return expr_equal(expr, other);
}

static Expr *replace_load(Context *context, Expr *expr, void *data) {
    Expr **pair = data;
    (void)context;
    return expr_equal(expr, pair[0]) ? pair[1] : expr;
}

/* Only what every trip reads is known to be in bounds. */
static void hoist_certain(const Hoisting *hoisting, Expr *expr) {
    Context *context = hoisting->launch->context;
    Block whole = block_of(context, hoisting->loop);
    if (expr->op == OP_LOAD && expr->var->kind == VAR_IN && !block_affects(whole, expr)) {
        if (!block_visit_exprs(whole, is_equal, expr)) return; /* hoisted already */
        Expr *runs = nest_is_before_end(context, hoisting->loop, hoisting->loop->start);
        Expr *value = expr_ternary(context, OP_CHOOSE, runs, expr, expr_number(context, expr->type, 0));
        Expr *pair[] = {expr, block_let(context, hoisting->before, gpu_name(context, expr->var, "own"), value)};
        block_rewrite_exprs(context, hoisting->loop->body, replace_load, pair);
        return;
    }
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < (is_lazy ? 1 : expr->count); i++) hoist_certain(hoisting, expr->args[i]);
}

static void hoist_from(Context *context, Stmt *stmt, Block *out, void *launch) {
    Block body = plan_nest(((Launch *)launch)->plan, stmt) ? stmt->body : (Block){0};
    EACH (inner, body) {
        if (nest_escapes(*inner)) break;
        if ((*inner)->value) hoist_certain(&(Hoisting){launch, stmt, out}, (*inner)->value);
    }
    block_add(context, out, stmt);
}

void launch_hoist_loads(Launch *launch) {
    if (plan_items(launch->plan) > 1) block_expand(launch->context, &launch->body, hoist_from, launch);
}
