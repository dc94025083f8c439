/* In the child: a candidate runs once on fresh inputs and poisoned outputs, between unmapped pages, and must give what
 * the default gave. Only then is it timed. Its cost is the geometric mean over the bench blocks. */
#include "check/arrays.h"
#include "check/compare.h"
#include "tune/lab.h"
#include "value.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each bench block is timed for about SAMPLING_SECONDS, unless a rough timing is SLOW_FACTOR above the best. */
static const double SAMPLING_SECONDS = 0.015, SHORTEST_SAMPLE = 50e-6, SLOW_FACTOR = 2, LONG_CALL_SECONDS = 0.005;

typedef struct {
    int bench; /* its place in the kernel */
    Arrays inputs, expected, actual;
    Tolerance *tolerances;
    KgenCall *call; /* of the candidate under way */
    double seconds; /* a rough timing of it */
} Workload;

typedef struct {
    Batch *batch;
    const TuneRequest *request;
    bool is_race;
    FILE *heartbeat;
    KgenDevice *device;
    LIST(Workload) workloads;
    const KgenModule *module; /* of the candidate under way */
    const KgenVariant *variant;
} Rig;

static bool call_once(const Rig *rig, KgenCall *call, Arrays *arrays, KgenError *error) {
    batch_heartbeat(rig->heartbeat);
    arrays_lend(arrays, call);
    if (!kgen_call_once(call, rig->variant, rig->device, error)) return false;
    if (call->kernel->result != KGEN_VOID)
        kgen_value_store(call->kernel->result, arrays->arguments[arrays->count - 1].data, call->result);
    return true;
}

/* Right answers differ by rounding errors, which add up like a random walk over the work that goes into an element. */
static Tolerance tolerance_for(const Workload *workload, const KgenCall *call, int k) {
    const KgenParameter *parameter = &workload->expected.parameters[k];
    Tolerance tolerance = {.skips_poison = parameter->role == KGEN_OUT};
    if (kgen_type_kind(parameter->type) != 'f') return tolerance;
    OutputSummary summary = compare_summarize(parameter, &workload->expected.arguments[k], NULL);
    double flops, bytes, epsilon = parameter->type == KGEN_F32 ? FLT_EPSILON : DBL_EPSILON;
    kgen_call_work(call, &flops, &bytes);
    double work = fmax(flops, bytes) / fmax(1, (double)summary.count), stated = call->bench->tolerance;
    tolerance.uniform = summary.largest * (stated >= 0 ? stated : epsilon * (32 + sqrt(work)));
    return tolerance;
}

static bool prepare_workload(Rig *rig, Workload *workload, KgenCall *call, KgenError *error) {
    Arena *arena = rig->batch->arena;
    if (!arrays_new(arena, call, &workload->inputs) || !arrays_new(arena, call, &workload->expected) ||
        !arrays_new(arena, call, &workload->actual))
        return kgen_fail(error, "there is not enough memory");
    arrays_reset(&workload->inputs, NULL, false, false);
    arrays_lend(&workload->inputs, call);
    if (!kgen_call_fill(call, 0, error)) return false;
    arrays_reset(&workload->expected, &workload->inputs, true, false);
    if (!call_once(rig, call, &workload->expected, error)) return false;
    workload->tolerances = NEW_ARRAY(arena, Tolerance, workload->expected.count);
    for (int k = 0; k < workload->expected.count; k++)
        if (parameter_is_output(&workload->expected.parameters[k]))
            workload->tolerances[k] = tolerance_for(workload, call, k);
    return true;
}

static KgenCall *new_call(const Rig *rig, const KgenKernel *kernel, int bench, KgenError *error) {
    return kgen_call_new(kernel, &kernel->cases[bench], rig->request->settings.items, rig->request->settings.count,
                         error);
}

static void pin_thread(int thread, void *data) {
    (void)data;
    kgen_pin_thread(thread);
}

static bool arrange_threads(const Rig *rig, KgenError *error) {
    const TuneRequest *request = rig->request;
    int cpus = request->pin ? kgen_pin(request->pin, error) : 0;
    if (request->pin && cpus == 0) return false;
    rig->module->threads(request->threads ? request->threads : cpus, request->pin ? pin_thread : NULL, NULL);
    return true;
}

static bool is_wanted(StringList labels, const char *label) {
    EACH (wanted, labels)
        if (strcmp(*wanted, label) == 0) return true;
    return labels.count == 0;
}

static bool prepare(void *data, FILE *heartbeat, KgenError *error) {
    Rig *rig = data;
    rig->heartbeat = heartbeat;
    if (!(rig->module = kgen_module_load(rig->batch->usual_module, error))) return false;
    const KgenKernel *kernel = rig->module->kernels;
    rig->variant = kernel->variants;
    KgenDeviceChoice choice = driver_device_choice(&rig->batch->driver, rig->variant->target);
    if (!(rig->device = kgen_device_open(rig->variant->device, &choice, error)) || !arrange_threads(rig, error))
        return false;
    for (int bench = 0; bench < kernel->case_count; bench++) {
        if (!is_wanted(rig->request->labels, kernel->cases[bench].label)) continue;
        Workload workload = {.bench = bench};
        KgenCall *call = new_call(rig, kernel, bench, error);
        if (!call || !prepare_workload(rig, &workload, call, error)) return false;
        kgen_call_free(call);
        PUSH(rig->batch->arena, rig->workloads, workload);
    }
    return true;
}

static bool has_same_arguments(const KgenCall *call, const Arrays *arrays) {
    bool is_same = call->kernel->parameter_count == arrays->count - 1 &&
                   call->kernel->result == arrays->parameters[arrays->count - 1].type;
    for (int k = 0; is_same && k < arrays->count - 1; k++) {
        const KgenArgument *own = &call->arguments[k], *usual = &arrays->arguments[k];
        const KgenParameter *parameter = &call->kernel->parameters[k];
        is_same = parameter->type == arrays->parameters[k].type &&
                  parameter->alignment == arrays->parameters[k].alignment && own->value.u == usual->value.u &&
                  memcmp(own->extent, usual->extent, sizeof own->extent) == 0 &&
                  memcmp(own->stride, usual->stride, sizeof own->stride) == 0;
    }
    return is_same;
}

static const char *find_wrong(Arena *arena, const Workload *workload) {
    static const int64_t from_zero[KGEN_MAX_RANK];
    const Arrays *actual = &workload->actual;
    const char *wrong = arrays_find_damage(arena, actual, &workload->inputs, false);
    for (int k = 0; k < actual->count && !wrong; k++) {
        if (!parameter_is_output(&actual->parameters[k])) continue;
        Comparison comparison = {&actual->parameters[k], &workload->expected.arguments[k], &actual->arguments[k],
                                 from_zero, workload->tolerances[k]};
        wrong = compare_output(arena, &comparison, &(Deviation){0});
    }
    return wrong;
}

static Outcome check_workload(Rig *rig, Workload *workload, KgenError *error) {
    arrays_reset(&workload->actual, &workload->inputs, true, false);
    double start = kgen_now();
    if (!call_once(rig, workload->call, &workload->actual, error)) return OUTCOME_CRASH;
    workload->seconds = rig->variant->device == KGEN_CPU ? kgen_now() - start : 0;
    const char *wrong = find_wrong(rig->batch->arena, workload);
    if (wrong) kgen_fail(error, "%s", wrong);
    return wrong ? OUTCOME_WRONG : OUTCOME_OK;
}

static bool ends_with(const char *text, const char *ending) {
    return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

/* "energy" is the GPU's joules, or else those of all packages; "temperature" is the hottest; any other is a reading. */
static double objective_of(const char *objective, const KgenMeasurement *measurement, KgenError *error) {
    bool is_energy = strcmp(objective, "energy") == 0, is_temperature = strcmp(objective, "temperature") == 0;
    double value = NAN;
    kgen_fail(error, "there is no reading of %s", objective);
    for (const KgenReading *reading = measurement->readings;
         reading != measurement->readings + measurement->reading_count; reading++) {
        const char *name = reading->name;
        if (isnan(reading->value)) kgen_fail(error, "%s is unavailable: %s", name, reading->reason);
        if (strcmp(name, objective) == 0 || (is_energy && strcmp(name, "energy:gpu:joules") == 0))
            return reading->value;
        if (is_energy && strcmp(name, "energy:gpu") == 0) return NAN;
        if (is_energy && strstr(name, ":package") && !strpbrk(name, "/@") && ends_with(name, ":joules"))
            value = fmax(value, 0) + reading->value;
        if (is_temperature) value = fmax(value, reading->value);
    }
    return value;
}

static bool is_about_time(const Rig *rig) {
    return strcmp(rig->request->objective, "time") == 0;
}

/* Gives the objective, or NaN after a failure. */
static double measure_workload(Rig *rig, Workload *workload, int64_t repeat, bool is_rough, KgenError *error) {
    const char *objective = is_rough ? "time" : rig->request->objective;
    size_t length = strncmp(objective, "papi:", 5) == 0 ? strlen(objective) : strcspn(objective, ":");
    KgenProbe probe;
    KgenMeasurement measurement;
    const KgenModule *counted = rig->variant->device == KGEN_CPU ? rig->module : NULL;
    if (!kgen_probe_open(&probe, arena_strndup(rig->batch->arena, objective, length), rig->device, counted, error))
        return NAN;
    batch_heartbeat(rig->heartbeat);
    arrays_reset(&workload->actual, &workload->inputs, false, false);
    arrays_lend(&workload->actual, workload->call);
    KgenOptions options = {.repeat = repeat, .probes = &probe, .probe_count = 1};
    bool is_measured = kgen_call_measure(workload->call, rig->variant, rig->device, &options, &measurement, error);
    kgen_probe_close(&probe);
    if (!is_measured) return NAN;
    return is_rough || is_about_time(rig) ? measurement.seconds.median : objective_of(objective, &measurement, error);
}

/* A first call that is long says enough; a short one is mostly cold caches. */
static double rough_cost(Rig *rig, KgenError *error) {
    double cost = 1;
    EACH (workload, rig->workloads) {
        if (workload->seconds < LONG_CALL_SECONDS) workload->seconds = measure_workload(rig, workload, 1, true, error);
        cost *= pow(workload->seconds, 1.0 / rig->workloads.count);
    }
    return cost;
}

static double careful_cost(Rig *rig, KgenError *error) {
    double cost = 1, shortest = rig->variant->device == KGEN_CPU ? SHORTEST_SAMPLE : 10 * SHORTEST_SAMPLE;
    EACH (workload, rig->workloads) {
        int64_t repeat = (int64_t)ceil(SAMPLING_SECONDS / fmax(workload->seconds, shortest));
        cost *= pow(measure_workload(rig, workload, repeat, false, error), 1.0 / rig->workloads.count);
    }
    return cost;
}

static Outcome set_up(Rig *rig, const Specimen *specimen, KgenError *error) {
    if (!(rig->module = kgen_module_load(specimen->module, error))) return OUTCOME_COMPILE_ERROR;
    const KgenKernel *kernel = &rig->module->kernels[specimen->kernel];
    rig->variant = kernel->variants;
    EACH (workload, rig->workloads) {
        kgen_call_free(workload->call);
        if (!(workload->call = new_call(rig, kernel, workload->bench, error))) return OUTCOME_REFUSED;
        if (!has_same_arguments(workload->call, &workload->inputs))
            return kgen_fail(error, "its arguments are not those of the default"), OUTCOME_REFUSED;
        Outcome outcome = specimen->is_checked ? OUTCOME_OK : check_workload(rig, workload, error);
        if (outcome != OUTCOME_OK) return outcome;
    }
    return OUTCOME_OK;
}

static Outcome try_specimen(Rig *rig, const Specimen *specimen, double *cost, KgenError *error) {
    Lab *lab = rig->batch->lab;
    Outcome outcome = set_up(rig, specimen, error);
    if (outcome != OUTCOME_OK) return outcome;
    if (isnan(*cost = rough_cost(rig, error))) return OUTCOME_CRASH;
    if (!rig->is_race && is_about_time(rig) && *cost > SLOW_FACTOR * lab->best_cost) return OUTCOME_SLOW;
    if (isnan(*cost = careful_cost(rig, error))) return OUTCOME_CRASH;
    lab->best_cost = fmin(lab->best_cost, *cost);
    return OUTCOME_OK;
}

static void examine(void *data, const Specimen *specimen, Finding *finding) {
    KgenError error = {""};
    finding->outcome = try_specimen(data, specimen, &finding->cost, &error);
    finding->ends_child = finding->outcome == OUTCOME_CRASH;
    KGEN_SET_TEXT(finding->message, "%s", error.message);
}

bool batch_measure(Batch *batch, SpecimenList specimens, bool is_race, SpecimenSink *sink, void *data) {
    Rig rig = {.batch = batch, .request = batch->lab->request, .is_race = is_race};
    return batch_examine(batch, specimens,
                         &(Examiner){prepare, examine, &rig, OUTCOME_CRASH, batch->lab->limit_seconds}, sink, data);
}
