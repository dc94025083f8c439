/* Looking through, rewriting and copying the IR. */
#pragma once

#include "base/map.h"
#include "ir/stmt.h"

/* Visitors see a parent before its children. Returning true stops the walk, which then returns true. */
typedef bool ExprVisitor(Expr *expr, void *data);
typedef bool StmtVisitor(Stmt *stmt, void *data);

/* `expr` may be NULL. */
bool expr_visit(Expr *expr, ExprVisitor *visit, void *data);
bool stmt_visit(Stmt *stmt, StmtVisitor *visit, void *data);
bool block_visit(Block block, StmtVisitor *visit, void *data);
/* The expressions of this statement only: its target, value and bounds, and the dimensions that it declares. */
bool stmt_visit_own_exprs(Stmt *stmt, ExprVisitor *visit, void *data);
bool block_visit_exprs(Block block, ExprVisitor *visit, void *data);

/* A rewriter sees each expression after its operands have been rewritten, and gives it back or replaces it. */
typedef Expr *ExprRewriter(Context *context, Expr *expr, void *data);

Expr *expr_rewrite(Context *context, Expr *expr, ExprRewriter *rewrite, void *data);
void stmt_rewrite_own_exprs(Context *context, Stmt *stmt, ExprRewriter *rewrite, void *data);
void block_rewrite_exprs(Context *context, Block block, ExprRewriter *rewrite, void *data);

/* An expander sees each statement after those within it, and adds to `out` whatever takes its place. */
typedef void StmtExpander(Context *context, Stmt *stmt, Block *out, void *data);

void block_expand(Context *context, Block *block, StmtExpander *expand, void *data);

/* Puts `replacement`, which may hold `stmt` itself, where `stmt` stands within `block`. False if it is not there. */
bool block_replace(Context *context, Block *block, const Stmt *stmt, Block replacement);

Expr *expr_substitute(Context *context, Expr *expr, const Var *var, Expr *value);
void block_substitute(Context *context, Block block, const Var *var, Expr *value);
/* The same for each part that equals `part`. */
Expr *expr_replace(Context *context, Expr *expr, Expr *part, Expr *value);
void block_replace_expr(Context *context, Block block, Expr *part, Expr *value);
/* `values` maps a Var to the Expr that replaces it. For an array, that is an OP_VAR which names another array. */
Expr *expr_substitute_all(Context *context, Expr *expr, const Map *values);

/* A deep copy that declares new variables. `values`, as above or NULL, is applied and gains the new variables. */
Block block_copy(Context *context, Block block, Map *values);
Stmt *stmt_copy(Context *context, Stmt *stmt, Map *values);

/* "Uses" means names in any way; "reads" leaves out the targets of assignments, updates included. */
bool expr_uses(Expr *expr, const Var *var);
bool expr_has_op(Expr *expr, Op op);
bool expr_contains(Expr *expr, Expr *part);
bool block_contains(Block block, Expr *part);
/* The parts that are evaluated whenever `expr` is, operands first. */
ExprList expr_certain_parts(Context *context, Expr *expr);
int expr_size(Expr *expr); /* counts its nodes */
bool block_uses(Block block, const Var *var);
bool block_reads(Block block, const Var *var);
bool block_writes(Block block, const Var *var);
bool block_declares(Block block, const Var *var);
bool block_has(Block block, StmtKind kind);
bool block_has_loops(Block block); /* of either kind */
/* Whether the body of a loop has a STMT_BREAK or STMT_CONTINUE, as `kind` says, that belongs to that loop. */
bool block_jumps(Block body, StmtKind kind);
/* Whether running `block` could change the value of `expr`, or declares something that it uses. */
bool block_affects(Block block, Expr *expr);
/* Whether evaluating it where the source does not could crash: it loads, calls, or divides by a variable. */
bool expr_may_fault(Expr *expr);

/* One place where a variable is read or assigned. An update is one access, which writes. */
typedef struct {
    Stmt *stmt;
    Expr *place; /* an OP_VAR or an OP_LOAD */
    bool is_write;
} Access;

typedef LIST(Access) AccessList;

/* The accesses to `var`, or to every array if it is NULL, in the order of execution within each statement. */
AccessList block_accesses(Context *context, Block block, const Var *var);
/* The variables that it assigns and does not declare, in order. */
VarList block_outputs(Context *context, Block block);
/* The variables that it uses and does not declare, in order, with those in the dimensions of such arrays. */
VarList block_free_vars(Context *context, Block block);
