#include "plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_STEPS = 10000 };

typedef struct {
    char *name;
    KgenWords values;
} Axis;

typedef struct {
    const KgenJob *job;
    KgenWords kernels;
    Axis *axes;
    int axis_count;
    KgenPlan *plan;
} Planner;

/* A later --set of a name replaces an earlier one. */
static void add_axis(Planner *planner, const char *setting) {
    int length = (int)strcspn(setting, "="), place = 0;
    char *name = kgen_format("%.*s", length, setting);
    while (place < planner->axis_count && strcmp(planner->axes[place].name, name) != 0) place++;
    Axis *axis = &planner->axes[place];
    if (place == planner->axis_count) planner->axis_count++;
    free(axis->name);
    kgen_words_free(&axis->values);
    axis->name = name;
    const char *values = setting + length + 1;
    bool is_one_file = strstr(values, ".npy") && access(values, F_OK) == 0;
    (is_one_file ? kgen_words_add : kgen_words_add_items)(&axis->values, values);
}

static bool is_chosen(const KgenWords *wanted, const char *name) {
    return wanted->count == 0 || kgen_words_contain(wanted, name);
}

static bool has_parameter(const KgenKernel *kernel, const char *name) {
    for (int i = 0; i < kernel->parameter_count; i++)
        if (strcmp(kernel->parameters[i].name, name) == 0) return true;
    return false;
}

/* A target stands for its one variant of that name, or else for all of them. */
static bool answers_to(const KgenKernel *kernel, const KgenVariant *variant, const char *name) {
    if (strcmp(name, "cl") == 0) name = "opencl";
    if (strcmp(variant->name, name) == 0 || (variant->isa && strcmp(variant->isa, name) == 0)) return true;
    return strcmp(variant->target, name) == 0 && !kgen_kernel_variant(kernel, name);
}

static bool is_chosen_variant(const KgenJob *job, const KgenKernel *kernel, const KgenVariant *variant) {
    bool is_named = false, has_usable = false;
    for (int i = 0; i < job->variants.count; i++) is_named |= answers_to(kernel, variant, job->variants.items[i]);
    if (job->variants.count) return is_named;
    /* Unless that leaves nothing, those for other CPUs are passed over. */
    for (int i = 0; i < kernel->variant_count; i++)
        has_usable |= !kernel->variants[i].is_supported || kernel->variants[i].is_supported();
    return !has_usable || !variant->is_supported || variant->is_supported();
}

/* The last axis runs fastest. */
static void set_point(const Planner *planner, KgenStep *step, int64_t point, int64_t point_count) {
    for (const Axis *axis = planner->axes; axis != planner->axes + planner->axis_count; axis++) {
        if (!has_parameter(step->kernel, axis->name)) continue;
        point_count /= axis->values.count;
        char *setting = kgen_format("%s=%s", axis->name, axis->values.items[point / point_count % axis->values.count]);
        kgen_words_add(&step->settings, setting);
        if (axis->values.count > 1) {
            size_t length = strlen(step->sweep);
            kgen_print_into(step->sweep + length, sizeof step->sweep - length, "%s%s", length ? " " : "", setting);
            kgen_words_add(&step->swept, axis->name);
        }
        free(setting);
    }
}

static void plan_case(Planner *planner, const KgenKernel *kernel, const KgenCase *bench) {
    KgenPlan *plan = planner->plan;
    int64_t point_count = 1;
    for (int i = 0; i < planner->axis_count; i++)
        if (has_parameter(kernel, planner->axes[i].name) && (point_count *= planner->axes[i].values.count) > MOST_STEPS)
            break;
    for (int64_t point = 0; point < point_count && plan->count <= MOST_STEPS; point++) {
        for (const KgenVariant *variant = kernel->variants; variant != kernel->variants + kernel->variant_count;
             variant++) {
            if (!is_chosen_variant(planner->job, kernel, variant)) continue;
            plan->steps = kgen_resize(plan->steps, (size_t)plan->count + 1, sizeof(KgenStep));
            KgenStep *step = &plan->steps[plan->count++];
            *step = (KgenStep){.kernel = kernel, .bench = bench, .variant = variant};
            if (point_count <= MOST_STEPS) set_point(planner, step, point, point_count);
        }
    }
}

static bool step_has_kernel(const KgenStep *step, const char *name) {
    return strcmp(step->kernel->name, name) == 0;
}

static bool step_has_case(const KgenStep *step, const char *label) {
    return strcmp(step->bench->label, label) == 0;
}

static bool step_has_variant(const KgenStep *step, const char *name) {
    return answers_to(step->kernel, step->variant, name);
}

static bool step_has_parameter(const KgenStep *step, const char *name) {
    return has_parameter(step->kernel, name);
}

typedef bool StepTest(const KgenStep *step, const char *name);

static bool any_step(const KgenPlan *plan, StepTest *test, const char *name) {
    for (int i = 0; i < plan->count; i++)
        if (test(&plan->steps[i], name)) return true;
    return false;
}

/* Everything that the module offers, to tell a wrong name from a wrong combination. */
static bool offers(const KgenPlan *everything, StepTest *test, const KgenWords *names, const char *what,
                   KgenError *error) {
    for (int i = 0; i < names->count; i++)
        if (!any_step(everything, test, names->items[i]))
            return kgen_fail(error, "there is no %s '%s'", what, names->items[i]);
    return true;
}

static void plan_module(Planner *planner, const KgenModule *module) {
    for (const KgenKernel *kernel = module->kernels; kernel != module->kernels + module->kernel_count; kernel++)
        for (int i = 0; i < kernel->case_count && is_chosen(&planner->kernels, kernel->name); i++)
            if (is_chosen(&planner->job->cases, kernel->cases[i].label)) plan_case(planner, kernel, &kernel->cases[i]);
}

static bool names_exist(const Planner *planner, const KgenModule *module, KgenError *error) {
    const KgenJob *job = planner->job;
    KgenPlan everything = {0}, with_variants = {0};
    static const KgenJob unrestricted;
    plan_module(&(Planner){.job = &unrestricted, .plan = &everything}, module);
    plan_module(&(Planner){.job = &(KgenJob){.variants = job->variants}, .plan = &with_variants}, module);
    bool exist = offers(&everything, step_has_kernel, &planner->kernels, "kernel", error) &&
                 offers(&everything, step_has_case, &job->cases, "bench block labelled", error) &&
                 offers(&with_variants, step_has_variant, &job->variants, "variant", error);
    kgen_plan_free(&everything);
    kgen_plan_free(&with_variants);
    return exist;
}

static bool is_sound(const Planner *planner, KgenError *error) {
    if (planner->plan->count == 0) return kgen_fail(error, "there is no such kernel with such a bench block to run");
    if (planner->plan->count > MOST_STEPS) return kgen_fail(error, "the job has over %d measurements", MOST_STEPS);
    for (int i = 0; i < planner->axis_count; i++)
        if (!any_step(planner->plan, step_has_parameter, planner->axes[i].name))
            return kgen_fail(error, "no kernel to be run has a parameter '%s'; a `param` is set with kgenc's -D",
                             planner->axes[i].name);
    return true;
}

bool kgen_plan(const KgenModule *module, const KgenJob *job, int first_operand, KgenPlan *plan, KgenError *error) {
    *plan = (KgenPlan){0};
    Planner planner = {.job = job, .axes = kgen_allocate((size_t)job->settings.count, sizeof(Axis)), .plan = plan};
    for (int i = 0; i < job->kernels.count; i++) kgen_words_add(&planner.kernels, job->kernels.items[i]);
    for (int i = first_operand; i < job->operands.count; i++) kgen_words_add(&planner.kernels, job->operands.items[i]);
    for (int i = 0; i < job->settings.count; i++) add_axis(&planner, job->settings.items[i]);
    plan_module(&planner, module);
    bool is_planned = names_exist(&planner, module, error) && is_sound(&planner, error);
    for (int i = 0; i < planner.axis_count; i++) {
        free(planner.axes[i].name);
        kgen_words_free(&planner.axes[i].values);
    }
    free(planner.axes);
    kgen_words_free(&planner.kernels);
    return is_planned;
}

void kgen_plan_free(KgenPlan *plan) {
    for (int i = 0; i < plan->count; i++) {
        kgen_words_free(&plan->steps[i].settings);
        kgen_words_free(&plan->steps[i].swept);
    }
    free(plan->steps);
}
