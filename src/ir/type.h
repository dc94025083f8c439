/* The types of values: a scalar, or a vector of them. Arrays are variables, not values (see var.h). */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SCALAR_VOID,
    SCALAR_BOOL, /* one byte, 0 or 1, in memory */
    SCALAR_I8,
    SCALAR_I16,
    SCALAR_I32,
    SCALAR_I64,
    SCALAR_U8,
    SCALAR_U16,
    SCALAR_U32,
    SCALAR_U64,
    SCALAR_F32,
    SCALAR_F64,
    /* Once vectors are split to registers, a vector of bool becomes a mask for lanes of a given width. */
    SCALAR_M8,
    SCALAR_M16,
    SCALAR_M32,
    SCALAR_M64,
    SCALAR_COUNT
} Scalar;

typedef struct {
    Scalar scalar;
    int lanes; /* 1, or a power of two up to MAX_LANES */
} Type;

/* Users stop at 64 lanes. The vectoriser goes further to interleave several registers. */
enum { MAX_LANES = 256 };

#define TYPE_VOID ((Type){SCALAR_VOID, 1})
#define TYPE_BOOL ((Type){SCALAR_BOOL, 1})
#define TYPE_INDEX ((Type){SCALAR_I64, 1})

/* One lane. Integers and bools are in `i`, extended as their sign demands; an f32 is held exactly in `f`. */
typedef union {
    int64_t i;
    uint64_t u;
    double f;
} Value;

const char *scalar_name(Scalar scalar);
int scalar_bytes(Scalar scalar);
bool scalar_is_signed(Scalar scalar); /* a signed integer */
bool scalar_is_unsigned(Scalar scalar);
bool scalar_is_integer(Scalar scalar);
bool scalar_is_float(Scalar scalar);
bool scalar_is_truth(Scalar scalar); /* bool or a mask */
Scalar scalar_integer(int bytes, bool is_signed);
Scalar scalar_mask(int bytes);
/* The ends of an integer type's range; a float's are the infinities. */
Value scalar_lowest(Scalar scalar);
Value scalar_highest(Scalar scalar);

static inline Type type_of(Scalar scalar, int lanes) {
    return (Type){scalar, lanes};
}

static inline bool type_equal(Type a, Type b) {
    return a.scalar == b.scalar && a.lanes == b.lanes;
}

static inline int type_bytes(Type type) {
    return scalar_bytes(type.scalar) * type.lanes;
}

/* "f32", "f32x8" */
const char *type_name(Arena *arena, Type type);
