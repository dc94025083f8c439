#include "analysis/races.h"

#include "analysis/example.h"

/* A forall that is free of races only while some loop is shorter than this is taken for a mistake. */
enum { LONG_LOOP = 1 << 24 };

typedef struct {
    Instance first, second;
    const Scope *forall;
    isl_set *pairs; /* both run, in different iterations */
    isl_set *race;  /* and they touch one element */
} Meeting;

static const char *advice(const Site *a, const Site *b) {
    const Site *write = a->is_write ? a : b;
    if (a->update != OP_NONE && b->update != OP_NONE)
        return "iterations may update one element with one kind of operator only; use 'for' to run them in order";
    if (a->is_write && b->is_write)
        return "give each iteration an element of its own, reduce with an update such as '+=', or use 'for' to run "
               "them in order";
    if (write->update != OP_NONE)
        return "a reduction has no value until its forall ends; read it afterwards, use 'next' to read the old values, "
               "or use 'for' to run the iterations in order";
    if (!write->rank)
        return "declare it inside the loop, reduce with '+=' or 'x = max(x, e)', use 'next' to read the old value, or "
               "use 'for' to run the iterations in order";
    return "use 'next' to read the old values, or 'for' to run the iterations in order";
}

static void report_race(Meeting *meeting) {
    Instance *write = meeting->first.site->is_write ? &meeting->first : &meeting->second;
    Instance *other = write == &meeting->first ? &meeting->second : &meeting->first;
    Context *context = write->solver->context;
    isl_set *point = example_pick(write->solver, meeting->race);
    const char *element = example_element(write, point);
    report_error(context, write->site->location,
                 "iterations of this forall race on '%s': %s is %s when %s and %s when %s", write->site->var->name,
                 element, site_verb(write->site), example_indices(write, point, 0), site_verb(other->site),
                 example_indices(other, point, 0));
    if (other->site != write->site)
        report_note(context, other->site->location, "%s is %s here", element, site_verb(other->site));
    report_note(context, meeting->forall->loop->location, "%s", advice(write->site, other->site));
    isl_set_free(point);
}

/* Narrows `calls` to those where each loop around the site is long, if it can be. */
static isl_set *with_long_loops(Instance instance, isl_set *calls) {
    for (const Scope *scope = instance.site->scope; scope; scope = scope->outer) {
        if (!scope->start) continue;
        isl_set *longer = isl_set_copy(calls);
        isl_pw_aff *start = instance_value(&instance, scope->start, &longer);
        isl_pw_aff *length = isl_pw_aff_sub(instance_value(&instance, scope->end, &longer), start);
        if (scope->loop->step < 0) length = isl_pw_aff_neg(length);
        longer = isl_set_intersect(longer, isl_pw_aff_ge_set(length, solver_number(instance.solver, LONG_LOOP)));
        bool is_possible = set_is_certainly_inhabited(longer);
        isl_set_free(is_possible ? calls : longer);
        if (is_possible) calls = longer;
    }
    return calls;
}

static bool is_outside_forall(const Symbol *symbol, const void *forall) {
    return symbol->depth < ((const Scope *)forall)->depth;
}

/* Where data decides what happens around the forall, it must race whatever the indices around it are. */
static bool is_unavoidable(const Meeting *meeting, bool is_reached_by_data) {
    SymbolTest *is_kept = is_reached_by_data ? is_outside_forall : symbol_is_parameter;
    isl_set *calls = with_long_loops(meeting->second, with_long_loops(meeting->first, isl_set_copy(meeting->pairs)));
    calls = isl_set_subtract(solver_keep(calls, is_kept, meeting->forall),
                             solver_keep(isl_set_copy(meeting->race), is_kept, meeting->forall));
    bool is_empty = set_is_certainly_empty(calls);
    isl_set_free(calls);
    return is_empty;
}

/* As in `if x[i] > best { best = x[i]; }`: every iteration makes one access, so the other races whenever it runs. */
static bool races_whenever_reached(const Meeting *meeting) {
    const Site *a = meeting->first.site, *b = meeting->second.site;
    bool is_made_by_all = a->scope == meeting->forall || b->scope == meeting->forall;
    return is_made_by_all && isl_set_is_subset(meeting->pairs, meeting->race) == isl_bool_true;
}

/* Whether it reported a race. */
static bool judge(Meeting *meeting, bool is_reached_by_data, PreconditionList *preconditions) {
    Solver *solver = meeting->first.solver;
    bool is_exact = !meeting->first.uses_own_data && !meeting->second.uses_own_data;
    if (races_whenever_reached(meeting) || (is_exact && is_unavoidable(meeting, is_reached_by_data))) {
        report_race(meeting);
        return true;
    }
    if (!is_exact || is_reached_by_data) return false;
    const Site *site = meeting->first.site;
    const char *consequence = arena_printf(solver->context->arena, "iterations would race on %s", site->var->name);
    isl_set *bad = solver_keep(isl_set_copy(meeting->race), symbol_is_parameter, NULL);
    preconditions_add(solver, preconditions, (Precondition){bad, consequence, site->location});
    return false;
}

static bool prove_at(Solver *solver, const Site *a, const Site *b, const Scope *forall,
                     PreconditionList *preconditions) {
    int level = forall->depth - 1;
    Meeting meeting = {.first = {solver, a, .shared_depth = level, .run = forall},
                       .second = {solver, b, .is_twin = true, .shared_depth = level, .run = forall},
                       .forall = forall};
    isl_set *same = instances_meet(&meeting.first, &meeting.second);
    if (meeting.first.uses_own_data || meeting.second.uses_own_data) {
        isl_set_free(same);
        return false;
    }
    isl_set *pairs = isl_pw_aff_non_zero_set(instances_distance(&meeting.first, &meeting.second, level));
    pairs = isl_set_intersect(pairs, instance_domain(&meeting.first, forall->outer));
    pairs = isl_set_intersect(pairs, instance_domain(&meeting.second, forall->outer));
    Instance around = {solver, &(Site){.scope = forall->outer, .lanes = 1}, .shared_depth = level};
    meeting.pairs = isl_set_intersect(isl_set_intersect(pairs, instance_domain(&around, NULL)), solver_facts(solver));
    meeting.race = isl_set_intersect(same, isl_set_copy(meeting.pairs));
    bool is_reached_by_data = around.uses_own_data || around.uses_shared_data || meeting.first.uses_shared_data ||
                              meeting.second.uses_shared_data;
    bool is_reported = set_is_certainly_inhabited(meeting.race) && judge(&meeting, is_reached_by_data, preconditions);
    isl_set_free(meeting.pairs);
    isl_set_free(meeting.race);
    return is_reported;
}

static bool prove_pair(Solver *solver, const Site *a, const Site *b, PreconditionList *preconditions) {
    if (sites_reduce_together(a, b)) return false;
    for (int level = scope_common_depth(a->scope, b->scope) - 1; level >= survey_depth(solver->survey, a->var);
         level--) {
        const Scope *loop = scope_loop(a->scope, level);
        if (!loop->loop->is_forall || (level >= a->landing && !b->is_write)) continue;
        if (sites_pin_index(solver->survey, a, b, loop, loop->loop->var)) continue;
        if (prove_at(solver, a, b, loop, preconditions)) return true;
    }
    return false;
}

/* The outermost forall around the site whose iterations share its variable, or NULL. */
static const Scope *sharing_forall(const Survey *survey, const Site *site) {
    const Scope *found = NULL;
    for (const Scope *scope = site->scope; scope_depth(scope) > survey_depth(survey, site->var); scope = scope->outer)
        if (scope->loop && scope->loop->is_forall) found = scope;
    return found;
}

/* One race in each forall is enough. Reads come first, since a race with one suggests `next`. */
static void prove_forall(Solver *solver, const Site *const *sites, int count, PreconditionList *preconditions) {
    solver_restart(solver);
    for (int with_writes = 0; with_writes <= 1; with_writes++)
        for (int a = 0; a < count; a++)
            for (int b = with_writes ? a : 0; b < count && sites[a]->is_write; b++) {
                if (!solver_spend(solver)) return;
                if (sites[b]->is_write == with_writes && prove_pair(solver, sites[a], sites[b], preconditions)) return;
            }
}

void races_prove(Solver *solver, const SiteGroup *group, PreconditionList *preconditions) {
    const Site *const *sites = group->sites.items;
    for (int first = 0, end = 0; first < group->sites.count; first = end) {
        const Scope *forall = sharing_forall(solver->survey, sites[first]);
        for (end = first + 1; forall && end < group->sites.count && scope_is_within(sites[end]->scope, forall);) end++;
        if (forall) prove_forall(solver, sites + first, end - first, preconditions);
    }
}
