/* Turns the body of one iteration into that of a thread, which has several iterations, or items, of which some may
 * lie past the end of their loops. Loops that all items run alike are run once, around the items:
 *
 *   var s = 0;                      var s: f32[4];
 *   for k in 0..n { s += ..; }      for item in 0..4 { s[item] = 0; }
 *   y[i] = s;                       for k in 0..n { for item in 0..4 { s[item] += ..; } }
 *                                   for item in 0..4 { let i = first + item; if i < end { y[i] = s[item]; } }
 *
 * Those loops and whatever the block must do together, such as barriers, are the spine; the stretches between are
 * leaves. A thread that needs no other has two versions: one without tests for when all its items exist. */
#include "gpu/launch.h"

#include "ir/linear.h"

enum { MOST_UNROLLING = 4 }; /* of a long loop around items */

typedef struct {
    Var *var, *copies;
} Expansion;

typedef struct {
    Launch *launch;
    Block loops;       /* over the items, for each coordinate; NULL where there is one item */
    ExprList position; /* their indices */
    ExprList extents;
    VarList varying, unsteady; /* between items; and of those, all but the indices */
    LIST(Expansion) expansions;
    bool is_guarded;
    Expr *is_live; /* if there is one item, whose indices are declared once and for all */
} Items;

static int item_count(const Coordinate *at) {
    return at->grid->run * at->grid->times;
}

/* How many iterations lie between a thread's first item and this one. */
static Expr *item_distance(Context *context, const Coordinate *at, Expr *item) {
    int run = at->grid->run;
    if (at->grid->times == 1) return item;
    Expr *runs = expr_mul(context, gpu_divide(context, item, run), expr_times(context, at->slots, run));
    return expr_add(context, runs, gpu_remainder(context, item, run));
}

static Expr *item_index(Context *context, const Coordinate *at, Expr *item) {
    Expr *distance = expr_times(context, item_distance(context, at, item), at->grid->loop->step);
    return expr_add(context, at->first, distance);
}

/* Whether the loop has an iteration with this index, which is that of an item; NULL if it must. */
static Expr *exists(Context *context, const Coordinate *at, Expr *index) {
    const Stmt *loop = at->grid->loop;
    return expr_both(context, at->skipped ? expr_binary(context, OP_GE, index, loop->start) : NULL,
                     at->is_ragged ? nest_is_before_end(context, loop, index) : NULL);
}

static Expr *current_item(const Items *items, int coordinate) {
    const Stmt *loop = items->loops.items[coordinate];
    return loop ? expr_var(items->launch->context, loop->var) : expr_index(items->launch->context, 0);
}

/* Declares the current item's indices, and gives the condition that it exists, or NULL. A clamped one that does not
 * exist takes the indices of one that does. */
static Expr *declare_indices(const Items *items, bool is_clamped, Block *out) {
    Context *context = items->launch->context;
    Expr *is_live = NULL;
    for (int k = 0; k < items->loops.count; k++) {
        const Coordinate *at = &items->launch->coordinates.items[k];
        const Stmt *loop = at->grid->loop;
        Expr *item = current_item(items, k), *index = item_index(context, at, item);
        is_live = expr_both(context, is_live, exists(context, at, expr_var(context, loop->var)));
        if (at->first->op == OP_VAR && at->first->var == loop->var) continue;
        if (at->local) {
            Expr *local = expr_add(context, at->first_local, item_distance(context, at, item));
            block_add(context, out, stmt_declare(context, at->local, local));
        }
        if (is_clamped && at->is_ragged)
            index = expr_binary(context, OP_MIN, index, linear_tidy(context, expr_plus(context, loop->end, -1)));
        block_add(context, out, stmt_declare(context, loop->var, index));
    }
    return is_live;
}

/* Adds a copy of `body`, with variables of its own, within the loops over the items. */
static void add_item_loops(const Items *items, Block body, LoopMode mode, Block *out) {
    Context *context = items->launch->context;
    for (int k = items->loops.count - 1; k >= 0; k--) {
        Stmt *loop = items->loops.items[k];
        if (!loop) continue;
        loop->body = body;
        loop->mode = mode;
        body = block_of(context, loop);
    }
    block_add_all(context, out, block_copy(context, body, NULL));
}

static bool is_safe(const Items *items, Expr *expr, bool is_conditional) {
    bool needs_real_item = false;
    if (expr->op == OP_LOAD && !vars_contain(&items->launch->staged, expr->var)) {
        if (vars_contain(&items->varying, expr->var) && !block_declares(items->launch->body, expr->var)) return false;
        needs_real_item = true;
    } else {
        needs_real_item = gpu_divides_by_variable(expr) || expr->op == OP_CALL;
    }
    if (needs_real_item && is_conditional) return false;
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < expr->count; i++) {
        Expr *operand = expr->args[i];
        if (needs_real_item && (nest_uses_any(operand, &items->unsteady) || expr_has_op(operand, OP_LOAD)))
            return false;
        if (!is_safe(items, operand, is_conditional || (is_lazy && i > 0))) return false;
    }
    return true;
}

/* Whether an item that does not exist may run this with clamped indices: its variables hold anything, so nothing
 * that could fault or fail to end depends on them, and it writes nothing else. */
static bool is_harmless(const Items *items, Block block, bool is_conditional) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_WHILE || (stmt->kind == STMT_LOOP && !nest_is_uniform(stmt, &items->varying)))
            return false;
        if (stmt->target && !block_declares(items->launch->body, stmt->target->var)) return false;
        Expr *own[] = {stmt->value, stmt->target, stmt->start, stmt->end};
        for (int i = 0; i < COUNT_OF(own); i++)
            if (own[i] && !is_safe(items, own[i], is_conditional)) return false;
        bool is_inner_conditional = is_conditional || stmt->kind == STMT_IF;
        if (!is_harmless(items, stmt->body, is_inner_conditional) || !is_harmless(items, stmt->otherwise, true))
            return false;
    }
    return true;
}

static bool can_clamp(const Items *items) {
    EACH (at, items->launch->coordinates)
        if (at->is_ragged && at->grid->loop->step != 1) return false;
    return true;
}

static bool may_fault(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_LOAD || expr_may_fault(expr);
}

static bool needs_guard(const Items *items, Block leaf) {
    if (!items->is_guarded) return false;
    bool is_clamped = items->position.count && can_clamp(items);
    return !is_harmless(items, leaf, false) || (!is_clamped && block_visit_exprs(leaf, may_fault, NULL));
}

/* Moves the declarations that outlive the leaf to `out`, with a copy for each item. */
static Block hoist_declarations(Items *items, Block leaf, Block rest, bool is_guarded, Block *out) {
    Context *context = items->launch->context;
    Block kept = {0};
    EACH (item, leaf) {
        Stmt *stmt = *item;
        if (stmt->kind != STMT_DECLARE || !block_uses(rest, stmt->var)) {
            block_add(context, &kept, stmt);
            continue;
        }
        Var *var = stmt->var,
            *copies = items->position.count ? array_of_copies(context, var, items->extents, false) : var;
        if (copies != var) PUSH(context->arena, items->expansions, {var, copies});
        copies->kind = VAR_LOCAL;
        block_add(context, out,
                  stmt_declare(context, copies, copies->is_array ? NULL : expr_number(context, var->type, 0)));
        LAST(*out)->is_zeroed = is_guarded && copies->is_array;
        if (stmt->value) block_add(context, &kept, stmt_assign(context, expr_var(context, var), stmt->value));
    }
    return kept;
}

static void add_leaf(Items *items, Block leaf, Block rest, bool is_guarded, Block *out) {
    Context *context = items->launch->context;
    if (!leaf.count) return;
    if (!items->position.count && !is_guarded) {
        block_add_all(context, out, leaf);
        return;
    }
    leaf = hoist_declarations(items, leaf, rest, is_guarded, out);
    if (!leaf.count) return;
    if (!items->position.count) {
        gpu_add_guarded(context, out, items->is_live, leaf);
        return;
    }
    EACH (expansion, items->expansions)
        array_redirect(context, leaf, expansion->var, expansion->copies, items->position, false);
    Block body = {0};
    Expr *is_live = declare_indices(items, items->is_guarded && !is_guarded && can_clamp(items), &body);
    gpu_add_guarded(context, &body, is_guarded ? is_live : NULL, leaf);
    add_item_loops(items, body, LOOP_UNROLLED, out);
}

static bool is_total(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN && stmt->value->op == OP_TEAM_REDUCE;
}

static bool is_verbatim(const Launch *launch, const Stmt *stmt) {
    return map_get(&launch->collective, stmt) || (stmt->kind == STMT_EFFECT && stmt->value->op == OP_BARRIER);
}

static bool is_collective(Stmt *stmt, void *launch) {
    return is_total(stmt) || is_verbatim(launch, stmt);
}

static bool is_spine(const Items *items, Stmt *stmt) {
    if (stmt_visit(stmt, is_collective, items->launch)) return true;
    if (!items->position.count || !nest_is_uniform(stmt, &items->varying)) return false;
    return stmt->kind == STMT_LOOP || block_has(stmt->body, STMT_LOOP) || block_has(stmt->otherwise, STMT_LOOP);
}

static Block spread(Items *items, Block block) {
    Context *context = items->launch->context;
    Block out = {0}, leaf = {0};
    for (int i = 0; i < block.count; i++) {
        Stmt *stmt = block.items[i];
        if (!is_spine(items, stmt)) {
            block_add(context, &leaf, stmt);
            continue;
        }
        add_leaf(items, leaf, block_from(block, i), needs_guard(items, leaf), &out);
        leaf = (Block){0};
        if (is_total(stmt)) {
            Block totals = block_of(context, stmt);
            while (i + 1 < block.count && is_total(block.items[i + 1])) block_add(context, &totals, block.items[++i]);
            add_leaf(items, totals, (Block){0}, false, &out);
            continue;
        }
        Stmt *spine = arena_copy(context->arena, stmt, sizeof *stmt);
        if (!is_verbatim(items->launch, stmt)) {
            if (items->position.count && spine->factor > MOST_UNROLLING) spine->factor = MOST_UNROLLING;
            spine->body = spread(items, stmt->body);
            spine->otherwise = spread(items, stmt->otherwise);
        }
        block_add(context, &out, spine);
    }
    add_leaf(items, leaf, (Block){0}, needs_guard(items, leaf), &out);
    return out;
}

/* Moves each run of a wide access between memory and the items' copies of its value. */
static void move_runs(const Items *items, const WideAccess *access, Var *copies, bool is_store, Block *out) {
    Context *context = items->launch->context;
    EACH (at, items->launch->coordinates) {
        if (!at->grid->is_wide) continue;
        int elements = GPU_WIDEST_ACCESS / type_bytes(copies->type);
        if (elements > at->grid->run) elements = at->grid->run;
        Stmt *loop = gpu_unrolled_loop(context, gpu_name(context, at->grid->loop->var, "item"), item_count(at));
        loop->step = elements;
        Expr *item = item_count(at) > elements ? expr_var(context, loop->var) : expr_index(context, 0);
        Expr *memory = expr_substitute(context, access->place, at->grid->loop->var, item_index(context, at, item));
        for (int piece = 0; piece < access->fields; piece++) {
            Expr *own = expr_load(context, copies, (Expr *[]){item, expr_index(context, piece * elements)}, NULL);
            if (piece) memory = wide_field(context, memory, piece * elements);
            block_add(context, &loop->body,
                      gpu_copy_wide(context, is_store ? memory : own, is_store ? own : memory, elements));
        }
        block_add_all(context, out, item->op == OP_CONST ? loop->body : block_of(context, loop));
    }
}

/* Gives the version for a thread whose runs are whole and aligned, and adds the latter to `condition`. */
static Block spread_wide(Items *items, Block body, const Coordinate *along, Expr **condition) {
    Context *context = items->launch->context;
    Block out = {0}, stores = {0};
    WideAccessList accesses = wide_extract(context, body, along->grid->loop->var);
    EACH (access, accesses) {
        EACH (at, items->launch->coordinates)
            if (at != along) access->place = expr_substitute(context, access->place, at->grid->loop->var, at->first);
        Var *copies = array_of_copies(context, access->value, items->extents, false);
        int bytes = along->grid->run * type_bytes(copies->type);
        copies->alignment = bytes < GPU_WIDEST_ACCESS ? bytes : GPU_WIDEST_ACCESS;
        PUSH(context->arena, items->expansions, {access->value, copies});
        vars_add(context, &items->varying, access->value);
        block_add(context, &out, stmt_declare(context, copies, NULL));
        if (access->is_read) move_runs(items, access, copies, false, &out);
        if (access->is_written) move_runs(items, access, copies, true, &stores);
        Expr *first = expr_substitute(context, access->place, along->grid->loop->var, along->first);
        Expr *in_full = expr_substitute(context, access->place, along->grid->loop->var, along->first_in_full);
        if (!expr_is_number(gpu_is_aligned(context, in_full, copies->alignment), 1))
            *condition = expr_both(context, *condition, gpu_is_aligned(context, first, copies->alignment));
    }
    block_add_all(context, &out, spread(items, body));
    block_add_all(context, &out, stores);
    return out;
}

static Block spread_in_two_versions(Items *items) {
    Launch *launch = items->launch;
    Context *context = launch->context;
    Expr *is_whole = NULL;
    const Coordinate *wide = NULL;
    EACH (at, launch->coordinates) {
        Expr *last = linear_tidy(context, item_index(context, at, expr_index(context, item_count(at) - 1)));
        is_whole = expr_both(context, is_whole, exists(context, at, last));
        if (at->grid->is_wide) wide = at;
    }
    Block one = {0}, tested = {0}, out = {0};
    gpu_add_guarded(context, &one, declare_indices(items, false, &one), launch->body);
    add_item_loops(items, one, LOOP_GPU_THREADS, &tested);
    Block whole = wide ? spread_wide(items, launch->body, wide, &is_whole) : spread(items, launch->body);
    if (!is_whole) return whole;
    block_add(context, &out, stmt_if(context, is_whole, whole));
    LAST(out)->otherwise = tested;
    return out;
}

static void find_varying(Items *items, Block block) {
    Context *context = items->launch->context;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (is_verbatim(items->launch, stmt)) continue;
        Var *var = stmt->kind == STMT_DECLARE ? stmt->var : stmt->target ? stmt->target->var : NULL;
        if (var) vars_add(context, &items->unsteady, var);
        if (var) vars_add(context, &items->varying, var);
        find_varying(items, stmt->body);
        find_varying(items, stmt->otherwise);
    }
}

static void add_coordinate(Items *items, Coordinate *at) {
    Launch *launch = items->launch;
    Context *context = launch->context;
    Var *index = at->grid->loop->var;
    Stmt *loop =
        item_count(at) > 1 ? gpu_unrolled_loop(context, gpu_name(context, index, "item"), item_count(at)) : NULL;
    index->kind = VAR_LET;
    block_add(context, &items->loops, loop);
    if (loop) PUSH(context->arena, items->position, expr_var(context, loop->var));
    if (loop) PUSH(context->arena, items->extents, loop->end);
    if (loop || plan_axis(launch->plan, at->grid->loop)) vars_add(context, &items->varying, index);
    if (at->local) vars_add(context, &items->varying, at->local);
    at->first_in_full = at->first;
    if (loop || (at->is_ragged && items->is_guarded && plan_items(launch->plan) > 1)) {
        at->first = launch_let(launch, &launch->tile_head, gpu_name(context, index, "first"), at->first);
        return;
    }
    /* All items have the same index here, and it is never clamped. */
    PUSH(context->arena, launch->bounded, index);
    if (at->local) block_add(context, &launch->tile_head, stmt_declare(context, at->local, at->first_local));
    block_add(context, &launch->tile_head, stmt_declare(context, index, at->first));
    at->first = expr_var(context, index);
}

void launch_spread_items(Launch *launch) {
    Items items = {.launch = launch};
    bool is_alone = !block_visit(launch->body, is_collective, launch);
    find_varying(&items, launch->body);
    EACH (at, launch->coordinates) items.is_guarded |= at->is_ragged && !is_alone;
    EACH (at, launch->coordinates) add_coordinate(&items, at);
    if (!items.position.count) items.is_live = declare_indices(&items, false, &launch->tile_head);
    Block body = {0};
    if (!is_alone)
        body = spread(&items, launch->body);
    else if (items.position.count)
        body = spread_in_two_versions(&items);
    else
        gpu_add_guarded(launch->context, &body, items.is_live, launch->body);
    launch->body = body;
}
