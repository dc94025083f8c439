#include "ir/stmt.h"

#include "ir/linear.h"

#include <stdlib.h>
#include <string.h>

Stmt *stmt_new(Context *context, StmtKind kind, Location location) {
    Stmt *stmt = NEW(context->arena, Stmt);
    stmt->kind = kind;
    stmt->location = location;
    return stmt;
}

Stmt *stmt_declare(Context *context, Var *var, Expr *value) {
    Stmt *stmt = stmt_new(context, STMT_DECLARE, var->location);
    stmt->var = var;
    stmt->value = value;
    return stmt;
}

Stmt *stmt_update(Context *context, Expr *target, Op update, Expr *value) {
    Stmt *stmt = stmt_new(context, STMT_ASSIGN, target->location);
    stmt->target = target;
    stmt->update = update;
    stmt->value = value;
    return stmt;
}

Stmt *stmt_assign(Context *context, Expr *target, Expr *value) {
    return stmt_update(context, target, OP_NONE, value);
}

Stmt *stmt_reduce(Context *context, Expr *target, Op update, Expr *partial) {
    Stmt *stmt = stmt_update(context, target, update, partial);
    stmt->is_wrapping = scalar_is_signed(target->type.scalar) && (update == OP_ADD || update == OP_MUL);
    return stmt;
}

Stmt *stmt_if(Context *context, Expr *condition, Block body) {
    Stmt *stmt = stmt_new(context, STMT_IF, condition->location);
    stmt->value = condition;
    stmt->body = body;
    return stmt;
}

Stmt *stmt_effect(Context *context, Expr *effect) {
    Stmt *stmt = stmt_new(context, STMT_EFFECT, effect->location);
    stmt->value = effect;
    return stmt;
}

const char *stmt_index_name(const Stmt *loop) {
    return loop->label && strcmp(loop->label, "repeat") == 0 ? "repetition" : loop->var->name;
}

Stmt *stmt_loop(Context *context, const char *index_name, Expr *start, Expr *end) {
    Stmt *loop = stmt_new(context, STMT_LOOP, NOWHERE);
    loop->var = var_new(context, VAR_INDEX, index_name, TYPE_INDEX);
    loop->start = start;
    loop->end = end;
    loop->step = 1;
    return loop;
}

Expr *stmt_trip_count(Context *context, const Stmt *loop) {
    int64_t step = llabs(loop->step);
    Expr *distance =
        loop->step > 0 ? expr_sub(context, loop->end, loop->start) : expr_sub(context, loop->start, loop->end);
    Expr *rounded_up = linear_tidy(context, expr_plus(context, distance, step - 1));
    return expr_binary(context, OP_DIV, rounded_up, expr_index(context, step));
}

Expr *stmt_last_index(Context *context, const Stmt *loop) {
    int64_t trips;
    if (llabs(loop->step) > 1 && expr_is_integer(stmt_trip_count(context, loop), &trips) && trips > 0)
        return expr_plus(context, loop->start, (trips - 1) * loop->step);
    return linear_tidy(context, expr_plus(context, loop->end, loop->step > 0 ? -1 : 1));
}

Block block_of(Context *context, Stmt *stmt) {
    Block block = {0};
    block_add(context, &block, stmt);
    return block;
}

void block_add(Context *context, Block *block, Stmt *stmt) {
    PUSH(context->arena, *block, stmt);
}

void block_add_all(Context *context, Block *block, Block more) {
    EACH (stmt, more) block_add(context, block, *stmt);
}

static Expr *declare(Context *context, Block *block, VarKind kind, const char *name, Expr *value) {
    Var *var = var_new(context, kind, name, value->type);
    block_add(context, block, stmt_declare(context, var, value));
    return expr_var(context, var);
}

Expr *block_let(Context *context, Block *block, const char *name, Expr *value) {
    return declare(context, block, VAR_LET, name, value);
}

Expr *block_var(Context *context, Block *block, const char *name, Expr *value) {
    return declare(context, block, VAR_LOCAL, name, value);
}
