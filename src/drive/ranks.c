#include "drive/ranks.h"

#include "emit/c/mpi.h"
#include "emit/layout.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_RANKS = 1 << 20 };

const char *ranks_missing(Driver *driver) {
    const char *missing = toolchain_missing(driver, SETTING_MPICC);
    const char *launcher = toolchain_words(driver, SETTING_MPIRUN).items[0];
    if (missing || toolchain_find(driver->context->arena, launcher).count) return missing;
    return arena_printf(driver->context->arena, "'%s' is not installed; MPIRUN names another", launcher);
}

bool ranks_parse(const char *text, RankGrid *grid) {
    *grid = (RankGrid){.count = 1};
    for (char *end; grid->axes < COUNT_OF(grid->sizes) && isdigit((unsigned char)*text); text = end + 1) {
        long size = strtol(text, &end, 10);
        if (size < 1 || size > MOST_RANKS / grid->count) return false;
        grid->count *= grid->sizes[grid->axes++] = (int)size;
        if (*end != 'x') return !*end;
    }
    return false;
}

StringList ranks_command(Driver *driver, RankGrid grid) {
    Arena *arena = driver->context->arena;
    StringList command = toolchain_words(driver, SETTING_MPIRUN);
    words_add(arena, &command, "-n", arena_printf(arena, "%d", grid.count), NULL);
    return command;
}

static void describe_parameter(Arena *arena, const Entry *entry, int place, Fields *fields) {
    const Var *var = entry->variants.items[0].kernel->parameters.items[place];
    const Divided *divided = blocks_find(entry->division, var);
    const char *member = descriptor_member(var->type.scalar);
    fields_number(fields, "p", place);
    fields_text(fields, "value", var->is_array ? "buffer" : arena_printf(arena, "value.%s", member));
    fields_flag(fields, "is_whole", var->is_array && !divided);
    fields_flag(fields, "is_divided", divided);
    fields_flag(fields, "is_written", divided && divided->is_written);
    fields_number(fields, "rank", var->rank);
    fields_number(fields, "element_bytes", scalar_bytes(var->type.scalar));
    fields_number(fields, "alignment", var->alignment);
    for (MpiHelper helper = 0; helper < MPI_HELPER_COUNT; helper++)
        fields_text(fields, mpi_helper_verbs[helper], mpi_helper_name(arena, entry, helper, var));
}

static void describe_entry(Arena *arena, const Entry *entry, Fields *fields) {
    const VarList *parameters = &entry->variants.items[0].kernel->parameters;
    fields_text(fields, "name", entry->name);
    fields_number(fields, "axes", entry->division->rank);
    fields_flag(fields, "sizes", false);
    fields_flag(fields, "parameters", false);
    for (int place = 0; place < parameters->count; place++) {
        describe_parameter(arena, entry, place, fields_item(fields, "parameters"));
        if (blocks_depend_on(entry->division, parameters->items[place]))
            describe_parameter(arena, entry, place, fields_item(fields, "sizes"));
    }
}

static bool fits(Context *context, RankGrid grid, const Entry *entry) {
    int rank = entry->division->rank;
    for (int axis = rank; axis < grid.axes; axis++) {
        if (grid.sizes[axis] == 1) continue;
        report_error(context, entry->kernel->location, "--ranks divides %d axes, and the grid of '%s' has %d", axis + 1,
                     entry->kernel->name, rank);
        return false;
    }
    return true;
}

const char *ranks_server_source(Context *context, RankGrid grid, DescribedVariantList variants) {
    Fields *fields = fields_new(context->arena);
    for (int axis = 0; axis < COUNT_OF(grid.sizes); axis++)
        fields_number(fields_item(fields, "grid"), "size", axis < grid.axes ? grid.sizes[axis] : 1);
    EACH (variant, variants) {
        Fields *item = fields_item(fields, "variants");
        fields_number(item, "v", variant - variants.items);
        fields_text(item, "stem", variant->generation->options.stem);
        EACH (entry, variant->generation->entries) {
            if (!fits(context, grid, entry)) return NULL;
            describe_entry(context->arena, entry, fields_item(item, "entries"));
        }
    }
    fields_number(fields, "kernel_count", variants.items[0].generation->entries.count);
    return template_render(variants.items[0].generation->templates, "mpi/server.c", fields);
}

const char *ranks_client_source(Driver *driver, RankGrid grid, Templates *templates, const char *server) {
    Arena *arena = driver->context->arena;
    Fields *fields = fields_new(arena);
    StringList command = ranks_command(driver, grid);
    EACH (word, command) fields_text(fields_item(fields, "command"), "word", layout_c_string(arena, *word));
    fields_text(fields, "server", layout_c_string(arena, server));
    return template_render(templates, "mpi/client.c", fields);
}
