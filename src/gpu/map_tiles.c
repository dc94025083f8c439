/* The shapes for which the default scheduler stages arrays in shared memory. Each is tried on a plan of its own before
 * any directive is written. Tiles waste their threads on a short loop, so sizes that the launcher finds too small run
 * a plain copy of the nest. */
#include "gpu/passes.h"

#include "base/text.h"
#include "gpu/launch.h"
#include "gpu/shape.h"

#include <string.h>

typedef struct {
    Scheduler *scheduler;
    Context *context;
    Block grid;
    Plan plan;
    Block tested; /* the loops whose lengths decide between the two versions */
    Text least;   /* those lengths */
    bool may_be_small;
} Trial;

static Trial trial_new(Scheduler *scheduler, Stmt *root, Block grid) {
    Context *context = scheduler->context;
    Trial trial = {
        scheduler, context, grid, {.root = root, .lanes = 1, .buffers = 1}, .least = {.arena = context->arena}};
    EACH (loop, grid) PUSH(context->arena, trial.plan.grid, {*loop, 1, 1, false});
    return trial;
}

static void add_axis(Trial *trial, Stmt *loop, int threads, int run, int times) {
    EACH (grid, trial->plan.grid)
        if (grid->loop == loop) *grid = (GridLoop){loop, run, times, false};
    PUSH(trial->context->arena, trial->plan.axes, {block_of(trial->context, loop), threads});
}

/* False if the loop is certain to be shorter. */
static bool needs_length(Trial *trial, Stmt *loop, int least) {
    Context *context = trial->context;
    block_add(context, &trial->tested, loop);
    text_printf(&trial->least, "%s%d", trial->least.length ? ", " : "", least);
    trial->may_be_small |= !nest_has_constant_trips(context, loop, NULL);
    return !shape_is_shorter(context, loop, least);
}

/* Whether the stages are possible and fit. An OpenCL device may have less shared memory than any CUDA device. */
static bool fits(Trial *trial) {
    int64_t budget =
        strcmp(trial->scheduler->machine->target, "opencl") ? GPU_SHARED_BYTES * 3 / 4 : GPU_PORTABLE_BYTES;
    budget -= 2048; /* for reductions */
    Context *context = trial->context;
    Plan *plan = &trial->plan;
    Block nest = nest_of(context, plan->root), body = LAST(nest)->body;
    Stmt *root = plan->root;
    plan->root = nest_reorder(context, nest, trial->grid);
    bool is_possible =
        plan->stages.count && !plan_find_divergence(context, plan) && !shape_resists_items(context, plan);
    EACH (stage, plan->stages) {
        int64_t bytes = is_possible ? stage_bytes(context, plan, stage) : -1;
        budget -= bytes * plan->buffers;
        is_possible &= bytes >= 0;
    }
    LAST(nest)->body = body;
    for (int k = 0; k + 1 < nest.count; k++) nest.items[k]->body = block_of(context, nest.items[k + 1]);
    plan->root = root;
    return is_possible && budget >= 0;
}

static void write_stages(const Trial *trial) {
    const Plan *plan = &trial->plan;
    EACH (stage, plan->stages) {
        Text text = {.arena = trial->context->arena};
        text_printf(&text, "stage %s at %s", stage->array->name,
                    (plan->staged_loop ? plan->staged_loop : LAST(trial->grid))->label);
        if (plan->staged_loop) text_printf(&text, " by %d", plan->depth);
        if (plan->buffers > 1) text_printf(&text, " buffers %d", plan->buffers);
        if (stage->padding) text_printf(&text, " pad %d", stage->padding);
        schedule_try(trial->scheduler, "%s%s", text_string(&text), stage->is_transposed ? " transposed" : "");
    }
}

static void write_plan(const Trial *trial, const char *total) {
    Scheduler *scheduler = trial->scheduler;
    Context *context = trial->context;
    if (trial->may_be_small)
        schedule_try(scheduler, "specialize %s from %s%s", gpu_labels(context, trial->tested),
                     text_string(&trial->least), total);
    INVARIANT(schedule_try(scheduler, "blocks %s", gpu_labels(context, trial->grid)));
    EACH (axis, trial->plan.axes)
        schedule_try(scheduler, "threads %s by %d", axis->loops.items[0]->label, axis->threads);
    EACH (grid, trial->plan.grid) {
        if (grid->times > 1)
            schedule_try(scheduler, "work %s by %d times %d", grid->loop->label, grid->run, grid->times);
        else if (grid->run > 1)
            schedule_try(scheduler, "work %s by %d", grid->loop->label, grid->run);
    }
    write_stages(trial);
}

/* A directive finds an array by its name, so only one whose name is its own can be staged. */
static bool is_namesake(Expr *expr, void *array) {
    return expr->op == OP_LOAD && expr->var != array && strcmp(expr->var->name, ((const Var *)array)->name) == 0;
}

static void add_stage(Trial *trial, Var *array, int padding, bool is_transposed) {
    EACH (stage, trial->plan.stages) {
        if (stage->array != array) continue;
        if (is_transposed) *stage = (Stage){array, padding, .is_transposed = true};
        return;
    }
    if (block_writes(block_of(trial->context, trial->plan.root), array)) return;
    if (block_visit_exprs(trial->scheduler->kernel->body, is_namesake, array)) return;
    PUSH(trial->context->arena, trial->plan.stages,
         {.array = array, .padding = padding, .is_transposed = is_transposed});
}

static void find_inner_loops(Context *context, Block block, Block grid, Block *loops) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP && !nest_lists(grid, stmt) && stmt->step == 1) block_add(context, loops, stmt);
        find_inner_loops(context, stmt->body, grid, loops);
    }
}

/* Stages what `depth` walks through together with one of the two loops and not the other. */
static bool stage_factors(Trial *trial, const Stmt *depth, const Stmt *row, const Stmt *column, int *widest) {
    Context *context = trial->context;
    AccessList accesses = shape_accesses(context, trial->plan.root, depth->body);
    bool has_factor[2] = {false, false};
    EACH (access, accesses) {
        bool by_row = shape_uses(access, row), by_column = shape_uses(access, column);
        if (access->is_write || !shape_uses(access, depth) || (!by_row && !by_column)) continue;
        if (by_row && by_column) return false;
        has_factor[by_column] = true;
        int bytes = type_bytes(access->place->type);
        bool is_transposed = !shape_walks(context, access, by_row ? row : column);
        add_stage(trial, access->place->var, is_transposed ? GPU_WIDEST_ACCESS / bytes : 0, is_transposed);
        if (bytes > *widest) *widest = bytes;
    }
    return has_factor[0] && has_factor[1];
}

static bool map_product_of(Scheduler *scheduler, Stmt *root, Block grid, Stmt *depth, Stmt *row) {
    Context *context = scheduler->context;
    Trial trial = trial_new(scheduler, root, grid);
    Stmt *column = LAST(grid);
    int widest = 4;
    if (shape_is_shorter(context, depth, 8) || !stage_factors(&trial, depth, row, column, &widest)) return false;
    EACH (loop, grid)
        if (!needs_length(&trial, *loop, *loop == row || *loop == column ? 48 : 1)) return false;
    int64_t points = nest_constant_trips(context, grid);
    if (points >= 0 && points < 1 << 18) return false;
    /* 128 registers of sums, in half as many threads, leave just enough for the factors of a light body. */
    bool is_light = shape_operations(depth->body) <= 8 && block_outputs(context, depth->body).count == 1;
    bool is_large = is_light && widest == 4;
    int run = GPU_WIDEST_ACCESS / widest, times = is_large || widest == 8 ? 2 : 1;
    static const int64_t sides[] = {8, 16, 0}, repeats[] = {1, 2, 4, 0};
    int row_threads = gpu_knob(scheduler, row, "threads", is_large ? 8 : 16, sides);
    add_axis(&trial, row, row_threads, run, gpu_knob(scheduler, row, "times", is_light ? 4 : times, repeats));
    int column_threads = gpu_knob(scheduler, column, "threads", 16, sides);
    add_axis(&trial, column, column_threads, run, gpu_knob(scheduler, column, "times", times, repeats));
    trial.plan.staged_loop = depth;
    trial.plan.buffers = 2;
    for (trial.plan.depth = is_light ? 8 : 16; trial.plan.depth && !fits(&trial);) trial.plan.depth /= 2;
    if (!trial.plan.depth) return false;
    trial.plan.depth = gpu_knob(scheduler, depth, "depth", trial.plan.depth,
                                (const int64_t[]){trial.plan.depth / 2 + (trial.plan.depth == 1), 0});
    write_plan(&trial, " total 262144");
    schedule_try(scheduler, "launch %s resident %d", grid.items[0]->label,
                 gpu_knob(scheduler, grid.items[0], "resident", 2, (const int64_t[]){1, 2, 3, 4, 0}));
    return true;
}

/* Each point of a plane combines a row of one array with a column of another, as in a product of matrices. */
bool gpu_map_product(Scheduler *scheduler, Stmt *root, Block grid) {
    Block loops = {0};
    find_inner_loops(scheduler->context, block_of(scheduler->context, root), grid, &loops);
    EACH (depth, loops)
        for (int k = grid.count - 2; k >= 0; k--)
            if (map_product_of(scheduler, root, grid, *depth, grid.items[k])) return true;
    return false;
}

/* An array is read along one loop of the grid, and the result is written along another. */
bool gpu_map_transposition(Scheduler *scheduler, Stmt *root, Block grid) {
    Context *context = scheduler->context;
    Stmt *column = LAST(grid);
    AccessList accesses = shape_accesses(context, root, root->body);
    for (int k = grid.count - 2; k >= 0; k--) {
        Trial trial = trial_new(scheduler, root, grid);
        Stmt *row = grid.items[k];
        int bytes = 0;
        EACH (access, accesses) {
            if (!shape_walks(context, access, row) || !shape_uses(access, column) ||
                shape_walks(context, access, column))
                continue;
            add_stage(&trial, access->place->var, 1, false);
            bytes += type_bytes(access->place->type);
        }
        if (!trial.plan.stages.count || !needs_length(&trial, row, 16) || !needs_length(&trial, column, 16)) continue;
        add_axis(&trial, row, 8, 4, 1);
        add_axis(&trial, column, GPU_WARP, 1, 1);
        if (!fits(&trial)) continue;
        Trial small = trial;
        trial.plan.grid.items =
            arena_copy(context->arena, small.plan.grid.items, sizeof(GridLoop) * (size_t)grid.count);
        trial.plan.axes.count = 0;
        int rows = gpu_knob(scheduler, row, "threads", 16, (const int64_t[]){4, 8, 16, 0});
        add_axis(&trial, row, rows, gpu_knob(scheduler, row, "work", 8, (const int64_t[]){4, 8, 0}), 1);
        add_axis(&trial, column, gpu_knob(scheduler, column, "threads", 16, (const int64_t[]){8, 16, 32, 0}), 1,
                 bytes <= 4 ? gpu_knob(scheduler, column, "times", 2, (const int64_t[]){1, 2, 0}) : 1);
        write_plan(fits(&trial) ? &trial : &small, "");
        return true;
    }
    return false;
}

/* Each thread has to walk along a row of its own, in order. */
bool gpu_map_row_scans(Scheduler *scheduler, Stmt *root, Block grid) {
    Context *context = scheduler->context;
    Block body = LAST(nest_of(context, root))->body;
    if (grid.count != 1 || shape_inner_foralls(context, root->body).count) return false;
    EACH (item, body) {
        Stmt *scan = *item;
        if (scan->kind != STMT_LOOP || scan->step != 1) continue;
        Trial trial = trial_new(scheduler, root, grid);
        AccessList accesses = shape_accesses(context, root, scan->body);
        EACH (access, accesses)
            if (shape_walks(context, access, scan) && shape_uses(access, root) && !shape_walks(context, access, root))
                add_stage(&trial, access->place->var, 1, false);
        add_axis(&trial, root, 64, 1, 1);
        trial.plan.staged_loop = scan;
        trial.plan.depth = GPU_WARP;
        trial.plan.buffers = 2;
        if (!needs_length(&trial, scan, GPU_WARP) || !fits(&trial)) continue;
        write_plan(&trial, "");
        return true;
    }
    return false;
}
