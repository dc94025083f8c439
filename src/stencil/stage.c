/* The steps of a pass on one tile: which points each sweep covers there, and where it finds and leaves its fields. */
#include "stencil/tiling.h"

#include "ir/walk.h"

typedef enum { STEP_FIRST, STEP_MIDDLE, STEP_LAST } StepKind;

/* The field after the first `sweeps` sweeps of the step. */
static View view_after(const Tiling *tiling, Block *block, const Field *field, Expr *step, StepKind kind, int sweeps) {
    Context *context = tiling->context;
    int so_far = plan_shifts(tiling->plan, field, sweeps);
    int in_step = plan_shifts(tiling->plan, field, tiling->stencil->sweeps.count);
    if ((kind == STEP_FIRST && !so_far) || (kind == STEP_LAST && so_far == in_step)) return (View){.field = field};
    return view_shifted(tiling, block, field, index_add(context, expr_index(context, so_far), in_step, step));
}

/* Whether the points that a sweep leaves out stay the same in both windows for ever. */
static bool is_sole_writer(const Tiling *tiling, const Sweep *sweep, const Field *field) {
    EACH (other, tiling->stencil->sweeps)
        if (*other != sweep && sweep_writes(*other, field)) return false;
    return tiling->plan->method == METHOD_WHOLE && !tiling->stencil->has_moving_bounds;
}

static void find_views(const Tiling *tiling, Block *block, Stage *stage, Expr *step, StepKind kind, int number) {
    Context *context = tiling->context;
    stage->sources = NEW_ARRAY(context->arena, View, tiling->stencil->fields.count);
    stage->targets = NEW_ARRAY(context->arena, View, tiling->stencil->fields.count);
    stage->is_repeatable = true;
    EACH (tap, stage->sweep->taps) {
        View *source = &stage->sources[tap->field->number], *target = &stage->targets[tap->field->number];
        if (source->field) continue;
        *source = view_after(tiling, block, tap->field, step, kind, number);
        *target = view_after(tiling, block, tap->field, step, kind, number + 1);
        bool is_replaced = sweep_replaces(stage->sweep, tap->field);
        bool moves_once = is_sole_writer(tiling, stage->sweep, tap->field);
        if (is_replaced && (!moves_once || kind == STEP_FIRST)) PUSH(context->arena, stage->moves, {*source, *target});
        if (is_replaced && moves_once && kind == STEP_FIRST)
            PUSH(context->arena, stage->moves,
                 {*source, view_shifted(tiling, block, tap->field, expr_index(context, 0))});
        if (sweep_writes(stage->sweep, tap->field))
            stage->is_repeatable &= is_replaced && (source->buffer != target->buffer || source->grid);
    }
}

/* Around its chunk, a thread computes no more than the rest of the pass depends on. */
static Box needed_points(const Tiling *tiling, const Stage *stage, Expr *step, const SweepPlan *sweep) {
    Context *context = tiling->context;
    bool goes_home = true;
    EACH (move, stage->moves) goes_home &= !move->to.buffer;
    Box box = goes_home ? tiling->written : tiling->hull;
    if (!tiling->chunk_low) return box;
    const SweepPlan *whole = &tiling->plan->sweeps[tiling->stencil->sweeps.count - 1];
    Expr *left = index_add(context, tiling->steps, -1, step);
    Expr *low = index_plus(context, index_add(context, tiling->chunk_low, -whole->below, left), sweep->below);
    Expr *high = index_plus(context, index_add(context, tiling->chunk_high, whole->above, left), -sweep->above);
    box.low[0] = index_greatest(context, low, box.low[0]);
    box.high[0] = index_least(context, high, box.high[0]);
    return box;
}

/* So along this axis the box is inhabited, and lies within every tile. */
static bool spans_written(const Tiling *tiling, Box box, int axis) {
    return axis && !tiling->tile.low[axis] && expr_equal(box.low[axis], tiling->written.low[axis]) &&
           expr_equal(box.high[axis], tiling->written.high[axis]);
}

/* The sweep's own points among `all`. If there are none, the bounds still divide `all` in two. */
static Box computed_points(const Tiling *tiling, Block *block, Box all, Box own, Box limit) {
    Context *context = tiling->context;
    Box run = all;
    for (int axis = 0; axis < tiling->rank; axis++) {
        if (spans_written(tiling, own, axis)) {
            run.low[axis] = own.low[axis];
            run.high[axis] = own.high[axis];
            continue;
        }
        if (!index_is_at_most(context, own.low[axis], limit.low[axis])) {
            Expr *low = index_least(context, index_greatest(context, own.low[axis], all.low[axis]), all.high[axis]);
            run.low[axis] = index_name(context, block, tiling->names[axis], "_from", low);
        }
        if (!index_is_at_most(context, limit.high[axis], own.high[axis])) {
            Expr *high = index_greatest(context, index_least(context, own.high[axis], all.high[axis]), run.low[axis]);
            run.high[axis] = index_name(context, block, tiling->names[axis], "_to", high);
        }
    }
    return run;
}

static void add_stage(Tiling *tiling, Block *block, Expr *step, StepKind kind, int number) {
    Context *context = tiling->context;
    const SweepPlan *plan = &tiling->plan->sweeps[number];
    Stage stage = {.sweep = tiling->stencil->sweeps.items[number]};

    find_views(tiling, block, &stage, step, kind, number);
    Box own = box_of_sweep(stage.sweep, tiling->rank), limit = needed_points(tiling, &stage, step, plan);
    Expr *lag[MAX_AXES];
    for (int axis = 0; axis < tiling->rank; axis++) {
        own.low[axis] = expr_substitute_all(context, own.low[axis], &tiling->values);
        own.high[axis] = expr_substitute_all(context, own.high[axis], &tiling->values);
        lag[axis] = index_add(context, expr_index(context, plan->lag[axis]), tiling->plan->step_lag[axis], step);
    }
    if (!stage.moves.count) limit = box_intersection(context, limit, own, tiling->rank);
    stage.all = tiling_name_box(tiling, block, tiling_behind(tiling, lag, limit), "_low", "_high");
    block = block_if(context, block, box_is_inhabited(context, stage.all, tiling->rank));
    stage.run = stage.moves.count ? computed_points(tiling, block, stage.all, own, limit) : stage.all;
    tiling_add_rows(tiling, block, &stage);
}

static void add_step(Tiling *tiling, Block *block, Expr *step, StepKind kind) {
    Context *context = tiling->context;
    const Stencil *stencil = tiling->stencil;
    if (stencil->time) {
        Expr *time = index_add(context, tiling->first_time, 1, step);
        map_put(context->arena, &tiling->values, stencil->time, block_let(context, block, stencil->time->name, time));
    }
    block_add_all(context, block, block_copy(context, stencil->lets, &tiling->values));
    for (int number = 0; number < stencil->sweeps.count; number++) add_stage(tiling, block, step, kind, number);
}

static void add_middle_steps(Tiling *tiling, Block *block, int first, Expr *end) {
    Context *context = tiling->context;
    if (expr_is_number(end, first + 1)) {
        add_step(tiling, block, expr_index(context, first), STEP_MIDDLE);
        return;
    }
    Stmt *loop = block_loop(context, block, "step", expr_index(context, first), end, 1);
    if (tiling->rank == 2 && tiling->plan->method == METHOD_CHUNKS)
        tiling_add_prefetches(tiling, &loop->body, expr_var(context, loop->var));
    add_step(tiling, &loop->body, expr_var(context, loop->var), STEP_MIDDLE);
}

static bool is_written(const Stencil *stencil, const Field *field) {
    EACH (sweep, stencil->sweeps)
        if (sweep_writes(*sweep, field)) return true;
    return false;
}

static void add_copy_out(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Plan *plan = tiling->plan;
    MoveList moves = {0};
    EACH (field, tiling->stencil->fields) {
        if (!plan_has_window(plan, *field) || !is_written(tiling->stencil, *field)) continue;
        Expr *shifts = expr_times(context, tiling->steps, plan_shifts(plan, *field, tiling->stencil->sweeps.count));
        PUSH(context->arena, moves, {view_shifted(tiling, block, *field, shifts), {.field = *field}});
    }
    Box limit = tiling->written;
    if (tiling->chunk_low) {
        limit.low[0] = index_greatest(context, tiling->chunk_low, limit.low[0]);
        limit.high[0] = index_least(context, tiling->chunk_high, limit.high[0]);
    }
    Expr *lag[MAX_AXES];
    for (int axis = 0; axis < tiling->rank; axis++)
        lag[axis] = index_add(context, expr_index(context, plan->most_lag[axis]), plan->step_lag[axis], tiling->steps);
    Box box = tiling_name_box(tiling, block, tiling_behind(tiling, lag, limit), "_done_low", "_done_high");
    int first = block->count;
    views_copy(tiling, block, moves, box);
    if (block->count > first) LAST(*block)->comment = "Store the points that have made every step of the pass.";
}

/* The first step reads the arrays themselves and the last writes them, which a single step cannot do at once. */
static void add_direct_steps(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    Expr *zero = expr_index(context, 0), *last = index_plus(context, tiling->steps, -1);
    add_step(tiling, block, zero, STEP_FIRST);
    if (expr_is_number(last, 0)) {
        add_copy_out(tiling, block);
        return;
    }
    Stmt *choice = stmt_if(context, expr_binary(context, OP_GT, last, zero), (Block){0});
    block_add(context, block, choice);
    add_middle_steps(tiling, &choice->body, 1, last);
    add_step(tiling, &choice->body, last, STEP_LAST);
    add_copy_out(tiling, &choice->otherwise);
}

void tiling_add_steps(Tiling *tiling, Block *block) {
    const Plan *plan = tiling->plan;
    if (!plan->is_copied && plan->most_shifts) {
        add_direct_steps(tiling, block);
        return;
    }
    add_middle_steps(tiling, block, 0, tiling->steps);
    add_copy_out(tiling, block);
}
