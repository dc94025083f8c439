/* The passes that take a checked kernel to what the printers spell. Each has a file of its own, whose first comment
 * shows what it does. */
#pragma once

#include "ir/kernel.h"
#include "ir/machine.h"

typedef void PassFunction(Context *context, Kernel *kernel, const Machine *machine);

typedef struct {
    const char *name;
    PassFunction *run;
} Pass;

/* Runs passes in order, verifying the result and honouring --dump-after. Stops, with false, at a user's error. */
bool passes_run(Context *context, Kernel *kernel, const Machine *machine, const Pass *passes, int count);

/* Schedules and lowers a kernel for C or Fortran. Afterwards no statement is `is_next` or `is_zeroed`, loops are
 * LOOP_PLAIN, LOOP_STATIC or LOOP_DYNAMIC, and vectors may have any width. Arrays still have all their dimensions. */
bool passes_lower_for_cpu(Context *context, Kernel *kernel, const Machine *machine);

/* Puts the values of simple i64 lets into the subscripts that use them, where schedules can see them. */
PassFunction pass_inline_indices;
/* Marks signed reductions as wrapping. Under --strict-fp, makes each forall with a float reduction a `for`, so it runs
 * after pass_lower_next. */
PassFunction pass_order_reductions;
/* Replaces `is_zeroed` by a forall that writes zeros, unless every element is written before it is read. */
PassFunction pass_expand_zeroing;
/* Gives each forall with `next` a second buffer. */
PassFunction pass_lower_next;
/* Expands LOOP_UNROLLED loops. */
PassFunction pass_unroll;
/* The same, but leaves the loops that are to be jammed around vector loops. */
PassFunction pass_unroll_inner;
/* Turns local arrays whose subscripts are all constants into variables. */
PassFunction pass_promote_arrays;
/* Folds constants, tidies subscripts, and removes dead code. */
PassFunction pass_simplify;
PassFunction pass_remove_dead_code;
/* Keeps the elements that loops come back to in variables. */
PassFunction pass_hold_accumulators;
/* Puts a STMT_TEAM, with private partial results, around each threaded loop. */
PassFunction pass_form_teams;
/* These three prepare the bodies of LOOP_VECTOR loops, and the fourth expands them. */
PassFunction pass_share_between_branches;
PassFunction pass_move_exits;
PassFunction pass_narrow_integers;
PassFunction pass_vectorize;
/* Moves the last step of reductions in lanes out of the loops around them. */
PassFunction pass_defer_horizontal;
/* Avoids vectors of i64 where ramps are compared or converted. */
PassFunction pass_narrow_ramps;
/* Turns groups of strided accesses into contiguous ones and shuffles. */
PassFunction pass_transpose;
/* Moves the integer divisions that a loop does not change out of it. */
PassFunction pass_hoist_divisions;
/* Gives names to the ends of tiles and to vectors that are loaded twice. */
PassFunction pass_name_values;
PassFunction pass_remark_on_accesses;
/* Gives local arrays their Space on a CPU, and releases work buffers. */
PassFunction pass_place_arrays;
/* Sets `alignment` on the vector accesses for which it can be proved. */
PassFunction pass_prove_alignment;
/* Orders the statements of loops that are short of registers, after pass_split_vectors. */
PassFunction pass_relieve_registers;
