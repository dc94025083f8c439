/* Where the fields are during a pass, and copying them from one place to another. */
#include "stencil/tiling.h"

#include "ir/linear.h"
#include "schedule/cpu.h"

#include <sys/param.h>

/* Rows start on cache lines, and an odd number of lines apart, so that they do not compete for the same sets.
 * In two dimensions, neighbours also stay clear of a multiple of 4 KB, where loads would wait for unrelated stores. */
static Expr *padded_row(const Tiling *tiling, Block *block, Expr *extent, Scalar element) {
    Context *context = tiling->context;
    int per_line = LINE_BYTES / scalar_bytes(element);
    Expr *lines = index_divide_up(context, extent, expr_index(context, per_line));
    bool is_tiled = tiling->plan->method != METHOD_WHOLE;
    if (is_tiled && tiling->rank > 1) lines = expr_binary(context, OP_OR, lines, expr_index(context, 1));
    if (is_tiled && tiling->rank == 2) {
        lines = index_name(context, block, "lines", "", lines);
        Expr *near = expr_binary(context, OP_AND, expr_plus(context, lines, 1), expr_index(context, 61));
        Expr *is_near = expr_binary(context, OP_EQ, near, expr_index(context, 0));
        lines = expr_ternary(context, OP_CHOOSE, is_near, expr_plus(context, lines, 4), lines);
    }
    return expr_times(context, lines, per_line);
}

static bool shares_buffer(const Tiling *tiling, const Field *field, Scalar element) {
    return plan_has_window(tiling->plan, field) && field->array->type.scalar == element;
}

static void declare_buffer(const Tiling *tiling, Block *block, const char *name, Expr *grids, Expr *const *extents,
                           const Field *first, View *views) {
    Context *context = tiling->context;
    Scalar element = first->array->type.scalar;
    int count = 0, rank = 0, last = tiling->rank - 1;
    EACH (field, tiling->stencil->fields) count += shares_buffer(tiling, *field, element);
    if (count == 1) name = arena_printf(context->arena, "%s_%s", first->array->name, name);
    Expr *dimensions[MAX_AXES + 2];
    if (grids) dimensions[rank++] = grids;
    for (int axis = 0; axis < last; axis++) dimensions[rank++] = extents[axis];
    if (count > 1) dimensions[rank++] = expr_index(context, count);
    dimensions[rank++] = index_name(context, block, name, "_row", padded_row(tiling, block, extents[last], element));
    Var *buffer = var_new_array(context, name, element, rank, dimensions);
    buffer->alignment = LINE_BYTES;
    block_add(context, block, stmt_declare(context, buffer, NULL));
    int component = 0;
    EACH (field, tiling->stencil->fields)
        if (shares_buffer(tiling, *field, element))
            views[(*field)->number] =
                (View){*field, buffer, .component = count > 1 ? expr_index(context, component++) : NULL};
}

View *views_declare(const Tiling *tiling, Block *block, const char *name, Expr *grids, Expr *const *extents) {
    View *views = NEW_ARRAY(tiling->context->arena, View, tiling->stencil->fields.count);
    EACH (field, tiling->stencil->fields) {
        views[(*field)->number].field = *field;
        if (plan_has_window(tiling->plan, *field) && !views[(*field)->number].buffer)
            declare_buffer(tiling, block, name, grids, extents, *field, views);
    }
    return views;
}

View view_shifted(const Tiling *tiling, Block *block, const Field *field, Expr *shifts) {
    View view = tiling->windows[field->number];
    if (view.grid) {
        Expr *parity = expr_binary(tiling->context, OP_AND, shifts, expr_index(tiling->context, 1));
        view.grid = index_name(tiling->context, block, "side", "", parity);
    }
    for (int axis = 0; view.buffer && axis < tiling->rank; axis++) {
        Expr *origin = index_add(tiling->context, view.origin[axis], tiling->plan->shift[axis], shifts);
        int64_t constant = linear_of(tiling->context, origin).constant;
        origin = index_name(tiling->context, block, tiling->names[axis], "_origin",
                            index_plus(tiling->context, origin, -constant));
        view.origin[axis] = index_plus(tiling->context, origin, constant);
    }
    return view;
}

Expr *view_element(const Tiling *tiling, const View *view, Expr *const *point, Block *lets) {
    Context *context = tiling->context;
    if (!view->buffer) return field_element(context, view->field, tiling->rank, point);
    Expr *subscripts[MAX_AXES + 2];
    int count = 0;
    if (view->grid) subscripts[count++] = view->grid;
    for (int axis = 0; axis < tiling->rank; axis++) {
        if (view->component && axis == tiling->rank - 1) subscripts[count++] = view->component;
        Expr *subscript = index_add(context, point[axis], -1, view->origin[axis]);
        if (!axis && view->is_ring) {
            subscript = tiling->slot_mask ? expr_binary(context, OP_AND, subscript, tiling->slot_mask)
                                          : expr_binary(context, OP_REM, subscript, tiling->slots);
            subscript = index_name(context, lets, "slot", "", subscript);
        }
        subscripts[count++] = subscript;
    }
    return expr_load(context, view->buffer, subscripts, NULL);
}

Box view_clip(const Tiling *tiling, const Field *field, Box box) {
    Context *context = tiling->context;
    Box own = box_of_field(context, field, tiling->rank), all = box_of_fields(context, tiling->stencil);
    return box_equal(own, all, tiling->rank) ? box : box_intersection(context, box, own, tiling->rank);
}

void tiling_vectorize(const Tiling *tiling, Stmt *loop, int vectors) {
    if (!tiling->plan->has_vectors || loop_why_not_lanes(tiling->context, loop)) return;
    loop->mode = LOOP_VECTOR;
    loop->factor = MIN(tiling->plan->lanes * vectors, MAX_LANES);
}

static void copy_box(const Tiling *tiling, Block *block, MoveList moves, Box box) {
    Context *context = tiling->context;
    Block nest = {0}, lets = {0}, *body = &nest;
    Expr *point[MAX_AXES];
    Stmt *loop = NULL;
    for (int axis = 0; axis < tiling->rank; axis++) {
        if (index_is_at_most(context, box.high[axis], box.low[axis])) return;
        if (axis == tiling->rank - 1 && axis) {
            box.low[axis] = index_name(context, block, tiling->names[axis], "_start", box.low[axis]);
            box.high[axis] = index_name(context, block, tiling->names[axis], "_stop", box.high[axis]);
        }
        loop = block_loop(context, body, tiling->names[axis], box.low[axis], box.high[axis], 1);
        point[axis] = expr_var(context, loop->var);
        body = &loop->body;
    }

    EACH (move, moves) {
        Expr *value = view_element(tiling, &move->from, point, &lets);
        block_add(context, body, stmt_assign(context, view_element(tiling, &move->to, point, &lets), value));
    }
    tiling_vectorize(tiling, loop, 1);
    block_add_all(context, &lets, nest.items[0]->body);
    nest.items[0]->body = lets;
    block_add_all(context, block, nest);
}

void views_copy(const Tiling *tiling, Block *block, MoveList moves, Box box) {
    while (moves.count) {
        Box clipped = view_clip(tiling, moves.items[0].from.field, box);
        MoveList alike = {0}, others = {0};
        EACH (move, moves)
            if (box_equal(clipped, view_clip(tiling, move->from.field, box), tiling->rank))
                PUSH(tiling->context->arena, alike, *move);
            else
                PUSH(tiling->context->arena, others, *move);
        copy_box(tiling, block, alike, clipped);
        moves = others;
    }
}

Box tiling_behind(const Tiling *tiling, Expr *const *lag, Box limit) {
    Context *context = tiling->context;
    for (int axis = 0; axis < tiling->rank; axis++) {
        if (!tiling->tile.low[axis]) continue;
        Expr *low = tiling->tile.low[axis], *high = tiling->tile.high[axis];
        limit.low[axis] = index_greatest(context, lag ? index_add(context, low, -1, lag[axis]) : low, limit.low[axis]);
        limit.high[axis] = index_least(context, lag ? index_add(context, high, -1, lag[axis]) : high, limit.high[axis]);
    }
    return limit;
}

Box tiling_name_box(const Tiling *tiling, Block *block, Box box, const char *low_suffix, const char *high_suffix) {
    for (int axis = 0; axis < tiling->rank; axis++) {
        box.low[axis] = index_name(tiling->context, block, tiling->names[axis], low_suffix, box.low[axis]);
        box.high[axis] = index_name(tiling->context, block, tiling->names[axis], high_suffix, box.high[axis]);
    }
    return box;
}
