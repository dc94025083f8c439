/* What the front end gives the rest of the compiler besides kernel bodies: knobs, schedules, benches, entry checks. */
#include "front/front.h"
#include "ir/dump.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static const Machine avx2 = {.target = "c", .isa = "avx2", .natural_bytes = 32};
static const Machine gpu = {.target = "cuda", .is_gpu = true, .natural_bytes = 16};

static Ast *parse(Context *context, const char *text) {
    Ast *ast = front_parse_text(context, "folder/test.kdl", text, strlen(text));
    assert_non_null(ast);
    return ast;
}

static Program *check(Context *context, const Ast *ast, const Machine *machine) {
    Program *program = front_check(context, ast, machine);
    if (!program) diagnostics_print(context, stderr);
    assert_non_null(program);
    return program;
}

static Kernel *kernel_of(Context *context, const char *text) {
    return check(context, parse(context, text), &avx2)->kernels.items[0];
}

static void define(Context *context, const char *name, const char *value) {
    PUSH(context->arena, context->definitions, {name, value, false});
}

static void assert_said(Context *context, const char *message) {
    EACH (diagnostic, context->diagnostics.messages)
        if (strcmp(diagnostic->message, message) == 0) return;
    fail_msg("no message says: %s", message);
}

static void params_become_knobs(void **state) {
    Context *context = *state;
    Ast *ast =
        parse(context, "param U in [1, 2, 4] = 2; param R in 2..=8 by 3; param T in [f32, f64] = f32; param N = 1;"
                       "param FAST in [false, true] = false; require U * lanes(T) <= 16;");
    define(context, "U", "4");
    define(context, "FAST", "1");
    assert_false(front_requirements_hold(context, ast, &avx2));
    assert_true(front_requirements_hold(context, ast, &gpu));
    assert_int_equal(context->diagnostics.messages.count, 0);
    define(context, "T", "f64");
    Program *program = check(context, ast, &avx2);
    assert_true(program->uses_lanes);
    assert_int_equal(program->knobs.count, 3);
    assert_int_equal(program->knobs.items[0].value, 4);
    assert_memory_equal(program->knobs.items[1].choices.items, ((int64_t[]){2, 5, 8}), 3 * sizeof(int64_t));
    assert_int_equal(program->knobs.items[2].value, 1);
}

static void only_the_fitting_schedule_takes_definitions(void **state) {
    Context *context = *state;
    Ast *ast = parse(context, "kernel k() { }"
                              "schedule k for cpu { param M in [2, 4] = 2; unroll i by M; }"
                              "schedule k for avx2 { param M in [6, 8] = 6; split i by 2 * M into a, b; stream; "
                              "    pragma \"x\" at a last; tile by M; }"
                              "schedule k for gpu { require false; }");
    define(context, "M", "8");
    Program *program = check(context, ast, &avx2);
    const Kernel *kernel = program->kernels.items[0];
    assert_int_equal(program->knobs.count, 1);
    assert_int_equal(program->knobs.items[0].choices.items[0], 6);
    const char *text = dump_schedule(context, kernel, &kernel->schedules.items[1]);
    assert_non_null(strstr(text, "split i by 16 into a, b;\n    stream;\n    pragma \"x\" at a last;\n"));
    const DirectiveItem *size = LAST(kernel->schedules.items[1].directives).clauses.items[1].items.items;
    assert_true(size->is_number && size->number == 8 && strcmp(size->name, "M") == 0);
    assert_false(front_requirements_hold(context, ast, &gpu));

    const char *tuned = "schedule k for avx2 { stream; }";
    assert_true(front_add_text(context, ast, "tuned", tuned, strlen(tuned)));
    kernel = check(context, ast, &avx2)->kernels.items[0];
    assert_int_equal(kernel->schedules.count, 3);
    assert_int_equal(LAST(kernel->schedules).directives.count, 1);
}

static void entry_checks_are_in_a_safe_order(void **state) {
    Context *context = *state;
    const Kernel *kernel =
        kernel_of(context, "kernel k(n: i32, d: i64, ld: i64, in a: f32[n * n / d], in b: f32[n, n] stride(ld))"
                           "{ assume d   >\n 0; for i in 0..n by ld { } }");
    const char *const reasons[] = {"the extent n of b is negative", "the stride of b is less than its extent n",
                                   "d > 0 does not hold", "the step ld is 0", "the extent n * n / d of a is negative"};
    assert_int_equal(kernel->checks.count, COUNT_OF(reasons));
    for (int i = 0; i < COUNT_OF(reasons); i++) assert_string_equal(kernel->checks.items[i].reason, reasons[i]);
    assert_string_equal(dump_expr(context, LAST(kernel->checks).condition), "i64(n) * i64(n) / d >= 0");
}

static void benches_give_inputs(void **state) {
    Context *context = *state;
    const Kernel *kernel = kernel_of(
        context, "kernel k(n: i32, m: i64, in a: f32[n], in b: u8[2, 2], in c: f64[n], in d: i64[1..3]) { }"
                 "bench k \"big\" { a = random(0, n); m = 8; n = i32(m) * 2; b = [[1, 2], [3, 4]];"
                 "c = \"c.npy\"; d[i] = i * m; flops 0.5 * n * n; bytes 4 * n * n; repeat 3; tolerance 1e-3; }");
    const Bench *bench = kernel->benches.items;
    assert_string_equal(bench->label, "big");
    assert_string_equal(dump_expr(context, bench->scalars.items[1].value), "i32(m) * 2");
    assert_string_equal(dump_expr(context, bench->inputs.items[0].high), "f32(n)");
    assert_int_equal(bench->inputs.items[1].values.items[2]->value.i, 3);
    assert_string_equal(bench->inputs.items[2].path, "folder/c.npy");
    assert_string_equal(dump_block(context, bench->inputs.items[3].fill), "for i in 1..3 {\n    d[i] = i * m;\n}\n");
    assert_string_equal(dump_expr(context, bench->flops), "0.5 * f64(i64(n)) * f64(i64(n))");
    assert_string_equal(dump_expr(context, bench->bytes), "f64(4 * i64(n) * i64(n))");
    assert_true(bench->repeat == 3 && bench->tolerance == 1e-3);
}

static void a_kernel_without_a_bench_says_what_it_needs(void **state) {
    Context *context = *state;
    const Kernel *kernel = kernel_of(context, "kernel k(count: i64, a: f32) { }");
    Bench *bench = kernel->benches.items;
    assert_false(front_bench_is_complete(context, kernel, bench));
    assert_said(context, "to run 'k', a value is needed for 'count', 'a'");
    assert_false(front_bench_set(context, kernel, bench, "cuont", "1"));
    assert_said(context, "did you mean 'count'?");
    assert_false(front_bench_set(context, kernel, bench, "count", "0.5"));
    assert_true(front_bench_set(context, kernel, bench, "count", "1 << 20") &&
                front_bench_set(context, kernel, bench, "a", "2"));
    assert_true(front_bench_is_complete(context, kernel, bench));
    assert_int_equal(bench->scalars.items[0].value->value.i, 1 << 20);
}

static void the_ir_keeps_the_shape_of_the_source(void **state) {
    Context *context = *state;
    const Kernel *kernel =
        kernel_of(context, "fn square(x: f32) -> f32 { return x * x; }"
                           "fn relu(x: f32) -> f32 { if x < 0 { return 0; } return x; }"
                           "\n/// One.\n/// Two.\nkernel k(n: i64, in a: f32[n], inout m: f32) { if n == 0 { return; }"
                           "rows: forall i in 0..n { m = max(square(a[i]) + relu(a[i]), m); } }");
    assert_string_equal(kernel->documentation, " One.\n Two.");
    const Stmt *loop = kernel->body.items[0]->body.items[0], *update = loop->body.items[0];
    assert_string_equal(loop->label, "rows");
    assert_int_equal(update->update, OP_MAX);
    assert_string_equal(dump_expr(context, update->value), "a[i] * a[i] + (a[i] < 0.0 ? 0.0 : a[i])");
}

static int set_up(void **state) {
    *state = context_new();
    return 0;
}

static int tear_down(void **state) {
    context_free(*state);
    return 0;
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(params_become_knobs),
        TEST(only_the_fitting_schedule_takes_definitions),
        TEST(entry_checks_are_in_a_safe_order),
        TEST(benches_give_inputs),
        TEST(a_kernel_without_a_bench_says_what_it_needs),
        TEST(the_ir_keeps_the_shape_of_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
