/* `for`, `forall`, `repeat`, `while`, and the jumps within them. */
#include "front/checker.h"

#include "ir/linear.h"
#include "ir/walk.h"

#include <string.h>

/* A last `unroll` reaches the indices before it while the copies of the body stay this few. */
enum { SMALL_NEST = 256 };

static const int64_t largest_step = INT64_C(1) << 40;

Loop *loop_forall(const Checker *checker) {
    Loop *loop = checker->at.loop;
    while (loop && loop->node->kind != NODE_FORALL) loop = loop->outer;
    return loop;
}

static bool enter_loop(Checker *checker, Location location) {
    if (++checker->at.loop_depth <= MAX_LOOP_DEPTH) return true;
    return checker_refuse_limit(checker, location, "nested loops", MAX_LOOP_DEPTH);
}

/* A step that is not constant counts the iterations instead, and gives the index in terms of that count. */
static Expr *count_steps(Checker *checker, Stmt *loop, const Node *stepped, Expr *step) {
    Context *context = checker->context;
    Expr *zero = expr_index(context, 0), *known = checker_expand_lets(checker, step);
    if (expr_is_known_on_entry(known) && !checker->at.branch_depth && !checker->at.frame->return_count) {
        const char *reason =
            arena_printf(checker->arena, "the step %s is 0", checker_quote(checker, stepped->right->location));
        checker_add_entry_check(checker, expr_binary(context, OP_NE, known, zero), reason, stepped->right->location);
    }
    Expr *start = checker_pin(checker, "start", loop->start);
    step = checker_share(checker, "step", checker_pin(checker, "step", step));
    Expr *distance = expr_add(context, expr_sub(context, loop->end, start), step);
    Expr *sign = expr_ternary(context, OP_CHOOSE, expr_binary(context, OP_GT, step, zero), expr_index(context, 1),
                              expr_index(context, -1));
    if (stepped->left->op == OP_LT) distance = expr_sub(context, distance, sign);
    loop->start = zero;
    loop->end = expr_at(context, expr_binary(context, OP_DIV, distance, step), stepped->location);
    loop->label = loop->var->name;
    loop->var->name = arena_printf(checker->arena, "%s_count", loop->var->name);
    return expr_add(context, start, expr_mul(context, expr_var(context, loop->var), step));
}

/* Sets the bounds and the step, and gives the value of the index. */
static Expr *check_bounds(Checker *checker, Stmt *loop, const Node *node) {
    Context *context = checker->context;
    const Node *range = node->kind == NODE_STEPPED ? node->left : node;
    if (range->kind != NODE_RANGE)
        return checker_insist(checker, range->location, "a loop runs over a range, such as '0..n'");
    Expr *start, *end, *step = expr_index(context, 1);
    bool is_sound = check_range(checker, range, "a loop bound", &start, &end);
    if (node != range) step = convert_to_index(checker, check_value(checker, node->right), "a step", false);
    if (!is_sound || !step) return NULL;
    loop->start = start;
    loop->end = end;
    int64_t number;
    if (!expr_is_integer(checker_expand_lets(checker, step), &number)) return count_steps(checker, loop, node, step);
    if (number == 0 || number > largest_step || number < -largest_step)
        return checker_error(checker, node->right->location, number ? "this step is too large" : "a step cannot be 0");
    loop->step = number;
    if (range->op == OP_LE) {
        Expr *beyond = operator_build(checker, number > 0 ? OP_ADD : OP_SUB, 2, (Expr *[]){end, expr_index(context, 1)},
                                      range->location);
        if (!beyond) return NULL;
        loop->end = linear_tidy(context, beyond);
    }
    return expr_var(context, loop->var);
}

static void check_unroll(Checker *checker, Stmt *loop, const Node *unroll) {
    int64_t factor = 0;
    if (strcmp(unroll->text, "unroll") != 0) {
        Suggestion suggestion = {.wanted = unroll->text, .best = strcmp(unroll->text, "step") == 0 ? "by" : NULL};
        suggestion_offer(&suggestion, "unroll");
        checker_insist(checker, unroll->location, "expected 'by', 'unroll' or '{', not '%s'", unroll->text);
        checker_suggest(checker, unroll->location, &suggestion);
        return;
    }
    if (unroll->value &&
        !convert_to_constant(checker, check_value(checker, unroll->value), "an unroll factor", &factor))
        return;
    if (unroll->value && (factor < 1 || factor > MAX_UNROLLED)) {
        checker_error(checker, unroll->value->location, "an unroll factor is from 1 to %d, not %lld", MAX_UNROLLED,
                      (long long)factor);
        return;
    }
    loop->mode = factor == 1 ? LOOP_PLAIN : LOOP_UNROLLED;
    loop->factor = factor == 1 ? 0 : (int)factor;
    if (factor) return;
    loop->start = checker_expand_lets(checker, loop->start);
    loop->end = checker_expand_lets(checker, loop->end);
}

static void spread_unrolling(Context *context, const Loop *loop) {
    int64_t copies = 1, trips;
    if (LAST(loop->stmts)->mode != LOOP_UNROLLED || LAST(loop->stmts)->factor || loop->node->kind != NODE_FOR) return;
    for (int i = loop->stmts.count - 1; i >= 0; i--) {
        Stmt *stmt = loop->stmts.items[i];
        if (!expr_is_integer(stmt_trip_count(context, stmt), &trips) || trips < 1 || trips > SMALL_NEST / copies)
            return;
        copies *= trips;
        stmt->mode = LOOP_UNROLLED;
    }
}

static Stmt *new_loop(Checker *checker, const Loop *loop, const char *name, Location location) {
    Stmt *stmt = stmt_loop(checker->context, name, expr_index(checker->context, 0), expr_index(checker->context, 0));
    stmt->var->location = location;
    stmt->location = loop->stmts.count ? location : loop->node->location;
    stmt->is_forall = loop->node->kind == NODE_FORALL;
    stmt->is_joined = loop->stmts.count > 0;
    return stmt;
}

/* Bounds are read once, before the loop. */
static void emit_loop(Checker *checker, Stmt *loop) {
    Expr **bounds[] = {&loop->start, &loop->end};
    for (int i = 0; i < 2; i++)
        if (expr_can_change(*bounds[i]) && block_affects(loop->body, *bounds[i])) {
            const char *name = arena_printf(checker->arena, "%s_%s", loop->var->name, i ? "end" : "start");
            *bounds[i] = checker_let(checker, name, loop->location, *bounds[i]);
        }
    checker_emit(checker, loop);
}

static void check_body(Checker *checker, Loop *loop) {
    checker->at.loop = loop;
    Block body = check_block(checker, loop->node->body);
    if (loop->continue_count && !checker->is_exhausted) body = exits_remove(checker->context, body, "is_skipped");
    block_add_all(checker->context, checker->at.block, body);
}

/* The loop for the next index, with those after it and the body inside. */
static void check_index(Checker *checker, Loop *loop) {
    const Node *index = loop->node->items.items[loop->stmts.count];
    Position outside = checker->at;
    call_note_changes(checker, index->value);
    Stmt *stmt = new_loop(checker, loop, index->text, index->location);
    Expr *value = check_bounds(checker, stmt, index->value);
    if (index->unroll) check_unroll(checker, stmt, index->unroll);
    PUSH(checker->arena, loop->stmts, stmt);
    checker->at.block = &stmt->body;
    checker->at.loop = loop;
    if (value && value->op != OP_VAR) value = checker_let(checker, index->text, index->location, value);
    scope_declare(checker, index,
                  operand_of(checker, value ? value : expr_var(checker->context, stmt->var), index->location));
    if (enter_loop(checker, index->location))
        (loop->stmts.count < loop->node->items.count ? check_index : check_body)(checker, loop);
    checker->at = outside;
    emit_loop(checker, stmt);
}

static void check_repeat(Checker *checker, Loop *loop) {
    Position outside = checker->at;
    Stmt *stmt = new_loop(checker, loop, "t", loop->node->location);
    Expr *count = convert_to_index(checker, check_value(checker, loop->node->value), "the count of 'repeat'", false);
    if (count) stmt->end = count;
    stmt->label = "repeat";
    PUSH(checker->arena, loop->stmts, stmt);
    checker->at.block = &stmt->body;
    if (enter_loop(checker, loop->node->location)) check_body(checker, loop);
    checker->at = outside;
    emit_loop(checker, stmt);
}

void check_loop(Checker *checker, const Node *node, const char *label) {
    Loop loop = {.outer = checker->at.loop, .node = node};
    int outer_scope = scope_open(checker);
    (node->kind == NODE_REPEAT ? check_repeat : check_index)(checker, &loop);
    scope_close(checker, outer_scope);
    if (label) loop.stmts.items[0]->label = label;
    spread_unrolling(checker->context, &loop);
    EACH (stmt, loop.stmts)
        if (loop.has_next && !(*stmt)->is_forall)
            checker_error(
                checker, node->location,
                "a forall that uses 'next' cannot also reduce into an f16, a bf16 or a struct of mixed types");
}

/* A condition that needs statements moves inside: `while true { statements; if !condition { break; } body }`. */
void check_while(Checker *checker, const Node *node) {
    Context *context = checker->context;
    Position outside = checker->at;
    Loop loop = {.outer = outside.loop, .node = node};
    Stmt *stmt = stmt_new(context, STMT_WHILE, node->location);
    checker->at.block = &stmt->body;
    Expr *condition = check_condition(checker, node->value);
    bool is_endless = condition && expr_is_number(condition, 1);
    stmt->value = condition && !stmt->body.count ? condition : expr_bool(context, true);
    if (condition && stmt->body.count && !is_endless) {
        Block leave = block_of(context, stmt_new(context, STMT_BREAK, node->location));
        checker_emit(checker, stmt_if(context, expr_unary(context, OP_NOT, condition), leave));
    }
    if (enter_loop(checker, node->location)) check_body(checker, &loop);
    checker->at = outside;
    checker->at.is_finished = is_endless && !loop.has_break;
    checker_emit(checker, stmt);
}

void check_jump(Checker *checker, const Node *node) {
    Loop *loop = checker->at.loop;
    if (loop == checker->at.frame->outer_loop) {
        checker_insist(checker, node->location, "'%s' must stand inside a loop", node->text);
        return;
    }
    bool is_forall = loop->node->kind == NODE_FORALL, is_break = node->kind == NODE_BREAK;
    if (is_forall && is_break) {
        checker_insist(checker, node->location, "'break' cannot leave a forall");
        checker_note(checker, loop->node->location, "its iterations have no order; use 'for' to stop early");
        return;
    }
    checker->at.is_finished = true;
    if (checker->at.is_dead) return;
    loop->has_break |= is_break;
    if (is_forall && ++loop->continue_count > MAX_RETURNS)
        checker_refuse_limit(checker, node->location, "uses of 'continue' in one forall", MAX_RETURNS);
    Context *context = checker->context;
    checker_emit(checker, is_forall ? exit_new(context, node->location)
                                    : stmt_new(context, is_break ? STMT_BREAK : STMT_CONTINUE, node->location));
}
