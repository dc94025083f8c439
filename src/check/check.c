#include "check/plan.h"
#include "drive/isolate.h"

#include <string.h>
#include <sys/mman.h>

CheckMessage check_message(Location location, const char *format, ...) {
    CheckMessage message = {.location = location};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    return message;
}

void verdict_fail(Verdict *verdict, CheckStatus status, const CheckMessage *message) {
    if (verdict->status != CHECK_PASSED) return;
    verdict->status = status;
    verdict->message = *message;
}

void job_fail(const Plan *plan, const Job *job, CheckStatus status, const CheckMessage *message) {
    for (int k = 0; k < plan->candidates.count; k++) verdict_fail(&job->verdicts[k], status, message);
}

/* With no memory, it only measures. */
typedef struct {
    char *memory;
    size_t bytes;
} Shared;

static void *share(Shared *shared, size_t bytes) {
    size_t start = shared->bytes;
    shared->bytes += (bytes + 15) / 16 * 16;
    return shared->memory ? shared->memory + start : NULL;
}

static Verdict first_verdict(const Plan *plan, const Job *job, const Candidate *candidate, Deviation *deviations) {
    const Kernel *kernel = job->kernel;
    int count = kernel->parameters.count;
    for (int k = 0; k < count; k++)
        if (var_is_writable(kernel->parameters.items[k])) deviations[k].name = kernel->parameters.items[k]->name;
    if (kernel->result) deviations[count].name = "return";
    return (Verdict){.kernel = plan->source->entries.items[job->entry].name,
                     .source_name = kernel->name,
                     .label = job->label,
                     .target = candidate->target,
                     .isa = candidate->isa,
                     .is_strict = plan->context->float_mode == FLOAT_STRICT,
                     .status = candidate->status,
                     .message = check_message(NOWHERE, "%s", candidate->problem ? candidate->problem : ""),
                     .deviation_count = count + 1,
                     .deviations = deviations};
}

static void lay_out(Plan *plan, Shared *shared) {
    plan->progress = share(shared, sizeof(Progress));
    EACH (job, plan->jobs) {
        job->state = share(shared, sizeof(JobState));
        job->verdicts = share(shared, (size_t)plan->candidates.count * sizeof(Verdict));
        for (int k = 0; k < plan->candidates.count; k++) {
            Deviation *deviations = share(shared, (size_t)(job->kernel->parameters.count + 1) * sizeof(Deviation));
            if (deviations) job->verdicts[k] = first_verdict(plan, job, &plan->candidates.items[k], deviations);
        }
    }
}

/* Each call settles something, so that the next child gets further. */
static void blame(const Plan *plan, Isolated outcome) {
    const Progress *progress = plan->progress;
    const Job *job = &plan->jobs.items[progress->job];
    Phase phase = progress->phase;
    if (phase == PHASE_DATA && progress->trial >= 0 && !job->state->is_trial_barred[progress->trial]) {
        job->state->is_trial_barred[progress->trial] = true;
        return;
    }
    static const char *const culprits[] = {"making the data", "the interpreter", "the scalar C", "it"};
    int length = (int)strlen(outcome.messages);
    while (length && outcome.messages[length - 1] == '\n') length--;
    CheckMessage message = check_message(job->kernel->location, "%s %s%s%s%.*s", culprits[phase], outcome.failure,
                                         progress->circumstances, length ? ": " : "", length, outcome.messages);
    bool is_hang = strncmp(outcome.failure, "did not end", strlen("did not end")) == 0;
    CheckStatus status = phase == PHASE_DATA ? CHECK_BAD_DATA : is_hang ? CHECK_HANG : CHECK_CRASH;
    if (phase == PHASE_CANDIDATE && job->verdicts[progress->candidate].status == CHECK_PASSED) {
        verdict_fail(&job->verdicts[progress->candidate], status, &message);
        return;
    }
    job_fail(plan, job, status, &message);
    job->state->is_done = true;
}

static void work_through(Plan *plan) {
    for (int k = 0; k < plan->jobs.count; k++)
        while (!plan->jobs.items[k].state->is_done) {
            *plan->progress = (Progress){.job = k, .trial = -1};
            Isolated outcome = isolate_run(plan->context, plan_work, plan, plan->request->limit_seconds);
            if (outcome.failure) blame(plan, outcome);
        }
}

static bool run_pass(Driver *driver, const CheckRequest *request, VerdictList *verdicts) {
    Context *context = driver->context;
    Plan plan = {.context = context, .driver = driver, .request = request};
    GenerateOptions options = request->generate;
    options.target = "c";
    options.isas = (StringList){.items = (const char *[]){"scalar"}, .count = 1};
    plan.source = generate_prepare(context, &options);
    if (!plan.source || !plan_jobs(&plan) || !plan_candidates(&plan)) return false;
    Shared shared = {0};
    lay_out(&plan, &shared);
    shared = (Shared){mmap(NULL, shared.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 0};
    if (shared.memory == MAP_FAILED) {
        report_error(context, NOWHERE, "cannot share memory with a child process: %m");
        return false;
    }
    lay_out(&plan, &shared);
    work_through(&plan);
    EACH (job, plan.jobs)
        for (int k = 0; k < plan.candidates.count; k++) {
            Verdict verdict = job->verdicts[k];
            verdict.deviations =
                arena_copy(context->arena, verdict.deviations, (size_t)verdict.deviation_count * sizeof(Deviation));
            PUSH(context->arena, *verdicts, verdict);
        }
    munmap(shared.memory, shared.bytes);
    return true;
}

static bool has_undetermined(const Verdict *verdict) {
    for (int k = 0; k < verdict->deviation_count; k++)
        if (verdict->deviations[k].undetermined) return true;
    return false;
}

/* Where fusing or reordering can change a decision, some elements have no one right value. Without those freedoms
 * they do, so such kernels are checked once more under --strict-fp. */
bool check_run(Driver *driver, const CheckRequest *request, VerdictList *verdicts) {
    Context *context = driver->context;
    if (!run_pass(driver, request, verdicts)) return false;
    CheckRequest again = *request;
    again.generate.kernels = (StringList){0};
    again.record_folder = NULL;
    EACH (verdict, *verdicts) {
        bool is_listed = again.generate.kernels.count && LAST(again.generate.kernels) == verdict->source_name;
        if (verdict->status == CHECK_PASSED && has_undetermined(verdict) && !is_listed)
            PUSH(context->arena, again.generate.kernels, verdict->source_name);
    }
    FloatMode mode = context->float_mode;
    if (!again.generate.kernels.count || mode == FLOAT_STRICT || request->against_folder) return true;
    context->float_mode = FLOAT_STRICT;
    again.may_skip_settings = true;
    bool is_done = run_pass(driver, &again, verdicts);
    context->float_mode = mode;
    return is_done;
}
