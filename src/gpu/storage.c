/* Finds a home for the variables that an iteration declares. What a team shares goes to shared memory if it fits.
 * What is too large for that, or for a thread to keep, becomes a slice of a work buffer with one for each team or
 * thread in flight. */
#include "gpu/launch.h"

static void keep_first_value(Context *context, Stmt *stmt, Block *out, void *var) {
    if (stmt->kind != STMT_DECLARE || stmt->var != var)
        block_add(context, out, stmt);
    else if (stmt->value)
        block_add(context, out, stmt_assign(context, expr_var(context, stmt->var), stmt->value));
}

/* Gives `var` a copy for each of `count` owners, of which this thread is or belongs to `owner`. */
static Var *move(Launch *launch, Var *var, Expr *count, Expr *owner, bool is_fastest) {
    Context *context = launch->context;
    int added = !expr_is_number(count, 1) || !var->rank;
    Var *copies = array_of_copies(context, var, (ExprList){&count, added, added}, is_fastest);
    block_expand(context, &launch->body, keep_first_value, var);
    array_redirect(context, launch->body, var, copies, (ExprList){&owner, added, added}, is_fastest);
    return copies;
}

static void move_to_work_buffer(Launch *launch, Var *var, bool is_for_team) {
    Context *context = launch->context;
    const Plan *plan = launch->plan;
    Expr *per_block = is_for_team ? launch->teams : expr_index(context, launch->function->threads);
    Expr *bytes =
        expr_mul(context, expr_times(context, per_block, type_bytes(var->type)), var_element_count(context, var));
    launch->work_bytes = launch->work_bytes ? expr_add(context, launch->work_bytes, bytes) : bytes;
    Expr *count = expr_mul(context, expr_var(context, launch->blocks), per_block);
    bool is_one_each =
        plan->axes.count == 1 && plan->axes.items[0].loops.count == plan->grid.count && plan_items(plan) == 1;
    if (is_one_each && (is_for_team || !plan->nests.count))
        count = expr_binary(context, OP_MIN, count, launch->iterations);
    count = block_let(context, &launch->allocations, gpu_name(context, var, "owners"), count);
    Expr *first = expr_mul(context, expr_new(context, OP_BLOCK_ID, TYPE_INDEX, 0, NULL), per_block);
    Expr *owner = launch_let(launch, &launch->prologue, gpu_name(context, var, "owner"),
                             expr_add(context, first, is_for_team ? launch->team : launch->thread));
    Var *buffer = move(launch, var, count, owner, !is_for_team);
    buffer->space = SPACE_WORK;
    block_add(context, &launch->allocations, stmt_declare(context, buffer, NULL));
    kernel_remark(context, launch->kernel, var->location, "'%s' is a slice of a work buffer, one for each %s in flight",
                  var->name, is_for_team ? "team" : "thread");
}

static void place_for_team(Launch *launch, Var *var) {
    int64_t bytes = array_constant_bytes(launch->context, var), teams;
    launch->is_tile_reusing = true;
    if (bytes > 0 && expr_is_integer(launch->teams, &teams) &&
        launch->function->shared_bytes + bytes * teams <= GPU_PORTABLE_BYTES * 7 / 8) {
        launch_share(launch, move(launch, var, launch->teams, launch->team, false));
        kernel_remark(launch->context, launch->kernel, var->location, "'%s' is in shared memory", var->name);
    } else {
        move_to_work_buffer(launch, var, true);
    }
}

void launch_place_arrays(Launch *launch, VarList team_variables) {
    Context *context = launch->context;
    VarList changing = nest_changing(context, launch->body);
    EACH (var, changing) {
        int64_t bytes = array_constant_bytes(context, *var);
        bool is_shared = vars_contain(&team_variables, *var);
        if (!is_shared && ((bytes >= 0 && bytes <= GPU_PRIVATE_BYTES) || !block_declares(launch->body, *var))) continue;
        if (plan_items(launch->plan) > 1)
            report_error(context, launch->plan->location,
                         "a thread cannot have several iterations, because each needs memory for '%s'", (*var)->name);
        else if (is_shared)
            place_for_team(launch, *var);
        else
            move_to_work_buffer(launch, *var, false);
    }
}
