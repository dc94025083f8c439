#include "drive/descriptor.h"

#include "config.h"
#include "device.h"
#include "drive/flops.h"
#include "emit/isa.h"
#include "emit/layout.h"
#include "emit/printer.h"
#include "ir/walk.h"
#include "passes/split_vectors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Context *context;
    Arena *arena;
    Printer *printer;
    DescribedVariantList variants;
} Describer;

static void set_string(Describer *describer, Fields *fields, const char *key, const char *text) {
    fields_text(fields, key, text ? layout_c_string(describer->arena, text) : "NULL");
}

static void set_code(Describer *describer, Fields *fields, const char *key, Expr *expr) {
    fields_text(fields, key, expr ? print_text(describer->printer, expr) : "");
}

static void set_block(Describer *describer, Fields *fields, const char *key, Block block) {
    names_open_scope(describer->printer->names);
    print_block(describer->printer, block);
    names_close_scope(describer->printer->names);
    fields_text(fields, key, printer_take(describer->printer));
}

/* An item that knows its place, under the key `counter`. */
static Fields *numbered_item(Fields *fields, const char *list, const char *counter, long long place) {
    Fields *item = fields_item(fields, list);
    fields_number(item, counter, place);
    return item;
}

const char *descriptor_member(Scalar scalar) {
    return scalar_is_float(scalar) ? "f" : scalar_is_unsigned(scalar) ? "u" : "i";
}

static const char *upper_case(Arena *arena, const char *text) {
    char *upper = arena_printf(arena, "%s", text);
    for (char *at = upper; *at; at++) *at = (char)toupper((unsigned char)*at);
    return upper;
}

static int place_of(const Kernel *kernel, const Var *parameter) {
    int place = 0;
    while (kernel->parameters.items[place] != parameter) place++;
    return place;
}

static bool define_table(Expr *expr, void *data) {
    Printer *printer = data;
    if (expr->var && expr->var->kind == VAR_TABLE && !names_of(printer->names, expr->var))
        print_table(printer, expr->var);
    return false;
}

static void define_bench_tables(Printer *printer, const Bench *bench) {
    expr_visit(bench->flops, define_table, printer);
    expr_visit(bench->bytes, define_table, printer);
    EACH (scalar, bench->scalars) expr_visit(scalar->value, define_table, printer);
    EACH (input, bench->inputs) {
        expr_visit(input->low, define_table, printer);
        expr_visit(input->high, define_table, printer);
        EACH (value, input->values) expr_visit(*value, define_table, printer);
        block_visit_exprs(input->fill, define_table, printer);
    }
}

static void define_tables(Printer *printer, const Kernel *kernel) {
    EACH (check, kernel->checks) expr_visit(check->condition, define_table, printer);
    EACH (parameter, kernel->parameters)
        for (int d = 0; d < (*parameter)->rank; d++) {
            expr_visit((*parameter)->dimensions[d].extent, define_table, printer);
            expr_visit((*parameter)->dimensions[d].stride, define_table, printer);
        }
    EACH (bench, kernel->benches) define_bench_tables(printer, bench);
}

/* From here on each parameter prints as its place in `arguments`. */
static void bind_parameters(Describer *describer, const Kernel *kernel) {
    for (int i = 0; i < kernel->parameters.count; i++) {
        const Var *var = kernel->parameters.items[i];
        const char *type = spell_type(describer->printer->speller, var->type);
        names_bind(describer->printer->names, var,
                   var->is_array ? arena_printf(describer->arena, "ARRAY(%s, %d)", type, i)
                                 : arena_printf(describer->arena, "SCALAR(%s, %d, %s)", type, i,
                                                descriptor_member(var->type.scalar)));
    }
}

static void describe_parameter(Describer *describer, const Var *var, Fields *fields) {
    static const char *const roles[] = {
        [VAR_VALUE] = "BY_VALUE", [VAR_IN] = "IN", [VAR_OUT] = "OUT", [VAR_INOUT] = "INOUT"};
    set_string(describer, fields, "name", var->name);
    fields_text(fields, "role", roles[var->kind]);
    fields_text(fields, "type", upper_case(describer->arena, scalar_name(var->type.scalar)));
    fields_text(fields, "c_type", spell_type(describer->printer->speller, var->type));
    fields_text(fields, "member", descriptor_member(var->type.scalar));
    fields_flag(fields, "is_array", var->is_array);
    fields_number(fields, "rank", var->rank);
    fields_number(fields, "alignment", var->alignment);
    fields_number(fields, "is_f16", var->storage == STORAGE_F16);
    fields_flag(fields, "dimensions", false);
    for (int d = 0; d < var->rank; d++) {
        Fields *dimension = numbered_item(fields, "dimensions", "d", d);
        set_code(describer, dimension, "extent", var->dimensions[d].extent);
        set_code(describer, dimension, "stride", var->dimensions[d].stride);
    }
}

/* A module may be run from any folder. */
static const char *absolute_path(Arena *arena, const char *path) {
    if (!path || *path == '/') return path;
    char *folder = realpath(".", NULL);
    path = arena_printf(arena, "%s/%s", folder ? folder : ".", path);
    free(folder);
    return path;
}

static void describe_input(Describer *describer, const Kernel *kernel, const BenchInput *input, Fields *fields) {
    static const char *const kinds[] = {
        [INPUT_RANDOM] = "RANDOM", [INPUT_LIST] = "LIST", [INPUT_FILE] = "FILE", [INPUT_EXPRESSION] = "EXPRESSION"};
    ExprList values = input->values;
    Expr *range[] = {input->low, input->high};
    if (input->kind == INPUT_RANDOM) values = (ExprList){range, 2, 2};
    fields_number(fields, "p", place_of(kernel, input->array));
    fields_text(fields, "kind", kinds[input->kind]);
    fields_number(fields, "count", values.count);
    set_string(describer, fields, "path", absolute_path(describer->arena, input->path));
    Kernel filling = {.parameters = kernel->parameters, .body = block_copy(describer->context, input->fill, NULL)};
    pass_split_vectors(describer->context, &filling, &(Machine){0});
    set_block(describer, fields, "fill", filling.body);
    fields_flag(fields, "values", false);
    for (int i = 0; i < values.count; i++) {
        Fields *value = numbered_item(fields, "values", "place", i);
        fields_text(value, "member", descriptor_member(values.items[i]->type.scalar));
        set_code(describer, value, "value", values.items[i]);
    }
}

static void describe_case(Describer *describer, const Kernel *kernel, const Bench *bench, Fields *fields) {
    set_string(describer, fields, "label", bench->label);
    fields_number(fields, "repeat", bench->repeat);
    set_code(describer, fields, "tolerance",
             expr_constant(describer->context, type_of(SCALAR_F64, 1), (Value){.f = bench->tolerance}));
    set_code(describer, fields, "flops", bench->flops);
    set_code(describer, fields, "bytes", bench->bytes);
    fields_flag(fields, "scalars", false);
    EACH (scalar, bench->scalars) {
        Fields *item = numbered_item(fields, "scalars", "p", place_of(kernel, scalar->parameter));
        set_string(describer, item, "name", scalar->parameter->name);
        fields_text(item, "member", descriptor_member(scalar->parameter->type.scalar));
        set_code(describer, item, "value", scalar->value);
    }
    fields_number(fields, "input_count", bench->inputs.count);
    fields_flag(fields, "inputs", false);
    for (int i = 0; i < bench->inputs.count; i++)
        describe_input(describer, kernel, &bench->inputs.items[i], numbered_item(fields, "inputs", "i", i));
}

static void describe_flops(Describer *describer, const Kernel *kernel, Fields *fields) {
    bool is_wanted = false;
    EACH (bench, kernel->benches) is_wanted |= !bench->flops;
    Var *total = var_new(describer->context, VAR_LOCAL, "total", type_of(SCALAR_F64, 1));
    names_bind(describer->printer->names, total, "total");
    Block tally = {0};
    fields_flag(fields, "is_counted", is_wanted && flops_count(describer->context, kernel, total, &tally));
    set_block(describer, fields, "tally", tally);
}

static void describe_variant(Describer *describer, const DescribedVariant *variant, int entry, Fields *fields) {
    const Toolchain *toolchain = variant->toolchain;
    const char *symbol = variant->generation->entries.items[entry].name;
    fields_text(fields, "symbol", arena_printf(describer->arena, "%s%s", symbol, toolchain->symbol_ending));
    set_string(describer, fields, "name", variant->name);
    set_string(describer, fields, "target", toolchain->target);
    set_string(describer, fields, "isa", variant->isa);
    set_string(describer, fields, "flags", variant->flags);
    fields_text(fields, "device", upper_case(describer->arena, kgen_device_kind_name(toolchain->device)));
    fields_flag(fields, "is_queued", toolchain->device != KGEN_CPU);
    const Table *least = LAST(variant->generation->entries.items[entry].variants).table;
    bool is_c = strcmp(toolchain->target, "c") == 0;
    fields_text(fields, "test", is_c ? isa_test(least) : "");
    fields_text(fields, "test_setup", is_c ? isa_test_setup(least) : "");
}

static void describe_signature(Describer *describer, const Kernel *kernel, Fields *fields) {
    Type result = kernel->result ? kernel->result->type : TYPE_VOID;
    fields_text(fields, "result", kernel->result ? spell_type(describer->printer->speller, result) : "");
    fields_text(fields, "result_type",
                kernel->result ? upper_case(describer->arena, scalar_name(result.scalar)) : "VOID");
    fields_number(fields, "parameter_count", kernel->parameters.count);
    fields_flag(fields, "parameters", false);
    for (int i = 0; i < kernel->parameters.count; i++)
        describe_parameter(describer, kernel->parameters.items[i], numbered_item(fields, "parameters", "p", i));
    fields_flag(fields, "checks", false);
    EACH (check, kernel->checks) {
        Fields *item = fields_item(fields, "checks");
        set_code(describer, item, "condition", check->condition);
        set_string(describer, item, "reason", check->reason);
    }
}

static void describe_kernel(Describer *describer, int index, Fields *fields) {
    const DescribedVariant *first = &describer->variants.items[0];
    const Entry *entry = &first->generation->entries.items[index];
    const Kernel *kernel = entry->kernel;
    set_string(describer, fields, "name",
               arena_strndup(describer->arena, entry->name, strlen(entry->name) - strlen(first->suffix)));
    bind_parameters(describer, kernel);
    describe_signature(describer, kernel, fields);
    describe_flops(describer, kernel, fields);
    fields_number(fields, "case_count", kernel->benches.count);
    fields_flag(fields, "cases", false);
    for (int i = 0; i < kernel->benches.count; i++)
        describe_case(describer, kernel, &kernel->benches.items[i], numbered_item(fields, "cases", "c", i));
    fields_number(fields, "variant_count", describer->variants.count);
    for (int i = 0; i < describer->variants.count; i++)
        describe_variant(describer, &describer->variants.items[i], index, numbered_item(fields, "variants", "v", i));
}

const char *descriptor_source(Context *context, const char *module_name, DescribedVariantList variants, bool has_main) {
    const Generation *generation = variants.items[0].generation;
    int errors = context->diagnostics.error_count;
    const Table *table = table_load(generation->templates, "module/descriptor.yaml");
    if (!table) return NULL;
    Helpers helpers = {0};
    Printer *printer = printer_new(speller_new(context, table, names_new(context, table), &helpers));
    Describer describer = {context, context->arena, printer, variants};
    Fields *fields = fields_new(context->arena);
    EACH (entry, generation->entries) define_tables(printer, entry->kernel);
    fields_text(fields, "tables", printer_take(printer));
    fields_flag(fields, "kernels", false);
    for (int i = 0; i < generation->entries.count; i++)
        describe_kernel(&describer, i, numbered_item(fields, "kernels", "k", i));
    fields_number(fields, "kernel_count", generation->entries.count);
    fields_text(fields, "helpers", helpers_text(context->arena, &helpers));
    fields_flag(fields, "has_main", has_main);
    fields_flag(fields, "has_ranks", generation->options.has_mpi);
    set_string(&describer, fields, "module", module_name);
    set_string(&describer, fields, "generator", PACKAGE_STRING);
    set_string(&describer, fields, "source_hash", tuning_source_hash(generation));
    const char *text = template_render(generation->templates, "module/descriptor.c", fields);
    return context->diagnostics.error_count == errors ? text : NULL;
}
