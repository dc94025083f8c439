/* A step that replaces the same elements every time needs no copying, except once at each end:
 *
 *   repeat n {                             var a_next = copy of a;
 *       forall i { next a[i] = f(a); }     repeat n { forall i { a_next[i] = f(a); } swap(a, a_next); }
 *   }                                      if (swapped an odd number of times) { swap back; a = copy of a_next; }
 *
 * If other statements write the array too, or the step skips elements, a step that covers nearly all of the array is
 * extended to all of it, and copies what it does not replace. Anything else is left to pass_lower_next. */
#include "gpu/passes.h"

#include "ir/linear.h"
#include "ir/nest.h"

typedef struct {
    Context *context;
    Stmt *time;
    Block before, after;
    Map seconds, flags; /* for each array that is swapped: its other buffer, and whether it is swapped now */
} TimeLoop;

static Block joined_loops(Context *context, Stmt *forall) {
    Block loops = nest_of(context, forall);
    for (int k = 1; k < loops.count; k++)
        if (!loops.items[k]->is_joined) loops.count = k;
    return loops;
}

/* Whether an inner forall, to which a `next` would belong, holds the statement. */
static bool is_in_inner_forall(Block block, const Stmt *write) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP && stmt->is_forall && nest_contains(stmt->body, write)) return true;
        if (is_in_inner_forall(stmt->body, write) || is_in_inner_forall(stmt->otherwise, write)) return true;
    }
    return false;
}

static bool is_replaced(Context *context, Block body, const Var *array) {
    AccessList accesses = block_accesses(context, body, array);
    EACH (access, accesses) {
        if (!access->is_write) continue;
        if (!access->stmt->is_next || access->place->type.lanes > 1 || is_in_inner_forall(body, access->stmt))
            return false;
    }
    return array->rank && !array->leading && block_reads(body, array);
}

static bool is_fixed_in_time(const TimeLoop *loop, Block loops, Expr *expr) {
    EACH (inner, loops) expr = expr_substitute(loop->context, expr, (*inner)->var, expr_index(loop->context, 0));
    return !block_affects(block_of(loop->context, loop->time), expr);
}

static bool writes_same_elements(const TimeLoop *loop, Block loops, const Var *array) {
    EACH (inner, loops)
        if (!is_fixed_in_time(loop, (Block){0}, (*inner)->start) || !is_fixed_in_time(loop, (Block){0}, (*inner)->end))
            return false;
    AccessList accesses = block_accesses(loop->context, loop->time->body, array);
    EACH (access, accesses) {
        bool is_direct = false;
        EACH (stmt, LAST(loops)->body) is_direct |= *stmt == access->stmt;
        if (access->stmt->kind == STMT_EFFECT) return false; /* a time tile */
        for (int d = 0; d < array->rank && access->is_write; d++)
            if (!is_direct || !is_fixed_in_time(loop, loops, access->place->args[d])) return false;
    }
    return true;
}

/* The element that each iteration owns, if the loops run over all of the array but a border; or NULL. */
static Expr *own_element(Context *context, Block loops, const Var *array) {
    Expr *place = NULL;
    AccessList accesses = block_accesses(context, LAST(loops)->body, array);
    EACH (access, accesses) {
        if (access->is_write && place && !expr_equal(place, access->place)) return NULL;
        if (access->is_write) place = access->place;
    }
    if (loops.count != array->rank) return NULL;
    for (int k = 0; k < loops.count; k++) {
        int d = array->is_column_major ? array->rank - 1 - k : k;
        const Stmt *loop = loops.items[k];
        const Dimension *dimension = &array->dimensions[d];
        int64_t below, above;
        bool is_border =
            linear_difference(context, loop->start, dimension->lower, &below) &&
            linear_difference(context, expr_add(context, dimension->lower, dimension->extent), loop->end, &above);
        if (place->args[d]->op != OP_VAR || place->args[d]->var != loop->var || loop->step != 1) return NULL;
        if (!is_border || below < 0 || above < 0) return NULL;
    }
    return place;
}

static Expr *same_element(Context *context, Var *array, const Expr *place) {
    return expr_load(context, array, place->args, NULL);
}

static void extend_to_whole(Context *context, Block loops, Expr *place, Var *second) {
    const Var *array = place->var;
    Expr *is_inside = NULL;
    for (int k = 0; k < loops.count; k++) {
        Stmt *loop = loops.items[k];
        const Dimension *dimension = &array->dimensions[array->is_column_major ? array->rank - 1 - k : k];
        Expr *index = expr_var(context, loop->var), *end = gpu_dimension_end(context, dimension);
        if (!expr_equal(loop->start, dimension->lower))
            is_inside = expr_both(context, is_inside, expr_binary(context, OP_GE, index, loop->start));
        if (!expr_equal(loop->end, end))
            is_inside = expr_both(context, is_inside, nest_is_before_end(context, loop, index));
        loop->start = dimension->lower;
        loop->end = end;
    }
    Block step = LAST(loops)->body, body = {0};
    Expr *value = block_var(context, &body, gpu_name(context, array, "new"), place);
    AccessList accesses = block_accesses(context, step, second);
    EACH (access, accesses) access->stmt->target = value;
    gpu_add_guarded(context, &body, is_inside, step);
    block_add(context, &body, stmt_assign(context, same_element(context, second, place), value));
    LAST(loops)->body = body;
}

static Block copy_of(Context *context, Var *to, Var *from, Location location) {
    ElementNest *nest = nest_over(context, to, location);
    Expr *place = expr_load(context, to, nest->subscripts, NULL);
    block_add(context, nest->body, stmt_assign(context, place, same_element(context, from, place)));
    return nest->block;
}

Stmt *gpu_swap(Context *context, Var *a, Var *b) {
    return stmt_effect(
        context, expr_new(context, OP_SWAP, TYPE_VOID, 2, (Expr *[]){expr_var(context, a), expr_var(context, b)}));
}

Var *gpu_second_buffer(Context *context, Var *array, bool is_copied, Location location, Block *before) {
    Var *second = array_of_copies(context, array, (ExprList){0}, false);
    second->name = gpu_name(context, array, "next");
    block_add(context, before, stmt_declare(context, second, NULL));
    if (is_copied) block_add_all(context, before, copy_of(context, second, array, location));
    return second;
}

static void add_second_buffer(TimeLoop *loop, Var *array, bool starts_as_copy, Location location) {
    Context *context = loop->context;
    Var *second = gpu_second_buffer(context, array, starts_as_copy, location, &loop->before);
    Expr *is_swapped =
        block_var(context, &loop->before, gpu_name(context, array, "is_swapped"), expr_bool(context, false));
    Block back = block_of(context, gpu_swap(context, array, second));
    block_add_all(context, &back, copy_of(context, array, second, location));
    block_add(context, &loop->after, stmt_if(context, is_swapped, back));
    map_put(context->arena, &loop->seconds, array, second);
    map_put(context->arena, &loop->flags, array, is_swapped);
}

static void alternate(TimeLoop *loop, Block loops, Var *array, Block *after_step) {
    Context *context = loop->context;
    bool is_first = !map_get(&loop->seconds, array), is_same = is_first && writes_same_elements(loop, loops, array);
    Expr *place = is_same ? NULL : own_element(context, loops, array);
    if (!is_same && !place) return;
    if (is_first) add_second_buffer(loop, array, is_same, loops.items[0]->location);
    Var *second = map_get(&loop->seconds, array);
    Expr *is_swapped = map_get(&loop->flags, array);
    AccessList accesses = block_accesses(context, LAST(loops)->body, array);
    EACH (access, accesses) {
        if (!access->is_write) continue;
        access->stmt->target = same_element(context, second, access->place);
        access->stmt->is_next = false;
    }
    if (!is_same) extend_to_whole(context, loops, place, second);
    block_add(context, after_step, gpu_swap(context, array, second));
    block_add(context, after_step, stmt_assign(context, is_swapped, expr_unary(context, OP_NOT, is_swapped)));
}

static void alternate_steps(TimeLoop *loop) {
    Context *context = loop->context;
    Block body = {0};
    EACH (item, loop->time->body) {
        Stmt *stmt = *item;
        block_add(context, &body, stmt);
        if (stmt->kind != STMT_LOOP || !stmt->is_forall) continue;
        Block loops = joined_loops(context, stmt);
        VarList outputs = block_outputs(context, LAST(loops)->body);
        EACH (array, outputs)
            if (!block_declares(loop->time->body, *array) && is_replaced(context, LAST(loops)->body, *array))
                alternate(loop, loops, *array, &body);
    }
    loop->time->body = body;
}

static void alternate_in(Context *context, Block *block) {
    Block out = {0};
    EACH (item, *block) {
        Stmt *stmt = *item;
        TimeLoop loop = {.context = context, .time = stmt};
        if (stmt->kind != STMT_LOOP || !stmt->is_forall) {
            if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) alternate_steps(&loop);
            alternate_in(context, &stmt->body);
            alternate_in(context, &stmt->otherwise);
        }
        block_add_all(context, &out, loop.before);
        block_add(context, &out, stmt);
        block_add_all(context, &out, loop.after);
    }
    *block = out;
}

void pass_alternate_buffers(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    alternate_in(context, &kernel->body);
}
