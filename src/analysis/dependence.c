/* Every question is a search for two accesses that meet in two iterations of some loop, which is said to carry the
 * dependence, and whose order the transformation would not keep. */
#include "analysis/dependence.h"

#include "analysis/example.h"
#include "ir/linear.h"
#include "ir/walk.h"

typedef struct Question Question;

struct Question {
    Solver solver;
    const Var *var;              /* the only one to look at, or NULL */
    int first_level, last_level; /* of the loops that may carry a dependence */
    bool trusts_foralls;
    bool counts_reductions; /* even those that may change places */
    /* Where the order of `a`, and then `b` in a later iteration of the loop at `level`, matters. NULL for always. */
    isl_set *(*where_broken)(const Question *question, Instance *a, Instance *b, int level);
    /* Whether the loop at `level` is one whose index must differ for the order to matter. */
    bool (*matters)(const Question *question, int carrier, int level);

    Stmt *const *loops;
    const int *order;
    int count, depth, lanes;
};

static const Dependence *dependence_new(Context *context, Dependence dependence) {
    return arena_copy(context->arena, &dependence, sizeof dependence);
}

static const char *describe_access(Instance *instance, isl_set *point, int level) {
    Context *context = instance->solver->context;
    const Site *site = instance->site;
    const char *indices = point ? example_indices(instance, point, level) : "";
    return arena_printf(context->arena, "'%s' is %s on line %d%s%s", site_text(context, site), site_verb(site),
                        site->location.line, *indices ? " when " : "", indices);
}

/* `where` stays the caller's, and is NULL if the solver gave up. */
static const Dependence *describe(const Question *question, Instance *a, Instance *b, isl_set *where) {
    Context *context = a->solver->context;
    if (question->counts_reductions) return dependence_new(context, (Dependence){.var = a->site->var});
    bool is_known = set_is_certainly_inhabited(where);
    isl_set *point = is_known ? example_pick(a->solver, where) : NULL;
    const char *doubt = is_known && !a->uses_own_data && !b->uses_own_data ? "" : ", which may be the same element";
    if (sites_reduce_together(a->site, b->site)) doubt = ", and float updates in a 'for' keep their order";
    const char *first = describe_access(a, point, question->first_level);
    const char *second = describe_access(b, point, question->first_level);
    isl_set_free(point);
    const char *text = arena_printf(context->arena, "%s, then %s%s", first, second, doubt);
    return dependence_new(context, (Dependence){a->site->var, a->site->location, b->site->location, text});
}

static bool commute(const Context *context, const Site *a, const Site *b) {
    if (!sites_reduce_together(a, b)) return false;
    bool is_exact = !scalar_is_float(a->var->type.scalar) || a->update == OP_MIN || a->update == OP_MAX;
    return is_exact || context->float_mode == FLOAT_FAST;
}

/* Takes `order`, which relates the two iterations. */
static const Dependence *solve(Question *question, Instance *a, Instance *b, isl_set *order) {
    isl_set *where = isl_set_intersect(order, instances_meet(a, b));
    if (!set_is_certainly_empty(where)) {
        where = isl_set_intersect(where, instance_domain(a, NULL));
        where = isl_set_intersect(where, instance_domain(b, scope_loop(b->site->scope, b->shared_depth)->outer));
        where = isl_set_intersect(where, solver_facts(&question->solver));
    }
    const Dependence *found = set_is_certainly_empty(where) ? NULL : describe(question, a, b, where);
    isl_set_free(where);
    return found;
}

static bool is_plainly_kept(const Question *question, const Site *a, const Site *b, int level, int common) {
    const Survey *survey = question->solver.survey;
    const Scope *carrier = scope_loop(a->scope, level);
    if (sites_pin_index(survey, a, b, carrier, carrier->loop->var)) return true;
    if (!question->matters) return false;
    for (int inner = level; inner < common && inner <= question->last_level; inner++)
        if (question->matters(question, level, inner) &&
            !sites_pin_index(survey, a, b, carrier, scope_loop(a->scope, inner)->loop->var))
            return false;
    return true;
}

static bool is_listed(const Question *question, const Scope *loop) {
    for (int k = 0; k < question->count; k++)
        if (question->loops[k] == loop->loop) return true;
    return false;
}

static bool is_looked_up(Expr *subscript) {
    return subscript->op == OP_CONVERT ? is_looked_up(subscript->args[0]) : subscript->op == OP_LOAD;
}

/* The usual reductions, without the solver: every iteration makes the update, to an element that is fixed or that the
 * data choose. */
static bool is_plainly_met(const Survey *survey, const Site *site, const Scope *carrier) {
    int64_t length = 0;
    if (!carrier->start) return false;
    if (linear_difference(survey->context, carrier->end, carrier->start, &length) && length / carrier->loop->step < 2)
        return false;
    for (const Scope *scope = site->scope; scope != carrier; scope = scope->outer)
        if (!scope->loop) return false;
    for (int k = 0; k < site->rank; k++)
        if (!is_looked_up(site->subscripts[k]) && !survey_is_steady(survey, site->subscripts[k], carrier)) return false;
    return true;
}

static const Dependence *carried_at(Question *question, const Site *a, const Site *b, int level, int common) {
    Solver *solver = &question->solver;
    const Scope *carrier = scope_loop(a->scope, level);
    bool is_reduction = question->counts_reductions && sites_reduce_together(a, b);
    if (carrier->loop->is_forall && question->trusts_foralls && !is_reduction) return NULL;
    if ((level >= a->landing && !b->is_write) || (level >= b->landing && !a->is_write)) return NULL;
    if (is_plainly_kept(question, a, b, level, common)) return NULL;
    Instance first = {solver, a, .shared_depth = level, .run = carrier};
    Instance second = {solver, b, .is_twin = true, .shared_depth = level, .run = carrier};
    if (question->counts_reductions && a == b && is_listed(question, carrier) &&
        is_plainly_met(solver->survey, a, carrier))
        return describe(question, &first, &second, NULL);
    isl_set *order =
        carrier->start ? isl_pw_aff_pos_set(instances_distance(&first, &second, level)) : solver_everything(solver);
    if (question->where_broken)
        order = isl_set_intersect(order, question->where_broken(question, &first, &second, level));
    return solve(question, &first, &second, order);
}

static const Dependence *too_complex(Context *context, const Site *a, const Site *b) {
    const char *text = arena_printf(context->arena, "the accesses to '%s' are too many to tell apart", a->var->name);
    return dependence_new(context, (Dependence){a->var, a->location, b->location, text});
}

static const Dependence *carried(Question *question, const Site *a, const Site *b) {
    Solver *solver = &question->solver;
    if (!solver_spend(solver)) return too_complex(solver->context, a, b);
    if (!question->counts_reductions && commute(solver->context, a, b)) return NULL;
    int common = scope_common_depth(a->scope, b->scope), declared = survey_depth(solver->survey, a->var);
    const Dependence *found = NULL;
    for (int level = question->first_level; !found && level < common && level <= question->last_level; level++)
        if (level >= declared) found = carried_at(question, a, b, level, common);
    return found;
}

typedef const Dependence *PairTest(Question *question, const Site *a, const Site *b);

/* Each pair with a write, both ways round, without going through the pairs of reads. */
static const Dependence *search_group(Question *question, const SiteGroup *group, PairTest *test) {
    EACH (a, group->sites) {
        if (!(*a)->is_write) continue;
        EACH (b, group->sites) {
            const Dependence *found = test(question, *a, *b);
            if (!found && !(*b)->is_write) found = test(question, *b, *a);
            if (found) return found;
        }
    }
    return NULL;
}

static const Dependence *search(Question *question, const Survey *survey, PairTest *test) {
    question->solver = solver_new(survey);
    const Dependence *found = NULL;
    EACH (group, survey->groups) {
        if (found || !(*group)->is_written || (question->var && question->var != (*group)->var)) continue;
        if (survey_depth(survey, (*group)->var) <= question->last_level) found = search_group(question, *group, test);
    }
    solver_free(&question->solver);
    return found;
}

/* Looks at what is inside `within`, for dependences that the loops from `outer` to `inner` carry. */
static const Dependence *ask(Context *context, const Kernel *kernel, Question question, const Stmt *outer,
                             const Stmt *inner, const Stmt *within) {
    const Survey *survey = survey_new(context, kernel, within, NULL);
    question.first_level = survey_scope(survey, outer)->depth - 1;
    question.last_level = survey_scope(survey, inner)->depth - 1;
    return search(&question, survey, carried);
}

static isl_set *where_listed_differ(const Question *question, Instance *a, Instance *b, int level) {
    isl_set *same = solver_everything(a->solver);
    for (int inner = level; inner < scope_common_depth(a->site->scope, b->site->scope); inner++)
        if (is_listed(question, scope_loop(a->site->scope, inner)))
            same = isl_set_intersect(same, isl_pw_aff_zero_set(instances_distance(a, b, inner)));
    return isl_set_complement(same);
}

bool dependence_in_loops(Context *context, const Kernel *kernel, Stmt *const *loops, int count, const Var *var) {
    if (!block_writes(loops[0]->body, var)) return false;
    Question question = {.var = var, .trusts_foralls = true, .counts_reductions = true, .loops = loops, .count = count};
    if (count > 1) question.where_broken = where_listed_differ;
    return ask(context, kernel, question, loops[0], loops[count - 1], loops[0]) != NULL;
}

bool dependence_in_loop(Context *context, const Kernel *kernel, const Stmt *loop, const Var *var) {
    return dependence_in_loops(context, kernel, &(Stmt *){(Stmt *)loop}, 1, var);
}

static const Dependence *jump_in(Context *context, const Stmt *loop, StmtKind kind) {
    if (!block_jumps(loop->body, kind)) return NULL;
    const char *text = arena_printf(context->arena, "the loop over '%s' on line %d has a '%s'", loop->var->name,
                                    loop->location.line, kind == STMT_BREAK ? "break" : "continue");
    return dependence_new(context, (Dependence){NULL, loop->location, loop->location, text});
}

const Dependence *dependence_against_forall(Context *context, const Kernel *kernel, const Stmt *loop) {
    const Dependence *jump = jump_in(context, loop, STMT_BREAK);
    return jump ? jump : ask(context, kernel, (Question){0}, loop, loop, loop);
}

static isl_set *where_near(const Question *question, Instance *a, Instance *b, int level) {
    int64_t step = scope_loop(a->site->scope, level)->loop->step;
    isl_pw_aff *reach = isl_pw_aff_mul(solver_number(a->solver, step < 0 ? -question->lanes : question->lanes),
                                       solver_number(a->solver, step));
    return isl_pw_aff_lt_set(instances_distance(a, b, level), reach);
}

const Dependence *dependence_against_lanes(Context *context, const Kernel *kernel, const Stmt *loop, int lanes) {
    if (loop->is_forall) return NULL;
    const Dependence *jump = jump_in(context, loop, STMT_BREAK);
    return jump ? jump : ask(context, kernel, (Question){.where_broken = where_near, .lanes = lanes}, loop, loop, loop);
}

static int level_at(const Question *question, int depth) {
    return question->first_level + (question->order ? question->order[depth] : depth);
}

/* Where the first index to differ in the new order runs backwards. */
static isl_set *where_reversed(const Question *question, Instance *a, Instance *b, int level) {
    isl_set *equal = solver_everything(a->solver), *reversed = isl_set_complement(solver_everything(a->solver));
    for (int depth = 0; depth < question->count; depth++) {
        int moved = level_at(question, depth);
        if (moved == level && question->order) break;
        if (moved <= level) continue;
        isl_pw_aff *distance = instances_distance(a, b, moved);
        isl_set *backwards = isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(distance)));
        reversed = isl_set_union(reversed, isl_set_intersect(backwards, isl_set_copy(equal)));
        if (question->order) equal = isl_set_intersect(equal, isl_pw_aff_zero_set(isl_pw_aff_copy(distance)));
        isl_pw_aff_free(distance);
    }
    isl_set_free(equal);
    return reversed;
}

static bool is_hoisted(const Question *question, int carrier, int level) {
    if (level == carrier || !question->order) return level != carrier;
    int depth = 0;
    while (level_at(question, depth) != carrier && level_at(question, depth) != level) depth++;
    return level_at(question, depth) == level;
}

const Dependence *dependence_against_order(Context *context, const Kernel *kernel, Stmt *const *band, const int *order,
                                           int count) {
    bool has_for = false;
    for (int k = 0; k < count; k++) {
        const Dependence *jump = jump_in(context, band[k], STMT_BREAK);
        if (jump) return jump;
        if (!band[k]->is_forall && k < count - 1) has_for = true;
    }
    if (!has_for) return NULL;
    Question question = {
        .trusts_foralls = true, .where_broken = where_reversed, .matters = is_hoisted, .order = order, .count = count};
    return ask(context, kernel, question, band[0], band[count - 1], band[count - 1]);
}

static isl_set *where_carried_anew(const Question *question, Instance *a, Instance *b, int level) {
    (void)level;
    isl_set *where = isl_pw_aff_non_zero_set(instances_distance(a, b, level_at(question, question->depth)));
    for (int depth = 0; depth < question->depth; depth++)
        where = isl_set_intersect(where, isl_pw_aff_zero_set(instances_distance(a, b, level_at(question, depth))));
    return where;
}

static bool is_asked_loop(const Question *question, int carrier, int level) {
    for (int depth = 0; depth < question->depth; depth++)
        if (level_at(question, depth) == carrier) return false;
    return level == level_at(question, question->depth);
}

const Dependence *dependence_against_forall_at(Context *context, const Kernel *kernel, Stmt *const *band,
                                               const int *order, int count, int depth) {
    Question question = {.trusts_foralls = true,
                         .where_broken = where_carried_anew,
                         .matters = is_asked_loop,
                         .order = order,
                         .count = count,
                         .depth = depth};
    return ask(context, kernel, question, band[0], band[count - 1], band[count - 1]);
}

static const Dependence *across_fusion(Question *question, const Site *a, const Site *b, bool as_forall) {
    Solver *solver = &question->solver;
    int level = question->first_level;
    if (scope_loop(a->scope, level)->loop != question->loops[0]) return NULL;
    if (scope_loop(b->scope, level)->loop != question->loops[1]) return NULL;
    if (!solver_spend(solver)) return too_complex(solver->context, a, b);
    bool lands_late = a->landing <= level || (b->landing <= level && a->is_write);
    if (!lands_late && (b->landing <= level || commute(solver->context, a, b))) return NULL;
    Instance first = {solver, a, .shared_depth = level}, second = {solver, b, .is_twin = true, .shared_depth = level};
    if (lands_late) return describe(question, &first, &second, NULL);
    isl_pw_aff *distance = isl_pw_aff_neg(instances_distance(&first, &second, level));
    return solve(question, &first, &second,
                 as_forall ? isl_pw_aff_non_zero_set(distance) : isl_pw_aff_pos_set(distance));
}

static const Dependence *across_forall(Question *question, const Site *a, const Site *b) {
    return across_fusion(question, a, b, true);
}

static const Dependence *across_for(Question *question, const Site *a, const Site *b) {
    return across_fusion(question, a, b, false);
}

const Dependence *dependence_against_fusion(Context *context, const Kernel *kernel, const Stmt *first,
                                            const Stmt *second, bool as_forall) {
    Stmt *loops[] = {(Stmt *)first, (Stmt *)second};
    const Dependence *found = jump_in(context, first, STMT_CONTINUE);
    for (int k = 0; k < 2 && !found; k++)
        found = as_forall && !loops[k]->is_forall ? dependence_against_forall(context, kernel, loops[k])
                                                  : jump_in(context, loops[k], STMT_BREAK);
    if (found) return found;
    const Survey *survey = survey_new(context, kernel, first, second);
    int level = survey_scope(survey, first)->depth - 1;
    Question question = {.first_level = level, .last_level = level, .loops = loops, .count = 2};
    return search(&question, survey, as_forall ? across_forall : across_for);
}
