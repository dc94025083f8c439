/* The evaluator, the folding constructors and the bounds that passes rely on. */
#include "analysis/facts.h"
#include "ir/dump.h"
#include "ir/evaluate.h"
#include "ir/linear.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

static void integer_operations(void **state) {
    (void)state;
    static const struct {
        Op op;
        Scalar type;
        int64_t a, b, result;
        Fault fault;
    } cases[] = {
        {OP_DIV, SCALAR_I32, -7, 2, -3, FAULT_NONE},
        {OP_REM, SCALAR_I32, -7, 2, -1, FAULT_NONE},
        {OP_MOD, SCALAR_I32, -7, 2, 1, FAULT_NONE},
        {OP_MOD, SCALAR_I32, 7, -2, -1, FAULT_NONE},
        {OP_SHR, SCALAR_I8, -7, 1, -4, FAULT_NONE},
        {OP_SHL, SCALAR_I8, 3, 6, -64, FAULT_NONE},
        {OP_ADD, SCALAR_U8, 200, 100, 44, FAULT_NONE},
        {OP_MUL, SCALAR_U64, -1, -1, 1, FAULT_NONE},
        {OP_LT, SCALAR_U64, 1, -1, 1, FAULT_NONE},
        {OP_CLZ, SCALAR_I16, 1, 0, 15, FAULT_NONE},
        {OP_POPCOUNT, SCALAR_I8, -1, 0, 8, FAULT_NONE},
        {OP_ADD, SCALAR_I8, 100, 100, -56, FAULT_OVERFLOW},
        {OP_REM, SCALAR_I64, INT64_MIN, -1, 0, FAULT_OVERFLOW},
        {OP_DIV, SCALAR_U8, 1, 0, 0, FAULT_DIVISION_BY_ZERO},
        {OP_SHL, SCALAR_U16, 1, 16, 0, FAULT_SHIFT_RANGE},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Value result, operands[] = {{cases[i].a}, {cases[i].b}};
        assert_int_equal(evaluate_op(cases[i].op, cases[i].type, cases[i].type, operands, &result), cases[i].fault);
        assert_int_equal(result.i, cases[i].result);
    }
}

static void floats(void **state) {
    Context *context = *state;
    Value result;
    evaluate_op(OP_MIN, SCALAR_F32, SCALAR_F32, (Value[]){{.f = NAN}, {.f = 2}}, &result);
    assert_true(result.f == 2);
    assert_int_equal(evaluate_op(OP_CONVERT, SCALAR_F64, SCALAR_U8, (Value[]){{.f = 256}}, &result),
                     FAULT_CONVERSION_RANGE);
    assert_int_equal(evaluate_op(OP_CONVERT, SCALAR_F64, SCALAR_U8, (Value[]){{.f = -0.9}}, &result), FAULT_NONE);
    assert_string_equal(value_text(context->arena, SCALAR_F32, (Value){.f = 0.1F}), "0.1");
    assert_string_equal(value_text(context->arena, SCALAR_F64, (Value){.f = 0.1F}), "0.10000000149011612");
    assert_string_equal(value_text(context->arena, SCALAR_F64, (Value){.f = -0.0}), "-0.0");
    assert_string_equal(value_text(context->arena, SCALAR_F64, (Value){.f = 100}), "100.0");
}

static void folding(void **state) {
    Context *context = *state;
    Expr *i = expr_var(context, var_new(context, VAR_VALUE, "i", TYPE_INDEX));
    Expr *x = expr_var(context, var_new(context, VAR_VALUE, "x", type_of(SCALAR_F32, 1)));
    Expr *ramp = expr_ramp(context, i, expr_index(context, 1), 4);
    assert_string_equal(dump_expr(context, expr_plus(context, expr_times(context, ramp, 3), 2)),
                        "ramp_i64x4(i * 3 + 2, 3)");
    assert_string_equal(
        dump_expr(context,
                  linear_tidy(context, expr_sub(context, expr_times(context, expr_plus(context, i, 1), 3), i))),
        "i * 2 + 3");
    /* -0.0 + 0.0 is not -0.0. */
    assert_string_equal(dump_expr(context, expr_plus(context, x, 0)), "x + 0.0");
    assert_string_equal(
        dump_expr(context, expr_binary(context, OP_DIV, expr_index(context, 1), expr_index(context, 0))), "1 / 0");
}

static void bounds_of_a_tile(void **state) {
    Context *context = *state;
    Expr *n = expr_var(context, var_new(context, VAR_VALUE, "n", TYPE_INDEX));
    Stmt *tiles = stmt_loop(context, "t", expr_index(context, 0), n);
    Expr *t = expr_var(context, tiles->var);
    Stmt *loop = stmt_loop(context, "i", t, expr_binary(context, OP_MIN, expr_plus(context, t, 8), n));
    Expr *i = expr_var(context, loop->var), *after = expr_plus(context, i, 1);
    tiles->step = 8;
    tiles->body = block_of(context, loop);
    Facts *facts = facts_of(context, &(Kernel){.body = block_of(context, tiles)});
    Var *array = var_new_array(context, "a", SCALAR_F32, 1, &n);
    assert_int_equal(facts_most_trips(facts, loop), 8);
    assert_int_equal(facts_most_trips(facts, tiles), INT64_MAX);
    assert_true(facts_in_bounds(facts, expr_load(context, array, &i, NULL)));
    assert_false(facts_in_bounds(facts, expr_load(context, array, &after, NULL)));
    assert_string_equal(dump_expr(context, facts_extreme(facts, after, block_of(context, tiles), true)), "n");
}

static int make_context(void **state) {
    *state = context_new();
    return 0;
}

static int free_context(void **state) {
    context_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(integer_operations), cmocka_unit_test(floats),
                                       cmocka_unit_test(folding), cmocka_unit_test(bounds_of_a_tile)};
    return cmocka_run_group_tests(tests, make_context, free_context);
}
