/* The child process: takes each job through its small sizes, its growing ones, and then its own. */
#include "base/text.h"
#include "check/recording.h"
#include "check/trial.h"
#include "value.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The interpreter's allowances, in steps: for one size that the check chose, for all the small ones, for the job's own
 * sizes, and for those when no smaller run vouches for them. */
enum { TRIAL_STEPS = 4000000, SMALL_STEPS = 8000000, OWN_STEPS = 20000000, UTMOST_STEPS = 200000000 };
enum { SMALL_CASE_BYTES = 1 << 18 };

typedef struct {
    Worker *worker;
    const KgenCase *bench;
    StringList settings; /* for the job's own sizes */
    size_t own_bytes;
    Map tried;               /* by the text of the sizes */
    int64_t small_steps;     /* spent so far */
    double too_long_volume;  /* the least product of sizes that the interpreter gave up on */
    bool has_invalid_growth; /* a growing size had bad data or a fault */
    bool is_last_faulty;
} Campaign;

void trial_announce(const Trial *trial, Phase phase, int candidate, const char *conditions) {
    Progress *progress = trial->worker->plan->progress;
    progress->phase = phase;
    progress->candidate = candidate;
    snprintf(progress->circumstances, sizeof progress->circumstances, "%s%s%s", trial->sizes, *conditions ? ", " : "",
             conditions);
    fputc('.', trial->worker->heartbeat);
    fflush(trial->worker->heartbeat);
}

static const char *sizes_text(Arena *arena, const KgenCall *call) {
    Text text = {.arena = arena};
    for (int k = 0; k < call->kernel->parameter_count; k++) {
        const KgenParameter *parameter = &call->kernel->parameters[k];
        if (parameter->role != KGEN_BY_VALUE || !strchr("iu", kgen_type_kind(parameter->type))) continue;
        char value[KGEN_VALUE_TEXT_BYTES];
        kgen_value_text(parameter->type, call->arguments[k].value, value);
        text_printf(&text, "%s%s = %s", text.length ? ", " : ", with ", parameter->name, value);
    }
    return text_string(&text);
}

static size_t bytes_of(const KgenCall *call) {
    size_t bytes = 0;
    for (int k = 0; k < call->kernel->parameter_count; k++) bytes += call->arguments[k].bytes;
    return bytes;
}

static bool expectation_new(const Trial *trial, Expectation *expected) {
    expected->tolerances = NEW_ARRAY(trial->arena, Tolerance, trial->call->kernel->parameter_count + 1);
    expected->run.status = REFERENCE_TOO_LONG;
    return arrays_new(trial->arena, trial->call, &expected->outputs);
}

/* `folder` is that of a recorded case, or NULL for the bench block's data. */
static bool trial_open(Trial *trial, const char *folder, KgenError *error) {
    trial_announce(trial, PHASE_DATA, 0, "");
    if (!arrays_new(trial->arena, trial->call, &trial->inputs) ||
        !arrays_new(trial->arena, trial->call, &trial->actual) || !expectation_new(trial, &trial->expected))
        return kgen_fail(error, "there is not enough memory");
    arrays_reset(&trial->inputs, NULL, false, false);
    arrays_lend(&trial->inputs, trial->call);
    if (folder) return recording_read_inputs(trial->arena, folder, &trial->inputs, error);
    return kgen_call_fill(trial->call, trial->worker->plan->request->seed, error);
}

static void trial_close(Trial *trial) {
    arrays_free(&trial->inputs);
    arrays_free(&trial->actual);
    arrays_free(&trial->expected.outputs);
    kgen_call_free(trial->call);
    arena_free(trial->arena);
}

static CheckMessage fault_message(const Trial *trial, const ReferenceRun *run) {
    CheckMessage message = check_message(run->location, "%s%s", run->message, trial->sizes);
    message.other = run->other;
    return message;
}

/* A kernel that uses `lanes` is a different kernel on each candidate. */
static void run_with_own_lanes(Trial *trial, int index, bool is_own_size) {
    Worker *worker = trial->worker;
    const Kernel *kernel = worker->plan->candidates.items[index].source->entries.items[worker->job->entry].kernel;
    Expectation own = {0};
    if (expectation_new(trial, &own))
        expect_from_interpreter(trial, kernel, 4 * trial->expected.run.steps + TRIAL_STEPS, &own);
    if (own.run.status == REFERENCE_FAULT && is_own_size) {
        CheckMessage message = fault_message(trial, &own.run);
        verdict_fail(&worker->job->verdicts[index], CHECK_FAULT, &message);
    }
    if (own.run.status == REFERENCE_DONE) {
        if (expectation_judge(trial, &own, &trial->expected.outputs, NULL)) worker->experience.depends_on_lanes = true;
        trial_run_candidate(trial, index, &own, true);
    }
    arrays_free(&own.outputs);
}

static void run_candidates(Trial *trial, bool is_own_size) {
    const Worker *worker = trial->worker;
    const Plan *plan = worker->plan;
    bool is_interpreted = trial->expected.run.status == REFERENCE_DONE;
    for (int k = 0; k < plan->candidates.count; k++) {
        if (worker->job->verdicts[k].status != CHECK_PASSED) continue;
        if (is_interpreted && plan->candidates.items[k].source != plan->source && !worker->job->folder)
            run_with_own_lanes(trial, k, is_own_size);
        else if (is_interpreted || !worker->experience.depends_on_lanes)
            trial_run_candidate(trial, k, &trial->expected, is_interpreted || !is_own_size);
    }
}

static void skip_size(Campaign *campaign, SizesKind kind, CheckMessage why) {
    const Worker *worker = campaign->worker;
    campaign->has_invalid_growth |= kind != SIZES_SMALL;
    for (int k = 0; k < worker->plan->candidates.count && !worker->job->folder; k++) {
        worker->job->verdicts[k].skipped_size_count++;
        if (why.location.source) worker->job->verdicts[k].skipped_size = why;
    }
}

static double predicted_steps(const Trial *trial) {
    return fmax((double)trial->worker->experience.steps * experience_growth(trial), (double)bytes_of(trial->call) / 16);
}

static double volume_of(const SizePlan *plan, const int64_t *values) {
    double volume = 1;
    for (int k = 0; k < plan->axes.count; k++) volume *= (double)values[k];
    return volume;
}

/* The kernel's promises may be no more than its author's habits, so a fault at a size that the check chose is not held
 * against it. */
static void try_sizes(Campaign *campaign, Trial *trial, Sizes sizes) {
    Worker *worker = campaign->worker;
    double volume = volume_of(&worker->sizes, sizes.values);
    bool is_affordable = volume < campaign->too_long_volume && predicted_steps(trial) <= TRIAL_STEPS &&
                         (sizes.kind != SIZES_SMALL || campaign->small_steps < SMALL_STEPS);
    bool may_use_baseline = sizes.kind == SIZES_LARGE && !campaign->has_invalid_growth && !campaign->is_last_faulty &&
                            worker->experience.steps && !worker->job->folder;
    if (!is_affordable && !may_use_baseline) return;
    KgenError error;
    if (!trial_open(trial, NULL, &error)) {
        skip_size(campaign, sizes.kind, check_message(NOWHERE, "%s", error.message));
        return;
    }
    const ReferenceRun *run = &trial->expected.run;
    if (is_affordable) expect_from_interpreter(trial, worker->job->kernel, TRIAL_STEPS, &trial->expected);
    campaign->small_steps += run->steps;
    if (run->status != REFERENCE_TOO_LONG) campaign->is_last_faulty = run->status == REFERENCE_FAULT;
    if (run->status == REFERENCE_FAULT) skip_size(campaign, sizes.kind, fault_message(trial, run));
    if (run->status == REFERENCE_DONE) experience_gain(trial);
    if (run->status == REFERENCE_TOO_LONG) campaign->too_long_volume = fmin(campaign->too_long_volume, volume);
    bool is_known = run->status == REFERENCE_DONE ||
                    (run->status == REFERENCE_TOO_LONG && may_use_baseline && expect_from_baseline(trial, &error));
    if (is_known && !worker->job->folder) run_candidates(trial, false);
}

static KgenCall *call_with_sizes(const Campaign *campaign, Arena *arena, const int64_t *values) {
    const Worker *worker = campaign->worker;
    StringList settings = {0};
    EACH (setting, campaign->settings) PUSH(arena, settings, *setting);
    for (int k = 0; k < worker->sizes.axes.count; k++)
        PUSH(arena, settings,
             arena_printf(arena, "%s=%" PRId64, worker->kernel->parameters[worker->sizes.axes.items[k].parameter].name,
                          values[k]));
    return kgen_call_new(worker->kernel, campaign->bench, settings.items, settings.count, &(KgenError){0});
}

static bool is_new(Campaign *campaign, const char *sizes) {
    Arena *arena = campaign->worker->plan->context->arena;
    if (map_get_string(&campaign->tried, sizes)) return false;
    map_put_string(arena, &campaign->tried, arena_printf(arena, "%s", sizes), campaign);
    return true;
}

static void try_chosen_sizes(Campaign *campaign, int number) {
    Worker *worker = campaign->worker;
    Sizes sizes = worker->sizes.trials.items[number];
    Arena arena = {0};
    Trial trial = {.worker = worker, .arena = &arena, .sizes = ""};
    worker->plan->progress->trial = number;
    trial_announce(&trial, PHASE_DATA, 0, "");
    const int64_t *values = NULL;
    for (int attempt = 0; !trial.call && (values = sizes_attempt(&arena, &worker->sizes, sizes.values, attempt));
         attempt++)
        trial.call = call_with_sizes(campaign, &arena, values);
    if (trial.call) trial.sizes = sizes_text(&arena, trial.call);
    if (trial.call && bytes_of(trial.call) <= 2 * campaign->own_bytes && is_new(campaign, trial.sizes))
        try_sizes(campaign, &trial, sizes);
    trial_close(&trial);
}

static void fail_job(const Worker *worker, CheckStatus status, const KgenError *error) {
    const Job *job = worker->job;
    CheckMessage message = check_message(job->folder ? NOWHERE : job->bench->location, "%s", error->message);
    job_fail(worker->plan, job, status, &message);
}

/* A recording is just another implementation, so two right answers may be twice the bound apart. */
static bool use_recordings(Trial *trial, KgenError *error) {
    const Job *job = trial->worker->job;
    const char *root = trial->worker->plan->request->record_folder;
    Expectation *expected = &trial->expected;
    if (root)
        return recording_write(trial->arena,
                               recording_folder(trial->arena, root, trial->worker->kernel->name, job->label),
                               &trial->inputs, &expected->outputs, error);
    if (!job->folder) return true;
    for (int k = 0; k < expected->outputs.count; k++) expected->tolerances[k].scale = 2;
    return recording_read_outputs(trial->arena, job->folder, &expected->outputs, error);
}

static void try_own_sizes(const Campaign *campaign, Trial *trial) {
    Worker *worker = campaign->worker;
    KgenError error;
    worker->plan->progress->trial = -1;
    bool is_sound = trial_open(trial, worker->job->folder, &error);
    const ReferenceRun *run = &trial->expected.run;
    bool is_unvouched = campaign->is_last_faulty || !worker->experience.steps || campaign->too_long_volume <= 1;
    if (is_sound && (is_unvouched || predicted_steps(trial) <= OWN_STEPS))
        expect_from_interpreter(trial, worker->job->kernel, is_unvouched ? UTMOST_STEPS : OWN_STEPS, &trial->expected);
    if (is_sound && run->status == REFERENCE_FAULT) {
        CheckMessage message = fault_message(trial, run);
        job_fail(worker->plan, worker->job, CHECK_FAULT, &message);
        return;
    }
    is_sound = is_sound && (run->status == REFERENCE_DONE || expect_from_baseline(trial, &error)) &&
               use_recordings(trial, &error);
    if (is_sound)
        run_candidates(trial, true);
    else
        fail_job(worker, CHECK_BAD_DATA, &error);
}

static bool has_hope(const Worker *worker) {
    for (int k = 0; k < worker->plan->candidates.count; k++)
        if (worker->job->verdicts[k].status == CHECK_PASSED) return true;
    return false;
}

static void try_all_sizes(Campaign *campaign, Trial *own) {
    Worker *worker = campaign->worker;
    const Job *job = worker->job;
    own->sizes = sizes_text(own->arena, own->call);
    is_new(campaign, own->sizes);
    campaign->own_bytes = bytes_of(own->call);
    worker->sizes = sizes_plan(worker->plan->context, job->kernel, job->bench, own->call->arguments);
    /* For a recorded case the other sizes only teach tolerances, which a small one can find out for itself. */
    int count = job->folder && campaign->own_bytes < SMALL_CASE_BYTES ? 0 : worker->sizes.trials.count;
    for (int k = 0; k < count && k < MAX_TRIALS && has_hope(worker); k++)
        if (!job->state->is_trial_barred[k]) try_chosen_sizes(campaign, k);
    bool is_enough = worker->plan->request->may_skip_own_sizes && worker->experience.steps;
    if (has_hope(worker) && !is_enough) try_own_sizes(campaign, own);
}

/* After a crash a job starts again, without the candidate that crashed. */
static void forget_counts(const Worker *worker) {
    for (Verdict *verdict = worker->job->verdicts; verdict < worker->job->verdicts + worker->plan->candidates.count;
         verdict++) {
        if (verdict->status != CHECK_PASSED) continue;
        verdict->size_count = verdict->skipped_size_count = 0;
        for (int k = 0; k < verdict->deviation_count; k++)
            verdict->deviations[k].compared = verdict->deviations[k].undetermined = 0;
    }
}

static void do_job(Worker *worker) {
    const Job *job = worker->job;
    KgenError error;
    Arena arena = {0};
    Trial own = {.worker = worker, .arena = &arena, .sizes = ""};
    trial_announce(&own, PHASE_DATA, 0, "");
    if (worker->host || (worker->host = kgen_module_load(worker->plan->host_module, &error))) {
        const KgenKernel *kernel = worker->kernel = &worker->host->kernels[job->entry];
        Campaign campaign = {worker, &kernel->cases[job->bench - job->kernel->benches.items], job->settings,
                             .too_long_volume = INFINITY};
        if (!job->folder || recording_read_scalars(&arena, job->folder, kernel, &campaign.settings, &error))
            own.call = kgen_call_new(kernel, campaign.bench, campaign.settings.items, campaign.settings.count, &error);
        if (own.call) try_all_sizes(&campaign, &own);
    }
    if (!own.call) fail_job(worker, CHECK_BAD_DATA, &error);
    trial_close(&own);
}

int plan_work(void *data, FILE *heartbeat) {
    const Plan *plan = data;
    Worker worker = {plan, heartbeat, .loaded = NEW_ARRAY(plan->context->arena, Loaded, plan->candidates.count)};
    for (int k = 0; k < plan->jobs.count; k++) {
        worker.job = &plan->jobs.items[k];
        if (worker.job->state->is_done) continue;
        *plan->progress = (Progress){.job = k, .trial = -1};
        worker.experience = (Experience){0};
        forget_counts(&worker);
        if (has_hope(&worker)) do_job(&worker);
        worker.job->state->is_done = true;
        /* A fault on a GPU spoils its context for good, so the next job gets a new process. */
        for (int v = 0; v < plan->candidates.count; v++)
            if (worker.job->verdicts[v].status == CHECK_CRASH) return 0;
    }
    return 0;
}
