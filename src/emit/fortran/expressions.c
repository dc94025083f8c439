/* The expressions that the table alone cannot spell: constants, array elements and some conversions. */
#include "emit/fortran/writer.h"

#include "emit/layout.h"
#include "ir/evaluate.h"
#include "ir/linear.h"

#include <math.h>

const char *fortran_text(Writer *writer, Expr *expr) {
    return print_text(writer->printer, expr);
}

Spelled fortran_any_kind(Writer *writer, Expr *expr) {
    int64_t number;
    if (!scalar_is_signed(expr->type.scalar) || !expr_is_integer(expr, &number) || number > INT32_MAX ||
        number < -INT32_MAX)
        return print_expr(writer->printer, expr);
    return spell_text(writer->printer->speller, arena_printf(writer->context->arena, "%d", (int)number));
}

const char *fortran_string(Writer *writer, const char *text) {
    Text literal = {.arena = writer->context->arena};
    text_append(&literal, "\"");
    for (const char *c = layout_comment(literal.arena, text); *c; c++)
        text_printf(&literal, *c == '"' ? "\"%c" : "%c", *c);
    text_append(&literal, "\"");
    return text_string(&literal);
}

static Scalar signed_like(Scalar scalar) {
    return scalar_integer(scalar_bytes(scalar), true);
}

/* A value that has no literal. */
static Spelled named_constant(Writer *writer, const char *stem, Type type, const char *value) {
    Arena *arena = writer->context->arena;
    const char *wanted = arena_printf(arena, "%s_%s", stem, scalar_name(type.scalar));
    const char *name = map_get_string(&writer->constant_names, wanted);
    if (!name) {
        name = names_take_global(writer->printer->names, wanted);
        map_put_string(arena, &writer->constant_names, wanted, name);
        const char *declared = spell_word(writer->printer->speller, "declared", type);
        text_printf(&writer->constants, "%s, parameter :: %s = %s\n", declared, name, value);
    }
    return spelled_atom(name);
}

static bool has_literal(Scalar scalar, double number) {
    return number == 0 || (scalar == SCALAR_F32 ? isnormal((float)number) : isnormal(number));
}

/* Each is made from its bits: compilers refuse to fold even the negation of an infinity, and warn of underflow. */
static Spelled special_float(Writer *writer, Type type, Value value) {
    Arena *arena = writer->context->arena;
    Scalar integer = signed_like(type.scalar);
    Value bits, magnitude;
    evaluate_op(OP_BITCAST, type.scalar, integer, &value, &bits);
    evaluate_op(OP_BITCAST, type.scalar, integer, &(Value){.f = fabs(value.f)}, &magnitude);
    const char *stem = isinf(value.f) ? "inf"
                                      : arena_printf(arena, "%s_%llx", isnan(value.f) ? "nan" : "subnormal",
                                                     (unsigned long long)magnitude.u);
    Spelled pattern = fortran_constant(writer, integer, bits);
    return named_constant(writer, signbit(value.f) ? arena_printf(arena, "minus_%s", stem) : stem, type,
                          spell(writer->printer->speller, "from_bits", type, type, 1, &pattern).text);
}

Spelled fortran_constant(Writer *writer, Scalar scalar, Value value) {
    Speller *speller = writer->printer->speller;
    if (scalar_is_unsigned(scalar)) {
        scalar = signed_like(scalar);
        value = value_normalize(scalar, value);
    }
    Type type = type_of(scalar, 1);
    if (scalar_is_float(scalar) && !has_literal(scalar, value.f)) return special_float(writer, type, value);
    if (scalar_is_signed(scalar) && value.i == scalar_lowest(scalar).i)
        return named_constant(writer, "lowest", type, spell_word(speller, "lowest", type));
    return spell_constant(speller, scalar, value);
}

static Spelled element(Writer *writer, Expr *load) {
    Arena *arena = writer->context->arena;
    const Var *array = load->var;
    const char *name = names_of(writer->printer->names, array);
    StringList subscripts = {0};
    if (array->rank == 0) return spelled_atom(name);
    if (fortran_is_flat(array))
        PUSH(arena, subscripts, fortran_any_kind(writer, var_offset(writer->context, array, load->args)).text);
    else
        for (int d = 0; d < array->rank; d++)
            PUSH(arena, subscripts,
                 fortran_any_kind(writer, load->args[array->is_column_major ? d : array->rank - 1 - d]).text);
    return spelled_atom(arena_printf(arena, "%s(%s)", name, layout_join(arena, subscripts, ", ")));
}

/* Fortran's operators convert a default integer to the other operand's kind; its intrinsics do not. */
static bool takes_any_kind(const Expr *expr) {
    bool is_operator = (expr->op >= OP_ADD && expr->op <= OP_DIV) || (expr->op >= OP_LT && expr->op <= OP_NE);
    return is_operator && scalar_is_signed(expr->args[0]->type.scalar) && scalar_bytes(expr->args[0]->type.scalar) >= 4;
}

static Expr *saturated(Context *context, Expr *expr) {
    Expr *value = expr->args[0];
    Scalar to = expr->type.scalar;
    if (scalar_is_signed(value->type.scalar))
        value = expr_binary(context, OP_MAX, value, expr_constant(context, value->type, scalar_lowest(to)));
    value = expr_binary(context, OP_MIN, value, expr_constant(context, value->type, scalar_highest(to)));
    return expr_convert(context, to, value);
}

static bool resize(Printer *printer, Expr *expr, Spelled *spelled) {
    Type from = expr->args[0]->type, to = expr->type;
    if (!scalar_is_integer(from.scalar) || !scalar_is_integer(to.scalar) || type_bytes(from) == type_bytes(to))
        return false;
    Spelled operand = print_expr(printer, expr->args[0]);
    *spelled = spell(printer->speller, type_bytes(from) < type_bytes(to) ? "widen" : "narrow", from, to, 1, &operand);
    return true;
}

static bool blend(Printer *printer, Expr *expr, Spelled *spelled) {
    if (!scalar_is_integer(expr->args[0]->type.scalar)) return false;
    Spelled operands[3];
    for (int k = 0; k < 3; k++) operands[k] = print_expr(printer, expr->args[k]);
    *spelled = spell(printer->speller, "blend", expr->type, expr->type, 3, operands);
    return true;
}

bool fortran_expr_hook(Printer *printer, Expr *expr, Spelled *spelled) {
    Writer *writer = printer->data;
    switch (expr->op) {
    case OP_CONST: *spelled = fortran_constant(writer, expr->type.scalar, expr->value); return true;
    case OP_LOAD: *spelled = element(writer, expr); return true;
    case OP_SATURATE: *spelled = print_expr(printer, saturated(printer->context, expr)); return true;
    case OP_SELECT: return blend(printer, expr, spelled);
    case OP_CONVERT: return resize(printer, expr, spelled);
    default: break;
    }
    if (!takes_any_kind(expr)) return false;
    Spelled operands[] = {fortran_any_kind(writer, expr->args[0]), fortran_any_kind(writer, expr->args[1])};
    *spelled = spell(printer->speller, op_info(expr->op)->key, expr->args[0]->type, expr->type, 2, operands);
    return true;
}
