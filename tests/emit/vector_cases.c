/* vector_cases ISA ONE_IN SEED [WORDS]: writes ISA.c, with a kernel for one in ONE_IN of the combinations of operation,
 * type and width, and ISA.records, with their inputs and the reference interpreter's results. vector_driver compares
 * the two. WORDS keeps only the cases whose description holds them. */
#include "vector_case.h"

#include "emit/isa.h"
#include "ir/evaluate.h"

#include <stdlib.h>

typedef enum { PLAIN, UNIFORM_FIRST, UNIFORM_SECOND, CONSTANT_SECOND, AS_UPDATE, FORM_COUNT } Form;

static bool applies(Op op, Scalar scalar) {
    switch (op_info(op)->kind) {
    case OP_KIND_NUMBER: return scalar != SCALAR_BOOL;
    case OP_KIND_INTEGER: return scalar_is_integer(scalar);
    case OP_KIND_BITS: return !scalar_is_float(scalar);
    case OP_KIND_TRUTH: return scalar == SCALAR_BOOL && op == OP_NOT;
    case OP_KIND_COMPARE: return op == OP_ISNAN ? scalar_is_float(scalar) : scalar != SCALAR_BOOL || op >= OP_EQ;
    default: return scalar_is_float(scalar);
    }
}

/* Redraws the operands of each lane, other than the uniform one, until the operation does not fault. */
static void avoid_faults(Cases *cases, Op op, Scalar from, Scalar to, int uniform) {
    Value result, operands[3];
    for (int lane = 0; lane < LENGTH; lane++) {
        for (int k = 0; k < 3; k++) operands[k] = cases->values[k][k == uniform ? 0 : lane];
        for (int attempt = 0; evaluate_op(op, from, to, operands, &result) != FAULT_NONE; attempt++)
            for (int k = 0; k < 3; k++)
                if (k != uniform || (lane == 0 && attempt > 50)) operands[k] = case_random_value(cases, from);
        for (int k = 0; k < 3; k++) cases->values[k][lane] = operands[k];
    }
}

static void add_update(Cases *cases, Op op, Expr *a, Expr *b) {
    Expr *total = block_var(cases->context, cases->body, "total", a);
    block_add(cases->context, cases->body, stmt_update(cases->context, total, op, b));
    case_end(cases, total);
}

static void add_lanewise(Cases *cases, Op op, Scalar scalar, Form form) {
    Context *context = cases->context;
    const OpInfo *info = op_info(op);
    Scalar to = info->kind == OP_KIND_COMPARE ? SCALAR_BOOL : scalar;
    bool updates =
        op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_MIN || op == OP_MAX || info->kind == OP_KIND_BITS;
    if ((form != PLAIN && info->arity != 2) || (form == AS_UPDATE && !updates)) return;
    if (!case_begin(cases, scalar, SCALAR_U8, to, "%s in form %d", info->key, form)) return;
    int uniform = form == UNIFORM_FIRST ? A : form == UNIFORM_SECOND || form == CONSTANT_SECOND ? B : -1;
    avoid_faults(cases, op, scalar, to, uniform);
    cases->record.ignores_sign_of_zero = op == OP_MIN || op == OP_MAX;
    Expr *args[] = {case_load(cases, A), case_load(cases, B), case_load(cases, C)}, *zero = expr_index(context, 0);
    if (uniform >= 0) args[uniform] = expr_load(context, cases->arrays[uniform], &zero, NULL);
    if (form == CONSTANT_SECOND) args[B] = expr_constant(context, args[B]->type, cases->values[B][0]);
    if (form == AS_UPDATE)
        add_update(cases, op, args[A], args[B]);
    else if (info->arity == 1)
        case_end(cases, expr_unary(context, op, args[A]));
    else if (info->arity == 2)
        case_end(cases, expr_binary(context, op, args[A], args[B]));
    else
        case_end(cases, expr_ternary(context, op, args[A], args[B], args[C]));
}

static void add_cast(Cases *cases, Op op, Scalar from, Scalar to, bool is_of_variable) {
    bool narrows = scalar_is_integer(from) && scalar_is_integer(to) && scalar_bytes(to) < scalar_bytes(from);
    bool is_alike = scalar_bytes(to) == scalar_bytes(from) && from != SCALAR_BOOL && to != SCALAR_BOOL;
    if (from == to || (op == OP_SATURATE && !narrows) || (op == OP_BITCAST && !is_alike)) return;
    if (!case_begin(cases, from, SCALAR_U8, to, "%s", op_info(op)->key)) return;
    avoid_faults(cases, op, from, to, -1);
    Expr *a = case_load(cases, A);
    if (is_of_variable) a = block_var(cases->context, cases->body, "x", a);
    case_end(cases, expr_cast(cases->context, op, to, a));
}

static Expr *comparison(Cases *cases, Op op) {
    return expr_binary(cases->context, op, case_load(cases, A), case_load(cases, B));
}

/* Masks of one width select lanes of another. */
static void add_select(Cases *cases, Scalar compared, Scalar selected, int form) {
    Context *context = cases->context;
    if (compared == SCALAR_BOOL || (form > 4 ? selected != compared : form > 2 && !scalar_is_unsigned(selected)))
        return;
    if (!case_begin(cases, compared, selected, selected, "select in form %d", form)) return;
    Expr *mask = comparison(cases, OP_LT), *yes = case_load(cases, INDEX), *no = case_load(cases, RESULT);
    if (form == 1) {
        mask = block_var(context, cases->body, "live", mask);
        block_add(context, cases->body, stmt_update(context, mask, OP_XOR, case_load(cases, MASK)));
        no = expr_number(context, no->type, 0);
    }
    if (form == 2) yes = expr_number(context, no->type, 0);
    if (form == 5) yes = case_load(cases, A), no = case_load(cases, B);
    if (form == 6) yes = case_load(cases, B), no = case_load(cases, A);
    if (form == 3) yes = expr_plus(context, no, 1);
    if (form == 4)
        case_end(cases, expr_add(context, no, expr_convert(context, selected, mask)));
    else
        case_end(cases, expr_ternary(context, OP_SELECT, mask, yes, no));
}

static void add_across(Cases *cases, Op op, Scalar scalar) {
    Context *context = cases->context;
    bool tests = op == OP_ANY || op == OP_ALL;
    if (scalar == SCALAR_BOOL ||
        !case_begin(cases, scalar, scalar, tests ? SCALAR_BOOL : scalar, "%s", op_info(op)->key))
        return;
    cases->record.ignores_sign_of_zero = op != OP_HSUM;
    if (!tests) {
        case_end(cases, expr_unary(context, op, case_load(cases, A)));
        return;
    }
    for (int lane = 0; lane < LENGTH; lane++) {
        cases->values[A][lane] = (Value){0};
        cases->values[B][lane] = (Value){.u = case_random(cases, 2 * cases->lanes) ? 0 : 1};
        if (scalar_is_float(scalar)) cases->values[B][lane].f = (double)cases->values[B][lane].u;
    }
    case_end(cases, expr_unary(context, op, comparison(cases, op == OP_ANY ? OP_NE : OP_EQ)));
}

static Expr *shuffled(Cases *cases, Expr *a, Expr *b, int lanes) {
    int picks[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) picks[lane] = (int)case_random(cases, 2 * a->type.lanes);
    return expr_shuffle(cases->context, a, b, picks, lanes);
}

static Expr *rearranged(Cases *cases, int form, Expr *a, Expr *b) {
    Context *context = cases->context;
    int lanes = cases->lanes, half = lanes / 2, part = lanes > 4 ? lanes / 4 : half;
    Expr *lane = form % 2 ? cases->k : expr_index(context, cases->record.scalar_argument), *items[MAX_LANES];
    switch (form) {
    case 0:
    case 1: return expr_binary(context, OP_EXTRACT, a, lane);
    case 2:
    case 3: return expr_ternary(context, OP_INSERT, a, lane, expr_slice(context, b, 1, 1));
    case 4: return shuffled(cases, a, b, lanes);
    case 5: return shuffled(cases, a, a, half > 1 ? half : lanes);
    case 6:
        return part > 1 ? shuffled(cases, expr_slice(context, a, 0, part), expr_slice(context, b, part, part), lanes)
                        : a;
    case 7: return expr_binary(context, OP_CONCAT, expr_slice(context, a, half, half), expr_slice(context, b, 0, half));
    case 8:
        for (int k = 0; k < lanes; k++) items[k] = expr_slice(context, k % 2 ? a : b, lanes - 1 - k, 1);
        return expr_new(context, OP_VECTOR, a->type, lanes, items);
    case 9:
        return expr_ternary(context, OP_CHOOSE, expr_slice(context, case_load(cases, MASK), 1, 1),
                            shuffled(cases, b, a, lanes), b);
    default: block_add(context, cases->body, stmt_assign(context, a, shuffled(cases, a, a, lanes))); return a;
    }
}

static void add_rearrangement(Cases *cases, Scalar scalar, int form, bool is_of_masks) {
    if (is_of_masks && !scalar_is_unsigned(scalar)) return;
    if (!case_begin(cases, scalar, SCALAR_U8, is_of_masks ? SCALAR_BOOL : scalar, "rearrangement %d", form)) return;
    cases->record.scalar_argument = (int64_t)case_random(cases, cases->lanes);
    Expr *a = block_var(cases->context, cases->body, "x", is_of_masks ? comparison(cases, OP_LT) : case_load(cases, A));
    case_end(cases, rearranged(cases, form, a, case_load(cases, is_of_masks ? MASK : B)));
}

/* Ramps as numbers, and in the tests of a loop's tail. */
static void add_ramp(Cases *cases, Scalar scalar, int form) {
    Context *context = cases->context;
    if (!case_begin(cases, scalar, SCALAR_U8, scalar, "ramp %d", form)) return;
    cases->record.scalar_argument = form == 1 ? (INT64_C(1) << 40) + 77 : 77;
    if (form < 2) {
        Expr *base = expr_sub(context, cases->i, cases->k);
        case_end(cases, expr_convert(context, scalar, expr_ramp(context, base, expr_index(context, 3), cases->lanes)));
        return;
    }
    Expr *sides[] = {expr_ramp(context, cases->i, expr_index(context, 1), cases->lanes), cases->k};
    Expr *mask = expr_binary(context, (Op)(OP_LT + (form - 2) / 2), sides[form % 2], sides[1 - form % 2]);
    case_end(cases, expr_ternary(context, OP_SELECT, mask, case_load(cases, A), case_load(cases, B)));
}

/* Narrow integers, widened for the sake of one operation. */
static Expr *widened_operation(Cases *cases, Scalar wide, int form) {
    Context *context = cases->context;
    Expr *a = expr_convert(context, wide, case_load(cases, A)), *b = expr_convert(context, wide, case_load(cases, B));
    switch (form) {
    case 0: return a;
    case 1: return expr_convert(context, wide, comparison(cases, OP_LT));
    case 2: return expr_mul(context, a, b);
    case 3: return expr_unary(context, OP_ABS, expr_sub(context, a, b));
    case 4: return expr_add(context, a, b);
    case 5: return expr_sub(context, a, b);
    default:
        return expr_binary(context, OP_SHR, expr_plus(context, expr_add(context, a, b), 1),
                           expr_number(context, a->type, 1));
    }
}

static void add_widened(Cases *cases, Scalar narrow, Scalar wide, int form, bool is_summed) {
    Context *context = cases->context;
    if (!scalar_is_integer(narrow) || !scalar_is_integer(wide) || scalar_bytes(wide) <= scalar_bytes(narrow)) return;
    bool may_overflow =
        scalar_is_signed(wide) && scalar_is_unsigned(narrow) && scalar_bytes(wide) == 2 * scalar_bytes(narrow);
    if ((form == 2 && may_overflow) || (is_summed ? form > 3 : form < 2)) return;
    if (!case_begin(cases, narrow, SCALAR_U8, is_summed || form == 2 ? wide : narrow, "form %d in %s", form,
                    scalar_name(wide)))
        return;
    Expr *value = widened_operation(cases, wide, form);
    if (!is_summed) {
        case_end(cases, form == 2 ? value : expr_cast(context, OP_SATURATE, narrow, value));
        return;
    }
    Expr *total = block_var(context, cases->body, "total", expr_number(context, value->type, 0));
    total->var->is_total = true;
    block_add(context, cases->body, stmt_update(context, total, OP_ADD, value));
    case_end(cases, expr_unary(context, OP_HSUM, total));
}

typedef struct {
    int stride;   /* of a ramp, or the scale of an index */
    Scalar index; /* SCALAR_VOID for a ramp */
    bool is_stride_variable;
} Pattern;

/* The array ends with the last element that a live lane reaches, so any other access past it crashes. */
static Expr *place_in(Cases *cases, int array, Pattern pattern, bool is_masked) {
    Context *context = cases->context;
    int live = is_masked ? LENGTH - 3 : LENGTH, first = pattern.stride < 0 ? (live - 1) * -pattern.stride : 0;
    for (int lane = 0; lane < LENGTH; lane++) {
        cases->values[MASK][lane].i &= lane < live;
        cases->values[INDEX][lane].u = !is_masked || cases->values[MASK][lane].i ? case_random(cases, 100) : 127;
    }
    cases->record.scalar_argument = pattern.stride;
    Expr *stride = pattern.is_stride_variable ? cases->k : expr_index(context, pattern.stride);
    Expr *positions = pattern.index ? expr_convert(context, SCALAR_I64, case_load(cases, INDEX))
                                    : expr_ramp(context, cases->i, expr_index(context, 1), cases->lanes);
    Expr *subscript = expr_plus(context, expr_mul(context, positions, stride), first + 1);
    case_shorten(cases, array, (pattern.index ? 99 : live - 1) * abs(pattern.stride) + 2);
    return expr_load(context, cases->arrays[array], &subscript, is_masked ? case_load(cases, MASK) : NULL);
}

static void add_access(Cases *cases, Scalar scalar, Pattern pattern, bool is_masked, int form) {
    static const char *const forms[] = {"load", "store", "update"};
    Context *context = cases->context;
    if (!case_begin(cases, scalar, pattern.index ? pattern.index : SCALAR_U8, scalar, "%s%s, stride %d, index %s",
                    is_masked ? "masked " : "", forms[form], pattern.stride, scalar_name(pattern.index)))
        return;
    Expr *place = place_in(cases, form ? RESULT : A, pattern, is_masked);
    Stmt *store = stmt_assign(context, place, case_load(cases, B));
    if (form == 2) store->update = scalar_is_float(scalar) ? OP_ADD : OP_XOR;
    if (form) block_add(context, cases->body, store);
    case_end(cases, form ? NULL : place);
}

static void add_column(Cases *cases, Scalar scalar, int columns, int column) {
    Context *context = cases->context;
    if (!case_begin(cases, scalar, SCALAR_U8, scalar, "column %d of %d", column, columns)) return;
    var_shape(context, cases->arrays[A], 2, NULL,
              (Expr *[]){expr_index(context, LENGTH), expr_index(context, columns)});
    Expr *subscripts[] = {expr_ramp(context, cases->i, expr_index(context, 1), cases->lanes),
                          expr_index(context, column)};
    case_end(cases, expr_load(context, cases->arrays[A], subscripts, NULL));
}

static void add_accesses(Cases *cases, Scalar scalar) {
    static const Pattern patterns[] = {{.stride = 1},
                                       {.stride = -1},
                                       {.stride = 0},
                                       {.stride = 2},
                                       {.stride = 3},
                                       {.stride = 4},
                                       {.stride = -2},
                                       {3, .is_stride_variable = true},
                                       {1, .index = SCALAR_I32},
                                       {1, .index = SCALAR_U8},
                                       {1, .index = SCALAR_I64},
                                       {3, SCALAR_I32, true}};
    for (int k = 0; k < COUNT_OF(patterns); k++)
        for (int form = 0; form < 6; form++) add_access(cases, scalar, patterns[k], form % 2, form / 2);
    for (int columns = 2; columns <= 4; columns++)
        for (int column = 0; column < columns; column++) add_column(cases, scalar, columns, column);
}

static void add_cases_of(Cases *cases, Scalar scalar) {
    for (Op op = OP_NEG; op_info(op)->kind <= OP_KIND_COMPARE; op++)
        for (Form form = PLAIN; form < FORM_COUNT && applies(op, scalar); form++) add_lanewise(cases, op, scalar, form);
    for (Scalar to = SCALAR_BOOL; to <= SCALAR_F64; to++) {
        for (Op op = OP_CONVERT; op <= OP_BITCAST; op++)
            for (int form = 0; form < 2; form++) add_cast(cases, op, scalar, to, form);
        for (int form = 0; form < 7; form++) add_select(cases, scalar, to, form);
    }
    if (cases->lanes == 1) return;
    for (Op op = OP_HSUM; op <= OP_ALL; op++) add_across(cases, op, scalar);
    for (int form = 0; form < 26; form++) add_rearrangement(cases, scalar, form / 2, form % 2);
    for (Scalar wide = SCALAR_I16; wide <= SCALAR_U64; wide++)
        for (int form = 0; form < 14; form++) add_widened(cases, scalar, wide, form / 2, form % 2);
    for (int form = 0; form < 10; form++) add_ramp(cases, scalar, form);
    if (!scalar_is_signed(scalar) || scalar == SCALAR_I32) add_accesses(cases, scalar);
}

static bool write_cases(Context *context, const char *isa, int one_in, uint64_t seed, const char *words) {
    Templates templates = {.context = context};
    TableList tables = isa_choose(&templates, (StringList){&isa, 1, 1});
    Generation generation = {context,
                             {.path = "cases", .stem = isa, .is_standalone = true},
                             target_named("c"),
                             table_load(&templates, "isa/scalar.yaml"),
                             .templates = &templates};
    if (!tables.count) return false;
    Cases cases = {context,
                   &generation,
                   tables.items[0],
                   table_machine(context->arena, tables.items[0]),
                   fopen(arena_printf(context->arena, "%s.records", isa), "wb"),
                   seed,
                   .one_in = one_in,
                   .words = words};
    if (!cases.records) return false;
    for (cases.lanes = 1; cases.lanes <= MAX_LANES; cases.lanes *= 2)
        for (Scalar scalar = SCALAR_BOOL; scalar <= SCALAR_F64; scalar++) add_cases_of(&cases, scalar);
    if (fclose(cases.records) != 0 || !generate_emit(&generation)) return false;
    FILE *source = fopen(generation.files.items[0].name, "w");
    return source && fputs(generation.files.items[0].text, source) != EOF && fclose(source) == 0;
}

int main(int argc, char **argv) {
    if (argc < 4) return EXIT_FAILURE;
    Context *context = context_new();
    context->float_mode = FLOAT_STRICT;
    context->omits_checks = true;
    bool is_written = write_cases(context, argv[1], (int)strtol(argv[2], NULL, 10), strtoull(argv[3], NULL, 10),
                                  argc > 4 ? argv[4] : "");
    diagnostics_print(context, stderr);
    context_free(context);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
