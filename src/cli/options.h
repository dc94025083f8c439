/* Command lines. Every command takes the shared options, and adds its own as a table. */
#pragma once

#include "drive/driver.h"
#include "emit/generate.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* Exactly one of the last four says where the option goes. */
typedef struct {
    const char *name;     /* "repeat", for --repeat */
    char letter;          /* or 0 */
    const char *argument; /* "N", for --help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text; /* the last one given */
    StringList *list;  /* every one given */
    StringList *items; /* every one given, split at commas */
} Option;

typedef struct {
    const char *usage;   /* "kgenc run FILE.kdl [OPTION]..." */
    const char *summary; /* a sentence or two for --help */
    const Option *options;
    int option_count;
    bool takes_no_kernel;  /* so it has none of the shared options, and its operands are its own business */
    bool only_generates;   /* so it takes the targets that kgenc cannot compile and run */
    bool file_is_optional; /* `generate.path` may be left NULL */
} CommandSyntax;

typedef struct {
    /* From FILE.kdl, -k, --isa, --vary, --prefix, --suffix, --template-dir, --math, --line-directives and
     * --line-length; `target` is the first of `targets`. -D, -I, --strict-fp, --fast-fp, --no-checks and
     * --dump-after go into the Context. */
    GenerateOptions generate;
    StringList targets; /* of -t a,b: valid, with aliases resolved; empty if there was none */
    StringList operands;
    int status; /* to exit with, if options_parse gives false */
} CommandLine;

/* Gives false if the command should stop: after --help or --version, or bad usage, which it has explained. */
bool options_parse(Context *context, const CommandSyntax *syntax, int argc, char **argv, CommandLine *line);
/* Prints "kgenc: ..." with a pointer to --help, and gives EXIT_BAD_USAGE. */
int options_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Reads the argument of --`name` as a whole number in a range, or explains why not. NULL leaves `number` alone. */
bool options_number(const char *name, const char *text, long long least, long long most, long long *number);
/* Reads the argument of --ranks, if `text` is not NULL, and then makes "c" the target; or explains why not. */
bool options_ranks(Arena *arena, const char *text, CommandLine *line, RankGrid *grid);
