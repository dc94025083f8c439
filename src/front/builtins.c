/* Built-in functions, and types used as functions. */
#include "front/checker.h"

#include <string.h>
#include <sys/param.h>

typedef const Operand *BuiltinCheck(Checker *checker, const Node *call, Op op);

typedef struct {
    const char *name;
    int arity;
    BuiltinCheck *check;
    Op op;
} Builtin;

static const Node *argument(const Node *call, int position) {
    return call->items.items[position];
}

static const Operand *check_lanewise(Checker *checker, const Node *call, Op op) {
    const Operand *values[3];
    for (int i = 0; i < call->items.count; i++) values[i] = check_value(checker, argument(call, i));
    if (op == OP_SELECT)
        values[0] = operand_of(checker, convert_lanes(checker, values[0], SCALAR_BOOL), argument(call, 0)->location);
    if (op != OP_NONE) return operator_apply(checker, op, call->items.count, values, call->location);
    const Operand *clamped[] = {operator_apply(checker, OP_MAX, 2, values, call->location), values[2]};
    return operator_apply(checker, OP_MIN, 2, clamped, call->location);
}

static const Operand *check_across(Checker *checker, const Node *call, Op op) {
    const Operand *value = check_value(checker, argument(call, 0));
    Expr *vector = convert_to_expr(checker, value);
    if (!vector) return NULL;
    bool needs_mask = op == OP_ANY || op == OP_ALL;
    if (vector->type.lanes == 1 || needs_mask != (vector->type.scalar == SCALAR_BOOL))
        return checker_error(checker, value->location, "'%s' needs %s, not %s", call->left->text,
                             needs_mask ? "a mask" : "a vector of numbers", operand_description(checker, value));
    return operand_of(checker, expr_at(checker->context, expr_unary(checker->context, op, vector), call->location),
                      call->location);
}

static const DataType *check_scalar_type(Checker *checker, const Node *node) {
    const DataType *type = type_check(checker, node);
    if (!type || (!type->rank && !type->structure && type->type.lanes == 1)) return type;
    return checker_error(checker, node->location, "expected a scalar type, not %s", type_spelling(checker, type));
}

static bool check_lane_count(Checker *checker, const Node *node, int *lanes) {
    int64_t count;
    if (!convert_to_constant(checker, check_value(checker, node), "the number of lanes", &count)) return false;
    *lanes = (int)count;
    return type_check_lanes(checker, count, node->location);
}

static const Operand *check_vec(Checker *checker, const Node *call, Op op) {
    (void)op;
    const DataType *scalar = check_scalar_type(checker, argument(call, 0));
    int lanes;
    if (!check_lane_count(checker, argument(call, 1), &lanes) || !scalar) return NULL;
    DataType vector = {type_of(scalar->type.scalar, lanes), .storage = scalar->storage};
    return operand_of_type(checker, arena_copy(checker->arena, &vector, sizeof vector), call->location);
}

static const Operand *check_lanes(Checker *checker, const Node *call, Op op) {
    (void)op;
    const DataType *type = check_scalar_type(checker, argument(call, 0));
    if (!type) return NULL;
    checker->lanes_uses++;
    checker->program->uses_lanes = true;
    int lanes = checker->machine->natural_bytes / scalar_bytes(type_computed(type).scalar);
    return untyped_whole(checker, MIN(MAX(lanes, 2), MAX_USER_LANES), call->location);
}

static const Operand *check_iota(Checker *checker, const Node *call, Op op) {
    Pending ramp = {.op = op};
    return check_lane_count(checker, argument(call, 0), &ramp.lanes) ? untyped_pending(checker, ramp, call->location)
                                                                     : NULL;
}

/* The bits of a value; an untyped one is taken at the width that is wanted. */
static Expr *bits_of(Checker *checker, const Operand *value, int bytes) {
    if (!operand_is_untyped(value)) return value->expr;
    if (untyped_is_float(value)) return untyped_as(checker, value, bytes == 8 ? SCALAR_F64 : SCALAR_F32);
    bool is_negative = value->kind == OPERAND_NUMBER && value->number->whole < 0;
    return untyped_as(checker, value, scalar_integer(bytes, is_negative));
}

static const Operand *check_bitcast(Checker *checker, const Node *call, Op op) {
    const DataType *type = type_check(checker, argument(call, 0));
    const Operand *value = check_value(checker, argument(call, 1));
    if (!type || !value) return NULL;
    Scalar to = type->type.scalar;
    if (type->rank || type->structure || to == SCALAR_BOOL)
        return checker_error(checker, argument(call, 0)->location, "'bitcast' makes numbers, not %s",
                             type_spelling(checker, type));
    Expr *bits = bits_of(checker, value, scalar_bytes(to));
    if (!bits) return NULL;
    int lanes = type->type.lanes > 1 && operand_is_untyped(value) && bits->type.lanes == 1 ? type->type.lanes
                                                                                           : bits->type.lanes;
    if (bits->type.scalar == SCALAR_BOOL || scalar_bytes(bits->type.scalar) != scalar_bytes(to) ||
        (type->type.lanes > 1 && type->type.lanes != lanes))
        return checker_error(checker, call->location,
                             "'bitcast' needs numbers with lanes of the same size, not %s and %s",
                             type_spelling(checker, type), operand_description(checker, value));
    Expr *cast = expr_broadcast(checker->context, expr_cast(checker->context, op, to, bits), lanes);
    return operand_new(checker, (Operand){OPERAND_VALUE, type->storage, call->location, .expr = cast});
}

/* The first argument of `load` or `store`, under the mask that is their last. */
static const Operand *masked(Checker *checker, const Node *call, const Operand *place) {
    const Operand *mask = check_value(checker, LAST(call->items));
    if (!place) return NULL;
    if (place->kind != OPERAND_VALUE || place->expr->op != OP_LOAD || place->expr->mask || operand_lanes(place) == 1)
        return checker_error(checker, place->location, "'%s' needs a slice of an array, such as 'x[i..i + 4]'",
                             call->left->text);
    Expr *lanes = convert_to_type(checker, mask, type_of(SCALAR_BOOL, operand_lanes(place)));
    if (!lanes) return NULL;
    Operand result = *place;
    result.expr = expr_load(checker->context, place->expr->var, place->expr->args, lanes);
    result.expr->location = place->location;
    return operand_new(checker, result);
}

static const Operand *check_slice(Checker *checker, const Node *node) {
    const Operand *slice = convert_to_value(checker, check_operand(checker, node));
    if (!slice || slice->kind != OPERAND_PENDING) return slice;
    return operand_of(checker, convert_to_expr(checker, slice), node->location);
}

static const Operand *check_load(Checker *checker, const Node *call, Op op) {
    (void)op;
    return operand_at(checker, masked(checker, call, check_slice(checker, argument(call, 0))), call->location, NULL);
}

static const Operand *check_store(Checker *checker, const Node *call, Op op) {
    (void)op;
    const Operand *slice = check_slice(checker, argument(call, 0)), *value = check_value(checker, argument(call, 1));
    const Operand *place = masked(checker, call, slice);
    if (!scope_check_writable(checker, place)) return NULL;
    assignment_emit(checker, place, convert_implicitly(checker, value, operand_type(checker, place)), false,
                    call->location);
    return operand_new(checker, (Operand){OPERAND_NOTHING, .location = call->location});
}

static bool check_picks(Checker *checker, const Node *node, int choices, int *picks, int *count) {
    const Operand *list = check_operand(checker, node);
    if (!list) return false;
    if (list->kind != OPERAND_LIST)
        return checker_error(checker, node->location, "'shuffle' needs a list of lanes, such as [0, 4, 1, 5]");
    *count = list->list->items.count;
    if (!type_check_lanes(checker, *count, node->location)) return false;
    EACH (item, list->list->items) {
        int64_t lane;
        if (!convert_to_constant(checker, *item, "a lane", &lane)) return false;
        if (lane < 0 || lane >= choices)
            return checker_error(checker, (*item)->location, "there is no lane %lld: the two vectors have 0..%d",
                                 (long long)lane, choices);
        *picks++ = (int)lane;
    }
    return true;
}

static const Operand *check_shuffle(Checker *checker, const Node *call, Op op) {
    (void)op;
    const Operand *first = check_value(checker, argument(call, 0)), *second = check_value(checker, argument(call, 1));
    if (!first || !second) return NULL;
    const Operand *leader = operand_is_untyped(first) && operand_lanes(second) > 1 ? second : first;
    Type type = type_computed(operand_type(checker, leader));
    if (type.lanes == 1)
        return checker_error(checker, first->location, "'shuffle' needs vectors, not %s",
                             operand_description(checker, first));
    Expr *a = convert_to_type(checker, first, type), *b = convert_to_type(checker, second, type);
    int picks[MAX_USER_LANES], count = 0;
    if (!check_picks(checker, argument(call, 2), 2 * type.lanes, picks, &count) || !a || !b) return NULL;
    return operand_of(checker, expr_shuffle(checker->context, a, b, picks, count), call->location);
}

static const Builtin special_builtins[] = {
    {"clamp", 3, check_lanewise, OP_NONE},     {"select", 3, check_lanewise, OP_SELECT},
    {"bitcast", 2, check_bitcast, OP_BITCAST}, {"vec", 2, check_vec, OP_NONE},
    {"lanes", 1, check_lanes, OP_NONE},        {"iota", 1, check_iota, OP_RAMP},
    {"load", 2, check_load, OP_NONE},          {"store", 3, check_store, OP_NONE},
    {"shuffle", 3, check_shuffle, OP_SHUFFLE},
};

/* The other built-in functions are the operations of the IR that have no operator. */
static bool is_function(Op op) {
    const OpInfo *info = op_info(op);
    return !info->symbol && (info->kind <= OP_KIND_COMPARE || (op >= OP_HSUM && op <= OP_ALL));
}

static Builtin find_builtin(const char *name) {
    for (int i = 0; i < COUNT_OF(special_builtins); i++)
        if (strcmp(special_builtins[i].name, name) == 0) return special_builtins[i];
    Op op = op_named(name);
    if (!is_function(op)) return (Builtin){0};
    return (Builtin){name, op_info(op)->arity, op_info(op)->kind == OP_KIND_ACROSS ? check_across : check_lanewise, op};
}

bool builtin_exists(const char *name) {
    return find_builtin(name).name;
}

void builtin_offer_names(Suggestion *suggestion) {
    for (Op op = OP_NONE; op < OP_COUNT; op++)
        if (is_function(op)) suggestion_offer(suggestion, op_info(op)->key);
    for (int i = 0; i < COUNT_OF(special_builtins); i++) suggestion_offer(suggestion, special_builtins[i].name);
}

bool check_argument_count(Checker *checker, const Node *call, int count) {
    if (call->items.count == count) return true;
    return checker_error(checker, call->location, "'%s' takes %d argument%s, not %d",
                         checker_quote(checker, call->left->location), count, count == 1 ? "" : "s", call->items.count);
}

const Operand *builtin_call(Checker *checker, const Node *call) {
    Builtin builtin = find_builtin(call->left->text);
    return check_argument_count(checker, call, builtin.arity) ? builtin.check(checker, call, builtin.op) : NULL;
}

static const Operand *construct_struct(Checker *checker, const Structure *structure, const Node *call) {
    if (!check_argument_count(checker, call, structure->fields.count)) return NULL;
    const Operand **fields = NEW_ARRAY(checker->arena, const Operand *, structure->fields.count);
    bool is_sound = true;
    for (int i = 0; i < structure->fields.count; i++) {
        fields[i] =
            convert_implicitly(checker, check_argument(checker, argument(call, i)), structure->fields.items[i].type);
        is_sound &= fields[i] != NULL;
    }
    Operand value = {OPERAND_STRUCT, .location = call->location, .structure = structure, .fields = fields};
    return is_sound ? operand_new(checker, value) : NULL;
}

static const Operand *construct_vector(Checker *checker, const DataType *type, const Node *call) {
    if (call->items.count != type->type.lanes)
        return checker_error(checker, call->location, "%s is made of 1 value or %d, not %d",
                             type_spelling(checker, type), type->type.lanes, call->items.count);
    DataType scalar = {type_of(type->type.scalar, 1), .storage = type->storage};
    Expr *lanes[MAX_USER_LANES];
    for (int i = 0; i < type->type.lanes; i++) {
        const Operand *value = check_value(checker, argument(call, i));
        value = value && value->kind == OPERAND_NUMBER
                    ? convert_implicitly(checker, value, &scalar)
                    : convert_explicitly(checker, value, &scalar, argument(call, i)->location);
        if (!value) return NULL;
        if (operand_lanes(value) > 1)
            return checker_error(checker, value->location, "a lane takes a scalar, not a vector");
        lanes[i] = value->expr;
    }
    Expr *vector = expr_new(checker->context, OP_VECTOR, type->type, type->type.lanes, lanes);
    return operand_new(checker, (Operand){OPERAND_VALUE, type->storage, call->location, .expr = vector});
}

const Operand *builtin_construct(Checker *checker, const DataType *type, const Node *call) {
    if (type->rank)
        return checker_error(checker, call->left->location, "an array is written as a list, such as [1, 2, 3]");
    if (type->structure) return construct_struct(checker, type->structure, call);
    if (type->type.lanes > 1 && call->items.count != 1) return construct_vector(checker, type, call);
    if (!check_argument_count(checker, call, 1)) return NULL;
    return convert_explicitly(checker, check_value(checker, argument(call, 0)), type, call->location);
}
