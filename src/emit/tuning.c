/* Params are set by checking the kernel again. The scheduler's choices are put into the kernel's knobs beforehand,
 * where kernel_knob finds them. */
#include "emit/tuning.h"

#include "base/text.h"
#include "config.h"
#include "emit/generate.h"
#include "emit/layout.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

const char *tuning_source_hash(const Generation *generation) {
    KgenHash hash = kgen_hash_new();
    EACH (source, generation->sources) kgen_hash_add(&hash, (*source)->text, (*source)->length);
    char *text = arena_alloc(generation->context->arena, KGEN_HASH_TEXT_BYTES);
    kgen_hash_text(hash, text);
    return text;
}

static const Definition *find_value(DefinitionList values, const char *name) {
    for (int i = values.count - 1; i >= 0; i--)
        if (strcmp(values.items[i].name, name) == 0) return &values.items[i];
    return NULL;
}

static DefinitionList users_definitions(const Context *context) {
    return (DefinitionList){context->definitions.items, context->definitions.count, 0};
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *tuning_options(Context *context, DefinitionList tuned) {
    StringList words = {0};
    EACH (definition, context->definitions)
        if (!find_value(tuned, definition->name) &&
            find_value(users_definitions(context), definition->name) == definition)
            PUSH(context->arena, words, arena_printf(context->arena, "-D%s=%s", definition->name, definition->value));
    if (context->float_mode != FLOAT_DEFAULT)
        PUSH(context->arena, words, context->float_mode == FLOAT_STRICT ? "--strict-fp" : "--fast-fp");
    if (words.count) qsort(words.items, (size_t)words.count, sizeof *words.items, compare_texts);
    return layout_join(context->arena, words, " ");
}

const char *tuning_values_text(Arena *arena, DefinitionList values) {
    Text text = {.arena = arena};
    EACH (value, values) text_printf(&text, "%s%s=%s", text.length ? " " : "", value->name, value->value);
    return text_string(&text);
}

/* Prepares, and perhaps emits, one kernel with `values`, each of which then tells whether it `is_used`. The user's own
 * -D wins. `isa` may be NULL for those of the generation. */
static Generation *prepare_with(const Generation *generation, const Entry *entry, const char *isa,
                                DefinitionList values, bool emits) {
    Context *context = generation->context;
    GenerateOptions options = generation->options;
    options.tunings = (Tunings){0};
    options.kernels = (StringList){0};
    PUSH(context->arena, options.kernels, entry->kernel->name);
    if (isa) options.isas = (StringList){arena_copy(context->arena, &isa, sizeof isa), 1, 1};
    int own_count = context->definitions.count;
    EACH (value, values)
        if (!find_value(users_definitions(context), value->name))
            PUSH(context->arena, context->definitions, {value->name, value->value, false});
    Generation *prepared = (emits ? generate : generate_prepare)(context, &options);
    EACH (value, values) {
        const Definition *seen = find_value(users_definitions(context), value->name);
        value->is_used = seen->is_used || seen < context->definitions.items + own_count;
    }
    context->definitions.count = own_count;
    return prepared;
}

/* Leaves the values that are not params, and that the user has not overridden, as not `is_used`. */
static bool set_params(const Generation *generation, Entry *entry, DefinitionList values) {
    const Generation *prepared = prepare_with(generation, entry, NULL, values, false);
    if (!prepared) return false;
    Entry fresh = prepared->entries.items[0];
    fresh.name = entry->name;
    for (int i = 0; i < fresh.variants.count; i++) fresh.variants.items[i].table = entry->variants.items[i].table;
    *entry = fresh;
    return true;
}

static void set_knobs(Arena *arena, Kernel *kernel, DefinitionList values) {
    EACH (value, values)
        if (!value->is_used) PUSH(arena, kernel->knobs, {.name = value->name, .value = strtoll(value->value, NULL, 0)});
}

static void make_instances(Generation *generation) {
    Arena *arena = generation->context->arena;
    Entry model = generation->entries.items[0];
    generation->entries.count = 0;
    EACH (values, generation->options.tunings.instances) {
        Entry entry = model;
        entry.name = arena_printf(arena, "try%d_%s", generation->entries.count, model.name);
        if (!set_params(generation, &entry, *values)) return;
        EACH (variant, entry.variants) set_knobs(arena, variant->kernel, *values);
        PUSH(arena, generation->entries, entry);
    }
}

/* Why an entry does not hold any more, or NULL. */
static const char *staleness(const Generation *generation, const Tuning *tuning) {
    Context *context = generation->context;
    const char *options = tuning_options(context, tuning->values);
    if (strcmp(tuning->source_hash, tuning_source_hash(generation)) != 0) return "the source has changed";
    if (strcmp(tuning->generator, PACKAGE_STRING) != 0)
        return arena_printf(context->arena, "it is from %s", tuning->generator);
    if (generation->options.variations.count) return "it was found without --vary";
    if (strcmp(tuning->options, options) == 0) return NULL;
    return arena_printf(context->arena, "it was found with the options '%s', not '%s'", tuning->options, options);
}

static bool is_for(const Generation *generation, const Tuning *tuning, const Entry *entry, const Variant *variant) {
    const char *device = generation->options.tunings.device, *isa = variant->machine->isa;
    return strcmp(tuning->kernel, entry->kernel->name) == 0 && strcmp(tuning->target, generation->target->name) == 0 &&
           strcmp(tuning->isa, isa ? isa : "") == 0 && (!device || strcasestr(tuning->device, device));
}

/* Gives the one fresh entry for a variant, or NULL. Sets `stale` if it meets one that is not. */
static const Tuning *choose(const Generation *generation, const Entry *entry, const Variant *variant,
                            const Tuning **stale) {
    const Tuning *chosen = NULL;
    EACH (tuning, generation->options.tunings.entries) {
        if (!is_for(generation, tuning, entry, variant)) continue;
        if (staleness(generation, tuning)) {
            *stale = tuning;
        } else if (chosen) {
            report_error(generation->context, tuning->location,
                         "%s is tuned for both '%s' and '%s'; choose with --tuned-device", tuning->kernel,
                         chosen->device, tuning->device);
            return NULL;
        } else {
            chosen = tuning;
        }
    }
    return chosen;
}

/* A trial shows whether every name means something. */
static bool is_sound(const Generation *generation, const Entry *entry, const Tuning *tuning) {
    Context *context = generation->context;
    if (!prepare_with(generation, entry, *tuning->isa ? tuning->isa : NULL, tuning->values, true)) {
        report_note(context, tuning->location, "the values are from here");
        return false;
    }
    EACH (value, tuning->values) {
        if (value->is_used) continue;
        report_error(context, tuning->location, "%s has no param or choice of the scheduler called '%s'",
                     tuning->kernel, value->name);
        return false;
    }
    return true;
}

/* Params belong to the entry point, which checks its promises once for all ISAs: so those of the best ISA hold for all.
 * Another's choices of the scheduler apply only if it agrees. */
static bool agrees(const Tuning *leader, const Tuning *tuning) {
    EACH (value, tuning->values) {
        const Definition *led = find_value(leader->values, value->name);
        value->is_used = led && led->is_used;
        if (value->is_used && strcmp(led->value, value->value) != 0) return false;
    }
    return true;
}

static void apply_to_entry(const Generation *generation, Entry *entry) {
    Context *context = generation->context;
    const Tuning *leader = NULL, *stale = NULL;
    for (int i = 0; i < entry->variants.count; i++) {
        const Tuning *tuning = choose(generation, entry, &entry->variants.items[i], &stale);
        if (!tuning || !is_sound(generation, entry, tuning)) continue;
        if (!leader && !set_params(generation, entry, tuning->values)) return;
        if (!leader) leader = tuning;
        if (tuning == leader || agrees(leader, tuning))
            set_knobs(context->arena, entry->variants.items[i].kernel, tuning->values);
        else
            report_warning(context, tuning->location,
                           "this is not applied: the params for %s differ, and hold for every ISA", leader->isa);
        if (*tuning->flags)
            report_warning(context, tuning->location,
                           "%s was tuned with the compiler flags '%s', which are yours to add", tuning->kernel,
                           tuning->flags);
    }
    if (!leader && stale)
        report_warning(context, stale->location, "the tuning of %s is stale, and is not applied: %s", stale->kernel,
                       staleness(generation, stale));
    else if (!leader && !context->diagnostics.error_count)
        report_warning(context, NOWHERE, "--tuned has nothing for %s on this target, ISA and device",
                       entry->kernel->name);
}

void tuning_apply(Generation *generation) {
    if (generation->options.tunings.instances.count) make_instances(generation);
    if (generation->options.tunings.entries.count == 0) return;
    EACH (entry, generation->entries) apply_to_entry(generation, entry);
    PUSH(generation->context->arena, generation->templates->overrides,
         generation->options.tunings.entries.items[0].location.source->path);
}
