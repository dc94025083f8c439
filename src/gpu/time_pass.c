/* Writes the launch for one pass of a time tile; see timetile.h. For each plane `front` of its tile, a block does this:
 *
 *   age the planes in registers, and fetch the edges of the neighbours' newest
 *   take level 0 from memory, and ask for the next plane
 *   for step in 0..depth { each sweep, on the plane that lies step * lag + its delay behind the front }
 *   store the last level
 *   barrier; publish this thread's edges; barrier */
#include "gpu/launch.h"
#include "gpu/timetile.h"

#include "analysis/facts.h"
#include "ir/linear.h"

typedef struct {
    Var *planes;  /* [level, age, row, column], with room for the neighbours' edges */
    Var *edges;   /* [level, row, column, thread's row, thread's column], or NULL */
    Var *fetched; /* [row, column]: the next plane, of a final version */
} Arrays;

typedef struct {
    Context *context;
    const TimeTiling *tiling;
    const Stencil *stencil;
    Launch launch;
    Arrays *arrays;                                                 /* of each version */
    Expr *low[MAX_AXES], *high[MAX_AXES];                           /* of all fields together */
    Expr *slot[PLANE_AXES], *below[PLANE_AXES], *above[PLANE_AXES]; /* the thread's place, and its neighbours' */
    Expr *corner[PLANE_AXES];                                       /* the patch's first point */
    Expr *first_plane, *end_plane;                                  /* that the tile finishes */
    ExprList hoisted;                                               /* in pairs: a load, and the let that holds it */
} TimePass;

static const char *const axis_names[PLANE_AXES] = {"row", "column"};

static Expr *add_loop(Context *context, Block **inside, const char *name, int start, int end) {
    if (end - start == 1) return expr_index(context, start);
    Stmt *loop = gpu_unrolled_loop(context, name, end);
    loop->start = expr_index(context, start);
    block_add(context, *inside, loop);
    *inside = &loop->body;
    return expr_var(context, loop->var);
}

static void loop_over_patch(const TimePass *pass, Block **inside, const int *margin, Expr **at) {
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        int extra = margin ? margin[axis] : 0;
        at[axis] = add_loop(pass->context, inside, axis_names[axis], -extra, pass->tiling->patch[axis] + extra);
    }
}

static Block *add_if(Context *context, Block *block, Expr *condition) {
    if (!condition || expr_is_number(condition, 1)) return block;
    block_add(context, block, stmt_if(context, condition, (Block){0}));
    return &LAST(*block)->body;
}

static Expr *is_between(Context *context, Expr *value, Expr *low, Expr *end) {
    return expr_both(context, expr_binary(context, OP_GE, value, low), expr_binary(context, OP_LT, value, end));
}

static const Arrays *arrays_of(const TimePass *pass, const Version *version) {
    return &pass->arrays[version - pass->tiling->versions.items];
}

static Expr *cell(const TimePass *pass, const Version *version, Expr *level, Expr *age, Expr *const *at) {
    return expr_load(pass->context, arrays_of(pass, version)->planes, (Expr *[]){level, age, at[ROWS], at[COLUMNS]},
                     NULL);
}

static void grid_point(const TimePass *pass, Expr *plane, Expr *const *at, Expr **point) {
    Context *context = pass->context;
    point[0] = plane;
    for (int plane_axis = 0; plane_axis < PLANE_AXES; plane_axis++) {
        int axis = timetile_axis(pass->stencil, plane_axis);
        if (axis >= 0) point[axis] = expr_add(context, pass->corner[plane_axis], at[plane_axis]);
    }
    if (pass->stencil->rank == 1)
        point[0] = expr_add(context, expr_times(context, plane, pass->tiling->inner[COLUMNS]), point[0]);
}

static Expr *dimension_end(Context *context, const Dimension *dimension) {
    return linear_tidy(context, expr_add(context, dimension->lower, dimension->extent));
}

/* Whether the field has the points from `point` to `length` further along the row. */
static Expr *has_points(const TimePass *pass, const Field *field, Expr *const *point, int length) {
    Context *context = pass->context;
    Expr *has = NULL;
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        const Dimension *dimension = field_dimension(field, axis);
        Expr *last = expr_plus(context, point[axis], axis == pass->stencil->rank - 1 ? length - 1 : 0);
        has = expr_both(context, has, expr_binary(context, OP_GE, point[axis], dimension->lower));
        has = expr_both(context, has, expr_binary(context, OP_LT, last, dimension_end(context, dimension)));
    }
    /* A sweep that is empty may name a field that does not exist. */
    for (int d = 0; d < field->array->rank; d++)
        if (field->fixed[d]) {
            const Dimension *dimension = &field->array->dimensions[d];
            has = expr_both(context, has,
                            is_between(context, field->fixed[d], dimension->lower, dimension_end(context, dimension)));
        }
    return has;
}

static Expr *element(const TimePass *pass, const Field *field, Expr *const *point, bool is_second) {
    Expr *place = field_element(pass->context, field, pass->stencil->rank, point);
    return is_second ? expr_load(pass->context, map_get(&pass->tiling->seconds, field->array), place->args, NULL)
                     : place;
}

/* Moves one row of the patch between memory and `own`, at once where it is whole and aligned. */
static void move_row(const TimePass *pass, const Field *field, Expr *plane, Expr *row, Var *own, bool is_store,
                     Block *out) {
    Context *context = pass->context;
    int length = pass->tiling->patch[COLUMNS], width = own->alignment / type_bytes(own->type);
    Expr *point[MAX_AXES], *zero = expr_index(context, 0);
    Block single = {0}, wide = {0}, *inside = &single;
    Expr *column = add_loop(context, &inside, "column", 0, length);
    grid_point(pass, plane, (Expr *[]){row, column}, point);
    Expr *held = expr_load(context, own, (Expr *[]){row, column}, NULL), *place = element(pass, field, point, is_store);
    block_add(context, add_if(context, inside, has_points(pass, field, point, 1)),
              is_store ? stmt_assign(context, place, held) : stmt_assign(context, held, place));
    if (width == 1 || field->dimensions[pass->stencil->rank - 1] != array_contiguous_dimension(field->array)) {
        block_add_all(context, out, single);
        return;
    }
    for (int first = 0; first < length; first += width) {
        grid_point(pass, plane, (Expr *[]){row, expr_index(context, first)}, point);
        held = expr_load(context, own, (Expr *[]){row, expr_index(context, first)}, NULL),
        place = element(pass, field, point, is_store);
        block_add(context, &wide, gpu_copy_wide(context, is_store ? place : held, is_store ? held : place, width));
    }
    grid_point(pass, plane, (Expr *[]){row, zero}, point);
    Expr *is_aligned = gpu_is_aligned(context, element(pass, field, point, is_store), own->alignment);
    block_add(context, out,
              stmt_if(context, expr_both(context, has_points(pass, field, point, length), is_aligned), wide));
    LAST(*out)->otherwise = single;
}

static Var *patch_array(const TimePass *pass, const Field *field, const char *suffix) {
    Context *context = pass->context;
    const int *patch = pass->tiling->patch;
    Expr *extents[] = {expr_index(context, patch[ROWS]), expr_index(context, patch[COLUMNS])};
    Var *array = var_new_array(context, gpu_name(context, field->array, suffix), field->array->type.scalar, 2, extents);
    int bytes = patch[COLUMNS] * type_bytes(array->type);
    array->alignment = bytes < GPU_WIDEST_ACCESS ? bytes : GPU_WIDEST_ACCESS;
    return array;
}

static void fetch(const TimePass *pass, Expr *front, Block *out) {
    Context *context = pass->context;
    EACH (version, pass->tiling->versions) {
        if (!version->is_final) continue;
        Block *inside = out;
        Expr *row = add_loop(context, &inside, "row", 0, pass->tiling->patch[ROWS]);
        Expr *plane = linear_tidy(context, expr_plus(context, front, pass->tiling->lag - version->delay));
        move_row(pass, version->field, plane, row, arrays_of(pass, version)->fetched, false, inside);
    }
}

static Expr *is_finished_here(const TimePass *pass, int axis, Expr *at) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *local = expr_add(context, expr_times(context, pass->slot[axis], tiling->patch[axis]), at);
    return is_between(context, local, expr_index(context, tiling->before[axis]),
                      expr_index(context, tiling->before[axis] + tiling->inner[axis]));
}

static void store(const TimePass *pass, const Version *version, Expr *front, Block *out) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *plane = expr_plus(context, front, -((tiling->depth - 1) * tiling->lag + version->delay)),
         *zero = expr_index(context, 0);
    Block *inside = add_if(context, out,
                           expr_both(context, is_between(context, plane, pass->first_plane, pass->end_plane),
                                     is_finished_here(pass, COLUMNS, zero)));
    Var *finished = patch_array(pass, version->field, "finished");
    block_add(context, inside, stmt_declare(context, finished, NULL));
    Expr *row = add_loop(context, &inside, "row", 0, tiling->patch[ROWS]);
    Block *gathering = inside;
    Expr *at[] = {row, add_loop(context, &gathering, "column", 0, tiling->patch[COLUMNS])};
    block_add(context, gathering,
              stmt_assign(context, expr_load(context, finished, at, NULL),
                          cell(pass, version, expr_index(context, tiling->depth), zero, at)));
    move_row(pass, version->field, plane, row, finished, true,
             add_if(context, inside, is_finished_here(pass, ROWS, row)));
}

static void age_planes(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    if (version->ages == 1) return;
    Expr *at[PLANE_AXES], *level = add_loop(context, &out, "level", 0, pass->tiling->depth + 1);
    Expr *younger =
        expr_sub(context, expr_index(context, version->ages - 2), add_loop(context, &out, "age", 0, version->ages - 1));
    loop_over_patch(pass, &out, version->reach, at);
    block_add(context, out,
              stmt_assign(context, cell(pass, version, level, expr_plus(context, younger, 1), at),
                          cell(pass, version, level, younger, at)));
}

/* What `subscripts` name of the edges, whose positions in a patch are stored without the gap between its two ends. */
static Expr *edge_cell(const TimePass *pass, const Version *version, Expr **subscripts) {
    Context *context = pass->context;
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        Expr **at = &subscripts[1 + axis];
        int gap = pass->tiling->patch[axis] - timetile_edge_positions(pass->tiling, version, axis);
        Expr *is_low = expr_binary(context, OP_LT, *at, expr_index(context, version->reach[axis]));
        if (gap) *at = expr_ternary(context, OP_CHOOSE, is_low, *at, expr_plus(context, *at, -gap));
    }
    return expr_load(context, arrays_of(pass, version)->edges, subscripts, NULL);
}

static void take_edges(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES], *level = add_loop(context, &out, "level", version->first_shared, version->last_shared + 1);
    loop_over_patch(pass, &out, version->reach, at);
    Expr *subscripts[] = {level, at[ROWS], at[COLUMNS], pass->slot[ROWS], pass->slot[COLUMNS]},
         *is_outside = expr_bool(context, false);
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        if (!version->reach[axis]) continue;
        int patch = pass->tiling->patch[axis];
        Expr *is_below = expr_binary(context, OP_LT, at[axis], expr_index(context, 0));
        Expr *is_above = expr_binary(context, OP_GE, at[axis], expr_index(context, patch));
        subscripts[1 + axis] = gpu_remainder(context, expr_plus(context, at[axis], patch), patch);
        subscripts[3 + axis] =
            expr_ternary(context, OP_CHOOSE, is_below, pass->below[axis],
                         expr_ternary(context, OP_CHOOSE, is_above, pass->above[axis], pass->slot[axis]));
        is_outside = expr_binary(context, OP_OR_ELSE, is_outside, expr_binary(context, OP_OR_ELSE, is_below, is_above));
    }
    Expr *edge = edge_cell(pass, version, subscripts);
    block_add(context, add_if(context, out, is_outside),
              stmt_assign(context, cell(pass, version, level, expr_index(context, 1), at), edge));
}

static void publish_edges(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES], *level = add_loop(context, &out, "level", version->first_shared, version->last_shared + 1);
    loop_over_patch(pass, &out, NULL, at);
    Expr *is_edge = expr_bool(context, false);
    for (int axis = 0; axis < PLANE_AXES && !expr_is_number(is_edge, 1); axis++) {
        int reach = version->reach[axis], patch = pass->tiling->patch[axis];
        if (!reach) continue;
        Expr *is_near =
            expr_binary(context, OP_OR_ELSE, expr_binary(context, OP_LT, at[axis], expr_index(context, reach)),
                        expr_binary(context, OP_GE, at[axis], expr_index(context, patch - reach)));
        is_edge = 2 * reach >= patch ? expr_bool(context, true) : expr_binary(context, OP_OR_ELSE, is_edge, is_near);
    }
    Expr *subscripts[] = {level, at[ROWS], at[COLUMNS], pass->slot[ROWS], pass->slot[COLUMNS]};
    Expr *edge = edge_cell(pass, version, subscripts);
    block_add(context, add_if(context, out, is_edge),
              stmt_assign(context, edge, cell(pass, version, level, expr_index(context, 0), at)));
}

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
    return cell(point->pass, source, expr_plus(context, point->step, !is_earlier), age, at);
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
        if (arrays_of(pass, version)->planes == expr->var) return false;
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
    loop_over_patch(pass, &out, NULL, point->at);
    grid_point(pass, plane, point->at, indices);
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        Expr *index = launch_let(&pass->launch, out, sweep->indices[axis]->name, indices[axis]);
        Expr *start = expr_substitute_all(context, sweep->start[axis], lets),
             *end = expr_substitute_all(context, sweep->end[axis], lets);
        is_inside = expr_both(context, is_inside, is_between(context, index, start, end));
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
        Expr *place = cell(pass, version, expr_plus(context, point->step, 1), expr_index(context, 0), point->at);
        block_add(
            context, out,
            stmt_assign(context, place, is_guarded ? value : expr_ternary(context, OP_CHOOSE, is_inside, value, old)));
    }
}

static void run_steps(TimePass *pass, Expr *front, bool is_interior, Block *out) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *step = add_loop(context, &out, "step", 0, tiling->depth), *end = expr_var(context, tiling->end_time);
    Expr *time = expr_add(context, expr_var(context, tiling->first_time), step);
    Expr *is_due = block_let(context, out, "is_due", expr_binary(context, OP_LT, time, end));
    Map lets = {0};
    map_put(context->arena, &lets, tiling->first_time,
            block_let(context, out, "time", expr_binary(context, OP_MIN, time, expr_plus(context, end, -1))));
    block_add_all(context, out, block_copy(context, pass->stencil->lets, &lets));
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
        grid_point(pass, expr_plus(context, front, -(tiling->depth - 1) * tiling->lag - tiling->delays[k]), near,
                   first);
        grid_point(pass, expr_plus(context, front, -tiling->delays[k]), far, last);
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
static void add_steps(TimePass *pass, Expr *front, Block *out) {
    if (!pass->stencil->has_moving_bounds) {
        run_steps(pass, front, true, add_if(pass->context, out, is_all_interior(pass, front)));
        out = &LAST(*out)->otherwise;
    }
    run_steps(pass, front, false, out);
}

static void take_fetched(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES], *zero = expr_index(context, 0);
    loop_over_patch(pass, &out, NULL, at);
    block_add(context, out,
              stmt_assign(context, cell(pass, version, zero, zero, at),
                          expr_load(context, arrays_of(pass, version)->fetched, at, NULL)));
}

static void comment_from(Block block, int first, const char *comment) {
    if (first < block.count) block.items[first]->comment = comment;
}

static Stmt *stream(TimePass *pass) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    int warming = (pass->stencil->rank > 1 ? tiling->depth * pass->stencil->below[0] : 0) + tiling->lag;
    Stmt *loop = stmt_loop(context, "front", expr_plus(context, pass->first_plane, -warming),
                           expr_plus(context, pass->end_plane, tiling->depth * tiling->lag));
    Expr *front = expr_var(context, loop->var);
    Block *body = &loop->body;
    loop->mode = LOOP_UNROLLED;
    loop->factor = 1;
    EACH (version, tiling->versions) /* after so many planes, the registers are back in their places */
        if (version->ages > loop->factor && version->ages <= 4) loop->factor = version->ages;
    EACH (version, tiling->versions) age_planes(pass, version, body);
    comment_from(*body, 0, "Each plane in registers grows one older, and the last one gets its neighbours' edges.");
    EACH (version, tiling->versions)
        if (arrays_of(pass, version)->edges) take_edges(pass, version, body);
    int first = body->count;
    EACH (version, tiling->versions)
        if (version->is_final) take_fetched(pass, version, body);
    comment_from(*body, first, "Level 0 is the grid before this pass. The next plane is on its way meanwhile.");
    fetch(pass, expr_plus(context, front, 1), body);
    add_steps(pass, front, body);
    EACH (version, tiling->versions)
        if (version->is_final) store(pass, version, front, body);
    if (!pass->launch.function->shared_bytes) return loop;
    block_add(context, body, gpu_barrier(context));
    EACH (version, tiling->versions)
        if (arrays_of(pass, version)->edges) publish_edges(pass, version, body);
    block_add(context, body, gpu_barrier(context));
    return loop;
}

static Var *shaped(Context *context, const Field *field, const char *suffix, int rank, const int *lowers,
                   const int *extents) {
    Var *array = var_new(context, VAR_LOCAL, gpu_name(context, field->array, suffix), field->array->type);
    Expr *lower[MAX_RANK], *extent[MAX_RANK];
    for (int d = 0; d < rank; d++)
        lower[d] = expr_index(context, lowers[d]), extent[d] = expr_index(context, extents[d]);
    var_shape(context, array, rank, lower, extent);
    return array;
}

static void declare_zeroed(TimePass *pass, Var *array) {
    block_add(pass->context, &pass->launch.body, stmt_declare(pass->context, array, NULL));
    LAST(pass->launch.body)->is_zeroed = true;
}

static Arrays allocate(TimePass *pass, const Version *version) {
    const TimeTiling *tiling = pass->tiling;
    const int *patch = tiling->patch, *reach = version->reach;
    Arrays arrays = {0};
    arrays.planes = shaped(
        pass->context, version->field, "planes", 4, (int[]){0, 0, -reach[ROWS], -reach[COLUMNS]},
        (int[]){tiling->depth + 1, version->ages, patch[ROWS] + 2 * reach[ROWS], patch[COLUMNS] + 2 * reach[COLUMNS]});
    declare_zeroed(pass, arrays.planes);
    if (version->is_final) {
        arrays.fetched = patch_array(pass, version->field, "fetched");
        declare_zeroed(pass, arrays.fetched);
        vars_add(pass->context, &pass->launch.function->written, map_get(&tiling->seconds, version->field->array));
    }
    if (version->last_shared < version->first_shared) return arrays;
    arrays.edges = shaped(
        pass->context, version->field, "edges", 5, (int[]){version->first_shared, 0, 0, 0, 0},
        (int[]){version->last_shared - version->first_shared + 1, timetile_edge_positions(tiling, version, ROWS),
                timetile_edge_positions(tiling, version, COLUMNS), tiling->threads[ROWS], tiling->threads[COLUMNS]});
    launch_share(&pass->launch, arrays.edges);
    return arrays;
}

static Expr *host_let(TimePass *pass, const char *name, Expr *value) {
    return value->op == OP_CONST || value->op == OP_VAR ? value
                                                        : block_let(pass->context, &pass->launch.host, name, value);
}

static void find_domain(TimePass *pass) {
    Context *context = pass->context;
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        Expr *low = NULL, *high = NULL;
        EACH (field, pass->stencil->fields) {
            const Dimension *dimension = field_dimension(*field, axis);
            Expr *end = dimension_end(context, dimension);
            low = !low || expr_equal(low, dimension->lower) ? dimension->lower
                                                            : expr_binary(context, OP_MIN, low, dimension->lower);
            high = !high || expr_equal(high, end) ? end : expr_binary(context, OP_MAX, high, end);
        }
        pass->low[axis] = host_let(pass, "low", low);
        pass->high[axis] = host_let(pass, "high", high);
    }
}

static Expr *domain_pieces(const TimePass *pass, int plane_axis) {
    int axis = timetile_axis(pass->stencil, plane_axis);
    if (axis < 0) return expr_index(pass->context, 1);
    return gpu_divide_up(pass->context, expr_sub(pass->context, pass->high[axis], pass->low[axis]),
                         expr_index(pass->context, pass->tiling->inner[plane_axis]));
}

static void place_thread(TimePass *pass, Expr *const *tile) {
    Context *context = pass->context;
    Launch *launch = &pass->launch;
    const TimeTiling *tiling = pass->tiling;
    launch->thread =
        launch_let(launch, &launch->prologue, "thread", expr_new(context, OP_THREAD_ID, TYPE_INDEX, 0, NULL));
    bool is_flat = tiling->threads[ROWS] == 1;
    Expr *slots[] = {is_flat ? expr_index(context, 0) : gpu_divide(context, launch->thread, tiling->threads[COLUMNS]),
                     is_flat ? launch->thread : gpu_remainder(context, launch->thread, tiling->threads[COLUMNS])};
    for (int k = 0; k < PLANE_AXES; k++) {
        int axis = timetile_axis(pass->stencil, k);
        const char *name = axis_names[k];
        Expr *slot = pass->slot[k] =
            launch_let(launch, &launch->prologue, arena_printf(context->arena, "%s_slot", name), slots[k]);
        if (axis < 0) continue;
        pass->below[k] = block_let(context, &launch->prologue, arena_printf(context->arena, "%s_below", name),
                                   expr_binary(context, OP_MAX, expr_plus(context, slot, -1), expr_index(context, 0)));
        pass->above[k] = block_let(
            context, &launch->prologue, arena_printf(context->arena, "%s_above", name),
            expr_binary(context, OP_MIN, expr_plus(context, slot, 1), expr_index(context, tiling->threads[k] - 1)));
        Expr *origin = expr_add(context, pass->low[axis], expr_times(context, tile[k], tiling->inner[k]));
        Expr *corner = expr_plus(context, expr_add(context, origin, expr_times(context, slot, tiling->patch[k])),
                                 -tiling->before[k]);
        pass->corner[k] =
            launch_let(launch, &launch->tile_head, arena_printf(context->arena, "first_%s", name), corner);
    }
}

/* Long tiles repeat less of their neighbours' work, but there must be enough of them to fill the device. */
static void place_tiles(TimePass *pass) {
    enum { LONGEST_PER_RIM = 32 };
    Context *context = pass->context;
    Launch *launch = &pass->launch;
    const TimeTiling *tiling = pass->tiling;
    bool is_line = pass->stencil->rank == 1;
    Expr *one = expr_index(context, 1), *low = is_line ? expr_index(context, 0) : pass->low[0];
    Expr *high = is_line ? host_let(pass, "pieces", domain_pieces(pass, COLUMNS)) : pass->high[0],
         *planes = expr_sub(context, high, low);
    Expr *rows = host_let(pass, "row_tiles", domain_pieces(pass, ROWS));
    Expr *columns = is_line ? one : host_let(pass, "column_tiles", domain_pieces(pass, COLUMNS)),
         *across = expr_mul(context, rows, columns);
    int rim = tiling->depth * (tiling->lag + (is_line ? 0 : pass->stencil->below[0])) + tiling->lag + 1;
    Expr *length = gpu_divide(context, expr_mul(context, planes, across), tiling->tiles);
    length = expr_binary(context, OP_MIN, length, expr_index(context, LONGEST_PER_RIM * rim));
    length = expr_binary(context, OP_MAX, length, expr_index(context, rim));
    Expr *layers =
        host_let(pass, "layers", expr_binary(context, OP_MAX, expr_binary(context, OP_DIV, planes, length), one));
    length = host_let(pass, "tile_planes", expr_binary(context, OP_MAX, gpu_divide_up(context, planes, layers), one));
    launch->tiles = host_let(pass, "tiles", expr_mul(context, gpu_divide_up(context, planes, length), across));
    launch->tile = expr_var(context, var_new(context, VAR_INDEX, "tile", TYPE_INDEX));
    ExprList tile =
        gpu_split_position(context, launch->tile, (ExprList){(Expr *[]){launch->tiles, rows, columns}, 3, 3});
    pass->first_plane = launch_let(launch, &launch->tile_head, "first_plane",
                                   expr_add(context, low, expr_mul(context, tile.items[0], length)));
    pass->end_plane = launch_let(launch, &launch->tile_head, "end_plane",
                                 expr_binary(context, OP_MIN, expr_add(context, pass->first_plane, length), high));
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        PUSH(context->arena, launch->sizes, pass->low[axis]);
        PUSH(context->arena, launch->sizes, pass->high[axis]);
    }
    place_thread(pass, tile.items + 1);
}

static Expr *bind_input(Context *context, Expr *expr, void *inputs) {
    Expr *value = expr->var ? map_get(inputs, expr->var) : NULL;
    if (!value || expr->op == OP_VAR) return value ? value : expr;
    return expr_load(context, value->var, expr->args, NULL);
}

/* Passes since the tiling was planned may have renamed its inputs, or found their values. */
static void bind_inputs(TimePass *pass, const Expr *effect) {
    Context *context = pass->context;
    Launch *launch = &pass->launch;
    Map inputs = {0};
    for (int k = 0; k < pass->tiling->inputs.count; k++)
        map_put(context->arena, &inputs, pass->tiling->inputs.items[k], effect->args[k + 1]);
    Block parts[] = {launch->host, launch->prologue, launch->tile_head, launch->body};
    for (int k = 0; k < COUNT_OF(parts); k++) block_rewrite_exprs(context, parts[k], bind_input, &inputs);
    EACH (size, launch->sizes) *size = expr_rewrite(context, *size, bind_input, &inputs);
    EACH (array, launch->function->written) *array = ((Expr *)map_get(&inputs, *array))->var;
}

void time_pass_lower(Context *context, Kernel *kernel, const TimeTiling *tiling, const Expr *effect,
                     GpuProgram *program, Block *out) {
    GpuFunction *function = NEW(context->arena, GpuFunction);
    *function =
        (GpuFunction){tiling->label, tiling->location, .threads = tiling->threads[ROWS] * tiling->threads[COLUMNS],
                      .resident_blocks = tiling->resident > 1 ? tiling->resident : 0};
    TimePass pass = {context,
                     tiling,
                     tiling->stencil,
                     {context, kernel, NULL, function, .location = tiling->location},
                     .arrays = NEW_ARRAY(context->arena, Arrays, tiling->versions.count)};
    find_domain(&pass);
    place_tiles(&pass);
    for (int k = 0; k < tiling->versions.count; k++) pass.arrays[k] = allocate(&pass, &tiling->versions.items[k]);
    Stmt *loop = stream(&pass);
    fetch(&pass, loop->start, &pass.launch.body);
    block_add(context, &pass.launch.body, loop);
    bind_inputs(&pass, effect);
    launch_finish(&pass.launch, program, out);
}
