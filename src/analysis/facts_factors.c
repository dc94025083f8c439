/* The part of facts.h that knows which powers of two divide an integer. */
#include "analysis/facts.h"
#include "ir/linear.h"

enum { MOST = 1 << 12 };

static int64_t factor_of_number(int64_t number) {
    uint64_t bits = (uint64_t)number | MOST;
    return (int64_t)(bits & -bits);
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static void remember(Facts *facts, const Var *var, int64_t factor) {
    Arena *arena = facts->context->arena;
    map_put(arena, &facts->factors, var, arena_copy(arena, &factor, sizeof factor));
}

static int64_t factor_of_var(Facts *facts, const Var *var) {
    const int64_t *known = map_get(&facts->factors, var);
    const Stmt *definition = map_get(&facts->definitions, var);
    if (known || !definition || var->kind == VAR_LOCAL) return known ? *known : 1;
    int64_t factor = var->kind == VAR_LET
                         ? facts_factor(facts, definition->value)
                         : least(facts_factor(facts, definition->start), factor_of_number(definition->step));
    remember(facts, var, factor);
    return factor;
}

int64_t facts_factor(Facts *facts, Expr *expr) {
    Context *context = facts->context;
    if (!scalar_is_integer(expr->type.scalar)) return 1;
    switch (expr->op) {
    case OP_CONST: return factor_of_number(expr->value.i);
    case OP_VAR: return factor_of_var(facts, expr->var);
    case OP_NEG:
    case OP_CONVERT: return facts_factor(facts, expr->args[0]);
    case OP_MUL: return least(facts_factor(facts, expr->args[0]) * facts_factor(facts, expr->args[1]), MOST);
    case OP_MIN:
    case OP_MAX:
    case OP_REM:
    case OP_CHOOSE:
        return least(facts_factor(facts, expr->args[expr->count - 2]),
                     facts_factor(facts, expr->args[expr->count - 1]));
    case OP_ADD:
    case OP_SUB: break;
    default: return 1;
    }
    if (expr->type.scalar != SCALAR_I64)
        return least(facts_factor(facts, expr->args[0]), facts_factor(facts, expr->args[1]));
    Linear sum = linear_of(context, expr);
    EACH (term, sum.terms) {
        if (term->atom->op != OP_REM || term->coefficient != -1) continue;
        /* x - x % n is a multiple of n. */
        Expr *rest = expr_sub(context, expr_add(context, expr, term->atom), term->atom->args[0]);
        return least(facts_factor(facts, term->atom->args[1]), facts_factor(facts, linear_tidy(context, rest)));
    }
    int64_t factor = factor_of_number(sum.constant);
    EACH (term, sum.terms)
        factor = least(factor, factor_of_number(term->coefficient) * facts_factor(facts, term->atom));
    return factor;
}

void facts_assume(Facts *facts, Expr *condition) {
    if (condition->op == OP_AND_THEN) {
        facts_assume(facts, condition->args[0]);
        facts_assume(facts, condition->args[1]);
    }
    if (condition->op != OP_EQ || !expr_is_number(condition->args[1], 0)) return;
    Expr *remainder = condition->args[0];
    if ((remainder->op == OP_REM || remainder->op == OP_MOD) && remainder->args[0]->op == OP_VAR)
        remember(facts, remainder->args[0]->var, facts_factor(facts, remainder->args[1]));
}
