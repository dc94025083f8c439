/* The numeric half of facts.h: intervals. */
#include "analysis/facts.h"
#include "ir/walk.h"

__extension__ typedef __int128 Wide;

/* No array has more elements, and no loop makes more iterations, in any memory or lifetime. */
static const int64_t most_elements = INT64_C(1) << 48;
static const Range unbounded = {INT64_MIN, INT64_MAX};

static bool note_definition(Stmt *stmt, void *data) {
    Facts *facts = data;
    if (stmt->var) map_put(facts->context->arena, &facts->definitions, stmt->var, stmt);
    return false;
}

void facts_learn(Facts *facts, Block block) {
    block_visit(block, note_definition, facts);
}

void facts_set_range(Facts *facts, const Var *var, Range range) {
    map_put(facts->context->arena, &facts->ranges, var, arena_copy(facts->context->arena, &range, sizeof range));
}

Facts *facts_renew(Facts *facts, const Kernel *kernel) {
    facts->ranges = (Map){0};
    facts_learn(facts, kernel->body);
    EACH (parameter, kernel->parameters)
        for (int d = 0; d < (*parameter)->rank; d++) {
            const Expr *extent = (*parameter)->dimensions[d].extent;
            if (extent->op == OP_VAR) facts_set_range(facts, extent->var, (Range){0, INT64_MAX});
        }
    return facts;
}

Facts *facts_of(Context *context, const Kernel *kernel) {
    return facts_renew(arena_copy(context->arena, &(Facts){.context = context}, sizeof(Facts)), kernel);
}

Stmt *facts_loop(const Facts *facts, const Var *var) {
    return var && var->kind == VAR_INDEX ? map_get(&facts->definitions, var) : NULL;
}

Range range_of_type(Scalar scalar) {
    if (scalar == SCALAR_U64 || scalar_is_float(scalar)) return unbounded;
    return (Range){scalar_lowest(scalar).i, scalar_highest(scalar).i};
}

bool range_fits(Range range, Scalar scalar) {
    if (range.low == INT64_MIN || range.high == INT64_MAX) return scalar == SCALAR_I64;
    return range.low >= scalar_lowest(scalar).i && (scalar == SCALAR_U64 || range.high <= scalar_highest(scalar).i);
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

Range range_union(Range a, Range b) {
    return (Range){least(a.low, b.low), greatest(a.high, b.high)};
}

static int64_t saturated(Wide number) {
    return number < INT64_MIN ? INT64_MIN : number > INT64_MAX ? INT64_MAX : (int64_t)number;
}

static Wide corner(Op op, Wide a, Wide b) {
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: return a / b;
    case OP_SHL: return a * ((Wide)1 << (int)b);
    case OP_SHR: return a >> (int)b;
    case OP_MIN: return a < b ? a : b;
    default: return a > b ? a : b;
    }
}

/* For an operation that is monotonic in each operand. */
static Range corners(Op op, Range a, Range b) {
    Range range = {INT64_MAX, INT64_MIN};
    for (int i = 0; i < 4; i++) {
        int64_t value = saturated(corner(op, i & 1 ? a.high : a.low, i & 2 ? b.high : b.low));
        range = range_union(range, (Range){value, value});
    }
    return range;
}

static Range binary_range(Op op, Range a, Range b) {
    switch (op) {
    case OP_SUB:
    case OP_MUL:
    case OP_MIN:
    case OP_MAX: return corners(op, a, b);
    case OP_DIV: return b.low > 0 ? corners(op, a, b) : unbounded;
    case OP_SHL:
    case OP_SHR: return b.low >= 0 && b.high < 62 ? corners(op, a, b) : unbounded;
    case OP_MOD: return b.low >= 0 && b.high > 0 ? (Range){0, b.high - 1} : unbounded;
    case OP_REM: return b.low >= 0 && b.high > 0 ? (Range){a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : unbounded;
    case OP_AND:
        if (a.low < 0 && b.low < 0) return unbounded;
        return (Range){0, least(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
    case OP_OR:
    case OP_XOR: return a.low >= 0 && b.low >= 0 ? (Range){0, saturated((Wide)a.high + b.high)} : unbounded;
    default: return unbounded;
    }
}

static Range index_range(Facts *facts, const Stmt *loop) {
    Range start = facts_range(facts, loop->start), last = facts_range(facts, stmt_last_index(facts->context, loop));
    Wide reach = (Wide)most_elements * loop->step;
    if (loop->step > 0) return (Range){start.low, greatest(start.low, least(last.high, saturated(start.high + reach)))};
    return (Range){least(start.high, greatest(last.low, saturated(start.low + reach))), start.high};
}

static Range var_range(Facts *facts, const Var *var) {
    const Range *known = map_get(&facts->ranges, var);
    if (known) return *known;
    const Stmt *definition = map_get(&facts->definitions, var);
    if (!definition || var->kind == VAR_LOCAL) return unbounded;
    Range range = var->kind == VAR_INDEX ? index_range(facts, definition) : facts_range(facts, definition->value);
    facts_set_range(facts, var, range);
    return range;
}

static Range table_range(Facts *facts, const Expr *load) {
    int64_t count = var_element_count(facts->context, load->var)->value.i;
    if (count > 1024 || count == 0) return unbounded;
    Range range = load->mask ? (Range){0, 0} : (Range){INT64_MAX, INT64_MIN};
    for (int64_t i = 0; i < count; i++)
        range = range_union(range, (Range){load->var->table[i].i, load->var->table[i].i});
    return range;
}

static Expr *unconverted(Facts *facts, Expr *expr) {
    while (expr->op == OP_CONVERT && scalar_is_integer(expr->args[0]->type.scalar) &&
           expr->args[0]->type.scalar != SCALAR_U64 && range_fits(facts_range(facts, expr->args[0]), expr->type.scalar))
        expr = expr->args[0];
    return expr;
}

/* a * w + b * (c - w) lies between c * a and c * b, which is half of what its two terms would suggest. */
static Range blend_range(Facts *facts, Expr *sum) {
    for (int order = 0; order < 8; order++) {
        Expr *first = sum->args[order & 1], *second = sum->args[!(order & 1)];
        if (first->op == OP_ADD || second->op == OP_ADD) break;
        first = unconverted(facts, first), second = unconverted(facts, second);
        if (first->op != OP_MUL || second->op != OP_MUL) break;
        Expr *weight = first->args[order >> 1 & 1], *rest = unconverted(facts, second->args[order >> 2]);
        int64_t total;
        if (rest->op != OP_SUB || !expr_is_integer(rest->args[0], &total) ||
            !expr_equal(unconverted(facts, rest->args[1]), unconverted(facts, weight)))
            continue;
        Range weights = facts_range(facts, weight);
        Range ends = range_union(facts_range(facts, first->args[!(order >> 1 & 1)]),
                                 facts_range(facts, second->args[!(order >> 2)]));
        Range whole = corners(OP_MUL, ends, (Range){total, total});
        /* Neither product may wrap on its own. */
        Range part = range_union(whole, (Range){0, 0});
        if (weights.low >= 0 && weights.high <= total && range_fits(part, first->type.scalar) &&
            range_fits(part, second->type.scalar))
            return whole;
    }
    return unbounded;
}

/* As if no type had limits. */
static Range exact_range(Facts *facts, Expr *expr) {
    Expr **args = expr->args;
    switch (expr->op) {
    case OP_CONST: return (Range){expr->value.i, expr->value.i};
    case OP_VAR: return var_range(facts, expr->var);
    case OP_LOAD: return expr->var->kind == VAR_TABLE ? table_range(facts, expr) : unbounded;
    case OP_BROADCAST:
    case OP_CONVERT: return facts_range(facts, args[0]);
    case OP_ADD: {
        Range range = corners(OP_ADD, facts_range(facts, args[0]), facts_range(facts, args[1]));
        Range blend = expr->type.scalar == SCALAR_I64 ? unbounded : blend_range(facts, expr);
        return (Range){greatest(range.low, blend.low), least(range.high, blend.high)};
    }
    case OP_NEG: return corners(OP_SUB, (Range){0, 0}, facts_range(facts, args[0]));
    case OP_ABS: {
        Range range = facts_range(facts, args[0]);
        return (Range){0, greatest(range.high, saturated(-(Wide)range.low))};
    }
    case OP_POPCOUNT:
    case OP_CLZ: return (Range){0, 8 * scalar_bytes(expr->type.scalar)};
    case OP_SELECT:
    case OP_CHOOSE: return range_union(facts_range(facts, args[1]), facts_range(facts, args[2]));
    case OP_RAMP: {
        Range offsets = corners(OP_MUL, facts_range(facts, args[1]), (Range){0, expr->type.lanes - 1});
        return corners(OP_ADD, facts_range(facts, args[0]), offsets);
    }
    default:
        if (expr->count != 2 || !op_is_lanewise(expr->op)) return unbounded;
        return binary_range(expr->op, facts_range(facts, args[0]), facts_range(facts, args[1]));
    }
}

Range facts_range(Facts *facts, Expr *expr) {
    Scalar scalar = expr->type.scalar;
    if (!scalar_is_integer(scalar) || scalar == SCALAR_U64) return range_of_type(scalar);
    Range range = exact_range(facts, expr);
    /* Only these wrap an i64; for the rest, overflow is an error in the kernel. */
    bool may_wrap = expr->op == OP_SHL && (range.low == INT64_MIN || range.high == INT64_MAX);
    return range_fits(range, scalar) && !may_wrap ? range : range_of_type(scalar);
}
