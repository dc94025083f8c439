#include "gpu/nest.h"
#include "gpu/passes.h"
#include "passes/split_vectors.h"

#include <string.h>

/* Its iterations are spread over threads instead. */
static bool forget_unrolling(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind == STMT_LOOP && stmt->is_forall && stmt->mode == LOOP_UNROLLED && stmt->factor)
        stmt->mode = LOOP_PLAIN;
    return false;
}

static bool is_narrow_exit(const Stmt *stmt) {
    return stmt->kind == STMT_IF && stmt->value->op == OP_IS_NARROW;
}

/* PoCL 3.1 miscompiles a branch on which threads differ, if it lies between the last barrier and the end of the loop
 * over tiles. A barrier after it prevents that. */
static bool close_tile(Stmt *loop, void *context) {
    if (loop->kind != STMT_LOOP || loop->mode != LOOP_GPU_BLOCKS) return false;
    Block closed = {0};
    EACH (stmt, loop->body) {
        if (is_narrow_exit(*stmt)) break;
        block_add(context, &closed, *stmt);
    }
    int count = closed.count;
    if (count && LAST(closed)->kind == STMT_EFFECT && LAST(closed)->value->op == OP_BARRIER) return false;
    block_add(context, &closed, gpu_barrier(context));
    if (count < loop->body.count) block_add(context, &closed, loop->body.items[count]);
    loop->body = closed;
    return true;
}

static const Pass before_tiling[] = {{"indices", pass_inline_indices}};
static const Pass passes[] = {
    {"alternate", pass_alternate_buffers}, {"next", pass_lower_next},
    {"reductions", pass_order_reductions}, {"unroll", pass_unroll},
    {"promote", pass_promote_arrays},      {"zeroing", pass_expand_zeroing},
    {"split_vectors", pass_split_vectors}, {"simplify", pass_simplify},
    {"bound", pass_bound_arrays},
};

GpuProgram *gpu_lower(Context *context, Kernel *kernel, const Machine *machine) {
    int errors = context->diagnostics.error_count;
    PlanList plans = {0};
    TimeTilingList tilings = {0};
    block_visit(kernel->body, forget_unrolling, NULL);
    if (!passes_run(context, kernel, machine, before_tiling, COUNT_OF(before_tiling))) return NULL;
    if (!gpu_tile_time(context, kernel, machine, &tilings)) return NULL;
    if (!passes_run(context, kernel, machine, passes, COUNT_OF(passes))) return NULL;
    if (!gpu_schedule(context, kernel, machine, &plans)) return NULL;
    GpuProgram *program = gpu_partition(context, kernel, plans, tilings);
    if (context->diagnostics.error_count > errors) return NULL;
    EACH (function, program->functions)
        if ((*function)->has_barriers && strcmp(machine->target, "opencl") == 0)
            block_visit((*function)->body, close_tile, context);
    return program;
}
