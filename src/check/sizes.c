#include "check/sizes.h"

#include "ir/walk.h"

#include <math.h>

static const int64_t small_sizes[] = {0,  1,  2,  3,  4,  5,  7,  8,   9,   15,  16,
                                      17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257};
/* For the other axes meanwhile: small, but with room for a stencil. */
static const int64_t companions[] = {5, 3, 7, 4, 6};
static const int64_t moduli[] = {1, 2, 4, 8, 3, 16, 5, 32, 64, 6, 10, 12, 128, 256, 1024};

enum { MAX_SWEPT_AXES = 8, LEADING_GAP = 3 };
/* About the most data at the large size: enough to leave the caches. */
enum { LARGE_BYTES = 48 << 20 };

static bool sizes_an_array(const Kernel *kernel, const Var *var) {
    EACH (parameter, kernel->parameters)
        for (int k = 0; k < (*parameter)->rank; k++)
            if (expr_uses((*parameter)->dimensions[k].extent, var)) return true;
    return false;
}

static bool is_leading(const Kernel *kernel, const Var *var) {
    EACH (parameter, kernel->parameters)
        if (expr_uses((*parameter)->leading, var)) return true;
    return false;
}

static bool feeds_an_extent(const Kernel *kernel, const Bench *bench, const Var *var) {
    EACH (scalar, bench->scalars)
        if (expr_uses(scalar->value, var) && scalar->parameter != var &&
            feeds_an_extent(kernel, bench, scalar->parameter))
            return true;
    return sizes_an_array(kernel, var);
}

static bool computes_with(Stmt *stmt, void *var) {
    return expr_uses(stmt->value, var) || expr_uses(stmt->target, var);
}

static bool only_bounds_loops(const Kernel *kernel, Var *var) {
    return block_uses(kernel->body, var) && !block_visit(kernel->body, computes_with, var) &&
           !expr_uses(kernel->result, var);
}

static bool is_derived(const Bench *bench, const Var *var) {
    EACH (scalar, bench->scalars)
        if (scalar->parameter == var) return scalar->value && expr_has_op(scalar->value, OP_VAR);
    return false;
}

static void add_trial(Arena *arena, SizePlan *plan, SizesKind kind, int64_t *values) {
    int64_t longest = 0;
    for (int k = 0; k < plan->axes.count; k++) {
        if (values[k] > plan->axes.items[k].limit) values[k] = plan->axes.items[k].limit;
        if (!plan->axes.items[k].is_leading && values[k] > longest) longest = values[k];
    }
    for (int k = 0; k < plan->axes.count; k++) {
        const Axis *axis = &plan->axes.items[k];
        if (axis->is_leading) values[k] = axis->limit - LEADING_GAP > longest ? longest + LEADING_GAP : axis->limit;
    }
    PUSH(arena, plan->trials, (Sizes){kind, values});
}

/* `swept` is the axis that gets `size`, or -1 for all. */
static void add_small(Arena *arena, SizePlan *plan, int swept, int64_t size) {
    int64_t *values = NEW_ARRAY(arena, int64_t, plan->axes.count);
    for (int k = 0; k < plan->axes.count; k++)
        values[k] = swept < 0 || k == swept ? size : companions[(plan->trials.count + k) % COUNT_OF(companions)];
    add_trial(arena, plan, SIZES_SMALL, values);
}

static void add_larger(Arena *arena, SizePlan *plan, double bytes) {
    int64_t longest = 0;
    EACH (axis, plan->axes)
        if (axis->limit > longest) longest = axis->limit;
    for (int64_t size = 19; size < longest && size < INT32_MAX; size = (plan->axes.count > 1 ? 2 : 4) * size - 1) {
        int64_t *values = NEW_ARRAY(arena, int64_t, plan->axes.count);
        for (int k = 0; k < plan->axes.count; k++) values[k] = size + 2L * k;
        add_trial(arena, plan, SIZES_GROWING, values);
    }
    int64_t *values = NEW_ARRAY(arena, int64_t, plan->axes.count);
    double share = fmin(0.6, pow(LARGE_BYTES / fmax(bytes, 1), 1.0 / plan->axes.count));
    for (int k = 0; k < plan->axes.count; k++)
        values[k] = ((int64_t)(share * (double)plan->axes.items[k].limit) + 2L * k) | 1;
    add_trial(arena, plan, SIZES_LARGE, values);
}

SizePlan sizes_plan(Context *context, const Kernel *kernel, const Bench *bench, const KgenArgument *arguments) {
    SizePlan plan = {0};
    for (int k = 0; k < kernel->parameters.count; k++) {
        Var *var = kernel->parameters.items[k];
        if (var->is_array || !scalar_is_integer(var->type.scalar) || arguments[k].value.i <= 0 ||
            is_derived(bench, var))
            continue;
        bool is_size = feeds_an_extent(kernel, bench, var) || only_bounds_loops(kernel, var);
        if (is_size || is_leading(kernel, var))
            PUSH(context->arena, plan.axes, (Axis){k, arguments[k].value.i, !is_size});
    }
    if (!plan.axes.count) return plan;
    for (int s = 0; s < COUNT_OF(small_sizes); s++) {
        if (small_sizes[s] <= 17) add_small(context->arena, &plan, -1, small_sizes[s]);
        for (int k = 0; k < plan.axes.count && k < MAX_SWEPT_AXES; k++)
            if (small_sizes[s] <= plan.axes.items[k].limit) add_small(context->arena, &plan, k, small_sizes[s]);
    }
    double bytes = 0;
    for (int k = 0; k < kernel->parameters.count; k++) bytes += (double)arguments[k].bytes;
    add_larger(context->arena, &plan, bytes);
    return plan;
}

const int64_t *sizes_attempt(Arena *arena, const SizePlan *plan, const int64_t *values, int attempt) {
    if (attempt >= COUNT_OF(moduli)) return NULL;
    int64_t *rounded = NEW_ARRAY(arena, int64_t, plan->axes.count);
    for (int k = 0; k < plan->axes.count; k++)
        rounded[k] = values[k] + (plan->axes.items[k].limit - values[k]) % moduli[attempt];
    return rounded;
}
