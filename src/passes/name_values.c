/* Names what a person would: the end of a tile, and a vector that several statements load or index by.
 *
 *     for i in t..min(t + 64, n) { a += x[i..i + 8] * p;  b += x[i..i + 8] * q; }
 *
 *     let i_end = min(t + 64, n);
 *     for i in t..i_end { let x_lanes = x[i..i + 8];  a += x_lanes * p;  b += x_lanes * q; }
 */
#include "passes/passes.h"

#include "ir/walk.h"

/* How far ahead a value is looked for, which keeps the cost linear. */
enum { REACH = 64, DEEPEST = 3 };

typedef struct {
    Expr *expr, *name;
} Naming;

static Expr *use_name(Context *context, Expr *expr, void *data) {
    const Naming *naming = data;
    (void)context;
    return expr_equal(expr, naming->expr) ? naming->name : expr;
}

static bool is_data(Expr *expr, void *unused) {
    (void)unused;
    return expr->var && (expr->var->is_array || var_is_writable(expr->var));
}

static bool find_tile_end(Stmt *stmt, void *data) {
    Stmt **found = data;
    const Var *tile = (*found)->var;
    if (stmt->kind != STMT_LOOP || stmt->end->op != OP_MIN || !expr_uses(stmt->end->args[0], tile)) return false;
    if (expr_visit(stmt->end, is_data, NULL) || expr_may_fault(stmt->end) || block_affects((*found)->body, stmt->end))
        return false;
    *found = stmt;
    return true;
}

static bool name_tile_end(Stmt *tiles, void *data) {
    Context *context = data;
    Stmt *inner = tiles;
    if (tiles->kind != STMT_LOOP || tiles->step < 2 || !block_visit(tiles->body, find_tile_end, &inner)) return false;
    Block body = {0};
    Naming naming = {inner->end,
                     block_let(context, &body, arena_printf(context->arena, "%s_end", tiles->var->name), inner->end)};
    block_rewrite_exprs(context, tiles->body, use_name, &naming);
    block_add_all(context, &body, tiles->body);
    tiles->body = body;
    return false;
}

static bool is_same(Expr *expr, void *other) {
    return expr_equal(expr, other);
}

/* The vector loads that are made whenever `expr` is evaluated, and the steps of their subscripts that have branches
 * inside, which keep a C compiler from seeing that two are the same. */
static void find_loads(Context *context, Expr *expr, ExprList *loads) {
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < (is_lazy ? 1 : expr->count); i++) find_loads(context, expr->args[i], loads);
    if (expr->type.lanes == 1) return;
    bool is_cut = expr->op == OP_CONVERT && scalar_is_float(expr->args[0]->type.scalar);
    bool is_step = expr->type.scalar == SCALAR_I64 && (is_cut || expr->op == OP_MOD || expr->op == OP_REM);
    if (expr->op == OP_LOAD || is_step) PUSH(context->arena, *loads, expr);
}

static bool is_simple(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN || (stmt->kind == STMT_DECLARE && stmt->value);
}

static bool name_load(Context *context, Expr *load, Block rest, Block *out) {
    int users = 0, end = 0;
    while (end < rest.count && end < REACH && is_simple(rest.items[end])) {
        Stmt *stmt = rest.items[end++];
        users += expr_visit(stmt->value, is_same, load);
        if (stmt->kind == STMT_ASSIGN && expr_uses(load, stmt->target->var)) break;
    }
    if (users < 2) return false;
    const char *name = load->var ? arena_printf(context->arena, "%s_lanes", load->var->name) : "at";
    Naming naming = {load, block_let(context, out, name, load)};
    for (int i = 0; i < end; i++) rest.items[i]->value = expr_rewrite(context, rest.items[i]->value, use_name, &naming);
    return true;
}

/* Naming a part changes the loads that hold it, so they are sought again. */
static void name_in_first(Context *context, Block rest, Block *out) {
    for (int round = 0, is_changed = true; is_changed && round < DEEPEST; round++) {
        ExprList loads = {0};
        find_loads(context, rest.items[0]->value, &loads);
        is_changed = false;
        EACH (load, loads) is_changed |= name_load(context, *load, rest, out);
    }
}

static Block name_loads(Context *context, Block block) {
    Block out = {0};
    for (int i = 0; i < block.count; i++) {
        Stmt *stmt = block.items[i];
        if (is_simple(stmt)) name_in_first(context, (Block){block.items + i, block.count - i, 0}, &out);
        stmt->body = name_loads(context, stmt->body);
        stmt->otherwise = name_loads(context, stmt->otherwise);
        block_add(context, &out, stmt);
    }
    return out;
}

void pass_name_values(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, name_tile_end, context);
    kernel->body = name_loads(context, kernel->body);
}
