/* The loops that fill an array for a bench. The runtime knows only arrays of one plain type, so the random values of
 * an f16, a bf16 or a struct of several types are also made here, from a hash of each element's place. */
#include "front/checker.h"

#include "ir/walk.h"

/* Opens a loop for each dimension, and gives the element. The caller restores the block. */
static const Operand *open_loops(Checker *checker, const Operand *array, NodeList names, Location location) {
    Context *context = checker->context;
    const DataType *type = operand_type(checker, array);
    Subscripts subscripts = {0};
    for (int d = 0; d < type->rank; d++) {
        const Node *name = names.count ? names.items[d] : NULL;
        Stmt *loop = stmt_loop(context, name ? name->text : "i", type->lowers[d],
                               expr_add(context, type->lowers[d], type->extents[d]));
        loop->location = location;
        checker_emit(checker, loop);
        checker->at.block = &loop->body;
        PUSH(checker->arena, subscripts, {expr_var(context, loop->var), NULL, location});
        if (name) scope_declare(checker, name, operand_of(checker, LAST(subscripts).start, name->location));
    }
    return type->rank ? array_index(checker, array, subscripts, location) : array;
}

static bool needs_lowering(Stmt *stmt, void *context) {
    return stmt->is_zeroed || stmt->is_next ||
           (stmt->kind == STMT_DECLARE && !expr_is_integer(var_element_count(context, stmt->var), NULL));
}

void bench_fill_from(Checker *checker, const Operand *array, const Node *input) {
    int outer_scope = scope_open(checker);
    const Operand *element = open_loops(checker, array, input->items, input->location);
    const Operand *value = check_argument(checker, input->value);
    if (element)
        assignment_emit(checker, element, convert_implicitly(checker, value, operand_type(checker, element)), false,
                        input->location);
    if (block_visit(*checker->at.block, needs_lowering, checker->context))
        checker_error(checker, input->value->location,
                      "a function that a bench calls cannot use 'next' or a 'var' array");
    scope_close(checker, outer_scope);
}

static Expr *u64_constant(Context *context, uint64_t number) {
    return expr_constant(context, type_of(SCALAR_U64, 1), (Value){.u = number});
}

/* 32 well-mixed bits. */
static Expr *hash_of(Checker *checker, const Expr *load, uint64_t salt) {
    Context *context = checker->context;
    Expr *bits = expr_convert(context, SCALAR_U64, var_offset(context, load->var, load->args));
    bits = expr_add(context, bits, u64_constant(context, salt << 40));
    for (int round = 0; round < 3; round++) {
        bits = block_let(context, checker->at.block, "hash",
                         expr_mul(context, bits, u64_constant(context, 0x9e3779b97f4a7c15U)));
        bits = expr_binary(context, OP_XOR, bits, expr_binary(context, OP_SHR, bits, u64_constant(context, 29)));
    }
    return expr_binary(context, OP_SHR, bits, u64_constant(context, 32));
}

static Expr *random_float(Checker *checker, const Operand *place, Expr *low, Expr *high, Expr *number) {
    Context *context = checker->context;
    const DataType *type = operand_type(checker, place);
    Location at = place->location;
    const Operand *value = convert_explicitly(checker, operand_of(checker, number, at), type, at);
    Expr *is_below =
        expr_binary(context, OP_LT, expr_convert(context, SCALAR_F64, convert_to_expr(checker, value)), high);
    return expr_ternary(context, OP_SELECT, is_below, value->expr,
                        convert_explicitly(checker, operand_of(checker, low, at), type, at)->expr);
}

static Expr *random_value(Checker *checker, const Operand *place, Expr *low, Expr *high, uint64_t salt) {
    Context *context = checker->context;
    Type real = type_of(SCALAR_F64, 1);
    Scalar scalar = type_computed(operand_type(checker, place)).scalar;
    if (!low) low = expr_number(context, real, 0);
    if (!high)
        high = expr_number(context, real,
                           scalar_is_float(scalar) ? 1
                           : scalar == SCALAR_BOOL ? 2
                           : scalar == SCALAR_I8   ? 128
                                                   : 256);
    Expr *hash = expr_convert(context, SCALAR_F64, hash_of(checker, place->expr, salt));
    Expr *share = expr_mul(context, hash, expr_constant(context, real, (Value){.f = 0x1p-32}));
    Expr *number = block_let(context, checker->at.block, "number",
                             expr_add(context, low, expr_mul(context, expr_sub(context, high, low), share)));
    if (scalar_is_float(scalar)) return random_float(checker, place, low, high, number);
    return expr_convert(context, scalar, expr_convert(context, SCALAR_I64, expr_unary(context, OP_FLOOR, number)));
}

void bench_fill_randomly(Checker *checker, const Operand *array, Expr *low, Expr *high, int seed) {
    const Operand *element = open_loops(checker, array, (NodeList){0}, array->location);
    Copies copies = {0};
    if (!storage_pair(checker, element, element, &copies)) return;
    uint64_t salt = (uint64_t)seed * MAX_STRUCT_VALUES;
    EACH (copy, copies)
        checker_emit(checker, stmt_assign(checker->context, copy->place->expr,
                                          random_value(checker, copy->place, low, high, ++salt)));
}
