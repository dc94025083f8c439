#include "emit/foreign.h"

#include "emit/layout.h"

#include <string.h>

static const char *type_text(Printer *printer, Scalar scalar) {
    Type type = type_of(scalar, 1);
    bool differs = spell_exists(printer->speller, "declared", type, type);
    return differs ? spell_word(printer->speller, "declared", type) : spell_type(printer->speller, type);
}

/* What is remembered for one output file. */
static const char *recalled(const Printer *printer, const char *key) {
    return map_get_string(&printer->speller->helpers->names, key);
}

static void remember(Printer *printer, const char *key, const char *text) {
    map_put_string(printer->context->arena, &printer->speller->helpers->names, key, text);
}

/* Such a function takes any float, so it also stands for the C library's whose name has an `f` added. */
static const char *built_in_name(Printer *printer, const Extern *function) {
    StringList names = table_words(printer->context->arena, printer->speller->table, "extern", "built_in");
    EACH (name, names) {
        size_t length = strlen(*name);
        if (strncmp(*name, function->name, length) != 0) continue;
        if (!function->name[length] || strcmp(function->name + length, "f") == 0) return *name;
    }
    return NULL;
}

static bool is_first_use_of_header(Printer *printer, const Extern *function) {
    const char *key = arena_printf(printer->context->arena, "header %s", function->header ? function->header : "");
    bool is_first = function->header && !recalled(printer, key);
    remember(printer, key, key);
    return is_first;
}

static const char *wrapper_text(Printer *printer, const Extern *function, const char *wrapper) {
    Context *context = printer->context;
    const Table *table = printer->speller->table;
    bool lacks_source = table_flag(table, "extern", "needs_source") && !function->source;
    const char *name = lacks_source ? built_in_name(printer, function) : function->name;
    if (!name) {
        report_error(context, function->location, "the target %s has no function '%s'",
                     table_text(table, "machine", "target"), function->name);
        report_note(context, function->location, "define it in a header beside this file, and name that after 'from'");
    }
    Fields *fields = fields_new(context->arena);
    bool is_first = is_first_use_of_header(printer, function);
    fields_text(fields, "name", name);
    fields_text(fields, "wrapper", wrapper);
    fields_text(fields, "result", type_text(printer, function->result));
    fields_flag(fields, "has_header", function->header != NULL);
    fields_text(fields, "header", is_first ? function->header : NULL);
    fields_text(fields, "source", is_first && function->source ? function->source->text : NULL);
    fields_flag(fields, "parameters", false);
    for (int i = 0; i < function->parameters.count; i++) {
        Fields *item = fields_item(fields, "parameters");
        fields_text(item, "type", type_text(printer, function->parameters.items[i]));
        fields_number(item, "place", i + 1);
    }
    return template_render(table->templates, table_text(table, "extern", "template"), fields);
}

Spelled foreign_call(Printer *printer, const Expr *call) {
    Arena *arena = printer->context->arena;
    const Extern *function = call->callee;
    Text key = {.arena = arena};
    StringList arguments = {0};
    text_printf(&key, "extern %s %d", function->name, function->result);
    for (int i = 0; i < call->count; i++) {
        text_printf(&key, " %d", function->parameters.items[i]);
        PUSH(arena, arguments, print_text(printer, call->args[i]));
    }
    if (!recalled(printer, key.data)) {
        remember(printer, key.data,
                 names_take_global(printer->speller->names, arena_printf(arena, "kg_call_%s", function->name)));
        PUSH(arena, printer->speller->helpers->definitions,
             wrapper_text(printer, function, recalled(printer, key.data)));
    }
    return spelled_atom(
        arena_printf(arena, "%s(%s)", recalled(printer, key.data), layout_join(arena, arguments, ", ")));
}

/* Of the whole layout. Two headers may then define the same struct, while two of one name that differ cannot pass. */
static uint32_t layout_hash(const Record *record) {
    uint32_t hash = 0;
    for (const char *at = record->name; *at; at++) hash = hash * 65599 + (unsigned char)*at;
    EACH (field, record->fields) {
        for (const char *at = field->name; *at; at++) hash = hash * 65599 + (unsigned char)*at;
        EACH (extent, field->extents) hash = hash * 65599 + (uint32_t)*extent;
        hash = hash * 65599 + (field->record ? layout_hash(field->record) : field->scalar);
    }
    return hash;
}

static const char *struct_key(Arena *arena, const Record *record) {
    return arena_printf(arena, "struct %s %x", record->name, layout_hash(record));
}

static void define_struct(Printer *printer, const Record *record, Text *definitions) {
    Arena *arena = printer->context->arena;
    const Table *table = printer->speller->table;
    if (!record || recalled(printer, struct_key(arena, record))) return;
    EACH (field, record->fields) define_struct(printer, field->record, definitions);
    const char *name = names_take_global(printer->names, record->name);
    remember(printer, struct_key(arena, record), name);
    Fields *fields = fields_new(arena);
    fields_text(fields, "name", name);
    fields_text(fields, "hash", arena_printf(arena, "%08X", layout_hash(record)));
    fields_flag(fields, "is_mixed", record->is_mixed);
    Names *members = names_new(printer->context, table);
    names_open_scope(members);
    EACH (field, record->fields) {
        Fields *item = fields_item(fields, "fields");
        fields_text(item, "type",
                    field->record ? recalled(printer, struct_key(arena, field->record))
                                  : type_text(printer, field->scalar));
        fields_text(item, "field", names_take(members, field->name));
        fields_flag(item, "extents", false);
        EACH (extent, field->extents) fields_number(fields_item(item, "extents"), "extent", *extent);
    }
    text_append(definitions, template_render(table->templates, "c/struct.h", fields));
}

const char *foreign_define_structs(Printer *printer, const Generation *generation) {
    Text definitions = {.arena = printer->context->arena};
    EACH (entry, generation->entries)
        EACH (parameter, entry->kernel->parameters) define_struct(printer, (*parameter)->record, &definitions);
    return text_string(&definitions);
}

const char *foreign_public_element(Printer *printer, const Var *array) {
    return array->record ? recalled(printer, struct_key(printer->context->arena, array->record))
                         : spell_type(printer->speller, array->type);
}

const char *foreign_public_parameter(Printer *printer, const Var *parameter) {
    if (!parameter->record) return print_parameter(printer, parameter, false);
    Arena *arena = printer->context->arena;
    const char *name = names_declare(printer->names, parameter), *qualifier = parameter->kind == VAR_IN ? "const " : "";
    names_bind(printer->names, parameter,
               arena_printf(arena, "(%s%s *)%s", qualifier, type_text(printer, parameter->type.scalar), name));
    return arena_printf(arena, "%s%s *%s", qualifier, foreign_public_element(printer, parameter), name);
}
