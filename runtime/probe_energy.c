/* Energy, from the counters of powercap and of NVML. They advance in steps, a GPU's about ten times a second, and
 * powercap's wrap. So a thread polls them, and the power is taken between the first step that it sees and the last. */
#include "probe.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double CPU_WINDOW_SECONDS = 0.5, GPU_WINDOW_SECONDS = 2;
static const struct timespec POLL_INTERVAL = {.tv_nsec = 5000000};

typedef struct {
    char name[KGEN_NAME_BYTES];
    char *folder; /* of a powercap zone; or else */
    KgenNvml *nvml;
    int64_t range; /* where it wraps, or 0 */
    bool has_failed;
    KgenError failure;

    int64_t last, sum; /* microjoules: the counter, and its growth since the first step */
    int polls, steps;
    double first_step_time, last_step_time;
} Counter;

typedef struct {
    Counter *counters;
    int count;
    pthread_t poller;
    atomic_bool is_polling;
} Energy;

static Counter *add_counter(Energy *energy) {
    energy->counters = kgen_resize(energy->counters, (size_t)energy->count + 1, sizeof(Counter));
    return memset(&energy->counters[energy->count++], 0, sizeof(Counter));
}

/* The zone intel-rapl:0:1 lies in intel-rapl:0, and their names make "package-0/dram". */
static void name_zone(const char *folder, char name[KGEN_NAME_BYTES]) {
    char own[KGEN_NAME_BYTES], outer[KGEN_NAME_BYTES];
    char *parent = kgen_format("%.*s", (int)(strrchr(folder, ':') - folder), folder);
    bool is_nested = strchr(strrchr(parent, '/'), ':') != NULL;
    if (is_nested) name_zone(parent, outer);
    free(parent);
    kgen_sysfs_name(folder, own);
    kgen_print_into(name, KGEN_NAME_BYTES, "%s%s%s", is_nested ? outer : "", is_nested ? "/" : "", own);
}

static bool has_counter(const Energy *energy, const char *name) {
    for (int i = 0; i < energy->count; i++)
        if (strcmp(energy->counters[i].name, name) == 0) return true;
    return false;
}

static void add_zone(Energy *energy, const char *folder) {
    char name[KGEN_NAME_BYTES];
    name_zone(folder, name);
    /* Two control types may show one package. */
    bool is_taken = has_counter(energy, name);
    Counter *counter = add_counter(energy);
    KGEN_SET_TEXT(counter->name, "%s%s%s", name, is_taken ? "@" : "", is_taken ? strrchr(folder, '/') + 1 : "");
    counter->folder = kgen_format("%s", folder);
    kgen_sysfs_number(folder, "max_energy_range_uj", &counter->range, NULL);
}

static void poll_counter(Counter *counter) {
    int64_t value;
    if (counter->has_failed) return;
    counter->has_failed = counter->nvml ? !kgen_nvml_microjoules(counter->nvml, &value, &counter->failure)
                                        : !kgen_sysfs_number(counter->folder, "energy_uj", &value, &counter->failure);
    if (counter->has_failed) return;
    int64_t growth = counter->polls++ ? value - counter->last : 0;
    counter->last = value;
    if (growth < 0) growth += counter->range;
    if (growth < 0) counter->has_failed = !kgen_fail(&counter->failure, "the counter went backwards");
    if (growth <= 0) return;
    counter->last_step_time = kgen_now();
    if (counter->steps++ == 0)
        counter->first_step_time = counter->last_step_time;
    else
        counter->sum += growth;
}

static void *poll_counters(void *state) {
    Energy *energy = state;
    while (energy->is_polling) {
        for (int i = 0; i < energy->count; i++) poll_counter(&energy->counters[i]);
        nanosleep(&POLL_INTERVAL, NULL);
    }
    return NULL;
}

static void energy_start(void *state) {
    Energy *energy = state;
    for (Counter *counter = energy->counters; counter != energy->counters + energy->count; counter++)
        counter->sum = counter->polls = counter->steps = 0;
    energy->is_polling = true;
    if (pthread_create(&energy->poller, NULL, poll_counters, energy) != 0) energy->is_polling = false;
}

static void energy_stop(void *state) {
    Energy *energy = state;
    if (atomic_exchange(&energy->is_polling, false)) pthread_join(energy->poller, NULL);
}

static void report_counter(const Counter *counter, KgenMeasurement *measurement) {
    char name[KGEN_NAME_BYTES];
    if (counter->has_failed || counter->steps < 2) {
        KGEN_SET_TEXT(name, "energy%s%s", *counter->name ? ":" : "", counter->name);
        kgen_reading_add_missing(measurement, name,
                                 counter->has_failed ? counter->failure.message : "the counter does not advance");
        return;
    }
    double watts = 1e-6 * (double)counter->sum / (counter->last_step_time - counter->first_step_time);
    KGEN_SET_TEXT(name, "energy:%s:joules", counter->name);
    kgen_reading_add(measurement, name, watts * measurement->seconds.mean);
    KGEN_SET_TEXT(name, "energy:%s:watts", counter->name);
    kgen_reading_add(measurement, name, watts);
}

static void energy_report(void *state, int64_t calls, KgenMeasurement *measurement) {
    (void)calls;
    const Energy *energy = state;
    for (int i = 0; i < energy->count; i++) report_counter(&energy->counters[i], measurement);
}

static void energy_close(void *state) {
    Energy *energy = state;
    for (int i = 0; i < energy->count; i++) {
        free(energy->counters[i].folder);
        kgen_nvml_close(energy->counters[i].nvml);
    }
    free(energy->counters);
    free(energy);
}

static void add_missing_cpu(Energy *energy, bool has_gpu) {
    Counter *counter = add_counter(energy);
    KGEN_SET_TEXT(counter->name, "%s", has_gpu ? "cpu" : "");
    counter->has_failed = !kgen_fail(&counter->failure, "this machine has no powercap zone");
}

static void add_gpu(Energy *energy, const KgenDevice *device) {
    Counter *counter = add_counter(energy);
    KGEN_SET_TEXT(counter->name, "gpu");
    counter->nvml = kgen_nvml_open(device, &counter->failure);
    counter->has_failed = !counter->nvml;
}

KgenProbe kgen_probe_energy(const KgenDevice *device) {
    Energy *energy = kgen_allocate(1, sizeof *energy);
    bool has_gpu = kgen_device_is_gpu(device), has_any = false;
    glob_t zones = kgen_sysfs_find("class/powercap/*:*");
    /* The usual control type goes first, and so gets the plain names. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < zones.gl_pathc; i++)
            if ((strstr(zones.gl_pathv[i], "/intel-rapl:") == NULL) == pass) add_zone(energy, zones.gl_pathv[i]);
    globfree(&zones);
    if (energy->count == 0) add_missing_cpu(energy, has_gpu);
    if (has_gpu) add_gpu(energy, device);
    for (int i = 0; i < energy->count; i++) {
        poll_counter(&energy->counters[i]);
        has_any |= !energy->counters[i].has_failed;
    }
    if (!has_any) return (KgenProbe){.state = energy, .report = energy_report, .close = energy_close};
    double window = has_gpu ? GPU_WINDOW_SECONDS : CPU_WINDOW_SECONDS;
    return (KgenProbe){energy, window, energy_start, energy_stop, energy_report, energy_close};
}
