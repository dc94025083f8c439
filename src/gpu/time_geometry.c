/* Cuts a grid into the overlapping tiles of a time pass, and finds each thread's patch. */
#include "gpu/time_pass.h"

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
            Expr *end = gpu_dimension_end(context, dimension);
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
        const char *name = time_axis_names[k];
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

/* Long tiles repeat less of their neighbours' work, and many fill the device evenly. Up to three quarters of the tiles
 * that were asked for are given up to keep each a few times as long as its rim. */
static Expr *tile_length(TimePass *pass, Expr *planes, Expr *across, int64_t rim) {
    enum { FEW = 4, LONGEST_PER_RIM = 32 };
    Context *context = pass->context;
    Expr *one = expr_index(context, 1);
    Expr *even =
        host_let(pass, "even_planes", gpu_divide(context, expr_mul(context, planes, across), pass->tiling->tiles));
    Expr *least = expr_binary(context, OP_MIN, expr_times(context, expr_plus(context, even, 1), FEW),
                              expr_index(context, FEW * rim));
    Expr *length = expr_binary(context, OP_MIN, even, expr_index(context, LONGEST_PER_RIM * rim));
    length = expr_binary(context, OP_MAX, length, expr_binary(context, OP_MAX, least, expr_index(context, rim)));
    Expr *layers =
        host_let(pass, "layers", expr_binary(context, OP_MAX, expr_binary(context, OP_DIV, planes, length), one));
    return host_let(pass, "tile_planes", expr_binary(context, OP_MAX, gpu_divide_up(context, planes, layers), one));
}

void time_place_tiles(TimePass *pass) {
    Context *context = pass->context;
    Launch *launch = &pass->launch;
    const TimeTiling *tiling = pass->tiling;
    bool is_line = pass->stencil->rank == 1;
    find_domain(pass);
    Expr *one = expr_index(context, 1), *low = is_line ? expr_index(context, 0) : pass->low[0];
    Expr *high = is_line ? host_let(pass, "pieces", domain_pieces(pass, COLUMNS)) : pass->high[0],
         *planes = expr_sub(context, high, low);
    Expr *rows = host_let(pass, "row_tiles", domain_pieces(pass, ROWS));
    Expr *columns = is_line ? one : host_let(pass, "column_tiles", domain_pieces(pass, COLUMNS)),
         *across = expr_mul(context, rows, columns);
    int rim = tiling->depth * (tiling->lag + (is_line ? 0 : pass->stencil->below[0])) + tiling->lag + 1;
    Expr *length = tile_length(pass, planes, across, rim);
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
