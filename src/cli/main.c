#include "base/spelling.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    CommandFunction *run;
    const char *summary;
} commands[] = {
    {"generate", command_generate, "write the target's source files (the default)"},
    {"run", command_run, "compile the kernels and time them"},
    {"check", command_check, "compare every target with the reference interpreter"},
    {"explain", command_explain, "print the schedule, and remarks on each loop"},
    {"tune", command_tune, "search for the best params and schedule"},
    {"build", command_build, "make a kernel module, or a benchmark program"},
    {"compare", command_compare, "say what changed between two reports of run --json"},
    {"config", command_config, "print each setting, and where it came from"},
};

const char *commands_summary(Arena *arena) {
    Text text = {.arena = arena};
    for (int k = 0; k < COUNT_OF(commands); k++)
        text_printf(&text, "  %-10s %s\n", commands[k].name, commands[k].summary);
    return text_string(&text);
}

static int run_command(Context *context, int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "-";
    if (!strcmp(first, "help"))
        return argc > 2 && strcmp(argv[2], "help") != 0
                   ? run_command(context, 3, (char *[]){argv[0], argv[2], "--help", NULL})
                   : command_generate(context, 2, (char *[]){argv[0], "--help", NULL});
    Suggestion suggestion = {.wanted = first};
    for (int k = 0; k < COUNT_OF(commands); k++) {
        if (!strcmp(first, commands[k].name)) return commands[k].run(context, argc - 1, argv + 1);
        suggestion_offer(&suggestion, commands[k].name);
    }
    if (strpbrk(first, "-./") || access(first, F_OK) == 0) return command_generate(context, argc, argv);
    if (!suggestion.best) return options_usage_error("'%s' is neither a command nor a file", first);
    return options_usage_error("there is no command '%s'; did you mean '%s'?", first, suggestion.best);
}

int main(int argc, char **argv) {
    Context *context = context_new();
    int status = run_command(context, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_error(context, NOWHERE, "cannot write to the standard output: %m");
        status = EXIT_BAD_INPUT;
    }
    diagnostics_print(context, stderr);
    context_free(context);
    return status;
}
