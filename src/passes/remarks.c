/* Changes nothing: notes, for `kgenc explain`, the accesses that came out slow. */
#include "passes/passes.h"

#include "ir/walk.h"

static const char *slowness(Context *context, const Access *access) {
    if (access->place->type.lanes == 1)
        return access->is_write && access->stmt->is_atomic ? "updated atomically" : NULL;
    Expr *offset = var_offset(context, access->place->var, access->place->args);
    int64_t stride;
    /* The masked tail of a transposed loop is too short to matter. */
    if (offset->op == OP_RAMP &&
        (access->place->mask || (expr_is_integer(offset->args[1], &stride) && stride >= -1 && stride <= 4)))
        return NULL;
    return access->is_write ? "scattered, a lane at a time" : "gathered";
}

void pass_remark_on_accesses(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    AccessList accesses = block_accesses(context, kernel->body, NULL);
    EACH (access, accesses) {
        const char *how = slowness(context, access);
        Location location = access->place->location.source ? access->place->location : access->stmt->location;
        if (how && location.source)
            kernel_remark(context, kernel, location, "'%s' is %s", access->place->var->name, how);
    }
}
