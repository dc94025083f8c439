#include "emit/gpu/emit_gpu.h"

#include "emit/documentation.h"
#include "emit/foreign.h"
#include "emit/gpu/file.h"
#include "emit/layout.h"

const char *gpu_wrapped(const Printer *printer, int indent, const char *text) {
    Arena *arena = printer->context->arena;
    return layout_join(arena, layout_wrap(arena, text, 0, printer->line_length - indent - 2), "\n");
}

static Printer *new_printer(GpuFile *file, const Table *table, Helpers *helpers) {
    const GenerateOptions *options = &file->generation->options;
    Printer *printer = printer_new(speller_new(file->context, table, file->names, helpers));
    printer->has_line_directives = options->has_line_directives;
    if (options->line_length) printer->line_length = options->line_length;
    return printer;
}

static void describe_needs(const GpuFile *file) {
    Arena *arena = file->context->arena;
    Fields *fields = file->fields;
    fields_text(fields, "device_helpers", helpers_text(arena, &file->device_helpers));
    fields_text(fields, "host_helpers", helpers_text(arena, &file->host_helpers));
    fields_text(fields, "most_buffers", file->most_buffers ? arena_printf(arena, "%d", file->most_buffers) : NULL);
    fields_text(fields, "most_registers",
                file->most_registers ? arena_printf(arena, "%d", file->most_registers) : NULL);
    fields_number(fields, "largest_size", GPU_LARGEST_SIZE);
    fields_flag(fields, "has_fetches", file->has_fetches);
    fields_flag(fields, "has_doubles", file->has_doubles);
    fields_flag(fields, "has_long_atomics", file->has_long_atomics);
    fields_flag(fields, "is_strict", file->context->float_mode == FLOAT_STRICT);
    fields_flag(fields, "is_fast", file->context->float_mode == FLOAT_FAST);
}

/* Gives the skeletons the words in which the targets that share them differ. */
static void describe_api(const GpuFile *file) {
    static const char *const words[] = {"api", "API", "runtime_header", "idle_warnings", "most_blocks"};
    Speller *speller = file->host->speller;
    for (int k = 0; k < COUNT_OF(words); k++)
        if (spell_exists(speller, words[k], TYPE_VOID, TYPE_VOID))
            fields_text(file->fields, words[k], spell_word(speller, words[k], TYPE_VOID));
}

/* Lowers and prints every entry. NULL after an error. */
static Fields *fill_in(Generation *generation, const char *host_table, const char *ending) {
    Context *context = generation->context;
    const Table *host = table_load(generation->templates, host_table);
    if (!host) return NULL;
    GpuFile file = {generation, context, names_new(context, generation->table), .fields = generate_fields(generation)};
    names_reserve(file.names, host);
    file.device = new_printer(&file, generation->table, &file.device_helpers);
    file.host = new_printer(&file, host, &file.host_helpers);
    StringList symbols = {0};
    EACH (entry, generation->entries) {
        PUSH(context->arena, symbols, arena_printf(context->arena, "%s%s", entry->name, ending));
        if (!names_export(file.names, LAST(symbols), entry->kernel->location)) return NULL;
    }
    const char *release = arena_printf(context->arena, "%s%s_release", generate_identifier(generation), ending);
    fields_text(file.fields, "release", names_take_global(file.names, release));
    fields_text(file.fields, "structs", foreign_define_structs(file.host, generation));
    fields_flag(file.fields, "functions", false);
    fields_flag(file.fields, "tables", false);
    for (int k = 0; k < symbols.count; k++) {
        const Entry *entry = &generation->entries.items[k];
        const GpuProgram *program =
            gpu_lower(context, entry->variants.items[0].kernel, entry->variants.items[0].machine);
        if (!program) return NULL;
        Fields *fields = fields_item(file.fields, "entries");
        gpu_print_device(&file, entry, program);
        gpu_print_launcher(&file, entry, program, symbols.items[k], fields);
        documentation_describe(context->arena, fields, entry->kernel);
    }
    describe_needs(&file);
    describe_api(&file);
    return file.fields;
}

static void emit_like_cuda(Generation *generation, const char *api, const char *extension) {
    Arena *arena = generation->context->arena;
    const Fields *fields =
        fill_in(generation, arena_printf(arena, "%s/host.yaml", api), arena_printf(arena, "_%s", api));
    if (!fields) return;
    generate_file(generation, extension, "cuda/source.cu", fields);
    if (!generation->options.is_standalone)
        generate_file(generation, arena_printf(arena, "_%s.h", api), "cuda/header.h", fields);
}

static void emit_for_nvrtc(Generation *generation) {
    const Fields *fields = fill_in(generation, "nvrtc/host.yaml", "_cuda");
    if (!fields) return;
    generate_file(generation, ".cu", "nvrtc/device.cu", fields);
    generate_file(generation, "_nvrtc.c", "nvrtc/launchers.c", fields);
}

void emit_cuda(Generation *generation) {
    if (generation->options.is_for_nvrtc)
        emit_for_nvrtc(generation);
    else
        emit_like_cuda(generation, "cuda", ".cu");
}

void emit_hip(Generation *generation) {
    emit_like_cuda(generation, "hip", ".hip");
}

void emit_opencl(Generation *generation) {
    Arena *arena = generation->context->arena;
    Fields *fields = fill_in(generation, "opencl/host.yaml", "_cl");
    if (!fields) return;
    generate_file(generation, ".cl", "opencl/program.cl", fields);
    if (generation->options.is_standalone) return;
    StringList lines = layout_lines(arena, LAST(generation->files).text);
    EACH (line, lines)
        fields_text(fields_item(fields, "program"), "line", layout_c_string(arena, arena_printf(arena, "%s\n", *line)));
    generate_file(generation, "_cl.c", "opencl/launchers.c", fields);
    generate_file(generation, "_cl.h", "opencl/header.h", fields);
}
