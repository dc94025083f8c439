/* Visiting, rewriting and copying. The questions of walk.h are answered in query.c. */
#include "ir/walk.h"

bool expr_visit(Expr *expr, ExprVisitor *visit, void *data) {
    if (!expr) return false;
    if (visit(expr, data)) return true;
    for (int i = 0; i < expr->count; i++)
        if (expr_visit(expr->args[i], visit, data)) return true;
    return expr_visit(expr->mask, visit, data);
}

bool stmt_visit(Stmt *stmt, StmtVisitor *visit, void *data) {
    return visit(stmt, data) || block_visit(stmt->body, visit, data) || block_visit(stmt->otherwise, visit, data);
}

bool block_visit(Block block, StmtVisitor *visit, void *data) {
    EACH (stmt, block)
        if (stmt_visit(*stmt, visit, data)) return true;
    return false;
}

static int declared_rank(const Stmt *stmt) {
    return stmt->kind == STMT_DECLARE ? stmt->var->rank : 0;
}

bool stmt_visit_own_exprs(Stmt *stmt, ExprVisitor *visit, void *data) {
    for (int d = 0; d < declared_rank(stmt); d++) {
        const Dimension *dimension = &stmt->var->dimensions[d];
        if (expr_visit(dimension->lower, visit, data) || expr_visit(dimension->extent, visit, data)) return true;
    }
    return expr_visit(stmt->start, visit, data) || expr_visit(stmt->end, visit, data) ||
           expr_visit(stmt->value, visit, data) || expr_visit(stmt->target, visit, data);
}

bool block_visit_exprs(Block block, ExprVisitor *visit, void *data) {
    EACH (stmt, block)
        if (stmt_visit_own_exprs(*stmt, visit, data) || block_visit_exprs((*stmt)->body, visit, data) ||
            block_visit_exprs((*stmt)->otherwise, visit, data))
            return true;
    return false;
}

Expr *expr_rewrite(Context *context, Expr *expr, ExprRewriter *rewrite, void *data) {
    if (!expr) return NULL;
    Expr changed = *expr;
    changed.mask = expr_rewrite(context, expr->mask, rewrite, data);
    for (int i = 0; i < expr->count; i++) {
        Expr *arg = expr_rewrite(context, expr->args[i], rewrite, data);
        if (arg == expr->args[i]) continue;
        if (changed.args == expr->args)
            changed.args = arena_copy(context->arena, expr->args, (size_t)expr->count * sizeof(Expr *));
        changed.args[i] = arg;
    }
    if (changed.args != expr->args || changed.mask != expr->mask) expr = expr_rebuild(context, &changed, changed.args);
    return rewrite(context, expr, data);
}

void stmt_rewrite_own_exprs(Context *context, Stmt *stmt, ExprRewriter *rewrite, void *data) {
    for (int d = 0; d < declared_rank(stmt); d++) {
        Dimension *dimension = &stmt->var->dimensions[d];
        dimension->lower = expr_rewrite(context, dimension->lower, rewrite, data);
        dimension->extent = expr_rewrite(context, dimension->extent, rewrite, data);
        dimension->stride = expr_rewrite(context, dimension->stride, rewrite, data);
    }
    if (declared_rank(stmt)) stmt->var->leading = expr_rewrite(context, stmt->var->leading, rewrite, data);
    stmt->start = expr_rewrite(context, stmt->start, rewrite, data);
    stmt->end = expr_rewrite(context, stmt->end, rewrite, data);
    stmt->value = expr_rewrite(context, stmt->value, rewrite, data);
    stmt->target = expr_rewrite(context, stmt->target, rewrite, data);
}

void block_rewrite_exprs(Context *context, Block block, ExprRewriter *rewrite, void *data) {
    EACH (stmt, block) {
        stmt_rewrite_own_exprs(context, *stmt, rewrite, data);
        block_rewrite_exprs(context, (*stmt)->body, rewrite, data);
        block_rewrite_exprs(context, (*stmt)->otherwise, rewrite, data);
    }
}

void block_expand(Context *context, Block *block, StmtExpander *expand, void *data) {
    Block out = {0};
    EACH (stmt, *block) {
        block_expand(context, &(*stmt)->body, expand, data);
        block_expand(context, &(*stmt)->otherwise, expand, data);
        expand(context, *stmt, &out, data);
    }
    *block = out;
}

bool block_replace(Context *context, Block *block, const Stmt *stmt, Block replacement) {
    EACH (item, *block) {
        if (*item == stmt) {
            Block out = {0};
            EACH (kept, *block) block_add_all(context, &out, kept == item ? replacement : block_of(context, *kept));
            *block = out;
            return true;
        }
        if (block_replace(context, &(*item)->body, stmt, replacement) ||
            block_replace(context, &(*item)->otherwise, stmt, replacement))
            return true;
    }
    return false;
}

/* `expr` names a variable, for which `value` is to stand. */
static Expr *replaced(Context *context, Expr *expr, Expr *value) {
    if (expr->op == OP_VAR) return value;
    Expr *renamed = expr_copy(context, expr);
    renamed->var = value->var;
    return renamed;
}

static Expr *replace(Context *context, Expr *expr, void *values) {
    Expr *value = expr->var ? map_get(values, expr->var) : NULL;
    return value ? replaced(context, expr, value) : expr;
}

Expr *expr_substitute_all(Context *context, Expr *expr, const Map *values) {
    return expr_rewrite(context, expr, replace, (Map *)values);
}

typedef struct {
    const Var *var;
    Expr *value;
} Substitution;

static Expr *replace_one(Context *context, Expr *expr, void *data) {
    const Substitution *substitution = data;
    return expr->var == substitution->var ? replaced(context, expr, substitution->value) : expr;
}

Expr *expr_substitute(Context *context, Expr *expr, const Var *var, Expr *value) {
    return expr_rewrite(context, expr, replace_one, &(Substitution){var, value});
}

void block_substitute(Context *context, Block block, const Var *var, Expr *value) {
    block_rewrite_exprs(context, block, replace_one, &(Substitution){var, value});
}

Stmt *stmt_copy(Context *context, Stmt *stmt, Map *values) {
    Map none = {0};
    if (!values) values = &none;
    Stmt *copy = arena_copy(context->arena, stmt, sizeof *stmt);
    if (stmt->var) {
        copy->var = var_copy(context, stmt->var);
        map_put(context->arena, values, stmt->var, expr_var(context, copy->var));
    }
    stmt_rewrite_own_exprs(context, copy, replace, values);
    copy->body = block_copy(context, stmt->body, values);
    copy->otherwise = block_copy(context, stmt->otherwise, values);
    return copy;
}

Block block_copy(Context *context, Block block, Map *values) {
    Map none = {0};
    Block copy = {0};
    EACH (stmt, block) block_add(context, &copy, stmt_copy(context, *stmt, values ? values : &none));
    return copy;
}

static Expr *replace_part(Context *context, Expr *expr, void *data) {
    Expr *const *pair = data;
    (void)context;
    return expr_equal(expr, pair[0]) ? pair[1] : expr;
}

Expr *expr_replace(Context *context, Expr *expr, Expr *part, Expr *value) {
    return expr_rewrite(context, expr, replace_part, (Expr *[]){part, value});
}

void block_replace_expr(Context *context, Block block, Expr *part, Expr *value) {
    block_rewrite_exprs(context, block, replace_part, (Expr *[]){part, value});
}
