#include "ir/evaluate.h"

#include "base/diagnostics.h"
#include "ir/half.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Holds every integer of the language, and any sum or signed product of two. */
__extension__ typedef __int128 Wide;

static Wide widen(Scalar scalar, Value value) {
    return scalar_is_unsigned(scalar) ? (Wide)value.u : (Wide)value.i;
}

Value value_normalize(Scalar scalar, Value value) {
    switch (scalar) {
    case SCALAR_I8: return (Value){.i = (int64_t)((value.u & 0xff) ^ 0x80) - 0x80};
    case SCALAR_I16: return (Value){.i = (int16_t)value.i};
    case SCALAR_I32: return (Value){.i = (int32_t)value.i};
    case SCALAR_U8: return (Value){.u = (uint8_t)value.u};
    case SCALAR_U16: return (Value){.u = (uint16_t)value.u};
    case SCALAR_U32: return (Value){.u = (uint32_t)value.u};
    case SCALAR_F32: return (Value){.f = (float)value.f};
    default: return scalar_is_truth(scalar) ? (Value){.i = value.i != 0} : value;
    }
}

/* The bits of a value as they lie in memory, in the low bytes of the result. */
static uint64_t bits_of(Scalar scalar, Value value) {
    union {
        float number;
        uint32_t bits;
    } single = {scalar == SCALAR_F32 ? (float)value.f : 0};
    return scalar == SCALAR_F32 ? single.bits : value.u;
}

static Value from_bits(Scalar scalar, uint64_t bits) {
    union {
        uint32_t bits;
        float number;
    } single = {(uint32_t)bits};
    return scalar == SCALAR_F32 ? (Value){.f = single.number} : value_normalize(scalar, (Value){.u = bits});
}

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} Element;

Value value_load(Scalar scalar, const void *element) {
    Element raw;
    switch (scalar_bytes(scalar)) {
    case 1: return from_bits(scalar, *(uint8_t *)memcpy(&raw.u8, element, 1));
    case 2: return from_bits(scalar, *(uint16_t *)memcpy(&raw.u16, element, 2));
    case 4: return from_bits(scalar, *(uint32_t *)memcpy(&raw.u32, element, 4));
    default: return from_bits(scalar, *(uint64_t *)memcpy(&raw.u64, element, 8));
    }
}

void value_store(Scalar scalar, void *element, Value value) {
    uint64_t bits = bits_of(scalar, value);
    switch (scalar_bytes(scalar)) {
    case 1: memcpy(element, &(Element){.u8 = (uint8_t)bits}, 1); break;
    case 2: memcpy(element, &(Element){.u16 = (uint16_t)bits}, 2); break;
    case 4: memcpy(element, &(Element){.u32 = (uint32_t)bits}, 4); break;
    default: memcpy(element, &bits, 8); break;
    }
}

/* `order` is negative, zero or positive. */
static bool holds(Op op, int order) {
    switch (op) {
    case OP_LT: return order < 0;
    case OP_LE: return order <= 0;
    case OP_GT: return order > 0;
    case OP_GE: return order >= 0;
    case OP_EQ: return order == 0;
    default: return order != 0;
    }
}

static bool compare(Op op, Scalar scalar, const Value *operands) {
    if (op == OP_ISNAN) return scalar_is_float(scalar) && isnan(operands[0].f);
    if (scalar_is_float(scalar)) {
        double a = operands[0].f, b = operands[1].f;
        return isunordered(a, b) ? op == OP_NE : holds(op, (a > b) - (a < b));
    }
    Wide a = widen(scalar, operands[0]), b = widen(scalar, operands[1]);
    return holds(op, (a > b) - (a < b));
}

static Wide exact_result(Op op, Scalar scalar, Wide a, Wide b) {
    int width = 8 * scalar_bytes(scalar);
    uint64_t bits = (uint64_t)a & (UINT64_MAX >> (64 - width));
    switch (op) {
    case OP_NEG: return -a;
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return scalar == SCALAR_U64 ? (Wide)((uint64_t)a * (uint64_t)b) : a * b;
    case OP_DIV: return a / b;
    case OP_REM: return a % b;
    case OP_MOD: return (a % b + b) % b;
    case OP_ABS: return a < 0 ? -a : a;
    case OP_MIN: return a < b ? a : b;
    case OP_MAX: return a > b ? a : b;
    case OP_INVERT: return ~a;
    case OP_SHL: return widen(scalar, value_normalize(scalar, (Value){.u = bits << (int)b}));
    case OP_SHR: return a >> (int)b;
    case OP_POPCOUNT: return __builtin_popcountll(bits);
    case OP_CLZ: return bits ? __builtin_clzll(bits) - (64 - width) : width;
    case OP_AND:
    case OP_AND_THEN: return a & b;
    case OP_OR:
    case OP_OR_ELSE: return a | b;
    case OP_XOR: return a ^ b;
    case OP_NOT: return !a;
    default: BUG("%s does not apply to %s", op_info(op)->key, scalar_name(scalar));
    }
}

static Fault evaluate_integer(Op op, Scalar scalar, const Value *operands, Value *result) {
    Wide a = widen(scalar, operands[0]), b = op_info(op)->arity > 1 ? widen(scalar, operands[1]) : 0;
    bool divides = op == OP_DIV || op == OP_REM || op == OP_MOD;
    *result = (Value){0};
    if (divides && b == 0) return FAULT_DIVISION_BY_ZERO;
    if ((op == OP_SHL || op == OP_SHR) && (b < 0 || b >= 8 * scalar_bytes(scalar))) return FAULT_SHIFT_RANGE;
    Wide exact = exact_result(op, scalar, a, b);
    *result = value_normalize(scalar, (Value){.u = (uint64_t)exact});
    if (!scalar_is_signed(scalar)) return FAULT_NONE;
    /* Processors work out a remainder from the quotient, so it fails where that overflows. */
    bool quotient_overflows = divides && b == -1 && a == scalar_lowest(scalar).i;
    return result->i != exact || quotient_overflows ? FAULT_OVERFLOW : FAULT_NONE;
}

static double (*const functions[OP_COUNT])(double) = {
    [OP_ABS] = fabs,  [OP_SQRT] = sqrt, [OP_FLOOR] = floor, [OP_CEIL] = ceil,   [OP_TRUNC] = trunc, [OP_ROUND] = round,
    [OP_EXP] = exp,   [OP_EXP2] = exp2, [OP_LOG] = log,     [OP_LOG2] = log2,   [OP_LOG10] = log10, [OP_SIN] = sin,
    [OP_COS] = cos,   [OP_TAN] = tan,   [OP_ASIN] = asin,   [OP_ACOS] = acos,   [OP_ATAN] = atan,   [OP_SINH] = sinh,
    [OP_COSH] = cosh, [OP_TANH] = tanh, [OP_ASINH] = asinh, [OP_ACOSH] = acosh, [OP_ATANH] = atanh, [OP_ERF] = erf,
};

static double floored_remainder(double a, double b) {
    double remainder = fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/* Rounding a double's + - * / sqrt once more gives the correctly rounded f32. That is not so for fma. */
static double evaluate_float(Op op, Scalar scalar, const Value *operands) {
    double a = operands[0].f, b = op_info(op)->arity > 1 ? operands[1].f : 0;
    if (functions[op]) return functions[op](a);
    switch (op) {
    case OP_NEG: return -a;
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: return a / b;
    case OP_REM: return fmod(a, b);
    case OP_MOD: return floored_remainder(a, b);
    case OP_MIN: return isnan(a) || b < a ? b : a;
    case OP_MAX: return isnan(a) || b > a ? b : a;
    case OP_COPYSIGN: return copysign(a, b);
    case OP_RSQRT: return 1 / sqrt(a);
    case OP_POW: return pow(a, b);
    case OP_ATAN2: return atan2(a, b);
    case OP_FMA:
        return scalar == SCALAR_F32 ? fmaf((float)a, (float)b, (float)operands[2].f) : fma(a, b, operands[2].f);
    default: BUG("%s does not apply to %s", op_info(op)->key, scalar_name(scalar));
    }
}

static Fault convert_float(Scalar to, double number, Value *result) {
    if (!scalar_is_integer(to)) {
        *result = scalar_is_float(to) ? value_normalize(to, (Value){.f = number}) : (Value){.i = number != 0};
        return FAULT_NONE;
    }
    double whole = trunc(number), limit = ldexp(1, 8 * scalar_bytes(to) - scalar_is_signed(to));
    bool fits = whole < limit && whole >= (scalar_is_signed(to) ? -limit : 0);
    *result = (Value){.u = fits ? (uint64_t)(Wide)whole : 0};
    return fits ? FAULT_NONE : FAULT_CONVERSION_RANGE;
}

static Value convert_integer(Op op, Scalar to, Wide number) {
    if (scalar_is_float(to)) return (Value){.f = to == SCALAR_F32 ? (float)number : (double)number};
    if (op == OP_SATURATE && number < widen(to, scalar_lowest(to))) return scalar_lowest(to);
    if (op == OP_SATURATE && number > widen(to, scalar_highest(to))) return scalar_highest(to);
    return value_normalize(to, (Value){.u = (uint64_t)number});
}

Fault evaluate_op(Op op, Scalar from, Scalar to, const Value *operands, Value *result) {
    OpKind kind = op_info(op)->kind;
    if (kind == OP_KIND_COMPARE)
        *result = (Value){.i = compare(op, from, operands)};
    else if (op_widens_half(op))
        *result = (Value){.f = half_value(op, operands[0].u)};
    else if (op_narrows_to_half(op))
        *result = (Value){.u = half_bits(op, operands[0].f)};
    else if (op == OP_BITCAST)
        *result = from_bits(to, bits_of(from, operands[0]));
    else if (kind == OP_KIND_CAST && scalar_is_float(from))
        return convert_float(to, operands[0].f, result);
    else if (kind == OP_KIND_CAST)
        *result = convert_integer(op, to, widen(from, operands[0]));
    else if (scalar_is_float(from))
        *result = value_normalize(from, (Value){.f = evaluate_float(op, from, operands)});
    else
        return evaluate_integer(op, from, operands, result);
    return FAULT_NONE;
}

const char *fault_description(Fault fault) {
    static const char *const descriptions[] = {"no fault", "signed overflow", "division by zero",
                                               "shift past the width", "float that does not fit its integer"};
    return descriptions[fault];
}

static const char *float_text(Arena *arena, Scalar scalar, double number) {
    if (!isfinite(number)) return isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
    /* Enough digits for the whole part, so that 100 is not written 1e+02. */
    int digits = fabs(number) >= 1 && fabs(number) < 1e7 ? (int)log10(fabs(number)) + 1 : 1;
    for (;; digits++) {
        const char *text = arena_printf(arena, "%.*g", digits, number);
        if ((scalar == SCALAR_F32 ? strtof(text, NULL) : strtod(text, NULL)) == number || digits == 17)
            return strpbrk(text, ".e") ? text : arena_printf(arena, "%s.0", text);
    }
}

const char *value_text(Arena *arena, Scalar scalar, Value value) {
    if (scalar_is_float(scalar)) return float_text(arena, scalar, value.f);
    if (scalar_is_truth(scalar)) return value.i ? "true" : "false";
    if (scalar_is_unsigned(scalar)) return arena_printf(arena, "%" PRIu64, value.u);
    return arena_printf(arena, "%" PRId64, value.i);
}

Value value_identity(Op op, Scalar scalar) {
    bool is_float = scalar_is_float(scalar);
    switch (op) {
    case OP_MUL: return is_float ? (Value){.f = 1} : (Value){.i = 1};
    case OP_AND: return value_normalize(scalar, (Value){.i = -1});
    /* Not an infinity, which would replace a NaN that meets only NaNs. */
    case OP_MIN: return is_float ? (Value){.f = NAN} : scalar_highest(scalar);
    case OP_MAX: return is_float ? (Value){.f = NAN} : scalar_lowest(scalar);
    default: return (Value){0};
    }
}
