/* split, tile, order and unroll. */
#include "schedule/loops.h"

#include "analysis/dependence.h"
#include "analysis/facts.h"
#include "ir/walk.h"

enum { MOST_COPIES = 256, DEEPEST_BAND = 32 };

Stmt *loop_only_inner(const Stmt *loop) {
    if (!loop->body.count || LAST(loop->body)->kind != STMT_LOOP) return NULL;
    for (int i = 0; i < loop->body.count - 1; i++) {
        const Stmt *stmt = loop->body.items[i];
        if (stmt->kind != STMT_DECLARE || stmt->var->kind != VAR_LET) return NULL;
    }
    return LAST(loop->body);
}

const char *loop_why_ordered(const Scheduler *scheduler, const Stmt *loop) {
    if (loop->is_forall) return NULL;
    const Dependence *dependence = dependence_against_forall(scheduler->context, scheduler->kernel, loop);
    return dependence ? dependence->text : NULL;
}

bool loop_is_free(Scheduler *scheduler, const Stmt *loop) {
    if (loop->mode == LOOP_PLAIN) return true;
    const char *what = loop->mode == LOOP_UNROLLED ? "unrolled"
                       : loop->mode == LOOP_VECTOR ? "vectorised"
                                                   : "on threads";
    return schedule_refuse(scheduler, "'%s' is already %s; split it first, and give each part its own directive",
                           loop->label, what);
}

static bool can_split(Scheduler *scheduler, const Stmt *loop) {
    if (block_jumps(loop->body, STMT_BREAK))
        return schedule_refuse(scheduler, "'%s' cannot be split, since it has a 'break'", loop->label);
    if (loop->step > INT32_MAX || loop->step < INT32_MIN)
        return schedule_refuse(scheduler, "the step of '%s' is too large to split", loop->label);
    return loop_is_free(scheduler, loop);
}

static Stmt *split(Scheduler *scheduler, Stmt *loop, int64_t size, const char *outer_label) {
    Context *context = scheduler->context;
    int64_t trips;
    bool is_even = expr_is_integer(stmt_trip_count(context, loop), &trips) && trips % size == 0;
    Stmt *outer = stmt_loop(context, outer_label, loop->start, loop->end);
    outer->location = loop->location;
    outer->step = loop->step * size;
    outer->is_forall = loop->is_forall;
    outer->is_joined = loop->is_joined;
    schedule_set_label(scheduler, outer, outer_label);
    schedule_replace(scheduler, loop, block_of(context, outer));
    outer->body = block_of(context, loop);
    loop->is_joined = true;
    loop->start = expr_var(context, outer->var);
    Expr *end = expr_plus(context, loop->start, outer->step);
    loop->end = is_even ? end : expr_binary(context, loop->step > 0 ? OP_MIN : OP_MAX, end, loop->end);
    return outer;
}

bool directive_split(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    if (!can_split(scheduler, loop)) return false;
    split(scheduler, loop, arguments->numbers.items[0], arguments->names.items[0]);
    schedule_set_label(scheduler, loop, arguments->names.items[1]);
    return true;
}

static int position_in(Block loops, const Stmt *loop) {
    for (int i = 0; i < loops.count; i++)
        if (loops.items[i] == loop) return i;
    return -1;
}

/* The perfect nest from the outermost of `loops` to the innermost. */
static bool find_band(Scheduler *scheduler, Block loops, Block *band) {
    EACH (top, loops) {
        *band = (Block){0};
        int found = 0;
        for (Stmt *loop = *top; loop && found < loops.count && band->count < DEEPEST_BAND;
             loop = loop_only_inner(loop)) {
            block_add(scheduler->context, band, loop);
            found += position_in(loops, loop) >= 0;
        }
        if (found == loops.count) return true;
    }
    return schedule_refuse(scheduler,
                           "these loops are not nested with only 'let's between them; 'distribute' can make them so");
}

/* Where each loop's lets go: inside the deepest of the loops that were around them. */
static void place_lets(int count, const int *depths, int *let_depths) {
    for (int i = 0; i < count; i++) let_depths[i] = i && let_depths[i - 1] > depths[i] ? let_depths[i - 1] : depths[i];
}

static Block lets_of(const Stmt *loop) {
    return (Block){loop->body.items, loop->body.count - 1, 0};
}

static bool bounds_allow(Scheduler *scheduler, Block band, const int *depths) {
    int let_depths[DEEPEST_BAND];
    place_lets(band.count, depths, let_depths);
    for (int i = 0; i < band.count; i++) {
        Stmt *loop = band.items[i];
        Expr *bounds = expr_new(scheduler->context, OP_SUB, TYPE_INDEX, 2, (Expr *[]){loop->end, loop->start});
        for (int o = 0; o < i; o++) {
            const Stmt *outer = band.items[o];
            bool is_passed = depths[i] < depths[o];
            if ((is_passed && (expr_uses(bounds, outer->var) || expr_may_fault(bounds))) ||
                (depths[i] <= let_depths[o] && block_affects(lets_of(outer), bounds)))
                return schedule_refuse(scheduler, "'%s' cannot go outside '%s', since its bounds depend on it",
                                       loop->label, outer->label);
        }
        for (int s = 0; i + 1 < band.count && s < loop->body.count - 1; s++)
            if (block_affects(LAST(band)->body, loop->body.items[s]->value))
                return schedule_refuse(scheduler, "'%s' reads what the loops inside it change",
                                       loop->body.items[s]->var->name);
    }
    return true;
}

/* A forall that moved outside a `for` may now carry what that one carried. */
static void review_foralls(Scheduler *scheduler, Block band, const int *order, const int *depths) {
    bool is_ordered[DEEPEST_BAND] = {0};
    for (int i = 0; i < band.count; i++) {
        bool passes_for = false;
        for (int o = 0; o < i; o++) passes_for |= depths[i] < depths[o] && !band.items[o]->is_forall;
        is_ordered[i] = band.items[i]->is_forall && passes_for &&
                        dependence_against_forall_at(scheduler->context, scheduler->kernel, band.items, order,
                                                     band.count, depths[i]);
    }
    for (int i = 0; i < band.count; i++) band.items[i]->is_forall &= !is_ordered[i];
}

static void renest(Scheduler *scheduler, Block band, const int *order, const int *depths) {
    Context *context = scheduler->context;
    int let_depths[DEEPEST_BAND], last = band.count - 1;
    Block bodies[DEEPEST_BAND] = {0};
    place_lets(band.count, depths, let_depths);
    for (int i = 0; i < last; i++) block_add_all(context, &bodies[let_depths[i]], lets_of(band.items[i]));
    block_add_all(context, &bodies[last], LAST(band)->body);
    schedule_replace(scheduler, band.items[0], block_of(context, band.items[order[0]]));
    bool joined[DEEPEST_BAND];
    for (int depth = 0; depth <= last; depth++) joined[depth] = band.items[depth]->is_joined;
    for (int depth = 0; depth <= last; depth++) {
        if (depth < last) block_add(context, &bodies[depth], band.items[order[depth + 1]]);
        band.items[order[depth]]->body = bodies[depth];
        band.items[order[depth]]->is_joined = joined[depth];
    }
}

/* With `order` NULL, any order must be legal. */
static bool data_allow(Scheduler *scheduler, Block band, const int *order) {
    bool is_ordered = false;
    EACH (loop, band) is_ordered |= !(*loop)->is_forall;
    /* What allowed lanes, threads or a jam need not hold in the new order. */
    EACH (loop, band)
        if ((is_ordered && (*loop)->mode > LOOP_UNROLLED) || ((*loop)->is_jammed && !(*loop)->is_forall))
            return loop_is_free(scheduler, *loop);
    const Dependence *dependence =
        is_ordered ? dependence_against_order(scheduler->context, scheduler->kernel, band.items, order, band.count)
                   : NULL;
    return !dependence || schedule_refuse(scheduler, "this order would change the result: %s", dependence->text);
}

static bool reorder(Scheduler *scheduler, Block loops, bool is_known_legal) {
    Block band;
    if (!find_band(scheduler, loops, &band)) return false;
    int order[DEEPEST_BAND], depths[DEEPEST_BAND], placed = 0;
    bool changes = false;
    for (int depth = 0; depth < band.count; depth++) {
        order[depth] = position_in(loops, band.items[depth]) < 0 ? depth : position_in(band, loops.items[placed++]);
        depths[order[depth]] = depth;
        changes |= order[depth] != depth;
    }
    if (!changes) return true;
    if (!is_known_legal && (!bounds_allow(scheduler, band, depths) || !data_allow(scheduler, band, order)))
        return false;
    review_foralls(scheduler, band, order, depths);
    renest(scheduler, band, order, depths);
    return true;
}

bool directive_order(Scheduler *scheduler, const Arguments *arguments) {
    return reorder(scheduler, arguments->loops, false);
}

static bool can_tile(Scheduler *scheduler, const Arguments *arguments) {
    Block loops = arguments->loops, band;
    if (arguments->numbers.count != loops.count || arguments->names.count != loops.count ||
        2 * loops.count > DEEPEST_BAND)
        return schedule_refuse(scheduler, "'tile' needs one size and one new name for each loop");
    if (!find_band(scheduler, loops, &band)) return false;
    if (band.count != loops.count)
        return schedule_refuse(scheduler, "other loops stand between the loops of this tile");
    int reversed[DEEPEST_BAND];
    for (int i = 0; i < band.count; i++) {
        reversed[i] = band.count - 1 - i;
        if (!can_split(scheduler, band.items[i])) return false;
        if (schedule_loop(scheduler, arguments->names.items[i]))
            return schedule_refuse(scheduler, "another loop is called '%s'", arguments->names.items[i]);
    }
    return bounds_allow(scheduler, band, reversed) && data_allow(scheduler, band, NULL);
}

bool directive_tile(Scheduler *scheduler, const Arguments *arguments) {
    if (!can_tile(scheduler, arguments)) return false;
    Block all = {0};
    for (int i = 0; i < arguments->loops.count; i++)
        block_add(scheduler->context, &all,
                  split(scheduler, arguments->loops.items[i], arguments->numbers.items[i], arguments->names.items[i]));
    block_add_all(scheduler->context, &all, arguments->loops);
    return reorder(scheduler, all, true);
}

static bool can_jam(const Scheduler *scheduler, Stmt *loop) {
    if (block_jumps(loop->body, STMT_BREAK) || block_jumps(loop->body, STMT_CONTINUE)) return false;
    if (loop->is_forall) return true;
    Stmt *inner = loop_only_inner(loop);
    if (!inner || block_has_loops(inner->body)) return false;
    for (int i = 0; i < loop->body.count - 1; i++)
        if (block_affects(inner->body, loop->body.items[i]->value)) return false;
    /* The inner loop may run in lanes, so it must stay independent across the copies too. */
    VarList outputs = block_outputs(scheduler->context, inner->body);
    EACH (output, outputs) {
        AccessList accesses = block_accesses(scheduler->context, inner->body, *output);
        EACH (access, accesses)
            if (expr_uses(access->place, loop->var) || block_affects(lets_of(loop), access->place)) return false;
    }
    return inner->is_forall &&
           !dependence_against_order(scheduler->context, scheduler->kernel, (Stmt *[]){loop, inner}, NULL, 2);
}

bool directive_unroll(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    if (!loop_is_free(scheduler, loop)) return false;
    int64_t most = facts_most_trips(schedule_facts(scheduler), loop);
    int64_t copies = arguments->numbers.count ? arguments->numbers.items[0] : most;
    if (copies == INT64_MAX)
        return schedule_refuse(scheduler, "'%s' has no constant trip count; say 'unroll %s by 4'", loop->label,
                               loop->label);
    if (copies > MOST_COPIES) return schedule_refuse(scheduler, "a directive unrolls at most %d times", MOST_COPIES);
    bool is_full = copies >= most && expr_is_integer(stmt_trip_count(scheduler->context, loop), NULL);
    loop->mode = LOOP_UNROLLED;
    loop->factor = is_full ? 0 : copies < 1 ? 1 : (int)copies;
    loop->is_jammed = block_has_loops(loop->body) && can_jam(scheduler, loop);
    return true;
}
