/* Decides where local arrays live. Small ones stay on the stack. The rest become work buffers, which are declared
 * outside as many loops as their extents allow, and released on every way out of their block. */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/walk.h"

enum { LARGEST_ON_STACK = 64 << 10, STACK_BUDGET = 256 << 10, LINE_BYTES = 64 };

typedef struct {
    Facts *facts;
    int64_t stack_bytes;
} Placing;

/* An array may be empty, and so of a known size, although one of its extents is not known. */
static bool has_constant_extents(const Var *array) {
    for (int d = 0; d < array->rank; d++)
        if (!expr_is_integer(array->dimensions[d].extent, NULL)) return false;
    return true;
}

static bool choose_space(Stmt *stmt, void *data) {
    Placing *storage = data;
    if (stmt->kind != STMT_DECLARE || !stmt->var->is_array) return false;
    Var *array = stmt->var;
    int64_t count, bytes = INT64_MAX;
    if (has_constant_extents(array) && expr_is_integer(var_span(storage->facts->context, array), &count) &&
        count <= LARGEST_ON_STACK)
        bytes = count * scalar_bytes(array->type.scalar);
    if (bytes <= LARGEST_ON_STACK && storage->stack_bytes + bytes <= STACK_BUDGET)
        storage->stack_bytes += bytes;
    else
        array->space = SPACE_WORK;
    if (bytes >= LINE_BYTES && array->alignment < LINE_BYTES) array->alignment = LINE_BYTES;
    return false;
}

static bool is_work_buffer(const Stmt *stmt) {
    return stmt->kind == STMT_DECLARE && stmt->var->space == SPACE_WORK;
}

typedef struct {
    Facts *facts;
    Block loop;
} Hoist;

static bool is_affected(Expr *expr, void *data) {
    const Hoist *hoist = data;
    return expr_may_fault(expr) || block_affects(hoist->loop, expr);
}

/* A loop that never runs may have been all that kept an extent from being negative. */
static bool can_leave(Hoist *hoist, Stmt *declaration) {
    for (int d = 0; d < declaration->var->rank; d++)
        if (facts_range(hoist->facts, declaration->var->dimensions[d].extent).low < 0) return false;
    return !stmt_visit_own_exprs(declaration, is_affected, hoist);
}

static void hoist_buffers(Context *context, Stmt *stmt, Block *out, void *facts) {
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) {
        Hoist hoist = {facts, block_of(context, stmt)};
        Block body = {0};
        EACH (inner, stmt->body)
            block_add(context, is_work_buffer(*inner) && can_leave(&hoist, *inner) ? out : &body, *inner);
        stmt->body = body;
    }
    block_add(context, out, stmt);
}

static void add_releases(Context *context, Block *out, VarList held, int from) {
    for (int i = held.count - 1; i >= from; i--) {
        Expr *release = expr_new(context, OP_RELEASE, TYPE_VOID, 0, NULL);
        release->var = held.items[i];
        block_add(context, out, stmt_effect(context, release));
    }
}

/* `held` are the buffers declared since the innermost loop began. */
static Block with_releases(Context *context, Block block, VarList held) {
    Block out = {0};
    int inherited = held.capacity = held.count;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
            add_releases(context, &out, held, 0);
            block_add(context, &out, stmt);
            return out;
        }
        VarList passed = stmt->kind == STMT_IF ? held : (VarList){0};
        stmt->body = with_releases(context, stmt->body, passed);
        stmt->otherwise = with_releases(context, stmt->otherwise, passed);
        if (is_work_buffer(stmt)) PUSH(context->arena, held, stmt->var);
        block_add(context, &out, stmt);
    }
    add_releases(context, &out, held, inherited);
    return out;
}

void pass_place_arrays(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    Placing storage = {facts_of(context, kernel), 0};
    block_visit(kernel->body, choose_space, &storage);
    block_expand(context, &kernel->body, hoist_buffers, storage.facts);
    if (kernel->result && expr_has_op(kernel->result, OP_LOAD))
        kernel->result = block_let(context, &kernel->body, "result", kernel->result);
    kernel->body = with_releases(context, kernel->body, (VarList){0});
}
