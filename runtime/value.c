#include "value.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* name in the enum, name in KDL, C type, NumPy's letter, member of KgenValue */
#define EACH_TYPE(X)                                                                                                   \
    X(KGEN_BOOL, "bool", uint8_t, 'b', u)                                                                              \
    X(KGEN_I8, "i8", int8_t, 'i', i)                                                                                   \
    X(KGEN_I16, "i16", int16_t, 'i', i)                                                                                \
    X(KGEN_I32, "i32", int32_t, 'i', i)                                                                                \
    X(KGEN_I64, "i64", int64_t, 'i', i)                                                                                \
    X(KGEN_U8, "u8", uint8_t, 'u', u)                                                                                  \
    X(KGEN_U16, "u16", uint16_t, 'u', u)                                                                               \
    X(KGEN_U32, "u32", uint32_t, 'u', u)                                                                               \
    X(KGEN_U64, "u64", uint64_t, 'u', u)                                                                               \
    X(KGEN_F32, "f32", float, 'f', f)                                                                                  \
    X(KGEN_F64, "f64", double, 'f', f)

#define DESCRIBE(type, name, C, kind, member) [type] = {name, sizeof(C), kind},
static const struct {
    const char *name;
    size_t bytes;
    char kind;
} types[] = {[KGEN_VOID] = {"void", 0, 'V'}, EACH_TYPE(DESCRIBE)};

size_t kgen_type_bytes(KgenType type) {
    return types[type].bytes;
}

const char *kgen_type_name(KgenType type) {
    return types[type].name;
}

char kgen_type_kind(KgenType type) {
    return types[type].kind;
}

KgenValue kgen_value_load(KgenType type, const void *element) {
#define LOAD(type, name, C, kind, member)                                                                              \
    case type: return (KgenValue){.member = *(const C *)element}; /* NOLINT(bugprone-signed-char-misuse) */
    switch (type) {
        EACH_TYPE(LOAD)
    default: return (KgenValue){0};
    }
}

void kgen_value_store(KgenType type, void *element, KgenValue value) {
#define STORE(type, name, C, kind, member)                                                                             \
    case type: *(C *)element = (C)value.member; break;
    switch (type) {
        EACH_TYPE(STORE)
    default: break;
    }
}

/* Digits with no sign, then perhaps `<<N` or `eN`. */
static bool parse_magnitude(const char *text, uint64_t *magnitude) {
    if (*text < '0' || *text > '9') return false;
    char *end;
    errno = 0;
    *magnitude = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno) return false;
    if (!*end) return true;
    bool is_shift = strncmp(end, "<<", 2) == 0;
    if (!is_shift && *end != 'e') return false;
    const char *power = end + (is_shift ? 2 : 1);
    long count = strtol(power, &end, 10);
    if (end == power || *end || count < 0 || count > 64) return false;
    while (count-- > 0)
        if (__builtin_mul_overflow(*magnitude, is_shift ? 2 : 10, magnitude)) return false;
    return true;
}

static bool parse_integer(KgenType type, const char *text, KgenValue *value) {
    bool is_negative = *text == '-';
    uint64_t magnitude;
    if (!parse_magnitude(text + is_negative, &magnitude)) return false;
    uint64_t highest = UINT64_MAX >> (64 - 8 * kgen_type_bytes(type));
    if (kgen_type_kind(type) == 'i')
        highest = highest / 2 + is_negative;
    else if (is_negative)
        highest = 0;
    value->u = is_negative ? -magnitude : magnitude;
    return magnitude <= highest;
}

static bool parse_float(KgenType type, const char *text, KgenValue *value) {
    char *end;
    errno = 0;
    value->f = type == KGEN_F32 ? strtof(text, &end) : strtod(text, &end);
    return end != text && !*end && !(errno == ERANGE && isinf(value->f));
}

bool kgen_value_parse(KgenType type, const char *text, KgenValue *value) {
    char bare[128];
    size_t length = 0;
    for (; *text && length + 1 < sizeof bare; text++)
        if (*text != '_' && *text != ' ') bare[length++] = *text;
    bare[length] = '\0';
    if (*text) return false;
    if (type != KGEN_BOOL) return (kgen_type_kind(type) == 'f' ? parse_float : parse_integer)(type, bare, value);
    value->u = strcmp(bare, "true") == 0 || strcmp(bare, "1") == 0;
    return value->u || strcmp(bare, "false") == 0 || strcmp(bare, "0") == 0;
}

static void float_text(KgenType type, double number, char text[KGEN_VALUE_TEXT_BYTES]) {
    KgenValue back;
    int digits = 1;
    do snprintf(text, KGEN_VALUE_TEXT_BYTES, "%.*e", digits - 1, number);
    while (!(parse_float(type, text, &back) && back.f == number) && ++digits <= 17);
    if (!isfinite(number)) return;
    /* Always with a point, without which YAML 1.1 reads 1e-05 as a string. */
    long exponent = strtol(strchr(text, 'e') + 1, NULL, 10), decimals = digits - 1 - exponent;
    if (exponent >= -4 && exponent < 16)
        snprintf(text, KGEN_VALUE_TEXT_BYTES, "%.*f", decimals > 1 ? (int)decimals : 1, number);
    else if (digits == 1)
        snprintf(text, KGEN_VALUE_TEXT_BYTES, "%.1e", number);
}

void kgen_value_text(KgenType type, KgenValue value, char text[KGEN_VALUE_TEXT_BYTES]) {
    switch (kgen_type_kind(type)) {
    case 'b': snprintf(text, KGEN_VALUE_TEXT_BYTES, "%s", value.u ? "true" : "false"); break;
    case 'i': snprintf(text, KGEN_VALUE_TEXT_BYTES, "%" PRId64, value.i); break;
    case 'u': snprintf(text, KGEN_VALUE_TEXT_BYTES, "%" PRIu64, value.u); break;
    default: float_text(type, value.f, text);
    }
}

KgenRows kgen_rows_of(const KgenParameter *parameter, const KgenArgument *array) {
    size_t bytes = kgen_type_bytes(parameter->type);
    int outer = parameter->rank;
    int64_t step = outer ? array->stride[outer - 1] : 1, length = 1, count = array->bytes ? 1 : 0;
    /* Dimensions that follow each other in memory make one long row. */
    while (count && outer > 0 && array->stride[outer - 1] == step * length) length *= array->extent[--outer];
    for (int d = 0; d < outer; d++) count *= array->extent[d];
    return (KgenRows){array, outer, bytes, (size_t)step * bytes, count, length};
}

char *kgen_row_start(const KgenRows *rows, int64_t row) {
    int64_t offset = 0;
    for (int d = rows->outer_rank - 1; d >= 0; d--) {
        offset += row % rows->array->extent[d] * rows->array->stride[d];
        row /= rows->array->extent[d];
    }
    return (char *)rows->array->data + (size_t)offset * rows->element_bytes;
}
