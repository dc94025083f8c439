/* What the iterations of a forall may do with a variable declared outside it, and with an array that takes `next`.
 * Whether they meet on the elements of an array is for analysis/prove.h to say. */
#include "front/checker.h"

#include "ir/walk.h"

/* The first use of each kind within one forall. */
typedef struct {
    const Expr *read;
    const Stmt *update, *write, *next;
} Uses;

typedef struct Forall {
    struct Forall *outer;
    const Stmt *loop;
    int branch_depth; /* of the walk, as it entered */
    Map uses;
} Forall;

typedef struct {
    Context *context;
    Forall *forall;
    int branch_depth;
    Map homes;    /* the forall that declares a variable, if any does */
    Map refused;  /* variables that have had their message */
    Map elements; /* variables that become arrays of one element */
} Sharing;

static Uses *uses_of(Sharing *sharing, Forall *forall, const Var *var) {
    if (!map_get(&forall->uses, var))
        map_put(sharing->context->arena, &forall->uses, var, NEW(sharing->context->arena, Uses));
    return map_get(&forall->uses, var);
}

static bool is_first_refusal(Sharing *sharing, const Var *var) {
    bool is_first = !map_get(&sharing->refused, var);
    map_put(sharing->context->arena, &sharing->refused, var, var);
    return is_first;
}

static void refuse_write(Sharing *sharing, const Forall *forall, const Stmt *write) {
    Context *context = sharing->context;
    const char *name = write->target->var->name, *index = forall->loop->var->name;
    int64_t start;
    const char *two = expr_is_integer(forall->loop->start, &start) && start > INT32_MIN && start < INT32_MAX
                          ? arena_printf(context->arena, "iterations %s = %lld and %s = %lld", index, (long long)start,
                                         index, (long long)start + forall->loop->step)
                          : "any two iterations";
    report_error(context, write->location, "race on '%s': %s of this forall may both assign it", name, two);
    report_note(context, forall->loop->location,
                "declare '%s' inside the forall, reduce with '+=', 'min' or the like, or use 'for'", name);
}

static void check_uses(Sharing *sharing, const Forall *forall, const Var *var, const Uses *uses) {
    if (uses->write && (uses->read || uses->update)) {
        if (is_first_refusal(sharing, var)) refuse_write(sharing, forall, uses->write);
    } else if (uses->read && uses->update && is_first_refusal(sharing, var)) {
        Location read = uses->read->location.source ? uses->read->location : uses->update->location;
        report_error(sharing->context, read, "race on '%s': it is read while the forall reduces into it", var->name);
        report_note(sharing->context, uses->update->location,
                    "its value is known only after the forall; use 'for' to see it grow");
    }
}

static bool is_shared_variable(const Var *var) {
    return var && var->kind == VAR_LOCAL && !var->is_array;
}

static bool note_read(Expr *expr, void *data) {
    Sharing *sharing = data;
    if (!is_shared_variable(expr->var)) return false;
    for (Forall *forall = sharing->forall; forall != map_get(&sharing->homes, expr->var); forall = forall->outer) {
        Uses *uses = uses_of(sharing, forall, expr->var);
        if (!uses->read) uses->read = expr;
        check_uses(sharing, forall, expr->var, uses);
    }
    return false;
}

static Op reduction_of(const Stmt *update) {
    return update->update == OP_SUB ? OP_ADD : update->update;
}

static void note_update(Sharing *sharing, Uses *uses, const Stmt *stmt) {
    const Var *var = stmt->target->var;
    if (!uses->update) uses->update = stmt;
    if (reduction_of(uses->update) == reduction_of(stmt) || !is_first_refusal(sharing, var)) return;
    report_error(sharing->context, stmt->location,
                 "race on '%s': one forall reduces into it with two different operations", var->name);
    report_note(sharing->context, uses->update->location, "the other is here; use two variables, or 'for'");
}

/* Under a condition it may be that only one iteration assigns. As an element, that is proved or checked like any other.
 */
static void note_write(Sharing *sharing, const Forall *forall, Uses *uses, const Stmt *stmt) {
    const Var *var = stmt->target->var;
    if (!uses->write) uses->write = stmt;
    if (sharing->branch_depth > forall->branch_depth && var->type.lanes == 1)
        map_put(sharing->context->arena, &sharing->elements, var, var);
    else if (is_first_refusal(sharing, var))
        refuse_write(sharing, forall, stmt);
}

static void note_array_write(Sharing *sharing, Forall *forall, const Stmt *stmt) {
    const Var *var = stmt->target->var;
    Uses *uses = uses_of(sharing, forall, var);
    *(stmt->is_next && forall == sharing->forall ? &uses->next : &uses->write) = stmt;
    if (!uses->next || !uses->write || !is_first_refusal(sharing, var)) return;
    report_error(sharing->context, uses->write->location,
                 "'%s' is written here, in a forall that also gives it 'next' values", var->name);
    report_note(sharing->context, uses->next->location, "use 'next' for every write to it, or for none");
}

static void note_assignment(Sharing *sharing, const Stmt *stmt) {
    const Var *var = stmt->target->var;
    expr_visit(stmt->value, note_read, sharing);
    if (var->is_array) expr_visit(stmt->target, note_read, sharing);
    for (Forall *forall = sharing->forall; forall != map_get(&sharing->homes, var); forall = forall->outer) {
        if (var->is_array) {
            note_array_write(sharing, forall, stmt);
            continue;
        }
        Uses *uses = uses_of(sharing, forall, var);
        if (stmt->update)
            note_update(sharing, uses, stmt);
        else
            note_write(sharing, forall, uses, stmt);
        check_uses(sharing, forall, var, uses);
    }
}

static void walk(Sharing *sharing, Block block, bool is_in_header) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_ASSIGN)
            note_assignment(sharing, stmt);
        else
            stmt_visit_own_exprs(stmt, note_read, sharing);
        if (stmt->var) map_put(sharing->context->arena, &sharing->homes, stmt->var, sharing->forall);
        Forall forall = {sharing->forall, stmt, .branch_depth = sharing->branch_depth};
        if (stmt->is_forall && !(stmt->is_joined && is_in_header)) sharing->forall = &forall;
        sharing->branch_depth += stmt->kind == STMT_IF;
        walk(sharing, stmt->body, stmt->is_forall);
        walk(sharing, stmt->otherwise, false);
        sharing->branch_depth = forall.branch_depth;
        sharing->forall = forall.outer;
    }
}

static Expr *as_element(Context *context, Expr *expr, void *elements) {
    if (expr->op != OP_VAR || !map_get(elements, expr->var)) return expr;
    return expr_at(context, expr_load(context, expr->var, (Expr *[]){expr_index(context, 0)}, NULL), expr->location);
}

static void declare_element(Context *context, Stmt *stmt, Block *out, void *elements) {
    block_add(context, out, stmt);
    if (stmt->kind != STMT_DECLARE || !map_get(elements, stmt->var)) return;
    var_shape(context, stmt->var, 1, NULL, (Expr *[]){expr_index(context, 1)});
    Expr *element = as_element(context, expr_at(context, expr_var(context, stmt->var), stmt->location), elements);
    block_add(context, out, stmt_assign(context, element, stmt->value));
    stmt->value = NULL;
}

void sharing_check(Context *context, Kernel *kernel) {
    Sharing sharing = {.context = context};
    walk(&sharing, kernel->body, false);
    if (!sharing.elements.count) return;
    block_expand(context, &kernel->body, declare_element, &sharing.elements);
    block_rewrite_exprs(context, kernel->body, as_element, &sharing.elements);
    kernel->result = expr_rewrite(context, kernel->result, as_element, &sharing.elements);
}
