/* Expressions as pieces. Lanewise operations are repeated for each piece; the others move lanes between pieces. */
#include "passes/split/splitter.h"

#include "ir/linear.h"
#include "passes/split_vectors.h"

int split_natural_lanes(const Splitter *splitter, Type type) {
    int fitting = type.lanes > 1 ? splitter->machine->vector_bytes / scalar_bytes(type.scalar) : 1;
    return fitting < 1 ? 1 : fitting < type.lanes ? fitting : type.lanes;
}

ExprList split_naturally(Splitter *splitter, Expr *expr) {
    return split_expr(splitter, expr, split_natural_lanes(splitter, expr->type));
}

Expr *split_share(Splitter *splitter, const char *name, Expr *value) {
    const Expr *inner = value->op == OP_BROADCAST ? value->args[0] : value;
    if (inner->op == OP_CONST || inner->op == OP_VAR) return value;
    return block_let(splitter->context, splitter->out, name, value);
}

static void add(Splitter *splitter, ExprList *pieces, Expr *piece) {
    PUSH(splitter->context->arena, *pieces, piece);
}

static ExprList part_of(ExprList pieces, int first, int count) {
    return (ExprList){pieces.items + first, count, 0};
}

ExprList split_regroup(Splitter *splitter, ExprList pieces, int lanes) {
    Context *context = splitter->context;
    Type type = pieces.items[0]->type;
    if (type.lanes == lanes) return pieces;
    ExprList regrouped = {0};
    if (type.lanes < lanes) {
        Type joined = type_of(type.scalar, 2 * type.lanes);
        for (int k = 0; k < pieces.count; k += 2)
            add(splitter, &regrouped, split_node(context, OP_CONCAT, joined, pieces.items[k], pieces.items[k + 1]));
        return split_regroup(splitter, regrouped, lanes);
    }
    EACH (piece, pieces) {
        Expr *whole = split_share(splitter, "whole", *piece);
        for (int first = 0; first < type.lanes; first += lanes)
            add(splitter, &regrouped,
                split_node(context, OP_SLICE, type_of(type.scalar, lanes), whole, expr_index(context, first)));
    }
    return regrouped;
}

/* Takes the wanted lanes from one more source. Lanes that come from later sources are left as they are. */
static Expr *merge_source(Context *context, Expr *so_far, const int *positions, Expr *source, int index,
                          const int *picks) {
    int lanes = source->type.lanes, merged[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++)
        merged[lane] = picks[lane] / lanes == index ? lanes + picks[lane] % lanes : positions[lane];
    return expr_shuffle(context, so_far, source, merged, lanes);
}

static Expr *pick_in_turn(Splitter *splitter, ExprList sources, const int *picks) {
    int lanes = sources.items[0]->type.lanes, first = picks[0] / lanes, positions[MAX_LANES];
    bool is_in_place = true;
    for (int lane = 0; lane < lanes; lane++) {
        if (picks[lane] / lanes < first) first = picks[lane] / lanes;
        is_in_place &= picks[lane] == picks[0] / lanes * lanes + lane;
    }
    Expr *start = sources.items[first], *picked = start;
    if (is_in_place) return start;
    for (int lane = 0; lane < lanes; lane++)
        positions[lane] = picks[lane] / lanes == first ? picks[lane] % lanes : lane;
    for (int index = first + 1; index < sources.count; index++) {
        bool is_needed = false;
        for (int lane = 0; lane < lanes; lane++) is_needed |= picks[lane] / lanes == index;
        if (!is_needed) continue;
        picked = merge_source(splitter->context, picked, positions, sources.items[index], index, picks);
        for (int lane = 0; lane < lanes; lane++) positions[lane] = lane;
    }
    return picked == start ? expr_shuffle(splitter->context, start, start, positions, lanes) : picked;
}

bool split_shuffles_freely(const Splitter *splitter, Scalar scalar) {
    return splitter->machine->has_mask_registers && scalar_bytes(scalar) > 1;
}

/* Where three or more sources give lanes from different positions, it is cheaper to blend them and shuffle once. */
Expr *split_pick(Splitter *splitter, ExprList sources, const int *picks) {
    int lanes = sources.items[0]->type.lanes, blend[MAX_LANES], positions[MAX_LANES], source_count = 0;
    bool is_taken[MAX_LANES] = {0}, moves = false;
    for (int lane = 0; lane < lanes; lane++) {
        int position = positions[lane] = picks[lane] % lanes, earlier = 0;
        if (is_taken[position]) return pick_in_turn(splitter, sources, picks);
        is_taken[position] = true;
        blend[position] = picks[lane];
        moves |= position != lane;
        while (picks[earlier] / lanes != picks[lane] / lanes) earlier++;
        source_count += earlier == lane;
    }
    if (source_count < 3 || !moves || split_shuffles_freely(splitter, sources.items[0]->type.scalar))
        return pick_in_turn(splitter, sources, picks);
    Expr *blended = split_share(splitter, "blended", pick_in_turn(splitter, sources, blend));
    return expr_shuffle(splitter->context, blended, blended, positions, lanes);
}

static ExprList split_shuffle(Splitter *splitter, Expr *shuffle, int lanes) {
    Expr *a = shuffle->args[0], *b = shuffle->args[1];
    bool has_one_source = expr_equal(a, b);
    int width = split_natural_lanes(splitter, a->type) < lanes ? a->type.lanes : lanes;
    ExprList sources = {0}, pieces = {0};
    for (int k = 0; k < (has_one_source ? 1 : 2); k++) {
        ExprList more = split_expr(splitter, shuffle->args[k], width);
        EACH (source, more) add(splitter, &sources, split_share(splitter, "source", *source));
    }
    while (sources.count * width < lanes) add(splitter, &sources, sources.items[0]);
    sources = split_regroup(splitter, sources, lanes);
    int picks[MAX_LANES];
    for (int lane = 0; lane < shuffle->type.lanes; lane++)
        picks[lane] = (int)shuffle->args[2 + lane]->value.i % (has_one_source ? a->type.lanes : 2 * a->type.lanes);
    for (int first = 0; first < shuffle->type.lanes; first += lanes)
        add(splitter, &pieces, split_pick(splitter, sources, picks + first));
    return pieces;
}

static ExprList split_lanewise(Splitter *splitter, const Expr *expr, int lanes) {
    ExprList operands[3], pieces = {0};
    for (int k = 0; k < expr->count; k++) operands[k] = split_expr(splitter, expr->args[k], lanes);
    for (int position = 0; position < expr->type.lanes / lanes; position++) {
        Expr *piece = expr_copy(splitter->context, expr);
        piece->type.lanes = lanes;
        for (int k = 0; k < expr->count; k++) piece->args[k] = operands[k].items[position];
        add(splitter, &pieces, lanes == 1 ? expr_rebuild(splitter->context, piece, piece->args) : piece);
    }
    return pieces;
}

bool split_is_float_ramp(const Expr *expr) {
    return expr->op == OP_CONVERT && scalar_is_float(expr->type.scalar) && expr->args[0]->op == OP_RAMP &&
           expr->args[0]->type.scalar == SCALAR_I64;
}

static ExprList split_cast(Splitter *splitter, const Expr *cast, int lanes) {
    if (split_natural_lanes(splitter, cast->args[0]->type) >= lanes || split_is_float_ramp(cast))
        return split_lanewise(splitter, cast, lanes);
    ExprList wide = split_naturally(splitter, cast->args[0]), pieces = {0};
    Op op = cast->op == OP_SATURATE ? OP_PACK_SATURATE : OP_PACK;
    for (int k = 0; k < wide.count; k += 2)
        add(splitter, &pieces,
            split_node(splitter->context, op, type_of(cast->type.scalar, lanes), wide.items[k], wide.items[k + 1]));
    return pieces;
}

/* BROADCAST, RAMP and LANES_BELOW: vectors that are made from one or two scalars. */
static ExprList split_pattern(Splitter *splitter, const Expr *expr, int lanes) {
    Context *context = splitter->context;
    Expr *args[2] = {0};
    for (int k = 0; k < expr->count; k++) {
        args[k] = split_scalar(splitter, expr->args[k]);
        if (lanes < expr->type.lanes)
            args[k] = split_share(splitter, expr->op == OP_BROADCAST ? "uniform" : "base", args[k]);
    }
    ExprList pieces = {0};
    for (int first = 0; first < expr->type.lanes; first += lanes) {
        Expr *base = args[0];
        if (expr->op == OP_RAMP) base = expr_add(context, base, expr_times(context, args[1], first));
        if (expr->op == OP_LANES_BELOW) base = expr_plus(context, base, first);
        base = linear_tidy(context, base);
        add(splitter, &pieces,
            lanes == 1 ? base : split_node(context, expr->op, type_of(expr->type.scalar, lanes), base, args[1]));
    }
    return pieces;
}

static ExprList split_listed(Splitter *splitter, const Expr *vector, int lanes) {
    ExprList scalars = {0}, pieces = {0};
    for (int k = 0; k < vector->count; k++) add(splitter, &scalars, split_scalar(splitter, vector->args[k]));
    if (lanes == 1) return scalars;
    for (int first = 0; first < vector->count; first += lanes)
        add(splitter, &pieces,
            expr_new(splitter->context, OP_VECTOR, type_of(vector->type.scalar, lanes), lanes, scalars.items + first));
    return pieces;
}

static ExprList split_concat(Splitter *splitter, const Expr *concat, int lanes) {
    int half = concat->args[0]->type.lanes;
    ExprList pieces = {0};
    for (int k = 0; k < 2; k++) {
        ExprList more = split_expr(splitter, concat->args[k], lanes < half ? lanes : half);
        EACH (piece, more) add(splitter, &pieces, *piece);
    }
    return split_regroup(splitter, pieces, lanes);
}

static ExprList split_insert(Splitter *splitter, const Expr *insert, int lanes) {
    Context *context = splitter->context;
    ExprList old = split_expr(splitter, insert->args[0], lanes), pieces = {0};
    EACH (piece, old) add(splitter, &pieces, *piece);
    int lane = (int)(insert->args[1]->value.u % (uint64_t)insert->type.lanes);
    Expr **piece = &pieces.items[lane / lanes], *value = split_scalar(splitter, insert->args[2]);
    *piece = lanes == 1 ? value : expr_ternary(context, OP_INSERT, *piece, expr_index(context, lane % lanes), value);
    return pieces;
}

static ExprList split_into(Splitter *splitter, Block *out, Expr *expr, int lanes) {
    Splitter inner = *splitter;
    inner.out = out;
    return split_expr(&inner, expr, lanes);
}

static Expr *zero_of(Context *context, Type type) {
    Scalar scalar = scalar_is_truth(type.scalar) ? SCALAR_BOOL : type.scalar;
    Expr *zero = expr_number(context, type_of(scalar, 1), 0);
    return type.lanes == 1 ? zero : split_node(context, OP_BROADCAST, type, zero, NULL);
}

/* CHOOSE, && and ||. The temporaries of a side that may not be taken must stay within an `if`. */
static ExprList split_choice(Splitter *splitter, const Expr *expr, int lanes) {
    Context *context = splitter->context;
    Stmt *branch = stmt_if(context, split_scalar(splitter, expr->args[0]), (Block){0});
    Expr *if_true = expr->op == OP_OR_ELSE ? expr_bool(context, true) : expr->args[1];
    Expr *if_false = expr->op == OP_AND_THEN ? expr_bool(context, false) : expr->args[expr->count - 1];
    ExprList yes = split_into(splitter, &branch->body, if_true, lanes);
    ExprList no = split_into(splitter, &branch->otherwise, if_false, lanes), pieces = {0};
    if (yes.count == 1 && !branch->body.count && !branch->otherwise.count) {
        Expr *args[] = {branch->value, expr->op == OP_OR_ELSE ? no.items[0] : yes.items[0], no.items[0]};
        add(splitter, &pieces, expr_new(context, expr->op, yes.items[0]->type, expr->count, args));
        return pieces;
    }
    for (int k = 0; k < yes.count; k++) {
        add(splitter, &pieces, block_var(context, splitter->out, "chosen", zero_of(context, yes.items[k]->type)));
        block_add(context, &branch->body, stmt_assign(context, LAST(pieces), yes.items[k]));
        block_add(context, &branch->otherwise, stmt_assign(context, LAST(pieces), no.items[k]));
    }
    block_add(context, splitter->out, branch);
    return pieces;
}

static Expr *split_across(Splitter *splitter, const Expr *expr) {
    static const Op joining[OP_COUNT] = {
        [OP_HSUM] = OP_ADD, [OP_HMIN] = OP_MIN, [OP_HMAX] = OP_MAX, [OP_ANY] = OP_OR, [OP_ALL] = OP_AND};
    Context *context = splitter->context;
    ExprList pieces = split_naturally(splitter, expr->args[0]);
    Type type = pieces.items[0]->type;
    while (pieces.count > 1) {
        ExprList joined = {0};
        for (int k = 0, half = pieces.count / 2; k < half; k++)
            add(splitter, &joined,
                split_node(context, joining[expr->op], type, pieces.items[k], pieces.items[half + k]));
        pieces = joined;
    }
    return type.lanes == 1 ? pieces.items[0] : split_node(context, expr->op, expr->type, pieces.items[0], NULL);
}

/* A lane that is known only at run time is read from memory, if the vector has several pieces. */
static Expr *split_extract(Splitter *splitter, const Expr *extract) {
    Context *context = splitter->context;
    Expr *vector = extract->args[0], *lane = split_scalar(splitter, extract->args[1]);
    int lanes = split_natural_lanes(splitter, vector->type);
    if (expr_is_integer(lane, NULL)) {
        int position = (int)(lane->value.u % (uint64_t)vector->type.lanes);
        Expr *piece = split_expr(splitter, vector, lanes).items[position / lanes];
        if (lanes == 1) return piece;
        return split_node(context, OP_EXTRACT, extract->type, piece, expr_index(context, position % lanes));
    }
    if (lanes == vector->type.lanes)
        return split_node(context, OP_EXTRACT, extract->type, split_expr(splitter, vector, lanes).items[0], lane);
    Var *array =
        var_new_array(context, "lanes", vector->type.scalar, 1, (Expr *[]){expr_index(context, vector->type.lanes)});
    Expr *all = expr_ramp(context, expr_index(context, 0), expr_index(context, 1), vector->type.lanes);
    block_add(context, splitter->out, stmt_declare(context, array, NULL));
    split_store(splitter, stmt_assign(context, expr_load(context, array, &all, NULL), vector));
    return expr_load(context, array, &lane, NULL);
}

Expr *split_scalar(Splitter *splitter, Expr *expr) {
    if (!expr || !expr->count) return expr;
    if (op_info(expr->op)->kind == OP_KIND_ACROSS) return split_across(splitter, expr);
    if (expr->op == OP_EXTRACT) return split_extract(splitter, expr);
    if (expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE)
        return split_choice(splitter, expr, 1).items[0];
    Expr *changed = expr;
    for (int k = 0; k < expr->count; k++) {
        Expr *arg = split_scalar(splitter, expr->args[k]);
        if (arg == expr->args[k]) continue;
        if (changed == expr) changed = expr_copy(splitter->context, expr);
        changed->args[k] = arg;
    }
    return changed;
}

/* The sums fill the first lanes, and the rest are zero. */
static ExprList split_group_sums(Splitter *splitter, const Expr *sums, int lanes) {
    Context *context = splitter->context;
    ExprList a = split_naturally(splitter, sums->args[0]), b = split_naturally(splitter, sums->args[1]), pieces = {0};
    Type type = type_of(sums->type.scalar, type_bytes(a.items[0]->type) / scalar_bytes(sums->type.scalar));
    for (int k = 0; k < a.count; k++)
        add(splitter, &pieces, split_node(context, sums->op, type, a.items[k], b.items[k]));
    while (pieces.count * type.lanes < lanes) add(splitter, &pieces, zero_of(context, type));
    pieces = split_regroup(splitter, pieces, lanes);
    while (pieces.count * lanes < sums->type.lanes) add(splitter, &pieces, zero_of(context, pieces.items[0]->type));
    return pieces;
}

/* What is computed in whole registers, however it is wanted. */
static ExprList split_computed(Splitter *splitter, Expr *expr) {
    int lanes = split_natural_lanes(splitter, expr->type);
    if (expr->op == OP_VAR) return *(const ExprList *)map_get(&splitter->pieces, expr->var);
    if (expr->op == OP_SHUFFLE) return split_shuffle(splitter, expr, lanes);
    if (expr->op == OP_SUM_DISTANCES || expr->op == OP_SUM_PRODUCTS) return split_group_sums(splitter, expr, lanes);
    if (expr->op == OP_INSERT) return split_insert(splitter, expr, lanes);
    if (op_info(expr->op)->kind == OP_KIND_CAST) return split_cast(splitter, expr, lanes);
    if (!op_is_lanewise(expr->op)) BUG("%s cannot give a vector", op_info(expr->op)->key);
    return split_lanewise(splitter, expr, lanes);
}

ExprList split_expr(Splitter *splitter, Expr *expr, int lanes) {
    ExprList pieces = {0};
    if (expr->type.lanes == 1) {
        add(splitter, &pieces, split_scalar(splitter, expr));
        return pieces;
    }
    switch (expr->op) {
    case OP_BROADCAST:
    case OP_RAMP:
    case OP_LANES_BELOW: return split_pattern(splitter, expr, lanes);
    case OP_LOAD: return split_load(splitter, expr, lanes);
    case OP_VECTOR: return split_listed(splitter, expr, lanes);
    case OP_CONCAT: return split_concat(splitter, expr, lanes);
    case OP_CHOOSE: return split_choice(splitter, expr, lanes);
    case OP_SLICE:
        pieces = split_expr(splitter, expr->args[0], lanes);
        return part_of(pieces, (int)expr->args[1]->value.i / lanes, expr->type.lanes / lanes);
    default: return split_regroup(splitter, split_computed(splitter, expr), lanes);
    }
}
