#include "check/compare.h"

#include "base/text.h"
#include "check/arrays.h"
#include "ir/evaluate.h"
#include "reference/reference.h"
#include "value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A bool that is neither 0 nor 1 is wrong, so it is read as the byte that it is. */
static Scalar scalar_of(KgenType type) {
    return type == KGEN_BOOL ? SCALAR_U8 : (Scalar)type;
}

/* Most large arrays are of floats. */
static inline Value load(Scalar scalar, const void *element) {
    if (scalar == SCALAR_F32) return (Value){.f = *(const float *)element};
    return scalar == SCALAR_F64 ? (Value){.f = *(const double *)element} : value_load(scalar, element);
}

static double magnitude(Scalar scalar, Value value) {
    return scalar_is_float(scalar)      ? fabs(value.f)
           : scalar_is_unsigned(scalar) ? (double)value.u
                                        : fabs((double)value.i);
}

static double difference(Scalar scalar, Value a, Value b) {
    if (!scalar_is_float(scalar))
        return (double)((scalar_is_unsigned(scalar) ? a.u > b.u : a.i > b.i) ? a.u - b.u : b.u - a.u);
    if (a.f == b.f || (isnan(a.f) && isnan(b.f))) return 0;
    return isfinite(a.f) && isfinite(b.f) ? fabs(a.f - b.f) : INFINITY;
}

static double unit_in_last_place(Scalar scalar, double size) {
    if (!scalar_is_float(scalar) || !isfinite(size)) return 1;
    bool is_single = scalar == SCALAR_F32;
    return ldexp(is_single ? FLT_EPSILON : DBL_EPSILON, ilogb(fmax(size, is_single ? FLT_MIN : DBL_MIN)));
}

static void note_error(Deviation *deviation, Scalar scalar, Value expected, double error) {
    double size = magnitude(scalar, expected);
    if (error > deviation->absolute) deviation->absolute = error;
    if (size > 0 && error / size > deviation->relative) deviation->relative = error / size;
    double least_unit = scalar == SCALAR_F32   ? size * (FLT_EPSILON / 2)
                        : scalar == SCALAR_F64 ? size * (DBL_EPSILON / 2)
                                               : 1;
    if (error <= deviation->ulps * least_unit) return;
    deviation->ulps = fmax(deviation->ulps, error / unit_in_last_place(scalar, size));
}

static double allowance(const Comparison *comparison, size_t offset) {
    const Tolerance *tolerance = &comparison->tolerance;
    KgenType type = comparison->parameter->type;
    const unsigned char *element = (const unsigned char *)comparison->expected->data + offset;
    if (tolerance->skips_poison && (*element == POISON_NAN || *element == POISON_OTHER) &&
        element_is_poison(type, element))
        return TOLERANCE_UNWRITTEN;
    double own = tolerance->each ? tolerance->each[offset / kgen_type_bytes(type)] : 0;
    if (own < 0 || isinf(own)) return own;
    return tolerance->uniform >= 0 ? tolerance->uniform : own * tolerance->scale;
}

static const char *element_name(Arena *arena, const Comparison *comparison, int64_t place) {
    int rank = comparison->parameter->rank;
    int64_t subscripts[MAX_RANK] = {0};
    for (int k = rank - 1; k >= 0; k--) {
        subscripts[k] = comparison->lower[k] + place % comparison->expected->extent[k];
        place /= comparison->expected->extent[k];
    }
    Text text = {.arena = arena};
    const char *name = comparison->parameter->name;
    text_append(&text, strcmp(name, "return") == 0 ? "the result" : name);
    for (int k = 0; k < rank; k++) text_printf(&text, "%s%" PRId64, k ? ", " : "[", subscripts[k]);
    if (rank) text_append(&text, "]");
    return text_string(&text);
}

static const char *describe_wrong(Arena *arena, const Comparison *comparison, int64_t place, size_t offset) {
    KgenType type = comparison->parameter->type;
    Scalar scalar = scalar_of(type);
    const char *element = (const char *)comparison->actual->data + offset;
    const char *actual = value_text(arena, scalar, load(scalar, element));
    const char *expected = value_text(arena, scalar, load(scalar, (const char *)comparison->expected->data + offset));
    double allowed = allowance(comparison, offset);
    return arena_printf(arena, "%s is %s%s, but should be %s%s", element_name(arena, comparison, place), actual,
                        element_is_poison(type, element) ? " (never written?)" : "", expected,
                        allowed > 0 ? arena_printf(arena, " within %.2g", allowed) : "");
}

/* Whether the element is right, or need not be. The errors of wrong ones go to `of_wrong`. */
static bool compare_element(const Comparison *comparison, size_t offset, Deviation *deviation, Deviation *of_wrong) {
    double allowed = allowance(comparison, offset);
    if (allowed < 0) return true;
    ++*(allowed > comparison->tolerance.too_loose ? &deviation->undetermined : &deviation->compared);
    if (isinf(allowed)) return true;
    Scalar scalar = scalar_of(comparison->parameter->type);
    Value expected = load(scalar, (const char *)comparison->expected->data + offset);
    Value actual = load(scalar, (const char *)comparison->actual->data + offset);
    if (expected.u == actual.u) return true;
    double error = difference(scalar, expected, actual);
    if (error == 0) return !comparison->tolerance.tells_zeros_apart || allowed > 0 || isnan(expected.f);
    note_error(error <= allowed ? deviation : of_wrong, scalar, expected, error);
    return error <= allowed;
}

const char *compare_output(Arena *arena, const Comparison *comparison, Deviation *deviation) {
    const KgenArgument *expected = comparison->expected;
    KgenRows rows = kgen_rows_of(comparison->parameter, expected);
    if (!comparison->tolerance.each && memcmp(expected->data, comparison->actual->data, expected->bytes) == 0) {
        deviation->compared += rows.count * rows.length;
        return NULL;
    }
    const char *first = NULL;
    int64_t wrong = 0;
    Deviation of_wrong = {0};
    for (int64_t row = 0; row < rows.count; row++) {
        size_t offset = (size_t)(kgen_row_start(&rows, row) - (char *)expected->data);
        for (int64_t k = 0; k < rows.length; k++, offset += rows.step_bytes)
            if (!compare_element(comparison, offset, deviation, &of_wrong) && !wrong++)
                first = describe_wrong(arena, comparison, row * rows.length + k, offset);
    }
    if (wrong <= comparison->tolerance.outliers) {
        deviation->undetermined += wrong;
        deviation->compared -= wrong < deviation->compared ? wrong : deviation->compared;
        return NULL;
    }
    deviation->absolute = fmax(deviation->absolute, of_wrong.absolute);
    deviation->relative = fmax(deviation->relative, of_wrong.relative);
    deviation->ulps = fmax(deviation->ulps, of_wrong.ulps);
    if (wrong == 1) return first;
    return arena_printf(arena, "%s (%" PRId64 " of %" PRId64 " elements are wrong)", first, wrong,
                        rows.count * rows.length);
}

OutputSummary compare_summarize(const KgenParameter *parameter, const KgenArgument *array, const double *tolerances) {
    KgenRows rows = kgen_rows_of(parameter, array);
    Scalar scalar = scalar_of(parameter->type);
    OutputSummary summary = {.count = rows.count * rows.length};
    for (int64_t row = 0; row < rows.count; row++) {
        const char *element = kgen_row_start(&rows, row);
        for (int64_t k = 0; k < rows.length; k++, element += rows.step_bytes) {
            double tolerance =
                tolerances ? tolerances[(size_t)(element - (char *)array->data) / rows.element_bytes] : 0;
            double size = magnitude(scalar, load(scalar, element));
            summary.undetermined += isinf(tolerance) != 0;
            if (tolerance < 0 || isinf(tolerance) || !isfinite(size)) continue;
            if (tolerance > summary.largest_tolerance) summary.largest_tolerance = tolerance;
            if (size > summary.largest) summary.largest = size;
        }
    }
    return summary;
}
