#include "stencil/plan.h"

#include "ir/walk.h"

#include <stdlib.h>
#include <sys/param.h>

enum { NARROWEST_TILE = 256 };
enum { PORTABLE_VECTOR_BYTES = 16, MOST_DEFAULT_JAM = 4, MOST_JAMMED_TAPS = 64, ADDRESS_REGISTERS = 12 };

int plan_tiled_axes(const Stencil *stencil) {
    return MIN(stencil->rank, 2);
}

static int lanes_of(const Stencil *stencil, const Machine *machine) {
    int narrowest = 8;
    EACH (field, stencil->fields) narrowest = MIN(narrowest, scalar_bytes((*field)->array->type.scalar));
    return MAX(machine->vector_bytes, PORTABLE_VECTOR_BYTES) / narrowest;
}

static bool is_same_row(const Tap *a, int a_row, const Tap *b, int b_row, int rank) {
    return a->field == b->field && a->offset[0] + a_row == b->offset[0] + b_row &&
           (rank < 3 || a->offset[1] == b->offset[1]);
}

/* The distinct rows of fields that `jam` rows of a sweep touch. */
static int count_rows(const Sweep *sweep, int rank, int jam) {
    const Tap *taps = sweep->taps.items;
    int count = 0;
    for (int i = 0; i < sweep->taps.count * jam; i++) {
        bool is_new = true;
        for (int earlier = 0; earlier < i && is_new; earlier++)
            is_new = !is_same_row(&taps[i / jam], i % jam, &taps[earlier / jam], earlier % jam, rank);
        count += is_new;
    }
    return count;
}

/* Rows that are computed together share their loads, but each row that they touch needs a register for its address. */
static int default_jam(const Stencil *stencil) {
    int jam = stencil->rank > 1 ? MOST_DEFAULT_JAM : 1;
    EACH (sweep, stencil->sweeps)
        while (jam > 1 && ((*sweep)->taps.count * jam > MOST_JAMMED_TAPS ||
                           count_rows(*sweep, stencil->rank, jam) > ADDRESS_REGISTERS))
            jam--;
    return jam;
}

TileShape plan_default_shape(const Stencil *stencil, const Machine *machine) {
    int point_bytes = 0, reach = MAX(stencil->below[0] + stencil->above[0], 2);
    EACH (field, stencil->fields) point_bytes += scalar_bytes((*field)->array->type.scalar);
    EACH (coefficient, stencil->coefficients) point_bytes += scalar_bytes(coefficient->place->type.scalar);
    int in_l1 = machine->l1_bytes / 2 / point_bytes;
    TileShape shape = {.jam = machine->vector_bytes ? default_jam(stencil) : 1};
    if (stencil->rank == 1) {
        shape.depth = 32;
        shape.tile[0] = MAX(in_l1, 2048);
    } else if (stencil->rank == 2) {
        shape.depth = MAX(96 / reach, 4);
        shape.tile[0] = roundup(MAX(MIN(in_l1 / NARROWEST_TILE, 8), 4) - shape.jam / 2, shape.jam);
        shape.tile[1] = MAX(in_l1 / shape.tile[0] / 64 * 64, NARROWEST_TILE);
    } else {
        shape.depth = MAX(16 / reach, 4);
        shape.tile[0] = roundup(6, shape.jam);
        shape.tile[1] = 32;
    }
    shape.small = (stencil->rank == 3 ? machine->l2_bytes : 2 * machine->l1_bytes) / point_bytes;
    if (!stencil->time) {
        shape.depth = 1;
        shape.small = 0;
    }
    return shape;
}

static bool always_writes_some_field(const Stencil *stencil, const Sweep *sweep) {
    EACH (field, stencil->fields)
        if (sweep_always_writes(sweep, sweep->body, *field)) return true;
    return false;
}

const char *plan_obstacle(Context *context, const Stencil *stencil) {
    EACH (update, stencil->reductions) {
        const Var *var = (*update)->target->var;
        if (stencil->time) return arena_printf(context->arena, "its steps reduce into '%s'", var->name);
        if (!always_writes_some_field(stencil, stencil->sweeps.items[0]))
            return arena_printf(context->arena, "it may reduce into '%s' where it writes no grid", var->name);
        bool has_order = (*update)->update != OP_MIN && (*update)->update != OP_MAX;
        if (context->float_mode == FLOAT_STRICT && scalar_is_float(var->type.scalar) && has_order)
            return arena_printf(context->arena, "--strict-fp keeps the order of the reduction into '%s'", var->name);
    }
    EACH (sweep, stencil->sweeps)
        for (int axis = 0; axis < stencil->rank; axis++)
            if (expr_may_fault((*sweep)->start[axis]) || expr_may_fault((*sweep)->end[axis]))
                return arena_printf(context->arena, "the bounds on line %d load from memory or divide",
                                    (*sweep)->location.line);
    return NULL;
}

int plan_shifts(const Plan *plan, const Field *field, int sweeps) {
    int count = 0;
    for (int i = 0; i < sweeps; i++) count += sweep_replaces(plan->stencil->sweeps.items[i], field);
    return count;
}

bool plan_has_window(const Plan *plan, const Field *field) {
    return plan->is_copied || plan_shifts(plan, field, plan->stencil->sweeps.count);
}

int plan_rounded(const Plan *plan, int axis, int points) {
    int unit = axis == plan->stencil->rank - 1 ? plan->lanes : 1;
    return points > 0 ? roundup(points, unit) : points / unit * unit;
}

/* Raises the lag of sweep `later` until it keeps clear of `earlier`, which has `head_start` more. */
static bool keep_clear(Plan *plan, int axis, int earlier, int later, int head_start) {
    bool is_raised = false;
    int *lag = &plan->sweeps[later].lag[axis];
    EACH (first, plan->stencil->sweeps.items[earlier]->taps)
        EACH (second, plan->stencil->sweeps.items[later]->taps) {
            if (first->field != second->field || !(first->is_write || second->is_write)) continue;
            int gap = plan_rounded(plan, axis, second->offset[axis] - first->offset[axis]);
            int needed = plan->sweeps[earlier].lag[axis] + gap - head_start;
            is_raised |= needed > *lag;
            *lag = MAX(*lag, needed);
        }
    return is_raised;
}

/* Longest paths through the dependences; they do not settle if the steps follow each other too closely. */
static bool settle_lags(Plan *plan, int axis) {
    int count = plan->stencil->sweeps.count;
    for (int i = 0; i < count; i++)
        plan->sweeps[i].lag[axis] = plan_rounded(plan, axis, sweep_reach(plan->stencil->sweeps.items[i], axis, 1));
    for (int round = 0; round <= count; round++) {
        bool is_raised = false;
        for (int earlier = 0; earlier < count; earlier++)
            for (int later = 0; later < count; later++)
                is_raised |= keep_clear(plan, axis, earlier, later, earlier < later ? 0 : plan->step_lag[axis]);
        if (!is_raised) return true;
    }
    return false;
}

static void find_lags(Plan *plan, int axis) {
    while (!settle_lags(plan, axis)) plan->step_lag[axis] += plan_rounded(plan, axis, 1);
    for (int i = 0; i < plan->stencil->sweeps.count; i++)
        plan->most_lag[axis] = MAX(plan->most_lag[axis], plan->sweeps[i].lag[axis]);
}

/* In three dimensions rows do not move along themselves, which would widen every plane. So a value that is read from
 * further along the row must last until the row after. */
static int find_shift(const Plan *plan, int axis) {
    int shift = 0;
    EACH (sweep, plan->stencil->sweeps)
        EACH (tap, (*sweep)->taps) {
            if (!sweep_replaces(*sweep, tap->field)) continue;
            bool outlasts_row = plan->stencil->rank == 3 && axis == 1 && tap->offset[2] < 0;
            shift = MAX(shift, outlasts_row - tap->offset[axis]);
        }
    return plan_rounded(plan, axis, shift);
}

static bool has_conditional_write(const Stencil *stencil) {
    EACH (sweep, stencil->sweeps)
        EACH (tap, (*sweep)->taps)
            if (tap->is_write && !sweep_always_writes(*sweep, (*sweep)->body, tap->field)) return true;
    return false;
}

Plan *plan_new(Context *context, const Stencil *stencil, const Machine *machine, TileShape shape) {
    Plan *plan = NEW(context->arena, Plan);
    *plan = (Plan){stencil,
                   shape,
                   lanes_of(stencil, machine),
                   .has_vectors = machine->vector_bytes,
                   .has_masks = machine->has_mask_registers,
                   .method = stencil->rank == 3 ? METHOD_PIPELINE : METHOD_CHUNKS,
                   .sweeps = NEW_ARRAY(context->arena, SweepPlan, stencil->sweeps.count)};
    plan->is_copied = plan->method == METHOD_CHUNKS || has_conditional_write(stencil);
    for (int axis = 0; axis < plan_tiled_axes(stencil); axis++) {
        plan->shape.tile[axis] = plan_rounded(plan, axis, shape.tile[axis]);
        plan->shift[axis] = find_shift(plan, axis);
        if (stencil->rank > 1) find_lags(plan, axis);
    }
    EACH (field, stencil->fields)
        plan->most_shifts = MAX(plan->most_shifts, plan_shifts(plan, *field, stencil->sweeps.count));
    for (int i = 0, below = 0, above = 0; i < stencil->sweeps.count; i++) {
        plan->sweeps[i].below = below += plan_rounded(plan, 0, sweep_reach(stencil->sweeps.items[i], 0, -1));
        plan->sweeps[i].above = above += plan_rounded(plan, 0, sweep_reach(stencil->sweeps.items[i], 0, 1));
    }
    return plan;
}

Plan *plan_for_small_grids(Context *context, const Plan *tiled) {
    Plan *plan = arena_copy(context->arena, tiled, sizeof *tiled);
    plan->method = METHOD_WHOLE;
    plan->is_copied = has_conditional_write(plan->stencil);
    for (int axis = 0; axis < MAX_AXES; axis++) plan->shift[axis] = 0;
    return plan;
}
