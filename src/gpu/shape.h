/* What the default scheduler sees in a loop nest: which loops walk along memory, and how much work an iteration is. */
#pragma once

#include "gpu/plan.h"

/* The accesses within `block` to arrays that `root` does not declare. */
AccessList shape_accesses(Context *context, Stmt *root, Block block);
bool shape_uses(const Access *access, const Stmt *loop);
bool shape_uses_any(const Access *access, Block loops);
/* Whether neighbouring iterations of the loop touch neighbouring elements, wrapping around or not. */
bool shape_walks(Context *context, const Access *access, const Stmt *loop);
/* The most iterations that a loop within `root` can have, or INT64_MAX. */
int64_t shape_most_trips(Context *context, Stmt *root, Block loops);
/* Whether it always has fewer iterations than this. */
bool shape_is_shorter(Context *context, const Stmt *loop, int64_t trips);
/* The loops of the root's nest that pick which elements are written, the one that walks along memory last. The others
 * only add to the same elements. */
Block shape_grid(Context *context, Stmt *root);
/* The foralls within the block that are in no other. */
Block shape_inner_foralls(Context *context, Block block);
/* The operations of one iteration, with inner loops counted once. */
int shape_operations(Block block);
/* Whether a thread gains nothing by taking several iterations, because they diverge or need much memory. */
bool shape_resists_items(Context *context, const Plan *plan);
