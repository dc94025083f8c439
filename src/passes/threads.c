/* Puts a team around each loop that a schedule gave to threads, and gives each thread its own partial results.
 *
 *     forall i in 0..n static { sum += x[i]; }
 *
 *     team if n is large { var sum_own = 0;  forall i in 0..n static { sum_own += x[i]; }  critical { sum += sum_own; }
 * }
 *
 * An array that iterations meet in is copied for each thread, where that costs less than the loop. */
#include "passes/passes.h"

#include "analysis/dependence.h"
#include "analysis/sharing.h"
#include "ir/evaluate.h"
#include "ir/nest.h"
#include "ir/walk.h"
#include "schedule/cost.h"

/* Starting and joining a team takes a few microseconds; this is several times as many cycles. */
static const double least_cycles = 40000;
static const double largest_copy_bytes = 4 << 20;

typedef struct {
    Context *context;
    Kernel *kernel;
    const Machine *machine;
    Stmt *loop;
    Block before, merges;
    Expr *copied_bytes; /* f64, or NULL */
    Map privates;
} Team;

static Expr *real(Context *context, double number) {
    return expr_constant(context, type_of(SCALAR_F64, 1), (Value){.f = number});
}

static void privatize_value(Team *team, Var *var, Op op) {
    Context *context = team->context;
    Expr *start = expr_constant(context, var->type, sharing_identity(team->kernel, var, op));
    Expr *own = block_var(context, &team->before, arena_printf(context->arena, "%s_own", var->name), start);
    map_put(context->arena, &team->privates, var, own);
    block_add(context, &team->merges, stmt_reduce(context, expr_var(context, var), op, own));
}

static void privatize_array(Team *team, Var *array, Op op) {
    Context *context = team->context;
    Var *own = var_stacked(context, array, "_own", NULL);
    map_put(context->arena, &team->privates, array, expr_var(context, own));

    Block fill = nest_fill(context, own, expr_constant(context, own->type, value_identity(op, own->type.scalar)),
                           team->loop->location);
    nest_give_lanes(fill, team->machine, own->type.scalar);
    block_add(context, &team->before, stmt_declare(context, own, NULL));
    block_add_all(context, &team->before, fill);

    ElementNest *nest = nest_over(context, array, team->loop->location);
    block_add(context, nest->body,
              stmt_reduce(context, expr_load(context, array, nest->subscripts, NULL), op,
                          expr_load(context, own, nest->subscripts, NULL)));
    nest_give_lanes(nest->block, team->machine, own->type.scalar);
    block_add_all(context, &team->merges, nest->block);

    Expr *bytes = expr_mul(context, expr_convert(context, SCALAR_F64, var_element_count(context, array)),
                           real(context, type_bytes(array->type)));
    kernel_remark(
        context, team->kernel, team->loop->location,
        "iterations meet in '%s': each thread gets a copy if it is small, and otherwise one thread runs the loop",
        array->name);
    team->copied_bytes = team->copied_bytes ? expr_add(context, team->copied_bytes, bytes) : bytes;
}

static bool is_atomic_on(Stmt *stmt, void *var) {
    return stmt->is_atomic && stmt->target->var == var;
}

static void share_outputs(Team *team) {
    Context *context = team->context;
    Block body = team->loop->body;
    VarList outputs = block_outputs(context, body);
    EACH (output, outputs) {
        Op op = sharing_reduction(context, body, *output);
        if (!(*output)->is_array)
            privatize_value(team, *output, op);
        else if (op != OP_NONE && !block_visit(body, is_atomic_on, *output) &&
                 !sharing_is_disjoint(context, team->loop, *output) &&
                 dependence_in_loop(context, team->kernel, team->loop, *output))
            privatize_array(team, *output, op);
    }
}

static bool is_streaming(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->is_streaming;
}

static void add_fence(Context *context, Block *block) {
    if (block_visit(*block, is_streaming, NULL))
        block_add(context, block, stmt_effect(context, expr_new(context, OP_STORE_FENCE, TYPE_VOID, 0, NULL)));
}

/* With copies to make, one thread does better to run the loop as it was. */
static Stmt *team_or_plain(Team *team, Stmt *together, Stmt *plain, Expr *cycles) {
    Context *context = team->context;
    Expr *has_threads =
        expr_binary(context, OP_GT, expr_new(context, OP_THREAD_COUNT, TYPE_INDEX, 0, NULL), expr_index(context, 1));
    Expr *is_small = expr_binary(context, OP_LE, team->copied_bytes,
                                 expr_binary(context, OP_MIN, real(context, largest_copy_bytes), cycles));
    Stmt *choice = stmt_if(context, expr_both(context, expr_both(context, together->value, is_small), has_threads),
                           block_of(context, together));
    together->value = expr_bool(context, true);
    plain->mode = LOOP_PLAIN;
    choice->otherwise = block_of(context, plain);
    return choice;
}

static Stmt *form_team(Team *team) {
    Context *context = team->context;
    Stmt *together = stmt_new(context, STMT_TEAM, team->loop->location);
    Expr *cycles = cost_cycles(facts_of(context, team->kernel), team->loop);
    share_outputs(team);
    together->value = expr_binary(context, OP_GE, cycles, real(context, least_cycles));
    together->body = team->before;
    block_add(context, &together->body, stmt_copy(context, team->loop, &team->privates));
    add_fence(context, &together->body);
    if (team->merges.count) {
        block_add(context, &together->body, stmt_new(context, STMT_CRITICAL, team->loop->location));
        LAST(together->body)->body = team->merges;
    }
    if (expr_is_number(together->value, 0)) {
        team->loop->mode = LOOP_PLAIN;
        return team->loop;
    }
    return team->copied_bytes ? team_or_plain(team, together, team->loop, cycles) : together;
}

static void form_teams(Context *context, Kernel *kernel, const Machine *machine, Block block) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP && (stmt->mode == LOOP_STATIC || stmt->mode == LOOP_DYNAMIC)) {
            *item = form_team(&(Team){context, kernel, machine, stmt, .before = {0}});
        } else if (stmt->kind != STMT_TEAM) {
            form_teams(context, kernel, machine, stmt->body);
            form_teams(context, kernel, machine, stmt->otherwise);
        }
    }
}

void pass_form_teams(Context *context, Kernel *kernel, const Machine *machine) {
    form_teams(context, kernel, machine, kernel->body);
    add_fence(context, &kernel->body);
}
