/* Literals and the expressions made of them, which take their type from their context. */
#include "front/checker.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Integers stay within this many bits and a sign, so that a sum or a negation cannot overflow a Whole. */
enum { WHOLE_BITS = 126 };

static const Operand *number_new(Checker *checker, Number number, Location location) {
    if (!number.is_float) {
        number.real = (double)number.whole;
        number.single = (float)number.whole;
    }
    const Number *copy = arena_copy(checker->arena, &number, sizeof number);
    return operand_new(checker, (Operand){OPERAND_NUMBER, .location = location, .number = copy});
}

const Operand *untyped_whole(Checker *checker, Whole whole, Location location) {
    return number_new(checker, (Number){.whole = whole}, location);
}

const Operand *untyped_real(Checker *checker, double real, Location location) {
    return number_new(checker, (Number){.real = real, .single = (float)real, .is_float = true}, location);
}

const Operand *untyped_pending(Checker *checker, Pending pending, Location location) {
    const Pending *copy = arena_copy(checker->arena, &pending, sizeof pending);
    return operand_new(checker, (Operand){OPERAND_PENDING, .location = location, .pending = copy});
}

bool untyped_is_float(const Operand *operand) {
    if (operand->kind == OPERAND_PENDING) return operand->pending->is_float;
    return operand->kind == OPERAND_NUMBER && operand->number->is_float;
}

static bool is_in_range(Whole whole) {
    return whole < (Whole)1 << WHOLE_BITS && whole > -((Whole)1 << WHOLE_BITS);
}

static void *refuse_size(Checker *checker, Location location) {
    return checker_error(checker, location, "this number is too large, even for a constant");
}

static const Operand *integer_literal(Checker *checker, const char *digits, Location location) {
    bool is_hex = digits[0] == '0' && tolower(digits[1]) == 'x';
    if (!is_hex && digits[0] == '0' && digits[strspn(digits, "0")] && digits[1])
        report_warning(checker->context, location, "a leading 0 does not mean octal; this number is decimal");
    Whole whole = 0;
    for (const char *at = digits + (is_hex ? 2 : 0); *at; at++) {
        if (__builtin_mul_overflow(whole, is_hex ? 16 : 10, &whole) || !is_in_range(whole))
            return refuse_size(checker, location);
        whole += isdigit(*at) ? *at - '0' : tolower(*at) - 'a' + 10;
    }
    return untyped_whole(checker, whole, location);
}

const Operand *untyped_literal(Checker *checker, const Node *literal) {
    char *digits = arena_alloc(checker->arena, strlen(literal->text) + 1), *end = digits;
    for (const char *at = literal->text; *at; at++)
        if (*at != '_') *end++ = *at;
    if (literal->kind == NODE_INTEGER) return integer_literal(checker, digits, literal->location);
    Number number = {.real = strtod(digits, NULL), .single = strtof(digits, NULL), .is_float = true};
    return isinf(number.real) ? refuse_size(checker, literal->location)
                              : number_new(checker, number, literal->location);
}

static void *refuse_quotient(Checker *checker, const Operand *use) {
    const Operand *quotient = use->number->quotient;
    const char *text = checker_quote(checker, quotient->location), *slash = strchr(text, '/');
    bool is_near = use->location.source == quotient->location.source && use->location.line == quotient->location.line;
    checker_error(checker, is_near ? quotient->location : use->location,
                  "'%s' is an integer division that drops its remainder, but a float is wanted", text);
    int length = slash ? (int)(slash - text) : 0;
    while (length > 0 && text[length - 1] == ' ') length--;
    if (quotient->number->divides_literals && length > 0 && isdigit(text[length - 1]))
        checker_note(checker, quotient->location, "write '%.*s.0%s' to divide floats", length, text, text + length);
    else
        checker_note(checker, quotient->location,
                     "multiply the dividend by 1.0 to divide floats, or convert the quotient with f32() or f64()");
    return NULL;
}

static bool shift_left(Whole a, Whole count, Whole *result) {
    return count < WHOLE_BITS && !__builtin_mul_overflow(a, (Whole)1 << (int)count, result);
}

/* False if the result is too large. */
static bool compute_whole(Op op, Whole a, Whole b, Whole *result) {
    switch (op) {
    case OP_MUL: return !__builtin_mul_overflow(a, b, result);
    case OP_SHL: return shift_left(a, b, result);
    case OP_SHR: *result = a >> (int)MIN(b, WHOLE_BITS); break;
    case OP_NEG: *result = -a; break;
    case OP_ADD: *result = a + b; break;
    case OP_SUB: *result = a - b; break;
    case OP_DIV: *result = a / b; break;
    case OP_REM: *result = a % b; break;
    case OP_MOD: *result = (a % b + b) % b; break;
    case OP_ABS: *result = MAX(a, -a); break;
    case OP_MIN: *result = MIN(a, b); break;
    case OP_MAX: *result = MAX(a, b); break;
    case OP_INVERT: *result = ~a; break;
    case OP_AND: *result = a & b; break;
    case OP_OR: *result = a | b; break;
    case OP_XOR: *result = a ^ b; break;
    default: BUG("%s does not apply to untyped integers", op_info(op)->key);
    }
    return true;
}

static bool divides(Op op) {
    return op == OP_DIV || op == OP_REM || op == OP_MOD;
}

static bool is_literal(const Operand *operand) {
    return !operand->owner &&
           isdigit(operand->location.source->text[operand->location.offset + operand->location.length - 1]);
}

static const Operand *fold_wholes(Checker *checker, Op op, Operands operands, Location location) {
    const Number *a = operands.items[0]->number, *b = LAST(operands)->number;
    if (op_info(op)->kind == OP_KIND_COMPARE) {
        Value order[] = {{.i = (a->whole > b->whole) - (a->whole < b->whole)}, {0}}, truth;
        evaluate_op(op, SCALAR_I64, SCALAR_BOOL, order, &truth);
        return operand_of(checker, expr_bool(checker->context, truth.i), location);
    }
    if (divides(op) && b->whole == 0) return checker_error(checker, location, "division by zero");
    if ((op == OP_SHL || op == OP_SHR) && b->whole < 0)
        return checker_error(checker, location, "shift by a negative count");
    Number result = {.is_complement = op == OP_INVERT || a->is_complement || b->is_complement};
    if (!compute_whole(op, a->whole, b->whole, &result.whole) || !is_in_range(result.whole))
        return refuse_size(checker, location);
    result.quotient = a->quotient ? a->quotient : b->quotient;
    if (op == OP_DIV && a->whole % b->whole != 0 && !result.quotient) {
        result.divides_literals = is_literal(operands.items[0]) && is_literal(operands.items[1]);
        result.quotient = number_new(checker, result, location);
    }
    return number_new(checker, result, location);
}

static const Operand *fold_reals(Checker *checker, Op op, Operands operands, Location location) {
    Value values[3], result;
    bool is_finite = true;
    for (int i = 0; i < operands.count; i++) {
        if (operands.items[i]->number->quotient) return refuse_quotient(checker, operands.items[i]);
        values[i].f = operands.items[i]->number->real;
        is_finite &= isfinite(values[i].f) && values[i].f != 0;
    }
    bool compares = op_info(op)->kind == OP_KIND_COMPARE;
    evaluate_op(op, SCALAR_F64, compares ? SCALAR_BOOL : SCALAR_F64, values, &result);
    if (compares) return operand_of(checker, expr_bool(checker->context, result.i), location);
    if (is_finite && isinf(result.f) && op_info(op)->symbol) return refuse_size(checker, location);
    float single = op == OP_NEG ? -operands.items[0]->number->single : (float)result.f;
    return number_new(checker, (Number){.real = result.f, .single = single, .is_float = true}, location);
}

const Operand *untyped_apply(Checker *checker, Op op, Operands operands, Location location) {
    OpKind kind = op_info(op)->kind;
    Pending pending = {op, 1, .is_float = kind == OP_KIND_FLOAT || kind == OP_KIND_MATH};
    bool is_constant = true;
    EACH (operand, operands) {
        PUSH(checker->arena, pending.operands, *operand);
        pending.is_float |= untyped_is_float(*operand);
        pending.is_integer_only |= (*operand)->kind == OPERAND_PENDING && (*operand)->pending->is_integer_only;
        pending.lanes = MAX(pending.lanes, operand_lanes(*operand));
        is_constant &= (*operand)->kind == OPERAND_NUMBER;
    }
    if (is_constant) return (pending.is_float ? fold_reals : fold_wholes)(checker, op, operands, location);
    pending.is_integer_only |= kind == OP_KIND_INTEGER || kind == OP_KIND_BITS || divides(op);
    pending.is_integer_only &= !pending.is_float;
    return untyped_pending(checker, pending, location);
}

static const char *number_text(Checker *checker, const Number *number) {
    if (!number->is_float && number->whole >= INT64_MIN && number->whole <= (Whole)UINT64_MAX)
        return value_text(checker->arena, number->whole < 0 ? SCALAR_I64 : SCALAR_U64,
                          (Value){.u = (uint64_t)number->whole});
    return value_text(checker->arena, SCALAR_F64, (Value){.f = number->real});
}

static void *refuse_misfit(Checker *checker, const Operand *operand, Scalar scalar) {
    return checker_error(checker, operand->location, "%s does not fit in %s", number_text(checker, operand->number),
                         scalar_name(scalar));
}

static Expr *number_as_float(Checker *checker, const Operand *operand, Scalar scalar) {
    const Number *number = operand->number;
    if (number->quotient) return refuse_quotient(checker, operand);
    Value value = {.f = scalar == SCALAR_F32 ? number->single : number->real};
    if (isinf(value.f) && !isinf(number->real)) return refuse_misfit(checker, operand, scalar);
    if (value.f == 0 && number->real != 0 && !checker->at.is_dead)
        report_warning(checker->context, operand->location, "%s becomes 0 in %s", number_text(checker, number),
                       scalar_name(scalar));
    return expr_constant(checker->context, type_of(scalar, 1), value);
}

static Expr *number_as_integer(Checker *checker, const Operand *operand, Scalar scalar) {
    const Number *number = operand->number;
    if (number->is_float && (number->real != trunc(number->real) || fabs(number->real) > 0x1p64))
        return refuse_misfit(checker, operand, scalar);
    Whole whole = number->is_float ? (Whole)number->real : number->whole, highest = scalar_highest(scalar).u;
    Whole lowest = scalar_is_signed(scalar) || number->is_complement ? -highest - 1 : 0;
    if (whole < lowest || whole > highest) return refuse_misfit(checker, operand, scalar);
    return expr_constant(checker->context, type_of(scalar, 1), (Value){.u = (uint64_t)whole});
}

static Expr *iota_as(Context *context, Scalar scalar, int lanes) {
    Type counter = type_of(scalar_is_float(scalar) ? SCALAR_I32 : scalar, 1);
    return expr_convert(context, scalar,
                        expr_ramp(context, expr_number(context, counter, 0), expr_number(context, counter, 1), lanes));
}

static Expr *pending_as(Checker *checker, const Operand *operand, Scalar scalar) {
    const Pending *pending = operand->pending;
    if (pending->op == OP_RAMP) return iota_as(checker->context, scalar, pending->lanes);
    if (pending->op == OP_LOAD) {
        const Operand *table = list_as_array(checker, pending->operands.items[0], scalar);
        return convert_to_expr(checker, array_index(checker, table, pending->subscripts, operand->location));
    }
    Expr *args[3];
    for (int i = 0; i < pending->operands.count; i++) {
        const Operand *part = pending->operands.items[i];
        args[i] = operand_is_untyped(part) ? untyped_as(checker, part, scalar) : part->expr;
        if (!args[i]) return NULL;
    }
    return operator_build(checker, pending->op, pending->operands.count, args, operand->location);
}

Expr *untyped_as(Checker *checker, const Operand *operand, Scalar scalar) {
    bool is_pending = operand->kind == OPERAND_PENDING, wants_float = scalar_is_float(scalar);
    bool is_unsuited = is_pending && (wants_float ? operand->pending->is_integer_only : operand->pending->is_float);
    if (scalar == SCALAR_BOOL || is_unsuited)
        return checker_error(checker, operand->location, "expected %s, not %s", scalar_name(scalar),
                             operand_description(checker, operand));
    if (!is_pending) return (wants_float ? number_as_float : number_as_integer)(checker, operand, scalar);
    if (!checker_spend(checker, operand->location) || !checker_descend(checker, operand->location)) return NULL;
    Expr *expr = pending_as(checker, operand, scalar);
    checker_ascend(checker);
    return expr;
}
