#include "base/context.h"

#include <string.h>

Context *context_new(void) {
    Arena arena = {0};
    Context *context = NEW(&arena, Context);
    context->arena = NEW(&arena, Arena);
    *context->arena = arena;
    return context;
}

void context_free(Context *context) {
    Arena arena = *context->arena;
    arena_free(&arena);
}

const char *context_definition(Context *context, const char *name) {
    const char *value = NULL;
    EACH (definition, context->definitions) {
        if (strcmp(definition->name, name) != 0) continue;
        definition->is_used = true;
        value = definition->value;
    }
    return value;
}
