/* `.and.`, `.or.` and `merge` may evaluate both sides, so a side that could fault goes behind an `if`:
 *
 *     y = i < n ? x[i] : 0          if i < n { y = x[i] } else { y = 0 }
 *
 * Variables also take over the parts of an expression that is too long for one statement, and the constants that a
 * compiler would refuse as operands even in code that never runs. */
#include "emit/fortran/sequence.h"

#include "ir/walk.h"

/* With names of 63 characters, two such expressions still fit in a statement at the shortest line length. */
enum { MOST_NODES = 50 };

static bool is_costly(Expr *expr, void *data) {
    (void)data;
    return op_info(expr->op)->kind == OP_KIND_MATH;
}

static bool must_wait(Expr *expr) {
    return expr_may_fault(expr) || expr_visit(expr, is_costly, NULL);
}

static bool needs_branch(Expr *expr) {
    if (expr->op == OP_CHOOSE) return must_wait(expr->args[1]) || must_wait(expr->args[2]);
    return (expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE) && must_wait(expr->args[1]);
}

static void assign(Context *context, Expr *target, Expr *value, Block *out) {
    if (!needs_branch(value)) {
        value = fortran_sequence_expr(context, value, out);
        block_add(context, out, stmt_assign(context, target, value));
        return;
    }
    Stmt *branch = stmt_if(context, fortran_sequence_expr(context, value->args[0], out), (Block){0});
    Expr *if_false = value->op == OP_AND_THEN ? expr_bool(context, false) : value->args[value->count - 1];
    assign(context, target, value->op == OP_OR_ELSE ? expr_bool(context, true) : value->args[1], &branch->body);
    assign(context, target, if_false, &branch->otherwise);
    block_add(context, out, branch);
}

static void declare(Context *context, Var *var, Expr *value, Block *out) {
    Stmt *declaration = stmt_new(context, STMT_DECLARE, NOWHERE);
    declaration->var = var;
    block_add(context, out, declaration);
    assign(context, expr_var(context, var), value, out);
}

static bool count_node(Expr *expr, void *data) {
    (void)expr;
    return ++*(int *)data > MOST_NODES;
}

static bool is_long(Expr *expr) {
    int count = 0;
    return expr_visit(expr, count_node, &count);
}

/* An operation on constants is left unfolded only if it faults. */
static bool has_refused_constant(const Expr *expr) {
    const Expr *last = expr->args[expr->count - 1];
    if (last->op != OP_CONST || !op_is_lanewise(expr->op)) return false;
    bool is_zero = scalar_is_float(last->type.scalar) ? last->value.f == 0 : last->value.i == 0;
    if (expr->op == OP_SHL || expr->op == OP_SHR) return last->value.u >= 8U * (unsigned)type_bytes(last->type);
    return (is_zero && expr->op >= OP_DIV && expr->op <= OP_MOD) || (expr->count <= 2 && expr->args[0]->op == OP_CONST);
}

Expr *fortran_sequence_expr(Context *context, Expr *expr, Block *before) {
    if (expr->count == 0) return expr;
    if (needs_branch(expr)) {
        Var *var = var_new(context, VAR_LOCAL, expr->op == OP_CHOOSE ? "chosen" : "holds", expr->type);
        declare(context, var, expr, before);
        return expr_var(context, var);
    }
    Expr *copy = expr_copy(context, expr), **args = copy->args;
    for (int k = 0; k < copy->count; k++) args[k] = fortran_sequence_expr(context, args[k], before);
    /* Compilers warn of a function with effects where they may skip it. */
    for (int k = 0; k < copy->count; k++)
        if (args[k]->op == OP_THREAD_COUNT) args[k] = block_let(context, before, "threads", args[k]);
    if (copy->mask) copy->mask = fortran_sequence_expr(context, copy->mask, before);
    if (has_refused_constant(copy))
        args[copy->count - 1] = block_let(context, before, "operand", args[copy->count - 1]);
    for (int k = 0; k < copy->count && is_long(copy); k++)
        if (args[k]->count) args[k] = block_let(context, before, "part", args[k]);
    return copy;
}

void fortran_test_inside(Context *context, Stmt *loop, Block ahead) {
    if (ahead.count == 0) return;
    Block leave = block_of(context, stmt_new(context, STMT_BREAK, NOWHERE));
    block_add(context, &ahead, stmt_if(context, expr_unary(context, OP_NOT, loop->value), leave));
    block_add_all(context, &ahead, loop->body);
    loop->value = expr_bool(context, true);
    loop->body = ahead;
}

static void nest_conditions(Context *context, Stmt *branch, Block *out) {
    if (branch->value->op == OP_AND_THEN && branch->otherwise.count == 0 && needs_branch(branch->value)) {
        Stmt *inner = stmt_if(context, branch->value->args[1], branch->body);
        branch->value = branch->value->args[0];
        branch->body = (Block){0};
        nest_conditions(context, inner, &branch->body);
        nest_conditions(context, branch, out);
        return;
    }
    branch->value = fortran_sequence_expr(context, branch->value, out);
    block_add(context, out, branch);
}

static void sequence_statement(Context *context, Stmt *stmt, Block *out, void *data) {
    (void)data;
    if (stmt->kind == STMT_IF) {
        nest_conditions(context, stmt, out);
        return;
    }
    if (stmt->kind == STMT_DECLARE && stmt->value && needs_branch(stmt->value)) {
        declare(context, stmt->var, stmt->value, out);
        return;
    }
    if (stmt->target) stmt->target = fortran_sequence_expr(context, stmt->target, out);
    if (stmt->kind == STMT_ASSIGN && stmt->update == OP_NONE && needs_branch(stmt->value)) {
        assign(context, stmt->target, stmt->value, out);
        return;
    }
    if (stmt->kind == STMT_LOOP) {
        stmt->start = fortran_sequence_expr(context, stmt->start, out);
        stmt->end = fortran_sequence_expr(context, stmt->end, out);
    }
    Block ahead = {0};
    if (stmt->value && stmt->kind != STMT_EFFECT)
        stmt->value = fortran_sequence_expr(context, stmt->value, stmt->kind == STMT_WHILE ? &ahead : out);
    fortran_test_inside(context, stmt, ahead);
    /* An atomic update may have only one operator. */
    if (stmt->is_atomic && stmt->value && stmt->value->count)
        stmt->value = block_let(context, out, "term", stmt->value);
    block_add(context, out, stmt);
}

Block fortran_sequence_block(Context *context, Block block) {
    block_expand(context, &block, sequence_statement, NULL);
    return block;
}
