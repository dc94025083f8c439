/* The subcommands. Each has a file of its own and a row in main.c. `argv[0]` is its name, and the result is the exit
 * status. main owns the context and prints its diagnostics afterwards. */
#pragma once

#include "base/context.h"

typedef int CommandFunction(Context *context, int argc, char **argv);

CommandFunction command_generate, command_explain, command_check;
CommandFunction command_run, command_tune, command_build, command_compare, command_config;

/* A line for each subcommand, for --help. */
const char *commands_summary(Arena *arena);
