/* Reshapes the loops around one that is to run in lanes, by how its loads are used again:
 *
 * - by the iterations of an outer loop, as in any contraction: tiles in registers and in cache, packed;
 * - not at all, but walking down columns: the vector loop goes inside, and several rows are jammed;
 * - in another direction than the lanes: tiles that are transposed through a buffer. */
#include "schedule/shape.h"

#include "analysis/sharing.h"
#include "ir/linear.h"
#include "ir/walk.h"
#include "schedule/cost.h"

/* How many rows of a window the loads cover along `rows`: the most that one array is read at. */
static int window_height(const Shape *shape, Stmt *rows) {
    Facts *facts = plan_facts(shape->plan);
    int64_t tallest = 1;
    EACH (load, shape->loads)
        for (int d = 0; d < (*load)->count; d++) {
            Expr *subscript = expr_rewrite(shape->context, (*load)->args[d], shape_without_wrap, rows->var);
            Expr *top = facts_extreme(facts, subscript, shape->lanes->body, false);
            if (!top || !expr_uses(subscript, rows->var) || expr_uses(subscript, shape->lanes->var)) continue;
            EACH (other, shape->loads) {
                Expr *bottom =
                    (*other)->var != (*load)->var
                        ? NULL
                        : facts_extreme(facts,
                                        expr_rewrite(shape->context, (*other)->args[d], shape_without_wrap, rows->var),
                                        shape->lanes->body, true);
                int64_t span;
                if (bottom && linear_difference(shape->context, bottom, top, &span) && span >= tallest &&
                    span < SHORT_TRIPS)
                    tallest = span + 1;
            }
        }
    return (int)tallest;
}

/* Neighbouring rows of a convolution read most of the same vectors. */
static bool shape_window(const Shape *shape) {
    Block above = shape_band_above(shape);
    Stmt *rows = above.count ? LAST(above) : NULL;
    Work work = shape_work(shape);
    if (!rows || !rows->is_forall || !work.carried || work.carried > 2 || work.is_rolled ||
        !shape_is_long(shape, rows) || shape->loads.count > SHORT_TRIPS)
        return false;
    if (expr_uses(stmt_trip_count(shape->context, shape->lanes), rows->var) || window_height(shape, rows) < 3)
        return false;
    if (block_has(shape->lanes->body, STMT_IF)) schedule_try(shape->plan->scheduler, "peel %s", rows->label);
    plan_mark(shape->plan, rows, LOOP_UNROLLED, plan_size(shape->plan, rows, "jam", 4 / work.carried, 1, 8));
    shape_mark_lanes(shape, cost_widths(shape->context, shape->lanes).narrowest < 4 ? 1 : 2);
    return true;
}

/* Adds the arrays whose strided loads a long inner loop makes again in each iteration, inside another loop. */
static void find_reread(const Shape *shape, Block block, VarList *arrays) {
    EACH (item, block) {
        Stmt *repeating = *item;
        if (repeating->kind != STMT_LOOP) continue;
        find_reread(shape, repeating->body, arrays);
        EACH (load, shape->loads) {
            if (!shape_is_long(shape, repeating) || expr_uses(*load, repeating->var) ||
                cost_has_stride(shape->context, *load, shape->lanes, 1))
                continue;
            EACH (inner, repeating->body)
                if ((*inner)->kind == STMT_LOOP && !plan_is_tiny(shape->context, *inner) &&
                    expr_uses(*load, (*inner)->var) && facts_most_trips(plan_facts(shape->plan), *inner) != INT64_MAX)
                    vars_add(shape->context, arrays, (*load)->var);
        }
    }
}

static void shape_plain(const Shape *shape, int registers) {
    VarList arrays = {0};
    int lanes = shape_mark_lanes(shape, registers);
    find_reread(shape, shape->lanes->body, &arrays);
    Stmt *groups = arrays.count ? plan_split(shape->plan, shape->lanes, lanes, "_group") : NULL;
    for (int i = 0; groups && i < arrays.count; i++)
        PUSH(shape->context->arena, shape->plan->stagings, {arrays.items[i], groups});
}

/* Several rows share the vectors that they all read, as in a product of a matrix and a vector. */
static void shape_reduction(const Shape *shape) {
    Block around = sharing_loops_around(shape->context, shape->plan->scheduler->kernel, shape->lanes);
    bool is_within = around.count && shape->lanes != shape->plan->root;
    Stmt *rows = is_within ? shape_reusing_loop(shape, block_of(shape->context, LAST(around)), shape->loads) : NULL;
    int registers = shape_interleaving(shape);
    bool is_regular =
        rows && !block_affects(block_of(shape->context, rows), stmt_trip_count(shape->context, shape->lanes));
    if (is_regular && registers == 4 && !block_has_loops(shape->lanes->body)) {
        plan_mark(shape->plan, rows, LOOP_UNROLLED, plan_size(shape->plan, rows, "jam", 4, 1, 8));
        registers = 2;
    }
    shape_mark_lanes(shape, registers);
}

bool plan_shape(Plan *plan, Stmt *lanes) {
    Shape shape = shape_of(plan, lanes);
    shape_settle_band(&shape);
    if (shape.reduces) {
        shape_reduction(&shape);
        return true;
    }
    ExprList streamed = {0};
    Stmt *inner = shape_long_inner_loop(&shape, &streamed);
    Stmt *rows = block_has(lanes->body, STMT_LOOP) && !block_has(lanes->body, STMT_WHILE)
                     ? shape_reusing_loop(&shape, shape_band_above(&shape), inner ? streamed : shape.loads)
                     : NULL;
    if (rows && inner) return shape_contraction(&shape, rows, inner, streamed);
    if (inner && shape_triangle(&shape, streamed)) return false;
    bool is_across = inner && shape_is_far(&shape, streamed.items[0], lanes);
    if (inner && !is_across && shape_is_far(&shape, streamed.items[0], inner) && shape_is_long(&shape, lanes) &&
        !(block_has_loops(inner->body) && block_writes(inner->body, streamed.items[0]->var)))
        return shape_column_walk(&shape, inner);
    if (is_across) plan_mark(plan, inner, LOOP_UNROLLED, 16 / type_bytes(streamed.items[0]->type));
    if (!shape_transposition(&shape) && rows && !plan_is_tiny(plan->context, rows) &&
        (cost_of_iteration(plan_facts(plan), lanes) < 20 * FEW_CYCLES || shape_work(&shape).cycles <= FEW_CYCLES)) {
        shape_move_just_outside(&shape, rows);
        shape_mark_register_tile(&shape, rows);
        return true;
    }
    if (!shape_window(&shape)) shape_plain(&shape, is_across ? 2 : shape_interleaving(&shape));
    return true;
}
