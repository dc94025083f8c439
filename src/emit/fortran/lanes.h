/* Fortran has no vector values. Each becomes a small array, and each statement on them a loop over its lanes, of mode
 * LOOP_VECTOR, which compilers turn back into registers. Such a loop `is_forall` unless its lanes may meet. */
#pragma once

#include "ir/stmt.h"

/* Takes a block that sequence.h has been over, and leaves scalar IR with one addition: the condition of an OP_SELECT
 * may be an integer of the other operands' width, with all of its bits set or none. */
Block fortran_lane_loops(Context *context, Block block);

/* Whether no lane of such a loop touches an element that another lane writes. */
bool fortran_lanes_are_apart(Context *context, const Stmt *loop);
/* Joins neighbouring loops over `lane`. Those of `vectors` that then live within one loop become scalars. */
Block fortran_fuse_lane_loops(Context *context, Block block, Var *lane, VarList vectors);
