#include "analysis/bounds.h"

#include "analysis/example.h"
#include "ir/linear.h"
#include "ir/walk.h"

/* Indices run from `lower` up to but not including `end`. */
typedef struct {
    Expr *lower, *end;
} Span;

typedef struct {
    const Scope *scope;
    Expr *subscript;
    Span span;
} Obligation;

typedef LIST(Obligation) Obligations;

enum { RECALLED_OBLIGATIONS = 32 };

static Span span_of(const Survey *survey, const Site *site, int k) {
    Context *context = survey->context;
    if (!site->var) return (Span){expr_index(context, 0), expr_index(context, site->place->args[0]->type.lanes)};
    const Dimension *dimension = &site->var->dimensions[k];
    Expr *lower = survey_expand(survey, dimension->lower);
    return (Span){lower, expr_add(context, lower, survey_expand(survey, dimension->extent))};
}

static bool is_mutable(Expr *expr, void *data) {
    (void)data;
    return expr->var && var_is_writable(expr->var);
}

/* The usual case, without the solver: puts for each index, innermost first, the bound that makes `expr` least. */
static bool is_plainly_natural(Context *context, Expr *expr, const Scope *scope) {
    for (; scope; scope = scope->outer) {
        if (!scope->start || !expr_uses(expr, scope->loop->var)) continue;
        int64_t slope = 0;
        Expr *growth = linear_slope(context, expr, scope->loop->var);
        if (!growth || !expr_is_integer(growth, &slope)) return false;
        bool rises = scope->loop->step > 0;
        Expr *bound = rises == (slope > 0) ? scope->start : expr_plus(context, scope->end, rises ? -1 : 1);
        if (expr_visit(bound, is_mutable, NULL)) return false;
        expr = expr_substitute(context, expr, scope->loop->var, bound);
    }
    Linear least = linear_of(context, expr);
    return !least.terms.count && least.constant >= 0;
}

static bool is_plainly_inside(Context *context, const Site *site, Expr *subscript, Span span) {
    return subscript->type.lanes == 1 &&
           is_plainly_natural(context, expr_sub(context, subscript, span.lower), site->scope) &&
           is_plainly_natural(context, expr_plus(context, expr_sub(context, span.end, subscript), -1), site->scope);
}

static void report_outside(Instance *instance, isl_set *outside, int k, Span span) {
    Context *context = instance->solver->context;
    const Site *site = instance->site;
    isl_set *point = example_pick(instance->solver, outside);
    const char *sizes = example_parameters(instance, point), *indices = example_indices(instance, point, 0);
    const char *when = arena_printf(context->arena, "%s%s%s%s", *sizes || *indices ? " when " : "", sizes,
                                    *sizes && *indices ? ", " : "", indices);
    const char *value = example_value(instance, point, site->subscripts[k]);
    const char *lower = example_value(instance, point, span.lower), *end = example_value(instance, point, span.end);
    if (!site->var)
        report_error(context, site->location, "lane %s is out of bounds%s: the vector has %s lanes", value, when, end);
    else if (site->rank == 1)
        report_error(context, site->location, "'%s' is out of bounds%s: index %s is not in %s..%s",
                     site_text(context, site), when, value, lower, end);
    else
        report_error(context, site->location, "'%s' is out of bounds%s: index %s of dimension %d is not in %s..%s",
                     site_text(context, site), when, value, k + 1, lower, end);
    isl_set_free(point);
}

/* False if it reported an error. Takes `reached` and `outside`, which is part of it. */
static bool judge(Instance *instance, isl_set *reached, isl_set *outside, int k, PreconditionList *preconditions) {
    Solver *solver = instance->solver;
    const Site *site = instance->site;
    isl_set *bad = solver_keep(isl_set_copy(outside), symbol_is_parameter, NULL);
    isl_set *good = isl_set_subtract(solver_keep(reached, symbol_is_parameter, NULL), isl_set_copy(bad));
    bool is_certain = set_is_certainly_empty(good);
    if (is_certain) {
        report_outside(instance, outside, k, span_of(solver->survey, site, k));
        isl_set_free(bad);
    } else {
        const char *consequence =
            arena_printf(solver->context->arena, "%s would be out of bounds", site_text(solver->context, site));
        preconditions_add(solver, preconditions, (Precondition){bad, consequence, site->location});
    }
    isl_set_free(good);
    isl_set_free(outside);
    return !is_certain;
}

static bool scopes_equal(const Scope *a, const Scope *b) {
    if (a == b || !a || !b) return a == b;
    return a->condition && a->holds == b->holds && expr_equal(a->condition, b->condition) && a->outer == b->outer;
}

/* Arrays of one shape are often indexed alike. */
static bool is_settled(Context *context, Obligations *settled, Obligation wanted) {
    for (int k = settled->count - 1; k >= 0 && k >= settled->count - RECALLED_OBLIGATIONS; k--) {
        const Obligation *known = &settled->items[k];
        if (scopes_equal(known->scope, wanted.scope) && expr_equal(known->subscript, wanted.subscript) &&
            expr_equal(known->span.lower, wanted.span.lower) && expr_equal(known->span.end, wanted.span.end))
            return true;
    }
    PUSH(context->arena, *settled, wanted);
    return false;
}

static bool prove_subscript(Solver *solver, const Site *site, int k, Obligations *settled,
                            PreconditionList *preconditions) {
    Span span = span_of(solver->survey, site, k);
    Expr *subscript = site->subscripts[k];
    if (expr_has_op(subscript, OP_LOAD) || is_plainly_inside(solver->context, site, subscript, span)) return true;
    if (is_settled(solver->context, settled, (Obligation){site->scope, subscript, span})) return true;
    solver_restart(solver);
    Instance instance = {.solver = solver, .site = site};
    isl_set *reached = solver_facts(solver);
    isl_pw_aff *index = instance_value(&instance, subscript, &reached);
    isl_set *below = isl_pw_aff_lt_set(isl_pw_aff_copy(index), instance_value(&instance, span.lower, &reached));
    isl_set *outside = isl_set_union(below, isl_pw_aff_ge_set(index, instance_value(&instance, span.end, &reached)));
    if (!instance.uses_own_data) reached = isl_set_intersect(reached, instance_domain(&instance, NULL));
    if (!instance.uses_own_data && !instance.uses_shared_data) {
        outside = isl_set_intersect(outside, isl_set_copy(reached));
        if (set_is_certainly_inhabited(outside)) return judge(&instance, reached, outside, k, preconditions);
    }
    isl_set_free(reached);
    isl_set_free(outside);
    return true;
}

void bounds_prove(Solver *solver, PreconditionList *preconditions) {
    Obligations settled = {0};
    EACH (group, solver->survey->groups)
        EACH (site, (*group)->sites)
            for (int k = 0; k < (*site)->rank; k++)
                if (!prove_subscript(solver, *site, k, &settled, preconditions)) break;
}
