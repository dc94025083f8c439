/* Keeps in a register an element that a loop comes back to.
 *
 *     forall k in 0..p { c[i, j] += e; }   =>   var c_sum = 0;        forall k in 0..p { c_sum += e; }   c[i, j] +=
 * c_sum; for k in 0..p { c[i, j] += e; }      =>   var c_now = c[i, j];  for k in 0..p { c_now += e; }      c[i, j] =
 * c_now;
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

/* Adds the declaration to `before` and the write to `after`. */
static void hold(Kernel *kernel, Facts *facts, Stmt *loop, Var *array, Block *before, Block *after) {
    Context *context = facts->context;
    Block whole = block_of(context, loop);
    Expr *place = sharing_only_place(context, whole, array), *value;
    if (!place || place->mask || !sharing_lanes_are_distinct(place) || block_visit(whole, is_prefetch, array)) return;
    for (int d = 0; d < place->count; d++)
        if (block_affects(whole, place->args[d])) return;
    if (!facts_in_bounds(facts, place)) return;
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
    block_add(context, after, write);
}

static void accumulate(Kernel *kernel, Facts *facts, Block *block) {
    Context *context = facts->context;
    Block out = {0};
    EACH (item, *block) {
        Stmt *stmt = *item;
        Block after = {0};
        bool is_team_loop =
            stmt->kind == STMT_LOOP && (stmt->mode == LOOP_STATIC || stmt->mode == LOOP_DYNAMIC) && !stmt->is_forall;
        VarList outputs = stmt->kind == STMT_LOOP && !is_team_loop && !block_has(stmt->body, STMT_TEAM)
                              ? block_outputs(context, stmt->body)
                              : (VarList){0};
        EACH (output, outputs)
            if ((*output)->is_array) hold(kernel, facts, stmt, *output, &out, &after);
        accumulate(kernel, facts, &stmt->body);
        accumulate(kernel, facts, &stmt->otherwise);
        block_add(context, &out, stmt);
        block_add_all(context, &out, after);
    }
    *block = out;
}

void pass_hold_accumulators(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    accumulate(kernel, facts_of(context, kernel), &kernel->body);
}
