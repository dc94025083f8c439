/* What each kind of device provides. Operations do not return errors: the first failure is kept in the device until
 * kgen_device_check takes it. */
#pragma once

#include "support.h"

/* A device as its platform describes it, before it is opened. */
typedef struct {
    KgenDeviceKind kind;
    int platform_index, index;
    char platform[KGEN_NAME_BYTES], platform_vendor[KGEN_NAME_BYTES], platform_version[KGEN_NAME_BYTES];
    char name[KGEN_NAME_BYTES], vendor[KGEN_NAME_BYTES];
    char version[KGEN_NAME_BYTES]; /* the CPU's architecture, OpenCL's version, or "sm_90" */
    const char *type;              /* "cpu", "gpu" or "accelerator" */
    int units;
    uint64_t memory_bytes, cache_bytes;
    bool has_uuid;
    unsigned char uuid[16];
    void *handle;
} KgenDeviceInfo;

typedef struct {
    KgenDeviceInfo *items;
    int count;
} KgenDeviceList;

typedef struct {
    /* Adds at least one device, or fails. */
    bool (*list)(KgenDeviceList *list, KgenError *error);
    void (*open)(KgenDevice *device);
    void (*close)(KgenDevice *device);
    /* Makes it the calling thread's current device. */
    void (*enter)(KgenDevice *device);
    void *(*allocate)(KgenDevice *device, size_t bytes);
    void (*release)(KgenDevice *device, void *buffer);
    /* These three are queued, and `bytes` is not 0. */
    void (*upload)(KgenDevice *device, void *to, const void *from, size_t bytes);
    void (*download)(KgenDevice *device, void *to, const void *from, size_t bytes);
    void (*copy)(KgenDevice *device, void *to, const void *from, size_t bytes);
    void (*wait)(KgenDevice *device);
    /* The seconds that the work queued between the two takes. `stop` waits for it. */
    void (*start)(KgenDevice *device);
    double (*stop)(KgenDevice *device);
    /* The most floating-point operations it does in a second, or NaN. */
    double (*peak_flops)(KgenDevice *device, KgenType type);
} KgenBackend;

struct KgenDevice {
    const KgenBackend *backend;
    KgenDeviceInfo info;
    void *queue; /* for KgenVariant.call */
    void *state; /* the backend's */
    double started;
    bool has_failed;
    bool is_unfit; /* for the kernel that was last called */
    KgenError failure;
};

extern const KgenBackend kgen_cpu_backend, kgen_opencl_backend, kgen_cuda_backend;

/* "cpu", "opencl" or "cuda" */
const char *kgen_device_kind_name(KgenDeviceKind kind);
KgenDeviceInfo *kgen_device_list_add(KgenDeviceList *list);
bool kgen_device_list(KgenDeviceKind kind, KgenDeviceList *list, KgenError *error);
bool kgen_device_matches(const KgenDeviceInfo *info, const KgenDeviceChoice *choice);
bool kgen_device_choose(KgenDeviceKind kind, const KgenDeviceChoice *choice, KgenDeviceInfo *chosen, KgenError *error);
KgenDevice *kgen_device_new(KgenDeviceKind kind);
/* Gives the device, or closes it and gives NULL if opening it has failed. */
KgenDevice *kgen_device_if_sound(KgenDevice *device, KgenError *error);
/* A CPU that needs neither opening nor closing, for callers that pass no device. */
KgenDevice kgen_device_host(void);
/* Whether it is anything but the CPU, which OpenCL may drive too. `device` may be NULL. */
bool kgen_device_is_gpu(const KgenDevice *device);

void kgen_device_fail(KgenDevice *device, const char *format, ...) KGEN_PRINTF(2);
/* Waits, and then gives false if anything has failed since the last check. */
bool kgen_device_check(KgenDevice *device, KgenError *error);
/* The least of a few timings of `queue_work`. */
double kgen_device_best_time(KgenDevice *device, void (*queue_work)(KgenDevice *device, void *data), void *data);

/* The file of the OpenCL loader that this process would use, or NULL. */
const char *kgen_opencl_library(void);
