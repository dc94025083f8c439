#ifndef KGEN_REPORT
#define KGEN_REPORT(kernel, reason) fprintf(stderr, "%s: %s\n", kernel, reason)
#endif
#ifndef KGEN_CL_OPTIONS
#define KGEN_CL_OPTIONS ""
#endif

#define KGEN_TRY(call)                                                                                                 \
    do {                                                                                                               \
        const cl_int status = call;                                                                                    \
        if (status != CL_SUCCESS) return status;                                                                       \
    } while (0)
#define KGEN_MOST_THREADS ((size_t)1 << 31) /* of one launch */
#define KGEN_VALUE(variable) { &variable, sizeof variable }
#define KGEN_INDEX(variable) { &variable, 0 }
#define KGEN_LAUNCH(function, fits, tiles, ...)                                                                        \
    kgen_launch(call, function, fits, tiles, (const kgen_argument[]){__VA_ARGS__, { NULL, 0 }})

/* An argument of size 0 is an int64_t that the device takes as an index_t. */
typedef struct {
    const void *value;
    size_t size;
} kgen_argument;

/* What has been built for one device of one context: with 64-bit indices, and with 32. */
typedef struct kgen_device {
    struct kgen_device *next;
    cl_context context;
    cl_device_id id;
    cl_program programs[2];
    cl_kernel kernels[2][KGEN_FUNCTIONS + 1];
} kgen_device;

typedef struct {
    cl_mem memory;
    size_t bytes;
    cl_command_queue queue; /* the only one that may use it next, since its last user may still be running there */
} kgen_buffer;

typedef struct {
    const char *kernel;
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
    bool is_out_of_order;
    {{#most_buffers}}
    kgen_buffer work[{{most_buffers}}];
    {{/most_buffers}}
} kgen_call;

/* Guards all that is kept between calls, including the arguments of each cl_kernel. */
static pthread_mutex_t kgen_lock = PTHREAD_MUTEX_INITIALIZER;
static kgen_device *kgen_devices;

static inline cl_int kgen_fail(const char *kernel, const char *reason, cl_int status) {
    (void)kernel, (void)reason;
    KGEN_REPORT(kernel, reason);
    return status;
}

static inline cl_int kgen_refuse(const char *kernel, const char *reason) {
    return kgen_fail(kernel, reason, CL_INVALID_VALUE);
}

{{>gpu/c_support.c}}

static inline bool kgen_has_extension(cl_device_id device, const char *name) {
    size_t size = 0;
    if (clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size) != CL_SUCCESS) return false;
    char *all = (char *)calloc(size + 1, 1);
    const bool has = all && clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, all, NULL) == CL_SUCCESS && strstr(all, name);
    free(all);
    return has;
}

/* Warp shuffles and atomic addition of doubles, through PTX. */
static inline bool kgen_has_ptx(cl_device_id device) {
    const cl_device_info compute_capability = 0x4000; /* CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV */
    cl_uint major = 0;
    if (kgen_has_extension(device, "cl_nv_compiler_options"))
        clGetDeviceInfo(device, compute_capability, sizeof major, &major, NULL);
    return major >= 7;
}

static inline void kgen_report_log(const kgen_call *call, cl_program program) {
    size_t size = 0;
    clGetProgramBuildInfo(program, call->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *text = (char *)calloc(size + 1, 1);
    if (text && clGetProgramBuildInfo(program, call->device, CL_PROGRAM_BUILD_LOG, size, text, NULL) == CL_SUCCESS)
        kgen_fail(call->kernel, text, CL_SUCCESS);
    free(text);
}

static inline cl_int kgen_build(const kgen_call *call, bool fits, cl_program *built) {
    cl_device_fp_config floats = 0;
    KGEN_TRY(clGetDeviceInfo(call->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL));
    const bool rounds = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    {{#is_strict}}
    if (!rounds || !(floats & CL_FP_DENORM))
        return kgen_fail(call->kernel, "--strict-fp needs subnormals and exact division, which the device lacks",
                         CL_INVALID_DEVICE);
    {{/is_strict}}
    {{#has_doubles}}
    if (!kgen_has_extension(call->device, "cl_khr_fp64"))
        return kgen_fail(call->kernel, "the device lacks double precision (cl_khr_fp64)", CL_INVALID_DEVICE);
    {{/has_doubles}}
    {{#has_long_atomics}}
    if (!kgen_has_extension(call->device, "cl_khr_int64_base_atomics"))
        return kgen_fail(call->kernel, "the device lacks 64-bit atomics (cl_khr_int64_base_atomics)", CL_INVALID_DEVICE);
    {{/has_long_atomics}}
    char options[160 + sizeof KGEN_CL_OPTIONS];
    snprintf(options, sizeof options, "-w -DKGEN_INDEX=%s %s %s %s", fits ? "int" : "long",
             rounds ? "{{^is_fast}}-cl-fp32-correctly-rounded-divide-sqrt{{/is_fast}}" : "",
             kgen_has_ptx(call->device) ? "-DKGEN_PTX{{#most_registers}} -cl-nv-maxrregcount={{most_registers}}{{/most_registers}}" : "", KGEN_CL_OPTIONS);
    cl_int status = CL_SUCCESS;
    const cl_program program = clCreateProgramWithSource(call->context, KGEN_COUNT(kgen_source), kgen_source, NULL, &status);
    if (status != CL_SUCCESS) return status;
    status = clBuildProgram(program, 1, &call->device, options, NULL, NULL);
    if (status == CL_SUCCESS) {
        *built = program;
        return CL_SUCCESS;
    }
    kgen_report_log(call, program);
    clReleaseProgram(program);
    return status;
}

static inline cl_int kgen_check_limits(const kgen_call *call, int function) {
    size_t threads = 0;
    cl_ulong local_bytes = 0;
    KGEN_TRY(clGetDeviceInfo(call->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof threads, &threads, NULL));
    KGEN_TRY(clGetDeviceInfo(call->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL));
    if (kgen_functions[function].threads <= threads && kgen_functions[function].local_bytes <= local_bytes)
        return CL_SUCCESS;
    char reason[240];
    snprintf(reason, sizeof reason,
             "its schedule needs work-groups of %zu with %zu bytes of local memory; the device allows %zu with %zu",
             kgen_functions[function].threads, kgen_functions[function].local_bytes, threads, (size_t)local_bytes);
    return kgen_fail(call->kernel, reason,
                     kgen_functions[function].threads > threads ? CL_INVALID_WORK_GROUP_SIZE : CL_OUT_OF_RESOURCES);
}

static inline cl_int kgen_find_kernel(const kgen_call *call, int function, bool fits, cl_kernel *kernel) {
    kgen_device *device = kgen_devices;
    while (device && (device->context != call->context || device->id != call->device)) device = device->next;
    if (!device) {
        device = (kgen_device *)calloc(1, sizeof *device);
        if (!device) return CL_OUT_OF_HOST_MEMORY;
        device->next = kgen_devices;
        device->context = call->context;
        device->id = call->device;
        kgen_devices = device;
    }
    cl_int created = CL_SUCCESS;
    if (!device->kernels[fits][function]) {
        KGEN_TRY(kgen_check_limits(call, function));
        if (!device->programs[fits]) KGEN_TRY(kgen_build(call, fits, &device->programs[fits]));
        device->kernels[fits][function] = clCreateKernel(device->programs[fits], kgen_functions[function].name, &created);
    }
    *kernel = device->kernels[fits][function];
    return created;
}

/* With 64-bit indices a work-group takes one tile after another, so any number of them does all the work. */
static inline cl_int kgen_enqueue(const kgen_call *call, int function, bool fits, int64_t tiles,
                                  const kgen_argument *arguments) {
    cl_kernel kernel = NULL;
    KGEN_TRY(kgen_find_kernel(call, function, fits, &kernel));
    for (cl_uint k = 0; arguments[k].value; k++) {
        const cl_int narrow = arguments[k].size ? 0 : (cl_int)*(const int64_t *)arguments[k].value;
        if (arguments[k].size || !fits)
            KGEN_TRY(clSetKernelArg(kernel, k, arguments[k].size ? arguments[k].size : sizeof(cl_long), arguments[k].value));
        else
            KGEN_TRY(clSetKernelArg(kernel, k, sizeof narrow, &narrow));
    }
    const size_t threads = kgen_functions[function].threads, most = fits ? KGEN_MOST_THREADS / threads : 1 << 18;
    const size_t all = ((uint64_t)tiles < most ? (size_t)tiles : most) * threads;
    KGEN_TRY(clEnqueueNDRangeKernel(call->queue, kernel, 1, NULL, &all, &threads, 0, NULL, NULL));
    return call->is_out_of_order ? clEnqueueBarrierWithWaitList(call->queue, 0, NULL, NULL) : CL_SUCCESS;
}

static inline cl_int kgen_launch(const kgen_call *call, int function, bool fits, int64_t tiles,
                                 const kgen_argument *arguments) {
    if (tiles <= 0) return CL_SUCCESS;
    fits = fits && (uint64_t)tiles <= KGEN_MOST_THREADS / kgen_functions[function].threads;
    pthread_mutex_lock(&kgen_lock);
    const cl_int status = kgen_enqueue(call, function, fits, tiles, arguments);
    pthread_mutex_unlock(&kgen_lock);
    return status;
}
{{#most_buffers}}

/* Creating a buffer is slow, so the latest are kept for the next call: up to a sixteenth of the device's memory. */
static kgen_buffer kgen_idle[{{most_buffers}} + 8];

static void kgen_drop(kgen_buffer *buffer) {
    if (buffer->memory) {
        clReleaseMemObject(buffer->memory);
        clReleaseCommandQueue(buffer->queue);
    }
    memset(buffer, 0, sizeof *buffer);
}

static void kgen_keep(const kgen_call *call, kgen_buffer *buffer) {
    cl_ulong room = 0;
    if (!buffer->memory) return;
    clGetDeviceInfo(call->device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof room, &room, NULL);
    room /= 16;
    pthread_mutex_lock(&kgen_lock);
    for (size_t k = 0; k < KGEN_COUNT(kgen_idle) && buffer->memory; k++) {
        const kgen_buffer older = kgen_idle[k];
        kgen_idle[k] = *buffer;
        *buffer = older;
    }
    for (size_t k = 0; k < KGEN_COUNT(kgen_idle); k++) {
        if (kgen_idle[k].bytes > room) kgen_drop(&kgen_idle[k]);
        room -= kgen_idle[k].bytes;
    }
    pthread_mutex_unlock(&kgen_lock);
    kgen_drop(buffer);
}

static cl_int kgen_allocate(kgen_call *call, int slot, int64_t count, size_t size) {
    kgen_buffer *buffer = &call->work[slot];
    kgen_keep(call, buffer);
    if (count < 0 || (uint64_t)count > (SIZE_MAX - 4) / size) return CL_INVALID_BUFFER_SIZE;
    const size_t bytes = (size_t)count * size / 4 * 4 + 4;
    pthread_mutex_lock(&kgen_lock);
    for (size_t k = 0; k < KGEN_COUNT(kgen_idle) && !buffer->memory; k++) {
        if (kgen_idle[k].queue != call->queue || kgen_idle[k].bytes < bytes || kgen_idle[k].bytes / 2 > bytes) continue;
        *buffer = kgen_idle[k];
        memset(&kgen_idle[k], 0, sizeof *buffer);
    }
    pthread_mutex_unlock(&kgen_lock);
    if (buffer->memory) return CL_SUCCESS;
    cl_int created = CL_SUCCESS;
    buffer->memory = clCreateBuffer(call->context, CL_MEM_READ_WRITE, bytes, NULL, &created);
    if (created != CL_SUCCESS) return created;
    buffer->bytes = bytes;
    buffer->queue = call->queue;
    return clRetainCommandQueue(call->queue);
}
{{/most_buffers}}

static cl_int kgen_begin(kgen_call *call, const char *kernel, cl_command_queue queue) {
    cl_command_queue_properties properties = 0;
    memset(call, 0, sizeof *call);
    call->kernel = kernel;
    call->queue = queue;
    KGEN_TRY(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &call->context, NULL));
    KGEN_TRY(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &call->device, NULL));
    KGEN_TRY(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    call->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return call->is_out_of_order ? clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL) : CL_SUCCESS;
}

static cl_int kgen_end(kgen_call *call, cl_int status) {
    {{#most_buffers}}
    for (size_t k = 0; k < KGEN_COUNT(call->work); k++) kgen_keep(call, &call->work[k]);
    {{/most_buffers}}
    {{^most_buffers}}
    (void)call;
    {{/most_buffers}}
    return status;
}

void {{release}}(void) {
    pthread_mutex_lock(&kgen_lock);
    {{#most_buffers}}
    for (size_t k = 0; k < KGEN_COUNT(kgen_idle); k++) kgen_drop(&kgen_idle[k]);
    {{/most_buffers}}
    while (kgen_devices) {
        kgen_device *const device = kgen_devices;
        kgen_devices = device->next;
        for (int fits = 0; fits < 2; fits++) {
            for (int k = 0; k < KGEN_FUNCTIONS; k++)
                if (device->kernels[fits][k]) clReleaseKernel(device->kernels[fits][k]);
            if (device->programs[fits]) clReleaseProgram(device->programs[fits]);
        }
        free(device);
    }
    pthread_mutex_unlock(&kgen_lock);
}
