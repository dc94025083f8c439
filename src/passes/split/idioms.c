/* Integer arithmetic that the source widens only to be exact, and that is cheaper in its narrow lanes:
 *
 *     u8(min(i16(a) + i16(b), 255))    becomes    a + min(b, ~a)
 *     sum += i32(abs(i16(a) - i16(b)))            sum += sum_distances(a, b) */
#include "passes/split/splitter.h"

/* The instructions that add neighbouring lanes need a whole register. */
enum { FEWEST_SUMMED_BYTES = 16 };

/* `wide` as lanes of `scalar`, if it is no more than those widened. Otherwise NULL. */
static Expr *narrowed(Context *context, Expr *wide, Scalar scalar) {
    int64_t number;
    if (wide->type.scalar == scalar) return wide;
    if (expr_is_integer(wide, &number)) {
        bool fits = number >= scalar_lowest(scalar).i && number <= scalar_highest(scalar).i;
        return fits ? expr_number(context, type_of(scalar, wide->type.lanes), number) : NULL;
    }
    if (wide->op != OP_CONVERT) return NULL;
    Scalar from = wide->args[0]->type.scalar;
    if (!scalar_is_integer(from) || scalar_bytes(from) >= scalar_bytes(wide->type.scalar)) return NULL;
    if (scalar_is_signed(from) && scalar_is_unsigned(wide->type.scalar)) return NULL;
    bool fits = from == scalar ||
                (scalar_bytes(from) < scalar_bytes(scalar) && (scalar_is_signed(scalar) || scalar_is_unsigned(from)));
    return fits ? expr_convert(context, scalar, wide->args[0]) : NULL;
}

/* Whether `expr` is `op` of two such operands. */
static bool narrows(Context *context, Expr *expr, Op op, Scalar scalar, Expr **a, Expr **b) {
    if (expr->op != op) return false;
    *a = narrowed(context, expr->args[0], scalar);
    *b = narrowed(context, expr->args[1], scalar);
    return *a && *b;
}

static bool is_distance(Context *context, Expr *expr, Scalar scalar, Expr **a, Expr **b) {
    return expr->op == OP_ABS && scalar_is_signed(expr->type.scalar) &&
           narrows(context, expr->args[0], OP_SUB, scalar, a, b);
}

static bool is_rounded_mean(Context *context, Expr *expr, Scalar scalar, Expr **a, Expr **b) {
    if (expr->op != OP_SHR || !expr_is_number(expr->args[1], 1)) return false;
    Expr *sum = expr->args[0];
    return sum->op == OP_ADD && expr_is_number(sum->args[1], 1) && narrows(context, sum->args[0], OP_ADD, scalar, a, b);
}

static Expr *narrow_form(Context *context, const Expr *cast, Expr **a, Expr **b) {
    Scalar to = cast->type.scalar;
    Expr *wide = cast->args[0];
    if (cast->op == OP_SATURATE && narrows(context, wide, OP_ADD, to, a, b))
        return expr_add(context, *a, expr_binary(context, OP_MIN, *b, expr_unary(context, OP_INVERT, *a)));
    if (cast->op == OP_SATURATE && scalar_is_signed(wide->type.scalar) && narrows(context, wide, OP_SUB, to, a, b))
        return expr_sub(context, *a, expr_binary(context, OP_MIN, *a, *b));
    if (is_distance(context, wide, to, a, b))
        return expr_sub(context, expr_binary(context, OP_MAX, *a, *b), expr_binary(context, OP_MIN, *a, *b));
    if (!is_rounded_mean(context, wide, to, a, b)) return NULL;
    Expr *half =
        expr_binary(context, OP_SHR, expr_binary(context, OP_XOR, *a, *b), expr_number(context, cast->type, 1));
    return expr_sub(context, expr_binary(context, OP_OR, *a, *b), half);
}

static bool is_cheap_to_repeat(const Expr *expr) {
    return expr->op == OP_VAR || expr->op == OP_LOAD || expr->op == OP_BROADCAST;
}

Expr *idioms_stay_narrow(Context *context, const Expr *cast) {
    Scalar from = cast->args[0]->type.scalar, to = cast->type.scalar;
    if (cast->op != OP_CONVERT && cast->op != OP_SATURATE) return NULL;
    if (!scalar_is_unsigned(to) || !scalar_is_integer(from) || scalar_bytes(from) <= scalar_bytes(to)) return NULL;
    Expr *a, *b, *narrow = narrow_form(context, cast, &a, &b);
    return narrow && is_cheap_to_repeat(a) && is_cheap_to_repeat(b) ? narrow : NULL;
}

static Expr *grouped(Context *context, Op op, const Expr *addend, Expr *a, Expr *b) {
    if (type_bytes(a->type) < FEWEST_SUMMED_BYTES || scalar_bytes(a->type.scalar) >= scalar_bytes(addend->type.scalar))
        return NULL;
    return split_node(context, op, addend->type, a, b);
}

/* The operand of a conversion that does not narrow. */
static Expr *unwidened(Expr *addend) {
    bool widens =
        addend->op == OP_CONVERT && scalar_bytes(addend->args[0]->type.scalar) <= scalar_bytes(addend->type.scalar);
    return widens ? addend->args[0] : addend;
}

Expr *idioms_sum_in_groups(Context *context, Expr *addend, const Map *mask_widths) {
    Expr *a, *b, *inner = unwidened(addend);
    if (masks_is_bool_vector(inner)) {
        int width = masks_natural_width(mask_widths, inner, 0);
        a = expr_convert(context, scalar_integer(width ? width : 1, false), inner);
        return grouped(context, OP_SUM_DISTANCES, addend, a, expr_number(context, a->type, 0));
    }
    if (scalar_bytes(inner->type.scalar) > 1 && is_distance(context, inner, SCALAR_U8, &a, &b))
        return grouped(context, OP_SUM_DISTANCES, addend, a, b);
    if ((a = narrowed(context, addend, SCALAR_U8)))
        return grouped(context, OP_SUM_DISTANCES, addend, a, expr_number(context, a->type, 0));
    if (scalar_bytes(addend->type.scalar) != 4) return NULL;
    if (narrows(context, addend, OP_MUL, SCALAR_I16, &a, &b)) return grouped(context, OP_SUM_PRODUCTS, addend, a, b);
    a = narrowed(context, addend, SCALAR_I16);
    return a ? grouped(context, OP_SUM_PRODUCTS, addend, a, expr_number(context, a->type, 1)) : NULL;
}
