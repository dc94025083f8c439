/* What the commands that compile and run kernels share: the settings, and what is known of this machine. */
#pragma once

#include "drive/settings.h"
#include "kgen.h"

typedef struct {
    Context *context;
    Settings settings;
    struct DriverFindings *findings;
} Driver;

/* `config_path` is that of --config, or NULL. Gives NULL after reporting an error in the settings. */
Driver *driver_new(Context *context, const char *config_path);
/* Why kernels for a target cannot be built and run here, such as "no CUDA device", or NULL if they can. */
const char *driver_missing(Driver *driver, const char *target);
/* The device that the settings ask for, to give to kgen_device_open. */
KgenDeviceChoice driver_device_choice(const Driver *driver, const char *target);
