/* The CPU as a device: the C library's memory, and the monotonic clock. */
#include "device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The value of the first line of /proc/cpuinfo that has this key. */
static void read_cpuinfo(const char *key, char value[KGEN_NAME_BYTES]) {
    FILE *stream = fopen("/proc/cpuinfo", "re");
    if (!stream) return;
    char line[256];
    while (fgets(line, sizeof line, stream))
        if (strncmp(line, key, strlen(key)) == 0 && sscanf(line, "%*[^:]: %127[^\n]", value) == 1) break;
    fclose(stream);
}

static uint64_t last_cache_bytes(void) {
    long bytes = 0;
#ifdef _SC_LEVEL3_CACHE_SIZE
    bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
    return bytes > 0 ? (uint64_t)bytes : 0;
}

KgenDevice kgen_device_host(void) {
    return (KgenDevice){.backend = &kgen_cpu_backend, .info = {.type = "cpu", .cache_bytes = last_cache_bytes()}};
}

static bool cpu_list(KgenDeviceList *list, KgenError *error) {
    (void)error;
    KgenDeviceInfo *info = kgen_device_list_add(list);
    *info = kgen_device_host().info;
    struct utsname system;
    uname(&system);
    KGEN_SET_TEXT(info->platform, "%s", system.sysname);
    KGEN_SET_TEXT(info->platform_version, "%s", system.release);
    KGEN_SET_TEXT(info->version, "%s", system.machine);
    KGEN_SET_TEXT(info->name, "%s", system.machine);
    read_cpuinfo("model name", info->name);
    read_cpuinfo("vendor_id", info->vendor);
    info->units = (int)sysconf(_SC_NPROCESSORS_ONLN);
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return true;
}

static void cpu_do_nothing(KgenDevice *device) {
    (void)device;
}

static void *cpu_allocate(KgenDevice *device, size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) kgen_device_fail(device, "no memory for %zu bytes", bytes);
    return memory;
}

static void cpu_release(KgenDevice *device, void *buffer) {
    (void)device;
    free(buffer);
}

static void cpu_copy(KgenDevice *device, void *to, const void *from, size_t bytes) {
    (void)device;
    memcpy(to, from, bytes);
}

static void cpu_start(KgenDevice *device) {
    device->started = kgen_now();
}

static double cpu_stop(KgenDevice *device) {
    return kgen_now() - device->started;
}

/* The peak of the CPU depends on the number of threads, so peaks.c measures it. */
const KgenBackend kgen_cpu_backend = {
    .list = cpu_list,
    .open = cpu_do_nothing,
    .close = cpu_do_nothing,
    .enter = cpu_do_nothing,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .upload = cpu_copy,
    .download = cpu_copy,
    .copy = cpu_copy,
    .wait = cpu_do_nothing,
    .start = cpu_start,
    .stop = cpu_stop,
};
