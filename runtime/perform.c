/* Measuring the rows of a job, in the worker. */
#include "affinity.h"
#include "plan.h"
#include "runner.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    KgenSession *session;
    const KgenJob *job;
    const KgenModule *module;
    const KgenPlan *plan;
    bool has_fresh_peaks[KGEN_CUDA + 1];
    bool is_spoilt; /* a device failed while in use */
} Performer;

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static KgenDevice *warm_device(KgenSession *session, const KgenJob *job, KgenDeviceKind kind, KgenError *error) {
    KgenDeviceChoice choice = kgen_job_choice(job, kind);
    char *key = kgen_format("%d\n%s\n%s\n%s\n%s", kind, or_empty(choice.platform), or_empty(choice.device),
                            or_empty(choice.vendor), or_empty(choice.type));
    KgenWarmDevice *warm = session->devices;
    while (warm && strcmp(warm->key, key) != 0) warm = warm->next;
    KgenDevice *device = warm ? warm->device : kgen_device_open(kind, &choice, error);
    if (warm || !device) {
        free(key);
        return device;
    }
    warm = kgen_allocate(1, sizeof *warm);
    *warm = (KgenWarmDevice){key, device, session->devices};
    session->devices = warm;
    return device;
}

static void pin_thread(int thread, void *data) {
    (void)data;
    kgen_pin_thread(thread);
}

/* Gives the number of CPU threads, or 0 on failure. Each job starts from the state that the process began in. */
static int arrange_threads(const Performer *performer, KgenError *error) {
    const KgenJob *job = performer->job;
    KgenSession *session = performer->session;
    int cpus = kgen_pin(job->pin, error), present = performer->module->threads(0, NULL, NULL);
    if (cpus == 0) return 0;
    if (!session->default_threads && present > 1) session->default_threads = present;
    int count = job->pin && !getenv("OMP_NUM_THREADS") ? cpus : session->default_threads ? session->default_threads : 1;
    return performer->module->threads(job->threads ? (int)job->threads : count, job->pin ? pin_thread : NULL, NULL);
}

/* Waking idle threads to read their counters sets them spinning, which would be counted. So a trial call finds out
 * whether the kernel uses them at this size. */
static bool needs_threads_counted(const Performer *performer, KgenCall *call, const KgenVariant *variant) {
    const KgenJob *job = performer->job;
    bool has_papi = false;
    for (int i = 0; i < job->probes.count; i++) has_papi |= strncmp(job->probes.items[i], "papi:", 5) == 0;
    if (!has_papi || variant->device != KGEN_CPU || performer->module->threads(0, NULL, NULL) == 1) return false;
    double before = kgen_others_seconds();
    kgen_call_once(call, variant, NULL, NULL);
    bool have_worked = kgen_others_seconds() - before > KGEN_RESTING_SECONDS;
    kgen_call_fill(call, (uint64_t)job->seed, NULL);
    return have_worked;
}

static bool measure_with_probes(const Performer *performer, KgenCall *call, const KgenVariant *variant,
                                KgenDevice *device, KgenMeasurement *measurement, KgenError *error) {
    const KgenJob *job = performer->job;
    const KgenModule *module = needs_threads_counted(performer, call, variant) ? performer->module : NULL;
    KgenProbe *probes = kgen_allocate((size_t)job->probes.count, sizeof *probes);
    KgenOptions options = {.repeat = job->repeat ? job->repeat : call->bench->repeat,
                           .max_seconds = job->max_seconds,
                           .is_cold = job->is_cold,
                           .probes = probes};
    for (int i = 0; i < job->probes.count; i++)
        if (!kgen_words_contain(&(KgenWords){job->probes.items, i}, job->probes.items[i]))
            kgen_probe_open(&probes[options.probe_count++], job->probes.items[i], device, module, NULL);
    bool is_measured = kgen_call_measure(call, variant, device, &options, measurement, error);
    for (int i = 0; i < options.probe_count; i++) kgen_probe_close(&probes[i]);
    free(probes);
    return is_measured;
}

static void add_named(KgenNamed *list, int *count, const char *name, KgenType type, KgenValue value, bool is_swept) {
    if (*count == KGEN_MAX_NAMED) return;
    KgenNamed *named = &list[(*count)++];
    *named = (KgenNamed){.type = type, .value = value, .is_swept = is_swept};
    KGEN_SET_TEXT(named->name, "%s", name);
}

static void record_values(const KgenStep *step, const KgenCall *call, KgenRow *row) {
    const KgenKernel *kernel = call->kernel;
    if (kernel->result != KGEN_VOID)
        add_named(row->results, &row->result_count, "return", kernel->result, call->result, false);
    for (int i = 0; i < kernel->parameter_count; i++) {
        const KgenParameter *parameter = &kernel->parameters[i];
        const KgenArgument *argument = &call->arguments[i];
        if (parameter->role == KGEN_BY_VALUE)
            add_named(row->parameters, &row->parameter_count, parameter->name, parameter->type, argument->value,
                      kgen_words_contain(&step->swept, parameter->name));
        else if (parameter->role != KGEN_IN && parameter->rank == 0)
            add_named(row->results, &row->result_count, parameter->name, parameter->type,
                      kgen_value_load(parameter->type, argument->data), false);
    }
    kgen_call_work(call, &row->flops, &row->bytes);
    if (row->flops < 0) row->flops = NAN;
}

static bool has_doubles(const KgenKernel *kernel) {
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].type == KGEN_F64 && kernel->parameters[i].rank > 0) return true;
    return kernel->result == KGEN_F64;
}

/* A single sample is a quick look, which should not wait for the peaks to be measured. */
static KgenPeakPolicy peak_policy(Performer *performer, const KgenRow *row, KgenDeviceKind kind) {
    const KgenJob *job = performer->job;
    if (!job->peaks) return row->measurement.samples > 1 || job->plot ? KGEN_PEAKS_ONCE : KGEN_PEAKS_IF_KNOWN;
    if (strcmp(job->peaks, "no") == 0) return KGEN_PEAKS_NONE;
    if (strcmp(job->peaks, "once") == 0 || performer->has_fresh_peaks[kind]) return KGEN_PEAKS_ONCE;
    performer->has_fresh_peaks[kind] = true;
    return KGEN_PEAKS_AFRESH;
}

/* Anything that could leave the folder, or hide the file, is written as %XX: so two labels never share a name. */
static char *file_stem(const Performer *performer, const KgenRow *row) {
    const KgenJob *job = performer->job;
    const char *given = job->label ? job->label : job->tag;
    char title[4 * KGEN_NAME_BYTES] = "";
    if (!given || performer->plan->count > 1) kgen_row_title(row, title);
    for (char *at = title; (at = strpbrk(at, " :"));) *at = '-';
    char *label = kgen_format("%s%s%s", or_empty(given), given && *title ? "-" : "", title);
    char *safe = kgen_allocate(3 * strlen(label) + 1, 1), *end = safe;
    for (const unsigned char *at = (unsigned char *)label; *at; at++)
        end += sprintf(end, iscntrl(*at) || strchr("/%", *at) || (end == safe && *at == '.') ? "%%%02X" : "%c", *at);
    char *stem = kgen_format("%s/%s", job->output ? job->output : ".", safe);
    free(safe);
    free(label);
    return stem;
}

static void print_timer(FILE *stream, const char *name, KgenStatistics seconds) {
    fprintf(stream, "%s:%.2f %.2f %.2f %.2f\n", name, 1e9 * seconds.min, 1e9 * seconds.mean, 1e9 * seconds.max,
            1e9 * seconds.stddev);
}

static bool save_timings(const char *stem, const KgenRow *row, KgenError *error) {
    char *path = kgen_format("%s.timings", stem);
    KgenOutput output;
    bool is_saved = kgen_output_open(&output, path, error);
    if (is_saved) {
        double up = row->measurement.upload_seconds, down = row->measurement.download_seconds;
        print_timer(output.stream, "kernel", row->measurement.seconds);
        if (!row->threads) print_timer(output.stream, "upload", (KgenStatistics){up, up, up, up, 0});
        if (!row->threads) print_timer(output.stream, "download", (KgenStatistics){down, down, down, down, 0});
        is_saved = kgen_output_close(&output, error);
    }
    free(path);
    return is_saved;
}

static bool save_array(const char *stem, const KgenParameter *parameter, const KgenArgument *array, KgenError *error) {
    char *path = kgen_format("%s.%s.npy", stem, parameter->name);
    bool is_saved = kgen_npy_write(path, parameter, array, error);
    free(path);
    return is_saved;
}

static bool save_outputs(const char *stem, const KgenCall *call, KgenError *error) {
    const KgenKernel *kernel = call->kernel;
    for (int i = 0; i < kernel->parameter_count; i++) {
        bool is_output = kernel->parameters[i].role == KGEN_OUT || kernel->parameters[i].role == KGEN_INOUT;
        if (is_output && !save_array(stem, &kernel->parameters[i], &call->arguments[i], error)) return false;
    }
    if (kernel->result == KGEN_VOID) return true;
    KgenValue element;
    kgen_value_store(kernel->result, &element, call->result);
    return save_array(stem, &(KgenParameter){.name = "return", .role = KGEN_OUT, .type = kernel->result},
                      &(KgenArgument){.bytes = kgen_type_bytes(kernel->result), .data = &element}, error);
}

static bool save(const Performer *performer, const KgenCall *call, const KgenRow *row, KgenError *error) {
    const KgenJob *job = performer->job;
    if (!job->output && !job->label) return true;
    char *stem = file_stem(performer, row);
    bool is_saved = save_timings(stem, row, error) && (!job->output || save_outputs(stem, call, error));
    free(stem);
    return is_saved;
}

static bool measure_call(Performer *performer, const KgenStep *step, KgenCall *call, KgenRow *row, KgenError *error) {
    const KgenJob *job = performer->job;
    KgenDeviceKind kind = step->variant->device;
    /* Threads that a driver starts inherit the affinity, so the device is opened while there is none. */
    kgen_pin(NULL, NULL);
    KgenDevice *device = warm_device(performer->session, job, kind, error);
    int threads = device ? arrange_threads(performer, error) : 0;
    if (!threads || !kgen_call_fill(call, (uint64_t)job->seed, error)) return false;
    /* A machine that cannot be preheated can still be measured. */
    if (job->preheat > 0 && !kgen_preheat(job->preheat, job->preheat_limit, error))
        fprintf(stderr, "warning: %s\n", error->message);
    if (!measure_with_probes(performer, call, step->variant, device, &row->measurement, error)) {
        performer->is_spoilt = kind != KGEN_CPU;
        return false;
    }
    KGEN_SET_TEXT(row->device, "%s", kgen_device_name(device));
    row->threads = kind == KGEN_CPU ? threads : 0;
    record_values(step, call, row);
    KgenPeaks peaks = kgen_peaks(device, threads, peak_policy(performer, row, kind));
    row->peak_bytes = peaks.bytes;
    row->peak_flops = has_doubles(step->kernel) ? peaks.f64_flops : peaks.f32_flops;
    return save(performer, call, row, error);
}

static void name_row(const Performer *performer, const KgenStep *step, KgenRow *row) {
    KGEN_SET_TEXT(row->kernel, "%s", step->kernel->name);
    KGEN_SET_TEXT(row->label, "%s", step->bench->label);
    KGEN_SET_TEXT(row->sweep, "%s", step->sweep);
    KGEN_SET_TEXT(row->variant, "%s", step->variant->name);
    KGEN_SET_TEXT(row->target, "%s", step->variant->target);
    KGEN_SET_TEXT(row->isa, "%s", or_empty(step->variant->isa));
    KGEN_SET_TEXT(row->flags, "%s", step->variant->flags);
    KGEN_SET_TEXT(row->source_hash, "%s", performer->module->source_hash);
    row->is_cold = performer->job->is_cold;
}

static void perform_step(Performer *performer, const KgenStep *step) {
    KgenRow *row = kgen_allocate(1, sizeof *row);
    KgenError error;
    name_row(performer, step, row);
    kgen_session_send(performer->session, KGEN_NEWS_BEGUN, row, NULL);
    KgenCall *call = kgen_call_new(step->kernel, step->bench, (const char *const *)step->settings.items,
                                   step->settings.count, &error);
    if (call && measure_call(performer, step, call, row, &error))
        kgen_session_send(performer->session, KGEN_NEWS_MEASURED, row, NULL);
    else
        kgen_session_send(performer->session, performer->is_spoilt ? KGEN_NEWS_SPOILT : KGEN_NEWS_FAILED, NULL, &error);
    kgen_call_free(call);
    free(row);
}

bool kgen_perform(KgenSession *session, const KgenJob *job, int skip, KgenError *error) {
    int next = job->operands.count > !session->built_in && strcmp(job->operands.items[0], "run") == 0;
    /* OpenMP counts the CPUs as it loads. */
    kgen_pin(NULL, NULL);
    const KgenModule *module = kgen_find_module(session, job, &next, error);
    KgenPlan plan = {0};
    bool is_ready = module && kgen_plan(module, job, next, &plan, error) && kgen_pin(job->pin, error) &&
                    (!job->output || kgen_make_folder(job->output, error));
    Performer performer = {.session = session, .job = job, .module = module, .plan = &plan};
    for (int i = skip; is_ready && i < plan.count; i++) perform_step(&performer, &plan.steps[i]);
    kgen_plan_free(&plan);
    return is_ready;
}
