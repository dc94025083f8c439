/* A GPU's energy and temperature. NVML numbers GPUs differently from CUDA and OpenCL, so the UUID finds it. */
#include "probe.h"

#include <stdlib.h>

#define NVML_FUNCTIONS(X)                                                                                              \
    X(nvmlInit_v2, int, (void))                                                                                        \
    X(nvmlShutdown, int, (void))                                                                                       \
    X(nvmlErrorString, const char *, (int))                                                                            \
    X(nvmlDeviceGetHandleByUUID, int, (const char *, void **))                                                         \
    X(nvmlDeviceGetTotalEnergyConsumption, int, (void *, unsigned long long *))                                        \
    X(nvmlDeviceGetTemperature, int, (void *, int, unsigned *))

enum { NVML_TEMPERATURE_GPU = 0 };

typedef struct {
    NVML_FUNCTIONS(KGEN_MEMBER)
} Api;

struct KgenNvml {
    Api api;
    void *handle;
};

static bool check(const Api *api, int status, KgenError *error) {
    return status == 0 || kgen_fail(error, "NVML: %s", api->nvmlErrorString(status));
}

static bool find_gpu(KgenNvml *nvml, const KgenDeviceInfo *info, KgenError *error) {
    if (!info->has_uuid) return kgen_fail(error, "the device does not tell its UUID, by which NVML would find it");
    char text[48], *at = text + sprintf(text, "GPU");
    for (int i = 0; i < KGEN_COUNT_OF(info->uuid); i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        at += sprintf(at, "%s%02x", starts_group ? "-" : "", info->uuid[i]);
    }
    return check(&nvml->api, nvml->api.nvmlDeviceGetHandleByUUID(text, &nvml->handle), error);
}

KgenNvml *kgen_nvml_open(const KgenDevice *device, KgenError *error) {
    static const KgenSymbol symbols[] = {NVML_FUNCTIONS(KGEN_SYMBOL)};
    Api api;
    if (!kgen_library_load("libnvidia-ml.so.1", symbols, KGEN_COUNT_OF(symbols), &api, error)) return NULL;
    if (!check(&api, api.nvmlInit_v2(), error)) return NULL;
    KgenNvml *nvml = kgen_allocate(1, sizeof *nvml);
    nvml->api = api;
    if (find_gpu(nvml, &device->info, error)) return nvml;
    kgen_nvml_close(nvml);
    return NULL;
}

bool kgen_nvml_microjoules(KgenNvml *nvml, int64_t *microjoules, KgenError *error) {
    unsigned long long millijoules = 0;
    int status = nvml->api.nvmlDeviceGetTotalEnergyConsumption(nvml->handle, &millijoules);
    *microjoules = (int64_t)(1000 * millijoules);
    return check(&nvml->api, status, error);
}

bool kgen_nvml_celsius(KgenNvml *nvml, double *celsius, KgenError *error) {
    unsigned degrees = 0;
    int status = nvml->api.nvmlDeviceGetTemperature(nvml->handle, NVML_TEMPERATURE_GPU, &degrees);
    *celsius = degrees;
    return check(&nvml->api, status, error);
}

void kgen_nvml_close(KgenNvml *nvml) {
    if (nvml) nvml->api.nvmlShutdown();
    free(nvml);
}
