/*     let w = 4;  let unused = x[i];  if w > 2 { y[i + w - 4] = T[1]; }   =>   y[i] = 0.5;
 */
#include "passes/passes.h"

#include "analysis/facts.h"
#include "ir/linear.h"
#include "ir/walk.h"

enum { LARGEST_INLINED = 16 };

typedef struct {
    Facts *facts;
    Map values;  /* lets that are replaced by their values */
    Map simpler; /* the result for each min and max, since statements share many */
    bool inlines_indices;
} Simplifier;

static Expr *read_table(Context *context, Expr *load) {
    int64_t offset;
    if (load->type.lanes > 1 || !expr_is_integer(var_offset(context, load->var, load->args), &offset)) return load;
    bool is_within = offset >= 0 && offset < var_element_count(context, load->var)->value.i;
    return is_within ? expr_constant(context, load->type, load->var->table[offset]) : load;
}

static Expr *simplify_index(Facts *facts, Expr *expr) {
    Context *context = facts->context;
    if (expr->op == OP_MIN || expr->op == OP_MAX) {
        if (facts_at_most(facts, expr->args[0], expr->args[1])) return expr->args[expr->op == OP_MAX];
        if (facts_at_most(facts, expr->args[1], expr->args[0])) return expr->args[expr->op == OP_MIN];
    }
    Expr *tidied = linear_tidy(context, expr);
    return tidied != expr && expr_size(tidied) < expr_size(expr) ? tidied : expr;
}

static Expr *simplify_expr(Context *context, Expr *expr, void *data) {
    Simplifier *simplifier = data;
    Expr *value = expr->op == OP_VAR ? map_get(&simplifier->values, expr->var) : NULL;
    if (value) return value;
    if (expr->op == OP_LOAD && expr->var->kind == VAR_TABLE) return read_table(context, expr);
    if (expr->op == OP_MOD && scalar_is_integer(expr->type.scalar) &&
        facts_range(simplifier->facts, expr->args[0]).low >= 0 &&
        facts_range(simplifier->facts, expr->args[1]).low >= 0)
        return expr_binary(context, OP_REM, expr->args[0], expr->args[1]);
    if (!type_equal(expr->type, TYPE_INDEX) || !expr->count) return expr;
    if (expr->op != OP_MIN && expr->op != OP_MAX) return simplify_index(simplifier->facts, expr);
    Expr *simpler = map_get(&simplifier->simpler, expr);
    if (!simpler)
        map_put(context->arena, &simplifier->simpler, expr, simpler = simplify_index(simplifier->facts, expr));
    return simpler;
}

static bool is_data(Expr *expr, void *unused) {
    (void)unused;
    return expr->op == OP_LOAD || (expr->var && var_is_writable(expr->var));
}

static bool is_inlined(const Simplifier *simplifier, const Stmt *stmt) {
    if (stmt->kind != STMT_DECLARE || stmt->var->kind != VAR_LET) return false;
    Expr *value = stmt->value;
    if (expr_is_integer(value, NULL) || (value->op == OP_VAR && !var_is_writable(value->var))) return true;
    return simplifier->inlines_indices && value->type.scalar == SCALAR_I64 && expr_size(value) <= LARGEST_INLINED &&
           !expr_visit(value, is_data, NULL) && !expr_has_op(value, OP_DIV);
}

static Block simplify_block(Simplifier *simplifier, Block block);

/* Adds what is left of a loop that runs once or never. */
static bool dissolve_loop(Simplifier *simplifier, Stmt *loop, Block *out) {
    Context *context = simplifier->facts->context;
    int64_t trips;
    if (loop->mode > LOOP_UNROLLED || !expr_is_integer(stmt_trip_count(context, loop), &trips) || trips > 1)
        return false;
    if (trips < 1) return true;
    if (block_jumps(loop->body, STMT_BREAK) || block_jumps(loop->body, STMT_CONTINUE) || simplifier->inlines_indices)
        return false;
    if (expr_visit(loop->start, is_data, NULL)) return false;
    map_put(context->arena, &simplifier->values, loop->var, loop->start);
    block_add_all(context, out, simplify_block(simplifier, loop->body));
    return true;
}

static Block simplify_block(Simplifier *simplifier, Block block) {
    Context *context = simplifier->facts->context;
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        int64_t truth;
        stmt_rewrite_own_exprs(context, stmt, simplify_expr, simplifier);
        if (is_inlined(simplifier, stmt)) {
            map_put(context->arena, &simplifier->values, stmt->var, stmt->value);
        } else if (stmt->kind == STMT_IF && expr_is_integer(stmt->value, &truth)) {
            block_add_all(context, &out, simplify_block(simplifier, truth ? stmt->body : stmt->otherwise));
        } else if (stmt->kind != STMT_LOOP || !dissolve_loop(simplifier, stmt, &out)) {
            stmt->body = simplify_block(simplifier, stmt->body);
            stmt->otherwise = simplify_block(simplifier, stmt->otherwise);
            block_add(context, &out, stmt);
        }
    }
    return out;
}

static void simplify(Context *context, Kernel *kernel, bool inlines_indices) {
    Simplifier simplifier = {.facts = facts_of(context, kernel), .inlines_indices = inlines_indices};
    kernel->body = simplify_block(&simplifier, kernel->body);
    kernel->result = expr_rewrite(context, kernel->result, simplify_expr, &simplifier);
}

void pass_inline_indices(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    simplify(context, kernel, true);
}

void pass_simplify(Context *context, Kernel *kernel, const Machine *machine) {
    simplify(context, kernel, false);
    pass_remove_dead_code(context, kernel, machine);
}
