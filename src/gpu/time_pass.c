/* Writes the launch for one pass of a time tile; see timetile.h. For each plane `front` of its tile, a block does this:
 *
 *   age the planes in registers
 *   take level 0 from memory, and ask for the next plane
 *   for step in 0..depth { take the neighbours' edges; each sweep, on the plane that lies step * lag + its delay behind
 * the front } store the last level barrier; publish this thread's edges; barrier */
#include "gpu/time_pass.h"

#include "ir/linear.h"

const char *const time_axis_names[PLANE_AXES] = {"row", "column"};

void time_loop_over_patch(const TimePass *pass, Block **inside, const int *margin, Expr **at) {
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        int extra = margin ? margin[axis] : 0;
        at[axis] =
            gpu_add_loop(pass->context, inside, time_axis_names[axis], -extra, pass->tiling->patch[axis] + extra);
    }
}

const VersionArrays *time_arrays(const TimePass *pass, const Version *version) {
    return &pass->arrays[version - pass->tiling->versions.items];
}

Expr *time_cell(const TimePass *pass, const Version *version, Expr *level, Expr *age, Expr *const *at) {
    return expr_load(pass->context, time_arrays(pass, version)->planes, (Expr *[]){level, age, at[ROWS], at[COLUMNS]},
                     NULL);
}

void time_grid_point(const TimePass *pass, Expr *plane, Expr *const *at, Expr **point) {
    Context *context = pass->context;
    point[0] = plane;
    for (int plane_axis = 0; plane_axis < PLANE_AXES; plane_axis++) {
        int axis = timetile_axis(pass->stencil, plane_axis);
        if (axis >= 0) point[axis] = expr_add(context, pass->corner[plane_axis], at[plane_axis]);
    }
    if (pass->stencil->rank == 1)
        point[0] = expr_add(context, expr_times(context, plane, pass->tiling->inner[COLUMNS]), point[0]);
}

/* Whether the field has the points from `point` to `length` further along the row. */
static Expr *has_points(const TimePass *pass, const Field *field, Expr *const *point, int length) {
    Context *context = pass->context;
    Expr *has = NULL;
    for (int axis = 0; axis < pass->stencil->rank; axis++) {
        const Dimension *dimension = field_dimension(field, axis);
        Expr *last = expr_plus(context, point[axis], axis == pass->stencil->rank - 1 ? length - 1 : 0);
        has = expr_both(context, has, expr_binary(context, OP_GE, point[axis], dimension->lower));
        has = expr_both(context, has, expr_binary(context, OP_LT, last, gpu_dimension_end(context, dimension)));
    }
    /* A sweep that is empty may name a field that does not exist. */
    for (int d = 0; d < field->array->rank; d++)
        if (field->fixed[d]) {
            const Dimension *dimension = &field->array->dimensions[d];
            has = expr_both(
                context, has,
                gpu_is_between(context, field->fixed[d], dimension->lower, gpu_dimension_end(context, dimension)));
        }
    return has;
}

static Expr *element(const TimePass *pass, const Field *field, Expr *const *point, bool is_second) {
    Expr *place = field_element(pass->context, field, pass->stencil->rank, point);
    return is_second ? expr_load(pass->context, map_get(&pass->tiling->seconds, field->array), place->args, NULL)
                     : place;
}

/* One row of the patch, in memory and in `own`. */
typedef struct {
    const Field *field;
    Expr *plane, *row;
    Var *own;
    bool is_store;
} Row;

static Expr *row_place(const TimePass *pass, const Row *row, Expr *column, Expr **point) {
    time_grid_point(pass, row->plane, (Expr *[]){row->row, column}, point);
    return element(pass, row->field, point, row->is_store);
}

static Block move_singly(const TimePass *pass, const Row *row) {
    Context *context = pass->context;
    Block all = {0}, *inside = &all;
    Expr *point[MAX_AXES], *column = gpu_add_loop(context, &inside, "column", 0, pass->tiling->patch[COLUMNS]);
    Expr *held = expr_load(context, row->own, (Expr *[]){row->row, column}, NULL),
         *place = row_place(pass, row, column, point);
    inside = gpu_add_if(context, inside, has_points(pass, row->field, point, 1));
    block_add(context, inside, row->is_store ? stmt_assign(context, place, held) : stmt_assign(context, held, place));
    return all;
}

static Block move_at_once(const TimePass *pass, const Row *row) {
    Context *context = pass->context;
    Block all = {0};
    int width = row->own->alignment / type_bytes(row->own->type);
    for (int first = 0; first < pass->tiling->patch[COLUMNS]; first += width) {
        Expr *point[MAX_AXES], *column = expr_index(context, first), *place = row_place(pass, row, column, point);
        Expr *held = expr_load(context, row->own, (Expr *[]){row->row, column}, NULL);
        block_add(context, &all,
                  gpu_copy_wide(context, row->is_store ? place : held, row->is_store ? held : place, width));
    }
    return all;
}

/* Whether the row is whole and aligned; NULL if it is always moved singly. Loading two elements at once gains nothing.
 */
static Expr *is_regular(const TimePass *pass, const Row *row) {
    Context *context = pass->context;
    int width = row->own->alignment / type_bytes(row->own->type);
    if (width <= (row->is_store ? 1 : 2) ||
        row->field->dimensions[pass->stencil->rank - 1] != array_contiguous_dimension(row->field->array))
        return NULL;
    Expr *point[MAX_AXES], *first = row_place(pass, row, expr_index(context, 0), point);
    return expr_both(context, has_points(pass, row->field, point, pass->tiling->patch[COLUMNS]),
                     gpu_is_aligned(context, first, row->own->alignment));
}

static void store_row(const TimePass *pass, const Row *row, Block *out) {
    Expr *condition = is_regular(pass, row);
    if (condition) {
        block_add(pass->context, out, stmt_if(pass->context, condition, move_at_once(pass, row)));
        out = &LAST(*out)->otherwise;
    }
    block_add_all(pass->context, out, move_singly(pass, row));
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

/* A thread would wait for its loads where two ways of making them meet. So each row has one way ahead of time, and a
 * row that is not regular enough for that is made up for `is_late`, when it is needed. */
static void fetch(const TimePass *pass, Expr *front, bool is_late, Block *out) {
    Context *context = pass->context;
    EACH (version, pass->tiling->versions) {
        if (!version->is_final) continue;
        Block rows = {0}, *inside = &rows;
        Row row = {version->field, .own = time_arrays(pass, version)->fetched};
        row.plane = linear_tidy(context, expr_plus(context, front, pass->tiling->lag - version->delay));
        row.row = gpu_add_loop(context, &inside, "row", 0, pass->tiling->patch[ROWS]);
        Expr *condition = is_regular(pass, &row);
        if (is_late && !condition) continue;
        gpu_add_guarded(context, inside, is_late ? expr_unary(context, OP_NOT, condition) : condition,
                        condition && !is_late ? move_at_once(pass, &row) : move_singly(pass, &row));
        block_add_all(context, out, rows);
    }
}

static Expr *is_finished_here(const TimePass *pass, int axis, Expr *at) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *local = expr_add(context, expr_times(context, pass->slot[axis], tiling->patch[axis]), at);
    return gpu_is_between(context, local, expr_index(context, tiling->before[axis]),
                          expr_index(context, tiling->before[axis] + tiling->inner[axis]));
}

static void store(const TimePass *pass, const Version *version, Expr *front, Block *out) {
    Context *context = pass->context;
    const TimeTiling *tiling = pass->tiling;
    Expr *plane = expr_plus(context, front, -((tiling->depth - 1) * tiling->lag + version->delay)),
         *zero = expr_index(context, 0);
    Block *inside = gpu_add_if(context, out,
                               expr_both(context, gpu_is_between(context, plane, pass->first_plane, pass->end_plane),
                                         is_finished_here(pass, COLUMNS, zero)));
    Var *finished = patch_array(pass, version->field, "finished");
    block_add(context, inside, stmt_declare(context, finished, NULL));
    Expr *row = gpu_add_loop(context, &inside, "row", 0, tiling->patch[ROWS]);
    Block *gathering = inside;
    Expr *at[] = {row, gpu_add_loop(context, &gathering, "column", 0, tiling->patch[COLUMNS])};
    block_add(context, gathering,
              stmt_assign(context, expr_load(context, finished, at, NULL),
                          time_cell(pass, version, expr_index(context, tiling->depth), zero, at)));
    store_row(pass, &(Row){version->field, plane, row, finished, true},
              gpu_add_if(context, inside, is_finished_here(pass, ROWS, row)));
}

static void age_planes(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    if (version->ages == 1) return;
    Expr *at[PLANE_AXES], *level = gpu_add_loop(context, &out, "level", 0, pass->tiling->depth + 1);
    Expr *younger = expr_sub(context, expr_index(context, version->ages - 2),
                             gpu_add_loop(context, &out, "age", 0, version->ages - 1));
    time_loop_over_patch(pass, &out, version->reach, at);
    block_add(context, out,
              stmt_assign(context, time_cell(pass, version, level, expr_plus(context, younger, 1), at),
                          time_cell(pass, version, level, younger, at)));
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
    return expr_load(context, time_arrays(pass, version)->edges, subscripts, NULL);
}

static void take_level(const TimePass *pass, const Version *version, Expr *level, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES];
    time_loop_over_patch(pass, &out, version->reach, at);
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
    block_add(context, gpu_add_if(context, out, is_outside),
              stmt_assign(context, time_cell(pass, version, level, expr_index(context, 1), at), edge));
}

/* Edges are read just before the first step that uses them, so that they take registers for less time. */
void time_take_edges(const TimePass *pass, Expr *step, Block *out) {
    Context *context = pass->context;
    EACH (version, pass->tiling->versions) {
        if (!time_arrays(pass, version)->edges) continue;
        bool is_read_within_step = version->last_shared == pass->tiling->depth;
        if (is_read_within_step && version->first_shared == 0) {
            Expr *zero = expr_index(context, 0);
            take_level(pass, version, zero, gpu_add_if(context, out, expr_binary(context, OP_EQ, step, zero)));
        }
        take_level(pass, version, expr_plus(context, step, is_read_within_step), out);
    }
}

static void publish_edges(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES],
        *level = gpu_add_loop(context, &out, "level", version->first_shared, version->last_shared + 1);
    time_loop_over_patch(pass, &out, NULL, at);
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
    block_add(context, gpu_add_if(context, out, is_edge),
              stmt_assign(context, edge, time_cell(pass, version, level, expr_index(context, 0), at)));
}

static void take_fetched(const TimePass *pass, const Version *version, Block *out) {
    Context *context = pass->context;
    Expr *at[PLANE_AXES], *zero = expr_index(context, 0);
    time_loop_over_patch(pass, &out, NULL, at);
    block_add(context, out,
              stmt_assign(context, time_cell(pass, version, zero, zero, at),
                          expr_load(context, time_arrays(pass, version)->fetched, at, NULL)));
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
    comment_from(*body, 0, "Each plane in registers grows one older.");
    int first = body->count;
    fetch(pass, front, true, body);
    EACH (version, tiling->versions)
        if (version->is_final) take_fetched(pass, version, body);
    comment_from(*body, first, "Level 0 is the grid before this pass. The next plane is on its way meanwhile.");
    fetch(pass, expr_plus(context, front, 1), false, body);
    time_add_steps(pass, front, body);
    EACH (version, tiling->versions)
        if (version->is_final) store(pass, version, front, body);
    if (!pass->launch.function->shared_bytes) return loop;
    block_add(context, body, gpu_barrier(context));
    EACH (version, tiling->versions)
        if (time_arrays(pass, version)->edges) publish_edges(pass, version, body);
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

static VersionArrays allocate(TimePass *pass, const Version *version) {
    const TimeTiling *tiling = pass->tiling;
    const int *patch = tiling->patch, *reach = version->reach;
    VersionArrays arrays = {0};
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
                     .arrays = NEW_ARRAY(context->arena, VersionArrays, tiling->versions.count)};
    time_place_tiles(&pass);
    for (int k = 0; k < tiling->versions.count; k++) pass.arrays[k] = allocate(&pass, &tiling->versions.items[k]);
    Stmt *loop = stream(&pass);
    fetch(&pass, loop->start, false, &pass.launch.body);
    block_add(context, &pass.launch.body, loop);
    bind_inputs(&pass, effect);
    launch_finish(&pass.launch, program, out);
}
