/* Making operands, and asking what they are. */
#include "front/checker.h"

#include "ir/walk.h"

const Operand *operand_new(Checker *checker, Operand operand) {
    return arena_copy(checker->arena, &operand, sizeof operand);
}

const Operand *operand_of(Checker *checker, Expr *expr, Location location) {
    return expr ? operand_new(checker, (Operand){OPERAND_VALUE, .location = location, .expr = expr}) : NULL;
}

const Operand *operand_of_type(Checker *checker, const DataType *type, Location location) {
    return type ? operand_new(checker, (Operand){OPERAND_TYPE, .location = location, .type = type}) : NULL;
}

const Operand *operand_at(Checker *checker, const Operand *operand, Location location, Symbol *owner) {
    if (!operand) return NULL;
    Operand moved = *operand;
    moved.location = location;
    moved.owner = owner;
    if (moved.kind == OPERAND_VALUE && moved.expr->var) moved.expr = expr_at(checker->context, moved.expr, location);
    return operand_new(checker, moved);
}

bool operand_is_untyped(const Operand *operand) {
    return operand->kind == OPERAND_NUMBER || operand->kind == OPERAND_PENDING;
}

bool operand_is_array(const Operand *operand) {
    if (operand->kind == OPERAND_STRUCT) return operand->rank > 0;
    return operand->kind == OPERAND_ARRAY || operand->kind == OPERAND_LIST;
}

Var *operand_variable(const Operand *place) {
    while (place->kind == OPERAND_STRUCT) place = place->fields[0];
    if (place->kind == OPERAND_ARRAY) return place->view->var;
    if (place->kind != OPERAND_VALUE) return NULL;
    return place->expr->op == OP_EXTRACT ? place->expr->args[0]->var : place->expr->var;
}

int operand_lanes(const Operand *value) {
    if (value->kind == OPERAND_PENDING) return value->pending->lanes;
    return value->kind == OPERAND_VALUE ? value->expr->type.lanes : 1;
}

static DataType view_type(Checker *checker, const View *view) {
    DataType type = {type_of(view->var->type.scalar, view->lanes), .rank = view->rank};
    type.lowers = NEW_ARRAY(checker->arena, Expr *, view->rank);
    type.extents = NEW_ARRAY(checker->arena, Expr *, view->rank);
    for (int d = 0; d < view->rank; d++) {
        type.lowers[d] = view->axes[d].lower;
        type.extents[d] = view->axes[d].extent;
    }
    return type;
}

static DataType struct_type(Checker *checker, const Operand *operand) {
    const DataType *first = operand_type(checker, operand->fields[0]);
    return (DataType){TYPE_VOID, .structure = operand->structure, .rank = operand->rank, .lowers = first->lowers,
                      .extents = first->extents};
}

const DataType *operand_type(Checker *checker, const Operand *operand) {
    DataType type = {.type = TYPE_VOID};
    switch (operand->kind) {
    case OPERAND_NUMBER:
    case OPERAND_PENDING:
        type.type = type_of(untyped_is_float(operand) ? SCALAR_F64 : SCALAR_I64, operand_lanes(operand));
        break;
    case OPERAND_VALUE: type.type = operand->expr->type; break;
    case OPERAND_ARRAY: type = view_type(checker, operand->view); break;
    case OPERAND_STRUCT: type = struct_type(checker, operand); break;
    case OPERAND_LIST: return operand->list->type;
    default: break;
    }
    type.storage = operand->storage;
    return arena_copy(checker->arena, &type, sizeof type);
}

const char *operand_description(Checker *checker, const Operand *operand) {
    if (operand->kind == OPERAND_NOTHING) return "a call with no result";
    if (operand->kind == OPERAND_TYPE)
        return arena_printf(checker->arena, "the type %s", type_spelling(checker, operand->type));
    if (operand_is_untyped(operand) && operand_lanes(operand) == 1)
        return untyped_is_float(operand) ? "a float" : "an integer";
    return type_spelling(checker, operand_type(checker, operand));
}

static Expr *constant_lane(Context *context, Expr *expr, int lane) {
    if (expr->type.lanes > 1 && op_is_lanewise(expr->op)) {
        Expr *args[3];
        for (int i = 0; i < expr->count; i++) {
            args[i] = constant_lane(context, expr->args[i], lane);
            if (!args[i]) return NULL;
        }
        expr = expr_rebuild(context, expr, args);
    }
    expr = expr_slice(context, expr, lane, 1);
    return expr->op == OP_CONST ? expr : NULL;
}

static Expr *constant_expr(Checker *checker, Expr *expr) {
    expr = checker_expand_lets(checker, expr);
    Expr *lanes[MAX_USER_LANES];
    for (int lane = 0; lane < expr->type.lanes; lane++) {
        lanes[lane] = constant_lane(checker->context, expr, lane);
        if (!lanes[lane]) return NULL;
    }
    return op_is_lanewise(expr->op) ? expr_new(checker->context, OP_VECTOR, expr->type, expr->type.lanes, lanes) : expr;
}

static const Operand *constant_struct(Checker *checker, const Operand *operand) {
    int count = operand->structure->fields.count;
    const Operand **fields = NEW_ARRAY(checker->arena, const Operand *, count);
    for (int i = 0; i < count; i++) {
        fields[i] = operand_constant(checker, operand->fields[i]);
        if (!fields[i]) return NULL;
    }
    Operand constant = *operand;
    constant.fields = fields;
    return operand_new(checker, constant);
}

static bool is_constant_pending(Checker *checker, const Operand *operand) {
    if (operand->pending->op == OP_LOAD || !checker_spend(checker, operand->location)) return false;
    EACH (part, operand->pending->operands)
        if (!operand_constant(checker, *part)) return false;
    return true;
}

const Operand *operand_constant(Checker *checker, const Operand *operand) {
    if (!operand) return NULL;
    Operand constant = *operand;
    switch (operand->kind) {
    case OPERAND_NUMBER:
    case OPERAND_TYPE: return operand;
    case OPERAND_PENDING: return operand->pending->lanes > 1 && is_constant_pending(checker, operand) ? operand : NULL;
    case OPERAND_LIST: return operand->list->is_constant ? operand : NULL;
    case OPERAND_STRUCT: return constant_struct(checker, operand);
    case OPERAND_VALUE:
        constant.expr = constant_expr(checker, operand->expr);
        return constant.expr ? operand_new(checker, constant) : NULL;
    default: return NULL;
    }
}
