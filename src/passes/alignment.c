/* An access is as aligned as both its array and its offset:
 *
 *     x: f32[n] align(64);   for i in 0..n by 8 { x[i..i + 8] }   =>   the load has alignment 32
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

enum { MOST = 1 << 12 };

typedef struct {
    Facts *facts;
    Map known; /* Var to its result */
} Aligner;

static int64_t factor_of_number(int64_t number) {
    uint64_t bits = (uint64_t)number | MOST;
    return (int64_t)(bits & -bits);
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t factor_of(Aligner *aligner, Expr *expr);

static void remember(Aligner *aligner, const Var *var, int64_t factor) {
    Arena *arena = aligner->facts->context->arena;
    map_put(arena, &aligner->known, var, arena_copy(arena, &factor, sizeof factor));
}

static int64_t factor_of_var(Aligner *aligner, const Var *var) {
    const int64_t *known = map_get(&aligner->known, var);
    const Stmt *definition = map_get(&aligner->facts->definitions, var);
    if (known || !definition || var->kind == VAR_LOCAL) return known ? *known : 1;
    int64_t factor = var->kind == VAR_LET
                         ? factor_of(aligner, definition->value)
                         : least(factor_of(aligner, definition->start), factor_of_number(definition->step));
    remember(aligner, var, factor);
    return factor;
}

/* The largest power of two that is sure to divide an integer. */
static int64_t factor_of(Aligner *aligner, Expr *expr) {
    Context *context = aligner->facts->context;
    if (!scalar_is_integer(expr->type.scalar)) return 1;
    switch (expr->op) {
    case OP_CONST: return factor_of_number(expr->value.i);
    case OP_VAR: return factor_of_var(aligner, expr->var);
    case OP_NEG:
    case OP_CONVERT: return factor_of(aligner, expr->args[0]);
    case OP_MUL: return least(factor_of(aligner, expr->args[0]) * factor_of(aligner, expr->args[1]), MOST);
    case OP_MIN:
    case OP_MAX:
    case OP_REM:
    case OP_CHOOSE:
        return least(factor_of(aligner, expr->args[expr->count - 2]), factor_of(aligner, expr->args[expr->count - 1]));
    case OP_ADD:
    case OP_SUB: break;
    default: return 1;
    }
    if (expr->type.scalar != SCALAR_I64)
        return least(factor_of(aligner, expr->args[0]), factor_of(aligner, expr->args[1]));
    Linear sum = linear_of(context, expr);
    EACH (term, sum.terms) {
        if (term->atom->op != OP_REM || term->coefficient != -1) continue;
        /* x - x % n is a multiple of n. */
        Expr *rest = expr_sub(context, expr_add(context, expr, term->atom), term->atom->args[0]);
        return least(factor_of(aligner, term->atom->args[1]), factor_of(aligner, linear_tidy(context, rest)));
    }
    int64_t factor = factor_of_number(sum.constant);
    EACH (term, sum.terms) factor = least(factor, factor_of_number(term->coefficient) * factor_of(aligner, term->atom));
    return factor;
}

/* Learns from `assume n % 8 == 0`. */
static void assume(Aligner *aligner, Expr *condition) {
    if (condition->op == OP_AND_THEN) {
        assume(aligner, condition->args[0]);
        assume(aligner, condition->args[1]);
    }
    if (condition->op != OP_EQ || !expr_is_number(condition->args[1], 0)) return;
    Expr *remainder = condition->args[0];
    if ((remainder->op == OP_REM || remainder->op == OP_MOD) && remainder->args[0]->op == OP_VAR)
        remember(aligner, remainder->args[0]->var, factor_of(aligner, remainder->args[1]));
}

static Expr *annotate(Context *context, Expr *expr, void *aligner) {
    if (expr->op != OP_LOAD || expr->type.lanes == 1 || !expr->var->alignment) return expr;
    Expr *offset = var_offset(context, expr->var, expr->args);
    if (offset->op != OP_RAMP) return expr;
    int64_t bytes = least(expr->var->alignment, factor_of(aligner, offset->args[0]) * scalar_bytes(expr->type.scalar));
    if (bytes <= expr->alignment) return expr;
    Expr *aligned = expr_copy(context, expr);
    aligned->alignment = (int)bytes;
    return aligned;
}

void pass_prove_alignment(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    Aligner aligner = {.facts = facts_of(context, kernel)};
    EACH (check, kernel->checks) assume(&aligner, check->condition);
    block_rewrite_exprs(context, kernel->body, annotate, &aligner);
}
