#include "analysis/precondition.h"

#include "ir/dump.h"
#include "ir/linear.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/val.h>

void preconditions_add(Solver *solver, PreconditionList *list, Precondition precondition) {
    int kept = 0;
    EACH (known, *list) {
        if (precondition.bad && isl_set_is_subset(precondition.bad, known->bad) == isl_bool_true)
            precondition.bad = isl_set_free(precondition.bad);
        if (precondition.bad && isl_set_is_subset(known->bad, precondition.bad) == isl_bool_true)
            isl_set_free(known->bad);
        else
            list->items[kept++] = *known;
    }
    list->count = kept;
    if (precondition.bad) PUSH(solver->context->arena, *list, precondition);
}

/* Sums are rearranged to have no negative term, and so `n >= m + 1` becomes `n > m`, which cannot overflow. */
static Expr *tidy_comparison(Context *context, Op op, Expr *a, Expr *b) {
    bool is_less = op == OP_LT || op == OP_LE;
    Linear difference = linear_of(context, is_less ? expr_sub(context, b, a) : expr_sub(context, a, b));
    Linear left = {0}, right = {.constant = -difference.constant + (op == OP_LT || op == OP_GT)};
    EACH (term, difference.terms) {
        Linear *side = term->coefficient > 0 ? &left : &right;
        PUSH(context->arena, side->terms, (Term){term->atom, side == &left ? term->coefficient : -term->coefficient});
    }
    if (op != OP_EQ && op != OP_NE) op = OP_GE;
    if (!left.terms.count || (right.terms.count && right.constant < 0)) {
        left.constant = -right.constant;
        right.constant = 0;
    }
    if (!left.terms.count)
        return expr_binary(context, op == OP_GE ? OP_LE : op, linear_expr(context, right), linear_expr(context, left));
    if (op == OP_GE && right.terms.count && right.constant == 1) op = OP_GT, right.constant = 0;
    return expr_binary(context, op, linear_expr(context, left), linear_expr(context, right));
}

/* isl says `n % 8 <= 0` of a remainder that it knows is not negative, and takes a bool for a number. */
static Expr *plainer(Context *context, Expr *comparison) {
    if (comparison->count != 2) return comparison;
    Expr *a = comparison->args[0], *b = comparison->args[1];
    if (comparison->op == OP_LE && a->op == OP_REM && expr_is_number(b, 0)) return expr_binary(context, OP_EQ, a, b);
    bool is_equality = comparison->op == OP_EQ || comparison->op == OP_NE;
    if (!is_equality || a->op != OP_CONVERT || a->args[0]->type.scalar != SCALAR_BOOL) return comparison;
    if (!expr_is_number(b, 0) && !expr_is_number(b, 1)) return comparison;
    return expr_is_number(b, comparison->op == OP_EQ) ? a->args[0] : expr_unary(context, OP_NOT, a->args[0]);
}

static Expr *negation(Context *context, Expr *condition) {
    static const Op opposites[OP_COUNT] = {
        [OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE, [OP_GE] = OP_LT, [OP_EQ] = OP_NE, [OP_NE] = OP_EQ};
    Op op = condition->op;
    if (opposites[op])
        return plainer(context, tidy_comparison(context, opposites[op], condition->args[0], condition->args[1]));
    if (op != OP_AND_THEN && op != OP_OR_ELSE) return expr_unary(context, OP_NOT, condition);
    Expr *a = negation(context, condition->args[0]), *b = negation(context, condition->args[1]);
    return expr_binary(context, op == OP_AND_THEN ? OP_OR_ELSE : OP_AND_THEN, a, b);
}

static Expr *combine(Context *context, enum isl_ast_expr_op_type type, Expr *a, Expr *b) {
    static const Op ops[] = {[isl_ast_expr_op_and] = OP_AND_THEN, [isl_ast_expr_op_and_then] = OP_AND_THEN,
                             [isl_ast_expr_op_or] = OP_OR_ELSE,   [isl_ast_expr_op_or_else] = OP_OR_ELSE,
                             [isl_ast_expr_op_max] = OP_MAX,      [isl_ast_expr_op_min] = OP_MIN,
                             [isl_ast_expr_op_add] = OP_ADD,      [isl_ast_expr_op_sub] = OP_SUB,
                             [isl_ast_expr_op_mul] = OP_MUL,      [isl_ast_expr_op_div] = OP_DIV,
                             [isl_ast_expr_op_pdiv_q] = OP_DIV,   [isl_ast_expr_op_pdiv_r] = OP_REM,
                             [isl_ast_expr_op_zdiv_r] = OP_REM,   [isl_ast_expr_op_eq] = OP_EQ,
                             [isl_ast_expr_op_le] = OP_LE,        [isl_ast_expr_op_lt] = OP_LT,
                             [isl_ast_expr_op_ge] = OP_GE,        [isl_ast_expr_op_gt] = OP_GT};
    if (!a || !b) return NULL;
    if (type == isl_ast_expr_op_fdiv_q)
        return expr_binary(context, OP_DIV, expr_sub(context, a, expr_binary(context, OP_MOD, a, b)), b);
    return type >= 0 && (int)type < COUNT_OF(ops) && ops[type] ? expr_binary(context, ops[type], a, b) : NULL;
}

/* Numbers that large come from wrapping at 64 bits, which the check's own arithmetic could not follow. */
static Expr *from_number(Context *context, isl_val *number) {
    const long limit = 1L << 48;
    bool fits = number && isl_val_cmp_si(number, limit) < 0 && isl_val_cmp_si(number, -limit) > 0;
    Expr *expr = fits ? expr_index(context, isl_val_get_num_si(number)) : NULL;
    isl_val_free(number);
    return expr;
}

static Expr *from_symbol(Context *context, isl_id *id) {
    const Symbol *symbol = isl_id_get_user(id);
    isl_id_free(id);
    return symbol ? expr_convert(context, SCALAR_I64, symbol->expr) : NULL;
}

/* Takes `ast`. NULL if it cannot be said. */
static Expr *from_ast(Context *context, isl_ast_expr *ast) {
    Expr *expr = NULL;
    enum isl_ast_expr_type type = isl_ast_expr_get_type(ast);
    if (type == isl_ast_expr_int) expr = from_number(context, isl_ast_expr_get_val(ast));
    if (type == isl_ast_expr_id) expr = from_symbol(context, isl_ast_expr_get_id(ast));
    if (type == isl_ast_expr_op) {
        enum isl_ast_expr_op_type op = isl_ast_expr_op_get_type(ast);
        expr = from_ast(context, isl_ast_expr_op_get_arg(ast, 0));
        if (expr && op == isl_ast_expr_op_minus) expr = expr_unary(context, OP_NEG, expr);
        for (int k = 1; k < isl_ast_expr_op_get_n_arg(ast); k++)
            expr = combine(context, op, expr, from_ast(context, isl_ast_expr_op_get_arg(ast, k)));
    }
    isl_ast_expr_free(ast);
    return expr;
}

static void add_check(Solver *solver, Kernel *kernel, const Precondition *precondition, isl_set *bad) {
    Context *context = solver->context;
    isl_set *facts = isl_set_align_params(solver_facts(solver), isl_set_get_space(bad));
    bad = isl_set_align_params(bad, isl_set_get_space(facts));
    isl_ast_build *build = isl_ast_build_from_context(facts);
    Expr *is_bad = from_ast(context, isl_ast_build_expr_from_set(build, bad));
    isl_ast_build_free(build);
    if (!is_bad || is_bad->type.scalar != SCALAR_BOOL) return;
    Expr *condition = negation(context, is_bad);
    const char *reason = arena_printf(context->arena, "%s does not hold, so %s", dump_expr(context, condition),
                                      precondition->consequence);
    PUSH(context->arena, kernel->checks, (EntryCheck){condition, reason, precondition->location});
}

void preconditions_finish(Solver *solver, PreconditionList *list, Kernel *kernel) {
    EACH (precondition, *list) {
        solver_restart(solver);
        isl_set *bad = isl_set_gist(isl_set_coalesce(isl_set_compute_divs(precondition->bad)), solver_facts(solver));
        isl_basic_set_list *cases = isl_set_get_basic_set_list(bad);
        for (int k = 0; k < isl_basic_set_list_size(cases); k++)
            add_check(solver, kernel, precondition, isl_set_from_basic_set(isl_basic_set_list_get_at(cases, k)));
        isl_basic_set_list_free(cases);
        isl_set_free(bad);
    }
}
