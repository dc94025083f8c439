/* Plans time tiles: whether a loop can have them, what each step must keep, and how deep they should be. */
#include "gpu/passes.h"

#include "gpu/shape.h"
#include "ir/nest.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 32, MOST_PATCH = 16, MOST_REGISTERS = 1024, USUAL_REGISTERS = 72 };

int timetile_axis(const Stencil *stencil, int plane_axis) {
    return plane_axis == COLUMNS ? stencil->rank - 1 : stencil->rank == 3 ? 1 : -1;
}

int timetile_offset(const Stencil *stencil, const Tap *tap, int plane_axis) {
    int axis = timetile_axis(stencil, plane_axis);
    return axis < 0 ? 0 : tap->offset[axis];
}

int timetile_plane_offset(const Stencil *stencil, const Tap *tap) {
    return stencil->rank > 1 ? tap->offset[0] : 0;
}

Version *timetile_source(const TimeTiling *tiling, const Field *field, int sweep, bool *is_earlier) {
    Version *latest = NULL, *last = NULL;
    EACH (version, tiling->versions) {
        if (version->field != field) continue;
        if (version->sweep < sweep) latest = version;
        last = version;
    }
    *is_earlier = !latest;
    return latest ? latest : last;
}

int timetile_age(const TimeTiling *tiling, int sweep, const Tap *tap) {
    bool is_earlier;
    const Version *source = timetile_source(tiling, tap->field, sweep, &is_earlier);
    int behind = tiling->delays[sweep] - timetile_plane_offset(tiling->stencil, tap);
    return behind - source->delay + (is_earlier ? tiling->lag : 0);
}

int timetile_edge_positions(const TimeTiling *tiling, const Version *version, int plane_axis) {
    int patch = tiling->patch[plane_axis], ends = 2 * version->reach[plane_axis];
    return version->reach[plane_axis == ROWS ? COLUMNS : ROWS] || ends > patch ? patch : ends;
}

static int greater(int a, int b) {
    return a > b ? a : b;
}

/* A neighbour's points arrive one plane later than a thread's own. */
static void find_delays(Context *context, TimeTiling *tiling) {
    const Stencil *stencil = tiling->stencil;
    tiling->delays = NEW_ARRAY(context->arena, int, stencil->sweeps.count);
    for (int k = 0; k < stencil->sweeps.count; k++) {
        const Sweep *sweep = stencil->sweeps.items[k];
        EACH (tap, sweep->taps) {
            bool is_earlier, is_beside = timetile_offset(stencil, tap, ROWS) || timetile_offset(stencil, tap, COLUMNS);
            const Version *source = timetile_source(tiling, tap->field, k, &is_earlier);
            int delay = (is_earlier ? 0 : source->delay) + timetile_plane_offset(stencil, tap) + is_beside;
            tiling->delays[k] = greater(tiling->delays[k], delay);
        }
        EACH (field, stencil->fields)
            if (sweep_writes(sweep, *field))
                PUSH(context->arena, tiling->versions,
                     {*field, k, tiling->delays[k], .ages = 1, .first_shared = 1, .last_shared = -1});
        tiling->lag = greater(tiling->lag, tiling->delays[k]);
    }
}

static void note_tap(TimeTiling *tiling, int sweep, const Tap *tap) {
    const Stencil *stencil = tiling->stencil;
    bool is_earlier;
    Version *source = timetile_source(tiling, tap->field, sweep, &is_earlier);
    source->ages = greater(source->ages, timetile_age(tiling, sweep, tap) + 1);
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        int offset = abs(timetile_offset(stencil, tap, axis));
        if (!offset) continue;
        source->reach[axis] = greater(source->reach[axis], offset);
        if (is_earlier) source->first_shared = 0;
        source->last_shared = greater(source->last_shared, tiling->depth - is_earlier);
    }
}

static TimeTiling *tiling_new(Context *context, const Stencil *stencil, int depth) {
    TimeTiling *tiling = NEW(context->arena, TimeTiling);
    *tiling = (TimeTiling){stencil, depth, .label = stencil->loop->label, .location = stencil->loop->location};
    find_delays(context, tiling);
    for (int k = 0; k < stencil->sweeps.count; k++)
        EACH (tap, stencil->sweeps.items[k]->taps) note_tap(tiling, k, tap);
    bool is_earlier;
    EACH (field, stencil->fields) timetile_source(tiling, *field, 0, &is_earlier)->is_final = true;
    return tiling;
}

static int widest_element(const Stencil *stencil) {
    int bytes = 1;
    EACH (field, stencil->fields) bytes = greater(bytes, type_bytes((*field)->array->type));
    return bytes;
}

static void choose_shape(TimeTiling *tiling) {
    const Stencil *stencil = tiling->stencil;
    bool is_volume = stencil->rank == 3;
    tiling->threads[ROWS] = is_volume ? 16 : 1;
    tiling->threads[COLUMNS] = is_volume ? 16 : 64;
    tiling->patch[ROWS] = is_volume ? 2 : 1;
    tiling->tiles = is_volume ? 2048 : 8192;
    tiling->patch[COLUMNS] = widest_element(stencil) == 8 || stencil->fields.count > 2 ? 2 : 4;
    if (is_volume && tiling->patch[COLUMNS] == 2) {
        /* The same tile, in columns of four points: no load is wide anyway, and a warp then covers one row. */
        tiling->threads[ROWS] = 8, tiling->threads[COLUMNS] = GPU_WARP;
        tiling->patch[ROWS] = 4, tiling->patch[COLUMNS] = 1;
    }
    EACH (version, tiling->versions)
        for (int axis = 0; axis < PLANE_AXES; axis++)
            while (tiling->patch[axis] < version->reach[axis] && tiling->patch[axis] < MOST_PATCH)
                tiling->patch[axis] *= 2;
}

/* Tiles begin at multiples of the patch, so that its accesses can be wide. */
static void measure_rims(TimeTiling *tiling) {
    for (int plane_axis = 0; plane_axis < PLANE_AXES; plane_axis++) {
        int axis = timetile_axis(tiling->stencil, plane_axis),
            unit = plane_axis == COLUMNS ? tiling->patch[COLUMNS] : 1;
        int below = axis < 0 ? 0 : tiling->stencil->below[axis] * tiling->depth;
        int above = axis < 0 ? 0 : tiling->stencil->above[axis] * tiling->depth;
        tiling->before[plane_axis] = (below + unit - 1) / unit * unit;
        int inner = tiling->threads[plane_axis] * tiling->patch[plane_axis] - tiling->before[plane_axis] - above;
        tiling->inner[plane_axis] = inner / unit * unit;
    }
}

static int64_t patch_points(const TimeTiling *tiling) {
    return (int64_t)tiling->patch[ROWS] * tiling->patch[COLUMNS];
}

/* What stays in a thread's registers from one plane to the next. */
static int64_t register_count(const TimeTiling *tiling) {
    int64_t count = 0;
    EACH (version, tiling->versions)
        count += (version->ages - 1) * (type_bytes(version->field->array->type) == 8 ? 2 : 1);
    return count * patch_points(tiling) * tiling->depth;
}

static int64_t shared_bytes(const TimeTiling *tiling) {
    int64_t bytes = 0;
    EACH (version, tiling->versions)
        bytes += greater(version->last_shared - version->first_shared + 1, 0) *
                 type_bytes(version->field->array->type) * timetile_edge_positions(tiling, version, ROWS) *
                 timetile_edge_positions(tiling, version, COLUMNS);
    return bytes * tiling->threads[ROWS] * tiling->threads[COLUMNS];
}

/* Measures the rims, unless the shape is impossible; then it says why. */
static const char *shape_problem(TimeTiling *tiling) {
    if ((int64_t)tiling->threads[ROWS] * tiling->threads[COLUMNS] > 1024) return "a block has at most 1024 threads";
    if (tiling->resident > 16) return "at most 16 blocks can be resident";
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        int patch = tiling->patch[axis];
        if (patch > MOST_PATCH || (patch & (patch - 1))) return "'work' is a power of two up to 16";
        EACH (version, tiling->versions)
            if (version->reach[axis] > patch) return "the stencil reaches further than a thread's points do";
    }
    measure_rims(tiling);
    if (tiling->inner[ROWS] <= 0 || tiling->inner[COLUMNS] <= 0) return "so many steps leave nothing of a tile";
    if (shared_bytes(tiling) > GPU_SHARED_BYTES) return "the steps' edges do not fit in shared memory";
    return register_count(tiling) > MOST_REGISTERS ? "the steps' planes are far too large for a thread's registers"
                                                   : NULL;
}

static bool is_unsafe_expr(Expr *expr, void *changing) {
    if (expr->type.lanes > 1 || expr->op == OP_CALL) return true;
    bool divides = gpu_divides_by_variable(expr);
    for (int k = divides; k < expr->count && (divides || expr->op == OP_LOAD); k++)
        if (nest_uses_any(expr->args[k], changing)) return true;
    return false;
}

static bool is_unsafe_stmt(Stmt *stmt, void *changing) {
    if (stmt->kind == STMT_WHILE || (stmt->kind == STMT_DECLARE && stmt->var->is_array)) return true;
    return stmt->kind == STMT_LOOP && (nest_uses_any(stmt->start, changing) || nest_uses_any(stmt->end, changing));
}

static bool is_fault_prone(Expr *expr, void *sweep) {
    if (expr->op == OP_LOAD) return expr->count && !sweep_tap(sweep, expr);
    return gpu_divides_by_variable(expr);
}

/* A sweep, and what in it depends on the grid. */
typedef struct {
    Sweep *sweep;
    VarList changing;
} Rim;

static bool guards_fault_in_expr(Expr *expr, void *data) {
    Rim *rim = data;
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int k = 1; is_lazy && k < expr->count && nest_uses_any(expr->args[0], &rim->changing); k++)
        if (expr_visit(expr->args[k], is_fault_prone, rim->sweep)) return true;
    return false;
}

/* In the rim, a test on the grid may go the wrong way. */
static bool guards_fault(Stmt *stmt, void *data) {
    Rim *rim = data;
    if (stmt_visit_own_exprs(stmt, guards_fault_in_expr, rim)) return true;
    return stmt->kind == STMT_IF && nest_uses_any(stmt->value, &rim->changing) &&
           (nest_escapes(stmt) || block_visit_exprs(stmt->body, is_fault_prone, rim->sweep) ||
            block_visit_exprs(stmt->otherwise, is_fault_prone, rim->sweep));
}

static const char *body_problem(Context *context, const Stencil *stencil) {
    if (stencil->reductions.count) return "its steps reduce into a scalar";
    EACH (field, stencil->fields) {
        bool is_written = false;
        EACH (sweep, stencil->sweeps) is_written |= sweep_writes(*sweep, *field);
        if (!is_written || (*field)->array->leading) return "it uses only a part of an array that it writes";
    }
    EACH (sweep, stencil->sweeps) {
        VarList own = nest_changing(context, (*sweep)->body);
        EACH (field, stencil->fields) vars_add(context, &own, (*field)->array);
        /* The rim of a tile computes on values that mean nothing. */
        if (block_visit((*sweep)->body, is_unsafe_stmt, &own) ||
            block_visit_exprs((*sweep)->body, is_unsafe_expr, &own) ||
            block_visit((*sweep)->body, guards_fault, &(Rim){*sweep, own}))
            return "its points use vectors, local arrays or calls, or subscripts, divisors or loops that depend on the "
                   "grid";
    }
    return NULL;
}

static const Stencil *recognise(Context *context, Stmt *loop, const char **reason) {
    *reason = "it is not a 'for' or 'repeat' outside any forall";
    const Stencil *stencil = loop->is_forall ? NULL : stencil_recognise(context, loop, reason);
    if (stencil) *reason = body_problem(context, stencil);
    return *reason ? NULL : stencil;
}

static void replace_loop(Scheduler *scheduler, TimeTiling *tiling) {
    Context *context = scheduler->context;
    TimeTilingList *tilings = scheduler->data;
    const Stmt *loop = tiling->stencil->loop;
    Block host = {0}, swaps = {0};
    Expr *end = block_let(context, &host, gpu_name(context, loop->var, "end"), loop->end);
    Expr *start = loop->start->op == OP_CONST
                      ? loop->start
                      : block_let(context, &host, gpu_name(context, loop->var, "start"), loop->start);
    Block tiled = {0};
    tiling->inputs = block_free_vars(context, loop->body);
    EACH (field, tiling->stencil->fields) {
        Var *array = (*field)->array;
        if (map_get(&tiling->seconds, array)) continue;
        Var *second = gpu_second_buffer(context, array, array->rank > tiling->stencil->rank, loop->location, &tiled);
        map_put(context->arena, &tiling->seconds, array, second);
        vars_add(context, &tiling->inputs, second);
        block_add(context, &swaps, gpu_swap(context, array, second));
    }
    Expr *pair = expr_index(context, 2 * tiling->depth);
    Expr *rounded = expr_mul(context, gpu_divide_up(context, expr_sub(context, end, start), pair), pair);
    Stmt *passes = stmt_loop(context, loop->var->name, start, expr_add(context, start, rounded));
    passes->var = tiling->first_time = loop->var;
    passes->step = tiling->depth;
    passes->location = loop->location;
    passes->label = loop->label;
    passes->comment = "An even number of passes, so that the last one writes the caller's arrays.";
    tiling->end_time = end->var;
    vars_add(context, &tiling->inputs, tiling->first_time);
    vars_add(context, &tiling->inputs, tiling->end_time);
    ExprList operands = {0};
    PUSH(context->arena, operands, expr_index(context, tilings->count));
    EACH (input, tiling->inputs) PUSH(context->arena, operands, expr_var(context, *input));
    block_add(context, &passes->body,
              stmt_effect(context, expr_new(context, OP_TIME_PASS, TYPE_VOID, operands.count, operands.items)));
    block_add_all(context, &passes->body, swaps);
    block_add(context, &tiled, passes);
    gpu_add_guarded(context, &host, expr_binary(context, OP_GT, end, start), tiled);
    schedule_replace(scheduler, loop, host);
    PUSH(context->arena, *tilings, tiling);
}

static bool is_on_host(Block block, const Stmt *loop) {
    EACH (stmt, block)
        if (*stmt == loop ||
            (!(*stmt)->is_forall && (is_on_host((*stmt)->body, loop) || is_on_host((*stmt)->otherwise, loop))))
            return true;
    return false;
}

/* A local array must start as zeros before its reads are hidden from the pass that would find that out. */
static void zero_arrays(Scheduler *scheduler, const TimeTiling *tiling) {
    Context *context = scheduler->context;
    EACH (input, tiling->inputs) {
        Stmt *declaration = (*input)->is_array ? nest_declaration(scheduler->kernel->body, *input) : NULL;
        if (!declaration || !declaration->is_zeroed) continue;
        declaration->is_zeroed = false;
        Block zeroed = block_of(context, declaration);
        block_add_all(context, &zeroed,
                      nest_fill(context, *input, expr_number(context, (*input)->type, 0), declaration->location));
        schedule_replace(scheduler, declaration, zeroed);
    }
}

/* Takes the optional clauses. False if their numbers are too few or too many. */
static bool read_clauses(const Arguments *arguments, TimeTiling *tiling) {
    int axes = tiling->stencil->rank == 3 ? 2 : 1, next = 1;
    EACH (word, arguments->words) {
        int *list = !strcmp(*word, "threads") ? tiling->threads : !strcmp(*word, "work") ? tiling->patch : NULL;
        int *place = list ? list + PLANE_AXES - axes : !strcmp(*word, "tiles") ? &tiling->tiles : &tiling->resident;
        for (int k = 0; k < (list ? axes : 1); k++, next++)
            if (next < arguments->numbers.count) place[k] = (int)arguments->numbers.items[next];
    }
    return next == arguments->numbers.count;
}

static bool timetile(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    const char *reason = "it is within a forall";
    const Stencil *stencil =
        is_on_host(scheduler->kernel->body, loop) ? recognise(scheduler->context, loop, &reason) : NULL;
    if (!stencil) return schedule_refuse(scheduler, "'%s' cannot be tiled in time: %s", loop->label, reason);
    if (arguments->numbers.items[0] > MOST_DEPTH)
        return schedule_refuse(scheduler, "a pass has at most %d steps", MOST_DEPTH);
    TimeTiling *tiling = tiling_new(scheduler->context, stencil, (int)arguments->numbers.items[0]);
    choose_shape(tiling);
    if (!read_clauses(arguments, tiling))
        return schedule_refuse(scheduler, "for this grid, 'threads' and 'work' take %s",
                               stencil->rank == 3 ? "two numbers each" : "one number each");
    reason = shape_problem(tiling);
    if (reason) return schedule_refuse(scheduler, "'%s' cannot be tiled so: %s", loop->label, reason);
    replace_loop(scheduler, tiling);
    zero_arrays(scheduler, tiling);
    return true;
}

/* The most steps that keep to the usual budgets and finish at least half of a tile; 1 if no more do. */
static TimeTiling *deepest(Context *context, const Stencil *stencil) {
    int64_t most = stencil->rank == 3 ? 4 : 8, trips;
    if (nest_has_constant_trips(context, stencil->loop, &trips) && trips < 2 * most) most = trips / 2;
    for (int depth = (int)most; depth > 1; depth--) {
        TimeTiling *tiling = tiling_new(context, stencil, depth);
        choose_shape(tiling);
        int64_t points = patch_points(tiling) * tiling->threads[ROWS] * tiling->threads[COLUMNS];
        if (!shape_problem(tiling) && register_count(tiling) <= USUAL_REGISTERS &&
            shared_bytes(tiling) <= GPU_PORTABLE_BYTES &&
            10 * tiling->inner[ROWS] * tiling->inner[COLUMNS] >= 6 * points)
            return tiling;
    }
    return NULL;
}

/* The numbers of a clause that has one for each axis of a plane. */
static const char *plane_knobs(Scheduler *scheduler, const Stmt *loop, const TimeTiling *tiling, bool is_work) {
    static const int64_t works[] = {2, 4, 8, 0}, sides[] = {8, 16, 32, 0}, lengths[] = {64, 128, 256, 0};
    Arena *arena = scheduler->context->arena;
    const int *preferred = is_work ? tiling->patch : tiling->threads;
    bool is_volume = tiling->stencil->rank == 3;
    const int64_t *choices = is_work ? works : is_volume ? sides : lengths;
    int columns = gpu_knob(scheduler, loop, is_work ? "work" : "threads", preferred[COLUMNS], choices);
    if (!is_volume) return arena_printf(arena, "%d", columns);
    int rows = gpu_knob(scheduler, loop, is_work ? "row_work" : "row_threads", preferred[ROWS], choices);
    return arena_printf(arena, "%d, %d", rows, columns);
}

/* A thread gets 128 registers if its planes and the rows that it fetches and stores leave enough of them, or else 168.
 */
static int resident_blocks(const TimeTiling *tiling) {
    int64_t moving =
        2 * patch_points(tiling) * tiling->stencil->fields.count * (widest_element(tiling->stencil) == 8 ? 2 : 1);
    int threads = register_count(tiling) + moving <= USUAL_REGISTERS ? 512 : 384;
    return greater(threads / (tiling->threads[ROWS] * tiling->threads[COLUMNS]), 2);
}

/* NULL, or else why the loop is not tiled after all. */
static const char *write_directive(Scheduler *scheduler, const Stmt *loop, const TimeTiling *tiling) {
    static const int64_t shallow[] = {1, 2, 3, 4, 6, 0}, deep[] = {1, 2, 4, 6, 8, 12, 0};
    int depth = gpu_knob(scheduler, loop, "steps", tiling->depth, tiling->stencil->rank == 3 ? shallow : deep);
    if (depth == 1) return "one step to a pass was asked for";
    const char *threads = plane_knobs(scheduler, loop, tiling, false),
               *work = plane_knobs(scheduler, loop, tiling, true);
    int tiles = gpu_knob(scheduler, loop, "tiles", tiling->tiles, (const int64_t[]){512, 1024, 2048, 4096, 0});
    int resident = gpu_knob(scheduler, loop, "resident", resident_blocks(tiling), (const int64_t[]){1, 2, 3, 4, 0});
    bool is_tiled = schedule_try(scheduler, "timetile %s by %d threads %s work %s tiles %d resident %d", loop->label,
                                 depth, threads, work, tiles, resident);
    return is_tiled ? NULL : scheduler->refusal;
}

static const char *tile_by_default(Scheduler *scheduler, Stmt *loop) {
    enum { MOST_OPERATIONS = 80, MOST_PER_BYTE = 8 };
    const char *reason;
    const Stencil *stencil = recognise(scheduler->context, loop, &reason);
    if (!stencil) return reason;
    int operations = 0;
    EACH (sweep, stencil->sweeps) operations += shape_operations((*sweep)->body);
    int bytes = 0;
    EACH (field, stencil->fields) bytes += type_bytes((*field)->array->type);
    if (operations > MOST_OPERATIONS || operations > MOST_PER_BYTE * bytes)
        return "its arithmetic takes longer than its memory traffic";
    EACH (field, stencil->fields)
        for (int axis = stencil->rank > 1; axis < stencil->rank; axis++) {
            int64_t extent;
            if (expr_is_integer(field_dimension(*field, axis)->extent, &extent) && extent < 64)
                return "its rows are short";
        }
    const TimeTiling *tiling = deepest(scheduler->context, stencil);
    if (!tiling) return "it has too few steps, or not even two fit in registers and shared memory";
    return write_directive(scheduler, loop, tiling);
}

static void tile_loops(Scheduler *scheduler, Block block) {
    Context *context = scheduler->context;
    Block statements = {0};
    block_add_all(context, &statements, block);
    EACH (item, statements) {
        Stmt *stmt = *item;
        bool has_sweeps = false;
        EACH (inner, stmt->body) has_sweeps |= (*inner)->is_forall;
        if (stmt->is_forall) continue;
        const char *reason = stmt->kind == STMT_LOOP && has_sweeps ? tile_by_default(scheduler, stmt) : "";
        if (!reason) continue;
        if (*reason)
            kernel_remark(context, scheduler->kernel, stmt->location, "'%s' is not tiled in time: %s", stmt->label,
                          reason);
        tile_loops(scheduler, stmt->body);
        tile_loops(scheduler, stmt->otherwise);
    }
}

int timetile_directive_count(const Schedule *schedule) {
    int count = 0;
    while (count < schedule->directives.count &&
           strcmp(schedule->directives.items[count].clauses.items[0].word, "timetile") == 0)
        count++;
    return count;
}

bool gpu_tile_time(Context *context, Kernel *kernel, const Machine *machine, TimeTilingList *tilings) {
    static const DirectiveKind kinds[] = {{TIMETILE_USAGE, timetile}};
    Scheduler *scheduler = scheduler_new(context, kernel, machine, kinds, COUNT_OF(kinds));
    scheduler->data = tilings;
    const Schedule *own = schedule_select(kernel, machine);
    if (!own) {
        tile_loops(scheduler, kernel->body);
        return true;
    }
    Schedule first = *own;
    first.directives.count = timetile_directive_count(own);
    return schedule_apply(scheduler, &first);
}
