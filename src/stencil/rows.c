/* The loops of one sweep on one tile. They go through the points in ascending order, those that are only moved
 * included, because a `next` overwrites what lies behind it. Each iteration of a vector loop loads all that its rows
 * need before it stores, so that the rows share their loads. */
#include "stencil/tiling.h"

#include "ir/walk.h"
#include "schedule/cpu.h"

enum { VECTORS_IN_ONE_DIMENSION = 4 };

/* The body of the sweep for one point. */
typedef struct {
    const Tiling *tiling;
    const Stage *stage;
    Expr *point[MAX_AXES];
    Block *slots;
    Block *early;   /* takes the loads, if the statement has conditions that would mask them; or NULL */
    Expr **results; /* for each field, what holds its new value; NULL until it is written */
} Point;

static Expr *load_tap(const Point *point, const Field *field, const int *offset) {
    const Tiling *tiling = point->tiling;
    Expr *at[MAX_AXES];
    for (int axis = 0; axis < tiling->rank; axis++)
        at[axis] = index_plus(tiling->context, point->point[axis], offset ? offset[axis] : 0);
    return view_element(tiling, &point->stage->sources[field->number], at, point->slots);
}

static Expr *redirect_load(Context *context, Expr *expr, void *data) {
    const Point *point = data;
    const Tap *tap = expr->op == OP_LOAD ? sweep_tap(point->stage->sweep, expr) : NULL;
    if (!tap) return expr;
    Expr *result = point->results[tap->field->number];
    bool is_own = !tap->offset[0] && !tap->offset[1] && !tap->offset[2];
    if (result && is_own && !sweep_replaces(point->stage->sweep, tap->field)) return result;
    Expr *load = expr_at(context, load_tap(point, tap->field, tap->offset), expr->location);
    bool is_padded = point->stage->sources[tap->field->number].buffer && load->type.scalar != SCALAR_BOOL;
    if (!point->early || !(is_padded || point->tiling->stays_in_arrays)) return load;
    return index_name(context, point->early, tap->field->array->name, "_old", load);
}

static const char *result_name(Context *context, const Field *field) {
    return arena_printf(context->arena, "%s_new", field->array->name);
}

static Stmt *redirect_stmt(Point *point, Stmt *original);

static Block redirect_block(Point *point, Block block) {
    Block out = {0};
    EACH (stmt, block) block_add(point->tiling->context, &out, redirect_stmt(point, *stmt));
    return out;
}

/* The copy still shares its variables with the original. */
static Stmt *redirect_stmt(Point *point, Stmt *original) {
    Context *context = point->tiling->context;
    Stmt *stmt = arena_copy(context->arena, original, sizeof *original);
    const Tap *write = stmt->target ? sweep_tap(point->stage->sweep, stmt->target) : NULL;
    if (write) stmt->target = point->results[write->field->number];
    stmt_rewrite_own_exprs(context, stmt, redirect_load, point);
    stmt->is_next = false;
    stmt->is_wrapping |= !write && stmt->target && map_get(&point->tiling->values, stmt->target->var) &&
                         scalar_is_signed(stmt->target->type.scalar) &&
                         (stmt->update == OP_ADD || stmt->update == OP_SUB || stmt->update == OP_MUL);
    stmt->body = redirect_block(point, stmt->body);
    stmt->otherwise = redirect_block(point, stmt->otherwise);
    return stmt;
}

/* Gives each field that is written within a compound statement a variable for its new value. */
static void prepare_results(Point *point, Block *out, Stmt *stmt) {
    Context *context = point->tiling->context;
    AccessList accesses = block_accesses(context, block_of(context, stmt), NULL);
    EACH (access, accesses) {
        const Tap *tap = access->is_write ? sweep_tap(point->stage->sweep, access->place) : NULL;
        Expr **result = tap ? &point->results[tap->field->number] : NULL;
        if (!result || (*result && (*result)->var->kind == VAR_LOCAL)) continue;
        *result = block_var(context, out, result_name(context, tap->field),
                            *result ? *result : load_tap(point, tap->field, NULL));
    }
}

static bool is_conditional(Expr *expr, void *data) {
    (void)data;
    return expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE || expr->op == OP_CHOOSE;
}

static void add_statement(Point *point, Block *out, Stmt *stmt) {
    Context *context = point->tiling->context;
    point->early =
        stmt->body.count || stmt->otherwise.count || expr_visit(stmt->value, is_conditional, NULL) ? out : NULL;
    const Tap *write = stmt->target ? sweep_tap(point->stage->sweep, stmt->target) : NULL;
    if (!write) {
        prepare_results(point, out, stmt);
        block_add(context, out, redirect_stmt(point, stmt));
        return;
    }
    Expr *value = expr_rewrite(context, stmt->value, redirect_load, point);
    if (stmt->update != OP_NONE)
        value = expr_binary(context, stmt->update, redirect_load(context, stmt->target, point), value);
    point->results[write->field->number] = block_let(context, out, result_name(context, write->field), value);
    LAST(*out)->location = stmt->location;
}

static void add_point(Tiling *tiling, const Stage *stage, Expr *const *at, Block *slots, Block *loads, Block *stores) {
    Context *context = tiling->context;
    Point point = {tiling, stage, {0}, slots, NULL, NEW_ARRAY(context->arena, Expr *, tiling->stencil->fields.count)};
    for (int axis = 0; axis < tiling->rank; axis++) {
        point.point[axis] = at[axis];
        map_put(context->arena, &tiling->values, stage->sweep->indices[axis], at[axis]);
    }
    Block body = {0};
    EACH (stmt, stage->sweep->body) add_statement(&point, &body, *stmt);
    block_add_all(context, loads, block_copy(context, body, &tiling->values));
    EACH (field, tiling->stencil->fields) {
        Expr *result = point.results[(*field)->number];
        if (!result) continue;
        Expr *target = view_element(tiling, &stage->targets[(*field)->number], at, slots);
        block_add(context, stores, stmt_assign(context, target, map_get(&tiling->values, result->var)));
    }
}

/* The rows that are computed together. */
typedef struct {
    Expr *first[MAX_AXES];
    int count;
    bool are_long; /* at least a vector */
    Block *slots;
} Rows;

static void row_point(const Tiling *tiling, const Rows *rows, int row, const Stmt *loop, Expr **point) {
    for (int axis = 0; axis < tiling->rank; axis++) point[axis] = rows->first[axis];
    point[tiling->rank - 1] = expr_var(tiling->context, loop->var);
    point[0] = index_plus(tiling->context, point[0], row);
}

/* Where rows shift along themselves, the ends of all the rows may be moved before and after their middles. */
static bool moves_ends_apart(const Tiling *tiling) {
    return tiling->rank == 2;
}

static void move_row_ends(const Tiling *tiling, Block *block, const Stage *stage, const Rows *rows, Box box) {
    Context *context = tiling->context;
    int last = tiling->rank - 1;
    if (moves_ends_apart(tiling) || expr_equal(box.low[last], box.high[last])) return;
    EACH (move, stage->moves) {
        Box ends = view_clip(tiling, move->from.field, box);
        Stmt *loop = block_loop(context, block, tiling->names[last], ends.low[last], ends.high[last], 1);
        for (int row = 0; row < rows->count; row++) {
            Expr *point[MAX_AXES];
            row_point(tiling, rows, row, loop, point);
            Expr *value = view_element(tiling, &move->from, point, rows->slots);
            block_add(context, &loop->body,
                      stmt_assign(context, view_element(tiling, &move->to, point, rows->slots), value));
        }
    }
}

static Box part_before(const Stage *stage, int axis) {
    Box box = stage->all;
    for (int outer = 0; outer < axis; outer++) {
        box.low[outer] = stage->run.low[outer];
        box.high[outer] = stage->run.high[outer];
    }
    box.high[axis] = stage->run.low[axis];
    return box;
}

static Box part_after(const Stage *stage, int axis) {
    Box box = part_before(stage, axis);
    box.low[axis] = stage->run.high[axis];
    box.high[axis] = stage->all.high[axis];
    return box;
}

/* A loop over low..high that computes new values, and leaves it to the caller to store them. */
static Stmt *add_point_loop(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows, Expr *low, Expr *high,
                            Block *stores) {
    Stmt *loop = block_loop(tiling->context, block, tiling->names[tiling->rank - 1], low, high, 1);
    loop->location = stage->sweep->location;
    for (int row = 0; row < rows->count; row++) {
        Expr *point[MAX_AXES];
        row_point(tiling, rows, row, loop, point);
        add_point(tiling, stage, point, rows->slots, &loop->body, stores);
    }
    return loop;
}

static void add_storing_loop(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows, Expr *low,
                             Expr *high) {
    Block stores = {0};
    Stmt *loop = add_point_loop(tiling, block, stage, rows, low, high, &stores);
    block_add_all(tiling->context, &loop->body, stores);
    if (!sweep_is_thin(tiling->context, stage->sweep, tiling->rank - 1))
        tiling_vectorize(tiling, loop, tiling->rank > 1 ? 1 : VECTORS_IN_ONE_DIMENSION);
}

/* The last two vectors of a row overlap, and the stores of one would destroy what the other reads. */
static void add_last_vectors(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows, Expr *start) {
    Context *context = tiling->context;
    int axis = tiling->rank - 1, lanes = tiling->plan->lanes;
    Expr *extents[] = {expr_index(context, 2), expr_index(context, lanes)};
    Block ends = {0}, stores = {0};
    Stmt *end = block_loop(context, &ends, "end", expr_index(context, 0), extents[0], 1);
    Expr *which = expr_var(context, end->var), *last = index_plus(context, stage->run.high[axis], -lanes);
    Expr *first = expr_ternary(context, OP_CHOOSE, expr_binary(context, OP_EQ, which, end->start), start, last);
    first = index_name(context, &end->body, tiling->names[axis], "_vector", first);
    Stmt *compute = add_point_loop(tiling, &end->body, stage, rows, first, expr_plus(context, first, lanes), &stores);
    Expr *at[] = {which, index_add(context, expr_var(context, compute->var), -1, first)};
    Block holds = {0};
    EACH (store, stores) {
        const char *name = arena_printf(context->arena, "last_%s", (*store)->value->var->name);
        Var *held = var_new_array(context, name, (*store)->value->type.scalar, 2, extents);
        block_add(context, block, stmt_declare(context, held, NULL));
        block_add(context, &holds, stmt_assign(context, expr_load(context, held, at, NULL), (*store)->value));
        (*store)->value = LAST(holds)->target;
    }
    Block values = compute->body;
    compute->body = stores;
    tiling_vectorize(tiling, compute, 1);
    Block finish = block_copy(context, ends, NULL);
    block_add_all(context, &values, holds);
    compute->body = values;
    block_add_all(context, block, ends);
    block_add_all(context, block, finish);
}

static void add_whole_vectors(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows) {
    Context *context = tiling->context;
    int axis = tiling->rank - 1, lanes = tiling->plan->lanes;
    Expr *before = index_plus(context, box_extent(context, stage->run, axis), -lanes);
    before = expr_times(context, expr_binary(context, OP_DIV, before, expr_index(context, lanes)), lanes);
    Expr *spare = expr_binary(context, OP_AND, box_extent(context, stage->run, axis), expr_index(context, lanes - 1));
    Expr *is_ragged = expr_binary(context, OP_NE, spare, expr_index(context, 0));
    Expr *end = expr_ternary(context, OP_CHOOSE, is_ragged, expr_add(context, stage->run.low[axis], before),
                             stage->run.high[axis]);
    end = index_name(context, rows->slots, tiling->names[axis], "_last", end);
    Stmt *vectors = block_loop(context, block, tiling->names[axis], stage->run.low[axis], end, lanes);
    Expr *first = expr_var(context, vectors->var);
    add_storing_loop(tiling, &vectors->body, stage, rows, first, expr_plus(context, first, lanes));
    add_last_vectors(tiling, block_if(context, block, is_ragged), stage, rows, end);
}

static void add_overlapping_vectors(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows) {
    Context *context = tiling->context;
    int axis = tiling->rank - 1, lanes = tiling->plan->lanes;
    Stmt *vectors = block_loop(context, block, tiling->names[axis], stage->run.low[axis], stage->run.high[axis], lanes);
    Expr *first = index_least(context, expr_var(context, vectors->var), index_plus(context, vectors->end, -lanes));
    first = index_name(context, &vectors->body, tiling->names[axis], "_vector", first);
    add_storing_loop(tiling, &vectors->body, stage, rows, first, expr_plus(context, first, lanes));
}

static void add_row_loop(Tiling *tiling, Block *block, const Stage *stage, const Rows *rows) {
    int last = tiling->rank - 1;
    move_row_ends(tiling, block, stage, rows, part_before(stage, last));
    if (rows->are_long && stage->is_repeatable)
        add_overlapping_vectors(tiling, block, stage, rows);
    else if (rows->are_long)
        add_whole_vectors(tiling, block, stage, rows);
    else
        add_storing_loop(tiling, block, stage, rows, stage->run.low[last], stage->run.high[last]);
    move_row_ends(tiling, block, stage, rows, part_after(stage, last));
}

static bool may_repeat(const Tiling *tiling, const Stage *stage) {
    return stage->is_repeatable && !tiling->stencil->reductions.count;
}

static void add_outer_loops(Tiling *tiling, Block *block, const Stage *stage, Expr *start, Expr *end, Rows rows) {
    Context *context = tiling->context;
    Stmt *outer = block_loop(context, block, tiling->names[0], start, end, rows.count);
    rows.first[0] = expr_var(context, outer->var);
    if (rows.count > 1 && may_repeat(tiling, stage))
        rows.first[0] = index_name(context, &outer->body, tiling->names[0], "_group",
                                   index_least(context, rows.first[0], index_plus(context, end, -rows.count)));
    rows.slots = &outer->body;
    Block inside = {0}, *body = &inside;
    if (tiling->rank == 3) {
        Stmt *middle = block_loop(context, body, tiling->names[1], stage->run.low[1], stage->run.high[1], 1);
        rows.first[1] = expr_var(context, middle->var);
        body = &middle->body;
    }
    add_row_loop(tiling, body, stage, &rows);
    block_add_all(context, &outer->body, inside);
}

/* A reduction must not see a point twice. */
static bool overlaps_last_vector(const Tiling *tiling, const Sweep *sweep) {
    Stmt loop = {STMT_LOOP, .var = sweep->indices[tiling->rank - 1], .body = sweep->body, .step = 1};
    loop.start = sweep->start[tiling->rank - 1];
    loop.end = sweep->end[tiling->rank - 1];
    return tiling->plan->has_vectors && !tiling->plan->has_masks && !tiling->stencil->reductions.count &&
           !loop_why_not_lanes(tiling->context, &loop);
}

/* The last group of rows overlaps the one before, where that does no harm. */
static Expr *end_of_fast_rows(const Tiling *tiling, const Stage *stage, const Rows *fast) {
    Context *context = tiling->context;
    Expr *start = stage->run.low[0], *end = stage->run.high[0], *count = expr_index(context, fast->count);
    Expr *height = box_extent(context, stage->run, 0), *length = box_extent(context, stage->run, tiling->rank - 1);
    Expr *fits = fast->are_long ? expr_binary(context, OP_GE, length, expr_index(context, tiling->plan->lanes)) : NULL;
    if (fast->count > 1 && may_repeat(tiling, stage))
        fits = expr_both(context, fits, expr_binary(context, OP_GE, height, count));
    else if (fast->count > 1)
        end = expr_sub(context, end, expr_binary(context, OP_REM, height, count));
    return fits ? expr_ternary(context, OP_CHOOSE, fits, end, start) : end;
}

/* The fast loop takes what it can, and a plain one the rest. */
static void add_jammed_loops(Tiling *tiling, Block *block, const Stage *stage) {
    Context *context = tiling->context;
    Expr *start = stage->run.low[0], *end = stage->run.high[0];
    Rows fast = {.count = tiling->plan->shape.jam, .are_long = overlaps_last_vector(tiling, stage->sweep)};
    bool has_fast = fast.count > 1 || fast.are_long;
    for (int axis = 0; axis < tiling->rank; axis++) has_fast &= !sweep_is_thin(context, stage->sweep, axis);
    if (has_fast) {
        Expr *rest = index_name(context, block, tiling->names[0], "_rest", end_of_fast_rows(tiling, stage, &fast));
        add_outer_loops(tiling, block, stage, start, rest, fast);
        LAST(*block)->is_outlined = !tiling->stencil->reductions.count;
        start = rest;
    }
    add_outer_loops(tiling, block, stage, start, end, (Rows){.count = 1});
}

static void move_part(const Tiling *tiling, Block *block, const Stage *stage, Box part, int axis) {
    if (!stage->moves.count || index_is_at_most(tiling->context, part.high[axis], part.low[axis])) return;
    if (axis)
        block = block_if(tiling->context, block, expr_binary(tiling->context, OP_LT, part.low[axis], part.high[axis]));
    views_copy(tiling, block, stage->moves, part);
}

void tiling_add_rows(Tiling *tiling, Block *block, const Stage *stage) {
    int last = tiling->rank - 1;
    int apart = last + moves_ends_apart(tiling);
    for (int axis = 0; axis < apart; axis++) move_part(tiling, block, stage, part_before(stage, axis), axis);
    if (last)
        add_jammed_loops(tiling, block, stage);
    else
        add_row_loop(tiling, block, stage, &(Rows){.count = 1});
    for (int axis = apart - 1; axis >= 0; axis--) move_part(tiling, block, stage, part_after(stage, axis), axis);
}
