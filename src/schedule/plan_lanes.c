/* Tries each loop of a nest in lanes, and keeps the cheapest set. */
#include "schedule/plan.h"

#include "ir/walk.h"
#include "schedule/cost.h"

#include <math.h>

/* A loop that stays scalar, unless one around it is chosen. */
typedef struct {
    const Stmt *loop;
    const char *reason;
} Miss;

typedef LIST(Miss) MissList;

typedef struct {
    Plan *plan;
    Facts *facts;
    MissList *misses;
} Chooser;

/* The loops around this one that it could change places with. */
static Block movable_around(const Plan *plan, Stmt *loop) {
    Block band = plan_band(plan, loop), around = {0};
    for (int i = 0; band.items[i] != loop; i++)
        if (band.items[i]->is_forall && !expr_uses(stmt_trip_count(plan->context, loop), band.items[i]->var))
            block_add(plan->context, &around, band.items[i]);
    return around;
}

/* The runs of the loop that add to the same totals. */
static double runs_per_total(const Chooser *chooser, Stmt *loop) {
    Block band = plan_band(chooser->plan, loop);
    VarList outputs = block_outputs(chooser->plan->context, loop->body);
    bool are_exact = true;
    EACH (output, outputs) {
        if ((*output)->is_array) return 1;
        are_exact &= scalar_is_integer((*output)->type.scalar);
    }
    double runs = 1;
    for (int i = 0; band.items[i] != loop; i++)
        runs = are_exact || band.items[i]->is_forall ? runs * fmax(1, cost_trips(chooser->facts, band.items[i])) : 1;
    return runs;
}

static double in_lanes(const Chooser *chooser, Stmt *loop) {
    Plan *plan = chooser->plan;
    if (loop->kind != STMT_LOOP || loop->mode != LOOP_PLAIN || cost_trips(chooser->facts, loop) < 2) return INFINITY;
    const char *reason = loop_why_not_lanes(plan->context, loop);
    if (reason && loop->is_forall && !block_has_loops(loop->body))
        kernel_remark(plan->context, plan->scheduler->kernel, loop->location, "'%s' is not vectorised, because %s",
                      loop->label, reason);
    if (reason) return INFINITY;
    int lanes = loop_natural_lanes(plan->scheduler, loop);
    while (lanes > 2 && lanes >= 2 * cost_trips(chooser->facts, loop)) lanes /= 2;
    return cost_in_lanes(chooser->facts, plan->machine, loop, movable_around(plan, loop), lanes,
                         runs_per_total(chooser, loop));
}

static double choose_in_block(const Chooser *chooser, Block block, Block *chosen);

static double choose_in_loop(const Chooser *chooser, Stmt *loop, Block *chosen) {
    Plan *plan = chooser->plan;
    Block inner = {0};
    double overhead = plan_is_tiny(plan->context, loop) ? 0 : 0.5;
    double scalar = cost_trips(chooser->facts, loop) *
                    (overhead + cost_of_statements(loop->body) + choose_in_block(chooser, loop->body, &inner));
    double vector = in_lanes(chooser, loop);
    const char *reason = vector < scalar ? loop_why_ordered(plan->scheduler, loop) : NULL;
    if (vector < scalar && !reason) {
        block_add(plan->context, chosen, loop);
        return vector;
    }
    if (!inner.count && (reason || (loop->is_forall && vector < INFINITY)) && !plan_is_tiny(plan->context, loop))
        PUSH(plan->context->arena, *chooser->misses,
             {loop, reason ? reason : "moving data in and out of lanes would cost more than it saves"});
    block_add_all(plan->context, chosen, inner);
    return scalar;
}

static double choose_in_block(const Chooser *chooser, Block block, Block *chosen) {
    double cycles = 0;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE)
            cycles += choose_in_loop(chooser, stmt, chosen);
        else
            cycles += choose_in_block(chooser, stmt->body, chosen) + choose_in_block(chooser, stmt->otherwise, chosen);
    }
    return cycles;
}

Block plan_choose_lanes(Plan *plan) {
    Block chosen = {0};
    MissList misses = {0};
    if (plan->machine->vector_bytes) choose_in_loop(&(Chooser){plan, plan_facts(plan), &misses}, plan->root, &chosen);
    EACH (miss, misses) {
        bool is_covered = false;
        EACH (loop, chosen) is_covered |= block_declares((*loop)->body, miss->loop->var);
        if (!is_covered)
            kernel_remark(plan->context, plan->scheduler->kernel, miss->loop->location,
                          "'%s' is not vectorised, because %s", miss->loop->label, miss->reason);
    }
    return chosen;
}
