/* The nests that are cut into tiles for the cache: contractions, walks down columns, and transpositions. */
#include "schedule/shape.h"

#include "ir/walk.h"
#include "schedule/cost.h"

static VarList arrays_of(Context *context, ExprList places) {
    VarList arrays = {0};
    EACH (place, places) vars_add(context, &arrays, (*place)->var);
    return arrays;
}

static Block loops_of(Context *context, Stmt *const *loops, int count) {
    Block block = {0};
    for (int i = 0; i < count; i++) block_add(context, &block, loops[i]);
    return block;
}

/* Gives the inner loop a nest of its own, over a tile of partial results. */
static bool separate(const Shape *shape, Stmt *rows, int width) {
    Plan *plan = shape->plan;
    Stmt *tiles = plan_split(plan, shape->lanes, width, "_tile");
    if (!tiles) return false;
    if (rows) {
        Stmt *row_tiles = plan_split(plan, rows, plan_size(plan, rows, "tile", 960, 60, 3840), "_tile");
        if (!row_tiles || !plan_order(plan, loops_of(shape->context, (Stmt *[]){row_tiles, tiles, rows}, 3)))
            return false;
    }
    if (!schedule_try(plan->scheduler, "distribute %s", shape->lanes->label)) return false;
    if (rows) schedule_try(plan->scheduler, "distribute %s", rows->label);
    return true;
}

static int panel_width(const Shape *shape, ExprList streamed, int depth) {
    int bytes = 0, width = 16;
    EACH (load, streamed) bytes += type_bytes((*load)->type) * depth;
    while (2 * width * bytes <= shape->plan->machine->l2_bytes / 2) width *= 2;
    return width;
}

static bool is_matrix(const Shape *shape, ExprList streamed, Stmt *rows) {
    EACH (load, streamed) {
        bool has_own_dimension = false;
        for (int d = 0; d < (*load)->count; d++) has_own_dimension |= (*load)->args[d]->var == shape->lanes->var;
        if (!has_own_dimension || shape_depends_on(shape, *load, rows)) return false;
    }
    return true;
}

bool shape_contraction(const Shape *shape, Stmt *rows, Stmt *inner, ExprList streamed) {
    Plan *plan = shape->plan;
    shape_move_just_outside(shape, rows);
    bool is_packed = is_matrix(shape, streamed, rows) && cost_trips(plan_facts(plan), rows) >= 16 &&
                     loop_only_inner(rows) == shape->lanes;
    int bytes = type_bytes(streamed.items[0]->type);
    int depth = is_packed ? plan_size(plan, inner, "tile", bytes > 4 ? 256 : 512, 64, 1024) : 0;
    int width = is_packed ? plan_size(plan, shape->lanes, "tile", panel_width(shape, streamed, depth), 64, 4096) : 0;
    if (is_packed && !loop_only_inner(shape->lanes) && plan->may_cut && separate(shape, rows, width)) return false;
    int lanes = shape_mark_register_tile(shape, rows);
    if (!is_packed || loop_only_inner(shape->lanes) != inner) return true;
    Stmt *columns = facts_most_trips(plan_facts(plan), shape->lanes) > width
                        ? plan_split(plan, shape->lanes, width, "_tile")
                        : NULL;
    Stmt *panels = plan_split(plan, shape->lanes, lanes, "_panel"), *slabs = plan_split(plan, inner, depth, "_tile");
    if (!panels || !slabs) return true;
    Stmt *order[] = {columns, slabs, rows, panels, shape->lanes};
    if (!plan_order(plan, loops_of(shape->context, order + !columns, 5 - !columns))) return true;
    VarList arrays = arrays_of(shape->context, streamed);
    EACH (array, arrays) PUSH(shape->context->arena, plan->stagings, {*array, slabs});
    plan_mark(plan, inner, LOOP_UNROLLED, plan_size(plan, inner, "unroll", 1, 1, 8));
    if (plan->root == columns || plan->root == slabs) plan->for_threads = rows;
    return true;
}

bool shape_triangle(const Shape *shape, ExprList streamed) {
    Plan *plan = shape->plan;
    Block above = shape_band_above(shape);
    Stmt *rows = above.count ? LAST(above) : NULL;
    if (!plan->may_cut || !rows || !rows->is_forall || rows->step != 1 || !shape_is_long(shape, rows) ||
        !shape->lanes->is_forall || !expr_uses(stmt_trip_count(shape->context, shape->lanes), rows->var) ||
        !is_matrix(shape, streamed, rows))
        return false;
    Stmt *tiles = plan_split(plan, rows, plan_size(plan, rows, "tile", 48, 12, 192), "_tile");
    if (!tiles || !schedule_try(plan->scheduler, "square %s in %s", shape->lanes->label, rows->label)) return false;
    plan->for_threads = tiles;
    return true;
}

bool shape_column_walk(const Shape *shape, Stmt *inner) {
    Plan *plan = shape->plan;
    int width =
        plan_size(plan, shape->lanes, "tile",
                  plan->machine->l1_bytes / 2 / cost_widths(shape->context, shape->lanes).widest_stored, 64, 16384);
    if (!loop_only_inner(shape->lanes) && plan->may_cut && separate(shape, NULL, width)) return false;
    if (loop_only_inner(shape->lanes) != inner) {
        shape_mark_lanes(shape, shape_interleaving(shape));
        return true;
    }
    if (facts_most_trips(plan_facts(plan), shape->lanes) > width) plan_split(plan, shape->lanes, width, "_tile");
    if (plan_order(plan, loops_of(shape->context, (Stmt *[]){inner, shape->lanes}, 2)))
        plan_mark(plan, inner, LOOP_UNROLLED, plan_size(plan, inner, "jam", 4, 1, 16));
    shape_mark_lanes(shape, 2);
    return true;
}

/* Whether a loop walks through every element: one at a time, or a few where inner loops read those between. */
static bool runs_along(const Shape *shape, const Expr *load, Stmt *loop) {
    int widest = block_has_loops(shape->lanes->body) ? 4 : 1;
    for (int stride = 1; stride <= widest; stride++)
        if (cost_has_stride(shape->context, load, loop, stride)) return true;
    return false;
}

bool shape_transposition(const Shape *shape) {
    Plan *plan = shape->plan;
    Block above = shape_band_above(shape);
    Stmt *along = NULL;
    VarList arrays = {0};
    EACH (load, shape->loads) {
        Expr *plain = expr_rewrite(shape->context, *load, shape_without_wrap, NULL);
        EACH (loop, above) {
            if ((along && along != *loop) || !shape_is_far(shape, plain, shape->lanes) ||
                !runs_along(shape, plain, *loop))
                continue;
            along = *loop;
            vars_add(shape->context, &arrays, plain->var);
        }
    }
    if (!along) return false;
    shape_move_just_outside(shape, along);
    int bytes = type_bytes(arrays.items[0]->type);
    Stmt *tiles =
        plan_split(plan, shape->lanes, plan_size(plan, shape->lanes, "tile", 1024 / bytes, 16, 2048), "_tile");
    Stmt *rows = plan_split(plan, along, plan_size(plan, along, "tile", 128, 16, 512), "_tile");
    if (!tiles || !rows || !plan_order(plan, loops_of(shape->context, (Stmt *[]){tiles, rows, along}, 3))) return false;
    EACH (array, arrays) PUSH(shape->context->arena, plan->stagings, {*array, rows});
    VarList written = arrays_of(shape->context, shape->places);
    EACH (array, written) PUSH(shape->context->arena, plan->prefetchings, {*array, shape->lanes, along});
    return true;
}
