/* The directives of a GPU schedule. Those that rearrange loops come first and change the kernel; the others fill in
 * plans. A directive checks what it can see, and check_plan what only the finished plan shows. */
#include "gpu/passes.h"

#include "analysis/dependence.h"
#include "gpu/launch.h"
#include "schedule/loops.h"

#include <string.h>

enum { MOST_THREADS = 1024, MOST_ITEMS = 256, MOST_DEPTH = 256 };

typedef struct {
    PlanList plans;
    Block small_versions;
} Mapping;

PlanList gpu_plans(const Scheduler *scheduler) {
    return ((const Mapping *)scheduler->data)->plans;
}

bool gpu_is_small_version(const Scheduler *scheduler, const Stmt *loop) {
    return nest_contains(((const Mapping *)scheduler->data)->small_versions, loop);
}

/* The forall in no other that is or holds `loop`, or NULL. */
static Stmt *root_around(Block block, const Stmt *loop) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (!nest_contains((Block){.items = item, .count = 1}, loop)) continue;
        if (stmt->is_forall) return stmt;
        return root_around(nest_contains(stmt->body, loop) ? stmt->body : stmt->otherwise, loop);
    }
    return NULL;
}

static Plan *plan_around(Scheduler *scheduler, const Stmt *loop) {
    Plan *plan = plan_find(gpu_plans(scheduler), root_around(scheduler->kernel->body, loop));
    if (!plan) schedule_refuse(scheduler, "'%s' is in no launch yet; 'blocks' must come first", loop->label);
    return plan;
}

static GridLoop *find_in_grid(const Plan *plan, const Stmt *loop) {
    EACH (grid, plan->grid)
        if (grid->loop == loop) return grid;
    return NULL;
}

static GridLoop *grid_loop(Scheduler *scheduler, const Stmt *loop) {
    const Plan *plan = plan_around(scheduler, loop);
    GridLoop *grid = plan ? find_in_grid(plan, loop) : NULL;
    if (plan && !grid) schedule_refuse(scheduler, "'%s' is not among the loops that 'blocks' named", loop->label);
    return grid;
}

/* The number of an optional clause. `position` counts the numbers that every use of the directive has. */
static int optional(const Arguments *arguments, int position, const char *word, int otherwise) {
    for (int k = 0; k < arguments->words.count && position + k < arguments->numbers.count; k++)
        if (strcmp(arguments->words.items[k], word) == 0) return (int)arguments->numbers.items[position + k];
    return otherwise;
}

static bool is_power_of_two(Scheduler *scheduler, int64_t number, int most) {
    if (number <= most && !(number & (number - 1))) return true;
    return schedule_refuse(scheduler, "%lld is not a power of two up to %d", (long long)number, most);
}

static bool is_unplanned(Scheduler *scheduler, const Stmt *loop) {
    if (!plan_find(gpu_plans(scheduler), root_around(scheduler->kernel->body, loop))) return true;
    return schedule_refuse(scheduler, "'%s' is in a launch already", loop->label);
}

static bool serial(Scheduler *scheduler, const Arguments *arguments) {
    EACH (loop, arguments->loops)
        if (!is_unplanned(scheduler, *loop)) return false;
    EACH (loop, arguments->loops) (*loop)->is_forall = false;
    return true;
}

static Stmt *free_root(Scheduler *scheduler, const Stmt *loop) {
    Stmt *root = root_around(scheduler->kernel->body, loop);
    if (!root) schedule_refuse(scheduler, "'%s' is not a forall, nor within one", loop->label);
    return root && is_unplanned(scheduler, loop) ? root : NULL;
}

static bool specialize(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *root = free_root(scheduler, arguments->loops.items[0]);
    if (!root) return false;
    if (arguments->numbers.count != arguments->loops.count + arguments->words.count)
        return schedule_refuse(scheduler, "'from' needs a number for each loop");
    Block whole = block_of(context, root);
    Expr *is_large = NULL, *total = expr_index(context, 1);
    for (int k = 0; k < arguments->loops.count; k++) {
        const Stmt *loop = arguments->loops.items[k];
        Expr *trips = stmt_trip_count(context, loop), *least = expr_index(context, arguments->numbers.items[k]);
        if (!nest_contains(whole, loop) || block_affects(whole, trips) || expr_may_fault(trips))
            return schedule_refuse(scheduler, "the length of '%s' is not known before '%s' starts", loop->label,
                                   root->label);
        if (least->value.i > 1) is_large = expr_both(context, is_large, expr_binary(context, OP_GE, trips, least));
        total = expr_mul(context, total, trips);
    }
    Expr *least = expr_index(context, optional(arguments, arguments->loops.count, "total", 0));
    if (least->value.i || !is_large) is_large = expr_both(context, is_large, expr_binary(context, OP_GE, total, least));
    Stmt *choice = stmt_if(context, is_large, whole);
    choice->otherwise = block_copy(context, whole, NULL);
    schedule_label_all(scheduler, choice->otherwise, "_small");
    schedule_replace(scheduler, root, block_of(context, choice));
    block_add(context, &((Mapping *)scheduler->data)->small_versions, choice->otherwise.items[0]);
    return true;
}

/* The variables from outside `loops` that two of their iterations may both update. */
static VarList find_met(Scheduler *scheduler, Block loops) {
    Context *context = scheduler->context;
    VarList outputs = block_outputs(context, block_of(context, loops.items[0])), met = {0};
    EACH (var, outputs) {
        bool is_updated = false;
        AccessList accesses = block_accesses(context, LAST(loops)->body, *var);
        EACH (access, accesses) is_updated |= access->is_write && access->stmt->update != OP_NONE;
        if (is_updated && dependence_in_loops(context, scheduler->kernel, loops.items, loops.count, *var))
            PUSH(context->arena, met, *var);
    }
    return met;
}

static bool blocks(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *root = free_root(scheduler, arguments->loops.items[0]);
    if (!root) return false;
    Block nest = nest_of(context, root);
    Plan *plan = NEW(context->arena, Plan);
    *plan = (Plan){arguments->loops.items[0], scheduler->location, .lanes = 1};
    EACH (loop, arguments->loops) {
        if (!nest_lists(nest, *loop))
            return schedule_refuse(scheduler, "'%s' is not a forall nested directly in '%s' with bounds of its own",
                                   (*loop)->label, root->label);
        if (*loop != root && expr_may_fault(stmt_trip_count(context, root)) && !nest_lists(arguments->loops, root))
            return schedule_refuse(scheduler, "'%s' must be among these loops, since its bounds read an array",
                                   root->label);
        PUSH(context->arena, plan->grid, {*loop, 1, 1, false});
    }
    schedule_replace(scheduler, root, block_of(context, plan->root));
    nest_reorder(context, nest, arguments->loops);
    plan->met = find_met(scheduler, arguments->loops);
    PUSH(context->arena, ((Mapping *)scheduler->data)->plans, plan);
    return true;
}

static bool threads(Scheduler *scheduler, const Arguments *arguments) {
    Plan *plan = plan_around(scheduler, arguments->loops.items[0]);
    if (!plan || !is_power_of_two(scheduler, arguments->numbers.items[0], MOST_THREADS)) return false;
    EACH (loop, arguments->loops) {
        if (!find_in_grid(plan, *loop))
            return schedule_refuse(scheduler,
                                   "'%s' is not among the loops that 'blocks' named; 'team' is for inner foralls",
                                   (*loop)->label);
        if (plan_axis(plan, *loop)) return schedule_refuse(scheduler, "'%s' has its threads already", (*loop)->label);
    }
    if (plan_threads(plan) * arguments->numbers.items[0] > MOST_THREADS)
        return schedule_refuse(scheduler, "a block has at most %d threads", MOST_THREADS);
    PUSH(scheduler->context->arena, plan->axes, {arguments->loops, (int)arguments->numbers.items[0]});
    return true;
}

static bool work(Scheduler *scheduler, const Arguments *arguments) {
    GridLoop *grid = grid_loop(scheduler, arguments->loops.items[0]);
    if (!grid) return false;
    int64_t run = arguments->numbers.items[0], times = optional(arguments, 1, "times", 1);
    if (plan_items(plan_around(scheduler, grid->loop)) * run * times > MOST_ITEMS)
        return schedule_refuse(scheduler, "a thread has at most %d iterations", MOST_ITEMS);
    grid->run = (int)run;
    grid->times = (int)times;
    return true;
}

static bool vectorize(Scheduler *scheduler, const Arguments *arguments) {
    if (!work(scheduler, arguments) || !is_power_of_two(scheduler, arguments->numbers.items[0], 16)) return false;
    GridLoop *grid = grid_loop(scheduler, arguments->loops.items[0]);
    if (grid->loop->step != 1) return schedule_refuse(scheduler, "'%s' does not step by 1", grid->loop->label);
    grid->is_wide = grid->run > 1;
    return true;
}

static bool team(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *first = arguments->loops.items[0];
    Plan *plan = plan_around(scheduler, first);
    int lanes = optional(arguments, 0, "by", 0), times = optional(arguments, 0, "times", 1);
    if (!plan || !is_power_of_two(scheduler, lanes, MOST_THREADS) || !is_power_of_two(scheduler, times, 16))
        return false;
    if (!first->is_forall || find_in_grid(plan, first))
        return schedule_refuse(scheduler, "'%s' is not a forall within the loops that 'blocks' named", first->label);
    Block nest = nest_of(context, first);
    for (int k = 0; k < arguments->loops.count; k++)
        if (k >= nest.count || nest.items[k] != arguments->loops.items[k])
            return schedule_refuse(scheduler,
                                   "'%s' is not a forall nested directly in the loop before it, with bounds of its own",
                                   arguments->loops.items[k]->label);
    EACH (other, plan->nests)
        if (nest_contains(block_of(context, first), other->loops.items[0]) || nest_contains(other->loops, first))
            return schedule_refuse(scheduler, "'%s' and '%s' lie one within the other", first->label,
                                   other->loops.items[0]->label);
    bool is_strided = arguments_have(arguments, "strided");
    if (plan->nests.count && (plan->lanes != lanes || plan->is_strided != is_strided))
        return schedule_refuse(scheduler, "the teams of one launch must be alike");
    if (lanes == 1 || (is_strided && !lanes)) return schedule_refuse(scheduler, "this team needs 'by' with 2 or more");
    plan->lanes = lanes;
    plan->is_strided = is_strided;
    PUSH(context->arena, plan->nests, {arguments->loops, times, find_met(scheduler, arguments->loops)});
    return true;
}

static bool stage(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    Plan *plan = plan_around(scheduler, loop);
    if (!plan) return false;
    if (vars_contain(&scheduler->overrun, arguments->arrays.items[0]))
        return schedule_refuse(scheduler, "'fuse' has joined the rows of '%s'", arguments->arrays.items[0]->name);
    Stmt *staged = find_in_grid(plan, loop) ? NULL : loop;
    int depth = optional(arguments, 0, "by", 0), buffers = optional(arguments, 0, "buffers", 1);
    if (staged && (!depth || depth > MOST_DEPTH || buffers > 2 || loop->step != 1))
        return schedule_refuse(scheduler,
                               "an inner loop is staged if it steps by 1, 'by' up to %d iterations, in 1 or 2 buffers",
                               MOST_DEPTH);
    if (!staged && (depth || buffers > 1))
        return schedule_refuse(scheduler, "at a loop of the grid, a whole tile is staged at once, in one buffer");
    if (plan->stages.count && (plan->staged_loop != staged || plan->depth != depth || plan->buffers != buffers))
        return schedule_refuse(scheduler,
                               "the arrays of one launch are staged at one loop, with the same 'by' and 'buffers'");
    EACH (other, plan->stages)
        if (other->array == arguments->arrays.items[0])
            return schedule_refuse(scheduler, "'%s' is staged already", other->array->name);
    plan->staged_loop = staged;
    plan->depth = depth;
    plan->buffers = buffers;
    PUSH(scheduler->context->arena, plan->stages,
         {arguments->arrays.items[0], optional(arguments, 0, "pad", 0), arguments_have(arguments, "transposed"),
          scheduler->location});
    return true;
}

static bool privatize(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Var *array = arguments->arrays.items[0];
    Plan *plan = plan_around(scheduler, arguments->loops.items[0]);
    if (!plan) return false;
    if (!array->rank || array->leading || !vars_contain(&plan->met, array) ||
        plan_reduction(context, plan_body(plan), array) == OP_NONE)
        return schedule_refuse(scheduler, "'%s' is not a dense array that these iterations only reduce into",
                               array->name);
    int64_t element = type_bytes(array->type), bytes = array_constant_bytes(context, array);
    int64_t capacity = optional(arguments, 0, "size", (int)(bytes > GPU_SHARED_BYTES ? -1 : bytes / element));
    int copies = optional(arguments, 0, "copies", 1);
    if (capacity <= 0 || capacity * copies * element > GPU_SHARED_BYTES ||
        (bytes < 0 && !arguments_have(arguments, "size")))
        return schedule_refuse(scheduler, "'%s' needs a 'size' that, with its copies, fits in shared memory",
                               array->name);
    PUSH(context->arena, plan->bins, {array, (int)capacity, copies});
    return true;
}

static bool launch(Scheduler *scheduler, const Arguments *arguments) {
    Plan *plan = plan_around(scheduler, arguments->loops.items[0]);
    if (!plan) return false;
    if (optional(arguments, 0, "resident", 0) > 16)
        return schedule_refuse(scheduler, "at most 16 blocks can be resident");
    plan->most_blocks = optional(arguments, 0, "most", plan->most_blocks);
    plan->resident_blocks = optional(arguments, 0, "resident", plan->resident_blocks);
    return true;
}

static bool tile_time_late(Scheduler *scheduler, const Arguments *arguments) {
    (void)arguments;
    return schedule_refuse(scheduler, "on a GPU, 'timetile' must come before all other directives");
}

enum { REARRANGING_KINDS = 5 };

static const DirectiveKind kinds[] = {
    DIRECTIVE_SPLIT,
    DIRECTIVE_TILE,
    DIRECTIVE_ORDER,
    DIRECTIVE_FUSE,
    DIRECTIVE_UNROLL,
    DIRECTIVE_PRAGMA,
    {"serial LOOP...", serial},
    {"specialize LOOP... from NUMBER... [total NUMBER]", specialize},
    {"blocks LOOP...", blocks},
    {"threads LOOP... by NUMBER", threads},
    {"work LOOP by NUMBER [times NUMBER]", work},
    {"vectorize LOOP by NUMBER [times NUMBER]", vectorize},
    {"team LOOP... [by NUMBER] [times NUMBER] [strided]", team},
    {"stage ARRAY at LOOP [by NUMBER] [buffers NUMBER] [pad NUMBER] [transposed]", stage},
    {"privatize ARRAY at LOOP [size NUMBER] [copies NUMBER]", privatize},
    {"launch LOOP [most NUMBER] [resident NUMBER]", launch},
    {TIMETILE_USAGE, tile_time_late},
};

static const char *layout_problem(const Plan *plan) {
    bool is_collective = plan->nests.count || plan->stages.count;
    EACH (grid, plan->grid) {
        const Axis *axis = plan_axis(plan, grid->loop);
        if (grid->times > 1 && axis && axis->loops.count > 1)
            return "'times' is for a loop that has its threads to itself";
        if (grid->is_wide && (is_collective || plan_items(plan) > grid->run * grid->times))
            return "'vectorize' does not go with 'team', 'stage', or 'work' on another loop";
    }
    if (!plan->nests.count) return NULL;
    if (plan->stages.count) return "'stage' does not go with 'team'";
    if (!plan->axes.count || LAST(plan->axes).threads < plan->lanes)
        return "teams are made of the threads of the last 'threads' directive, which has too few";
    if (!plan->lanes && plan->axes.count > 1)
        return "the launcher can choose the teams only if there is one 'threads' directive";
    return NULL;
}

static void check_plan(Context *context, const Plan *plan) {
    const char *problem = layout_problem(plan);
    if (problem) {
        report_error(context, plan->location, "%s", problem);
        return;
    }
    bool is_alone = plan->lanes == plan_threads(plan) && plan_items(plan) == 1 && !plan->stages.count;
    const Stmt *divergent = is_alone ? NULL : plan_find_divergence(context, plan);
    if (divergent) {
        report_error(context, plan->location, "the iterations of one block must pass their barriers together");
        report_note(context, divergent->location,
                    "they may differ here; give the block one team, and stage nothing within");
    }
    EACH (staged, plan->stages) {
        int64_t bytes = stage_bytes(context, plan, staged);
        if (bytes < 0)
            report_error(
                context, staged->location,
                "'%s' cannot be staged: it must only be read here, at sums of indices that each have their own threads",
                staged->array->name);
        if (bytes > GPU_SHARED_BYTES)
            report_error(context, staged->location, "this part of '%s' does not fit in shared memory",
                         staged->array->name);
    }
}

static bool rearranges(const Directive *directive) {
    const char *word = directive->clauses.items[0].word;
    for (int k = 0; k < REARRANGING_KINDS; k++)
        if (strncmp(kinds[k].usage, word, strlen(word)) == 0 && kinds[k].usage[strlen(word)] == ' ') return true;
    return false;
}

/* Carries out the unrolling, after which every loop needs a label of its own again. */
static bool settle(Scheduler *scheduler) {
    static const Pass passes[] = {
        {"schedule", pass_unroll}, {"promote_again", pass_promote_arrays}, {"settle", pass_simplify}};
    if (!passes_run(scheduler->context, scheduler->kernel, scheduler->machine, passes, COUNT_OF(passes))) return false;
    scheduler->labels = (Map){0};
    schedule_label_all(scheduler, scheduler->kernel->body, "");
    return true;
}

static bool apply_own(Scheduler *scheduler, const Schedule *own) {
    Schedule first = {0}, second = {0};
    EACH (directive, own->directives) {
        if (directive < own->directives.items + timetile_directive_count(own)) continue;
        if (rearranges(directive) && second.directives.count) {
            report_error(scheduler->context, directive->location,
                         "on a GPU, '%s' must come before the directives that map loops to it",
                         directive->clauses.items[0].word);
            return false;
        }
        PUSH(scheduler->context->arena, (rearranges(directive) ? &first : &second)->directives, *directive);
    }
    return schedule_apply(scheduler, &first) && settle(scheduler) && schedule_apply(scheduler, &second);
}

bool gpu_schedule(Context *context, Kernel *kernel, const Machine *machine, PlanList *plans) {
    int errors = context->diagnostics.error_count;
    Mapping mapping = {0};
    Schedule so_far = kernel->applied;
    Scheduler *scheduler = scheduler_new(context, kernel, machine, kinds, COUNT_OF(kinds));
    kernel->applied = so_far;
    scheduler->data = &mapping;
    const Schedule *own = schedule_select(kernel, machine);
    if (!own) gpu_rearrange_by_default(scheduler);
    if (!(own ? apply_own(scheduler, own) : settle(scheduler))) return false;
    scheduler->location = kernel->location;
    gpu_map_by_default(scheduler);
    EACH (plan, mapping.plans) check_plan(context, *plan);
    *plans = mapping.plans;
    return context->diagnostics.error_count == errors;
}
