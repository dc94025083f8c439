/* Variables: scalars, vectors and arrays. A variable is known by its address; names need not be unique, and the
 * printers make them so. */
#pragma once

#include "base/context.h"
#include "ir/foreign.h"
#include "ir/type.h"

typedef struct Expr Expr;

typedef enum {
    VAR_VALUE, /* a scalar parameter, by value; never assigned */
    VAR_IN,    /* parameters by reference: always arrays, of rank 0 for a scalar */
    VAR_OUT,
    VAR_INOUT,
    VAR_TABLE, /* a constant array */
    VAR_INDEX, /* of a loop */
    VAR_LET,   /* a value that is never assigned after its declaration */
    VAR_LOCAL  /* a `var`: a value or an array */
} VarKind;

/* Where a local array lives. */
typedef enum {
    SPACE_PRIVATE, /* the stack or registers; needs constant extents by the time it is printed */
    SPACE_WORK,    /* allocated at its declaration, freed by OP_RELEASE */
    SPACE_SHARED   /* a GPU block's shared memory */
} Space;

/* Indices run from lower to lower + extent - 1. All three are i64 and never change while the array lives. */
typedef struct {
    Expr *lower, *extent, *stride; /* the stride counts elements */
} Dimension;

enum { MAX_RANK = 10 };

typedef struct Var {
    const char *name;
    int id; /* in order of creation */
    Location location;
    VarKind kind;
    Type type; /* for an array, its scalar element: an array of vectors has one more dimension instead */
    bool is_array;
    int rank;
    Dimension *dimensions;
    bool is_column_major;
    Expr *leading; /* of `stride(ld)`, or NULL if the array is dense */
    int alignment; /* promised for the first element, in bytes, or 0 */
    Space space;
    const Value *table;   /* the elements of a VAR_TABLE, in memory order */
    const Record *record; /* the struct whose fields the innermost dimension of a parameter runs over, or NULL */
    bool is_texture;      /* an `in` array that a GPU should read through its read-only cache */
    Storage storage;      /* of a parameter */
    bool is_overrun;      /* subscripts may run on into the next row, so only the offset is in bounds */
    bool is_total;        /* a vector of partial sums, of which only the total of all lanes matters */
} Var;

typedef LIST(Var *) VarList;

Var *var_new(Context *context, VarKind kind, const char *name, Type type);
/* Makes `var` an array and works out its strides, from `is_column_major` and `leading` if they are set.
 * `lowers` may be NULL for zeros. */
void var_shape(Context *context, Var *var, int rank, Expr *const *lowers, Expr *const *extents);
/* A dense local array whose indices start at 0. */
Var *var_new_array(Context *context, const char *name, Scalar element, int rank, Expr *const *extents);
/* A local array of `count` things shaped like `var`, with that as its first subscript. With `count` NULL, just one,
 * laid out as `var` is but with no gaps. */
Var *var_stacked(Context *context, const Var *var, const char *suffix, Expr *count);
/* A distinct variable that is like `var`. */
Var *var_copy(Context *context, const Var *var);

bool var_is_parameter(const Var *var);
/* Whether statements may assign to it or to its elements. */
bool var_is_writable(const Var *var);
Expr *var_element_count(Context *context, const Var *array);
/* The elements from the first to the last, gaps included; 0 if the array is empty. */
Expr *var_span(Context *context, const Var *array);
/* The distance in elements from the first element. Subscripts may be vectors, and then so is the result. */
Expr *var_offset(Context *context, const Var *array, Expr *const *subscripts);

bool vars_contain(const VarList *vars, const Var *var);
/* Adds `var` unless it is there already. */
void vars_add(Context *context, VarList *vars, Var *var);
