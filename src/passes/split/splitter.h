/* What the parts of pass_split_vectors share. A "piece" is one register's worth of a vector, or one lane of it where
 * the machine has no vectors. Pieces are built with expr_new, because the folding constructors know no masks. */
#pragma once

#include "ir/kernel.h"
#include "ir/machine.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    const Machine *machine;
    Map pieces; /* of each vector variable: an ExprList */
    Block *out; /* where temporaries are declared, before the statement in hand */
} Splitter;

/* prepare.c: rewrites what has no direct form in registers, and gives each vector of bool a mask type. */
void split_prepare(Context *context, Kernel *kernel, const Machine *machine);

/* masks.c: `widths` maps each bool vector variable to the bytes in a lane of its mask, as a pointer. */
void masks_choose_widths(Context *context, Block block, Map *widths);
/* The width in which a bool vector is cheapest, `preferred` if that is as good, or 0 if all are alike. */
int masks_natural_width(const Map *widths, const Expr *mask, int preferred);
bool masks_is_bool_vector(const Expr *expr);
/* Whether it compares consecutive indices with one bound, as the test of a loop's tail does. */
bool masks_is_tail_test(const Expr *compare);

/* idioms.c: each gives a cheaper form, or NULL. The second is for a term of an integer variable that `is_total`. */
Expr *idioms_stay_narrow(Context *context, const Expr *cast);
Expr *idioms_sum_in_groups(Context *context, Expr *addend, const Map *mask_widths);

/* expressions.c */
int split_natural_lanes(const Splitter *splitter, Type type);
/* The pieces of `lanes` lanes each, which must fit a register. */
ExprList split_expr(Splitter *splitter, Expr *expr, int lanes);
ExprList split_naturally(Splitter *splitter, Expr *expr);
/* A scalar, which may be computed from vectors. NULL gives NULL. */
Expr *split_scalar(Splitter *splitter, Expr *expr);
/* A name for the value, unless it is cheap to repeat. */
Expr *split_share(Splitter *splitter, const char *name, Expr *value);
/* Cuts or joins pieces so that each has `lanes` lanes. */
ExprList split_regroup(Splitter *splitter, ExprList pieces, int lanes);
/* Whether one instruction picks any lanes of two registers. If not, only shuffles within 16 bytes are cheap. */
bool split_shuffles_freely(const Splitter *splitter, Scalar scalar);
/* One piece whose lane k is lane picks[k] of the sources laid end to end, which must be cheap to repeat. */
Expr *split_pick(Splitter *splitter, ExprList sources, const int *picks);

/* memory.c */
ExprList split_load(Splitter *splitter, Expr *load, int lanes);
void split_store(Splitter *splitter, const Stmt *store);
/* Adds an assignment like `model` for each piece, so that none sees the effect of another. `are_distinct` says that
 * no two of the targets meet. */
void split_assign(Splitter *splitter, const Stmt *model, ExprList targets, ExprList values, bool are_distinct);

static inline Expr *split_node(Context *context, Op op, Type type, Expr *a, Expr *b) {
    return expr_new(context, op, type, b ? 2 : 1, (Expr *[]){a, b});
}
