#include "schedule/plan.h"

#include "analysis/sharing.h"
#include "base/text.h"
#include "ir/walk.h"
#include "schedule/cost.h"

enum { TINY_TRIPS = 16, TINY_SIZE = 1200, FEW_TRIPS = 8, CHUNK_CYCLES = 4096, STREAMED_KIB = 8 << 10 };

Facts *plan_facts(const Plan *plan) {
    return schedule_facts(plan->scheduler);
}

Block plan_band(const Plan *plan, Stmt *loop) {
    Block around = sharing_loops_around(plan->context, plan->scheduler->kernel, loop), band = {0};
    Stmt *top = loop;
    while (top != plan->root && around.count && loop_only_inner(LAST(around)) == top)
        top = around.items[--around.count];
    for (; top; top = loop_only_inner(top)) block_add(plan->context, &band, top);
    return band;
}

/* The nodes in a block once its loops are unrolled; huge if one cannot be. */
static double unrolled_size(Context *context, Block block) {
    double size = 0;
    EACH (item, block) {
        const Stmt *stmt = *item;
        int64_t trips = 1;
        bool is_fixed =
            stmt->kind != STMT_LOOP || (expr_is_integer(stmt_trip_count(context, stmt), &trips) && trips <= TINY_TRIPS);
        if (!is_fixed || stmt->kind == STMT_WHILE || stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE)
            return 1e9;
        size += expr_size(stmt->value) + expr_size(stmt->target) +
                (double)trips * (unrolled_size(context, stmt->body) + unrolled_size(context, stmt->otherwise));
    }
    return size;
}

bool plan_is_tiny(Context *context, const Stmt *loop) {
    return unrolled_size(context, block_of(context, (Stmt *)loop)) <= TINY_SIZE;
}

void plan_mark(Plan *plan, Stmt *loop, LoopMode mode, int factor) {
    PUSH(plan->context->arena, plan->markings, {loop, mode, factor, NULL});
}

static const Marking *marking_of(const Plan *plan, const Stmt *loop) {
    EACH (marking, plan->markings)
        if (marking->loop == loop) return marking;
    return NULL;
}

int plan_size(Plan *plan, const Stmt *loop, const char *what, int preferred, int least, int most) {
    int64_t choices[5];
    int count = 0;
    for (int quarters = 1; quarters <= 16; quarters *= 2)
        if (preferred * quarters % 4 == 0 && preferred * quarters / 4 >= least && preferred * quarters / 4 <= most)
            choices[count++] = preferred * quarters / 4;
    const char *name = arena_printf(plan->context->arena, "%s_%s", loop->label, what);
    int64_t size = kernel_knob(plan->context, plan->scheduler->kernel, name, preferred, choices, count);
    return size < 1 ? 1 : (int)size;
}

Stmt *plan_split(Plan *plan, Stmt *loop, int size, const char *suffix) {
    const char *label = schedule_free_label(plan->scheduler, loop->label, suffix);
    if (!schedule_try(plan->scheduler, "split %s by %d into %s, %s", loop->label, size, label, loop->label))
        return NULL;
    Stmt *outer = schedule_loop(plan->scheduler, label);
    if (plan->root == loop) plan->root = outer;
    return outer;
}

bool plan_order(Plan *plan, Block loops) {
    Text names = {.arena = plan->context->arena};
    bool is_so = true, has_root = false;
    for (int i = 0; i < loops.count; i++) {
        text_printf(&names, "%s%s", i ? ", " : "", loops.items[i]->label);
        is_so &= !i || loop_only_inner(loops.items[i - 1]) == loops.items[i];
        has_root |= loops.items[i] == plan->root;
    }
    if (is_so) return true;
    if (!schedule_try(plan->scheduler, "order %s", text_string(&names))) return false;
    if (has_root) plan->root = loops.items[0];
    return true;
}

/* Interleaved channels, and the rows of dense arrays, become one long run. */
static void fuse_flat_runs(Plan *plan, Block block) {
    EACH (item, block) {
        Stmt *outer = *item;
        fuse_flat_runs(plan, outer->body);
        fuse_flat_runs(plan, outer->otherwise);
        if (outer->kind == STMT_LOOP && outer->is_forall && outer->body.count > 1)
            schedule_try(plan->scheduler, "roll %s into %s", outer->label,
                         schedule_free_label(plan->scheduler, "field", ""));
        Stmt *inner = outer->kind == STMT_LOOP && outer->is_forall ? loop_only_inner(outer) : NULL;
        if (inner && inner->is_forall && unrolled_size(plan->context, inner->body) <= 4 * TINY_SIZE &&
            loops_are_flat(plan->scheduler, outer, inner))
            schedule_try(plan->scheduler, "fuse %s, %s into %s", outer->label, inner->label,
                         schedule_free_label(plan->scheduler, outer->label, inner->label));
    }
}

static bool is_staged_around(const Plan *plan, const Stmt *loop) {
    EACH (staging, plan->stagings)
        if (block_declares(staging->loop->body, loop->var)) return true;
    return false;
}

/* Tests on the indices of outer loops are the same in all lanes, and cost little. */
static void peel_boundaries(Plan *plan, Stmt *lanes) {
    if (is_staged_around(plan, lanes) || cost_trips(plan_facts(plan), lanes) < 2 * TINY_TRIPS) return;
    schedule_try(plan->scheduler, "peel %s", lanes->label);
}

typedef struct {
    Facts *facts;
    Stmt *loop;
} Balance;

/* Whether some iterations of the loop take much longer than others. */
static bool is_uneven(Stmt *stmt, void *data) {
    const Balance *balance = data;
    if (stmt->kind == STMT_WHILE || stmt->kind == STMT_BREAK) return true;
    if (stmt->kind != STMT_LOOP || facts_most_trips(balance->facts, stmt) != INT64_MAX) return false;
    Expr *trips = stmt_trip_count(balance->facts->context, stmt);
    return expr_uses(trips, balance->loop->var) || expr_may_fault(trips);
}

/* The outermost forall with enough iterations to go round. */
static Stmt *loop_for_threads(const Plan *plan) {
    Facts *facts = plan_facts(plan);
    Stmt *best = NULL;
    for (Stmt *loop = plan->root; loop; loop = loop_only_inner(loop)) {
        if (loop->is_forall && loop->mode == LOOP_PLAIN &&
            (!best || facts_most_trips(facts, loop) > facts_most_trips(facts, best)))
            best = loop;
        if (marking_of(plan, loop) || (best && facts_most_trips(facts, best) >= FEW_TRIPS)) break;
    }
    return best;
}

static void hand_out_threads(Plan *plan) {
    Stmt *loop = plan->for_threads ? plan->for_threads : loop_for_threads(plan);
    if (!loop || !plan->may_thread) return;
    Facts *facts = plan_facts(plan);
    double cycles = cost_of_iteration(facts, loop);
    if (cost_is_surely_below(facts, loop, 10 * CHUNK_CYCLES)) return;
    bool is_dynamic = block_visit(loop->body, is_uneven, &(Balance){facts, loop});
    const Marking *marking = marking_of(plan, loop);
    if (marking || (is_dynamic && cycles < CHUNK_CYCLES)) {
        int chunk = !marking ? 1 : marking->mode == LOOP_VECTOR ? 2 * marking->factor : marking->factor;
        while (chunk * cycles < 8 * CHUNK_CYCLES && chunk < 1 << 16) chunk *= 2;
        loop = plan_split(plan, loop, chunk, "_chunk");
    }
    if (loop && !schedule_try(plan->scheduler, "parallel %s%s", loop->label, is_dynamic ? " dynamic" : ""))
        kernel_remark(plan->context, plan->scheduler->kernel, loop->location, "'%s' runs on one thread, because %s",
                      loop->label, plan->scheduler->refusal);
}

static void unroll_tiny_loops(Plan *plan, Block block) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP && stmt->mode == LOOP_PLAIN && plan_is_tiny(plan->context, stmt))
            schedule_try(plan->scheduler, "unroll %s", stmt->label);
        unroll_tiny_loops(plan, stmt->body);
        unroll_tiny_loops(plan, stmt->otherwise);
    }
}

/* A short scalar loop spends much of its time on counting, or if it scatters into a small array, on waiting for its own
 * updates. */
static void mark_scalar_loop(Plan *plan) {
    Block band = plan_band(plan, plan->root);
    Stmt *loop = LAST(band);
    if (!loop->is_forall || block_has_loops(loop->body) || cost_of_statements(loop->body) > TINY_TRIPS ||
        cost_trips(plan_facts(plan), loop) < 8 * TINY_TRIPS)
        return;
    AccessList accesses = block_accesses(plan->context, loop->body, NULL);
    EACH (access, accesses) {
        const Var *array = access->place->var;
        int64_t size;
        if (!access->is_write || access->stmt->update == OP_NONE || cost_stride(plan->context, access->place, loop))
            continue;
        if (!expr_is_integer(var_element_count(plan->context, array), &size) ||
            size > plan->machine->l1_bytes / 8 / type_bytes(array->type))
            continue;
        PUSH(plan->context->arena, plan->markings,
             {loop, LOOP_PLAIN, plan_size(plan, loop, "copies", 4, 1, 16), array});
        return;
    }
    if (plan->machine->vector_bytes && cost_of_statements(loop->body) <= 3)
        plan_mark(plan, loop, LOOP_UNROLLED, plan_size(plan, loop, "unroll", 4, 1, 16));
}

static void write_markings(Plan *plan) {
    EACH (marking, plan->markings)
        if (marking->mode == LOOP_VECTOR)
            schedule_try(plan->scheduler, "vectorize %s by %d", marking->loop->label, marking->factor);
    EACH (marking, plan->markings)
        if (marking->mode == LOOP_UNROLLED && marking->factor > 1)
            schedule_try(plan->scheduler, "unroll %s by %d", marking->loop->label, marking->factor);
    unroll_tiny_loops(plan, block_of(plan->context, plan->root));
    EACH (marking, plan->markings)
        if (marking->spread && marking->factor > 1)
            schedule_try(plan->scheduler, "spread %s at %s by %d", marking->spread->name, marking->loop->label,
                         marking->factor);
    EACH (item, plan->prefetchings) {
        const char *name = arena_printf(plan->context->arena, "%s_ahead", item->array->name);
        int ahead = (int)kernel_knob(plan->context, plan->scheduler->kernel, name, 2, (int64_t[]){0, 1, 2, 4, 8}, 5);
        if (ahead)
            schedule_try(plan->scheduler, "prefetch %s at %s by %d along %s", item->array->name, item->loop->label,
                         ahead, item->along->label);
    }
    EACH (staging, plan->stagings)
        schedule_try(plan->scheduler, "stage %s at %s", staging->array->name, staging->loop->label);
}

/* A test that ends a search, or that beats the best so far, seldom holds. */
static void sift_searches(Plan *plan, Block block) {
    EACH (item, block) {
        Stmt *loop = *item, *test = loop->body.count ? LAST(loop->body) : NULL;
        if (loop->mode == LOOP_VECTOR) continue;
        sift_searches(plan, loop->body);
        sift_searches(plan, loop->otherwise);
        if (loop->kind != STMT_LOOP || loop->is_forall || !test || test->kind != STMT_IF ||
            block_has_loops(loop->body) ||
            (!block_jumps(test->body, STMT_BREAK) && !block_affects(test->body, test->value)) ||
            cost_trips(plan_facts(plan), loop) < 8 * TINY_TRIPS)
            continue;
        int lanes = 4 * loop_natural_lanes(plan->scheduler, loop);
        schedule_try(plan->scheduler, "sift %s by %d", loop->label, lanes < MAX_LANES ? lanes : MAX_LANES);
    }
}

static void plan_block(Plan outer, Block block);

/* The tiles go to threads, unless they are few and large; the pieces within are nests of their own. */
static void plan_pieces(Plan *plan, Stmt *lanes) {
    Block around = sharing_loops_around(plan->context, plan->scheduler->kernel, lanes);
    Stmt *tiles = plan->root;
    while (loop_only_inner(tiles)) tiles = loop_only_inner(tiles);
    Plan pieces = {plan->scheduler, plan->context, plan->machine, .may_thread = plan->may_thread};
    if (around.count && (plan->for_threads || LAST(around)->step > 1 || plan->root->step == 1)) {
        hand_out_threads(plan);
        pieces.may_thread = false;
    }
    plan_block(pieces, tiles->body);
}

static void plan_nest(Plan *plan) {
    if (plan->machine->vector_bytes) fuse_flat_runs(plan, block_of(plan->context, plan->root));
    Block chosen = plan_choose_lanes(plan);
    plan->may_cut &= chosen.count == 1 && plan_band(plan, chosen.items[0]).items[0] == plan->root;
    EACH (lanes, chosen) {
        if (plan_shape(plan, *lanes)) continue;
        plan_pieces(plan, *lanes);
        return;
    }
    EACH (lanes, chosen) peel_boundaries(plan, *lanes);
    if (!chosen.count) mark_scalar_loop(plan);
    hand_out_threads(plan);
    write_markings(plan);
    if (plan->machine->vector_bytes) sift_searches(plan, block_of(plan->context, plan->root));
}

static bool is_forall(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_LOOP && stmt->is_forall;
}

static bool is_scheduled(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_TEAM || (stmt->kind == STMT_LOOP && stmt->mode > LOOP_UNROLLED);
}

/* A `for` around a forall joins its nest if it only comes back to the same elements, so that it can move inside. */
static bool only_accumulates(Context *context, Stmt *loop) {
    AccessList accesses = block_accesses(context, loop->body, NULL);
    EACH (access, accesses)
        if (block_writes(loop->body, access->place->var) &&
            (expr_uses(access->place, loop->var) || !sharing_only_place(context, loop->body, access->place->var)))
            return false;
    return loop->body.count == 1 && loop_only_inner(loop);
}

static void plan_block(Plan outer, Block block) {
    Block statements = {0};
    block_add_all(outer.context, &statements, block);
    EACH (item, statements) {
        Stmt *stmt = *item;
        Plan plan = outer;
        if (stmt->kind == STMT_LOOP && !stmt_visit(stmt, is_scheduled, NULL) &&
            (stmt->is_forall || !block_visit(stmt->body, is_forall, NULL) || only_accumulates(plan.context, stmt))) {
            plan.root = stmt;
            plan_nest(&plan);
        } else if (stmt->mode == LOOP_VECTOR) {
            unroll_tiny_loops(&plan, stmt->body);
        } else {
            plan.may_thread &= !is_scheduled(stmt, NULL);
            plan_block(plan, stmt->body);
            plan_block(plan, stmt->otherwise);
        }
    }
}

/* A large result that is only written would otherwise be read from memory first, and push the inputs out of cache. */
static void stream_outputs(Scheduler *scheduler) {
    Context *context = scheduler->context;
    if (!scheduler->machine->has_streaming_stores) return;
    EACH (parameter, scheduler->kernel->parameters) {
        AccessList accesses = block_accesses(context, scheduler->kernel->body, *parameter);
        if (accesses.count != 1 || !accesses.items[0].is_write ||
            expr_is_integer(var_element_count(context, *parameter), NULL))
            continue;
        Block around = sharing_loops_around(context, scheduler->kernel, accesses.items[0].stmt);
        Facts *facts = schedule_facts(scheduler);
        bool is_plain = around.count && LAST(around)->mode == LOOP_VECTOR && cost_trips(facts, LAST(around)) >= 64 &&
                        cost_has_stride(context, accesses.items[0].place, LAST(around), 1) &&
                        cost_of_iteration(facts, LAST(around)) < 8 && !cost_repeats_lanes(LAST(around));
        EACH (loop, around) is_plain &= (*loop)->is_forall && (*loop)->mode != LOOP_UNROLLED;
        const char *name = arena_printf(context->arena, "%s_stream", (*parameter)->name);
        if (is_plain && kernel_knob(context, scheduler->kernel, name, 1, (int64_t[]){0, 1}, 2))
            schedule_try(scheduler, "stream %s above %d", (*parameter)->name, STREAMED_KIB);
    }
}

void schedule_for_cpu_by_default(Scheduler *scheduler) {
    plan_block((Plan){scheduler, scheduler->context, scheduler->machine, .may_thread = true, .may_cut = true},
               scheduler->kernel->body);
    stream_outputs(scheduler);
}
