/* Sites as isl sets. Every unknown, be it a parameter, an index or a value that is not affine, is a symbol: an isl
 * parameter. So all sets lie in one space and combine freely. Once isl has done too much work it gives NULL for
 * everything, which is neither certainly empty nor certainly inhabited. Functions take the sets passed to them, as
 * isl's do, unless they say otherwise. */
#pragma once

#include "analysis/survey.h"

#include <isl/aff.h>
#include <isl/set.h>

typedef enum {
    SYMBOL_PARAMETER, /* by value, or a product of such */
    SYMBOL_INDEX,
    SYMBOL_LANE,
    SYMBOL_DATA
} SymbolKind;

typedef struct {
    SymbolKind kind;
    Expr *expr;   /* NULL for a lane, and for a value that may change between two uses */
    bool is_twin; /* it belongs to the second of two iterations */
    int depth;    /* of the loop whose iterations it changes with, or 0 */
    isl_id *id;
} Symbol;

typedef struct {
    Context *context;
    const Survey *survey;
    isl_ctx *isl; /* made when first needed, as are the facts */
    isl_set *facts;
    LIST(Symbol *) symbols;
    int pair_count;
} Solver;

/* One execution of a site. */
typedef struct {
    Solver *solver;
    const Site *site;
    bool is_twin;     /* has symbols of its own for all that lies within `shared_depth` loops */
    int shared_depth; /* the loops whose iteration it shares with the execution that it is compared with */
    const Scope *run; /* a loop within one run of which both lie, so that what it does not assign is known; or NULL */
    Symbol *lane;
    /* What has been translated so far includes executions that may not happen, because it depends on data. */
    bool uses_shared_data, uses_own_data;
} Instance;

Solver solver_new(const Survey *survey);
void solver_free(Solver *solver);
/* Renews the allowance of work, and forgets the symbols for indices and data. */
void solver_restart(Solver *solver);
/* Counts one pair of sites against the allowance; false once there is none left. */
bool solver_spend(Solver *solver);
isl_set *solver_everything(Solver *solver);
/* What holds of the parameters in any call that passes the entry checks. */
isl_set *solver_facts(Solver *solver);
isl_pw_aff *solver_number(Solver *solver, int64_t number);
/* These two leave the set to the caller. */
bool set_is_certainly_empty(isl_set *set);
bool set_is_certainly_inhabited(isl_set *set);

typedef bool SymbolTest(const Symbol *symbol, const void *data);
/* Where the other symbols have some value that is in the set. */
isl_set *solver_keep(isl_set *set, SymbolTest *is_kept, const void *data);
SymbolTest symbol_is_parameter;

/* An integer expression; of a vector, the instance's lane. Adds to `*where` what is known of the symbols made. */
isl_pw_aff *instance_value(Instance *instance, Expr *expr, isl_set **where);
isl_pw_aff *instance_index(Instance *instance, const Scope *loop);
/* Where the site runs, given that `known`, a scope around it or NULL, has been entered. */
isl_set *instance_domain(Instance *instance, const Scope *known);
/* Where the two touch one element. */
isl_set *instances_meet(Instance *a, Instance *b);
/* How far the index of `b` in its loop at that level is past that of `a`, in the direction of the step. */
isl_pw_aff *instances_distance(Instance *a, Instance *b, int level);
