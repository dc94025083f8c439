/* What the commands that compile and run kernels share: the settings, and what is known of this machine. */
#pragma once

#include "base/map.h"
#include "drive/settings.h"
#include "kgen.h"

typedef struct {
    Context *context;
    Settings settings;
    Map devices;         /* by target, once looked for */
    struct Cache *cache; /* once something is built */
} Driver;

/* Of --ranks. `count` is 0 without MPI. */
typedef struct {
    int count, axes, sizes[3];
} RankGrid;

/* The device that a target's kernels would run on. */
typedef struct {
    const char *missing; /* why there is none, or NULL */
    const char *name;
    const char *version; /* "sm_90" */
    int count;           /* of the devices on its platform */
} DriverDevice;

/* `config_path` is that of --config, or NULL. Gives NULL after reporting an error in the settings. */
Driver *driver_new(Context *context, const char *config_path);
/* Why kernels for a target cannot be built and run here, such as "no CUDA device", or NULL if they can. */
const char *driver_missing(Driver *driver, const char *target);
/* The device that the settings ask for, to give to kgen_device_open. */
KgenDeviceChoice driver_device_choice(const Driver *driver, const char *target);
/* Asks in a child process, the first time. */
const DriverDevice *driver_device(Driver *driver, const char *target);
