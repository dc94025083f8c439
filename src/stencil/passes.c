/* The outer loops of a time-tiled stencil: passes, threads and tiles. */
#include "stencil/tiling.h"

#include "ir/evaluate.h"
#include "ir/walk.h"

#include <sys/param.h>

enum {
    WORK_PER_THREAD = 1 << 16, /* updates in a pass */
    LEAST_ROWS_PER_THREAD = 16,
    LONG_PIPELINE = 3,
    SHALLOWEST_PASS = 4,
};

static Expr *number(const Tiling *tiling, int64_t value) {
    return expr_index(tiling->context, value);
}

static Expr *named(const Tiling *tiling, Block *block, const char *name, Expr *value) {
    return index_name(tiling->context, block, name, "", value);
}

static Expr *point_count(const Tiling *tiling) {
    Expr *count = number(tiling, 1);
    for (int axis = 0; axis < tiling->rank; axis++)
        count = expr_mul(tiling->context, count, box_extent(tiling->context, tiling->hull, axis));
    return count;
}

static void find_hull(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Stencil *stencil = tiling->stencil;
    int rank = tiling->rank;
    Box arrays = box_of_fields(context, stencil), touched = box_of_sweep(stencil->sweeps.items[0], rank);
    Box written = touched;
    EACH (sweep, stencil->sweeps) {
        Box box = box_of_sweep(*sweep, rank);
        written = box_union(context, written, box, rank);
        for (int axis = 0; axis < rank; axis++) {
            box.low[axis] = index_plus(context, box.low[axis], -sweep_reach(*sweep, axis, -1));
            box.high[axis] = index_plus(context, box.high[axis], sweep_reach(*sweep, axis, 1));
        }
        touched = box_union(context, touched, box, rank);
    }
    tiling->stays_in_arrays = !stencil->has_moving_bounds;
    EACH (field, stencil->fields)
        tiling->stays_in_arrays &=
            box_equal(touched, box_intersection(context, touched, box_of_field(context, *field, rank), rank), rank);
    if (stencil->has_moving_bounds) touched = written = arrays;
    tiling->hull = tiling_name_box(tiling, block, box_intersection(context, touched, arrays, rank), "_first", "_end");
    written = box_intersection(context, written, arrays, rank);
    tiling->written = tiling_name_box(tiling, block, written, "_first_written", "_end_written");
}

/* Where tiles start along an axis. Along the last, that is whole vectors before the start of the main sweep. */
static Expr *first_tile(const Tiling *tiling, Block *block, int axis) {
    Context *context = tiling->context;
    Expr *low = tiling->hull.low[axis], *lanes = number(tiling, tiling->plan->lanes);
    if (axis < tiling->rank - 1) return low;
    Expr *anchor = stencil_main_sweep(context, tiling->stencil)->start[axis];
    if (tiling->stencil->has_moving_bounds) anchor = expr_plus(context, low, tiling->stencil->below[axis]);
    Expr *before = expr_binary(context, OP_MOD, index_add(context, low, -1, anchor), lanes);
    return index_name(context, block, tiling->names[axis], "_aligned", index_add(context, low, -1, before));
}

/* The front goes on until the last step has caught up. */
static Expr *last_tile(const Tiling *tiling, Expr *high, int axis, Expr *steps) {
    Expr *end = index_add(tiling->context, high, tiling->plan->step_lag[axis], steps);
    return index_plus(tiling->context, end, tiling->plan->most_lag[axis]);
}

/* How far a point's storage lies from the tile that first loads it, at most. */
static Expr *drift(const Tiling *tiling, int axis, Expr *depth) {
    const Plan *plan = tiling->plan;
    int per_step = plan->step_lag[axis] + plan->most_shifts * plan->shift[axis];
    int reach = plan->most_lag[axis] + stencil_reach(tiling->stencil, axis, -1);
    return index_add(tiling->context, number(tiling, reach), per_step, depth);
}

/* A ring needs no more slots than the window would have rows. In two dimensions slots are found so often that their
 * number is a power of two. */
static Expr *size_ring(Tiling *tiling, Block *block, Expr *rows) {
    Context *context = tiling->context;
    Expr *slots = index_least(context, tiling->slots, rows);
    if (tiling->rank == 3) return tiling->slots = named(tiling, block, "slots", slots);
    Expr *highest = index_greatest(context, index_plus(context, slots, -1), number(tiling, 1));
    Expr *bits = expr_sub(context, number(tiling, 64), expr_unary(context, OP_CLZ, highest));
    tiling->slots = named(tiling, block, "slots", expr_binary(context, OP_SHL, number(tiling, 1), bits));
    tiling->slot_mask = expr_plus(context, tiling->slots, -1);
    return tiling->slots;
}

/* Declares windows for the points of `box`, with room for them to shift, and for any read to go ahead of its condition.
 */
static void declare_windows(Tiling *tiling, Block *block, Box box) {
    Context *context = tiling->context;
    const Plan *plan = tiling->plan;
    Expr *origin[MAX_AXES], *extents[MAX_AXES];
    for (int axis = 0; axis < tiling->rank; axis++) {
        if (!tiling->stays_in_arrays) {
            box.low[axis] =
                index_plus(context, box.low[axis], -plan_rounded(plan, axis, stencil_reach(tiling->stencil, axis, -1)));
            box.high[axis] = index_plus(context, box.high[axis], stencil_reach(tiling->stencil, axis, 1));
        }
        origin[axis] = index_add(context, box.low[axis], -plan->most_shifts * plan->shift[axis], tiling->depth);
        extents[axis] = index_add(context, box.high[axis], -1, origin[axis]);
    }
    if (plan->method == METHOD_PIPELINE)
        extents[1] = named(tiling, block, "rows", expr_binary(context, OP_OR, extents[1], number(tiling, 1)));
    if (tiling->slots) extents[0] = size_ring(tiling, block, extents[0]);
    Expr *sides = plan->method == METHOD_WHOLE && plan->most_shifts ? number(tiling, 2) : NULL;
    tiling->windows = views_declare(tiling, block, "window", sides, extents);
    for (int field = 0; field < tiling->stencil->fields.count; field++) {
        tiling->windows[field].is_ring = tiling->slots;
        tiling->windows[field].grid = sides;
        for (int axis = 0; axis < tiling->rank; axis++) tiling->windows[field].origin[axis] = origin[axis];
    }
}

static Box aligned_hull(const Tiling *tiling, Block *block) {
    Box box = tiling->hull;
    box.low[tiling->rank - 1] = first_tile(tiling, block, tiling->rank - 1);
    return box;
}

/* Fills the windows from `sources`, or from the arrays if that is NULL. */
static void add_copy_in(Tiling *tiling, Block *block, const View *sources, Box limit) {
    Context *context = tiling->context;
    MoveList moves = {0};
    EACH (field, tiling->stencil->fields) {
        View source = sources ? sources[(*field)->number] : (View){.field = *field};
        PUSH(context->arena, moves, {source, view_shifted(tiling, block, *field, number(tiling, 0))});
    }
    views_copy(tiling, block, moves, tiling_behind(tiling, NULL, limit));
}

static Block *add_tile_loop(Tiling *tiling, Block *block, int axis, Expr *start, Expr *end) {
    Context *context = tiling->context;
    int size = tiling->plan->shape.tile[axis];
    const char *name = arena_printf(context->arena, "%s_tile", tiling->names[axis]);
    Stmt *loop = block_loop(context, block, name, start, end, size);
    tiling->tile.low[axis] = expr_var(context, loop->var);
    tiling->tile.high[axis] = expr_plus(context, tiling->tile.low[axis], size);
    return &loop->body;
}

static Block *add_team(const Tiling *tiling, Block *block, Expr *parts) {
    Stmt *team = stmt_new(tiling->context, STMT_TEAM, tiling->stencil->loop->location);
    team->value = expr_binary(tiling->context, OP_GT, parts, number(tiling, 1));
    block_add(tiling->context, block, team);
    return &team->body;
}

static Stmt *add_shared_loop(const Tiling *tiling, Block *block, const char *name, Expr *count) {
    Stmt *loop = block_loop(tiling->context, block, name, number(tiling, 0), count, 1);
    loop->mode = LOOP_STATIC;
    loop->is_forall = true;
    return loop;
}

static Block *add_pass_loop(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Stmt *time = tiling->stencil->loop;
    tiling->steps = number(tiling, 1);
    if (!tiling->stencil->time) return block;
    Expr *count = stmt_trip_count(context, time);
    Expr *passes = expr_plus(context, expr_binary(context, OP_DIV, expr_plus(context, count, -1), tiling->depth), 1);
    Stmt *loop = block_loop(context, block, "pass", number(tiling, 0), passes, 1);
    Expr *done = expr_mul(context, expr_var(context, loop->var), tiling->depth);
    tiling->first_time = named(tiling, &loop->body, "first_step", expr_add(context, time->start, done));
    Expr *left = expr_sub(context, time->end, tiling->first_time);
    tiling->steps = tiling->plan->shape.depth == 1
                        ? number(tiling, 1)
                        : named(tiling, &loop->body, "pass_steps", index_least(context, left, tiling->depth));
    return &loop->body;
}

/* A thread reduces into variables of its own. */
static void begin_reductions(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    EACH (update, tiling->stencil->reductions) {
        Expr *total = (*update)->target;
        Op op = (*update)->update == OP_SUB ? OP_ADD : (*update)->update;
        Expr *identity = expr_constant(context, total->type, value_identity(op, total->type.scalar));
        const char *name = arena_printf(context->arena, "%s_part", total->var->name);
        map_put(context->arena, &tiling->values, total->var, block_var(context, block, name, identity));
    }
}

static void end_reductions(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    Stmt *critical = stmt_new(context, STMT_CRITICAL, tiling->stencil->loop->location);
    EACH (update, tiling->stencil->reductions) {
        Expr *total = (*update)->target;
        Op op = (*update)->update == OP_SUB ? OP_ADD : (*update)->update;
        Stmt *merge = stmt_update(context, total, op, map_get(&tiling->values, total->var));
        merge->is_wrapping = scalar_is_signed(total->type.scalar) && (op == OP_ADD || op == OP_MUL);
        block_add(context, &critical->body, merge);
    }
    if (critical->body.count) block_add(context, block, critical);
}

/* How many threads to use, each with at least `rows` of the axis. */
static Expr *thread_parts(const Tiling *tiling, int axis, Expr *rows) {
    Context *context = tiling->context;
    Expr *work = expr_mul(context, point_count(tiling), tiling->depth);
    Expr *most = index_least(context, expr_binary(context, OP_DIV, work, number(tiling, WORK_PER_THREAD)),
                             expr_binary(context, OP_DIV, box_extent(context, tiling->hull, axis), rows));
    Expr *threads = expr_new(context, OP_THREAD_COUNT, TYPE_INDEX, 0, NULL);
    return index_greatest(context, index_least(context, threads, most), number(tiling, 1));
}

/* The chunks of the first axis. Between two lies a seam: their old values, as far as each needs of the other. */
typedef struct {
    Box box; /* the hull, aligned */
    Expr *count, *size;
    int below, above; /* what one step needs */
    View *seams;
} Chunks;

static Expr *chunk_start(const Tiling *tiling, const Chunks *chunks, Expr *chunk) {
    return index_add(tiling->context, chunks->box.low[0], 1, expr_mul(tiling->context, chunk, chunks->size));
}

/* The points that one pass needs from around low..high. */
static Box widened(const Tiling *tiling, const Chunks *chunks, Expr *low, Expr *high) {
    Context *context = tiling->context;
    Box box = tiling->hull;
    box.low[0] = index_greatest(context, index_add(context, low, -chunks->below, tiling->steps), box.low[0]);
    box.high[0] = index_least(context, index_add(context, high, chunks->above, tiling->steps), box.high[0]);
    return box;
}

static View *seam_views(const Tiling *tiling, const Chunks *chunks, Expr *seam, Expr *border) {
    int count = tiling->stencil->fields.count;
    View *views = arena_copy(tiling->context->arena, chunks->seams, (size_t)count * sizeof *views);
    for (int field = 0; field < count; field++) {
        views[field].grid = seam;
        views[field].origin[0] = index_add(tiling->context, border, -chunks->below, tiling->depth);
        views[field].origin[1] = tiling->hull.low[1];
    }
    return views;
}

static void add_seam_loop(Tiling *tiling, Block *block, const Chunks *chunks) {
    Context *context = tiling->context;
    Stmt *loop = add_shared_loop(tiling, block, "seam", index_plus(context, chunks->count, -1));
    loop->comment = "Keep the old values around each border, since the chunks on both sides need them.";
    Expr *seam = expr_var(context, loop->var);
    Expr *border = named(tiling, &loop->body, "border", chunk_start(tiling, chunks, expr_plus(context, seam, 1)));
    const View *views = seam_views(tiling, chunks, seam, border);
    MoveList moves = {0};
    EACH (field, tiling->stencil->fields) PUSH(context->arena, moves, {{.field = *field}, views[(*field)->number]});
    views_copy(tiling, &loop->body, moves, widened(tiling, chunks, border, border));
}

static void load_chunk(Tiling *tiling, Block *block, const Chunks *chunks, Expr *chunk, Box all) {
    Context *context = tiling->context;
    Box before = all, own = all, after = all;
    before.high[0] = after.low[0] = NULL;
    own.low[0] = index_greatest(context, tiling->chunk_low, all.low[0]);
    own.high[0] = index_least(context, tiling->chunk_high, all.high[0]);
    before.high[0] = index_least(context, tiling->chunk_low, all.high[0]);
    after.low[0] = tiling->chunk_high;
    if (chunks->below)
        add_copy_in(tiling, block, seam_views(tiling, chunks, expr_plus(context, chunk, -1), tiling->chunk_low),
                    before);
    add_copy_in(tiling, block, NULL, own);
    if (chunks->above) add_copy_in(tiling, block, seam_views(tiling, chunks, chunk, tiling->chunk_high), after);
}

static void add_chunk_loop(Tiling *tiling, Block *block, const Chunks *chunks) {
    Context *context = tiling->context;
    Stmt *loop = add_shared_loop(tiling, block, "chunk", chunks->count);
    Expr *chunk = expr_var(context, loop->var);
    Block *body = &loop->body;
    tiling->chunk_low = named(tiling, body, "chunk_low", chunk_start(tiling, chunks, chunk));
    tiling->chunk_high = named(tiling, body, "chunk_high", expr_add(context, tiling->chunk_low, chunks->size));
    Box held = chunks->box, all = widened(tiling, chunks, tiling->chunk_low, tiling->chunk_high);
    all = tiling_name_box(tiling, body, all, "_needed_low", "_needed_high");
    if (tiling->rank == 1) {
        held.low[0] = index_add(context, tiling->chunk_low, -chunks->below, tiling->depth);
        held.high[0] =
            index_add(context, expr_add(context, tiling->chunk_low, chunks->size), chunks->above, tiling->depth);
        declare_windows(tiling, body, held);
    }
    begin_reductions(tiling, body);
    if (tiling->rank == 2) {
        Expr *end = index_least(context, tiling->chunk_high, tiling->hull.high[0]);
        body = add_tile_loop(tiling, body, 0, all.low[0], last_tile(tiling, end, 0, tiling->steps));
        body = add_tile_loop(tiling, body, 1, held.low[1], last_tile(tiling, held.high[1], 1, tiling->steps));
    }
    load_chunk(tiling, body, chunks, chunk, all);
    tiling_add_steps(tiling, body);
    end_reductions(tiling, &loop->body);
}

static void add_chunks(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Plan *plan = tiling->plan;
    const SweepPlan *step = &plan->sweeps[tiling->stencil->sweeps.count - 1];
    Chunks chunks = {aligned_hull(tiling, block), .below = step->below, .above = step->above};
    Expr *length = box_extent(context, chunks.box, 0),
         *overlap = expr_times(context, tiling->depth, step->below + step->above);
    Expr *parts = thread_parts(tiling, 0, index_plus(context, overlap, LEAST_ROWS_PER_THREAD));
    if (tiling->rank == 1) {
        chunks.size = number(tiling, plan->shape.tile[0]);
        chunks.count = named(tiling, block, "chunks", index_divide_up(context, length, chunks.size));
    } else {
        parts = chunks.count = named(tiling, block, "chunks", parts);
        chunks.size = named(tiling, block, "chunk_size", index_divide_up(context, length, parts));
        tiling->slots = index_plus(context, drift(tiling, 0, tiling->depth), plan->shape.tile[0]);
    }
    Expr *extents[] = {overlap, tiling->rank == 2 ? box_extent(context, tiling->hull, 1) : NULL};
    bool has_seams = chunks.below || chunks.above;
    if (has_seams) chunks.seams = views_declare(tiling, block, "seams", index_plus(context, chunks.count, -1), extents);
    Block *team = add_team(tiling, block, parts);
    if (tiling->rank == 2) declare_windows(tiling, team, chunks.box);
    Block *pass = add_pass_loop(tiling, team);
    if (has_seams) add_seam_loop(tiling, pass, &chunks);
    add_chunk_loop(tiling, pass, &chunks);
}

/* A long pipeline fills sooner with thin bands, and each thread's share of the window then stays in its cache anyway.
 */
static Expr *planes_in_band(const Tiling *tiling, Expr *parts) {
    const TileShape *shape = &tiling->plan->shape;
    Expr *height = number(tiling, shape->tile[0]), *half = number(tiling, roundup(shape->tile[0] / 2, shape->jam));
    if (shape->tile[0] < 2 * shape->jam) return height;
    Expr *is_long = expr_binary(tiling->context, OP_GE, parts, number(tiling, LONG_PIPELINE));
    return expr_ternary(tiling->context, OP_CHOOSE, is_long, half, height);
}

/* Each thread has a share of the second axis, and is one band of planes behind the thread before it. A slot of the ring
 * stays in use until the last thread that the drift reaches has passed. */
static void add_pipeline(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    Box hull = aligned_hull(tiling, block);

    Expr *parts = named(tiling, block, "parts", thread_parts(tiling, 1, number(tiling, LEAST_ROWS_PER_THREAD)));
    Expr *band_size = named(tiling, block, "band", planes_in_band(tiling, parts));
    Expr *width = index_add(context, last_tile(tiling, hull.high[1], 1, tiling->depth), -1, hull.low[1]);
    Expr *share = named(tiling, block, "share", index_divide_up(context, width, parts));
    Expr *behind = index_least(context, index_divide_up(context, drift(tiling, 1, tiling->depth), share), parts);
    behind = index_least(context, behind, expr_plus(context, parts, -1));
    Expr *slots = expr_mul(context, expr_plus(context, behind, 1), band_size);
    tiling->slots = index_add(context, slots, 1, drift(tiling, 0, tiling->depth));
    declare_windows(tiling, block, hull);

    Block *pass = add_pass_loop(tiling, add_team(tiling, block, parts));
    Expr *end = last_tile(tiling, hull.high[0], 0, tiling->steps);
    Expr *bands = index_divide_up(context, index_add(context, end, -1, hull.low[0]), band_size);
    Expr *waves = index_plus(context, expr_add(context, bands, parts), -1);
    Stmt *wave = block_loop(context, pass, "wave", number(tiling, 0), waves, 1);
    Stmt *part = add_shared_loop(tiling, &wave->body, "part", parts);
    Expr *band = expr_sub(context, expr_var(context, wave->var), expr_var(context, part->var));
    tiling->tile.low[0] = index_name(context, &part->body, tiling->names[0], "_tile",
                                     expr_add(context, hull.low[0], expr_mul(context, band, band_size)));
    tiling->tile.high[0] = expr_add(context, tiling->tile.low[0], band_size);
    Expr *start = expr_add(context, hull.low[1], expr_mul(context, expr_var(context, part->var), share));
    start = named(tiling, &part->body, "share_low", start);
    Expr *stop = named(tiling, &part->body, "share_high", expr_add(context, start, share));
    begin_reductions(tiling, &part->body);
    Block *tile = add_tile_loop(tiling, &part->body, 1, start, stop);
    tiling->tile.high[1] =
        index_name(context, tile, tiling->names[1], "_tile_end", index_least(context, tiling->tile.high[1], stop));
    if (tiling->plan->is_copied) add_copy_in(tiling, tile, NULL, tiling->hull);
    tiling_add_steps(tiling, tile);
    end_reductions(tiling, &part->body);
}

static void add_whole_grid(Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Stmt *time = tiling->stencil->loop;
    tiling->first_time = time->start;
    tiling->depth = tiling->steps = stmt_trip_count(context, time);
    declare_windows(tiling, block, aligned_hull(tiling, block));
    MoveList moves = {0};
    EACH (field, tiling->stencil->fields) {
        int sides = plan_shifts(tiling->plan, *field, tiling->stencil->sweeps.count) ? 2 : 1;
        for (int side = 0; side < sides; side++)
            PUSH(context->arena, moves, {{.field = *field}, view_shifted(tiling, block, *field, number(tiling, side))});
    }
    if (tiling->plan->is_copied) views_copy(tiling, block, moves, tiling->hull);
    tiling_add_steps(tiling, block);
}

/* On a grid of few rows, a deep pass would need more work space than a second grid does. */
static Expr *deepest_pass(const Tiling *tiling, Block *block) {
    Context *context = tiling->context;
    const Plan *plan = tiling->plan;
    Expr *most = number(tiling, plan->shape.depth);
    int per_step = plan->step_lag[0] + plan->most_shifts * plan->shift[0];
    if (!per_step || plan->shape.depth <= SHALLOWEST_PASS) return most;
    Expr *rows = expr_times(context, box_extent(context, tiling->hull, 0), 2);
    Expr *fitting = expr_binary(context, OP_DIV, rows, number(tiling, 3 * per_step));
    return named(tiling, block, "deepest",
                 index_least(context, index_greatest(context, fitting, number(tiling, SHALLOWEST_PASS)), most));
}

/* Passes of equal length, as few as `most` steps in each allow. */
static Expr *even_depth(const Tiling *tiling, Block *block, Expr *most) {
    Context *context = tiling->context;
    if (expr_is_number(most, 1)) return most;
    Expr *last = expr_plus(context, stmt_trip_count(context, tiling->stencil->loop), -1);
    Expr *passes = expr_plus(context, expr_binary(context, OP_DIV, last, most), 1);
    return named(tiling, block, "depth", expr_plus(context, expr_binary(context, OP_DIV, last, passes), 1));
}

Block tiling_build(Context *context, const Plan *plan) {
    const Stencil *stencil = plan->stencil;
    Tiling tiling = {context, stencil, plan, .rank = stencil->rank};
    for (int axis = 0; axis < tiling.rank; axis++)
        tiling.names[axis] = stencil_main_sweep(context, stencil)->indices[axis]->name;
    Block all = {0}, *block = &all;
    find_hull(&tiling, block);
    Expr *has_work = box_is_inhabited(context, tiling.written, tiling.rank);
    if (stencil->time)
        has_work = expr_both(context, expr_binary(context, OP_LT, stencil->loop->start, stencil->loop->end), has_work);
    block = block_if(context, block, has_work);
    if (plan->shape.small) {
        Expr *is_small = expr_binary(context, OP_LE, point_count(&tiling), number(&tiling, plan->shape.small));
        Stmt *choice = stmt_if(context, is_small, (Block){0});
        choice->comment = "A small grid stays in cache as it is.";
        block_add(context, block, choice);
        Tiling whole = tiling;
        whole.plan = plan_for_small_grids(context, plan);
        add_whole_grid(&whole, &choice->body);
        block = &choice->otherwise;
    }
    tiling.depth = even_depth(&tiling, block, deepest_pass(&tiling, block));
    if (plan->method == METHOD_PIPELINE)
        add_pipeline(&tiling, block);
    else
        add_chunks(&tiling, block);
    return all;
}
