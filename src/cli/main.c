#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <string.h>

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
    for (int k = 0; argc > 1 && k < COUNT_OF(commands); k++)
        if (!strcmp(argv[1], commands[k].name)) return commands[k].run(context, argc - 1, argv + 1);
    return command_generate(context, argc, argv);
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
