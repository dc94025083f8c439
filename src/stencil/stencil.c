#include "stencil/stencil.h"

#include "ir/linear.h"
#include "ir/walk.h"

enum {
    WIDEST_OFFSET = 32,
    MOST_FIELDS = 32,
    MOST_SWEEPS = 32,
    MOST_STAGES = 4,
    MOST_COMPONENTS = 4,
    MOST_UNROLLED_ACCESSES = 1024
};

typedef struct {
    Context *context;
    Stencil *stencil;
    Block whole;     /* the statements of one step */
    VarList written; /* by them */
    const char *reason;
} Recogniser;

/* A statement of the step, taken apart. */
typedef struct {
    Location location;
    Block loops, body;
} Nest;

__attribute__((format(printf, 2, 3))) static bool refuse(Recogniser *recogniser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    recogniser->reason = arena_vprintf(recogniser->context->arena, format, arguments);
    va_end(arguments);
    return false;
}

static bool uses_any(Expr *expr, VarList vars) {
    EACH (var, vars)
        if (expr_uses(expr, *var)) return true;
    return false;
}

static bool has_few_trips(Context *context, const Stmt *loop, int64_t most, int64_t *trips) {
    return expr_is_integer(stmt_trip_count(context, loop), trips) && *trips <= most;
}

/* Makes constants of the offsets in `for dy in -1..=1`, and of the components in `forall c in 0..3`. */
static void unroll_short_loop(Context *context, Stmt *stmt, Block *out, void *data) {
    (void)data;
    int64_t trips;
    if (stmt->kind != STMT_LOOP || !has_few_trips(context, stmt, 2 * WIDEST_OFFSET + 1, &trips) ||
        trips * block_accesses(context, stmt->body, NULL).count > MOST_UNROLLED_ACCESSES ||
        block_jumps(stmt->body, STMT_BREAK) || block_jumps(stmt->body, STMT_CONTINUE)) {
        block_add(context, out, stmt);
        return;
    }
    for (int64_t trip = 0; trip < trips; trip++) {
        Map values = {0};
        map_put(context->arena, &values, stmt->var, expr_plus(context, stmt->start, trip * stmt->step));
        block_add_all(context, out, block_copy(context, stmt->body, &values));
    }
}

static bool is_next(Stmt *stmt, void *data) {
    (void)data;
    return stmt->is_next;
}

static bool is_forall_with_next(Stmt *stmt, void *data) {
    return stmt->kind == STMT_LOOP && stmt->is_forall && !stmt->is_joined && block_visit(stmt->body, is_next, data);
}

static bool is_scheduled(Stmt *stmt, void *data) {
    (void)data;
    return stmt->kind == STMT_TEAM ||
           (stmt->kind == STMT_LOOP && stmt->mode != LOOP_PLAIN && stmt->mode != LOOP_UNROLLED);
}

/* The forall that ends the body, if only lets come before it. They move into it. */
static Stmt *enter_forall(Context *context, Block body, VarList written) {
    if (!body.count || LAST(body)->kind != STMT_LOOP || !LAST(body)->is_forall) return NULL;
    Stmt *loop = LAST(body);
    Block inside = {0};
    for (int i = 0; i < body.count - 1; i++) {
        const Stmt *let = body.items[i];
        if (let->kind != STMT_DECLARE || let->var->kind != VAR_LET || uses_any(let->value, written) ||
            expr_uses(loop->start, let->var) || expr_uses(loop->end, let->var))
            return NULL;
        block_add(context, &inside, body.items[i]);
    }
    block_add_all(context, &inside, loop->body);
    loop->body = inside;
    return loop;
}

static bool take_apart(Recogniser *recogniser, Stmt *original, Nest *nest) {
    Context *context = recogniser->context;
    int line = original->location.line;
    *nest = (Nest){original->location, .body = block_of(context, stmt_copy(context, original, NULL))};
    if (block_visit(nest->body.items[0]->body, is_forall_with_next, NULL))
        return refuse(recogniser, "a 'next' lands before the statement on line %d ends", line);
    Block components = {0};
    for (Stmt *loop; (loop = enter_forall(context, nest->body, recogniser->written)); nest->body = loop->body) {
        int64_t trips;
        bool is_short = has_few_trips(context, loop, MOST_COMPONENTS, &trips);
        block_add(context, is_short ? &components : &nest->loops, loop);
        if (loop->step != 1) return refuse(recogniser, "the forall on line %d has a step other than 1", line);
    }
    if (block_jumps(nest->body, STMT_CONTINUE))
        return refuse(recogniser, "the forall on line %d has a 'continue'", line);
    EACH (loop, components) {
        (*loop)->body = nest->body;
        nest->body = block_of(context, *loop);
    }
    block_expand(context, &nest->body, unroll_short_loop, NULL);
    if (block_has_loops(nest->body) && !nest->loops.count)
        return refuse(recogniser, "the loop on line %d is not a forall", line);
    return true;
}

typedef LIST(Nest) NestList;

static bool varies_in_dimension(Context *context, NestList nests, const Var *array, int dimension) {
    EACH (nest, nests) {
        AccessList accesses = block_accesses(context, nest->body, array);
        EACH (access, accesses)
            if (!expr_is_integer(access->place->args[dimension], NULL)) return true;
    }
    return false;
}

/* Gives `layout` the dimensions of the array that are axes. */
static bool find_axes(Recogniser *recogniser, NestList nests, Var *array, Field *layout) {
    Stencil *stencil = recogniser->stencil;
    int rank = 0;
    *layout = (Field){.array = array};
    for (int i = 0; i < array->rank; i++) {
        int dimension = array->is_column_major ? array->rank - 1 - i : i;
        if (!varies_in_dimension(recogniser->context, nests, array, dimension)) continue;
        if (rank == MAX_AXES) return refuse(recogniser, "'%s' is a grid of more than 3 dimensions", array->name);
        layout->dimensions[rank++] = dimension;
    }
    if (!rank) return refuse(recogniser, "'%s' is written, and is not a grid", array->name);
    if (stencil->rank && rank != stencil->rank)
        return refuse(recogniser, "'%s' differs in its number of dimensions from another written array", array->name);
    stencil->rank = rank;
    return true;
}

static bool add_reduction(Recogniser *recogniser, Var *var) {
    AccessList accesses = block_accesses(recogniser->context, recogniser->whole, var);
    Stmt *first = accesses.items[0].stmt;
    EACH (access, accesses)
        if (!access->is_write || access->stmt->update == OP_NONE || access->stmt->update != first->update ||
            access->place->type.lanes > 1)
            return refuse(recogniser, "each step depends on '%s' from the one before, on line %d", var->name,
                          access->stmt->location.line);
    block_add(recogniser->context, &recogniser->stencil->reductions, first);
    return true;
}

static const Field *field_of(Recogniser *recogniser, const Field *layout, const Expr *place) {
    Arena *arena = recogniser->context->arena;
    Stencil *stencil = recogniser->stencil;
    Field wanted = *layout;
    wanted.number = stencil->fields.count;
    for (int d = 0; d < place->count; d++) wanted.fixed[d] = place->args[d];
    for (int axis = 0; axis < stencil->rank; axis++) wanted.fixed[layout->dimensions[axis]] = NULL;
    EACH (field, stencil->fields) {
        bool is_same = (*field)->array == wanted.array;
        for (int d = 0; is_same && d < place->count; d++) is_same = expr_equal((*field)->fixed[d], wanted.fixed[d]);
        if (is_same) return *field;
    }
    PUSH(arena, stencil->fields, arena_copy(arena, &wanted, sizeof wanted));
    return LAST(stencil->fields);
}

/* Finds the range of one axis from the subscript that is written. `values` learns the old index from the new. */
static void bind_axis(Context *context, Nest *nest, Sweep *sweep, int axis, Expr *subscript, Map *values) {
    EACH (item, nest->loops) {
        Stmt *loop = *item;
        int64_t offset;
        if (map_get(values, loop->var) || !linear_difference(context, subscript, expr_var(context, loop->var), &offset))
            continue;
        sweep->indices[axis] = var_copy(context, loop->var);
        sweep->start[axis] = linear_tidy(context, expr_plus(context, loop->start, offset));
        sweep->end[axis] = linear_tidy(context, expr_plus(context, loop->end, offset));
        Expr *index = expr_var(context, sweep->indices[axis]);
        map_put(context->arena, values, loop->var, expr_plus(context, index, -offset));
        return;
    }
    sweep->indices[axis] = var_new(context, VAR_INDEX, "edge", TYPE_INDEX);
    sweep->start[axis] = subscript;
    sweep->end[axis] = linear_tidy(context, expr_plus(context, subscript, 1));
}

static bool check_bound(Recogniser *recogniser, const Nest *nest, Expr *bound) {
    bool varies = block_affects(nest->body, bound) || uses_any(bound, recogniser->written);
    EACH (loop, nest->loops) varies |= expr_uses(bound, (*loop)->var);
    if (varies) return refuse(recogniser, "what line %d writes is not a box of the grid", nest->location.line);
    const Stencil *stencil = recogniser->stencil;
    recogniser->stencil->has_moving_bounds |=
        block_affects(stencil->lets, bound) || (stencil->time && expr_uses(bound, stencil->time));
    return true;
}

static bool find_box(Recogniser *recogniser, Nest *nest, const Map *layouts, Sweep *sweep) {
    Context *context = recogniser->context;
    AccessList accesses = block_accesses(context, nest->body, NULL);
    const Expr *write = NULL;
    EACH (access, accesses)
        if (!write && access->is_write && map_get(layouts, access->place->var)) write = access->place;
    if (!write) return refuse(recogniser, "the statement on line %d writes no grid", nest->location.line);
    const Field *layout = map_get(layouts, write->var);
    Map values = {0};
    for (int axis = 0; axis < recogniser->stencil->rank; axis++) {
        Expr *subscript = write->args[layout->dimensions[axis]];
        if (subscript->type.lanes > 1) return refuse(recogniser, "'%s' is written in slices", write->var->name);
        bind_axis(context, nest, sweep, axis, subscript, &values);
        if (!check_bound(recogniser, nest, sweep->start[axis]) || !check_bound(recogniser, nest, sweep->end[axis]))
            return false;
    }
    EACH (loop, nest->loops)
        if (!map_get(&values, (*loop)->var))
            return refuse(recogniser, "the index '%s' on line %d is not an axis of '%s'", (*loop)->var->name,
                          nest->location.line, write->var->name);
    sweep->body = block_copy(context, nest->body, &values);
    return true;
}

static bool add_tap(Recogniser *recogniser, Sweep *sweep, const Field *layout, const Access *access) {
    const Stmt *stmt = access->stmt;
    const char *name = layout->array->name;
    int line = stmt->location.line;
    Tap tap = {field_of(recogniser, layout, access->place), access->place,
               .is_read = !access->is_write || stmt->update != OP_NONE, .is_write = access->is_write,
               .is_next = access->is_write && stmt->is_next};
    for (int axis = 0; axis < recogniser->stencil->rank; axis++) {
        int offset;
        if (!sweep_offset(recogniser->context, sweep, axis, access->place->args[layout->dimensions[axis]], &offset))
            return refuse(recogniser, "a subscript of '%s' on line %d is not its index plus a constant", name, line);
        if (offset && tap.is_write) return refuse(recogniser, "line %d writes a second point of the grid", line);
        if (offset < -WIDEST_OFFSET || offset > WIDEST_OFFSET)
            return refuse(recogniser, "line %d reads '%s' more than %d points away", line, name, WIDEST_OFFSET);
        tap.offset[axis] = offset;
    }
    PUSH(recogniser->context->arena, sweep->taps, tap);
    return true;
}

static bool is_not_plain_index(Expr *expr, void *data) {
    const Sweep *sweep = data;
    if (!expr->var) return expr_may_fault(expr);
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (expr->var == sweep->indices[axis]) return false;
    return expr->var->kind != VAR_VALUE;
}

static void note_if_coefficient(Context *context, Stencil *stencil, Sweep *sweep, Expr *place) {
    EACH (known, stencil->coefficients)
        if (known->place->var == place->var) return;
    for (int d = 0; d < place->count; d++)
        if (expr_visit(place->args[d], is_not_plain_index, sweep)) return;
    for (int axis = 0; axis < stencil->rank; axis++)
        if (!expr_uses(place, sweep->indices[axis])) return;
    if (place->type.lanes == 1 && var_is_parameter(place->var))
        PUSH(context->arena, stencil->coefficients, {sweep, place});
}

static bool add_sweep(Recogniser *recogniser, Nest *nest, const Map *layouts) {
    Context *context = recogniser->context;
    Sweep *sweep = NEW(context->arena, Sweep);
    sweep->location = nest->location;
    if (!find_box(recogniser, nest, layouts, sweep)) return false;
    AccessList accesses = block_accesses(context, sweep->body, NULL);
    EACH (access, accesses) {
        const Field *layout = map_get(layouts, access->place->var);
        if (layout && !add_tap(recogniser, sweep, layout, access)) return false;
        if (!layout) note_if_coefficient(context, recogniser->stencil, sweep, access->place);
    }
    PUSH(context->arena, recogniser->stencil->sweeps, sweep);
    return true;
}

/* Follows each field's dependences through one step, in one direction along one axis. */
static int reach_of_step(const Stencil *stencil, int axis, int direction) {
    int reaches[MOST_FIELDS] = {0}, widest = 0;
    EACH (sweep, stencil->sweeps) {
        int reach = 0;
        EACH (tap, (*sweep)->taps) {
            int through = reaches[tap->field->number] + direction * tap->offset[axis];
            if (through > reach) reach = through;
        }
        EACH (tap, (*sweep)->taps)
            if (tap->is_write) reaches[tap->field->number] = reach;
        if (reach > widest) widest = reach;
    }
    return widest;
}

static bool is_forall(Stmt *stmt, void *data) {
    (void)data;
    return stmt->kind == STMT_LOOP && stmt->is_forall;
}

/* The colours of a red-black scheme, or the stages of a Runge-Kutta step: each trip has sweeps of its own. */
static bool unroll_stages(Context *context, Stmt *stmt, Block *stages) {
    int64_t trips;
    if (stmt->kind != STMT_LOOP || stmt->is_forall || !has_few_trips(context, stmt, MOST_STAGES, &trips) ||
        !block_visit(stmt->body, is_forall, NULL))
        return false;
    unroll_short_loop(context, stmt, stages, NULL);
    return !stages->count || stages->items[0] != stmt;
}

static bool split_step(Recogniser *recogniser, Block step, NestList *nests) {
    Context *context = recogniser->context;
    EACH (item, step) {
        Stmt *stmt = *item;
        Nest nest;
        Block stages = {0};
        if (unroll_stages(context, stmt, &stages)) {
            if (!split_step(recogniser, stages, nests)) return false;
        } else if (stmt->kind == STMT_DECLARE) {
            if (stmt->var->kind != VAR_LET || uses_any(stmt->value, recogniser->written))
                return refuse(recogniser, "'%s' on line %d needs a whole step to be finished", stmt->var->name,
                              stmt->location.line);
            block_add(context, &recogniser->stencil->lets, stmt);
        } else if (take_apart(recogniser, stmt, &nest)) {
            PUSH(context->arena, *nests, nest);
        } else {
            return false;
        }
    }
    return true;
}

static bool recognise(Recogniser *recogniser) {
    Context *context = recogniser->context;
    Stencil *stencil = recogniser->stencil;
    if (stmt_visit(stencil->loop, is_scheduled, NULL)) return refuse(recogniser, "its loops are scheduled already");
    if (stencil->time && stencil->loop->step != 1) return refuse(recogniser, "it has a step other than 1");
    if (block_jumps(recogniser->whole, STMT_BREAK) || block_jumps(recogniser->whole, STMT_CONTINUE))
        return refuse(recogniser, "a step may end early");
    NestList nests = {0};
    Map layouts = {0};
    if (!split_step(recogniser, recogniser->whole, &nests)) return false;
    if (nests.count > MOST_SWEEPS) return refuse(recogniser, "a step has more than %d statements", MOST_SWEEPS);
    EACH (var, recogniser->written) {
        Field *layout = (*var)->rank ? NEW(context->arena, Field) : NULL;
        if (layout ? !find_axes(recogniser, nests, *var, layout) : !add_reduction(recogniser, *var)) return false;
        map_put(context->arena, &layouts, *var, layout);
    }
    if (!stencil->rank) return refuse(recogniser, "it writes no grid");
    EACH (nest, nests)
        if (!add_sweep(recogniser, nest, &layouts)) return false;
    if (stencil->fields.count > MOST_FIELDS) return refuse(recogniser, "it has more than %d fields", MOST_FIELDS);
    for (int axis = 0; axis < stencil->rank; axis++) {
        stencil->below[axis] = reach_of_step(stencil, axis, -1);
        stencil->above[axis] = reach_of_step(stencil, axis, 1);
    }
    return true;
}

Stencil *stencil_recognise(Context *context, Stmt *loop, const char **reason) {
    Stencil *stencil = NEW(context->arena, Stencil);
    stencil->loop = loop;
    stencil->time = loop->is_forall ? NULL : loop->var;
    Recogniser recogniser = {context, stencil, stencil->time ? loop->body : block_of(context, loop), {0}, NULL};
    recogniser.written = block_outputs(context, recogniser.whole);
    bool is_stencil = recognise(&recogniser);
    *reason = recogniser.reason;
    return is_stencil ? stencil : NULL;
}
