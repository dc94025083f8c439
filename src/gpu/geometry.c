/* Works out how many tiles there are, on the host, and where each thread stands in its tile, on the device.
 *
 *   forall j in 1..m, i in 0..n        let i_tiles = (n + 31) / 32;   let tiles = (m + 6) / 8 * i_tiles;
 *   threads j by 8; threads i by 32;   ...
 *                                      let j = 1 + tile / i_tiles * 8 + thread / 32;
 *                                      let i = tile % i_tiles * 32 + thread % 32; */
#include "gpu/launch.h"

#include "ir/linear.h"

/* An axis of the plan, or a grid loop that is in none. */
typedef struct {
    LIST(Coordinate *) members;
    ExprList runs;      /* how many each member has */
    Expr *slots, *slot; /* in a block, and this thread's */
    Expr *tiles;
} Direction;

typedef LIST(Direction) DirectionList;

static Expr *host_size(Launch *launch, const char *name, Expr *value) {
    if (value->op == OP_CONST || value->op == OP_VAR) return value;
    Expr *size = block_let(launch->context, &launch->host, name, value);
    PUSH(launch->context->arena, launch->counts, size->var);
    return size;
}

static bool is_extent(const Kernel *kernel, const Expr *expr) {
    EACH (parameter, kernel->parameters)
        for (int d = 0; d < (*parameter)->rank; d++)
            if (expr_equal((*parameter)->dimensions[d].extent, expr)) return true;
    return false;
}

static Expr *trip_count(Launch *launch, const Stmt *loop) {
    Expr *trips = stmt_trip_count(launch->context, loop);
    if (is_extent(launch->kernel, trips)) return trips;
    return expr_binary(launch->context, OP_MAX, trips, expr_index(launch->context, 0));
}

/* An array that the loop's index walks along, such as the entries of a sparse matrix, is about as long as all the
 * teams' loops together. */
static Expr *average_trips(Launch *launch, const Stmt *loop) {
    Context *context = launch->context;
    AccessList accesses = block_accesses(context, loop->body, NULL);
    EACH (access, accesses) {
        const Var *array = access->place->var;
        if (array->rank != 1 || !var_is_parameter(array) || access->place->args[0]->var != loop->var) continue;
        Expr *teams = expr_binary(context, OP_MAX, launch->iterations, expr_index(context, 1));
        return expr_binary(context, OP_DIV, array->dimensions[0].extent, teams);
    }
    return expr_index(context, 128);
}

static Expr *expected_trips(Launch *launch) {
    Context *context = launch->context;
    Expr *most = NULL;
    ExprList seen = {0};
    EACH (nest, launch->plan->nests) {
        Expr *product = expr_index(context, 1);
        EACH (loop, nest->loops) {
            Expr *trips = nest_bound(context, launch->plan->root, stmt_trip_count(context, *loop), true);
            if (!trips || expr_has_op(trips, OP_LOAD)) trips = average_trips(launch, *loop);
            product = expr_mul(context, product, trips);
        }
        bool is_new = true;
        EACH (other, seen) is_new &= !expr_equal(*other, product);
        PUSH(context->arena, seen, product);
        if (is_new) most = most ? expr_binary(context, OP_MAX, most, product) : product;
    }
    return most;
}

static void place_in_chosen_team(Launch *launch) {
    Context *context = launch->context;
    Expr *threads = expr_index(context, launch->function->threads);
    Expr *operands[] = {expected_trips(launch), launch->iterations, threads};
    Expr *bits =
        block_let(context, &launch->host, "lane_bits", expr_new(context, OP_LANE_BITS, TYPE_INDEX, 3, operands));
    launch->lanes =
        block_let(context, &launch->host, "lanes", expr_binary(context, OP_SHL, expr_index(context, 1), bits));
    launch->teams = block_let(context, &launch->host, "teams", expr_binary(context, OP_DIV, threads, launch->lanes));
    PUSH(context->arena, launch->bounded, bits->var);
    PUSH(context->arena, launch->bounded, launch->lanes->var);
    PUSH(context->arena, launch->bounded, launch->teams->var);
    Expr *lane = expr_binary(context, OP_AND, launch->thread, expr_plus(context, launch->lanes, -1));
    launch->team = launch_let(launch, &launch->prologue, "team", expr_binary(context, OP_SHR, launch->thread, bits));
    launch->lane = launch_let(launch, &launch->prologue, "lane", lane);
}

static void place_in_team(Launch *launch) {
    Context *context = launch->context;
    const Plan *plan = launch->plan;
    if (!plan->lanes) {
        place_in_chosen_team(launch);
        return;
    }
    int teams = launch->function->threads / plan->lanes, faster = plan->is_strided ? teams : plan->lanes;
    Expr *low = gpu_remainder(context, launch->thread, faster), *high = gpu_divide(context, launch->thread, faster);
    if (faster == launch->function->threads) {
        low = faster == 1 ? low : launch->thread;
        high = expr_index(context, 0);
    }
    launch->lanes = expr_index(context, plan->lanes);
    launch->teams = expr_index(context, teams);
    launch->team = launch_let(launch, &launch->prologue, "team", plan->is_strided ? low : high);
    launch->lane = launch_let(launch, &launch->prologue, "lane", plan->is_strided ? high : low);
}

static Coordinate *coordinate_of(Launch *launch, const Stmt *loop) {
    EACH (coordinate, launch->coordinates)
        if (coordinate->grid->loop == loop) return coordinate;
    BUG("an axis holds a loop that is not in the grid");
}

static void place_on_axis(Launch *launch, const Axis *axis, Direction *direction) {
    Context *context = launch->context;
    const Plan *plan = launch->plan;
    ExprList extents = {0};
    EACH (other, plan->axes) PUSH(context->arena, extents, expr_index(context, other->threads));
    LAST(extents) = plan->axes.count == 1 ? launch->teams : gpu_divide(context, LAST(extents), plan->lanes);
    int number = (int)(axis - plan->axes.items);
    Expr *slot = gpu_split_position(context, launch->team, extents).items[number];
    direction->slots = extents.items[number];
    direction->slot = launch_let(launch, &launch->prologue, gpu_name(context, axis->loops.items[0]->var, "slot"), slot);
}

/* A loop over all of a row but its ends gets threads for those too: then a warp's stores fill whole sectors. */
static Expr *cover_rows(Launch *launch, Coordinate *at, Expr *trips) {
    enum { WIDEST_BORDER = 8 };
    Context *context = launch->context;
    const Stmt *loop = at->grid->loop;
    if (launch->plan->nests.count || loop->step != 1 || at->grid->run > 1 || trips->op == OP_CONST) return trips;
    AccessList accesses = block_accesses(context, launch->body, NULL);
    EACH (access, accesses) {
        const Var *array = access->place->var;
        int d = array_contiguous_dimension(array);
        if (!access->is_write || d < 0 || access->place->args[d]->op != OP_VAR ||
            access->place->args[d]->var != loop->var)
            continue;
        const Dimension *row = &array->dimensions[d];
        int64_t below, above;
        if (!linear_difference(context, loop->start, row->lower, &below) || below < 0 || below > WIDEST_BORDER)
            continue;
        if (!linear_difference(context, expr_add(context, row->lower, row->extent), loop->end, &above)) continue;
        if (above < 0 || above > WIDEST_BORDER || !(below + above)) continue;
        at->skipped = (int)below;
        at->is_ragged = true;
        PUSH(context->arena, launch->sizes, row->extent);
        return row->extent;
    }
    return trips;
}

static Direction direction_of(Launch *launch, Stmt *loop) {
    Context *context = launch->context;
    const Axis *axis = plan_axis(launch->plan, loop);
    Direction direction = {.slots = expr_index(context, 1), .slot = expr_index(context, 0)};
    if (axis) place_on_axis(launch, axis, &direction);
    Block loops = axis ? axis->loops : block_of(context, loop);
    Expr *runs = expr_index(context, 1);
    EACH (member, loops) {
        Coordinate *coordinate = coordinate_of(launch, *member);
        Expr *count = trip_count(launch, *member);
        if (loops.count > 1 && member == &LAST(loops)) count = cover_rows(launch, coordinate, count);
        if (loops.count > 1) {
            count = gpu_divide_up(context, count, expr_index(context, coordinate->grid->run));
            count = host_size(launch, gpu_name(context, (*member)->var, coordinate->grid->run > 1 ? "runs" : "count"),
                              count);
        }
        PUSH(context->arena, direction.members, coordinate);
        PUSH(context->arena, direction.runs, count);
        runs = expr_mul(context, runs, count);
    }
    const GridLoop *first = direction.members.items[0]->grid;
    Expr *per_tile = expr_times(context, direction.slots, loops.count > 1 ? 1 : first->run * first->times);

    direction.tiles = gpu_divide_up(context, runs, per_tile);
    return direction;
}

static bool divides(Context *context, const Stmt *loop, Expr *part) {
    int64_t trips, size;
    if (!expr_is_integer(part, &size)) return false;
    return size == 1 || (nest_has_constant_trips(context, loop, &trips) && trips % size == 0);
}

static void place_alone(Launch *launch, const Direction *direction, Expr *tile) {
    Context *context = launch->context;
    Coordinate *at = direction->members.items[0];
    const Stmt *loop = at->grid->loop;
    Expr *width = expr_times(context, direction->slots, at->grid->run * at->grid->times);
    at->slots = direction->slots;
    at->is_ragged = !divides(context, loop, width);
    at->local = var_new(context, VAR_LET, gpu_name(context, loop->var, "local"), TYPE_INDEX);
    at->first_local = expr_times(context, direction->slot, at->grid->run);
    at->origin = nest_index_at(context, loop, expr_mul(context, tile, width));
    if (launch->plan->stages.count)
        at->origin = launch_let(launch, &launch->tile_head, gpu_name(context, loop->var, "origin"), at->origin);
    at->first = expr_add(context, at->origin, expr_times(context, at->first_local, loop->step));
}

static void place_flattened(Launch *launch, const Direction *direction, Expr *tile) {
    Context *context = launch->context;
    Expr *flat = expr_add(context, expr_mul(context, tile, direction->slots), direction->slot);
    flat = launch_let(launch, &launch->tile_head, "flat", flat);
    ExprList positions = gpu_split_position(context, flat, direction->runs);
    for (int k = 0; k < direction->members.count; k++) {
        Coordinate *at = direction->members.items[k];
        at->slots = expr_index(context, 1);
        at->is_ragged |= k == 0 || !divides(context, at->grid->loop, expr_index(context, at->grid->run));
        at->first = nest_index_at(context, at->grid->loop, expr_times(context, positions.items[k], at->grid->run));
        if (at->skipped) at->first = linear_tidy(context, expr_plus(context, at->first, -at->skipped));
    }
}

static DirectionList count_tiles(Launch *launch) {
    Context *context = launch->context;
    DirectionList directions = {0};
    EACH (grid, launch->plan->grid) {
        const Axis *axis = plan_axis(launch->plan, grid->loop);
        if (!axis || axis->loops.items[0] == grid->loop)
            PUSH(context->arena, directions, direction_of(launch, grid->loop));
    }
    launch->tiles = expr_index(context, 1);
    EACH (direction, directions) {
        const char *name = gpu_name(context, direction->members.items[0]->grid->loop->var, "tiles");
        if (directions.count > 1) direction->tiles = host_size(launch, name, direction->tiles);
        launch->tiles = expr_mul(context, launch->tiles, direction->tiles);
    }
    launch->tiles = host_size(launch, "tiles", launch->tiles);
    return directions;
}

void launch_place_threads(Launch *launch) {
    Context *context = launch->context;
    launch->thread =
        launch_let(launch, &launch->prologue, "thread", expr_new(context, OP_THREAD_ID, TYPE_INDEX, 0, NULL));
    if (launch->plan->grid.count) launch->tile = expr_var(context, var_new(context, VAR_INDEX, "tile", TYPE_INDEX));
    launch->iterations = expr_index(context, 1);
    EACH (grid, launch->plan->grid) {
        PUSH(context->arena, launch->coordinates, {.grid = grid});
        PUSH(context->arena, launch->sizes, grid->loop->start);
        PUSH(context->arena, launch->sizes, grid->loop->end);
        launch->iterations = expr_mul(context, launch->iterations, trip_count(launch, grid->loop));
    }
    PUSH(context->arena, launch->sizes, launch->iterations);
    place_in_team(launch);
    DirectionList directions = count_tiles(launch);
    ExprList extents = {0};
    EACH (direction, directions) PUSH(context->arena, extents, direction->tiles);
    ExprList tiles = gpu_split_position(context, launch->tile, extents);
    for (int d = 0; d < directions.count; d++) {
        const Direction *direction = &directions.items[d];
        (direction->members.count > 1 ? place_flattened : place_alone)(launch, direction, tiles.items[d]);
    }
}
