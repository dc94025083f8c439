#include "reference/rounding.h"

#include "ir/evaluate.h"
#include "ir/half.h"

#include <float.h>
#include <math.h>

/* The most that one rounding changes a value by, relatively. */
static double unit(Scalar scalar) {
    return scalar == SCALAR_F32 ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

static double smallest_normal(Scalar scalar) {
    return scalar == SCALAR_F32 ? FLT_MIN : DBL_MIN;
}

/* At least one ULP of anything up to this size. */
static double ulp(Scalar scalar, double size) {
    double least = smallest_normal(scalar);
    return 2 * unit(scalar) * (size > least ? size : least);
}

static double as_double(Scalar scalar, Value value) {
    return scalar_is_float(scalar) ? value.f : scalar_is_unsigned(scalar) ? (double)value.u : (double)value.i;
}

static double distance(double a, double b) {
    if (a == b || (isnan(a) && isnan(b))) return 0;
    return isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
}

double rounding_either(Scalar scalar, Number taken, Number other) {
    double gap = distance(as_double(scalar, taken.value), as_double(scalar, other.value));
    if (gap == 0 && !scalar_is_float(scalar) && taken.value.u != other.value.u) gap = INFINITY;
    return fmax(taken.error, gap + other.error);
}

/* An end of the interval that a float may lie in, rounded outwards. */
static double end_of(Number number, bool is_upper) {
    if (number.error == 0) return number.value.f;
    return is_upper ? nextafter(number.value.f + number.error, INFINITY)
                    : nextafter(number.value.f - number.error, -INFINITY);
}

static double in_double(Op op, const Value *operands) {
    Value result;
    evaluate_op(op, SCALAR_F64, SCALAR_F64, operands, &result);
    return result.f;
}

/* For a function that is monotonic in each operand, the extremes are at the corners. */
static double spread_at_corners(Op op, Scalar scalar, const Number *operands, double result) {
    int arity = op_info(op)->arity;
    double spread = 0;
    for (int corner = 0; corner < 1 << arity; corner++) {
        Value ends[3] = {0};
        for (int k = 0; k < arity; k++) ends[k].f = end_of(operands[k], corner >> k & 1);
        spread = fmax(spread, distance(value_normalize(scalar, (Value){.f = in_double(op, ends)}).f, result));
    }
    return spread;
}

static bool may_be_zero(Number number) {
    return number.error > 0 && fabs(number.value.f) <= number.error;
}

static bool may_cross_a_jump(Op op, const Number *operands) {
    switch (op) {
    case OP_DIV: return may_be_zero(operands[1]);
    case OP_POW: return may_be_zero(operands[0]);
    case OP_ATAN2: return may_be_zero(operands[0]) && may_be_zero(operands[1]);
    case OP_TAN: return operands[0].error > 1 || tan(end_of(operands[0], false)) > tan(end_of(operands[0], true));
    case OP_REM:
    case OP_MOD: {
        const double quotient = operands[0].value.f / operands[1].value.f;
        return may_be_zero(operands[1]) ||
               floor(quotient - spread_at_corners(OP_DIV, SCALAR_F64, operands, quotient)) !=
                   floor(quotient + spread_at_corners(OP_DIV, SCALAR_F64, operands, quotient));
    }
    default: return false;
    }
}

static double product_spread(Number a, Number b) {
    return fabs(a.value.f) * b.error + fabs(b.value.f) * a.error + a.error * b.error;
}

/* How far the errors of the operands move the result, before it is rounded. */
static double spread(Op op, Scalar scalar, const Number *operands, double result) {
    if (!isfinite(result)) return spread_at_corners(op, scalar, operands, result);
    switch (op) {
    case OP_ADD:
    case OP_SUB: return operands[0].error + operands[1].error;
    case OP_MUL: return product_spread(operands[0], operands[1]);
    case OP_FMA: return product_spread(operands[0], operands[1]) + operands[2].error;
    case OP_NEG:
    case OP_ABS:
    case OP_SIN:
    case OP_COS: return operands[0].error;
    default: return may_cross_a_jump(op, operands) ? INFINITY : spread_at_corners(op, scalar, operands, result);
    }
}

static bool rounds(Op op) {
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_DIV || op == OP_FMA || op == OP_SQRT ||
           op == OP_MOD;
}

/* The interpreter's own function is within 1 ULP of an f32 and 2 of an f64. */
static double function_ulps(const Freedoms *freedoms, Op op, Scalar scalar) {
    static const unsigned char opencl[OP_COUNT] = {
        [OP_POW] = 16, [OP_ERF] = 16, [OP_ATAN2] = 6, [OP_TAN] = 5, [OP_ATAN] = 5, [OP_TANH] = 5, [OP_ATANH] = 5};
    return (freedoms->has_opencl_limits && opencl[op] ? opencl[op] : 4) + (scalar == SCALAR_F32 ? 1 : 2);
}

/* What the operation itself may add, whatever its operands. */
static double freedom(const Freedoms *freedoms, Op op, Scalar scalar, const Number *operands, double result) {
    double a = operands[0].value.f, b = operands[1].value.f;
    if ((op == OP_MIN || op == OP_MAX) && a == 0 && b == 0 && signbit(a) != signbit(b)) return DBL_TRUE_MIN;
    bool may_fuse = op == OP_MUL && freedoms->mode != FLOAT_STRICT;
    if (!isfinite(result)) return may_fuse && isfinite(a) && isfinite(b) ? INFINITY : 0;
    if (op_info(op)->kind == OP_KIND_MATH) return function_ulps(freedoms, op, scalar) * ulp(scalar, fabs(result));
    if (freedoms->mode == FLOAT_FAST && rounds(op))
        return 4 * ulp(scalar, op == OP_ADD || op == OP_SUB ? fabs(a) + fabs(b) : fabs(result));
    if (!may_fuse) return 0;
    return fabs(scalar == SCALAR_F32 ? a * b - result : fma(a, b, -result));
}

static double float_error(const Freedoms *freedoms, Op op, Scalar scalar, const Number *operands, double result) {
    double error = freedom(freedoms, op, scalar, operands, result);
    if (operands[0].error + operands[1].error + operands[2].error == 0) return error;
    double moved = spread(op, scalar, operands, result);
    if (!isfinite(result)) return moved + error;
    if (op_info(op)->kind == OP_KIND_MATH) moved *= 1 + 64 * unit(scalar);
    if (moved > 0 && rounds(op)) moved += ulp(scalar, fabs(result) + moved);
    double largest = scalar == SCALAR_F32 ? FLT_MAX : DBL_MAX;
    return fabs(result) + moved <= largest ? moved + error : INFINITY;
}

static double integer_error(Op op, Scalar scalar, const Number *operands, Value result) {
    double error = operands[0].error + operands[1].error, value = as_double(scalar, result);
    if (op == OP_AND || op == OP_OR)
        for (int k = 0; k < 2 && scalar_is_truth(scalar); k++)
            if (operands[k].error == 0 && operands[k].value.i == (op == OP_OR)) return 0;
    if (scalar_is_truth(scalar)) return 1;
    if (op == OP_MIN || op == OP_MAX) return fmax(operands[0].error, operands[1].error);
    bool is_linear = op == OP_ADD || op == OP_SUB || op == OP_NEG || op == OP_ABS || op == OP_CONVERT;
    bool may_wrap = value - error < as_double(scalar, scalar_lowest(scalar)) ||
                    value + error > as_double(scalar, scalar_highest(scalar));
    return is_linear && !may_wrap ? error : INFINITY;
}

static double comparison_error(Op op, Scalar scalar, const Number *operands) {
    if (op == OP_ISNAN) return 0;
    double gap = fabs(as_double(scalar, operands[0].value) - as_double(scalar, operands[1].value));
    return gap <= operands[0].error + operands[1].error;
}

static double conversion_error(Op op, Scalar from, Scalar to, const Number *operands, Value result) {
    Number number = operands[0];
    if (op != OP_CONVERT) return INFINITY;
    if (scalar_is_truth(to)) return fabs(as_double(from, number.value)) <= number.error;
    if (scalar_is_float(to)) return isfinite(result.f) ? number.error + ulp(to, fabs(result.f) + number.error) : 0;
    if (!scalar_is_float(from)) return scalar_is_truth(from) ? 1 : integer_error(op, to, operands, result);
    double whole = trunc(number.value.f);
    return fmax(trunc(end_of(number, true)) - whole, whole - trunc(end_of(number, false)));
}

/* The bits of the 16-bit floats of one sign are in the order of their sizes. Those of a NaN may be any NaN's. */
static double half_error(Op op, Number number) {
    if (op_narrows_to_half(op)) {
        double low = end_of(number, false), high = end_of(number, true);
        if (isnan(number.value.f) || !signbit(low) != !signbit(high)) return INFINITY;
        double bits = (double)half_bits(op, number.value.f);
        return fmax(fabs((double)half_bits(op, low) - bits), fabs((double)half_bits(op, high) - bits));
    }
    double size = (double)(number.value.u & INT16_MAX);
    if (size + number.error > INT16_MAX || number.error > size) return INFINITY;
    return distance(half_value(op, (uint64_t)(size + number.error)), half_value(op, (uint64_t)size));
}

double rounding_error(const Freedoms *freedoms, Op op, Scalar from, Scalar to, const Number *operands, Value result) {
    OpKind kind = op_info(op)->kind;
    double given = operands[0].error + operands[1].error + operands[2].error;
    if (isinf(given) && !scalar_is_truth(from)) return INFINITY;
    if (kind < OP_KIND_COMPARE && scalar_is_float(from)) return float_error(freedoms, op, from, operands, result.f);
    if (op_widens_half(op) || op_narrows_to_half(op)) return half_error(op, operands[0]);
    if (given == 0) return 0;
    if (kind == OP_KIND_COMPARE) return comparison_error(op, from, operands);
    if (kind == OP_KIND_CAST) return conversion_error(op, from, to, operands, result);
    return integer_error(op, from, operands, result);
}

Reduction rounding_start_reduction(Number first) {
    return (Reduction){.high = first.value.f, .magnitude = fabs(first.value.f), .carried = first.error};
}

/* Each of n additions, in any order, rounds a partial sum that is at most the sum of the magnitudes. */
static double add_term(Reduction *sum, Scalar scalar, Number term) {
    double high = sum->high + term.value.f, taken = high - sum->high;
    if (isfinite(high)) sum->low += (sum->high - (high - taken)) + (term.value.f - taken);
    sum->high = high;
    if (isfinite(term.value.f)) sum->magnitude += fabs(term.value.f);
    sum->carried += term.error;
    if (!isfinite(value_normalize(scalar, (Value){.f = sum->magnitude}).f) && isfinite(high)) return INFINITY;
    return isfinite(high) ? sum->carried + (sum->count + 1) * unit(scalar) * (sum->magnitude + sum->carried)
                          : (isinf(sum->carried) ? INFINITY : 0);
}

/* `magnitude` is the largest that a partial product can be: what underflows may be scaled up by that much. */
static double multiply_term(Reduction *product, Scalar scalar, Number term) {
    product->carried = product_spread((Number){{.f = product->high}, product->carried}, term);
    product->high *= term.value.f;
    product->magnitude = fmax(product->magnitude, 1) * fmax(fabs(term.value.f), 1);
    if (!isfinite(value_normalize(scalar, (Value){.f = product->magnitude}).f) || !isfinite(product->high))
        return INFINITY;
    return product->carried + (product->count + 1) * ulp(scalar, fabs(product->high) + product->carried) +
           smallest_normal(scalar) * product->magnitude;
}

Number rounding_reduce(Reduction *reduction, Op op, Scalar scalar, Number term) {
    if (op == OP_SUB) term.value.f = -term.value.f;
    reduction->count++;
    double error = op == OP_MUL ? multiply_term(reduction, scalar, term) : add_term(reduction, scalar, term);
    double flushed = isfinite(reduction->high) ? 2.0 * reduction->count * smallest_normal(scalar) : 0;
    double total = reduction->low == 0 ? reduction->high : reduction->high + reduction->low;
    return (Number){value_normalize(scalar, (Value){.f = total}), error + flushed};
}
