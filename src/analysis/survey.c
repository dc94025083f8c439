#include "analysis/survey.h"

#include "ir/dump.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <limits.h>
#include <string.h>

/* A chain of lets could otherwise double in size at each step. */
enum { MAX_LET_NODES = 64 };

typedef struct {
    Survey *survey;
    Arena *arena;
    const Stmt *first, *second;
} Walk;

/* The variables that a block assigns, found when first needed. */
typedef struct {
    Arena *arena;
    Block block;
    bool is_known;
    Map vars;
} Assigned;

int scope_depth(const Scope *scope) {
    return scope ? scope->depth : 0;
}

const Scope *scope_loop(const Scope *scope, int level) {
    while (scope && !(scope->loop && scope->depth == level + 1)) scope = scope->outer;
    return scope;
}

bool scope_is_within(const Scope *scope, const Scope *outer) {
    while (scope && scope != outer) scope = scope->outer;
    return scope == outer;
}

int scope_common_depth(const Scope *a, const Scope *b) {
    int depth = 0;
    while (scope_loop(a, depth) && scope_loop(a, depth) == scope_loop(b, depth)) depth++;
    return depth;
}

const SiteGroup *survey_group(const Survey *survey, const Var *var) {
    return map_get(&survey->group_of, var);
}

const Scope *survey_scope(const Survey *survey, const Stmt *loop) {
    const Scope *scope = map_get(&survey->scopes, loop);
    if (!scope) BUG("the loop on line %d is not in its kernel", loop->location.line);
    return scope;
}

int survey_depth(const Survey *survey, const Var *var) {
    return scope_depth(map_get(&survey->depths, var));
}

Expr *survey_expand(const Survey *survey, Expr *expr) {
    return survey->lets.count ? expr_substitute_all(survey->context, expr, &survey->lets) : expr;
}

typedef struct {
    const Survey *survey;
    const Scope *scope;
} Steadiness;

static bool varies(Expr *expr, void *data) {
    const Steadiness *asked = data;
    if (expr->op != OP_VAR && expr->op != OP_LOAD) return false;
    if (survey_depth(asked->survey, expr->var) >= asked->scope->depth) return true;
    return var_is_writable(expr->var) && block_writes(asked->scope->loop->body, expr->var);
}

bool survey_is_steady(const Survey *survey, Expr *expr, const Scope *scope) {
    return !expr_visit(expr, varies, &(Steadiness){survey, scope});
}

static const Scope *guard(Walk *walk, const Scope *outer, Expr *condition, bool holds) {
    Scope *scope = NEW(walk->arena, Scope);
    *scope = (Scope){.outer = outer, .holds = holds, .depth = scope_depth(outer)};
    if (condition) scope->condition = survey_expand(walk->survey, condition);
    return scope;
}

static SiteGroup *group_for(Walk *walk, const Var *var) {
    Survey *survey = walk->survey;
    const void *key = var ? (const void *)var : survey;
    SiteGroup *group = map_get(&survey->group_of, key);
    if (group) return group;
    group = NEW(walk->arena, SiteGroup);
    group->var = var;
    map_put(walk->arena, &survey->group_of, key, group);
    PUSH(walk->arena, survey->groups, group);
    return group;
}

static Site *add_site(Walk *walk, const Scope *scope, const Stmt *stmt, Expr *place) {
    bool is_lane = place->op == OP_EXTRACT || place->op == OP_INSERT;
    Site *site = NEW(walk->arena, Site);
    site->var = is_lane ? NULL : place->var;
    site->place = place;
    site->location = place->location.source ? place->location : stmt->location;
    site->scope = place->mask ? guard(walk, scope, place->mask, true) : scope;
    site->rank = is_lane ? 1 : place->count;
    site->lanes = place->op == OP_LOAD ? place->type.lanes : 1;
    site->landing = INT_MAX;
    for (int k = 0; k < site->rank; k++) site->subscripts[k] = survey_expand(walk->survey, place->args[k + is_lane]);
    SiteGroup *group = group_for(walk, site->var);
    PUSH(walk->arena, group->sites, site);
    return site;
}

static void add_reads(Walk *walk, const Scope *scope, const Stmt *stmt, Expr *expr);

static void add_operand_reads(Walk *walk, const Scope *scope, const Stmt *stmt, Expr *expr) {
    bool is_lazy = expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE || expr->op == OP_CHOOSE;
    for (int k = 0; k < expr->count; k++) {
        bool holds = k == 1 && expr->op != OP_OR_ELSE;
        add_reads(walk, is_lazy && k > 0 ? guard(walk, scope, expr->args[0], holds) : scope, stmt, expr->args[k]);
    }
    add_reads(walk, scope, stmt, expr->mask);
}

static void add_reads(Walk *walk, const Scope *scope, const Stmt *stmt, Expr *expr) {
    if (!expr || expr->op == OP_PREFETCH) return;
    add_operand_reads(walk, scope, stmt, expr);
    bool is_variable = expr->op == OP_VAR && var_is_writable(expr->var);
    if (is_variable || expr->op == OP_LOAD || expr->op == OP_EXTRACT || expr->op == OP_INSERT)
        add_site(walk, scope, stmt, expr);
}

static int landing_level(const Scope *scope) {
    while (scope && !(scope->loop && scope->loop->is_forall && !scope->loop->is_joined)) scope = scope->outer;
    return scope ? scope->depth - 1 : 0;
}

static void add_write(Walk *walk, const Scope *scope, const Stmt *stmt) {
    add_operand_reads(walk, scope, stmt, stmt->target);
    Site *site = add_site(walk, scope, stmt, stmt->target);
    site->is_write = true;
    site->update = stmt->update;
    if (stmt->is_next) site->landing = landing_level(scope);
    group_for(walk, site->var)->is_written = true;
}

static void add_own_sites(Walk *walk, const Scope *scope, const Stmt *stmt) {
    add_reads(walk, scope, stmt, stmt->start);
    add_reads(walk, scope, stmt, stmt->end);
    if (stmt->kind != STMT_WHILE) add_reads(walk, scope, stmt, stmt->value);
    if (stmt->kind == STMT_ASSIGN) add_write(walk, scope, stmt);
}

static bool note_assignment(Stmt *stmt, void *data) {
    Assigned *assigned = data;
    if (stmt->kind == STMT_ASSIGN) map_put(assigned->arena, &assigned->vars, stmt->target->var, stmt);
    return false;
}

static bool is_assigned(Expr *expr, void *data) {
    Assigned *assigned = data;
    if (!expr->var || !var_is_writable(expr->var)) return false;
    if (!assigned->is_known) block_visit(assigned->block, note_assignment, assigned);
    assigned->is_known = true;
    return map_get(&assigned->vars, expr->var) != NULL;
}

static bool is_past_limit(Expr *expr, void *count) {
    (void)expr;
    return ++*(int *)count > MAX_LET_NODES;
}

static void declare(Walk *walk, const Scope *scope, const Stmt *stmt, Assigned *assigned) {
    const Var *var = stmt->var;
    map_put(walk->arena, &walk->survey->depths, var, scope);
    if (var->kind != VAR_LET || !stmt->value || scalar_is_float(var->type.scalar)) return;
    if (expr_visit(stmt->value, is_assigned, assigned)) return;
    Expr *value = survey_expand(walk->survey, stmt->value);
    if (!expr_visit(value, is_past_limit, &(int){0})) map_put(walk->arena, &walk->survey->lets, var, value);
}

static const Scope *enter_loop(Walk *walk, const Scope *outer, const Stmt *loop) {
    Survey *survey = walk->survey;
    Scope *scope = NEW(walk->arena, Scope);
    *scope = (Scope){.outer = outer, .loop = loop, .depth = scope_depth(outer) + 1};
    scope->may_stop = loop->kind == STMT_WHILE || block_jumps(loop->body, STMT_BREAK);
    map_put(walk->arena, &survey->scopes, loop, scope);
    if (loop->kind == STMT_WHILE) return scope;
    scope->start = survey_expand(survey, loop->start);
    scope->end = survey_expand(survey, loop->end);
    map_put(walk->arena, &survey->depths, loop->var, scope);
    return scope;
}

static bool jumps(Block block) {
    return block_jumps(block, STMT_BREAK) || block_jumps(block, STMT_CONTINUE);
}

static bool ends_in_jump(Block block) {
    return block.count && (LAST(block)->kind == STMT_BREAK || LAST(block)->kind == STMT_CONTINUE);
}

/* What follows `if c { continue; }` runs only if c is false. */
static const Scope *scope_after(Walk *walk, const Scope *scope, Stmt *stmt) {
    if (!scope_depth(scope) || !jumps((Block){.items = &stmt, .count = 1})) return scope;
    bool is_plain = stmt->kind == STMT_IF && ends_in_jump(stmt->body) && !jumps(stmt->otherwise);
    return guard(walk, scope, is_plain ? stmt->value : NULL, false);
}

static bool is_asked(Stmt *stmt, void *data) {
    const Walk *walk = data;
    return stmt == walk->first || stmt == walk->second;
}

static void walk_block(Walk *walk, const Scope *scope, Block block, bool is_inside);

static void walk_stmt(Walk *walk, const Scope *scope, Stmt *stmt, bool is_inside) {
    if (is_inside) add_own_sites(walk, scope, stmt);
    is_inside = is_inside || is_asked(stmt, walk);
    if (!is_inside && !stmt_visit(stmt, is_asked, walk)) return;
    if (stmt->kind == STMT_IF) {
        walk_block(walk, guard(walk, scope, stmt->value, true), stmt->body, is_inside);
        if (stmt->otherwise.count) walk_block(walk, guard(walk, scope, stmt->value, false), stmt->otherwise, is_inside);
        return;
    }
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) scope = enter_loop(walk, scope, stmt);
    if (stmt->kind == STMT_WHILE && is_inside) add_reads(walk, scope, stmt, stmt->value);
    if (stmt->kind == STMT_WHILE) scope = guard(walk, scope, stmt->value, true);
    walk_block(walk, scope, stmt->body, is_inside);
}

static void walk_block(Walk *walk, const Scope *scope, Block block, bool is_inside) {
    Assigned assigned = {.arena = walk->arena, .block = block};
    EACH (stmt, block) {
        walk_stmt(walk, scope, *stmt, is_inside);
        if ((*stmt)->kind == STMT_DECLARE) declare(walk, scope, *stmt, &assigned);
        scope = scope_after(walk, scope, *stmt);
    }
}

Survey *survey_new(Context *context, const Kernel *kernel, const Stmt *first, const Stmt *second) {
    Survey *survey = NEW(context->arena, Survey);
    survey->context = context;
    survey->kernel = kernel;
    Walk walk = {survey, context->arena, first, second};
    bool is_whole = !first && !second;
    walk_block(&walk, NULL, kernel->body, is_whole);
    if (is_whole) add_reads(&walk, NULL, &(Stmt){.location = kernel->location}, kernel->result);
    return survey;
}

bool sites_reduce_together(const Site *a, const Site *b) {
    Op first = a->update == OP_SUB ? OP_ADD : a->update, second = b->update == OP_SUB ? OP_ADD : b->update;
    return first != OP_NONE && first == second;
}

static bool subscripts_pin_index(const Survey *survey, Expr *a, Expr *b, const Scope *scope, const Var *index) {
    int64_t difference = 0;
    if (a->op == OP_BROADCAST) a = a->args[0];
    if (b->op == OP_BROADCAST) b = b->args[0];
    if (a->type.lanes > 1 || b->type.lanes > 1 || !linear_difference(survey->context, a, b, &difference)) return false;
    Linear sum = linear_of(survey->context, a);
    bool has_index = false;
    EACH (term, sum.terms) {
        if (term->atom->op == OP_VAR && term->atom->var == index)
            has_index = true;
        else if (!survey_is_steady(survey, term->atom, scope))
            return false;
    }
    return has_index == (difference == 0);
}

bool sites_pin_index(const Survey *survey, const Site *a, const Site *b, const Scope *scope, const Var *index) {
    for (int k = 0; k < a->rank; k++)
        if (subscripts_pin_index(survey, a->subscripts[k], b->subscripts[k], scope, index)) return true;
    return false;
}

const char *site_text(Context *context, const Site *site) {
    Location at = site->place->location;
    const char *text = at.source ? arena_strndup(context->arena, at.source->text + at.offset, (size_t)at.length) : "";
    bool is_element = *text && text[at.length - 1] == ']' && !strpbrk(text, "\r\n");
    return is_element ? text : dump_expr(context, site->place);
}

const char *site_verb(const Site *site) {
    return !site->is_write ? "read" : site->update == OP_NONE ? "written" : "updated";
}
