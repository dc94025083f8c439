/* Variables, and the faults of touching them. Two accesses race if one running forall has seen both, in different
 * iterations; so a cell need only remember when it was last read, written and updated. */
#include "base/text.h"
#include "ir/evaluate.h"
#include "reference/interpreter.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What Cell.update holds after a `next`. */
enum { UPDATE_NEXT = OP_NONE };

Slot *cells_slot(Interpreter *interpreter, const Var *var) {
    Slot *slot = interpreter->slots[var->id];
    if (slot) return slot;
    slot = interpreter->slots[var->id] = NEW(interpreter->arena, Slot);
    PUSH(interpreter->arena, interpreter->all_slots, slot);
    if (!var->is_array && !var_is_writable(var)) slot->lanes = NEW_ARRAY(interpreter->arena, Number, var->type.lanes);
    if (var->kind == VAR_TABLE) cells_declare(interpreter, var, NULL, false);
    return slot;
}

void cells_free(Interpreter *interpreter) {
    EACH (slot, interpreter->all_slots) free((*slot)->cells);
}

/* Gives the elements from the first to the last. */
static int64_t measure(Interpreter *interpreter, const Var *var, Slot *slot) {
    int64_t span = 1;
    bool is_empty = false, is_huge = false;
    for (int k = 0; k < var->rank; k++) {
        slot->lower[k] = interpret_expr(interpreter, var->dimensions[k].lower, 0).value.i;
        slot->extent[k] = interpret_expr(interpreter, var->dimensions[k].extent, 0).value.i;
        slot->stride[k] = interpret_expr(interpreter, var->dimensions[k].stride, 0).value.i;
        if (slot->extent[k] < 0)
            interpreter_fail(interpreter, NULL, "'%s' has the negative extent %" PRId64, var->name, slot->extent[k]);
        int64_t reach = 0;
        is_empty |= slot->extent[k] == 0;
        is_huge |= __builtin_mul_overflow(slot->extent[k] - 1, slot->stride[k], &reach);
        is_huge |= __builtin_add_overflow(span, reach, &span);
    }
    if (is_huge && !is_empty) interpreter_give_up(interpreter);
    return is_empty ? 0 : span;
}

/* calloc leaves the pages of a large array unmapped until they are touched. */
static void clear_cells(Interpreter *interpreter, Slot *slot, int64_t count) {
    slot->cell_count = count;
    if (count <= slot->capacity) {
        if (count) memset(slot->cells, 0, (size_t)count * sizeof(Cell));
        return;
    }
    free(slot->cells);
    slot->cells = calloc((size_t)count, sizeof(Cell));
    slot->capacity = count;
    if (!slot->cells) interpreter_give_up(interpreter);
}

void cells_declare(Interpreter *interpreter, const Var *var, const Number *value, bool is_zeroed) {
    Slot *slot = cells_slot(interpreter, var);
    if (slot->lanes) {
        for (int lane = 0; lane < var->type.lanes; lane++) slot->lanes[lane] = value[lane];
        return;
    }
    int64_t count = var->is_array ? measure(interpreter, var, slot) : var->type.lanes;
    if (!var_is_writable(var)) return;
    if (var->kind == VAR_LOCAL) interpreter_spend(interpreter, count / 4);
    clear_cells(interpreter, slot, count);
    slot->forall_depth = interpreter->forall_depth;
    slot->starts_unset = !is_zeroed;
    for (int lane = 0; value && lane < count; lane++)
        slot->cells[lane] = (Cell){.number = value[lane], .is_touched = true, .is_set = true};
}

void cells_bind(Interpreter *interpreter, const Var *parameter, const ReferenceArgument *argument) {
    cells_declare(interpreter, parameter, parameter->is_array ? NULL : &(Number){argument->value, 0},
                  parameter->kind != VAR_OUT);
    cells_slot(interpreter, parameter)->data = argument->data;
}

Cell *cells_at(Slot *slot, Scalar scalar, int64_t offset) {
    Cell *cell = &slot->cells[offset];
    if (cell->is_touched) return cell;
    cell->is_touched = true;
    cell->is_set = !slot->starts_unset;
    if (slot->data && cell->is_set) cell->number.value = value_load(scalar, slot->data + offset * scalar_bytes(scalar));
    return cell;
}

void cells_give_back(Interpreter *interpreter, const Var *parameter, const ReferenceArgument *argument) {
    const Slot *slot = cells_slot(interpreter, parameter);
    Scalar scalar = parameter->type.scalar;
    for (int64_t offset = 0; offset < slot->cell_count; offset++) {
        const Cell *cell = &slot->cells[offset];
        if (cell->written || cell->updated)
            value_store(scalar, (char *)argument->data + offset * scalar_bytes(scalar), cell->number.value);
        bool is_set = cell->is_touched ? cell->is_set : !slot->starts_unset;
        double error = isnan(cell->number.error) ? TOLERANCE_UNDETERMINED : cell->number.error;
        if (argument->tolerances) argument->tolerances[offset] = is_set ? error : TOLERANCE_UNWRITTEN;
    }
}

static _Noreturn void fail_outside(Interpreter *interpreter, const Expr *place, const Slot *slot, int lane, int k) {
    Text text = {.arena = interpreter->context->arena};
    for (int d = 0; d < place->count; d++)
        text_printf(&text, "%s%" PRId64, d ? ", " : "", interpret_expr(interpreter, place->args[d], lane).value.i);
    const char *which = place->count > 1 ? arena_printf(text.arena, " %d", k + 1) : "";
    interpreter_fail(interpreter, place, "%s[%s] is out of bounds: index%s must be in %" PRId64 "..%" PRId64,
                     place->var->name, text_string(&text), which, slot->lower[k], slot->lower[k] + slot->extent[k]);
}

int64_t cells_locate(Interpreter *interpreter, const Expr *place, int lane, bool *is_doubtful) {
    if (place->op == OP_VAR) return lane;
    const Slot *slot = cells_slot(interpreter, place->var);
    uint64_t offset = 0;
    for (int k = 0; k < place->count; k++) {
        Number subscript = interpret_expr(interpreter, place->args[k], lane);
        uint64_t position = subscript.value.u - (uint64_t)slot->lower[k];
        if (position >= (uint64_t)slot->extent[k]) fail_outside(interpreter, place, slot, lane, k);
        if (subscript.error != 0) *is_doubtful = true;
        offset += position * (uint64_t)slot->stride[k];
    }
    return (int64_t)offset;
}

static const char *element_text(Interpreter *interpreter, const Var *var, int64_t offset) {
    const Slot *slot = cells_slot(interpreter, var);
    int64_t subscripts[MAX_RANK] = {0};
    for (int step = 0; step < var->rank; step++) {
        int k = var->is_column_major ? var->rank - 1 - step : step;
        subscripts[k] = slot->lower[k] + offset / slot->stride[k];
        offset %= slot->stride[k];
    }
    Text text = {.arena = interpreter->context->arena};
    text_append(&text, var->name);
    for (int k = 0; k < var->rank; k++) text_printf(&text, "%s%" PRId64, k ? ", " : "[", subscripts[k]);
    if (var->rank) text_append(&text, "]");
    return text_string(&text);
}

static bool is_rival(const Interpreter *interpreter, Time time) {
    for (const Frame *frame = interpreter->frame; frame && time; frame = frame->outer)
        if (time > frame->started) return frame->loop->is_forall && time <= frame->iteration_started;
    return false;
}

/* One access, for as long as it takes to look for its rivals. */
typedef struct {
    Interpreter *interpreter;
    const Expr *place;
    int64_t offset;
    const char *verb;
    Slot *slot;
    Cell *cell;
    Time now;
    bool is_shared;
} Touch;

static Touch touch(Interpreter *interpreter, const Expr *place, int64_t offset, const char *verb) {
    Slot *slot = cells_slot(interpreter, place->var);
    interpreter_spend(interpreter, 1);
    Time now = (Time)interpreter->run.steps;
    if (interpreter->seeks_rival && now == interpreter->rival) interpreter_fail(interpreter, place, "%s", verb);
    Cell *cell = cells_at(slot, place->type.scalar, offset);
    return (Touch){interpreter, place, offset, verb, slot, cell, now, interpreter->forall_depth > slot->forall_depth};
}

static void refuse_rival(const Touch *access, Time time) {
    Interpreter *interpreter = access->interpreter;
    if (!access->is_shared || !is_rival(interpreter, time)) return;
    interpreter->rival = time;
    interpreter_fail(interpreter, access->place, "iterations of a forall race: %s is %s",
                     element_text(interpreter, access->place->var, access->offset), access->verb);
}

static void refuse_unset(const Touch *access) {
    if (access->cell->is_set) return;
    interpreter_fail(access->interpreter, access->place, "%s is %s before it has been written",
                     element_text(access->interpreter, access->place->var, access->offset), access->verb);
}

/* An earlier access that already is a rival stays one for at least as long as this one could become one. */
static void stamp(const Touch *access, Time *time) {
    if (!access->is_shared || !is_rival(access->interpreter, *time)) *time = access->now;
}

Number cells_read(Interpreter *interpreter, const Expr *place, int64_t offset) {
    const Var *var = place->var;
    Scalar scalar = var->type.scalar;
    if (var->kind == VAR_TABLE) return (Number){var->table[offset], 0};
    if (var->kind == VAR_IN)
        return (Number){value_load(scalar, cells_slot(interpreter, var)->data + offset * scalar_bytes(scalar)), 0};
    Touch access = touch(interpreter, place, offset, "read");
    refuse_rival(&access, access.cell->written);
    if (access.cell->update != UPDATE_NEXT) refuse_rival(&access, access.cell->updated);
    refuse_unset(&access);
    stamp(&access, &access.cell->read);
    return access.cell->number;
}

void cells_write(Interpreter *interpreter, const Expr *place, int64_t offset, Number number) {
    Touch access = touch(interpreter, place, offset, "written");
    Cell *cell = access.cell;
    refuse_rival(&access, cell->written);
    refuse_rival(&access, cell->read);
    refuse_rival(&access, cell->updated);
    cell->written = access.now;
    cell->number = number;
    cell->is_set = true;
    cell->reduction.count = 0;
}

/* When the outermost forall that shares the variable started. */
static Time sharing_started(const Touch *access) {
    const Frame *frame = access->interpreter->frame;
    for (int depth = access->interpreter->forall_depth;; frame = frame->outer)
        if (frame->loop->is_forall && --depth == access->slot->forall_depth) return frame->started;
}

static Number updated_number(const Touch *access, const Stmt *stmt, Number term, bool continues) {
    Interpreter *interpreter = access->interpreter;
    Cell *cell = access->cell;
    Scalar scalar = stmt->target->type.scalar;
    Op op = stmt->update;
    FloatMode mode = interpreter->freedoms.mode;
    bool may_reorder = mode == FLOAT_FAST || (access->is_shared && mode != FLOAT_STRICT);
    if (scalar_is_float(scalar) && may_reorder && op != OP_MIN && op != OP_MAX) {
        if (!continues || !cell->reduction.count) cell->reduction = rounding_start_reduction(cell->number);
        interpreter->run.flops++;
        return rounding_reduce(&cell->reduction, op, scalar, term);
    }
    cell->reduction.count = 0;
    int wraps = access->is_shared || stmt->is_wrapping;
    interpreter->speculation_depth += wraps;
    Number number = interpret_op(interpreter, stmt->target, op, scalar, scalar, (Number[3]){cell->number, term});
    interpreter->speculation_depth -= wraps;
    return number;
}

void cells_update(Interpreter *interpreter, const Stmt *stmt, int64_t offset, Number term) {
    Touch access = touch(interpreter, stmt->target, offset, "updated");
    Cell *cell = access.cell;
    Op kind = stmt->update == OP_SUB ? OP_ADD : stmt->update;
    refuse_rival(&access, cell->written);
    refuse_rival(&access, cell->read);
    if (cell->update != kind) refuse_rival(&access, cell->updated);
    refuse_unset(&access);
    /* After two kinds of update, no other iteration may make either. */
    if (cell->update != kind && cell->updated > cell->written) cell->written = cell->updated;
    bool is_same_run = !access.is_shared || cell->updated > sharing_started(&access);
    cell->number = updated_number(&access, stmt, term, cell->update == kind && is_same_run);
    cell->update = (uint8_t)kind;
    stamp(&access, &cell->updated);
}

void cells_write_next(Interpreter *interpreter, const Expr *place, int64_t offset, Number number) {
    Touch access = touch(interpreter, place, offset, "written");
    refuse_rival(&access, access.cell->updated);
    access.cell->updated = access.now;
    access.cell->update = UPDATE_NEXT;
    if (access.is_shared)
        PUSH(interpreter->arena, interpreter->landings, (Landing){place, offset, number, false});
    else
        cells_write(interpreter, place, offset, number);
}

void cells_land(Interpreter *interpreter, int first) {
    for (int k = first; k < interpreter->landings.count; k++) {
        Landing landing = interpreter->landings.items[k];
        const Var *var = landing.place->var;
        if (!landing.is_doubt) cells_write(interpreter, landing.place, landing.offset, landing.number);
        Cell *cell = cells_at(cells_slot(interpreter, var), var->type.scalar, landing.offset);
        if (landing.is_doubt) cell->number.error = INFINITY;
    }
    interpreter->landings.count = first;
}
