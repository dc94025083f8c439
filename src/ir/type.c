#include "ir/type.h"

#include "base/diagnostics.h"

#include <math.h>

typedef enum { FAMILY_VOID, FAMILY_BOOL, FAMILY_SIGNED, FAMILY_UNSIGNED, FAMILY_FLOAT, FAMILY_MASK } Family;

static const struct {
    const char *name;
    int bytes;
    Family family;
} scalars[SCALAR_COUNT] = {
    [SCALAR_VOID] = {"void", 0, FAMILY_VOID},   [SCALAR_BOOL] = {"bool", 1, FAMILY_BOOL},
    [SCALAR_I8] = {"i8", 1, FAMILY_SIGNED},     [SCALAR_I16] = {"i16", 2, FAMILY_SIGNED},
    [SCALAR_I32] = {"i32", 4, FAMILY_SIGNED},   [SCALAR_I64] = {"i64", 8, FAMILY_SIGNED},
    [SCALAR_U8] = {"u8", 1, FAMILY_UNSIGNED},   [SCALAR_U16] = {"u16", 2, FAMILY_UNSIGNED},
    [SCALAR_U32] = {"u32", 4, FAMILY_UNSIGNED}, [SCALAR_U64] = {"u64", 8, FAMILY_UNSIGNED},
    [SCALAR_F32] = {"f32", 4, FAMILY_FLOAT},    [SCALAR_F64] = {"f64", 8, FAMILY_FLOAT},
    [SCALAR_M8] = {"m8", 1, FAMILY_MASK},       [SCALAR_M16] = {"m16", 2, FAMILY_MASK},
    [SCALAR_M32] = {"m32", 4, FAMILY_MASK},     [SCALAR_M64] = {"m64", 8, FAMILY_MASK},
};

const char *scalar_name(Scalar scalar) {
    return scalars[scalar].name;
}

int scalar_bytes(Scalar scalar) {
    return scalars[scalar].bytes;
}

bool scalar_is_signed(Scalar scalar) {
    return scalars[scalar].family == FAMILY_SIGNED;
}

bool scalar_is_unsigned(Scalar scalar) {
    return scalars[scalar].family == FAMILY_UNSIGNED;
}

bool scalar_is_integer(Scalar scalar) {
    return scalar_is_signed(scalar) || scalar_is_unsigned(scalar);
}

bool scalar_is_float(Scalar scalar) {
    return scalars[scalar].family == FAMILY_FLOAT;
}

bool scalar_is_truth(Scalar scalar) {
    return scalar == SCALAR_BOOL || scalars[scalar].family == FAMILY_MASK;
}

static Scalar find(Family family, int bytes) {
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (scalars[scalar].family == family && scalars[scalar].bytes == bytes) return scalar;
    BUG("no such type has %d bytes", bytes);
}

Scalar scalar_integer(int bytes, bool is_signed) {
    return find(is_signed ? FAMILY_SIGNED : FAMILY_UNSIGNED, bytes);
}

Scalar scalar_mask(int bytes) {
    return find(FAMILY_MASK, bytes);
}

Value scalar_highest(Scalar scalar) {
    if (scalar_is_float(scalar)) return (Value){.f = INFINITY};
    if (scalar_is_truth(scalar)) return (Value){.i = 1};
    return (Value){.u = UINT64_MAX >> (64 - 8 * scalar_bytes(scalar) + scalar_is_signed(scalar))};
}

Value scalar_lowest(Scalar scalar) {
    if (scalar_is_float(scalar)) return (Value){.f = -INFINITY};
    return (Value){.i = scalar_is_signed(scalar) ? -scalar_highest(scalar).i - 1 : 0};
}

const char *type_name(Arena *arena, Type type) {
    const char *name = scalar_name(type.scalar);
    return type.lanes == 1 ? name : arena_printf(arena, "%sx%d", name, type.lanes);
}
