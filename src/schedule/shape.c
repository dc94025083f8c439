/* What a loop in lanes reads and writes, and how the loops around it use that again. */
#include "schedule/shape.h"

#include "analysis/variance.h"
#include "ir/walk.h"
#include "schedule/cost.h"

#include <stdlib.h>

Shape shape_of(Plan *plan, Stmt *lanes) {
    Context *context = plan->context;
    Shape shape = {plan, context, lanes, loop_natural_lanes(plan->scheduler, lanes), .reduces = false};
    Variance *variance = variance_of(context, lanes);
    VarList outputs = block_outputs(context, lanes->body);
    AccessList accesses = block_accesses(context, lanes->body, NULL);
    EACH (output, outputs) shape.reduces |= !(*output)->is_array;
    EACH (access, accesses) {
        bool varies = variance_varies(variance, access->place);
        if (variance_depth(variance, access->place->var) >= 0) continue;
        shape.reduces |= access->is_write && !varies;
        if (varies && access->is_write) PUSH(context->arena, shape.places, access->place);
        if (varies && !access->is_write) PUSH(context->arena, shape.loads, access->place);
    }
    return shape;
}

bool shape_depends_on(const Shape *shape, const Expr *load, Stmt *loop) {
    Block lets = {loop->body.items, loop_only_inner(loop) ? loop->body.count - 1 : loop->body.count, 0};
    for (int d = 0; d < load->count; d++)
        if (expr_uses(load->args[d], loop->var) ||
            (loop != shape->lanes && !block_declares(lets, shape->lanes->var) && block_affects(lets, load->args[d])))
            return true;
    return false;
}

/* Whether the iterations of `loop` all come back to the same elements. */
static bool accumulates(const Shape *shape, Stmt *loop) {
    EACH (place, shape->places)
        if (shape_depends_on(shape, *place, loop)) return false;
    return shape->places.count && !shape->reduces;
}

bool shape_is_long(const Shape *shape, const Stmt *loop) {
    return cost_trips(plan_facts(shape->plan), loop) > SHORT_TRIPS;
}

bool shape_is_far(const Shape *shape, const Expr *load, Stmt *loop) {
    Expr *stride = cost_stride(shape->context, load, loop);
    int64_t elements;
    return stride && (!expr_is_integer(stride, &elements) || llabs(elements) >= LONG_STRIDE);
}

void shape_settle_band(const Shape *shape) {
    Block band = plan_band(shape->plan, shape->lanes), outside = {0}, inside = block_of(shape->context, shape->lanes);
    bool is_below = false;
    EACH (item, band) {
        Stmt *loop = *item;
        is_below |= loop == shape->lanes;
        if (loop == shape->lanes) continue;
        bool stays_inside =
            accumulates(shape, loop) || (is_below && (!loop->is_forall || plan_is_tiny(shape->context, loop)));
        block_add(shape->context, stays_inside ? &inside : &outside, loop);
    }
    block_add_all(shape->context, &outside, inside);
    plan_order(shape->plan, outside);
}

Stmt *shape_long_inner_loop(const Shape *shape, ExprList *streamed) {
    EACH (item, shape->lanes->body) {
        Stmt *loop = *item;
        if (loop->kind != STMT_LOOP || loop->mode != LOOP_PLAIN || !shape_is_long(shape, loop) ||
            expr_uses(stmt_trip_count(shape->context, loop), shape->lanes->var))
            continue;
        EACH (load, shape->loads)
            if (expr_uses(*load, loop->var)) PUSH(shape->context->arena, *streamed, *load);
        if (streamed->count) return loop;
    }
    return NULL;
}

static bool has_bounds_from(Stmt *stmt, void *loop) {
    const Var *index = ((Stmt *)loop)->var;
    return stmt->kind == STMT_LOOP && (expr_uses(stmt->start, index) || expr_uses(stmt->end, index));
}

Stmt *shape_reusing_loop(const Shape *shape, Block around, ExprList loads) {
    for (int i = around.count - 1; i >= 0; i--) {
        Stmt *loop = around.items[i];
        if (!loop->is_forall || loop->mode != LOOP_PLAIN || loop->step != 1) continue;
        if (stmt_visit(shape->lanes, has_bounds_from, loop)) continue;
        EACH (load, loads)
            if (!shape_depends_on(shape, *load, loop)) return loop;
    }
    return NULL;
}

Block shape_band_above(const Shape *shape) {
    Block band = plan_band(shape->plan, shape->lanes);
    while (LAST(band) != shape->lanes) band.count--;
    band.count--;
    return band;
}

void shape_move_just_outside(const Shape *shape, Stmt *rows) {
    Block above = shape_band_above(shape), order = {0};
    EACH (loop, above)
        if (*loop != rows) block_add(shape->context, &order, *loop);
    block_add(shape->context, &order, rows);
    plan_order(shape->plan, order);
}

Expr *shape_without_wrap(Context *context, Expr *expr, void *var) {
    (void)context;
    if (var && (expr->op == OP_MIN || expr->op == OP_MAX)) return expr->args[!expr_uses(expr->args[0], var)];
    return expr->op == OP_MOD ? expr->args[0] : expr;
}
