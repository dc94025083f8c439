/* gfortran warns of a subscript that is out of bounds when it is constant, or at either end of a `do` loop, even if
 * an `if` keeps it from being used there. It does not look into variables:
 *
 *     do i = 0, n - 1                    do i = 0, n - 1
 *       if (i > 0) y(i) = x(i - 1)         if (i > 0) then; at = i - 1; y(i) = x(at); end if */
#include "emit/fortran/sequence.h"

#include "ir/walk.h"

typedef struct {
    const Stmt *loop; /* or NULL */
    Block *before;
} Hiding;

static bool is_outside(const Dimension *dimension, const Expr *subscript) {
    int64_t at, lower, extent;
    if (!expr_is_integer(subscript, &at) || !expr_is_integer(dimension->lower, &lower)) return false;
    return at < lower || (expr_is_integer(dimension->extent, &extent) && at >= lower + extent);
}

static bool leaves_bounds(Context *context, const Dimension *dimension, Expr *subscript, const Stmt *loop) {
    if (!loop) return is_outside(dimension, subscript);
    Expr *last = expr_plus(context, loop->end, loop->step > 0 ? -1 : 1);
    int64_t trips;
    if (expr_is_integer(stmt_trip_count(context, loop), &trips))
        last = expr_plus(context, loop->start, (trips - 1) * loop->step);
    return is_outside(dimension, expr_substitute(context, subscript, loop->var, loop->start)) ||
           is_outside(dimension, expr_substitute(context, subscript, loop->var, last));
}

static Expr *hide_in_load(Context *context, Expr *load, void *data) {
    const Hiding *hiding = data;
    for (int d = 0; load->op == OP_LOAD && d < load->count; d++) {
        if (!leaves_bounds(context, &load->var->dimensions[d], load->args[d], hiding->loop)) continue;
        load = expr_copy(context, load);
        load->args[d] = block_let(context, hiding->before, "at", load->args[d]);
    }
    return load;
}

static void hide_in_statement(Context *context, Stmt *stmt, Block *out, void *loop) {
    if (!loop && stmt->kind == STMT_LOOP) block_expand(context, &stmt->body, hide_in_statement, stmt);
    if (stmt->kind != STMT_EFFECT) stmt_rewrite_own_exprs(context, stmt, hide_in_load, &(Hiding){loop, out});
    block_add(context, out, stmt);
}

Block fortran_hide_subscripts(Context *context, Block block) {
    block_expand(context, &block, hide_in_statement, NULL);
    return block;
}
