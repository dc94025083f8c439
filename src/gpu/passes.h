/* The steps of gpu_lower that see a whole kernel. */
#pragma once

#include "gpu/gpu.h"
#include "gpu/plan.h"
#include "gpu/timetile.h"
#include "passes/passes.h"
#include "schedule/directive.h"

/* Adds a second buffer for `array` to `before`, as a copy of it if `is_copied`. */
Var *gpu_second_buffer(Context *context, Var *array, bool is_copied, Location location, Block *before);
Stmt *gpu_swap(Context *context, Var *a, Var *b);
/* Lets a loop over time with `next` go back and forth between two buffers. */
PassFunction pass_alternate_buffers;
/* Gives each array that a forall declares a size that is known before the launch, or else runs that forall in order. */
PassFunction pass_bound_arrays;

/* Applies the kernel's schedule, and the default one to the foralls that it leaves out. Gives a plan for each forall
 * that is in no other. False after a user's error. */
bool gpu_schedule(Context *context, Kernel *kernel, const Machine *machine, PlanList *plans);
/* The default scheduler, in its two phases: directives that rearrange loops, then those that map them to the GPU. */
void gpu_rearrange_by_default(Scheduler *scheduler);
void gpu_map_by_default(Scheduler *scheduler);
/* "i, j", for a directive. */
const char *gpu_labels(Context *context, Block loops);
/* A choice of the default scheduler about this loop. The list of `choices` ends with 0. */
int gpu_knob(Scheduler *scheduler, const Stmt *loop, const char *what, int64_t preferred, const int64_t *choices);
/* Each gives a forall a plan that stages arrays in shared memory, if its shape calls for one. */
bool gpu_map_product(Scheduler *scheduler, Stmt *root, Block grid);
bool gpu_map_transposition(Scheduler *scheduler, Stmt *root, Block grid);
bool gpu_map_row_scans(Scheduler *scheduler, Stmt *root, Block grid);
/* The plans so far. */
PlanList gpu_plans(const Scheduler *scheduler);
/* Whether the loop is in the copy that `specialize` made for small sizes. */
bool gpu_is_small_version(const Scheduler *scheduler, const Stmt *loop);

/* Divides a scheduled kernel between the host and launches. */
GpuProgram *gpu_partition(Context *context, Kernel *kernel, PlanList plans, TimeTilingList tilings);
