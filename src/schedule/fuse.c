/* fuse, of nested loops:
 *
 *     forall x in 0..w, c in 0..3 { dst[x, c] = src[x + 1, c]; }
 *     forall xc in 0..3 * w { dst[0, xc] = src[1, xc]; }
 *
 * A subscript that runs on into the following rows like this is sound only where arrays are printed flat, as in C.
 * Elsewhere, and for other subscripts, the old indices are worked out by division. */
#include "schedule/loops.h"

#include "analysis/dependence.h"
#include "analysis/sharing.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    Context *context;
    Stmt *outer, *inner;
    Expr *index; /* of the fused loop */
    bool allows_strides;
} Fusion;

/* Whether the inner loop steps along memory, and the outer one carries on where it stopped. */
static bool runs_flat(const Fusion *fusion, const Expr *load) {
    Context *context = fusion->context;
    if (load->type.lanes > 1 || !load->count) return false;
    Expr *offset = var_offset(context, load->var, load->args);
    Expr *inner_step = linear_slope(context, offset, fusion->inner->var);
    Expr *outer_step = linear_slope(context, offset, fusion->outer->var);
    int64_t step, gap;
    return inner_step && outer_step && expr_is_integer(inner_step, &step) &&
           (step == 1 || (step > 1 && fusion->allows_strides)) &&
           linear_difference(context, outer_step, expr_times(context, stmt_trip_count(context, fusion->inner), step),
                             &gap) &&
           gap == 0;
}

static Expr *flatten(Context *context, Expr *expr, void *data) {
    const Fusion *fusion = data;
    if (expr->op != OP_LOAD || !runs_flat(fusion, expr)) return expr;
    Expr *first = expr_substitute(context, expr, fusion->outer->var, fusion->outer->start);
    return expr_substitute(context, first, fusion->inner->var, expr_add(context, fusion->index, fusion->inner->start));
}

static bool can_fuse_nested(const Stmt *outer, const Stmt *inner) {
    return outer->body.count == 1 && outer->step == 1 && inner->step == 1 && !expr_uses(inner->start, outer->var) &&
           !expr_uses(inner->end, outer->var) && !expr_may_fault(inner->start) && !expr_may_fault(inner->end) &&
           !block_affects(inner->body, inner->start) && !block_affects(inner->body, inner->end) &&
           !block_jumps(inner->body, STMT_BREAK);
}

/* Later proofs take subscripts at their word. So an array that the loops around also write must be reached in one way
 * only, and their indices must keep out of the subscripts that run on. */
static bool may_overrun(const Scheduler *scheduler, Stmt *outer, const Stmt *inner, Expr *place) {
    Context *context = scheduler->context;
    Block loops = sharing_loops_around(context, scheduler->kernel, inner);
    EACH (loop, loops) {
        Block body = (*loop)->body;
        if (block_declares(body, place->var) || !block_writes(body, place->var)) continue;
        if (!sharing_only_place(context, body, place->var)) return false;
        for (int d = 0; d < place->count && *loop != outer; d++)
            if (expr_uses(place->args[d], (*loop)->var) &&
                (expr_uses(place->args[d], outer->var) || expr_uses(place->args[d], inner->var)))
                return false;
    }
    return true;
}

bool loops_are_flat(const Scheduler *scheduler, Stmt *outer, Stmt *inner) {
    Context *context = scheduler->context;
    /* In Fortran the arrays lose their shape, which is a fair price only where the rows are too short for lanes. */
    bool keeps_shapes =
        strcmp(scheduler->machine->target, "fortran") == 0 && !expr_is_integer(stmt_trip_count(context, inner), NULL);
    if (keeps_shapes || !can_fuse_nested(outer, inner)) return false;
    Block trial = block_copy(context, inner->body, NULL);
    block_rewrite_exprs(context, trial, flatten,
                        &(Fusion){context, outer, inner, expr_index(context, 0), scheduler->machine->is_gpu});
    if (block_uses(trial, outer->var) || block_uses(trial, inner->var)) return false;
    AccessList accesses = block_accesses(context, inner->body, NULL);
    EACH (access, accesses)
        if (!may_overrun(scheduler, outer, inner, access->place)) return false;
    return true;
}

static Expr *positive_trips(Context *context, const Stmt *loop) {
    return expr_binary(context, OP_MAX, stmt_trip_count(context, loop), expr_index(context, 0));
}

static void recover_index(Context *context, Block *body, const Stmt *loop, Op op, Expr *index, Expr *width) {
    loop->var->kind = VAR_LET;
    block_add(context, body,
              stmt_declare(context, loop->var, expr_add(context, expr_binary(context, op, index, width), loop->start)));
}

static bool fuse_nested(Scheduler *scheduler, Stmt *outer, Stmt *inner, const char *label) {
    Context *context = scheduler->context;
    if (!can_fuse_nested(outer, inner))
        return schedule_refuse(
            scheduler,
            "nested loops fuse if both step by 1 over a rectangle, with nothing between them and no 'break'");
    Var *fused = var_new(context, VAR_INDEX, label, TYPE_INDEX);
    Expr *index = expr_var(context, fused), *width = positive_trips(context, inner);
    Block body = {0};
    if (loops_are_flat(scheduler, outer, inner)) {
        AccessList accesses = block_accesses(context, inner->body, NULL);
        Fusion fusion = {context, outer, inner, index, scheduler->machine->is_gpu};
        EACH (access, accesses) {
            vars_add(context, &scheduler->overrun, access->place->var);
            access->place->var->is_overrun |= runs_flat(&fusion, access->place);
        }
        block_rewrite_exprs(context, inner->body, flatten, &fusion);
    } else {
        recover_index(context, &body, outer, OP_DIV, index, width);
        recover_index(context, &body, inner, OP_REM, index, width);
    }
    block_add_all(context, &body, inner->body);
    outer->end = expr_mul(context, stmt_trip_count(context, outer), width);
    outer->start = expr_index(context, 0);
    outer->var = fused;
    outer->body = body;
    outer->is_forall &= inner->is_forall;
    return true;
}

typedef struct {
    const Stmt *first, *second;
} Pair;

static bool follow_in(Block block, const Pair *pair) {
    for (int i = 0; i + 1 < block.count; i++)
        if (block.items[i] == pair->first) return block.items[i + 1] == pair->second;
    return false;
}

static bool follow_within(Stmt *stmt, void *pair) {
    return follow_in(stmt->body, pair) || follow_in(stmt->otherwise, pair);
}

static bool fuse_neighbours(Scheduler *scheduler, Stmt *first, Stmt *second) {
    Context *context = scheduler->context;
    Pair pair = {first, second};
    if (!follow_in(scheduler->kernel->body, &pair) && !block_visit(scheduler->kernel->body, follow_within, &pair))
        return schedule_refuse(scheduler, "'%s' neither follows '%s' nor is all of its body", second->label,
                               first->label);
    if (!expr_equal(first->start, second->start) || !expr_equal(first->end, second->end) || first->step != second->step)
        return schedule_refuse(scheduler, "'%s' and '%s' have different bounds", first->label, second->label);
    if (block_jumps(first->body, STMT_CONTINUE))
        return schedule_refuse(scheduler, "a 'continue' in '%s' would skip '%s' too", first->label, second->label);
    EACH (array, scheduler->overrun)
        if (block_uses(first->body, *array) && block_uses(second->body, *array))
            return schedule_refuse(scheduler,
                                   "'%s' is already run through as one row; fuse neighbours before nested loops",
                                   (*array)->name);
    bool as_forall = first->is_forall && second->is_forall;
    const Dependence *dependence = dependence_against_fusion(context, scheduler->kernel, first, second, as_forall);
    if (dependence) return schedule_refuse(scheduler, "fusing would change the result: %s", dependence->text);
    block_substitute(context, second->body, second->var, expr_var(context, first->var));
    schedule_replace(scheduler, second, (Block){0});
    block_add_all(context, &first->body, second->body);
    first->is_forall = as_forall;
    return true;
}

bool directive_fuse(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *first = arguments->loops.items[0], *second = arguments->loops.items[1];
    const char *label = arguments->names.count ? arguments->names.items[0] : first->label;
    if (!loop_is_free(scheduler, first) || !loop_is_free(scheduler, second)) return false;
    bool is_nested = loop_only_inner(first) == second;
    if (!(is_nested ? fuse_nested(scheduler, first, second, label) : fuse_neighbours(scheduler, first, second)))
        return false;
    schedule_set_label(scheduler, first, label);
    return true;
}
