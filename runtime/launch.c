/* Calling a kernel on a device: placing its arrays there, restoring them between calls, and fetching the outputs. */
#include "device.h"

#include <stdlib.h>

typedef struct {
    KgenCall *call;
    const KgenVariant *variant;
    KgenDevice *device;
    KgenArgument *arguments; /* a copy, in which every array has its `buffer` */
    void **originals;        /* by parameter: an `inout` array as it was before the first call, or NULL */
    void *result;
} Launch;

/* Whether the array has a buffer of the launch's own, to and from which it is copied. */
static bool is_mirrored(const Launch *launch, int index) {
    return launch->variant->device != KGEN_CPU && launch->call->kernel->parameters[index].role != KGEN_BY_VALUE &&
           !launch->call->arguments[index].buffer;
}

static bool can_launch(const KgenCall *call, const KgenVariant *variant, const KgenDevice *device, KgenError *error) {
    if (variant->device != device->info.kind)
        return kgen_fail(error, "the variant %s needs a device of the kind %s", variant->name,
                         kgen_device_kind_name(variant->device));
    if (variant->is_supported && !variant->is_supported())
        return kgen_fail(error, "this CPU cannot run the variant %s", variant->name);
    for (int i = 0; i < call->kernel->parameter_count; i++) {
        const KgenArgument *array = &call->arguments[i];
        if (array->bytes && !array->data && !array->buffer)
            return kgen_fail(error, "%s has no memory; call kgen_call_fill first", call->kernel->parameters[i].name);
    }
    return true;
}

static Launch launch_open(KgenCall *call, const KgenVariant *variant, KgenDevice *device) {
    size_t count = (size_t)call->kernel->parameter_count;
    Launch launch = {
        call, variant, device, kgen_allocate(count, sizeof(KgenArgument)), kgen_allocate(count, sizeof(void *)), NULL};
    device->backend->enter(device);
    launch.result = device->backend->allocate(device, sizeof(KgenValue));
    for (int i = 0; i < call->kernel->parameter_count; i++) {
        KgenArgument *array = &launch.arguments[i];
        *array = call->arguments[i];
        if (is_mirrored(&launch, i))
            array->buffer = device->backend->allocate(device, array->bytes + !array->bytes);
        else if (!array->buffer)
            array->buffer = array->data;
    }
    return launch;
}

static bool launch_close(Launch *launch, KgenError *error) {
    KgenDevice *device = launch->device;
    device->backend->wait(device);
    for (int i = 0; i < launch->call->kernel->parameter_count; i++) {
        if (is_mirrored(launch, i)) device->backend->release(device, launch->arguments[i].buffer);
        device->backend->release(device, launch->originals[i]);
    }
    device->backend->release(device, launch->result);
    free(launch->arguments);
    free(launch->originals);
    return kgen_device_check(device, error);
}

/* Copies the arrays of every role but one, and gives the seconds that it took. */
static double transfer(Launch *launch, bool is_upload, KgenRole left_out) {
    KgenDevice *device = launch->device;
    if (device->has_failed || launch->variant->device == KGEN_CPU) return 0;
    device->backend->start(device);
    for (int i = 0; i < launch->call->kernel->parameter_count; i++) {
        const KgenArgument *array = &launch->arguments[i];
        if (!is_mirrored(launch, i) || !array->bytes || launch->call->kernel->parameters[i].role == left_out) continue;
        if (is_upload)
            device->backend->upload(device, array->buffer, array->data, array->bytes);
        else
            device->backend->download(device, array->data, array->buffer, array->bytes);
    }
    return device->backend->stop(device);
}

static void fetch_result(Launch *launch) {
    KgenDevice *device = launch->device;
    KgenType type = launch->call->kernel->result;
    if (device->has_failed || type == KGEN_VOID) return;
    void *element = kgen_allocate(1, sizeof(KgenValue));
    device->backend->download(device, element, launch->result, kgen_type_bytes(type));
    device->backend->wait(device);
    launch->call->result = kgen_value_load(type, element);
    free(element);
}

static void run(void *data) {
    Launch *launch = data;
    void *queue = launch->variant->device == KGEN_CPU ? &launch->device->started : launch->device->queue;
    int status = launch->variant->call(launch->arguments, launch->result, queue);
    enum { OPENCL_INVALID_DEVICE = -33 };
    launch->device->is_unfit = launch->variant->device == KGEN_OPENCL && status == OPENCL_INVALID_DEVICE;
    if (launch->device->is_unfit)
        kgen_device_fail(launch->device, "the device lacks the f64s, 64-bit atomics or --strict-fp rounding it needs");
    else if (status != 0)
        kgen_device_fail(launch->device, "the launcher failed with %s error %d",
                         launch->variant->device == KGEN_CUDA ? "CUDA" : "OpenCL", status);
}

static void restore(void *data) {
    Launch *launch = data;
    for (int i = 0; i < launch->call->kernel->parameter_count; i++) {
        const KgenArgument *array = &launch->arguments[i];
        if (launch->originals[i])
            launch->device->backend->copy(launch->device, array->buffer, launch->originals[i], array->bytes);
    }
}

/* Gives whether there is anything to restore. */
static bool keep_originals(Launch *launch) {
    KgenDevice *device = launch->device;
    bool has_any = false;
    for (int i = 0; i < launch->call->kernel->parameter_count && !device->has_failed; i++) {
        const KgenArgument *array = &launch->arguments[i];
        if (launch->call->kernel->parameters[i].role != KGEN_INOUT || !array->bytes) continue;
        launch->originals[i] = device->backend->allocate(device, array->bytes);
        if (launch->originals[i]) device->backend->copy(device, launch->originals[i], array->buffer, array->bytes);
        has_any = true;
    }
    return has_any;
}

bool kgen_call_once(KgenCall *call, const KgenVariant *variant, KgenDevice *device, KgenError *error) {
    KgenDevice host = kgen_device_host();
    if (!device) device = &host;
    if (!can_launch(call, variant, device, error)) return false;
    Launch launch = launch_open(call, variant, device);
    transfer(&launch, true, KGEN_BY_VALUE);
    if (!device->has_failed) run(&launch);
    transfer(&launch, false, KGEN_IN);
    fetch_result(&launch);
    return launch_close(&launch, error);
}

bool kgen_call_measure(KgenCall *call, const KgenVariant *variant, KgenDevice *device, const KgenOptions *options,
                       KgenMeasurement *measurement, KgenError *error) {
    KgenDevice host = kgen_device_host();
    if (!device) device = &host;
    if (!can_launch(call, variant, device, error)) return false;
    Launch launch = launch_open(call, variant, device);
    /* The first upload also pays for setting the buffers up, and covers `out` arrays, which a user need not send. */
    transfer(&launch, true, KGEN_BY_VALUE);
    double upload_seconds = transfer(&launch, true, KGEN_OUT);
    KgenWork work = {
        .run = run, .restore = keep_originals(&launch) ? restore : NULL, .data = &launch, .device = device};
    bool is_measured = kgen_measure(&work, options, measurement, error);
    if (is_measured) {
        measurement->upload_seconds = upload_seconds;
        measurement->download_seconds = transfer(&launch, false, KGEN_IN);
        fetch_result(&launch);
    }
    return launch_close(&launch, is_measured ? error : NULL) && is_measured;
}
