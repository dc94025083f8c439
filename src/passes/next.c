/* The general way to give `next` its meaning. The part of the array that the forall may read is copied first:
 *
 *     forall i in 1..n { next a[j, i] = a[j, i - 1]; }
 *
 *     var a_old: f32[n];
 *     forall a_0 in 0..n { a_old[a_0] = a[j, a_0]; }
 *     forall i in 1..n { a[j, i] = a_old[i - 1]; }
 *
 * Where every iteration writes one element, and reads only that and some rows or columns that all of them share, as in
 * an elimination, just those are copied. Otherwise such a loop buffers the new values instead, which costs no more than
 * the loop:
 *
 *     var a_new: f32[1..n];
 *     forall i in 1..n { a_new[i] = a[j, i - 1]; }
 *     forall i in 1..n { a[j, i] = a_new[i]; }
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/nest.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    Facts *facts;
    Block whole; /* the forall statement */
    Block loops; /* one for each of its indices */
    Block before, after;
} Forall;

static Stmt *joined_loop(const Stmt *loop) {
    return loop->body.count && LAST(loop->body)->kind == STMT_LOOP && LAST(loop->body)->is_joined ? LAST(loop->body)
                                                                                                  : NULL;
}

static bool is_rectangle(const Forall *forall) {
    EACH (item, forall->loops) {
        const Stmt *loop = *item;
        if (loop->step != 1 || block_affects(forall->whole, loop->start) || block_affects(forall->whole, loop->end))
            return false;
        if (item != forall->loops.items && (expr_may_fault(loop->start) || expr_may_fault(loop->end))) return false;
    }
    return forall->loops.count <= MAX_RANK;
}

static bool writes_once_per_iteration(const Forall *forall, const Stmt *write) {
    Block body = LAST(forall->loops)->body;
    bool is_direct = false;
    EACH (stmt, body) is_direct |= *stmt == write;
    if (!is_direct || write->target->type.lanes > 1 || block_jumps(body, STMT_CONTINUE) || !is_rectangle(forall))
        return false;
    EACH (loop, forall->loops)
        if (loop != &LAST(forall->loops) && (*loop)->body.count > 1) return false;
    for (int d = 0; d < write->target->count; d++)
        if (block_affects(body, write->target->args[d])) return false;
    return true;
}

static void buffer_new_values(Forall *forall, Stmt *write) {
    Context *context = forall->context;
    const Var *array = write->target->var;
    Expr *lowers[MAX_RANK], *extents[MAX_RANK], *indices[MAX_RANK];
    int rank = forall->loops.count;
    for (int d = 0; d < rank; d++) {
        const Stmt *loop = forall->loops.items[d];
        lowers[d] = loop->start;
        extents[d] = expr_binary(context, OP_MAX, stmt_trip_count(context, loop), expr_index(context, 0));
        indices[d] = expr_var(context, loop->var);
    }
    Var *buffer = var_new(context, VAR_LOCAL, arena_printf(context->arena, "%s_new", array->name), array->type);
    var_shape(context, buffer, rank, lowers, extents);
    block_add(context, &forall->before, stmt_declare(context, buffer, NULL));

    Stmt *innermost = LAST(forall->loops);
    Block body = innermost->body;
    Expr *held = expr_load(context, buffer, indices, NULL);
    innermost->body = block_of(context, stmt_assign(context, write->target, held));
    block_add_all(context, &forall->after, block_copy(context, forall->whole, NULL));
    innermost->body = body;
    write->target = held;
}

typedef struct {
    const Var *array;
    Var *copy;
    Expr *fixed[MAX_RANK]; /* the subscript of a dimension that its reads agree on, which the copy leaves out */
    const Expr *only;      /* the one read that it serves, or NULL for all */
} Snapshot;

static Expr *read_snapshot(Context *context, Expr *expr, void *data) {
    const Snapshot *snapshot = data;
    if (expr->op != OP_LOAD || expr->var != snapshot->array || (snapshot->only && !expr_equal(expr, snapshot->only)))
        return expr;
    Expr *subscripts[MAX_RANK];
    for (int d = 0, kept = 0; d < expr->count; d++)
        if (!snapshot->fixed[d]) subscripts[kept++] = expr->args[d];
    return expr_load(context, snapshot->copy, subscripts, expr->mask);
}

static bool redirect_reads(Stmt *stmt, void *data) {
    Context *context = ((void **)data)[0];
    Snapshot *snapshot = ((void **)data)[1];
    Expr *target = stmt->target;
    stmt_rewrite_own_exprs(context, stmt, read_snapshot, snapshot);
    if (!target || target->var != snapshot->array) return false;
    stmt->target = expr_copy(context, target);
    stmt->target->mask = expr_rewrite(context, target->mask, read_snapshot, snapshot);
    for (int d = 0; d < target->count; d++)
        stmt->target->args[d] = expr_rewrite(context, target->args[d], read_snapshot, snapshot);
    return false;
}

static Expr *common_subscript(const Forall *forall, AccessList accesses, int d) {
    Expr *common = NULL;
    EACH (access, accesses) {
        if (access->is_write) continue;
        if (common && !expr_equal(common, access->place->args[d])) return NULL;
        common = access->place->args[d];
    }
    return common && common->type.lanes == 1 && !expr_may_fault(common) && !block_affects(forall->whole, common)
               ? common
               : NULL;
}

/* The forall may never have reached a subscript that is out of bounds; the copy must not either. */
static Expr *is_within(const Forall *forall, Expr *subscript, const Dimension *dimension) {
    Context *context = forall->context;
    Expr *end = expr_add(context, dimension->lower, dimension->extent);
    bool is_low_safe = facts_at_most(forall->facts, dimension->lower, subscript);
    bool is_high_safe = facts_at_most(forall->facts, expr_plus(context, subscript, 1), end);
    return expr_both(context, is_low_safe ? NULL : expr_binary(context, OP_GE, subscript, dimension->lower),
                     is_high_safe ? NULL : expr_binary(context, OP_LT, subscript, end));
}

static void copy_old_values(Forall *forall, Var *array, AccessList accesses, const Expr *only) {
    Context *context = forall->context;
    const char *name = arena_printf(context->arena, "%s_old", array->name);
    Snapshot snapshot = {array, var_new(context, VAR_LOCAL, name, array->type), {0}, only};
    Expr *lowers[MAX_RANK], *extents[MAX_RANK], *source[MAX_RANK], *guard = NULL;
    int rank = 0;
    for (int d = 0; d < array->rank; d++) {
        snapshot.fixed[d] = common_subscript(forall, accesses, d);
        if (snapshot.fixed[d])
            guard = expr_both(context, guard, is_within(forall, snapshot.fixed[d], &array->dimensions[d]));
        lowers[rank] = array->dimensions[d].lower;
        extents[rank] = array->dimensions[d].extent;
        rank += !snapshot.fixed[d];
    }
    snapshot.copy->is_column_major = array->is_column_major;
    var_shape(context, snapshot.copy, rank, lowers, extents);
    ElementNest *nest = nest_over(context, snapshot.copy, forall->whole.items[0]->location);
    for (int d = 0, kept = 0; d < array->rank; d++)
        source[d] = snapshot.fixed[d] ? snapshot.fixed[d] : nest->subscripts[kept++];
    Expr *place = expr_load(context, snapshot.copy, nest->subscripts, NULL);
    block_add(context, nest->body, stmt_assign(context, place, expr_load(context, array, source, NULL)));
    block_add(context, &forall->before, stmt_declare(context, snapshot.copy, NULL));
    block_add_all(context, &forall->before,
                  guard ? block_of(context, stmt_if(context, guard, nest->block)) : nest->block);
    block_visit(forall->whole, redirect_reads, (void *[]){context, &snapshot});
}

static bool is_slice(const Forall *forall, Access *read) {
    bool has_fixed = false;
    for (int d = 0; d < read->place->count; d++) {
        if (expr_may_fault(read->place->args[d])) return false;
        has_fixed |= common_subscript(forall, (AccessList){read, 1, 0}, d) != NULL;
    }
    return has_fixed;
}

/* Whether the write can happen at once: it comes last, and no other iteration has its element. */
static bool writes_last_and_alone(const Forall *forall, const Stmt *write, AccessList accesses) {
    EACH (access, accesses)
        if (access->is_write && access->stmt != write) return false;
    EACH (loop, forall->loops) {
        bool has_own_subscript = false;
        for (int d = 0; d < write->target->count; d++)
            has_own_subscript |= write->target->args[d]->op == OP_VAR && write->target->args[d]->var == (*loop)->var;
        if (!has_own_subscript) return false;
    }
    return LAST(LAST(forall->loops)->body) == write;
}

static bool copy_slices(Forall *forall, Stmt *write, AccessList accesses) {
    AccessList others = {0};
    int moving = 0;
    for (int d = 0; d < write->target->count; d++) moving += block_affects(forall->whole, write->target->args[d]);
    if (moving < write->target->count || !writes_last_and_alone(forall, write, accesses)) return false;
    EACH (access, accesses) {
        if (expr_equal(access->place, write->target)) continue;
        if (!is_slice(forall, access)) return false;
        PUSH(forall->context->arena, others, *access);
    }
    EACH (read, others)
        if (block_contains(forall->whole, read->place))
            copy_old_values(forall, read->place->var, (AccessList){read, 1, 0}, read->place);
    return true;
}

static void lower_array(Forall *forall, Var *array) {
    AccessList accesses = block_accesses(forall->context, forall->whole, array);
    Stmt *write = NULL;
    int writes = 0;
    EACH (access, accesses) {
        if (!access->is_write || !access->stmt->is_next) continue;
        write = access->stmt;
        write->is_next = false;
        writes++;
    }
    if (!writes || !block_reads(forall->whole, array)) return;
    if (writes > 1 || !writes_once_per_iteration(forall, write))
        copy_old_values(forall, array, accesses, NULL);
    else if (!copy_slices(forall, write, accesses))
        buffer_new_values(forall, write);
}

/* Inner foralls have been lowered by now, so any `next` that is left belongs to this one. */
static void lower_forall(Context *context, Stmt *stmt, Block *out, void *facts) {
    Forall forall = {.context = context, .facts = facts, .whole = block_of(context, stmt)};
    if (stmt->kind == STMT_LOOP && stmt->is_forall && !stmt->is_joined) {
        for (Stmt *loop = stmt; loop; loop = joined_loop(loop)) block_add(context, &forall.loops, loop);
        VarList outputs = block_outputs(context, LAST(forall.loops)->body);
        EACH (array, outputs) lower_array(&forall, *array);
    }
    block_add_all(context, out, forall.before);
    block_add(context, out, stmt);
    block_add_all(context, out, forall.after);
}

void pass_lower_next(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_expand(context, &kernel->body, lower_forall, facts_of(context, kernel));
}
