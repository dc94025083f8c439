#include "check/check.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "support.h"

#include <limits.h>
#include <string.h>

typedef struct {
    const char *launcher, *timeout, *seed, *config, *ranks;
    bool as_json;
} Texts;

static bool read_launcher(Arena *arena, const char *text, StringList *launcher) {
    KgenWords words = {0};
    bool is_sound = kgen_words_add_quoted(&words, text) && words.count > 0;
    for (int k = 0; k < words.count; k++) PUSH(arena, *launcher, arena_printf(arena, "%s", words.items[k]));
    kgen_words_free(&words);
    return is_sound;
}

/* Gives 0, or the exit status. */
static int complete_request(Arena *arena, const Texts *texts, CheckRequest *request) {
    long long seconds = 60, seed = 0;
    if (!options_number("timeout", texts->timeout, 0, INT_MAX, &seconds)) return EXIT_BAD_USAGE;
    if (!options_number("seed", texts->seed, 0, LLONG_MAX, &seed)) return EXIT_BAD_USAGE;
    request->limit_seconds = (double)seconds;
    request->seed = (uint64_t)seed;
    EACH (setting, request->settings)
        if (!strchr(*setting, '=')) return options_usage_error("--set takes NAME=VALUE, not '%s'", *setting);
    if (request->against_folder && (request->record_folder || request->settings.count))
        return options_usage_error("--against takes its inputs from the recording, so it excludes --record and --set");
    if (texts->launcher && texts->ranks) return options_usage_error("--launcher and --ranks exclude each other");
    if (texts->launcher && !read_launcher(arena, texts->launcher, &request->launcher))
        return options_usage_error("--launcher takes a command, not '%s'", texts->launcher);
    return 0;
}

int command_check(Context *context, int argc, char **argv) {
    CheckRequest request = {0};
    Texts texts = {0};
    const Option options[] = {
        {"case", 0, "LABEL", "use only this bench block or recorded case", .text = &request.label},
        {"set", 0, "NAME=VALUE", "override a value of the bench block", .list = &request.settings},
        {"json", 0, NULL, "print JSON instead of a table", .flag = &texts.as_json},
        {"record", 0, "DIR", "save the inputs and the right outputs as .npy files", .text = &request.record_folder},
        {"against", 0, "DIR", "compare with recorded cases instead", .text = &request.against_folder},
        {"launcher", 0, "COMMAND", "run what $CC builds through this command", .text = &texts.launcher},
        {"ranks", 0, "GRID", "run stencils on a grid of MPI ranks, such as 2x2", .text = &texts.ranks},
        {"timeout", 0, "SECONDS", "when one call counts as hung (60; 0 for never)", .text = &texts.timeout},
        {"seed", 0, "N", "of the random inputs (0)", .text = &texts.seed},
        {"config", 0, "FILE", "read the settings from this file", .text = &texts.config},
    };
    const CommandSyntax syntax = {"kgenc check FILE.kdl [OPTION]...",
                                  "Runs each kernel on every target and ISA that this machine has, at many sizes, and "
                                  "compares it with the reference interpreter.",
                                  options, COUNT_OF(options), .takes_no_kernel = false};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    if (!options_ranks(context->arena, texts.ranks, &line, &request.ranks)) return EXIT_BAD_USAGE;
    request.generate = line.generate;
    request.targets = line.targets;
    int status = complete_request(context->arena, &texts, &request);
    if (status) return status;
    Driver *driver = driver_new(context, texts.config);
    VerdictList verdicts = {0};
    if (!driver || !check_run(driver, &request, &verdicts)) return EXIT_BAD_INPUT;
    return check_report(context, verdicts, texts.as_json, stdout) ? 0 : EXIT_BAD_INPUT;
}
