/* The way from a checked kernel to the loops that the C and Fortran printers spell. */
#include "passes/passes.h"

#include "schedule/cpu.h"
#include "stencil/timetile.h"

#include <string.h>

static const DirectiveKind directives[] = {
    DIRECTIVE_SPLIT,  DIRECTIVE_TILE,     DIRECTIVE_ORDER,     DIRECTIVE_FUSE,     DIRECTIVE_DISTRIBUTE,
    DIRECTIVE_PEEL,   DIRECTIVE_UNROLL,   DIRECTIVE_VECTORIZE, DIRECTIVE_PARALLEL, DIRECTIVE_STAGE,
    DIRECTIVE_SPREAD, DIRECTIVE_PREFETCH, DIRECTIVE_STREAM,    DIRECTIVE_TIMETILE, DIRECTIVE_PRAGMA,
    DIRECTIVE_SQUARE, DIRECTIVE_SIFT,     DIRECTIVE_ROLL,
};

/* The directives of a user's block that are, or are not, `timetile`. */
static Schedule part_of(Context *context, const Schedule *schedule, bool is_timetile) {
    Schedule part = {0};
    EACH (directive, schedule->directives)
        if ((strcmp(directive->clauses.items[0].word, "timetile") == 0) == is_timetile)
            PUSH(context->arena, part.directives, *directive);
    return part;
}

static bool apply_part(Scheduler *scheduler, const Schedule *schedule, bool is_timetile) {
    Schedule part = part_of(scheduler->context, schedule, is_timetile);
    return schedule_apply(scheduler, &part);
}

/* Time tiling needs to see `next`, and every other directive needs it gone. */
static void pass_schedule(Context *context, Kernel *kernel, const Machine *machine) {
    Scheduler *scheduler = scheduler_new(context, kernel, machine, directives, COUNT_OF(directives));
    const Schedule *schedule = schedule_select(kernel, machine);
    if (!schedule)
        timetile_by_default(scheduler);
    else if (!apply_part(scheduler, schedule, true))
        return;
    pass_lower_next(context, kernel, machine);
    pass_order_reductions(context, kernel, machine);
    pass_expand_zeroing(context, kernel, machine);
    schedule_label_new(scheduler);
    if (schedule)
        apply_part(scheduler, schedule, false);
    else
        schedule_for_cpu_by_default(scheduler);
}

static const Pass passes[] = {
    {"indices", pass_inline_indices},
    {"schedule", pass_schedule},
    {"unroll-inner", pass_unroll_inner},
    {"promote-inner", pass_promote_arrays},
    {"simplify-inner", pass_simplify},
    {"accumulate", pass_hold_accumulators},
    {"threads", pass_form_teams},
    {"branches", pass_share_between_branches},
    {"exits", pass_move_exits},
    {"narrow", pass_narrow_integers},
    {"vectorize", pass_vectorize},
    {"horizontal", pass_defer_horizontal},
    {"unroll", pass_unroll},
    {"promote", pass_promote_arrays},
    {"ramps", pass_narrow_ramps},
    {"transpose", pass_transpose},
    {"simplify", pass_simplify},
    {"divisions", pass_hoist_divisions},
    {"names", pass_name_values},
    {"remarks", pass_remark_on_accesses},
    {"storage", pass_place_arrays},
    {"alignment", pass_prove_alignment},
};

bool passes_lower_for_cpu(Context *context, Kernel *kernel, const Machine *machine) {
    return passes_run(context, kernel, machine, passes, COUNT_OF(passes));
}
