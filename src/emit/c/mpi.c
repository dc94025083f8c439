#include "emit/c/mpi.h"

#include "emit/foreign.h"
#include "emit/layout.h"

#include <string.h>
#include <sys/param.h>

const char *const mpi_helper_verbs[MPI_HELPER_COUNT] = {"block", "scatter", "gather"};

const char *mpi_helper_name(Arena *arena, const Entry *entry, MpiHelper helper, const Var *array) {
    return arena_printf(arena, "%s_mpi_%s_%s", entry->name, mpi_helper_verbs[helper], array->name);
}

static bool export_names(Context *context, Names *names, const Entry *entry) {
    Location location = entry->kernel->location;
    bool has_names = names_export(names, arena_printf(context->arena, "%s_mpi", entry->name), location);
    EACH (divided, entry->division->arrays)
        for (int k = 0; k < MPI_HELPER_COUNT && var_is_parameter(divided->array); k++)
            has_names &= names_export(names, mpi_helper_name(context->arena, entry, k, divided->array), location);
    return has_names;
}

/* Ranks may run different variants, and must still exchange the same halos. */
static bool have_same_halos(const Division *a, const Division *b) {
    return a->arrays.count == b->arrays.count && !memcmp(a->below, b->below, sizeof a->below) &&
           !memcmp(a->above, b->above, sizeof a->above);
}

static const char *divide_entry(Context *context, Entry *entry, Entry *box) {
    const char *reason = NULL;
    EACH (variant, entry->variants) {
        const Division *division = blocks_divide(context, variant->kernel, variant->machine, &reason);
        if (!division) return reason;
        if (entry->division && !have_same_halos(entry->division, division)) return "its reach depends on 'lanes'";
        if (!entry->division) entry->division = division;
        PUSH(context->arena, box->variants, {variant->table, variant->machine, division->box_kernel});
    }
    box->kernel = entry->division->box_kernel;
    box->program = entry->program;
    return NULL;
}

bool mpi_divide(Generation *generation, Names *names, Entry *boxes) {
    Context *context = generation->context;
    int error_count = context->diagnostics.error_count;
    EACH (entry, generation->entries) {
        const char *reason = divide_entry(context, entry, &boxes[entry - generation->entries.items]);
        if (reason) {
            report_error(context, entry->kernel->location, "'%s' cannot be spread over MPI ranks: %s",
                         entry->kernel->name, reason);
            if (generation->entries.count > 1) report_note(context, NOWHERE, "-k chooses among the kernels");
        } else {
            export_names(context, names, entry);
        }
    }
    return context->diagnostics.error_count == error_count;
}

void mpi_describe_file(const Generation *generation, Fields *fields) {
    int arrays = 1, dimensions = 1;
    bool has_blocks = false;
    EACH (entry, generation->entries) {
        arrays = MAX(arrays, entry->division->arrays.count);
        EACH (divided, entry->division->arrays) {
            dimensions = MAX(dimensions, divided->array->rank);
            has_blocks |= var_is_parameter(divided->array);
        }
    }
    fields_number(fields, "most_arrays", arrays);
    fields_number(fields, "most_dimensions", dimensions);
    fields_flag(fields, "has_blocks", has_blocks);
}

typedef struct {
    Printer *printer;
    Arena *arena;
    const Entry *entry;
    const Kernel *kernel;
    const char *sizes; /* the declarations of the parameters that the shapes use, each with a comma after it */
    const char *first, *extents, *whole, *block, *root, *comm;
} Describer;

static void set_truth(Fields *fields, const char *key, bool truth) {
    fields_text(fields, key, truth ? "true" : "false");
}

static const char *take_name(Describer *describer, Fields *fields, const char *key, const char *wanted) {
    const char *name = names_take(describer->printer->names, wanted);
    fields_text(fields, key, name);
    return name;
}

static void set_wrapped(const Describer *describer, Fields *fields, const char *key, const char *text) {
    StringList lines = layout_wrap(describer->arena, text, 0, describer->printer->line_length - 2);
    fields_text(fields, key, layout_join(describer->arena, lines, "\n"));
}

static void describe_signature(Describer *describer, Fields *fields) {
    Arena *arena = describer->arena;
    StringList all = {0}, sizes = {0}, size_names = {0};
    EACH (parameter, describer->kernel->parameters) {
        PUSH(arena, all, foreign_public_parameter(describer->printer, *parameter));
        if (!blocks_depend_on(describer->entry->division, *parameter)) continue;
        PUSH(arena, sizes, LAST(all));
        PUSH(arena, size_names, names_of(describer->printer->names, *parameter));
    }
    fields_text(fields, "sizes", layout_join(arena, sizes, ", "));
    fields_text(fields, "size_names", layout_join(arena, size_names, ", "));
    describer->sizes = sizes.count ? arena_printf(arena, "%s, ", layout_join(arena, sizes, ", ")) : "";
    describer->comm = take_name(describer, fields, "comm", "comm");
    PUSH(arena, all, arena_printf(arena, "MPI_Comm %s", describer->comm));
    set_wrapped(describer, fields, "head",
                arena_printf(arena, "int %s_mpi(%s)", describer->entry->name, layout_join(arena, all, ", ")));
}

static void describe_axes(Describer *describer, Fields *fields) {
    const Division *division = describer->entry->division;
    fields_number(fields, "axis_count", division->rank);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        Fields *item = fields_item(fields, "axes");
        bool exists = axis < division->rank;
        fields_number(item, "axis", axis);
        fields_text(item, "index", division->names[axis]);
        fields_text(item, "low", exists ? print_text(describer->printer, division->grid.low[axis]) : "0");
        fields_text(item, "high", exists ? print_text(describer->printer, division->grid.high[axis]) : "1");
        fields_number(item, "below", division->below[axis]);
        fields_number(item, "above", division->above[axis]);
    }
}

static void describe_helpers(Describer *describer, const Var *array, Fields *fields) {
    Arena *arena = describer->arena;
    const char *type = foreign_public_element(describer->printer, array),
               *parameters[] = {arena_printf(arena, "int64_t *%s, int64_t *%s", describer->first, describer->extents),
                                arena_printf(arena, "const %s *%s, %s *%s, int %s", type, describer->whole, type,
                                             describer->block, describer->root),
                                arena_printf(arena, "const %s *%s, %s *%s, int %s", type, describer->block, type,
                                             describer->whole, describer->root)};
    const char *const keys[] = {"locate_head", "scatter_head", "gather_head"};
    for (int k = 0; k < COUNT_OF(keys); k++)
        set_wrapped(describer, fields, keys[k],
                    arena_printf(arena, "int %s(%s%s, MPI_Comm %s)", mpi_helper_name(arena, describer->entry, k, array),
                                 describer->sizes, parameters[k], describer->comm));
}

static void describe_element(Describer *describer, const Divided *divided, Fields *fields) {
    fields_number(fields, "k", divided - describer->entry->division->arrays.items);
    fields_text(fields, "element", spell_type(describer->printer->speller, divided->array->type));
}

static void describe_array(Describer *describer, const Divided *divided, Fields *fields) {
    const Var *array = divided->layout.array;
    describe_element(describer, divided, fields);
    fields_text(fields, "array", var_is_parameter(array) ? names_of(describer->printer->names, divided->array) : NULL);
    if (var_is_parameter(array)) describe_helpers(describer, array, fields);
    set_truth(fields, "is_written", divided->is_written);
    set_truth(fields, "is_column_major", array->is_column_major);
    fields_number(fields, "rank", array->rank);
    for (int i = 0; i < array->rank; i++) {
        int d = array->is_column_major ? array->rank - 1 - i : i, axis = describer->entry->division->rank - 1;
        while (axis >= 0 && divided->layout.dimensions[axis] != d) axis--;
        Fields *item = fields_item(fields, "dimensions");
        fields_text(item, "low", print_text(describer->printer, array->dimensions[d].lower));
        fields_text(item, "extent", print_text(describer->printer, array->dimensions[d].extent));
        fields_number(item, "axis", axis);
    }
}

static void add_argument(Describer *describer, Fields *fields, const Var *var) {
    const Divided *divided = blocks_find(describer->entry->division, var);
    Fields *item = fields_item(fields, "arguments");
    fields_text(item, "whole", divided ? NULL : names_of(describer->printer->names, var));
    if (divided) describe_element(describer, divided, item);
}

static const char *promises_text(const Describer *describer) {
    Context *context = describer->printer->context;
    Expr *all = NULL;
    EACH (check, describer->kernel->checks) all = expr_both(context, all, check->condition);
    return all && !context->omits_checks ? print_text(describer->printer, all) : "";
}

void mpi_describe(Printer *printer, const Entry *entry, const char *box_function, Fields *fields) {
    static const char *const locals[] = {"stencil", "is_sound", "total", "run",   "blocks",
                                         "done",    "count",    "piece", "number"};
    const Division *division = entry->division;
    Describer describer = {printer, printer->context->arena, entry, .kernel = entry->variants.items[0].kernel};
    fields_text(fields, "name", entry->name);
    fields_text(fields, "box_function", box_function);
    fields_text(fields, "describe",
                names_take_global(printer->names, arena_printf(describer.arena, "%s_stencil", entry->name)));
    names_open_scope(printer->names);
    describe_signature(&describer, fields);
    for (int k = 0; k < COUNT_OF(locals); k++) take_name(&describer, fields, locals[k], locals[k]);
    describer.first = take_name(&describer, fields, "first_index", "first");
    describer.extents = take_name(&describer, fields, "extents", "extent");
    describer.whole = take_name(&describer, fields, "whole_array", "whole");
    describer.block = take_name(&describer, fields, "block", "block");
    describer.root = take_name(&describer, fields, "root", "root");
    set_wrapped(&describer, fields, "promises", promises_text(&describer));
    fields_text(fields, "steps", print_text(printer, division->steps));
    fields_number(fields, "depth", division->depth);
    set_truth(fields, "reads_corners", division->reads_corners);
    describe_axes(&describer, fields);
    fields_number(fields, "array_count", division->arrays.count);
    EACH (divided, division->arrays) describe_array(&describer, divided, fields_item(fields, "arrays"));
    EACH (parameter, describer.kernel->parameters) add_argument(&describer, fields, *parameter);
    EACH (divided, division->arrays)
        if (!var_is_parameter(divided->array)) add_argument(&describer, fields, divided->array);
    names_close_scope(printer->names);
}
