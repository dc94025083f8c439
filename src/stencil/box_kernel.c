/* The kernel for a box of the grid. See blocks.h. */
#include "stencil/blocks.h"

#include "ir/walk.h"

#include <string.h>

typedef struct {
    const Divider *divider;
    Context *context;
    Kernel *kernel;
    Map values;
    Box box;
    Expr *is_cut[MAX_AXES][2]; /* 1 if the grid goes on below, or above, the box; otherwise 0 */
    Expr *step;                /* counts from 0 in each call */
    int used[MAX_AXES][2];     /* the halo that the earlier sweeps of a step have used up */
    bool shrinks;
} Builder;

static Expr *new_parameter(Context *context, VarList *list, const char *stem, const char *suffix) {
    Var *var = var_new(context, VAR_VALUE, arena_printf(context->arena, "%s%s", stem, suffix), TYPE_INDEX);
    PUSH(context->arena, *list, var);
    return expr_var(context, var);
}

static Var *part_in_box(Builder *builder, const Divided *divided) {
    Context *context = builder->context;
    const Division *division = builder->divider->division;
    Var *part = var_copy(context, divided->layout.array);
    Expr *lowers[MAX_RANK], *extents[MAX_RANK];
    for (int d = 0; d < part->rank; d++) {
        lowers[d] = part->dimensions[d].lower;
        extents[d] = part->dimensions[d].extent;
    }
    Box own = box_of_field(context, &divided->layout, division->rank), box = builder->box;
    bool fills_grid = box_equal(own, division->grid, division->rank);
    if (!fills_grid) box = box_intersection(context, box, own, division->rank);
    for (int axis = 0; axis < division->rank; axis++) {
        Expr *extent = box_extent(context, box, axis);
        lowers[divided->layout.dimensions[axis]] = box.low[axis];
        extents[divided->layout.dimensions[axis]] =
            fills_grid ? extent : index_greatest(context, extent, expr_index(context, 0));
    }
    var_shape(context, part, part->rank, lowers, extents);
    part->alignment = 0;
    part->record = NULL;
    part->kind = divided->is_written ? VAR_INOUT : VAR_IN;
    map_put(context->arena, &builder->values, divided->array, expr_var(context, part));
    return part;
}

static void add_arrays(Builder *builder) {
    Arena *arena = builder->context->arena;
    const Division *division = builder->divider->division;
    EACH (parameter, builder->divider->kernel->parameters) {
        const Divided *divided = blocks_find(division, *parameter);
        PUSH(arena, builder->kernel->parameters, divided ? part_in_box(builder, divided) : *parameter);
    }
    EACH (divided, division->arrays)
        if (!var_is_parameter(divided->array)) PUSH(arena, builder->kernel->parameters, part_in_box(builder, divided));
}

static void add_prelude(Builder *builder) {
    Context *context = builder->context;
    const Division *division = builder->divider->division;
    Block *body = &builder->kernel->body;
    EACH (stmt, builder->divider->prelude)
        if ((*stmt)->kind != STMT_DECLARE || !blocks_find(division, (*stmt)->var))
            block_add(context, body, stmt_copy(context, *stmt, &builder->values));
    for (int axis = 0; axis < division->rank; axis++) {
        Expr *tests[] = {expr_binary(context, OP_GT, builder->box.low[axis], division->grid.low[axis]),
                         expr_binary(context, OP_LT, builder->box.high[axis], division->grid.high[axis])};
        for (int side = 0; side < 2; side++)
            builder->is_cut[axis][side] =
                index_name(context, body, division->names[axis], side ? "_cut_above" : "_cut_below",
                           expr_convert(context, SCALAR_I64, tests[side]));
    }
}

static bool is_computed(Expr *expr, void *body) {
    return expr->op == OP_LOAD || (expr->var && block_declares(*(Block *)body, expr->var));
}

static bool faults_on_some_data(Expr *expr, void *body) {
    bool divides = (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) &&
                   scalar_is_integer(expr->type.scalar) && !expr_is_integer(expr->args[1], NULL);
    for (int i = 0; expr->op == OP_LOAD && i < expr->count; i++)
        if (expr_visit(expr->args[i], is_computed, body)) return true;
    return divides || expr->op == OP_CALL;
}

/* Computing the points that have gone wrong near a cut is cheaper than leaving them out, unless their values may do
 * harm. */
static bool needs_right_values(const Stencil *stencil) {
    EACH (sweep, stencil->sweeps)
        if (block_has_loops((*sweep)->body) || block_visit_exprs((*sweep)->body, faults_on_some_data, &(*sweep)->body))
            return true;
    return false;
}

/* How far a sweep stays from one side of the box. */
static Expr *margin(Builder *builder, const Sweep *sweep, int axis, int side) {
    Context *context = builder->context;
    const Division *division = builder->divider->division;
    int reach = blocks_reach(builder->divider, sweep, axis, side ? 1 : -1);
    builder->used[axis][side] += reach;
    Expr *points = builder->shrinks ? index_add(context, expr_index(context, builder->used[axis][side]),
                                                (side ? division->above : division->below)[axis], builder->step)
                                    : expr_index(context, reach);
    return expr_mul(context, builder->is_cut[axis][side], points);
}

typedef struct {
    const Divider *divider;
    const Sweep *sweep;
} Indexing;

/* In `u[0, i] = u[1, i]` the constants become the index of a loop of at most one iteration, plus an offset. */
static Expr *index_every_axis(Context *context, Expr *expr, void *data) {
    const Indexing *indexing = data;
    const Divided *divided = expr->op == OP_LOAD ? blocks_find(indexing->divider->division, expr->var) : NULL;
    if (!divided) return expr;
    expr = expr_copy(context, expr);
    for (int axis = 0; axis < indexing->divider->division->rank; axis++) {
        Expr **subscript = &expr->args[divided->layout.dimensions[axis]];
        int offset = 0;
        sweep_offset(context, indexing->sweep, axis, *subscript, &offset);
        *subscript = expr_plus(context, expr_var(context, indexing->sweep->indices[axis]), offset);
    }
    return expr;
}

static void add_sweep(Builder *builder, Block *block, const Sweep *sweep) {
    Context *context = builder->context;
    Block nest = {0}, *body = &nest;
    for (int axis = 0; axis < builder->divider->division->rank; axis++) {
        Expr *low = index_add(context, builder->box.low[axis], 1, margin(builder, sweep, axis, 0));
        Expr *high = index_add(context, builder->box.high[axis], -1, margin(builder, sweep, axis, 1));
        Stmt *loop = block_loop(context, body, "", index_greatest(context, sweep->start[axis], low),
                                index_least(context, sweep->end[axis], high), 1);
        loop->var = sweep->indices[axis];
        loop->location = sweep->location;
        loop->is_forall = true;
        loop->is_joined = axis > 0;
        body = &loop->body;
    }
    *body = block_copy(context, sweep->body, NULL);
    block_rewrite_exprs(context, *body, index_every_axis, &(Indexing){builder->divider, sweep});
    block_add_all(context, block, nest);
}

static void add_steps(Builder *builder, Expr *done, Expr *count) {
    Context *context = builder->context;
    const Stencil *stencil = builder->divider->stencil;
    Stmt *loop = arena_copy(context->arena, stencil->loop, sizeof *loop);
    loop->start = expr_add(context, loop->start, done);
    loop->end = expr_add(context, loop->start, count);
    loop->body = (Block){0};
    block_add_all(context, &loop->body, stencil->lets);
    builder->step = expr_sub(context, expr_var(context, loop->var), loop->start);
    EACH (sweep, stencil->sweeps) add_sweep(builder, &loop->body, *sweep);
    block_add(context, &builder->kernel->body, stmt_copy(context, loop, &builder->values));
}

/* The sweeps are new loops, so only the tiling of time still means anything. */
static void keep_time_tiling(Builder *builder) {
    const Stmt *time = builder->divider->stencil->loop;
    EACH (schedule, builder->divider->kernel->schedules)
        EACH (directive, schedule->directives) {
            const DirectiveClause *clause = directive->clauses.items;
            const char *loop = clause->items.count ? clause->items.items[0].name : NULL;
            if (strcmp(clause->word, "timetile") != 0 || !loop ||
                strcmp(loop, time->label ? time->label : time->var->name) != 0)
                continue;
            PUSH(builder->context->arena, builder->kernel->schedules,
                 {schedule->selector, {.items = directive, .count = 1}, schedule->location});
        }
}

Kernel *blocks_box_kernel(const Divider *divider) {
    Context *context = divider->context;
    const Division *division = divider->division;
    Kernel *kernel = NEW(context->arena, Kernel);
    *kernel = (Kernel){divider->kernel->name, .location = divider->kernel->location};
    EACH (knob, divider->kernel->knobs) PUSH(context->arena, kernel->knobs, *knob);
    Builder builder = {divider, context, kernel, .shrinks = needs_right_values(divider->stencil)};
    VarList added = {0};
    for (int axis = 0; axis < division->rank; axis++) {
        builder.box.low[axis] = new_parameter(context, &added, division->names[axis], "_box");
        builder.box.high[axis] = new_parameter(context, &added, division->names[axis], "_box_end");
    }
    Expr *done = new_parameter(context, &added, "steps_done", "");
    Expr *count = new_parameter(context, &added, "step_count", "");
    add_arrays(&builder);
    EACH (var, added) PUSH(context->arena, kernel->parameters, *var);
    add_prelude(&builder);
    add_steps(&builder, done, count);
    keep_time_tiling(&builder);
    return kernel;
}
