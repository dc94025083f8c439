/* Gives each block its own bins in shared memory, which it adds to the real ones when it has finished.
 *
 *   atomic bins[b] += 1;      atomic bins_shared[b, thread % copies] += 1;
 *
 * Copies lie side by side, so the threads of a warp use different banks. An array that turns out larger than the
 * capacity is updated directly. */
#include "gpu/launch.h"

#include "ir/evaluate.h"

typedef struct {
    Launch *launch;
    const Bins *bins;
    Var *shared;
    Expr *fits, *copy;
} Privatization;

static void redirect_update(Context *context, Stmt *stmt, Block *out, void *data) {
    const Privatization *to = data;
    if (stmt->kind != STMT_ASSIGN || stmt->target->var != to->bins->array) {
        block_add(context, out, stmt);
        return;
    }
    Stmt *local = stmt_copy(context, stmt, NULL);
    Expr *position[] = {var_offset(context, to->bins->array, stmt->target->args), to->copy};
    local->target = expr_load(context, to->shared, position, NULL);
    local->is_atomic = true;
    gpu_add_guarded(context, out, to->fits, block_of(context, local));
    if (!expr_is_number(to->fits, 1)) LAST(*out)->otherwise = block_of(context, stmt);
}

static void clear(const Privatization *to, Expr *count, Expr *identity) {
    Launch *launch = to->launch;
    Context *context = launch->context;
    Stmt *loop = launch_thread_loop(launch, "cell", expr_times(context, count, to->bins->copies));
    Expr *cell = expr_var(context, loop->var);
    Expr *position[] = {gpu_divide(context, cell, to->bins->copies), gpu_remainder(context, cell, to->bins->copies)};
    block_add(context, &loop->body, stmt_assign(context, expr_load(context, to->shared, position, NULL), identity));
    gpu_add_guarded(context, &launch->prologue, to->fits, block_of(context, loop));
    block_add(context, &launch->prologue, gpu_barrier(context));
}

static Expr *element_at(Context *context, Var *array, Expr *offset) {
    ExprList extents = {0}, subscripts = {0};
    for (int d = 0; d < array->rank; d++)
        PUSH(context->arena, extents, array->dimensions[array->is_column_major ? array->rank - 1 - d : d].extent);
    ExprList positions = gpu_split_position(context, offset, extents);
    for (int d = 0; d < array->rank; d++) {
        Expr *position = positions.items[array->is_column_major ? array->rank - 1 - d : d];
        PUSH(context->arena, subscripts, expr_add(context, position, array->dimensions[d].lower));
    }
    return expr_load(context, array, subscripts.items, NULL);
}

static void merge(const Privatization *to, Expr *count, Expr *identity, Op op) {
    Launch *launch = to->launch;
    Context *context = launch->context;
    Stmt *loop = launch_thread_loop(launch, "bin", count),
         *copies = gpu_unrolled_loop(context, "copy", to->bins->copies);
    Expr *bin = expr_var(context, loop->var), *total = block_var(context, &loop->body, "total", identity);
    /* Each thread starts at another copy, and so at another bank. */
    Expr *copy = gpu_remainder(context, expr_add(context, expr_var(context, copies->var), bin), to->bins->copies);
    Stmt *add = stmt_update(context, total, op, expr_load(context, to->shared, (Expr *[]){bin, copy}, NULL));
    add->is_wrapping = scalar_is_signed(total->type.scalar) && (op == OP_ADD || op == OP_MUL);
    block_add(context, &copies->body, add);
    block_add(context, &loop->body, copies);
    Stmt *update = stmt_update(context, element_at(context, to->bins->array, bin), op, total);
    update->is_atomic = true;
    gpu_add_guarded(context, &loop->body, gpu_is_not_identity(context, op, total), block_of(context, update));
    block_add(context, &launch->epilogue, gpu_barrier(context));
    gpu_add_guarded(context, &launch->epilogue, to->fits, block_of(context, loop));
}

static void privatize(Launch *launch, const Bins *bins) {
    Context *context = launch->context;
    Var *array = bins->array;
    Op op = plan_reduction(context, launch->body, array);
    if (op == OP_NONE) return; /* all its updates have gone to registers */
    Expr *count = var_element_count(context, array);
    Expr *extents[] = {expr_index(context, bins->capacity), expr_index(context, bins->copies)};
    Privatization to = {
        launch, bins, var_new_array(context, gpu_name(context, array, "shared"), array->type.scalar, 2, extents),
        expr_binary(context, OP_LE, count, extents[0]), gpu_remainder(context, launch->thread, bins->copies)};
    launch_share(launch, to.shared);
    Expr *identity = expr_constant(context, array->type, value_identity(op, array->type.scalar));
    clear(&to, count, identity);
    block_expand(context, &launch->body, redirect_update, &to);
    merge(&to, count, identity, op);
}

void launch_privatize_bins(Launch *launch) {
    EACH (bins, launch->plan->bins) privatize(launch, bins);
}
