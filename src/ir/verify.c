#include "ir/verify.h"

#include "ir/dump.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    const char *after;
    Map declared, in_scope;
    Stmt *stmt;
    int loop_depth;
} Verifier;

static void require(Verifier *verifier, bool holds, const char *rule, const Expr *expr) {
    if (holds) return;
    Context *context = verifier->context;
    BUG("after %s, %s: %s\n%s", verifier->after, rule, expr ? dump_expr(context, expr) : "",
        verifier->stmt ? dump_block(context, block_of(context, verifier->stmt)) : "");
}

static bool operands_alike(const Expr *expr, int first) {
    for (int i = first + 1; i < expr->count; i++)
        if (!type_equal(expr->args[i]->type, expr->args[first]->type)) return false;
    return true;
}

static bool is_truth_of(const Expr *expr, int lanes) {
    return scalar_is_truth(expr->type.scalar) && expr->type.lanes == lanes;
}

static bool kind_accepts(OpKind kind, Scalar scalar) {
    switch (kind) {
    case OP_KIND_NUMBER: return scalar_is_integer(scalar) || scalar_is_float(scalar);
    case OP_KIND_INTEGER: return scalar_is_integer(scalar);
    case OP_KIND_BITS: return scalar_is_integer(scalar) || scalar_is_truth(scalar);
    case OP_KIND_TRUTH: return scalar_is_truth(scalar);
    default: return scalar_is_float(scalar);
    }
}

static bool load_is_well_typed(const Expr *load) {
    if (!load->var->is_array || load->count != load->var->rank) return false;
    for (int d = 0; d < load->count; d++) {
        Type type = load->args[d]->type;
        if (!scalar_is_integer(type.scalar) || (type.lanes != 1 && type.lanes != load->type.lanes)) return false;
    }
    return !load->mask || is_truth_of(load->mask, load->type.lanes);
}

static bool special_is_well_typed(const Expr *expr) {
    Type scalar = type_of(expr->type.scalar, 1);
    switch (expr->op) {
    case OP_CONST: return expr->type.lanes == 1;
    case OP_VAR: return type_equal(expr->type, expr->var->type);
    case OP_LOAD: return load_is_well_typed(expr);
    case OP_CALL: return expr->type.lanes == 1 && expr->count == expr->callee->parameters.count;
    case OP_SELECT:
    case OP_CHOOSE:
        return is_truth_of(expr->args[0], expr->op == OP_SELECT ? expr->type.lanes : 1) && operands_alike(expr, 1) &&
               type_equal(expr->type, expr->args[1]->type);
    case OP_BROADCAST:
    case OP_RAMP:
    case OP_VECTOR:
        return operands_alike(expr, 0) && (type_equal(expr->args[0]->type, scalar) || scalar_is_truth(scalar.scalar));
    case OP_SHUFFLE: return expr->count == 2 + expr->type.lanes && type_equal(expr->args[0]->type, expr->args[1]->type);
    case OP_CONCAT: return operands_alike(expr, 0) && expr->type.lanes == 2 * expr->args[0]->type.lanes;
    default: return true;
    }
}

static bool is_well_typed(const Expr *expr) {
    OpKind kind = op_info(expr->op)->kind;
    if (kind <= OP_KIND_MATH)
        return operands_alike(expr, 0) && type_equal(expr->type, expr->args[0]->type) &&
               kind_accepts(kind, expr->type.scalar);
    if (kind == OP_KIND_COMPARE) return operands_alike(expr, 0) && is_truth_of(expr, expr->args[0]->type.lanes);
    if (kind == OP_KIND_CAST) return expr->type.lanes == expr->args[0]->type.lanes;
    return kind == OP_KIND_SPECIAL ? special_is_well_typed(expr) : expr->type.lanes == 1;
}

static bool verify_expr(Expr *expr, void *data) {
    Verifier *verifier = data;
    int arity = op_info(expr->op)->arity;
    require(verifier, arity < 0 || arity == expr->count, "the operands are miscounted", expr);
    require(verifier, is_well_typed(expr), "types disagree", expr);
    bool is_visible = !expr->var || expr->var->kind == VAR_TABLE || map_get(&verifier->in_scope, expr->var);
    require(verifier, is_visible, "a variable is out of scope", expr);
    return false;
}

static void declare(Verifier *verifier, Var *var) {
    require(verifier, !map_get(&verifier->declared, var), "a variable is declared twice", NULL);
    map_put(verifier->context->arena, &verifier->declared, var, var);
    map_put(verifier->context->arena, &verifier->in_scope, var, var);
}

static bool stmt_is_well_typed(const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_DECLARE:
        return stmt->var->is_array ? !stmt->value : stmt->value && type_equal(stmt->var->type, stmt->value->type);
    case STMT_ASSIGN:
        return stmt->target->var && var_is_writable(stmt->target->var) &&
               type_equal(stmt->target->type, stmt->value->type);
    case STMT_IF:
    case STMT_WHILE:
    case STMT_TEAM: return type_equal(stmt->value->type, TYPE_BOOL);
    case STMT_LOOP:
        return stmt->step && type_equal(stmt->start->type, stmt->var->type) &&
               type_equal(stmt->end->type, stmt->var->type);
    default: return true;
    }
}

static void verify_block(Verifier *verifier, Block block, Expr *result) {
    EACH (item, block) {
        Stmt *stmt = verifier->stmt = *item;
        bool loops = stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE;
        bool jumps = stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE;
        stmt_visit_own_exprs(stmt, verify_expr, verifier);
        require(verifier, stmt_is_well_typed(stmt), "a statement is ill-formed", NULL);
        require(verifier, !jumps || verifier->loop_depth, "a jump is outside any loop", NULL);
        if (stmt->var) declare(verifier, stmt->var);
        verifier->loop_depth += loops;
        verify_block(verifier, stmt->body, NULL);
        verify_block(verifier, stmt->otherwise, NULL);
        verifier->loop_depth -= loops;
        if (stmt->kind == STMT_LOOP) map_put(verifier->context->arena, &verifier->in_scope, stmt->var, NULL);
    }
    expr_visit(result, verify_expr, verifier);
    EACH (stmt, block)
        if ((*stmt)->var) map_put(verifier->context->arena, &verifier->in_scope, (*stmt)->var, NULL);
}

void verify_kernel(Context *context, const Kernel *kernel, const char *after) {
    Verifier verifier = {.context = context, .after = after};
    EACH (parameter, kernel->parameters) declare(&verifier, *parameter);
    EACH (check, kernel->checks) expr_visit(check->condition, verify_expr, &verifier);
    verify_block(&verifier, kernel->body, kernel->result);
}
