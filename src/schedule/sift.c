/* A loop that does nothing unless a test holds, as a search or a running maximum does, tests a group of iterations at
 * once, and runs in order only the groups in which something happens.
 *
 *     for i in 0..n { if x[i] > best { best = x[i];  at = i; } }
 *
 *     for i_group in 0..n by 32 {
 *         var happens = n - i_group < 32;
 *         if !happens { forall i_test in i_group..i_group + 32 { happens |= x[i_test] > best; } }
 *         if happens { for i in i_group..min(i_group + 32, n) { ... as before } }
 *     }
 */
#include "schedule/cpu.h"

#include "analysis/facts.h"
#include "ir/walk.h"

/* The test also runs for iterations that the loop would not have reached, or not in this state. */
static bool is_risky(Expr *expr, void *facts) {
    bool divides =
        (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) && scalar_is_integer(expr->type.scalar);
    if (expr->op == OP_LOAD) return expr->type.lanes > 1 || !facts_in_bounds(facts, expr);
    return expr->type.lanes > 1 || expr->op == OP_CALL || (divides && !expr_is_integer(expr->args[1], NULL));
}

static bool can_sift(Scheduler *scheduler, Stmt *loop, int64_t size) {
    bool has_form =
        loop->step == 1 && loop->body.count && LAST(loop->body)->kind == STMT_IF && !LAST(loop->body)->otherwise.count;
    for (int i = 0; has_form && i < loop->body.count - 1; i++)
        has_form = loop->body.items[i]->kind == STMT_DECLARE && loop->body.items[i]->var->kind == VAR_LET;
    if (!has_form || loop->is_forall)
        return schedule_refuse(scheduler,
                               "only a 'for' of step 1, whose body is lets and one 'if' with no 'else', can be sifted");
    if (!loop_accepts_lanes(scheduler, size)) return false;
    if (loop_is_in_lanes(scheduler, loop))
        return schedule_refuse(scheduler, "'%s' is inside a vector loop", loop->label);
    EACH (stmt, loop->body)
        if (stmt_visit_own_exprs(*stmt, is_risky, schedule_facts(scheduler)))
            return schedule_refuse(scheduler, "the test in '%s' cannot run ahead of its turn: it could fault",
                                   loop->label);
    return loop_is_free(scheduler, loop);
}

static Stmt *test_loop(Scheduler *scheduler, const Stmt *loop, Expr *first, int size, Expr *happens) {
    Context *context = scheduler->context;
    const char *label = schedule_free_label(scheduler, loop->label, "_test");
    Stmt *test = stmt_loop(context, label, first, expr_plus(context, first, size));
    Map values = {0};
    map_put(context->arena, &values, loop->var, expr_var(context, test->var));
    test->body = block_copy(context, (Block){loop->body.items, loop->body.count - 1, 0}, &values);
    block_add(context, &test->body,
              stmt_update(context, happens, OP_OR, expr_substitute_all(context, LAST(loop->body)->value, &values)));
    test->location = loop->location;
    test->is_forall = true;
    test->mode = LOOP_VECTOR;
    test->factor = size;
    schedule_set_label(scheduler, test, label);
    return test;
}

/* A `break` leaves a note for the loop over groups. */
static void note_breaks(Context *context, Block *block, Expr *is_over) {
    Block out = {0};
    EACH (stmt, *block) {
        if ((*stmt)->kind == STMT_BREAK)
            block_add(context, &out, stmt_assign(context, is_over, expr_bool(context, true)));
        if ((*stmt)->kind == STMT_IF) {
            note_breaks(context, &(*stmt)->body, is_over);
            note_breaks(context, &(*stmt)->otherwise, is_over);
        }
        block_add(context, &out, *stmt);
    }
    *block = out;
}

bool directive_sift(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    int64_t size = arguments->numbers.items[0];
    if (!can_sift(scheduler, loop, size)) return false;
    if (!scheduler->machine->vector_bytes) return true;
    const char *label = schedule_free_label(scheduler, loop->label, "_group");
    Stmt *groups = stmt_loop(context, label, loop->start, loop->end);
    groups->location = loop->location;
    groups->step = size;
    schedule_set_label(scheduler, groups, label);
    schedule_replace(scheduler, loop, block_of(context, groups));

    Expr *first = expr_var(context, groups->var), *end = expr_plus(context, first, size);
    Expr *happens = block_var(context, &groups->body, "happens", expr_binary(context, OP_GT, end, loop->end));
    Block test = block_of(context, test_loop(scheduler, loop, first, (int)size, happens)), run = {0};
    block_add(context, &groups->body, stmt_if(context, expr_unary(context, OP_NOT, happens), test));
    loop->start = first;
    loop->end = expr_binary(context, OP_MIN, end, loop->end);
    Expr *is_over =
        block_jumps(loop->body, STMT_BREAK) ? block_var(context, &run, "is_over", expr_bool(context, false)) : NULL;
    block_add(context, &run, loop);
    if (is_over) {
        note_breaks(context, &loop->body, is_over);
        block_add(context, &run,
                  stmt_if(context, is_over, block_of(context, stmt_new(context, STMT_BREAK, loop->location))));
    }
    block_add(context, &groups->body, stmt_if(context, happens, run));
    return true;
}
