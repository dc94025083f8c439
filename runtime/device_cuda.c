/* CUDA devices, through the driver. A module's own copy of the CUDA runtime works in whichever context is current. */
#include "cuda_api.h"
#include "device.h"

#include <math.h>
#include <stdlib.h>

enum { KGEN_CUDA_CONSTANTS(KGEN_ENUMERATOR) };

typedef struct {
    KGEN_CUDA_FUNCTIONS(KGEN_MEMBER)
} Api;

typedef struct {
    Api api;
    void *context, *start_event, *stop_event;
    bool is_borrowed;
} State;

#define API(device) (((State *)(device)->state)->api)
#define CALL(device, function, ...) check(device, #function, API(device).function(__VA_ARGS__))

static const char *status_text(const Api *api, int status) {
    const char *text = NULL;
    api->cuGetErrorString(status, &text);
    return text ? text : "an unknown error";
}

static bool load(Api *api, KgenError *error) {
    static const KgenSymbol symbols[] = {KGEN_CUDA_FUNCTIONS(KGEN_SYMBOL)};
    if (!kgen_library_load("libcuda.so.1", symbols, KGEN_COUNT_OF(symbols), api, error)) return false;
    int status = api->cuInit(0);
    return status == 0 || kgen_fail(error, "%s", status_text(api, status));
}

static bool check(KgenDevice *device, const char *function, int status) {
    if (status != 0) kgen_device_fail(device, "%s failed: %s", function, status_text(&API(device), status));
    return status == 0;
}

static int attribute(const Api *api, int handle, int key) {
    int value = 0;
    api->cuDeviceGetAttribute(&value, key, handle);
    return value;
}

static void describe_device(const Api *api, int handle, KgenDeviceInfo *info) {
    int driver = 0;
    size_t memory = 0;
    *info = (KgenDeviceInfo){.kind = KGEN_CUDA, .platform = "CUDA", .platform_vendor = "NVIDIA", .vendor = "NVIDIA"};
    api->cuDriverGetVersion(&driver);
    api->cuDeviceGetName(info->name, sizeof info->name, handle);
    api->cuDeviceTotalMem_v2(&memory, handle);
    KGEN_SET_TEXT(info->platform_version, "%d.%d", driver / 1000, driver % 1000 / 10);
    KGEN_SET_TEXT(info->version, "sm_%d%d", attribute(api, handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                  attribute(api, handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    info->type = "gpu";
    info->units = attribute(api, handle, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->memory_bytes = memory;
    info->cache_bytes = (uint64_t)attribute(api, handle, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    info->has_uuid = api->cuDeviceGetUuid(info->uuid, handle) == 0;
    info->handle = (void *)(intptr_t)handle;
}

static int handle_of(const KgenDevice *device) {
    return (int)(intptr_t)device->info.handle;
}

static bool cuda_list(KgenDeviceList *list, KgenError *error) {
    Api api;
    if (!load(&api, error)) return false;
    int count = 0, handle, before = list->count;
    api.cuDeviceGetCount(&count);
    for (int i = 0; i < count && api.cuDeviceGet(&handle, i) == 0; i++) {
        KgenDeviceInfo *info = kgen_device_list_add(list);
        describe_device(&api, handle, info);
        info->index = i;
    }
    return list->count > before || kgen_fail(error, "the driver sees none");
}

static State *new_state(KgenDevice *device) {
    State *state = device->state = kgen_allocate(1, sizeof *state);
    device->has_failed = !load(&state->api, &device->failure);
    return device->has_failed ? NULL : state;
}

static void cuda_enter(KgenDevice *device) {
    CALL(device, cuCtxSetCurrent, ((State *)device->state)->context);
}

static void create_events(KgenDevice *device, State *state) {
    cuda_enter(device);
    CALL(device, cuEventCreate, &state->start_event, 0);
    CALL(device, cuEventCreate, &state->stop_event, 0);
}

static void cuda_open(KgenDevice *device) {
    State *state = new_state(device);
    if (!state || !CALL(device, cuDevicePrimaryCtxRetain, &state->context, handle_of(device))) return;
    create_events(device, state);
    CALL(device, cuStreamCreate, &device->queue, 0);
}

static void adopt_stream(KgenDevice *device, State *state, void *stream) {
    int handle;
    state->is_borrowed = true;
    device->queue = stream;
    if (!CALL(device, cuStreamGetCtx, stream, &state->context)) return;
    create_events(device, state);
    if (CALL(device, cuCtxGetDevice, &handle)) describe_device(&state->api, handle, &device->info);
}

KgenDevice *kgen_device_from_cuda(void *stream, KgenError *error) {
    KgenDevice *device = kgen_device_new(KGEN_CUDA);
    State *state = new_state(device);
    if (state) adopt_stream(device, state, stream);
    return kgen_device_if_sound(device, error);
}

static void cuda_close(KgenDevice *device) {
    State *state = device->state;
    if (state->start_event) state->api.cuEventDestroy_v2(state->start_event);
    if (state->stop_event) state->api.cuEventDestroy_v2(state->stop_event);
    if (state->is_borrowed) return;
    if (device->queue) state->api.cuStreamDestroy_v2(device->queue);
    if (state->context) state->api.cuDevicePrimaryCtxRelease_v2(handle_of(device));
}

static void *cuda_allocate(KgenDevice *device, size_t bytes) {
    void *buffer = NULL;
    CALL(device, cuMemAlloc_v2, &buffer, bytes);
    return buffer;
}

static void cuda_release(KgenDevice *device, void *buffer) {
    if (buffer) CALL(device, cuMemFree_v2, buffer);
}

static void cuda_upload(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, cuMemcpyHtoDAsync_v2, to, from, bytes, device->queue);
}

static void cuda_download(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, cuMemcpyDtoHAsync_v2, to, from, bytes, device->queue);
}

static void cuda_copy(KgenDevice *device, void *to, const void *from, size_t bytes) {
    CALL(device, cuMemcpyDtoDAsync_v2, to, from, bytes, device->queue);
}

static void cuda_wait(KgenDevice *device) {
    CALL(device, cuStreamSynchronize, device->queue);
}

static void cuda_start(KgenDevice *device) {
    CALL(device, cuEventRecord, ((State *)device->state)->start_event, device->queue);
}

static double cuda_stop(KgenDevice *device) {
    State *state = device->state;
    float milliseconds = 0;
    CALL(device, cuEventRecord, state->stop_event, device->queue);
    CALL(device, cuEventSynchronize, state->stop_event);
    CALL(device, cuEventElapsedTime, &milliseconds, state->start_event, state->stop_event);
    return 1e-3 * milliseconds;
}

/* PTX, which the driver compiles: each thread does four chains of fused multiply-adds. The store never happens, but
 * keeps them alive. */
#define FOUR(text) text text text text
#define PEAK_STEP(T)                                                                                                   \
    "fma.rn." T " a, a, m, m; fma.rn." T " b, b, m, m; fma.rn." T " c, c, m, m; fma.rn." T " d, d, m, m;\n"
#define PEAK_PTX(T)                                                                                                    \
    ".version 6.0\n.target sm_50\n.address_size 64\n"                                                                  \
    ".visible .entry peak(.param .u64 out, .param .u32 rounds) {\n"                                                    \
    ".reg ." T " a, b, c, d, m; .reg .u32 i; .reg .u64 address; .reg .pred p;\n"                                       \
    "mov.u32 i, %tid.x; cvt.rn." T ".u32 m, i; mul." T " m, m, 0.0001;\n"                                              \
    "add." T " a, m, 1.0; add." T " b, m, 2.0; add." T " c, m, 3.0; add." T " d, m, 4.0;\n"                            \
    "ld.param.u32 i, [rounds];\n"                                                                                      \
    "again:\n" FOUR(FOUR(PEAK_STEP(T))) "sub.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra again;\n"                        \
                                        "add." T " a, a, b; add." T " c, c, d; add." T " a, a, c; setp.lt." T          \
                                        " p, a, 0.0;\n"                                                                \
                                        "ld.param.u64 address, [out]; @p st." T " [address], a;\n"                     \
                                        "ret;\n}\n"
enum { PEAK_FMAS_PER_ROUND = 64, PEAK_ROUNDS = 512, PEAK_BLOCK = 256, PEAK_BLOCKS_PER_UNIT = 64 };

static void queue_peak(KgenDevice *device, void *function) {
    void *out = NULL;
    unsigned rounds = PEAK_ROUNDS, blocks = (unsigned)device->info.units * PEAK_BLOCKS_PER_UNIT;
    void *parameters[] = {&out, &rounds};
    CALL(device, cuLaunchKernel, function, blocks, 1, 1, PEAK_BLOCK, 1, 1, 0, device->queue, parameters, NULL);
}

static double cuda_peak_flops(KgenDevice *device, KgenType type) {
    void *module, *function;
    if (API(device).cuModuleLoadData(&module, type == KGEN_F64 ? PEAK_PTX("f64") : PEAK_PTX("f32")) != 0) return NAN;
    bool is_found = API(device).cuModuleGetFunction(&function, module, "peak") == 0;
    double seconds = is_found ? kgen_device_best_time(device, queue_peak, function) : NAN;
    API(device).cuModuleUnload(module);
    return 2.0 * PEAK_FMAS_PER_ROUND * PEAK_ROUNDS * PEAK_BLOCK * PEAK_BLOCKS_PER_UNIT * device->info.units / seconds;
}

const KgenBackend kgen_cuda_backend = {
    .list = cuda_list,
    .open = cuda_open,
    .close = cuda_close,
    .enter = cuda_enter,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .wait = cuda_wait,
    .start = cuda_start,
    .stop = cuda_stop,
    .peak_flops = cuda_peak_flops,
};
