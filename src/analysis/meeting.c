/* Where two executions touch one element, and how far apart they are. */
#include "analysis/solver.h"

enum { MAX_FACTORS = 4 };

/* expr == quotient * factor + rest */
typedef struct {
    Expr *quotient, *rest;
} Division;

static Division divide_out(Context *context, Expr *expr, Expr *factor) {
    Expr *zero = expr_index(context, 0);
    if (expr_equal(expr, factor)) return (Division){expr_index(context, 1), zero};
    if (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL) return (Division){zero, expr};
    Division a = divide_out(context, expr->args[0], factor), b = divide_out(context, expr->args[1], factor);
    if (expr->op != OP_MUL)
        return (Division){expr_binary(context, expr->op, a.quotient, b.quotient),
                          expr_binary(context, expr->op, a.rest, b.rest)};
    if (!expr_is_number(b.quotient, 0) && expr_is_number(b.rest, 0))
        return (Division){expr_mul(context, expr->args[0], b.quotient), zero};
    if (expr_is_number(a.quotient, 0)) return (Division){zero, expr};
    return (Division){expr_mul(context, a.quotient, expr->args[1]),
                      expr_is_number(a.rest, 0) ? zero : expr_mul(context, a.rest, expr->args[1])};
}

/* The `n` of `i * n + j`: a factor that both iterations share, in a product that changes with them. */
static Expr *row_length(const Instance *instance, Expr *expr) {
    const Survey *survey = instance->solver->survey;
    if (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL) return NULL;
    if (survey_is_steady(survey, expr, instance->run)) return NULL;
    for (int k = 1; k >= 0; k--) {
        Expr *operand = expr->args[k];
        bool is_factor =
            expr->op == OP_MUL && operand->op != OP_CONST && survey_is_steady(survey, operand, instance->run);
        Expr *found = is_factor ? operand : row_length(instance, operand);
        if (found) return found;
    }
    return NULL;
}

static isl_set *values_equal(Instance *a, Expr *x, Instance *b, Expr *y, int factors);

/* For arrays flattened by hand. If q * n + r == q' * n + r', either both parts agree, or r and r' are n or more apart.
 */
static isl_set *flattened_equal(Instance *a, Expr *x, Instance *b, Expr *y, Expr *length, int factors) {
    Context *context = a->solver->context;
    Division first = divide_out(context, x, length), second = divide_out(context, y, length);
    isl_set *where = solver_everything(a->solver);
    isl_pw_aff *n = instance_value(a, length, &where), *rest = instance_value(a, first.rest, &where);
    isl_pw_aff *gap = isl_pw_aff_sub(rest, instance_value(b, second.rest, &where));
    isl_set *above = isl_pw_aff_ge_set(isl_pw_aff_copy(gap), isl_pw_aff_copy(n));
    isl_set *apart = isl_set_union(above, isl_pw_aff_ge_set(isl_pw_aff_neg(gap), n));
    isl_set *same = values_equal(a, first.quotient, b, second.quotient, factors + 1);
    same = isl_set_intersect(same, values_equal(a, first.rest, b, second.rest, factors + 1));
    a->uses_own_data = b->uses_own_data = true;
    return isl_set_intersect(where, isl_set_union(same, apart));
}

static isl_set *values_equal(Instance *a, Expr *x, Instance *b, Expr *y, int factors) {
    bool may_flatten = a->run && factors < MAX_FACTORS && x->type.lanes == 1 && y->type.lanes == 1;
    Expr *length = may_flatten ? row_length(a, x) : NULL;
    if (length) return flattened_equal(a, x, b, y, length, factors);
    isl_set *where = solver_everything(a->solver);
    isl_pw_aff *first = instance_value(a, x, &where), *second = instance_value(b, y, &where);
    return isl_set_intersect(where, isl_pw_aff_eq_set(first, second));
}

isl_set *instances_meet(Instance *a, Instance *b) {
    isl_set *same = solver_everything(a->solver);
    for (int k = 0; k < a->site->rank; k++)
        same = isl_set_intersect(same, values_equal(a, a->site->subscripts[k], b, b->site->subscripts[k], 0));
    return same;
}

isl_pw_aff *instances_distance(Instance *a, Instance *b, int level) {
    const Scope *first = scope_loop(a->site->scope, level), *second = scope_loop(b->site->scope, level);
    isl_pw_aff *from = instance_index(a, first);
    isl_pw_aff *distance = isl_pw_aff_sub(instance_index(b, second), from);
    return first->loop->step < 0 ? isl_pw_aff_neg(distance) : distance;
}
