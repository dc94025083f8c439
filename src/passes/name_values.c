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
    Expr *name = block_let(context, &body, arena_printf(context->arena, "%s_end", tiles->var->name), inner->end);
    block_replace_expr(context, tiles->body, inner->end, name);
    block_add_all(context, &body, tiles->body);
    tiles->body = body;
    return false;
}

static bool is_widened_load(const Expr *expr) {
    return expr->op == OP_CONVERT && expr->args[0]->op == OP_LOAD &&
           type_bytes(expr->type) > type_bytes(expr->args[0]->type);
}

static bool is_contiguous(const Expr *load) {
    const Expr *fastest = load->count ? load->args[load->var->is_column_major ? 0 : load->count - 1] : load;
    return fastest->op == OP_RAMP && expr_is_number(fastest->args[1], 1);
}

/* A vector load, or a step of a subscript that has branches inside, which keep a C compiler from seeing that two are
 * the same. */
static bool deserves_name(const Expr *expr) {
    if (expr->type.lanes == 1) return false;
    bool is_cut = expr->op == OP_CONVERT && scalar_is_float(expr->args[0]->type.scalar);
    bool is_step = expr->type.scalar == SCALAR_I64 && (is_cut || expr->op == OP_MOD || expr->op == OP_REM);
    return expr->op == OP_LOAD || is_step;
}

static bool is_simple(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN || (stmt->kind == STMT_DECLARE && stmt->value);
}

typedef struct {
    Context *context;
    VarList *vars;
} Inputs;

static bool note_input(Expr *expr, void *data) {
    const Inputs *inputs = data;
    if (expr->var && var_is_writable(expr->var)) vars_add(inputs->context, inputs->vars, expr->var);
    return false;
}

/* Most nodes are in subscripts, and need not be searched. */
static bool holds_vector(const Expr *expr, const Expr *part) {
    if (expr->op == part->op && expr->var == part->var && expr_equal(expr, part)) return true;
    for (int k = 0; k < expr->count && expr->op != OP_RAMP && expr->op != OP_BROADCAST; k++)
        if (expr->args[k]->type.lanes > 1 && holds_vector(expr->args[k], part)) return true;
    return false;
}

static bool name_load(Context *context, Expr *load, Block rest, Block *out) {
    VarList inputs = {0};
    expr_visit(load, note_input, &(Inputs){context, &inputs});
    Stmt *users[REACH];
    int count = 0, end = 0;
    while (end < rest.count && end < REACH && is_simple(rest.items[end])) {
        Stmt *stmt = rest.items[end++];
        if (holds_vector(stmt->value, load)) users[count++] = stmt;
        const Var *changed = stmt->kind == STMT_ASSIGN ? stmt->target->var : NULL;
        if (changed && vars_contain(&inputs, changed)) break;
    }
    if (count < 2) return false;
    const Var *array = is_widened_load(load) ? load->args[0]->var : load->var;
    Expr *name = block_let(context, out, array ? arena_printf(context->arena, "%s_lanes", array->name) : "at", load);
    for (int i = 0; i < count; i++) users[i]->value = expr_replace(context, users[i]->value, load, name);
    return true;
}

/* Naming a part changes the loads that hold it, so they are sought again. */
static void name_in_first(Context *context, Block rest, Block *out) {
    for (int round = 0, is_changed = true; is_changed && round < DEEPEST; round++) {
        ExprList parts = expr_certain_parts(context, rest.items[0]->value);
        is_changed = false;
        /* One instruction loads and widens, which is better than sharing the narrow vector. */
        EACH (part, parts)
            if (is_widened_load(*part) && is_contiguous((*part)->args[0]))
                is_changed |= name_load(context, *part, rest, out);
        EACH (part, parts)
            if (deserves_name(*part)) is_changed |= name_load(context, *part, rest, out);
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
    block_visit(kernel->body, name_tile_end, context);
    /* In Fortran a shared vector would tie its users into one loop over lanes, whose sums then stay in memory. */
    if (machine->isa) kernel->body = name_loads(context, kernel->body);
}
