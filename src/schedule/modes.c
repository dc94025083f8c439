/* The directives that mark how a loop or a store is to run. Passes do the work. */
#include "schedule/cpu.h"

#include "analysis/dependence.h"
#include "analysis/sharing.h"
#include "ir/walk.h"
#include "schedule/cost.h"

#include <stdlib.h>

enum { LARGEST_LANE_ARRAY = 4096 };

typedef struct {
    Context *context;
    const char *reason;
} Obstacle;

static bool is_vector(Expr *expr, void *unused) {
    (void)unused;
    return expr->type.lanes > 1;
}

static bool find_obstacle(Stmt *stmt, void *data) {
    Obstacle *obstacle = data;
    int64_t count;
    if (stmt_visit_own_exprs(stmt, is_vector, NULL)) obstacle->reason = "it has vectors of its own";
    if (stmt->kind == STMT_LOOP && stmt->mode > LOOP_UNROLLED)
        obstacle->reason = "a loop inside it has lanes or threads";
    if (stmt->kind == STMT_LOOP && llabs(stmt->step) > INT32_MAX) obstacle->reason = "a loop inside it has a huge step";
    if (stmt->kind == STMT_DECLARE && stmt->var->is_array &&
        (stmt->var->rank == MAX_RANK || !expr_is_integer(var_element_count(obstacle->context, stmt->var), &count) ||
         count > LARGEST_LANE_ARRAY))
        obstacle->reason =
            arena_printf(obstacle->context->arena, "each lane would need its own large array '%s'", stmt->var->name);
    return obstacle->reason;
}

const char *loop_why_not_lanes(Context *context, Stmt *loop) {
    Obstacle obstacle = {context, NULL};
    if (llabs(loop->step) > INT32_MAX) return "its step is huge";
    block_visit(loop->body, find_obstacle, &obstacle);
    return obstacle.reason;
}

int loop_natural_lanes(const Scheduler *scheduler, Stmt *loop) {
    int lanes = scheduler->machine->vector_bytes / cost_widths(scheduler->context, loop).narrowest;
    return lanes < 2 ? 2 : lanes;
}

static bool wrap_signed_update(Stmt *stmt, void *var) {
    bool is_arithmetic = stmt->update == OP_ADD || stmt->update == OP_SUB || stmt->update == OP_MUL;
    if (is_arithmetic && stmt->target->var == var && scalar_is_signed(stmt->value->type.scalar))
        stmt->is_wrapping = true;
    return false;
}

/* Makes a forall of a `for` whose iterations are shown to be independent. */
static bool free_iterations(Scheduler *scheduler, Stmt *loop, const char *goal) {
    const char *reason = loop_why_ordered(scheduler, loop);
    if (reason) return schedule_refuse(scheduler, "'%s' cannot run %s: %s", loop->label, goal, reason);
    VarList outputs = loop->is_forall ? (VarList){0} : block_outputs(scheduler->context, loop->body);
    EACH (output, outputs)
        if (!(*output)->is_array && sharing_reduction(scheduler->context, loop->body, *output) == OP_NONE)
            return schedule_refuse(scheduler, "'%s' cannot run %s: its iterations assign to '%s'", loop->label, goal,
                                   (*output)->name);
    EACH (output, outputs) block_visit(loop->body, wrap_signed_update, *output);
    loop->is_forall = true;
    return true;
}

static const Stmt *enclosing_in_mode(const Scheduler *scheduler, const Stmt *loop, LoopMode first, LoopMode last) {
    Block around = sharing_loops_around(scheduler->context, scheduler->kernel, loop);
    EACH (outer, around)
        if ((*outer)->mode >= first && (*outer)->mode <= last) return *outer;
    return NULL;
}

bool loop_is_in_lanes(const Scheduler *scheduler, const Stmt *loop) {
    return loop->mode == LOOP_VECTOR || enclosing_in_mode(scheduler, loop, LOOP_VECTOR, LOOP_VECTOR);
}

bool loop_accepts_lanes(Scheduler *scheduler, int64_t lanes) {
    return (lanes >= 2 && lanes <= MAX_LANES && !(lanes & (lanes - 1))) ||
           schedule_refuse(scheduler, "the lanes must be a power of two from 2 to %d", MAX_LANES);
}

bool directive_vectorize(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    const Stmt *outer = enclosing_in_mode(scheduler, loop, LOOP_VECTOR, LOOP_VECTOR);
    const char *reason = outer ? "it is inside a vector loop" : loop_why_not_lanes(scheduler->context, loop);
    if (!loop_is_free(scheduler, loop)) return false;
    if (reason) return schedule_refuse(scheduler, "'%s' cannot run in lanes: %s", loop->label, reason);
    int64_t lanes = arguments->numbers.count ? arguments->numbers.items[0] : loop_natural_lanes(scheduler, loop);
    if (!loop_accepts_lanes(scheduler, lanes)) return false;
    if (!free_iterations(scheduler, loop, "in lanes")) return false;
    /* A loop of one tile gets vectors of the tile's size. */
    int64_t most = facts_most_trips(schedule_facts(scheduler), loop);
    while (!arguments->numbers.count && 2 * lanes <= most && most <= MAX_LANES) lanes *= 2;
    if (scheduler->machine->vector_bytes) loop->mode = LOOP_VECTOR;
    loop->factor = (int)lanes;
    return true;
}

static bool is_threaded(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_TEAM ||
           (stmt->kind == STMT_LOOP && (stmt->mode == LOOP_STATIC || stmt->mode == LOOP_DYNAMIC));
}

static bool make_atomic(Stmt *stmt, void *array) {
    if (stmt->kind == STMT_ASSIGN && stmt->update != OP_NONE && stmt->target->var == array) stmt->is_atomic = true;
    return false;
}

/* The arrays that iterations meet in and that a private copy cannot stand for, since they are read or assigned too. */
static VarList needing_atomics(const Scheduler *scheduler, const Stmt *loop) {
    Context *context = scheduler->context;
    VarList outputs = block_outputs(context, loop->body), found = {0};
    EACH (output, outputs)
        if ((*output)->is_array && sharing_reduction(context, loop->body, *output) == OP_NONE &&
            !sharing_only_updates(context, loop->body, *output, OP_NONE) &&
            dependence_in_loop(context, scheduler->kernel, loop, *output))
            PUSH(context->arena, found, *output);
    return found;
}

bool directive_parallel(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    if (!loop_is_free(scheduler, loop)) return false;
    if (enclosing_in_mode(scheduler, loop, LOOP_VECTOR, LOOP_DYNAMIC) || block_visit(loop->body, is_threaded, NULL))
        return schedule_refuse(
            scheduler, "'%s' cannot run on threads: it is nested with a loop that has lanes outside it, or threads",
            loop->label);
    if (!free_iterations(scheduler, loop, "on threads")) return false;
    VarList atomic = needing_atomics(scheduler, loop);
    if (atomic.count && !scheduler->is_by_user)
        return schedule_refuse(scheduler, "the updates of '%s' would have to be atomic", atomic.items[0]->name);
    EACH (array, atomic) block_visit(loop->body, make_atomic, *array);
    loop->mode = arguments_have(arguments, "dynamic") ? LOOP_DYNAMIC : LOOP_STATIC;
    loop->factor = 1;
    return true;
}

/* The first element that a load reaches within one iteration of `loop`, or NULL if the data decide. */
static Expr *first_reached(Facts *facts, const Expr *load, const Stmt *loop) {
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < load->count; d++) {
        subscripts[d] = load->args[d]->type.lanes == 1 ? facts_extreme(facts, load->args[d], loop->body, false) : NULL;
        if (!subscripts[d] || expr_may_fault(subscripts[d])) return NULL;
    }
    return expr_load(facts->context, load->var, subscripts, NULL);
}

bool directive_prefetch(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    Facts *facts = schedule_facts(scheduler);
    Var *array = arguments->arrays.items[0];
    AccessList accesses =
        block_declares(loop->body, array) ? (AccessList){0} : block_accesses(context, loop->body, array);
    const Stmt *along = LAST(arguments->loops);
    if (along != loop && !block_declares(along->body, loop->var))
        return schedule_refuse(scheduler, "'%s' is not around '%s'", along->label, loop->label);
    Expr *ahead =
        expr_plus(context, expr_var(context, along->var), arguments->numbers.items[0] * (along->step % INT32_MAX));
    Block body = {0};
    EACH (access, accesses) {
        Expr *place = first_reached(facts, access->place, loop);
        if (!place || !expr_uses(place, along->var)) continue;
        Expr *prefetch = expr_unary(context, OP_PREFETCH, expr_substitute(context, place, along->var, ahead));
        bool is_new = true;
        EACH (earlier, body) is_new &= !expr_equal((*earlier)->value, prefetch);
        if (is_new) block_add(context, &body, stmt_effect(context, prefetch));
    }
    if (!body.count)
        return schedule_refuse(scheduler, "'%s' has no access that moves with '%s' in a way that can be foreseen",
                               array->name, along->label);
    block_add_all(context, &body, loop->body);
    loop->body = body;
    return true;
}

bool directive_stream(Scheduler *scheduler, const Arguments *arguments) {
    Var *array = arguments->arrays.items[0];
    AccessList accesses = block_accesses(scheduler->context, scheduler->kernel->body, array);
    EACH (access, accesses)
        if (!access->is_write || access->stmt->update != OP_NONE || !var_is_parameter(array))
            return schedule_refuse(scheduler,
                                   "only a parameter that the kernel never reads can be streamed, and '%s' is not one",
                                   array->name);
    EACH (access, accesses) {
        access->stmt->is_streaming = scheduler->machine->has_streaming_stores && access->place->type.lanes == 1;
        access->stmt->factor = arguments->numbers.count ? (int)arguments->numbers.items[0] * 1024 : 0;
    }
    return true;
}
