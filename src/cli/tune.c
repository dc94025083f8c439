/* `kgenc tune` */
#include "tune/tune.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "drive/module.h"
#include "value.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_BUDGET = 100, MOST_THREADS = 4096, MOST_SHARDS = 100000 };

typedef struct {
    const char *strategy, *budget, *time, *seed, *timeout, *threads, *shard;
    const char *replay, *plot, *t4, *config, *platform, *device;
    bool is_json;
} Texts;

/* "90", "90s", "1.5m" or "2h" */
static bool read_seconds(const char *name, const char *text, double *seconds) {
    if (!text) return true;
    char *unit;
    *seconds = strtod(text, &unit);
    *seconds *= !*unit || !strcmp(unit, "s") ? 1 : !strcmp(unit, "m") ? 60 : !strcmp(unit, "h") ? 3600 : NAN;
    if (*seconds > 0 && isfinite(*seconds)) return true;
    options_usage_error("--%s takes a time such as 90, 2m or 1h, not '%s'", name, text);
    return false;
}

static bool read_shard(Arena *arena, const char *text, TuneRequest *request) {
    if (!text) return true;
    const char *slash = strchr(text, '/');
    long long place, count;
    if (!slash) options_usage_error("--shard takes I/N, not '%s'", text);
    if (!slash || !options_number("shard", slash + 1, 1, MOST_SHARDS, &count) ||
        !options_number("shard", arena_strndup(arena, text, (size_t)(slash - text)), 0, count, &place))
        return false;
    /* So that both 0 to N - 1 and 1 to N cover the space. */
    request->shard = (int)((place + count - 1) % count);
    request->shard_count = (int)count;
    return true;
}

static bool read_numbers(Arena *arena, const Texts *texts, TuneRequest *request) {
    bool has_own_end = texts->time || request->strategy == STRATEGY_EXHAUSTIVE;
    long long budget = has_own_end ? 0 : USUAL_BUDGET, seed = 0, threads = 0;
    bool is_read = options_number("budget", texts->budget, 1, INT_MAX, &budget) &&
                   options_number("seed", texts->seed, 0, LLONG_MAX, &seed) &&
                   options_number("threads", texts->threads, 1, MOST_THREADS, &threads) &&
                   read_seconds("time", texts->time, &request->seconds) &&
                   read_seconds("timeout", texts->timeout, &request->timeout) &&
                   read_shard(arena, texts->shard, request);
    request->budget = (int)budget;
    request->seed = (uint64_t)seed;
    request->threads = (int)threads;
    return is_read;
}

static const char *find_misuse(const Texts *texts, const CommandLine *line, const TuneRequest *request) {
    const GenerateOptions *options = &line->generate;
    if (request->strategy == STRATEGY_COUNT) return "--strategy takes model, exhaustive, random or genetic";
    if (!options->path == !texts->replay) return "give either a .kdl file or --replay";
    if (texts->replay && (texts->time || texts->shard || request->is_merge))
        return "--replay excludes --time, --shard and --merge";
    if (texts->shard && request->is_merge) return "--shard and --merge exclude each other";
    if (options->variations.count || options->tunings.entries.count) return "tune takes neither --vary nor --tuned";
    if (options->isas.count > 1) return "tune takes one ISA at a time";
    EACH (setting, request->settings)
        if (!strchr(*setting, '=')) return "--set takes NAME=VALUE";
    const char *objective = request->objective;
    bool is_known = texts->replay || !strcmp(objective, "time") || !strncmp(objective, "papi:", 5) ||
                    !strncmp(objective, "energy", 6) || !strncmp(objective, "temperature", 11);
    return is_known ? NULL : "--objective takes time, energy, temperature, papi:EVENT or the name of a reading";
}

static const char *first_variable(const char *const *names) {
    while (*names && !getenv(*names)) names++;
    return *names ? getenv(*names) : NULL;
}

#define FIRST_VARIABLE(...) first_variable((const char *const[]){__VA_ARGS__, NULL})

/* Under the mpirun of Open MPI or of MPICH and its kin, each rank is a shard. Gives its rank on its machine, or -1. */
static int join_launch(TuneRequest *request) {
    const char *rank = FIRST_VARIABLE("OMPI_COMM_WORLD_RANK", "PMI_RANK"),
               *size = FIRST_VARIABLE("OMPI_COMM_WORLD_SIZE", "PMI_SIZE");
    const char *local = FIRST_VARIABLE("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID");
    const char *launch =
        FIRST_VARIABLE("OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE", "PMI_KVSNAME", "PMI_JOBID");
    long count = size ? strtol(size, NULL, 10) : 0, place = rank ? strtol(rank, NULL, 10) : -1;
    if (count < 2 || count > MOST_SHARDS || place < 0 || place >= count || request->shard_count > 1 ||
        request->is_merge)
        return -1;
    request->shard = (int)place;
    request->shard_count = (int)count;
    request->launch = launch ? launch : "";
    return local ? abs((int)strtol(local, NULL, 10)) : (int)place;
}

static void choose_device(Driver *driver, const Texts *texts, const char *target, int local_rank) {
    Context *context = driver->context;
    SettingName name = strcmp(target, "cuda") == 0 ? SETTING_CUDADEVICE : SETTING_CLDEVICE;
    if (texts->platform) settings_override(context, &driver->settings, SETTING_CLPLATFORM, texts->platform);
    if (texts->device) settings_override(context, &driver->settings, name, texts->device);
    int count = local_rank < 0 || *driver->settings.items[name].value ? 0 : driver_device(driver, target)->count;
    if (count < 2) return;
    settings_override(context, &driver->settings, name, arena_printf(context->arena, "%d", local_rank % count));
    driver->devices = (Map){0};
}

static bool tune_targets(Context *context, const Texts *texts, CommandLine *line, TuneRequest *request,
                         TuneReportList *reports) {
    Driver *driver = driver_new(context, texts->config);
    if (!driver) return false;
    int local_rank = join_launch(request);
    if (line->targets.count == 0) PUSH(context->arena, line->targets, "c");
    if (!request->output)
        request->output =
            arena_printf(context->arena, "%s.tuned.yaml", module_name(context->arena, line->generate.path));
    request->generate = line->generate;
    EACH (target, line->targets) {
        request->generate.target = *target;
        choose_device(driver, texts, *target, local_rank);
        if (!tune_run(driver, request, reports)) return false;
    }
    return true;
}

static bool deliver(Context *context, const Texts *texts, const TuneRequest *request, TuneReportList reports) {
    if (request->launch && request->shard > 0) return true;
    if (texts->is_json) tune_print_json(stdout, reports);
    for (int i = 0; i < reports.count && !texts->is_json; i++) {
        tune_print_table(stdout, reports.items[i]);
        if (!texts->replay) putchar('\n');
    }
    if (!texts->is_json && reports.items[0]->finalists.count)
        printf("Saved in %s; use it with --tuned.\n", request->output);
    else if (!texts->is_json && !texts->replay)
        puts("Once every shard has ended, run the same command with --merge in place of --shard.");
    return (!texts->t4 || tune_write_t4(context, texts->t4, reports)) &&
           (!texts->plot || tune_write_plot(context, texts->plot, reports));
}

static int tune(Context *context, const Texts *texts, CommandLine *line, TuneRequest *request) {
    while (request->strategy < STRATEGY_COUNT && strcmp(strategy_names[request->strategy], texts->strategy) != 0)
        request->strategy++;
    const char *misuse = find_misuse(texts, line, request);
    if (misuse) return options_usage_error("%s", misuse);
    if (!read_numbers(context->arena, texts, request)) return EXIT_BAD_USAGE;
    TuneReportList reports = {0};
    if (texts->replay) PUSH(context->arena, reports, tune_replay(context, request, texts->replay));
    bool is_tuned = texts->replay ? reports.items[0] != NULL : tune_targets(context, texts, line, request, &reports);
    return is_tuned && deliver(context, texts, request, reports) ? 0 : EXIT_BAD_INPUT;
}

int command_tune(Context *context, int argc, char **argv) {
    TuneRequest request = {.objective = "time", .shard_count = 1};
    Texts texts = {.strategy = "model"};
    const Option options[] = {
        {"strategy", 0, "NAME", "model (the default), exhaustive, random or genetic", .text = &texts.strategy},
        {"budget", 0, "N", "try at most N points for each kernel (100)", .text = &texts.budget},
        {"time", 0, "TIME", "tune each kernel for about so long: 90, 2m, 1h", .text = &texts.time},
        {"seed", 0, "N", "of the search (0)", .text = &texts.seed},
        {"objective", 0, "NAME", "minimise time, energy, papi:EVENT or another reading", .text = &request.objective},
        {"try-flags", 0, "FLAGS", "also try these compiler flags; may be repeated", .list = &request.flag_choices},
        {"case", 0, "LABEL", "use only this bench block; may be repeated", .list = &request.labels},
        {"set", 0, "NAME=VALUE", "override a value of the bench block", .list = &request.settings},
        {"threads", 0, "N", "use N threads on the CPU", .text = &texts.threads},
        {"pin", 0, "CPUS", "bind them to CPUs, such as 0,2-3", .text = &request.pin},
        {"platform", 0, "WHICH", "the platform, by index or by part of its name", .text = &texts.platform},
        {"device", 0, "WHICH", "the device, by index or by part of its name", .text = &texts.device},
        {"timeout", 0, "TIME", "when a candidate counts as hung", .text = &texts.timeout},
        {"output", 'o', "FILE", "add the results to FILE (x.tuned.yaml)", .text = &request.output},
        {"restart", 0, NULL, "set the journal of earlier runs aside", .flag = &request.restarts},
        {"shard", 0, "I/N", "do one of N parts of the search", .text = &texts.shard},
        {"merge", 0, NULL, "race the best that the shards found", .flag = &request.is_merge},
        {"replay", 0, "CACHE.json", "search a cache file of Kernel Tuner instead of a kernel", .text = &texts.replay},
        {"json", 0, NULL, "print JSON instead of a table", .flag = &texts.is_json},
        {"plot", 0, "FILE.svg", "draw the convergence, and each parameter's effect", .text = &texts.plot},
        {"t4", 0, "FILE.json", "export every result in the T4 format", .text = &texts.t4},
        {"config", 0, "FILE", "read the settings from FILE", .text = &texts.config},
    };
    const CommandSyntax syntax = {
        "kgenc tune FILE.kdl [OPTION]...",
        "Searches each kernel's params and the scheduler's choices for the best variant that is right.\n"
        "After an interruption, the same command resumes.",
        options, COUNT_OF(options), .file_is_optional = true};
    CommandLine line;
    return options_parse(context, &syntax, argc, argv, &line) ? tune(context, &texts, &line, &request) : line.status;
}
