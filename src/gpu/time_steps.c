/* The steps of a time tile on one plane of a thread's patch, from registers to registers. */
#include "gpu/time_pass.h"

#include "analysis/facts.h"

/* One sweep at one point of the patch. */
typedef struct {
    TimePass *pass;
    int sweep;
    Expr *step, *at[PLANE_AXES];
    Map values; /* what stands for each field that the sweep writes */
    Facts *facts;
    bool is_interior; /* the point is known to lie within the sweep, unless that is a thin one; then outside it */
} Point;

static Expr *tap_cell(const Point *point, const Tap *tap) {
    Context *context = point->pass->context;
    const TimeTiling *tiling = point->pass->tiling;
    bool is_earlier;
    const Version *source = timetile_source(tiling, tap->field, point->sweep, &is_earlier);
    Expr *at[PLANE_AXES], *age = expr_index(context, timetile_age(tiling, point->sweep, tap));
    for (int axis = 0; axis < PLANE_AXES; axis++)
        at[axis] = expr_plus(context, point->at[axis], timetile_offset(tiling->stencil, tap, axis));
    return time_cell(point->pass, source, expr_plus(context, point->step, !is_earlier), age, at);
}

/* Weights and the like are read once, before the stream starts. */
static Expr *hoist(const Point *point, Expr *load) {
    TimePass *pass = point->pass;
    for (int d = 0; d < load->count; d++)
        if (load->args[d]->op != OP_CONST) return load;
    if (!facts_in_bounds(point->facts, load)) return load;
    for (int k = 0; k < pass->hoisted.count; k += 2)
        if (expr_equal(pass->hoisted.items[k], load)) return pass->hoisted.items[k + 1];
    PUSH(pass->context->arena, pass->hoisted, load);
    PUSH(pass->context->arena, pass->hoisted,
         block_let(pass->context, &pass->launch.prologue, gpu_name(pass->context, load->var, "value"), load));
    return LAST(pass->hoisted);
}

static Expr *read_registers(Context *context, Expr *expr, void *data) {
    (void)context;
    const Point *point = data;
    const Sweep *sweep = point->pass->stencil->sweeps.items[point->sweep];
    if (expr->op != OP_LOAD) return expr;
    EACH (tap, sweep->taps) {
        if (!expr_equal(tap->place, expr)) continue;
        bool is_own = !tap->offset[0] && !tap->offset[1] && !tap->offset[2];
        Expr *value = map_get(&point->values, tap->field);
        return value && is_own && !sweep_replaces(sweep, tap->field) ? value : tap_cell(point, tap);
    }
    return hoist(point, expr);
}

static void rewrite_for_registers(Point *point, Block block) {
    Context *context = point->pass->context;
    const Sweep *sweep = point->pass->stencil->sweeps.items[point->sweep];
    EACH (item, block) {
        Stmt *stmt = *item;
        EACH (tap, sweep->taps)
            if (stmt->target && expr_equal(tap->place, stmt->target))
                stmt->target = map_get(&point->values, tap->field);
        stmt->is_next = stmt->is_forall = false;
        stmt_rewrite_own_exprs(context, stmt, read_registers, point);
        rewrite_for_registers(point, stmt->body);
        rewrite_for_registers(point, stmt->otherwise);
    }
}

static bool needs_real_point(Expr *expr, void *data) {
    const TimePass *pass = data;
    EACH (version, pass->tiling->versions)
        if (time_arrays(pass, version)->planes == expr->var) return false;
    return expr->op == OP_LOAD || gpu_divides_by_variable(expr);
}

/* An axis along which the sweep covers a single point, as one that sets a boundary does; or -1. */
static int thin_axis(const TimePass *pass, const Sweep *sweep) {
    for (int axis = 0; axis < pass->stencil->rank; axis++)
        if (sweep_is_thin(pass->context, sweep, axis)) return axis;
    return -1;
}

/* A body that cannot fault runs at every point, and a choice afterwards is cheaper than a branch. */
static void run_sweep(Point *point, Expr *plane, Expr *is_due, Map *lets, Block *out) {
    TimePass *pass = point->pass;
    Context *context = pass->context;
    const Sweep *sweep = pass->stencil->sweeps.items[point->sweep];
    Expr *indices[MAX_AXES], *is_inside = is_due;
    time_loop_over_patch(pass, &out, NULL, point->at);
    time_grid_point(pass, plane, point->at, indices);
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        Expr *index = launch_let(&pass->launch, out, sweep->indices[axis]->name, indices[axis]);
        Expr *start = expr_substitute_all(context, sweep->start[axis], lets),
             *end = expr_substitute_all(context, sweep->end[axis], lets);
        is_inside = expr_both(context, is_inside, gpu_is_between(context, index, start, end));
        indices[axis] = index;
    }
    is_inside = point->is_interior ? expr_bool(context, thin_axis(pass, sweep) < 0)
                                   : block_let(context, out, "is_inside", is_inside);
    EACH (version, pass->tiling->versions)
        if (version->sweep == point->sweep)
            map_put(context->arena, &point->values, version->field,
                    block_var(context, out, gpu_name(context, version->field->array, "new"),
                              tap_cell(point, &(Tap){.field = version->field})));
    Block body = block_copy(context, sweep->body, NULL);
    rewrite_for_registers(point, body);
    for (int axis = 0; axis < pass->stencil->rank; axis++)
        block_substitute(context, body, sweep->indices[axis], indices[axis]);
    body = block_copy(context, body, lets);
    bool is_guarded = block_visit_exprs(body, needs_real_point, pass) || block_has(body, STMT_LOOP);
    is_guarded |= point->is_interior;
    gpu_add_guarded(context, out, is_guarded ? is_inside : NULL, body);
    EACH (version, pass->tiling->versions) {
        if (version->sweep != point->sweep) continue;
        Expr *value = map_get(&point->values, version->field), *old = tap_cell(point, &(Tap){.field = version->field});
        Expr *place = time_cell(pass, version, expr_plus(context, point->step, 1), expr_index(context, 0), point->at);
        block_add(
            context, out,
            stmt_assign(context, place, is_guarded ? value : expr_ternary(context, OP_CHOOSE, is_inside, value, old)));
    }
}

static void run_steps(TimePass *pass, Expr *front, bool is_interior, Block *out) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *step = gpu_add_loop(context, &out, "step", 0, tiling->depth), *end = expr_var(context, tiling->end_time);
    Expr *time = expr_add(context, expr_var(context, tiling->first_time), step);
    Expr *is_due = block_let(context, out, "is_due", expr_binary(context, OP_LT, time, end));
    Map lets = {0};
    map_put(context->arena, &lets, tiling->first_time,
            block_let(context, out, "time", expr_binary(context, OP_MIN, time, expr_plus(context, end, -1))));
    block_add_all(context, out, block_copy(context, pass->stencil->lets, &lets));
    time_take_edges(pass, step, out);
    Facts facts = {.context = context};
    for (int k = 0; k < pass->stencil->sweeps.count; k++) {
        Expr *plane =
            expr_plus(context, expr_sub(context, front, expr_times(context, step, tiling->lag)), -tiling->delays[k]);
        run_sweep(&(Point){pass, k, step, .facts = &facts, .is_interior = is_interior}, plane, is_due, &lets, out);
    }
}

/* Whether every step is due, and all that the thread works out at this front is interior. */
static Expr *is_all_interior(const TimePass *pass, Expr *front) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *after = expr_plus(context, expr_var(context, tiling->first_time), tiling->depth);
    Expr *is_interior = expr_binary(context, OP_LE, after, expr_var(context, tiling->end_time));
    Expr *near[] = {expr_index(context, 0), expr_index(context, 0)}, *first[MAX_AXES], *last[MAX_AXES];
    Expr *far[] = {expr_index(context, tiling->patch[ROWS] - 1), expr_index(context, tiling->patch[COLUMNS] - 1)};
    for (int k = 0; k < pass->stencil->sweeps.count; k++) {
        const Sweep *sweep = pass->stencil->sweeps.items[k];
        time_grid_point(pass, expr_plus(context, front, -(tiling->depth - 1) * tiling->lag - tiling->delays[k]), near,
                        first);
        time_grid_point(pass, expr_plus(context, front, -tiling->delays[k]), far, last);
        int thin = thin_axis(pass, sweep);
        if (thin >= 0)
            is_interior =
                gpu_also(context, is_interior,
                         expr_binary(context, OP_OR_ELSE, expr_binary(context, OP_LT, last[thin], sweep->start[thin]),
                                     expr_binary(context, OP_GE, first[thin], sweep->end[thin])));
        for (int axis = 0; axis < pass->stencil->rank && thin < 0; axis++) {
            is_interior = gpu_also(context, is_interior, expr_binary(context, OP_GE, first[axis], sweep->start[axis]));
            is_interior = gpu_also(context, is_interior, expr_binary(context, OP_LT, last[axis], sweep->end[axis]));
        }
    }
    return is_interior;
}

/* Most of a grid is far from its borders, and gets a copy of the steps without tests. */
void time_add_steps(TimePass *pass, Expr *front, Block *out) {
    if (!pass->stencil->has_moving_bounds) {
        run_steps(pass, front, true, gpu_add_if(pass->context, out, is_all_interior(pass, front)));
        out = &LAST(*out)->otherwise;
    }
    run_steps(pass, front, false, out);
}
