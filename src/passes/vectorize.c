/* Expands each LOOP_VECTOR loop into whole vectors and a tail.
 *
 *     forall i in 0..n { sum += x[i]; }
 *
 *     var sums: f32x32 = 0;
 *     for i in 0..whole by 32 { sums += x[i..i + 32]; }
 *     var sums: f32x8 = ...;
 *     for i in whole..n by 8 { sums += load(x[i..i + 8], i + iota(8) < n); }
 *     sum += hsum(sums);
 *
 * A vector wider than a register is how several registers are kept in flight. */
#include "passes/passes.h"

#include "analysis/sharing.h"

#include "ir/linear.h"
#include "ir/walk.h"
#include "passes/unroll.h"
#include "passes/widen.h"
#include "schedule/cost.h"

#include <math.h>

enum { STREAMED_BYTES = 512 };

typedef struct {
    Var *var;
    Op op;
    Expr *partial;

} Reduction;

typedef struct {
    Context *context;
    Kernel *kernel;
    const Machine *machine;
    Facts *facts;
    Stmt *loop; /* as it stands in the kernel */
    Stmt rest;  /* the iterations that are still to be covered */
    Variance *variance;
    LIST(Reduction) reductions;
    Block *out;
} Vectorizer;

static void start_reductions(Vectorizer *vectorizer, int lanes) {
    Context *context = vectorizer->context;
    VarList outputs = block_outputs(context, vectorizer->loop->body);
    EACH (output, outputs) {
        Var *var = *output;
        if (var->is_array) continue;
        Reduction reduction = {var, sharing_reduction(context, vectorizer->loop->body, var), NULL};
        Value first = sharing_identity(vectorizer->kernel, var, reduction.op);
        const char *name = arena_printf(context->arena, "%s_lanes", var->name);
        reduction.partial =
            block_var(context, vectorizer->out, name, expr_constant(context, type_of(var->type.scalar, lanes), first));
        reduction.partial->var->is_total = reduction.op == OP_ADD;
        PUSH(context->arena, vectorizer->reductions, reduction);
    }
}

static void narrow_reductions(Vectorizer *vectorizer, int lanes) {
    Context *context = vectorizer->context;
    EACH (reduction, vectorizer->reductions) {
        reduction->partial = widen_reduce(context, vectorizer->out, reduction->op, reduction->partial, lanes);
        if (lanes > 1) continue;
        block_add(context, vectorizer->out,
                  stmt_reduce(context, expr_var(context, reduction->var), reduction->op, reduction->partial));
    }
}

static Block wide_body(Vectorizer *vectorizer, Widener widener) {
    widener.context = vectorizer->context;
    widener.kernel = vectorizer->kernel;
    widener.machine = vectorizer->machine;
    widener.facts = vectorizer->facts;
    widener.variance = vectorizer->variance;
    narrow_reductions(vectorizer, widener.lanes);
    EACH (reduction, vectorizer->reductions) {
        map_put(widener.context->arena, &widener.values, reduction->var, reduction->partial);
    }
    return widen_body(&widener, vectorizer->loop);
}

static void add_groups(Vectorizer *vectorizer, int lanes, const Var *streamed) {
    if (facts_most_trips(vectorizer->facts, &vectorizer->rest) < lanes) return;
    Block group = wide_body(vectorizer, (Widener){.lanes = lanes, .streamed = streamed});
    Block *out = vectorizer->out;
    vectorizer->out = loop_take_groups(vectorizer->facts, &vectorizer->rest, lanes, group, out,
                                       !streamed && !vectorizer->reductions.count);
    facts_learn(vectorizer->facts, *out);
}

/* A loop over what is left, with `body` in terms of the first index. */
static Stmt *loop_over_rest(Vectorizer *vectorizer, int lanes, Block body) {
    Context *context = vectorizer->context;
    Stmt *loop = stmt_loop(context, vectorizer->loop->var->name, vectorizer->rest.start, vectorizer->rest.end);
    loop->location = vectorizer->loop->location;
    loop->is_forall = true;
    loop->step = vectorizer->loop->step * lanes;
    loop->body = body;
    block_substitute(context, body, vectorizer->loop->var, expr_var(context, loop->var));
    return loop;
}

static bool stop_streaming(Stmt *stmt, void *unused) {
    (void)unused;
    stmt->is_streaming = false;
    return false;
}

static Stmt *scalar_rest(Vectorizer *vectorizer) {
    Stmt *loop = loop_over_rest(vectorizer, 1, block_copy(vectorizer->context, vectorizer->loop->body, NULL));
    block_visit(loop->body, stop_streaming, NULL);
    if (expr_is_integer(stmt_trip_count(vectorizer->context, loop), NULL) &&
        facts_most_trips(vectorizer->facts, loop) <= 3)
        loop->mode = LOOP_UNROLLED;
    return loop;
}

/* Whether an iteration may run twice. */
static bool is_repeatable(const Vectorizer *vectorizer) {
    Block body = vectorizer->loop->body;
    VarList outputs = block_outputs(vectorizer->context, body);
    EACH (output, outputs) {
        AccessList accesses = block_accesses(vectorizer->context, body, *output);
        EACH (access, accesses)
            if (!access->is_write || access->stmt->update != OP_NONE) return false;
    }
    return vectorizer->loop->step == 1;
}

/* The last vector steps back to end where the loop does. */
static void add_overlapping_tail(Vectorizer *vectorizer, int lanes) {
    Context *context = vectorizer->context;
    const Stmt *loop = vectorizer->loop;
    Block wide = wide_body(vectorizer, (Widener){.lanes = lanes}), body = {0};
    Expr *last = linear_tidy(context, expr_plus(context, loop->end, -lanes));
    Expr *first = block_let(context, &body, "first", expr_binary(context, OP_MIN, expr_var(context, loop->var), last));
    block_substitute(context, wide, loop->var, first);
    block_add_all(context, &body, wide);
    Expr *is_long = expr_binary(context, OP_GE, stmt_trip_count(context, loop), expr_index(context, lanes));
    Stmt *choice = stmt_if(context, is_long, block_of(context, loop_over_rest(vectorizer, lanes, body)));
    choice->otherwise = block_of(context, scalar_rest(vectorizer));
    block_add(context, vectorizer->out, choice);
}

static bool prefers_masks(const Vectorizer *vectorizer, Widths widths) {
    const Machine *machine = vectorizer->machine;
    int64_t trips;
    bool is_known = expr_is_integer(stmt_trip_count(vectorizer->context, &vectorizer->rest), &trips);
    if (is_known && (trips & (trips - 1)) == 0) return false;
    if (machine->has_mask_registers) return true;
    if (!machine->has_gather || widths.narrowest < 4) return false;
    bool only_reduces =
        block_outputs(vectorizer->context, vectorizer->loop->body).count == vectorizer->reductions.count;
    return (only_reduces && !cost_has_gather(vectorizer->context, vectorizer->loop)) ||
           block_has_loops(vectorizer->loop->body) || cost_has_math(vectorizer->loop->body);
}

static void add_tail(Vectorizer *vectorizer, int lanes) {
    Context *context = vectorizer->context;
    Widths widths = cost_widths(context, vectorizer->loop);
    int natural =
        vectorizer->machine->vector_bytes / (widths.narrowest < 4 ? 2 * widths.narrowest : widths.widest_stored);
    int64_t trips = INT64_MAX;
    bool is_known = expr_is_integer(stmt_trip_count(context, &vectorizer->rest), &trips);
    natural = natural > lanes ? lanes : natural < 2 ? 2 : natural;
    if (is_known)
        for (int size = lanes / 2; size >= natural; size /= 2) add_groups(vectorizer, size, NULL);
    if (prefers_masks(vectorizer, widths)) {
        /* An inner loop, or long math, waits for each result, so it takes no longer with a few vectors than with one.
         */
        if (!is_known && (block_has_loops(vectorizer->loop->body) || cost_has_math(vectorizer->loop->body)) &&
            lanes >= 4 * natural)
            natural = lanes / 2;
        Block body = wide_body(vectorizer, (Widener){.lanes = natural, .is_partial = true});
        block_add(context, vectorizer->out, loop_over_rest(vectorizer, natural, body));
    } else if (!is_known && is_repeatable(vectorizer)) {
        add_overlapping_tail(vectorizer, natural);
    } else {
        if (!is_known && natural < lanes) add_groups(vectorizer, natural, NULL);
        for (int size = natural / 2; is_known && size >= 2 && size * widths.narrowest >= 16; size /= 2)
            add_groups(vectorizer, size, NULL);
        block_add(context, vectorizer->out, scalar_rest(vectorizer));
    }
}

/* The one streaming store, if it is contiguous and the loop's own. */
static Stmt *streaming_store(const Vectorizer *vectorizer) {
    Context *context = vectorizer->context;
    Stmt *found = NULL;
    EACH (item, vectorizer->loop->body) {
        Stmt *stmt = *item;
        if (!stmt->is_streaming) continue;
        Expr *slope =
            linear_slope(context, var_offset(context, stmt->target->var, stmt->target->args), vectorizer->loop->var);
        bool fits = !found && slope && expr_is_number(slope, 1) && vectorizer->loop->step == 1;
        for (int d = 0; d < stmt->target->count; d++)
            fits &=
                !expr_may_fault(stmt->target->args[d]) && !block_affects(vectorizer->loop->body, stmt->target->args[d]);
        stmt->is_streaming = fits;
        if (fits) found = stmt;
    }
    EACH (stmt, vectorizer->loop->body) {
        block_visit((*stmt)->body, stop_streaming, NULL);
        block_visit((*stmt)->otherwise, stop_streaming, NULL);
    }
    return found;
}

/* For an array too large to stay in cache: single steps up to a cache line, then whole lines that bypass the cache. */
static void add_streamed_groups(Vectorizer *vectorizer, Stmt *store, int lanes) {
    Context *context = vectorizer->context;
    Stmt *rest = &vectorizer->rest;
    int bytes = scalar_bytes(store->target->type.scalar);
    Block *outer = vectorizer->out, streamed = {0};
    Expr *position = block_var(context, outer, "streamed", rest->start), *end = rest->end;
    vectorizer->out = &streamed;
    Expr *address = expr_new(context, OP_ADDRESS, TYPE_INDEX, 1,
                             (Expr *[]){expr_substitute(context, store->target, rest->var, rest->start)});
    Expr *gap = expr_binary(context, OP_AND, expr_unary(context, OP_NEG, address), expr_index(context, 63));
    Expr *aligned = expr_add(context, rest->start, expr_binary(context, OP_DIV, gap, expr_index(context, bytes)));
    rest->end = block_let(context, vectorizer->out, "aligned", expr_binary(context, OP_MIN, aligned, end));
    block_add(context, vectorizer->out, scalar_rest(vectorizer));
    rest->start = rest->end;
    rest->end = end;
    add_groups(vectorizer, lanes * bytes < 64 ? 64 / bytes : lanes, store->target->var);
    block_add(context, vectorizer->out, stmt_assign(context, position, rest->start));
    Expr *is_large = expr_binary(context, OP_GE, var_element_count(context, store->target->var),
                                 expr_index(context, store->factor / bytes));
    /* Single steps must be a small part of the work. */
    double long_run = STREAMED_BYTES * fmax(1, cost_of_statements(vectorizer->loop->body) / 2) / bytes;
    Expr *is_aligned = expr_binary(context, OP_EQ, gap, expr_index(context, 0));
    Expr *least = expr_index(context, STREAMED_BYTES / bytes);
    if (long_run > (double)least->value.i)
        least = expr_ternary(context, OP_CHOOSE, is_aligned, least, expr_index(context, (int64_t)long_run));
    Expr *is_long = expr_binary(context, OP_GE, stmt_trip_count(context, vectorizer->loop), least);
    block_add(context, outer, stmt_if(context, expr_both(context, is_large, is_long), streamed));
    rest->start = block_let(context, outer, "rest", position);
    vectorizer->out = outer;
}

static void vectorize(Vectorizer *vectorizer) {
    Stmt *store = streaming_store(vectorizer);
    int lanes = vectorizer->loop->factor;

    start_reductions(vectorizer, lanes);
    if (store && !vectorizer->reductions.count) add_streamed_groups(vectorizer, store, lanes);
    add_groups(vectorizer, lanes, NULL);
    if (facts_most_trips(vectorizer->facts, &vectorizer->rest) > 0) add_tail(vectorizer, lanes);
    narrow_reductions(vectorizer, 1);
}

static bool stop_scalar_streaming(Stmt *stmt, void *unused) {
    return stmt->is_streaming && stmt->target->type.lanes == 1 && stop_streaming(stmt, unused);
}

static void put_in_place(Context *context, Stmt *stmt, Block *out, void *expansions) {
    const Block *expansion = map_get(expansions, stmt);
    block_add_all(context, out, expansion ? *expansion : block_of(context, stmt));
}

typedef struct {
    Vectorizer common;
    Map expansions; /* each vector loop to the Block that replaces it */
} Survey;

static bool expand_loop(Stmt *stmt, void *data) {
    Survey *survey = data;
    if (stmt->kind != STMT_LOOP || stmt->mode != LOOP_VECTOR) return false;
    Vectorizer vectorizer = survey->common;
    Context *context = vectorizer.context;
    vectorizer.loop = stmt;
    vectorizer.rest = *stmt;
    vectorizer.variance = variance_of(context, stmt);
    vectorizer.out = NEW(context->arena, Block);
    map_put(context->arena, &survey->expansions, stmt, vectorizer.out);
    vectorize(&vectorizer);
    return false;
}

/* The kernel stays as it is until every loop is done, since each asks about what stands around it. */
void pass_vectorize(Context *context, Kernel *kernel, const Machine *machine) {
    Survey survey = {.common = {context, kernel, machine, .facts = facts_of(context, kernel)}};
    block_visit(kernel->body, expand_loop, &survey);
    block_expand(context, &kernel->body, put_in_place, &survey.expansions);
    block_visit(kernel->body, stop_scalar_streaming, NULL);
}
