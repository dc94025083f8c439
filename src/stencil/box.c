#include "stencil/box.h"

#include "ir/linear.h"
#include "ir/walk.h"

bool index_is_at_most(Context *context, Expr *a, Expr *b) {
    int64_t difference;
    if (linear_difference(context, a, b, &difference)) return difference <= 0;
    for (int side = 0; side < 2; side++) {
        if (a->op == OP_MIN && index_is_at_most(context, a->args[side], b)) return true;
        if (b->op == OP_MAX && index_is_at_most(context, a, b->args[side])) return true;
    }
    return false;
}

Expr *index_least(Context *context, Expr *a, Expr *b) {
    if (index_is_at_most(context, a, b)) return a;
    return index_is_at_most(context, b, a) ? b : expr_binary(context, OP_MIN, a, b);
}

Expr *index_greatest(Context *context, Expr *a, Expr *b) {
    if (index_is_at_most(context, a, b)) return b;
    return index_is_at_most(context, b, a) ? a : expr_binary(context, OP_MAX, a, b);
}

Expr *index_plus(Context *context, Expr *a, int64_t number) {
    return linear_tidy(context, expr_plus(context, a, number));
}

Expr *index_add(Context *context, Expr *a, int64_t factor, Expr *b) {
    return linear_tidy(context, expr_add(context, a, expr_times(context, b, factor)));
}

Expr *index_divide_up(Context *context, Expr *a, Expr *b) {
    return expr_binary(context, OP_DIV, index_plus(context, expr_add(context, a, b), -1), b);
}

Expr *index_name(Context *context, Block *block, const char *stem, const char *suffix, Expr *value) {
    bool is_sum = value->op == OP_ADD || value->op == OP_SUB;
    if (!value->count || (is_sum && expr_size(value) == 3 && expr_is_integer(value->args[1], NULL))) return value;
    EACH (stmt, *block)
        if ((*stmt)->kind == STMT_DECLARE && (*stmt)->var->kind == VAR_LET && expr_equal((*stmt)->value, value))
            return expr_var(context, (*stmt)->var);
    return block_let(context, block, arena_printf(context->arena, "%s%s", stem, suffix), value);
}

Box box_of_sweep(const Sweep *sweep, int rank) {
    Box box = {0};
    for (int axis = 0; axis < rank; axis++) {
        box.low[axis] = sweep->start[axis];
        box.high[axis] = sweep->end[axis];
    }
    return box;
}

Box box_of_field(Context *context, const Field *field, int rank) {
    Box box = {0};
    for (int axis = 0; axis < rank; axis++) {
        const Dimension *dimension = field_dimension(field, axis);
        box.low[axis] = dimension->lower;
        box.high[axis] = index_add(context, dimension->lower, 1, dimension->extent);
    }
    return box;
}

Box box_intersection(Context *context, Box a, Box b, int rank) {
    for (int axis = 0; axis < rank; axis++) {
        a.low[axis] = index_greatest(context, a.low[axis], b.low[axis]);
        a.high[axis] = index_least(context, a.high[axis], b.high[axis]);
    }
    return a;
}

Box box_union(Context *context, Box a, Box b, int rank) {
    for (int axis = 0; axis < rank; axis++) {
        a.low[axis] = index_least(context, a.low[axis], b.low[axis]);
        a.high[axis] = index_greatest(context, a.high[axis], b.high[axis]);
    }
    return a;
}

bool box_equal(Box a, Box b, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (!expr_equal(a.low[axis], b.low[axis]) || !expr_equal(a.high[axis], b.high[axis])) return false;
    return true;
}

Expr *box_extent(Context *context, Box box, int axis) {
    return index_add(context, box.high[axis], -1, box.low[axis]);
}

Expr *box_is_inhabited(Context *context, Box box, int rank) {
    Expr *all = expr_bool(context, true);
    for (int axis = 0; axis < rank; axis++)
        all = expr_both(context, all, expr_binary(context, OP_LT, box.low[axis], box.high[axis]));
    return all;
}

Box box_of_fields(Context *context, const Stencil *stencil) {
    Box all = box_of_field(context, stencil->fields.items[0], stencil->rank);
    EACH (field, stencil->fields)
        all = box_union(context, all, box_of_field(context, *field, stencil->rank), stencil->rank);
    return all;
}

Stmt *block_loop(Context *context, Block *block, const char *index_name, Expr *start, Expr *end, int64_t step) {
    Stmt *loop = stmt_loop(context, index_name, start, end);
    loop->step = step;
    block_add(context, block, loop);
    return loop;
}

Block *block_if(Context *context, Block *block, Expr *condition) {
    if (expr_is_number(condition, 1)) return block;
    block_add(context, block, stmt_if(context, condition, (Block){0}));
    return &LAST(*block)->body;
}
