/* In a vector loop, does integer arithmetic in the narrowest type that the values fit, for more lanes to a register.
 *
 *     var sum: i32 = 9 * i32(a[i]);  sum -= i32(b[i]);  c[i] = u8(clamp(sum, 0, 255));
 *     var sum: i16 = 9 * i16(a[i]);  sum -= i16(b[i]);  c[i] = saturate_u8(sum);
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "analysis/variance.h"
#include "ir/walk.h"

typedef struct {
    Facts *facts;
    const Variance *variance;
    Map overall;  /* a variable of the loop to the Range of all that it ever holds */
    Map narrowed; /* a variable to the OP_VAR of its narrower self */
} Narrower;

static void hold_range(Narrower *narrower, const Var *var, Range range, bool is_certain) {
    Range *overall = map_get(&narrower->overall, var);
    if (!overall) return;
    if (!range_fits(range, var->type.scalar)) range = range_of_type(var->type.scalar);
    *overall = range_union(*overall, range);
    facts_set_range(narrower->facts, var, is_certain ? range : *overall);
}

/* Follows the ranges through the statements in order. What an inner loop changes may be anything. */
static void trace(Narrower *narrower, Block block, bool is_certain) {
    Context *context = narrower->facts->context;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_DECLARE && stmt->value && scalar_is_integer(stmt->var->type.scalar)) {
            Range range = facts_range(narrower->facts, stmt->value);
            map_put(context->arena, &narrower->overall, stmt->var, arena_copy(context->arena, &range, sizeof range));
            facts_set_range(narrower->facts, stmt->var, range);
        } else if (stmt->kind == STMT_ASSIGN && stmt->target->op == OP_VAR) {
            Expr *value =
                stmt->update == OP_NONE ? stmt->value : expr_binary(context, stmt->update, stmt->target, stmt->value);
            hold_range(narrower, stmt->target->var, facts_range(narrower->facts, value), is_certain);
        }
        VarList carried = stmt->kind == STMT_IF ? (VarList){0} : block_outputs(context, stmt->body);
        EACH (var, carried) hold_range(narrower, *var, range_of_type((*var)->type.scalar), false);
        trace(narrower, stmt->body, false);
        trace(narrower, stmt->otherwise, false);
    }
}

/* Whether the operand can be had in `type` with no instruction that narrows a vector. */
static bool is_available(Narrower *narrower, Expr *operand, Scalar type) {
    if (!range_fits(facts_range(narrower->facts, operand), type)) return false;
    if (!variance_varies(narrower->variance, operand)) return true;
    if (operand->op != OP_CONVERT) return false;
    Scalar source = operand->args[0]->type.scalar;
    return source == SCALAR_BOOL || (scalar_is_integer(source) && scalar_bytes(source) <= scalar_bytes(type));
}

static Expr *convert_available(Context *context, Expr *operand, Scalar type) {
    bool is_exact = operand->op == OP_CONVERT && !scalar_is_float(operand->args[0]->type.scalar) &&
                    scalar_bytes(operand->args[0]->type.scalar) < scalar_bytes(operand->type.scalar);
    return expr_convert(context, type, is_exact ? operand->args[0] : operand);
}

static bool only_picks(Op op) {
    return op == OP_MIN || op == OP_MAX || op == OP_SELECT || op == OP_CHOOSE || op_info(op)->kind == OP_KIND_COMPARE ||
           op_info(op)->kind == OP_KIND_BITS;
}

static bool works_in(Narrower *narrower, Expr *expr, Scalar type) {
    int first = expr->op == OP_SELECT || expr->op == OP_CHOOSE;
    if (scalar_bytes(type) >= scalar_bytes(expr->args[first]->type.scalar) ||
        (type == SCALAR_U8 && !only_picks(expr->op)))
        return false;
    for (int i = first; i < expr->count; i++)
        if (!is_available(narrower, expr->args[i], type)) return false;
    Range right = facts_range(narrower->facts, expr->args[expr->count - 1]);
    if ((expr->op == OP_SHL || expr->op == OP_SHR) && right.high >= 8 * scalar_bytes(type)) return false;
    if ((expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) && right.low < 0) return false;
    return range_fits(facts_range(narrower->facts, expr), type);
}

static const Scalar narrow_types[] = {SCALAR_U8, SCALAR_I16, SCALAR_U16, SCALAR_I32};

static Expr *narrow_operation(Narrower *narrower, Expr *expr) {
    Context *context = narrower->facts->context;
    int first = expr->op == OP_SELECT || expr->op == OP_CHOOSE;
    bool is_candidate =
        op_info(expr->op)->kind == OP_KIND_NUMBER || only_picks(expr->op) || expr->op == OP_SHL || expr->op == OP_SHR;
    if (!is_candidate || !scalar_is_integer(expr->args[first]->type.scalar) ||
        !variance_varies(narrower->variance, expr))
        return expr;
    for (int t = 0; t < COUNT_OF(narrow_types); t++) {
        if (!works_in(narrower, expr, narrow_types[t])) continue;
        Expr *args[3] = {expr->args[0]};
        for (int i = first; i < expr->count; i++) args[i] = convert_available(context, expr->args[i], narrow_types[t]);
        return expr_convert(context, expr->type.scalar, expr_rebuild(context, expr, args));
    }
    return expr;
}

static Expr *strip_limit(Expr *expr, Op op, int64_t limit) {
    for (int side = 0; expr->op == op && side < 2; side++)
        if (expr_is_number(expr->args[side], limit)) return expr->args[1 - side];
    return expr;
}

/* u8(clamp(x, 0, 255)) */
static Expr *saturate(Narrower *narrower, Expr *conversion) {
    Scalar to = conversion->type.scalar;
    Expr *clamped = conversion->args[0];
    if (!scalar_is_integer(to) || !scalar_is_signed(clamped->type.scalar) ||
        scalar_bytes(to) >= scalar_bytes(clamped->type.scalar))
        return conversion;
    Range limits = range_of_type(to);
    Expr *inner =
        strip_limit(strip_limit(strip_limit(clamped, OP_MAX, limits.low), OP_MIN, limits.high), OP_MAX, limits.low);
    if (inner == clamped || !range_fits(facts_range(narrower->facts, clamped), to)) return conversion;
    return expr_cast(narrower->facts->context, OP_SATURATE, to, inner);
}

/* There is no vector division of 32-bit integers, but small ones are exact as floats. Half a unit keeps the product
 * clear of the whole numbers, by more than its rounding. */
static Expr *divide_as_floats(Narrower *narrower, Expr *expr) {
    Context *context = narrower->facts->context;
    int64_t divisor;
    if (expr->op != OP_DIV || scalar_bytes(expr->type.scalar) != 4 || !expr_is_integer(expr->args[1], &divisor) ||
        divisor < 3 || !(divisor & (divisor - 1)) || !variance_varies(narrower->variance, expr))
        return expr;
    Range range = facts_range(narrower->facts, expr->args[0]);
    if (range.low < 0 || range.high >= 1 << 20) return expr;
    Expr *number = expr_convert(context, SCALAR_F32, expr_convert(context, SCALAR_I32, expr->args[0]));
    Expr *inverse = expr_constant(context, number->type, (Value){.f = (float)(1 / (double)divisor)});
    Expr *product =
        expr_mul(context, expr_add(context, number, expr_constant(context, number->type, (Value){.f = 0.5})), inverse);
    return expr_convert(context, expr->type.scalar, expr_convert(context, SCALAR_I32, product));
}

static Expr *narrow_expr(Context *context, Expr *expr, void *data) {
    Narrower *narrower = data;
    Expr *narrow = expr->op == OP_VAR ? map_get(&narrower->narrowed, expr->var) : NULL;
    if (narrow) return expr_convert(context, expr->type.scalar, narrow);
    if (expr->op == OP_CONVERT) return saturate(narrower, expr);
    return expr->count && expr->op != OP_LOAD ? divide_as_floats(narrower, narrow_operation(narrower, expr)) : expr;
}

static void narrow_declaration(Narrower *narrower, Stmt *stmt) {
    Context *context = narrower->facts->context;
    const Range *overall = map_get(&narrower->overall, stmt->var);
    if (!overall) return;
    facts_set_range(narrower->facts, stmt->var, *overall);
    for (int t = 1; t < COUNT_OF(narrow_types) && variance_var_varies(narrower->variance, stmt->var); t++) {
        Scalar type = narrow_types[t];
        if (scalar_bytes(type) >= scalar_bytes(stmt->var->type.scalar) || !range_fits(*overall, type) ||
            !is_available(narrower, stmt->value, type))
            continue;
        Var *narrow = var_copy(context, stmt->var);
        narrow->type.scalar = type;
        map_put(context->arena, &narrower->narrowed, stmt->var, expr_var(context, narrow));
        map_put(context->arena, (Map *)&narrower->variance->varying, narrow, narrow);
        facts_set_range(narrower->facts, narrow, *overall);
        stmt->var = narrow;
        stmt->value = convert_available(context, stmt->value, type);
        return;
    }
}

static bool narrow_stmt(Stmt *stmt, void *data) {
    Narrower *narrower = data;
    Context *context = narrower->facts->context;
    Expr *narrow = stmt->kind == STMT_ASSIGN ? map_get(&narrower->narrowed, stmt->target->var) : NULL;
    if (narrow && stmt->update != OP_NONE) {
        stmt->value = expr_binary(context, stmt->update, stmt->target, stmt->value);
        stmt->update = OP_NONE;
        stmt->is_wrapping = false;
    }
    stmt_rewrite_own_exprs(context, stmt, narrow_expr, narrower);
    if (stmt->kind == STMT_DECLARE) narrow_declaration(narrower, stmt);
    if (!narrow) return false;
    stmt->target = narrow;
    stmt->value = convert_available(context, stmt->value, narrow->type.scalar);
    return false;
}

static bool narrow_loop(Stmt *stmt, void *facts) {
    if (stmt->kind != STMT_LOOP || stmt->mode != LOOP_VECTOR) return false;
    Narrower narrower = {.facts = facts, .variance = variance_of(((Facts *)facts)->context, stmt)};
    trace(&narrower, stmt->body, true);
    block_visit(stmt->body, narrow_stmt, &narrower);
    return false;
}

void pass_narrow_integers(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, narrow_loop, facts_of(context, kernel));
}
