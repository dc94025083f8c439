/* Settles what the language says of reductions before any loop is moved.
 *
 *     forall i in 0..n { total += x[i]; }   =>   for i in 0..n { total += x[i]; }     floats under --strict-fp
 *                                           =>   the update is marked as wrapping     signed integers
 */
#include "passes/passes.h"

#include "analysis/dependence.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    Kernel *kernel;
} Review;

static bool is_arithmetic_update(const Access *access) {
    Op op = access->stmt->update;
    return access->is_write && (op == OP_ADD || op == OP_SUB || op == OP_MUL);
}

static void review_output(const Review *review, Stmt *loop, Var *var) {
    Context *context = review->context;
    bool is_signed = scalar_is_signed(var->type.scalar);
    if (!is_signed && !(scalar_is_float(var->type.scalar) && context->float_mode == FLOAT_STRICT)) return;
    AccessList accesses = block_accesses(context, loop->body, var);
    bool is_updated = false;
    EACH (access, accesses) is_updated |= is_arithmetic_update(access) && !access->stmt->is_wrapping;
    if (!is_updated || (var->is_array && !dependence_in_loop(context, review->kernel, loop, var))) return;
    EACH (access, accesses) access->stmt->is_wrapping |= is_signed && is_arithmetic_update(access);
    if (is_signed) return;
    loop->is_forall = false;
    kernel_remark(context, review->kernel, loop->location,
                  "the loop over '%s' runs in order: --strict-fp keeps the order of the reduction into '%s'",
                  loop->var->name, var->name);
}

static bool review_loop(Stmt *stmt, void *data) {
    const Review *review = data;
    if (stmt->kind != STMT_LOOP || !stmt->is_forall) return false;
    VarList outputs = block_outputs(review->context, stmt->body);
    EACH (var, outputs) review_output(review, stmt, *var);
    return false;
}

void pass_order_reductions(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, review_loop, &(Review){context, kernel});
}
