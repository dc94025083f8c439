/* `kgenc config`: each setting, its value, and where that came from. */
#include "cli/commands.h"
#include "cli/options.h"
#include "drive/settings.h"

#include <jansson.h>

static void print_json(const Settings *settings) {
    json_t *all = json_object();
    for (int i = 0; i < SETTING_COUNT; i++)
        json_object_set_new(
            all, settings_key(i),
            json_pack("{s:s, s:s}", "value", settings->items[i].value, "origin", settings->items[i].origin));
    json_dumpf(all, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(all);
}

int command_config(Context *context, int argc, char **argv) {
    const char *path = NULL;
    bool is_json = false;
    const Option options[] = {
        {"config", 0, "FILE", "read the settings from FILE", .text = &path},
        {"json", 0, NULL, "print JSON", .flag = &is_json},
    };
    CommandSyntax syntax = {.usage = "kgenc config [OPTION]...",
                            .summary = "Prints each setting, and where its value came from.",
                            .options = options,
                            .option_count = COUNT_OF(options),
                            .takes_no_kernel = true};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    if (line.operands.count) return options_usage_error("config takes no operand such as '%s'", line.operands.items[0]);
    Settings settings;
    if (!settings_load(context, path, &settings)) return EXIT_BAD_INPUT;
    if (is_json) print_json(&settings);
    for (int i = 0; i < SETTING_COUNT && !is_json; i++)
        printf("%-20s  %-24s  (%s)\n", settings_key(i), settings.items[i].value, settings.items[i].origin);
    return 0;
}
