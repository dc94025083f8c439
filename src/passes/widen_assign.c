/* Assignments in lanes. */
#include "passes/widen.h"

#include "analysis/sharing.h"
#include "ir/evaluate.h"
#include "ir/walk.h"

static Stmt *like(Context *context, const Stmt *stmt, Expr *target, Expr *value) {
    Stmt *copy = arena_copy(context->arena, stmt, sizeof *stmt);
    copy->target = target;
    copy->value = value;
    copy->is_streaming = false;
    return copy;
}

/* `value` where lanes are on, and elsewhere what leaves the update without effect. */
static Expr *neutral_where_off(Context *context, Op update, Expr *value, Expr *mask) {
    if (!mask) return value;
    if (expr_is_number(value, 1) && (update == OP_ADD || update == OP_SUB))
        return expr_convert(context, value->type.scalar, mask);
    return expr_ternary(context, OP_SELECT, mask, value,
                        expr_constant(context, value->type, value_identity(update, value->type.scalar)));
}

/* Writes all lanes of a target that can be read back, leaving those that are off as they were. */
static Stmt *blend(const Widener *widener, const Stmt *stmt, Expr *target, Expr *value, Expr *mask) {
    Context *context = widener->context;
    if (!mask) return like(context, stmt, target, value);
    /* With mask registers, one instruction updates and blends. */
    bool has_masked_form =
        widener->machine->has_mask_registers && !stmt->is_wrapping && scalar_is_integer(value->type.scalar);
    if (stmt->update != OP_NONE && !scalar_is_float(value->type.scalar) && !has_masked_form)
        return like(context, stmt, target, neutral_where_off(context, stmt->update, value, mask));
    if (stmt->update != OP_NONE) value = expr_binary(context, stmt->update, target, value);
    Stmt *blended = like(context, stmt, target, expr_ternary(context, OP_SELECT, mask, value, target));
    blended->update = OP_NONE;
    return blended;
}

/* Where the running minimum is never NaN, a comparison is all that is needed to ignore NaNs. */
static Stmt *keep_extreme(Context *context, const Stmt *stmt, Expr *target, Expr *value, Expr *mask, Block *out) {
    if (value->op != OP_VAR) value = block_let(context, out, "candidate", value);
    Expr *is_better =
        expr_both(context, mask, expr_binary(context, stmt->update == OP_MIN ? OP_LT : OP_GT, value, target));
    Stmt *kept = like(context, stmt, target, expr_ternary(context, OP_SELECT, is_better, value, target));
    kept->update = OP_NONE;
    return kept;
}

static bool is_read_at_ramps(const Expr *vector) {
    for (int d = 0; d < vector->count; d++)
        if ((vector->args[d]->type.lanes > 1 && vector->args[d]->op != OP_RAMP) || expr_may_fault(vector->args[d]))
            return false;
    return vector->op == OP_LOAD && !var_is_writable(vector->var);
}

/* One lane of a vector. Numbers go through memory, where a lane costs one load, unless they are there already. */
static Expr *lane_of(Context *context, Block *out, const char *name, Expr *vector, Expr *lane) {
    if (vector->type.lanes == 1) return vector;
    if (vector->op == OP_BROADCAST) return vector->args[0];
    if (vector->op == OP_RAMP)
        return expr_add(context, vector->args[0],
                        expr_mul(context, expr_convert(context, vector->type.scalar, lane), vector->args[1]));
    if (vector->op == OP_CONVERT && vector->type.scalar == SCALAR_I64 &&
        scalar_is_integer(vector->args[0]->type.scalar))
        return expr_convert(context, SCALAR_I64, lane_of(context, out, name, vector->args[0], lane));
    if (is_read_at_ramps(vector) && !vector->mask) {
        Expr *subscripts[MAX_RANK];
        for (int d = 0; d < vector->count; d++) subscripts[d] = lane_of(context, out, name, vector->args[d], lane);
        return expr_load(context, vector->var, subscripts, NULL);
    }
    if (vector->type.scalar == SCALAR_BOOL)
        return expr_convert(context, SCALAR_BOOL,
                            lane_of(context, out, name, expr_convert(context, SCALAR_I32, vector), lane));
    Var *lanes =
        var_new_array(context, name, vector->type.scalar, 1, (Expr *[]){expr_index(context, vector->type.lanes)});
    Expr *all = expr_ramp(context, expr_index(context, 0), expr_index(context, 1), vector->type.lanes);
    block_add(context, out, stmt_declare(context, lanes, NULL));
    block_add(context, out, stmt_assign(context, expr_load(context, lanes, &all, NULL), vector));
    return expr_load(context, lanes, &lane, NULL);
}

static void assign_lane_by_lane(Widener *widener, const Stmt *stmt, Expr *target, Expr *value, Active active,
                                Block *out) {
    Context *context = widener->context;
    Stmt *loop = stmt_loop(context, "lane", expr_index(context, 0), expr_index(context, widener->lanes));
    Expr *lane = expr_var(context, loop->var), *subscripts[MAX_RANK];
    for (int d = 0; d < target->count; d++) subscripts[d] = lane_of(context, out, "at", target->args[d], lane);
    Expr *element = lane_of(context, out, "value", value, lane);
    loop->body = block_of(context, like(context, stmt, expr_load(context, target->var, subscripts, NULL), element));
    if (active.mask) {
        loop->body = block_of(context, stmt_if(context, lane_of(context, out, "on", active.mask, lane), loop->body));
    }
    if (!stmt->is_atomic) {
        loop->mode = LOOP_UNROLLED;
        loop->factor = widener->lanes > 8 ? 8 : 0;
    }
    block_add(context, out, loop);
}

static void update_one_element(Widener *widener, const Stmt *stmt, Expr *target, Expr *value, Active active,
                               Block *out) {
    Context *context = widener->context;
    Block block = {0};
    Expr *total = widen_reduce(context, &block, stmt->update == OP_SUB ? OP_ADD : stmt->update,
                               neutral_where_off(context, stmt->update, value, active.mask), 1);
    block_add(context, &block, like(context, stmt, target, total));
    widen_add_guarded(widener, block, active, out);
}

static void store_lanes(Widener *widener, const Stmt *stmt, Expr *target, Expr *value, Active active, Block *out) {
    Context *context = widener->context;
    if (active.mask && !widener->tail && sharing_lanes_are_distinct(target) && widen_is_safe(widener, stmt->target) &&
        sharing_is_exclusive(context, widener->kernel, stmt, stmt->target)) {
        block_add(context, out, blend(widener, stmt, target, value, active.mask));
        return;
    }
    target->mask = active.mask;
    Stmt *store = like(context, stmt, target, value);
    store->is_streaming = stmt->is_streaming && widener->streamed && !active.mask;
    block_add(context, out, store);
}

static void assign_own(Widener *widener, const Stmt *stmt, Expr *target, Active active, Block *out) {
    Context *context = widener->context;
    bool is_scattered = false;
    for (int d = 0; d < stmt->target->count; d++)
        is_scattered |= variance_varies(widener->variance, stmt->target->args[d]);
    if (target->type.lanes == 1) {
        Block block = block_of(context, like(context, stmt, target, widen_expr(widener, stmt->value, active)));
        active.may_be_empty &= target->op == OP_LOAD;
        widen_add_guarded(widener, block, active, out);
        return;
    }
    Expr *value = widen_to_vector(widener, stmt->value, active);
    /* Lanes that were off at the declaration never look at it. */
    const Var *var = stmt->target->var;
    bool is_free = active.depth == variance_depth(widener->variance, var) ||
                   (active.depth && active.depth == (intptr_t)map_get(&widener->free_depths, var));
    Expr *mask = is_free ? NULL : active.mask;
    if (target->op == OP_LOAD && (is_scattered || (active.may_be_empty && !widen_is_safe(widener, stmt->target)))) {
        target->mask = active.mask;
        block_add(context, out, like(context, stmt, target, value));
    } else if ((stmt->update == OP_MIN || stmt->update == OP_MAX) && sharing_is_never_nan(widener->kernel, var)) {
        block_add(context, out, keep_extreme(context, stmt, target, value, mask, out));
    } else {
        block_add(context, out, blend(widener, stmt, target, value, mask));
    }
}

void widen_assignment(Widener *widener, const Stmt *stmt, Active active, Block *out) {
    Expr *target = widen_place(widener, stmt->target, active);
    if (map_get(&widener->values, stmt->target->var)) {
        assign_own(widener, stmt, target, active, out);
        return;
    }
    Expr *value = widen_to_vector(widener, stmt->value, active);
    if (target->type.lanes == 1 && stmt->update != OP_NONE)
        update_one_element(widener, stmt, target, value, active, out);
    else if (target->type.lanes == 1 || stmt->is_atomic ||
             (stmt->update != OP_NONE && !sharing_lanes_are_distinct(target)))
        assign_lane_by_lane(widener, stmt, target, value, active, out);
    else
        store_lanes(widener, stmt, target, value, active, out);
}
