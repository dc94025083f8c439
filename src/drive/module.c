#include "drive/module.h"

#include "device.h"
#include "drive/descriptor.h"
#include "drive/nvrtc.h"
#include "drive/ranks.h"
#include "drive/steps.h"
#include "emit/embedded.h"
#include "emit/isa.h"
#include "emit/layout.h"

#include <stdlib.h>
#include <string.h>

/* The files of runtime/. */
extern const EmbeddedFile embedded_runtime[];

/* For a CUDA module that is built with no GPU at hand: the oldest that CUDA 13 knows. Newer ones compile its PTX. */
#define PORTABLE_CUDA_ARCHITECTURE "sm_75"

typedef struct {
    Driver *driver;
    Arena *arena;
    const ModuleRequest *request;
    DescribedVariantList variants;
    bool has_openmp;
    const char *nvrtc;   /* the library that compiles its CUDA, or NULL for nvcc */
    Step *link, *server; /* the program for mpirun, or NULL */
    ModuleBuild *build;
} Plan;

typedef LIST(Plan) PlanList;

static bool has_target(const Plan *plan, const char *target) {
    EACH (variant, plan->request->variants)
        if (strcmp(variant->target, target) == 0) return true;
    return false;
}

static bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), own = strlen(ending);
    return length >= own && strcmp(text + length - own, ending) == 0;
}

/* An exported module gives the first variant of each target its plain names. Elsewhere every name gets a suffix, so
 * that a kernel may be called `main` or `gamma`. */
static const char *variant_suffix(const Plan *plan, int index) {
    const ModuleRequest *request = plan->request;
    bool is_plain = request->is_for_export && !request->is_program;
    for (int i = 0; i < index; i++)
        is_plain &= strcmp(request->variants.items[i].target, request->variants.items[index].target) != 0;
    return is_plain ? "" : arena_printf(plan->arena, "_kgen%d", index);
}

static Generation *generate_variant(const Plan *plan, int index, const char *suffix) {
    Context *context = plan->driver->context;
    const ModuleRequest *request = plan->request;
    const ModuleVariant *variant = &request->variants.items[index];
    GenerateOptions options = request->options ? *request->options : (GenerateOptions){0};
    options.path = request->path;
    options.kernels = request->kernels;
    options.target = variant->target;
    options.stem = arena_printf(plan->arena, "variant%d", index);
    options.suffix = arena_printf(plan->arena, "%s%s", options.suffix ? options.suffix : "", suffix);
    options.is_for_nvrtc = plan->nvrtc != NULL;
    options.has_mpi = request->ranks.count > 0;
    options.has_line_directives |= request->is_debug;
    if (variant->isa || strcmp(variant->target, "c") != 0) options.isas = (StringList){0};
    if (variant->isa) PUSH(plan->arena, options.isas, variant->isa);
    int shared_count = context->definitions.count;
    EACH (definition, variant->definitions) PUSH(plan->arena, context->definitions, *definition);
    Generation *generation = generate(context, &options);
    context->definitions.count = shared_count;
    return generation;
}

static bool generate_variants(Plan *plan) {
    for (int i = 0; i < plan->request->variants.count; i++) {
        const ModuleVariant *variant = &plan->request->variants.items[i];
        DescribedVariant described = {.name = variant->name,
                                      .isa = variant->isa,
                                      .suffix = variant_suffix(plan, i),
                                      .toolchain = toolchain_of(variant->target)};
        if (!described.name)
            described.name =
                variant->isa ? arena_printf(plan->arena, "%s:%s", variant->target, variant->isa) : variant->target;
        if (!(described.generation = generate_variant(plan, i, described.suffix))) return false;
        PUSH(plan->arena, plan->variants, described);
    }
    return true;
}

static bool has_externs(const Generation *generation) {
    EACH (entry, generation->entries)
        if (entry->program->externs.count) return true;
    return false;
}

/* NVRTC knows neither nvcc's options nor the headers of `extern fn`s, and builds only for this machine's device. */
static bool generate_for_quickest_compiler(Plan *plan) {
    const ModuleRequest *request = plan->request;
    bool suits_nvrtc = has_target(plan, "cuda") && !request->is_for_export && !request->is_debug;
    EACH (variant, request->variants) suits_nvrtc &= !variant->flags || !*variant->flags;
    plan->nvrtc = suits_nvrtc ? nvrtc_library(plan->driver) : NULL;
    if (!generate_variants(plan)) return false;
    if (!plan->nvrtc || !has_externs(plan->variants.items[0].generation)) return true;
    plan->nvrtc = NULL;
    plan->variants.count = 0;
    return generate_variants(plan);
}

static StringList compiler_and_flags(const Plan *plan, const Toolchain *toolchain) {
    StringList command =
        toolchain_words(plan->driver, plan->request->ranks.count ? SETTING_MPICC : toolchain->compiler);
    words_add_all(plan->arena, &command, toolchain_words(plan->driver, toolchain->flags));
    return command;
}

static StringList cuda_command(const Plan *plan) {
    StringList command = compiler_and_flags(plan, toolchain_of("cuda"));
    const char *text = layout_join(plan->arena, command, " ");
    if (!strstr(text, "-arch") && !strstr(text, "-gencode") && !strstr(text, "--generate-code")) {
        const char *version = plan->request->is_for_export ? NULL : driver_device(plan->driver, "cuda")->version;
        PUSH(plan->arena, command,
             arena_printf(plan->arena, "-arch=%s", version ? version : PORTABLE_CUDA_ARCHITECTURE));
    }
    PUSH(plan->arena, command, "-forward-unknown-to-host-compiler");
    return command;
}

static StringList variant_command(const Plan *plan, const Toolchain *toolchain, const char *more) {
    Arena *arena = plan->arena;
    StringList command = toolchain->device == KGEN_CUDA ? cuda_command(plan) : compiler_and_flags(plan, toolchain);
    const char *opencl_flags = plan->driver->settings.items[SETTING_CLFLAGS].value;
    if (more && toolchain->device == KGEN_OPENCL) opencl_flags = arena_printf(arena, "%s %s", opencl_flags, more);
    if (more && toolchain->device != KGEN_OPENCL) words_add_all(arena, &command, words_split(arena, more));
    if (toolchain->device == KGEN_CPU && plan->has_openmp) PUSH(arena, command, "-fopenmp");
    if (toolchain->device == KGEN_OPENCL && *opencl_flags)
        PUSH(arena, command, arena_printf(arena, "-DKGEN_CL_OPTIONS=%s", layout_c_string(arena, opencl_flags)));
    if (plan->request->is_debug) words_add(arena, &command, toolchain->device == KGEN_CUDA ? "-G" : "-O0", "-g", NULL);
    PUSH(arena, command, "-fPIC");
    return command;
}

static Step *compile_step(Arena *arena, StringList command, FileList files, const char *source) {
    Step *step = NEW(arena, Step);
    *step = (Step){.command = command, .files = files, .source = source, .ending = ".o"};
    return step;
}

/* The headers of `extern fn`s are compiled from copies, which makes them a part of the cache's key. */
static FileList with_headers(Arena *arena, const Generation *generation, FileList files) {
    Map added = {0};
    EACH (entry, generation->entries)
        EACH (item, entry->program->externs) {
            const Extern *function = *item;
            if (!function->source || strchr(function->header, '/') || map_get_string(&added, function->header))
                continue;
            map_put_string(arena, &added, function->header, function);
            PUSH(arena, files, {function->header, function->source->text});
        }
    return files;
}

/* A user's header may need the rest of the intrinsics, and an exported module is built just as the user would. */
static void add_lean_intrinsics(const Plan *plan, const Generation *generation, Step *step) {
    bool is_needed = false, has_avx512 = false;
    if (has_externs(generation)) return;
    EACH (file, step->files) {
        is_needed |= strstr(file->text, "<immintrin.h>") != NULL;
        has_avx512 |= strstr(file->text, "avx512f") != NULL;
    }
    if (!is_needed || plan->request->is_for_export) return;
    Fields *fields = fields_new(plan->arena);
    fields_flag(fields, "has_avx512", has_avx512);
    step->replaces_headers = true;
    PUSH(plan->arena, step->files,
         {"immintrin.h", template_render(generation->templates, "module/immintrin.h", fields)});
}

static Step *variant_step(const Plan *plan, DescribedVariant *variant) {
    const Generation *generation = variant->generation;
    StringList command =
        variant_command(plan, variant->toolchain, plan->request->variants.items[variant - plan->variants.items].flags);
    variant->flags = layout_join(plan->arena, command, " ");
    if (plan->request->ranks.count)
        variant->flags = arena_printf(plan->arena, "%s; %s", variant->flags,
                                      layout_join(plan->arena, ranks_command(plan->driver, plan->request->ranks), " "));
    FileList files = {generation->files.items, generation->files.count, generation->files.count};
    Step *step =
        compile_step(plan->arena, command, with_headers(plan->arena, generation, files),
                     arena_printf(plan->arena, "%s%s", generation->options.stem, variant->toolchain->source_ending));
    add_lean_intrinsics(plan, generation, step);
    return step;
}

/* The user's flags say what machine it is for; the rest keeps them from changing its arithmetic. */
static StringList harness_command(const Plan *plan) {
    StringList command = compiler_and_flags(plan, toolchain_of("c"));
    words_add(plan->arena, &command, "-std=gnu11", "-O1", "-w", "-fPIC", "-fwrapv", "-fno-fast-math",
              "-ffp-contract=off", NULL);
    return command;
}

/* `source`, with the runtime's files whose names end as given. */
static FileList with_runtime_files(Arena *arena, OutputFile source, const char *ending) {
    FileList files = {0};
    PUSH(arena, files, source);
    for (const EmbeddedFile *file = embedded_runtime; file->name; file++)
        if (ends_with(file->name, ending)) PUSH(arena, files, {file->name, file->text});
    return files;
}

const char *module_name(Arena *arena, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *dot = strrchr(name, '.');
    return arena_strndup(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

static Step *harness_step(const Plan *plan, OutputFile source) {
    StringList command = harness_command(plan);
    if (plan->has_openmp) PUSH(plan->arena, command, "-fopenmp");
    return compile_step(plan->arena, command, with_runtime_files(plan->arena, source, "kgen.h"), source.name);
}

static Step *descriptor_step(const Plan *plan) {
    const char *text = descriptor_source(plan->driver->context, module_name(plan->arena, plan->request->path),
                                         plan->variants, plan->request->is_program);
    if (!text) return NULL;
    Step *step = harness_step(plan, (OutputFile){"descriptor.c", text});
    step->files = with_headers(plan->arena, plan->variants.items[0].generation, step->files);
    return step;
}

static void add_variant_steps(const Plan *plan, DescribedVariant *variant, Step *link) {
    if (!plan->nvrtc || variant->toolchain->device != KGEN_CUDA) {
        PUSH(plan->arena, link->objects, variant_step(plan, variant));
        return;
    }
    Step *device = nvrtc_step(plan->driver, plan->nvrtc, variant->generation);
    variant->flags = layout_join(plan->arena, device->command, " ");
    PUSH(plan->arena, link->objects, device);
    PUSH(plan->arena, link->objects, harness_step(plan, LAST(variant->generation->files)));
}

static void add_runtime_steps(const Plan *plan, Step *link) {
    StringList command = harness_command(plan);
    PUSH(plan->arena, command, "-D_GNU_SOURCE");
    for (const EmbeddedFile *file = embedded_runtime; file->name; file++) {
        if (!ends_with(file->name, ".c") || strcmp(file->name, "main.c") == 0) continue;
        FileList files = with_runtime_files(plan->arena, (OutputFile){file->name, file->text}, ".h");
        PUSH(plan->arena, link->objects, compile_step(plan->arena, command, files, file->name));
    }
}

/* Only nvcc knows where CUDA's libraries are, and only a Fortran compiler where its own are; but gfortran's are
 * GCC's, and the C compiler must bring its OpenMP. */
static void choose_linker(const Plan *plan, Step *link) {
    bool has_fortran = has_target(plan, "fortran");
    bool is_gfortran = strstr(plan->driver->settings.items[SETTING_FC].value, "gfortran") != NULL;
    const char *linker = has_fortran && !is_gfortran ? "fortran" : "c";
    link->command =
        has_target(plan, "cuda") && !plan->nvrtc ? cuda_command(plan) : compiler_and_flags(plan, toolchain_of(linker));
    if (has_fortran && is_gfortran) PUSH(plan->arena, link->libraries, "-lgfortran");
    if (plan->has_openmp) PUSH(plan->arena, link->command, "-fopenmp");
    if (!plan->request->is_program) words_add(plan->arena, &link->command, "-shared", "-Xlinker", "-Bsymbolic", NULL);
}

static void add_user_libraries(const Plan *plan, Step *link) {
    words_add_all(plan->arena, &link->libraries, plan->request->link_inputs);
    words_add_all(plan->arena, &link->libraries, toolchain_words(plan->driver, SETTING_LDFLAGS));
    link->is_never_kept = link->libraries.count > 0 || plan->request->is_for_export;
}

/* A machine may have the loader that runs OpenCL, without the name that -lOpenCL looks for. */
static void add_opencl_library(const Plan *plan, Step *link) {
    const char *path = plan->request->is_for_export ? NULL : kgen_opencl_library();
    if (path) PUSH(plan->arena, link->libraries, "-Xlinker");
    PUSH(plan->arena, link->libraries, path ? path : "-lOpenCL");
}

/* Moves the generated code, which `link` has so far, to a program for mpirun, and gives `link` the way to call it. */
static bool add_server(Plan *plan, Step *link) {
    Arena *arena = plan->arena;
    RankGrid ranks = plan->request->ranks;
    const char *text = ranks_server_source(plan->driver->context, ranks, plan->variants);
    if (!text) return false;
    Step *server = plan->server = NEW(arena, Step), *main_step = harness_step(plan, (OutputFile){"server.c", text});
    EACH (variant, plan->variants) PUSH(arena, main_step->files, LAST(variant->generation->files));
    *server =
        (Step){.command = compiler_and_flags(plan, toolchain_of("c")), .objects = link->objects, .ending = ".exe"};
    PUSH(arena, server->objects, main_step);
    if (plan->has_openmp) PUSH(arena, server->command, "-fopenmp");
    add_user_libraries(plan, server);
    PUSH(arena, server->libraries, "-lm");
    text = ranks_client_source(plan->driver, ranks, plan->variants.items[0].generation->templates,
                               step_key(arena, server));
    *link = (Step){.ending = link->ending};
    PUSH(arena, link->objects, harness_step(plan, (OutputFile){"client.c", text}));
    return true;
}

static Step *link_step(Plan *plan) {
    Arena *arena = plan->arena;
    const ModuleRequest *request = plan->request;
    Step *link = NEW(arena, Step);
    link->ending = request->is_program ? ".exe" : ".so";
    EACH (variant, plan->variants) add_variant_steps(plan, variant, link);
    if (request->ranks.count && !add_server(plan, link)) return NULL;
    Step *descriptor = descriptor_step(plan);
    if (!descriptor) return NULL;
    PUSH(arena, link->objects, descriptor);
    if (request->is_program) add_runtime_steps(plan, link);
    add_user_libraries(plan, link);
    choose_linker(plan, link);
    if (has_target(plan, "opencl")) add_opencl_library(plan, link);
    if (request->is_program || plan->nvrtc || has_target(plan, "opencl"))
        words_add(arena, &link->libraries, "-ldl", "-lpthread", NULL);
    const GenerateOptions *options = plan->request->options;
    if (options && options->math && strcmp(options->math, "sleef") == 0) PUSH(arena, link->libraries, "-lsleef");
    PUSH(arena, link->libraries, "-lm");
    return link;
}

/* Builds a tiny library whose key stands for the compiler. */
static Step *openmp_trial(const Plan *plan, bool has_openmp) {
    Step *link = NEW(plan->arena, Step);
    *link = (Step){.command = compiler_and_flags(plan, toolchain_of("c")), .ending = ".so"};
    words_add(plan->arena, &link->command, "-fPIC", has_openmp ? "-fopenmp" : "-DKGEN_WITHOUT_OPENMP", NULL);
    const Source *source = template_find(plan->variants.items[0].generation->templates, "module/openmp_trial.c");
    FileList files = {0};
    PUSH(plan->arena, files, {"trial.c", source->text});
    PUSH(plan->arena, link->objects, compile_step(plan->arena, link->command, files, "trial.c"));
    words_add(plan->arena, &link->libraries, "-shared", NULL);
    return link;
}

/* Most compilers have OpenMP, so the question is put only once a build has failed. The trial without it is built
 * only after the one with it fails; so finding that in the cache is a reason to ask at once. */
static bool lacks_openmp(const Plan *plan, bool has_failed) {
    Cache *cache = plan->driver->cache;
    Step *with = openmp_trial(plan, true), *without = openmp_trial(plan, false);
    if (!has_failed && !cache_fetch(cache, step_key(plan->arena, without))) return false;
    return !steps_run(cache, &with, 1) && steps_run(cache, &without, 1);
}

static bool has_compilers(const Plan *plan) {
    const char *missing = toolchain_missing(plan->driver, SETTING_CC);
    EACH (variant, plan->variants)
        if (!missing) missing = toolchain_missing(plan->driver, variant->toolchain->compiler);
    if (!missing && plan->request->ranks.count) missing = ranks_missing(plan->driver);
    if (missing) report_error(plan->driver->context, NOWHERE, "%s", missing);
    return !missing;
}

static bool open_cache(Driver *driver) {
    long long megabytes = strtoll(driver->settings.items[SETTING_CACHE_MEGABYTES].value, NULL, 10);
    if (!driver->cache) driver->cache = cache_open(driver->context, megabytes << 20);
    return driver->cache != NULL;
}

bool module_use_subfolder(Driver *driver, const char *name) {
    if (!open_cache(driver)) return false;
    KgenError error;
    driver->cache->scratch = cache_path(driver->cache, name);
    if (kgen_make_folder(driver->cache->scratch, &error)) return true;
    report_error(driver->context, NOWHERE, "%s", error.message);
    return false;
}

static bool wants_openmp(const Plan *plan) {
    bool is_allowed = strcmp(plan->driver->settings.items[SETTING_OPENMP].value, "true") == 0;
    return is_allowed && (has_target(plan, "c") || has_target(plan, "fortran"));
}

/* Gives whether all the compilers succeeded. */
static bool run_plans(const PlanList *plans, bool has_openmp) {
    Plan *first = &plans->items[0];
    LIST(Step *) links = {0};
    EACH (plan, *plans) {
        plan->has_openmp = has_openmp;
        if ((plan->link = link_step(plan))) PUSH(first->arena, links, plan->link);
        if (plan->link && plan->server) PUSH(first->arena, links, plan->server);
    }
    bool is_done = steps_run(first->driver->cache, links.items, links.count);
    EACH (plan, *plans) {
        plan->build->failure = plan->link ? plan->link->failure : plan->build->failure;
        if (plan->server && plan->server->failure) plan->build->failure = plan->server->failure;
        plan->build->path = plan->build->failure ? NULL : cache_path(plan->driver->cache, plan->link->key);
    }
    return is_done;
}

void module_build_all(Driver *driver, ModuleBuild *builds, int count, int limit_seconds) {
    PlanList plans = {0};
    for (ModuleBuild *build = builds; build != builds + count; build++) {
        INVARIANT(build->request.variants.count > 0);
        Plan plan = {.driver = driver, .arena = driver->context->arena, .request = &build->request, .build = build};
        build->failure = "no code could be generated";
        if (generate_for_quickest_compiler(&plan) && has_compilers(&plan)) PUSH(plan.arena, plans, plan);
    }
    if (plans.count == 0 || !open_cache(driver)) return;
    driver->cache->compiler_seconds = limit_seconds;
    bool has_openmp = wants_openmp(plans.items) && !lacks_openmp(plans.items, false);
    if (!run_plans(&plans, has_openmp) && has_openmp && lacks_openmp(plans.items, true)) run_plans(&plans, false);
}

const char *module_build(Driver *driver, const ModuleRequest *request) {
    int errors = driver->context->diagnostics.error_count;
    ModuleBuild build = {.request = *request};
    module_build_all(driver, &build, 1, 0);
    if (build.failure && driver->context->diagnostics.error_count == errors)
        report_error(driver->context, NOWHERE, "%s", build.failure);
    if (build.failure && (strstr(build.failure, "CL/cl.h: No such") || strstr(build.failure, "CL/cl.h' file not")))
        report_note(driver->context, NOWHERE,
                    "OpenCL's headers are not installed; Debian has them in ocl-icd-opencl-dev");
    return build.path;
}

const char *module_compiler_key(Driver *driver, const char *target) {
    StringList command = toolchain_words(driver, toolchain_of(target)->compiler);
    return step_key(driver->context->arena, &(Step){.command = command, .ending = ""});
}

static void add_variant(Arena *arena, ModuleRequest *request, const char *target, const char *isa) {
    EACH (variant, request->variants)
        if (strcmp(variant->target, target) == 0 && variant->isa == isa) return;
    PUSH(arena, request->variants, {.target = target, .isa = isa});
}

bool module_add_variants(Context *context, ModuleRequest *request, StringList targets, StringList isas) {
    Templates templates = {.context = context, .folder = request->options ? request->options->template_folder : NULL};
    EACH (target, targets) {
        if (strcmp(*target, "c") != 0 || isas.count == 0) {
            add_variant(context->arena, request, *target, NULL);
            continue;
        }
        TableList tables = isa_choose(&templates, isas);
        if (tables.count == 0) return false;
        EACH (table, tables) add_variant(context->arena, request, *target, isa_name(*table));
    }
    return true;
}
