/* Copies the part of an array that one iteration of a loop reads into a buffer, laid out for the loops that read it:
 * the dimension that a vector loop runs along comes last, and is cut into panels if that loop has been split.
 *
 *     for ko { for i, jr, k { vector j in jr..jr + 16 { ... b[k, j] ... } } }
 *
 *     for ko { var b_staged: f32[panels, 256, 16];  ...copy...
 *              for i, jr, k { vector j in jr..jr + 16 { ... b_staged[jr / 16, k - ko, j - jr] ... } } }
 *
 * A subscript such as mod(i + l, n) is staged by its affine part, so the wrap-around is paid for once, in the copy. */
#include "schedule/cpu.h"

#include "analysis/facts.h"
#include "analysis/sharing.h"
#include "ir/linear.h"
#include "ir/walk.h"
#include "schedule/cost.h"

enum { LARGEST_BYTES = 16 << 20, PIECE_BYTES = 16 };

/* One dimension of the array. Its subscripts are `wrap` with some key for `hole`, and the keys cover a window. */
typedef struct {
    Var *hole;
    Expr *wrap;
    Expr *low, *high;
    int64_t size; /* the most that high - low + 1 can be */
    bool is_fixed;
    bool has_lanes;
} Window;

typedef struct {
    Scheduler *scheduler;
    Context *context;
    Facts *facts;
    Var *array, *buffer;
    Stmt *loop;
    AccessList accesses;
    Window windows[MAX_RANK];
    int order[MAX_RANK], rank; /* the array's dimensions as the buffer has them */
    Stmt *lanes, *panels;      /* the vector loop, and the loop over its tiles; or NULL */
    bool is_partial;           /* only the reads that move with the lanes are staged */
} Stage;

static bool is_in_lanes_of(const Stage *stage, Expr *load) {
    return expr_uses(load, stage->lanes->var);
}

static bool is_affine(const Stage *stage, Expr *expr) {
    Linear sum = linear_of(stage->context, expr);
    EACH (term, sum.terms)
        if (block_affects(stage->loop->body, term->atom) &&
            !(term->atom->op == OP_VAR && term->atom->var->kind == VAR_INDEX))
            return false;
    return true;
}

/* Splits a subscript into its affine key and, as the result, what is done to that. */
static Expr *find_key(const Stage *stage, Expr *subscript, Var *hole, Expr **key) {
    Context *context = stage->context;
    if (is_affine(stage, subscript)) {
        *key = subscript;
        return expr_var(context, hole);
    }
    if (subscript->op != OP_MOD || !is_affine(stage, subscript->args[0]) ||
        block_affects(stage->loop->body, subscript->args[1]))
        return NULL;
    *key = subscript->args[0];
    return expr_binary(context, OP_MOD, expr_var(context, hole), subscript->args[1]);
}

static bool widen_bound(Context *context, Expr **bound, Expr *candidate, int direction) {
    int64_t gap = direction;
    if (!candidate || expr_may_fault(candidate) || (*bound && !linear_difference(context, candidate, *bound, &gap)))
        return false;
    if (gap * direction > 0) *bound = candidate;
    return true;
}

static bool measure(Stage *stage, int d) {
    Context *context = stage->context;
    Window *window = &stage->windows[d];
    window->hole = var_new(context, VAR_LET, "key", TYPE_INDEX);
    EACH (access, stage->accesses) {
        Expr *key,
            *wrap = access->place->type.lanes == 1 ? find_key(stage, access->place->args[d], window->hole, &key) : NULL;
        if (!wrap || (window->wrap && !expr_equal(wrap, window->wrap))) return false;
        window->wrap = wrap;
        window->has_lanes |= stage->lanes && expr_uses(key, stage->lanes->var);
        if (!widen_bound(context, &window->low, facts_extreme(stage->facts, key, stage->loop->body, false), -1) ||
            !widen_bound(context, &window->high, facts_extreme(stage->facts, key, stage->loop->body, true), 1))
            return false;
    }
    int64_t span = facts_constant_bound(stage->facts, expr_sub(context, window->high, window->low));
    window->size = span > LARGEST_BYTES ? LARGEST_BYTES + 1 : span < 0 ? 1 : span + 1;
    window->is_fixed = window->size == 1;
    return true;
}

static bool measure_all(Stage *stage) {
    for (int d = 0; d < stage->array->rank; d++) {
        stage->windows[d] = (Window){0};
        if (!measure(stage, d)) return false;
    }
    return true;
}

/* A matrix beside its own transpose is read in two windows, of which the one in lanes is worth a copy; or if both are,
 * the one that the lanes run across. */
static bool measure_lanes_only(Stage *stage) {
    AccessList kept = {0}, across = {0};
    EACH (access, stage->accesses) {
        if (!stage->lanes || !is_in_lanes_of(stage, access->place)) continue;
        PUSH(stage->context->arena, kept, *access);
        if (!cost_has_stride(stage->context, access->place, stage->lanes, 1))
            PUSH(stage->context->arena, across, *access);
    }
    stage->accesses = across.count ? across : kept;
    stage->is_partial = true;
    return kept.count && measure_all(stage);
}

static Expr *end_of(Context *context, const Dimension *dimension) {
    return linear_tidy(context, expr_add(context, dimension->lower, dimension->extent));
}

/* The source may have skipped elements that do not exist, so the copy stays within the array by itself. Gives a
 * condition for that in `guard`, where bounds will not do. */
static bool keep_within(Stage *stage, int d, Expr **start, Expr **end, Expr **guard) {
    Context *context = stage->context;
    const Window *window = &stage->windows[d];
    const Dimension *dimension = &stage->array->dimensions[d];
    Expr *limit = end_of(context, dimension);
    *start = window->low;
    *end = linear_tidy(context, expr_plus(context, window->high, 1));
    if (window->wrap->op == OP_VAR) {
        if (!facts_at_most(stage->facts, dimension->lower, *start))
            *start = expr_binary(context, OP_MAX, *start, dimension->lower);
        if (!facts_at_most(stage->facts, *end, limit)) *end = expr_binary(context, OP_MIN, *end, limit);
        return true;
    }
    Expr *period = window->wrap->args[1];
    *guard = expr_both(context, *guard, expr_binary(context, OP_GT, period, expr_index(context, 0)));
    return expr_is_number(dimension->lower, 0) && facts_at_most(stage->facts, period, limit);
}

static bool find_lanes(Stmt *stmt, void *data) {
    Stage *stage = data;
    /* Where there are no vectors, `vectorize` leaves only its factor, and the same schedule must still be accepted. */
    bool has_lanes = stmt->mode == LOOP_VECTOR || (stmt->mode == LOOP_PLAIN && stmt->factor > 1);
    if (stmt->kind == STMT_LOOP && has_lanes && block_uses(stmt->body, stage->array)) stage->lanes = stmt;
    return stage->lanes;
}

/* Panels need the last dimension to be the vector loop's own index, in tiles that start where the window does. */
static void find_panels(Stage *stage) {
    int d = stage->order[stage->rank - 1];
    Stmt *tiles =
        stage->lanes && stage->lanes->start->op == OP_VAR ? facts_loop(stage->facts, stage->lanes->start->var) : NULL;
    if (!tiles || tiles->step < 2 || stage->rank < 2 || stage->rank == MAX_RANK ||
        !block_declares(stage->loop->body, tiles->var))
        return;
    if (!expr_equal(tiles->start, stage->windows[d].low) ||
        facts_most_trips(stage->facts, stage->lanes) > tiles->step || stage->lanes->step != 1)
        return;
    EACH (access, stage->accesses)
        if (access->place->args[d]->var != stage->lanes->var) return;
    Expr *start, *end, *guard = NULL;
    if (keep_within(stage, d, &start, &end, &guard) && start == stage->windows[d].low) stage->panels = tiles;
}

static void lay_out(Stage *stage) {
    int last = -1;
    for (int step = 0; step < stage->array->rank; step++) {
        int d = stage->array->is_column_major ? stage->array->rank - 1 - step : step;
        if (stage->windows[d].has_lanes && last < 0)
            last = d;
        else if (!stage->windows[d].is_fixed)
            stage->order[stage->rank++] = d;
    }
    if (last >= 0 && (stage->rank || !stage->windows[last].is_fixed)) stage->order[stage->rank++] = last;
}

static double declare_buffer(Stage *stage) {
    Context *context = stage->context;
    Expr *extents[MAX_RANK];
    int rank = 0, bytes = type_bytes(stage->array->type), line = 64 / bytes;
    double total = bytes;
    int64_t last = stage->windows[stage->order[stage->rank - 1]].size;
    if (stage->panels) extents[rank++] = expr_index(context, (last - 1) / stage->panels->step + 1);
    for (int i = 0; i < stage->rank - 1; i++)
        extents[rank++] = expr_index(context, stage->windows[stage->order[i]].size);
    /* Rows start on cache lines, and an odd number of lines apart, so that a column spreads over the cache. */
    int64_t lines = (last - 1) / line + 1;
    extents[rank++] = expr_index(context, stage->panels  ? stage->panels->step
                                          : last <= line ? last
                                                         : (lines | 1) * line);
    for (int i = 0; i < rank; i++) total *= (double)extents[i]->value.i;
    if (total <= LARGEST_BYTES)
        stage->buffer = var_new_array(context, arena_printf(context->arena, "%s_staged", stage->array->name),
                                      stage->array->type.scalar, rank, extents);
    return total;
}

/* `keys` has one for each dimension of the array; `tile` is the first index of the panel. */
static Expr *buffer_element(const Stage *stage, Expr *const *keys, Expr *tile) {
    Context *context = stage->context;
    Expr *subscripts[MAX_RANK];
    int rank = 0;
    if (stage->panels) {
        Expr *offset = linear_tidy(context, expr_sub(context, tile, stage->panels->start));
        subscripts[rank++] = expr_binary(context, OP_DIV, offset, expr_index(context, stage->panels->step));
    }
    for (int i = 0; i < stage->rank; i++) {
        Expr *origin = stage->panels && i == stage->rank - 1 ? tile : stage->windows[stage->order[i]].low;
        subscripts[rank++] = linear_tidy(context, expr_sub(context, keys[stage->order[i]], origin));
    }
    return expr_load(context, stage->buffer, subscripts, NULL);
}

static Expr *read_buffer(Context *context, Expr *expr, void *data) {
    const Stage *stage = data;
    if (expr->op != OP_LOAD || expr->var != stage->array) return expr;
    bool is_staged = !stage->is_partial;
    EACH (access, stage->accesses) is_staged = is_staged || expr_equal(access->place, expr);
    if (!is_staged) return expr;
    Expr *keys[MAX_RANK];
    for (int d = 0; d < expr->count; d++) find_key(stage, expr->args[d], stage->windows[d].hole, &keys[d]);
    return buffer_element(stage, keys, stage->panels ? expr_var(context, stage->panels->var) : NULL);
}

static Stmt *add_loop(Stage *stage, Block **body, const char *suffix, Expr *start, Expr *end) {
    const char *label = schedule_free_label(stage->scheduler, stage->array->name, suffix);
    Stmt *loop = stmt_loop(stage->context, label, start, end);
    loop->is_forall = true;
    loop->location = stage->loop->location;
    schedule_set_label(stage->scheduler, loop, label);
    block_add(stage->context, *body, loop);
    *body = &loop->body;
    return loop;
}

/* The copy reads in the order of the array's memory. If the buffer is transposed, lanes take several rows at a time
 * and the loop along them is unrolled, which pass_transpose turns into shuffles. */
static bool build_copy(Stage *stage, Block *copy, Stmt **along) {
    Context *context = stage->context;
    const Machine *machine = stage->scheduler->machine;
    Expr *keys[MAX_RANK] = {0}, *source[MAX_RANK], *guard = NULL, *tile = NULL;
    Block *body = copy;
    Stmt *lanes = NULL;
    int bytes = type_bytes(stage->array->type), fastest = stage->order[stage->rank - 1];
    for (int step = 0; step < stage->array->rank; step++) {
        int d = stage->array->is_column_major ? stage->array->rank - 1 - step : step;
        Expr *start, *end;
        if (!keep_within(stage, d, &start, &end, &guard)) return false;
        if (stage->panels && d == fastest) {
            Stmt *panels = add_loop(stage, &body, "_panel", start, end);
            panels->step = stage->panels->step;
            start = tile = expr_var(context, panels->var);
            end = expr_binary(context, OP_MIN, expr_plus(context, tile, panels->step), end);
        }
        Stmt *loop = add_loop(stage, &body, arena_printf(context->arena, "_%d", d), start, end);
        keys[d] = expr_var(context, loop->var);
        source[d] = expr_substitute(context, stage->windows[d].wrap, stage->windows[d].hole, keys[d]);
        if (d == fastest) lanes = loop;
        if (!stage->windows[d].is_fixed) *along = loop;
    }
    block_add(context, body,
              stmt_assign(context, buffer_element(stage, keys, tile), expr_load(context, stage->array, source, NULL)));
    if (guard) *copy = block_of(context, stmt_if(context, guard, *copy));
    if (!machine->vector_bytes) return true;
    lanes->mode = LOOP_VECTOR;
    lanes->factor = machine->vector_bytes / bytes < 2 ? 2 : machine->vector_bytes / bytes;
    if (*along == lanes) {
        if (stage->panels && stage->panels->step <= MAX_LANES && !(stage->panels->step & (stage->panels->step - 1)))
            lanes->factor = (int)stage->panels->step;
        return true;
    }
    (*along)->mode = LOOP_UNROLLED;
    (*along)->factor = PIECE_BYTES / bytes < 4 ? 4 : PIECE_BYTES / bytes;
    return true;
}

bool directive_stage(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stage stage = {scheduler, context, schedule_facts(scheduler), arguments->arrays.items[0],
                   .loop = arguments->loops.items[0]};
    const char *name = stage.array->name, *label = stage.loop->label;
    stage.accesses = block_accesses(context, stage.loop->body, stage.array);
    if (!stage.accesses.count || block_declares(stage.loop->body, stage.array))
        return schedule_refuse(scheduler, "'%s' does not read '%s' from outside", label, name);
    if (block_writes(stage.loop->body, stage.array))
        return schedule_refuse(scheduler,
                               "'%s' writes '%s', and only what is read can be staged; an element that inner loops "
                               "come back to is kept in a register anyway",
                               label, name);
    if (vars_contain(&scheduler->overrun, stage.array))
        return schedule_refuse(scheduler, "'%s' cannot be staged once its rows are fused", name);
    if (loop_is_in_lanes(scheduler, stage.loop))
        return schedule_refuse(scheduler, "an array cannot be staged inside a vector loop");
    block_visit(stage.loop->body, find_lanes, &stage);
    if (!measure_all(&stage) && !measure_lanes_only(&stage))
        return schedule_refuse(scheduler, "the elements of '%s' that '%s' reads do not form a window", name, label);
    lay_out(&stage);
    if (!stage.rank)
        return schedule_refuse(scheduler, "one iteration of '%s' reads only one element of '%s'", label, name);
    find_panels(&stage);
    if (declare_buffer(&stage) > LARGEST_BYTES)
        return schedule_refuse(
            scheduler,
            "the part of '%s' that '%s' reads is too large or has no constant bound; split the loops inside it", name,
            label);
    Block copy = {0}, body = block_of(context, stmt_declare(context, stage.buffer, NULL));
    Stmt *along = NULL;
    if (!build_copy(&stage, &copy, &along))
        return schedule_refuse(scheduler, "the copy of '%s' might leave the array", name);
    block_rewrite_exprs(context, stage.loop->body, read_buffer, &stage);
    block_add_all(context, &body, copy);
    block_add_all(context, &body, stage.loop->body);
    stage.loop->body = body;
    loop_peel(scheduler, along);
    return true;
}
