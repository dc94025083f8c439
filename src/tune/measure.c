/* In the child: a candidate runs once on fresh inputs and poisoned outputs, between unmapped pages, and must give what
 * the default gave. Only then is it timed. Its cost is the geometric mean over the bench blocks. */
#include "support.h"
#include "tune/lab.h"
#include "tune/workload.h"

#include <math.h>
#include <string.h>

/* How long each bench block is timed for, unless rough timings are SLOW_FACTOR above the best. */
static const double SEARCH_SECONDS = 0.004, RACE_SECONDS = 0.02, SLOW_FACTOR = 2;
/* One interruption could make a good candidate look slow, but hardly by this much. */
static const double BEYOND_DOUBT_SECONDS = 0.25;
enum { ROUGH_SAMPLES = 3 };
static const double SHORTEST_SAMPLE = 75e-6, LONG_CALL_SECONDS = 0.005;

typedef struct {
    int bench; /* its place in the kernel */
    Workload workload;
    KgenCall *call; /* of the candidate under way */
    double seconds; /* a rough timing of it */
} Station;

typedef struct {
    Batch *batch;
    const TuneRequest *request;
    bool is_race;
    FILE *heartbeat;
    KgenDevice *device;
    LIST(Station) stations;
    const KgenModule *module; /* of the candidate under way */
    const KgenVariant *variant;
} Rig;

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
    if (!(rig->module = kgen_module_load(rig->batch->lab->usual_module, error))) return false;
    const KgenKernel *kernel = rig->module->kernels;
    rig->variant = kernel->variants;
    KgenDeviceChoice choice = driver_device_choice(&rig->batch->driver, rig->variant->target);
    if (!(rig->device = kgen_device_open(rig->variant->device, &choice, error)) || !arrange_threads(rig, error))
        return false;
    for (int bench = 0; bench < kernel->case_count; bench++) {
        if (!is_wanted(rig->request->labels, kernel->cases[bench].label)) continue;
        Station station = {.bench = bench, .workload = {.arena = rig->batch->arena, .device = rig->device}};
        batch_heartbeat(heartbeat);
        station.call = new_call(rig, kernel, bench, error);
        if (!station.call || !workload_open(&station.workload, station.call, rig->variant, error)) return false;
        PUSH(rig->batch->arena, rig->stations, station);
    }
    return true;
}

static Outcome check_station(Rig *rig, Station *station, KgenError *error) {
    batch_heartbeat(rig->heartbeat);
    double seconds = workload_call(&station->workload, station->call, rig->variant, error);
    if (isnan(seconds)) return OUTCOME_CRASH;
    /* On a device, the first call also loads or compiles the code. */
    station->seconds = rig->variant->device == KGEN_CPU ? seconds : 0;
    const char *wrong = workload_find_wrong(&station->workload);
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
static double measure_station(Rig *rig, Station *station, int64_t repeat, bool is_rough, KgenError *error) {
    const char *objective = is_rough ? "time" : rig->request->objective;
    size_t length = strncmp(objective, "papi:", 5) == 0 ? strlen(objective) : strcspn(objective, ":");
    KgenProbe probe;
    KgenMeasurement measurement;
    const KgenModule *counted = rig->variant->device == KGEN_CPU ? rig->module : NULL;
    if (!kgen_probe_open(&probe, arena_strndup(rig->batch->arena, objective, length), rig->device, counted, error))
        return NAN;
    batch_heartbeat(rig->heartbeat);
    workload_lend(&station->workload, station->call);
    KgenOptions options = {.repeat = repeat, .probes = &probe, .probe_count = 1, .is_warm = true};
    bool is_measured = kgen_call_measure(station->call, rig->variant, rig->device, &options, &measurement, error);
    kgen_probe_close(&probe);
    if (!is_measured) return NAN;
    if (is_rough) return measurement.seconds.min;
    return is_about_time(rig) ? measurement.seconds.median : objective_of(objective, &measurement, error);
}

/* A first call that is long gives an idea; a short one is mostly cold caches. */
static double rough_cost(Rig *rig, bool trusts_first_call, KgenError *error) {
    double cost = 1;
    EACH (station, rig->stations) {
        bool is_long = station->seconds >= LONG_CALL_SECONDS;
        if (!is_long || !trusts_first_call)
            station->seconds = measure_station(rig, station, is_long ? 1 : ROUGH_SAMPLES, true, error);
        cost *= pow(station->seconds, 1.0 / rig->stations.count);
    }
    return cost;
}

static bool looks_slow(const Rig *rig, double cost) {
    return !rig->is_race && is_about_time(rig) && cost > SLOW_FACTOR * rig->batch->lab->best_cost;
}

static double careful_cost(Rig *rig, KgenError *error) {
    double cost = 1, shortest = rig->variant->device == KGEN_CPU ? SHORTEST_SAMPLE : 10 * SHORTEST_SAMPLE;
    EACH (station, rig->stations) {
        int64_t repeat =
            (int64_t)ceil((rig->is_race ? RACE_SECONDS : SEARCH_SECONDS) / fmax(station->seconds, shortest));
        cost *= pow(measure_station(rig, station, repeat, false, error), 1.0 / rig->stations.count);
    }
    return cost;
}

static Outcome set_up(Rig *rig, const Specimen *specimen, KgenError *error) {
    if (!(rig->module = kgen_module_load(specimen->module, error))) return OUTCOME_COMPILE_ERROR;
    const KgenKernel *kernel = &rig->module->kernels[specimen->kernel];
    rig->variant = kernel->variants;
    EACH (station, rig->stations) {
        kgen_call_free(station->call);
        if (!(station->call = new_call(rig, kernel, station->bench, error))) return OUTCOME_REFUSED;
        if (!workload_fits(&station->workload, station->call))
            return kgen_fail(error, "its arguments are not those of the default"), OUTCOME_REFUSED;
        Outcome outcome = specimen->is_checked ? OUTCOME_OK : check_station(rig, station, error);
        if (outcome != OUTCOME_OK) return outcome;
    }
    return OUTCOME_OK;
}

static Outcome try_specimen(Rig *rig, const Specimen *specimen, double *cost, KgenError *error) {
    Lab *lab = rig->batch->lab;
    Outcome outcome = set_up(rig, specimen, error);
    if (outcome != OUTCOME_OK) return outcome;
    *cost = rough_cost(rig, true, error);
    if (looks_slow(rig, *cost) && *cost - lab->best_cost < BEYOND_DOUBT_SECONDS) *cost = rough_cost(rig, false, error);
    if (isnan(*cost)) return OUTCOME_CRASH;
    if (looks_slow(rig, *cost)) return OUTCOME_SLOW;
    double careful = careful_cost(rig, error);
    if (isnan(careful)) return OUTCOME_CRASH;
    /* Noise only adds time. Luck may then get a candidate into the race, where it does not last. */
    *cost = rig->is_race || !is_about_time(rig) ? careful : fmin(*cost, careful);
    lab->best_cost = fmin(lab->best_cost, *cost);
    return OUTCOME_OK;
}

static void examine(void *data, const Specimen *specimen, Finding *finding) {
    Rig *rig = data;
    KgenError error = {""};
    finding->outcome = try_specimen(rig, specimen, &finding->cost, &error);
    /* No fence guards a device's memory, so a wrong candidate may have spoilt the inputs there. */
    finding->ends_child =
        finding->outcome == OUTCOME_CRASH || (finding->outcome == OUTCOME_WRONG && rig->variant->device != KGEN_CPU);
    KGEN_SET_TEXT(finding->message, "%s", error.message);
}

bool batch_measure(Batch *batch, SpecimenList specimens, bool is_race, SpecimenSink *sink, void *data) {
    Rig rig = {.batch = batch, .request = batch->lab->request, .is_race = is_race};
    return batch_examine(batch, specimens,
                         &(Examiner){prepare, examine, &rig, OUTCOME_CRASH, batch->lab->limit_seconds}, sink, data);
}
