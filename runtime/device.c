/* Choosing and opening devices of any kind. */
#include "device.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *title;
    const KgenBackend *backend;
} kinds[] = {
    [KGEN_CPU] = {"cpu", "CPU", &kgen_cpu_backend},
    [KGEN_OPENCL] = {"opencl", "OpenCL", &kgen_opencl_backend},
    [KGEN_CUDA] = {"cuda", "CUDA", &kgen_cuda_backend},
};

const char *kgen_device_kind_name(KgenDeviceKind kind) {
    return kinds[kind].name;
}

KgenDeviceInfo *kgen_device_list_add(KgenDeviceList *list) {
    list->items = kgen_resize(list->items, (size_t)list->count + 1, sizeof *list->items);
    return memset(&list->items[list->count++], 0, sizeof *list->items);
}

bool kgen_device_list(KgenDeviceKind kind, KgenDeviceList *list, KgenError *error) {
    KgenError cause;
    return kinds[kind].backend->list(list, &cause) ||
           kgen_fail(error, "no %s device: %s", kinds[kind].title, cause.message);
}

static bool is_part_of(const char *wanted, const char *name) {
    return !wanted || strcasestr(name, wanted);
}

static bool is_index_or_part(const char *wanted, int index, const char *name) {
    bool is_index = wanted && *wanted && !wanted[strspn(wanted, "0123456789")];
    return is_index ? strtol(wanted, NULL, 10) == index : is_part_of(wanted, name);
}

bool kgen_device_matches(const KgenDeviceInfo *info, const KgenDeviceChoice *choice) {
    if (!choice) return true;
    bool is_any_type = !choice->type || !*choice->type || strcasecmp(choice->type, "all") == 0;
    return is_index_or_part(choice->platform, info->platform_index, info->platform) &&
           is_index_or_part(choice->device, info->index, info->name) &&
           (is_part_of(choice->vendor, info->vendor) || is_part_of(choice->vendor, info->platform_vendor)) &&
           (is_any_type || strcasecmp(choice->type, info->type) == 0);
}

static void explain_no_match(const KgenDeviceList *list, KgenError *error) {
    kgen_fail(error, "no %s device matches the choice; there is", kinds[list->items[0].kind].title);
    for (int i = 0; error && i < list->count; i++) {
        const KgenDeviceInfo *info = &list->items[i];
        kgen_fail(error, "%s%s platform %d (%s) device %d (%s, a %s by %s)", error->message, i ? ";" : "",
                  info->platform_index, info->platform, info->index, info->name, info->type, info->vendor);
    }
}

bool kgen_device_choose(KgenDeviceKind kind, const KgenDeviceChoice *choice, KgenDeviceInfo *chosen, KgenError *error) {
    KgenDeviceList list = {0};
    if (!kgen_device_list(kind, &list, error)) return false;
    const KgenDeviceInfo *best = NULL;
    for (const KgenDeviceInfo *info = list.items; info != list.items + list.count; info++) {
        bool is_better = !best || (strcmp(best->type, "gpu") != 0 && strcmp(info->type, "gpu") == 0);
        if (is_better && (kind == KGEN_CPU || kgen_device_matches(info, choice))) best = info;
    }
    if (best)
        *chosen = *best;
    else
        explain_no_match(&list, error);
    bool is_found = best != NULL;
    free(list.items);
    return is_found;
}

KgenDevice *kgen_device_new(KgenDeviceKind kind) {
    KgenDevice *device = kgen_allocate(1, sizeof *device);
    device->backend = kinds[kind].backend;
    return device;
}

KgenDevice *kgen_device_if_sound(KgenDevice *device, KgenError *error) {
    if (!device->has_failed) return device;
    kgen_fail(error, "%s", device->failure.message);
    kgen_device_close(device);
    return NULL;
}

KgenDevice *kgen_device_open(KgenDeviceKind kind, const KgenDeviceChoice *choice, KgenError *error) {
    KgenDeviceInfo info;
    if (!kgen_device_choose(kind, choice, &info, error)) return NULL;
    KgenDevice *device = kgen_device_new(kind);
    device->info = info;
    device->backend->open(device);
    return kgen_device_if_sound(device, error);
}

const char *kgen_device_name(const KgenDevice *device) {
    return device->info.name;
}

bool kgen_device_is_gpu(const KgenDevice *device) {
    return device && strcmp(device->info.type, "cpu") != 0;
}

void kgen_device_close(KgenDevice *device) {
    if (!device) return;
    device->backend->close(device);
    free(device->state);
    free(device);
}

void kgen_device_fail(KgenDevice *device, const char *format, ...) {
    if (device->has_failed) return;
    device->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(device->failure.message, sizeof device->failure.message, format, arguments);
    va_end(arguments);
}

bool kgen_device_check(KgenDevice *device, KgenError *error) {
    device->backend->wait(device);
    if (!device->has_failed) return true;
    device->has_failed = false;
    return kgen_fail(error, "%s", device->failure.message);
}

double kgen_device_best_time(KgenDevice *device, void (*queue_work)(KgenDevice *device, void *data), void *data) {
    double best = INFINITY;
    for (int i = 0; i < 5 && !device->has_failed; i++) {
        device->backend->start(device);
        queue_work(device, data);
        best = fmin(best, device->backend->stop(device));
    }
    return kgen_device_check(device, NULL) ? best : NAN;
}
