/* Which iterations of a kernel's loops touch the same data. Every statement passed in stands somewhere in
 * `kernel->body`, before or after scheduling. Where an answer cannot be worked out, it is the cautious one.
 * A `next` assignment lands after its forall, so within that forall it meets no read. */
#pragma once

#include "ir/kernel.h"

/* Whether two different iterations of `loop`, within one iteration of the loops around it, may touch the same element
 * of `var`, at least one of them writing. False for a variable declared inside the loop. In a forall, true means that
 * the updates of `var` need atomics or private copies. */
bool dependence_in_loop(Context *context, const Kernel *kernel, const Stmt *loop, const Var *var);
/* The same for nested loops taken together, outermost first: the two iterations differ in any of these indices that
 * both accesses lie under. Other loops may stand between them, and those are free to differ. */
bool dependence_in_loops(Context *context, const Kernel *kernel, Stmt *const *loops, int count, const Var *var);

/* Why a transformation would change the result. */
typedef struct {
    const Var *var;         /* NULL if the cause is control flow, such as a `break` */
    Location first, second; /* of the two accesses, in the order that must be kept */
    /* "'a[i + 1]' is written on line 3 when i = 0, then 'a[i]' is read on line 4 when i = 1" */
    const char *text;
} Dependence;

/* The functions below give NULL if the transformation is legal. Updates with one operator may change places if a
 * forall separates them, or if they are on integers or truths, or under --fast-fp; the caller then sets `is_wrapping`
 * on signed ones. They look at data and at `break`: whether the bounds allow the change is the caller's business. */

/* Running the iterations of `loop` in any order or all at once, that is, making it a forall. Its own
 * `is_forall` is not taken on trust. */
const Dependence *dependence_against_forall(Context *context, const Kernel *kernel, const Stmt *loop);
/* Running `lanes` consecutive iterations at a time, statement by statement. As above, but iterations that are
 * `lanes` or more apart may depend on each other. */
const Dependence *dependence_against_lanes(Context *context, const Kernel *kernel, const Stmt *loop, int lanes);
/* Nesting the loops of `band`, which is outermost first, so that band[order[k]] is at depth k. Only what is inside
 * the last loop of the band counts as moved. With `order` NULL: any order, and so any tiling, of the band. */
const Dependence *dependence_against_order(Context *context, const Kernel *kernel, Stmt *const *band, const int *order,
                                           int count);
/* Given a legal `order`: band[order[depth]] being a forall once it stands at that depth. */
const Dependence *dependence_against_forall_at(Context *context, const Kernel *kernel, Stmt *const *band,
                                               const int *order, int count, int depth);
/* Fusing two loops of one block, with equal bounds and steps and `first` just before `second`. With `as_forall`,
 * the fused loop must be able to be a forall. */
const Dependence *dependence_against_fusion(Context *context, const Kernel *kernel, const Stmt *first,
                                            const Stmt *second, bool as_forall);
