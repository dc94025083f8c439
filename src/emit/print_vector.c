#include "emit/print_vector.h"

#include "emit/layout.h"
#include "passes/split_vectors.h"

static Spelled print_operands(Printer *printer, const char *name, Type type, Type result, int count, Expr **args) {
    Spelled operands[3];
    for (int k = 0; k < count; k++) operands[k] = print_expr(printer, args[k]);
    return spell(printer->speller, name, type, result, count, operands);
}

/* A load, or a store if there is a value. The entry's name is put together from what the access is like. */
static Spelled print_access(Printer *printer, Expr *place, Expr *value, bool is_streaming) {
    Speller *speller = printer->speller;
    Type type = place->type, result = type, element = place->var->type;
    Spelled operands[5] = {print_element(printer, place->var, place->args[0])};
    operands[0] = spell(speller, "vector_address", element, element, 1, operands);
    int count = 1;
    const char *kind = "";
    if (place->op == OP_INDEXED) {
        bool is_scaled = !expr_is_number(place->args[1], 1);
        kind = is_scaled ? "_scaled" : "_indexed";
        result = place->args[2]->type;
        operands[count++] = print_expr(printer, place->args[2]);
        if (is_scaled) operands[count++] = print_expr(printer, place->args[1]);
    } else if (place->op == OP_STRIDED) {
        kind = "_strided";
        operands[count++] = print_expr(printer, place->args[1]);
    } else if (!place->mask && selector_whole(type).lanes == type.lanes) {
        /* A streaming store is aligned whether or not that was proved. */
        kind = is_streaming ? "_streaming" : place->alignment >= type_bytes(type) ? "_aligned" : "";
    }
    if (value) operands[count++] = print_expr(printer, value);
    if (place->mask) operands[count++] = print_expr(printer, place->mask);
    const char *name =
        arena_printf(printer->context->arena, "%s%s%s", value ? "store" : "load", kind, place->mask ? "_masked" : "");
    return spell(speller, name, type, result, count, operands);
}

const char *print_vector_store(Printer *printer, const Stmt *store) {
    return print_access(printer, store->target, store->value, store->is_streaming).text;
}

static Spelled joined(Printer *printer, StringList items) {
    return spelled_atom(layout_join(printer->context->arena, items, ", "));
}

static Spelled print_lanes(Printer *printer, const Expr *vector) {
    StringList lanes = {0};
    for (int k = 0; k < vector->count; k++) PUSH(printer->context->arena, lanes, print_text(printer, vector->args[k]));
    Spelled list = joined(printer, lanes);
    return spell(printer->speller, "vector", vector->type, vector->type, 1, &list);
}

static Spelled print_shuffle(Printer *printer, const Expr *shuffle) {
    Arena *arena = printer->context->arena;
    int lanes = shuffle->type.lanes;
    Type type = selector_whole(shuffle->type);
    StringList picks = {0};
    for (int lane = 0; lane < type.lanes; lane++) {
        int pick = lane < lanes ? (int)shuffle->args[2 + lane]->value.i : 0;
        PUSH(arena, picks, arena_printf(arena, "%d", lane >= lanes ? lane : pick % lanes + pick / lanes * type.lanes));
    }
    Spelled operands[] = {print_expr(printer, shuffle->args[0]), print_expr(printer, shuffle->args[1]),
                          joined(printer, picks)};
    return spell(printer->speller, "shuffle", type, type, 3, operands);
}

static Spelled print_slice(Printer *printer, const Expr *slice) {
    Spelled part = print_expr(printer, slice->args[0]);
    for (Type type = slice->args[0]->type; type.lanes > slice->type.lanes; type.lanes /= 2) {
        Type half = type_of(type.scalar, type.lanes / 2);
        part = spell(printer->speller, slice->args[1]->value.i & half.lanes ? "high" : "low", type, half, 1, &part);
    }
    return part;
}

static bool is_all_zero_bits(const Expr *expr) {
    return expr->op == OP_BROADCAST && expr->args[0]->op == OP_CONST && expr->args[0]->value.u == 0;
}

/* The entry for select(a < b, a, b) and its like, or NULL. */
static const char *extreme_entry(const Expr *select) {
    const Expr *test = select->args[0];
    if (test->op != OP_LT && test->op != OP_GT) return NULL;
    for (int side = 0; side < 2; side++)
        if (expr_equal(test->args[side], select->args[1]) && expr_equal(test->args[1 - side], select->args[2]))
            return (test->op == OP_LT) == (side == 0) ? "lesser" : "greater";
    return NULL;
}

static Spelled print_select(Printer *printer, const Expr *select) {
    Type type = selector_whole(select->type);
    Expr **args = select->args;
    const char *extreme = extreme_entry(select);
    if (extreme) return print_operands(printer, extreme, type, type, 2, args + 1);
    if (is_all_zero_bits(args[2])) return print_operands(printer, "keep", type, type, 2, args);
    if (is_all_zero_bits(args[1])) return print_operands(printer, "clear", type, type, 2, (Expr *[]){args[0], args[2]});
    return print_operands(printer, "select", type, type, 3, args);
}

/* Whether each 64-bit lane is known to hold a value of a 32-bit type. */
static bool fits_half(const Expr *expr, Scalar half) {
    int64_t number;
    if (expr_is_integer(expr, &number)) return number >= scalar_lowest(half).i && number <= scalar_highest(half).i;
    if (expr->op != OP_CONVERT) return false;
    Scalar from = expr->args[0]->type.scalar;
    return from == half || (scalar_is_unsigned(from) && scalar_bytes(from) < 4);
}

const char *print_product_entry(const Expr *expr) {
    if (expr->op != OP_MUL || expr->type.lanes == 1 || scalar_bytes(expr->type.scalar) != 8) return NULL;
    if (scalar_is_float(expr->type.scalar)) return NULL;
    if (fits_half(expr->args[0], SCALAR_U32) && fits_half(expr->args[1], SCALAR_U32)) return "mul_unsigned_halves";
    return fits_half(expr->args[0], SCALAR_I32) && fits_half(expr->args[1], SCALAR_I32) ? "mul_signed_halves" : NULL;
}

static Spelled print_lanewise(Printer *printer, const Expr *expr) {
    Type type = expr->args[0]->type, result = expr->type;
    if (split_is_float_ramp(expr))
        return print_operands(printer, "float_ramp", selector_whole(result), selector_whole(result), 2,
                              expr->args[0]->args);
    if (print_product_entry(expr))
        return print_operands(printer, print_product_entry(expr), type, result, 2, expr->args);
    /* The spare lanes must not be divided, and may change in number when their width changes. */
    bool divides = expr->op == OP_REM || expr->op == OP_MOD || (expr->op == OP_DIV && !scalar_is_float(type.scalar));
    if (!divides && scalar_bytes(type.scalar) == scalar_bytes(result.scalar)) {
        type = selector_whole(type);
        result = selector_whole(result);
    }
    return print_operands(printer, op_info(expr->op)->key, type, result, expr->count, expr->args);
}

static Spelled print_structure(Printer *printer, Expr *expr) {
    Type type = selector_whole(expr->type);
    switch (expr->op) {
    case OP_VECTOR: return print_lanes(printer, expr);
    case OP_SHUFFLE: return print_shuffle(printer, expr);
    case OP_SLICE: return print_slice(printer, expr);
    case OP_SELECT: return print_select(printer, expr);
    case OP_RAMP:
        if (expr_is_number(expr->args[1], 1)) return print_operands(printer, "count_from", type, type, 1, expr->args);
        return print_operands(printer, "ramp", type, type, 2, expr->args);
    default: return print_operands(printer, op_info(expr->op)->key, type, type, expr->count, expr->args);
    }
}

/* These are spelled by their operands' type, as scalar operations are. */
static bool changes_shape(Op op) {
    return op == OP_CONCAT || op == OP_PACK || op == OP_PACK_SATURATE || op == OP_SUM_DISTANCES ||
           op == OP_SUM_PRODUCTS;
}

bool print_vector_expr(Printer *printer, Expr *expr, Spelled *spelled) {
    Op op = expr->op;
    bool is_place = op == OP_RUN || op == OP_STRIDED || op == OP_INDEXED;
    if (expr->type.lanes == 1 && op == OP_RUN)
        *spelled = print_element(printer, expr->var, expr->args[0]);
    else if (expr->type.lanes == 1 || changes_shape(op))
        return false;
    else if (is_place)
        *spelled = print_access(printer, expr, NULL, false);
    else if (op_is_lanewise(op) && op != OP_SELECT)
        *spelled = print_lanewise(printer, expr);
    else
        *spelled = print_structure(printer, expr);
    return true;
}
