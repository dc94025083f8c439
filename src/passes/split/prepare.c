/* Brings vector expressions, still at their full width, into the forms that the ISA tables spell:
 *
 *     select(i + iota(8) < n, u8(x), y)    becomes    select(lanes_below(i, n), u8(i16(x)), y)
 *
 * Conversions narrow by one step at a time, and masks take part only in logic, selection and memory accesses. */
#include "passes/split/splitter.h"

enum { USUAL_MASK_BYTES = 4 };

typedef struct {
    Context *context;
    const Machine *machine;
    Map widths;
    Map masks; /* the variable that stands for each bool vector variable */
} Preparer;

static bool can_change(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_LOAD || (expr->var && var_is_writable(expr->var));
}

static Expr *replace_ramp(Context *context, Expr *expr, void *ramps) {
    (void)context;
    Expr *ramp = expr->op == OP_VAR ? map_get(ramps, expr->var) : NULL;
    return ramp ? ramp : expr;
}

/* Rewrites that hold with or without vector registers. */
static Expr *normalize(Context *context, Expr *expr, void *ramps) {
    if (expr->op == OP_HSUM && scalar_is_signed(expr->type.scalar)) {
        Expr *bits = expr_convert(context, scalar_integer(scalar_bytes(expr->type.scalar), false), expr->args[0]);
        return expr_convert(context, expr->type.scalar, expr_unary(context, OP_HSUM, bits));
    }
    if (expr->op == OP_INSERT && (!expr_is_integer(expr->args[1], NULL) || scalar_is_truth(expr->type.scalar))) {
        Scalar count = scalar_integer(scalar_bytes(expr->type.scalar), false);
        Expr *lanes = expr_ramp(context, expr_number(context, type_of(count, 1), 0),
                                expr_number(context, type_of(count, 1), 1), expr->type.lanes);
        Expr *is_there = expr_binary(context, OP_EQ, lanes, expr_convert(context, count, expr->args[1]));
        return expr_ternary(context, OP_SELECT, is_there, expr->args[2], expr->args[0]);
    }
    return replace_ramp(context, expr, ramps);
}

/* A subscript is cheap only if it is seen to be a ramp, so names for ramps are replaced by them. */
static void normalize_block(Context *context, Block block, Map *ramps) {
    EACH (item, block) {
        Stmt *stmt = *item;
        stmt_rewrite_own_exprs(context, stmt, normalize, ramps);
        Expr *value = stmt->kind == STMT_DECLARE && stmt->var->kind == VAR_LET ? stmt->value : NULL;
        bool is_ramp = value && value->type.scalar == SCALAR_I64 && (value->op == OP_RAMP || value->op == OP_BROADCAST);
        if (is_ramp && !expr_visit(value, can_change, NULL)) map_put(context->arena, ramps, stmt->var, value);
        normalize_block(context, stmt->body, ramps);
        normalize_block(context, stmt->otherwise, ramps);
    }
}

static Expr *prepare(Preparer *preparer, Expr *expr);
static Expr *prepare_mask(Preparer *preparer, Expr *mask, int width);

static int width_of(const Preparer *preparer, const Expr *mask, int preferred) {
    int width = masks_natural_width(&preparer->widths, mask, preferred);
    return width ? width : preferred ? preferred : USUAL_MASK_BYTES;
}

static Scalar half_as_wide(Scalar scalar) {
    int bytes = scalar_bytes(scalar) / 2;
    return scalar_is_truth(scalar) ? scalar_mask(bytes) : scalar_integer(bytes, scalar_is_signed(scalar));
}

static Expr *convert_in_steps(Context *context, Op op, Scalar to, Expr *a) {
    Scalar from = a->type.scalar;
    if (from == to) return a;
    bool mixes_kinds = scalar_is_float(from) != scalar_is_float(to);
    if (mixes_kinds && (scalar_bytes(from) < 4 || scalar_bytes(to) < 4))
        return convert_in_steps(context, op, to, convert_in_steps(context, op, SCALAR_I32, a));
    if (scalar_bytes(from) > 2 * scalar_bytes(to))
        return convert_in_steps(context, op, to, convert_in_steps(context, op, half_as_wide(from), a));
    return split_node(context, op, type_of(to, a->type.lanes), a, NULL);
}

/* Unsigned, because it may wrap. */
static Expr *narrow_ramp(Context *context, const Expr *ramp, Scalar to) {
    Scalar bits = scalar_integer(scalar_bytes(to), false);
    Expr *narrow = expr_ramp(context, expr_convert(context, bits, ramp->args[0]),
                             expr_convert(context, bits, ramp->args[1]), ramp->type.lanes);
    return convert_in_steps(context, OP_CONVERT, to, narrow);
}

static Expr *select_numbers(Context *context, Expr *mask, Type type, int64_t if_true) {
    Expr *args[] = {mask, expr_number(context, type, if_true), expr_number(context, type, 0)};
    return expr_new(context, OP_SELECT, type, 3, args);
}

/* A bool vector as integers that are all ones or zero. */
static Expr *mask_bits(Preparer *preparer, Expr *mask, int width) {
    Context *context = preparer->context;
    Type type = type_of(scalar_integer(width, true), mask->type.lanes);
    return split_node(context, OP_BITCAST, type, prepare_mask(preparer, mask, width), NULL);
}

static Expr *is_nonzero(Context *context, Expr *numbers) {
    Type type = type_of(scalar_mask(scalar_bytes(numbers->type.scalar)), numbers->type.lanes);
    return split_node(context, OP_NE, type, numbers, expr_number(context, numbers->type, 0));
}

static Expr *prepare_cast(Preparer *preparer, const Expr *cast) {
    Context *context = preparer->context;
    Scalar to = cast->type.scalar;
    if (masks_is_bool_vector(cast->args[0]))
        return select_numbers(context, prepare_mask(preparer, cast->args[0], scalar_bytes(to)), cast->type, 1);
    Expr *narrow = idioms_stay_narrow(context, cast);
    if (narrow) return prepare(preparer, narrow);
    Expr *a = prepare(preparer, cast->args[0]);
    if (a->op == OP_BROADCAST)
        return expr_broadcast(context, expr_cast(context, cast->op, to, a->args[0]), a->type.lanes);
    if (cast->op == OP_CONVERT && a->op == OP_RAMP && a->type.scalar == SCALAR_I64 && !scalar_is_float(to))
        return narrow_ramp(context, a, to);
    if (cast->op != OP_CONVERT && cast->op != OP_SATURATE) return split_node(context, cast->op, cast->type, a, NULL);
    return convert_in_steps(context, cast->op, to, a);
}

/* Bools in memory are read and written as u8. */
static Expr *prepare_operands(Preparer *preparer, const Expr *expr, Type type, int mask_width) {
    Expr *copy = expr_copy(preparer->context, expr);
    copy->type = type;
    for (int k = 0; k < expr->count; k++) {
        Expr *arg = expr->args[k];
        copy->args[k] = masks_is_bool_vector(arg) ? prepare_mask(preparer, arg, mask_width) : prepare(preparer, arg);
    }
    if (expr->mask) copy->mask = prepare_mask(preparer, expr->mask, scalar_bytes(type.scalar));
    return copy;
}

static Expr *tail_test(Preparer *preparer, const Expr *compare, Type type) {
    Context *context = preparer->context;
    bool ramp_is_left = compare->args[0]->op == OP_RAMP;
    Expr *base = prepare(preparer, compare->args[!ramp_is_left]->args[0]);
    Expr *bound = prepare(preparer, compare->args[ramp_is_left]->args[0]);
    bool wants_low_lanes = (compare->op == OP_LT || compare->op == OP_LE) == ramp_is_left;
    bool low_lanes_include_bound = (compare->op == OP_LE || compare->op == OP_GE) == wants_low_lanes;
    Expr *low = split_node(context, OP_LANES_BELOW, type, expr_plus(context, base, -low_lanes_include_bound), bound);
    return wants_low_lanes ? low : split_node(context, OP_NOT, type, low, NULL);
}

/* Operations that masks lack are done on integers. */
static Expr *through_integers(Preparer *preparer, const Expr *expr, Type type) {
    Context *context = preparer->context;
    bool compares = op_info(expr->op)->kind == OP_KIND_COMPARE;
    Scalar integer = scalar_integer(scalar_bytes(type.scalar), true);
    Expr *copy = expr_copy(context, expr);
    copy->type = compares ? type : type_of(integer, type.lanes);
    for (int k = 0; k < expr->count; k++)
        if (expr->args[k]->type.scalar == SCALAR_BOOL)
            copy->args[k] = prepare(preparer, expr_convert(context, integer, expr->args[k]));
    return compares ? copy : is_nonzero(context, copy);
}

static Expr *mask_variable(Preparer *preparer, Var *var, int width) {
    Var *mask = map_get(&preparer->masks, var);
    if (!mask) {
        mask = var_copy(preparer->context, var);
        mask->type.scalar = scalar_mask(width);
        map_put(preparer->context->arena, &preparer->masks, var, mask);
    }
    return expr_var(preparer->context, mask);
}

static Expr *natural_mask(Preparer *preparer, Expr *mask, int width) {
    Context *context = preparer->context;
    Type type = type_of(scalar_mask(width), mask->type.lanes);
    if (masks_is_tail_test(mask)) return tail_test(preparer, mask, type);
    switch (mask->op) {
    case OP_VAR: return mask_variable(preparer, mask->var, width);
    case OP_LOAD: return is_nonzero(context, prepare_operands(preparer, mask, type_of(SCALAR_U8, type.lanes), 1));
    case OP_CONVERT:
    case OP_BITCAST: return is_nonzero(context, prepare(preparer, mask->args[0]));
    case OP_VECTOR:
    case OP_SHUFFLE: return through_integers(preparer, mask, type);
    default:
        if (op_info(mask->op)->kind == OP_KIND_COMPARE && masks_is_bool_vector(mask->args[0]))
            return through_integers(preparer, mask, type);
        return prepare_operands(preparer, mask, type, width);
    }
}

static Expr *prepare_mask(Preparer *preparer, Expr *mask, int width) {
    Expr *natural = natural_mask(preparer, mask, width_of(preparer, mask, width));
    return convert_in_steps(preparer->context, OP_CONVERT, scalar_mask(width), natural);
}

/* The mask of `select(mask, 1, 0)` or `i32(mask)`. Subtracting its bits counts it in one instruction. */
static Expr *counted_mask(const Preparer *preparer, const Expr *addend) {
    bool is_count = addend->op == OP_CONVERT || (addend->op == OP_SELECT && expr_is_number(addend->args[1], 1) &&
                                                 expr_is_number(addend->args[2], 0));
    bool pays = scalar_is_integer(addend->type.scalar) && !preparer->machine->has_mask_registers;
    return is_count && pays && masks_is_bool_vector(addend->args[0]) ? addend->args[0] : NULL;
}

static Expr *count_bits(Preparer *preparer, Expr *mask, Scalar scalar) {
    return convert_in_steps(preparer->context, OP_CONVERT, scalar, mask_bits(preparer, mask, scalar_bytes(scalar)));
}

/* select(m, x + y, x) is x + select(m, y, 0) for integers, and an `and` is cheaper than a blend. */
static Expr *without_blend(const Preparer *preparer, Expr *select) {
    Context *context = preparer->context;
    Expr *changed = select->args[1];
    if (!scalar_is_integer(select->type.scalar) || preparer->machine->has_mask_registers) return select;
    if ((changed->op != OP_ADD && changed->op != OP_SUB) || !expr_equal(changed->args[0], select->args[2]))
        return select;
    Expr *zero = expr_number(context, select->type, 0);
    Expr *step = expr_ternary(context, OP_SELECT, select->args[0], changed->args[1], zero);
    return split_node(context, changed->op, select->type, changed->args[0], step);
}

static Expr *prepare(Preparer *preparer, Expr *expr) {
    if (!expr || (!expr->count && !expr->mask)) return expr;
    if (expr->type.lanes == 1) {
        bool reads_mask = masks_is_bool_vector(expr->args[0]);
        if (reads_mask && expr->op == OP_EXTRACT && !expr_is_integer(expr->args[1], NULL)) {
            Expr *bits = mask_bits(preparer, expr->args[0], width_of(preparer, expr->args[0], 0));
            Expr *lane = expr_binary(preparer->context, OP_EXTRACT, bits, prepare(preparer, expr->args[1]));
            return expr_convert(preparer->context, SCALAR_BOOL, lane);
        }
        return prepare_operands(preparer, expr, expr->type, reads_mask ? width_of(preparer, expr->args[0], 0) : 0);
    }
    if (op_info(expr->op)->kind == OP_KIND_CAST) return prepare_cast(preparer, expr);
    if (expr->op == OP_SELECT) expr = without_blend(preparer, expr);
    Expr *mask = expr->op == OP_ADD ? counted_mask(preparer, expr->args[1]) : NULL;
    if (!mask) return prepare_operands(preparer, expr, expr->type, scalar_bytes(expr->type.scalar));
    return split_node(preparer->context, OP_SUB, expr->type, prepare(preparer, expr->args[0]),
                      count_bits(preparer, mask, expr->type.scalar));
}

static void prepare_bool_assignment(Preparer *preparer, Stmt *stmt) {
    Context *context = preparer->context;
    Expr *target = stmt->target ? stmt->target : expr_var(context, stmt->var);
    if (target->op == OP_LOAD) {
        stmt->target = prepare_operands(preparer, target, type_of(SCALAR_U8, target->type.lanes), 1);
        stmt->value = prepare(preparer, expr_convert(context, SCALAR_U8, stmt->value));
        return;
    }
    target = mask_variable(preparer, target->var, width_of(preparer, target, 0));
    stmt->value = prepare_mask(preparer, stmt->value, scalar_bytes(target->type.scalar));
    if (stmt->target)
        stmt->target = target;
    else
        stmt->var = target->var;
}

static bool adds_to_total(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN && (stmt->update == OP_ADD || stmt->update == OP_SUB) &&
           stmt->target->var->is_total && stmt->target->type.lanes > 1 && scalar_is_integer(stmt->target->type.scalar);
}

static bool prepare_stmt(Stmt *stmt, void *data) {
    Preparer *preparer = data;
    if (stmt->value && masks_is_bool_vector(stmt->value)) {
        prepare_bool_assignment(preparer, stmt);
        return false;
    }
    Expr *grouped =
        adds_to_total(stmt) ? idioms_sum_in_groups(preparer->context, stmt->value, &preparer->widths) : NULL;
    if (grouped) stmt->value = grouped;
    Expr *mask = stmt->kind == STMT_ASSIGN && stmt->update == OP_ADD ? counted_mask(preparer, stmt->value) : NULL;
    if (mask) stmt->update = OP_SUB;
    stmt->value = mask ? count_bits(preparer, mask, stmt->value->type.scalar) : prepare(preparer, stmt->value);
    stmt->target = prepare(preparer, stmt->target);
    stmt->start = prepare(preparer, stmt->start);
    stmt->end = prepare(preparer, stmt->end);
    return false;
}

void split_prepare(Context *context, Kernel *kernel, const Machine *machine) {
    Map ramps = {0};
    normalize_block(context, kernel->body, &ramps);
    kernel->result = expr_rewrite(context, kernel->result, normalize, &ramps);
    if (!machine->vector_bytes) return;
    Preparer preparer = {.context = context, .machine = machine};
    masks_choose_widths(context, kernel->body, &preparer.widths);
    block_visit(kernel->body, prepare_stmt, &preparer);
    kernel->result = prepare(&preparer, kernel->result);
}
