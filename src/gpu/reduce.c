/* Makes updates right where iterations meet, with as few atomics as it can. An element that stays the same throughout
 * a loop is held in a register meanwhile:
 *
 *   forall i { sum += x[i]; }      var part = 0;
 *                                  for (the thread's i) { part += x[i]; }
 *                                  part = team_reduce(part);
 *                                  if thread == 0 { atomic sum += part; }
 *
 * The loop may be the whole launch, as here, the nest of a team, or a loop that one thread runs. */
#include "gpu/launch.h"

#include "ir/evaluate.h"

typedef struct {
    Expr *place, *part;
    Op op;
    bool is_atomic;
    Location location;
} Accumulator;

typedef LIST(Accumulator) AccumulatorList;

static bool mark_atomic(Stmt *stmt, void *met) {
    if (stmt->kind == STMT_ASSIGN && stmt->update != OP_NONE && vars_contain(met, stmt->target->var))
        stmt->is_atomic = true;
    return false;
}

static Stmt *reduction_step(Context *context, Expr *target, Op op, Expr *value) {
    Stmt *update = stmt_update(context, target, op, value);
    update->is_wrapping = scalar_is_signed(value->type.scalar) && (op == OP_ADD || op == OP_MUL);
    return update;
}

static bool is_fixed(Context *context, Block region, Expr *place) {
    return !block_affects(region, var_offset(context, place->var, place->args));
}

static Accumulator *accumulator_for(Context *context, AccumulatorList *all, Expr *place, Op op, Block *before) {
    EACH (accumulator, *all)
        if (expr_equal(accumulator->place, place)) return accumulator;
    Expr *identity = expr_constant(context, place->type, value_identity(op, place->type.scalar));
    Expr *part = block_var(context, before, gpu_name(context, place->var, "part"), identity);
    PUSH(context->arena, *all, {.place = place, .part = part, .op = op});
    return &LAST(*all);
}

/* Sends the updates of `var` whose element is fixed in the region to accumulators, which `before` declares. */
static AccumulatorList accumulate(Context *context, Block region, const Var *var, Block *before) {
    AccumulatorList all = {0};
    Op op = plan_reduction(context, region, var);
    AccessList accesses = op == OP_NONE ? (AccessList){0} : block_accesses(context, region, var);
    EACH (access, accesses) {
        if (!is_fixed(context, region, access->place)) continue;
        Accumulator *accumulator = accumulator_for(context, &all, access->place, op, before);
        Stmt *stmt = access->stmt;
        accumulator->is_atomic |= stmt->is_atomic;
        accumulator->location = stmt->location;
        stmt->target = accumulator->part;
        stmt->is_atomic = false;
        stmt->is_wrapping = reduction_step(context, stmt->target, op, stmt->value)->is_wrapping;
    }
    return all;
}

/* An element that nothing updated need not exist, so it is touched only if the total has left the identity. */
static void flush(Context *context, const Accumulator *accumulator, Expr *condition, Block *out) {
    Expr *part = accumulator->part;
    Stmt *update = reduction_step(context, accumulator->place, accumulator->op, part);
    update->is_atomic = accumulator->is_atomic;
    if (accumulator->place->count)
        condition = expr_both(context, condition, gpu_is_not_identity(context, accumulator->op, part));
    gpu_add_guarded(context, out, condition, block_of(context, update));
}

static Var *scratch_for(Launch *launch, Scalar scalar) {
    Context *context = launch->context;
    EACH (scratch, launch->scratch)
        if ((*scratch)->type.scalar == scalar) return *scratch;
    Var *scratch =
        var_new_array(context, "scratch", scalar, 1, (Expr *[]){expr_index(context, launch->function->threads)});
    launch_share(launch, scratch);
    PUSH(context->arena, launch->scratch, scratch);
    return scratch;
}

static Stmt *team_total(Launch *launch, const Accumulator *accumulator, Expr *lanes, Expr *stride) {
    Context *context = launch->context;
    Expr *part = accumulator->part, *scratch = expr_var(context, scratch_for(launch, part->type.scalar));
    Expr *operands[] = {part, lanes, stride, scratch, expr_index(context, accumulator->op)};
    return stmt_assign(context, part, expr_new(context, OP_TEAM_REDUCE, part->type, COUNT_OF(operands), operands));
}

static void accumulate_in_launch(Launch *launch, Var *var) {
    Context *context = launch->context;
    AccumulatorList all = accumulate(context, block_of(context, launch->plan->root), var, &launch->prologue);
    Expr *threads = expr_index(context, launch->function->threads);
    EACH (accumulator, all) {
        PUSH(context->arena, launch->partials, accumulator->part->var);
        block_add(context, &launch->epilogue, team_total(launch, accumulator, threads, expr_index(context, 1)));
        flush(context, accumulator, expr_binary(context, OP_EQ, launch->thread, expr_index(context, 0)),
              &launch->epilogue);
    }
    if (all.count)
        kernel_remark(context, launch->kernel, all.items[0].location,
                      "'%s' is reduced in registers, then across the block, then with one atomic for each block",
                      var->name);
}

static void accumulate_in_team(Launch *launch, Stmt *loop, Block *out) {
    Context *context = launch->context;
    Block region = block_of(context, loop), totals = {0}, after = {0};
    Expr *stride = launch->plan->is_strided ? launch->teams : expr_index(context, 1);
    VarList outputs = block_outputs(context, region);
    EACH (var, outputs) {
        if (vars_contain(&launch->partials, *var)) continue;
        AccumulatorList all = accumulate(context, region, *var, out);
        EACH (accumulator, all) {
            accumulator->is_atomic = vars_contain(&launch->plan->met, *var);
            block_add(context, &totals, team_total(launch, accumulator, launch->lanes, stride));
            flush(context, accumulator, NULL, &after);
        }
    }
    block_add(context, out, loop);
    block_add_all(context, out, totals);
    block_add_all(context, out, after);
}

/* The condition under which `loop` assigns to `var` at all, if that is known before `region` starts; or NULL. */
static Expr *condition_to_reach(Context *context, Block region, Stmt *loop, const Var *var) {
    Expr *runs = nest_is_before_end(context, loop, loop->start);
    if (block_affects(region, runs) || block_has(loop->body, STMT_BREAK) || block_has(loop->body, STMT_CONTINUE))
        return NULL;
    EACH (item, loop->body) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_ASSIGN && stmt->target->var == var) return runs;
        Expr *inner = stmt->kind == STMT_LOOP ? condition_to_reach(context, region, stmt, var) : NULL;
        if (inner) return expr_both(context, runs, inner);
    }
    return NULL;
}

static Expr *replace_array(Context *context, Expr *expr, void *data) {
    (void)context;
    const Accumulator *accumulator = data;
    return expr->var == accumulator->place->var ? accumulator->part : expr;
}

/* Holds the one element of `var` that the loop uses in a register. The order of operations does not change. */
static bool hold_element(Context *context, Stmt *loop, const Var *var, Block *before, Block *after) {
    Block region = block_of(context, loop);
    AccessList accesses = block_accesses(context, region, var);
    Expr *place = accesses.items[0].place, *is_reached = condition_to_reach(context, region, loop, var);
    if (!is_reached || !is_fixed(context, region, place)) return false;
    EACH (access, accesses)
        if (access->stmt->is_atomic || !expr_equal(access->place, place)) return false;
    Expr *old = expr_ternary(context, OP_CHOOSE, is_reached, place, expr_number(context, place->type, 0));
    Accumulator held = {.place = place, .part = block_var(context, before, gpu_name(context, var, "held"), old)};
    block_rewrite_exprs(context, region, replace_array, &held);
    gpu_add_guarded(context, after, is_reached, block_of(context, stmt_assign(context, place, held.part)));
    return true;
}

static bool is_atomic(Stmt *stmt, void *var) {
    return stmt->is_atomic && stmt->target->var == var;
}

static void accumulate_in_thread(Launch *launch, Stmt *loop, Block *out) {
    Context *context = launch->context;
    Block region = block_of(context, loop), after = {0};
    VarList outputs = block_outputs(context, region);
    EACH (var, outputs) {
        if (!(*var)->is_array || block_declares(plan_body(launch->plan), *var)) continue;
        if (hold_element(context, loop, *var, out, &after)) continue;
        if (!loop->is_forall && !block_visit(region, is_atomic, *var)) continue;
        AccumulatorList all = accumulate(context, region, *var, out);
        EACH (accumulator, all) flush(context, accumulator, NULL, &after);
    }
    block_add(context, out, loop);
    block_add_all(context, out, after);
}

static void accumulate_in_block(Launch *launch, Block *block, bool is_one_thread) {
    Block out = {0};
    EACH (item, *block) {
        Stmt *stmt = *item;
        const TeamNest *nest = plan_nest(launch->plan, stmt);
        if (nest)
            accumulate_in_team(launch, stmt, &out);
        else if (stmt->kind == STMT_LOOP && is_one_thread)
            accumulate_in_thread(launch, stmt, &out);
        else
            block_add(launch->context, &out, stmt);
        accumulate_in_block(launch, nest ? &LAST(nest->loops)->body : &stmt->body, is_one_thread || nest);
        accumulate_in_block(launch, &stmt->otherwise, is_one_thread);
    }
    *block = out;
}

void launch_lower_reductions(Launch *launch) {
    const Plan *plan = launch->plan;
    block_visit(launch->body, mark_atomic, (VarList *)&plan->met);
    EACH (nest, plan->nests) stmt_visit(nest->loops.items[0], mark_atomic, &nest->met);
    EACH (var, plan->met) accumulate_in_launch(launch, *var);
    accumulate_in_block(launch, &launch->body, !plan->nests.count);
}
