#include "analysis/sharing.h"

#include "ir/evaluate.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <math.h>

Op sharing_reduction(Context *context, Block block, const Var *var) {
    AccessList accesses = block_accesses(context, block, var);
    Op common = OP_NONE;
    EACH (access, accesses) {
        Op op = access->stmt->update == OP_SUB ? OP_ADD : access->stmt->update;
        if (!access->is_write || op == OP_NONE || (common != OP_NONE && op != common)) return OP_NONE;
        common = op;
    }
    return common;
}

bool sharing_only_updates(Context *context, Block block, const Var *var, Op op) {
    AccessList accesses = block_accesses(context, block, var);
    EACH (access, accesses)
        if (access->is_write && access->stmt->update != op) return false;
    return true;
}

Expr *sharing_only_place(Context *context, Block block, const Var *array) {
    AccessList accesses = block_accesses(context, block, array);
    EACH (access, accesses)
        if (!expr_equal(access->place, accesses.items[0].place)) return NULL;
    return accesses.count ? accesses.items[0].place : NULL;
}

bool sharing_lanes_are_distinct(const Expr *place) {
    for (int d = 0; d < place->count; d++)
        if (place->args[d]->op == OP_RAMP && expr_is_integer(place->args[d]->args[1], NULL)) return true;
    return place->type.lanes == 1;
}

static bool find(Context *context, Block block, const Stmt *wanted, Block *loops) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt == wanted) return true;
        if (stmt->kind == STMT_LOOP) block_add(context, loops, stmt);
        if (find(context, stmt->body, wanted, loops) || find(context, stmt->otherwise, wanted, loops)) return true;
        loops->count -= stmt->kind == STMT_LOOP;
    }
    return false;
}

Block sharing_loops_around(Context *context, const Kernel *kernel, const Stmt *stmt) {
    Block loops = {0};
    find(context, kernel->body, stmt, &loops);
    return loops;
}

/* Whether one subscript is the index of `loop`, give or take what that loop does not change. */
static bool tells_apart(Context *context, const Expr *place, Stmt *loop) {
    for (int d = 0; d < place->count; d++) {
        Expr *slope = linear_slope(context, place->args[d], loop->var);
        if (slope && expr_is_integer(slope, NULL) && !expr_is_number(slope, 0) &&
            !block_affects(loop->body, place->args[d]))
            return true;
    }
    return false;
}

/* Whether a subscript is an index that stays within one step of `outer`, as the inner loop of a split does. */
static bool is_tiled(Context *context, const Expr *subscript, const Stmt *outer, Block block) {
    EACH (item, block) {
        const Stmt *inner = *item;
        if (is_tiled(context, subscript, outer, inner->body) || is_tiled(context, subscript, outer, inner->otherwise))
            return true;
        if (inner->kind != STMT_LOOP || inner->start->op != OP_VAR || inner->start->var != outer->var ||
            inner->step < 0)
            continue;
        int64_t size;
        if (!linear_difference(context, inner->end->op == OP_MIN ? inner->end->args[0] : inner->end, inner->start,
                               &size) ||
            size > outer->step)
            continue;
        if (subscript->op == OP_VAR && subscript->var == inner->var) return true;
        if (is_tiled(context, subscript, inner, inner->body)) return true;
    }
    return false;
}

/* The one term of a subscript that changes while the loop runs, or else all of it. */
static Expr *moving_part(Context *context, Expr *subscript, Stmt *loop) {
    Linear sum = linear_of(context, subscript);
    Expr *moving = NULL;
    EACH (term, sum.terms) {
        if (!block_affects(block_of(context, loop), term->atom)) continue;
        if (moving) return subscript;
        moving = term->atom;
    }
    return moving ? moving : subscript;
}

bool sharing_is_disjoint(Context *context, Stmt *loop, const Var *array) {
    const Expr *place = sharing_only_place(context, loop->body, array);
    if (place && place->type.lanes == 1 && tells_apart(context, place, loop)) return true;
    for (int d = 0; place && place->type.lanes == 1 && d < array->rank; d++)
        if (place->args[d]->type.scalar == SCALAR_I64 &&
            is_tiled(context, moving_part(context, place->args[d], loop), loop, loop->body))
            return true;
    AccessList accesses = block_accesses(context, loop->body, array);
    for (int d = 0; d < array->rank; d++) {
        bool are_tiled = accesses.count > 0;
        EACH (access, accesses)
            are_tiled = are_tiled && access->place->type.lanes == 1 &&
                        is_tiled(context, access->place->args[d], loop, loop->body);
        if (are_tiled) return true;
    }
    return false;
}

bool sharing_is_exclusive(Context *context, const Kernel *kernel, const Stmt *stmt, Expr *place) {
    Block loops = sharing_loops_around(context, kernel, stmt);
    for (int i = loops.count - 1; i >= 0 && !block_declares(loops.items[i]->body, place->var); i--) {
        Stmt *loop = loops.items[i];
        bool is_concurrent = loop->is_forall || loop->mode > LOOP_UNROLLED;
        if (is_concurrent && !sharing_is_disjoint(context, loop, place->var)) return false;
    }
    return true;
}

static bool may_bring_nan(Stmt *stmt, void *var) {
    bool assigns = stmt->kind == STMT_ASSIGN ? stmt->target->var == var : stmt->var == var && stmt->value;
    if (!assigns || stmt->update == OP_MIN || stmt->update == OP_MAX) return false;
    return stmt->update != OP_NONE || stmt->value->op != OP_CONST || isnan(stmt->value->value.f);
}

bool sharing_is_never_nan(const Kernel *kernel, const Var *var) {
    return var->kind == VAR_LOCAL && scalar_is_float(var->type.scalar) &&
           !block_visit(kernel->body, may_bring_nan, (Var *)var);
}

Value sharing_identity(const Kernel *kernel, const Var *var, Op op) {
    if ((op == OP_MIN || op == OP_MAX) && sharing_is_never_nan(kernel, var))
        return (Value){.f = op == OP_MIN ? INFINITY : -INFINITY};
    return value_identity(op, var->type.scalar);
}
