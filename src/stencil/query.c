/* The questions of stencil.h. */
#include "stencil/stencil.h"

#include "ir/linear.h"

Expr *field_element(Context *context, const Field *field, int rank, Expr *const *point) {
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < field->array->rank; d++) subscripts[d] = field->fixed[d];
    for (int axis = 0; axis < rank; axis++) subscripts[field->dimensions[axis]] = point[axis];
    return expr_load(context, field->array, subscripts, NULL);
}

const Dimension *field_dimension(const Field *field, int axis) {
    return &field->array->dimensions[field->dimensions[axis]];
}

const Tap *sweep_tap(const Sweep *sweep, const Expr *place) {
    EACH (tap, sweep->taps)
        if (tap->place == place) return tap;
    return NULL;
}

bool sweep_writes(const Sweep *sweep, const Field *field) {
    EACH (tap, sweep->taps)
        if (tap->field == field && tap->is_write) return true;
    return false;
}

bool sweep_replaces(const Sweep *sweep, const Field *field) {
    EACH (tap, sweep->taps)
        if (tap->field == field && tap->is_next) return true;
    return false;
}

bool sweep_always_writes(const Sweep *sweep, Block block, const Field *field) {
    EACH (item, block) {
        const Stmt *stmt = *item;
        const Tap *tap = stmt->kind == STMT_ASSIGN ? sweep_tap(sweep, stmt->target) : NULL;
        if (tap && tap->field == field) return true;
        if (stmt->kind == STMT_IF && sweep_always_writes(sweep, stmt->body, field) &&
            sweep_always_writes(sweep, stmt->otherwise, field))
            return true;
    }
    return false;
}

int sweep_reach(const Sweep *sweep, int axis, int direction) {
    int reach = 0;
    EACH (tap, sweep->taps)
        if (direction * tap->offset[axis] > reach) reach = direction * tap->offset[axis];
    return reach;
}

int stencil_reach(const Stencil *stencil, int axis, int direction) {
    int reach = 0;
    EACH (sweep, stencil->sweeps)
        if (sweep_reach(*sweep, axis, direction) > reach) reach = sweep_reach(*sweep, axis, direction);
    return reach;
}

bool sweep_is_thin(Context *context, const Sweep *sweep, int axis) {
    int64_t length;
    return linear_difference(context, sweep->end[axis], sweep->start[axis], &length) && length == 1;
}

bool sweep_offset(Context *context, const Sweep *sweep, int axis, Expr *subscript, int *offset) {
    int64_t distance;
    if (subscript->type.lanes > 1) return false;
    if (!linear_difference(context, subscript, expr_var(context, sweep->indices[axis]), &distance) &&
        !(sweep_is_thin(context, sweep, axis) && linear_difference(context, subscript, sweep->start[axis], &distance)))
        return false;
    *offset = (int)distance;
    return distance >= INT16_MIN && distance <= INT16_MAX;
}

const Sweep *stencil_main_sweep(Context *context, const Stencil *stencil) {
    const Sweep *best = NULL;
    int most_axes = -1;
    EACH (sweep, stencil->sweeps) {
        int axes = 0;
        for (int axis = 0; axis < stencil->rank; axis++) axes += !sweep_is_thin(context, *sweep, axis);
        if (best && (axes < most_axes || (axes == most_axes && (*sweep)->taps.count <= best->taps.count))) continue;
        best = *sweep;
        most_axes = axes;
    }
    return best;
}
