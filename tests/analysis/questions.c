/* The questions that schedules ask, on kernels whose answers are known. */
#include "analysis/coverage.h"
#include "analysis/dependence.h"
#include "front/front.h"
#include "ir/walk.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Context *context;
    Kernel *kernel;
    const char *body;
} Fixture;

static int set_up(void **state) {
    Context *context = context_new();
    Fixture *fixture = *state = NEW(context->arena, Fixture);
    fixture->context = context;
    return 0;
}

static int tear_down(void **state) {
    context_free(((Fixture *)*state)->context);
    return 0;
}

static void compile(Fixture *fixture, const char *body) {
    Context *context = fixture->context;
    const char *text = arena_printf(context->arena,
                                    "kernel f(n: i64, m: i64, w: i32, in x: f32[n], in at: i32[n], inout y: f32[n], "
                                    "inout z: f32[n], inout a: f32[n, m], inout c: i32[n, m]) {\n%s\n}\n",
                                    body);
    const Ast *ast = front_parse_text(context, "test.kdl", text, strlen(text));
    const Program *program = ast ? front_check(context, ast, &(Machine){.target = "c", .natural_bytes = 16}) : NULL;
    if (!program) diagnostics_print(context, stderr);
    assert_non_null(program);
    *fixture = (Fixture){context, program->kernels.items[0], body};
}

typedef struct {
    const char *name;
    Stmt *stmt;
} Search;

static bool introduces(Stmt *stmt, void *data) {
    Search *search = data;
    search->stmt = stmt;
    return stmt->var && strcmp(stmt->var->name, search->name) == 0;
}

/* The loop or declaration of that name. */
static Stmt *named(const Fixture *fixture, const char *name) {
    Search search = {name, NULL};
    assert_true(block_visit(fixture->kernel->body, introduces, &search));
    return search.stmt;
}

static const Var *variable(const Fixture *fixture, const char *name) {
    EACH (parameter, fixture->kernel->parameters)
        if (strcmp((*parameter)->name, name) == 0) return *parameter;
    return named(fixture, name)->var;
}

static void expect(const Fixture *fixture, bool answer, bool expected) {
    if (answer != expected) fail_msg("expected %s of: %s", expected ? "yes" : "no", fixture->body);
}

typedef struct {
    bool answer;
    const char *body;
} Case;

#define EACH_CASE(item, cases) for (const Case *item = cases; item < (cases) + COUNT_OF(cases); item++)

static void iterations_of_i_meet_on_y(void **state) {
    static const Case cases[] = {
        {false, "forall i in 0..n { y[i] += x[i]; }"},
        {false, "forall i in 0..n { z[0] += y[0]; }"},
        {true, "forall i in 0..n { y[0] += x[i]; }"},
        {false, "forall i in 0..1 { y[0] += x[i]; }"},
        {true, "forall i in 0..n { y[at[i]] += 1; }"},
        {false, "forall i in 0..n { y[at[i]] = 1; }"},
        {true, "for i in 0..n { y[at[i]] = 1; }"},
        {true, "forall i in 0..n { y[i / 2] += 1; }"},
        {false, "forall i in 0..n by 2 { y[i / 2] += 1; }"},
        {true, "forall i in 0..n { y[i] += 1; y[i + 1] += 1; }"},
        {false, "forall i in 0..n { y[2 * i] += 1; y[2 * i + 1] += 1; }"},
        {false, "forall i in 0..n by 8 { for k in i..min(i + 8, n) { y[k] += 1; } }"},
        {true, "forall i in 0..n by 8 { for k in i..min(i + 9, n) { y[k] += 1; } }"},
        {false, "forall i in 0..n { for k in 0..8 { let p = i * 8 + k; y[p] += 1; } }"},
        {false, "forall i in n..0 by -4 { y[i - 4..i] += f32x4(1); }"},
        {true, "forall i in n..0 by -3 { y[i - 4..i] += f32x4(1); }"},
        {false, "forall i in 0..n, k in 0..m { y[i * m + k] += 1; }"},
        {true, "forall i in 0..n, k in 0..=m { y[i * m + k] += 1; }"},
        {false, "forall i in 0..n, j in 0..m, k in 0..w { y[(i * m + j) * w + k] += 1; }"},
        {false, "forall i in 0..n { y[mod(i + 1, n)] += 1; }"},
        {true, "forall i in 0..n { y[mod(i, m)] += 1; }"},
        {false, "assume n <= 256; forall i in 0..n { y[u8(i)] += 1; }"},
        {true, "forall i in 0..n { y[u8(i)] += 1; }"},
        {false, "forall i in 0..n { if i == 3 { y[0] += 1; } }"},
        {false, "var s = 1; while s < n { forall i in 0..n { y[i + s] += 1; } s *= 2; }"},
        {true, "forall i in 0..n { var s = 0; if x[i] > 0 { s = 1; } y[i + s] += 1; }"},
        {false, "for k in 0..n { forall i in at[k]..at[k + 1] { y[i] += 1; } }"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        expect(f, dependence_in_loop(f->context, f->kernel, named(f, "i"), variable(f, "y")), item->answer);
    }
}

static void iterations_of_i_and_j_meet_on_a(void **state) {
    static const Case cases[] = {
        {false, "forall i in 0..n, j in 0..m, k in 0..n { a[i, j] += x[k]; }"},
        {true, "forall i in 0..n, j in 0..m { a[i, 0] += 1; }"},
        {true, "forall i in 0..n, j in 0..m { a[i + j, 0] += 1; }"},
        {false, "forall i in 0..n { for k in 0..n { forall j in 0..m { a[i, j] += x[k]; } } }"},
        {true, "forall i in 0..n { for k in 0..n { forall j in 0..m { a[i, j + k] += 1; } } }"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        Stmt *loops[] = {named(f, "i"), named(f, "j")};
        expect(f, dependence_in_loops(f->context, f->kernel, loops, 2, variable(f, "a")), item->answer);
    }
}

static void i_may_be_a_forall(void **state) {
    static const Case cases[] = {
        {true, "for i in 0..n { y[i] = y[i] * x[i]; }"},
        {true, "for i in 0..n { var t = x[i]; t = t * t; y[i] = t; }"},
        {false, "var t: f32; for i in 0..n { y[i] = t; t = x[i]; }"},
        {false, "for i in 1..n { y[i] = y[i - 1]; }"},
        {false, "for i in 1..n { y[i - 1] = y[i]; }"},
        {true, "for i in 0..m { y[i] = y[i + m]; }"},
        {false, "for i in 0..n { y[0] += x[i]; }"},
        {true, "for i in 0..n { y[0] = max(y[0], x[i]); }"},
        {true, "for i in 0..n { c[0, 0] += at[i]; }"},
        {false, "for i in 0..n { c[0, 0] += at[i]; c[0, 0] *= 3; }"},
        {false, "for i in 0..n { if x[i] > 0 { break; } y[i] = 0; }"},
        {false, "for i in 0..n { forall k in 0..n { next y[k] = y[k] + 1; } }"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        expect(f, !dependence_against_forall(f->context, f->kernel, named(f, "i")), item->answer);
    }
    f->context->float_mode = FLOAT_FAST;
    compile(f, "for i in 0..n { y[0] += x[i]; }");
    assert_null(dependence_against_forall(f->context, f->kernel, named(f, "i")));
}

static void lanes_must_fit_the_distance(void **state) {
    Fixture *f = *state;
    compile(f, "for i in 8..n by 2 {\n let v = y[i - 8];\n y[i] = v;\n }");
    assert_null(dependence_against_lanes(f->context, f->kernel, named(f, "i"), 4));
    const Dependence *dependence = dependence_against_lanes(f->context, f->kernel, named(f, "i"), 8);
    assert_non_null(dependence);
    assert_string_equal(dependence->text,
                        "'y[i]' is written on line 4 when i = 8, then 'y[i - 8]' is read on line 3 when i = 16");
}

static void i_and_j_may_swap(void **state) {
    static const Case cases[] = {
        {true, "for i in 1..n, j in 1..m { a[i, j] = a[i - 1, j] + a[i, j - 1] + a[i - 1, j - 1]; }"},
        {false, "for i in 1..n, j in 0..m - 1 { a[i, j] = a[i - 1, j + 1]; }"},
        {true, "for i in 1..n, j in m - 2..=0 by -1 { a[i, j] = a[i - 1, j + 1]; }"},
        {true, "for i in 0..n { forall j in 0..m { y[j] += a[i, j]; } }"},
        {false, "for i in 0..n, j in 0..m { y[0] += a[i, j]; }"},
        {true, "for i in 0..n, j in 0..m { c[0, 0] += at[i]; }"},
        {true, "forall i in 0..n, j in 0..m { y[0] += a[i, j]; }"},
        {false, "for i in 0..n, j in 0..m { y[at[j]] = x[i]; }"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        Stmt *band[] = {named(f, "i"), named(f, "j")};
        assert_null(dependence_against_order(f->context, f->kernel, band, (int[]){0, 1}, 2));
        expect(f, !dependence_against_order(f->context, f->kernel, band, (int[]){1, 0}, 2), item->answer);
        expect(f, !dependence_against_order(f->context, f->kernel, band, NULL, 2), item->answer);
    }
}

static void j_stays_a_forall_when_hoisted(void **state) {
    static const Case cases[] = {
        {true, "for i in 1..n { forall j in 1..m { a[i, j] = a[i - 1, j]; } }"},
        {false, "for i in 1..n { forall j in 1..m { a[i, j] = a[i - 1, j - 1]; } }"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        Stmt *band[] = {named(f, "i"), named(f, "j")};
        expect(f, !dependence_against_forall_at(f->context, f->kernel, band, (int[]){1, 0}, 2, 0), item->answer);
    }
}

static void expect_fusion(Fixture *f, const char *body, bool as_for, bool as_forall) {
    compile(f, body);
    expect(f, !dependence_against_fusion(f->context, f->kernel, named(f, "i"), named(f, "j"), false), as_for);
    expect(f, !dependence_against_fusion(f->context, f->kernel, named(f, "i"), named(f, "j"), true), as_forall);
}

static void i_and_j_may_fuse(void **state) {
    expect_fusion(*state, "forall i in 1..m { y[i] = x[i]; } forall j in 1..m { z[j] = y[j]; }", true, true);
    expect_fusion(*state, "forall i in 1..m { y[i] = x[i]; } forall j in 1..m { z[j] = y[j - 1]; }", true, false);
    expect_fusion(*state, "forall i in 1..m { y[i] = x[i]; } forall j in 1..m { z[j] = y[j + 1]; }", false, false);
    expect_fusion(*state, "var s: f32; forall i in 0..n { s += x[i]; } forall j in 0..n { z[j] = s; }", false, false);
    expect_fusion(*state, "forall i in 0..n { next y[i] = x[i]; } forall j in 0..n { z[j] = y[j]; }", false, false);
}

static void t_is_written_before_it_is_read(void **state) {
    static const Case cases[] = {
        {true, "var t: f32[8]; forall i in 0..8 { t[i] = x[i]; } y[0] = t[at[0]];"},
        {false, "var t: f32[8]; forall i in 0..7 { t[i] = x[i]; } y[0] = t[at[0]];"},
        {true, "var t: f32[8]; forall i in 0..7 { t[i] = x[i]; } y[0] = t[6];"},
        {false, "var t: f32[8]; forall i in 0..8 { t[i] += x[i]; } y[0] = t[0];"},
        {false, "var t: f32[8]; forall i in 0..8 { if x[i] > 0 { t[i] = 1; } } y[0] = t[0];"},
        {false, "var t: f32[8]; if x[0] > 0 { forall i in 0..8 { t[i] = 1; } } y[0] = t[0];"},
        {false, "var t: f32[8]; for i in 0..8 { if x[i] > 0 { break; } t[i] = 1; } y[0] = t[5];"},
        {false, "var t: f32[8]; for i in 0..8 { t[i] = 1; if x[i] > 0 { break; } } y[0] = t[5];"},
        {true, "var t: f32[n]; t[0] = 1; for i in 1..n { t[i] = t[i - 1] + 1; y[i] = t[i]; }"},
        {false, "var t: f32[n]; for i in 1..n { t[i] = t[i - 1] + 1; y[i] = t[i]; }"},
        {true, "var t: f32[2, n]; forall i in 0..n { t[0, i] = 1; t[1, i] = 2; } y[0] = t[at[0], at[1]];"},
        {false, "var t: f32[3, n]; forall i in 0..n { t[0, i] = 1; t[1, i] = 2; } y[0] = t[at[0], at[1]];"},
        {false, "var t: f32[n, n]; forall i in 0..n { t[i, i] = 1; } y[0] = t[0, 1];"},
        {false, "var t: f32[8]; for k in 0..n { y[k] = t[0]; forall i in 0..8 { t[i] = 1; } }"},
        {false, "var t: f32[8]; for k in 0..m { forall i in 0..8 { t[i] = 1; } } y[0] = t[0];"},
        {true, "var t: f32[8]; t[0..4] = f32x4(1); t[4..8] = f32x4(2); y[0..4] = t[2..6];"},
        {false, "var t: f32[8]; store(t[0..4], f32x4(1), iota(4) < m); y[0] = t[3];"},
        {false, "var t: f32[8]; t[at[0]] = 1; y[0] = t[at[1]];"},
        {false, "var t: f32[8]; var k = 0; t[k] = 1; k += 1; y[0] = t[k];"},
    };
    Fixture *f = *state;
    EACH_CASE(item, cases) {
        compile(f, item->body);
        expect(f, coverage_writes_before_reads(f->context, f->kernel, variable(f, "t")), item->answer);
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(iterations_of_i_meet_on_y), TEST(iterations_of_i_and_j_meet_on_a),
        TEST(i_may_be_a_forall),         TEST(lanes_must_fit_the_distance),
        TEST(i_and_j_may_swap),          TEST(j_stays_a_forall_when_hoisted),
        TEST(i_and_j_may_fuse),          TEST(t_is_written_before_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
