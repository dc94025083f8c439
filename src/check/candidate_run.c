#include "check/trial.h"
#include "device.h"
#include "drive/toolchain.h"

#include <string.h>

typedef struct {
    bool ends_at_fence, has_other_poison;
    int threads;
    const char *description;
} Conditions;

/* Three threads divide few sizes evenly. */
static const Conditions conditions[] = {
    {true, false, 3, "on 3 threads, with each array ending at an unmapped page"},
    {false, true, 1, "on 1 thread, with each array starting at an unmapped page"},
};

bool trial_call(const Trial *trial, const KgenVariant *variant, KgenDevice *device, const Arrays *arrays,
                KgenError *error) {
    arrays_lend(arrays, trial->call);
    if (!kgen_call_once(trial->call, variant, device, error)) return false;
    int last = arrays->count - 1;
    if (parameter_is_output(&arrays->parameters[last]))
        kgen_value_store(arrays->parameters[last].type, arrays->arguments[last].data, trial->call->result);
    return true;
}

/* Loads the candidate's module and opens its device, when first needed. */
static const KgenVariant *variant_of(const Worker *worker, int index, KgenError *error) {
    const Candidate *candidate = &worker->plan->candidates.items[index];
    Loaded *loaded = &worker->loaded[index];
    if (!loaded->module && !(loaded->module = kgen_module_load(candidate->module, error))) return NULL;
    const KgenVariant *variant = kgen_kernel_variant(&loaded->module->kernels[worker->job->entry], candidate->name);
    INVARIANT(variant);
    if (variant->device == KGEN_CPU || loaded->device) return variant;
    KgenDeviceChoice choice = driver_device_choice(worker->plan->driver, candidate->target);
    loaded->device = kgen_device_open(variant->device, &choice, error);
    return loaded->device ? variant : NULL;
}

/* CHECK_PASSED if it ran. */
static CheckStatus run_here(Trial *trial, int index, const Conditions *how, KgenError *error) {
    const Loaded *loaded = &trial->worker->loaded[index];
    const KgenVariant *variant = variant_of(trial->worker, index, error);
    if (!variant) return CHECK_COMPILE_ERROR;
    if (variant->is_supported && !variant->is_supported()) {
        *error = (KgenError){"this CPU cannot run it"};
        return CHECK_SKIPPED;
    }
    loaded->module->threads(how->threads, NULL, NULL);
    if (trial_call(trial, variant, loaded->device, &trial->actual, error)) return CHECK_PASSED;
    return loaded->device && loaded->device->is_unfit ? CHECK_SKIPPED : CHECK_CRASH;
}

static const char *judge(Trial *trial, int index, const Expectation *expected) {
    const Verdict *verdict = &trial->worker->job->verdicts[index];
    size_t bytes = (size_t)verdict->deviation_count * sizeof(Deviation);
    const Deviation *before = arena_copy(trial->arena, verdict->deviations, bytes);
    const char *wrong = expectation_judge(trial, expected, &trial->actual, verdict->deviations);
    Progress *progress = trial->worker->plan->progress, so_far = *progress;
    if (!wrong || !expectation_widen(trial)) return wrong;
    *progress = so_far;
    memcpy(verdict->deviations, before, bytes);
    return expectation_judge(trial, expected, &trial->actual, verdict->deviations);
}

static void run_under(Trial *trial, int index, const Expectation *expected, const Conditions *how, bool is_on_cpu) {
    const Plan *plan = trial->worker->plan;
    const Job *job = trial->worker->job;
    Verdict *verdict = &job->verdicts[index];
    arrays_reset(&trial->actual, &trial->inputs, how->ends_at_fence, how->has_other_poison);
    trial_announce(trial, PHASE_CANDIDATE, index, is_on_cpu ? how->description : "");
    KgenError error;
    CheckStatus status = !plan->request->launcher.count ? run_here(trial, index, how, &error)
                         : trial_launch(trial, &plan->candidates.items[index], &trial->actual, &error) ? CHECK_PASSED
                                                                                                       : CHECK_CRASH;
    const char *wrong = error.message;
    if (status == CHECK_PASSED) {
        wrong = judge(trial, index, expected);
        const char *damage = arrays_find_damage(trial->arena, &trial->actual, &trial->inputs, how->has_other_poison);
        if (damage) wrong = damage;
        if (!wrong) return;
        status = CHECK_MISMATCH;
    }
    const char *circumstances = status == CHECK_SKIPPED ? "" : plan->progress->circumstances;
    CheckMessage message = check_message(job->kernel->location, "%s%s", wrong, circumstances);
    verdict_fail(verdict, status, &message);
}

void trial_run_candidate(Trial *trial, int index, const Expectation *expected, bool is_thorough) {
    const Plan *plan = trial->worker->plan;
    Verdict *verdict = &trial->worker->job->verdicts[index];
    bool is_on_cpu = toolchain_of(verdict->target)->device == KGEN_CPU && !plan->request->launcher.count;
    int count = is_thorough && is_on_cpu ? COUNT_OF(conditions) : 1;
    for (int k = 0; k < count && verdict->status == CHECK_PASSED; k++)
        run_under(trial, index, expected, &conditions[k], is_on_cpu);
    verdict->size_count++;
}
