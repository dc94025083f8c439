/* math_ulps BATCHES: measures the kernels of math.kdl against long double, and fails beyond 4 ULP. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void apply_f32(int64_t n, int32_t function, const float *x, float *y);
void apply_f64(int64_t n, int32_t function, const double *x, double *y);

enum { BATCH = 1024, KINDS = 10, MOST_ULPS = 4 };

static long double inverse_root(long double x) {
    return 1 / sqrtl(x);
}

static const struct {
    const char *name;
    long double (*exact)(long double);
} functions[] = {{"exp", expl}, {"exp2", exp2l}, {"log", logl},   {"log2", log2l}, {"rsqrt", inverse_root},
                 {"sin", sinl}, {"cos", cosl},   {"tanh", tanhl}, {"atan", atanl}};

static double between(double low, double high) {
    return low + (high - low) * drand48();
}

/* A whole batch is of one kind, so that the fast paths run as well as those for the edges. */
static double draw(int kind, bool is_single) {
    static const double edges[] = {0,       -0.0,    INFINITY, -INFINITY, NAN,    1,    -1,
                                   FLT_MIN, FLT_MAX, DBL_MIN,  DBL_MAX,   5e-324, 1e-45};
    double top = is_single ? FLT_MAX_EXP : DBL_MAX_EXP, sign = drand48() < 0.5 ? -1 : 1;
    switch (kind) {
    case 0: return between(0.5, 4);
    case 1: return between(-0.65 * top, 0.65 * top);
    case 2: return exp2(between(4 - top, top - 1));
    case 3: return 1 + sign * exp2(between(-30, -1));
    case 4: return sign * exp2(between(-1.2 * top, top));
    case 5: return between(-1.2 * top, 1.1 * top);
    case 6: return exp2(between(-100, 100));
    case 7: return sign * round(exp2(between(0, is_single ? 13 : 29))) * asin(1);
    case 8: return between(-1, 1);
    default: return drand48() < 0.2 ? edges[lrand48() % (sizeof edges / sizeof *edges)] : between(0.1, 10);
    }
}

static double ulps_between(long double actual, long double exact, bool is_single) {
    long double largest = is_single ? FLT_MAX : DBL_MAX, least = is_single ? FLT_MIN : DBL_MIN;
    if (isnan(exact) || isnan(actual)) return isnan(exact) && isnan(actual) ? 0 : INFINITY;
    if (isinf(exact) || fabsl(exact) / 2 > largest) return actual == copysignl(INFINITY, exact) ? 0 : INFINITY;
    if (isinf(actual)) return actual * exact > 0 && fabsl(exact) > largest * (1 - 4 * FLT_EPSILON) ? 0 : INFINITY;
    int exponent = ilogbl(fmaxl(fabsl(exact), least)) - (is_single ? FLT_MANT_DIG : DBL_MANT_DIG) + 1;
    return (double)ldexpl(fabsl(actual - exact), -exponent);
}

static bool measure(int function, bool is_single, int batches) {
    double worst = 0, worst_at = 0, x[BATCH], y[BATCH];
    float single_x[BATCH], single_y[BATCH];
    for (int batch = 0; batch < batches; batch++) {
        for (int k = 0; k < BATCH; k++) single_x[k] = (float)(x[k] = draw(batch % KINDS, is_single));
        if (is_single)
            apply_f32(BATCH, function, single_x, single_y);
        else
            apply_f64(BATCH, function, x, y);
        for (int k = 0; k < BATCH; k++) {
            double at = is_single ? single_x[k] : x[k];
            double error = ulps_between(is_single ? single_y[k] : y[k], functions[function].exact(at), is_single);
            if (error <= worst) continue;
            worst = error;
            worst_at = at;
        }
    }
    printf("%-5s %s: %.2f ULP at %a\n", functions[function].name, is_single ? "f32" : "f64", worst, worst_at);
    return worst <= MOST_ULPS;
}

int main(int argc, char **argv) {
    int batches = argc > 1 ? (int)strtol(argv[1], NULL, 10) : KINDS;
    bool passes = true;
    for (int function = 0; function < (int)(sizeof functions / sizeof *functions); function++)
        for (int is_single = 0; is_single < 2; is_single++) passes &= measure(function, is_single, batches);
    return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
