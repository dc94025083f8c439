/* Runs the iterations near the ends of a forall apart, so that the rest need no wrap-around, clamp or boundary test.
 *
 *     forall i in 0..n { y[i] = x[mod(i + 1, n)] + (i > 0 ? x[i - 1] : 0); }
 *
 *     let low = min(1, n);  let high = max(n - 1, low);
 *     forall i_edge in 0..n - (high - low) { let i = i_edge < low ? i_edge : i_edge + (high - low);  ... as before }
 *     forall i in low..high { y[i] = x[i + 1] + x[i - 1]; }
 */
#include "schedule/cpu.h"

#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <stdlib.h>

enum { NEAR = 64 };

typedef struct {
    Context *context;
    Facts *facts;
    Stmt *loop;
    Block body;
    Expr *first, *end; /* of all that the index covers, should the loop be one tile of it */
    ExprList lows, highs;
} Peeler;

/* Where `difference >= 0` starts or stops to hold, whatever the loops inside do. NULL if there is no such index. */
static Expr *threshold(const Peeler *peeler, Expr *difference, bool *holds_above) {
    Context *context = peeler->context;
    Expr *least = facts_extreme(peeler->facts, difference, peeler->body, false),
         *index = expr_var(context, peeler->loop->var);
    Expr *slope = least ? linear_slope(context, least, index->var) : NULL;
    if (!slope || expr_may_fault(least) || !(expr_is_number(slope, 1) || expr_is_number(slope, -1))) return NULL;
    *holds_above = expr_is_number(slope, 1);
    return linear_tidy(context, *holds_above ? expr_sub(context, index, least)
                                             : expr_plus(context, expr_add(context, least, index), 1));
}

/* Whether two places differ by a constant, or by what may be a radius: a parameter that neither end is made of. */
static bool is_near(const Peeler *peeler, Expr *place, Expr *end) {
    Linear gap = linear_of(peeler->context, expr_sub(peeler->context, place, end));
    EACH (term, gap.terms) {
        const Var *var = term->atom->var;
        if (term->atom->op == OP_CONVERT) var = term->atom->args[0]->var;
        if (!var || var->kind == VAR_INDEX || expr_uses(peeler->first, var) || expr_uses(peeler->end, var) ||
            !block_has_loops(peeler->body))
            return false;
    }
    return llabs(gap.constant) <= NEAR;
}

static bool holds_inside(const Peeler *peeler, Expr *difference) {
    bool holds_above;
    Expr *place = threshold(peeler, difference, &holds_above);
    if (!place || !is_near(peeler, place, holds_above ? peeler->first : peeler->end)) return false;
    int64_t before, after;
    if (!linear_difference(peeler->context, place, peeler->first, &before) ||
        !linear_difference(peeler->context, peeler->end, place, &after))
        return true;
    return holds_above ? 4 * before <= after : 4 * after <= before;
}

static void require(Peeler *peeler, Expr *difference) {
    bool holds_above;
    Expr *place = threshold(peeler, difference, &holds_above);
    ExprList *bounds = holds_above ? &peeler->lows : &peeler->highs;
    EACH (bound, *bounds) {
        int64_t gap;
        if (!linear_difference(peeler->context, place, *bound, &gap)) continue;
        if ((gap > 0) == holds_above) *bound = place;
        return;
    }
    PUSH(peeler->context->arena, *bounds, place);
}

/* Whether a - b >= margin away from the ends. If so, the interior is narrowed to where it is. */
static bool exceeds(Peeler *peeler, Expr *a, Expr *b, int margin) {
    Expr *difference = expr_plus(peeler->context, expr_sub(peeler->context, a, b), -margin);
    if (!holds_inside(peeler, difference)) return false;
    require(peeler, difference);
    return true;
}

static Expr *decide_comparison(Peeler *peeler, Expr *expr) {
    Op op = expr->op;
    if (exceeds(peeler, expr->args[0], expr->args[1], op != OP_LT && op != OP_GE))
        return expr_bool(peeler->context, op == OP_GT || op == OP_GE || op == OP_NE);
    if (exceeds(peeler, expr->args[1], expr->args[0], op != OP_GT && op != OP_LE))
        return expr_bool(peeler->context, op == OP_LT || op == OP_LE || op == OP_NE);
    return expr;
}

/* (i + n - 1) % n is i - 1 in the interior. */
static Expr *unwrap(Peeler *peeler, Expr *expr) {
    Context *context = peeler->context;
    Expr *period = expr->args[1];
    for (int turns = 0; turns <= 2 && !expr_uses(period, peeler->loop->var); turns++) {
        Expr *inside = linear_tidy(context, expr_sub(context, expr->args[0], expr_times(context, period, turns)));
        Expr *room = expr_plus(context, expr_sub(context, period, inside), -1);
        if (!holds_inside(peeler, inside) || !holds_inside(peeler, room)) continue;
        require(peeler, inside);
        require(peeler, room);
        return inside;
    }
    return expr;
}

static Expr *simplify_inside(Context *context, Expr *expr, void *data) {
    Peeler *peeler = data;
    (void)context;
    if (expr->count != 2 || !type_equal(expr->args[0]->type, TYPE_INDEX) || !expr_uses(expr, peeler->loop->var))
        return expr;
    if (op_info(expr->op)->kind == OP_KIND_COMPARE) return decide_comparison(peeler, expr);
    if (expr->op == OP_MOD || expr->op == OP_REM) return unwrap(peeler, expr);
    for (int larger = 0; (expr->op == OP_MIN || expr->op == OP_MAX) && larger < 2; larger++)
        if (exceeds(peeler, expr->args[larger], expr->args[1 - larger], 0))
            return expr->args[expr->op == OP_MAX ? larger : 1 - larger];
    return expr;
}

static Block settle_branches(Context *context, Block block) {
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        int64_t truth;
        stmt->body = settle_branches(context, stmt->body);
        stmt->otherwise = settle_branches(context, stmt->otherwise);
        if (stmt->kind == STMT_IF && expr_is_integer(stmt->value, &truth))
            block_add_all(context, &out, truth ? stmt->body : stmt->otherwise);
        else
            block_add(context, &out, stmt);
    }
    return out;
}

static Expr *tightest(Context *context, Op op, Expr *bound, ExprList others) {
    EACH (other, others) bound = expr_binary(context, op, bound, *other);
    return bound;
}

static Stmt *edge_loop(Scheduler *scheduler, Stmt *loop, Block body, Expr *low, Expr *high) {
    Context *context = scheduler->context;
    Expr *inside = expr_sub(context, high, low);
    const char *label = schedule_free_label(scheduler, loop->label, "_edge");
    Stmt *edges = stmt_loop(context, label, loop->start, linear_tidy(context, expr_sub(context, loop->end, inside)));
    Expr *count = expr_var(context, edges->var);
    Expr *index = expr_ternary(context, OP_CHOOSE, expr_binary(context, OP_LT, count, low), count,
                               linear_tidy(context, expr_add(context, count, inside)));
    block_substitute(context, body, loop->var, block_let(context, &edges->body, loop->var->name, index));
    block_add_all(context, &edges->body, body);
    edges->location = loop->location;
    schedule_label_all(scheduler, edges->body, "_edge");
    schedule_set_label(scheduler, edges, label);
    return edges;
}

bool loop_peel(Scheduler *scheduler, Stmt *loop) {
    Context *context = scheduler->context;
    Peeler peeler = {context, schedule_facts(scheduler), loop, loop->body, .lows = {0}};
    Expr *index = expr_var(context, loop->var),
         *last = facts_extreme(peeler.facts, index, scheduler->kernel->body, true);
    peeler.first = facts_extreme(peeler.facts, index, scheduler->kernel->body, false);
    if (!peeler.first) peeler.first = loop->start;
    peeler.end = last ? linear_tidy(context, expr_plus(context, last, 1)) : loop->end;
    Block original = block_copy(context, loop->body, NULL);
    block_rewrite_exprs(context, loop->body, simplify_inside, &peeler);
    if (!peeler.lows.count && !peeler.highs.count) return false;

    Block out = {0};
    const char *name = loop->var->name;
    Expr *end = expr_binary(context, OP_MAX, loop->end, loop->start);
    Expr *low = block_let(context, &out, arena_printf(context->arena, "%s_low", name),
                          expr_binary(context, OP_MIN, tightest(context, OP_MAX, loop->start, peeler.lows), end));
    Expr *high = block_let(context, &out, arena_printf(context->arena, "%s_high", name),
                           expr_binary(context, OP_MAX, tightest(context, OP_MIN, loop->end, peeler.highs), low));
    block_add(context, &out, edge_loop(scheduler, loop, original, low, high));
    block_add(context, &out, loop);
    loop->body = settle_branches(context, loop->body);
    loop->start = low;
    loop->end = high;
    schedule_replace(scheduler, loop, out);
    return true;
}

bool directive_peel(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    if (!loop->is_forall || loop->step != 1) return schedule_refuse(scheduler, "only a forall of step 1 can be peeled");
    return loop_peel(scheduler, loop) ||
           schedule_refuse(scheduler, "'%s' has no wrap-around, clamp or test near its ends", loop->label);
}
