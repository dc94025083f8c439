#include "passes/passes.h"

static const Pass passes[] = {
    {"indices", pass_inline_indices}, {"next", pass_lower_next},        {"reductions", pass_order_reductions},
    {"unroll", pass_unroll},          {"promote", pass_promote_arrays}, {"zeroing", pass_expand_zeroing},
    {"simplify", pass_simplify},      {"storage", pass_place_arrays},   {"alignment", pass_prove_alignment},
};

bool passes_lower_for_cpu(Context *context, Kernel *kernel, const Machine *machine) {
    return passes_run(context, kernel, machine, passes, COUNT_OF(passes));
}
