/* Statements: structured, with no jumps but `break` and `continue`. Unlike expressions, a statement stands in one
 * place only, and passes change it there. Each variable is declared by exactly one statement. */
#pragma once

#include "ir/expr.h"

typedef struct Stmt Stmt;
typedef LIST(Stmt *) Block;

typedef enum {
    STMT_DECLARE, /* `var` = `value`; an array has no value, and starts as zeros only if `is_zeroed` */
    STMT_ASSIGN,  /* `target` = `value`, or `target` = `target` `update` `value` */
    STMT_IF,      /* on the scalar `value`: `body`, or else `otherwise` */
    STMT_WHILE,   /* on the scalar `value`: `body` */
    STMT_LOOP,    /* `var` counts from `start` by `step` and stops before reaching or passing `end`: `body` */
    STMT_BREAK,   /* of the innermost WHILE or LOOP, which is not a forall */
    STMT_CONTINUE,
    STMT_EFFECT,  /* `value` has an operation of OP_KIND_EFFECT */
    STMT_TEAM,    /* every CPU thread runs `body`; only one does if `value` is false */
    STMT_CRITICAL /* the threads of a team run `body` one at a time */
} StmtKind;

/* How a loop is to be run. The source or a schedule sets it; passes act on it. */
typedef enum {
    LOOP_PLAIN,
    LOOP_UNROLLED,    /* by `factor` with a remainder loop, or fully if that is 0 */
    LOOP_VECTOR,      /* in `factor` lanes */
    LOOP_STATIC,      /* divided evenly among the threads of the enclosing team, which wait at its end */
    LOOP_DYNAMIC,     /* the same, handed out `factor` iterations at a time */
    LOOP_GPU_BLOCKS,  /* across the blocks of a launch */
    LOOP_GPU_THREADS, /* across the threads of a block */
} LoopMode;

struct Stmt {
    StmtKind kind;
    Location location;
    const char *comment; /* printed above it, or NULL */
    Var *var;
    Expr *value;
    Block body, otherwise;
    bool is_zeroed;

    /* Assignments. A vector store writes its lanes in order. */
    Expr *target;      /* an OP_VAR or an OP_LOAD, whose mask holds for the store */
    Op update;         /* OP_NONE, or what a forall may reduce with: ADD SUB MUL AND OR XOR MIN MAX */
    bool is_next;      /* lands when the innermost forall statement ends */
    bool is_wrapping;  /* a signed update that may overflow, as the partial results of a reduction do */
    bool is_atomic;    /* a scalar update that other threads may make at once */
    bool is_streaming; /* an aligned vector store that should bypass the cache, if its array has `factor` bytes */

    /* Loops. The body changes nothing that the bounds read, and not the index. */
    Expr *start, *end;
    int64_t step;      /* not 0 */
    bool is_forall;    /* iterations share data only by reading it or by reducing into it */
    bool is_joined;    /* a later index of the same source statement as the enclosing loop: the `i` of `forall j, i` */
    const char *label; /* what schedules call it, or NULL for the name of its index */
    const char *pragmas; /* the user's lines for the target's compiler, to stand just before it; or NULL */
    LoopMode mode;
    int factor;
    bool is_outlined; /* best printed as a function, so that the C compiler gives it all the registers */
    bool is_jammed;   /* the copies of an unrolled loop share the loops inside them */
};

Stmt *stmt_new(Context *context, StmtKind kind, Location location);
Stmt *stmt_declare(Context *context, Var *var, Expr *value);
Stmt *stmt_assign(Context *context, Expr *target, Expr *value);
Stmt *stmt_update(Context *context, Expr *target, Op update, Expr *value);
/* An update that joins a partial result, and so wraps if it is signed. */
Stmt *stmt_reduce(Context *context, Expr *target, Op update, Expr *partial);
Stmt *stmt_if(Context *context, Expr *condition, Block body);
Stmt *stmt_effect(Context *context, Expr *effect);
/* What a message calls the index of a loop. That of a `repeat` has no name in the source. */
const char *stmt_index_name(const Stmt *loop);
/* A loop of step 1, in order, with a new index and an empty body. */
Stmt *stmt_loop(Context *context, const char *index_name, Expr *start, Expr *end);
/* How often a loop runs; zero or negative if it does not. */
Expr *stmt_trip_count(Context *context, const Stmt *loop);

/* The value of the index in the last iteration, or a bound on it if the step hides that. */
Expr *stmt_last_index(Context *context, const Stmt *loop);

Block block_of(Context *context, Stmt *stmt);
void block_add(Context *context, Block *block, Stmt *stmt);
void block_add_all(Context *context, Block *block, Block more);
/* Declares a new VAR_LET or VAR_LOCAL at the end of the block, and gives the expression that names it. */
Expr *block_let(Context *context, Block *block, const char *name, Expr *value);
Expr *block_var(Context *context, Block *block, const char *name, Expr *value);
