/* `kgenc build`: a kernel module, or a benchmark program, to keep. */
#include "cli/commands.h"
#include "cli/options.h"
#include "drive/module.h"
#include "drive/toolchain.h"
#include "emit/isa.h"
#include "support.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *output, *config;
    bool is_forced;
} BuildOptions;

/* templates/module/descriptor.c puts the mark there. */
static bool is_own_binary(const char *path) {
    static const char mark[] = "kgenc module";
    FILE *stream = fopen(path, "re");
    struct stat file;
    if (!stream) return false;
    size_t bytes = fstat(fileno(stream), &file) == 0 ? (size_t)file.st_size : 0;
    const char *data = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
    fclose(stream);
    if (data == MAP_FAILED) return bytes == 0;
    bool is_own = bytes > 4 && memcmp(data, "\177ELF", 4) == 0 && memmem(data, bytes, mark, sizeof mark);
    munmap((void *)data, bytes);
    return is_own;
}

static const char *output_path(Arena *arena, const ModuleRequest *request, const char *given) {
    const char *stem = module_name(arena, request->path), *flavour = request->is_debug ? "_debug" : "";
    const char *name = request->is_program ? arena_printf(arena, "%s%s", stem, flavour)
                                           : arena_printf(arena, "lib%skernel%s.so", stem, flavour);
    struct stat file;
    if (!given) return name;
    return stat(given, &file) == 0 && S_ISDIR(file.st_mode) ? arena_printf(arena, "%s/%s", given, name) : given;
}

static bool copy_file(const char *from, const char *to, KgenError *error) {
    FILE *source = fopen(from, "re");
    KgenOutput output;
    if (!source) return kgen_fail(error, "cannot read %s: %s", from, strerror(errno));
    bool is_copied = kgen_output_open(&output, to, error);
    if (is_copied) {
        char bytes[1 << 16];
        struct stat file;
        for (size_t count; (count = fread(bytes, 1, sizeof bytes, source)) > 0;) fwrite(bytes, 1, count, output.stream);
        if (output.draft && fstat(fileno(source), &file) == 0)
            fchmod(fileno(output.stream), file.st_mode & ACCESSPERMS);
        is_copied = kgen_output_close(&output, error);
    }
    fclose(source);
    return is_copied;
}

/* Every ISA of the architecture that the compiler builds for; or plain C, if there are no tables for it. */
static StringList compiler_isas(Driver *driver, const GenerateOptions *options) {
    Context *context = driver->context;
    Templates templates = {.context = context, .folder = options->template_folder};
    const char *architecture = toolchain_architecture(driver);
    return architecture ? isa_names_for(&templates, architecture) : (StringList){0};
}

/* The C target's dispatcher comes first, and gets the plain names. Each ISA of a list is also a variant of its own. */
static bool choose_variants(Driver *driver, ModuleRequest *request, CommandLine *line) {
    Context *context = driver->context;
    if (line->targets.count == 0) PUSH(context->arena, line->targets, "c");
    StringList isas = line->generate.isas;
    if (isas.count == 0) line->generate.isas = compiler_isas(driver, &line->generate);
    if (isas.count < 2) return module_add_variants(context, request, line->targets, isas);
    return module_add_variants(context, request, line->targets, (StringList){0}) &&
           module_add_variants(context, request, line->targets, isas);
}

static bool build(Driver *driver, ModuleRequest *request, const BuildOptions *options) {
    Context *context = driver->context;
    const char *path = output_path(context->arena, request, options->output);
    if (!options->is_forced && access(path, F_OK) == 0 && !is_own_binary(path)) {
        report_error(context, NOWHERE, "%s was not written by kgenc; --force replaces it", path);
        return false;
    }
    const char *built = module_build(driver, request);
    if (!built || !generate_check_definitions(context)) return false;
    KgenError error;
    if (copy_file(built, path, &error)) return true;
    report_error(context, NOWHERE, "%s", error.message);
    return false;
}

int command_build(Context *context, int argc, char **argv) {
    ModuleRequest request = {.is_for_export = true};
    BuildOptions build_options = {0};
    const Option options[] = {
        {"output", 'o', "PATH", "the file to write, or a folder for it", .text = &build_options.output},
        {"exe", 0, NULL, "make a benchmark program that needs nothing of kgenc", .flag = &request.is_program},
        {"debug", 'g', NULL, "make the debug flavour: -O0 -g, mapped to the .kdl file", .flag = &request.is_debug},
        {"link", 0, "FILE", "link an object, a library or a linker option in", .list = &request.link_inputs},
        {"config", 0, "FILE", "read the settings from FILE", .text = &build_options.config},
        {"force", 0, NULL, "replace a file that kgenc did not write", .flag = &build_options.is_forced},
    };
    CommandSyntax syntax = {.usage = "kgenc build FILE.kdl [OPTION]...",
                            .summary = "Makes the kernel module libFILEkernel.so, for kgen-run, libkgen or any FFI.",
                            .options = options,
                            .option_count = COUNT_OF(options)};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    request.path = line.generate.path;
    request.kernels = line.generate.kernels;
    request.options = &line.generate;
    Driver *driver = driver_new(context, build_options.config);
    return driver && choose_variants(driver, &request, &line) && build(driver, &request, &build_options)
               ? 0
               : EXIT_BAD_INPUT;
}
