#include "emit/foreign.h"
#include "emit/layout.h"
#include "emit/print_vector.h"
#include "emit/printer.h"

#include <math.h>
#include <string.h>

enum { MOST_OPERANDS = 6 };

Spelled print_name(Printer *printer, const Var *var) {
    const char *name = names_of(printer->names, var);
    if (!name) BUG("the variable %s has no name to print", var->name);
    map_put(printer->context->arena, &printer->used, var, var);
    return spell_text(printer->speller, name);
}

Spelled print_element(Printer *printer, const Var *array, Expr *offset) {
    Spelled operands[] = {print_name(printer, array), print_expr(printer, offset)};
    bool is_whole = array->rank == 0 && spell_exists(printer->speller, "pointee", array->type, array->type);
    return spell(printer->speller, is_whole ? "pointee" : "element", array->type, array->type, 2, operands);
}

/* C gives a literal a type by its size, which is harmless only beside an operand that has the right one. */
static bool literal_decides_type(const Expr *expr, int position) {
    if (expr->args[position]->op != OP_CONST || expr->type.lanes > 1) return false;
    if (expr->op == OP_SHR) return position == 0;
    if (expr->op == OP_SELECT || expr->op == OP_CHOOSE) return position == 1 && expr->args[2]->op == OP_CONST;
    return position == 0 && op_info(expr->op)->symbol && expr->args[expr->count - 1]->op == OP_CONST;
}

static Spelled print_operand(Printer *printer, const Expr *expr, int position) {
    Type type = expr->args[position]->type;
    Spelled operand = print_expr(printer, expr->args[position]);
    if (!literal_decides_type(expr, position) || !spell_exists(printer->speller, "typed", type, type)) return operand;
    return spell(printer->speller, "typed", type, type, 1, &operand);
}

static Spelled print_operation(Printer *printer, const Expr *expr) {
    Spelled operands[MOST_OPERANDS];
    int count = 0;
    INVARIANT(expr->count < MOST_OPERANDS);
    if (expr->var) operands[count++] = print_name(printer, expr->var);
    for (int k = 0; k < expr->count; k++) operands[count++] = print_operand(printer, expr, k);
    bool chooses = expr->op == OP_SELECT || expr->op == OP_CHOOSE;
    Type type = expr->count ? expr->args[chooses]->type : expr->type;
    if (expr->location.source) printer->speller->location = expr->location;
    return spell(printer->speller, op_info(expr->op)->key, type, expr->type, count, operands);
}

static bool is_plain_constant(const Expr *expr) {
    if (expr->op == OP_BROADCAST) expr = expr->args[0];
    return expr->op == OP_CONST && !(scalar_is_float(expr->type.scalar) && isnan(expr->value.f));
}

/* Tables may spell an operation better when an operand is a constant, or is the same in every lane. */
static bool print_special_case(Printer *printer, Expr *expr, Spelled *spelled) {
    if (expr->count != 2 || !op_is_lanewise(expr->op) || print_product_entry(expr)) return false;
    Expr *a = expr->args[0], *b = expr->args[1];
    bool swaps = (expr->op == OP_MIN || expr->op == OP_MAX) && is_plain_constant(a);
    if (swaps) a = expr->args[1], b = expr->args[0];
    Type type = selector_whole(a->type), result = selector_whole(expr->type);
    const char *const endings[] = {"_by_constant", "_by_scalar", "_of_constant", "_of_scalar"};
    const bool applies[] = {is_plain_constant(b) && a->op != OP_CONST, b->op == OP_BROADCAST,
                            is_plain_constant(a) && a->op != OP_CONST, a->op == OP_BROADCAST};
    for (int k = 0; k < COUNT_OF(endings); k++) {
        if (!applies[k]) continue;
        char name[64];
        stpcpy(stpcpy(name, op_info(expr->op)->key), endings[k]);
        if (!spell_exists(printer->speller, name, type, result)) continue;
        Expr **uniform = k >= 2 ? &a : &b;
        if ((*uniform)->op == OP_BROADCAST) *uniform = (*uniform)->args[0];
        Spelled operands[] = {print_expr(printer, a), print_expr(printer, b)};
        *spelled = spell(printer->speller, name, type, result, 2, operands);
        return true;
    }
    return false;
}

Spelled print_expr(Printer *printer, Expr *expr) {
    Spelled spelled;
    if (printer->expr_hook && printer->expr_hook(printer, expr, &spelled)) return spelled;
    switch (expr->op) {
    case OP_CONST: return spell_constant(printer->speller, expr->type.scalar, expr->value);
    case OP_VAR: return print_name(printer, expr->var);
    case OP_CALL: return foreign_call(printer, expr);
    case OP_LOAD:
        INVARIANT(expr->type.lanes == 1 && !expr->mask);
        return print_element(printer, expr->var, var_offset(printer->context, expr->var, expr->args));
    default:
        if (print_special_case(printer, expr, &spelled) || print_vector_expr(printer, expr, &spelled)) return spelled;
        return print_operation(printer, expr);
    }
}

const char *print_text(Printer *printer, Expr *expr) {
    return print_expr(printer, expr).text;
}

const char *print_opposite(Printer *printer, Expr *condition) {
    static const Op opposites[OP_COUNT] = {
        [OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE, [OP_GE] = OP_LT, [OP_EQ] = OP_NE, [OP_NE] = OP_EQ};
    Op opposite = opposites[condition->op];
    if (opposite == OP_NONE || scalar_is_float(condition->args[0]->type.scalar))
        return print_text(printer, expr_unary(printer->context, OP_NOT, condition));
    return print_text(printer, expr_binary(printer->context, opposite, condition->args[0], condition->args[1]));
}
