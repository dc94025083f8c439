/* A module of interfaces. It has no code, so a call through it is the call that C makes. */
#include "bind/binding.h"

#include "emit/documentation.h"
#include "emit/fortran/fortran.h"
#include "emit/fortran/lines.h"
#include "emit/layout.h"

static void add_interface(Binding *binding, const Entry *entry, const char *interface) {
    Arena *arena = binding->context->arena;
    const Kernel *kernel = entry->kernel;
    Fields **parameters = NEW_ARRAY(arena, Fields *, kernel->parameters.count);
    names_open_scope(binding->names);
    Fields *fields = binding_add_entry(binding, entry, parameters);
    StringList arguments = {0};
    EACH (parameter, kernel->parameters) PUSH(arena, arguments, names_of(binding->names, *parameter));
    const char *answer = names_take(binding->names, "answer"), *stream = names_take(binding->names, "stream");
    names_close_scope(binding->names);
    if (binding->is_cuda && kernel->result) PUSH(arena, arguments, answer);
    if (binding->is_cuda) PUSH(arena, arguments, stream);
    fields_text(fields, "interface", interface);
    fields_text(fields, "unit", binding->is_cuda || kernel->result ? "function" : "subroutine");
    fields_text(fields, "arguments", layout_join(arena, arguments, ", "));
    fields_text(fields, "answer", answer);
    fields_text(fields, "stream", stream);
    documentation_describe(arena, fields, kernel);
}

void bind_fortran(Binding *binding) {
    Generation *generation = binding->generation;
    StringList names = fortran_name_entries(generation, binding->is_cuda ? "_cuda_kernels" : "_c_kernels",
                                            binding->is_cuda ? "_cuda" : "", binding->names, binding->fields);
    binding_add_structs(binding);
    for (int k = 0; k < names.count; k++) add_interface(binding, &generation->entries.items[k], names.items[k]);
}

const char *bind_fortran_finish(const Generation *generation, const char *text) {
    return fortran_fit_lines(generation->context, text, generation->options.line_length);
}
