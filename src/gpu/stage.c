/* Copies what a tile reads of an array to shared memory, with all threads working along its rows.
 *
 *   for k in 0..p { .. a[i, k] .. }      for k_origin in 0..p by 16 {
 *                                            (a_tile[r, c] = a[i_origin + r, k_origin + c], together); barrier;
 *                                            for k_local in 0..16 { .. a_tile[i_local, k_local] .. }   barrier;
 *                                        }
 *
 * With two buffers the next part is on its way, in registers, while this one is used. Elements that lie outside the
 * array are zeros, which only items that do not exist can read. */
#include "gpu/launch.h"

#include "ir/linear.h"

#include <stdlib.h>

/* The subscripts base + lowest to base + highest of one dimension, taken modulo its extent if it wraps. */
typedef struct {
    Expr *base; /* in terms of the indices of the grid and the staged loop, which stand for where they begin */
    int64_t lowest, highest;
    bool wraps;
} Side;

typedef struct {
    Expr *place;
    ExprList distances; /* from each side's base, in terms of the same indices, which stand for how far they are */
} Use;

typedef struct {
    const Stage *stage;
    Side sides[MAX_RANK];
    LIST(Use) uses;
    int order[MAX_RANK]; /* the array's dimensions from slowest to fastest */
    bool is_transposed;
    int width, turns; /* the elements of one load, and the loads of one thread */
    Var *tile, *fetched;
} Box;

typedef LIST(Box) BoxList;

static Block staged_region(const Plan *plan) {
    return plan->staged_loop ? plan->staged_loop->body : plan_body(plan);
}

static int64_t side_extent(const Side *side) {
    return side->highest - side->lowest + 1;
}

/* How many values from 0 up an index of the grid or the staged loop takes within a tile; 0 for any other variable,
 * and -1 if they are not adjacent. */
static int64_t tile_width(const Plan *plan, const Var *var) {
    if (plan->staged_loop && var == plan->staged_loop->var) return plan->depth;
    EACH (grid, plan->grid) {
        if (grid->loop->var != var) continue;
        const Axis *axis = plan_axis(plan, grid->loop);
        if (grid->loop->step != 1 || (axis && axis->loops.count > 1)) return -1;
        return (int64_t)(axis ? axis->threads : 1) * grid->run * grid->times;
    }
    return 0;
}

static void widen_side(Side *side, int64_t coefficient, int64_t first, int64_t last) {
    int64_t a = coefficient * first, b = coefficient * last;
    side->lowest += a < b ? a : b;
    side->highest += a < b ? b : a;
}

/* Sorts one term of a subscript into the side's base or the distance from it, or both. */
static bool place_term(Context *context, const Plan *plan, Term term, Side *side, Expr **distance) {
    Expr *scaled = expr_times(context, term.atom, term.coefficient);
    const Var *var = term.atom->op == OP_VAR ? term.atom->var : NULL;
    const Stmt *loop = var ? nest_declaration(staged_region(plan), var) : NULL;
    int64_t width = var ? tile_width(plan, var) : 0, start, end;
    if (loop && loop->kind == STMT_LOOP && expr_is_integer(loop->start, &start) && expr_is_integer(loop->end, &end)) {
        if (llabs(start) >> 20 || llabs(end) >> 20) return false;
        widen_side(side, term.coefficient, start, end - (loop->step > 0 ? 1 : -1));
        *distance = expr_add(context, *distance, scaled);
        return true;
    }
    side->base = expr_add(context, side->base, scaled);
    if (width > 0) {
        widen_side(side, term.coefficient, 0, width - 1);
        *distance = expr_add(context, *distance, scaled);
        return true;
    }
    VarList varying = plan_varying(context, plan);
    if (plan->staged_loop) vars_add(context, &varying, plan->staged_loop->var);
    return !width && !nest_uses_any(term.atom, &varying) && !block_affects(staged_region(plan), term.atom) &&
           !expr_may_fault(term.atom);
}

static bool measure_side(Context *context, const Plan *plan, Expr *place, int d, Side *side, Expr **distance) {
    Expr *subscript = place->args[d];
    const Dimension *dimension = &place->var->dimensions[d];
    bool wraps = subscript->op == OP_MOD && expr_equal(subscript->args[1], dimension->extent) &&
                 expr_is_number(dimension->lower, 0);
    Linear sum = linear_of(context, wraps ? subscript->args[0] : subscript);
    *side = (Side){expr_index(context, 0), sum.constant, sum.constant, wraps};
    *distance = expr_index(context, sum.constant);
    EACH (term, sum.terms)
        if (!place_term(context, plan, *term, side, distance)) return false;
    return true;
}

static bool joins(Context *context, Box *box, const Side *sides, int rank) {
    int64_t difference;
    for (int d = 0; d < rank; d++) {
        bool is_same = linear_difference(context, box->sides[d].base, sides[d].base, &difference) && !difference;
        if (!is_same || box->sides[d].wraps != sides[d].wraps) return false;
    }
    for (int d = 0; d < rank; d++) {
        if (sides[d].lowest < box->sides[d].lowest) box->sides[d].lowest = sides[d].lowest;
        if (sides[d].highest > box->sides[d].highest) box->sides[d].highest = sides[d].highest;
    }
    return true;
}

static bool add_use(Context *context, const Plan *plan, const Stage *stage, Expr *place, BoxList *boxes) {
    int rank = stage->array->rank;
    Box fresh = {.stage = stage};
    Use use = {place, {NEW_ARRAY(context->arena, Expr *, rank), rank, rank}};
    for (int d = 0; d < rank; d++) {
        if (!measure_side(context, plan, place, d, &fresh.sides[d], &use.distances.items[d])) return false;
        fresh.order[d] = stage->array->is_column_major ? rank - 1 - d : d;
    }
    /* An array may be read both along the staged loop and across it; only the former part is turned. */
    Expr *row = fresh.sides[array_contiguous_dimension(stage->array)].base;
    fresh.is_transposed = stage->is_transposed && (!plan->staged_loop || expr_uses(row, plan->staged_loop->var));
    Box *box = NULL;
    EACH (known, *boxes)
        if (!box && known->stage == stage && joins(context, known, fresh.sides, rank)) box = known;
    if (!box) PUSH(context->arena, *boxes, fresh);
    PUSH(context->arena, (box ? box : &LAST(*boxes))->uses, use);
    return true;
}

static bool find_boxes(Context *context, const Plan *plan, const Stage *stage, BoxList *boxes) {
    const Var *array = stage->array;
    if (!array->rank || block_writes(plan_body(plan), array) || block_declares(plan_body(plan), array)) return false;
    AccessList accesses = block_accesses(context, staged_region(plan), array);
    EACH (access, accesses)
        if (!add_use(context, plan, stage, access->place, boxes)) return false;
    return accesses.count > 0;
}

/* The dimensions of the shared copy from slowest to fastest, leaving out those with one element. */
static int tile_dimensions(const Box *box, int *dimensions) {
    int count = 0, rank = box->stage->array->rank;
    for (int k = 0; k < rank; k++)
        if (side_extent(&box->sides[box->order[k]]) > 1 || (k == rank - 1 && !count))
            dimensions[count++] = box->order[k];
    if (box->is_transposed && count > 1) {
        int fastest = dimensions[count - 1];
        dimensions[count - 1] = dimensions[count - 2];
        dimensions[count - 2] = fastest;
    }
    return count;
}

static int64_t tile_extent(const Box *box, const int *dimensions, int count, int k) {
    int64_t extent = side_extent(&box->sides[dimensions[k]]);
    int padding = box->is_transposed == box->stage->is_transposed ? box->stage->padding : 0;
    return k < count - 1 || count == 1 || !padding ? extent : ((extent + padding - 1) / padding | 1) * padding;
}

int64_t stage_bytes(Context *context, const Plan *plan, const Stage *stage) {
    BoxList boxes = {0};
    if (!find_boxes(context, plan, stage, &boxes)) return -1;
    int64_t total = 0;
    EACH (box, boxes) {
        int dimensions[MAX_RANK], count = tile_dimensions(box, dimensions);
        double bytes = type_bytes(stage->array->type);
        for (int k = 0; k < count; k++) bytes *= (double)tile_extent(box, dimensions, count, k);
        total += bytes < 1e9 ? (int64_t)bytes : 1000000000;
    }
    return total;
}

/* The element of the shared copy at these positions along the array's dimensions. */
static Expr *tile_element(Context *context, const Box *box, Expr *buffer, Expr *const *positions) {
    int dimensions[MAX_RANK], count = tile_dimensions(box, dimensions);
    ExprList subscripts = {0};
    if (buffer) PUSH(context->arena, subscripts, buffer);
    for (int k = 0; k < count; k++) PUSH(context->arena, subscripts, positions[dimensions[k]]);
    return expr_load(context, box->tile, subscripts.items, NULL);
}

static int64_t box_elements(const Box *box) {
    int64_t elements = 1;
    for (int d = 0; d < box->stage->array->rank; d++) elements *= side_extent(&box->sides[d]);
    return elements;
}

static void allocate(Launch *launch, Box *box) {
    Context *context = launch->context;
    Var *array = box->stage->array;
    int dimensions[MAX_RANK], count = tile_dimensions(box, dimensions), threads = launch->function->threads;
    ExprList extents = {0};
    if (launch->plan->buffers > 1) PUSH(context->arena, extents, expr_index(context, 2));
    for (int k = 0; k < count; k++)
        PUSH(context->arena, extents, expr_index(context, tile_extent(box, dimensions, count, k)));
    box->tile =
        var_new_array(context, gpu_name(context, array, "tile"), array->type.scalar, extents.count, extents.items);
    box->tile->alignment = GPU_WIDEST_ACCESS;
    launch_share(launch, box->tile);
    PUSH(context->arena, launch->staged, box->tile);

    const Side *row = &box->sides[array_contiguous_dimension(array)];
    box->width =
        row->wraps || row->lowest || array->kind == VAR_TABLE ? 1 : GPU_WIDEST_ACCESS / type_bytes(array->type);
    while (box->width > 1 && (side_extent(row) % box->width || box_elements(box) / box->width < threads))
        box->width /= 2;
    box->turns = (int)((box_elements(box) / box->width + threads - 1) / threads);
    Expr *shape[] = {expr_index(context, box->turns), expr_index(context, box->width)};
    box->fetched = var_new_array(context, gpu_name(context, array, "fetched"), array->type.scalar, 2, shape);
    box->fetched->alignment = box->width * type_bytes(array->type);
}

/* A loop over the elements that one thread copies. */
typedef struct {
    Stmt *turns;
    Block *inside; /* where a statement about one element, or one load, goes */
    Expr *positions[MAX_RANK];
    Expr *fetched;
} Copy;

static Copy copy_loops(Launch *launch, const Box *box, bool is_by_element) {
    Context *context = launch->context;
    int rank = box->stage->array->rank, threads = launch->function->threads;
    Copy copy = {.turns = gpu_unrolled_loop(context, "turn", box->turns)};
    copy.inside = &copy.turns->body;
    Expr *turn = expr_var(context, copy.turns->var), *element = expr_index(context, 0);
    Expr *piece =
        launch_let(launch, copy.inside, "piece", expr_add(context, expr_times(context, turn, threads), launch->thread));
    int64_t pieces = box_elements(box) / box->width;
    if (pieces % threads) {
        block_add(context, copy.inside,
                  stmt_if(context, expr_binary(context, OP_LT, piece, expr_index(context, pieces)), (Block){0}));
        copy.inside = &LAST(*copy.inside)->body;
    }
    if (is_by_element && box->width > 1) {
        block_add(context, copy.inside, gpu_unrolled_loop(context, "element", box->width));
        element = expr_var(context, LAST(*copy.inside)->var);
        copy.inside = &LAST(*copy.inside)->body;
    }
    ExprList extents = {0};
    int first = 0;
    for (; first < rank - 1 && side_extent(&box->sides[box->order[first]]) == 1; first++)
        copy.positions[box->order[first]] = expr_index(context, 0);
    for (int k = first; k < rank; k++)
        PUSH(context->arena, extents, expr_index(context, side_extent(&box->sides[box->order[k]])));
    LAST(extents) = gpu_divide(context, LAST(extents), box->width);
    ExprList positions = gpu_split_position(context, piece, extents);
    if (extents.count == 2 && threads % LAST(extents)->value.i == 0) {
        /* Said this way, the target's compiler sees that a thread's pieces lie at fixed distances. */
        positions = gpu_split_position(context, launch->thread, extents);
        positions.items[0] =
            expr_add(context, positions.items[0], expr_times(context, turn, threads / LAST(extents)->value.i));
    }
    LAST(positions) = expr_add(context, expr_times(context, LAST(positions), box->width), element);
    for (int k = first; k < rank; k++)
        copy.positions[box->order[k]] =
            launch_let(launch, copy.inside, k == rank - 1 ? "column" : "row", positions.items[k - first]);
    copy.fetched = expr_load(context, box->fetched, (Expr *[]){turn, element}, NULL);
    return copy;
}

static Expr *subscript_at(Context *context, const Box *box, int d, const Map *origins, Expr *position) {
    Expr *base = expr_substitute_all(context, box->sides[d].base, origins);
    return linear_tidy(context, expr_plus(context, expr_add(context, base, position), box->sides[d].lowest));
}

/* Whether the subscripts from `first` to `last` exist. A tile that starts where the dimension does needs one test. */
static Expr *is_inside(Launch *launch, const Box *box, int d, Expr *first, Expr *last) {
    Context *context = launch->context;
    const Dimension *dimension = &box->stage->array->dimensions[d];
    Expr *end = gpu_dimension_end(context, dimension);
    Expr *least = nest_bound(context, launch->plan->root, box->sides[d].base, false);
    int64_t margin;
    bool is_above =
        least && linear_difference(context, least, dimension->lower, &margin) && margin + box->sides[d].lowest >= 0;
    Linear sum = linear_of(context, box->sides[d].base);
    EACH (term, sum.terms) is_above &= term->coefficient > 0;
    return expr_both(context, is_above ? NULL : expr_binary(context, OP_GE, first, dimension->lower),
                     expr_binary(context, OP_LT, last, end));
}

static Stmt *fetch_with_tests(Launch *launch, const Box *box, const Map *origins) {
    Context *context = launch->context;
    Var *array = box->stage->array;
    Copy copy = copy_loops(launch, box, true);
    Expr *subscripts[MAX_RANK], *exists = NULL;
    for (int d = 0; d < array->rank; d++) {
        Expr *subscript = subscript_at(context, box, d, origins, copy.positions[d]),
             *extent = array->dimensions[d].extent;
        bool wraps = box->sides[d].wraps;
        subscripts[d] = wraps ? expr_binary(context, OP_MOD, subscript, extent) : subscript;
        exists = expr_both(context, exists,
                           wraps ? expr_binary(context, OP_GT, extent, expr_index(context, 0))
                                 : is_inside(launch, box, d, subscript, subscript));
    }
    Expr *element = expr_load(context, array, subscripts, NULL);
    Expr *value = expr_ternary(context, OP_CHOOSE, exists, element, expr_number(context, array->type, 0));
    block_add(context, copy.inside, stmt_assign(context, copy.fetched, value));
    return copy.turns;
}

/* Whether the box lies inside the array, with every piece aligned. */
static Expr *is_whole(Launch *launch, const Box *box, const Map *origins) {
    Context *context = launch->context;
    Var *array = box->stage->array;
    Expr *corner[MAX_RANK], *condition = NULL, *zero = expr_index(context, 0);
    for (int d = 0; d < array->rank; d++) {
        corner[d] = subscript_at(context, box, d, origins, zero);
        Expr *last = subscript_at(context, box, d, origins, expr_index(context, side_extent(&box->sides[d]) - 1));
        condition = expr_both(context, condition, is_inside(launch, box, d, corner[d], last));
        if (d == array_contiguous_dimension(array) || side_extent(&box->sides[d]) == 1) continue;
        Expr *excess = gpu_remainder(context, array->dimensions[d].stride, box->width);
        condition = expr_both(context, condition, expr_binary(context, OP_EQ, excess, zero));
    }
    if (box->width == 1) return condition;
    return expr_both(context, condition,
                     gpu_is_aligned(context, expr_load(context, array, corner, NULL), box->fetched->alignment));
}

static Stmt *fetch_whole(Launch *launch, const Box *box, const Map *origins) {
    Context *context = launch->context;
    Var *array = box->stage->array;
    Copy copy = copy_loops(launch, box, false);
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < array->rank; d++) subscripts[d] = subscript_at(context, box, d, origins, copy.positions[d]);
    Expr *piece = expr_load(context, array, subscripts, NULL);
    block_add(context, copy.inside,
              box->width > 1 ? gpu_copy_wide(context, copy.fetched, piece, box->width)
                             : stmt_assign(context, copy.fetched, piece));
    return copy.turns;
}

/* Loads the box into registers: whole pieces at a time where it lies inside the array and is aligned. */
static Stmt *fetch(Launch *launch, const Box *box, const Map *origins) {
    Context *context = launch->context;
    Stmt *tested = fetch_with_tests(launch, box, origins);
    if (box->width == 1) return tested;
    Stmt *choice =
        stmt_if(context, is_whole(launch, box, origins), block_of(context, fetch_whole(launch, box, origins)));
    choice->otherwise = block_of(context, tested);
    return choice;
}

static void add_collective(Launch *launch, Block *out, Expr *condition, Block body) {
    int first = out->count;
    gpu_add_guarded(launch->context, out, condition, body);
    for (int i = first; i < out->count; i++)
        map_put(launch->context->arena, &launch->collective, out->items[i], launch);
}

static Map origins_at(Launch *launch, Expr *loop_origin) {
    Arena *arena = launch->context->arena;
    Map origins = {0};
    EACH (at, launch->coordinates) map_put(arena, &origins, at->grid->loop->var, at->origin);
    if (loop_origin) map_put(arena, &origins, launch->plan->staged_loop->var, loop_origin);
    return origins;
}

static Block fetches(Launch *launch, BoxList boxes, Expr *loop_origin, bool are_whole) {
    Map origins = origins_at(launch, loop_origin);
    Block all = {0};
    EACH (box, boxes) block_add(launch->context, &all, (are_whole ? fetch_whole : fetch)(launch, box, &origins));
    return all;
}

static void add_commits(Launch *launch, BoxList boxes, Expr *buffer, Expr *condition, Block *out) {
    Context *context = launch->context;
    Block commits = {0};
    EACH (box, boxes) {
        Copy copy = copy_loops(launch, box, true);
        block_add(context, copy.inside,
                  stmt_assign(context, tile_element(context, box, buffer, copy.positions), copy.fetched));
        block_add(context, &commits, copy.turns);
    }
    add_collective(launch, out, condition, commits);
    block_add(context, out, gpu_barrier(context));
}

typedef struct {
    BoxList boxes;
    Map distances;
    Expr *buffer;
} Reading;

static Expr *read_from_tile(Context *context, Expr *expr, void *data) {
    const Reading *reading = data;
    EACH (box, reading->boxes)
        EACH (use, box->uses) {
            if (!expr_equal(use->place, expr)) continue;
            Expr *positions[MAX_RANK];
            for (int d = 0; d < expr->count; d++) {
                Expr *distance = expr_substitute_all(context, use->distances.items[d], &reading->distances);
                positions[d] = linear_tidy(context, expr_plus(context, distance, -box->sides[d].lowest));
            }
            return tile_element(context, box, reading->buffer, positions);
        }
    return expr;
}

static void redirect_reads(Launch *launch, Reading *reading, Block block) {
    Context *context = launch->context;
    EACH (at, launch->coordinates)
        if (at->local) map_put(context->arena, &reading->distances, at->grid->loop->var, expr_var(context, at->local));
    block_rewrite_exprs(context, block, read_from_tile, reading);
}

/* New statements with the same variables, by which the uses of boxes are known. */
static Block copy_region(Context *context, Block block) {
    Block copy = {0};
    EACH (item, block) {
        Stmt *stmt = arena_copy(context->arena, *item, sizeof **item);
        stmt->body = copy_region(context, stmt->body);
        stmt->otherwise = copy_region(context, stmt->otherwise);
        block_add(context, &copy, stmt);
    }
    return copy;
}

/* The iterations of the staged loop that one part holds. Only the last part may be short. */
static Stmt *use_part(Launch *launch, BoxList boxes, Expr *origin, Expr *buffer, bool may_be_last) {
    Context *context = launch->context;
    const Stmt *loop = launch->plan->staged_loop;
    Stmt *whole = gpu_unrolled_loop(context, gpu_name(context, loop->var, "local"), launch->plan->depth);
    Expr *local = expr_var(context, whole->var);
    Reading reading = {.boxes = boxes, .buffer = buffer};
    map_put(context->arena, &reading.distances, loop->var, local);
    whole->body = copy_region(context, loop->body);
    redirect_reads(launch, &reading, whole->body);
    block_substitute(context, whole->body, loop->var, expr_add(context, origin, local));
    whole = stmt_copy(context, whole, NULL);
    int64_t trips;
    if (!may_be_last || (nest_has_constant_trips(context, loop, &trips) && trips % launch->plan->depth == 0))
        return whole;
    Stmt *rest = stmt_copy(context, whole, NULL);
    rest->mode = LOOP_GPU_THREADS;
    rest->end = expr_sub(context, loop->end, origin);
    Expr *is_full = expr_binary(context, OP_LE, expr_plus(context, origin, launch->plan->depth), loop->end);
    Stmt *choice = stmt_if(context, is_full, block_of(context, whole));
    choice->otherwise = block_of(context, rest);
    return choice;
}

static Stmt *loop_over_parts(Launch *launch, Expr *start, Expr *end) {
    const Stmt *loop = launch->plan->staged_loop;
    Stmt *parts = stmt_loop(launch->context, gpu_name(launch->context, loop->var, "origin"), start, end);
    parts->step = launch->plan->depth;
    parts->location = loop->location;
    parts->mode = LOOP_GPU_THREADS;
    return parts;
}

/* Uses each part from `start` to `end` while the next is fetched. In a steady stretch, that exists and is whole. */
static Stmt *pipeline(Launch *launch, BoxList boxes, Expr *start, Expr *end, bool is_steady) {
    Context *context = launch->context;
    const Stmt *loop = launch->plan->staged_loop;
    Stmt *parts = loop_over_parts(launch, start, end);
    Block head = {0};
    Expr *origin = expr_var(context, parts->var), *next = expr_plus(context, origin, parts->step),
         *one = expr_index(context, 1);
    Expr *number = gpu_divide(context, expr_sub(context, origin, loop->start), parts->step);
    Expr *buffer = launch_let(launch, &head, "buffer", expr_binary(context, OP_AND, number, one));
    Expr *has_next = is_steady ? NULL : block_let(context, &head, "has_next", nest_is_before_end(context, loop, next));
    add_collective(launch, &parts->body, NULL, head);
    add_collective(launch, &parts->body, has_next, fetches(launch, boxes, next, is_steady));
    block_add(context, &parts->body, use_part(launch, boxes, origin, buffer, !is_steady));
    add_commits(launch, boxes, expr_sub(context, one, buffer), has_next, &parts->body);
    return parts;
}

/* Where the steady stretch ends. Parts lie along a line, so all are whole if the first two and the last are. */
static Expr *steady_end(Launch *launch, BoxList boxes, Block *out) {
    Context *context = launch->context;
    const Stmt *loop = launch->plan->staged_loop;
    int depth = launch->plan->depth;
    Block lets = {0};
    Expr *trips = stmt_trip_count(context, loop), *parts = expr_plus(context, gpu_divide(context, trips, depth), -1);
    Expr *last =
        block_let(context, &lets, "last_origin", expr_add(context, loop->start, expr_times(context, parts, depth)));
    Expr *is_steady = expr_binary(context, OP_GE, trips, expr_index(context, 2 * depth));
    Expr *samples[] = {loop->start, expr_plus(context, loop->start, depth), last};
    for (int k = 0; k < COUNT_OF(samples); k++) {
        Map origins = origins_at(launch, samples[k]);
        EACH (box, boxes) is_steady = gpu_also(context, is_steady, is_whole(launch, box, &origins));
    }
    Expr *end = block_let(context, &lets, "steady_end", expr_ternary(context, OP_CHOOSE, is_steady, last, loop->start));
    add_collective(launch, out, NULL, lets);
    return end;
}

static bool any_wraps(BoxList boxes) {
    EACH (box, boxes)
        for (int d = 0; d < box->stage->array->rank; d++)
            if (box->sides[d].wraps) return true;
    return false;
}

/* Tests take registers as well as time, so with two buffers the parts that need none have a loop of their own. */
static void stage_loop(Launch *launch, BoxList boxes, Block *out) {
    Context *context = launch->context;
    const Stmt *loop = launch->plan->staged_loop;
    if (launch->plan->buffers == 1) {
        Stmt *parts = loop_over_parts(launch, loop->start, loop->end);
        Expr *origin = expr_var(context, parts->var);
        add_collective(launch, &parts->body, NULL, fetches(launch, boxes, origin, false));
        add_commits(launch, boxes, NULL, NULL, &parts->body);
        block_add(context, &parts->body, use_part(launch, boxes, origin, NULL, true));
        block_add(context, &parts->body, gpu_barrier(context));
        block_add(context, out, parts);
        return;
    }
    add_collective(launch, out, NULL, fetches(launch, boxes, loop->start, false));
    add_commits(launch, boxes, expr_index(context, 0), NULL, out);
    Expr *middle = any_wraps(boxes) ? loop->start : steady_end(launch, boxes, out);
    if (middle != loop->start) block_add(context, out, pipeline(launch, boxes, loop->start, middle, true));
    block_add(context, out, pipeline(launch, boxes, middle, loop->end, false));
}

typedef struct {
    Launch *launch;
    BoxList boxes;
} Staging;

static void replace_staged_loop(Context *context, Stmt *stmt, Block *out, void *data) {
    const Staging *staging = data;
    if (stmt == staging->launch->plan->staged_loop)
        stage_loop(staging->launch, staging->boxes, out);
    else
        block_add(context, out, stmt);
}

void launch_stage(Launch *launch) {
    Context *context = launch->context;
    const Plan *plan = launch->plan;
    BoxList boxes = {0};
    EACH (stage, plan->stages) INVARIANT(find_boxes(context, plan, stage, &boxes));
    if (!boxes.count) return;
    Block body = {0};
    EACH (box, boxes) {
        allocate(launch, box);
        add_collective(launch, &body, NULL, block_of(context, stmt_declare(context, box->fetched, NULL)));
    }
    if (plan->staged_loop) {
        block_expand(context, &launch->body, replace_staged_loop, &(Staging){launch, boxes});
    } else {
        add_collective(launch, &body, NULL, fetches(launch, boxes, NULL, false));
        add_commits(launch, boxes, NULL, NULL, &body);
        redirect_reads(launch, &(Reading){.boxes = boxes}, launch->body);
        launch->is_tile_reusing = true;
    }
    block_add_all(context, &body, launch->body);
    launch->body = body;
}
