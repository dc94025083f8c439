/* Control flow in lanes. Where lanes part ways, both ways are run under masks:
 *
 *     while x < 4 { x *= 2; }
 *
 *     var running = true;
 *     while true { running &= x < 4;  if !any(running) { break; }  x = select(running, x * 2, x); }
 */
#include "passes/widen.h"

#include "ir/walk.h"
#include "schedule/cost.h"

enum { CHEAP_SIZE = 60, LINE_BYTES = 64 };

/* The masks of the innermost loop that its jumps turn lanes off in; NULL where the jumps are taken by all lanes. */
typedef struct {
    Expr *running; /* until the loop ends */
    Expr *going;   /* until the iteration ends */
} Exits;

static Block widen_block(Widener *widener, Block block, Active active, Exits exits);

void widen_add_guarded(Widener *widener, Block block, Active active, Block *out) {
    Context *context = widener->context;
    if (active.may_be_empty)
        block = block_of(context, stmt_if(context, expr_unary(context, OP_ANY, active.mask), block));
    block_add_all(context, out, block);
}

static Var *counterpart(Widener *widener, const Var *var) {
    Var *copy = var_copy(widener->context, var);
    map_put(widener->context->arena, &widener->values, var, expr_var(widener->context, copy));
    return copy;
}

static void declare_array(Widener *widener, const Var *array, Block *out) {
    Context *context = widener->context;
    Expr *lowers[MAX_RANK], *extents[MAX_RANK];
    bool has_lanes = variance_var_varies(widener->variance, array);
    int first = has_lanes && array->is_column_major;
    for (int d = 0; d < array->rank; d++) {
        lowers[first + d] = expr_substitute_all(context, array->dimensions[d].lower, &widener->values);
        extents[first + d] = expr_substitute_all(context, array->dimensions[d].extent, &widener->values);
    }
    if (has_lanes) {
        lowers[first ? 0 : array->rank] = expr_index(context, 0);
        extents[first ? 0 : array->rank] = expr_index(context, widener->lanes);
    }
    Var *wide = counterpart(widener, array);
    wide->leading = NULL;
    var_shape(context, wide, array->rank + has_lanes, lowers, extents);
    block_add(context, out, stmt_declare(context, wide, NULL));
}

static void declare_value(Widener *widener, const Var *var, Expr *value, Block *out) {
    Context *context = widener->context;
    Expr *stands_for;
    if (variance_var_varies(widener->variance, var)) value = expr_broadcast(context, value, widener->lanes);
    if (var->kind != VAR_LOCAL && value->op == OP_RAMP && expr_is_integer(value->args[1], NULL))
        stands_for =
            expr_ramp(context, block_let(context, out, var->name, value->args[0]), value->args[1], widener->lanes);
    else
        stands_for = (var->kind == VAR_LOCAL ? block_var : block_let)(context, out, var->name, value);
    LAST(*out)->location = var->location;
    map_put(context->arena, &widener->values, var, stands_for);
}

static bool add_size(Stmt *stmt, void *size) {
    *(int *)size += expr_size(stmt->value);
    return false;
}

/* Whether a branch is worth a test that skips it. */
static bool is_heavy(Block block) {
    int size = 0;
    block_visit(block, add_size, &size);
    return size > CHEAP_SIZE || block_has_loops(block) || cost_has_math(block);
}

static void widen_branch(Widener *widener, Block branch, Expr *condition, Active active, Exits exits, Block *out) {
    Active inside = {expr_both(widener->context, active.mask, condition), true, active.depth + 1};
    if (!is_heavy(branch)) {
        block_add_all(widener->context, out, widen_block(widener, branch, inside, exits));
        return;
    }
    widen_add_guarded(widener, widen_block(widener, branch, (Active){inside.mask, false, inside.depth}, exits), inside,
                      out);
}

static void widen_if(Widener *widener, const Stmt *stmt, Active active, Exits exits, Block *out) {
    Context *context = widener->context;
    Expr *condition = widen_expr(widener, stmt->value, active);
    if (!variance_diverges(widener->variance, stmt)) {
        Stmt *uniform = stmt_if(context, condition, widen_block(widener, stmt->body, active, exits));
        uniform->otherwise = widen_block(widener, stmt->otherwise, active, exits);
        block_add(context, out, uniform);
        return;
    }
    bool is_negated = condition->op == OP_NOT;
    condition = expr_broadcast(context, is_negated ? condition->args[0] : condition, widener->lanes);
    condition = block_let(context, out, is_negated ? "passes" : "taken", condition);
    if (is_negated) condition = expr_unary(context, OP_NOT, condition);
    widen_branch(widener, stmt->body, condition, active, exits, out);
    widen_branch(widener, stmt->otherwise, expr_unary(context, OP_NOT, condition), active, exits, out);
}

static Expr *all_lanes(Widener *widener, Expr *mask) {
    return mask ? mask : expr_number(widener->context, type_of(SCALAR_BOOL, widener->lanes), 1);
}

/* One iteration of a loop that lanes leave at different times. */
static void widen_iteration(Widener *widener, const Stmt *loop, Expr *running, int depth, Block *out) {
    Context *context = widener->context;
    Exits exits = {running, NULL};
    if (block_jumps(loop->body, STMT_CONTINUE))
        exits.going = block_var(context, out, "going", all_lanes(widener, running));
    block_add_all(context, out,
                  widen_block(widener, loop->body, (Active){exits.going ? exits.going : running, false, depth}, exits));
}

static void stop_unless(Widener *widener, Expr *running, Expr *condition, Block *out) {
    Context *context = widener->context;
    if (!expr_is_number(condition, 1))
        block_add(context, out,
                  stmt_update(context, running, OP_AND, expr_broadcast(context, condition, widener->lanes)));
    Expr *is_over = expr_unary(context, OP_NOT, expr_unary(context, OP_ANY, running));
    block_add(context, out, stmt_if(context, is_over, block_of(context, stmt_new(context, STMT_BREAK, NOWHERE))));
}

static Stmt *head_of(Widener *widener, const Stmt *loop, Active active) {
    Stmt *head = arena_copy(widener->context->arena, loop, sizeof *loop);
    head->body = (Block){0};
    if (loop->kind == STMT_WHILE) return head;
    head->start = widen_expr(widener, loop->start, active);
    head->end = widen_expr(widener, loop->end, active);
    head->var = counterpart(widener, loop->var);
    return head;
}

/* Bounds that vary become a count of steps that all lanes share, and a test for each lane. */
static Expr *share_steps(Widener *widener, const Stmt *loop, Stmt *head, Block *out) {
    Context *context = widener->context;
    Expr *start = head->start, *end = head->end, *index = expr_var(context, head->var);
    if (end->op != OP_RAMP || expr_may_fault(end)) end = block_let(context, out, "end", end);
    if (start->type.lanes > 1) {
        if (start->op != OP_RAMP || expr_may_fault(start)) start = block_let(context, out, "start", start);
        head->var->name = "step";
        head->start = expr_index(context, 0);
        declare_value(widener, loop->var, expr_add(context, start, index), &head->body);
        index = map_get(&widener->values, loop->var);
    }
    head->end = expr_index(context, loop->step > 0 ? INT64_MAX / 2 : INT64_MIN / 2);
    head->mode = LOOP_PLAIN;
    return expr_binary(context, loop->step > 0 ? OP_LT : OP_GT, index, end);
}

static void widen_divergent_loop(Widener *widener, const Stmt *loop, Active active, Block *out) {
    Context *context = widener->context;
    Expr *running = block_var(context, out, "running", all_lanes(widener, active.mask)),
         *condition = expr_bool(context, true);
    Stmt *head = head_of(widener, loop, active);
    bool is_ragged = variance_varies(widener->variance, loop->start) || variance_varies(widener->variance, loop->end);
    head->is_forall = false;
    if (loop->kind == STMT_WHILE) {
        head->value = condition;
        condition =
            widen_expr(widener, loop->value, (Active){running, block_jumps(loop->body, STMT_BREAK), active.depth + 1});
    } else if (is_ragged) {
        condition = share_steps(widener, loop, head, out);
    }
    stop_unless(widener, running, condition, &head->body);
    widener->ragged_depth += is_ragged;
    widen_iteration(widener, loop, running, active.depth + 1, &head->body);
    widener->ragged_depth -= is_ragged;
    block_add(context, out, head);
}

static void widen_loop(Widener *widener, const Stmt *loop, Active active, Block *out) {
    Block block = {0};
    Active inside = {active.mask, false, active.depth};
    if (variance_diverges(widener->variance, loop)) {
        widen_divergent_loop(widener, loop, inside, &block);
    } else {
        Stmt *head = head_of(widener, loop, inside);
        if (loop->kind == STMT_WHILE) head->value = widen_expr(widener, loop->value, inside);
        head->body = widen_block(widener, loop->body, inside, (Exits){0});
        block = block_of(widener->context, head);
    }
    widen_add_guarded(widener, block, active, out);
}

static void widen_jump(Widener *widener, const Stmt *jump, Active active, Exits exits, Block *out) {
    Context *context = widener->context;
    if (!exits.running && !exits.going) {
        block_add(context, out, stmt_new(context, jump->kind, jump->location));
        return;
    }
    bool is_among_running =
        !exits.going && active.mask->op == OP_AND && expr_equal(active.mask->args[0], exits.running);
    Expr *staying = expr_unary(context, OP_NOT, is_among_running ? active.mask->args[1] : active.mask);
    if (jump->kind == STMT_BREAK) block_add(context, out, stmt_update(context, exits.running, OP_AND, staying));
    if (exits.going) block_add(context, out, stmt_update(context, exits.going, OP_AND, staying));
}

/* One for each cache line that the lanes cover. */
static void widen_prefetch(Widener *widener, const Stmt *stmt, Block *out) {
    Context *context = widener->context;
    Expr *place = widen_place(widener, stmt->value->args[0], (Active){0}), *subscripts[MAX_RANK];
    int per_line = LINE_BYTES / scalar_bytes(place->type.scalar);
    for (int lane = 0; lane < place->type.lanes; lane += per_line) {
        for (int d = 0; d < place->count; d++) subscripts[d] = expr_slice(context, place->args[d], lane, 1);
        block_add(
            context, out,
            stmt_effect(context, expr_unary(context, OP_PREFETCH, expr_load(context, place->var, subscripts, NULL))));
    }
}

/* A variable that nothing reads after a loop may go on changing in lanes that have left it. */
static void free_dead_variables(Widener *widener, Block block, int at, int depth) {
    const Stmt *loop = block.items[at];
    if (!variance_diverges(widener->variance, loop) || block_jumps(loop->body, STMT_CONTINUE)) return;
    Block after = {block.items + at + 1, block.count - at - 1, 0};
    for (int i = 0; i < at; i++) {
        const Var *var = block.items[i]->var;
        if (block.items[i]->kind == STMT_DECLARE && !var->is_array && !block_uses(after, var))
            map_put(widener->context->arena, &widener->free_depths, var, (void *)(intptr_t)(depth + 1));
    }
}

static Block widen_block(Widener *widener, Block block, Active active, Exits exits) {
    Block out = {0};
    for (int i = 0; i < block.count; i++) {
        Stmt *stmt = block.items[i];
        if (stmt->kind == STMT_DECLARE && stmt->var->is_array) {
            declare_array(widener, stmt->var, &out);
        } else if (stmt->kind == STMT_DECLARE) {
            declare_value(widener, stmt->var, widen_expr(widener, stmt->value, active), &out);
        } else if (stmt->kind == STMT_ASSIGN) {
            widen_assignment(widener, stmt, active, &out);
        } else if (stmt->kind == STMT_IF) {
            widen_if(widener, stmt, active, exits, &out);
        } else if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) {
            free_dead_variables(widener, block, i, active.depth);
            widen_loop(widener, stmt, active, &out);
        } else if (stmt->kind == STMT_EFFECT) {
            if (stmt->value->args[0]->var != widener->streamed) widen_prefetch(widener, stmt, &out);
        } else {
            widen_jump(widener, stmt, active, exits, &out);
            break;
        }
        Block one = block_of(widener->context, stmt);
        if (exits.running || exits.going)
            active.may_be_empty |= block_jumps(one, STMT_BREAK) || block_jumps(one, STMT_CONTINUE);
    }
    return out;
}

Block widen_body(Widener *widener, const Stmt *loop) {
    Context *context = widener->context;
    Block out = {0};
    Expr *index = expr_ramp(context, expr_var(context, loop->var), expr_index(context, loop->step), widener->lanes);
    map_put(context->arena, &widener->values, loop->var, index);
    if (widener->is_partial)
        widener->tail =
            block_let(context, &out, "live", expr_binary(context, loop->step > 0 ? OP_LT : OP_GT, index, loop->end));
    if (block_jumps(loop->body, STMT_CONTINUE))
        widen_iteration(widener, loop, widener->tail, 0, &out);
    else
        block_add_all(context, &out, widen_block(widener, loop->body, (Active){widener->tail, false, 0}, (Exits){0}));
    return out;
}
