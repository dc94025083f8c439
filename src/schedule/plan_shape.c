/* Reshapes the loops around one that is to run in lanes, by how its loads are used again:
 *
 * - by the iterations of an outer loop, as in any contraction: tiles in registers and in cache, packed;
 * - not at all, but walking down columns: the vector loop goes inside, and several rows are jammed;
 * - in another direction than the lanes: tiles that are transposed through a buffer. */
#include "schedule/plan.h"

#include "analysis/sharing.h"
#include "analysis/variance.h"
#include "ir/linear.h"
#include "ir/walk.h"
#include "schedule/cost.h"

#include <stdlib.h>

enum { SHORT_TRIPS = 48, LONG_STRIDE = 64, FEW_CYCLES = 8 };

typedef struct {
    Plan *plan;
    Context *context;
    Stmt *lanes;
    int natural;     /* the lanes in one register */
    ExprList places; /* the elements that the lanes write */
    ExprList loads;  /* that differ between lanes */
    bool reduces;    /* the lanes are joined in the end */
} Shape;

static Shape describe(Plan *plan, Stmt *lanes) {
    Context *context = plan->context;
    Shape shape = {plan, context, lanes, loop_natural_lanes(plan->scheduler, lanes), .reduces = false};
    Variance *variance = variance_of(context, lanes);
    VarList outputs = block_outputs(context, lanes->body);
    AccessList accesses = block_accesses(context, lanes->body, NULL);
    EACH (output, outputs) shape.reduces |= !(*output)->is_array;
    EACH (access, accesses) {
        bool varies = variance_varies(variance, access->place);
        if (variance_depth(variance, access->place->var) >= 0) continue;
        shape.reduces |= access->is_write && !varies;
        if (varies && access->is_write) PUSH(context->arena, shape.places, access->place);
        if (varies && !vars_contain(&outputs, access->place->var)) PUSH(context->arena, shape.loads, access->place);
    }
    return shape;
}

static VarList arrays_of(Context *context, ExprList places) {
    VarList arrays = {0};
    EACH (place, places) vars_add(context, &arrays, (*place)->var);
    return arrays;
}

static bool depends_on(const Shape *shape, const Expr *load, Stmt *loop) {
    Block lets = {loop->body.items, loop_only_inner(loop) ? loop->body.count - 1 : loop->body.count, 0};
    for (int d = 0; d < load->count; d++)
        if (expr_uses(load->args[d], loop->var) ||
            (loop != shape->lanes && !block_declares(lets, shape->lanes->var) && block_affects(lets, load->args[d])))
            return true;
    return false;
}

/* Whether the iterations of `loop` all come back to the same elements. */
static bool accumulates(const Shape *shape, Stmt *loop) {
    EACH (place, shape->places)
        if (depends_on(shape, *place, loop)) return false;
    return shape->places.count && !shape->reduces;
}

static bool is_long(const Shape *shape, const Stmt *loop) {
    return cost_trips(plan_facts(shape->plan), loop) > SHORT_TRIPS;
}

static bool is_far(const Shape *shape, const Expr *load, Stmt *loop) {
    Expr *stride = cost_stride(shape->context, load, loop);
    int64_t elements;
    return stride && (!expr_is_integer(stride, &elements) || llabs(elements) >= LONG_STRIDE);
}

/* Puts the vector loop inside the others of its band, but outside those that accumulate or are unrolled anyway. */
static void settle_band(const Shape *shape) {
    Block band = plan_band(shape->plan, shape->lanes), outside = {0}, inside = block_of(shape->context, shape->lanes);
    bool is_below = false;
    EACH (item, band) {
        Stmt *loop = *item;
        is_below |= loop == shape->lanes;
        if (loop == shape->lanes) continue;
        bool stays_inside =
            accumulates(shape, loop) || (is_below && (!loop->is_forall || plan_is_tiny(shape->context, loop)));
        block_add(shape->context, stays_inside ? &inside : &outside, loop);
    }
    block_add_all(shape->context, &outside, inside);
    plan_order(shape->plan, outside);
}

/* The long loop in the body that all lanes run together, and that loads move with; or NULL. */
static Stmt *long_inner_loop(const Shape *shape, ExprList *streamed) {
    EACH (item, shape->lanes->body) {
        Stmt *loop = *item;
        if (loop->kind != STMT_LOOP || loop->mode != LOOP_PLAIN || !is_long(shape, loop) ||
            expr_uses(stmt_trip_count(shape->context, loop), shape->lanes->var))
            continue;
        EACH (load, shape->loads)
            if (expr_uses(*load, loop->var)) PUSH(shape->context->arena, *streamed, *load);
        if (streamed->count) return loop;
    }
    return NULL;
}

static bool has_bounds_from(Stmt *stmt, void *loop) {
    const Var *index = ((Stmt *)loop)->var;
    return stmt->kind == STMT_LOOP && (expr_uses(stmt->start, index) || expr_uses(stmt->end, index));
}

/* The nearest forall around the lanes whose iterations use the same vectors as each other; or NULL. */
static Stmt *reusing_loop(const Shape *shape, Block around, ExprList loads) {
    for (int i = around.count - 1; i >= 0; i--) {
        Stmt *loop = around.items[i];
        if (!loop->is_forall || loop->mode != LOOP_PLAIN || loop->step != 1) continue;
        if (stmt_visit(shape->lanes, has_bounds_from, loop)) continue;
        EACH (load, loads)
            if (!depends_on(shape, *load, loop)) return loop;
    }
    return NULL;
}

static Block band_above(const Shape *shape) {
    Block band = plan_band(shape->plan, shape->lanes);
    while (LAST(band) != shape->lanes) band.count--;
    band.count--;
    return band;
}

typedef struct {
    Context *context;
    int carried;        /* the most values that an inner loop takes from one iteration to the next */
    bool has_chain;     /* one of them goes through more than an update, so that its latency binds */
    bool is_rolled;     /* an inner loop will not be unrolled */
    double cycles;      /* for one iteration of each loop */
    bool has_short_sum; /* a rolled innermost loop does little but add to one value */
} Load;

static bool weigh(Stmt *stmt, void *data) {
    Load *load = data;
    if (stmt->kind != STMT_LOOP && stmt->kind != STMT_WHILE) return false;
    VarList outputs = block_outputs(load->context, stmt->body);
    EACH (output, outputs) load->has_chain |= block_reads(stmt->body, *output);
    if (outputs.count > load->carried) load->carried = outputs.count;
    load->is_rolled |= stmt->kind == STMT_WHILE || !plan_is_tiny(load->context, stmt);
    load->cycles += cost_of_statements(stmt->body);
    load->has_short_sum |= stmt->kind == STMT_LOOP && !plan_is_tiny(load->context, stmt) &&
                           !block_has_loops(stmt->body) && outputs.count == 1 && !outputs.items[0]->is_array &&
                           cost_of_statements(stmt->body) <= FEW_CYCLES;
    return false;
}

static Load load_of(const Shape *shape) {
    Load load = {.context = shape->context, .cycles = cost_of_statements(shape->lanes->body)};
    block_visit(shape->lanes->body, weigh, &load);
    return load;
}

static bool has_records(const Shape *shape, ExprList accesses) {
    EACH (access, accesses) {
        Expr *stride = cost_stride(shape->context, *access, shape->lanes);
        int64_t elements;
        if (stride && expr_is_integer(stride, &elements) && llabs(elements) > 1) return true;
    }
    return false;
}

static bool is_conversion(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_CONVERT;
}

/* How many registers of lanes to keep in flight: enough to hide the latency of what is carried, within the file. */
static int interleaving(const Shape *shape) {
    int registers = shape->plan->machine->vector_registers;
    Widths widths = cost_widths(shape->context, shape->lanes);
    Load load = load_of(shape);
    int count = load.cycles <= FEW_CYCLES ? 4 : load.cycles <= 40 * FEW_CYCLES ? 2 : 1;
    if (count == 2 && !load.carried && cost_has_math(shape->lanes->body)) count = 4;
    if (load.carried && load.cycles <= 4 * FEW_CYCLES && (load.has_chain || !load.is_rolled)) count = 4;
    if (load.is_rolled && load.carried == 1 && load.cycles <= FEW_CYCLES) count = 8;
    if (load.is_rolled && !load.has_chain && load.cycles > FEW_CYCLES)
        count = load.cycles <= 4 * FEW_CYCLES && cost_has_math(shape->lanes->body) ? 2 : registers / 16;
    if (load.has_short_sum && count < 4) count = 4;
    if (shape->reduces) load.carried += block_outputs(shape->context, shape->lanes->body).count;
    while (count > 1 && count * load.carried > registers * 3 / 4) count /= 2;
    if (cost_has_gather(shape->context, shape->lanes)) count = 1;
    if (!load.is_rolled && (has_records(shape, shape->loads) || has_records(shape, shape->places))) count = 1;
    bool widens = widths.narrowest < 4 && block_visit_exprs(shape->lanes->body, is_conversion, NULL);
    count = count * widths.narrowest / (widens ? 4 : widths.widest_stored);
    return count < 1 ? 1 : count;
}

static int mark_lanes(const Shape *shape, int registers) {
    int lanes = shape->natural * registers;
    double trips = cost_trips(plan_facts(shape->plan), shape->lanes);
    /* A few flags beside much work on floats are no reason to keep that many floats in flight. */
    Widths widths = cost_widths(shape->context, shape->lanes);
    if (widths.widest_stored >= 4 * widths.narrowest && load_of(shape).carried > 3) lanes /= 4;
    while (lanes > MAX_LANES || (lanes > 2 && lanes >= 2 * trips) || (lanes > shape->natural && lanes > trips))
        lanes /= 2;
    lanes = plan_size(shape->plan, shape->lanes, "lanes", lanes, 2, MAX_LANES);
    plan_mark(shape->plan, shape->lanes, LOOP_VECTOR, lanes);
    return lanes;
}

/* Whether a statement of an innermost loop needs a register besides those of its operands and its total. */
static bool needs_temporary(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind != STMT_LOOP || block_has_loops(stmt->body)) return false;
    EACH (item, stmt->body) {
        const Stmt *step = *item;
        bool is_fused = step->kind == STMT_ASSIGN && (step->update == OP_ADD || step->update == OP_SUB) &&
                        step->value->op == OP_MUL && scalar_is_float(step->value->type.scalar);
        if (!is_fused) return true;
    }
    return false;
}

/* Gives the lanes of the tile. */
static int mark_register_tile(const Shape *shape, Stmt *rows) {
    const Machine *machine = shape->plan->machine;
    Widths widths = cost_widths(shape->context, shape->lanes);
    int carried = load_of(shape).carried ? load_of(shape).carried : 1, spread = widths.widest_stored / widths.narrowest;
    int columns = machine->vector_registers / 8 / (carried > 2 ? 2 : 1) / spread;
    int lanes = mark_lanes(shape, columns < 1 ? 1 : columns);
    columns = (lanes * widths.widest_stored - 1) / machine->vector_bytes + 1;
    int spare = machine->has_fma && !block_visit(shape->lanes->body, needs_temporary, NULL) ? 1 : 3;
    int count = (machine->vector_registers - spare - columns * carried) / (columns * carried);
    const int64_t choices[] = {2, 3, 4, 5, 6, 8, 12};
    const char *name = arena_printf(shape->context->arena, "%s_jam", rows->label);
    count = (int)kernel_knob(shape->context, shape->plan->scheduler->kernel, name,
                             count < 1   ? 1
                             : count > 8 ? 8
                                         : count,
                             choices, COUNT_OF(choices));
    if (count > 1) plan_mark(shape->plan, rows, LOOP_UNROLLED, count);
    return lanes;
}

static void move_just_outside(const Shape *shape, Stmt *rows) {
    Block above = band_above(shape), order = {0};
    EACH (loop, above)
        if (*loop != rows) block_add(shape->context, &order, *loop);
    block_add(shape->context, &order, rows);
    plan_order(shape->plan, order);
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
        if (!has_own_dimension || depends_on(shape, *load, rows)) return false;
    }
    return true;
}

static bool shape_contraction(const Shape *shape, Stmt *rows, Stmt *inner, ExprList streamed) {
    Plan *plan = shape->plan;
    move_just_outside(shape, rows);
    bool is_packed = is_matrix(shape, streamed, rows) && cost_trips(plan_facts(plan), rows) >= 16 &&
                     loop_only_inner(rows) == shape->lanes;
    int depth = is_packed ? plan_size(plan, inner, "tile", 256, 64, 1024) : 0;
    int width = is_packed ? plan_size(plan, shape->lanes, "tile", panel_width(shape, streamed, depth), 64, 4096) : 0;
    if (is_packed && !loop_only_inner(shape->lanes) && plan->may_cut && separate(shape, rows, width)) return false;
    int lanes = mark_register_tile(shape, rows);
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

/* A contraction over a triangle is one over rectangles, but for a few rows along the diagonal. */
static bool cut_triangle(const Shape *shape, ExprList streamed) {
    Plan *plan = shape->plan;
    Block above = band_above(shape);
    Stmt *rows = above.count ? LAST(above) : NULL;
    if (!plan->may_cut || !rows || !rows->is_forall || rows->step != 1 || !is_long(shape, rows) ||
        !shape->lanes->is_forall || !expr_uses(stmt_trip_count(shape->context, shape->lanes), rows->var) ||
        !is_matrix(shape, streamed, rows))
        return false;
    Stmt *tiles = plan_split(plan, rows, plan_size(plan, rows, "tile", 48, 12, 192), "_tile");
    if (!tiles || !schedule_try(plan->scheduler, "square %s in %s", shape->lanes->label, rows->label)) return false;
    plan->for_threads = tiles;
    return true;
}

static bool shape_column_walk(const Shape *shape, Stmt *inner) {
    Plan *plan = shape->plan;
    int width =
        plan_size(plan, shape->lanes, "tile",
                  plan->machine->l1_bytes / 2 / cost_widths(shape->context, shape->lanes).widest_stored, 64, 16384);
    if (!loop_only_inner(shape->lanes) && plan->may_cut && separate(shape, NULL, width)) return false;
    if (loop_only_inner(shape->lanes) != inner) {
        mark_lanes(shape, interleaving(shape));
        return true;
    }
    if (facts_most_trips(plan_facts(plan), shape->lanes) > width) plan_split(plan, shape->lanes, width, "_tile");
    if (plan_order(plan, loops_of(shape->context, (Stmt *[]){inner, shape->lanes}, 2)))
        plan_mark(plan, inner, LOOP_UNROLLED, plan_size(plan, inner, "jam", 4, 1, 16));
    mark_lanes(shape, 2);
    return true;
}

/* Looks through `mod`, and through a clamp of the index `var` if there is one. */
static Expr *without_wrap(Context *context, Expr *expr, void *var) {
    (void)context;
    if (var && (expr->op == OP_MIN || expr->op == OP_MAX)) return expr->args[!expr_uses(expr->args[0], var)];
    return expr->op == OP_MOD ? expr->args[0] : expr;
}

/* Whether a loop walks through every element: one at a time, or a few where inner loops read those between. */
static bool runs_along(const Shape *shape, const Expr *load, Stmt *loop) {
    int widest = block_has_loops(shape->lanes->body) ? 4 : 1;
    for (int stride = 1; stride <= widest; stride++)
        if (cost_has_stride(shape->context, load, loop, stride)) return true;
    return false;
}

/* Gives whether any load strides across the lanes and runs along a loop around them. */
static bool shape_transposition(const Shape *shape) {
    Plan *plan = shape->plan;
    Block above = band_above(shape);
    Stmt *along = NULL;
    VarList arrays = {0};
    EACH (load, shape->loads) {
        Expr *plain = expr_rewrite(shape->context, *load, without_wrap, NULL);
        EACH (loop, above) {
            if ((along && along != *loop) || !is_far(shape, plain, shape->lanes) || !runs_along(shape, plain, *loop))
                continue;
            along = *loop;
            vars_add(shape->context, &arrays, plain->var);
        }
    }
    if (!along) return false;
    move_just_outside(shape, along);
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

/* How many rows of a window the loads cover along `rows`: the most that one array is read at. */
static int window_height(const Shape *shape, Stmt *rows) {
    Facts *facts = plan_facts(shape->plan);
    int64_t tallest = 1;
    EACH (load, shape->loads)
        for (int d = 0; d < (*load)->count; d++) {
            Expr *subscript = expr_rewrite(shape->context, (*load)->args[d], without_wrap, rows->var);
            Expr *top = facts_extreme(facts, subscript, shape->lanes->body, false);
            if (!top || !expr_uses(subscript, rows->var) || expr_uses(subscript, shape->lanes->var)) continue;
            EACH (other, shape->loads) {
                Expr *bottom =
                    (*other)->var != (*load)->var
                        ? NULL
                        : facts_extreme(facts, expr_rewrite(shape->context, (*other)->args[d], without_wrap, rows->var),
                                        shape->lanes->body, true);
                int64_t span;
                if (bottom && linear_difference(shape->context, bottom, top, &span) && span >= tallest &&
                    span < SHORT_TRIPS)
                    tallest = span + 1;
            }
        }
    return (int)tallest;
}

/* Neighbouring rows of a convolution read most of the same vectors. */
static bool shape_window(const Shape *shape) {
    Block above = band_above(shape);
    Stmt *rows = above.count ? LAST(above) : NULL;
    Load load = load_of(shape);
    if (!rows || !rows->is_forall || !load.carried || load.carried > 2 || load.is_rolled || !is_long(shape, rows) ||
        shape->loads.count > SHORT_TRIPS)
        return false;
    if (expr_uses(stmt_trip_count(shape->context, shape->lanes), rows->var) || window_height(shape, rows) < 3)
        return false;
    if (block_has(shape->lanes->body, STMT_IF)) schedule_try(shape->plan->scheduler, "peel %s", rows->label);
    plan_mark(shape->plan, rows, LOOP_UNROLLED, plan_size(shape->plan, rows, "jam", 4 / load.carried, 1, 8));
    mark_lanes(shape, cost_widths(shape->context, shape->lanes).narrowest < 4 ? 1 : 2);
    return true;
}

/* Adds the arrays whose strided loads a long inner loop makes again in each iteration, inside another loop. */
static void find_reread(const Shape *shape, Block block, VarList *arrays) {
    EACH (item, block) {
        Stmt *repeating = *item;
        if (repeating->kind != STMT_LOOP) continue;
        find_reread(shape, repeating->body, arrays);
        EACH (load, shape->loads) {
            if (!is_long(shape, repeating) || expr_uses(*load, repeating->var) ||
                cost_has_stride(shape->context, *load, shape->lanes, 1))
                continue;
            EACH (inner, repeating->body)
                if ((*inner)->kind == STMT_LOOP && !plan_is_tiny(shape->context, *inner) &&
                    expr_uses(*load, (*inner)->var) && facts_most_trips(plan_facts(shape->plan), *inner) != INT64_MAX)
                    vars_add(shape->context, arrays, (*load)->var);
        }
    }
}

static void shape_plain(const Shape *shape, int registers) {
    VarList arrays = {0};
    int lanes = mark_lanes(shape, registers);
    find_reread(shape, shape->lanes->body, &arrays);
    Stmt *groups = arrays.count ? plan_split(shape->plan, shape->lanes, lanes, "_group") : NULL;
    for (int i = 0; groups && i < arrays.count; i++)
        PUSH(shape->context->arena, shape->plan->stagings, {arrays.items[i], groups});
}

/* Several rows share the vectors that they all read, as in a product of a matrix and a vector. */
static void shape_reduction(const Shape *shape) {
    Block around = sharing_loops_around(shape->context, shape->plan->scheduler->kernel, shape->lanes);
    bool is_within = around.count && shape->lanes != shape->plan->root;
    Stmt *rows = is_within ? reusing_loop(shape, block_of(shape->context, LAST(around)), shape->loads) : NULL;
    int registers = interleaving(shape);
    bool is_regular =
        rows && !block_affects(block_of(shape->context, rows), stmt_trip_count(shape->context, shape->lanes));
    if (is_regular && registers == 4 && !block_has_loops(shape->lanes->body)) {
        plan_mark(shape->plan, rows, LOOP_UNROLLED, plan_size(shape->plan, rows, "jam", 4, 1, 8));
        registers = 2;
    }
    mark_lanes(shape, registers);
}

bool plan_shape(Plan *plan, Stmt *lanes) {
    Shape shape = describe(plan, lanes);
    settle_band(&shape);
    if (shape.reduces) {
        shape_reduction(&shape);
        return true;
    }
    ExprList streamed = {0};
    Stmt *inner = long_inner_loop(&shape, &streamed);
    Stmt *rows = block_has(lanes->body, STMT_LOOP) && !block_has(lanes->body, STMT_WHILE)
                     ? reusing_loop(&shape, band_above(&shape), inner ? streamed : shape.loads)
                     : NULL;
    if (rows && inner) return shape_contraction(&shape, rows, inner, streamed);
    if (inner && cut_triangle(&shape, streamed)) return false;
    bool is_across = inner && is_far(&shape, streamed.items[0], lanes);
    if (inner && !is_across && is_far(&shape, streamed.items[0], inner) && is_long(&shape, lanes))
        return shape_column_walk(&shape, inner);
    if (is_across) plan_mark(plan, inner, LOOP_UNROLLED, 16 / type_bytes(streamed.items[0]->type));
    if (!shape_transposition(&shape) && rows && !plan_is_tiny(plan->context, rows) &&
        (cost_of_iteration(plan_facts(plan), lanes) < 20 * FEW_CYCLES || load_of(&shape).cycles <= FEW_CYCLES)) {
        move_just_outside(&shape, rows);
        mark_register_tile(&shape, rows);
        return true;
    }
    if (!shape_window(&shape)) shape_plain(&shape, is_across ? 2 : interleaving(&shape));
    return true;
}
