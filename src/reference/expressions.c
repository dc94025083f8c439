/* A vector is evaluated one lane at a time, so no value is ever wider than a Number. */
#include "ir/evaluate.h"
#include "ir/walk.h"
#include "reference/interpreter.h"

#include <inttypes.h>
#include <math.h>

static _Noreturn void fail_op(Interpreter *interpreter, const Expr *where, Fault fault, Op op, Scalar from, Scalar to,
                              const Value *values) {
    Arena *arena = interpreter->context->arena;
    const OpInfo *info = op_info(op);
    const char *a = value_text(arena, from, values[0]), *b = value_text(arena, from, values[1]);
    const char *name = info->kind == OP_KIND_CAST ? scalar_name(to) : info->symbol ? info->symbol : info->key;
    const char *text = info->arity == 1 ? arena_printf(arena, "%s(%s)", name, a)
                       : info->symbol   ? arena_printf(arena, "%s %s %s", a, name, b)
                                        : arena_printf(arena, "%s(%s, %s)", name, a, b);
    interpreter_fail(interpreter, where, "%s: %s in %s", fault_description(fault), text, scalar_name(from));
}

Number interpret_op(Interpreter *interpreter, const Expr *where, Op op, Scalar from, Scalar to,
                    const Number *operands) {
    Value values[3] = {operands[0].value, operands[1].value, operands[2].value};
    Number result = {0};
    Fault fault = evaluate_op(op, from, to, values, &result.value);
    if (fault && !interpreter->speculation_depth) fail_op(interpreter, where, fault, op, from, to, values);
    bool is_float = from == SCALAR_F32 || from == SCALAR_F64;
    bool is_exact = operands[0].error + operands[1].error + operands[2].error == 0;
    if (is_exact && !is_float) return result;
    bool is_step = op == OP_FLOOR || op == OP_CEIL || op == OP_TRUNC || op == OP_ROUND || op == OP_REM || op == OP_MOD;
    if (!is_exact && (is_step || (to != SCALAR_F32 && to != SCALAR_F64))) interpreter->run.decides_on_rounded = true;
    if (is_float && from == to && op != OP_NEG) interpreter->run.flops += op == OP_FMA ? 2 : 1;
    result.error = rounding_error(&interpreter->freedoms, op, from, to, operands, result.value);
    return result;
}

static Number lanewise(Interpreter *interpreter, const Expr *expr, int lane) {
    Number operands[3] = {0};
    for (int k = 0; k < expr->count; k++) operands[k] = interpret_expr(interpreter, expr->args[k], lane);
    return interpret_op(interpreter, expr, expr->op, expr->args[0]->type.scalar, expr->type.scalar, operands);
}

static Number load(Interpreter *interpreter, const Expr *expr, int lane) {
    Number mask = expr->mask ? interpret_expr(interpreter, expr->mask, lane) : (Number){{.i = 1}, 0};
    bool is_doubtful = mask.error != 0;
    Number number = {0};
    if (mask.value.i) number = cells_read(interpreter, expr, cells_locate(interpreter, expr, lane, &is_doubtful));
    if (is_doubtful) number.error = INFINITY;
    return number;
}

static Number short_circuit(Interpreter *interpreter, const Expr *expr) {
    Number first = interpret_expr(interpreter, expr->args[0], 0);
    bool decides = expr->op == OP_OR_ELSE;
    if (first.value.i == decides) return first;
    Number second = interpret_expr(interpreter, expr->args[1], 0);
    if (second.value.i != decides) second.error += first.error;
    return second;
}

static Number choose(Interpreter *interpreter, const Expr *expr, int lane) {
    Number condition = interpret_expr(interpreter, expr->args[0], lane);
    Number taken = interpret_expr(interpreter, expr->args[condition.value.i ? 1 : 2], lane);
    Expr *other = expr->args[condition.value.i ? 2 : 1];
    if (expr->op == OP_CHOOSE && condition.error == 0) return taken;
    if (expr->op == OP_CHOOSE && expr_may_fault(other)) return (Number){taken.value, INFINITY};
    interpreter->speculation_depth += expr->op == OP_CHOOSE;
    Number untaken = interpret_expr(interpreter, other, lane);
    interpreter->speculation_depth -= expr->op == OP_CHOOSE;
    if (condition.error != 0) taken.error = rounding_either(expr->type.scalar, taken, untaken);
    return taken;
}

static Number ramp(Interpreter *interpreter, const Expr *expr, int lane) {
    Number base = interpret_expr(interpreter, expr->args[0], 0), stride = interpret_expr(interpreter, expr->args[1], 0);
    Value value = value_normalize(expr->type.scalar, (Value){.u = base.value.u + (uint64_t)lane * stride.value.u});
    return (Number){value, base.error + stride.error == 0 ? 0 : INFINITY};
}

static Number pick_lane(Interpreter *interpreter, const Expr *expr, int lane) {
    Number which = interpret_expr(interpreter, expr->args[1], 0);
    int lanes = expr->args[0]->type.lanes;
    if (which.value.u >= (uint64_t)lanes) {
        if (interpreter->speculation_depth) return (Number){.error = INFINITY};
        interpreter_fail(interpreter, expr, "lane %" PRId64 " is out of bounds: the vector has %d lanes", which.value.i,
                         lanes);
    }
    Number number = expr->op == OP_EXTRACT  ? interpret_expr(interpreter, expr->args[0], (int)which.value.i)
                    : which.value.i == lane ? interpret_expr(interpreter, expr->args[2], 0)
                                            : interpret_expr(interpreter, expr->args[0], lane);
    if (which.error != 0) number.error = INFINITY;
    return number;
}

/* A lane of the first two operands laid end to end. */
static Number joined_lane(Interpreter *interpreter, const Expr *expr, int64_t lane) {
    int lanes = expr->args[0]->type.lanes;
    return interpret_expr(interpreter, expr->args[lane >= lanes], (int)(lane % lanes));
}

static Number fold_lanes(Interpreter *interpreter, const Expr *expr) {
    static const Op ops[OP_COUNT] = {
        [OP_HSUM] = OP_ADD, [OP_HMIN] = OP_MIN, [OP_HMAX] = OP_MAX, [OP_ANY] = OP_OR, [OP_ALL] = OP_AND};
    Type type = expr->args[0]->type;
    Number lanes[MAX_LANES] = {0};
    for (int lane = 0; lane < type.lanes; lane++) lanes[lane] = interpret_expr(interpreter, expr->args[0], lane);
    interpreter->speculation_depth++;
    for (int half = type.lanes / 2; half; half /= 2)
        for (int k = 0; k < half; k++)
            lanes[k] = interpret_op(interpreter, expr, ops[expr->op], type.scalar, type.scalar,
                                    (Number[3]){lanes[k], lanes[k + half]});
    interpreter->speculation_depth--;
    return lanes[0];
}

/* Each lane of a vector built on it would otherwise fold it again. */
static Number across(Interpreter *interpreter, const Expr *expr) {
    Remembered *remembered = &interpreter->remembered[expr->location.offset % REMEMBERED_COUNT];
    if (remembered->expr == expr && remembered->statement == interpreter->statement_started) return remembered->number;
    Number number = fold_lanes(interpreter, expr);
    *remembered = (Remembered){expr, interpreter->statement_started, number};
    return number;
}

Number interpret_expr(Interpreter *interpreter, const Expr *expr, int lane) {
    if (expr->op == OP_CONST) return (Number){expr->value, 0};
    if (expr->type.lanes == 1) lane = 0;
    if (expr->op == OP_VAR) {
        const Slot *slot = interpreter->slots[expr->var->id];
        return slot->lanes ? slot->lanes[lane] : cells_read(interpreter, expr, lane);
    }
    interpreter_spend(interpreter, 1);
    switch (expr->op) {
    case OP_LOAD: return load(interpreter, expr, lane);
    case OP_CALL: return interpret_call(interpreter, expr);
    case OP_AND_THEN:
    case OP_OR_ELSE: return short_circuit(interpreter, expr);
    case OP_SELECT:
    case OP_CHOOSE: return choose(interpreter, expr, lane);
    case OP_BROADCAST: return interpret_expr(interpreter, expr->args[0], 0);
    case OP_RAMP: return ramp(interpreter, expr, lane);
    case OP_VECTOR: return interpret_expr(interpreter, expr->args[lane], 0);
    case OP_EXTRACT:
    case OP_INSERT: return pick_lane(interpreter, expr, lane);
    case OP_SHUFFLE: return joined_lane(interpreter, expr, expr->args[2 + lane]->value.i);
    case OP_CONCAT: return joined_lane(interpreter, expr, lane);
    case OP_SLICE: return interpret_expr(interpreter, expr->args[0], (int)expr->args[1]->value.i + lane);
    case OP_HSUM:
    case OP_HMIN:
    case OP_HMAX:
    case OP_ANY:
    case OP_ALL: return across(interpreter, expr);
    default: return lanewise(interpreter, expr, lane);
    }
}
