/* Lets a team of threads run one iteration of the grid. Its lanes divide the inner foralls among them, and all of them
 * run the statements between, so each has its own copy of every scalar. Only the first lane stores to memory there.
 *
 *   forall k in 0..n { t[k] = x[k]; }      for k in lane..n by lanes { t[k] = x[k]; }
 *   y[r] = t[0];                           barrier;
 *                                          if lane == 0 { y[r] = t[0]; } */
#include "gpu/launch.h"

typedef struct {
    VarList read, written;
} Touched;

/* The arrays that may have been touched since the last barrier. */
typedef struct {
    Touched by_any, by_first; /* lane */
} Pending;

typedef struct {
    Launch *launch;
    VarList own; /* what each lane has a copy of */
} Team;

static Touched touched_by(const Team *team, Block block) {
    Context *context = team->launch->context;
    Touched touched = {0};
    AccessList accesses = block_accesses(context, block, NULL);
    EACH (access, accesses)
        if (!vars_contain(&team->own, access->place->var))
            vars_add(context, access->is_write ? &touched.written : &touched.read, access->place->var);
    return touched;
}

static void touch(Context *context, Touched *touched, Touched more) {
    EACH (var, more.read) vars_add(context, &touched->read, *var);
    EACH (var, more.written) vars_add(context, &touched->written, *var);
}

static void pending_add(Context *context, Pending *pending, Pending more) {
    touch(context, &pending->by_any, more.by_any);
    touch(context, &pending->by_first, more.by_first);
}

static bool conflicts(const Touched *earlier, Touched later) {
    EACH (var, later.written)
        if (vars_contain(&earlier->read, *var) || vars_contain(&earlier->written, *var)) return true;
    EACH (var, later.read)
        if (vars_contain(&earlier->written, *var)) return true;
    return false;
}

static void wait_for(const Team *team, Stmt *stmt, bool is_by_first, Pending *pending, Block *out) {
    Context *context = team->launch->context;
    Touched touched = touched_by(team, block_of(context, stmt));
    if (conflicts(&pending->by_any, touched) || (!is_by_first && conflicts(&pending->by_first, touched))) {
        block_add(context, out, gpu_barrier(context));
        *pending = (Pending){0};
    }
    touch(context, is_by_first ? &pending->by_first : &pending->by_any, touched);
}

/* One loop over the positions of the whole nest, whose body declares their indices. */
static Stmt *flatten(Launch *launch, Block loops) {
    Context *context = launch->context;
    ExprList extents = {0};
    Expr *total = expr_index(context, 1);
    EACH (loop, loops) {
        PUSH(context->arena, extents,
             expr_binary(context, OP_MAX, stmt_trip_count(context, *loop), expr_index(context, 0)));
        total = expr_mul(context, total, LAST(extents));
    }
    Stmt *flat = stmt_loop(context, "point", expr_index(context, 0), total);
    flat->location = loops.items[0]->location;
    ExprList positions = gpu_split_position(context, expr_var(context, flat->var), extents);
    for (int d = 0; d < loops.count; d++) {
        Stmt *loop = loops.items[d];
        loop->var->kind = VAR_LET;
        block_add(context, &flat->body,
                  stmt_declare(context, loop->var, nest_index_at(context, loop, positions.items[d])));
    }
    block_add_all(context, &flat->body, LAST(loops)->body);
    return flat;
}

/* Several iterations in one, so that their loads are in flight together. */
static void overlap_iterations(Launch *launch, Stmt *loop, int times) {
    Context *context = launch->context;
    Var *index = loop->var;
    loop->var = var_new(context, VAR_INDEX, gpu_name(context, index, "first"), TYPE_INDEX);
    Stmt *turns = gpu_unrolled_loop(context, "turn", times);
    Expr *own = expr_add(context, expr_var(context, loop->var),
                         expr_mul(context, expr_var(context, turns->var), launch->lanes));
    block_substitute(context, loop->body, index, own);
    Stmt *untested = arena_copy(context->arena, turns, sizeof *turns);
    untested->body = loop->body;
    gpu_add_guarded(context, &turns->body, nest_is_before_end(context, loop, own), loop->body);
    Expr *last = expr_add(context, expr_var(context, loop->var), expr_times(context, launch->lanes, times - 1));
    Stmt *choice = stmt_if(context, nest_is_before_end(context, loop, last),
                           block_of(context, stmt_copy(context, untested, NULL)));
    choice->otherwise = block_of(context, turns);
    loop->body = block_of(context, choice);
}

static void deal_out(Launch *launch, const TeamNest *nest, Block *out) {
    Context *context = launch->context;
    Stmt *loop = nest->loops.items[0];
    loop = nest->loops.count > 1 || loop->step != 1 ? flatten(launch, nest->loops)
                                                    : arena_copy(context->arena, loop, sizeof *loop);
    Block lets = {0};
    if (expr_has_op(loop->end, OP_LOAD))
        loop->end = block_let(context, &lets, gpu_name(context, loop->var, "end"), loop->end);
    block_add_all(context, out, lets);
    int64_t trips, lanes;
    if (nest_has_constant_trips(context, loop, &trips) && expr_is_integer(launch->lanes, &lanes) && trips <= lanes) {
        block_substitute(context, loop->body, loop->var, expr_add(context, loop->start, launch->lane));
        Expr *has_one = expr_binary(context, OP_LT, launch->lane, expr_index(context, trips));
        gpu_add_guarded(context, out, trips < lanes ? has_one : NULL, loop->body);
        return;
    }
    /* Items overlap already, so for them unrolling only saves the arithmetic of the loop. */
    int turns = plan_items(launch->plan) > 1 ? 1 : nest->times;
    if (turns > 1) overlap_iterations(launch, loop, turns);
    loop->start = expr_add(context, loop->start, launch->lane);
    loop->is_forall = false;
    loop->factor = turns < nest->times ? nest->times : 0;
    loop->mode = turns > 1 ? LOOP_GPU_THREADS : loop->factor ? LOOP_UNROLLED : LOOP_PLAIN;
    Expr *stride = expr_times(context, launch->lanes, turns);
    if (!expr_is_integer(stride, &loop->step)) loop->value = stride;
    block_add(context, out, loop);
}

static void lower_block(const Team *team, Block *block, Pending *pending);

static void lower_compound(const Team *team, Stmt *stmt, Pending *pending, Block *out) {
    Context *context = team->launch->context;
    /* A barrier may have to go before the test. */
    if (stmt->kind == STMT_WHILE && expr_has_op(stmt->value, OP_LOAD)) gpu_test_inside(context, stmt);
    Stmt head = *stmt;
    head.body = head.otherwise = (Block){0};
    wait_for(team, &head, false, pending, out);
    Pending inside = {0}, other = {0};
    if (stmt->kind != STMT_IF) touch(context, &pending->by_any, touched_by(team, stmt->body));
    pending_add(context, &inside, *pending);
    pending_add(context, &other, *pending);
    lower_block(team, &stmt->body, &inside);
    lower_block(team, &stmt->otherwise, &other);
    pending_add(context, &other, inside);
    *pending = other;
    block_add(context, out, stmt);
}

static void add_for_first_lane(Launch *launch, Stmt *stmt, Block *out) {
    Context *context = launch->context;
    Expr *is_first = expr_binary(context, OP_EQ, launch->lane, expr_index(context, 0));
    if (out->count && LAST(*out)->kind == STMT_IF && expr_equal(LAST(*out)->value, is_first))
        block_add(context, &LAST(*out)->body, stmt);
    else
        block_add(context, out, stmt_if(context, is_first, block_of(context, stmt)));
}

static void lower_stmt(const Team *team, Stmt *stmt, Pending *pending, Block *out) {
    Launch *launch = team->launch;
    bool is_for_all = nest_escapes(stmt), is_for_one = false;
    VarList outputs = block_outputs(launch->context, block_of(launch->context, stmt));
    EACH (var, outputs) *(vars_contain(&team->own, *var) ? &is_for_all : &is_for_one) = true;
    const TeamNest *nest = plan_nest(launch->plan, stmt);
    if (!nest && (plan_has_nest_in(launch->plan, stmt) || (is_for_all && is_for_one))) {
        lower_compound(team, stmt, pending, out);
        return;
    }
    wait_for(team, stmt, is_for_one && !nest, pending, out);
    if (nest)
        deal_out(launch, nest, out);
    else if (is_for_one)
        add_for_first_lane(launch, stmt, out);
    else
        block_add(launch->context, out, stmt);
}

static void lower_block(const Team *team, Block *block, Pending *pending) {
    Block out = {0};
    EACH (stmt, *block) lower_stmt(team, *stmt, pending, &out);
    *block = out;
}

void launch_lower_teams(Launch *launch) {
    if (!launch->plan->nests.count) return;
    Team team = {.launch = launch};
    VarList changing = nest_changing(launch->context, launch->body);
    EACH (var, changing)
        if (block_declares(launch->body, *var)) PUSH(launch->context->arena, team.own, *var);
    lower_block(&team, &launch->body, &(Pending){0});
}
