/* Whether a kernel can be divided among ranks, and which of its arrays are. */
#include "stencil/blocks.h"

#include "ir/walk.h"
#include "stencil/plan.h"

#include <sys/param.h>

const Divided *blocks_find(const Division *division, const Var *array) {
    EACH (divided, division->arrays)
        if (divided->array == array) return divided;
    return NULL;
}

bool blocks_depend_on(const Division *division, const Var *parameter) {
    EACH (divided, division->arrays)
        for (int d = 0; d < divided->array->rank; d++) {
            const Dimension *dimension = &divided->layout.array->dimensions[d];
            if (expr_uses(dimension->lower, parameter) || expr_uses(dimension->extent, parameter)) return true;
        }
    return false;
}

/* Sets the prelude, and gives the loop over time. Foralls with no such loop around them are a single step. */
static Stmt *find_time_loop(Divider *divider) {
    Context *context = divider->context;
    Block body = divider->kernel->body;
    bool has_loop = body.count && LAST(body)->kind == STMT_LOOP && !LAST(body)->is_forall;
    int count = has_loop ? body.count - 1 : 0;
    while (count < body.count && body.items[count]->kind == STMT_DECLARE) count++;
    divider->prelude = (Block){.items = body.items, .count = count};
    if (has_loop) return LAST(body);
    Stmt *once = stmt_loop(context, "once", expr_index(context, 0), expr_index(context, 1));
    for (int i = count; i < body.count; i++) block_add(context, &once->body, body.items[i]);
    return once;
}

static Expr *without_lets(const Divider *divider, Expr *expr) {
    for (int i = divider->prelude.count - 1; i >= 0; i--) {
        const Stmt *let = divider->prelude.items[i];
        if (let->kind == STMT_DECLARE && let->var->kind == VAR_LET)
            expr = expr_substitute(divider->context, expr, let->var, let->value);
    }
    return expr;
}

static bool is_not_by_value(Expr *expr, void *data) {
    (void)data;
    return expr->op == OP_CALL || (expr->var && expr->var->kind != VAR_VALUE);
}

static bool is_used_before_steps(const Divider *divider, const Var *array) {
    return block_accesses(divider->context, divider->prelude, array).count > 0;
}

static const char *add_field(Divider *divider, const Field *field) {
    Context *context = divider->context;
    Var *array = field->array;
    if (blocks_find(divider->division, array)) return NULL;
    if (is_used_before_steps(divider, array))
        return arena_printf(context->arena, "'%s' is used before the loop over time", array->name);
    Divided divided = {array, *field, true};
    divided.layout.array = var_copy(context, array);
    for (int d = 0; d < array->rank; d++) {
        Dimension *dimension = &divided.layout.array->dimensions[d];
        dimension->lower = without_lets(divider, dimension->lower);
        dimension->extent = without_lets(divider, dimension->extent);
        if (expr_visit(dimension->lower, is_not_by_value, NULL) || expr_visit(dimension->extent, is_not_by_value, NULL))
            return arena_printf(context->arena, "the size of '%s' depends on more than by-value parameters",
                                array->name);
    }
    PUSH(context->arena, divider->division->arrays, divided);
    return NULL;
}

static bool is_used_outside_sweeps(const Divider *divider, const Var *array) {
    const Stencil *stencil = divider->stencil;
    bool is_used = is_used_before_steps(divider, array) || block_uses(stencil->lets, array) ||
                   expr_uses(stencil->loop->start, array) || expr_uses(stencil->loop->end, array);
    EACH (sweep, stencil->sweeps)
        for (int axis = 0; axis < stencil->rank; axis++)
            is_used |= expr_uses((*sweep)->start[axis], array) || expr_uses((*sweep)->end[axis], array);
    return is_used;
}

/* Whether the dimension is read, and only ever at the axis's index plus a constant. */
static bool follows_axis(const Divider *divider, const Var *array, int dimension, int axis) {
    bool uses_index = false;
    EACH (sweep, divider->stencil->sweeps) {
        AccessList accesses = block_accesses(divider->context, (*sweep)->body, array);
        EACH (access, accesses) {
            Expr *subscript = access->place->args[dimension];
            int offset;
            if (!sweep_offset(divider->context, *sweep, axis, subscript, &offset)) return false;
            uses_index |= expr_uses(subscript, (*sweep)->indices[axis]);
        }
    }
    return uses_index;
}

static void add_if_coefficient(Divider *divider, Var *array) {
    if (!array->is_array || blocks_find(divider->division, array) || is_used_outside_sweeps(divider, array)) return;
    Divided divided = {array, {.array = array}, false};
    for (int axis = 0; axis < divider->stencil->rank; axis++) {
        int dimension = 0;
        while (dimension < array->rank && !follows_axis(divider, array, dimension, axis)) dimension++;
        if (dimension == array->rank) return;
        divided.layout.dimensions[axis] = dimension;
    }
    PUSH(divider->context->arena, divider->division->arrays, divided);
}

static const char *find_arrays(Divider *divider) {
    Arena *arena = divider->context->arena;
    VarList early = block_outputs(divider->context, divider->prelude);
    if (early.count) return arena_printf(arena, "'%s' is written before the loop over time", early.items[0]->name);
    EACH (field, divider->stencil->fields) {
        const char *obstacle = add_field(divider, *field);
        if (obstacle) return obstacle;
    }
    EACH (parameter, divider->kernel->parameters) add_if_coefficient(divider, *parameter);
    EACH (divided, divider->division->arrays)
        if (divided->array->leading)
            return arena_printf(arena, "'%s' has a stride, and blocks are dense", divided->array->name);
    return NULL;
}

static int offset_of(const Divider *divider, const Sweep *sweep, const Expr *place, int axis) {
    const Divided *divided = blocks_find(divider->division, place->var);
    int offset = 0;
    if (divided) sweep_offset(divider->context, sweep, axis, place->args[divided->layout.dimensions[axis]], &offset);
    return offset;
}

int blocks_reach(const Divider *divider, const Sweep *sweep, int axis, int direction) {
    int reach = 0;
    AccessList accesses = block_accesses(divider->context, sweep->body, NULL);
    EACH (access, accesses) reach = MAX(reach, direction * offset_of(divider, sweep, access->place, axis));
    return reach;
}

static bool reads_diagonally(const Divider *divider, const Sweep *sweep) {
    AccessList accesses = block_accesses(divider->context, sweep->body, NULL);
    EACH (access, accesses) {
        int axes = 0;
        for (int axis = 0; axis < divider->stencil->rank; axis++)
            axes += offset_of(divider, sweep, access->place, axis) != 0;
        if (axes > 1) return true;
    }
    return false;
}

static void measure(Divider *divider) {
    Context *context = divider->context;
    const Stencil *stencil = divider->stencil;
    Division *division = divider->division;
    int rank = division->rank = stencil->rank;
    division->grid = box_of_field(context, &division->arrays.items[0].layout, rank);
    EACH (divided, division->arrays)
        division->grid = box_union(context, division->grid, box_of_field(context, &divided->layout, rank), rank);
    division->reads_corners = stencil->sweeps.count > 1 || reads_diagonally(divider, stencil->sweeps.items[0]);
    for (int axis = 0; axis < rank; axis++) {
        division->names[axis] = stencil_main_sweep(context, stencil)->indices[axis]->name;
        EACH (sweep, stencil->sweeps) {
            division->below[axis] += blocks_reach(divider, *sweep, axis, -1);
            division->above[axis] += blocks_reach(divider, *sweep, axis, 1);
        }
    }
}

static const char *divide(Divider *divider, const Machine *machine) {
    Context *context = divider->context;
    const char *obstacle = NULL;
    if (divider->kernel->result) return "it returns a value";
    const Stencil *stencil = divider->stencil = stencil_recognise(context, find_time_loop(divider), &obstacle);
    if (!stencil) return obstacle;
    if (stencil->reductions.count)
        return arena_printf(context->arena, "it reduces into '%s'", stencil->reductions.items[0]->target->var->name);
    divider->division->steps = without_lets(divider, stmt_trip_count(context, stencil->loop));
    if (expr_visit(divider->division->steps, is_not_by_value, NULL))
        return "the number of steps depends on more than by-value parameters";
    if ((obstacle = find_arrays(divider))) return obstacle;
    measure(divider);
    divider->division->depth = plan_default_shape(stencil, machine).depth;
    divider->division->box_kernel = blocks_box_kernel(divider);
    return NULL;
}

const Division *blocks_divide(Context *context, const Kernel *kernel, const Machine *machine, const char **reason) {
    Divider divider = {context, kernel, .division = NEW(context->arena, Division)};
    *reason = divide(&divider, machine);
    return *reason ? NULL : divider.division;
}
