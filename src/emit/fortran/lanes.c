/*     let v = x[i..i + 8];               do lane = 0, 7
 *     y[i..i + 8] = select(v > 0, v, w);    v(lane) = x(i + lane)
 *                                         end do ...
 *
 * Masks are integers, combined and applied bit by bit. gfortran makes branches of `.and.` and `merge`, and will not
 * vectorise a branch that holds floating-point arithmetic. */
#include "emit/fortran/lanes.h"

#include "emit/fortran/sequence.h"
#include "ir/linear.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    Var *lane;
    Map arrays; /* of each vector variable */
    VarList vectors;
    Block *before; /* takes what must run ahead of the statement at hand */
} Lanes;

static Expr *lane_of(Lanes *lanes, Expr *expr, Expr *k);

static Expr *element(const Lanes *lanes, Var *array, Expr *k) {
    return expr_load(lanes->context, array, &k, NULL);
}

static bool find_lane_bytes(Expr *expr, void *data) {
    if (expr->type.lanes == 1 || scalar_is_truth(expr->type.scalar)) return false;
    *(int *)data = scalar_bytes(expr->type.scalar);
    return true;
}

/* A mask is as wide as what it compares, which is most often what it will select. */
static Scalar stored_scalar(Type type, Expr *value) {
    int bytes = 4;
    if (!scalar_is_truth(type.scalar)) return type.scalar;
    expr_visit(value, find_lane_bytes, &bytes);
    return scalar_integer(bytes, true);
}

static Var *declare_array(Lanes *lanes, const char *name, Type type, Expr *value) {
    Expr *extent = expr_index(lanes->context, type.lanes);
    Var *array = var_new_array(lanes->context, name, stored_scalar(type, value), 1, &extent);
    PUSH(lanes->context->arena, lanes->vectors, array);
    block_add(lanes->context, lanes->before, stmt_declare(lanes->context, array, NULL));
    return array;
}

static Expr *blend(Context *context, Expr *mask, Expr *a, Expr *b) {
    return expr_new(context, OP_SELECT, a->type, 3, (Expr *[]){mask, a, b});
}

static Expr *lane_of_copy(Lanes *lanes, Expr *vector, Expr *k);

static bool moves_lanes(const Expr *expr) {
    return expr->op == OP_VECTOR || expr->op == OP_INSERT || expr->op == OP_SHUFFLE || expr->op == OP_CONCAT;
}

static Expr *mask_of(Lanes *lanes, Expr *expr, Expr *k, Scalar to) {
    Context *context = lanes->context;
    Expr **args = expr->args;
    if (moves_lanes(expr)) return expr_convert(context, to, lane_of_copy(lanes, expr, k));
    switch (expr->type.lanes > 1 ? expr->op : OP_NONE) {
    case OP_VAR: return expr_convert(context, to, element(lanes, map_get(&lanes->arrays, expr->var), k));
    case OP_NOT: return expr_unary(context, OP_INVERT, mask_of(lanes, args[0], k, to));
    case OP_AND:
    case OP_OR:
    case OP_XOR: {
        Expr *first = mask_of(lanes, args[0], k, to);
        return expr_binary(context, expr->op, first, mask_of(lanes, args[1], k, to));
    }
    default: break;
    }
    Type type = type_of(to, 1);
    return expr_ternary(context, OP_SELECT, lane_of(lanes, expr, k), expr_number(context, type, -1),
                        expr_number(context, type, 0));
}

/* A lane as `array` holds it. */
static Expr *lane_for(Lanes *lanes, const Var *array, Expr *expr, Expr *k) {
    return scalar_is_truth(expr->type.scalar) ? mask_of(lanes, expr, k, array->type.scalar) : lane_of(lanes, expr, k);
}

static Stmt *add_lane_loop(Lanes *lanes, int count, Stmt *stmt) {
    Context *context = lanes->context;
    Stmt *loop = stmt_loop(context, "lane", expr_index(context, 0), expr_index(context, count));
    loop->var = lanes->lane;
    loop->mode = LOOP_VECTOR;
    loop->body = block_of(context, stmt);
    loop->is_forall = fortran_lanes_are_apart(context, loop);
    block_add(context, lanes->before, loop);
    return loop;
}

static void set_lane(Lanes *lanes, Var *array, Expr *k, Expr *from, Expr *from_k) {
    Expr *value = lane_for(lanes, array, from, from_k);
    block_add(lanes->context, lanes->before, stmt_assign(lanes->context, element(lanes, array, k), value));
}

static Expr *named(Lanes *lanes, Expr *vector);

static void fill_shuffled(Lanes *lanes, Var *array, const Expr *shuffle) {
    Context *context = lanes->context;
    Expr *sources[] = {named(lanes, shuffle->args[0]), named(lanes, shuffle->args[1])};
    int64_t width = sources[0]->type.lanes;
    for (int k = 0; k < shuffle->type.lanes; k++) {
        int64_t pick = shuffle->args[2 + k]->value.i;
        set_lane(lanes, array, expr_index(context, k), sources[pick / width], expr_index(context, pick % width));
    }
}

/* Writes a vector into a new array, from element `first` on. */
static void fill(Lanes *lanes, Var *array, int first, Expr *vector) {
    Context *context = lanes->context;
    Expr **args = vector->args, *lane = expr_var(context, lanes->lane);
    if (vector->op == OP_CONCAT) {
        fill(lanes, array, first, args[0]);
        fill(lanes, array, first + args[0]->type.lanes, args[1]);
    } else if (vector->op == OP_VECTOR) {
        for (int k = 0; k < vector->count; k++) set_lane(lanes, array, expr_index(context, first + k), args[k], NULL);
    } else if (vector->op == OP_INSERT) {
        fill(lanes, array, first, args[0]);
        set_lane(lanes, array, expr_plus(context, lane_of(lanes, args[1], NULL), first), args[2], NULL);
    } else if (vector->op == OP_SHUFFLE && first == 0) {
        fill_shuffled(lanes, array, vector);
    } else {
        Expr *value = lane_for(lanes, array, vector, lane);
        Expr *target = element(lanes, array, expr_plus(context, lane, first));
        add_lane_loop(lanes, vector->type.lanes, stmt_assign(context, target, value));
    }
}

static void declare_vector(Lanes *lanes, Var *var, Expr *value) {
    Var *array = declare_array(lanes, var->name, var->type, value);
    map_put(lanes->context->arena, &lanes->arrays, var, array);
    if (value) fill(lanes, array, 0, value);
}

/* A new variable that holds a vector as it is now. */
static Expr *copied(Lanes *lanes, Expr *vector) {
    Var *var = var_new(lanes->context, VAR_LOCAL, "lanes", vector->type);
    declare_vector(lanes, var, vector);
    return expr_var(lanes->context, var);
}

static Expr *named(Lanes *lanes, Expr *vector) {
    return vector->op == OP_VAR ? vector : copied(lanes, vector);
}

static Expr *lane_of_copy(Lanes *lanes, Expr *vector, Expr *k) {
    return element(lanes, map_get(&lanes->arrays, copied(lanes, vector)->var), k);
}

/* Folds the upper half onto the lower, in the order that the language gives for hsum. */
static Expr *fold_halves(Lanes *lanes, Expr *vector, Op op) {
    Context *context = lanes->context;
    Var *array = map_get(&lanes->arrays, copied(lanes, vector)->var);
    Expr *lane = expr_var(context, lanes->lane);
    for (int half = vector->type.lanes / 2; half > 0; half /= 2) {
        Expr *k = half > 1 ? lane : expr_index(context, 0);
        Stmt *step =
            stmt_update(context, element(lanes, array, k), op, element(lanes, array, expr_plus(context, k, half)));
        step->is_wrapping = op == OP_ADD;
        if (half > 1)
            add_lane_loop(lanes, half, step);
        else
            block_add(context, lanes->before, step);
    }
    return element(lanes, array, expr_index(context, 0));
}

static Expr *test_mask(Lanes *lanes, Expr *mask, bool wants_all) {
    Context *context = lanes->context;
    Type type = type_of(stored_scalar(mask->type, mask), 1);
    if (mask->op == OP_VAR) type = ((Var *)map_get(&lanes->arrays, mask->var))->type;
    Expr *bits = mask_of(lanes, mask, expr_var(context, lanes->lane), type.scalar);
    Expr *total =
        block_var(context, lanes->before, wants_all ? "every" : "some", expr_number(context, type, -wants_all));
    add_lane_loop(lanes, mask->type.lanes, stmt_update(context, total, wants_all ? OP_AND : OP_OR, bits));
    return expr_binary(context, OP_NE, total, expr_number(context, type, 0));
}

static Expr *with_lanes_of_operands(Lanes *lanes, Expr *expr, Expr *k) {
    Expr *copy = expr_copy(lanes->context, expr);
    copy->type.lanes = 1;
    copy->mask = NULL;
    for (int n = 0; n < expr->count; n++) {
        copy->args[n] = lane_of(lanes, expr->args[n], k);
        if (expr->op == OP_LOAD) copy->args[n] = linear_tidy(lanes->context, copy->args[n]);
    }
    return expr_rebuild(lanes->context, copy, copy->args);
}

static Expr *lane_of_load(Lanes *lanes, Expr *load, Expr *k) {
    Expr *value = with_lanes_of_operands(lanes, load, k);
    if (!load->mask) return value;
    return expr_ternary(lanes->context, OP_CHOOSE, lane_of(lanes, load->mask, k), value,
                        expr_number(lanes->context, value->type, 0));
}

static Expr *lane_of_select(Lanes *lanes, Expr *select, Expr *k) {
    if (select->type.lanes == 1 || scalar_is_truth(select->type.scalar))
        return with_lanes_of_operands(lanes, select, k);
    Expr *mask = mask_of(lanes, select->args[0], k, scalar_integer(scalar_bytes(select->type.scalar), true));
    Expr *if_set = lane_of(lanes, select->args[1], k);
    return blend(lanes->context, mask, if_set, lane_of(lanes, select->args[2], k));
}

static bool is_held_as_mask(const Expr *expr) {
    bool is_logic = expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_XOR;
    return expr->type.lanes > 1 && scalar_is_truth(expr->type.scalar) &&
           (is_logic || expr->op == OP_VAR || moves_lanes(expr));
}

/* Lane k of a vector. A scalar is its own lane, and needs no k. */
static Expr *lane_of(Lanes *lanes, Expr *expr, Expr *k) {
    Context *context = lanes->context;
    Expr **args = expr->args;
    if (is_held_as_mask(expr)) {
        Scalar scalar = expr->op == OP_VAR ? ((Var *)map_get(&lanes->arrays, expr->var))->type.scalar
                                           : stored_scalar(expr->type, expr);
        return expr_binary(context, OP_NE, mask_of(lanes, expr, k, scalar),
                           expr_number(context, type_of(scalar, 1), 0));
    }
    if (moves_lanes(expr)) return lane_of_copy(lanes, expr, k);
    switch (expr->op) {
    case OP_VAR: return expr->type.lanes > 1 ? element(lanes, map_get(&lanes->arrays, expr->var), k) : expr;
    case OP_LOAD: return lane_of_load(lanes, expr, k);
    case OP_SELECT: return lane_of_select(lanes, expr, k);
    case OP_BROADCAST: return lane_of(lanes, args[0], NULL);
    case OP_RAMP: {
        Expr *step = expr_mul(context, expr_convert(context, expr->type.scalar, k), lane_of(lanes, args[1], NULL));
        return expr_add(context, lane_of(lanes, args[0], NULL), step);
    }
    case OP_EXTRACT: return lane_of(lanes, args[0], lane_of(lanes, args[1], NULL));
    case OP_SLICE: return lane_of(lanes, args[0], expr_add(context, k, args[1]));
    case OP_HSUM: return fold_halves(lanes, args[0], OP_ADD);
    case OP_HMIN: return fold_halves(lanes, args[0], OP_MIN);
    case OP_HMAX: return fold_halves(lanes, args[0], OP_MAX);
    case OP_ANY:
    case OP_ALL: return test_mask(lanes, args[0], expr->op == OP_ALL);
    default: return expr->count ? with_lanes_of_operands(lanes, expr, k) : expr;
    }
}

/* The assignment for one lane. */
static Stmt *lane_assignment(Lanes *lanes, const Stmt *stmt) {
    Context *context = lanes->context;
    Expr *lane = expr_var(context, lanes->lane), *target = stmt->target;
    Stmt *copy = arena_copy(context->arena, stmt, sizeof *stmt);
    copy->comment = NULL;
    if (target->op == OP_VAR) {
        Var *array = map_get(&lanes->arrays, target->var);
        copy->target = element(lanes, array, lane);
        copy->value = lane_for(lanes, array, stmt->value, lane);
        return copy;
    }
    copy->target = with_lanes_of_operands(lanes, target, lane);
    copy->value = lane_of(lanes, stmt->value, lane);
    return target->mask ? stmt_if(context, lane_of(lanes, target->mask, lane), block_of(context, copy)) : copy;
}

/* A vector statement reads all that it needs before it writes any lane. */
static void read_ahead(Lanes *lanes, Stmt *stmt) {
    Context *context = lanes->context;
    Var *written = stmt->target->var;
    Expr *target = expr_copy(context, stmt->target);
    if (expr_uses(stmt->value, written)) stmt->value = copied(lanes, stmt->value);
    if (expr_uses(target->mask, written)) target->mask = copied(lanes, target->mask);
    for (int d = 0; d < target->count; d++) {
        Expr *at = target->args[d];
        if (!expr_uses(at, written)) continue;
        target->args[d] =
            at->type.lanes > 1 ? copied(lanes, at) : block_let(context, lanes->before, "at", lane_of(lanes, at, NULL));
    }
    stmt->target = target;
}

static void assign_vector(Lanes *lanes, Stmt *stmt) {
    Expr *value = stmt->value;
    if (stmt->update == OP_NONE && value->op == OP_INSERT && stmt->target->op == OP_VAR &&
        expr_equal(value->args[0], stmt->target)) {
        Expr *k = lane_of(lanes, value->args[1], NULL);
        set_lane(lanes, map_get(&lanes->arrays, stmt->target->var), k, value->args[2], NULL);
        return;
    }
    int count_before = lanes->before->count, count = stmt->target->type.lanes;
    if (add_lane_loop(lanes, count, lane_assignment(lanes, stmt))->is_forall) return;
    lanes->before->count = count_before;
    read_ahead(lanes, stmt);
    add_lane_loop(lanes, count, lane_assignment(lanes, stmt));
}

static void lower_scalar_statement(Lanes *lanes, Stmt *stmt) {
    Block *out = lanes->before, ahead = {0};
    if (stmt->kind == STMT_WHILE) lanes->before = &ahead;
    Expr **exprs[] = {&stmt->target, &stmt->value, &stmt->start, &stmt->end};
    for (int n = 0; n < COUNT_OF(exprs); n++)
        if (*exprs[n] && stmt->kind != STMT_EFFECT) *exprs[n] = lane_of(lanes, *exprs[n], NULL);
    if (stmt->kind == STMT_WHILE) fortran_test_inside(lanes->context, stmt, ahead);
    lanes->before = out;
    block_add(lanes->context, out, stmt);
}

static Block lower_block(Lanes *lanes, Block block) {
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        stmt->body = lower_block(lanes, stmt->body);
        stmt->otherwise = lower_block(lanes, stmt->otherwise);
        lanes->before = &out;
        int first = out.count;
        const char *comment = stmt->comment;
        stmt->comment = NULL;
        if (stmt->kind == STMT_DECLARE && stmt->var->type.lanes > 1)
            declare_vector(lanes, stmt->var, stmt->value);
        else if (stmt->kind == STMT_ASSIGN && stmt->target->type.lanes > 1)
            assign_vector(lanes, stmt);
        else
            lower_scalar_statement(lanes, stmt);
        out.items[first]->comment = comment;
    }
    return out;
}

Block fortran_lane_loops(Context *context, Block block) {
    Lanes lanes = {.context = context, .lane = var_new(context, VAR_INDEX, "lane", TYPE_INDEX)};
    block = lower_block(&lanes, block);
    return fortran_fuse_lane_loops(context, block, lanes.lane, lanes.vectors);
}
