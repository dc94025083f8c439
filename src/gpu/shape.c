#include "gpu/shape.h"

#include "analysis/facts.h"
#include "ir/linear.h"

AccessList shape_accesses(Context *context, Stmt *root, Block block) {
    AccessList all = block_accesses(context, block, NULL), outer = {0};
    Map seen = {0}; /* each array is sought once; it maps to itself if it is declared outside */
    EACH (access, all) {
        const Var *array = access->place->var;
        if (!map_get(&seen, array))
            map_put(context->arena, &seen, array, block_declares(root->body, array) ? (const void *)root : array);
        if (map_get(&seen, array) == array) PUSH(context->arena, outer, *access);
    }
    return outer;
}

bool shape_uses(const Access *access, const Stmt *loop) {
    return expr_uses(access->place, loop->var);
}

bool shape_uses_any(const Access *access, Block loops) {
    EACH (loop, loops)
        if (shape_uses(access, *loop)) return true;
    return false;
}

static Expr *unwrap(Context *context, Expr *expr, void *unused) {
    (void)context, (void)unused;
    return expr->op == OP_MOD || expr->op == OP_REM ? expr->args[0] : expr;
}

/* In elements; -1 unless it is a constant. */
static int64_t stride_along(Context *context, const Access *access, const Stmt *loop) {
    Expr *offset = expr_rewrite(context, var_offset(context, access->place->var, access->place->args), unwrap, NULL);
    Expr *slope = linear_slope(context, offset, loop->var);
    int64_t stride;
    return slope && expr_is_integer(slope, &stride) ? stride < 0 ? -stride : stride : -1;
}

bool shape_walks(Context *context, const Access *access, const Stmt *loop) {
    return stride_along(context, access, loop) == 1;
}

int64_t shape_most_trips(Context *context, Stmt *root, Block loops) {
    Facts facts = {.context = context};
    facts_learn(&facts, block_of(context, root));
    int64_t product = 1;
    EACH (loop, loops)
        if (__builtin_mul_overflow(product, facts_most_trips(&facts, *loop), &product)) return INT64_MAX;
    return product >> 24 ? INT64_MAX : product; /* such a bound is only the range of a type */
}

bool shape_is_shorter(Context *context, const Stmt *loop, int64_t trips) {
    int64_t actual;
    return nest_has_constant_trips(context, loop, &actual) && actual < trips;
}

static bool bounds_use(Stmt *stmt, void *index) {
    return stmt->kind == STMT_LOOP && (expr_uses(stmt->start, index) || expr_uses(stmt->end, index));
}

static bool only_reduces(Context *context, Stmt *root, Block nest, const Stmt *loop) {
    Block body = LAST(nest)->body;
    VarList changing = nest_changing(context, body);
    AccessList accesses = shape_accesses(context, root, body);
    bool has_elements = false;
    EACH (access, accesses) {
        if (!access->is_write) continue;
        for (int d = 0; d < access->place->count; d++)
            if (nest_uses_any(access->place->args[d], &changing)) return false;
        if (shape_uses(access, loop) || access->stmt->update == OP_NONE) return false;
        has_elements |= shape_uses_any(access, nest);
    }
    if (loop == root && expr_may_fault(stmt_trip_count(context, loop))) return false;
    return has_elements && !block_visit(body, bounds_use, loop->var);
}

/* The access whose order in memory the threads follow: the first store that uses the most loops, or else such a load.
 */
static const Access *leading_access(AccessList accesses, Block loops) {
    const Access *best = NULL;
    int best_score = 0;
    EACH (access, accesses) {
        int score = 0;
        EACH (loop, loops) score += 2 * shape_uses(access, *loop);
        if (score && access->is_write && !expr_has_op(access->place->args[access->place->count - 1], OP_LOAD)) score++;
        if (score > best_score) best = access, best_score = score;
    }
    return best;
}

/* How far from the contiguous dimension the loop's index stands; loops that the access does not use are farthest. */
static int depth_in(Context *context, const Access *access, const Stmt *loop) {
    if (!access || !shape_uses(access, loop)) return 2 * MAX_RANK;
    if (shape_walks(context, access, loop)) return 0;
    const Expr *place = access->place;
    int depth = 0;
    while (!expr_uses(place->args[place->var->is_column_major ? depth : place->count - 1 - depth], loop->var)) depth++;
    return depth + 1;
}

Block shape_grid(Context *context, Stmt *root) {
    Block nest = nest_of(context, root), grid = {0};
    EACH (loop, nest)
        if (!only_reduces(context, root, nest, *loop)) block_add(context, &grid, *loop);
    const Access *leading = leading_access(shape_accesses(context, root, LAST(nest)->body), grid);
    for (int k = 1; k < grid.count; k++) {
        for (Stmt **at = &grid.items[k];
             at > grid.items && depth_in(context, leading, at[-1]) < depth_in(context, leading, *at); at--) {
            Stmt *deeper = at[-1];
            at[-1] = *at;
            *at = deeper;
        }
    }
    return grid;
}

Block shape_inner_foralls(Context *context, Block block) {
    Block foralls = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        block_add_all(context, &foralls,
                      stmt->is_forall ? block_of(context, stmt) : shape_inner_foralls(context, stmt->body));
        block_add_all(context, &foralls, shape_inner_foralls(context, stmt->otherwise));
    }
    return foralls;
}

static bool count_operation(Expr *expr, void *count) {
    enum { MATH_COST = 8 };
    if (expr->count && expr->type.scalar != SCALAR_I64)
        *(int *)count += op_info(expr->op)->kind == OP_KIND_MATH ? MATH_COST : 1;
    return false;
}

int shape_operations(Block block) {
    int count = 0;
    block_visit_exprs(block, count_operation, &count);
    return count;
}

static bool diverges(Stmt *stmt, void *varying) {
    return stmt->kind == STMT_WHILE || (stmt->kind == STMT_LOOP && !nest_is_uniform(stmt, varying));
}

bool shape_resists_items(Context *context, const Plan *plan) {
    enum { MOST_OPERATIONS = 200, MOST_ARRAY_BYTES = 32 };
    Block body = plan_body(plan);
    VarList varying = nest_changing(context, body);
    EACH (var, varying) {
        int64_t bytes = array_constant_bytes(context, *var);
        if ((bytes < 0 || bytes > MOST_ARRAY_BYTES) && block_declares(body, *var)) return true;
    }
    EACH (grid, plan->grid) vars_add(context, &varying, grid->loop->var);
    return shape_operations(body) > MOST_OPERATIONS || block_visit(body, diverges, &varying);
}
