/* Gives each loop in the body of a forall a copy of that forall to itself, so that the two can change places.
 * A variable that passes from one copy to the next becomes an array.
 *
 *     forall j in jo..jo + 64 { var sum = 0;  for k in 0..p { sum += e; }  y[j] = sum; }
 *
 *     var sum: f32[64];
 *     forall j_before in jo..jo + 64 { sum[j - jo] = 0; }
 *     forall j in jo..jo + 64 { for k in 0..p { sum[j - jo] += e; } }
 *     forall j_after in jo..jo + 64 { y[j] = sum[j - jo]; }
 */
#include "schedule/cpu.h"

#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

enum { MOST_TRIPS = 1 << 16 };

typedef struct {
    Context *context;
    Stmt *loop;
    Expr *trips;
    Map expanded;   /* a variable to its array */
    Map recomputed; /* the lets that go where they are used */
    Block arrays;   /* their declarations */
} Distribution;

typedef LIST(Block) Parts;

static Parts cut(Context *context, Block body) {
    Parts parts = {0};
    bool is_open = false;
    EACH (stmt, body) {
        bool is_loop = (*stmt)->kind == STMT_LOOP;
        if (is_loop || !is_open) PUSH(context->arena, parts, (Block){0});
        block_add(context, &LAST(parts), *stmt);
        is_open = !is_loop;
    }
    return parts;
}

static bool crosses(Parts parts, int from, const Var *var) {
    for (int i = from + 1; i < parts.count; i++)
        if (block_uses(parts.items[i], var)) return true;
    return false;
}

static Expr *use_array(Context *context, Expr *expr, void *data) {
    const Distribution *distribution = data;
    Var *array = expr->var ? map_get(&distribution->expanded, expr->var) : NULL;
    if (!array) return expr;
    Expr *subscripts[MAX_RANK] = {
        linear_tidy(context, expr_sub(context, expr_var(context, distribution->loop->var), distribution->loop->start))};
    for (int d = 0; d < expr->count; d++) subscripts[d + 1] = expr->args[d];
    return expr_load(context, array, subscripts, expr->mask);
}

static void expand(Distribution *distribution, Stmt *declaration, Block *out) {
    Context *context = distribution->context;
    Var *var = declaration->var, *array = var_stacked(context, var, "", distribution->trips);
    map_put(context->arena, &distribution->expanded, var, array);
    block_add(context, &distribution->arrays, stmt_declare(context, array, NULL));
    if (declaration->value) block_add(context, out, stmt_assign(context, expr_var(context, var), declaration->value));
}

/* Whether a let may simply be put where it is used. */
static bool is_recomputed(const Stmt *loop, const Stmt *stmt) {
    return stmt->var->kind == VAR_LET && expr_size(stmt->value) <= 8 && !block_affects(loop->body, stmt->value);
}

static bool can_distribute(Scheduler *scheduler, Stmt *loop, Parts parts, int64_t trips) {
    const char *reason = loop_why_ordered(scheduler, loop);
    if (reason) return schedule_refuse(scheduler, "'%s' cannot be distributed: %s", loop->label, reason);
    if (parts.count < 2)
        return schedule_refuse(scheduler, "the body of '%s' has no loop beside other statements", loop->label);
    if (block_jumps(loop->body, STMT_CONTINUE) || expr_may_fault(loop->start) || expr_may_fault(loop->end))
        return schedule_refuse(scheduler,
                               "'%s' cannot be distributed: it has a 'continue', or bounds that are read from an array",
                               loop->label);
    for (int i = 0; i < parts.count; i++)
        EACH (item, parts.items[i]) {
            Stmt *stmt = *item;
            if (stmt->kind != STMT_DECLARE || !crosses(parts, i, stmt->var) || is_recomputed(loop, stmt)) continue;
            int64_t count;
            bool is_fixed = expr_is_integer(var_element_count(scheduler->context, stmt->var), &count) &&
                            count <= MOST_TRIPS && stmt->var->rank < MAX_RANK;
            for (int d = 0; d < stmt->var->rank; d++) is_fixed &= expr_is_integer(stmt->var->dimensions[d].lower, NULL);
            if (trips > MOST_TRIPS || loop->step != 1 || !is_fixed || stmt->var->type.lanes > 1)
                return schedule_refuse(scheduler,
                                       "'%s' would have to be kept for every iteration of '%s'; split that loop first",
                                       stmt->var->name, loop->label);
        }
    return loop_is_free(scheduler, loop);
}

static Block without_crossing(Distribution *distribution, Parts parts, int at) {
    Context *context = distribution->context;
    Block out = {0};
    EACH (item, parts.items[at]) {
        Stmt *stmt = *item;
        if (stmt->kind != STMT_DECLARE || !crosses(parts, at, stmt->var))
            block_add(context, &out, stmt);
        else if (map_get(&distribution->recomputed, stmt))
            block_substitute(context, distribution->loop->body, stmt->var, stmt->value);
        else
            expand(distribution, stmt, &out);
    }
    return out;
}

static int loop_depth(Block block) {
    int deepest = 0;
    EACH (stmt, block) {
        int depth = ((*stmt)->kind == STMT_LOOP) + loop_depth((*stmt)->body);
        if (depth > deepest) deepest = depth;
    }
    return deepest;
}

/* The copy with the deepest nest keeps the label. */
bool directive_distribute(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    Parts parts = cut(context, loop->body);
    int64_t trips = facts_most_trips(schedule_facts(scheduler), loop);
    if (!can_distribute(scheduler, loop, parts, trips)) return false;
    Distribution distribution = {context, loop, expr_index(context, trips), .arrays = {0}};
    EACH (stmt, loop->body)
        if ((*stmt)->kind == STMT_DECLARE && is_recomputed(loop, *stmt))
            map_put(context->arena, &distribution.recomputed, *stmt, *stmt);
    int kept = 0;
    for (int i = 0; i < parts.count; i++) {
        parts.items[i] = without_crossing(&distribution, parts, i);
        if (loop_depth(parts.items[i]) > loop_depth(parts.items[kept])) kept = i;
    }
    Block loops = {0};
    for (int i = 0; i < parts.count; i++) {
        block_rewrite_exprs(context, parts.items[i], use_array, &distribution);
        loop->body = parts.items[i];
        if (i == kept) block_add(context, &loops, loop);
        if (i == kept || !loop->body.count) continue;
        block_add(context, &loops, stmt_copy(context, loop, NULL));
        schedule_set_label(scheduler, LAST(loops),
                           schedule_free_label(scheduler, loop->label, i < kept ? "_before" : "_after"));
    }
    loop->body = parts.items[kept];
    block_add_all(context, &distribution.arrays, loops);
    schedule_replace(scheduler, loop, distribution.arrays);
    return true;
}
