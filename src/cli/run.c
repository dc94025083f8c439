/* `kgenc run`: builds a module, and hands it to the code of kgen-run with the options that are that code's. */
#include "cli/commands.h"
#include "cli/options.h"
#include "drive/module.h"
#include "drive/toolchain.h"
#include "emit/isa.h"
#include "job.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const KgenJobOption *option;
    bool is_given;
    StringList values;
} Passed;

typedef struct {
    LIST(Passed *) passed;
    LIST(Option) options;
    const char *config, *ranks_text;
    RankGrid ranks;
    StringList link_inputs;
} RunOptions;

static void declare_options(Arena *arena, RunOptions *run) {
    for (const KgenJobOption *option = kgen_job_options; option->name; option++) {
        if (option->is_for_modules) continue;
        Passed *passed = NEW(arena, Passed);
        passed->option = option;
        PUSH(arena, run->passed, passed);
        PUSH(arena, run->options,
             {option->name, option->letter, option->argument, option->help,
              .flag = option->argument ? NULL : &passed->is_given, .list = option->argument ? &passed->values : NULL});
    }
    PUSH(arena, run->options,
         {"link", 0, "FILE", "link an object, a library or a linker option in", .list = &run->link_inputs});
    PUSH(arena, run->options,
         {"ranks", 0, "GRID", "run stencils on a grid of MPI ranks, such as 2x2", .text = &run->ranks_text});
    PUSH(arena, run->options, {"config", 0, "FILE", "read the settings from FILE", .text = &run->config});
}

static StringList runner_words(Arena *arena, const RunOptions *run) {
    StringList words = {0};
    PUSH(arena, words, "kgenc");
    /* The ranks share the cores, and peaks would be those of one rank. Later options override these. */
    if (run->ranks.count) words_add(arena, &words, "--threads=1", "--peaks=no", NULL);
    EACH (passed, run->passed) {
        const char *name = (*passed)->option->name;
        if ((*passed)->is_given) PUSH(arena, words, arena_printf(arena, "--%s", name));
        EACH (value, (*passed)->values) PUSH(arena, words, arena_printf(arena, "--%s=%s", name, *value));
    }
    return words;
}

/* Bad usage is told before anything is built. The choice of device also decides what is built. */
static int apply_job(Driver *driver, const CommandLine *line, StringList words, bool has_ranks) {
    KgenJob job;
    KgenError error;
    bool is_parsed = kgen_job_parse(&(KgenWords){(char **)words.items, words.count}, &job, &error);
    const char *given[SETTING_COUNT] = {
        [SETTING_CLPLATFORM] = job.choice.platform, [SETTING_CLDEVICE] = job.choice.device,
        [SETTING_CLVENDOR] = job.choice.vendor,     [SETTING_CLDEVICETYPE] = job.choice.type,
        [SETTING_CUDADEVICE] = job.choice.device,
    };
    bool watches_process = job.pin || job.is_cold;
    for (int i = 0; i < job.probes.count; i++) watches_process |= strcmp(job.probes.items[i], "time") != 0;
    kgen_job_free(&job);
    if (!is_parsed) return options_usage_error("%s", error.message);
    if (has_ranks && watches_process)
        return options_usage_error("--pin, --cold and probes do not reach other processes, so they exclude --ranks");
    for (int i = 0; i < SETTING_COUNT; i++)
        if (given[i]) settings_override(driver->context, &driver->settings, i, given[i]);
    EACH (target, line->targets) {
        /* Looking for OpenCL's device costs time, and the runner will say the same. */
        const char *missing = strcmp(*target, "cuda") == 0 ? driver_missing(driver, *target) : NULL;
        if (missing) report_error(driver->context, NOWHERE, "%s", missing);
        if (missing) return EXIT_BAD_INPUT;
    }
    return EXIT_SUCCESS;
}

/* The runner takes its defaults from the environment. */
static void export_settings(const Settings *settings) {
    static const SettingName names[] = {SETTING_CLPLATFORM,   SETTING_CLDEVICE,   SETTING_CLVENDOR,
                                        SETTING_CLDEVICETYPE, SETTING_CUDADEVICE, SETTING_PAPI};
    for (int i = 0; i < COUNT_OF(names); i++) setenv(settings_key(names[i]), settings->items[names[i]].value, true);
}

/* The one that the dispatcher would pick. Compiling the others would only cost time. */
static const char *isa_to_time(Context *context, const CommandLine *line) {
    Templates templates = {.context = context, .folder = line->generate.template_folder};
    const char *cap = getenv("KGEN_ISA");
    return cap && isa_runs_here(&templates, cap) ? cap : "native";
}

static const char *build(Driver *driver, CommandLine *line, const RunOptions *run) {
    Context *context = driver->context;
    ModuleRequest request = {.path = line->generate.path,
                             .kernels = line->generate.kernels,
                             .options = &line->generate,
                             .link_inputs = run->link_inputs,
                             .ranks = run->ranks};
    StringList isas = line->generate.isas;
    if (isas.count == 0) PUSH(context->arena, isas, isa_to_time(context, line));
    if (!module_add_variants(context, &request, line->targets, isas)) return NULL;
    const char *path = module_build(driver, &request);
    return path && generate_check_definitions(context) ? path : NULL;
}

/* Naming the variants makes one that this CPU cannot run an error, where the runner would pass it over. */
static void name_variants(Arena *arena, const CommandLine *line, StringList *words) {
    EACH (target, line->targets) words_add(arena, words, "--variant", *target, NULL);
}

int command_run(Context *context, int argc, char **argv) {
    Arena *arena = context->arena;
    RunOptions run = {0};
    declare_options(arena, &run);
    CommandSyntax syntax = {.usage = "kgenc run FILE.kdl [OPTION]...",
                            .summary = "Compiles the kernels and times them on the inputs of their bench blocks.\n"
                                       "Several targets or ISAs, as in -t c,opencl, are compared side by side.",
                            .options = run.options.items,
                            .option_count = run.options.count};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    if (!options_ranks(arena, run.ranks_text, &line, &run.ranks)) return EXIT_BAD_USAGE;
    if (line.targets.count == 0) PUSH(arena, line.targets, "c");
    Driver *driver = driver_new(context, run.config);
    if (!driver) return EXIT_BAD_INPUT;
    StringList words = runner_words(arena, &run);
    int status = apply_job(driver, &line, words, run.ranks.count > 0);
    if (status != EXIT_SUCCESS) return status;
    const char *module = build(driver, &line, &run);
    if (!module) return EXIT_BAD_INPUT;
    diagnostics_print(context, stderr);
    export_settings(&driver->settings);
    name_variants(arena, &line, &words);
    PUSH(arena, words, module);
    return kgen_runner_main(words.count, (char **)words.items, NULL);
}
