/* Quick bounds on integers, from the loops and lets that define them. Passes ask these questions of every subscript,
 * which is too often for isl; what cannot be shown here is simply not assumed. */
#pragma once

#include "base/map.h"
#include "ir/kernel.h"

typedef struct {
    int64_t low, high; /* both included; INT64_MIN and INT64_MAX stand for no bound */
} Range;

typedef struct {
    Context *context;
    Map definitions; /* Var to the Stmt that declares it */
    Map ranges;      /* Var to a Range that is known already */
    Map factors;     /* Var to the int64_t that facts_factor gives */
} Facts;

Facts *facts_of(Context *context, const Kernel *kernel);
/* The same, in the memory of facts about the kernel as it was before. */
Facts *facts_renew(Facts *facts, const Kernel *kernel);
/* Learns the loops and lets of statements that were made later. */
void facts_learn(Facts *facts, Block block);
void facts_set_range(Facts *facts, const Var *var, Range range);
/* The loop whose index this is, or NULL. */
Stmt *facts_loop(const Facts *facts, const Var *var);

Range range_of_type(Scalar scalar);
bool range_fits(Range range, Scalar scalar);
Range range_union(Range a, Range b);
/* Every lane of an integer expression lies in this. */
Range facts_range(Facts *facts, Expr *expr);

/* The largest power of two that is sure to divide an integer, up to 4096. */
int64_t facts_factor(Facts *facts, Expr *expr);
/* Learns from `assume n % 8 == 0`. */
void facts_assume(Facts *facts, Expr *condition);

/* Whether a <= b is certain, for i64 scalars. */
bool facts_at_most(Facts *facts, Expr *a, Expr *b);
/* Whether every lane of a LOAD is certain to lie within its array, whatever conditions stand around it. */
bool facts_in_bounds(Facts *facts, const Expr *load);
/* The least constant that is certain not to be exceeded by an i64 scalar, or INT64_MAX. */
int64_t facts_constant_bound(Facts *facts, Expr *expr);
/* The most iterations that a loop can make, or INT64_MAX. */
int64_t facts_most_trips(Facts *facts, const Stmt *loop);
/* The least or the greatest value that an i64 scalar takes while `block` runs, in terms that the block does not
 * affect; NULL if there is no such form. */
Expr *facts_extreme(Facts *facts, Expr *expr, Block block, bool greatest);
