#include "bind/bind.h"

#include "bind/binding.h"

#include <string.h>

typedef struct {
    const char *name, *table, *skeleton;
    const char *c_ending, *cuda_ending;
    Binder *describe;
    Finisher *finish;
} Language;

static const Language languages[] = {
    {"fortran", "bind/fortran.yaml", "bind/module.f90", "_c.f90", "_cuda.f90", bind_fortran, bind_fortran_finish},
    {"python", "bind/python.yaml", "bind/module.py.in", ".py", "_cuda.py", bind_python, NULL},
};

static const Language *language_named(const char *name) {
    for (int k = 0; k < COUNT_OF(languages); k++)
        if (strcmp(languages[k].name, name) == 0) return &languages[k];
    return NULL;
}

const char *bind_refusal(Arena *arena, const char *language, const char *target) {
    if (!language_named(language)) return arena_printf(arena, "--bind takes fortran or python, not '%s'", language);
    return strcmp(target, "c") == 0 || strcmp(target, "cuda") == 0 ? NULL : "--bind is for the targets c and cuda";
}

static bool is_asked_for(StringList names, const Language *language) {
    EACH (name, names)
        if (language_named(*name) == language) return true;
    return false;
}

static Binding *describe(Generation *generation, const Language *language) {
    Context *context = generation->context;
    const Table *table = table_load(generation->templates, language->table);
    if (!table) return NULL;
    Binding binding = {generation,
                       context,
                       table,
                       names_new(context, table),
                       strcmp(generation->target->name, "cuda") == 0,
                       .fields = generate_fields(generation)};
    fields_flag(binding.fields, "is_cuda", binding.is_cuda);
    language->describe(&binding);
    return arena_copy(context->arena, &binding, sizeof binding);
}

Generation *bind_generate(Context *context, const GenerateOptions *options, StringList names) {
    int error_count = context->diagnostics.error_count;
    Generation *generation = generate_prepare(context, options);
    if (!generation) return NULL;
    /* A binding may add to the main source, so it is described before that is emitted. Its own file comes after. */
    const Binding *bindings[COUNT_OF(languages)] = {0};
    for (int k = 0; k < COUNT_OF(languages); k++)
        if (is_asked_for(names, &languages[k])) bindings[k] = describe(generation, &languages[k]);
    if (context->diagnostics.error_count != error_count || !generate_emit(generation)) return NULL;
    for (int k = 0; k < COUNT_OF(languages); k++) {
        const Language *language = &languages[k];
        if (!bindings[k]) continue;
        generate_file(generation, bindings[k]->is_cuda ? language->cuda_ending : language->c_ending, language->skeleton,
                      bindings[k]->fields);
        if (language->finish) LAST(generation->files).text = language->finish(generation, LAST(generation->files).text);
    }
    return context->diagnostics.error_count == error_count ? generation : NULL;
}
