#include "cli/options.h"

#include "base/spelling.h"
#include "config.h"
#include "drive/ranks.h"
#include "drive/toolchain.h"
#include "emit/layout.h"
#include "tune/tuned.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 27, SHORTEST_LINE = 60, LONGEST_LINE = 100000 };

typedef LIST(Option) OptionList;

/* The shared options that need more than storing. */
typedef struct {
    StringList targets, definitions, variations;
    const char *line_length, *tuned;
    bool is_strict, is_fast, wants_help, wants_version;
} RawOptions;

int options_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("kgenc: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\nTry 'kgenc --help', or 'kgenc COMMAND --help'.\n", stderr);
    return EXIT_BAD_USAGE;
}

bool options_number(const char *name, const char *text, long long least, long long most, long long *number) {
    if (!text) return true;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (!errno && end != text && !*end && *number >= least && *number <= most) return true;
    options_usage_error("--%s takes a whole number from %lld to %lld, not '%s'", name, least, most, text);
    return false;
}

bool options_ranks(Arena *arena, const char *text, CommandLine *line, RankGrid *grid) {
    if (!text) return true;
    if (!line->targets.count) PUSH(arena, line->targets, "c");
    if (!ranks_parse(text, grid))
        options_usage_error("--ranks takes a grid such as 4, 2x3 or 2x2x2, not '%s'", text);
    else if (line->targets.count > 1 || strcmp(line->targets.items[0], "c") != 0)
        options_usage_error("--ranks is for the target c");
    else
        return true;
    return false;
}

static const char *target_names(Arena *arena) {
    StringList names = {0};
    for (const Target *target = target_list(); target->name; target++) PUSH(arena, names, target->name);
    return layout_join(arena, names, ", ");
}

static void add_shared(Context *context, OptionList *options, CommandLine *line, RawOptions *raw) {
    GenerateOptions *generate = &line->generate;
    const Option shared[] = {
        {"target", 't', "TARGET", target_names(context->arena), .items = &raw->targets},
        {"define", 'D', "NAME=VALUE", "set a param, or a choice of the scheduler", .list = &raw->definitions},
        {"include", 'I', "DIR", "look for imports in DIR too", .list = &context->include_folders},
        {"kernel", 'k', "NAME", "take only this kernel; may be repeated", .items = &generate->kernels},
        {"isa", 0, "LIST", "instruction sets for the target c, or native", .items = &generate->isas},
        {"vary", 0, "NAME=A,B", "make a function for each value of a param", .list = &raw->variations},
        {"tuned", 0, "FILE", "apply the results of kgenc tune", .text = &raw->tuned},
        {"tuned-device", 0, "NAME", "take those for this device", .text = &generate->tunings.device},
        {"prefix", 0, "TEXT", "put TEXT before each exported name", .text = &generate->prefix},
        {"suffix", 0, "TEXT", "put TEXT after each exported name", .text = &generate->suffix},
        {"strict-fp", 0, NULL, "neither fuse nor reorder float operations", .flag = &raw->is_strict},
        {"fast-fp", 0, NULL, "allow reassociation and reciprocals", .flag = &raw->is_fast},
        {"math", 0, "LIBRARY", "vector math from libmvec (default), sleef or libm", .text = &generate->math},
        {"no-checks", 0, NULL, "leave out the checks on entry", .flag = &context->omits_checks},
        {"line-directives", 0, NULL, "map the output back to the source", .flag = &generate->has_line_directives},
        {"line-length", 0, "N", "wrap lines at N columns", .text = &raw->line_length},
        {"template-dir", 0, "DIR", "override built-in templates file by file", .text = &generate->template_folder},
        {"dump-after", 0, "PASS", "print the IR after a pass", .text = &context->dump_after},
    };
    for (int k = 0; k < COUNT_OF(shared); k++) PUSH(context->arena, *options, shared[k]);
}

static void print_help(Arena *arena, const CommandSyntax *syntax, OptionList options) {
    printf("Usage: %s\n%s\n\n", syntax->usage, syntax->summary);
    EACH (option, options) {
        if (!option->help) continue;
        const char *letter = option->letter ? arena_printf(arena, "-%c, ", option->letter) : "    ";
        const char *form = arena_printf(arena, "%s--%s%s%s", letter, option->name, option->argument ? " " : "",
                                        option->argument ? option->argument : "");
        if (strlen(form) >= HELP_COLUMN) printf("  %s\n", form);
        printf("  %-*s %s\n", HELP_COLUMN, strlen(form) < HELP_COLUMN ? form : "", option->help);
    }
}

static void add_items(Arena *arena, StringList *items, const char *text) {
    do {
        size_t length = strcspn(text, ",");
        PUSH(arena, *items, arena_strndup(arena, text, length));
        text += length;
    } while (*text++);
}

static void store(Arena *arena, const Option *option, const char *argument) {
    if (option->flag) *option->flag = true;
    if (option->text) *option->text = argument;
    if (option->list) PUSH(arena, *option->list, argument);
    if (option->items) add_items(arena, option->items, argument);
}

static void refuse_option(Arena *arena, OptionList options, const char *word) {
    const char *name = word + strspn(word, "-");
    Suggestion suggestion = {.wanted = arena_strndup(arena, name, strcspn(name, "="))};
    EACH (option, options) suggestion_offer(&suggestion, option->name);
    if (!suggestion.best)
        options_usage_error("the option '%s' is not known", word);
    else if (name - word == 2 && strcmp(suggestion.best, suggestion.wanted) == 0)
        options_usage_error("the option '--%s' takes no value", suggestion.best);
    else
        options_usage_error("the option '%s' is not known; did you mean '--%s'?", word, suggestion.best);
}

static bool read_arguments(Arena *arena, OptionList options, int argc, char **argv, StringList *operands) {
    struct option *longs = NEW_ARRAY(arena, struct option, options.count + 1);
    const char *shorts = "-:";
    for (int k = 0; k < options.count; k++) {
        const Option *option = &options.items[k];
        longs[k] = (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                                   option->letter ? option->letter : FIRST_LONG_CODE + k};
        if (option->letter) shorts = arena_printf(arena, "%s%c%s", shorts, option->letter, option->argument ? ":" : "");
    }
    optind = 0;
    for (int code, at = 1; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1; at = optind) {
        if (code == ':') options_usage_error("the option '%s' needs a value", argv[at]);
        if (code == '?') refuse_option(arena, options, argv[at]);
        if (code == ':' || code == '?') return false;
        if (code == 1) PUSH(arena, *operands, optarg);
        for (int k = 0; k < options.count; k++)
            if (longs[k].val == code) store(arena, &options.items[k], optarg);
    }
    for (int k = optind; k < argc; k++) PUSH(arena, *operands, argv[k]);
    return true;
}

static bool split_assignment(Arena *arena, const char *option, const char *text, Definition *definition) {
    const char *equals = strchr(text, '=');
    if (equals && equals != text && equals[1]) {
        *definition = (Definition){arena_strndup(arena, text, equals - text), equals + 1, false};
        return true;
    }
    options_usage_error("%s takes NAME=VALUE, not '%s'", option, text);
    return false;
}

static bool apply_definitions(Context *context, const RawOptions *raw, GenerateOptions *generate) {
    Arena *arena = context->arena;
    Definition definition;
    Map names = {0};
    EACH (text, raw->definitions) {
        if (!split_assignment(arena, "-D", *text, &definition)) return false;
        PUSH(arena, context->definitions, definition);
        map_put_string(arena, &names, definition.name, *text);
    }
    EACH (text, raw->variations) {
        if (!split_assignment(arena, "--vary", *text, &definition)) return false;
        if (map_get_string(&names, definition.name)) {
            options_usage_error("%s is set twice: by --vary, and by -D or another --vary", definition.name);
            return false;
        }
        map_put_string(arena, &names, definition.name, *text);
        PUSH(arena, generate->variations, {.name = definition.name});
        add_items(arena, &LAST(generate->variations).values, definition.value);
    }
    return true;
}

static bool apply_targets(Arena *arena, const CommandSyntax *syntax, const RawOptions *raw, CommandLine *line) {
    EACH (name, raw->targets) {
        const Target *target = target_named(*name);
        if (target && !syntax->only_generates && !toolchain_exists(target->name)) {
            options_usage_error("kgenc writes code for the target %s, but cannot build or run it", target->name);
            return false;
        }
        if (target) {
            PUSH(arena, line->targets, target->name);
            continue;
        }
        options_usage_error("there is no target '%s'; there are %s", *name, target_names(arena));
        return false;
    }
    if (line->targets.count) line->generate.target = line->targets.items[0];
    return true;
}

static const char *find_conflict(const CommandSyntax *syntax, const RawOptions *raw, const CommandLine *line) {
    const char *math = line->generate.math;
    if (raw->is_strict && raw->is_fast) return "--strict-fp and --fast-fp exclude each other";
    if (math && strcmp(math, "libmvec") != 0 && strcmp(math, "sleef") != 0 && strcmp(math, "libm") != 0)
        return "--math takes libmvec, sleef or libm";
    if (line->operands.count > 1) return "only one .kdl file may be given";
    return line->operands.count || syntax->file_is_optional ? NULL : "no .kdl file was given";
}

static bool apply_shared(Context *context, const CommandSyntax *syntax, const RawOptions *raw, CommandLine *line) {
    const char *conflict = find_conflict(syntax, raw, line);
    if (conflict) {
        options_usage_error("%s", conflict);
        return false;
    }
    long long line_length = 0;
    if (!options_number("line-length", raw->line_length, SHORTEST_LINE, LONGEST_LINE, &line_length)) return false;
    line->generate.line_length = (int)line_length;
    line->generate.path = line->operands.count ? line->operands.items[0] : NULL;
    context->float_mode = raw->is_strict ? FLOAT_STRICT : raw->is_fast ? FLOAT_FAST : FLOAT_DEFAULT;
    if (!apply_targets(context->arena, syntax, raw, line) || !apply_definitions(context, raw, &line->generate))
        return false;
    line->status = EXIT_BAD_INPUT;
    return !raw->tuned || tuned_read(context, raw->tuned, &line->generate.tunings.entries);
}

bool options_parse(Context *context, const CommandSyntax *syntax, int argc, char **argv, CommandLine *line) {
    Arena *arena = context->arena;
    RawOptions raw = {0};
    OptionList options = {0};
    *line = (CommandLine){.status = EXIT_BAD_USAGE};
    for (int k = 0; k < syntax->option_count; k++) PUSH(arena, options, syntax->options[k]);
    if (!syntax->takes_no_kernel) add_shared(context, &options, line, &raw);
    PUSH(arena, options, {"help", 'h', NULL, "print this help", .flag = &raw.wants_help});
    PUSH(arena, options, {"version", 0, NULL, "print the version", .flag = &raw.wants_version});
    if (!read_arguments(arena, options, argc, argv, &line->operands)) return false;
    if (raw.wants_help || raw.wants_version) {
        if (raw.wants_help)
            print_help(arena, syntax, options);
        else
            puts(PACKAGE_STRING);
        line->status = EXIT_SUCCESS;
        return false;
    }
    return syntax->takes_no_kernel || apply_shared(context, syntax, &raw, line);
}
