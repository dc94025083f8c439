#include "gpu/nest.h"

#include "analysis/facts.h"
#include "ir/evaluate.h"
#include "ir/linear.h"

Block nest_of(Context *context, Stmt *root) {
    Block whole = block_of(context, root), nest = block_of(context, root);
    while (LAST(nest)->body.count == 1) {
        Stmt *inner = LAST(nest)->body.items[0];
        if (inner->kind != STMT_LOOP || !inner->is_forall) break;
        if (block_affects(whole, inner->start) || block_affects(whole, inner->end)) break;
        /* Bounds are worked out before the nest starts, when the outer loops may turn out to be empty. */
        if (expr_may_fault(inner->start) || expr_may_fault(inner->end)) break;
        block_add(context, &nest, inner);
    }
    return nest;
}

bool nest_has_constant_trips(Context *context, const Stmt *loop, int64_t *trips) {
    int64_t count;
    if (!expr_is_integer(stmt_trip_count(context, loop), &count)) return false;
    if (trips) *trips = count > 0 ? count : 0;
    return true;
}

int64_t nest_constant_trips(Context *context, Block loops) {
    int64_t product = 1, trips;
    EACH (loop, loops) {
        if (!nest_has_constant_trips(context, *loop, &trips)) return -1;
        if (__builtin_mul_overflow(product, trips, &product) || product >> 40) return -1;
    }
    return product;
}

Expr *nest_index_at(Context *context, const Stmt *loop, Expr *number) {
    if (loop->step < 0) return expr_sub(context, loop->start, expr_times(context, number, -loop->step));
    return expr_add(context, loop->start, expr_times(context, number, loop->step));
}

Expr *nest_is_before_end(Context *context, const Stmt *loop, Expr *index) {
    if (index->op == OP_CONST) return expr_binary(context, loop->step > 0 ? OP_GT : OP_LT, loop->end, index);
    return expr_binary(context, loop->step > 0 ? OP_LT : OP_GT, index, loop->end);
}

typedef struct {
    const Var *var;
    Stmt *found;
} DeclarationSearch;

static bool declares(Stmt *stmt, void *data) {
    DeclarationSearch *search = data;
    if (stmt->var == search->var) search->found = stmt;
    return search->found;
}

Stmt *nest_declaration(Block block, const Var *var) {
    DeclarationSearch search = {var, NULL};
    block_visit(block, declares, &search);
    return search.found;
}

Expr *nest_bound(Context *context, Stmt *root, Expr *expr, bool is_upper) {
    Facts facts = {.context = context};
    facts_learn(&facts, block_of(context, root));
    Expr *bound = facts_extreme(&facts, expr, block_of(context, root), is_upper);
    return bound && !expr_may_fault(bound) ? bound : NULL;
}

static bool is_same(Stmt *stmt, void *wanted) {
    return stmt == wanted;
}

bool nest_contains(Block block, const Stmt *wanted) {
    return block_visit(block, is_same, (Stmt *)wanted);
}

static bool has_jumps(Block body) {
    return block_jumps(body, STMT_BREAK) || block_jumps(body, STMT_CONTINUE);
}

bool nest_escapes(Stmt *stmt) {
    return has_jumps((Block){.items = &stmt, .count = 1});
}

static bool is_among(Expr *expr, void *vars) {
    return expr->var && vars_contain(vars, expr->var);
}

bool nest_uses_any(Expr *expr, const VarList *vars) {
    return expr_visit(expr, is_among, (VarList *)vars);
}

bool nest_is_uniform(Stmt *stmt, const VarList *varying) {
    if (stmt->kind != STMT_IF && stmt->kind != STMT_LOOP) return false;
    if (has_jumps(stmt->body) || has_jumps(stmt->otherwise)) return false;
    return !stmt_visit_own_exprs(stmt, is_among, (VarList *)varying);
}

VarList nest_changing(Context *context, Block block) {
    VarList changing = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_DECLARE) vars_add(context, &changing, stmt->var);
        if (stmt->kind == STMT_ASSIGN) vars_add(context, &changing, stmt->target->var);
        VarList inner = nest_changing(context, stmt->body), other = nest_changing(context, stmt->otherwise);
        EACH (var, inner) vars_add(context, &changing, *var);
        EACH (var, other) vars_add(context, &changing, *var);
    }
    return changing;
}

Block block_from(Block block, int first) {
    return first < block.count ? (Block){.items = block.items + first, .count = block.count - first} : (Block){0};
}

Stmt *gpu_unrolled_loop(Context *context, const char *name, int64_t count) {
    Stmt *loop = stmt_loop(context, name, expr_index(context, 0), expr_index(context, count));
    loop->mode = LOOP_UNROLLED;
    return loop;
}

static bool has_term(const Expr *all, const Expr *term) {
    if (all->op == OP_AND_THEN) return has_term(all->args[0], term) || has_term(all->args[1], term);
    return expr_equal(all, term);
}

Expr *gpu_also(Context *context, Expr *all, Expr *more) {
    if (more->op == OP_AND_THEN) return gpu_also(context, gpu_also(context, all, more->args[0]), more->args[1]);
    return has_term(all, more) ? all : expr_both(context, all, more);
}

void gpu_add_guarded(Context *context, Block *out, Expr *condition, Block body) {
    if (!condition || expr_is_number(condition, 1))
        block_add_all(context, out, body);
    else if (!expr_is_number(condition, 0))
        block_add(context, out, stmt_if(context, condition, body));
}

Stmt *gpu_barrier(Context *context) {
    return stmt_effect(context, expr_new(context, OP_BARRIER, TYPE_VOID, 0, NULL));
}

Stmt *gpu_copy_wide(Context *context, Expr *to, Expr *from, int elements) {
    Expr *operands[] = {to, from, expr_index(context, elements)};
    return stmt_effect(context, expr_new(context, OP_COPY_WIDE, TYPE_VOID, 3, operands));
}

Expr *gpu_is_aligned(Context *context, Expr *place, int bytes) {
    Linear offset = linear_of(context, var_offset(context, place->var, place->args));
    int elements = bytes / type_bytes(place->type);
    bool is_proved = place->var->alignment >= bytes && offset.constant % elements == 0;
    EACH (term, offset.terms) is_proved &= term->coefficient % elements == 0;
    if (is_proved) return expr_bool(context, true);
    return expr_new(context, OP_IS_ALIGNED, TYPE_BOOL, 2, (Expr *[]){place, expr_index(context, bytes)});
}

Expr *gpu_divide(Context *context, Expr *a, int64_t b) {
    return expr_binary(context, OP_DIV, a, expr_index(context, b));
}

Expr *gpu_remainder(Context *context, Expr *a, int64_t b) {
    return b == 1 ? expr_index(context, 0) : expr_binary(context, OP_REM, a, expr_index(context, b));
}

Expr *gpu_divide_up(Context *context, Expr *a, Expr *b) {
    return expr_binary(context, OP_DIV, linear_tidy(context, expr_plus(context, expr_add(context, a, b), -1)), b);
}

ExprList gpu_split_position(Context *context, Expr *flat, ExprList extents) {
    ExprList positions = {NEW_ARRAY(context->arena, Expr *, extents.count), extents.count, extents.count};
    for (int d = extents.count - 1; d >= 0; d--) {
        Expr *extent = extents.items[d];
        if (expr_is_number(extent, 1) && d != 0) {
            positions.items[d] = expr_index(context, 0);
            continue;
        }
        positions.items[d] = d == 0 ? flat : expr_binary(context, OP_REM, flat, extent);
        flat = expr_binary(context, OP_DIV, flat, extent);
    }
    return positions;
}

const char *gpu_name(Context *context, const Var *var, const char *suffix) {
    return arena_printf(context->arena, "%s_%s", var->name, suffix);
}

int array_contiguous_dimension(const Var *array) {
    return array->is_column_major ? 0 : array->rank - 1;
}

int64_t array_constant_bytes(Context *context, const Var *var) {
    int64_t count;
    if (!expr_is_integer(var_element_count(context, var), &count) || count >> 40) return -1;
    return count * type_bytes(var->type);
}

static ExprList joined(Context *context, const Var *var, ExprList own, ExprList added, bool is_fastest) {
    bool goes_last = is_fastest != var->is_column_major;
    ExprList all = {0}, parts[] = {goes_last ? own : added, goes_last ? added : own};
    for (int part = 0; part < 2; part++)
        EACH (item, parts[part]) PUSH(context->arena, all, *item);
    return all;
}

Var *array_of_copies(Context *context, const Var *var, ExprList extents, bool is_fastest) {
    ExprList own_lowers = {0}, own_extents = {0}, zeros = {0};
    for (int d = 0; d < var->rank; d++) {
        PUSH(context->arena, own_lowers, var->dimensions[d].lower);
        PUSH(context->arena, own_extents, var->dimensions[d].extent);
    }
    for (int d = 0; d < extents.count; d++) PUSH(context->arena, zeros, expr_index(context, 0));
    Var *copies = var_new(context, VAR_LOCAL, var->name, var->type);
    copies->location = var->location;
    copies->is_column_major = var->is_column_major;
    var_shape(context, copies, var->rank + extents.count, joined(context, var, own_lowers, zeros, is_fastest).items,
              joined(context, var, own_extents, extents, is_fastest).items);
    return copies;
}

typedef struct {
    const Var *var;
    Var *copies;
    ExprList position;
    bool is_fastest;
} Redirection;

static Expr *redirect(Context *context, Expr *expr, void *data) {
    const Redirection *to = data;
    if (expr->var != to->var) return expr;
    ExprList own = {expr->args, expr->count, expr->count};
    return expr_load(context, to->copies, joined(context, to->var, own, to->position, to->is_fastest).items, NULL);
}

void array_redirect(Context *context, Block block, const Var *var, Var *copies, ExprList position, bool is_fastest) {
    block_rewrite_exprs(context, block, redirect, &(Redirection){var, copies, position, is_fastest});
}

Expr *gpu_is_not_identity(Context *context, Op op, Expr *total) {
    if (scalar_is_float(total->type.scalar) && (op == OP_MIN || op == OP_MAX))
        return expr_unary(context, OP_NOT, expr_unary(context, OP_ISNAN, total));
    return expr_binary(context, OP_NE, total,
                       expr_constant(context, total->type, value_identity(op, total->type.scalar)));
}

void gpu_test_inside(Context *context, Stmt *loop) {
    Block leave = block_of(context, stmt_new(context, STMT_BREAK, loop->location));
    Block body = block_of(context, stmt_if(context, expr_unary(context, OP_NOT, loop->value), leave));
    block_add_all(context, &body, loop->body);
    loop->body = body;
    loop->value = expr_bool(context, true);
}

bool nest_lists(Block loops, const Stmt *loop) {
    EACH (item, loops)
        if (*item == loop) return true;
    return false;
}

Stmt *nest_reorder(Context *context, Block nest, Block outermost) {
    Block order = {0}, body = LAST(nest)->body;
    block_add_all(context, &order, outermost);
    EACH (loop, nest)
        if (!nest_lists(outermost, *loop)) block_add(context, &order, *loop);
    for (int k = 0; k < order.count; k++)
        order.items[k]->body = k + 1 < order.count ? block_of(context, order.items[k + 1]) : body;
    return order.items[0];
}

Expr *gpu_add_loop(Context *context, Block **inside, const char *name, int start, int end) {
    if (end - start == 1) return expr_index(context, start);
    Stmt *loop = gpu_unrolled_loop(context, name, end);
    loop->start = expr_index(context, start);
    block_add(context, *inside, loop);
    *inside = &loop->body;
    return expr_var(context, loop->var);
}

Block *gpu_add_if(Context *context, Block *block, Expr *condition) {
    if (!condition || expr_is_number(condition, 1)) return block;
    block_add(context, block, stmt_if(context, condition, (Block){0}));
    return &LAST(*block)->body;
}

Expr *gpu_is_between(Context *context, Expr *value, Expr *low, Expr *end) {
    return expr_both(context, expr_binary(context, OP_GE, value, low), expr_binary(context, OP_LT, value, end));
}

Expr *gpu_dimension_end(Context *context, const Dimension *dimension) {
    return linear_tidy(context, expr_add(context, dimension->lower, dimension->extent));
}

bool gpu_divides_by_variable(const Expr *expr) {
    bool divides = expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD;
    return divides && !scalar_is_float(expr->type.scalar) && expr->args[1]->op != OP_CONST;
}
