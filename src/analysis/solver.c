#include "analysis/solver.h"

#include "ir/walk.h"

#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>
#include <limits.h>

/* Counts, not times, so that the output is the same on every machine. */
enum { MAX_ISL_OPERATIONS = 400000, MAX_PAIRS = 100000 };

Solver solver_new(const Survey *survey) {
    return (Solver){.context = survey->context, .survey = survey};
}

void solver_free(Solver *solver) {
    if (!solver->isl) return;
    isl_set_free(solver->facts);
    EACH (symbol, solver->symbols) isl_id_free((*symbol)->id);
    isl_ctx_free(solver->isl);
}

void solver_restart(Solver *solver) {
    int kept = 0;
    EACH (symbol, solver->symbols) {
        if ((*symbol)->kind == SYMBOL_PARAMETER)
            solver->symbols.items[kept++] = *symbol;
        else
            isl_id_free((*symbol)->id);
    }
    solver->symbols.count = kept;
    solver->pair_count = 0;
    if (!solver->isl) return;
    isl_ctx_reset_operations(solver->isl);
    isl_ctx_reset_error(solver->isl);
}

bool solver_spend(Solver *solver) {
    if (solver->isl && isl_ctx_last_error(solver->isl) == isl_error_quota) return false;
    return solver->pair_count++ < MAX_PAIRS;
}

static isl_ctx *solver_isl(Solver *solver) {
    if (solver->isl) return solver->isl;
    solver->isl = isl_ctx_alloc();
    isl_options_set_on_error(solver->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(solver->isl, MAX_ISL_OPERATIONS);
    return solver->isl;
}

isl_set *solver_everything(Solver *solver) {
    return isl_set_universe(isl_space_params_alloc(solver_isl(solver), 0));
}

static isl_val *big_number(Solver *solver, Scalar scalar, Value value) {
    if (scalar_is_signed(scalar)) return isl_val_int_from_si(solver_isl(solver), value.i);
    return isl_val_int_from_ui(solver_isl(solver), value.u);
}

static isl_pw_aff *constant(Solver *solver, Scalar scalar, Value value) {
    return isl_pw_aff_val_on_domain(solver_everything(solver), big_number(solver, scalar, value));
}

isl_pw_aff *solver_number(Solver *solver, int64_t number) {
    return constant(solver, SCALAR_I64, (Value){.i = number});
}

bool set_is_certainly_empty(isl_set *set) {
    return isl_set_is_empty(set) == isl_bool_true;
}

bool set_is_certainly_inhabited(isl_set *set) {
    return isl_set_is_empty(set) == isl_bool_false;
}

bool symbol_is_parameter(const Symbol *symbol, const void *data) {
    (void)data;
    return symbol->kind == SYMBOL_PARAMETER;
}

isl_set *solver_keep(isl_set *set, SymbolTest *is_kept, const void *data) {
    for (int k = isl_set_dim(set, isl_dim_param) - 1; k >= 0 && set; k--) {
        isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)k);
        if (!is_kept(isl_id_get_user(id), data)) set = isl_set_project_out(set, isl_dim_param, (unsigned)k, 1);
        isl_id_free(id);
    }
    return set;
}

static Symbol *symbol_for(Solver *solver, Symbol wanted) {
    if (wanted.expr)
        EACH (known, solver->symbols)
            if ((*known)->kind == wanted.kind && (*known)->is_twin == wanted.is_twin &&
                expr_equal((*known)->expr, wanted.expr))
                return *known;
    Symbol *symbol = arena_copy(solver->context->arena, &wanted, sizeof wanted);
    /* isl orders and tells apart some things by name alone. */
    const char *name = arena_printf(solver->context->arena, "s%d", solver->symbols.count);
    symbol->id = isl_id_alloc(solver_isl(solver), name, symbol);
    if (symbol->id) PUSH(solver->context->arena, solver->symbols, symbol);
    return symbol;
}

static isl_pw_aff *symbol_value(Solver *solver, const Symbol *symbol) {
    if (!symbol->id) return NULL;
    return isl_pw_aff_param_on_domain_id(solver_everything(solver), isl_id_copy(symbol->id));
}

/* Leaves `value` to the caller. */
static isl_set *between(isl_pw_aff *value, isl_pw_aff *low, isl_pw_aff *high) {
    return isl_set_intersect(isl_pw_aff_ge_set(isl_pw_aff_copy(value), low),
                             isl_pw_aff_le_set(isl_pw_aff_copy(value), high));
}

/* The ends of i64 are left out: nothing turns on them, and they would slow every question down. */
static void limit_to_type(Solver *solver, isl_pw_aff *value, Scalar scalar, isl_set **where) {
    if (scalar == SCALAR_I64) return;
    bool is_truth = scalar_is_truth(scalar);
    isl_pw_aff *low = is_truth ? solver_number(solver, 0) : constant(solver, scalar, scalar_lowest(scalar));
    isl_pw_aff *high = is_truth ? solver_number(solver, 1) : constant(solver, scalar, scalar_highest(scalar));
    *where = isl_set_intersect(*where, between(value, low, high));
}

typedef struct {
    const Survey *survey;
    int depth;
    bool is_mutable, is_parameter;
} Ingredients;

static bool note_ingredient(Expr *expr, void *data) {
    Ingredients *found = data;
    bool is_polynomial = expr->op == OP_CONST || expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL ||
                         expr->op == OP_CONVERT || (expr->op == OP_VAR && expr->var->kind == VAR_VALUE);
    if (!is_polynomial || scalar_is_float(expr->type.scalar)) found->is_parameter = false;
    if (!expr->var) return false;
    int depth = survey_depth(found->survey, expr->var);
    if (depth > found->depth) found->depth = depth;
    if (var_is_writable(expr->var)) found->is_mutable = true;
    return false;
}

static Symbol describe(const Instance *instance, Expr *expr) {
    const Survey *survey = instance->solver->survey;
    Ingredients found = {.survey = survey, .is_parameter = true};
    expr_visit(expr, note_ingredient, &found);
    bool is_steady = !found.is_mutable || (instance->run && survey_is_steady(survey, expr, instance->run));
    if (!is_steady || expr->type.lanes > 1) return (Symbol){SYMBOL_DATA, NULL, instance->is_twin, INT_MAX, NULL};
    bool is_index = expr->op == OP_VAR && expr->var->kind == VAR_INDEX;
    SymbolKind kind = found.is_parameter ? SYMBOL_PARAMETER : is_index ? SYMBOL_INDEX : SYMBOL_DATA;
    return (Symbol){kind, expr, instance->is_twin && found.depth > instance->shared_depth, found.depth, NULL};
}

static isl_pw_aff *unknown(Instance *instance, Expr *expr, isl_set **where) {
    const Symbol *symbol = symbol_for(instance->solver, describe(instance, expr));
    if (symbol->kind == SYMBOL_DATA && symbol->depth > instance->shared_depth) instance->uses_own_data = true;
    if (symbol->kind == SYMBOL_DATA && symbol->depth <= instance->shared_depth) instance->uses_shared_data = true;
    isl_pw_aff *value = symbol_value(instance->solver, symbol);
    limit_to_type(instance->solver, value, expr->type.scalar, where);
    return value;
}

static isl_pw_aff *lane_value(Instance *instance, isl_set **where) {
    Solver *solver = instance->solver;
    if (!instance->lane)
        instance->lane = symbol_for(solver, (Symbol){SYMBOL_LANE, NULL, instance->is_twin, INT_MAX, NULL});
    isl_pw_aff *lane = symbol_value(solver, instance->lane);
    isl_pw_aff *last = solver_number(solver, instance->site->lanes - 1);
    *where = isl_set_intersect(*where, between(lane, solver_number(solver, 0), last));
    return lane;
}

static isl_pw_aff *wrapped(Solver *solver, isl_pw_aff *value, Scalar scalar) {
    isl_val *modulus = isl_val_2exp(isl_val_int_from_si(solver_isl(solver), 8L * scalar_bytes(scalar)));
    isl_pw_aff *low = constant(solver, scalar, scalar_lowest(scalar));
    value = isl_pw_aff_sub(value, isl_pw_aff_copy(low));
    return isl_pw_aff_add(isl_pw_aff_mod_val(value, modulus), low);
}

static isl_set *truth(Instance *instance, Expr *expr, bool holds, isl_set **where);

static isl_pw_aff *choice(isl_set *condition, isl_pw_aff *a, isl_pw_aff *b) {
    return isl_pw_aff_cond(isl_set_indicator_function(condition), a, b);
}

static isl_pw_aff *converted(Instance *instance, Expr *expr, isl_set **where) {
    Scalar from = expr->args[0]->type.scalar, to = expr->type.scalar;
    if (scalar_is_float(from)) return unknown(instance, expr, where);
    if (scalar_is_truth(from)) return isl_set_indicator_function(truth(instance, expr->args[0], true, where));
    isl_pw_aff *value = instance_value(instance, expr->args[0], where);
    bool keeps_sign = scalar_is_signed(to) || scalar_is_unsigned(from);
    return from == to || (keeps_sign && scalar_bytes(to) > scalar_bytes(from)) ? value
                                                                               : wrapped(instance->solver, value, to);
}

/* A remainder by a variable is not affine, but it is where the dividend is within one period of the range. */
static isl_pw_aff *periodic(Instance *instance, Expr *expr, isl_set **where) {
    Solver *solver = instance->solver;
    isl_pw_aff *result = unknown(instance, expr, where);
    isl_pw_aff *a = instance_value(instance, expr->args[0], where), *n = instance_value(instance, expr->args[1], where);
    isl_pw_aff *last = isl_pw_aff_sub(isl_pw_aff_copy(n), solver_number(solver, 1));
    isl_pw_aff *lowest = expr->op == OP_MOD ? isl_pw_aff_neg(isl_pw_aff_copy(n)) : solver_number(solver, 0);
    isl_set *far = isl_set_complement(between(a, lowest, isl_pw_aff_add(isl_pw_aff_copy(n), isl_pw_aff_copy(last))));
    isl_set *any = isl_pw_aff_lt_set(isl_pw_aff_copy(n), solver_number(solver, 1));
    if (expr->op == OP_REM) any = isl_set_union(any, isl_pw_aff_lt_set(isl_pw_aff_copy(a), solver_number(solver, 0)));
    for (int periods = -1; periods <= 1; periods++) {
        isl_pw_aff *shift = isl_pw_aff_mul(isl_pw_aff_copy(n), solver_number(solver, periods));
        far = isl_set_union(far, isl_pw_aff_eq_set(isl_pw_aff_copy(result), isl_pw_aff_add(isl_pw_aff_copy(a), shift)));
    }
    isl_set *known = isl_set_intersect(far, between(result, solver_number(solver, 0), last));
    *where = isl_set_intersect(*where, isl_set_union(any, known));
    isl_pw_aff_free(a);
    isl_pw_aff_free(n);
    return result;
}

/* It spares a division or remainder the case of a negative dividend. */
static bool is_natural(const Survey *survey, Expr *expr) {
    if (scalar_is_unsigned(expr->type.scalar)) return true;
    if (expr->op == OP_CONST) return expr->value.i >= 0;
    if (expr->op == OP_ADD || expr->op == OP_MUL)
        return is_natural(survey, expr->args[0]) && is_natural(survey, expr->args[1]);
    if (expr->op != OP_VAR) return false;
    const Scope *loop = expr->var->kind == VAR_INDEX ? map_get(&survey->depths, expr->var) : NULL;
    if (loop) return loop->loop->step > 0 && is_natural(survey, loop->start);
    EACH (parameter, survey->kernel->parameters)
        for (int k = 0; k < (*parameter)->rank; k++)
            if (expr_equal((*parameter)->dimensions[k].extent, expr)) return true;
    return false;
}

static isl_pw_aff *by_constant(Instance *instance, Op op, Expr *operand, int64_t number, isl_set **where) {
    Solver *solver = instance->solver;
    isl_pw_aff *a = instance_value(instance, operand, where);
    isl_val *n = big_number(solver, operand->type.scalar, (Value){.i = number});
    if ((op == OP_DIV || op == OP_REM) && is_natural(solver->survey, operand))
        return op == OP_REM ? isl_pw_aff_mod_val(a, n) : isl_pw_aff_floor(isl_pw_aff_scale_down_val(a, n));
    switch (op) {
    case OP_MUL: return isl_pw_aff_scale_val(a, n);
    case OP_SHL: return isl_pw_aff_scale_val(a, isl_val_2exp(n));
    case OP_SHR: return isl_pw_aff_floor(isl_pw_aff_scale_down_val(a, isl_val_2exp(n)));
    case OP_AND: return isl_pw_aff_mod_val(a, isl_val_add_ui(n, 1));
    case OP_MOD: return isl_pw_aff_mod_val(a, n);
    case OP_DIV: return isl_pw_aff_tdiv_q(a, isl_pw_aff_val_on_domain(solver_everything(solver), n));
    default: return isl_pw_aff_tdiv_r(a, isl_pw_aff_val_on_domain(solver_everything(solver), n));
    }
}

static bool is_affine_with(Op op, int64_t number) {
    switch (op) {
    case OP_MUL: return true;
    case OP_SHL:
    case OP_SHR: return number >= 0 && number < 64;
    case OP_AND: return number > 0 && ((uint64_t)number & ((uint64_t)number + 1)) == 0;
    case OP_MOD:
    case OP_DIV:
    case OP_REM: return number > 0;
    default: return false;
    }
}

/* All that is known of a product of unknowns: if both are positive, it is no less than either. */
static isl_pw_aff *product(Instance *instance, Expr *expr, isl_set **where) {
    isl_pw_aff *result = unknown(instance, expr, where);
    if (describe(instance, expr).kind != SYMBOL_PARAMETER || !scalar_is_signed(expr->type.scalar)) return result;
    isl_pw_aff *a = instance_value(instance, expr->args[0], where), *b = instance_value(instance, expr->args[1], where);
    isl_pw_aff *least = isl_pw_aff_min(isl_pw_aff_copy(a), isl_pw_aff_copy(b));
    isl_set *known = isl_pw_aff_ge_set(isl_pw_aff_copy(result), isl_pw_aff_max(a, b));
    known = isl_set_union(known, isl_pw_aff_le_set(least, solver_number(instance->solver, 0)));
    *where = isl_set_intersect(*where, isl_set_coalesce(known));
    return result;
}

static isl_pw_aff *scaled(Instance *instance, Expr *expr, isl_set **where) {
    int64_t number = 0;
    Op op = expr->op;
    if (expr_is_integer(expr->args[1], &number) && is_affine_with(op, number))
        return by_constant(instance, op, expr->args[0], number, where);
    if ((op == OP_MUL || op == OP_AND) && expr_is_integer(expr->args[0], &number) && is_affine_with(op, number))
        return by_constant(instance, op, expr->args[1], number, where);
    if (op == OP_MUL) return product(instance, expr, where);
    return op == OP_MOD || op == OP_REM ? periodic(instance, expr, where) : unknown(instance, expr, where);
}

static isl_pw_aff *ramp(Instance *instance, Expr *expr, isl_set **where) {
    int64_t stride = 0;
    if (!expr_is_integer(expr->args[1], &stride)) return unknown(instance, expr, where);
    isl_pw_aff *base = instance_value(instance, expr->args[0], where);
    return isl_pw_aff_add(base, isl_pw_aff_mul(lane_value(instance, where), solver_number(instance->solver, stride)));
}

static isl_pw_aff *combined(Instance *instance, Expr *expr, isl_set **where) {
    bool is_choice = expr->count == 3;
    isl_pw_aff *a = instance_value(instance, expr->args[is_choice], where);
    if (expr->op == OP_NEG) return isl_pw_aff_neg(a);
    isl_pw_aff *b = expr->op == OP_ABS ? isl_pw_aff_neg(isl_pw_aff_copy(a))
                                       : instance_value(instance, expr->args[1 + is_choice], where);
    switch (expr->op) {
    case OP_ADD: return isl_pw_aff_add(a, b);
    case OP_SUB: return isl_pw_aff_sub(a, b);
    case OP_MIN: return isl_pw_aff_min(a, b);
    case OP_ABS:
    case OP_MAX: return isl_pw_aff_max(a, b);
    default: return choice(truth(instance, expr->args[0], true, where), a, b);
    }
}

static isl_pw_aff *unwrapped_value(Instance *instance, Expr *expr, isl_set **where) {
    switch (expr->op) {
    case OP_CONST: return constant(instance->solver, expr->type.scalar, expr->value);
    case OP_BROADCAST: return instance_value(instance, expr->args[0], where);
    case OP_RAMP: return ramp(instance, expr, where);
    case OP_CONVERT: return converted(instance, expr, where);
    case OP_NEG:
    case OP_ABS:
    case OP_ADD:
    case OP_SUB:
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT:
    case OP_CHOOSE: return combined(instance, expr, where);
    case OP_MUL:
    case OP_DIV:
    case OP_REM:
    case OP_MOD:
    case OP_SHL:
    case OP_SHR:
    case OP_AND: return scaled(instance, expr, where);
    default: return unknown(instance, expr, where);
    }
}

isl_pw_aff *instance_value(Instance *instance, Expr *expr, isl_set **where) {
    Op op = expr->op;
    isl_pw_aff *value = unwrapped_value(instance, expr, where);
    bool may_leave_type = op == OP_NEG || op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL || op == OP_RAMP;
    if (!may_leave_type || scalar_is_signed(expr->type.scalar)) return value;
    return wrapped(instance->solver, value, expr->type.scalar);
}

static isl_set *comparison(Instance *instance, Expr *expr, bool holds, isl_set **where) {
    isl_pw_aff *a = instance_value(instance, expr->args[0], where), *b = instance_value(instance, expr->args[1], where);
    switch (expr->op) {
    case OP_LT: return holds ? isl_pw_aff_lt_set(a, b) : isl_pw_aff_ge_set(a, b);
    case OP_GE: return holds ? isl_pw_aff_ge_set(a, b) : isl_pw_aff_lt_set(a, b);
    case OP_LE: return holds ? isl_pw_aff_le_set(a, b) : isl_pw_aff_gt_set(a, b);
    case OP_GT: return holds ? isl_pw_aff_gt_set(a, b) : isl_pw_aff_le_set(a, b);
    default: return holds == (expr->op == OP_EQ) ? isl_pw_aff_eq_set(a, b) : isl_pw_aff_ne_set(a, b);
    }
}

static isl_set *truth(Instance *instance, Expr *expr, bool holds, isl_set **where) {
    Solver *solver = instance->solver;
    Op op = expr->op;
    if (op == OP_NOT || op == OP_BROADCAST) return truth(instance, expr->args[0], holds == (op == OP_BROADCAST), where);
    bool is_and = op == OP_AND || op == OP_AND_THEN;
    if (is_and || op == OP_OR || op == OP_OR_ELSE) {
        isl_set *a = truth(instance, expr->args[0], holds, where), *b = truth(instance, expr->args[1], holds, where);
        return is_and == holds ? isl_set_intersect(a, b) : isl_set_union(a, b);
    }
    if (op_info(op)->kind == OP_KIND_COMPARE && scalar_is_integer(expr->args[0]->type.scalar))
        return comparison(instance, expr, holds, where);
    isl_pw_aff *value = op == OP_CONST ? solver_number(solver, expr->value.i) : unknown(instance, expr, where);
    return isl_pw_aff_eq_set(value, solver_number(solver, holds));
}

static isl_set *condition_set(Instance *instance, Expr *condition, bool holds) {
    isl_set *where = solver_everything(instance->solver);
    isl_set *set = truth(instance, condition, holds, &where);
    return isl_set_intersect(set, where);
}

static isl_set *with_fact(Solver *solver, isl_set *facts, Expr *condition) {
    isl_set *fact = condition_set(&(Instance){.solver = solver, .site = &(Site){.lanes = 1}}, condition, true);
    return isl_set_intersect(facts, solver_keep(fact, symbol_is_parameter, NULL));
}

isl_set *solver_facts(Solver *solver) {
    if (solver->facts) return isl_set_copy(solver->facts);
    Context *context = solver->context;
    const Kernel *kernel = solver->survey->kernel;
    isl_set *facts = solver_everything(solver);
    EACH (check, kernel->checks) facts = with_fact(solver, facts, check->condition);
    EACH (parameter, kernel->parameters) {
        Var *var = *parameter;
        if (var->kind == VAR_VALUE && var->type.scalar != SCALAR_I64 && !scalar_is_float(var->type.scalar))
            isl_pw_aff_free(unknown(&(Instance){.solver = solver}, expr_var(context, var), &facts));
        for (int k = 0; k < var->rank; k++) {
            Expr *fact = expr_binary(context, OP_GE, var->dimensions[k].extent, expr_index(context, 0));
            if (fact->op != OP_CONST) facts = with_fact(solver, facts, fact);
        }
    }
    solver->facts = isl_set_coalesce(facts);
    return isl_set_copy(solver->facts);
}

isl_pw_aff *instance_index(Instance *instance, const Scope *loop) {
    Symbol index = describe(instance, expr_var(instance->solver->context, loop->loop->var));
    return symbol_value(instance->solver, symbol_for(instance->solver, index));
}

/* Where the index is below `bound`, or above it, or with `may_equal` at it. Being below a minimum is being below both
 * of its operands, which spares isl a split into cases. */
static isl_set *bounded(Instance *instance, const Scope *scope, Expr *bound, bool is_upper, bool may_equal) {
    if (bound->op == (is_upper ? OP_MIN : OP_MAX)) {
        isl_set *first = bounded(instance, scope, bound->args[0], is_upper, may_equal);
        return isl_set_intersect(first, bounded(instance, scope, bound->args[1], is_upper, may_equal));
    }
    isl_set *where = solver_everything(instance->solver);
    isl_pw_aff *index = instance_index(instance, scope), *limit = instance_value(instance, bound, &where);
    isl_pw_aff *room = is_upper ? isl_pw_aff_sub(limit, index) : isl_pw_aff_sub(index, limit);
    return isl_set_intersect(where, may_equal ? isl_pw_aff_nonneg_set(room) : isl_pw_aff_pos_set(room));
}

static isl_set *loop_domain(Instance *instance, const Scope *scope) {
    int64_t step = scope->loop->step;
    isl_set *where = bounded(instance, scope, scope->start, step < 0, true);
    where = isl_set_intersect(where, bounded(instance, scope, scope->end, step > 0, false));
    if (step == 1 || step == -1) return where;
    isl_pw_aff *start = instance_value(instance, scope->start, &where);
    isl_pw_aff *done = isl_pw_aff_sub(instance_index(instance, scope), start);
    isl_val *stride = isl_val_abs(isl_val_int_from_si(solver_isl(instance->solver), step));
    return isl_set_intersect(where, isl_pw_aff_zero_set(isl_pw_aff_mod_val(done, stride)));
}

isl_set *instance_domain(Instance *instance, const Scope *known) {
    isl_set *domain = solver_everything(instance->solver);
    const Scope *run = instance->run;
    for (const Scope *scope = instance->site->scope; scope != known; scope = scope->outer) {
        bool is_own = scope->depth > instance->shared_depth;
        if (scope->may_stop || !(scope->loop || scope->condition))
            *(is_own ? &instance->uses_own_data : &instance->uses_shared_data) = true;
        if (scope->start) domain = isl_set_intersect(domain, loop_domain(instance, scope));
        if (scope->condition)
            domain = isl_set_intersect(domain, condition_set(instance, scope->condition, scope->holds));
        /* Further out, variables may have had other values than they have during the run. */
        if (scope == run) instance->run = NULL;
    }
    instance->run = run;
    return domain;
}
