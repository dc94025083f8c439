/*     for i in 0..n unroll(2) { f(i); }
 *
 *     let whole = n - n % 2;
 *     for i in 0..whole by 2 { f(i); f(i + 1); }
 *     for i in whole..n { f(i); }
 *
 * When the loop is jammed, the copies of an inner loop become one loop:
 *
 *     for i in 0..whole by 2 { for k in 0..p { g(i, k); g(i + 1, k); } }
 */
#include "passes/unroll.h"

#include "ir/linear.h"
#include "ir/walk.h"
#include "passes/passes.h"

Block *loop_take_groups(Facts *facts, Stmt *loop, int size, Block group, Block *out, bool may_nest) {
    Context *context = facts->context;
    Expr *trips = stmt_trip_count(context, loop), *amount = expr_index(context, size);
    int64_t most = facts_most_trips(facts, loop);
    if (most < size) return out;
    Expr *spare = expr_binary(context, OP_REM, trips, amount);
    Expr *whole = linear_tidy(
        context, expr_add(context, loop->start, expr_times(context, expr_sub(context, trips, spare), loop->step)));
    bool is_known = expr_is_integer(trips, NULL);
    if (most < 2 * size) {
        Expr *has_group = expr_binary(context, OP_GE, trips, amount);
        block_substitute(context, group, loop->var, loop->start);
        block_add_all(context, out, is_known ? group : block_of(context, stmt_if(context, has_group, group)));
        if (most == size && !is_known && may_nest) return &LAST(*out)->otherwise;
    }
    if (!is_known) whole = block_let(context, out, "whole", whole);
    if (most >= 2 * size) {
        Stmt *groups = stmt_loop(context, loop->var->name, loop->start, whole);
        groups->location = loop->location;
        groups->is_forall = loop->is_forall;
        groups->step = loop->step * size;
        groups->body = group;
        block_substitute(context, group, loop->var, expr_var(context, groups->var));
        block_add(context, out, groups);
    }
    loop->start = whole;
    return out;
}

typedef struct {
    Context *context;
    const Stmt *loop;
    int count;
    Map *values;       /* for each copy, what its variables have become */
    VarList differing; /* the variables that are not the same in all copies */
} Copies;

static bool names_differing(Expr *expr, void *data) {
    const Copies *copies = data;
    return expr->var && (vars_contain(&copies->differing, expr->var) ||
                         (var_is_writable(expr->var) && block_writes(copies->loop->body, expr->var)));
}

static bool is_common(Copies *copies, Stmt *stmt) {
    if (stmt_visit_own_exprs(stmt, names_differing, copies)) return false;
    if (stmt->kind == STMT_LOOP) return !block_jumps(stmt->body, STMT_BREAK) && !block_jumps(stmt->body, STMT_CONTINUE);
    if (stmt->kind == STMT_EFFECT) return stmt->value->op == OP_PREFETCH;
    return stmt->kind == STMT_IF || (stmt->kind == STMT_DECLARE && stmt->var->kind == VAR_LET);
}

/* y += a; y += b;   =>   y = y + a + b; */
static void add_merging_updates(Context *context, Block *out, Stmt *stmt, bool follows_copy) {
    Stmt *last = follows_copy ? LAST(*out) : NULL;
    if (!last || stmt->update == OP_NONE || stmt->is_atomic || stmt->is_wrapping || stmt->target->op != OP_LOAD ||
        !expr_equal(last->target, stmt->target) || expr_uses(stmt->value, stmt->target->var)) {
        block_add(context, out, stmt);
        return;
    }
    Expr *so_far =
        last->update == OP_NONE ? last->value : expr_binary(context, last->update, last->target, last->value);
    last->value = expr_binary(context, stmt->update, so_far, stmt->value);
    last->update = OP_NONE;
}

static Block jam(Copies *copies, Block block);

static Stmt *jam_common(Copies *copies, Stmt *stmt) {
    Stmt head = *stmt;
    head.body = head.otherwise = (Block){0};
    Stmt *shared = stmt_copy(copies->context, &head, &copies->values[0]);
    for (int i = 1; stmt->var && i < copies->count; i++)
        map_put(copies->context->arena, &copies->values[i], stmt->var, expr_var(copies->context, shared->var));
    shared->body = jam(copies, stmt->body);
    shared->otherwise = jam(copies, stmt->otherwise);
    /* The copies may meet in ways that the iterations of the inner loop did not. */
    shared->is_forall &= copies->loop->is_forall;
    return shared;
}

static Block jam(Copies *copies, Block block) {
    Context *context = copies->context;
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        if (is_common(copies, stmt)) {
            block_add(context, &out, jam_common(copies, stmt));
            continue;
        }
        if (stmt->var) PUSH(context->arena, copies->differing, stmt->var);
        for (int i = 0; i < copies->count; i++)
            add_merging_updates(context, &out, stmt_copy(context, stmt, &copies->values[i]), i > 0);
    }
    return out;
}

static Block replicate(Context *context, const Stmt *loop, Expr *first, int count) {
    Copies copies = {context, loop, count, NEW_ARRAY(context->arena, Map, count), {0}};
    PUSH(context->arena, copies.differing, loop->var);
    for (int i = 0; i < count; i++)
        map_put(context->arena, &copies.values[i], loop->var, expr_plus(context, first, i * loop->step));
    if (loop->is_jammed && count) return jam(&copies, loop->body);
    Block out = {0};
    for (int i = 0; i < count; i++) block_add_all(context, &out, block_copy(context, loop->body, &copies.values[i]));
    return out;
}

typedef struct {
    Facts *facts;
    bool jams;
} Unroller;

static bool is_vector_loop(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_LOOP && stmt->mode == LOOP_VECTOR;
}

static void unroll(Context *context, Stmt *loop, Block *out, void *data) {
    const Unroller *unroller = data;
    bool waits = !unroller->jams && loop->is_jammed && block_visit(loop->body, is_vector_loop, NULL);
    if (loop->kind != STMT_LOOP || loop->mode != LOOP_UNROLLED || waits) {
        block_add(context, out, loop);
        return;
    }
    int64_t trips;
    bool jumps = block_jumps(loop->body, STMT_BREAK) || block_jumps(loop->body, STMT_CONTINUE);
    loop->mode = LOOP_PLAIN;
    if (!jumps && !loop->factor && expr_is_integer(stmt_trip_count(context, loop), &trips)) {
        Block copies = replicate(context, loop, loop->start, trips > 0 ? (int)trips : 0);
        /* The bounds of an inner loop may be constants only now. */
        block_expand(context, &copies, unroll, data);
        block_add_all(context, out, copies);
        return;
    }
    if (!jumps && !loop->factor) loop->mode = LOOP_UNROLLED;
    if (!jumps && loop->factor > 1) {
        Block group = replicate(context, loop, expr_var(context, loop->var), loop->factor);
        out = loop_take_groups(unroller->facts, loop, loop->factor, group, out, true);
    }
    block_add(context, out, loop);
}

static bool give_up_unrolling(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->mode == LOOP_UNROLLED) stmt->mode = LOOP_PLAIN;
    return false;
}

void pass_unroll_inner(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_expand(context, &kernel->body, unroll, &(Unroller){facts_of(context, kernel), false});
}

void pass_unroll(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_expand(context, &kernel->body, unroll, &(Unroller){facts_of(context, kernel), true});
    block_visit(kernel->body, give_up_unrolling, NULL);
}
