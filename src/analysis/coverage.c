#include "analysis/coverage.h"

#include "analysis/solver.h"
#include "ir/linear.h"

static bool is_plain_write(const Site *site) {
    return site->is_write && site->update == OP_NONE;
}

/* Whether it lands at once, which `next` does not. */
static bool may_cover(const Site *site) {
    return is_plain_write(site) && site->landing > scope_depth(site->scope);
}

static bool is_guarded(const Site *site) {
    for (const Scope *scope = site->scope; scope; scope = scope->outer)
        if (!scope->loop) return true;
    return false;
}

static const Scope *common_scope(const Scope *a, const Scope *b) {
    while (!scope_is_within(b, a)) a = a->outer;
    return a;
}

static bool spans(const Survey *survey, const Scope *loop, const Site *write, int k) {
    Context *context = survey->context;
    const Dimension *dimension = &write->var->dimensions[k];
    Expr *subscript = write->subscripts[k], *lower = survey_expand(survey, dimension->lower);
    Expr *end = expr_add(context, lower, survey_expand(survey, dimension->extent));
    int64_t early = 0, late = 0;
    return subscript->op == OP_VAR && subscript->var == loop->loop->var && loop->loop->step == 1 &&
           linear_difference(context, loop->start, lower, &early) && early <= 0 &&
           linear_difference(context, loop->end, end, &late) && late >= 0;
}

/* The set of dimensions that the loops of `write`, within `known`, run right across, one loop to each. 0 if anything
 * else decides whether it runs. */
static unsigned spanned_dimensions(const Survey *survey, const Site *write, const Scope *known) {
    unsigned spanned = 0;
    for (const Scope *scope = write->scope; scope != known; scope = scope->outer) {
        if (!scope->start || scope->may_stop) return 0;
        int k = 0;
        while (k < write->rank && !spans(survey, scope, write, k)) k++;
        if (k == write->rank) return 0;
        spanned |= 1U << k;
    }
    return spanned;
}

/* The usual case, without the solver: earlier nests fill the whole array, or each of a few planes of it in turn. */
static bool is_plainly_full(const Survey *survey, const SiteGroup *group, int before) {
    const Site *read = group->sites.items[before];
    unsigned all = (1U << read->rank) - 1;
    int64_t planes = 0;
    for (int k = 0; k < before && read->rank; k++) {
        const Site *write = group->sites.items[k];
        if (!may_cover(write)) continue;
        unsigned spanned = spanned_dimensions(survey, write, common_scope(write->scope, read->scope));
        if (spanned == all) return true;
        if (spanned && spanned == all - 1 && expr_is_number(write->subscripts[0], planes)) planes++;
    }
    const Dimension *first = group->var->dimensions;
    return planes && expr_is_number(first->lower, 0) && expr_is_number(first->extent, planes);
}

static bool is_of_read(const Symbol *symbol, const void *data) {
    (void)data;
    return !symbol->is_twin;
}

/* Takes from `unwritten` the executions of the read whose element `write` has written: in an earlier iteration of the
 * loop at `level`, or, if there is no such loop around both, earlier in the same one. */
static isl_set *without_written(isl_set *unwritten, Instance *read, const Site *write, int level, int common) {
    Instance writer = {read->solver, write, .is_twin = true, .shared_depth = level};
    const Scope *loop = level < common ? scope_loop(write->scope, level) : NULL;
    if (loop && (!loop->start || loop->loop->is_forall)) return unwritten;
    isl_set *written = instance_domain(&writer, loop ? loop->outer : common_scope(write->scope, read->site->scope));
    if (loop) written = isl_set_intersect(written, isl_pw_aff_pos_set(instances_distance(&writer, read, level)));
    written = isl_set_intersect(written, instances_meet(&writer, read));
    /* A condition that is unknown counts as shared data, though it may be false. */
    bool is_certain = !writer.uses_own_data;
    for (const Scope *scope = write->scope; !scope_is_within(read->site->scope, scope); scope = scope->outer)
        if (!scope->loop && !scope->condition) is_certain = false;
    if (is_certain) return isl_set_subtract(unwritten, solver_keep(written, is_of_read, NULL));
    isl_set_free(written);
    return unwritten;
}

static bool is_covered(Solver *solver, const SiteGroup *group, int position) {
    const Site *site = group->sites.items[position];
    Instance read = {solver, site, .shared_depth = 0};
    isl_set *unwritten = isl_set_intersect(instance_domain(&read, NULL), solver_facts(solver));
    for (int k = 0; k < site->rank; k++) isl_pw_aff_free(instance_value(&read, site->subscripts[k], &unwritten));
    int declared = survey_depth(solver->survey, group->var);
    for (int k = 0; k < group->sites.count && set_is_certainly_inhabited(unwritten) && solver_spend(solver); k++) {
        const Site *write = group->sites.items[k];
        if (!may_cover(write)) continue;
        int common = scope_common_depth(write->scope, site->scope);
        for (int level = k < position ? common : common - 1; level >= declared; level--)
            unwritten = without_written(unwritten, &read, write, level, common);
    }
    bool is_empty = set_is_certainly_empty(unwritten);
    isl_set_free(unwritten);
    return is_empty;
}

bool coverage_writes_before_reads(Context *context, const Kernel *kernel, const Var *array) {
    const Survey *survey = survey_new(context, kernel, NULL, NULL);
    const SiteGroup *group = survey_group(survey, array);
    if (!group) return true;
    if (!may_cover(group->sites.items[0]) && !is_guarded(group->sites.items[0])) return false;
    Solver solver = solver_new(survey);
    bool is_written = true;
    for (int k = 0; k < group->sites.count && is_written; k++)
        if (!is_plain_write(group->sites.items[k]))
            is_written = is_plainly_full(survey, group, k) || is_covered(&solver, group, k);
    solver_free(&solver);
    return is_written;
}
