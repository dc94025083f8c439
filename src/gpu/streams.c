/* A team that gathers, as from the vector of a sparse product, gains from the caches only for what it gathers. The
 * arrays that it merely walks through are marked, so that their lines are the first to go. */
#include "gpu/launch.h"

#include "gpu/shape.h"

static bool is_walked_once(Context *context, const Plan *plan, const Stmt *loop, const Access *access) {
    bool has_own_stretch = expr_has_op(loop->start, OP_LOAD);
    EACH (grid, plan->grid) has_own_stretch |= shape_uses(access, grid->loop);
    return has_own_stretch && access->place->var->kind == VAR_IN && shape_walks(context, access, loop) &&
           block_accesses(context, plan_body(plan), access->place->var).count == 1;
}

void launch_find_streams(Launch *launch) {
    Context *context = launch->context;
    EACH (nest, launch->plan->nests) {
        const Stmt *loop = LAST(nest->loops);
        AccessList accesses = shape_accesses(context, launch->plan->root, loop->body);
        bool gathers = false;
        EACH (access, accesses)
            gathers |= expr_has_op(var_offset(context, access->place->var, access->place->args), OP_LOAD);
        EACH (access, accesses)
            if (gathers && is_walked_once(context, launch->plan, loop, access))
                vars_add(context, &launch->function->streamed, access->place->var);
    }
}
