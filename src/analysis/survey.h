/* The accesses of a kernel, each with the loops and conditions that it stands under. Small integer and boolean `let`s
 * are expanded, so subscripts, bounds and conditions speak of indices and parameters wherever they can. */
#pragma once

#include "base/map.h"
#include "ir/kernel.h"

/* A loop or a condition, and through `outer` all those around it. NULL is the kernel's own scope. */
typedef struct Scope {
    const struct Scope *outer;
    const Stmt *loop;  /* a STMT_LOOP or STMT_WHILE, or NULL for a condition */
    Expr *start, *end; /* of a STMT_LOOP */
    bool may_stop;     /* the loop may run fewer iterations than its bounds say, or has none */
    Expr *condition;   /* NULL if nothing is known of it */
    bool holds;        /* whether the condition is true here, or false */
    int depth;         /* the loops around what is inside. A loop's level is its depth less one. */
} Scope;

typedef struct {
    const Var *var; /* NULL for a lane of a vector */
    Expr *place;    /* an OP_VAR or OP_LOAD; for a lane, an OP_EXTRACT or OP_INSERT */
    Location location;
    const Scope *scope; /* includes the mask of a vector access */
    Expr *subscripts[MAX_RANK];
    int rank, lanes;
    bool is_write;
    Op update;
    int landing; /* for `next`, the level of the forall after which it lands; otherwise INT_MAX */
} Site;

/* The sites of one variable, in the order of the text, a statement's reads before its write. */
typedef struct {
    const Var *var;
    LIST(const Site *) sites;
    bool is_written;
} SiteGroup;

typedef struct {
    Context *context;
    const Kernel *kernel;
    LIST(SiteGroup *) groups;
    Map group_of, depths, lets, scopes;
} Survey;

/* The sites within `first` and `second`, either of which may be NULL. If both are, those of the whole kernel. */
Survey *survey_new(Context *context, const Kernel *kernel, const Stmt *first, const Stmt *second);
/* NULL if the variable has no sites. */
const SiteGroup *survey_group(const Survey *survey, const Var *var);
const Scope *survey_scope(const Survey *survey, const Stmt *loop);
/* How many loops are around its declaration; an index counts its own. */
int survey_depth(const Survey *survey, const Var *var);
Expr *survey_expand(const Survey *survey, Expr *expr);
/* Whether `expr` has one value throughout a run of the loop `scope`. */
bool survey_is_steady(const Survey *survey, Expr *expr, const Scope *scope);

int scope_depth(const Scope *scope);
/* The loop at that level around `scope`, or NULL. */
const Scope *scope_loop(const Scope *scope, int level);
bool scope_is_within(const Scope *scope, const Scope *outer);
/* How many loops are around both. */
int scope_common_depth(const Scope *a, const Scope *b);

/* Whether both are updates that a forall could reduce together. */
bool sites_reduce_together(const Site *a, const Site *b);
/* A test that needs no solver: whether, within one run of the loop `scope`, the subscripts plainly show that the sites
 * never touch the same element with different values of `index`. */
bool sites_pin_index(const Survey *survey, const Site *a, const Site *b, const Scope *scope, const Var *index);
/* As the source spells it. */
const char *site_text(Context *context, const Site *site);
/* "read", "written" or "updated" */
const char *site_verb(const Site *site);
