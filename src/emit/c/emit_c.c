#include "emit/c/emit_c.h"

#include "emit/c/function.h"
#include "emit/c/mpi.h"
#include "emit/documentation.h"
#include "emit/entry_checks.h"
#include "emit/foreign.h"
#include "emit/isa.h"
#include "emit/layout.h"
#include "ir/dump.h"
#include "passes/split_vectors.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Generation *generation;
    Context *context;
    Names *names;
    Helpers helpers;
    LIST(Printer *) printers; /* one for each ISA */
    Printer *plain;           /* for the entry points, which run on any processor */
    Fields *fields;
} File;

static Printer *new_printer(File *file, const Table *table) {
    const GenerateOptions *options = &file->generation->options;
    Speller *speller = speller_new(file->context, table, file->names, &file->helpers);
    PUSH(file->context->arena, speller->flags, options->math ? options->math : "libmvec");
    Printer *printer = printer_new(speller);
    printer->has_line_directives = options->has_line_directives;
    if (options->line_length) printer->line_length = options->line_length;
    return printer;
}

static const char *wrapped(const File *file, int indent, const char *text) {
    Arena *arena = file->context->arena;
    return layout_join(arena, layout_wrap(arena, text, 0, file->plain->line_length - indent - 2), "\n");
}

/* The checks that all variants begin with are the entry point's. The rest depend on `lanes`. */
static int count_common_checks(Context *context, const Entry *entry) {
    const Kernel *first = entry->variants.items[0].kernel;
    for (int k = 0; k < first->checks.count; k++) {
        EACH (variant, entry->variants) {
            const Kernel *other = variant->kernel;
            if (k >= other->checks.count) return k;
            const char *text = dump_expr(context, first->checks.items[k].condition);
            if (strcmp(dump_expr(context, other->checks.items[k].condition), text) != 0) return k;
        }
    }
    return first->checks.count;
}

static void add_check(File *file, Fields *fields, const Entry *entry, const char *failure, const char *reason) {
    Fields *check = fields_item(fields, "checks");
    fields_text(check, "is_broken", wrapped(file, 16, failure));
    fields_text(check, "failure", wrapped(file, 8, function_failure(file->plain, entry->name, reason)));
}

static Spelled byte_count(Printer *printer, const Var *array) {
    Spelled count = print_expr(printer, var_element_count(printer->context, array));
    return spell(printer->speller, "byte_count", array->type, array->type, 1, &count);
}

static void add_checks(File *file, Fields *fields, const Entry *entry, int common_count) {
    Context *context = file->context;
    Printer *printer = file->plain;
    const Kernel *kernel = entry->variants.items[0].kernel;
    for (int k = 0; k < common_count; k++)
        add_check(file, fields, entry, print_opposite(printer, kernel->checks.items[k].condition),
                  kernel->checks.items[k].reason);
    EACH (item, kernel->parameters) {
        const Var *array = *item;
        if (!array->alignment) continue;
        Spelled operands[] = {print_name(printer, array), print_expr(printer, expr_index(context, array->alignment))};
        add_check(file, fields, entry, spell(printer->speller, "is_misaligned", TYPE_VOID, TYPE_VOID, 2, operands).text,
                  entry_alignment_reason(context, array));
    }
    ArrayPairList pairs = entry_disjoint_pairs(context, kernel);
    EACH (pair, pairs) {
        Spelled operands[] = {print_name(printer, pair->first), byte_count(printer, pair->first),
                              print_name(printer, pair->second), byte_count(printer, pair->second)};
        add_check(file, fields, entry, spell(printer->speller, "overlap", TYPE_VOID, TYPE_VOID, 4, operands).text,
                  pair->reason);
    }
}

/* Most ISAs trap on a processor that lacks them. One that would go wrong in silence is tested for, even alone. */
static bool dispatches(const Entry *entry) {
    return entry->variants.count > 1 || table_flag(entry->variants.items[0].table, "isa", "is_always_tested");
}

static const char *derived_name(File *file, const Entry *entry, const char *ending) {
    return names_take_global(file->names, arena_printf(file->context->arena, "%s_%s", entry->name, ending));
}

static const char *call_text(const File *file, const Kernel *kernel, const char *callee) {
    Arena *arena = file->context->arena;
    StringList arguments = {0};
    EACH (parameter, kernel->parameters) PUSH(arena, arguments, names_of(file->names, *parameter));
    return wrapped(file, 16, arena_printf(arena, "%s(%s)", callee, layout_join(arena, arguments, ", ")));
}

static void add_entry_point(File *file, Fields *fields, const Entry *entry, const char *callee, int common_count,
                            bool is_exported) {
    Arena *arena = file->context->arena;
    const Kernel *kernel = entry->variants.items[0].kernel;
    const char *type = derived_name(file, entry, "variant"), *chooser = derived_name(file, entry, "choose");
    const char *chosen = derived_name(file, entry, "chosen");
    const char *const keys[] = {"variant_head", "chooser_head", "head"}, *const names[] = {type, chooser, entry->name};
    for (int k = 0; k < COUNT_OF(keys); k++) {
        if (k) names_close_scope(file->names);
        names_open_scope(file->names);
        HeadStyle style = is_exported && names[k] == entry->name ? HEAD_EXPORTED : HEAD_PLAIN;
        fields_text(fields, keys[k],
                    wrapped(file, style == HEAD_EXPORTED ? 0 : 8, function_head(file->plain, kernel, names[k], style)));
    }
    const char *local = names_take(file->names, "variant");
    if (dispatches(entry)) callee = local;
    fields_text(fields, "call", call_text(file, kernel, callee));
    fields_text(fields, "name", entry->name);
    fields_text(fields, "variant", local);
    fields_text(fields, "level", names_take(file->names, "isa"));
    fields_text(fields, "variant_type", type);
    fields_text(fields, "chooser", chooser);
    fields_text(fields, "chosen", chosen);
    fields_flag(fields, "has_result", kernel->result != NULL);
    fields_flag(fields, "checks", false);
    fields_flag(fields, "is_exported", is_exported);
    fields_flag(fields, "mpi", false);
    if (is_exported && !file->context->omits_checks) add_checks(file, fields, entry, common_count);
    if (dispatches(entry) && strcmp(isa_test(LAST(entry->variants).table), "1") != 0)
        fields_text(fields, "no_variant",
                    function_failure(file->plain, entry->name, "no variant suits this processor"));
    else
        fields_text(fields, "no_variant", NULL);
    names_close_scope(file->names);
    documentation_describe(arena, fields, kernel);
}

static const char *upper_case(Arena *arena, const char *text) {
    char *copy = arena_strndup(arena, text, strlen(text));
    for (char *at = copy; *at; at++) *at = (char)toupper((unsigned char)*at);
    return copy;
}

static void describe_isa(Arena *arena, Fields *fields, const Table *table) {
    fields_text(fields, "isa", isa_name(table));
    fields_text(fields, "ISA", upper_case(arena, isa_name(table)));
    fields_text(fields, "test", strcmp(isa_test(table), "1") ? isa_test(table) : NULL);
    fields_text(fields, "attribute", table_text(table, "isa", "attribute"));
}

static const char *variant_text(File *file, const Entry *entry, int position, const char *name) {
    Context *context = file->context;
    const Kernel *kernel = entry->variants.items[position].kernel;
    VarList tables = kernel_tables(context, kernel);
    EACH (table, tables)
        if (!names_of(file->names, *table)) print_table(file->printers.items[0], *table);
    int common_count = count_common_checks(context, entry);
    int own_count = context->omits_checks ? 0 : kernel->checks.count - common_count;
    const EntryCheck *own = own_count ? kernel->checks.items + common_count : NULL;
    return function_text(file->printers.items[position], kernel, name, entry->name, own, own_count);
}

/* The function by which a part is called from the file of the entry points. */
static const char *part_name(const File *file, const Entry *entry, const Variant *variant) {
    return arena_printf(file->context->arena, "%s_%s", entry->name, isa_name(variant->table));
}

static const char *part_text(File *file, const Entry *entry, const Variant *variant, const char *callee) {
    Arena *arena = file->context->arena;
    Fields *fields = fields_new(arena);
    names_open_scope(file->names);
    fields_text(
        fields, "head",
        wrapped(file, 0, function_head(file->plain, variant->kernel, part_name(file, entry, variant), HEAD_PLAIN)));
    fields_text(fields, "call", callee ? call_text(file, variant->kernel, callee) : NULL);
    fields_flag(fields, "has_result", variant->kernel->result != NULL);
    names_close_scope(file->names);
    return template_render(file->generation->templates, "c/part.c", fields);
}

static void add_part(File *file, const Entry *entry, int position) {
    const Variant *variant = &entry->variants.items[position];
    const char *name = derived_name(file, entry, "body");
    Fields *fields = fields_item(file->fields, "parts");
    fields_text(fields, "text", variant_text(file, entry, position, name));
    fields_text(fields, "tables", printer_take(file->printers.items[0]));
    fields_text(fields, "export", part_text(file, entry, variant, name));
}

static Fields *add_entry(File *file, const Entry *entry, bool is_exported) {
    Fields *fields = fields_item(file->fields, "entries");
    bool is_split = is_exported && file->generation->options.is_split;
    const char *name = NULL;
    for (int k = 0; k < entry->variants.count; k++) {
        const Variant *variant = &entry->variants.items[k];
        name = is_split ? part_name(file, entry, variant) : derived_name(file, entry, isa_name(variant->table));
        Fields *item = fields_item(fields, "variants");
        describe_isa(file->context->arena, item, variant->table);
        fields_text(item, "function", name);
        fields_text(item, "text",
                    is_split ? part_text(file, entry, variant, NULL) : variant_text(file, entry, k, name));
    }
    fields_text(fields, "tables", printer_take(file->printers.items[0]));
    add_entry_point(file, fields, entry, name, count_common_checks(file->context, entry), is_exported);
    return fields;
}

/* The MPI entry point follows the function for a box, which it calls. */
static void add_mpi_entry(File *file, const Entry *entry, Entry *box) {
    box->name = derived_name(file, entry, "box");
    mpi_describe(file->plain, entry, box->name, fields_item(add_entry(file, box, false), "mpi"));
}

static void describe_isas(File *file, const Entry *entry) {
    Arena *arena = file->context->arena;
    const Table *best = entry->variants.items[0].table;
    EACH (variant, entry->variants) {
        names_reserve(file->names, variant->table);
        describe_isa(arena, fields_item(file->fields, "isas"), variant->table);
        PUSH(arena, file->printers, new_printer(file, variant->table));
    }
    fields_flag(file->fields, "dispatches", dispatches(entry));
    fields_text(file->fields, "prelude", table_text(best, "isa", "prelude"));
    fields_text(file->fields, "test_setup", isa_test_setup(best));
    if (!dispatches(entry)) return;
    TableList family = isa_family(file->generation->templates, best);
    EACH (table, family) describe_isa(arena, fields_item(file->fields, "levels"), *table);
}

/* ISAs that differ only in how they spell operations, as sse2 and sse4 do, need one lowering between them. */
static bool lowers_alike(const Generation *generation, const Variant *done, const Variant *next) {
    const Tunings *tunings = &generation->options.tunings;
    if (tunings->entries.count || tunings->instances.count || generation->context->dump_after) return false;
    size_t skipped = offsetof(Machine, is_gpu);
    return !done->kernel->schedules.count && !memcmp((const char *)done->machine + skipped,
                                                     (const char *)next->machine + skipped, sizeof(Machine) - skipped);
}

static bool lower(const Generation *generation, const Entry *entries, int count) {
    Context *context = generation->context;
    static const Pass last_passes[] = {{"split_vectors", pass_split_vectors}, {"registers", pass_relieve_registers}};
    for (const Entry *entry = entries; entry < entries + count; entry++)
        for (int k = 0; k < entry->variants.count; k++) {
            const Variant *variant = &entry->variants.items[k];
            if (k && lowers_alike(generation, variant - 1, variant)) {
                *variant->kernel = *variant[-1].kernel;
                variant->kernel->applied.selector = variant->machine->isa;
            } else if (!passes_lower_for_cpu(context, variant->kernel, variant->machine) ||
                       !passes_run(context, variant->kernel, variant->machine, last_passes, COUNT_OF(last_passes))) {
                return false;
            }
        }
    return true;
}

/* NULL if a name cannot be exported. */
static File *new_file(Generation *generation) {
    Context *context = generation->context;
    File *file = NEW(context->arena, File);
    *file = (File){generation, context, names_new(context, generation->table), .fields = generate_fields(generation)};
    file->plain = new_printer(file, generation->table);
    describe_isas(file, generation->entries.items);
    fields_flag(file->fields, "is_strict", context->float_mode == FLOAT_STRICT);
    fields_flag(file->fields, "has_mpi", false);
    fields_flag(file->fields, "entries", false);
    fields_flag(file->fields, "parts", false);
    bool has_names = true;
    EACH (entry, generation->entries) {
        has_names &= names_export(file->names, entry->name, entry->kernel->location);
        if (!generation->options.is_split) continue;
        EACH (variant, entry->variants)
            has_names &= names_export(file->names, part_name(file, entry, variant), entry->kernel->location);
    }
    return has_names ? file : NULL;
}

static void write_source(File *file, const char *ending) {
    fields_text(file->fields, "helpers", helpers_text(file->context->arena, &file->helpers));
    generate_file(file->generation, ending, "c/source.c", file->fields);
}

static void write_part(Generation *generation, int position) {
    File *file = new_file(generation);
    fields_flag(file->fields, "dispatches", false);
    fields_text(file->fields, "epilogue", NULL);
    fields_text(file->fields, "structs", foreign_define_structs(file->plain, generation));
    EACH (entry, generation->entries) add_part(file, entry, position);
    const char *isa = isa_name(generation->entries.items[0].variants.items[position].table);
    write_source(file, arena_printf(generation->context->arena, "_%s.c", isa));
}

void emit_c(Generation *generation) {
    Context *context = generation->context;
    File *file = new_file(generation);
    int count = generation->entries.count, box_count = generation->options.has_mpi ? count : 0;
    Entry *boxes = NEW_ARRAY(context->arena, Entry, count);
    if (!file || (box_count && !mpi_divide(generation, file->names, boxes))) return;
    if (!lower(generation, generation->entries.items, count) || !lower(generation, boxes, box_count)) return;
    fields_flag(file->fields, "has_mpi", box_count);
    if (box_count) mpi_describe_file(generation, file->fields);
    fields_text(file->fields, "structs", foreign_define_structs(file->plain, generation));
    EACH (entry, generation->entries) add_entry(file, entry, true);
    for (int k = 0; k < box_count; k++) add_mpi_entry(file, &generation->entries.items[k], &boxes[k]);
    write_source(file, ".c");
    if (!generation->options.is_standalone) generate_file(generation, ".h", "c/header.h", file->fields);
    for (int k = 0; generation->options.is_split && k < file->printers.count; k++) write_part(generation, k);
}
