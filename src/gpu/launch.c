/* Runs the steps of launch.h and puts the function and its launch together. */
#include "gpu/launch.h"

#include "gpu/shape.h"

/* What the blocks in flight may take for their local arrays, unless one block alone needs more. */
static const int64_t work_budget = INT64_C(1) << 28;

Expr *launch_let(Launch *launch, Block *block, const char *name, Expr *value) {
    if (value->op == OP_CONST || value->op == OP_VAR) return value;
    Expr *let = block_let(launch->context, block, name, value);
    PUSH(launch->context->arena, launch->bounded, let->var);
    return let;
}

void launch_share(Launch *launch, Var *array) {
    array->space = SPACE_SHARED;
    int64_t bytes = array_constant_bytes(launch->context, array);
    launch->function->shared_bytes += (int)(bytes + GPU_WIDEST_ACCESS - 1) / GPU_WIDEST_ACCESS * GPU_WIDEST_ACCESS;
    Block prologue = block_of(launch->context, stmt_declare(launch->context, array, NULL));
    block_add_all(launch->context, &prologue, launch->prologue);
    launch->prologue = prologue;
}

Stmt *launch_thread_loop(Launch *launch, const char *name, Expr *count) {
    Stmt *loop = stmt_loop(launch->context, name, launch->thread, count);
    loop->step = launch->function->threads;
    return loop;
}

typedef struct {
    Context *context;
    Map used;
    bool has_removed;
} Sweep;

static bool note_use(Expr *expr, void *data) {
    Sweep *sweep = data;
    if (!expr->var || map_get(&sweep->used, expr->var)) return false;
    map_put(sweep->context->arena, &sweep->used, expr->var, expr->var);
    for (int d = 0; d < expr->var->rank; d++) {
        expr_visit(expr->var->dimensions[d].lower, note_use, sweep);
        expr_visit(expr->var->dimensions[d].stride, note_use, sweep);
    }
    return false;
}

static void keep_used(Context *context, Stmt *stmt, Block *out, void *data) {
    Sweep *sweep = data;
    if (stmt->kind == STMT_DECLARE && !map_get(&sweep->used, stmt->var))
        sweep->has_removed = true;
    else
        block_add(context, out, stmt);
}

void gpu_remove_unused(Context *context, Block *block) {
    for (bool has_removed = true; has_removed;) {
        Sweep sweep = {.context = context};
        block_visit_exprs(*block, note_use, &sweep);
        block_expand(context, block, keep_used, &sweep);
        has_removed = sweep.has_removed;
    }
}

/* How many statements a block holds once its loops are unrolled; more than `limit` if one may exceed `most_trips`. */
static int64_t unrolled_size(Context *context, Block block, int64_t most_trips, int64_t limit) {
    int64_t size = 0;
    EACH (item, block) {
        Stmt *stmt = *item;
        int64_t trips = 1;
        if (stmt->kind == STMT_WHILE) return limit + 1;
        if (stmt->kind == STMT_LOOP &&
            (stmt->value || !nest_has_constant_trips(context, stmt, &trips) || trips > most_trips))
            return limit + 1;
        int64_t inner = unrolled_size(context, stmt->body, most_trips, limit) +
                        unrolled_size(context, stmt->otherwise, most_trips, limit);
        size += inner ? trips * inner : 1;
        if (size > limit) return limit + 1;
    }
    return size;
}

/* Small loop nests unroll, so that the items' loads can be shared and the arrays that they index stay in registers. */
static bool mark_unrolled(Stmt *stmt, void *context) {
    enum { MOST_TRIPS = 32, MOST_STATEMENTS = 100 };
    if (stmt->kind == STMT_LOOP &&
        unrolled_size(context, block_of(context, stmt), MOST_TRIPS, MOST_STATEMENTS) <= MOST_STATEMENTS)
        stmt->mode = LOOP_UNROLLED;
    /* A thread that only streams through memory needs many loads in flight. */
    bool is_streaming = stmt->kind == STMT_LOOP && stmt->mode == LOOP_PLAIN && stmt->body.count == 1 &&
                        stmt->body.items[0]->kind == STMT_ASSIGN &&
                        block_accesses(context, stmt->body, NULL).count <= 3;
    if (is_streaming) {
        stmt->mode = LOOP_UNROLLED;
        stmt->factor = 8;
    }
    return false;
}

static bool unroll_wholly(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind == STMT_LOOP) stmt->mode = LOOP_UNROLLED, stmt->factor = 0;
    return false;
}

/* A thread's own arrays stay in registers only if every loop is unrolled, which is worth much more code. */
static void mark_unrolling(Context *context, Block body) {
    enum { MOST_BYTES = 640, MOST_TRIPS = 128, MOST_STATEMENTS = 640 };
    int64_t bytes = 0;
    VarList changing = nest_changing(context, body);
    EACH (var, changing) {
        int64_t own = (*var)->is_array && block_declares(body, *var) ? array_constant_bytes(context, *var) : 0;
        bytes += own < 0 ? MOST_BYTES + 1 : own;
    }
    bool is_worthwhile = bytes && bytes <= MOST_BYTES && !shape_inner_foralls(context, body).count &&
                         unrolled_size(context, body, MOST_TRIPS, MOST_STATEMENTS) <= MOST_STATEMENTS;
    block_visit(body, is_worthwhile ? unroll_wholly : mark_unrolled, context);
}

static void join_conditions(Context *context, Stmt *stmt, Block *out, void *unused) {
    (void)unused;
    const Stmt *inner = stmt->body.count == 1 ? stmt->body.items[0] : NULL;
    if (stmt->kind == STMT_IF && inner && inner->kind == STMT_IF && !stmt->otherwise.count && !inner->otherwise.count) {
        stmt->value = expr_both(context, stmt->value, inner->value);
        stmt->body = inner->body;
    }
    block_add(context, out, stmt);
}

static Block function_body(Launch *launch) {
    Context *context = launch->context;
    Block tile = launch->tile_head, body = launch->prologue;
    block_add_all(context, &tile, launch->body);
    if (!launch->tile) {
        block_add_all(context, &body, tile);
        return body;
    }
    if (!launch->most_blocks && !launch->work_bytes) {
        Block leave = block_of(context, stmt_new(context, STMT_BREAK, NOWHERE));
        block_add(context, &tile, stmt_if(context, expr_new(context, OP_IS_NARROW, TYPE_BOOL, 0, NULL), leave));
        LAST(tile)->comment = "With 32-bit indices, every tile has a block of its own.";
    }
    if (launch->is_tile_reusing) block_add(context, &tile, gpu_barrier(context));
    Stmt *loop = stmt_loop(context, "tile", expr_new(context, OP_BLOCK_ID, TYPE_INDEX, 0, NULL), launch->tiles);
    loop->var = launch->tile->var;
    loop->value = expr_new(context, OP_BLOCK_COUNT, TYPE_INDEX, 0, NULL);
    loop->mode = LOOP_GPU_BLOCKS;
    loop->body = tile;
    block_add(context, &body, loop);
    block_add_all(context, &body, launch->epilogue);
    return body;
}

static Expr *block_count(Launch *launch) {
    Context *context = launch->context;
    Expr *blocks = launch->tiles, *one = expr_index(context, 1);
    if (launch->most_blocks) blocks = expr_binary(context, OP_MIN, blocks, expr_index(context, launch->most_blocks));
    if (!launch->work_bytes) return blocks;
    Expr *bytes = expr_binary(context, OP_MAX, launch->work_bytes, one);
    Expr *affordable = expr_binary(context, OP_DIV, expr_index(context, work_budget), bytes);
    blocks = expr_binary(context, OP_MIN, blocks, expr_binary(context, OP_MAX, affordable, one));
    block_add(context, &launch->host, stmt_declare(context, launch->blocks, blocks));
    return expr_var(context, launch->blocks);
}

static bool is_barrier(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_BARRIER || expr->op == OP_TEAM_REDUCE;
}

/* The kernel's own parameters come first, in their order. */
static VarList function_parameters(Launch *launch) {
    Context *context = launch->context;
    Sweep sweep = {.context = context};
    block_visit_exprs(launch->function->body, note_use, &sweep);
    VarList free = block_free_vars(context, launch->function->body), parameters = {0};
    EACH (var, launch->kernel->parameters)
        if (map_get(&sweep.used, *var)) vars_add(context, &parameters, *var);
    EACH (var, free)
        if (map_get(&sweep.used, *var)) vars_add(context, &parameters, *var);
    return parameters;
}

static void add_launch(Launch *launch, int number, Block *out) {
    Context *context = launch->context;
    ExprList operands = {0};
    PUSH(context->arena, operands, expr_index(context, number));
    PUSH(context->arena, operands, block_count(launch));
    PUSH(context->arena, operands, launch_test_alignment(launch, launch_narrow_indices(launch)));
    EACH (var, launch->function->parameters)
        if ((*var)->kind != VAR_TABLE) PUSH(context->arena, operands, expr_var(context, *var));
    Stmt *call = stmt_effect(context, expr_new(context, OP_LAUNCH, TYPE_VOID, operands.count, operands.items));
    call->location = launch->function->location;
    block_add_all(context, out, launch->host);
    block_add_all(context, out, launch->allocations);
    block_add(context, out, call);
}

static GpuFunction *function_new(Context *context, const Plan *plan) {
    GpuFunction *function = NEW(context->arena, GpuFunction);
    function->name = plan->grid.count ? plan->grid.items[0].loop->label : "serial";
    function->location = plan->root->location;
    function->threads = plan_threads(plan);
    function->resident_blocks = plan->resident_blocks;
    return function;
}

void launch_finish(Launch *launch, GpuProgram *program, Block *out) {
    Context *context = launch->context;
    GpuFunction *function = launch->function;
    if (function->shared_bytes > GPU_SHARED_BYTES)
        report_error(context, launch->location, "this launch needs %d bytes of shared memory, and a block has %d",
                     function->shared_bytes, GPU_SHARED_BYTES);
    function->body = function_body(launch);
    gpu_remove_unused(context, &function->body);
    block_expand(context, &function->body, join_conditions, NULL);
    function->has_barriers = block_visit_exprs(function->body, is_barrier, NULL);
    function->parameters = function_parameters(launch);
    add_launch(launch, program->functions.count, out);
    PUSH(context->arena, program->functions, function);
}

void launch_lower(Context *context, Kernel *kernel, const Plan *plan, GpuProgram *program, Block *out) {
    GpuFunction *function = function_new(context, plan);
    Launch launch = {context, kernel, plan, function, plan->location, plan->most_blocks, .body = plan_body(plan)};
    launch.blocks = var_new(context, VAR_LET, "blocks", TYPE_INDEX);
    VarList team_variables = plan_team_variables(context, plan);
    mark_unrolling(context, launch.body);
    launch_find_own_rows(&launch);
    launch_find_streams(&launch);
    launch_place_threads(&launch);
    launch_lower_reductions(&launch);
    launch_privatize_bins(&launch);
    launch_place_arrays(&launch, team_variables);
    launch_hoist_loads(&launch);
    launch_lower_teams(&launch);
    function->written = block_outputs(context, launch.body);
    VarList totals = block_outputs(context, launch.epilogue);
    EACH (var, totals) vars_add(context, &function->written, *var);
    launch_stage(&launch);
    launch_spread_items(&launch);
    launch_finish(&launch, program, out);
}
