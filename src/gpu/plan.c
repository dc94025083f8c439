#include "gpu/plan.h"

Plan *plan_find(PlanList plans, const Stmt *root) {
    EACH (plan, plans)
        if ((*plan)->root == root) return *plan;
    return NULL;
}

Block plan_body(const Plan *plan) {
    return plan->grid.count ? LAST(plan->grid).loop->body : plan->root->body;
}

int plan_threads(const Plan *plan) {
    int threads = 1;
    EACH (axis, plan->axes) threads *= axis->threads;
    return threads;
}

int plan_items(const Plan *plan) {
    int items = 1;
    EACH (grid, plan->grid) items *= grid->run * grid->times;
    return items;
}

const Axis *plan_axis(const Plan *plan, const Stmt *loop) {
    EACH (axis, plan->axes)
        EACH (member, axis->loops)
            if (*member == loop) return axis;
    return NULL;
}

const TeamNest *plan_nest(const Plan *plan, const Stmt *loop) {
    EACH (nest, plan->nests)
        if (nest->loops.items[0] == loop) return nest;
    return NULL;
}

static bool begins_nest(Stmt *stmt, void *plan) {
    return plan_nest(plan, stmt);
}

bool plan_has_nest_in(const Plan *plan, Stmt *stmt) {
    return plan->nests.count && stmt_visit(stmt, begins_nest, (Plan *)plan);
}

VarList plan_varying(Context *context, const Plan *plan) {
    VarList varying = nest_changing(context, plan_body(plan));
    EACH (grid, plan->grid)
        if (plan_axis(plan, grid->loop) || grid->run * grid->times > 1) vars_add(context, &varying, grid->loop->var);
    return varying;
}

/* A statement that one lane cannot run alone, and all lanes cannot run without taking turns at memory. */
static bool mixes_effects(Context *context, const Plan *plan, Stmt *stmt) {
    VarList outputs = block_outputs(context, block_of(context, stmt));
    bool writes_local = nest_escapes(stmt), writes_memory = false;
    VarList shared = plan_team_variables(context, plan);
    EACH (var, outputs) {
        bool is_local = block_declares(plan_body(plan), *var) && !vars_contain(&shared, *var);
        writes_local |= is_local;
        writes_memory |= !is_local;
    }
    EACH (var, shared) writes_memory |= block_declares(block_of(context, stmt), *var);
    return writes_local && writes_memory;
}

static const Stmt *find_divergence(Context *context, const Plan *plan, Block block, const VarList *varying) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (plan_nest(plan, stmt) || (!stmt->body.count && !stmt->otherwise.count)) continue;
        bool is_collective = plan->staged_loop ? nest_contains(block_of(context, stmt), plan->staged_loop)
                                               : plan->nests.count && (plan_has_nest_in(plan, stmt) ||
                                                                       mixes_effects(context, plan, stmt));
        if (!is_collective) continue;
        if (!nest_is_uniform(stmt, varying)) return stmt;
        const Stmt *inner = find_divergence(context, plan, stmt->body, varying);
        if (!inner) inner = find_divergence(context, plan, stmt->otherwise, varying);
        if (inner) return inner;
    }
    return NULL;
}

const Stmt *plan_find_divergence(Context *context, const Plan *plan) {
    VarList varying = plan_varying(context, plan);
    return find_divergence(context, plan, plan_body(plan), &varying);
}

Op plan_reduction(Context *context, Block block, const Var *var) {
    Op common = OP_NONE;
    AccessList accesses = block_accesses(context, block, var);
    EACH (access, accesses) {
        Op op = access->stmt->update == OP_SUB ? OP_ADD : access->stmt->update;
        if (!access->is_write || op == OP_NONE || (common != OP_NONE && op != common)) return OP_NONE;
        common = op;
    }
    return common;
}

/* Whether the lanes can each add up a part of their own, which leaves the variable itself to the whole team. */
static bool is_reduced_in_parts(Context *context, Block nest, const Var *var) {
    AccessList accesses = block_accesses(context, nest, var);
    EACH (access, accesses)
        if (block_affects(nest, var_offset(context, var, access->place->args))) return false;
    return plan_reduction(context, nest, var) != OP_NONE;
}

VarList plan_team_variables(Context *context, const Plan *plan) {
    VarList shared = {0};
    Block body = plan_body(plan);
    VarList changing = nest_changing(context, plan->nests.count ? body : (Block){0});
    EACH (var, changing) {
        int64_t bytes = array_constant_bytes(context, *var);
        bool is_shared = bytes < 0 || bytes > GPU_PRIVATE_BYTES, is_own = block_declares(body, *var);
        EACH (nest, plan->nests) {
            Block loops = block_of(context, nest->loops.items[0]);
            is_own &= !block_declares(loops, *var);
            is_shared |= block_writes(loops, *var) && !is_reduced_in_parts(context, loops, *var);
        }
        if (is_own && is_shared) PUSH(context->arena, shared, *var);
    }
    return shared;
}
