/* Keeps in a register an element that a loop comes back to.
 *
 *     forall k in 0..p { c[i, j] += e; }   =>   var part = 0;  forall k in 0..p { part += e; }  c[i, j] += part;
 *     for k in 0..p { c[i, j] += e; }      =>   var now = c[i, j];  for k in 0..p { now += e; }  c[i, j] = now;
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "analysis/sharing.h"

#include "ir/walk.h"

typedef struct {
    const Var *array;
    Expr *value;
} Replacement;

static Expr *use_register(Context *context, Expr *expr, void *data) {
    const Replacement *replacement = data;
    (void)context;
    return expr->op == OP_LOAD && expr->var == replacement->array ? replacement->value : expr;
}

static bool is_prefetch(Stmt *stmt, void *array) {
    return stmt->kind == STMT_EFFECT && expr_uses(stmt->value, array);
}

/* Whether every run of the block gets to an assignment to the array. */
static bool always_assigns(Context *context, Block block, const Var *array) {
    if (block_jumps(block, STMT_BREAK) || block_jumps(block, STMT_CONTINUE)) return false;
    EACH (item, block) {
        const Stmt *stmt = *item;
        int64_t trips;
        if (stmt->kind == STMT_ASSIGN && stmt->target->var == array) return true;
        if (stmt->kind == STMT_LOOP && expr_is_integer(stmt_trip_count(context, stmt), &trips) && trips > 0 &&
            always_assigns(context, stmt->body, array))
            return true;
    }
    return false;
}

/* What goes around a loop. */
typedef struct {
    Block before, after;
    bool needs_trips; /* an element may not exist unless the loop runs */
} Holding;

static void hold(Kernel *kernel, Facts *facts, Stmt *loop, Var *array, Holding *holding) {
    Context *context = facts->context;
    Block whole = block_of(context, loop);
    Expr *place = sharing_only_place(context, whole, array), *value;
    if (!place || place->mask || !sharing_lanes_are_distinct(place) || block_visit(whole, is_prefetch, array)) return;
    for (int d = 0; d < place->count; d++)
        if (block_affects(whole, place->args[d])) return;
    bool is_safe = facts_in_bounds(facts, place);
    if (!is_safe && (!always_assigns(context, loop->body, array) || expr_may_fault(stmt_trip_count(context, loop))))
        return;
    Block *before = &holding->before;
    Op op = sharing_reduction(context, whole, array);
    Stmt *write;
    if (op != OP_NONE && (loop->is_forall || loop->mode > LOOP_UNROLLED)) {
        Expr *identity = expr_constant(context, place->type, sharing_identity(kernel, array, op));
        value = block_var(context, before, arena_printf(context->arena, "%s_part", array->name), identity);
        write = stmt_reduce(context, place, op, value);
    } else if (!loop->is_forall && loop->mode <= LOOP_UNROLLED && sharing_is_exclusive(context, kernel, loop, place)) {
        value = block_var(context, before, arena_printf(context->arena, "%s_now", array->name), place);
        write = stmt_assign(context, place, value);
    } else {
        return;
    }
    block_rewrite_exprs(context, whole, use_register, &(Replacement){array, value});
    block_add(context, &holding->after, write);
    holding->needs_trips |= !is_safe;
}

static void accumulate(Kernel *kernel, Facts *facts, Block *block) {
    Context *context = facts->context;
    Block out = {0};
    EACH (item, *block) {
        Stmt *stmt = *item;
        Holding holding = {0};
        bool is_team_loop =
            stmt->kind == STMT_LOOP && (stmt->mode == LOOP_STATIC || stmt->mode == LOOP_DYNAMIC) && !stmt->is_forall;
        VarList outputs = stmt->kind == STMT_LOOP && !is_team_loop && !block_has(stmt->body, STMT_TEAM)
                              ? block_outputs(context, stmt->body)
                              : (VarList){0};
        EACH (output, outputs)
            if ((*output)->is_array) hold(kernel, facts, stmt, *output, &holding);
        accumulate(kernel, facts, &stmt->body);
        accumulate(kernel, facts, &stmt->otherwise);
        Block whole = holding.before;
        block_add(context, &whole, stmt);
        block_add_all(context, &whole, holding.after);
        if (holding.needs_trips) {
            Expr *runs = expr_binary(context, stmt->step > 0 ? OP_LT : OP_GT, stmt->start, stmt->end);
            whole = block_of(context, stmt_if(context, runs, whole));
        }
        block_add_all(context, &out, whole);
    }
    *block = out;
}

void pass_hold_accumulators(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    accumulate(kernel, facts_of(context, kernel), &kernel->body);
}
