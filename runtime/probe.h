/* The built-in probes, and the sensors that they share. */
#pragma once

#include "device.h"

#include <glob.h>

KgenProbe kgen_probe_papi(const char *event, const KgenModule *module);
KgenProbe kgen_probe_energy(const KgenDevice *device);
KgenProbe kgen_probe_temperature(const KgenDevice *device);

/* The paths under /sys that match a pattern such as "class/hwmon/hwmon?". $KGEN_SYSFS replaces /sys. */
glob_t kgen_sysfs_find(const char *pattern);
/* A whole number in a file of a folder. */
bool kgen_sysfs_number(const char *folder, const char *file, int64_t *number, KgenError *error);
/* The folder's file `name`, or else its own last component. */
void kgen_sysfs_name(const char *folder, char name[KGEN_NAME_BYTES]);

/* NVIDIA's management library, for one GPU. */
typedef struct KgenNvml KgenNvml;

KgenNvml *kgen_nvml_open(const KgenDevice *device, KgenError *error);
bool kgen_nvml_microjoules(KgenNvml *nvml, int64_t *microjoules, KgenError *error);
bool kgen_nvml_celsius(KgenNvml *nvml, double *celsius, KgenError *error);
void kgen_nvml_close(KgenNvml *nvml);
