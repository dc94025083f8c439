#include "analysis/sharing.h"

#include "ir/linear.h"
#include "ir/walk.h"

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

/* The loop that runs over one tile of `loops[at]`, or NULL. */
static Stmt *tile_of(Context *context, Block loops, int at) {
    const Stmt *outer = loops.items[at];
    for (int i = at + 1; i < loops.count; i++) {
        Stmt *inner = loops.items[i];
        Expr *end = inner->end->op == OP_MIN ? inner->end->args[0] : inner->end;
        int64_t size;
        if (inner->start->op == OP_VAR && inner->start->var == outer->var && inner->step > 0 &&
            linear_difference(context, end, inner->start, &size) && size <= outer->step)
            return inner;
    }
    return NULL;
}

bool sharing_is_exclusive(Context *context, const Kernel *kernel, const Stmt *stmt, Expr *place) {
    Block loops = sharing_loops_around(context, kernel, stmt);
    for (int i = loops.count - 1; i >= 0 && !block_declares(loops.items[i]->body, place->var); i--) {
        Stmt *loop = loops.items[i];
        if (!loop->is_forall && loop->mode <= LOOP_UNROLLED && !loop->is_jammed) continue;
        if (!sharing_only_place(context, loop->body, place->var)) return false;
        if (tells_apart(context, place, loop)) continue;
        Stmt *tile = tile_of(context, loops, i);
        bool is_tiled = false;
        for (int d = 0; tile && d < place->count; d++)
            is_tiled |= place->args[d]->op == OP_VAR && place->args[d]->var == tile->var;
        if (!is_tiled) return false;
    }
    return true;
}
