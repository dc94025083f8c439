#include "check/plan.h"
#include "check/recording.h"
#include "front/front.h"
#include "ir/evaluate.h"

#include <string.h>

static const Var *parameter_set_by(const Kernel *kernel, const char *setting) {
    size_t length = strcspn(setting, "=");
    EACH (parameter, kernel->parameters)
        if (strlen((*parameter)->name) == length && !strncmp((*parameter)->name, setting, length)) return *parameter;
    return NULL;
}

/* A scalar's text is any constant expression, and libkgen gets its value. */
static bool apply_setting(Context *context, Job *job, Bench *bench, const char *setting) {
    const Var *parameter = parameter_set_by(job->kernel, setting);
    if (!parameter) return true;
    if (!parameter->is_array &&
        !front_bench_set(context, job->kernel, bench, parameter->name, strchr(setting, '=') + 1))
        return false;
    EACH (scalar, bench->scalars)
        if (scalar->parameter == parameter && scalar->value->op == OP_CONST)
            setting = arena_printf(context->arena, "%s=%s", parameter->name,
                                   value_text(context->arena, parameter->type.scalar, scalar->value->value));
    PUSH(context->arena, job->settings, setting);
    return true;
}

static bool add_bench_job(Plan *plan, int entry, Bench *bench) {
    Context *context = plan->context;
    Job job = {entry, plan->source->entries.items[entry].kernel, bench, bench->label, .folder = NULL};
    EACH (setting, plan->request->settings)
        if (!apply_setting(context, &job, bench, *setting)) return false;
    PUSH(context->arena, plan->jobs, job);
    return front_bench_is_complete(context, job.kernel, bench);
}

static bool is_wanted(const Plan *plan, const char *label) {
    return !plan->request->label || strcmp(plan->request->label, label) == 0;
}

/* A recorded case takes its tolerance from the bench block of the same name, or else from the first. */
static bool add_recorded_jobs(Plan *plan, int entry) {
    Context *context = plan->context;
    const Entry *source = &plan->source->entries.items[entry];
    const char *folder = recording_folder(context->arena, plan->request->against_folder, source->name, NULL);
    StringList cases = recording_cases(context->arena, folder);
    if (!cases.count) report_error(context, NOWHERE, "there is no recorded case in %s", folder);
    EACH (name, cases) {
        Job job = {entry, source->kernel, source->kernel->benches.items, *name,
                   .folder = arena_printf(context->arena, "%s/%s", folder, *name)};
        EACH (bench, source->kernel->benches)
            if (!strcmp(job.folder,
                        recording_folder(context->arena, plan->request->against_folder, source->name, bench->label)))
                job.bench = bench;
        if (is_wanted(plan, *name)) PUSH(context->arena, plan->jobs, job);
    }
    return cases.count > 0;
}

static bool is_setting_used(const Plan *plan, const char *setting) {
    EACH (entry, plan->source->entries)
        if (parameter_set_by(entry->kernel, setting)) return true;
    if (!plan->request->may_skip_settings)
        report_error(plan->context, NOWHERE, "--set %s: no kernel has such a parameter", setting);
    return plan->request->may_skip_settings;
}

bool plan_jobs(Plan *plan) {
    const CheckRequest *request = plan->request;
    bool is_sound = true;
    EACH (setting, request->settings) is_sound &= is_setting_used(plan, *setting);
    for (int entry = 0; entry < plan->source->entries.count; entry++) {
        if (request->against_folder) is_sound &= add_recorded_jobs(plan, entry);
        EACH (bench, plan->source->entries.items[entry].kernel->benches)
            if (!request->against_folder && is_wanted(plan, bench->label))
                is_sound &= add_bench_job(plan, entry, bench);
    }
    if (is_sound && !plan->jobs.count) report_error(plan->context, NOWHERE, "there is no case '%s'", request->label);
    return is_sound && plan->jobs.count;
}
