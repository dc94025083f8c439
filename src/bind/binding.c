#include "bind/binding.h"

#include "base/text.h"
#include "ir/dump.h"

#include <inttypes.h>

static const char *element_name(Scalar scalar, Storage storage) {
    return storage == STORAGE_PLAIN ? scalar_name(scalar) : storage == STORAGE_F16 ? "f16" : "bf16";
}

static const char *layout_of(Arena *arena, const Record *record) {
    Text text = {.arena = arena};
    text_printf(&text, "%s {", record->name);
    EACH (field, record->fields) {
        text_printf(&text, " %s: %s", field->name,
                    field->record ? layout_of(arena, field->record) : element_name(field->scalar, field->storage));
        EACH (extent, field->extents) text_printf(&text, "[%" PRId64 "]", *extent);
    }
    text_append(&text, " }");
    return text_string(&text);
}

static void describe_type(Binding *binding, Fields *fields, const Record *record, Scalar scalar, Storage storage) {
    Arena *arena = binding->context->arena;
    fields_text(fields, "struct", record ? map_get_string(&binding->structs, layout_of(arena, record)) : NULL);
    if (record) return;
    const char *name = element_name(scalar, storage);
    const TableNode *section = table_child(binding->table->root, name);
    fields_text(fields, "element", name);
    if (section)
        EACH (node, section->children)
            if ((*node)->key) fields_text(fields, (*node)->key, (*node)->text);
}

static void describe_field(Binding *binding, Fields *fields, const RecordField *field, Names *members) {
    fields_text(fields, "written_name", field->name);
    fields_text(fields, "name", names_take(members, field->name));
    describe_type(binding, fields, field->record, field->scalar, field->storage);
    fields_flag(fields, "extents", false);
    fields_flag(fields, "reversed_extents", false);
    for (int k = 0, count = field->extents.count; k < count; k++) {
        fields_number(fields_item(fields, "extents"), "extent", field->extents.items[k]);
        fields_number(fields_item(fields, "reversed_extents"), "extent", field->extents.items[count - 1 - k]);
    }
}

static void add_struct(Binding *binding, const Record *record) {
    Arena *arena = binding->context->arena;
    if (!record || map_get_string(&binding->structs, layout_of(arena, record))) return;
    EACH (field, record->fields) add_struct(binding, field->record);
    const char *name = names_take_global(binding->names, record->name);
    map_put_string(arena, &binding->structs, layout_of(arena, record), name);
    Fields *fields = fields_item(binding->fields, "structs");
    fields_text(fields, "type_name", name);
    Names *members = names_new(binding->context, binding->table);
    names_open_scope(members);
    EACH (field, record->fields) describe_field(binding, fields_item(fields, "fields"), field, members);
}

void binding_add_structs(Binding *binding) {
    fields_flag(binding->fields, "structs", false);
    EACH (entry, binding->generation->entries)
        EACH (parameter, entry->kernel->parameters) add_struct(binding, (*parameter)->record);
}

const char *binding_symbol(const Binding *binding, const Entry *entry) {
    return arena_printf(binding->context->arena, "%s%s", entry->name, binding->is_cuda ? "_cuda" : "");
}

ExprList binding_extents(Arena *arena, const Var *array) {
    ExprList extents = {0};
    for (int k = 0; k < array->rank - (array->record != NULL); k++)
        PUSH(arena, extents, array->dimensions[array->is_column_major ? array->rank - 1 - k : k].extent);
    return extents;
}

const char *binding_declaration(Context *context, const Var *parameter) {
    static const char *const modes[] = {[VAR_VALUE] = "", [VAR_IN] = "in ", [VAR_OUT] = "out ", [VAR_INOUT] = "inout "};
    Text text = {.arena = context->arena};
    text_printf(&text, "%s%s: %s", modes[parameter->kind], parameter->name,
                parameter->record ? parameter->record->name : element_name(parameter->type.scalar, parameter->storage));
    ExprList extents = binding_extents(context->arena, parameter);
    for (int k = 0; k < extents.count; k++)
        text_printf(&text, "%s%s%s", k ? ", " : "[",
                    dump_expr(context, extents.items[parameter->is_column_major ? extents.count - 1 - k : k]),
                    k == extents.count - 1 ? "]" : "");
    if (parameter->is_column_major) text_append(&text, " colmajor");
    if (parameter->leading) text_printf(&text, " stride(%s)", dump_expr(context, parameter->leading));
    if (parameter->alignment) text_printf(&text, " align(%d)", parameter->alignment);
    return text_string(&text);
}

const char *binding_signature(Context *context, const Kernel *kernel) {
    Text text = {.arena = context->arena};
    EACH (parameter, kernel->parameters) {
        text_printf(&text, "%s\n", binding_declaration(context, *parameter));
        if ((*parameter)->record) text_append(&text, layout_of(context->arena, (*parameter)->record));
    }
    if (kernel->result) text_append(&text, element_name(kernel->result->type.scalar, kernel->result_storage));
    return text_string(&text);
}

static void describe_parameter(Binding *binding, Fields *fields, const Var *parameter) {
    fields_text(fields, "name", names_declare(binding->names, parameter));
    fields_text(fields, "declaration", binding_declaration(binding->context, parameter));
    fields_flag(fields, "is_value", parameter->kind == VAR_VALUE);
    fields_flag(fields, "is_written", parameter->kind == VAR_OUT || parameter->kind == VAR_INOUT);
    fields_flag(fields, "is_column_major", parameter->is_column_major);
    fields_flag(fields, "has_extents", binding_extents(binding->context->arena, parameter).count > 0);
    describe_type(binding, fields, parameter->record, parameter->type.scalar, parameter->storage);
}

Fields *binding_add_entry(Binding *binding, const Entry *entry, Fields **parameters) {
    const Kernel *kernel = entry->kernel;
    Fields *fields = fields_item(binding->fields, "entries");
    fields_text(fields, "symbol", binding_symbol(binding, entry));
    fields_flag(fields, "parameters", false);
    for (int k = 0; k < kernel->parameters.count; k++) {
        parameters[k] = fields_item(fields, "parameters");
        fields_number(parameters[k], "place", k + 1);
        describe_parameter(binding, parameters[k], kernel->parameters.items[k]);
    }
    fields_flag(fields, "result", false);
    if (kernel->result)
        describe_type(binding, fields_item(fields, "result"), NULL, kernel->result->type.scalar,
                      kernel->result_storage);
    return fields;
}
