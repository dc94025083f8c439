/* `let`, `var`, assignments and `next`. */
#include "front/checker.h"

#include "ir/evaluate.h"
#include "ir/linear.h"
#include "ir/walk.h"

static const DataType *check_local_type(Checker *checker, const Node *node) {
    const DataType *type = type_check(checker, node);
    if (!type || (!type->leading && !type->is_texture)) return type;
    return checker_insist(checker, node->location, "'%s' is only for parameters", type->leading ? "stride" : "texture");
}

static const Operand *declare_with_value(Checker *checker, const Node *node, const DataType *type) {
    const Operand *value = check_argument(checker, node->value);
    if (!value || (node->type && !type)) return NULL;
    if (value->kind == OPERAND_NOTHING || value->kind == OPERAND_TYPE) return convert_to_value(checker, value);
    /* A row of an array that nothing can change needs no copy. */
    if (node->kind == NODE_LET && !type && value->kind == OPERAND_ARRAY && !var_is_writable(value->view->var))
        return array_pinned(checker, value);
    if (!type) type = operand_type(checker, value);
    value = convert_implicitly(checker, value, type);
    if (!value) return NULL;
    if (value->kind == OPERAND_LIST) value->list->name = node->text;
    return storage_declare(checker, node->text, node->location, node->kind == NODE_LET ? VAR_LET : VAR_LOCAL, type,
                           value);
}

void check_declaration(Checker *checker, const Node *node) {
    const DataType *type = node->type ? check_local_type(checker, node->type) : NULL;
    const Operand *variable = NULL;
    if (node->value)
        variable = declare_with_value(checker, node, type);
    else if (type)
        variable = storage_declare(checker, node->text, node->location, VAR_LOCAL, type, NULL);
    else if (!node->type)
        checker_insist(checker, node->location, "'%s' needs a type or a value", node->text);
    scope_declare(checker, node, variable);
}

static bool is_shared(const Checker *checker, const Var *var) {
    const Loop *forall = loop_forall(checker);
    return forall && forall->stmts.count && var->id < forall->stmts.items[0]->var->id;
}

/* Whether some subscript is the loop's index plus what the loop does not change. */
static bool differs_by_iteration(Checker *checker, const Expr *target, const Var *index) {
    for (int d = 0; d < target->count; d++) {
        if (target->args[d]->type.lanes > 1) continue;
        Linear sum = linear_of(checker->context, checker_expand_lets(checker, target->args[d]));
        bool has_index = false, has_other = false;
        EACH (term, sum.terms) {
            const Var *var = term->atom->op == OP_VAR ? term->atom->var : NULL;
            has_index |= var == index;
            has_other |= !var || var->id > index->id || var_is_writable(var);
        }
        if (has_index && !has_other) return true;
    }
    return false;
}

/* An f16, or a field that is made of pieces, is updated by reading and then writing it. So the loops whose iterations
 * may meet there run in order. */
static void order_updates(Checker *checker, const Expr *target) {
    const Var *var = target->op == OP_EXTRACT ? target->args[0]->var : target->var;
    for (Loop *loop = checker->at.loop; loop && !checker->at.is_dead; loop = loop->outer)
        EACH (item, loop->stmts) {
            Stmt *stmt = *item;
            if (!stmt->is_forall || var->id > stmt->var->id || differs_by_iteration(checker, target, stmt->var))
                continue;
            stmt->is_forall = false;
            if (checker->kernel)
                kernel_remark(
                    checker->context, checker->kernel, stmt->location,
                    "%s runs in order: it may reduce into '%s', which is an f16, a bf16 or a struct of mixed types",
                    stmt->var->name, var->name);
        }
}

static Stmt *emit_store(Checker *checker, Expr *target, Op update, Expr *value, Location location) {
    Context *context = checker->context;
    if (target->op == OP_EXTRACT) {
        /* To update one lane is to update the others by nothing, which keeps a reduction one. */
        Expr *vector = expr_at(context, target->args[0], target->location);
        Expr *others =
            update ? expr_constant(context, vector->type, value_identity(update, vector->type.scalar)) : vector;
        if (update == OP_ADD && scalar_is_float(vector->type.scalar)) others = expr_unary(context, OP_NEG, others);
        value = expr_at(context, expr_ternary(context, OP_INSERT, others, target->args[1], value), target->location);
        target = vector;
    }
    if (update && map_get(&checker->wholes, target->var)) {
        order_updates(checker, target);
        value = expr_at(context, expr_binary(context, update, target, value), location);
        update = OP_NONE;
    }
    Stmt *stmt = stmt_update(context, target, update, value);
    stmt->location = location;
    checker_emit(checker, stmt);
    return stmt;
}

static bool is_in(Expr *expr, void *vars) {
    return expr->var && map_get(vars, expr->var);
}

/* A struct or an array is read whole before any of it is written. */
static void read_first(Checker *checker, Copies copies) {
    Map written = {0};
    EACH (copy, copies) {
        Expr *target = copy->place->expr;
        if (expr_visit(copy->value, is_in, &written))
            copy->value = checker_let(checker, "value", target->location, copy->value);
        map_put(checker->arena, &written, target->var, target);
    }
    EACH (copy, copies)
        for (int d = 0; d < copy->place->expr->count; d++)
            if (expr_visit(copy->place->expr->args[d], is_in, &written))
                copy->place = array_pinned(checker, copy->place);
}

void assignment_emit(Checker *checker, const Operand *place, const Operand *value, bool is_next, Location location) {
    Copies copies = {0};
    if (place && value && place->kind == OPERAND_VALUE)
        PUSH(checker->arena, copies, {place, value->expr});
    else if (!storage_pair(checker, place, value, &copies))
        return;
    if (copies.count > 1) read_first(checker, copies);
    EACH (copy, copies) emit_store(checker, copy->place->expr, OP_NONE, copy->value, location)->is_next = is_next;
}

static bool reduces(Op op) {
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR;
}

static void emit_update(Checker *checker, const Node *node, const Operand *place, const Operand *value) {
    const DataType *type = operand_type(checker, place);
    const Operand *operands[] = {place, convert_to_value(checker, value)};
    if (operands[1] && node->op != OP_SHL && node->op != OP_SHR && !operand_is_untyped(operands[1]))
        operands[1] = operand_of(checker, convert_to_type(checker, operands[1], type_computed(type)), value->location);
    const Operand *result =
        convert_implicitly(checker, operator_apply(checker, node->op, 2, operands, node->location), type);
    if (!result) return;
    bool is_lane = place->expr->op == OP_EXTRACT;
    if (type->storage && reduces(node->op)) order_updates(checker, place->expr);
    if (reduces(node->op) && !type->storage && (!is_lane || is_shared(checker, place->expr->args[0]->var)))
        emit_store(checker, place->expr, node->op, convert_to_type(checker, operands[1], type->type), node->location);
    else
        emit_store(checker, place->expr, OP_NONE, result->expr, node->location);
}

/* `x = min(x, e)` and the like. */
static bool emit_extreme(Checker *checker, const Operand *place, const Operand *value, Location location) {
    if (!value || place->kind != OPERAND_VALUE) return false;
    Expr *extreme = value->expr;
    while (place->storage && op_info(extreme->op)->kind == OP_KIND_CAST) extreme = extreme->args[0];
    if (extreme->op != OP_MIN && extreme->op != OP_MAX) return false;
    for (int side = 0; side < 2; side++) {
        if (!expr_equal(extreme->args[side], convert_to_expr(checker, place))) continue;
        if (place->storage) order_updates(checker, place->expr);
        if (place->storage || (place->expr->op == OP_EXTRACT && !is_shared(checker, place->expr->args[0]->var)))
            return false;
        emit_store(checker, place->expr, extreme->op, extreme->args[1 - side], location);
        return true;
    }
    return false;
}

static bool check_next(Checker *checker, const Node *node, const Operand *place) {
    Loop *forall = loop_forall(checker);
    if (node->op) return checker_insist(checker, node->location, "'next' takes only '='");
    if (!forall)
        return !checker->at.is_trial && checker_error(checker, node->location, "'next' must stand inside a forall");
    if (!operand_variable(place)->rank)
        return checker_error(checker, place->location, "'next' assigns elements of arrays, not variables");
    if (forall->stmts.count && !is_shared(checker, operand_variable(place)))
        return checker_error(checker, place->location,
                             "'next' lands when the forall ends, but '%s' ends with each iteration",
                             operand_variable(place)->name);
    forall->has_next |= !checker->at.is_dead;
    return true;
}

void check_assignment(Checker *checker, const Node *node) {
    const Operand *place = check_operand(checker, node->left), *value = check_argument(checker, node->right);
    if (place && place->kind == OPERAND_ARRAY && place->view->is_slice) place = convert_to_value(checker, place);
    if (!scope_check_writable(checker, place) || !value ||
        (node->kind == NODE_NEXT && !check_next(checker, node, place)))
        return;
    if (node->op) {
        if (convert_to_value(checker, place)) emit_update(checker, node, place, value);
        return;
    }
    value = convert_implicitly(checker, value, operand_type(checker, place));
    if (node->kind == NODE_NEXT || !emit_extreme(checker, place, value, node->location))
        assignment_emit(checker, place, value, node->kind == NODE_NEXT, node->location);
}
