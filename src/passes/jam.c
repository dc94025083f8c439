/* Copies of the body of a loop. When it is jammed, the copies of an inner loop become one loop:
 *
 *     for k in 0..p { g(i, k); }  for k in 0..p { g(i + 1, k); }   =>   for k in 0..p { g(i, k); g(i + 1, k); }
 */
#include "passes/unroll.h"

#include "ir/dump.h"
#include "ir/linear.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    const Stmt *loop;
    int count;
    Map *values; /* for each copy, what its variables have become */
    bool merges_updates;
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
    if (!last || last->kind != STMT_ASSIGN || last->is_atomic || last->is_wrapping || stmt->update == OP_NONE ||
        stmt->is_atomic || stmt->is_wrapping || stmt->target->op != OP_LOAD ||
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

typedef struct {
    Context *context;
    Map *last_use; /* for each copy: a load, as text, to the last of its statements that makes it, plus 1 */
    int *cursors;
    int copy;
} Skew;

static Expr *tidy(Context *context, Expr *expr, void *unused) {
    (void)unused;
    return linear_tidy(context, expr);
}

static const char *key_of(Context *context, Expr *load) {
    return dump_expr(context, expr_rewrite(context, load, tidy, NULL));
}

static bool note_use(Expr *expr, void *data) {
    Skew *skew = data;
    if (expr->op == OP_LOAD && expr->type.lanes > 1)
        map_put_string(skew->context->arena, &skew->last_use[skew->copy], key_of(skew->context, expr),
                       (void *)(intptr_t)(skew->cursors[skew->copy] + 1));
    return false;
}

static bool is_loaded_later(Expr *expr, void *data) {
    const Skew *skew = data;
    if (expr->op != OP_LOAD || expr->type.lanes == 1) return false;
    const char *key = key_of(skew->context, expr);
    for (int earlier = 0; earlier < skew->copy; earlier++)
        if ((intptr_t)map_get_string(&skew->last_use[earlier], key) > skew->cursors[earlier]) return true;
    return false;
}

/* The copies take turns, a statement each. A copy of a forall waits where that lets it share a load with the copies
 * before it, as the rows of a convolution do. */
static void interleave(const Copies *copies, Block *runs, Block *out) {
    Context *context = copies->context;
    Skew skew = {context, NEW_ARRAY(context->arena, Map, copies->count), NEW_ARRAY(context->arena, int, copies->count),
                 0};
    int length = runs[0].count;
    for (; copies->loop->is_forall && skew.copy < copies->count; skew.cursors[skew.copy++] = 0)
        for (int *at = &skew.cursors[skew.copy]; *at < length; ++*at)
            expr_visit(runs[skew.copy].items[*at]->value, note_use, &skew);
    for (int left = length * copies->count; left;) {
        bool follows_copy = false;
        for (skew.copy = 0; skew.copy < copies->count; skew.copy++) {
            int *at = &skew.cursors[skew.copy];
            if (*at == length || expr_visit(runs[skew.copy].items[*at]->value, is_loaded_later, &skew)) continue;
            add_merging_updates(context, out, runs[skew.copy].items[(*at)++], follows_copy && copies->merges_updates);
            follows_copy = true;
            left--;
        }
    }
    for (int i = 0; i < copies->count; i++) runs[i] = (Block){0};
}

/* Whether one statement writes something from outside the block that another one uses. */
static bool has_shared_writes(Context *context, Block block) {
    VarList outputs = block_outputs(context, block);
    EACH (output, outputs) {
        int users = 0;
        EACH (stmt, block) users += block_uses((Block){stmt, 1, 0}, *output);
        if (users > 1) return true;
    }
    return false;
}

static Block one_after_another(Copies *copies, Block block) {
    Block out = {0};
    for (int i = 0; i < copies->count; i++)
        block_add_all(copies->context, &out, block_copy(copies->context, block, &copies->values[i]));
    EACH (stmt, block)
        if ((*stmt)->kind == STMT_DECLARE) PUSH(copies->context->arena, copies->differing, (*stmt)->var);
    return out;
}

static Block mingle(Copies *copies, Block block) {
    Context *context = copies->context;
    Block out = {0}, *runs = NEW_ARRAY(context->arena, Block, copies->count);
    EACH (item, block) {
        Stmt *stmt = *item;
        if (is_common(copies, stmt)) {
            /* A common let reads nothing that the copies write, so it may pass them. */
            if (stmt->kind != STMT_DECLARE) interleave(copies, runs, &out);
            block_add(context, &out, jam_common(copies, stmt));
            continue;
        }
        if (stmt->var) PUSH(context->arena, copies->differing, stmt->var);
        for (int i = 0; i < copies->count; i++)
            block_add(context, &runs[i], stmt_copy(context, stmt, &copies->values[i]));
    }
    interleave(copies, runs, &out);
    return out;
}

static bool is_forall(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_LOOP && stmt->is_forall;
}

/* The iterations of a `for` build on each other, so their statements may mingle only if those do not. Such a loop is
 * jammed around one forall, whose parts are independent. */
static Block jam(Copies *copies, Block block) {
    if (copies->loop->is_forall) return mingle(copies, block);
    Block out = {0};
    for (int first = 0, end = 0; first < block.count; first = end) {
        while (end < block.count && !stmt_visit(block.items[end], is_forall, NULL)) end++;
        Block part = {block.items + first, end - first, 0};
        bool is_ordered = has_shared_writes(copies->context, part);
        if (end == first) part.count = ++end - first;
        block_add_all(copies->context, &out, is_ordered ? one_after_another(copies, part) : mingle(copies, part));
    }
    return out;
}

Block loop_replicate(Context *context, const Stmt *loop, Expr *first, int count, bool merges_updates) {
    Copies copies = {context, loop, count, NEW_ARRAY(context->arena, Map, count), merges_updates, {0}};
    PUSH(context->arena, copies.differing, loop->var);
    for (int i = 0; i < count; i++)
        map_put(context->arena, &copies.values[i], loop->var, expr_plus(context, first, i * loop->step));
    return loop->is_jammed && count ? jam(&copies, loop->body) : one_after_another(&copies, loop->body);
}
