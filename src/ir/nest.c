#include "ir/nest.h"

#include "ir/linear.h"

ElementNest *nest_over(Context *context, const Var *array, Location location) {
    ElementNest *nest = NEW(context->arena, ElementNest);
    nest->body = &nest->block;
    for (int step = 0; step < array->rank; step++) {
        int d = array->is_column_major ? array->rank - 1 - step : step;
        const Dimension *dimension = &array->dimensions[d];
        Expr *end = linear_tidy(context, expr_add(context, dimension->lower, dimension->extent));
        Stmt *loop = stmt_loop(context, arena_printf(context->arena, "%s_%d", array->name, d), dimension->lower, end);
        loop->location = location;
        loop->is_forall = true;
        loop->is_joined = step > 0;
        block_add(context, nest->body, loop);
        nest->body = &loop->body;
        nest->subscripts[d] = expr_var(context, loop->var);
    }
    return nest;
}

Block nest_fill(Context *context, Var *array, Expr *value, Location location) {
    ElementNest *nest = nest_over(context, array, location);
    block_add(context, nest->body, stmt_assign(context, expr_load(context, array, nest->subscripts, NULL), value));
    return nest->block;
}

void nest_give_lanes(Block nest, const Machine *machine, Scalar element) {
    Stmt *innermost = NULL;
    for (; nest.count && nest.items[0]->kind == STMT_LOOP; nest = innermost->body) innermost = nest.items[0];
    if (!innermost || !machine->vector_bytes) return;
    innermost->mode = LOOP_VECTOR;
    innermost->factor = machine->vector_bytes / scalar_bytes(element);
}
