/* The typing of operators, and of the built-in functions that work lane by lane. */
#include "front/checker.h"

#include "ir/evaluate.h"

#include <sys/param.h>

static bool is_shift(Op op) {
    return op == OP_SHL || op == OP_SHR;
}

static bool chooses(Op op) {
    return op == OP_SELECT || op == OP_CHOOSE;
}

static const char *operator_name(Op op) {
    return op == OP_CHOOSE ? "?:" : op_info(op)->symbol ? op_info(op)->symbol : op_info(op)->key;
}

static Fault certain_fault(Op op, int count, Expr *const *args) {
    Scalar scalar = args[0]->type.scalar;
    int64_t a, b = 0;
    if (!scalar_is_integer(scalar) || op_info(op)->kind > OP_KIND_INTEGER) return FAULT_NONE;
    if (count > 1 && !expr_is_integer(args[1], &b)) return FAULT_NONE;
    if (is_shift(op)) return b < 0 || b >= 8 * scalar_bytes(scalar) ? FAULT_SHIFT_RANGE : FAULT_NONE;
    if (!expr_is_integer(args[0], &a)) a = 0;
    Value result;
    Fault fault = evaluate_op(op, scalar, scalar, (Value[]){{.i = a}, {.i = b}}, &result);
    return fault == FAULT_OVERFLOW && !expr_is_integer(args[0], NULL) ? FAULT_NONE : fault;
}

Expr *operator_build(Checker *checker, Op op, int count, Expr *const *args, Location location) {
    Context *context = checker->context;
    Fault fault = certain_fault(op, count, args);
    if (fault == FAULT_DIVISION_BY_ZERO) return checker_error(checker, location, "division by zero");
    if (fault)
        return checker_error(checker, location, "%s of %s", fault_description(fault),
                             scalar_name(args[0]->type.scalar));
    Expr *expr;
    if (count == 1)
        expr = expr_unary(context, op, args[0]);
    else if (count == 2)
        expr = expr_binary(context, op, args[0],
                           is_shift(op) ? expr_convert(context, args[0]->type.scalar, args[1]) : args[1]);
    else
        expr = expr_ternary(context, op, args[0], args[1], args[2]);
    return expr->op == op ? expr_at(context, expr, location) : expr;
}

static Scalar scalar_of(Checker *checker, const Operand *value) {
    return type_computed(operand_type(checker, value)).scalar;
}

/* What the operation needs that `scalar` is not, or NULL. */
static const char *unmet_need(Op op, Scalar scalar) {
    switch (op_info(op)->kind) {
    case OP_KIND_NUMBER: return scalar == SCALAR_BOOL ? "numbers" : NULL;
    case OP_KIND_INTEGER: return scalar_is_integer(scalar) ? NULL : "integers";
    case OP_KIND_BITS: return scalar_is_float(scalar) ? "integers or bools" : NULL;
    case OP_KIND_TRUTH: return scalar == SCALAR_BOOL ? NULL : "bools";
    case OP_KIND_FLOAT:
    case OP_KIND_MATH: return scalar_is_float(scalar) ? NULL : "floats";
    case OP_KIND_COMPARE:
        if (op == OP_ISNAN) return scalar_is_float(scalar) ? NULL : "floats";
        return op == OP_EQ || op == OP_NE || scalar != SCALAR_BOOL ? NULL : "numbers";
    default: return NULL;
    }
}

static bool check_suits(Checker *checker, Op op, const Operand *value) {
    Scalar scalar = scalar_of(checker, value);
    const char *need = unmet_need(op, scalar), *text = checker_quote(checker, value->location);
    bool may_become_float = operand_is_untyped(value) || (checker->at.is_counting && scalar_is_integer(scalar));
    if (!need || (may_become_float && !unmet_need(op, SCALAR_F64))) return true;
    checker_error(checker, value->location, "'%s' needs %s, not %s", operator_name(op), need,
                  operand_description(checker, value));
    if (op_info(op)->kind == OP_KIND_COMPARE && scalar == SCALAR_BOOL)
        checker_note(checker, value->location, "comparisons do not chain; join them with '&&'");
    else if (op == OP_XOR)
        checker_note(checker, value->location, "for a power, write 'pow(x, y)'");
    else if (op == OP_NOT)
        checker_note(checker, value->location, "compare it, as in '%s == 0'", text);
    else if (!unmet_need(op, SCALAR_F64))
        checker_note(checker, value->location, "convert it, as in '%s(%s)'", scalar == SCALAR_BOOL ? "i32" : "f32",
                     text);
    return false;
}

static void *refuse_mix(Checker *checker, Op op, const Operand *a, const Operand *b, Location location) {
    return checker_error(checker, location, "'%s' cannot mix %s and %s", operator_name(op),
                         operand_description(checker, a), operand_description(checker, b));
}

static void refuse_scalars(Checker *checker, Op op, const Operand *a, const Operand *b, Location location) {
    refuse_mix(checker, op, a, b, location);
    Scalar first = scalar_of(checker, a), second = scalar_of(checker, b);
    bool keeps_first = scalar_is_float(first) || second == SCALAR_BOOL;
    const Operand *converted = keeps_first ? b : a;
    Scalar goal = keeps_first ? first : second;
    if (scalar_is_integer(first) && scalar_is_integer(second)) {
        converted = scalar_is_unsigned(first) ? a : b;
        goal = SCALAR_I64;
    }
    if (operand_is_untyped(converted)) return;
    checker_note(checker, converted->location, "convert one of them, as in '%s(%s)'", scalar_name(goal),
                 checker_quote(checker, converted->location));
}

static bool check_same_lanes(Checker *checker, Op op, Operands values, Location location) {
    const Operand *vector = NULL;
    EACH (value, values) {
        if (operand_lanes(*value) == 1) continue;
        if (vector && operand_lanes(vector) != operand_lanes(*value))
            return refuse_mix(checker, op, vector, *value, location);
        vector = *value;
    }
    return true;
}

static bool fits_beside(Checker *checker, const Operand *value, Scalar scalar) {
    if (!operand_is_untyped(value)) return convert_is_lossless(scalar_of(checker, value), scalar);
    return scalar != SCALAR_BOOL && (scalar_is_float(scalar) || !untyped_is_float(value));
}

/* The type of the one operand that all the others convert to, or SCALAR_VOID. */
static Scalar common_scalar(Checker *checker, Op op, Operands values, Location location) {
    const Operand *widest = NULL;
    bool has_float = op_info(op)->kind == OP_KIND_FLOAT || op_info(op)->kind == OP_KIND_MATH || op == OP_ISNAN;
    EACH (value, values) {
        has_float |= scalar_is_float(scalar_of(checker, *value));
        if (operand_is_untyped(*value)) continue;
        if (!widest || convert_is_lossless(scalar_of(checker, widest), scalar_of(checker, *value))) widest = *value;
    }
    if (!widest || (checker->at.is_counting && has_float)) return has_float ? SCALAR_F64 : SCALAR_I64;
    EACH (value, values) {
        if (fits_beside(checker, *value, scalar_of(checker, widest))) continue;
        bool is_before = (*value)->location.offset < widest->location.offset;
        refuse_scalars(checker, op, is_before ? *value : widest, is_before ? widest : *value, location);
        return SCALAR_VOID;
    }
    return scalar_of(checker, widest);
}

/* Whether the result can wait for a type. A comparison's cannot, and the result of `clz` depends on it. */
static bool stays_untyped(Op op, Operands all, Operands alike) {
    bool is_constant = true;
    EACH (value, alike)
        if (!operand_is_untyped(*value)) return false;
    EACH (value, all) is_constant &= (*value)->kind == OPERAND_NUMBER;
    if (op == OP_POPCOUNT || op == OP_CLZ) return false;
    return is_constant || op_info(op)->kind != OP_KIND_COMPARE;
}

static const Operand *apply_typed(Checker *checker, Op op, Operands all, Operands alike, Location location) {
    Scalar scalar = common_scalar(checker, op, alike, location);
    if (scalar == SCALAR_VOID) return NULL;
    Expr *args[3];
    for (int i = 0; i < all.count; i++) {
        bool is_alike = all.items + i >= alike.items && all.items + i < alike.items + alike.count;
        args[i] = is_alike ? convert_lanes(checker, all.items[i], scalar) : convert_to_expr(checker, all.items[i]);
        if (!args[i]) return NULL;
    }
    return operand_of(checker, operator_build(checker, op, all.count, args, location), location);
}

const Operand *operator_apply(Checker *checker, Op op, int count, const Operand *const *operands, Location location) {
    const Operand *values[3];
    for (int i = 0; i < count; i++) {
        values[i] = convert_to_value(checker, operands[i]);
        if (!values[i] || !check_suits(checker, op, values[i])) return NULL;
    }
    /* A condition and a shift count have types of their own. */
    Operands all = {values, count, count}, alike = {values + chooses(op), count - chooses(op) - is_shift(op), count};
    if (!check_same_lanes(checker, op, all, location)) return NULL;
    if (!stays_untyped(op, all, alike)) return apply_typed(checker, op, all, alike, location);
    if (op == OP_CHOOSE && expr_is_integer(values[0]->expr, NULL)) {
        const Operand *taken = values[expr_is_number(values[0]->expr, 0) ? 2 : 1];
        bool becomes_float = untyped_is_float(values[1]) != untyped_is_float(values[2]);
        if (!becomes_float) return operand_at(checker, taken, location, NULL);
        const Operand *product[] = {taken, untyped_real(checker, 1, location)};
        return operator_apply(checker, OP_MUL, 2, product, location);
    }
    return untyped_apply(checker, op, all, location);
}
