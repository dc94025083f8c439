/* Generating and compiling a batch. Each builder is a process that takes a share of the candidates, leaves out those
 * whose code is known, and puts many of the rest in one file, since starting a compiler costs more than a kernel. */
#include "drive/cache.h"
#include "drive/toolchain.h"
#include "support.h"
#include "tune/lab.h"

#include <limits.h>
#include <string.h>

enum { GENERATOR_SECONDS = 60, COMPILER_SECONDS = 300 };

const char *batch_code_hash(const Generation *generation, const char *flags) {
    KgenHash hash = kgen_hash_new();
    EACH (file, generation->files) kgen_hash_add(&hash, file->text, strlen(file->text));
    kgen_hash_add(&hash, flags, strlen(flags));
    char *text = arena_alloc(generation->context->arena, KGEN_HASH_TEXT_BYTES);
    kgen_hash_text(hash, text);
    return text;
}

static void identify(void *data, const Specimen *specimen, Finding *finding) {
    const Lab *lab = data;
    Context *context = lab_context(lab, specimen->result.point);
    const Generation *generation = generate(context, &lab->options);
    if (generation)
        KGEN_SET_TEXT(finding->code, "%s", batch_code_hash(generation, lab_flags(lab, specimen->result.point)));
    finding->outcome = generation ? OUTCOME_OK : OUTCOME_REFUSED;
    EACH (message, context->diagnostics.messages)
        if (message->severity == SEVERITY_ERROR && !*finding->message)
            KGEN_SET_TEXT(finding->message, "%s", message->message);
    context_free(context);
}

typedef LIST(SpecimenList) GroupList;

/* Those of a group share a file, and so their flags. */
static void add_to_group(Batch *batch, GroupList *groups, Specimen *specimen, bool are_apart) {
    const char *flags = lab_flags(batch->lab, specimen->result.point);
    SpecimenList *home = NULL;
    EACH (group, *groups)
        if (!are_apart && lab_flags(batch->lab, group->items[0]->result.point) == flags) home = group;
    if (!home) PUSH(batch->arena, *groups, {0});
    if (!home) home = &LAST(*groups);
    specimen->kernel = home->count;
    PUSH(batch->arena, *home, specimen);
}

/* An empty group stands for the default. */
static ModuleBuild build_of(Batch *batch, SpecimenList group) {
    const Lab *lab = batch->lab;
    GenerateOptions *options = arena_copy(batch->arena, &lab->options, sizeof *options);
    EACH (specimen, group)
        PUSH(batch->arena, options->tunings.instances, lab_values(lab, batch->arena, (*specimen)->result.point));
    ModuleBuild build = {.request = {.path = options->path, .kernels = options->kernels, .options = options}};
    PUSH(batch->arena, build.request.variants,
         {.target = options->target,
          .isa = options->isas.count ? options->isas.items[0] : NULL,
          .flags = group.count ? lab_flags(lab, group.items[0]->result.point) : NULL});
    return build;
}

const char *batch_build_usual(Batch *batch) {
    ModuleBuild build = build_of(batch, (SpecimenList){0});
    if (!batch_use_folder(batch)) return NULL;
    module_build_all(&batch->driver, &build, 1, COMPILER_SECONDS);
    if (build.path) return build.path;
    diagnostics_print(batch->driver.context, stderr);
    report_error(batch->lab->driver->context, NOWHERE, "cannot build the default: %s", build.failure);
    return NULL;
}

/* A compiler's failure starts with the command, which says nothing about one candidate. */
static const char *first_error(const char *failure) {
    const char *error = strstr(failure, "error: ");
    return error ? error : failure;
}

static void compile(Batch *batch, SpecimenList specimens, bool are_apart) {
    GroupList groups = {0};
    EACH (specimen, specimens) add_to_group(batch, &groups, *specimen, are_apart);
    ModuleBuild *builds = NEW_ARRAY(batch->arena, ModuleBuild, groups.count + 1);
    for (int i = 0; i < groups.count; i++) builds[i] = build_of(batch, groups.items[i]);
    module_build_all(&batch->driver, builds, groups.count, COMPILER_SECONDS);
    SpecimenList suspects = {0};
    for (int i = 0; i < groups.count; i++)
        EACH (specimen, groups.items[i]) {
            (*specimen)->module = builds[i].path;
            if (builds[i].failure && groups.items[i].count > 1) PUSH(batch->arena, suspects, *specimen);
            if (builds[i].failure && groups.items[i].count == 1)
                batch_fail(batch, *specimen, OUTCOME_COMPILE_ERROR, first_error(builds[i].failure));
        }
    if (suspects.count) compile(batch, suspects, true);
}

typedef struct Builder {
    Batch *batch;
    SpecimenList specimens;
    const Map *known_codes;
    int number;
    Isolation *process;
} Builder;

/* What a builder answers for each specimen. */
typedef struct {
    Finding finding;
    int kernel;
    char module[PATH_MAX];
} Product;

static SpecimenList those_new(const Builder *builder) {
    Arena *arena = builder->batch->arena;
    SpecimenList fresh = {0};
    Map codes = {0};
    EACH (specimen, builder->specimens) {
        const Result *result = &(*specimen)->result;
        if (result->outcome != OUTCOME_OK || map_get_string(&codes, result->code)) continue;
        if (builder->known_codes && map_get_string(builder->known_codes, result->code)) continue;
        if (builder->known_codes) map_put_string(arena, &codes, result->code, result);
        PUSH(arena, fresh, *specimen);
    }
    return fresh;
}

static int build_share(void *data, FILE *reply) {
    Builder *builder = data;
    Batch *batch = builder->batch;
    batch->deadline = 0;
    if (!module_use_subfolder(&batch->driver, arena_printf(batch->arena, "%d", builder->number))) return 1;
    batch->driver.cache->most_jobs = 1;
    batch_examine(batch, builder->specimens,
                  &(Examiner){NULL, identify, batch->lab, OUTCOME_REFUSED, GENERATOR_SECONDS}, NULL, NULL);
    /* OpenCL's compiler runs when a candidate is first called, where a failure would take the whole group with it. */
    bool are_apart = !builder->known_codes || toolchain_of(batch->lab->options.target)->device == KGEN_OPENCL;
    compile(batch, those_new(builder), are_apart);
    EACH (item, builder->specimens) {
        const Specimen *specimen = *item;
        Product product = {.finding.outcome = specimen->result.outcome, .kernel = specimen->kernel};
        KGEN_SET_TEXT(product.finding.code, "%s", specimen->result.code);
        KGEN_SET_TEXT(product.finding.message, "%s", specimen->result.message);
        KGEN_SET_TEXT(product.module, "%s", specimen->module ? specimen->module : "");
        fwrite(&product, sizeof product, 1, reply);
    }
    return 0;
}

bool batch_start_building(Batch *batch, SpecimenList specimens, const Map *known_codes, int most_builders) {
    if (!batch_use_folder(batch)) return false;
    batch->builder_count = specimens.count < most_builders ? specimens.count : most_builders;
    batch->builders = NEW_ARRAY(batch->arena, Builder, batch->builder_count + 1);
    for (int i = 0; i < batch->builder_count; i++) {
        int first = i * specimens.count / batch->builder_count, end = (i + 1) * specimens.count / batch->builder_count;
        Builder *builder = &batch->builders[i];
        *builder = (Builder){batch, {specimens.items + first, end - first, 0}, known_codes, i, NULL};
        builder->process = isolate_start(batch->driver.context, build_share, builder);
    }
    return true;
}

static void collect(Batch *batch, const Builder *builder) {
    Isolated outcome = isolate_finish(builder->process);
    bool is_whole = outcome.reply_bytes == (size_t)builder->specimens.count * sizeof(Product);
    for (int i = 0; i < builder->specimens.count; i++) {
        Specimen *specimen = builder->specimens.items[i];
        Product product = {.finding.outcome = OUTCOME_COMPILE_ERROR};
        if (is_whole)
            memcpy(&product, outcome.reply + (size_t)i * sizeof product, sizeof product);
        else
            KGEN_SET_TEXT(product.finding.message, "its builder %s", outcome.failure ? outcome.failure : "failed");
        batch_note(batch, specimen, &product.finding);
        specimen->kernel = product.kernel;
        specimen->module = *product.module ? arena_printf(batch->arena, "%s", product.module) : NULL;
    }
}

void batch_finish_building(Batch *batch) {
    for (int i = 0; i < batch->builder_count; i++) collect(batch, &batch->builders[i]);
    batch->builder_count = 0;
}
