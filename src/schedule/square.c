/* Cuts a triangular nest into the rectangle that all its rows share, which can be tiled, and what is left.
 *
 *     forall j in t..t + 48, i in j..n { ... }
 *
 *     forall j_before in t..t + 48, i_before in j_before..min(t + 48, n) { ... }
 *     forall j in t..t + 48, i in t + 48..n { ... }
 */
#include "schedule/cpu.h"

#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

static void add_copy(Scheduler *scheduler, Stmt *rows, Expr *start, Expr *end, const char *suffix, Block *out) {
    Stmt *loop = loop_only_inner(rows);
    loop->start = start;
    loop->end = end;
    Stmt *copy = stmt_copy(scheduler->context, rows, NULL);
    schedule_label_all(scheduler, block_of(scheduler->context, copy), suffix);
    block_add(scheduler->context, out, copy);
}

bool directive_square(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0], *rows = arguments->loops.items[1];
    if (loop_only_inner(rows) != loop || !rows->is_forall || !loop->is_forall || loop->step != 1)
        return schedule_refuse(scheduler, "'%s' must be a forall of step 1 that is all the body of the forall '%s'",
                               loop->label, rows->label);
    if (!loop_is_free(scheduler, rows) || !loop_is_free(scheduler, loop)) return false;
    Facts *facts = facts_of(context, scheduler->kernel);
    Block nest = block_of(context, rows), out = {0};
    Expr *start = loop->start, *end = loop->end;
    bool starts_vary = block_affects(nest, start), ends_vary = block_affects(nest, end);
    Expr *low = facts_extreme(facts, start, nest, true), *high = facts_extreme(facts, end, nest, false);
    if (!(starts_vary || ends_vary) || !low || !high || expr_may_fault(low) || expr_may_fault(high) ||
        expr_may_fault(rows->start) || expr_may_fault(rows->end))
        return schedule_refuse(scheduler, "the bounds of '%s' do not move steadily with '%s'", loop->label,
                               rows->label);
    /* Just past the last row's start is where a tile of rows ends, and plainly within bounds. */
    if (starts_vary) low = linear_tidy(context, expr_plus(context, low, 1));
    if (starts_vary) add_copy(scheduler, rows, start, expr_binary(context, OP_MIN, low, end), "_before", &out);
    block_add(context, &out, rows);
    if (ends_vary) add_copy(scheduler, rows, expr_binary(context, OP_MAX, low, high), end, "_after", &out);
    loop->start = low;
    loop->end = high;
    schedule_replace(scheduler, rows, out);
    return true;
}
