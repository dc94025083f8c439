/* Temperatures from hwmon and NVML, and preheating. */
#include "affinity.h"
#include "probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The hottest of a chip's sensors, or NaN. */
static double chip_celsius(const char *folder, KgenError *error) {
    char *pattern = kgen_format("class/hwmon/%s/temp*_input", strrchr(folder, '/') + 1);
    glob_t sensors = kgen_sysfs_find(pattern);
    double hottest = NAN;
    *error->message = '\0';
    for (size_t i = 0; i < sensors.gl_pathc; i++) {
        int64_t millidegrees;
        if (kgen_sysfs_number(folder, strrchr(sensors.gl_pathv[i], '/') + 1, &millidegrees, error))
            hottest = fmax(hottest, (double)millidegrees / 1000);
    }
    globfree(&sensors);
    free(pattern);
    return hottest;
}

static bool has_reading(const KgenMeasurement *measurement, const char *name) {
    for (int i = 0; i < measurement->reading_count; i++)
        if (strcmp(measurement->readings[i].name, name) == 0) return true;
    return false;
}

static void report_chip(const char *folder, KgenMeasurement *measurement) {
    char chip[KGEN_NAME_BYTES], name[KGEN_NAME_BYTES];
    KgenError error;
    double celsius = chip_celsius(folder, &error);
    kgen_sysfs_name(folder, chip);
    KGEN_SET_TEXT(name, "temperature:%s", chip);
    if (has_reading(measurement, name)) KGEN_SET_TEXT(name, "temperature:%s@%s", chip, strrchr(folder, '/') + 1);
    if (!isnan(celsius))
        kgen_reading_add(measurement, name, celsius);
    else if (*error.message)
        kgen_reading_add_missing(measurement, name, error.message);
}

typedef struct {
    bool has_gpu;
    KgenNvml *nvml;
    KgenError failure;
} Temperature;

static void temperature_report(void *state, int64_t calls, KgenMeasurement *measurement) {
    (void)calls;
    Temperature *temperature = state;
    int before = measurement->reading_count;
    glob_t chips = kgen_sysfs_find("class/hwmon/hwmon*");
    for (size_t i = 0; i < chips.gl_pathc; i++) report_chip(chips.gl_pathv[i], measurement);
    globfree(&chips);
    if (measurement->reading_count == before)
        kgen_reading_add_missing(measurement, temperature->has_gpu ? "temperature:cpu" : "temperature",
                                 "this machine has no hwmon temperature sensor");
    double celsius;
    if (temperature->nvml && kgen_nvml_celsius(temperature->nvml, &celsius, &temperature->failure))
        kgen_reading_add(measurement, "temperature:gpu", celsius);
    else if (temperature->has_gpu)
        kgen_reading_add_missing(measurement, "temperature:gpu", temperature->failure.message);
}

static void temperature_close(void *state) {
    kgen_nvml_close(((Temperature *)state)->nvml);
    free(state);
}

KgenProbe kgen_probe_temperature(const KgenDevice *device) {
    Temperature *temperature = kgen_allocate(1, sizeof *temperature);
    temperature->has_gpu = kgen_device_is_gpu(device);
    if (temperature->has_gpu) temperature->nvml = kgen_nvml_open(device, &temperature->failure);
    return (KgenProbe){.state = temperature, .report = temperature_report, .close = temperature_close};
}

/* Disks, batteries and network cards have sensors too. */
static bool is_cpu_chip(const char *folder) {
    static const char *const marks[] = {"coretemp", "k8temp", "k10temp", "zenpower", "cpu", "soc"};
    char name[KGEN_NAME_BYTES];
    kgen_sysfs_name(folder, name);
    for (int i = 0; i < KGEN_COUNT_OF(marks); i++)
        if (strstr(name, marks[i])) return true;
    return false;
}

static double cpu_celsius(void) {
    glob_t chips = kgen_sysfs_find("class/hwmon/hwmon*");
    double hottest = NAN;
    KgenError ignored;
    for (size_t i = 0; i < chips.gl_pathc; i++)
        if (is_cpu_chip(chips.gl_pathv[i])) hottest = fmax(hottest, chip_celsius(chips.gl_pathv[i], &ignored));
    globfree(&chips);
    return hottest;
}

static void burn(int thread, void *deadline) {
    volatile double value = thread;
    while (kgen_now() < *(double *)deadline)
        for (int i = 0; i < 10000; i++) value = sqrt(value + i);
}

bool kgen_preheat(double celsius, double max_seconds, KgenError *error) {
    for (double end = kgen_now() + max_seconds;;) {
        double present = cpu_celsius();
        if (isnan(present)) return kgen_fail(error, "cannot preheat: hwmon has no readable sensor for the CPU");
        if (present >= celsius) return true;
        if (kgen_now() >= end)
            return kgen_fail(error, "after %g s of preheating the CPU is at %.1f C, not %g C", max_seconds, present,
                             celsius);
        double deadline = fmin(end, kgen_now() + 0.1);
        kgen_on_threads(kgen_cpu_count(), burn, &deadline);
    }
}
