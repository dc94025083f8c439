/*     for i in 0..n unroll(2) { f(i); }
 *
 *     let whole = n - n % 2;
 *     for i in 0..whole by 2 { f(i); f(i + 1); }
 *     for i in whole..n { f(i); }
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
        groups->pragmas = loop->pragmas;
        groups->step = loop->step * size;
        groups->body = group;
        block_substitute(context, group, loop->var, expr_var(context, groups->var));
        block_add(context, out, groups);
    }
    loop->start = whole;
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
        Block copies = loop_replicate(context, loop, loop->start, trips > 0 ? (int)trips : 0, unroller->jams);
        /* The bounds of an inner loop may be constants only now. */
        block_expand(context, &copies, unroll, data);
        block_add_all(context, out, copies);
        return;
    }
    if (!jumps && !loop->factor) loop->mode = LOOP_UNROLLED;
    if (!jumps && loop->factor > 1) {
        Block group = loop_replicate(context, loop, expr_var(context, loop->var), loop->factor, unroller->jams);
        bool has_pairs = loop->is_jammed && loop->factor > 4 && block_has_loops(loop->body);
        out = loop_take_groups(unroller->facts, loop, loop->factor, group, out, true);
        /* Single rows have too few totals to keep a processor busy. */
        if (has_pairs)
            out = loop_take_groups(unroller->facts, loop, 2,
                                   loop_replicate(context, loop, expr_var(context, loop->var), 2, unroller->jams), out,
                                   true);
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
