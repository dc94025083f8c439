/* Settings: the built-in default, then the configuration file, then the environment, then the command line. */
#pragma once

#include "base/context.h"

typedef enum {
    SETTING_CC,
    SETTING_CFLAGS,
    SETTING_FC,
    SETTING_FCFLAGS,
    SETTING_NVCC,
    SETTING_NVCCFLAGS,
    SETTING_MPICC,
    SETTING_MPIRUN,
    SETTING_LDFLAGS,
    SETTING_CLFLAGS,
    SETTING_CLVENDOR,
    SETTING_CLPLATFORM,
    SETTING_CLDEVICE,
    SETTING_CLDEVICETYPE,
    SETTING_CUDADEVICE,
    SETTING_PAPI,
    SETTING_OPENMP,
    SETTING_CACHE_MEGABYTES,
    SETTING_COUNT
} SettingName;

typedef struct {
    const char *value;  /* never NULL; a truth is "true" or "false" */
    const char *origin; /* "default", "FILE:LINE", "environment" or "command line" */
} Setting;

typedef struct {
    Setting items[SETTING_COUNT];
} Settings;

/* Reads the file at `path`, or the user's own if that is NULL, and the environment. False after reporting an error. */
bool settings_load(Context *context, const char *path, Settings *settings);
/* From the command line. False after reporting a value of the wrong type. */
bool settings_override(Context *context, Settings *settings, SettingName name, const char *value);
/* As it is spelt in the environment and in the file. */
const char *settings_key(SettingName name);
