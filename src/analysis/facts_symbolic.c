/* The symbolic half of facts.h: an index in a sum is replaced by its loop's bound, innermost first. */
#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <stdlib.h>

enum { EFFORT = 64 };

/* Whether the loop ends at `start + t - t % step`, as one over whole groups does. */
static bool ends_on_a_step(Facts *facts, const Stmt *loop) {
    Context *context = facts->context;
    const Stmt *end = loop->end->op == OP_VAR ? map_get(&facts->definitions, loop->end->var) : NULL;
    if (loop->step < 2 || !end || end->var->kind != VAR_LET) return false;
    Expr *distance = expr_sub(context, end->value, loop->start);
    Linear sum = linear_of(context, distance);
    int64_t gap;
    EACH (term, sum.terms)
        if (term->atom->op == OP_REM && expr_is_number(term->atom->args[1], loop->step) &&
            linear_difference(context, expr_add(context, distance, term->atom), term->atom->args[0], &gap) && !gap)
            return true;
    return false;
}

/* What a variable stands for, or its bound on the given side; NULL if it is neither an index nor a pure let. */
static Expr *bound_of_var(Facts *facts, const Var *var, bool greatest) {
    const Stmt *definition = map_get(&facts->definitions, var);
    if (!definition || var->kind == VAR_LOCAL) return NULL;
    if (var->kind == VAR_LET) return definition->value;
    if (greatest && ends_on_a_step(facts, definition))
        return expr_plus(facts->context, definition->end, -definition->step);
    return greatest == (definition->step > 0) ? stmt_last_index(facts->context, definition) : definition->start;
}

static bool is_mutable(Expr *expr, void *unused) {
    (void)unused;
    return expr->var && var_is_writable(expr->var);
}

/* Whether bound_of_var gives something that keeps its value. */
static bool has_steady_bound(Facts *facts, const Var *var, bool greatest) {
    const Stmt *definition = map_get(&facts->definitions, var);
    if (!definition || var->kind == VAR_LOCAL) return false;
    if (var->kind == VAR_LET) return !expr_visit(definition->value, is_mutable, NULL);
    bool is_end = greatest == (definition->step > 0), uses_start = !is_end || llabs(definition->step) > 1;
    return !(is_end && expr_visit(definition->end, is_mutable, NULL)) &&
           !(uses_start && expr_visit(definition->start, is_mutable, NULL));
}

/* Whether the definition of `var`, or of what that uses, mentions `other`. */
typedef struct {
    Facts *facts;
    const Var *other;
    int effort;
} Lineage;

static bool descends(Expr *expr, void *data) {
    Lineage *lineage = data;
    if (expr->op != OP_VAR) return false;
    if (expr->var == lineage->other) return true;
    Stmt *definition = map_get(&lineage->facts->definitions, expr->var);
    return definition && lineage->effort-- > 0 && stmt_visit_own_exprs(definition, descends, lineage);
}

/* A term to open next: no other term is defined through it, so that what cancels gets the chance to. */
static const Term *innermost_term(Facts *facts, const Linear *sum) {
    const Term *best = NULL;
    EACH (term, sum->terms) {
        Expr *atom = term->atom;
        if (atom->op == OP_MIN || atom->op == OP_MAX || atom->op == OP_MOD || atom->op == OP_REM) return term;
        if (atom->op != OP_VAR || !has_steady_bound(facts, atom->var, term->coefficient > 0)) continue;
        if (!best || expr_visit(atom, descends, &(Lineage){facts, best->atom->var, EFFORT})) best = term;
    }
    return best;
}

typedef struct {
    Facts *facts;
    int effort;
    int64_t enough; /* no better bound than this is sought */
} Search;

static int64_t upper_bound(Search *search, const Linear *sum);

/* The bound of `sum` with the atom of one term replaced. */
static int64_t bound_with(Search *search, const Linear *sum, const Term *term, Expr *atom) {
    Linear changed = LINEAR_ON_STACK;
    changed.constant = sum->constant;
    EACH (other, sum->terms)
        linear_add(search->facts->context, &changed, other == term ? atom : other->atom, other->coefficient);
    return upper_bound(search, &changed);
}

static int64_t bound_through(Search *search, const Linear *sum, const Term *term) {
    Facts *facts = search->facts;
    Expr *atom = term->atom;
    bool rises = term->coefficient > 0;
    if (atom->op == OP_VAR) return bound_with(search, sum, term, bound_of_var(facts, atom->var, rises));
    if (atom->op == OP_MOD || atom->op == OP_REM) {
        if (facts_range(facts, atom->args[1]).low < 0 || (!rises && facts_range(facts, atom).low < 0)) return INT64_MAX;
        Expr *end = rises ? expr_plus(facts->context, atom->args[1], -1) : expr_index(facts->context, 0);
        return bound_with(search, sum, term, end);
    }
    bool either_will_do = rises == (atom->op == OP_MIN);
    int64_t a = bound_with(search, sum, term, atom->args[0]);
    if (either_will_do ? a <= search->enough : a == INT64_MAX) return a;
    int64_t b = bound_with(search, sum, term, atom->args[1]);
    return (a < b) == either_will_do ? a : b;
}

static int64_t numeric_bound(Facts *facts, const Linear *sum) {
    __extension__ __int128 total = sum->constant;
    EACH (term, sum->terms) {
        Range range = facts_range(facts, term->atom);
        total += __extension__(__int128) term->coefficient * (term->coefficient > 0 ? range.high : range.low);
    }
    return total >= INT64_C(1) << 62 ? INT64_MAX : total < INT64_MIN ? INT64_MIN : (int64_t)total;
}

static int64_t upper_bound(Search *search, const Linear *sum) {
    int64_t numeric = numeric_bound(search->facts, sum);
    const Term *term = --search->effort > 0 && numeric > search->enough ? innermost_term(search->facts, sum) : NULL;
    int64_t symbolic = term ? bound_through(search, sum, term) : INT64_MAX;
    return symbolic < numeric ? symbolic : numeric;
}

int64_t facts_constant_bound(Facts *facts, Expr *expr) {
    Linear sum = LINEAR_ON_STACK;
    linear_add(facts->context, &sum, expr, 1);
    int64_t bound = upper_bound(&(Search){facts, EFFORT, INT64_MIN}, &sum);
    return bound < INT64_C(1) << 40 ? bound : INT64_MAX;
}

bool facts_at_most(Facts *facts, Expr *a, Expr *b) {
    Linear sum = LINEAR_ON_STACK;
    linear_add(facts->context, &sum, a, 1);
    linear_add(facts->context, &sum, b, -1);
    return upper_bound(&(Search){facts, EFFORT, 0}, &sum) <= 0;
}

static bool subscript_in_bounds(Facts *facts, Expr *subscript, const Dimension *dimension) {
    Context *context = facts->context;
    Expr *first, *last;
    if (subscript->type.lanes == 1 || subscript->op == OP_RAMP) {
        first = expr_slice(context, subscript, 0, 1);
        last = expr_slice(context, subscript, subscript->type.lanes - 1, 1);
    } else {
        first = expr_index(context, facts_range(facts, subscript).low);
        last = expr_index(context, facts_range(facts, subscript).high);
    }
    Expr *top = expr_plus(context, expr_add(context, dimension->lower, dimension->extent), -1);
    if (!facts_at_most(facts, dimension->lower, first) || !facts_at_most(facts, last, top)) return false;
    return first == last || (facts_at_most(facts, dimension->lower, last) && facts_at_most(facts, first, top));
}

bool facts_in_bounds(Facts *facts, const Expr *load) {
    for (int d = 0; d < load->count; d++)
        if (expr_may_fault(load->args[d]) || !subscript_in_bounds(facts, load->args[d], &load->var->dimensions[d]))
            return false;
    return true;
}

int64_t facts_most_trips(Facts *facts, const Stmt *loop) {
    Expr *ends[] = {loop->step > 0 ? loop->end : loop->start, loop->step > 0 ? loop->start : loop->end};
    int64_t distance = facts_constant_bound(facts, expr_sub(facts->context, ends[0], ends[1]));
    if (distance == INT64_MAX) return INT64_MAX;
    return distance <= 0 ? 0 : (distance - 1) / llabs(loop->step) + 1;
}

static Expr *extreme_of_atom(Facts *facts, Expr *atom, Block block, bool greatest) {
    if (!block_affects(block, atom)) return atom;
    if (atom->op == OP_VAR) {
        Expr *bound = bound_of_var(facts, atom->var, greatest);
        return bound ? facts_extreme(facts, bound, block, greatest) : NULL;
    }
    const Expr *unconverted = atom->op == OP_CONVERT ? atom->args[0] : atom;
    if (unconverted->op == OP_LOAD && unconverted->var->kind == VAR_TABLE) {
        Range range = facts_range(facts, atom);
        return range_fits(range, SCALAR_I32) ? expr_index(facts->context, greatest ? range.high : range.low) : NULL;
    }
    if (atom->op != OP_MIN && atom->op != OP_MAX) return NULL;
    Expr *a = facts_extreme(facts, atom->args[0], block, greatest);
    Expr *b = facts_extreme(facts, atom->args[1], block, greatest);
    if (!a || !b) return NULL;
    if (facts_at_most(facts, a, b)) return atom->op == OP_MIN ? a : b;
    if (facts_at_most(facts, b, a)) return atom->op == OP_MIN ? b : a;
    return expr_binary(facts->context, atom->op, a, b);
}

Expr *facts_extreme(Facts *facts, Expr *expr, Block block, bool greatest) {
    Linear sum = linear_of(facts->context, expr);
    EACH (term, sum.terms) {
        term->atom = extreme_of_atom(facts, term->atom, block, greatest == (term->coefficient > 0));
        if (!term->atom) return NULL;
    }
    return linear_tidy(facts->context, linear_expr(facts->context, sum));
}
