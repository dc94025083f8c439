/* Decides what the host runs and what the device does.
 *
 * A forall is a launch, and control flow around one stays on the host. So does arithmetic on by-value parameters.
 * Whatever else touches an array, or a scalar that came from one, is run by one thread of the device, neighbouring
 * statements in one launch. A scalar that outlives its launch is a cell of device memory; if the host needs its
 * value, it waits. */
#include "gpu/launch.h"
#include "gpu/passes.h"

typedef struct {
    Context *context;
    Kernel *kernel;
    PlanList plans;
    TimeTilingList tilings;
    GpuProgram *program;
    VarList on_device; /* scalars */
    VarList shaping;   /* lets that give arrays their sizes, so the host must know them */
} Partition;

/* One block of host code in the making. */
typedef struct {
    Partition *partition;
    Block out;
    Block serial; /* statements for the device that have not been launched yet */
    Block rest;   /* the statement in hand and those after it */
} Stretch;

static bool note_shaping_var(Expr *expr, void *data) {
    Partition *partition = data;
    if (expr->op == OP_VAR && expr->var->kind == VAR_LET) vars_add(partition->context, &partition->shaping, expr->var);
    return false;
}

static bool note_shaping(Stmt *stmt, void *partition) {
    if (stmt->kind == STMT_DECLARE && stmt->var->is_array) stmt_visit_own_exprs(stmt, note_shaping_var, partition);
    return false;
}

static bool is_small_array(Context *context, const Var *array) {
    int64_t bytes = array_constant_bytes(context, array);
    for (int d = 0; d < array->rank; d++)
        if (array->dimensions[d].lower->op != OP_CONST) return false;
    return bytes >= 0 && bytes <= GPU_PRIVATE_BYTES;
}

static bool needs_host(Stmt *stmt, void *data) {
    const Partition *partition = data;
    if (stmt->kind == STMT_EFFECT) return stmt->value->op == OP_SWAP || stmt->value->op == OP_TIME_PASS;
    if (stmt->kind != STMT_DECLARE) return plan_find(partition->plans, stmt);
    return stmt->var->is_array ? !is_small_array(partition->context, stmt->var)
                               : vars_contain(&partition->shaping, stmt->var);
}

static bool is_for_host(const Partition *partition, Stmt *stmt) {
    return nest_escapes(stmt) || stmt_visit(stmt, needs_host, (Partition *)partition);
}

static bool is_device_data(Expr *expr, void *data) {
    const Partition *partition = data;
    if (expr->op == OP_CALL) return true; /* the user provides it for the device only */
    return expr->var && (expr->var->is_array || vars_contain(&partition->on_device, expr->var));
}

static bool declares_device_data(Stmt *stmt, void *data) {
    const Partition *partition = data;
    return stmt->kind == STMT_DECLARE && (stmt->var->is_array || vars_contain(&partition->on_device, stmt->var));
}

static bool is_serial(Partition *partition, Stmt *stmt) {
    if (is_for_host(partition, stmt)) return false;
    return stmt_visit(stmt, declares_device_data, partition) ||
           block_visit_exprs(block_of(partition->context, stmt), is_device_data, partition);
}

static void find_device_scalars(Partition *partition, Block block) {
    Context *context = partition->context;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (!plan_find(partition->plans, stmt) && !is_serial(partition, stmt)) {
            find_device_scalars(partition, stmt->body);
            find_device_scalars(partition, stmt->otherwise);
            continue;
        }
        VarList outputs = block_outputs(context, block_of(context, stmt));
        EACH (var, outputs) vars_add(context, &partition->on_device, *var);
        if (stmt->kind == STMT_DECLARE) vars_add(context, &partition->on_device, stmt->var);
    }
}

static Expr *load_cell(Context *context, Expr *expr, void *cell) {
    return expr->op == OP_VAR && expr->var == cell ? expr_load(context, cell, NULL, NULL) : expr;
}

/* Turns a declaration of the pending statements into one of device memory. */
static void move_to_memory(Stretch *stretch, Stmt *stmt) {
    Context *context = stretch->partition->context;
    Var *var = stmt->var;
    if (!var->is_array) {
        var_shape(context, var, 0, NULL, NULL);
        block_rewrite_exprs(context, stretch->serial, load_cell, var);
        block_rewrite_exprs(context, stretch->rest, load_cell, var);
    }
    if (var == stretch->partition->program->result) {
        var->kind = VAR_OUT;
        return;
    }
    var->kind = VAR_LOCAL;
    var->space = SPACE_WORK;
    block_add(context, &stretch->out, stmt_declare(context, var, NULL));
}

static void launch_serial(Stretch *stretch) {
    Partition *partition = stretch->partition;
    Context *context = partition->context;
    Plan plan = {.root = stmt_new(context, STMT_IF, NOWHERE), .lanes = 1};
    plan.root->value = expr_bool(context, true);
    EACH (item, stretch->serial) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_DECLARE &&
            (stmt->var == partition->program->result || block_uses(stretch->rest, stmt->var))) {
            move_to_memory(stretch, stmt);
            if (!stmt->value) continue;
            *stmt = (Stmt){STMT_ASSIGN, stmt->location, .target = expr_load(context, stmt->var, NULL, NULL),
                           .value = stmt->value};
        }
        if (!plan.root->location.source) plan.location = plan.root->location = stmt->location;
        block_add(context, &plan.root->body, stmt);
    }
    stretch->serial = (Block){0};
    if (plan.root->body.count) launch_lower(context, partition->kernel, &plan, partition->program, &stretch->out);
}

static bool is_element(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_CALL || (expr->op == OP_LOAD && (expr->count || expr->var->kind == VAR_TABLE));
}

static Expr *fetch_cell(Context *context, Expr *expr, void *data) {
    Stretch *stretch = data;
    return expr->op == OP_LOAD ? block_let(context, &stretch->out, gpu_name(context, expr->var, "now"), expr) : expr;
}

/* Makes `*value`, which belongs to the statement in hand, something that the host can work out. */
static void bring_to_host(Stretch *stretch, Expr **value) {
    Partition *partition = stretch->partition;
    Context *context = partition->context;
    if (!expr_visit(*value, is_device_data, partition)) return;
    if (expr_visit(*value, is_element, NULL)) *value = block_let(context, &stretch->serial, "wanted", *value);
    launch_serial(stretch);
    *value = expr_rewrite(context, *value, fetch_cell, stretch);
    kernel_remark(context, partition->kernel, stretch->rest.items[0]->location,
                  "the launcher waits here for a value that depends on array data");
}

static Block lower_block(Partition *partition, Block block);

/* A `while` on device data asks for it at the top of each round. */
static void lower_control(Stretch *stretch, Stmt *stmt) {
    Partition *partition = stretch->partition;
    Context *context = partition->context;
    if (stmt->kind == STMT_WHILE && expr_visit(stmt->value, is_device_data, partition)) gpu_test_inside(context, stmt);
    bring_to_host(stretch, &stmt->value);
    bring_to_host(stretch, &stmt->start);
    bring_to_host(stretch, &stmt->end);
    launch_serial(stretch);
    stmt->body = lower_block(partition, stmt->body);
    stmt->otherwise = lower_block(partition, stmt->otherwise);
    block_add(context, &stretch->out, stmt);
}

static void lower_time_pass(Stretch *stretch, Stmt *stmt) {
    Partition *partition = stretch->partition;
    launch_serial(stretch);
    Expr *pass = expr_copy(partition->context, stmt->value);
    for (int k = 1; k < pass->count; k++) {
        bool is_array = pass->args[k]->op == OP_VAR && pass->args[k]->var->is_array;
        if (!is_array) bring_to_host(stretch, &pass->args[k]);
    }
    time_pass_lower(partition->context, partition->kernel, partition->tilings.items[pass->args[0]->value.i], pass,
                    partition->program, &stretch->out);
}

static void lower_stmt(Stretch *stretch, Stmt *stmt) {
    Partition *partition = stretch->partition;
    Context *context = partition->context;
    const Plan *plan = plan_find(partition->plans, stmt);
    if (plan) {
        EACH (grid, plan->grid) {
            bring_to_host(stretch, &grid->loop->start);
            bring_to_host(stretch, &grid->loop->end);
        }
        launch_serial(stretch);
        launch_lower(context, partition->kernel, plan, partition->program, &stretch->out);
    } else if (is_serial(partition, stmt)) {
        block_add(context, &stretch->serial, stmt);
    } else if (stmt->kind == STMT_DECLARE) {
        bring_to_host(stretch, &stmt->value);
        if (stmt->var->is_array) stmt->var->space = SPACE_WORK;
        block_add(context, &stretch->out, stmt);
    } else if (stmt->kind == STMT_EFFECT && stmt->value->op == OP_TIME_PASS) {
        lower_time_pass(stretch, stmt);
    } else if (stmt->kind == STMT_EFFECT) {
        launch_serial(stretch);
        block_add(context, &stretch->out, stmt);
    } else {
        lower_control(stretch, stmt);
    }
}

static Block lower_block(Partition *partition, Block block) {
    Stretch stretch = {.partition = partition};
    for (int i = 0; i < block.count; i++) {
        stretch.rest = block_from(block, i);
        lower_stmt(&stretch, block.items[i]);
    }
    stretch.rest = (Block){0};
    launch_serial(&stretch);
    return stretch.out;
}

/* A variable that the device works on, and that is the result, lives in the caller's memory from the start. */
static void place_result(Partition *partition) {
    Context *context = partition->context;
    Kernel *kernel = partition->kernel;
    Var *result = kernel->result->op == OP_VAR ? kernel->result->var : NULL;
    if (!result || result->kind != VAR_LOCAL || !vars_contain(&partition->on_device, result)) {
        result = var_new(context, VAR_OUT, "result", kernel->result->type);
        var_shape(context, result, 0, NULL, NULL);
        block_add(context, &kernel->body, stmt_assign(context, expr_load(context, result, NULL, NULL), kernel->result));
    }
    partition->program->result = result;
}

GpuProgram *gpu_partition(Context *context, Kernel *kernel, PlanList plans, TimeTilingList tilings) {
    Partition partition = {context, kernel, plans, tilings, .program = NEW(context->arena, GpuProgram)};
    block_visit(kernel->body, note_shaping, &partition);
    for (int known = -1; known < partition.on_device.count;) {
        known = partition.on_device.count;
        find_device_scalars(&partition, kernel->body);
    }
    if (kernel->result) place_result(&partition);
    partition.program->host = lower_block(&partition, kernel->body);
    gpu_remove_unused(context, &partition.program->host);
    return partition.program;
}
