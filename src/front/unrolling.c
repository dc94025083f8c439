/* Makes sure that each `unroll` can be carried out, by counting the statements and loops that it will make. */
#include "front/checker.h"

#include "ir/walk.h"

typedef struct {
    Context *context;
    Map indices; /* the current values of the fully unrolled ones */
    int64_t count, operation_count, loop_count;
    const Stmt *outermost;
} Unrolling;

static bool count_block(Unrolling *unrolling, Block block);

static bool count_operation(Expr *expr, void *data) {
    (void)expr;
    return ++((Unrolling *)data)->operation_count > MAX_EXPANSION;
}

static bool is_within_limits(Unrolling *unrolling, Block block) {
    unrolling->count += block.count;
    EACH (stmt, block) stmt_visit_own_exprs(*stmt, count_operation, unrolling);
    bool has_many_statements = unrolling->count > MAX_UNROLLED;
    if (!has_many_statements && unrolling->operation_count <= MAX_EXPANSION) return true;
    report_error(unrolling->context, unrolling->outermost->location, "too many %s after unrolling: the limit is %d",
                 has_many_statements ? "statements" : "operations", has_many_statements ? MAX_UNROLLED : MAX_EXPANSION);
    return false;
}

static bool count_copies(Unrolling *unrolling, const Stmt *loop) {
    Context *context = unrolling->context;
    int64_t copies = loop->factor + 1;
    Stmt known = *loop;
    known.start = expr_substitute_all(context, loop->start, &unrolling->indices);
    known.end = expr_substitute_all(context, loop->end, &unrolling->indices);
    if (!loop->factor && !expr_is_integer(stmt_trip_count(context, &known), &copies)) {
        report_error(context, loop->location, "'unroll' needs a constant number of iterations");
        report_note(context, loop->location, "'unroll(4)' unrolls in part, for any number");
        return false;
    }
    for (int64_t copy = 0; copy < copies; copy++) {
        Expr *index = loop->factor ? NULL : expr_plus(context, known.start, copy * loop->step);
        map_put(context->arena, &unrolling->indices, loop->var, index);
        unrolling->count += !loop->body.count;
        if (!count_block(unrolling, loop->body)) return false;
    }
    return true;
}

/* The scheduler looks at the whole kernel for each loop that stays one. */
static bool count_loop(Unrolling *unrolling, const Stmt *stmt) {
    bool stays = stmt->kind == STMT_LOOP && (stmt->mode != LOOP_UNROLLED || stmt->factor);
    if (!stays || ++unrolling->loop_count <= MAX_LOOPS) return true;
    report_error(unrolling->context, stmt->location, "too many loops in one kernel: the limit is %d", MAX_LOOPS);
    report_note(unrolling->context, NOWHERE, "each copy that a call or an 'unroll' makes is counted");
    return false;
}

static bool count_block(Unrolling *unrolling, Block block) {
    if (unrolling->outermost && !is_within_limits(unrolling, block)) return false;
    EACH (item, block) {
        const Stmt *stmt = *item, *outermost = unrolling->outermost;
        bool is_unrolled = stmt->mode == LOOP_UNROLLED;
        if (!count_loop(unrolling, stmt)) return false;
        if (is_unrolled && !outermost) unrolling->outermost = stmt;
        if (is_unrolled ? !count_copies(unrolling, stmt)
                        : !count_block(unrolling, stmt->body) || !count_block(unrolling, stmt->otherwise))
            return false;
        unrolling->outermost = outermost;
    }
    return true;
}

void unrolling_check(Context *context, const Kernel *kernel) {
    count_block(&(Unrolling){.context = context}, kernel->body);
}
