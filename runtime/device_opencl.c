/* OpenCL devices, through the ICD loader. */
#include "device.h"
#include "opencl_api.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

enum { KGEN_OPENCL_CONSTANTS(KGEN_ENUMERATOR) };
enum { MOST_HANDLES = 64 };

typedef struct {
    KGEN_OPENCL_FUNCTIONS(KGEN_MEMBER)
} Api;

typedef struct {
    Api api;
    void *context, *start_event;
    bool is_borrowed, has_profiling;
} State;

#define API(device) (((State *)(device)->state)->api)
#define CALL(device, function, ...) check(device, #function, API(device).function(__VA_ARGS__))

static bool load(Api *api, KgenError *error) {
    static const KgenSymbol symbols[] = {KGEN_OPENCL_FUNCTIONS(KGEN_SYMBOL)};
    return kgen_library_load("libOpenCL.so.1", symbols, KGEN_COUNT_OF(symbols), api, error);
}

const char *kgen_opencl_library(void) {
    Api api;
    Dl_info found;
    return load(&api, NULL) && dladdr((void *)api.clFinish, &found) ? found.dli_fname : NULL;
}

static bool check(KgenDevice *device, const char *function, int32_t status) {
    if (status != 0) kgen_device_fail(device, "%s failed with OpenCL error %d", function, status);
    return status == 0;
}

typedef int32_t InfoFunction(void *, uint32_t, size_t, void *, size_t *);

static void read_text(InfoFunction *query, void *handle, uint32_t key, char text[KGEN_NAME_BYTES]) {
    char whole[4096] = "";
    query(handle, key, sizeof whole - 1, whole, NULL);
    kgen_print_into(text, KGEN_NAME_BYTES, "%s", whole);
}

static void describe_device(const Api *api, void *handle, KgenDeviceInfo *info) {
    uint64_t type = 0;
    uint32_t units = 0;
    InfoFunction *query = api->clGetDeviceInfo;
    read_text(query, handle, CL_DEVICE_NAME, info->name);
    read_text(query, handle, CL_DEVICE_VENDOR, info->vendor);
    read_text(query, handle, CL_DEVICE_VERSION, info->version);
    query(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    query(handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    query(handle, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory_bytes, &info->memory_bytes, NULL);
    query(handle, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof info->cache_bytes, &info->cache_bytes, NULL);
    info->has_uuid = query(handle, CL_DEVICE_UUID_KHR, sizeof info->uuid, info->uuid, NULL) == 0;
    info->kind = KGEN_OPENCL;
    info->type = type & CL_DEVICE_TYPE_GPU ? "gpu" : type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
    info->units = (int)units;
    info->handle = handle;
}

static void list_platform(const Api *api, void *platform, int index, KgenDeviceList *list) {
    void *handles[MOST_HANDLES];
    uint32_t count = 0, types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    if (api->clGetDeviceIDs(platform, types, MOST_HANDLES, handles, &count) != 0) return;
    for (uint32_t i = 0; i < count && i < MOST_HANDLES; i++) {
        KgenDeviceInfo *info = kgen_device_list_add(list);
        describe_device(api, handles[i], info);
        info->platform_index = index;
        info->index = (int)i;
        read_text(api->clGetPlatformInfo, platform, CL_PLATFORM_NAME, info->platform);
        read_text(api->clGetPlatformInfo, platform, CL_PLATFORM_VENDOR, info->platform_vendor);
        read_text(api->clGetPlatformInfo, platform, CL_PLATFORM_VERSION, info->platform_version);
    }
}

static bool opencl_list(KgenDeviceList *list, KgenError *error) {
    Api api;
    if (!load(&api, error)) return false;
    void *platforms[MOST_HANDLES];
    uint32_t count = 0;
    if (api.clGetPlatformIDs(MOST_HANDLES, platforms, &count) != 0 || count == 0)
        return kgen_fail(error, "no platform is installed; pocl-opencl-icd is one for the CPU");
    int before = list->count;
    for (uint32_t i = 0; i < count && i < MOST_HANDLES; i++) list_platform(&api, platforms[i], (int)i, list);
    return list->count > before || kgen_fail(error, "no platform has one");
}

static State *new_state(KgenDevice *device) {
    State *state = device->state = kgen_allocate(1, sizeof *state);
    device->has_failed = !load(&state->api, &device->failure);
    return device->has_failed ? NULL : state;
}

static void opencl_open(KgenDevice *device) {
    State *state = new_state(device);
    if (!state) return;
    int32_t status;
    state->context = state->api.clCreateContext(NULL, 1, &device->info.handle, NULL, NULL, &status);
    if (!check(device, "clCreateContext", status)) return;
    state->has_profiling = true;
    device->queue =
        state->api.clCreateCommandQueue(state->context, device->info.handle, CL_QUEUE_PROFILING_ENABLE, &status);
    check(device, "clCreateCommandQueue", status);
}

static void adopt_queue(KgenDevice *device, State *state, void *context, void *queue) {
    void *handle;
    uint64_t properties;
    state->is_borrowed = true;
    state->context = context;
    device->queue = queue;
    if (!CALL(device, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof handle, &handle, NULL) ||
        !CALL(device, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL))
        return;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) kgen_device_fail(device, "the queue must be in order");
    state->has_profiling = properties & CL_QUEUE_PROFILING_ENABLE;
    describe_device(&state->api, handle, &device->info);
}

KgenDevice *kgen_device_from_opencl(void *context, void *queue, KgenError *error) {
    KgenDevice *device = kgen_device_new(KGEN_OPENCL);
    State *state = new_state(device);
    if (state) adopt_queue(device, state, context, queue);
    return kgen_device_if_sound(device, error);
}

static void opencl_close(KgenDevice *device) {
    State *state = device->state;
    if (state->is_borrowed) return;
    if (device->queue) state->api.clReleaseCommandQueue(device->queue);
    if (state->context) state->api.clReleaseContext(state->context);
}

static void opencl_enter(KgenDevice *device) {
    (void)device;
}

static void *opencl_allocate(KgenDevice *device, size_t bytes) {
    State *state = device->state;
    int32_t status;
    void *buffer = state->api.clCreateBuffer(state->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (status != 0) kgen_device_fail(device, "the device has no room for %zu bytes (OpenCL error %d)", bytes, status);
    return buffer;
}

static void opencl_release(KgenDevice *device, void *buffer) {
    if (buffer) CALL(device, clReleaseMemObject, buffer);
}

static void opencl_upload(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, clEnqueueWriteBuffer, device->queue, to, false, 0, bytes, from, 0, NULL, NULL);
}

static void opencl_download(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, clEnqueueReadBuffer, device->queue, from, false, 0, bytes, to, 0, NULL, NULL);
}

static void opencl_copy(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, clEnqueueCopyBuffer, device->queue, from, to, 0, 0, bytes, 0, NULL, NULL);
}

static void opencl_wait(KgenDevice *device) {
    CALL(device, clFinish, device->queue);
}

/* A launcher may queue several kernels, so the time is taken between two markers. A caller's queue that has no
 * profiling is timed from the host. */
static void opencl_start(KgenDevice *device) {
    State *state = device->state;
    state->start_event = NULL;
    if (state->has_profiling) {
        CALL(device, clEnqueueMarkerWithWaitList, device->queue, 0, NULL, &state->start_event);
        CALL(device, clFlush, device->queue);
    } else {
        opencl_wait(device);
        device->started = kgen_now();
    }
}

static uint64_t take_end_time(KgenDevice *device, void *event) {
    uint64_t nanoseconds = 0;
    if (!event) return 0;
    CALL(device, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof nanoseconds, &nanoseconds, NULL);
    CALL(device, clReleaseEvent, event);
    return nanoseconds;
}

static double opencl_stop(KgenDevice *device) {
    State *state = device->state;
    void *event = NULL;
    if (state->has_profiling) CALL(device, clEnqueueMarkerWithWaitList, device->queue, 0, NULL, &event);
    opencl_wait(device);
    if (!state->has_profiling) return kgen_now() - device->started;
    uint64_t start = take_end_time(device, state->start_event), end = take_end_time(device, event);
    if (end == 0 || end < start) kgen_device_fail(device, "the OpenCL driver gives no times for its events");
    return 1e-9 * (double)(end - start);
}

/* Independent chains of multiply-adds, on vectors to lighten the loop. The lanes come from
 * memory, or the compiler would work out only one. */
static const char peak_source[] = "#ifdef cl_khr_fp64\n"
                                  "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                  "#endif\n"
                                  "kernel void peak(global V *out) {\n"
                                  "    V m = *out * (V)(get_global_id(0) * 1e-9f);\n"
                                  "    V a = m + 1, b = m + 2, c = m + 3, d = m + 4, e = m + 5, f = m + 6;\n"
                                  "    for (int i = 0; i < ROUNDS; i++) {\n"
                                  "        a = a * m + a; b = b * m + b; c = c * m + c;\n"
                                  "        d = d * m + d; e = e * m + e; f = f * m + f;\n"
                                  "    }\n"
                                  "    V s = a + b + c + d + e + f;\n"
                                  "    if (any(s < 0)) *out = s;\n"
                                  "}\n";
enum { PEAK_CHAINS = 6, PEAK_VECTOR_BYTES = 64, PEAK_ROUNDS = 512, PEAK_ITEMS_PER_UNIT = 4096 };

static void queue_peak(KgenDevice *device, void *kernel) {
    size_t items = (size_t)device->info.units * PEAK_ITEMS_PER_UNIT;
    CALL(device, clEnqueueNDRangeKernel, device->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

static double time_peak(KgenDevice *device, void *program) {
    void *kernel = API(device).clCreateKernel(program, "peak", NULL);
    if (!kernel) return NAN;
    void *out = opencl_allocate(device, PEAK_VECTOR_BYTES);
    static const char zeros[PEAK_VECTOR_BYTES];
    opencl_upload(device, out, zeros, sizeof zeros);
    CALL(device, clSetKernelArg, kernel, 0, sizeof out, &out);
    double seconds = kgen_device_best_time(device, queue_peak, kernel);
    opencl_release(device, out);
    API(device).clReleaseKernel(kernel);
    return seconds;
}

static double opencl_peak_flops(KgenDevice *device, KgenType type) {
    State *state = device->state;
    void *program = state->api.clCreateProgramWithSource(state->context, 1, (const char *[]){peak_source}, NULL, NULL);
    if (!program) return NAN;
    char options[64];
    KGEN_SET_TEXT(options, "-w -DV=%s -DROUNDS=%d", type == KGEN_F64 ? "double8" : "float16", PEAK_ROUNDS);
    bool is_built = state->api.clBuildProgram(program, 1, &device->info.handle, options, NULL, NULL) == 0;
    double seconds = is_built ? time_peak(device, program) : NAN;
    state->api.clReleaseProgram(program);
    double lanes = (double)PEAK_VECTOR_BYTES / (double)kgen_type_bytes(type);
    return 2 * lanes * PEAK_CHAINS * PEAK_ROUNDS * PEAK_ITEMS_PER_UNIT * device->info.units / seconds;
}

const KgenBackend kgen_opencl_backend = {
    .list = opencl_list,
    .open = opencl_open,
    .close = opencl_close,
    .enter = opencl_enter,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .upload = opencl_upload,
    .download = opencl_download,
    .copy = opencl_copy,
    .wait = opencl_wait,
    .start = opencl_start,
    .stop = opencl_stop,
    .peak_flops = opencl_peak_flops,
};
