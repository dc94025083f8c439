#include "vector_case.h"

#include "ir/evaluate.h"
#include "reference/reference.h"

#include <math.h>
#include <string.h>

enum { MOST_REGISTERS = 8 };

uint64_t case_random(Cases *cases, uint64_t limit) {
    cases->seed = cases->seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (cases->seed ^ (cases->seed >> 31)) * 0xbf58476d1ce4e5b9U;
    mixed ^= mixed >> 29;
    return limit ? mixed % limit : mixed;
}

static double random_float(Cases *cases) {
    static const double edges[] = {
        0,          0.5,          1,        1.5,        2.5,    0.49999997, 0x1.fffffffffffffp-2,
        0x1p23 + 1, 0x1p23 - 0.5, 0x1p31,   0x1p52 + 1, 0x1p63, 1e-40,      1e-310,
        3e38,       1e308,        INFINITY, NAN};
    double size = ldexp((double)case_random(cases, 0), (int)case_random(cases, case_random(cases, 2) ? 10 : 70) - 68);
    if (!case_random(cases, 4)) size = edges[case_random(cases, COUNT_OF(edges))];
    return case_random(cases, 2) ? size : -size;
}

Value case_random_value(Cases *cases, Scalar scalar) {
    if (scalar == SCALAR_BOOL) return (Value){.u = case_random(cases, 2)};
    if (scalar_is_float(scalar)) return value_normalize(scalar, (Value){.f = random_float(cases)});
    uint64_t top = UINT64_C(1) << case_random(cases, 8 * scalar_bytes(scalar));
    uint64_t size = case_random(cases, 3) ? top | case_random(cases, top) : top - case_random(cases, 2);
    return value_normalize(scalar, (Value){.u = case_random(cases, 3) ? size : -size});
}

/* Masks have runs, so that some vectors are all true and some all false. */
static void fill(Cases *cases, int array, Scalar scalar, int count) {
    Value *values = cases->values[array] = NEW_ARRAY(cases->context->arena, Value, count);
    for (int k = 0; k < count; k++) {
        bool is_in_run = scalar == SCALAR_BOOL && k < LENGTH / 2;
        values[k] = is_in_run ? (Value){.i = k < LENGTH / 4} : case_random_value(cases, scalar);
    }
}

void case_shorten(Cases *cases, int array, int count) {
    var_shape(cases->context, cases->arrays[array], 1, NULL, (Expr *[]){expr_index(cases->context, count)});
}

static void declare_parameters(Cases *cases, const Scalar *scalars) {
    static const char *const names[] = {"a", "b", "c", "m", "index", "r"};
    Context *context = cases->context;
    for (int k = 0; k < ARRAY_COUNT; k++) {
        cases->arrays[k] = var_new(context, k == RESULT ? VAR_INOUT : VAR_IN, names[k], type_of(scalars[k], 1));
        fill(cases, k, scalars[k], k == A || k == RESULT ? LONG : LENGTH);
        case_shorten(cases, k, LENGTH);
        PUSH(context->arena, cases->kernel->parameters, cases->arrays[k]);
    }
    PUSH(context->arena, cases->kernel->parameters, var_new(context, VAR_VALUE, "k", TYPE_INDEX));
    cases->k = expr_var(context, LAST(cases->kernel->parameters));
}

bool case_begin(Cases *cases, Scalar operand, Scalar index, Scalar result, const char *format, ...) {
    Context *context = cases->context;
    int widest = scalar_bytes(scalar_bytes(operand) > scalar_bytes(result) ? operand : result);
    int most_lanes = cases->machine->vector_bytes ? MOST_REGISTERS * cases->machine->vector_bytes / widest : 4;
    if (cases->lanes > most_lanes || case_random(cases, cases->one_in)) return false;
    cases->record = (CaseRecord){.element_bytes = scalar_bytes(result), .is_float = scalar_is_float(result)};
    va_list arguments;
    va_start(arguments, format);
    snprintf(cases->record.description, sizeof cases->record.description, "%s, %s to %s",
             arena_vprintf(context->arena, format, arguments),
             type_name(context->arena, type_of(operand, cases->lanes)), scalar_name(result));
    va_end(arguments);
    if (!strstr(cases->record.description, cases->words)) return false;
    snprintf(cases->record.function, sizeof cases->record.function, "case_%d", cases->generation->entries.count);
    cases->kernel = NEW(context->arena, Kernel);
    cases->kernel->name = arena_printf(context->arena, "%s", cases->record.function);
    declare_parameters(cases, (Scalar[]){operand, operand, operand, SCALAR_BOOL, index, result});
    Stmt *loop = stmt_loop(context, "i", expr_index(context, 0), expr_index(context, LENGTH));
    loop->step = cases->lanes;
    loop->comment = arena_printf(context->arena, "%s", cases->record.description);
    block_add(context, &cases->kernel->body, loop);
    cases->i = expr_var(context, loop->var);
    cases->body = &loop->body;
    return true;
}

static Expr *run_of(Cases *cases, int array, int lanes) {
    Expr *subscript = expr_ramp(cases->context, cases->i, expr_index(cases->context, 1), lanes);
    return expr_load(cases->context, cases->arrays[array], &subscript, NULL);
}

Expr *case_load(Cases *cases, int array) {
    return run_of(cases, array, cases->lanes);
}

static void write_record(Cases *cases) {
    Arena *arena = cases->context->arena;
    ReferenceArgument arguments[ARRAY_COUNT + 1] = {[ARRAY_COUNT].value.i = cases->record.scalar_argument};
    int count = 0;
    for (int k = 0; k < ARRAY_COUNT; k++) {
        Scalar scalar = cases->arrays[k]->type.scalar;
        count = (int)var_element_count(cases->context, cases->arrays[k])->value.i;
        cases->record.bytes[k] = count * scalar_bytes(scalar);
        char *data = arguments[k].data = arena_alloc(arena, cases->record.bytes[k]);
        for (int at = 0; at < count; at++) value_store(scalar, data + at * scalar_bytes(scalar), cases->values[k][at]);
    }
    fwrite(&cases->record, sizeof cases->record, 1, cases->records);
    for (int k = 0; k < ARRAY_COUNT; k++) fwrite(arguments[k].data, 1, cases->record.bytes[k], cases->records);
    arguments[RESULT].tolerances = NEW_ARRAY(arena, double, count);
    ReferenceRun run =
        reference_run(cases->context, &(ReferenceCall){cases->kernel, arguments, REFERENCE_MAX_STEPS, false});
    if (run.status != REFERENCE_DONE) BUG("%s: %s", cases->record.description, run.message);
    fwrite(arguments[RESULT].data, 1, cases->record.bytes[RESULT], cases->records);
    fwrite(arguments[RESULT].tolerances, sizeof(double), count, cases->records);
}

void case_end(Cases *cases, Expr *value) {
    Context *context = cases->context;
    if (value) block_add(context, cases->body, stmt_assign(context, run_of(cases, RESULT, value->type.lanes), value));
    write_record(cases);
    Entry entry = {.name = cases->kernel->name, .kernel = cases->kernel};
    PUSH(context->arena, entry.variants, {cases->table, cases->machine, cases->kernel});
    PUSH(context->arena, cases->generation->entries, entry);
}
