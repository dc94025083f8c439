/* Where rounding decides a branch, both ways are right. The interpreter takes one, and then marks as undetermined all
 * that either could have assigned. A subscript that the region does not change narrows that to one row or element. */
#include "ir/walk.h"
#include "reference/interpreter.h"

#include <math.h>

typedef struct {
    Interpreter *interpreter;
    Block region;
    const Stmt *assignment;
    int64_t first[MAX_RANK], end[MAX_RANK];
} Doubt;

static void mark(Doubt *doubt, int64_t offset) {
    Interpreter *interpreter = doubt->interpreter;
    const Expr *target = doubt->assignment->target;
    Cell *cell = cells_at(cells_slot(interpreter, target->var), target->type.scalar, offset);
    interpreter_spend(interpreter, 1);
    cell->number.error = cell->reduction.carried = INFINITY;
    if (doubt->assignment->is_next && interpreter->forall_depth)
        PUSH(interpreter->arena, interpreter->landings, (Landing){target, offset, .is_doubt = true});
}

static void mark_box(Doubt *doubt, const Slot *slot, int k, int64_t offset) {
    if (k == doubt->assignment->target->count) {
        mark(doubt, offset);
        return;
    }
    for (int64_t at = doubt->first[k]; at < doubt->end[k]; at++)
        mark_box(doubt, slot, k + 1, offset + at * slot->stride[k]);
}

static void narrow(Doubt *doubt, const Slot *slot, int k, int lane) {
    Interpreter *interpreter = doubt->interpreter;
    Expr *subscript = doubt->assignment->target->args[k];
    doubt->first[k] = 0;
    doubt->end[k] = slot->extent[k];
    if (expr_may_fault(subscript) || block_affects(doubt->region, subscript)) return;
    interpreter->speculation_depth++;
    Number number = interpret_expr(interpreter, subscript, lane);
    interpreter->speculation_depth--;
    uint64_t position = number.value.u - (uint64_t)slot->lower[k];
    if (number.error != 0) return;
    bool is_inside = position < (uint64_t)slot->extent[k];
    doubt->first[k] = is_inside ? (int64_t)position : 0;
    doubt->end[k] = doubt->first[k] + is_inside;
}

static bool mark_assignment(Stmt *stmt, void *data) {
    Doubt *doubt = data;
    if (stmt->kind != STMT_ASSIGN || block_declares(doubt->region, stmt->target->var)) return false;
    const Slot *slot = cells_slot(doubt->interpreter, stmt->target->var);
    doubt->assignment = stmt;
    for (int lane = 0; lane < stmt->target->type.lanes; lane++) {
        for (int k = 0; k < stmt->target->count; k++) narrow(doubt, slot, k, lane);
        mark_box(doubt, slot, 0, stmt->target->op == OP_VAR ? lane : 0);
    }
    return false;
}

void doubt_region(Interpreter *interpreter, Block region) {
    block_visit(region, mark_assignment, &(Doubt){.interpreter = interpreter, .region = region});
}

void doubt_assignment(Interpreter *interpreter, const Stmt *stmt) {
    Stmt *assignment = (Stmt *)stmt;
    doubt_region(interpreter, (Block){.items = &assignment, .count = 1});
}
