#include "gpu/passes.h"
#include "passes/split_vectors.h"

/* Its iterations are spread over threads instead. */
static bool forget_unrolling(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind == STMT_LOOP && stmt->is_forall && stmt->mode == LOOP_UNROLLED && stmt->factor)
        stmt->mode = LOOP_PLAIN;
    return false;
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
    return context->diagnostics.error_count > errors ? NULL : program;
}
