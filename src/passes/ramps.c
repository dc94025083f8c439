/* Loop indices are i64, and vectors of i64 are slow. The wide part of a ramp can stay a scalar:
 *
 *     i + iota(8) < n    =>   iota_i32(8) < i32(clamp(n, i - 9, i + 9) - i)
 *     i32(i + iota(8))   =>   i32(i) + iota_i32(8)
 *     f32(i + iota(8))   =>   f32(f64(i) + [0.0, 1.0, ...])
 *
 * And where i is known to be even:
 *
 *     (i + iota(8)) % 2      =>   [0, 1, 0, 1, ...]
 *     x[(i + iota(8)) / 2]   =>   x[i / 2..i / 2 + 4], with each lane twice
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/walk.h"

#include <stdlib.h>

typedef struct {
    Facts *facts;
    const Machine *machine;
    int data_bytes; /* of the narrowest lanes that the statement in hand loads, or 0 */
} Rewriter;

static bool is_small_ramp(const Expr *expr, int64_t *stride) {
    return expr->op == OP_RAMP && expr->type.scalar == SCALAR_I64 && expr_is_integer(expr->args[1], stride) &&
           *stride > -(1 << 20) && *stride < 1 << 20;
}

static Expr *offsets(Context *context, Scalar scalar, int64_t stride, int lanes) {
    Expr *items[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) items[lane] = expr_number(context, type_of(scalar, 1), lane * stride);
    return expr_new(context, OP_VECTOR, type_of(scalar, lanes), lanes, items);
}

static Expr *compare(const Rewriter *rewriter, Expr *expr, int side, int64_t stride) {
    Context *context = rewriter->facts->context;
    int lanes = expr->type.lanes,
        bytes = rewriter->data_bytes ? rewriter->data_bytes : rewriter->machine->vector_bytes / lanes;
    int64_t reach = llabs(stride) * lanes + 1;
    /* As wide as the data that the mask is likely to select, so that it needs no conversion. */
    if (bytes >= 8 && rewriter->machine->has_gather) return expr;
    Scalar scalar = scalar_integer(bytes < 1 ? 1 : bytes > 4 ? 4 : bytes, true);
    if (!range_fits((Range){-reach, reach}, scalar)) scalar = SCALAR_I32;
    Expr *base = expr->args[side]->args[0], *limit = expr->args[1 - side]->args[0], *args[2];
    Expr *near = expr_binary(context, OP_MIN, limit, expr_plus(context, base, reach));
    if (!facts_at_most(rewriter->facts, base, limit))
        near = expr_binary(context, OP_MAX, near, expr_plus(context, base, -reach));
    args[side] = offsets(context, scalar, stride, lanes);
    args[1 - side] = expr_convert(context, scalar, expr_sub(context, near, base));
    return expr_binary(context, expr->op, args[0], args[1]);
}

static Expr *convert(const Rewriter *rewriter, Expr *expr, int64_t stride) {
    Context *context = rewriter->facts->context;
    Expr *ramp = expr->args[0], *base = ramp->args[0];
    Scalar to = expr->type.scalar;
    int lanes = expr->type.lanes;
    Range range = facts_range(rewriter->facts, ramp);
    if (scalar_is_integer(to) || (scalar_is_float(to) && range_fits(range, SCALAR_I32))) {
        Scalar bits = scalar_integer(scalar_is_integer(to) ? scalar_bytes(to) : 4, false);
        Expr *sum = expr_add(context, expr_convert(context, bits, base), offsets(context, bits, stride, lanes));
        return expr_convert(context, to, scalar_is_integer(to) ? sum : expr_convert(context, SCALAR_I32, sum));
    }
    const int64_t exact = INT64_C(1) << 53;
    if (!scalar_is_float(to) || range.low < -exact || range.high > exact) return expr;
    return expr_convert(
        context, to,
        expr_add(context, expr_convert(context, SCALAR_F64, base), offsets(context, SCALAR_F64, stride, lanes)));
}

/* What a quotient or a remainder divides by, if each group of that many lanes has one quotient; else 0. */
static int period_of(Facts *facts, const Expr *expr) {
    int64_t stride, period;
    if (expr->count != 2 || !is_small_ramp(expr->args[0], &stride) || stride != 1 ||
        !expr_is_integer(expr->args[1], &period))
        return 0;
    Expr *base = expr->args[0]->args[0];
    bool is_even = period > 1 && period < expr->type.lanes && facts_factor(facts, base) % period == 0;
    return is_even && facts_range(facts, base).low >= 0 ? (int)period : 0;
}

static Expr *remainders(Context *context, const Expr *expr, int period) {
    Expr *items[MAX_LANES];
    for (int lane = 0; lane < expr->type.lanes; lane++) items[lane] = expr_index(context, lane % period);
    return expr_new(context, OP_VECTOR, expr->type, expr->type.lanes, items);
}

static Expr *load_repeating(Facts *facts, Expr *load) {
    Context *context = facts->context;
    Expr *subscripts[MAX_RANK];
    int period = 0, lanes = load->type.lanes, picks[MAX_LANES];
    for (int d = 0; d < load->count; d++) {
        Expr *subscript = subscripts[d] = load->args[d];
        if (subscript->op == OP_BROADCAST) subscripts[d] = subscript->args[0];
        if (subscripts[d]->type.lanes == 1) continue;
        if (period || subscript->op != OP_DIV || !(period = period_of(facts, subscript))) return load;
        Expr *first = expr_binary(context, OP_DIV, subscript->args[0]->args[0], expr_index(context, period));
        subscripts[d] = expr_ramp(context, first, expr_index(context, 1), lanes / period);
    }
    if (!period) return load;
    for (int lane = 0; lane < lanes; lane++) picks[lane] = lane / period;
    Expr *few = expr_load(context, load->var, subscripts, NULL);
    return expr_shuffle(context, few, few, picks, lanes);
}

static Expr *rewrite(Context *context, Expr *expr, void *rewriter) {
    Facts *facts = ((Rewriter *)rewriter)->facts;
    int64_t stride;
    if (expr->op == OP_LOAD && !expr->mask && !var_is_writable(expr->var)) return load_repeating(facts, expr);
    if ((expr->op == OP_REM || expr->op == OP_MOD) && period_of(facts, expr))
        return remainders(context, expr, period_of(facts, expr));
    if (expr->op == OP_CONVERT && is_small_ramp(expr->args[0], &stride)) return convert(rewriter, expr, stride);
    for (int side = 0; op_info(expr->op)->kind == OP_KIND_COMPARE && expr->count == 2 && side < 2; side++)
        if (is_small_ramp(expr->args[side], &stride) && expr->args[1 - side]->op == OP_BROADCAST)
            return compare(rewriter, expr, side, stride);
    return expr;
}

static bool note_data(Expr *expr, void *data) {
    int *narrowest = data, bytes = scalar_bytes(expr->type.scalar);
    if (expr->op == OP_LOAD && expr->type.lanes > 1 && (!*narrowest || bytes < *narrowest)) *narrowest = bytes;
    return false;
}

static bool rewrite_stmt(Stmt *stmt, void *data) {
    Rewriter *rewriter = data;
    rewriter->data_bytes = 0;
    stmt_visit_own_exprs(stmt, note_data, &rewriter->data_bytes);
    stmt_rewrite_own_exprs(rewriter->facts->context, stmt, rewrite, rewriter);
    return false;
}

void pass_narrow_ramps(Context *context, Kernel *kernel, const Machine *machine) {
    if (machine->vector_bytes)
        block_visit(kernel->body, rewrite_stmt, &(Rewriter){facts_of(context, kernel), machine, 0});
}
