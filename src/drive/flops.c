/* The kernel's control flow is kept, and its work replaced by a tally. A loop stays only if the tally needs its index:
 *
 *   for i in 0..n { for j in 0..i { s += a[i, j] * x[j]; } }     ->     for i in 0..n { if i > 0 { total += 2 * i; } }
 */
#include "drive/flops.h"

#include "ir/walk.h"

typedef struct {
    Context *context;
    Expr *total;
    Map lets; /* those that do not depend on data, with their values */
    bool is_unknown;
} Counter;

static bool depends_on_data(Expr *expr, void *data) {
    (void)data;
    if (expr->type.lanes > 1 || expr->op == OP_LOAD) return true;
    return expr->op == OP_VAR && expr->var->kind != VAR_VALUE && expr->var->kind != VAR_INDEX;
}

/* The expression over parameters and indices alone, or NULL. */
static Expr *known(Counter *counter, Expr *expr) {
    Expr *value = expr_substitute_all(counter->context, expr, &counter->lets);
    return expr_visit(value, depends_on_data, NULL) ? NULL : value;
}

static int op_flops(Op op, Type type) {
    if (!scalar_is_float(type.scalar)) return 0;
    if (op == OP_FMA) return 2 * type.lanes;
    bool is_arithmetic = op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_DIV || op == OP_SQRT;
    return is_arithmetic || op_info(op)->kind == OP_KIND_MATH ? type.lanes : 0;
}

static int64_t expr_flops(Counter *counter, const Expr *expr) {
    if (!expr) return 0;
    if (expr->op == OP_CHOOSE) {
        int64_t taken = expr_flops(counter, expr->args[1]);
        counter->is_unknown |= taken != expr_flops(counter, expr->args[2]);
        return expr_flops(counter, expr->args[0]) + taken;
    }
    int64_t count = op_flops(expr->op, expr->type);
    if (expr->op == OP_HSUM && scalar_is_float(expr->type.scalar)) count = expr->args[0]->type.lanes - 1;
    for (int i = 0; i < expr->count; i++) count += expr_flops(counter, expr->args[i]);
    return count;
}

static Block count_block(Counter *counter, Block block);

typedef struct {
    Context *context;
    Expr *factor;
} Scaling;

static bool scale_tally(Stmt *stmt, void *data) {
    const Scaling *scaling = data;
    if (stmt->kind == STMT_ASSIGN) stmt->value = expr_mul(scaling->context, stmt->value, scaling->factor);
    return false;
}

static void count_loop(Counter *counter, const Stmt *loop, Block *out) {
    Context *context = counter->context;
    Stmt *copy = stmt_new(context, STMT_LOOP, NOWHERE);
    *copy = (Stmt){.kind = STMT_LOOP, .var = loop->var, .step = loop->step, .body = count_block(counter, loop->body)};
    if (copy->body.count == 0) return;
    copy->start = known(counter, loop->start);
    copy->end = known(counter, loop->end);
    if (!copy->start || !copy->end || block_jumps(loop->body, STMT_BREAK) || block_jumps(loop->body, STMT_CONTINUE)) {
        counter->is_unknown = true;
    } else if (block_uses(copy->body, loop->var)) {
        block_add(context, out, copy);
    } else {
        /* Under a test, since bounds inside may divide by something that is 0 when this loop does not run. */
        Expr *trips = stmt_trip_count(context, copy);
        block_visit(copy->body, scale_tally, &(Scaling){context, expr_convert(context, SCALAR_F64, trips)});
        block_add(context, out,
                  stmt_if(context, expr_binary(context, OP_GT, trips, expr_index(context, 0)), copy->body));
    }
}

static void count_branches(Counter *counter, const Stmt *stmt, Block *out) {
    Block body = count_block(counter, stmt->body), otherwise = count_block(counter, stmt->otherwise);
    if (body.count == 0 && otherwise.count == 0) return;
    Expr *condition = known(counter, stmt->value);
    counter->is_unknown |= !condition;
    if (!condition) return;
    Stmt *copy = stmt_if(counter->context, condition, body);
    copy->otherwise = otherwise;
    block_add(counter->context, out, copy);
}

static void add_tally(Counter *counter, int64_t count, Block *out) {
    Context *context = counter->context;
    if (count == 0) return;
    block_add(context, out,
              stmt_update(context, counter->total, OP_ADD, expr_number(context, counter->total->type, count)));
}

static Block count_block(Counter *counter, Block block) {
    Block out = {0};
    int64_t count = 0;
    EACH (item, block) {
        const Stmt *stmt = *item;
        int64_t own = expr_flops(counter, stmt->value) + expr_flops(counter, stmt->target);
        count += own + (stmt->kind == STMT_ASSIGN ? op_flops(stmt->update, stmt->target->type) : 0);
        if (stmt->kind == STMT_DECLARE && stmt->var->kind == VAR_LET && !scalar_is_float(stmt->var->type.scalar))
            map_put(counter->context->arena, &counter->lets, stmt->var, known(counter, stmt->value));
        if (stmt->kind == STMT_LOOP) count_loop(counter, stmt, &out);
        if (stmt->kind == STMT_IF) count_branches(counter, stmt, &out);
        if (stmt->kind == STMT_WHILE && (own || count_block(counter, stmt->body).count)) counter->is_unknown = true;
    }
    add_tally(counter, count, &out);
    return out;
}

bool flops_count(Context *context, const Kernel *kernel, Var *total, Block *out) {
    Counter counter = {.context = context, .total = expr_var(context, total)};
    Block tally = count_block(&counter, kernel->body);
    add_tally(&counter, expr_flops(&counter, kernel->result), &tally);
    if (!counter.is_unknown) block_add_all(context, out, tally);
    return !counter.is_unknown;
}
