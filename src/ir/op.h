/* The operations of the IR, derived from ops.def. */
#pragma once

#include <stdbool.h>

typedef enum {
#define OP(name, key, arity, kind, symbol) OP_##name,
#include "ir/ops.def"
#undef OP
    OP_COUNT
} Op;

/* The kinds up to OP_KIND_CAST work lane by lane. In those up to OP_KIND_MATH, operands and result have one type. */
typedef enum {
    OP_KIND_NUMBER,
    OP_KIND_INTEGER,
    OP_KIND_BITS, /* integers or truths */
    OP_KIND_TRUTH,
    OP_KIND_FLOAT,   /* exactly rounded */
    OP_KIND_MATH,    /* floats, within 4 ULP */
    OP_KIND_COMPARE, /* operands of one type; a truth for each lane */
    OP_KIND_CAST,    /* the lanes stay, the scalar changes */
    OP_KIND_ACROSS,  /* a vector gives a scalar */
    OP_KIND_EFFECT,  /* no value; stands in a STMT_EFFECT */
    OP_KIND_SPECIAL  /* has a rule of its own */
} OpKind;

typedef struct {
    const char *key;
    int arity; /* -1 if it varies */
    OpKind kind;
    const char *symbol; /* its operator in KDL, or NULL */
} OpInfo;

const OpInfo *op_info(Op op);
/* OP_NONE if there is no such key. */
Op op_named(const char *key);
/* Whether lane k of the result depends only on lane k of each operand. */
bool op_is_lanewise(Op op);
