/* `kgenc explain`: the schedule of each kernel, and what came of it. */
#include "cli/commands.h"
#include "cli/options.h"
#include "drive/assembly.h"
#include "ir/dump.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static int by_line(const void *a, const void *b) {
    const Remark *first = a, *second = b;
    return first->location.line != second->location.line ? first->location.line - second->location.line
                                                         : strcmp(first->text, second->text);
}

static Location place_of(const Kernel *kernel, const Remark *remark) {
    return remark->location.source ? remark->location : kernel->location;
}

/* Remarks are comments, so that all of the output can be pasted. */
static void print_text(Context *context, const Kernel *kernel) {
    fputs(dump_schedule(context, kernel, &kernel->applied), stdout);
    EACH (remark, kernel->remarks) {
        Location place = place_of(kernel, remark);
        printf("// %.*s:%d: %s\n", (int)strcspn(place.source->path, "\r\n"), place.source->path, place.line,
               remark->text);
    }
    EACH (knob, kernel->knobs)
        printf("%s%s=%lld", knob == kernel->knobs.items ? "// Choices for -D: " : " ", knob->name,
               (long long)knob->value);
    if (kernel->knobs.count) putchar('\n');
}

static json_t *as_json(Context *context, const Entry *entry, const Variant *variant) {
    const Kernel *kernel = variant->kernel;
    json_t *remarks = json_array(), *choices = json_object();
    EACH (remark, kernel->remarks) {
        Location place = place_of(kernel, remark);
        json_array_append_new(remarks, json_pack("{s:o*, s:i, s:s}", "file", json_string(place.source->path), "line",
                                                 place.line, "text", remark->text));
    }
    EACH (knob, kernel->knobs) json_object_set_new(choices, knob->name, json_integer(knob->value));
    return json_pack("{s:s, s:s, s:s?, s:s, s:o, s:o}", "kernel", entry->name, "target", variant->machine->target,
                     "isa", variant->machine->isa, "schedule", dump_schedule(context, kernel, &kernel->applied),
                     "remarks", remarks, "choices", choices);
}

/* `records` is NULL for text. */
static void explain(const Generation *generation, json_t *records) {
    EACH (entry, generation->entries)
        EACH (variant, entry->variants) {
            Kernel *kernel = variant->kernel;
            if (kernel->remarks.count)
                qsort(kernel->remarks.items, (size_t)kernel->remarks.count, sizeof(Remark), by_line);
            if (records)
                json_array_append_new(records, as_json(generation->context, entry, variant));
            else
                print_text(generation->context, kernel);
        }
}

typedef struct {
    bool wants_json, wants_assembly;
    const char *analyser;
} ExplainOptions;

static bool explain_target(Context *context, GenerateOptions options, const ExplainOptions *given, json_t *records) {
    if (strcmp(options.target, "c") == 0 && !options.isas.count) PUSH(context->arena, options.isas, "native");
    Generation *generation = generate(context, &options);
    if (!generation) return false;
    explain(generation, records);
    return !given->wants_assembly || assembly_print_hot_loops(generation, given->analyser, stdout);
}

int command_explain(Context *context, int argc, char **argv) {
    ExplainOptions given = {0};
    StringList unused = {0};
    const Option options[] = {
        {"asm", 0, NULL, "show the hot loop in assembly, and an analyser's report", .flag = &given.wants_assembly},
        {"analyser", 0, "PROGRAM", "give the hot loop's file to this, instead of llvm-mca", .text = &given.analyser},
        {"json", 0, NULL, "print JSON", .flag = &given.wants_json},
        {"case", 0, "LABEL", "accepted; a schedule is the same for every case", .list = &unused},
        {"set", 0, "NAME=VALUE", "accepted; a schedule is the same for every size", .list = &unused},
    };
    const CommandSyntax syntax = {"kgenc explain FILE.kdl [OPTION]...",
                                  "Prints each kernel's schedule, ready to paste, and remarks on its loops.", options,
                                  COUNT_OF(options), .only_generates = true};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    if (!line.targets.count) PUSH(context->arena, line.targets, "c");
    if (given.wants_assembly && (given.wants_json || line.targets.count > 1 || strcmp(line.targets.items[0], "c") != 0))
        return options_usage_error("--asm is for the target c, and not with --json");
    json_t *records = given.wants_json ? json_array() : NULL;
    bool is_done = true;
    EACH (target, line.targets) {
        line.generate.target = *target;
        is_done = is_done && explain_target(context, line.generate, &given, records);
    }
    is_done = is_done && generate_check_definitions(context);
    if (records && is_done && json_dumpf(records, stdout, JSON_INDENT(2)) == 0) putchar('\n');
    json_decref(records);
    return is_done ? 0 : EXIT_BAD_INPUT;
}
