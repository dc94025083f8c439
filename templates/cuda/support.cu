#ifndef KGEN_REPORT
#define KGEN_REPORT(kernel, reason) fprintf(stderr, "%s: %s\n", kernel, reason)
#endif

#define KGEN_TRY(call)                                                                                                 \
    do {                                                                                                               \
        const cudaError_t status = call;                                                                               \
        if (status != cudaSuccess) return status;                                                                      \
    } while (0)
#define KGEN_FUNCTION(name) name<int32_t>, name<int64_t>

static inline cudaError_t kgen_refuse(const char *kernel, const char *reason) {
    (void)kernel, (void)reason;
    KGEN_REPORT(kernel, reason);
    return cudaErrorInvalidValue;
}

static inline bool kgen_fits(std::initializer_list<int64_t> sizes) {
    for (const int64_t size : sizes)
        if (size > {{largest_size}} || size < -{{largest_size}}) return false;
    return true;
}

/* With 64-bit indices a block takes one tile after another, so any number of blocks does all the work. */
template <typename Narrow, typename Wide, typename... Arguments>
static cudaError_t kgen_launch(Narrow narrow, Wide wide, bool fits, int64_t tiles, int threads, cudaStream_t stream,
                               Arguments... arguments) {
    if (tiles <= 0) return cudaSuccess;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)(tiles < {{largest_size}} ? tiles : {{largest_size}}));
    config.blockDim = dim3((unsigned)threads);
    config.stream = stream;
    return fits ? cudaLaunchKernelEx(&config, narrow, arguments...) : cudaLaunchKernelEx(&config, wide, arguments...);
}
{{#has_fetches}}

static cudaError_t kgen_fetch(void *value, const void *cell, size_t bytes, cudaStream_t stream) {
    KGEN_TRY(cudaMemcpyAsync(value, cell, bytes, cudaMemcpyDeviceToHost, stream));
    return cudaStreamSynchronize(stream);
}
{{/has_fetches}}
{{#most_buffers}}

/* The device's own pool gives its memory back at every wait, and mapping it again is slow. This one keeps up to a
 * sixteenth of the device's memory for the next call. */
static cudaError_t kgen_create_pool(int device, cudaMemPool_t *pool) {
    size_t available = 0, total = 0;
    KGEN_TRY(cudaMemGetInfo(&available, &total));
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    KGEN_TRY(cudaMemPoolCreate(pool, &properties));
    uint64_t kept = total / 16;
    return cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &kept);
}

static cudaError_t kgen_find_pool(cudaMemPool_t *pool) {
    static cudaMemPool_t pools[64];
    int device = 0;
    KGEN_TRY(cudaGetDevice(&device));
    if (device >= 64) return cudaDeviceGetMemPool(pool, device);
    *pool = __atomic_load_n(&pools[device], __ATOMIC_ACQUIRE);
    if (*pool) return cudaSuccess;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed; /* a graph may be being captured */
    KGEN_TRY(cudaThreadExchangeStreamCaptureMode(&mode));
    cudaMemPool_t created = NULL;
    const cudaError_t status = kgen_create_pool(device, &created);
    if (status == cudaSuccess &&
        __atomic_compare_exchange_n(&pools[device], pool, created, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        *pool = created;
    else if (created)
        cudaMemPoolDestroy(created);
    KGEN_TRY(cudaThreadExchangeStreamCaptureMode(&mode));
    return status;
}

/* Replaces a work buffer, in the order of the stream. */
static cudaError_t kgen_allocate(void **buffer, int64_t count, size_t size, cudaStream_t stream) {
    if (*buffer) KGEN_TRY(cudaFreeAsync(*buffer, stream));
    *buffer = NULL;
    if (count < 0 || (uint64_t)count > (SIZE_MAX - 4) / size) return cudaErrorMemoryAllocation;
    cudaMemPool_t pool = NULL;
    KGEN_TRY(kgen_find_pool(&pool));
    return cudaMallocFromPoolAsync(buffer, (size_t)count * size / 4 * 4 + 4, pool, stream);
}

static cudaError_t kgen_release(void **work, int count, cudaStream_t stream, cudaError_t status) {
    for (int k = 0; k < count; k++) {
        const cudaError_t freed = work[k] ? cudaFreeAsync(work[k], stream) : cudaSuccess;
        if (status == cudaSuccess) status = freed;
    }
    return status;
}
{{/most_buffers}}
