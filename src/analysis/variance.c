#include "analysis/variance.h"

#include "ir/walk.h"

bool variance_var_varies(const Variance *variance, const Var *var) {
    return map_get(&variance->varying, var);
}

static bool names_varying(Expr *expr, void *variance) {
    return expr->var && variance_var_varies(variance, expr->var);
}

bool variance_varies(const Variance *variance, Expr *expr) {
    return expr_visit(expr, names_varying, (Variance *)variance);
}

bool variance_diverges(const Variance *variance, const Stmt *stmt) {
    return stmt->kind == STMT_IF ? variance_varies(variance, stmt->value) : map_get(&variance->divergent, stmt) != NULL;
}

int variance_depth(const Variance *variance, const Var *var) {
    return (int)(intptr_t)map_get(&variance->depths, var) - 1;
}

static void add(Variance *variance, Map *set, const void *member) {
    variance->has_grown |= !map_get(set, member);
    map_put(variance->context->arena, set, member, member);
}

typedef struct {
    const Stmt *loop; /* the innermost */
    int loop_depth;   /* of its body */
    int depth;
} Position;

static void scan(Variance *variance, Block block, Position at);

static void scan_loop(Variance *variance, const Stmt *loop, Position at) {
    if (variance_varies(variance, loop->start)) add(variance, &variance->varying, loop->var);
    if (variance_varies(variance, loop->start) || variance_varies(variance, loop->end) ||
        variance_varies(variance, loop->value))
        add(variance, &variance->divergent, loop);
    int depth = at.depth + variance_diverges(variance, loop);
    scan(variance, loop->body, (Position){loop, depth, depth});
}

static void scan_assignment(Variance *variance, const Stmt *stmt, int depth) {
    const Var *var = stmt->target->var;
    int declared = variance_depth(variance, var);
    if (declared >= 0 &&
        (depth > declared || variance_varies(variance, stmt->value) || variance_varies(variance, stmt->target)))
        add(variance, &variance->varying, var);
}

static void scan(Variance *variance, Block block, Position at) {
    EACH (item, block) {
        const Stmt *stmt = *item;
        if (stmt->kind == STMT_DECLARE) {
            map_put(variance->context->arena, &variance->depths, stmt->var, (void *)(intptr_t)(at.depth + 1));
            if (variance_varies(variance, stmt->value)) add(variance, &variance->varying, stmt->var);
        } else if (stmt->kind == STMT_ASSIGN) {
            scan_assignment(variance, stmt, at.depth);
        } else if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) {
            scan_loop(variance, stmt, at);
        } else if (stmt->kind == STMT_IF) {
            Position inside = {at.loop, at.loop_depth, at.depth + variance_diverges(variance, stmt)};
            scan(variance, stmt->body, inside);
            scan(variance, stmt->otherwise, inside);
        } else if ((stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) && at.depth > at.loop_depth) {
            add(variance, &variance->divergent, at.loop);
        }
    }
}

Variance *variance_of(Context *context, const Stmt *loop) {
    Variance *variance = NEW(context->arena, Variance);
    variance->context = context;
    add(variance, &variance->varying, loop->var);
    while (variance->has_grown) {
        variance->has_grown = false;
        scan(variance, loop->body, (Position){loop, 0, 0});
    }
    return variance;
}
