/* A C compiler leaves a division by a variable where it stands, since it could trap. These cannot.
 *
 *     for i in 0..n { y[i] = x[(j + 1) % m, i]; }
 *     let wrapped = (j + 1) % max(m, 1);  for i in 0..n { y[i] = x[wrapped, i]; }
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/walk.h"

/* From one loop, which keeps the cost linear. */
enum { MOST_HOISTED = 32 };

typedef struct {
    Facts *facts;
    Stmt *loop;
    Expr *found;
} Search;

static bool is_harmless(Facts *facts, Expr *operand) {
    Range range = facts_range(facts, operand);
    return !expr_may_fault(operand) && (operand->op == OP_VAR || (range.low > INT64_MIN && range.high < INT64_MAX));
}

static bool find_division(Expr *expr, void *data) {
    Search *search = data;
    if ((expr->op != OP_DIV && expr->op != OP_REM && expr->op != OP_MOD) || !type_equal(expr->type, TYPE_INDEX) ||
        expr_is_integer(expr->args[1], NULL) || facts_range(search->facts, expr->args[1]).low < 0 ||
        !is_harmless(search->facts, expr->args[0]) || !is_harmless(search->facts, expr->args[1]) ||
        block_affects((Block){&search->loop, 1, 0}, expr))
        return false;
    search->found = expr;
    return true;
}

static void hoist(Context *context, Stmt *stmt, Block *out, void *facts) {
    Search search = {facts, stmt, NULL};
    for (int count = 0;
         stmt->kind == STMT_LOOP && count < MOST_HOISTED && block_visit_exprs(stmt->body, find_division, &search);
         count++) {
        Expr *division = search.found, *divisor = division->args[1];
        if (facts_range(facts, divisor).low < 1)
            divisor = expr_binary(context, OP_MAX, divisor, expr_index(context, 1));
        Expr *value = expr_binary(context, division->op, division->args[0], divisor);
        block_replace_expr(context, stmt->body, division,
                           block_let(context, out, division->op == OP_DIV ? "quotient" : "wrapped", value));
    }
    block_add(context, out, stmt);
}

void pass_hoist_divisions(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_expand(context, &kernel->body, hoist, facts_of(context, kernel));
}
