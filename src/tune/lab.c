/* Finding the space of a kernel: its params, and the choices that the scheduler made for the default. */
#include "tune/lab.h"

#include "drive/toolchain.h"
#include "emit/isa.h"
#include "front/front.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Context *lab_context(const Lab *lab, Point point) {
    const Context *own = lab->driver->context;
    Context *context = context_new();
    EACH (definition, own->definitions) PUSH(context->arena, context->definitions, *definition);
    DefinitionList values = point ? lab_values(lab, context->arena, point) : (DefinitionList){0};
    EACH (value, values) PUSH(context->arena, context->definitions, *value);
    context->include_folders = own->include_folders;
    context->float_mode = own->float_mode;
    context->omits_checks = own->omits_checks;
    return context;
}

DefinitionList lab_values(const Lab *lab, Arena *arena, Point point) {
    DefinitionList values = {0};
    for (int p = 0; p < lab->space->parameters.count; p++) {
        if (p == lab->flags_parameter || (p >= lab->param_count && point[p] == lab->space->usual[p])) continue;
        PUSH(arena, values, {lab->space->parameters.items[p].name, space_choice_text(lab->space, point, p), false});
    }
    return values;
}

const char *lab_flags(const Lab *lab, Point point) {
    return lab->flags_parameter < 0 ? "" : space_choice_text(lab->space, point, lab->flags_parameter);
}

SettingName lab_flags_setting(const Lab *lab) {
    const Toolchain *toolchain = toolchain_of(lab->options.target);
    return toolchain->device == KGEN_OPENCL ? SETTING_CLFLAGS : toolchain->flags;
}

static bool meets_requirements(void *data, Point point) {
    const Lab *lab = data;
    if (lab->param_count == 0) return true;
    Context *context = lab_context(lab, point);
    bool hold = true;
    EACH (machine, lab->machines) hold = hold && front_requirements_hold(context, lab->ast, *machine);
    context_free(context);
    return hold;
}

/* By -D, or by being one of the first `count` parameters. */
static bool is_taken(const Lab *lab, const char *name, int count) {
    EACH (definition, lab->driver->context->definitions)
        if (strcmp(definition->name, name) == 0) return true;
    for (int p = 0; p < count; p++)
        if (strcmp(lab->space->parameters.items[p].name, name) == 0) return true;
    return false;
}

DefinitionList lab_all_values(const Lab *lab, Point point) {
    Arena *arena = lab->space->arena;
    Context *context = lab_context(lab, point);
    DefinitionList values = lab_values(lab, arena, point);
    const Generation *generation = generate(context, &lab->options);
    INVARIANT(generation != NULL);
    values.count = lab->param_count;
    EACH (knob, generation->entries.items[0].variants.items[0].kernel->knobs)
        if (knob->choices.count > 1 && !is_taken(lab, knob->name, lab->param_count))
            PUSH(arena, values,
                 {arena_printf(arena, "%s", knob->name), arena_printf(arena, "%" PRId64, knob->value), false});
    context_free(context);
    return values;
}

static int compare_numbers(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* A name that -D fixes is no part of the space. */
static void add_knob(Lab *lab, const Knob *knob, StringList *usual) {
    Arena *arena = lab->space->arena;
    if (knob->choices.count < 2 || is_taken(lab, knob->name, lab->space->parameters.count)) return;
    int64_t *numbers = arena_copy(arena, knob->choices.items, (size_t)knob->choices.count * sizeof *numbers);
    qsort(numbers, (size_t)knob->choices.count, sizeof *numbers, compare_numbers);
    Parameter parameter = {.name = knob->name};
    for (int i = 0; i < knob->choices.count; i++) {
        if (i > 0 && numbers[i] == numbers[i - 1]) continue;
        const char *text =
            knob->is_truth ? (numbers[i] ? "true" : "false") : arena_printf(arena, "%" PRId64, numbers[i]);
        PUSH(arena, parameter.choices, {text, (double)numbers[i]});
        if (numbers[i] == knob->value) PUSH(arena, *usual, text);
    }
    PUSH(arena, lab->space->parameters, parameter);
    INVARIANT(usual->count == lab->space->parameters.count);
}

static void add_flags(Lab *lab, StringList *usual) {
    Arena *arena = lab->space->arena;
    Parameter parameter = {.name = FLAGS_PARAMETER};
    PUSH(arena, parameter.choices, {"", NAN});
    EACH (flags, lab->request->flag_choices)
        if (space_find_choice(&parameter, *flags) < 0) PUSH(arena, parameter.choices, {*flags, NAN});
    lab->flags_parameter = parameter.choices.count > 1 ? lab->space->parameters.count : -1;
    if (lab->flags_parameter < 0) return;
    PUSH(arena, lab->space->parameters, parameter);
    PUSH(arena, *usual, "");
}

/* The file will be built for every ISA, with the params that are found for one. */
static void list_machines(Lab *lab, const Generation *generation) {
    Arena *arena = lab->space->arena;
    const Entry *entry = &generation->entries.items[0];
    PUSH(arena, lab->machines, entry->variants.items[0].machine);
    if (!entry->program->uses_lanes || !entry->variants.items[0].machine->isa || lab->request->generate.isas.count)
        return;
    TableList tables = isa_choose(generation->templates, (StringList){0});
    EACH (table, tables) PUSH(arena, lab->machines, table_machine(arena, *table));
}

bool lab_open(Lab *lab) {
    Context *context = lab->driver->context;
    const Generation *generation = generate(context, &lab->options);
    if (!generation || !(lab->ast = front_parse(context, lab->options.path))) return false;
    const Entry *entry = &generation->entries.items[0];
    SearchSpace *space = lab->space;
    *space = (SearchSpace){.arena = context->arena, .allows = meets_requirements, .data = lab};
    StringList usual = {0};
    EACH (knob, entry->program->knobs) add_knob(lab, knob, &usual);
    lab->param_count = space->parameters.count;
    EACH (knob, entry->variants.items[0].kernel->knobs) add_knob(lab, knob, &usual);
    add_flags(lab, &usual);
    int *point = point_copy(space, space->arena, NULL);
    for (int p = 0; p < usual.count; p++) point[p] = space_find_choice(&space->parameters.items[p], usual.items[p]);
    space->usual = point;
    list_machines(lab, generation);
    lab->source_hash = tuning_source_hash(generation);
    lab->usual_code = batch_code_hash(generation, "");
    lab->best_cost = INFINITY;
    return true;
}
