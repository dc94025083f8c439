/* `kgenc FILE.kdl`: the command that writes source files. */
#include "bind/bind.h"
#include "cli/commands.h"
#include "cli/depfile.h"
#include "cli/options.h"
#include "cli/output.h"
#include "emit/isa.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Made by the build. */
extern const char datadir_from_bindir[];

typedef struct {
    const char *out, *depfile, *architecture;
    StringList rule_targets, bindings;
    bool is_forced, is_split, has_mpi, writes_depfile, has_phonies, lists_isas, lists_targets, prints_datadir;
    const char *folder; /* of the outputs: empty, or ending with a slash */
    bool names_main_source;
} Request;

/* getopt cannot read gcc's spelling of the dependency options, so they are given a long one. */
static char **with_long_options(Arena *arena, int argc, char **argv) {
    char **rewritten = arena_copy(arena, argv, ((size_t)argc + 1) * sizeof *argv);
    for (int k = 1; k < argc && strcmp(argv[k], "--") != 0; k++) {
        const char *word = argv[k];
        if (strncmp(word, "-M", 2) != 0 || !word[2] || !strchr("DFTP", word[2])) continue;
        rewritten[k] = arena_printf(arena, "-%.3s%s%s", word, word[3] ? "=" : "", word + 3);
    }
    return rewritten;
}

/* --arch takes the names that compilers and build tools give: "aarch64-linux-gnu", "arm64", "AMD64". */
static StringList listed_isas(Context *context, const Request *request, const GenerateOptions *options) {
    Templates templates = {.context = context, .folder = options->template_folder};
    if (!request->architecture) return isa_names(&templates);
    const char *name = arena_strndup(context->arena, request->architecture, strcspn(request->architecture, "-"));
    if (strcasecmp(name, "arm64") == 0) name = "aarch64";
    if (strcasecmp(name, "amd64") == 0 || strncmp(request->architecture, "x86-64", 6) == 0) name = "x86_64";
    return isa_names_for(&templates, name);
}

static void print_datadir(Context *context) {
    char program[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) {
        report_error(context, NOWHERE, "cannot tell where kgenc is installed: %m");
        return;
    }
    const char *path =
        arena_printf(context->arena, "%.*s%s", (int)(basename(program) - program), program, datadir_from_bindir);
    if (realpath(path, folder))
        puts(folder);
    else
        report_error(context, NOWHERE, "there is no folder %s; this kgenc needs `make install`", path);
}

static int print_facts(Context *context, const Request *request, const GenerateOptions *options) {
    for (const Target *target = target_list(); request->lists_targets && target->name; target++) puts(target->name);
    StringList isas = request->lists_isas ? listed_isas(context, request, options) : (StringList){0};
    EACH (isa, isas) puts(*isa);
    if (request->prints_datadir) print_datadir(context);
    return context->diagnostics.error_count ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}

static bool is_folder(const char *path) {
    struct stat status;
    return (*path && path[strlen(path) - 1] == '/') || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static void place_outputs(Arena *arena, Request *request, GenerateOptions *options) {
    const char *out = request->out;
    request->folder = "";
    if (!out) return;
    if (!strcmp(out, "-")) {
        options->is_standalone = true;
        return;
    }
    if (is_folder(out)) {
        request->folder = arena_printf(arena, "%s%s", out, out[strlen(out) - 1] == '/' ? "" : "/");
        return;
    }
    const char *name = basename(out), *dot = strrchr(name, '.');
    const Target *implied = target_for_path(name);
    if (!options->target && implied) options->target = implied->name;
    bool has_extension = dot && dot != name;
    options->is_standalone = output_is_stream(out);
    request->names_main_source = options->is_standalone || (has_extension && strcmp(dot, ".h") != 0);
    request->folder = arena_strndup(arena, out, name - out);
    if (!options->is_standalone)
        options->stem = arena_strndup(arena, name, has_extension ? (size_t)(dot - name) : strlen(name));
}

static bool add_depfile(const Generation *generation, const Request *request, StringList inputs, OutputList *outputs) {
    Context *context = generation->context;
    StringList targets = request->rule_targets;
    for (int k = 0; !request->rule_targets.count && k < outputs->count; k++) {
        const char *target = depfile_quote(context, outputs->items[k].path);
        if (!target) return false;
        PUSH(context->arena, targets, target);
    }
    const char *path = request->depfile;
    if (!path) path = arena_printf(context->arena, "%s%s.d", request->folder, generation->options.stem);
    const char *text = depfile_text(context, targets, inputs, request->has_phonies);
    PUSH(context->arena, *outputs, {path, text, .is_depfile = true});
    return text != NULL;
}

static bool deliver(const Generation *generation, const Request *request) {
    Context *context = generation->context;
    bool prints = request->out && !strcmp(request->out, "-");
    OutputList outputs = {0};
    StringList inputs = {0};
    int count = prints ? 0 : generation->options.is_standalone ? 1 : generation->files.count;
    for (int k = 0; k < count; k++) {
        const OutputFile *file = &generation->files.items[k];
        const char *path = arena_printf(context->arena, "%s%s", request->folder, file->name);
        PUSH(context->arena, outputs, {k == 0 && request->names_main_source ? request->out : path, .text = file->text});
    }
    EACH (source, generation->sources) PUSH(context->arena, inputs, (*source)->path);
    EACH (path, generation->templates->overrides) PUSH(context->arena, inputs, *path);
    if (request->writes_depfile && !add_depfile(generation, request, inputs, &outputs)) return false;
    if (!output_write(context, outputs, inputs, request->is_forced)) return false;
    if (prints) fputs(generation->files.items[0].text, stdout);
    return true;
}

static const char *find_misuse(Arena *arena, const Request *request, const CommandLine *line) {
    const GenerateOptions *options = &line->generate;
    if (!options->path) return "no .kdl file was given";
    if (line->targets.count > 1) return "files are generated for one target at a time";
    if (request->out && !*request->out) return "the name after -o is empty";
    if (options->isas.count && options->target && strcmp(options->target, "c") != 0) return "--isa is for the target c";
    if (request->has_mpi && options->target && strcmp(options->target, "c") != 0) return "--mpi is for the target c";
    if (request->is_split && options->target && strcmp(options->target, "c") != 0) return "--split is for the target c";
    if (options->is_standalone && (request->is_split || request->bindings.count))
        return "--split and --bind write several files, so -o must name a file or a folder";
    EACH (language, request->bindings) {
        const char *refusal = bind_refusal(arena, *language, options->target ? options->target : "c");
        if (refusal) return refusal;
    }
    if (!request->writes_depfile && (request->has_phonies || request->rule_targets.count))
        return "-MT and -MP need -MD or -MF";
    if (request->writes_depfile && options->is_standalone && !request->rule_targets.count)
        return "with no output file, -MD needs -MT to name the rule's target";
    return NULL;
}

int command_generate(Context *context, int argc, char **argv) {
    Request request = {0};
    const Option options[] = {
        {"output", 'o', "OUT", "name the outputs after OUT; - prints the main source", .text = &request.out},
        {"arch", 0, "ARCH", "take the ISAs of this architecture, not the host's", .text = &request.architecture},
        {"bind", 0, "fortran|python", "also write a module for callers in that language", .items = &request.bindings},
        {"split", 0, NULL, "put the code for each ISA in a file of its own", .flag = &request.is_split},
        {"mpi", 0, NULL, "add entry points that run stencils on MPI ranks", .flag = &request.has_mpi},
        {"force", 0, NULL, "overwrite files that kgenc did not write", .flag = &request.is_forced},
        {"MD", 0, NULL, "(or -MD) also write a rule for make", .flag = &request.writes_depfile},
        {"MF", 0, "FILE", "(or -MF) write that rule to FILE", .text = &request.depfile},
        {"MT", 0, "TARGET", "(or -MT) name the target of that rule", .list = &request.rule_targets},
        {"MP", 0, NULL, "(or -MP) add an empty rule for each import", .flag = &request.has_phonies},
        {"list-isas", 0, NULL, "print the names that --isa takes", .flag = &request.lists_isas},
        {"list-targets", 0, NULL, "print the names that -t takes", .flag = &request.lists_targets},
        {"print-datadir", 0, NULL, "print the folder that holds kgenc.mk", .flag = &request.prints_datadir},
    };
    const char *summary = arena_printf(context->arena,
                                       "Compiles the kernels in a KDL file to source code.\n\n"
                                       "Commands, each with a --help of its own:\n%s\nOptions for generating:",
                                       commands_summary(context->arena));
    CommandSyntax syntax = {"kgenc [COMMAND] FILE.kdl [OPTION]...",
                            summary,
                            options,
                            COUNT_OF(options),
                            .file_is_optional = true,
                            .only_generates = true};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, with_long_options(context->arena, argc, argv), &line))
        return line.status;
    if (request.lists_isas || request.lists_targets || request.prints_datadir)
        return print_facts(context, &request, &line.generate);
    line.generate.has_mpi = request.has_mpi;
    line.generate.is_split = request.is_split;
    request.writes_depfile |= request.depfile != NULL;
    place_outputs(context->arena, &request, &line.generate);
    const char *misuse = find_misuse(context->arena, &request, &line);
    if (misuse) return options_usage_error("%s", misuse);
    if (request.architecture && !line.generate.isas.count)
        line.generate.isas = listed_isas(context, &request, &line.generate);
    const Generation *generation = bind_generate(context, &line.generate, request.bindings);
    bool is_done = generation && generate_check_definitions(context) && deliver(generation, &request);
    return is_done ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
