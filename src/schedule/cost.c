#include "schedule/cost.h"

#include "analysis/variance.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <math.h>
#include <stdlib.h>

enum { LONG_TRIPS = 512, DATA_TRIPS = 24, SHORT_TRIPS = 64 };

static const double simple_cycles = 0.4;

typedef struct {
    Variance *variance;
    Widths widths;
} WidthSearch;

static bool note_width(Expr *expr, void *data) {
    WidthSearch *search = data;
    int bytes = scalar_bytes(expr->type.scalar);
    if ((expr->op != OP_LOAD && !scalar_is_float(expr->type.scalar)) || !variance_varies(search->variance, expr))
        return false;
    if (bytes < search->widths.narrowest) search->widths.narrowest = bytes;
    if (bytes > search->widths.widest_stored) search->widths.widest_stored = bytes;
    return false;
}

Widths cost_widths(Context *context, Stmt *loop) {
    WidthSearch search = {variance_of(context, loop), {8, 0}};
    block_visit_exprs(loop->body, note_width, &search);
    if (!search.widths.widest_stored) search.widths.widest_stored = 8;
    return search.widths;
}

static bool is_from_data(Expr *expr, void *facts) {
    const Stmt *definition = expr->op == OP_VAR ? map_get(&((Facts *)facts)->definitions, expr->var) : NULL;
    return expr->op == OP_LOAD || (definition && definition->value && expr_has_op(definition->value, OP_LOAD));
}

double cost_trips(Facts *facts, const Stmt *loop) {
    if (loop->kind == STMT_WHILE) return DATA_TRIPS;
    int64_t most = facts_most_trips(facts, loop);
    if (most <= LONG_TRIPS || expr_is_integer(stmt_trip_count(facts->context, loop), NULL)) return (double)most;
    if (expr_visit(loop->start, is_from_data, facts) || expr_visit(loop->end, is_from_data, facts)) return DATA_TRIPS;
    return fmax(2, LONG_TRIPS / (double)llabs(loop->step));
}

/* A let or a var of the loop's body may depend on the index in any way. */
static bool is_computed_within(Expr *expr, void *loop) {
    return expr->op == OP_VAR && expr->var->kind >= VAR_LET && block_declares(((Stmt *)loop)->body, expr->var);
}

Expr *cost_stride(Context *context, const Expr *load, Stmt *loop) {
    if (load->type.lanes > 1) return NULL;
    for (int d = 0; d < load->count; d++)
        if (expr_visit(load->args[d], is_computed_within, loop)) return NULL;
    Expr *slope = linear_slope(context, var_offset(context, load->var, load->args), loop->var);
    return slope ? expr_times(context, slope, loop->step) : NULL;
}

bool cost_has_stride(Context *context, const Expr *load, Stmt *loop, int64_t stride) {
    Expr *actual = cost_stride(context, load, loop);
    return actual && expr_is_number(actual, stride);
}

static double operation_cycles(const Expr *expr) {
    if (op_info(expr->op)->kind == OP_KIND_MATH) return expr->op == OP_RSQRT ? 4 : 16;
    bool divides = expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD;
    if (divides && expr_is_integer(expr->args[1], NULL)) return 2;
    if (divides || expr->op == OP_SQRT) return scalar_is_float(expr->type.scalar) ? 4 : 8;
    return expr->count ? simple_cycles : 0;
}

/* Affine subscripts cost nothing once the C compiler has reduced them. */
static bool is_address_arithmetic(const Expr *expr) {
    return expr->type.scalar == SCALAR_I64 && (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL);
}

static bool add_scalar_cycles(Expr *expr, void *cycles) {
    if (!is_address_arithmetic(expr)) *(double *)cycles += operation_cycles(expr);
    return false;
}

double cost_of_statements(Block block) {
    double cycles = 0;
    EACH (item, block) {
        Stmt *stmt = *item;
        stmt_visit_own_exprs(stmt, add_scalar_cycles, &cycles);
        if (stmt->kind == STMT_ASSIGN && stmt->update != OP_NONE)
            cycles += scalar_is_float(stmt->value->type.scalar) ? 2 : 1;
        if (stmt->kind == STMT_IF) cycles += 2 + cost_of_statements(stmt->body) + cost_of_statements(stmt->otherwise);
    }
    return cycles;
}

typedef struct {
    Facts *facts;
    const Machine *machine;
    const Variance *variance;
    Stmt *loop;
    Block around, inside; /* the loops that are open, outside and inside the one in lanes */
    int lanes;
} LaneModel;

static double registers(const LaneModel *model, Scalar scalar) {
    return fmax(1, (double)model->lanes * scalar_bytes(scalar) / model->machine->vector_bytes);
}

/* Whether it divides an index by a small power of two, which a vector loop does by repeating lanes. */
static bool repeats_lanes(const Expr *expr) {
    int64_t period;
    return (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) && expr->args[0]->op == OP_VAR &&
           expr->args[0]->var->kind == VAR_INDEX && expr_is_integer(expr->args[1], &period) &&
           (period == 2 || period == 4);
}

/* Looks through that, and through a wrap-around or a clamp, which peeling or staging removes. */
static Expr *unwrap(Context *context, Expr *expr, void *variance) {
    (void)context;
    if (expr->op == OP_DIV && repeats_lanes(expr)) return expr->args[0];
    bool wraps = expr->op == OP_MOD || expr->op == OP_REM || expr->op == OP_MIN || expr->op == OP_MAX;
    if (!wraps || expr->type.scalar != SCALAR_I64) return expr;
    if (expr_is_integer(expr->args[1], NULL) && expr->op != OP_MIN && expr->op != OP_MAX &&
        expr->args[1]->value.i < SHORT_TRIPS)
        return expr;
    bool is_swapped = (expr->op == OP_MIN || expr->op == OP_MAX) && !variance_varies(variance, expr->args[0]) &&
                      expr_size(expr->args[1]) > expr_size(expr->args[0]);
    return expr->args[is_swapped];
}

static bool is_inner_data(Expr *expr, void *data) {
    const LaneModel *model = data;
    return expr->var && expr->var != model->loop->var && variance_var_varies(model->variance, expr->var);
}

/* An access that strides can be transposed on its way, if another loop runs along it: a load through a buffer that
 * other loops may share, and either kind in registers if that loop is inside. */
static double strided_cycles(const LaneModel *model, Expr *load, bool is_write) {
    Context *context = model->facts->context;
    double reuse = 1;
    int inside = 0, around = 0;
    bool has_own_dimension = false;
    for (int d = 0; d < load->count; d++) has_own_dimension |= load->args[d]->var == model->loop->var;
    EACH (loop, model->inside) inside += cost_has_stride(context, load, *loop, 1) && !(is_write && (*loop)->is_forall);
    EACH (loop, model->around) {
        around += cost_has_stride(context, load, *loop, 1);
        if (!expr_uses(load, (*loop)->var)) reuse *= cost_trips(model->facts, *loop);
    }
    if (is_write) return (inside ? 0.8 : 4) * model->lanes;
    if (inside && inside + around > 1) reuse *= 8;
    if (!inside && !around) return 1.2 * model->lanes;
    return 0.6 * registers(model, load->type.scalar) + 0.5 * model->lanes / (has_own_dimension ? reuse : 1);
}

/* Whether a long loop makes the same short run of loads again and again, so that they will be staged. */
static bool is_reread(const LaneModel *model, Expr *load) {
    const Block *inside = &model->inside;
    return inside->count >= 2 && facts_most_trips(model->facts, LAST(*inside)) != INT64_MAX &&
           cost_trips(model->facts, inside->items[inside->count - 2]) > SHORT_TRIPS &&
           !expr_uses(load, inside->items[inside->count - 2]->var);
}

static double access_cycles(const LaneModel *model, Expr *load, bool is_write) {
    Context *context = model->facts->context;
    double whole = (is_write ? 1 : 0.5) * registers(model, load->type.scalar);
    load = expr_rewrite(context, load, unwrap, (Variance *)model->variance);
    bool is_gather = false;
    for (int d = 0; d < load->count; d++) is_gather |= expr_visit(load->args[d], is_inner_data, (LaneModel *)model);
    Expr *stride = is_gather ? NULL : cost_stride(context, load, model->loop);
    int64_t elements;
    if (!stride) return (is_write || scalar_bytes(load->type.scalar) < 4 ? 2.2 : 0.8) * model->lanes;
    if (!is_write && is_reread(model, load)) return whole;
    if (!expr_is_integer(stride, &elements) || llabs(elements) > 4 * SHORT_TRIPS)
        return strided_cycles(model, load, is_write);
    if (llabs(elements) <= 1) return elements < 0 ? whole + 1 : whole;
    /* In a rolled loop, the neighbours that share the loads and shuffles of a record are not at hand. */
    bool is_alone = model->inside.count && cost_trips(model->facts, LAST(model->inside)) > 16 &&
                    expr_uses(load, LAST(model->inside)->var);
    return llabs(elements) <= 4 && !is_alone ? 1 + whole * (double)llabs(elements)
                                             : (is_write ? 0.8 : 0.5) * model->lanes;
}

/* The share of the inner iterations in which a load is made, since the C compiler hoists it from the others. */
static double share_made(const LaneModel *model, Expr *load) {
    double share = 1;
    for (int i = model->inside.count - 1; i >= 0; i--) {
        if (block_affects((Block){&model->inside.items[i], 1, 0}, load)) break;
        share /= fmax(1, cost_trips(model->facts, model->inside.items[i]));
    }
    return share;
}

static double expr_cycles(const LaneModel *model, Expr *expr, bool is_subscript) {
    double cycles = 0;
    if (!expr) return 0;
    if (!variance_varies(model->variance, expr)) {
        expr = expr_rewrite(model->facts->context, expr, unwrap, (Variance *)model->variance);
        expr_visit(expr, add_scalar_cycles, &cycles);
        return cycles * share_made(model, expr);
    }
    for (int i = 0; i < expr->count; i++)
        cycles += expr_cycles(model, expr->args[i], expr->op == OP_LOAD || is_subscript);
    if (expr->op == OP_LOAD) return cycles + access_cycles(model, expr, false) * share_made(model, expr);
    if (is_subscript && (is_address_arithmetic(expr) || unwrap(NULL, expr, (Variance *)model->variance) != expr))
        return cycles;
    bool divides =
        (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_MOD) && scalar_is_integer(expr->type.scalar);
    if (repeats_lanes(expr)) return cycles;
    if (divides && (scalar_bytes(expr->type.scalar) == 8 || !expr_is_integer(expr->args[1], NULL)))
        return cycles + (operation_cycles(expr) + 1) * model->lanes;
    /* Narrow data is mostly computed on in narrow lanes. */
    Scalar scalar = expr->type.scalar == SCALAR_BOOL && expr->count ? expr->args[0]->type.scalar : expr->type.scalar;
    return cycles + 1.2 * operation_cycles(expr) * registers(model, scalar);
}

static double assignment_cycles(const LaneModel *model, const Stmt *stmt) {
    Expr *target = stmt->target;
    if (target->op == OP_VAR || !variance_varies(model->variance, target))
        return stmt->update == OP_NONE ? 0 : 0.5 * registers(model, target->type.scalar);
    double cycles = access_cycles(model, target, true);
    if (stmt->update != OP_NONE) cycles += access_cycles(model, target, false);
    for (int d = 0; d < target->count; d++) cycles += expr_cycles(model, target->args[d], true);
    bool is_held = true;
    for (int d = 0; d < target->count; d++)
        is_held &= model->inside.count && !block_affects((Block){&LAST(model->inside), 1, 0}, target->args[d]);
    return is_held ? 0.5 + cycles / fmax(1, cost_trips(model->facts, LAST(model->inside))) : cycles;
}

static bool is_unsuited_load(Expr *expr, void *data) {
    const LaneModel *model = data;
    return expr->op == OP_LOAD &&
           (scalar_bytes(expr->type.scalar) > 2 || !cost_has_stride(model->facts->context, expr, model->loop, 1));
}

/* Runs of narrow integers that all go into one total are added to their neighbours as they are widened. */
static bool sums_in_groups(const LaneModel *model, const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN && stmt->update == OP_ADD && scalar_is_integer(stmt->value->type.scalar) &&
           !variance_varies(model->variance, stmt->target) && expr_has_op(stmt->value, OP_LOAD) &&
           !expr_visit(stmt->value, is_unsuited_load, (LaneModel *)model);
}

static double block_cycles(LaneModel *model, Block block) {
    double cycles = 0;
    EACH (item, block) {
        Stmt *stmt = *item;
        bool loops = stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE;
        if (stmt->kind == STMT_LOOP) block_add(model->facts->context, &model->inside, stmt);
        double own = expr_cycles(model, stmt->value, false) + block_cycles(model, stmt->body) +
                     block_cycles(model, stmt->otherwise);
        if (stmt->kind == STMT_LOOP) model->inside.count--;
        if (stmt->kind == STMT_ASSIGN) own += assignment_cycles(model, stmt);
        if (sums_in_groups(model, stmt)) own /= 3;
        if (loops && variance_diverges(model->variance, stmt)) own = 1.3 * own + 3;
        cycles += loops ? own * cost_trips(model->facts, stmt) : own;
    }
    return cycles;
}

/* Lanes that come back to one element are joined when the loop ends. */
static bool reduces(Context *context, const Variance *variance, Stmt *loop) {
    VarList outputs = block_outputs(context, loop->body);
    EACH (output, outputs) {
        AccessList accesses = block_accesses(context, loop->body, *output);
        if (!variance_varies(variance, LAST(accesses).place)) return true;
    }
    return false;
}

double cost_in_lanes(Facts *facts, const Machine *machine, Stmt *loop, Block around, int lanes, double runs) {
    LaneModel model = {facts, machine, variance_of(facts->context, loop), loop, around, {0}, lanes};
    double vectors = ceil(cost_trips(facts, loop) / lanes);
    bool is_reduction = reduces(facts->context, model.variance, loop);
    /* Such a loop is not tiled, so the loops around it share no buffer. */
    if (is_reduction) model.around.count = 0;
    return vectors * (0.3 + block_cycles(&model, loop->body)) + (is_reduction ? 6 / runs : 0);
}

typedef struct {
    double cycles; /* times `scale` */
    double guess;  /* of the product */
    Expr *scale;   /* f64, or NULL */
} Estimate;

static Expr *distance_of(Facts *facts, Stmt *loop, Stmt *root) {
    Context *context = facts->context;
    Expr *distance =
        loop->step > 0 ? expr_sub(context, loop->end, loop->start) : expr_sub(context, loop->start, loop->end);
    if (loop != root && facts_most_trips(facts, loop) <= 1 << 20) return NULL;
    if (loop != root) distance = facts_extreme(facts, distance, block_of(context, root), true);
    return distance && (loop == root || !expr_may_fault(distance))
               ? expr_convert(context, SCALAR_F64, linear_tidy(context, distance))
               : NULL;
}

static Estimate estimate_loop(Facts *facts, Stmt *loop, Stmt *root);

/* Follows the loop that looks the heaviest. */
static Estimate estimate_block(Facts *facts, Block block, Stmt *root) {
    Estimate total = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        bool loops = stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE;
        Estimate parts[] = {loops ? estimate_loop(facts, stmt, root) : estimate_block(facts, stmt->body, root),
                            estimate_block(facts, stmt->otherwise, root)};
        for (const Estimate *part = parts; part < parts + COUNT_OF(parts); part++) {
            if (!part->scale && !total.scale)
                total.guess = total.cycles += part->cycles;
            else if (part->guess > total.guess)
                total = *part;
        }
    }
    return total;
}

static Estimate estimate_iteration(Facts *facts, Stmt *loop, Stmt *root) {
    Estimate estimate = estimate_block(facts, loop->body, root);
    double own = cost_of_statements(loop->body);
    estimate.guess += own;
    if (!estimate.scale) estimate.cycles += own;
    if (loop->mode == LOOP_VECTOR) {
        double speedup = fmin(loop->factor, 8);
        estimate.cycles /= speedup;
        estimate.guess /= speedup;
    }
    return estimate;
}

static Estimate estimate_loop(Facts *facts, Stmt *loop, Stmt *root) {
    Estimate estimate = estimate_iteration(facts, loop, root);
    Expr *distance = loop->kind == STMT_LOOP ? distance_of(facts, loop, root) : NULL;
    int64_t most = loop->kind == STMT_LOOP ? facts_most_trips(facts, loop) : INT64_MAX;
    double trips = most <= 1 << 20 ? (double)most : cost_trips(facts, loop);
    estimate.guess *= trips;
    estimate.cycles *= distance ? 1 / (double)llabs(loop->step) : trips;
    if (distance) estimate.scale = estimate.scale ? expr_mul(facts->context, distance, estimate.scale) : distance;
    return estimate;
}

double cost_of_iteration(Facts *facts, Stmt *loop) {
    return estimate_iteration(facts, loop, loop).guess;
}

Expr *cost_cycles(Facts *facts, Stmt *loop) {
    Estimate estimate = estimate_loop(facts, loop, loop);
    Value factor = {.f = exp2(round(log2(fmax(estimate.cycles, 0.125))))};
    return expr_mul(facts->context, estimate.scale, expr_constant(facts->context, estimate.scale->type, factor));
}

bool cost_is_surely_below(Facts *facts, Stmt *loop, double cycles) {
    Estimate estimate = estimate_iteration(facts, loop, loop);
    return !estimate.scale && estimate.cycles * (double)facts_most_trips(facts, loop) < cycles;
}

static bool is_math(Expr *expr, void *unused) {
    (void)unused;
    return op_info(expr->op)->kind == OP_KIND_MATH || expr->op == OP_SQRT;
}

bool cost_has_math(Block block) {
    return block_visit_exprs(block, is_math, NULL);
}

static bool repeats_index(Expr *expr, void *index) {
    return repeats_lanes(expr) && expr->args[0]->var == index;
}

bool cost_repeats_lanes(Stmt *loop) {
    return block_visit_exprs(loop->body, repeats_index, loop->var);
}

static bool is_gather(Expr *expr, void *variance) {
    for (int d = 0; expr->op == OP_LOAD && d < expr->count; d++) {
        Expr *subscript = expr->args[d];
        if ((expr_has_op(subscript, OP_LOAD) || expr_has_op(subscript, OP_CONVERT)) &&
            !expr_has_op(subscript, OP_MOD) && variance_varies(variance, subscript))
            return true;
    }
    return false;
}

bool cost_has_gather(Context *context, Stmt *loop) {
    return block_visit_exprs(loop->body, is_gather, variance_of(context, loop));
}
