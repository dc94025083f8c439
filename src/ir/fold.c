/* The constructors of expr.h that simplify what they build. */
#include "ir/evaluate.h"
#include "ir/expr.h"

static Expr *unbroadcast(Expr *expr) {
    return expr->op == OP_BROADCAST ? expr->args[0] : expr;
}

static Expr *fold_constants(Context *context, Op op, Type type, int count, Expr *const *args) {
    Value operands[3], result;
    for (int i = 0; i < count; i++) {
        if (unbroadcast(args[i])->op != OP_CONST) return NULL;
        operands[i] = unbroadcast(args[i])->value;
    }
    if (evaluate_op(op, args[0]->type.scalar, type.scalar, operands, &result) != FAULT_NONE) return NULL;
    return expr_constant(context, type, result);
}

static Expr *lanewise(Context *context, Op op, Type type, int count, Expr *const *args) {
    Expr *folded = fold_constants(context, op, type, count, args);
    return folded ? folded : expr_new(context, op, type, count, args);
}

static Expr *truth_identity(Op op, Expr *a, Expr *b) {
    if (op != OP_AND && op != OP_AND_THEN && op != OP_OR && op != OP_OR_ELSE) return NULL;
    bool neutral = op == OP_AND || op == OP_AND_THEN;
    if (expr_is_integer(a, NULL)) return expr_is_number(a, neutral) ? b : a;
    if (expr_is_integer(b, NULL)) return expr_is_number(b, neutral) ? a : b;
    return NULL;
}

static Expr *integer_identity(Op op, Expr *a, Expr *b) {
    switch (op) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR: return expr_is_number(a, 0) ? b : expr_is_number(b, 0) ? a : NULL;
    case OP_SUB:
    case OP_SHL:
    case OP_SHR: return expr_is_number(b, 0) ? a : NULL;
    case OP_MUL:
        if (expr_is_number(a, 1) || expr_is_number(b, 0)) return b;
        return expr_is_number(b, 1) || expr_is_number(a, 0) ? a : NULL;
    case OP_DIV: return expr_is_number(b, 1) ? a : NULL;
    case OP_MIN:
    case OP_MAX: return expr_equal(a, b) ? a : NULL;
    default: return NULL;
    }
}

static bool is_linear_in_lanes(const Expr *expr) {
    return expr->op == OP_RAMP || expr->op == OP_BROADCAST;
}

static Expr *lane_stride(Context *context, Expr *expr) {
    return expr->op == OP_RAMP ? expr->args[1] : expr_number(context, expr->args[0]->type, 0);
}

/* Keeps i64 vectors as ramps for as long as possible, because a subscript that is one needs no gather. */
static Expr *combine_ramps(Context *context, Op op, Expr *a, Expr *b) {
    if (a->type.scalar != SCALAR_I64 || !is_linear_in_lanes(a) || !is_linear_in_lanes(b)) return NULL;
    Expr *stride;
    if (op == OP_ADD || op == OP_SUB)
        stride = expr_binary(context, op, lane_stride(context, a), lane_stride(context, b));
    else if (op == OP_MUL && b->op == OP_BROADCAST)
        stride = expr_mul(context, lane_stride(context, a), b->args[0]);
    else if (op == OP_MUL && a->op == OP_BROADCAST)
        stride = expr_mul(context, a->args[0], lane_stride(context, b));
    else
        return NULL;
    return expr_ramp(context, expr_binary(context, op, a->args[0], b->args[0]), stride, a->type.lanes);
}

static Type result_type(Op op, Type operand) {
    if (op_info(op)->kind == OP_KIND_COMPARE) return type_of(SCALAR_BOOL, operand.lanes);
    if (op == OP_ANY || op == OP_ALL) return TYPE_BOOL;
    return op_info(op)->kind == OP_KIND_ACROSS ? type_of(operand.scalar, 1) : operand;
}

Expr *expr_unary(Context *context, Op op, Expr *a) {
    if (op_info(op)->kind == OP_KIND_EFFECT) return expr_new(context, op, TYPE_VOID, 1, &a);
    if (op_info(op)->kind == OP_KIND_ACROSS && a->type.lanes == 1) return a;
    if (!op_is_lanewise(op)) return expr_new(context, op, result_type(op, a->type), 1, &a);
    if (op == OP_NOT && a->op == OP_NOT) return a->args[0];
    if (op == OP_NEG && a->op == OP_RAMP && a->type.scalar == SCALAR_I64) return expr_times(context, a, -1);
    return lanewise(context, op, result_type(op, a->type), 1, &a);
}

static int widest(int count, Expr *const *args) {
    int lanes = 1;
    for (int i = 0; i < count; i++)
        if (args[i]->type.lanes > lanes) lanes = args[i]->type.lanes;
    return lanes;
}

Expr *expr_binary(Context *context, Op op, Expr *a, Expr *b) {
    int64_t lane;
    if (op == OP_EXTRACT && expr_is_integer(b, &lane) && lane >= 0 && lane < a->type.lanes)
        return expr_slice(context, a, (int)lane, 1);
    if (op == OP_EXTRACT) return expr_new(context, op, type_of(a->type.scalar, 1), 2, (Expr *[]){a, b});
    if (op == OP_CONCAT) {
        Op joining = a->type.lanes == 1 ? OP_VECTOR : OP_CONCAT;
        return expr_new(context, joining, type_of(a->type.scalar, 2 * a->type.lanes), 2, (Expr *[]){a, b});
    }
    int lanes = widest(2, (Expr *[]){a, b});
    a = expr_broadcast(context, a, lanes);
    b = expr_broadcast(context, b, lanes);
    Expr *simpler = NULL;
    if (scalar_is_truth(a->type.scalar)) simpler = truth_identity(op, a, b);
    if (scalar_is_integer(a->type.scalar)) simpler = integer_identity(op, a, b);
    if (!simpler) simpler = combine_ramps(context, op, a, b);
    return simpler ? simpler : lanewise(context, op, result_type(op, a->type), 2, (Expr *[]){a, b});
}

Expr *expr_ternary(Context *context, Op op, Expr *a, Expr *b, Expr *c) {
    Expr *args[] = {a, b, c};
    if (op == OP_INSERT) return expr_new(context, op, a->type, 3, args);
    int lanes = widest(3, args);
    for (int i = op == OP_CHOOSE; i < 3; i++) args[i] = expr_broadcast(context, args[i], lanes);
    if (op == OP_FMA) return lanewise(context, op, args[0]->type, 3, args);
    if (expr_is_integer(a, NULL)) return args[expr_is_number(a, 0) ? 2 : 1];
    return expr_new(context, op, args[1]->type, 3, args);
}

static bool widens(Scalar from, Scalar to) {
    if (!scalar_is_integer(from) || !scalar_is_integer(to) || scalar_bytes(to) <= scalar_bytes(from)) return false;
    return scalar_is_signed(to) || scalar_is_unsigned(from);
}

Expr *expr_cast(Context *context, Op op, Scalar to, Expr *a) {
    if (a->type.scalar == to) return a;
    if (op == OP_CONVERT && a->op == OP_CONVERT && scalar_is_integer(to) &&
        widens(a->args[0]->type.scalar, a->type.scalar))
        return expr_convert(context, to, a->args[0]);
    return lanewise(context, op, type_of(to, a->type.lanes), 1, &a);
}

Expr *expr_slice(Context *context, Expr *vector, int first, int lanes) {
    Type type = type_of(vector->type.scalar, lanes);
    int half = vector->type.lanes / 2;
    if (lanes == vector->type.lanes) return vector;
    switch (vector->op) {
    case OP_BROADCAST: return expr_broadcast(context, vector->args[0], lanes);
    case OP_RAMP: {
        Expr *base = expr_add(context, vector->args[0], expr_times(context, vector->args[1], first));
        return expr_ramp(context, base, vector->args[1], lanes);
    }
    case OP_VECTOR:
        return lanes == 1 ? vector->args[first] : expr_new(context, OP_VECTOR, type, lanes, vector->args + first);
    case OP_CONCAT: return expr_slice(context, vector->args[first / half], first % half, lanes);
    default:
        return expr_new(context, lanes == 1 ? OP_EXTRACT : OP_SLICE, type, 2,
                        (Expr *[]){vector, expr_index(context, first)});
    }
}

static Expr *with_operands(Context *context, const Expr *expr, Expr *const *args) {
    OpKind kind = op_info(expr->op)->kind;
    /* A mask's type does not follow from the operands, so an operation that gives one stays as it is. */
    bool is_mask = scalar_is_truth(expr->type.scalar) && expr->type.scalar != SCALAR_BOOL;
    if (kind == OP_KIND_CAST) return expr_cast(context, expr->op, expr->type.scalar, args[0]);
    if (expr->op == OP_LOAD) return expr_load(context, expr->var, args, expr->mask);
    if (expr->op == OP_BROADCAST) return expr_broadcast(context, args[0], expr->type.lanes);
    if (expr->op == OP_RAMP) return expr_ramp(context, args[0], args[1], expr->type.lanes);
    if (expr->op == OP_SLICE) return expr_slice(context, args[0], (int)args[1]->value.i, expr->type.lanes);
    bool folds = op_is_lanewise(expr->op) || kind == OP_KIND_ACROSS || expr->op == OP_CHOOSE || expr->op == OP_EXTRACT;
    if (folds && !is_mask && expr->count == 1) return expr_unary(context, expr->op, args[0]);
    if (folds && !is_mask && expr->count == 2) return expr_binary(context, expr->op, args[0], args[1]);
    if (folds && !is_mask) return expr_ternary(context, expr->op, args[0], args[1], args[2]);
    Expr changed = *expr;
    changed.args = (Expr **)args;
    return expr_copy(context, &changed);
}

Expr *expr_rebuild(Context *context, const Expr *expr, Expr *const *args) {
    Expr *rebuilt = with_operands(context, expr, args);
    if (rebuilt->op == OP_LOAD && expr->op == OP_LOAD) rebuilt->alignment = expr->alignment;
    bool lost_location = rebuilt->op == expr->op && expr->location.source && !rebuilt->location.source;
    return lost_location ? expr_at(context, rebuilt, expr->location) : rebuilt;
}
