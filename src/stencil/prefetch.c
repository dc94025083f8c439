/* A tile reads memory only in its first step. The other steps ask for the next tile a little at a time, so that the
 * memory works while they compute. */
#include "stencil/tiling.h"

#include "ir/walk.h"

#include <sys/param.h>

enum { FEWEST_STEPS = 4, MOST_LINES = 8 /* of a row in one step */ };

/* One element of each field, and of each array of coefficients, at a point. */
static ExprList elements_at(const Tiling *tiling, Expr *const *point) {
    Context *context = tiling->context;
    ExprList elements = {0};
    EACH (field, tiling->stencil->fields) PUSH(context->arena, elements, field_element(context, *field, 2, point));
    EACH (coefficient, tiling->stencil->coefficients) {
        Map values = {0};
        for (int axis = 0; axis < 2; axis++)
            map_put(context->arena, &values, coefficient->sweep->indices[axis], point[axis]);
        PUSH(context->arena, elements, expr_substitute_all(context, coefficient->place, &values));
    }
    return elements;
}

void tiling_add_prefetches(const Tiling *tiling, Block *block, Expr *step) {
    Context *context = tiling->context;
    const TileShape *shape = &tiling->plan->shape;
    if (!tiling->plan->has_vectors || shape->depth < FEWEST_STEPS) return;
    int per_line = LINE_BYTES / scalar_bytes(tiling->stencil->fields.items[0]->array->type.scalar);
    int share = (shape->tile[1] + shape->depth - 1) / shape->depth;
    Stmt *rows = block_loop(context, block, tiling->names[0], tiling->tile.low[0], tiling->tile.high[0], 1);
    rows->comment = "Fetch a part of the next tile.";
    for (int offset = 0; offset < MIN(share, MOST_LINES * per_line); offset += per_line) {
        Expr *column = index_plus(context, index_add(context, tiling->tile.high[1], share, step), offset);
        ExprList elements = elements_at(tiling, (Expr *[]){expr_var(context, rows->var), column});
        EACH (element, elements)
            block_add(context, &rows->body, stmt_effect(context, expr_unary(context, OP_PREFETCH, *element)));
    }
}
