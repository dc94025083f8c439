/* Updates of one element wait for each other. Successive iterations get different copies of a small array instead:
 *
 *     forall i in 0..n { bins[x[i]] += 1; }
 *
 *     var bins_copies: u32[2, 256];
 *     forall i in 0..whole by 2 { bins_copies[0, x[i]] += 1;  bins_copies[1, x[i + 1]] += 1; }
 *     ...add the copies to bins, and run what is left as before
 */
#include "schedule/cpu.h"

#include "analysis/sharing.h"
#include "ir/evaluate.h"
#include "ir/linear.h"
#include "ir/nest.h"
#include "ir/walk.h"

enum { MOST_ELEMENTS = 1 << 14, MOST_COPIES = 16, TRIPS_PER_ELEMENT = 4 };

typedef struct {
    Var *array, *copies;
    int which;
} Copy;

static Expr *element_of(Context *context, const Copy *copy, Expr *const *subscripts) {
    Expr *all[MAX_RANK] = {expr_index(context, copy->which)};
    for (int d = 0; d < copy->array->rank; d++) all[d + 1] = subscripts[d];
    return expr_load(context, copy->copies, all, NULL);
}

static Expr *use_copy(Context *context, Expr *expr, void *data) {
    const Copy *copy = data;
    return expr->op == OP_LOAD && expr->var == copy->array ? element_of(context, copy, expr->args) : expr;
}

static Stmt *spread_loop(Scheduler *scheduler, const Stmt *loop, Expr *end, Copy copy, int count) {
    Context *context = scheduler->context;
    Stmt *groups = stmt_loop(context, loop->var->name, loop->start, end);
    groups->step = count;
    groups->is_forall = true;
    groups->location = loop->location;
    for (copy.which = 0; copy.which < count; copy.which++) {
        Block body = block_copy(context, loop->body, NULL);
        block_substitute(context, body, loop->var, expr_plus(context, expr_var(context, groups->var), copy.which));
        block_rewrite_exprs(context, body, use_copy, &copy);
        block_add_all(context, &groups->body, body);
    }
    return groups;
}

static Block merge_copies(Scheduler *scheduler, Copy copy, int count, Op op, Location location) {
    Context *context = scheduler->context;
    ElementNest *nest = nest_over(context, copy.array, location);
    for (copy.which = 0; copy.which < count; copy.which++)
        block_add(context, nest->body,
                  stmt_reduce(context, expr_load(context, copy.array, nest->subscripts, NULL), op,
                              element_of(context, &copy, nest->subscripts)));
    nest_give_lanes(nest->block, scheduler->machine, copy.array->type.scalar);
    return nest->block;
}

static bool is_unsuitable(Stmt *stmt, void *array) {
    return stmt->mode > LOOP_UNROLLED || stmt->is_atomic ||
           (stmt->target && stmt->target->var == array && stmt->target->type.lanes > 1);
}

bool directive_spread(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    Var *array = arguments->arrays.items[0];
    Op op = sharing_reduction(context, loop->body, array);
    int64_t size, count = arguments->numbers.items[0];
    if (!loop_is_free(scheduler, loop)) return false;
    if (!loop->is_forall || loop->step != 1 || op == OP_NONE || block_declares(loop->body, array) ||
        block_jumps(loop->body, STMT_CONTINUE) || block_visit(loop->body, is_unsuitable, array))
        return schedule_refuse(scheduler, "'%s' is not a scalar forall of step 1 that only reduces into '%s'",
                               loop->label, array->name);
    if (!expr_is_integer(var_element_count(context, array), &size) || size > MOST_ELEMENTS || count > MOST_COPIES ||
        array->rank == MAX_RANK)
        return schedule_refuse(scheduler,
                               "only an array of a constant size up to %d can be spread, over at most %d copies",
                               MOST_ELEMENTS, MOST_COPIES);
    Copy copy = {array, var_stacked(context, array, "_copies", expr_index(context, count)), 0};
    Block out = {0}, spread = block_of(context, stmt_declare(context, copy.copies, NULL));
    Expr *trips = stmt_trip_count(context, loop),
         *is_long = expr_binary(context, OP_GE, trips, expr_index(context, TRIPS_PER_ELEMENT * count * size + 1));
    Expr *end = linear_tidy(
        context, expr_sub(context, loop->end, expr_binary(context, OP_REM, trips, expr_index(context, count))));
    Expr *whole = block_let(context, &out, "whole", expr_ternary(context, OP_CHOOSE, is_long, end, loop->start));
    Block fill = nest_fill(context, copy.copies,
                           expr_constant(context, array->type, value_identity(op, array->type.scalar)), loop->location);
    nest_give_lanes(fill, scheduler->machine, array->type.scalar);
    block_add_all(context, &spread, fill);
    block_add(context, &spread, spread_loop(scheduler, loop, whole, copy, (int)count));
    block_add_all(context, &spread, merge_copies(scheduler, copy, (int)count, op, loop->location));
    schedule_label_all(scheduler, spread, "_spread");
    block_add(context, &out, stmt_if(context, is_long, spread));
    block_add(context, &out, loop);
    loop->start = whole;
    schedule_replace(scheduler, loop, out);
    return true;
}
