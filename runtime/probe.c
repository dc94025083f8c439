/* Opening probes by name, their readings, and the sysfs files that several of them read. */
#include "probe.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool kgen_probe_open(KgenProbe *probe, const char *name, KgenDevice *device, const KgenModule *module,
                     KgenError *error) {
    *probe = (KgenProbe){0};
    if (strcmp(name, "energy") == 0)
        *probe = kgen_probe_energy(device);
    else if (strcmp(name, "temperature") == 0)
        *probe = kgen_probe_temperature(device);
    else if (strncmp(name, "papi:", 5) == 0 && name[5])
        *probe = kgen_probe_papi(name + 5, module);
    else if (strcmp(name, "time") != 0)
        return kgen_fail(error, "there is no probe '%s'; there are time, energy, temperature and papi:EVENT", name);
    return true;
}

void kgen_probe_close(KgenProbe *probe) {
    if (probe->close) probe->close(probe->state);
    *probe = (KgenProbe){0};
}

static void add_reading(KgenMeasurement *measurement, const char *name, double value, const char *reason) {
    bool is_full = measurement->reading_count >= KGEN_MAX_READINGS - 1;
    if (measurement->reading_count < KGEN_MAX_READINGS) measurement->reading_count++;
    KgenReading *reading = &measurement->readings[measurement->reading_count - 1];
    KGEN_SET_TEXT(reading->name, "%s", is_full ? "others" : name);
    KGEN_SET_TEXT(reading->reason, "%s", is_full ? "there are too many readings" : reason);
    reading->value = is_full ? NAN : value;
}

void kgen_reading_add(KgenMeasurement *measurement, const char *name, double value) {
    add_reading(measurement, name, value, "");
}

void kgen_reading_add_missing(KgenMeasurement *measurement, const char *name, const char *reason) {
    add_reading(measurement, name, NAN, reason);
}

glob_t kgen_sysfs_find(const char *pattern) {
    const char *root = getenv("KGEN_SYSFS");
    char *whole = kgen_format("%s/%s", root ? root : "/sys", pattern);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    free(whole);
    return found;
}

bool kgen_sysfs_number(const char *folder, const char *file, int64_t *number, KgenError *error) {
    char *path = kgen_format("%s/%s", folder, file), line[32], *end;
    bool is_read =
        kgen_read_line(path, line, sizeof line) || kgen_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (is_read) {
        *number = strtoll(line, &end, 10);
        is_read = (end != line && !*end) || kgen_fail(error, "%s does not hold a number", path);
    }
    free(path);
    return is_read;
}

void kgen_sysfs_name(const char *folder, char name[KGEN_NAME_BYTES]) {
    char *path = kgen_format("%s/name", folder);
    if (!kgen_read_line(path, name, KGEN_NAME_BYTES))
        kgen_print_into(name, KGEN_NAME_BYTES, "%s", strrchr(folder, '/') + 1);
    free(path);
}
