/* Subscripts: elements, rows, blocks and slices of arrays, and lanes of vectors. */
#include "front/checker.h"

#include "ir/linear.h"
#include "ir/walk.h"

static bool check_subscript(Checker *checker, const Node *node, Subscript *subscript) {
    *subscript = (Subscript){.location = node->location};
    if (node->kind != NODE_RANGE) {
        subscript->start = convert_to_index(checker, check_value(checker, node), "a subscript", true);
        return subscript->start;
    }
    if (!check_range(checker, node, "the end of a slice", &subscript->start, &subscript->end)) return false;
    subscript->end = expr_plus(checker->context, subscript->end, node->op == OP_LE);
    return true;
}

bool array_check_subscripts(Checker *checker, NodeList nodes, Subscripts *subscripts) {
    bool is_sound = true;
    *subscripts = (Subscripts){NEW_ARRAY(checker->arena, Subscript, nodes.count), nodes.count, nodes.count};
    for (int i = 0; i < nodes.count; i++) is_sound &= check_subscript(checker, nodes.items[i], &subscripts->items[i]);
    return is_sound;
}

bool array_check_bounds(Checker *checker, const Subscript *subscript, Expr *lower, Expr *extent) {
    int64_t first, count, start, end;
    if (!expr_is_integer(lower, &first) || !expr_is_integer(extent, &count) ||
        !expr_is_integer(subscript->start, &start))
        return true;
    bool has_end = subscript->end && expr_is_integer(subscript->end, &end);
    if (start >= first && (has_end ? end : (Whole)start + !subscript->end) <= (Whole)first + count) return true;
    return checker_error(checker, subscript->location, "%s is out of bounds: the range is %lld..%lld",
                         subscript->end ? "this slice"
                                        : arena_printf(checker->arena, "the index %lld", (long long)start),
                         (long long)first, (long long)((Whole)first + count));
}

static Expr *range_length(Checker *checker, const Subscript *range) {
    Context *context = checker->context;
    int64_t length;
    if (linear_difference(context, checker_expand_lets(checker, range->end), checker_expand_lets(checker, range->start),
                          &length))
        return expr_index(context, length);
    return linear_tidy(context, expr_sub(context, range->end, range->start));
}

View *array_copy_view(Checker *checker, const View *view) {
    View *copy = arena_copy(checker->arena, view, sizeof *view);
    copy->origin = arena_copy(checker->arena, view->origin, (size_t)view->var->rank * sizeof(Expr *));
    copy->axes = arena_copy(checker->arena, view->axes, (size_t)view->rank * sizeof(Axis));
    return copy;
}

static void advance(Context *context, View *view, const Axis *axis, Expr *distance) {
    Expr **origin = &view->origin[axis->dimension];
    *origin = expr_add(context, *origin, expr_times(context, distance, axis->scale));
}

const Operand *array_of_view(Checker *checker, const View *view, Storage storage, Location location, Symbol *owner) {
    Context *context = checker->context;
    if (view->rank) return operand_new(checker, (Operand){OPERAND_ARRAY, storage, location, owner, .view = view});
    if (view->lanes > 1) {
        view = array_copy_view(checker, view);
        Expr **lane = &view->origin[view->lane_dimension];
        *lane = expr_ramp(context, *lane, expr_index(context, 1), view->lanes);
    }
    Expr *load = expr_load(context, view->var, view->origin, NULL);
    load->location = location;
    return operand_new(checker, (Operand){OPERAND_VALUE, storage, location, owner, .expr = load});
}

/* A subscript that is a vector gathers, which leaves no room for any other kind of lanes. */
static bool check_gather(Checker *checker, const View *view, Subscripts subscripts) {
    int lanes = 1;
    bool is_element = subscripts.count == view->rank && view->lanes == 1;
    EACH (subscript, subscripts) is_element &= !subscript->end;
    EACH (subscript, subscripts) {
        int own = subscript->start->type.lanes;
        if (own > 1 && !is_element)
            return checker_error(checker, subscript->location, "a vector of subscripts must pick scalar elements");
        if (own > 1 && lanes > 1 && own != lanes)
            return checker_error(checker, subscript->location, "these subscripts have %d and %d lanes", lanes, own);
        if (own > 1) lanes = own;
    }
    return true;
}

static const Operand *index_view(Checker *checker, const Operand *array, Subscripts subscripts, Location location) {
    if (!check_gather(checker, array->view, subscripts)) return NULL;
    View *view = array_copy_view(checker, array->view);
    view->rank = 0;
    view->is_slice = false;
    for (int d = 0; d < array->view->rank; d++) {
        Axis axis = array->view->axes[d];
        const Subscript *subscript = d < subscripts.count ? &subscripts.items[d] : NULL;
        if (subscript && axis.is_derived && !array_check_bounds(checker, subscript, axis.lower, axis.extent))
            return NULL;
        if (subscript) advance(checker->context, view, &axis, subscript->start);
        if (subscript && !subscript->end) continue;
        if (subscript)
            axis = (Axis){axis.dimension, axis.scale, expr_index(checker->context, 0), range_length(checker, subscript),
                          true};
        view->is_slice |= subscript != NULL;
        view->axes[view->rank++] = axis;
    }
    return array_of_view(checker, view, array->storage, location, array->owner);
}

/* A field that is made of pieces repeats its subscripts for each, and must not change them as it is stored. */
static Subscripts repeatable(Checker *checker, Subscripts subscripts) {
    subscripts.items = arena_copy(checker->arena, subscripts.items, (size_t)subscripts.count * sizeof(Subscript));
    EACH (subscript, subscripts)
        if (!subscript->end && expr_has_op(subscript->start, OP_LOAD))
            subscript->start = checker_let(checker, "at", subscript->location, subscript->start);
    return subscripts;
}

static const Operand *index_struct(Checker *checker, const Operand *array, Subscripts subscripts, Location location) {
    if (map_get(&checker->wholes, operand_variable(array))) subscripts = repeatable(checker, subscripts);
    Operand part = *array;
    part.location = location;
    EACH (subscript, subscripts) part.rank -= !subscript->end;
    part.fields = NEW_ARRAY(checker->arena, const Operand *, array->structure->fields.count);
    for (int i = 0; i < array->structure->fields.count; i++) {
        part.fields[i] =
            checker_spend(checker, location) ? array_index(checker, array->fields[i], subscripts, location) : NULL;
        if (!part.fields[i]) return NULL;
    }
    return operand_new(checker, part);
}

static const Operand *slice_vector(Checker *checker, const Operand *vector, const Subscript *range, Location location) {
    int64_t first, count;
    if (!expr_is_integer(range->start, &first) || !expr_is_integer(range_length(checker, range), &count))
        return checker->at.is_trial ? NULL
                                    : checker_error(checker, range->location, "the lanes to take must be constant");
    if (!type_check_lanes(checker, count, range->location)) return NULL;
    int picks[MAX_USER_LANES];
    for (int lane = 0; lane < count; lane++) picks[lane] = (int)first + lane;
    Expr *whole = convert_to_expr(checker, vector);
    if (first % count == 0)
        return operand_of(checker, expr_slice(checker->context, whole, (int)first, (int)count), location);
    whole = checker_share(checker, "lanes", whole);
    return operand_of(checker, expr_shuffle(checker->context, whole, whole, picks, (int)count), location);
}

/* A lane of a vector in memory is itself an element, which can be assigned on its own. */
static Expr *lane_of(Context *context, Expr *vector, Expr *lane) {
    if (vector->op == OP_RAMP) return expr_add(context, vector->args[0], expr_mul(context, lane, vector->args[1]));
    if (vector->op != OP_LOAD || vector->mask) return expr_binary(context, OP_EXTRACT, vector, lane);
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < vector->count; d++)
        subscripts[d] = vector->args[d]->type.lanes > 1 ? lane_of(context, vector->args[d], lane) : vector->args[d];
    return expr_load(context, vector->var, subscripts, NULL);
}

static const Operand *index_vector(Checker *checker, const Operand *vector, Subscript lane, Location location) {
    Context *context = checker->context;
    if (vector->kind == OPERAND_PENDING)
        vector = operand_of(checker, convert_to_expr(checker, vector), vector->location);
    if (!vector) return NULL;
    if (lane.start->type.lanes > 1)
        return checker_error(checker, lane.location, "a lane is picked by one integer; for several, use 'shuffle'");
    if (lane.end)
        lane = (Subscript){checker_expand_lets(checker, lane.start), checker_expand_lets(checker, lane.end),
                           lane.location};
    if (lane.end && !expr_is_integer(lane.end, NULL)) lane.start = lane.end;
    if (!array_check_bounds(checker, &lane, expr_index(context, 0), expr_index(context, operand_lanes(vector))))
        return NULL;
    if (lane.end) return slice_vector(checker, vector, &lane, location);
    Expr *element = expr_at(context, lane_of(context, vector->expr, lane.start), location);
    return operand_new(checker, (Operand){OPERAND_VALUE, vector->storage, location, vector->owner, .expr = element});
}

static int index_count(const Operand *array) {
    switch (array->kind) {
    case OPERAND_ARRAY: return array->view->rank;
    case OPERAND_LIST: return array->list->type->rank;
    case OPERAND_STRUCT: return array->rank;
    default: return operand_lanes(array) > 1;
    }
}

const Operand *array_index(Checker *checker, const Operand *array, Subscripts subscripts, Location location) {
    if (!array) return NULL;
    int rank = index_count(array);
    if (!rank)
        return checker_error(checker, array->location, "only an array or a vector takes a subscript, not %s",
                             operand_description(checker, array));
    if (subscripts.count > rank)
        return checker_error(checker, subscripts.items[rank].location, "%s takes %d subscript%s, not %d",
                             operand_description(checker, array), rank, rank == 1 ? "" : "s", subscripts.count);
    switch (array->kind) {
    case OPERAND_ARRAY: return index_view(checker, array, subscripts, location);
    case OPERAND_LIST: return list_index(checker, array, subscripts, location);
    case OPERAND_STRUCT: return index_struct(checker, array, subscripts, location);
    default: return index_vector(checker, array, subscripts.items[0], location);
    }
}

const Operand *array_element(Checker *checker, const Operand *array, int64_t index) {
    Subscript subscript = {expr_index(checker->context, index), NULL, array->location};
    return array_index(checker, array, (Subscripts){&subscript, 1, 1}, array->location);
}

const Operand *array_slice_as_vector(Checker *checker, const Operand *slice) {
    Context *context = checker->context;
    int64_t lanes;
    if (slice->view->rank > 1 || slice->view->lanes > 1)
        return checker_error(checker, slice->location, "only a slice of scalars, in one dimension, is a vector");
    if (!expr_is_integer(slice->view->axes[0].extent, &lanes))
        return checker->at.is_trial
                   ? NULL
                   : checker_error(checker, slice->location, "a slice needs a constant length to be a vector");
    if (!type_check_lanes(checker, lanes, slice->location)) return NULL;
    Subscript all = {expr_ramp(context, expr_index(context, 0), expr_index(context, 1), (int)lanes), NULL,
                     slice->location};
    return index_view(checker, slice, (Subscripts){&all, 1, 1}, slice->location);
}

const Operand *array_rebased(Checker *checker, const Operand *array, const DataType *type) {
    Context *context = checker->context;
    Operand rebased = *array;
    if (array->kind == OPERAND_STRUCT) {
        rebased.fields = NEW_ARRAY(checker->arena, const Operand *, array->structure->fields.count);
        for (int i = 0; i < array->structure->fields.count; i++)
            rebased.fields[i] = array_rebased(checker, array->fields[i], type);
        return operand_new(checker, rebased);
    }
    View *view = array_copy_view(checker, array->view);
    for (int d = 0; d < type->rank; d++) {
        Axis *axis = &view->axes[d];
        advance(context, view, axis, linear_tidy(context, expr_sub(context, axis->lower, type->lowers[d])));
        *axis = (Axis){axis->dimension, axis->scale, type->lowers[d], type->extents[d], true};
    }
    view->is_slice = false;
    rebased.view = view;
    return operand_new(checker, rebased);
}

static Expr *pinned_subscript(Checker *checker, Expr *subscript) {
    if (subscript->op != OP_RAMP) return checker_pin(checker, "at", subscript);
    return expr_ramp(checker->context, checker_pin(checker, "at", subscript->args[0]),
                     checker_pin(checker, "step", subscript->args[1]), subscript->type.lanes);
}

const Operand *array_pinned(Checker *checker, const Operand *place) {
    Operand pinned = *place;
    if (place->kind == OPERAND_STRUCT) {
        pinned.fields = NEW_ARRAY(checker->arena, const Operand *, place->structure->fields.count);
        for (int i = 0; i < place->structure->fields.count; i++)
            pinned.fields[i] = array_pinned(checker, place->fields[i]);
    } else if (place->kind == OPERAND_ARRAY) {
        View *view = array_copy_view(checker, place->view);
        for (int d = 0; d < view->var->rank; d++) view->origin[d] = pinned_subscript(checker, view->origin[d]);
        pinned.view = view;
    } else if (place->kind == OPERAND_VALUE) {
        pinned.expr = expr_copy(checker->context, place->expr);
        for (int d = place->expr->op == OP_EXTRACT; d < place->expr->count; d++)
            pinned.expr->args[d] = pinned_subscript(checker, place->expr->args[d]);
    }
    return operand_new(checker, pinned);
}
