/* What the unroller shares with the vectoriser. */
#pragma once

#include "analysis/facts.h"

/* Adds to `out` what runs as many whole groups of `size` iterations as `loop` has left, and moves the start of `loop`
 * past them. `group` is the body for one group, in terms of the index of `loop`, which stands for its first
 * iteration. Gives the block where the remaining iterations belong: `out`, or if `may_nest` an `else` within it. */
Block *loop_take_groups(Facts *facts, Stmt *loop, int size, Block group, Block *out, bool may_nest);
/* The body of `loop` for `count` iterations from the index `first`.
 * `merges_updates` joins updates of one element into a plain assignment, which is right only once lanes and threads
 * have their own partial results. */
Block loop_replicate(Context *context, const Stmt *loop, Expr *first, int count, bool merges_updates);
