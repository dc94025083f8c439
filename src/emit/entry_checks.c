#include "emit/entry_checks.h"

static bool is_dense_array(const Var *parameter) {
    return parameter->is_array && !parameter->leading;
}

ArrayPairList entry_disjoint_pairs(Context *context, const Kernel *kernel) {
    ArrayPairList pairs = {0};
    const VarList *parameters = &kernel->parameters;
    for (int k = 0; k < parameters->count; k++) {
        for (int l = k + 1; l < parameters->count; l++) {
            Var *first = parameters->items[k], *second = parameters->items[l];
            if (!is_dense_array(first) || !is_dense_array(second)) continue;
            if (first->kind == VAR_IN && second->kind == VAR_IN) continue;
            const char *reason = arena_printf(context->arena, "%s and %s overlap", first->name, second->name);
            PUSH(context->arena, pairs, {first, second, reason});
        }
    }
    return pairs;
}

const char *entry_alignment_reason(Context *context, const Var *array) {
    return arena_printf(context->arena, "%s is not aligned to %d bytes", array->name, array->alignment);
}
