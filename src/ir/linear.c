#include "ir/linear.h"

#include "ir/walk.h"

#include <stdlib.h>

/* Larger numbers stay inside atoms, so that no sum or product here can overflow. */
static const int64_t largest = INT64_C(1) << 30;

static bool is_small(int64_t number) {
    return number > -largest && number < largest;
}

static void add_term(Context *context, Linear *sum, Expr *atom, int64_t coefficient) {
    EACH (term, sum->terms) {
        if (!expr_equal(term->atom, atom)) continue;
        term->coefficient += coefficient;
        return;
    }
    PUSH(context->arena, sum->terms, {atom, coefficient});
}

static void gather(Context *context, Linear *sum, Expr *expr, int64_t scale) {
    int64_t number;
    if (expr_is_integer(expr, &number) && is_small(number) && is_small(number * scale)) {
        sum->constant += number * scale;
        return;
    }
    if (expr->op == OP_ADD || expr->op == OP_SUB) {
        gather(context, sum, expr->args[0], scale);
        gather(context, sum, expr->args[1], expr->op == OP_ADD ? scale : -scale);
        return;
    }
    if (expr->op == OP_NEG) {
        gather(context, sum, expr->args[0], -scale);
        return;
    }
    for (int side = 0; expr->op == OP_MUL && side < 2; side++) {
        if (!expr_is_integer(expr->args[side], &number) || !is_small(number) || !is_small(number * scale)) continue;
        gather(context, sum, expr->args[1 - side], number * scale);
        return;
    }
    add_term(context, sum, expr, scale);
}

void linear_add(Context *context, Linear *sum, Expr *expr, int64_t scale) {
    gather(context, sum, expr, scale);
    int kept = 0;
    EACH (term, sum->terms)
        if (term->coefficient) sum->terms.items[kept++] = *term;
    sum->terms.count = kept;
}

Linear linear_of(Context *context, Expr *expr) {
    Linear sum = {0};
    linear_add(context, &sum, expr, 1);
    return sum;
}

Expr *linear_expr(Context *context, Linear sum) {
    Expr *total = NULL;
    EACH (term, sum.terms) {
        if (term->coefficient <= 0) continue;
        Expr *product = expr_times(context, term->atom, term->coefficient);
        total = total ? expr_add(context, total, product) : product;
    }
    if (!total && (sum.constant || !sum.terms.count)) {
        total = expr_index(context, sum.constant);
        sum.constant = 0;
    }
    EACH (term, sum.terms) {
        if (term->coefficient >= 0) continue;
        Expr *product = expr_times(context, term->atom, -term->coefficient);
        total = total ? expr_sub(context, total, product) : expr_unary(context, OP_NEG, product);
    }
    return total ? expr_plus(context, total, sum.constant) : expr_index(context, 0);
}

static bool is_term(const Expr *expr, const Term *term) {
    int64_t size = llabs(term->coefficient);
    if (size == 1) return expr == term->atom;
    return expr->op == OP_MUL && expr->args[0] == term->atom && expr_is_number(expr->args[1], size);
}

/* Whether linear_expr would plainly build `expr` again, as it does for most. It is taken apart from its end. */
static bool is_spelled_as(Linear sum, const Expr *expr) {
    if (sum.constant) {
        if (expr->op != (sum.constant > 0 ? OP_ADD : OP_SUB) || !expr_is_number(expr->args[1], llabs(sum.constant)))
            return false;
        expr = expr->args[0];
    }
    int left = sum.terms.count;
    for (int is_added = 0; is_added < 2; is_added++)
        for (int k = sum.terms.count - 1; k >= 0; k--) {
            const Term *term = &sum.terms.items[k];
            if ((term->coefficient > 0) != is_added) continue;
            if (--left == 0) return is_added && is_term(expr, term);
            if (expr->op != (is_added ? OP_ADD : OP_SUB) || !is_term(expr->args[1], term)) return false;
            expr = expr->args[0];
        }
    return false;
}

Expr *linear_tidy(Context *context, Expr *expr) {
    bool is_sum = expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL || expr->op == OP_NEG;
    if (!is_sum || !type_equal(expr->type, TYPE_INDEX)) return expr;
    Linear sum = LINEAR_ON_STACK;
    linear_add(context, &sum, expr, 1);
    if (is_spelled_as(sum, expr)) return expr;
    Expr *tidied = linear_expr(context, sum);
    return expr_equal(tidied, expr) ? expr : tidied;
}

bool linear_difference(Context *context, Expr *a, Expr *b, int64_t *difference) {
    Linear sum = LINEAR_ON_STACK;
    gather(context, &sum, a, 1);
    linear_add(context, &sum, b, -1);
    *difference = sum.constant;
    return sum.terms.count == 0;
}

static Expr *slope(Context *context, Expr *expr, const Var *var) {
    if (!expr_uses(expr, var)) return expr_index(context, 0);
    if (expr->op == OP_VAR) return expr_index(context, 1);
    if (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_NEG && expr->op != OP_MUL) return NULL;
    Expr *left = slope(context, expr->args[0], var);
    if (!left || expr->op == OP_NEG) return left ? expr_unary(context, OP_NEG, left) : NULL;
    Expr *right = slope(context, expr->args[1], var);
    if (!right) return NULL;
    if (expr->op != OP_MUL) return expr_binary(context, expr->op, left, right);
    if (!expr_uses(expr->args[0], var)) return expr_mul(context, expr->args[0], right);
    return expr_uses(expr->args[1], var) ? NULL : expr_mul(context, left, expr->args[1]);
}

Expr *linear_slope(Context *context, Expr *expr, const Var *var) {
    if (expr->type.lanes > 1) return expr_uses(expr, var) ? NULL : expr_index(context, 0);
    Expr *result = slope(context, expr, var);
    return result ? linear_tidy(context, result) : NULL;
}
