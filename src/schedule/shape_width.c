/* How many registers a loop in lanes keeps in flight: enough to hide latency, and no more than there are. */
#include "schedule/shape.h"

#include "ir/walk.h"
#include "schedule/cost.h"

#include <stdlib.h>

static bool weigh(Stmt *stmt, void *data) {
    Work *work = data;
    if (stmt->kind != STMT_LOOP && stmt->kind != STMT_WHILE) return false;
    VarList outputs = block_outputs(work->context, stmt->body);
    EACH (output, outputs) work->has_chain |= block_reads(stmt->body, *output);
    if (outputs.count > work->carried) work->carried = outputs.count;
    work->is_rolled |= stmt->kind == STMT_WHILE || !plan_is_tiny(work->context, stmt);
    work->cycles += cost_of_statements(stmt->body);
    work->has_short_sum |= stmt->kind == STMT_LOOP && !plan_is_tiny(work->context, stmt) &&
                           !block_has_loops(stmt->body) && outputs.count == 1 && !outputs.items[0]->is_array &&
                           cost_of_statements(stmt->body) <= FEW_CYCLES;
    return false;
}

Work shape_work(const Shape *shape) {
    Work work = {.context = shape->context, .cycles = cost_of_statements(shape->lanes->body)};
    block_visit(shape->lanes->body, weigh, &work);
    return work;
}

static bool has_records(const Shape *shape, ExprList accesses) {
    EACH (access, accesses) {
        Expr *stride = cost_stride(shape->context, *access, shape->lanes);
        int64_t elements;
        if (stride && expr_is_integer(stride, &elements) && llabs(elements) > 1) return true;
    }
    return false;
}

static bool declares_array(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_DECLARE && stmt->var->is_array;
}

static bool is_conversion(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_CONVERT;
}

int shape_interleaving(const Shape *shape) {
    int registers = shape->plan->machine->vector_registers;
    Widths widths = cost_widths(shape->context, shape->lanes);
    Work work = shape_work(shape);
    int count = work.cycles <= FEW_CYCLES ? 4 : work.cycles <= 40 * FEW_CYCLES ? 2 : 1;
    if (count == 2 && !work.carried && cost_has_math(shape->lanes->body)) count = 4;
    if (work.carried && work.cycles <= 4 * FEW_CYCLES && (work.has_chain || !work.is_rolled)) count = 4;
    if (work.is_rolled && work.carried == 1 && work.cycles <= FEW_CYCLES) count = 8;
    bool is_short_math = work.cycles <= 4 * FEW_CYCLES && cost_has_math(shape->lanes->body);
    if (work.is_rolled && !work.has_chain && work.cycles > FEW_CYCLES)
        count = work.carried == 1 ? 4 : is_short_math ? 2 : registers / 16;
    if (work.has_short_sum && count < 4) count = 4;
    if (shape->reduces) work.carried += block_outputs(shape->context, shape->lanes->body).count;
    while (count > 1 && count * work.carried > registers * 3 / 4) count /= 2;
    if (cost_has_gather(shape->context, shape->lanes)) count = 1;
    bool is_bulky = !work.is_rolled || (!work.has_short_sum && block_visit(shape->lanes->body, declares_array, NULL));
    if (is_bulky && (has_records(shape, shape->loads) || has_records(shape, shape->places))) count = 1;
    bool widens = widths.narrowest < 4 && block_visit_exprs(shape->lanes->body, is_conversion, NULL);
    count = count * widths.narrowest / (widens ? 4 : widths.widest_stored);
    return count < 1 ? 1 : count;
}

int shape_mark_lanes(const Shape *shape, int registers) {
    int lanes = shape->natural * registers;
    double trips = cost_trips(plan_facts(shape->plan), shape->lanes);
    /* A few flags beside much work on floats are no reason to keep that many floats in flight. */
    Widths widths = cost_widths(shape->context, shape->lanes);
    if (widths.widest_stored >= 4 * widths.narrowest && shape_work(shape).carried > 3) lanes /= 4;
    while (lanes > MAX_LANES || (lanes > 2 && lanes >= 2 * trips) || (lanes > shape->natural && lanes > trips))
        lanes /= 2;
    lanes = plan_size(shape->plan, shape->lanes, "lanes", lanes, 2, MAX_LANES);
    plan_mark(shape->plan, shape->lanes, LOOP_VECTOR, lanes);
    return lanes;
}

/* Whether a statement of an innermost loop needs a register besides those of its operands and its total. */
static bool needs_temporary(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind != STMT_LOOP || block_has_loops(stmt->body)) return false;
    EACH (item, stmt->body) {
        const Stmt *step = *item;
        bool is_fused = step->kind == STMT_ASSIGN && (step->update == OP_ADD || step->update == OP_SUB) &&
                        step->value->op == OP_MUL && scalar_is_float(step->value->type.scalar);
        if (!is_fused) return true;
    }
    return false;
}

int shape_mark_register_tile(const Shape *shape, Stmt *rows) {
    const Machine *machine = shape->plan->machine;
    Widths widths = cost_widths(shape->context, shape->lanes);
    int carried = shape_work(shape).carried ? shape_work(shape).carried : 1,
        spread = widths.widest_stored / widths.narrowest;
    int columns = machine->vector_registers / 8 / (carried > 2 ? 2 : 1) / spread;
    int lanes = shape_mark_lanes(shape, columns < 1 ? 1 : columns);
    columns = (lanes * widths.widest_stored - 1) / machine->vector_bytes + 1;
    int spare = machine->has_fma && !block_visit(shape->lanes->body, needs_temporary, NULL) ? 1 : 3;
    int count = (machine->vector_registers - spare - columns * carried) / (columns * carried);
    const int64_t choices[] = {2, 3, 4, 5, 6, 8, 12};
    const char *name = arena_printf(shape->context->arena, "%s_jam", rows->label);
    count = (int)kernel_knob(shape->context, shape->plan->scheduler->kernel, name,
                             count < 1   ? 1
                             : count > 8 ? 8
                                         : count,
                             choices, COUNT_OF(choices));
    if (count > 1) plan_mark(shape->plan, rows, LOOP_UNROLLED, count);
    return lanes;
}
