/* Vector loads and stores as pieces. The flat offset of the lanes decides how memory is reached:
 *
 *     x[i + iota]        a run              x[n - iota]        a run, reversed
 *     x[3 * iota]        runs and shuffles  x[iota, j]         strided
 *     x[j, col[iota]]    indexed, with the uniform part in the pointer and 32-bit indices where those suffice */
#include "passes/split/splitter.h"

#include "ir/linear.h"

/* Up to this stride, loading the gaps too and shuffling beats loading lane by lane. */
enum { WIDEST_SHUFFLED_STRIDE = 4 };
enum { SHUFFLE_BLOCK_BYTES = 16 };

/* Lane k is at base + stride * (index ? index[k] : k). */
typedef struct {
    Expr *base, *stride, *index;
} Address;

/* Here a NULL `index` means that all lanes are at `base`. */
static Address decompose(Context *context, Expr *offset) {
    Address whole = {expr_index(context, 0), expr_index(context, 1), offset};
    if (offset->op == OP_BROADCAST) return (Address){offset->args[0], whole.base, NULL};
    if (offset->op != OP_ADD && offset->op != OP_SUB && offset->op != OP_MUL) return whole;
    Address a = decompose(context, offset->args[0]), b = decompose(context, offset->args[1]);
    if (a.index && b.index) return whole;
    Expr *base = expr_binary(context, offset->op, a.base, b.base), *index = a.index ? a.index : b.index;
    if (offset->op != OP_MUL) return (Address){base, expr_binary(context, offset->op, a.stride, b.stride), index};
    return (Address){base, a.index ? expr_mul(context, a.stride, b.base) : expr_mul(context, a.base, b.stride), index};
}

static Expr *narrowest_index(Context *context, Expr *index) {
    Scalar from = index->op == OP_CONVERT ? index->args[0]->type.scalar : SCALAR_I64;
    if (from == SCALAR_I32) return index->args[0];
    if (!scalar_is_integer(from) || scalar_bytes(from) >= 4) return index;
    return split_node(context, OP_CONVERT, type_of(SCALAR_I32, index->type.lanes), index->args[0], NULL);
}

static Address address_of(Context *context, const Expr *place) {
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < place->count; d++) subscripts[d] = expr_convert(context, SCALAR_I64, place->args[d]);
    Expr *offset = expr_broadcast(context, var_offset(context, place->var, subscripts), place->type.lanes);
    Address address =
        offset->op == OP_RAMP ? (Address){offset->args[0], offset->args[1], NULL} : decompose(context, offset);
    address.stride = linear_tidy(context, address.stride);
    if (address.index) address.index = narrowest_index(context, address.index);
    return address;
}

static Address split_address(Splitter *splitter, const Expr *place) {
    Address address = address_of(splitter->context, place);
    address.base = split_scalar(splitter, address.base);
    address.stride = split_scalar(splitter, address.stride);
    return address;
}

static bool has_distinct_lanes(Address address) {
    return !address.index && expr_is_integer(address.stride, NULL) && !expr_is_number(address.stride, 0);
}

static Expr *offset_of_lane(Context *context, Address address, Expr *lane) {
    return linear_tidy(context, expr_add(context, address.base, expr_mul(context, lane, address.stride)));
}

static Expr *place_node(Context *context, Op op, const Expr *whole, int lanes, Expr *const *args) {
    Expr *place = expr_new(context, op, type_of(whole->type.scalar, lanes), op_info(op)->arity, args);
    place->var = whole->var;
    place->location = whole->location;
    return place;
}

/* `skipped` elements after lane 0 of the whole. */
static Expr *run_at(Context *context, const Expr *whole, Address address, int64_t skipped, int lanes) {
    Expr *run = place_node(context, OP_RUN, whole, lanes,
                           (Expr *[]){linear_tidy(context, expr_plus(context, address.base, skipped))});
    int64_t bytes = skipped * scalar_bytes(whole->type.scalar), lowest_bit = bytes & -bytes;
    run->alignment = bytes && lowest_bit < whole->alignment ? (int)lowest_bit : whole->alignment;
    return run;
}

static bool is_reversed_run(const Expr *whole, Address address) {
    return !address.index && !whole->mask && expr_is_number(address.stride, -1);
}

/* A reversed run is given as it lies in memory. */
static ExprList split_places(Splitter *splitter, const Expr *whole, Address address, int lanes) {
    Context *context = splitter->context;
    ExprList indices = address.index ? split_expr(splitter, address.index, lanes) : (ExprList){0};
    ExprList masks = whole->mask ? split_expr(splitter, whole->mask, lanes) : (ExprList){0}, places = {0};
    for (int first = 0; first < whole->type.lanes; first += lanes) {
        Expr *place;
        if (address.index)
            place = place_node(
                context, OP_INDEXED, whole, lanes,
                (Expr *[]){linear_tidy(context, address.base), address.stride, indices.items[first / lanes]});
        else if (expr_is_number(address.stride, 1))
            place = run_at(context, whole, address, first, lanes);
        else if (is_reversed_run(whole, address))
            place = run_at(context, whole, address, 1 - first - lanes, lanes);
        else
            place =
                place_node(context, OP_STRIDED, whole, lanes,
                           (Expr *[]){offset_of_lane(context, address, expr_index(context, first)), address.stride});
        if (whole->mask) place->mask = masks.items[first / lanes];
        PUSH(context->arena, places, place);
    }
    return places;
}

static ExprList reverse_each(Splitter *splitter, ExprList pieces) {
    Context *context = splitter->context;
    int lanes = pieces.items[0]->type.lanes, picks[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) picks[lane] = lanes - 1 - lane;
    ExprList reversed = {0};
    EACH (piece, pieces) {
        Expr *source = split_share(splitter, "reversed", *piece);
        PUSH(context->arena, reversed, expr_shuffle(context, source, source, picks, lanes));
    }
    return reversed;
}

/* If the lanes are one column of a dense array's rows, as in rgb[i + iota, 1], how far into its row that column is;
 * otherwise -1. Whole rows may then be read, so that the other columns share the loads. */
static int column_in_row(const Expr *load, int stride) {
    const Var *array = load->var;
    int d = array->is_column_major ? 0 : array->rank - 1;
    int64_t column, lower;
    bool is_column = expr_is_number(array->dimensions[d].extent, stride) && expr_is_integer(load->args[d], &column) &&
                     expr_is_integer(array->dimensions[d].lower, &lower) && column >= lower && column < lower + stride;
    return is_column ? (int)(column - lower) : -1;
}

static int lanes_in_block(const Splitter *splitter, Scalar scalar, int lanes) {
    int block = SHUFFLE_BLOCK_BYTES / scalar_bytes(scalar);
    return block > lanes || split_shuffles_freely(splitter, scalar) ? lanes : block;
}

/* Each block of the result is picked from runs that cover its elements. The last run is moved back, if need be, so
 * that it ends with them. */
static Expr *load_with_gaps(Splitter *splitter, const Expr *load, Address address, int first, int lanes) {
    int stride = (int)address.stride->value.i, column = column_in_row(load, stride), picks[MAX_LANES];
    int block = lanes_in_block(splitter, load->type.scalar, lanes), lead = column < 0 ? 0 : column;
    int span = column < 0 ? (block - 1) * stride + 1 : block * stride;
    ExprList sources = {0};
    for (int start = 0; start < span; start += block) {
        int at = start + block <= span ? start : span - block;
        ExprList runs = {0};
        for (int lane = 0; lane < lanes; lane++) {
            int position = lead + lane % block * stride, block_start = lane - lane % block;
            if (position >= start) picks[lane] = sources.count * lanes + block_start + position - at;
            if (lane == block_start)
                PUSH(splitter->context->arena, runs,
                     run_at(splitter->context, load, address, (first + lane) * stride - lead + at, block));
        }
        PUSH(splitter->context->arena, sources,
             split_share(splitter, "run", split_regroup(splitter, runs, lanes).items[0]));
    }
    return split_pick(splitter, sources, picks);
}

/* The gaps of an array with a `stride` are not its own to read. */
static bool may_load_gaps(const Expr *load, Address address, int lanes) {
    int64_t stride;
    return !address.index && !load->mask && !load->var->leading && expr_is_integer(address.stride, &stride) &&
           stride > 1 && stride <= WIDEST_SHUFFLED_STRIDE && 2 * stride <= lanes;
}

/* Where there are no vectors: a scalar OP_LOAD for each lane, with its mask still attached. */
static ExprList split_elements(Splitter *splitter, const Expr *whole) {
    Context *context = splitter->context;
    ExprList subscripts[MAX_RANK], masks = whole->mask ? split_expr(splitter, whole->mask, 1) : (ExprList){0};
    for (int d = 0; d < whole->count; d++) {
        Expr *subscript = whole->args[d];
        if (subscript->op != OP_RAMP) {
            subscripts[d] = split_expr(splitter, subscript, 1);
            continue;
        }
        Address ramp = {split_scalar(splitter, subscript->args[0]), split_scalar(splitter, subscript->args[1]), NULL};
        subscripts[d] = (ExprList){0};
        for (int lane = 0; lane < whole->type.lanes; lane++)
            PUSH(context->arena, subscripts[d],
                 offset_of_lane(context, ramp, expr_number(context, ramp.base->type, lane)));
    }
    ExprList elements = {0};
    for (int lane = 0; lane < whole->type.lanes; lane++) {
        Expr *args[MAX_RANK];
        for (int d = 0; d < whole->count; d++) args[d] = subscripts[d].items[subscripts[d].count > 1 ? lane : 0];
        PUSH(context->arena, elements, expr_load(context, whole->var, args, whole->mask ? masks.items[lane] : NULL));
    }
    return elements;
}

static Expr *unmasked(Context *context, const Expr *place) {
    Expr *copy = expr_copy(context, place);
    copy->mask = NULL;
    return copy;
}

static ExprList load_elements(Splitter *splitter, const Expr *load) {
    Context *context = splitter->context;
    ExprList elements = split_elements(splitter, load);
    EACH (element, elements)
        if ((*element)->mask)
            *element = expr_ternary(context, OP_CHOOSE, (*element)->mask, unmasked(context, *element),
                                    expr_number(context, (*element)->type, 0));
    return elements;
}

static int lanes_for(const Splitter *splitter, Address address, int lanes) {
    int indices = address.index ? split_natural_lanes(splitter, address.index->type) : lanes;
    return indices < lanes ? indices : lanes;
}

ExprList split_load(Splitter *splitter, Expr *load, int lanes) {
    Context *context = splitter->context;
    if (!splitter->machine->vector_bytes) return load_elements(splitter, load);
    Address address = split_address(splitter, load);
    if (!address.index && !load->mask && expr_is_number(address.stride, 0))
        return split_expr(splitter, expr_broadcast(context, run_at(context, load, address, 0, 1), load->type.lanes),
                          lanes);
    ExprList pieces = {0};
    if (may_load_gaps(load, address, lanes)) {
        for (int first = 0; first < load->type.lanes; first += lanes)
            PUSH(context->arena, pieces, load_with_gaps(splitter, load, address, first, lanes));
        return pieces;
    }
    pieces = split_places(splitter, load, address, lanes_for(splitter, address, lanes));
    return split_regroup(splitter, is_reversed_run(load, address) ? reverse_each(splitter, pieces) : pieces, lanes);
}

typedef struct {
    ExprList earlier; /* the targets that are assigned before the piece in hand */
    const Expr *own;  /* its own target, if nothing earlier can have changed that */
} Hazard;

static bool is_same_place(const Expr *a, const Expr *b) {
    Expr plain_a = *a, plain_b = *b;
    plain_a.mask = plain_b.mask = NULL;
    return expr_equal(&plain_a, &plain_b);
}

static bool reads_earlier_target(Expr *expr, void *data) {
    const Hazard *hazard = data;
    if (!expr->var || (hazard->own && is_same_place(expr, hazard->own))) return false;
    EACH (target, hazard->earlier)
        if ((*target)->var == expr->var) return true;
    return false;
}

/* The value itself, or a copy that is made before anything is assigned. */
static Expr *settled(Splitter *splitter, Expr *value, Hazard hazard) {
    if (!expr_visit(value, reads_earlier_target, &hazard)) return value;
    return block_let(splitter->context, splitter->out, "pending", value);
}

static Expr *settled_place(Splitter *splitter, const Expr *place, Hazard hazard) {
    Expr *copy = expr_copy(splitter->context, place);
    for (int k = 0; k < place->count; k++) copy->args[k] = settled(splitter, place->args[k], hazard);
    copy->mask = settled(splitter, place->mask, hazard);
    return copy;
}

static Stmt *like(Context *context, const Stmt *model, Expr *target, Expr *value) {
    Stmt *stmt = arena_copy(context->arena, model, sizeof *model);
    bool needs_test = target->mask && target->type.lanes == 1;
    stmt->comment = NULL;
    stmt->target = needs_test ? unmasked(context, target) : target;
    stmt->value = value;
    stmt->is_streaming &= target->type.lanes > 1;
    return needs_test ? stmt_if(context, target->mask, block_of(context, stmt)) : stmt;
}

void split_assign(Splitter *splitter, const Stmt *model, ExprList targets, ExprList values, bool are_distinct) {
    Block assignments = {0};
    for (int k = 0; k < targets.count; k++) {
        bool adds_zero = (model->update == OP_ADD || model->update == OP_SUB) && expr_is_number(values.items[k], 0);
        if (adds_zero && k > 0) continue;
        Hazard hazard = {{targets.items, k, 0}, are_distinct ? targets.items[k] : NULL};
        Expr *target = settled_place(splitter, targets.items[k], hazard);
        block_add(splitter->context, &assignments,
                  like(splitter->context, model, target, settled(splitter, values.items[k], hazard)));
    }
    block_add_all(splitter->context, splitter->out, assignments);
}

static Expr *lane_of(Splitter *splitter, const char *name, Expr *piece, Expr *lane) {
    Context *context = splitter->context;
    if (piece->op == OP_BROADCAST && piece->args[0]->op == OP_CONST) return piece->args[0];
    Scalar scalar = scalar_is_truth(piece->type.scalar) ? SCALAR_BOOL : piece->type.scalar;
    return split_node(context, OP_EXTRACT, type_of(scalar, 1), split_share(splitter, name, piece), lane);
}

/* Lanes that may meet, or that other threads may update, take their turns. */
static void update_in_turn(Splitter *splitter, const Stmt *store, ExprList places, ExprList values) {
    Context *context = splitter->context;
    Block loops = {0};
    Hazard hazard = {places, NULL};
    for (int k = 0; k < places.count; k++) {
        const Expr *place = settled_place(splitter, places.items[k], hazard);
        Stmt *loop = stmt_loop(context, "lane", expr_index(context, 0), expr_index(context, place->type.lanes));
        Expr *lane = expr_var(context, loop->var), *position = lane;
        if (place->op == OP_INDEXED)
            position = expr_convert(context, SCALAR_I64, lane_of(splitter, "indices", place->args[2], lane));
        Address address = {place->args[0], place->op == OP_RUN ? expr_index(context, 1) : place->args[1], NULL};
        Expr *element = place_node(context, OP_RUN, place, 1, (Expr *[]){offset_of_lane(context, address, position)});
        element->type = place->var->type;
        if (place->mask) element->mask = lane_of(splitter, "live", place->mask, lane);
        Expr *value = expr_convert(context, element->type.scalar, lane_of(splitter, "values", values.items[k], lane));
        block_add(context, &loop->body, like(context, store, element, value));
        block_add(context, &loops, loop);
    }
    block_add_all(context, splitter->out, loops);
}

static Expr *updated(Context *context, const Stmt *store, Expr *place, Expr *value) {
    Type type = place->type, bits = type_of(scalar_integer(scalar_bytes(type.scalar), false), type.lanes);
    bool wraps =
        store->is_wrapping && scalar_is_signed(type.scalar) && store->update != OP_MIN && store->update != OP_MAX;
    if (!wraps) return split_node(context, store->update, type, place, value);
    Expr *result = split_node(context, store->update, bits, split_node(context, OP_CONVERT, bits, place, NULL),
                              split_node(context, OP_CONVERT, bits, value, NULL));
    return split_node(context, OP_CONVERT, type, result, NULL);
}

void split_store(Splitter *splitter, const Stmt *store) {
    Context *context = splitter->context;
    const Expr *target = store->target;
    if (!splitter->machine->vector_bytes) {
        ExprList values = split_expr(splitter, store->value, 1);
        split_assign(splitter, store, split_elements(splitter, target), values,
                     has_distinct_lanes(address_of(context, target)));
        return;
    }
    Address address = split_address(splitter, target);
    int lanes = lanes_for(splitter, address, split_natural_lanes(splitter, target->type));
    ExprList values = split_expr(splitter, store->value, lanes),
             places = split_places(splitter, target, address, lanes);
    if (is_reversed_run(target, address)) values = reverse_each(splitter, values);
    if (store->update != OP_NONE && (store->is_atomic || !has_distinct_lanes(address))) {
        update_in_turn(splitter, store, places, values);
        return;
    }
    Stmt plain = *store;
    plain.update = OP_NONE;
    ExprList results = {0};
    for (int k = 0; k < places.count; k++) {
        Expr *place = places.items[k], *value = values.items[k];
        if (store->update != OP_NONE && place->mask) place->mask = split_share(splitter, "live", place->mask);
        PUSH(context->arena, results, store->update == OP_NONE ? value : updated(context, store, place, value));
    }
    split_assign(splitter, &plain, places, results, has_distinct_lanes(address));
}
