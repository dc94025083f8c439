/* What differs from lane to lane when the iterations of a loop run side by side. The rest is uniform, and stays
 * scalar code. */
#pragma once

#include "base/map.h"
#include "ir/stmt.h"

typedef struct {
    Context *context;
    Map varying;   /* variables, local arrays among them */
    Map divergent; /* loops that lanes leave at different times */
    Map depths;    /* for each variable declared in the loop, how many divergent statements are around it, plus 1 */
    bool has_grown;
} Variance;

Variance *variance_of(Context *context, const Stmt *loop);
/* `expr` may be NULL. */
bool variance_varies(const Variance *variance, Expr *expr);
bool variance_var_varies(const Variance *variance, const Var *var);
/* For an `if`, or a loop with or within the one in lanes. */
bool variance_diverges(const Variance *variance, const Stmt *stmt);
/* -1 for a variable from outside the loop. */
int variance_depth(const Variance *variance, const Var *var);
