/* The default scheduler's second phase: a plan for each forall, from how its loops walk through memory. */
#include "gpu/passes.h"

#include "base/text.h"
#include "gpu/launch.h"
#include "gpu/shape.h"

enum { THREADS = 256 };

static const int64_t thread_choices[] = {64, 128, 256, 512, 0}, small_choices[] = {1, 2, 4, 8, 0};

const char *gpu_labels(Context *context, Block loops) {
    Text text = {.arena = context->arena};
    EACH (loop, loops) text_printf(&text, "%s%s", text.length ? ", " : "", (*loop)->label);
    return text_string(&text);
}

int gpu_knob(Scheduler *scheduler, const Stmt *loop, const char *what, int64_t preferred, const int64_t *choices) {
    int count = 0;
    while (choices[count]) count++;
    const char *name = arena_printf(scheduler->context->arena, "%s_%s", loop->label, what);
    return (int)kernel_knob(scheduler->context, scheduler->kernel, name, preferred, choices, count);
}

static int power_of_two_above(int64_t number, int least, int most) {
    while (least < most && least < number) least *= 2;
    return least;
}

static void give_threads(Scheduler *scheduler, Block grid, int threads) {
    schedule_try(scheduler, "threads %s by %d", gpu_labels(scheduler->context, grid), threads);
}

/* How the accesses within an inner nest move through memory. */
typedef struct {
    bool along_lanes, along_grid; /* some access that the nest moves walks along it, or along the grid's last loop */
    bool is_common;               /* what the nest walks along is the same for the whole grid */
} Walk;

static Walk walk_of(Context *context, const Plan *plan, Block grid, Block nest) {
    Walk walk = {.is_common = true};
    AccessList accesses = shape_accesses(context, plan->root, LAST(nest)->body);
    EACH (access, accesses) {
        if (!shape_uses_any(access, nest)) continue;
        walk.along_grid |= shape_walks(context, access, LAST(grid));
        walk.is_common &= !shape_uses_any(access, grid);
        EACH (loop, nest) walk.along_lanes |= shape_uses_any(access, grid) && shape_walks(context, access, *loop);
    }
    return walk;
}

/* What the inner foralls that are worth a team's while have in common. */
typedef struct {
    Plan trial;
    int64_t most_trips;
    bool is_common;
} Teams;

static Teams find_teams(Context *context, const Plan *plan, Block grid) {
    enum { SHORTEST = 8, SHORT = 64 };
    Teams teams = {*plan, 0, true};
    Block foralls = shape_inner_foralls(context, plan_body(plan));
    EACH (forall, foralls) {
        Block nest = nest_of(context, *forall);
        int64_t trips = shape_most_trips(context, plan->root, nest);
        Walk walk = walk_of(context, plan, grid, nest);
        /* Threads that each run the nest alone are coalesced already. */
        bool is_fine_alone = walk.along_grid && (grid.count > 1 || trips <= SHORT || walk.along_lanes);
        if (trips < SHORTEST || is_fine_alone ||
            (walk.is_common && trips <= SHORT && !block_has(LAST(nest)->body, STMT_LOOP) && foralls.count == 1))
            continue;
        teams.trial.is_strided |= walk.along_grid;
        teams.is_common &= walk.is_common;
        if (trips > teams.most_trips) teams.most_trips = trips;
        PUSH(context->arena, teams.trial.nests, {.loops = nest});
    }
    return teams;
}

static int64_t shared_bytes(Context *context, const Plan *trial) {
    VarList shared = plan_team_variables(context, trial);
    int64_t total = 0;
    EACH (var, shared) {
        int64_t bytes = array_constant_bytes(context, *var);
        total += bytes < 0 ? GPU_SHARED_BYTES : bytes;
    }
    return total;
}

/* 0 leaves the choice to the launcher, which knows how long the loops are. */
static int choose_lanes(const Teams *teams, int64_t bytes, bool diverges, int items) {
    if (teams->trial.is_strided) return 16;
    if (items > 1) return GPU_WARP;
    /* Within one warp, barriers cost little. */
    if (bytes && !diverges && teams->most_trips <= 4 * (int64_t)GPU_WARP && bytes <= GPU_PRIVATE_BYTES)
        return power_of_two_above(teams->most_trips, 8, GPU_WARP);
    if (bytes || diverges)
        return power_of_two_above(teams->most_trips, diverges ? GPU_WARP : 8,
                                  teams->most_trips == INT64_MAX ? 128 : THREADS);
    if (teams->most_trips == INT64_MAX) return 0;
    int64_t trips = teams->most_trips;
    return trips <= 1024 ? power_of_two_above(trips / 4, 8, GPU_WARP)
                         : power_of_two_above(trips / 16, GPU_WARP, THREADS);
}

static bool map_teams(Scheduler *scheduler, const Plan *plan, Block grid) {
    Context *context = scheduler->context;
    Teams teams = find_teams(context, plan, grid);
    Plan *trial = &teams.trial;
    if (!trial->nests.count) return false;
    PUSH(context->arena, trial->axes, {grid, THREADS});
    bool diverges = plan_find_divergence(context, trial);
    int64_t bytes = shared_bytes(context, trial);
    trial->is_strided &= !diverges;
    /* Iterations that all read the same data share its loads. */
    bool shares =
        teams.is_common && !diverges && !bytes && teams.most_trips > 256 && !shape_resists_items(context, trial);
    int items = shares ? gpu_knob(scheduler, LAST(grid), "work", 4, small_choices) : 1;
    int lanes = choose_lanes(&teams, bytes, diverges, items);
    const Stmt *first = trial->nests.items[0].loops.items[0];
    lanes = gpu_knob(scheduler, first, "lanes", lanes, (const int64_t[]){4, 8, 16, 32, 64, 128, 256, 0});
    int threads = diverges ? lanes
                           : gpu_knob(scheduler, plan->root, "threads",
                                      trial->is_strided ? 512
                                      : bytes           ? THREADS / 2
                                                        : THREADS,
                                      thread_choices);
    while (lanes && threads > lanes && (threads > GPU_WARP || lanes < GPU_WARP) &&
           bytes * (threads / lanes) > GPU_PORTABLE_BYTES / 2)
        threads /= 2;
    give_threads(scheduler, grid, threads > lanes ? threads : lanes);
    if (items > 1) schedule_try(scheduler, "work %s by %d", LAST(grid)->label, items);
    EACH (nest, trial->nests) {
        Block body = LAST(nest->loops)->body;
        int64_t trips = shape_most_trips(context, plan->root, nest->loops);
        bool is_light = shape_operations(body) <= 32 && !block_has(body, STMT_LOOP) && !block_has(body, STMT_WHILE);
        int times =
            is_light && trips == INT64_MAX ? gpu_knob(scheduler, nest->loops.items[0], "times", 4, small_choices) : 1;
        schedule_try(scheduler, "team %s%s%s%s", gpu_labels(context, nest->loops),
                     lanes ? arena_printf(context->arena, " by %d", lanes) : "",
                     times > 1 ? arena_printf(context->arena, " times %d", times) : "",
                     trial->is_strided ? " strided" : "");
    }
    return true;
}

/* The run that fills the widest access, if every access that walks along the loop can be wide; or 1. */
static int wide_run(Context *context, const Plan *plan, const Stmt *loop) {
    WideAccessList wide = loop->step == 1 ? wide_find(context, plan_body(plan), loop->var) : (WideAccessList){0};
    AccessList accesses = shape_accesses(context, plan->root, plan_body(plan));
    int widest = 0;
    EACH (access, accesses) {
        bool is_wide = wide.count && wide_is_found(context, plan_body(plan), loop->var, access->place);
        /* Runs would spread a warp's other accesses too thinly. */
        bool is_gather = expr_has_op(var_offset(context, access->place->var, access->place->args), OP_LOAD);
        if (!is_wide && !is_gather && shape_uses(access, loop)) return 1;
        if (is_wide && type_bytes(access->place->type) > widest) widest = type_bytes(access->place->type);
    }
    int run = widest ? GPU_WIDEST_ACCESS / widest : 1;
    int64_t trips, start;
    if (expr_is_integer(loop->start, &start) && start % run &&
        expr_is_number(wide.items[0].place->var->dimensions[0].lower, 0))
        return 1;
    return nest_has_constant_trips(context, loop, &trips) && trips % run && trips < 16 * run ? 1 : run;
}

/* Several loads in flight for each thread, from rows that may share some of them. */
static void give_work(Scheduler *scheduler, const Plan *plan, Block grid, bool is_common) {
    Context *context = scheduler->context;
    Block body = plan_body(plan), long_loops = {0};
    EACH (loop, grid)
        if (!shape_is_shorter(context, *loop, 32)) block_add(context, &long_loops, *loop);
    int run = wide_run(context, plan, LAST(grid));
    if (run > 1) {
        int times =
            grid.count == 1 ? gpu_knob(scheduler, LAST(grid), "times", plan->met.count ? 2 : 1, small_choices) : 1;
        schedule_try(scheduler, "vectorize %s by %d%s", LAST(grid)->label, run,
                     times > 1 ? arena_printf(context->arena, " times %d", times) : "");
        return;
    }
    bool has_long_loop = false;
    AccessList accesses = shape_accesses(context, plan->root, body);
    EACH (stmt, body) has_long_loop |= (*stmt)->kind == STMT_LOOP && !shape_is_shorter(context, *stmt, 65);
    if (!long_loops.count || !accesses.count) return;
    if (has_long_loop && long_loops.count == 1 && !is_common) return;
    /* The problems of a batch share no loads. */
    bool is_batch = grid.count > 1 && long_loops.count == 1;
    int preferred = is_batch ? 1 : shape_operations(body) > 64 ? 2 : 4;
    if (grid.count == 1) {
        int times = gpu_knob(scheduler, grid.items[0], "times", preferred, small_choices);
        if (times > 1) schedule_try(scheduler, "work %s by 1 times %d", grid.items[0]->label, times);
        return;
    }
    if (long_loops.count == 1 && LAST(long_loops) == LAST(grid)) return;
    const Stmt *loop = long_loops.items[long_loops.count > 1 ? long_loops.count - 2 : 0];
    int items = gpu_knob(scheduler, loop, "work", preferred, small_choices);
    if (items > 1) schedule_try(scheduler, "work %s by %d", loop->label, items);
    if (long_loops.count < 3 || preferred < 4) return;
    loop = long_loops.items[long_loops.count - 3];
    items = gpu_knob(scheduler, loop, "work", 2, small_choices);
    if (items > 1) schedule_try(scheduler, "work %s by %d", loop->label, items);
}

static bool has_large_array(Context *context, Block body) {
    VarList changing = nest_changing(context, body);
    EACH (var, changing) {
        int64_t bytes = array_constant_bytes(context, *var);
        if ((bytes < 0 || bytes > GPU_PRIVATE_BYTES) && block_declares(body, *var)) return true;
    }
    return false;
}

static void map_flat(Scheduler *scheduler, const Plan *plan, Block grid, bool is_common) {
    Context *context = scheduler->context;
    Block body = plan_body(plan);
    if (grid.count == 2 && block_has(body, STMT_WHILE) && shape_accesses(context, plan->root, body).count <= 2 &&
        !shape_is_shorter(context, grid.items[0], 64) && !shape_is_shorter(context, grid.items[1], 64) &&
        !has_large_array(context, body)) {
        /* The points of a compact patch leave a loop at more nearly the same time than those of a row. */
        give_threads(scheduler, block_of(context, grid.items[0]), 16);
        give_threads(scheduler, block_of(context, grid.items[1]), 8);
        return;
    }
    int threads = power_of_two_above(shape_most_trips(context, plan->root, grid), GPU_WARP,
                                     has_large_array(context, body) ? 64 : THREADS);
    give_threads(scheduler, grid, gpu_knob(scheduler, plan->root, "threads", threads, thread_choices));
    if (!shape_resists_items(context, plan)) give_work(scheduler, plan, grid, is_common);
}

/* Whether iterations reduce into elements of the array that are fixed, or into ones that vary. */
static bool reduces_into(Context *context, const Plan *plan, const Var *var, bool is_fixed) {
    AccessList accesses = block_accesses(context, plan_body(plan), var);
    EACH (access, accesses)
        if (block_affects(block_of(context, plan->root), var_offset(context, var, access->place->args)) != is_fixed)
            return true;
    return false;
}

static bool depends_on_data(Context *context, const Plan *plan, const Var *array) {
    VarList changing = nest_changing(context, plan_body(plan));
    AccessList accesses = block_accesses(context, plan_body(plan), array);
    Expr *offset = var_offset(context, array, accesses.items[0].place->args);
    return expr_has_op(offset, OP_LOAD) || nest_uses_any(offset, &changing);
}

static bool privatize_bins(Scheduler *scheduler, const Plan *plan, const Var *array, int64_t budget) {
    Context *context = scheduler->context;
    int64_t bytes = array_constant_bytes(context, array);
    if (!reduces_into(context, plan, array, false) || bytes > budget || bytes == 0) return false;
    if (bytes < 0)
        return depends_on_data(context, plan, array) &&
               schedule_try(scheduler, "privatize %s at %s size %d", array->name, plan->root->label,
                            (int)(budget / 2 / type_bytes(array->type)));
    int copies = 1;
    while (copies < GPU_WARP && bytes * copies * 2 <= budget) copies *= 2;
    int64_t choices[] = {1, copies / 4 + !(copies / 4), copies / 2 + !(copies / 2), 0};
    copies = gpu_knob(scheduler, plan->root, gpu_name(context, array, "copies"), copies,
                      copies < 8 ? (const int64_t[]){1, 0} : choices);
    return schedule_try(scheduler, "privatize %s at %s copies %d", array->name, plan->root->label, copies);
}

/* A block that ends with atomics should have done much before them. */
static void map_reductions(Scheduler *scheduler, const Plan *plan) {
    Context *context = scheduler->context;
    bool has_totals = false, has_bins = false;
    EACH (var, plan->met) has_totals |= reduces_into(context, plan, *var, true);
    int64_t budget =
        (has_totals ? GPU_PORTABLE_BYTES / 2 : GPU_PORTABLE_BYTES) / (plan->met.count ? plan->met.count : 1);
    EACH (var, plan->met)
        if (!plan->nests.count && !plan->stages.count) has_bins |= privatize_bins(scheduler, plan, *var, budget);
    if (!has_totals && !has_bins) return;
    int most = gpu_knob(scheduler, plan->root, "blocks", has_bins ? 768 : 16384,
                        (const int64_t[]){256, 512, 768, 1024, 2048, 4096, 16384, 0});
    schedule_try(scheduler, "launch %s most %d", plan->root->label, most);
}

static bool has_long_forall(Stmt *stmt, void *context) {
    return stmt->is_forall && !shape_is_shorter(context, stmt, 4096);
}

/* A few iterations are not worth a launch of their own, and do not fill the device if they hold long foralls. */
static bool is_better_in_order(Context *context, Stmt *root) {
    Block nest = nest_of(context, root), body = LAST(nest)->body;
    int64_t trips = nest_constant_trips(context, nest);
    if (trips < 0) return false;
    if (block_visit(body, has_long_forall, context)) return trips <= 8;
    return trips <= 32 && !block_has(body, STMT_LOOP) && !block_has(body, STMT_WHILE) &&
           trips * shape_operations(body) <= 64;
}

/* If every iteration scans the same table in order, a thread with several of them loads each entry once for all. That
 * takes threads away, so it is only for a grid that has plenty. */
static bool specialize_common_scan(Scheduler *scheduler, Stmt *root, Block grid) {
    enum { PLENTY = 1 << 19 };
    Context *context = scheduler->context;
    Plan trial = {.root = root};
    PUSH(context->arena, trial.grid, {root, 1, 1, false});
    if (nest_of(context, root).count > 1 || shape_inner_foralls(context, root->body).count ||
        shape_resists_items(context, &trial))
        return false;
    if (gpu_is_small_version(scheduler, root) || shape_is_shorter(context, root, PLENTY)) return false;
    bool has_scan = false;
    EACH (stmt, root->body) {
        if ((*stmt)->kind != STMT_LOOP || shape_is_shorter(context, *stmt, 65)) continue;
        AccessList accesses = shape_accesses(context, root, (*stmt)->body);
        EACH (access, accesses) {
            if (shape_uses(access, *stmt) && shape_uses_any(access, grid)) return false;
            has_scan |= shape_uses(access, *stmt);
        }
    }
    return has_scan && (nest_has_constant_trips(context, root, NULL) ||
                        schedule_try(scheduler, "specialize %s from %d", root->label, PLENTY));
}

static void map_root(Scheduler *scheduler, Stmt *root) {
    Context *context = scheduler->context;
    if (is_better_in_order(context, root)) {
        INVARIANT(schedule_try(scheduler, "serial %s", gpu_labels(context, nest_of(context, root))));
        return;
    }
    Block grid = shape_grid(context, root);
    bool is_staged = !gpu_is_small_version(scheduler, root) &&
                     (gpu_map_product(scheduler, root, grid) || gpu_map_transposition(scheduler, root, grid) ||
                      gpu_map_row_scans(scheduler, root, grid));
    bool is_common = !is_staged && specialize_common_scan(scheduler, root, grid);
    if (!is_staged) INVARIANT(schedule_try(scheduler, "blocks %s", gpu_labels(context, grid)));
    const Plan *plan = LAST(gpu_plans(scheduler));
    if (!is_staged && !map_teams(scheduler, plan, grid)) map_flat(scheduler, plan, grid, is_common);
    map_reductions(scheduler, plan);
}

void gpu_map_by_default(Scheduler *scheduler) {
    for (bool has_mapped = true; has_mapped;) {
        has_mapped = false;
        Block roots = shape_inner_foralls(scheduler->context, scheduler->kernel->body);
        EACH (root, roots) {
            if (plan_find(gpu_plans(scheduler), *root)) continue;
            map_root(scheduler, *root);
            has_mapped = true;
        }
    }
}
