#include "ir/half.h"

#include <math.h>

enum { SIGN_BIT = 0x8000 };

typedef struct {
    int fraction_bits, least_exponent;
    uint64_t infinity;
} Format;

static Format format_of(Op op) {
    return op == OP_FROM_F16 || op == OP_TO_F16 ? (Format){10, -14, 0x7c00} : (Format){7, -126, 0x7f80};
}

/* Each exponent above the least adds one to the bits that lie above the fraction, as the leading 1 does. */
double half_value(Op op, uint64_t bits) {
    Format format = format_of(op);
    uint64_t size = bits & (SIGN_BIT - 1);
    int steps = size >> format.fraction_bits ? (int)(size >> format.fraction_bits) - 1 : 0;
    double significand = (double)(size - ((uint64_t)steps << format.fraction_bits));
    double value = ldexp(significand, format.least_exponent + steps - format.fraction_bits);
    if (size >= format.infinity) value = size == format.infinity ? INFINITY : NAN;
    return bits & SIGN_BIT ? -value : value;
}

uint64_t half_bits(Op op, double value) {
    Format format = format_of(op);
    uint64_t sign = signbit(value) ? SIGN_BIT : 0;
    if (!isfinite(value)) return sign | format.infinity | (isnan(value) ? 1U << (format.fraction_bits - 1) : 0);
    int exponent = ilogb(fmax(fabs(value), ldexp(1, format.least_exponent)));
    uint64_t significand = (uint64_t)rint(ldexp(fabs(value), format.fraction_bits - exponent));
    uint64_t size = ((uint64_t)(exponent - format.least_exponent) << format.fraction_bits) + significand;
    return sign | (size < format.infinity ? size : format.infinity);
}
