/* A parameter is one array of one type, so the fields of a struct that mixes types are pieced together from unsigned
 * integers, lowest first. Until the kernel has been checked, each field has an array of its own type that lies over
 * the parameter. With `struct P { x: f64, id: i32 }`:
 *
 *     p_x[i, 0]    =>    bitcast(f64, u64(p[i, 0]) | u64(p[i, 1]) << 32)
 */
#include "front/checker.h"

#include "ir/walk.h"

static int piece_count(const Var *field, const Var *whole) {
    return scalar_bytes(field->type.scalar) / scalar_bytes(whole->type.scalar);
}

static Expr *piece_of(Context *context, const Expr *element, Var *whole, int piece) {
    Expr *load = expr_copy(context, element), **inner = &load->args[whole->is_column_major ? 0 : whole->rank - 1];
    *inner = expr_plus(context, expr_times(context, *inner, piece_count(element->var, whole)), piece);
    load->var = whole;
    load->type.scalar = whole->type.scalar;
    return load;
}

static Expr *shifted(Context *context, Op op, Expr *bits, const Var *whole, int piece) {
    return expr_binary(context, op, bits,
                       expr_number(context, bits->type, 8 * scalar_bytes(whole->type.scalar) * piece));
}

static Scalar bits_type(Scalar scalar) {
    return scalar_integer(scalar_bytes(scalar), false);
}

static Op cast_for(Scalar scalar) {
    return scalar_is_float(scalar) ? OP_BITCAST : OP_CONVERT;
}

static Expr *unpack(Context *context, Expr *expr, void *wholes) {
    Var *whole = expr->op == OP_LOAD ? map_get(wholes, expr->var) : NULL;
    if (!whole) return expr;
    Scalar scalar = expr->type.scalar;
    Expr *bits = NULL;
    for (int piece = 0; piece < piece_count(expr->var, whole); piece++) {
        Expr *part =
            shifted(context, OP_SHL, expr_convert(context, bits_type(scalar), piece_of(context, expr, whole, piece)),
                    whole, piece);
        bits = bits ? expr_binary(context, OP_OR, bits, part) : part;
    }
    return expr_cast(context, cast_for(scalar), scalar, bits);
}

static void pack(Context *context, Stmt *stmt, Block *out, void *wholes) {
    Var *whole = stmt->kind == STMT_ASSIGN ? map_get(wholes, stmt->target->var) : NULL;
    if (!whole) {
        block_add(context, out, stmt);
        return;
    }
    Scalar scalar = stmt->target->type.scalar;
    int count = piece_count(stmt->target->var, whole);
    Expr *bits = expr_cast(context, cast_for(scalar), bits_type(scalar), stmt->value), *target = stmt->target;
    if (count > 1) bits = block_let(context, out, "bits", bits);
    if (count > 1 && target->mask)
        target = expr_load(context, target->var, target->args, block_let(context, out, "mask", target->mask));
    for (int piece = 0; piece < count; piece++) {
        Stmt *store = arena_copy(context->arena, stmt, sizeof *stmt);
        store->target = piece_of(context, target, whole, piece);
        store->value = expr_convert(context, whole->type.scalar, shifted(context, OP_SHR, bits, whole, piece));
        block_add(context, out, store);
    }
}

void packing_apply(Checker *checker, Block *block, Expr **result) {
    if (!checker->wholes.count) return;
    block_expand(checker->context, block, pack, &checker->wholes);
    block_rewrite_exprs(checker->context, *block, unpack, &checker->wholes);
    if (result) *result = expr_rewrite(checker->context, *result, unpack, &checker->wholes);
}
