/* Each target has a module of its own, so that one which does not compile leaves the others to be checked. */
#include "base/text.h"
#include "check/plan.h"
#include "drive/module.h"
#include "drive/ranks.h"
#include "emit/isa.h"

#include <stdlib.h>
#include <string.h>

static ModuleRequest module_request(const Plan *plan) {
    const GenerateOptions *options = &plan->request->generate;
    return (ModuleRequest){.path = options->path, .kernels = options->kernels, .options = options};
}

static const char *build_module(const Plan *plan, const ModuleRequest *request) {
    EACH (variant, request->variants)
        EACH (definition, plan->request->compiled_definitions)
            PUSH(plan->context->arena, variant->definitions, *definition);
    return module_build(plan->driver, request);
}

/* The errors since there were `first` messages, with their notes. */
static const char *errors_since(const Context *context, int first) {
    Text text = {.arena = context->arena};
    for (int k = first; k < context->diagnostics.messages.count; k++)
        if (context->diagnostics.messages.items[k].severity == SEVERITY_ERROR)
            text_printf(&text, "%s%s", text.length ? "\n" : "", context->diagnostics.messages.items[k].message);
    return text_string(&text);
}

static const Generation *source_for(const Plan *plan, const ModuleVariant *variant) {
    if (!plan->source->entries.items[0].program->uses_lanes) return plan->source;
    GenerateOptions options = plan->request->generate;
    options.target = variant->target;
    options.isas = (StringList){0};
    if (variant->isa) PUSH(plan->context->arena, options.isas, variant->isa);
    return generate_prepare(plan->context, &options);
}

/* Gives the module, or NULL. Only the first `count` variants of the request become candidates. */
static const char *build(Plan *plan, const ModuleRequest *request, int count, const char *missing) {
    Context *context = plan->context;
    int first_message = context->diagnostics.messages.count;
    const char *module = missing ? NULL : build_module(plan, request);
    for (const ModuleVariant *variant = request->variants.items; variant < request->variants.items + count; variant++) {
        Candidate candidate = {variant->target, variant->isa, variant->target, module, .problem = missing};
        if (variant->isa) candidate.name = arena_printf(context->arena, "%s:%s", variant->target, variant->isa);
        candidate.source = module ? source_for(plan, variant) : NULL;
        if (!candidate.source) candidate.status = missing ? CHECK_SKIPPED : CHECK_COMPILE_ERROR;
        if (candidate.status == CHECK_COMPILE_ERROR) candidate.problem = errors_since(context, first_message);
        PUSH(context->arena, plan->candidates, candidate);
    }
    return module;
}

static bool has_scalar(const ModuleRequest *request) {
    EACH (variant, request->variants)
        if (variant->isa && strcmp(variant->isa, "scalar") == 0) return true;
    return false;
}

static bool add_target(Plan *plan, const char *target) {
    const CheckRequest *asked = plan->request;
    ModuleRequest request = module_request(plan);
    StringList isas = asked->generate.isas.count ? asked->generate.isas : isa_names_here(plan->source->templates);
    if (asked->launcher.count && !asked->generate.isas.count) isas = plan->source->options.isas;
    if (!module_add_variants(plan->context, &request, (StringList){.items = &target, .count = 1}, isas)) return false;
    request.is_program = request.is_for_export = asked->launcher.count > 0;
    request.ranks = asked->ranks;
    const char *missing = request.is_program ? NULL : driver_missing(plan->driver, target);
    if (!missing && request.ranks.count) missing = ranks_missing(plan->driver);
    if (missing && asked->targets.count) {
        report_error(plan->context, NOWHERE, "cannot check the target %s: %s", target, missing);
        return false;
    }
    int count = request.variants.count;
    bool is_host = strcmp(target, "c") == 0 && !request.is_program && !request.ranks.count;
    if (is_host && !has_scalar(&request))
        PUSH(plan->context->arena, request.variants, {.target = "c", .isa = "scalar"});
    const char *module = build(plan, &request, count, missing);
    if (is_host) plan->host_module = module;
    return true;
}

/* With a launcher, CC is for the other machine. */
static const char *build_host_module(const Plan *plan) {
    ModuleRequest request = module_request(plan);
    PUSH(plan->context->arena, request.variants, {.target = "c", .isa = "scalar"});
    if (!plan->request->launcher.count) return build_module(plan, &request);
    Settings *settings = &plan->driver->settings, theirs = *settings;
    settings->items[SETTING_CC].value = getenv("CC_FOR_BUILD") ? getenv("CC_FOR_BUILD") : "cc";
    settings->items[SETTING_CFLAGS].value = "-O2";
    settings->items[SETTING_LDFLAGS].value = "";
    const char *module = build_module(plan, &request);
    *settings = theirs;
    return module;
}

static StringList default_targets(const Plan *plan) {
    const CheckRequest *request = plan->request;
    StringList targets = {0};
    bool is_c_only = request->generate.isas.count || request->launcher.count;
    for (const Target *target = target_list(); target->name; target++)
        if (is_c_only ? strcmp(target->name, "c") == 0 : toolchain_exists(target->name))
            PUSH(plan->context->arena, targets, target->name);
    return targets;
}

bool plan_candidates(Plan *plan) {
    StringList targets = plan->request->targets.count ? plan->request->targets : default_targets(plan);
    EACH (target, targets)
        if (!add_target(plan, *target)) return false;
    bool has_any = false;
    EACH (candidate, plan->candidates) has_any |= candidate->status == CHECK_PASSED;
    if (!has_any) return true;
    if (!plan->host_module) plan->host_module = build_host_module(plan);
    return plan->host_module && generate_check_definitions(plan->context);
}
