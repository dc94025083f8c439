/*     do lane = 0, 7                       do lane = 0, 7
 *       v(lane) = x(i + lane)                v = x(i + lane)
 *     end do                                 y(i + lane) = v * v
 *     do lane = 0, 7                       end do
 *       y(i + lane) = v(lane) * v(lane)
 *     end do */
#include "emit/fortran/lanes.h"

#include "ir/linear.h"
#include "ir/walk.h"

#include <stdlib.h>

/* Keeps the cost of comparing accesses in pairs linear in the size of a kernel. */
enum { MOST_STATEMENTS = 48 };

typedef struct {
    Context *context;
    Var *lane;
    Map homes; /* the one loop that uses each vector, or the Fusion itself if it has no such home */
    Stmt *loop;
} Fusion;

/* Whether no lane of one access touches what a different lane of the other does. */
static bool never_cross(Context *context, Expr *a, Expr *b, const Stmt *loop) {
    int64_t count = loop->end->value.i;
    for (int d = 0; d < a->count; d++) {
        int64_t distance, step;
        Expr *slope = linear_slope(context, a->args[d], loop->var);
        if (!slope || !expr_is_integer(slope, &step) || !linear_difference(context, a->args[d], b->args[d], &distance))
            continue;
        if (step == 0 ? distance != 0 : distance == 0 || distance % step != 0 || llabs(distance / step) >= count)
            return true;
    }
    return false;
}

static bool never_interfere(Context *context, AccessList first, AccessList second, const Stmt *loop) {
    EACH (a, first)
        EACH (b, second)
            if (a->place->var == b->place->var && (a->is_write || b->is_write) &&
                !never_cross(context, a->place, b->place, loop))
                return false;
    return true;
}

bool fortran_lanes_are_apart(Context *context, const Stmt *loop) {
    AccessList accesses = block_accesses(context, loop->body, NULL);
    return never_interfere(context, accesses, accesses, loop);
}

static bool is_lane_loop(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && stmt->mode == LOOP_VECTOR && stmt->is_forall;
}

/* A sum that is carried from one pass of an outer loop to the next stays in registers only in a small lane loop. */
static bool starts_own_sum(Context *context, const Stmt *first, const Stmt *second) {
    const Stmt *stmt = second->body.items[0];
    if (stmt->kind != STMT_ASSIGN || stmt->update == OP_NONE || stmt->target->count != 1 ||
        stmt->target->var->kind != VAR_LOCAL)
        return false;
    VarList outputs = block_outputs(context, first->body);
    EACH (output, outputs)
        if (block_uses(second->body, *output)) return false;
    return true;
}

static bool may_fuse(Context *context, const Stmt *first, const Stmt *second) {
    if (!is_lane_loop(second) || !expr_equal(first->end, second->end) || first->body.count >= MOST_STATEMENTS)
        return false;
    if (starts_own_sum(context, first, second)) return false;
    VarList outputs = block_outputs(context, first->body);
    EACH (output, outputs)
        if (!(*output)->is_array && block_uses(second->body, *output)) return false;
    return never_interfere(context, block_accesses(context, first->body, NULL),
                           block_accesses(context, second->body, NULL), first);
}

static bool may_precede(const Stmt *stmt, const Stmt *loop) {
    return stmt->kind == STMT_DECLARE && stmt->var->space == SPACE_PRIVATE &&
           !(stmt->value && block_affects(loop->body, stmt->value));
}

static Block fuse_block(Context *context, Block block) {
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item, *loop = out.count && is_lane_loop(LAST(out)) ? LAST(out) : NULL;
        stmt->body = fuse_block(context, stmt->body);
        stmt->otherwise = fuse_block(context, stmt->otherwise);
        if (loop && !stmt->comment && may_fuse(context, loop, stmt)) {
            block_add_all(context, &loop->body, stmt->body);
        } else if (loop && !stmt->comment && may_precede(stmt, loop)) {
            LAST(out) = stmt;
            block_add(context, &out, loop);
        } else {
            block_add(context, &out, stmt);
        }
    }
    return out;
}

static bool note_home(Expr *expr, void *data) {
    Fusion *fusion = data;
    if (expr->op != OP_LOAD || expr->count != 1) return false;
    const void *home = map_get(&fusion->homes, expr->var);
    bool is_own_lane = expr->args[0]->op == OP_VAR && expr->args[0]->var == fusion->lane;
    bool stays = is_own_lane && (!home || home == fusion->loop);
    map_put(fusion->context->arena, &fusion->homes, expr->var, stays ? (void *)fusion->loop : fusion);
    return false;
}

static bool note_homes(Stmt *stmt, void *data) {
    Fusion *fusion = data;
    if (stmt->kind == STMT_LOOP) fusion->loop = stmt;
    return stmt_visit_own_exprs(stmt, note_home, data);
}

static Expr *drop_subscript(Context *context, Expr *expr, void *data) {
    (void)data;
    return expr->op == OP_LOAD && !expr->var->is_array ? expr_var(context, expr->var) : expr;
}

Block fortran_fuse_lane_loops(Context *context, Block block, Var *lane, VarList vectors) {
    Fusion fusion = {.context = context, .lane = lane};
    block = fuse_block(context, block);
    block_visit(block, note_homes, &fusion);
    EACH (vector, vectors)
        if (map_get(&fusion.homes, *vector) != &fusion) (*vector)->is_array = false;
    block_rewrite_exprs(context, block, drop_subscript, NULL);
    EACH (vector, vectors)
        if (!(*vector)->is_array) (*vector)->rank = 0;
    return block;
}
