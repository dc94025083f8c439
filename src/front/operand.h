/* What an expression of the source stands for. The IR knows only scalars, vectors and arrays of scalars; everything
 * else that the language has lives here, and is gone once a kernel has been checked.
 *
 * An operand never changes once built. NULL stands for an expression whose error has been reported, and every
 * function that takes an operand passes NULL on in silence, so that one mistake gives one message. */
#pragma once

#include "front/ast.h"
#include "ir/stmt.h"

typedef struct Checker Checker;
typedef struct Operand Operand;
typedef struct Symbol Symbol;
typedef struct Structure Structure;

/* A type as the source writes it: an element, and the dimensions of an array of them. */
typedef struct {
    Type type; /* u16 where `storage` says so */
    Storage storage;
    const Structure *structure; /* in place of `type` */
    int rank;
    Expr **lowers, **extents;
    bool has_fixed_shape; /* no dimension names a parameter or a variable */
    bool is_column_major, is_texture;
    int alignment;
    Expr *leading;
} DataType;

typedef struct {
    const char *name;
    const DataType *type;
    int offset; /* in bytes */
} StructureField;

struct Structure {
    const char *name;
    LIST(StructureField) fields;
    int bytes, alignment, value_count, depth;
    Scalar unit; /* the type of every field, or else unsigned and as wide as the narrowest */

    bool has_halves;
    Record record;
};

__extension__ typedef __int128 Whole;

/* An untyped constant. Integers are exact; floats are computed as f64. */
typedef struct {
    Whole whole;
    double real;
    float single; /* `real` as an f32; a literal is rounded only once */
    bool is_float;
    bool is_complement;      /* made by `~`, so that it suits an unsigned type although it is negative */
    const Operand *quotient; /* an integer division that dropped a remainder on the way here, or NULL */
    bool divides_literals;
} Number;

/* An index, or a range if it has an end. */
typedef struct {
    Expr *start, *end;
    Location location;
} Subscript;

typedef LIST(Subscript) Subscripts;
typedef LIST(const Operand *) Operands;

/* An untyped expression that is not constant, such as `c ? 1 : 0`, waiting for its context to give it a type. */
typedef struct {
    Op op;
    int lanes;
    bool is_float, is_integer_only;
    Operands operands;
    Subscripts subscripts; /* of OP_LOAD, into an untyped list */
} Pending;

/* One index of a view. It adds `scale` times its value to the subscript of `dimension`. */
typedef struct {
    int dimension;
    int64_t scale;
    Expr *lower, *extent;
    bool is_derived; /* its bounds are not simply those of the dimension */
} Axis;

/* An array, or a row, block or field of one. */
typedef struct {
    Var *var;
    Expr **origin; /* the subscripts of `var` when every index is 0 */
    int rank;
    Axis *axes;
    int lanes, lane_dimension; /* of an element */
    bool is_slice;             /* just cut out by a range, and so a vector if a value is wanted */
} View;

/* Elements that are written out, and the tables that have been made of them. */
typedef struct {
    Operands items;
    const DataType *type; /* what it is given by its context, or else by default */
    bool is_untyped, is_constant;
    const char *name;
    const Operand *tables[SCALAR_COUNT];
} List;

typedef enum {
    OPERAND_NOTHING, /* the call of a function with no result */
    OPERAND_TYPE,
    OPERAND_NUMBER,
    OPERAND_PENDING,
    OPERAND_VALUE,
    OPERAND_ARRAY,
    OPERAND_LIST,
    OPERAND_STRUCT /* an operand for each field; for an array of structs, each of those is an array */
} OperandKind;

struct Operand {
    OperandKind kind;
    Storage storage; /* of a VALUE, whose `expr` then gives the bits, or of the elements of an ARRAY */
    Location location;
    Symbol *owner; /* what it is a part of, or NULL if it is computed */
    union {
        const DataType *type;
        const Number *number;
        const Pending *pending;
        Expr *expr;
        const View *view;
        List *list;
        struct {
            const Structure *structure;
            const Operand **fields;
            int rank;
        };
    };
};

/* operand.c */
const Operand *operand_new(Checker *checker, Operand operand);
const Operand *operand_of(Checker *checker, Expr *expr, Location location);
const Operand *operand_of_type(Checker *checker, const DataType *type, Location location);
/* The same thing, as it is reached from another place in the source. */
const Operand *operand_at(Checker *checker, const Operand *operand, Location location, Symbol *owner);
bool operand_is_untyped(const Operand *operand);
bool operand_is_array(const Operand *operand);
/* The variable that a place, or its first field, lies in. */
Var *operand_variable(const Operand *place);
int operand_lanes(const Operand *value);
/* Untyped numbers count as i64 or f64. */
const DataType *operand_type(Checker *checker, const Operand *operand);
/* For messages: "f32", "f32[n]", "the type f32", "an integer". */
const char *operand_description(Checker *checker, const Operand *operand);
/* With its known `let`s replaced, if it is then constant; otherwise NULL, and nothing is reported. */
const Operand *operand_constant(Checker *checker, const Operand *operand);

/* untyped.c */
const Operand *untyped_literal(Checker *checker, const Node *literal);
const Operand *untyped_whole(Checker *checker, Whole whole, Location location);
const Operand *untyped_real(Checker *checker, double real, Location location);
const Operand *untyped_pending(Checker *checker, Pending pending, Location location);
bool untyped_is_float(const Operand *operand);
/* An operation on untyped operands. A condition or a shift count may be typed. */
const Operand *untyped_apply(Checker *checker, Op op, Operands operands, Location location);
Expr *untyped_as(Checker *checker, const Operand *operand, Scalar scalar);

/* convert.c */
bool convert_is_lossless(Scalar from, Scalar to);
/* A number, scalar or vector; a slice becomes a vector. */
const Operand *convert_to_value(Checker *checker, const Operand *operand);
Expr *convert_to_expr(Checker *checker, const Operand *operand);
/* The implicit conversions. The first keeps the number of lanes. */
Expr *convert_lanes(Checker *checker, const Operand *operand, Scalar scalar);
Expr *convert_to_type(Checker *checker, const Operand *operand, Type type);
const Operand *convert_implicitly(Checker *checker, const Operand *operand, const DataType *type);
/* `T(operand)`. A scalar type converts each lane of a vector. */
const Operand *convert_explicitly(Checker *checker, const Operand *operand, const DataType *type, Location location);
/* Any integer as an i64. `role` names it in messages: "a subscript". */
Expr *convert_to_index(Checker *checker, const Operand *operand, const char *role, bool allows_vector);
bool convert_to_constant(Checker *checker, const Operand *operand, const char *role, int64_t *number);
/* An i64, with the arithmetic of narrower signed types redone in 64 bits, where it cannot overflow. */
Expr *convert_to_wide(Context *context, Expr *integer);

/* operators.c: lanewise operations, on values of any mix of types. */
const Operand *operator_apply(Checker *checker, Op op, int count, const Operand *const *operands, Location location);
/* On operands that have their final types; refuses what is certain to fault. */
Expr *operator_build(Checker *checker, Op op, int count, Expr *const *args, Location location);

/* types.c */
const DataType *type_plain(Checker *checker, Type type);
const DataType *type_named(Checker *checker, const Node *name);
const DataType *type_check(Checker *checker, const Node *node);
const DataType *type_array(Checker *checker, const DataType *element, const Node *dimensions);
const DataType *type_structure(Checker *checker, const Node *declaration);
/* Without its first `count` dimensions. */
const DataType *type_part(Checker *checker, const DataType *type, int count);
/* `inner`, inside the dimensions of `outer`; NULL if they are too many. */
const DataType *type_nested(Checker *checker, const DataType *outer, const DataType *inner, Location location);
bool type_same_elements(const DataType *a, const DataType *b);
/* The type that it is computed in. */
Type type_computed(const DataType *type);
int type_element_bytes(const DataType *type);
/* Of elements; negative unless the shape is constant. */
int64_t type_element_count(const DataType *type);
const char *type_spelling(Checker *checker, const DataType *type);
bool type_check_rank(Checker *checker, int rank, Location location);
bool type_check_lanes(Checker *checker, int64_t lanes, Location location);

/* arrays.c */
View *array_copy_view(Checker *checker, const View *view);
bool array_check_subscripts(Checker *checker, NodeList nodes, Subscripts *subscripts);
/* Refuses a constant subscript outside constant bounds. */
bool array_check_bounds(Checker *checker, const Subscript *subscript, Expr *lower, Expr *extent);
/* The element itself, if the view has no index left. */
const Operand *array_of_view(Checker *checker, const View *view, Storage storage, Location location, Symbol *owner);
const Operand *array_index(Checker *checker, const Operand *array, Subscripts subscripts, Location location);
const Operand *array_element(Checker *checker, const Operand *array, int64_t index);
const Operand *array_slice_as_vector(Checker *checker, const Operand *slice);
/* The same elements under the bounds of `type`, which has the same rank. */
const Operand *array_rebased(Checker *checker, const Operand *array, const DataType *type);
/* The same place, with subscripts that no assignment can change. */
const Operand *array_pinned(Checker *checker, const Operand *place);

/* lists.c */
const Operand *list_new(Checker *checker, Operands items, Location location);
/* The elements along the first dimension of a list, or of an array of constant shape. */
bool list_items(Checker *checker, const Operand *array, Operands *items);
const Operand *list_convert(Checker *checker, const Operand *array, const DataType *type);
/* A table, or a local array if the list is not constant. `scalar` is for an untyped list. */
const Operand *list_as_array(Checker *checker, const Operand *operand, Scalar scalar);
const Operand *list_index(Checker *checker, const Operand *list, Subscripts subscripts, Location location);

/* storage.c */
typedef struct {
    const Operand *place;
    Expr *value;
} Copy;

typedef LIST(Copy) Copies;

/* A parameter by reference. */
const Operand *storage_parameter(Checker *checker, const Node *parameter, const DataType *type, Var **var);
/* Declares a VAR_LOCAL, which is zero if `value` is NULL, or a VAR_LET. VAR_VALUE is a VAR_LET that is left out
 * where the value is simple enough to be repeated. `value` has the type already. */
const Operand *storage_declare(Checker *checker, const char *name, Location location, VarKind kind,
                               const DataType *type, const Operand *value);
const Operand *storage_table(Checker *checker, const char *name, const DataType *type, const Operand *list);
/* Pairs each scalar or vector of `place` with its counterpart in `value`, which has the same type. */
bool storage_pair(Checker *checker, const Operand *place, const Operand *value, Copies *copies);

/* half.c: between the bits of an f16 or bf16 and the float that they stand for. */
Expr *half_widen(Context *context, Storage storage, Expr *bits);
Expr *half_narrow(Checker *checker, Storage storage, Expr *number);
