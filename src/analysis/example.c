#include "analysis/example.h"

#include "base/text.h"
#include "ir/walk.h"

#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/val.h>
#include <stdlib.h>

static isl_pw_aff *value_in(isl_set *set, const Symbol *symbol) {
    return isl_pw_aff_param_on_domain_id(isl_set_copy(set), isl_id_copy(symbol->id));
}

static isl_set *fix_near_zero(isl_set *set, const Symbol *symbol) {
    int position = isl_set_find_dim_by_id(set, isl_dim_param, symbol->id);
    if (position < 0) return set;
    isl_set *natural = isl_pw_aff_nonneg_set(value_in(set, symbol));
    isl_val *value = set_is_certainly_inhabited(natural) ? isl_pw_aff_min_val(value_in(natural, symbol))
                                                         : isl_pw_aff_max_val(value_in(set, symbol));
    isl_set_free(natural);
    return isl_set_fix_val(set, isl_dim_param, (unsigned)position, value);
}

isl_set *example_pick(Solver *solver, isl_set *set) {
    isl_ctx_reset_operations(solver->isl);
    isl_set *point = isl_set_copy(set);
    for (SymbolKind kind = SYMBOL_PARAMETER; kind <= SYMBOL_DATA; kind++)
        EACH (symbol, solver->symbols)
            if ((*symbol)->kind == kind) point = fix_near_zero(point, *symbol);
    return point;
}

static const char *value_at(Solver *solver, isl_set *point, isl_pw_aff *value) {
    isl_val *number = isl_pw_aff_min_val(isl_pw_aff_intersect_params(value, isl_set_copy(point)));
    char *digits = isl_val_is_int(number) == isl_bool_true ? isl_val_to_str(number) : NULL;
    const char *text = arena_printf(solver->context->arena, "%s", digits ? digits : "...");
    free(digits);
    isl_val_free(number);
    return text;
}

const char *example_value(Instance *instance, isl_set *point, Expr *expr) {
    isl_set *where = isl_set_copy(point);
    isl_pw_aff *value = instance_value(instance, expr, &where);
    const char *text = value_at(instance->solver, where, value);
    isl_set_free(where);
    return text;
}

const char *example_indices(Instance *instance, isl_set *point, int level) {
    Text text = {.arena = instance->solver->context->arena};
    for (const Scope *loop; (loop = scope_loop(instance->site->scope, level)); level++)
        if (loop->start)
            text_printf(&text, "%s%s = %s", text.length ? ", " : "", stmt_index_name(loop->loop),
                        value_at(instance->solver, point, instance_index(instance, loop)));
    return text_string(&text);
}

const char *example_element(Instance *instance, isl_set *point) {
    const Site *site = instance->site;
    Text text = {.arena = instance->solver->context->arena};
    text_append(&text, site->var->name);
    for (int k = 0; k < site->rank; k++)
        text_printf(&text, "%s%s", k ? ", " : "[", example_value(instance, point, site->subscripts[k]));
    if (site->rank) text_append(&text, "]");
    return text_string(&text);
}

static bool site_uses(const Survey *survey, const Site *site, const Var *var) {
    for (const Scope *scope = site->scope; scope; scope = scope->outer)
        if (expr_uses(scope->start, var) || expr_uses(scope->end, var) || expr_uses(scope->condition, var)) return true;
    for (int k = 0; k < site->rank; k++)
        if (expr_uses(site->subscripts[k], var) ||
            (site->var && expr_uses(survey_expand(survey, site->var->dimensions[k].extent), var)))
            return true;
    return false;
}

static bool is_mentioned(const Solver *solver, isl_set *point, const Var *var) {
    EACH (symbol, solver->symbols)
        if ((*symbol)->kind == SYMBOL_PARAMETER && (*symbol)->expr->op != OP_VAR && expr_uses((*symbol)->expr, var))
            return false;
    EACH (symbol, solver->symbols)
        if ((*symbol)->kind == SYMBOL_PARAMETER && (*symbol)->expr->var == var)
            return isl_set_find_dim_by_id(point, isl_dim_param, (*symbol)->id) >= 0;
    return false;
}

const char *example_parameters(Instance *instance, isl_set *point) {
    const Solver *solver = instance->solver;
    Text text = {.arena = solver->context->arena};
    EACH (parameter, solver->survey->kernel->parameters)
        if (is_mentioned(solver, point, *parameter) && site_uses(solver->survey, instance->site, *parameter))
            text_printf(&text, "%s%s = %s", text.length ? ", " : "", (*parameter)->name,
                        example_value(instance, point, expr_var(solver->context, *parameter)));
    return text_string(&text);
}
