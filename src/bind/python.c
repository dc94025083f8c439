/* A ctypes module. It checks types, shapes and layouts itself, and leaves the promises to the entry point, which it
 * calls through a gate that is added to the main source. The gate gives a failure's reason instead of aborting. */
#include "bind/binding.h"

#include "bind/sizes.h"
#include "emit/layout.h"
#include "emit/printer.h"
#include "support.h"

#include <string.h>

/* Between triple quotes. */
static const char *quoted_line(Arena *arena, const char *line) {
    Text text = {.arena = arena};
    for (const char *at = layout_comment(arena, line + (*line == ' ')); *at; at++)
        text_printf(&text, "%s%c", *at == '\\' || *at == '"' ? "\\" : "", *at);
    return text_string(&text);
}

static void describe_documentation(Arena *arena, Fields *fields, const Kernel *kernel) {
    StringList lines = layout_lines(arena, kernel->documentation ? kernel->documentation : "");
    EACH (line, lines) *line = quoted_line(arena, *line);
    fields_text(fields, "documentation", layout_join(arena, lines, "\n"));
}

/* The name holds a hash of the signature, so a module never calls into a library from another version of the source. */
static const char *gate_name(const Binding *binding, const Entry *entry) {
    const char *signature = binding_signature(binding->context, entry->kernel);
    KgenHash hash = kgen_hash_new();
    kgen_hash_add(&hash, signature, strlen(signature));
    char text[KGEN_HASH_TEXT_BYTES];
    kgen_hash_text(hash, text);
    return arena_printf(binding->context->arena, "kg_python_%s_%.8s", binding_symbol(binding, entry), text);
}

static void describe_shape(Printer *printer, Fields *fields, const Var *array) {
    Arena *arena = printer->context->arena;
    ExprList extents = binding_extents(arena, array);
    StringList texts = {0};
    EACH (extent, extents) PUSH(arena, texts, print_text(printer, *extent));
    fields_number(fields, "rank", extents.count);
    fields_text(fields, "shape",
                arena_printf(arena, "(%s%s)", layout_join(arena, texts, ", "), texts.count == 1 ? "," : ""));
    fields_text(fields, "leading", array->leading ? print_text(printer, array->leading) : NULL);
}

static void name_measure(Printer *printer, const Measure *measure, const Kernel *kernel) {
    int place = 1;
    while (kernel->parameters.items[place - 1] != measure->array) place++;
    Spelled operands[] = {print_expr(printer, expr_index(printer->context, place)),
                          print_expr(printer, expr_index(printer->context, measure->axis))};
    const char *form = measure->axis == LEADING_AXIS ? "leading" : "extent";
    names_bind(printer->names, measure->reading,
               spell(printer->speller, form, TYPE_INDEX, TYPE_INDEX, 2, operands).text);
}

static void describe_sizes(Binding *binding, Printer *printer, Fields *fields, const Sizes *sizes) {
    fields_flag(fields, "sizes", false);
    EACH (size, sizes->sizes) {
        Fields *item = fields_item(fields, "sizes");
        Scalar scalar = size->parameter->type.scalar;
        fields_text(item, "name", names_of(binding->names, size->parameter));
        fields_text(item, "value", print_text(printer, size->value));
        fields_text(item, "limits",
                    scalar == SCALAR_I64 ? NULL : table_text(binding->table, scalar_name(scalar), "limits"));
    }
}

static void add_function(Binding *binding, Printer *printer, const Entry *entry, const char *name) {
    Arena *arena = binding->context->arena;
    const Kernel *kernel = entry->kernel;
    Fields **parameters = NEW_ARRAY(arena, Fields *, kernel->parameters.count);
    names_open_scope(binding->names);
    const char *stream = binding->is_cuda ? names_take(binding->names, "stream") : NULL;
    Fields *fields = binding_add_entry(binding, entry, parameters);
    fields_text(fields, "function", name);
    fields_text(fields, "gate", gate_name(binding, entry));
    fields_text(fields, "stream", stream);
    fields_text(fields, "answer", names_take(binding->names, "result"));
    describe_documentation(arena, fields, kernel);
    Sizes sizes = sizes_infer(binding->context, kernel);
    for (int k = 0; k < kernel->parameters.count; k++) {
        const Var *parameter = kernel->parameters.items[k];
        printer->speller->location = parameter->location;
        fields_flag(parameters[k], "is_inferred", sizes_give(&sizes, parameter));
        describe_shape(printer, parameters[k], parameter);
    }
    EACH (measure, sizes.measures) name_measure(printer, measure, kernel);
    describe_sizes(binding, printer, fields, &sizes);
    names_close_scope(binding->names);
}

void bind_python(Binding *binding) {
    Generation *generation = binding->generation;
    Arena *arena = binding->context->arena;
    Helpers helpers = {0};
    Printer *printer = printer_new(speller_new(binding->context, binding->table, binding->names, &helpers));
    StringList names = {0};
    EACH (entry, generation->entries) PUSH(arena, names, names_take_global(binding->names, entry->name));
    binding_add_structs(binding);
    for (int k = 0; k < names.count; k++) add_function(binding, printer, &generation->entries.items[k], names.items[k]);
    generation->prologue = template_render(generation->templates, "bind/failure.c", binding->fields);
    generation->epilogue = template_render(generation->templates, "bind/gates.c", binding->fields);
}
