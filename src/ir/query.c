/* The questions of walk.h. */
#include "ir/walk.h"

static bool names_var(Expr *expr, void *var) {
    return expr->var == var;
}

bool expr_uses(Expr *expr, const Var *var) {
    return expr_visit(expr, names_var, (Var *)var);
}

static bool is_op(Expr *expr, void *op) {
    return expr->op == *(Op *)op;
}

bool expr_has_op(Expr *expr, Op op) {
    return expr_visit(expr, is_op, &op);
}

static bool count_node(Expr *expr, void *count) {
    (void)expr;
    ++*(int *)count;
    return false;
}

int expr_size(Expr *expr) {
    int count = 0;
    expr_visit(expr, count_node, &count);
    return count;
}

bool block_uses(Block block, const Var *var) {
    return block_visit_exprs(block, names_var, (Var *)var);
}

/* Visits what a statement evaluates, which leaves out the place that it assigns but not that place's subscripts. */
static bool visit_operands(Stmt *stmt, ExprVisitor *visit, void *data) {
    if (stmt->kind != STMT_ASSIGN) return stmt_visit_own_exprs(stmt, visit, data);
    for (int i = 0; i < stmt->target->count; i++)
        if (expr_visit(stmt->target->args[i], visit, data)) return true;
    return expr_visit(stmt->target->mask, visit, data) || expr_visit(stmt->value, visit, data);
}

static bool reads(Stmt *stmt, void *var) {
    return !(stmt->kind == STMT_EFFECT && stmt->value->op == OP_RELEASE) && visit_operands(stmt, names_var, var);
}

bool block_reads(Block block, const Var *var) {
    return block_visit(block, reads, (Var *)var);
}

static bool writes(Stmt *stmt, void *var) {
    return stmt->kind == STMT_ASSIGN && stmt->target->var == var;
}

bool block_writes(Block block, const Var *var) {
    return block_visit(block, writes, (Var *)var);
}

static bool declares(Stmt *stmt, void *var) {
    return stmt->var == var;
}

bool block_declares(Block block, const Var *var) {
    return block_visit(block, declares, (Var *)var);
}

static bool is_kind(Stmt *stmt, void *kind) {
    return stmt->kind == *(StmtKind *)kind;
}

bool block_has(Block block, StmtKind kind) {
    return block_visit(block, is_kind, &kind);
}

bool block_has_loops(Block block) {
    return block_has(block, STMT_LOOP) || block_has(block, STMT_WHILE);
}

bool block_jumps(Block body, StmtKind kind) {
    EACH (item, body) {
        const Stmt *stmt = *item;
        if (stmt->kind == kind) return true;
        if (stmt->kind == STMT_IF && (block_jumps(stmt->body, kind) || block_jumps(stmt->otherwise, kind))) return true;
    }
    return false;
}

static bool is_affected(Expr *expr, void *data) {
    const Block *block = data;
    if (!expr->var) return false;
    if (var_is_writable(expr->var) && block_writes(*block, expr->var)) return true;
    return !var_is_parameter(expr->var) && block_declares(*block, expr->var);
}

bool block_affects(Block block, Expr *expr) {
    return expr_visit(expr, is_affected, &block);
}

static bool may_fault(Expr *expr, void *unused) {
    (void)unused;
    if (expr->op == OP_CALL) return true;
    if (expr->op == OP_LOAD) return expr->count > 0;
    if ((expr->op != OP_DIV && expr->op != OP_REM && expr->op != OP_MOD) || scalar_is_float(expr->type.scalar))
        return false;
    int64_t divisor;
    return !expr_is_integer(expr->args[1], &divisor) || divisor == 0 || divisor == -1;
}

bool expr_may_fault(Expr *expr) {
    return expr_visit(expr, may_fault, NULL);
}

typedef struct {
    Context *context;
    const Var *var;
    Stmt *stmt;
    AccessList accesses;
} AccessSearch;

static void note_access(AccessSearch *search, Expr *place, bool is_write) {
    bool is_place = place->op == OP_VAR || place->op == OP_LOAD;
    if (is_place && (search->var ? place->var == search->var : place->op == OP_LOAD))
        PUSH(search->context->arena, search->accesses, {search->stmt, place, is_write});
}

static bool note_read(Expr *expr, void *search) {
    note_access(search, expr, false);
    return false;
}

static bool note_accesses(Stmt *stmt, void *data) {
    AccessSearch *search = data;
    if (stmt->kind == STMT_EFFECT && stmt->value->op == OP_PREFETCH) return false;
    search->stmt = stmt;
    visit_operands(stmt, note_read, search);
    if (stmt->kind == STMT_ASSIGN) note_access(search, stmt->target, true);
    return false;
}

AccessList block_accesses(Context *context, Block block, const Var *var) {
    AccessSearch search = {.context = context, .var = var};
    block_visit(block, note_accesses, &search);
    return search.accesses;
}

/* A declaration comes before every use, so one walk in order finds the variables that have none. */
typedef struct {
    Context *context;
    Map seen;
    VarList found;
} VarSearch;

static bool is_new(VarSearch *search, Var *var) {
    if (!var || map_get(&search->seen, var)) return false;
    map_put(search->context->arena, &search->seen, var, var);
    return true;
}

static bool note_output(Stmt *stmt, void *data) {
    VarSearch *search = data;
    is_new(search, stmt->var);
    if (stmt->kind == STMT_ASSIGN && is_new(search, stmt->target->var))
        PUSH(search->context->arena, search->found, stmt->target->var);
    return false;
}

VarList block_outputs(Context *context, Block block) {
    VarSearch search = {.context = context};
    block_visit(block, note_output, &search);
    return search.found;
}

static bool note_free_var(Expr *expr, void *data) {
    VarSearch *search = data;
    if (!is_new(search, expr->var)) return false;
    for (int d = 0; d < expr->var->rank; d++) {
        const Dimension *dimension = &expr->var->dimensions[d];
        expr_visit(dimension->lower, note_free_var, search);
        expr_visit(dimension->extent, note_free_var, search);
        expr_visit(dimension->stride, note_free_var, search);
    }
    PUSH(search->context->arena, search->found, expr->var);
    return false;
}

static bool note_free_vars(Stmt *stmt, void *search) {
    is_new(search, stmt->var);
    return stmt_visit_own_exprs(stmt, note_free_var, search);
}

VarList block_free_vars(Context *context, Block block) {
    VarSearch search = {.context = context};
    block_visit(block, note_free_vars, &search);
    return search.found;
}

static bool is_equal(Expr *expr, void *other) {
    return expr_equal(expr, other);
}

bool expr_contains(Expr *expr, Expr *part) {
    return expr_visit(expr, is_equal, part);
}

bool block_contains(Block block, Expr *part) {
    return block_visit_exprs(block, is_equal, part);
}

static void add_certain_parts(Context *context, Expr *expr, ExprList *parts) {
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < (is_lazy ? 1 : expr->count); i++) add_certain_parts(context, expr->args[i], parts);
    PUSH(context->arena, *parts, expr);
}

ExprList expr_certain_parts(Context *context, Expr *expr) {
    ExprList parts = {0};
    add_certain_parts(context, expr, &parts);
    return parts;
}
