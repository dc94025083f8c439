#include "stencil/timetile.h"

#include "base/text.h"
#include "ir/walk.h"
#include "stencil/tiling.h"

enum { DEEPEST = 256, MOST_JAMMED = 8, MOST_UNROLLED = 12, SHORTEST_ROW = 8, FEWEST_POINTS = 256 };

static bool is_in_team(Stmt *stmt, void *data) {
    return stmt->kind == STMT_TEAM && block_declares(stmt->body, ((const Stmt *)data)->var);
}

static bool is_in_forall(Stmt *stmt, void *data) {
    return stmt->kind == STMT_LOOP && stmt->is_forall && block_declares(stmt->body, ((const Stmt *)data)->var);
}

/* NULL, with a reason, unless the loop is a stencil that a CPU can tile. */
static const Stencil *find_stencil(const Scheduler *scheduler, Stmt *loop, const char **reason) {
    const Stencil *stencil = stencil_recognise(scheduler->context, loop, reason);
    if (!stencil) return NULL;
    Block body = scheduler->kernel->body;
    if (block_visit(body, is_in_team, loop) || block_visit(body, is_in_forall, loop))
        *reason = "it is inside a forall";
    else
        *reason = plan_obstacle(scheduler->context, stencil);
    return *reason ? NULL : stencil;
}

static bool read_shape(Scheduler *scheduler, const Stencil *stencil, const Arguments *arguments, TileShape *shape) {
    int axes = plan_tiled_axes(stencil), has_jam = arguments_have(arguments, "jam");
    int has_small = arguments_have(arguments, "above"), sizes = arguments->numbers.count - 1 - has_jam - has_small;
    *shape = plan_default_shape(stencil, scheduler->machine);
    shape->depth = (int)arguments->numbers.items[0];
    if (has_jam) shape->jam = (int)arguments->numbers.items[1 + sizes];
    shape->small = has_small && stencil->time ? (int)LAST(arguments->numbers) : 0;
    if (sizes && sizes != axes)
        return schedule_refuse(scheduler, "a tile of this stencil has %s", axes == 1 ? "one size" : "two sizes");
    for (int axis = 0; axis < sizes; axis++) shape->tile[axis] = (int)arguments->numbers.items[1 + axis];
    if (!stencil->time && shape->depth > 1) return schedule_refuse(scheduler, "a forall is one step; write 'by 1'");
    if (shape->depth > DEEPEST) return schedule_refuse(scheduler, "a pass has at most %d steps", DEEPEST);
    if (shape->jam > MOST_JAMMED) return schedule_refuse(scheduler, "at most %d rows can be jammed", MOST_JAMMED);
    return true;
}

/* Such as the loops that move a grid's edge. */
static bool unroll_if_tiny(Stmt *stmt, void *context) {
    int64_t trips;
    if (stmt->kind == STMT_LOOP && stmt->mode == LOOP_PLAIN && !block_has_loops(stmt->body) &&
        !block_jumps(stmt->body, STMT_BREAK) && !block_jumps(stmt->body, STMT_CONTINUE) &&
        expr_is_integer(stmt_trip_count(context, stmt), &trips) && trips <= MOST_UNROLLED)
        stmt->mode = LOOP_UNROLLED;
    return false;
}

bool directive_timetile(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    const char *reason;
    const Stencil *stencil = find_stencil(scheduler, loop, &reason);
    if (!stencil) return schedule_refuse(scheduler, "'%s' cannot be tiled in time: %s", loop->label, reason);
    TileShape shape;
    if (!read_shape(scheduler, stencil, arguments, &shape)) return false;
    Block tiled = tiling_build(context, plan_new(context, stencil, scheduler->machine, shape));
    block_visit(tiled, unroll_if_tiny, context);
    schedule_label_all(scheduler, tiled, "");
    schedule_replace(scheduler, loop, tiled);
    if (stencil->time)
        kernel_remark(context, scheduler->kernel, loop->location, "'%s' makes up to %d steps in one pass over memory",
                      loop->label, shape.depth);
    else
        kernel_remark(context, scheduler->kernel, loop->location, "'next' goes through a rolling window");
    return true;
}

static bool reads_neighbours(const Stencil *stencil) {
    EACH (sweep, stencil->sweeps)
        EACH (tap, (*sweep)->taps)
            if ((tap->offset[0] || tap->offset[1] || tap->offset[2]) &&
                (stencil->time || sweep_replaces(*sweep, tap->field)))
                return true;
    return false;
}

/* NULL if tiling pays, or else why not. */
static const char *why_unprofitable(Context *context, const Stencil *stencil) {
    if (!reads_neighbours(stencil)) return "no point depends on its neighbours";
    Box box = box_of_sweep(stencil_main_sweep(context, stencil), stencil->rank);
    double points = 1;
    for (int axis = 0; axis < stencil->rank; axis++) {
        int64_t extent;
        if (!expr_is_integer(box_extent(context, box, axis), &extent)) extent = INT32_MAX;
        if (extent < (axis == stencil->rank - 1 ? SHORTEST_ROW : 2)) return "its grid is too narrow";
        points *= (double)extent;
    }
    return points < FEWEST_POINTS ? "its grid is too small" : NULL;
}

static int knob(Scheduler *scheduler, const Stmt *loop, const char *name, int preferred, int largest) {
    int64_t choices[4];
    int count = 0;
    for (int quarters = 1; quarters <= 8; quarters *= 2) {
        int64_t choice = (int64_t)preferred * quarters / 4;
        if (choice >= 1 && choice <= largest) choices[count++] = choice;
    }
    name = arena_printf(scheduler->context->arena, "%s_%s", loop->label, name);
    return (int)kernel_knob(scheduler->context, scheduler->kernel, name, preferred, choices, count);
}

static bool try_default_shape(Scheduler *scheduler, const Stencil *stencil) {
    const Stmt *loop = stencil->loop;
    TileShape shape = plan_default_shape(stencil, scheduler->machine);
    int depth = stencil->time ? knob(scheduler, loop, "depth", shape.depth, DEEPEST) : 1;
    Text text = {.arena = scheduler->context->arena};
    text_printf(&text, "timetile %s by %d tile", loop->label, depth);
    if (stencil->rank > 1) text_printf(&text, " %d,", knob(scheduler, loop, "height", shape.tile[0], INT32_MAX));
    text_printf(&text, " %d", knob(scheduler, loop, "width", shape.tile[stencil->rank > 1], INT32_MAX));
    if (stencil->rank > 1) text_printf(&text, " jam %d", knob(scheduler, loop, "jam", shape.jam, MOST_JAMMED));
    if (shape.small) text_printf(&text, " above %d", shape.small);
    return schedule_try(scheduler, "%s", text_string(&text));
}

static bool is_forall(Stmt *stmt, void *data) {
    (void)data;
    return stmt->kind == STMT_LOOP && stmt->is_forall;
}

static bool try_loop(Scheduler *scheduler, Stmt *loop) {
    const char *reason;
    const Stencil *stencil = find_stencil(scheduler, loop, &reason);
    if (stencil) reason = why_unprofitable(scheduler->context, stencil);
    if (!reason && try_default_shape(scheduler, stencil)) return true;
    if (!loop->is_forall)
        kernel_remark(scheduler->context, scheduler->kernel, loop->location, "'%s' is not tiled in time: %s",
                      loop->label, reason ? reason : scheduler->refusal);
    return false;
}

static void try_block(Scheduler *scheduler, Block block) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_TEAM || !stmt_visit(stmt, is_forall, NULL)) continue;
        if (stmt->kind == STMT_LOOP && (try_loop(scheduler, stmt) || stmt->is_forall)) continue;
        try_block(scheduler, stmt->body);
        try_block(scheduler, stmt->otherwise);
    }
}

void timetile_by_default(Scheduler *scheduler) {
    try_block(scheduler, scheduler->kernel->body);
}
