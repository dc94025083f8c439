/* Conversions, implicit and written. */
#include "front/checker.h"

#include "ir/evaluate.h"

#include <math.h>

bool convert_is_lossless(Scalar from, Scalar to) {
    if (from == to) return true;
    if (scalar_bytes(to) <= scalar_bytes(from)) return false;
    if (scalar_is_float(from)) return scalar_is_float(to);
    return scalar_is_integer(from) && (scalar_is_signed(to) || (scalar_is_unsigned(to) && scalar_is_unsigned(from)));
}

const Operand *convert_to_value(Checker *checker, const Operand *operand) {
    if (!operand || operand->kind == OPERAND_VALUE || operand_is_untyped(operand)) return operand;
    if (operand->kind == OPERAND_ARRAY && operand->view->is_slice) return array_slice_as_vector(checker, operand);
    checker_error(checker, operand->location, "expected a value, not %s", operand_description(checker, operand));
    if (operand_is_array(operand))
        checker_note(checker, operand->location, "an element takes one subscript for each dimension");
    return NULL;
}

Expr *convert_to_expr(Checker *checker, const Operand *operand) {
    operand = convert_to_value(checker, operand);
    if (!operand) return NULL;
    if (operand_is_untyped(operand)) return untyped_as(checker, operand, operand_type(checker, operand)->type.scalar);
    return operand->storage ? half_widen(checker->context, operand->storage, operand->expr) : operand->expr;
}

static void *refuse_conversion(Checker *checker, const Operand *operand, const char *wanted, Scalar scalar) {
    const char *text = checker_quote(checker, operand->location);
    checker_error(checker, operand->location, "expected %s, not %s", wanted, operand_description(checker, operand));
    if (scalar == SCALAR_BOOL)
        checker_note(checker, operand->location, "compare it, as in '%s != 0'", text);
    else if (scalar != SCALAR_VOID)
        checker_note(checker, operand->location, "this conversion must be written: '%s(%s)'", scalar_name(scalar),
                     text);
    return NULL;
}

Expr *convert_lanes(Checker *checker, const Operand *operand, Scalar scalar) {
    operand = convert_to_value(checker, operand);
    if (!operand) return NULL;
    if (operand_is_untyped(operand)) return untyped_as(checker, operand, scalar);
    Expr *expr = convert_to_expr(checker, operand);
    if (checker->at.is_counting && scalar_is_integer(expr->type.scalar) && scalar_is_float(scalar))
        return expr_convert(checker->context, scalar, convert_to_wide(checker->context, expr));
    if (convert_is_lossless(expr->type.scalar, scalar)) return expr_convert(checker->context, scalar, expr);
    return refuse_conversion(checker, operand, type_name(checker->arena, type_of(scalar, expr->type.lanes)), scalar);
}

static bool check_lanes(Checker *checker, const Operand *value, Type type) {
    if (operand_lanes(value) == 1 || operand_lanes(value) == type.lanes) return true;
    return refuse_conversion(checker, value, type_name(checker->arena, type), SCALAR_VOID);
}

Expr *convert_to_type(Checker *checker, const Operand *operand, Type type) {
    operand = convert_to_value(checker, operand);
    Expr *expr = operand && check_lanes(checker, operand, type) ? convert_lanes(checker, operand, type.scalar) : NULL;
    return expr ? expr_broadcast(checker->context, expr, type.lanes) : NULL;
}

static const Operand *stored_as(Checker *checker, Expr *expr, Storage storage, Location location) {
    if (!expr) return NULL;
    if (storage) expr = half_narrow(checker, storage, expr);
    return operand_new(checker, (Operand){OPERAND_VALUE, storage, location, .expr = expr});
}

/* A value that is computed as f32 is rounded as it is stored. */
static const Operand *to_half(Checker *checker, const Operand *value, const DataType *type) {
    if (value->storage == type->storage && operand_lanes(value) == type->type.lanes) return value;
    Type wide = type_of(value->kind == OPERAND_NUMBER ? SCALAR_F64 : SCALAR_F32, type->type.lanes);
    const Operand *half = stored_as(checker, convert_to_type(checker, value, wide), type->storage, value->location);
    if (!half || value->kind != OPERAND_NUMBER || isinf(value->number->real)) return half;
    Expr *rounded = expr_slice(checker->context, convert_to_expr(checker, half), 0, 1);
    if (!isinf(rounded->value.f)) return half;
    return checker_error(checker, value->location, "%s does not fit in %s", checker_quote(checker, value->location),
                         type_spelling(checker, type));
}

const Operand *convert_implicitly(Checker *checker, const Operand *operand, const DataType *type) {
    if (!operand || !type) return NULL;
    if (type->rank ? !operand_is_array(operand)
                   : type->structure &&
                         (operand->kind != OPERAND_STRUCT || operand->rank || operand->structure != type->structure))
        return refuse_conversion(checker, operand, type_spelling(checker, type), SCALAR_VOID);
    if (type->rank) return list_convert(checker, operand, type);
    if (type->structure) return operand;
    if (!type->storage) return operand_of(checker, convert_to_type(checker, operand, type->type), operand->location);
    operand = convert_to_value(checker, operand);
    return operand ? to_half(checker, operand, type) : NULL;
}

/* The type that an untyped operand takes on its way to `goal`: that itself if it can, so that it is rounded once. */
static Expr *untyped_toward(Checker *checker, const Operand *operand, Scalar goal) {
    if (operand->kind == OPERAND_PENDING) {
        bool is_direct = scalar_is_float(goal) ? !operand->pending->is_integer_only : operand->pending->op == OP_RAMP;
        return is_direct && goal != SCALAR_BOOL ? untyped_as(checker, operand, goal)
                                                : convert_to_expr(checker, operand);
    }
    const Number *number = operand->number;
    if (scalar_is_float(goal) && (!number->quotient || number->quotient->number->divides_literals))
        return untyped_as(checker, operand, goal);
    if (!number->is_float && number->whole > INT64_MAX) return untyped_as(checker, operand, SCALAR_U64);
    return convert_to_expr(checker, operand);
}

static Expr *convert_checked(Checker *checker, Expr *expr, Scalar to, Location location) {
    Value ignored;
    if (expr->op == OP_CONST && evaluate_op(OP_CONVERT, expr->type.scalar, to, &expr->value, &ignored) != FAULT_NONE)
        return checker_error(checker, location, "%s does not fit in %s",
                             value_text(checker->arena, expr->type.scalar, expr->value), scalar_name(to));
    return expr_at(checker->context, expr_convert(checker->context, to, expr), location);
}

const Operand *convert_explicitly(Checker *checker, const Operand *operand, const DataType *type, Location location) {
    operand = convert_to_value(checker, operand);
    if (!operand || (type->type.lanes > 1 && !check_lanes(checker, operand, type_computed(type)))) return NULL;
    Scalar goal = type->storage ? SCALAR_F64 : type->type.scalar;
    Expr *expr =
        operand_is_untyped(operand) ? untyped_toward(checker, operand, goal) : convert_to_expr(checker, operand);
    if (!expr) return NULL;
    if (type->storage && (expr->type.scalar == SCALAR_F32 || scalar_bytes(expr->type.scalar) <= 2)) goal = SCALAR_F32;
    expr = convert_checked(checker, expr, goal, location);
    if (expr && type->type.lanes > 1) expr = expr_broadcast(checker->context, expr, type->type.lanes);
    return stored_as(checker, expr, type->storage, location);
}

Expr *convert_to_index(Checker *checker, const Operand *operand, const char *role, bool allows_vector) {
    operand = convert_to_value(checker, operand);
    if (!operand) return NULL;
    Type type = type_computed(operand_type(checker, operand));
    bool is_whole_real =
        operand->kind == OPERAND_NUMBER && !allows_vector && operand->number->real == trunc(operand->number->real);
    if ((!scalar_is_integer(type.scalar) && !is_whole_real) || (type.lanes > 1 && !allows_vector))
        return checker_error(checker, operand->location, "%s must be an integer, not %s", role,
                             operand_description(checker, operand));
    if (operand_is_untyped(operand)) return untyped_as(checker, operand, SCALAR_I64);
    return expr_convert(checker->context, SCALAR_I64, operand->expr);
}

bool convert_to_constant(Checker *checker, const Operand *operand, const char *role, int64_t *number) {
    Expr *expr = convert_to_index(checker, operand, role, false);
    if (!expr) return false;
    if (expr_is_integer(checker_expand_lets(checker, expr), number)) return true;
    return !checker->at.is_trial && checker_error(checker, operand->location, "%s must be a constant", role);
}

Expr *convert_to_wide(Context *context, Expr *integer) {
    Op op = integer->op;
    if (op == OP_CONVERT && convert_is_lossless(integer->args[0]->type.scalar, integer->type.scalar))
        return convert_to_wide(context, integer->args[0]);
    if (!scalar_is_signed(integer->type.scalar) || (op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_DIV))
        return expr_convert(context, SCALAR_I64, integer);
    Expr *args[] = {convert_to_wide(context, integer->args[0]), convert_to_wide(context, integer->args[1])};
    return expr_rebuild(context, integer, args);
}
