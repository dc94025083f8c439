#ifndef KGEN_REPORT
#define KGEN_REPORT(kernel, reason) fprintf(stderr, "%s: %s\n", kernel, reason)
#endif

#define KGEN_TRY(call)                                                                                                 \
    do {                                                                                                               \
        const {{api}}Error_t status = call;                                                                               \
        if (status != {{api}}Success) return status;                                                                      \
    } while (0)
#define KGEN_FUNCTION(name) name<int32_t>, name<int64_t>

static inline {{api}}Error_t kgen_refuse(const char *kernel, const char *reason) {
    (void)kernel, (void)reason;
    KGEN_REPORT(kernel, reason);
    return {{api}}ErrorInvalidValue;
}

static inline bool kgen_fits(std::initializer_list<int64_t> sizes) {
    for (const int64_t size : sizes)
        if (size > {{largest_size}} || size < -{{largest_size}}) return false;
    return true;
}

template <typename T> struct kgen_given { typedef T type; };

/* Converts the arguments to the types of the function's parameters. */
template <typename... Parameters>
static {{api}}Error_t kgen_start(void (*function)(Parameters...), int64_t blocks, int threads, {{api}}Stream_t stream,
        typename kgen_given<Parameters>::type... arguments) {
    void *addresses[] = {(void *)&arguments..., NULL};
    return {{api}}LaunchKernel((const void *)function, dim3((unsigned)blocks), dim3((unsigned)threads), addresses, 0, stream);
}

/* With 64-bit indices a block takes one tile after another, so any number of blocks does all the work. */
template <typename Narrow, typename Wide, typename... Arguments>
static {{api}}Error_t kgen_launch(Narrow narrow, Wide wide, bool fits, int64_t tiles, int threads, {{api}}Stream_t stream,
        Arguments... arguments) {
    const int64_t most = {{most_blocks}};
    if (tiles <= 0) return {{api}}Success;
    if (fits && tiles <= most) return kgen_start(narrow, tiles, threads, stream, arguments...);
    return kgen_start(wide, tiles < most ? tiles : most, threads, stream, arguments...);
}
{{#has_fetches}}

static {{api}}Error_t kgen_fetch(void *value, const void *cell, size_t bytes, {{api}}Stream_t stream) {
    KGEN_TRY({{api}}MemcpyAsync(value, cell, bytes, {{api}}MemcpyDeviceToHost, stream));
    return {{api}}StreamSynchronize(stream);
}
{{/has_fetches}}
{{#most_buffers}}

/* The device's own pool gives its memory back at every wait, and mapping it again is slow. This one keeps up to a
 * sixteenth of the device's memory for the next call. */
static {{api}}Error_t kgen_create_pool(int device, {{api}}MemPool_t *pool) {
    size_t available = 0, total = 0;
    KGEN_TRY({{api}}MemGetInfo(&available, &total));
    {{api}}MemPoolProps properties = {};
    properties.allocType = {{api}}MemAllocationTypePinned;
    properties.location.type = {{api}}MemLocationTypeDevice;
    properties.location.id = device;
    KGEN_TRY({{api}}MemPoolCreate(pool, &properties));
    uint64_t kept = total / 16;
    return {{api}}MemPoolSetAttribute(*pool, {{api}}MemPoolAttrReleaseThreshold, &kept);
}

static {{api}}Error_t kgen_find_pool({{api}}MemPool_t *pool) {
    static {{api}}MemPool_t pools[64];
    int device = 0;
    KGEN_TRY({{api}}GetDevice(&device));
    if (device >= 64) return {{api}}DeviceGetMemPool(pool, device);
    *pool = __atomic_load_n(&pools[device], __ATOMIC_ACQUIRE);
    if (*pool) return {{api}}Success;
    {{api}}StreamCaptureMode mode = {{api}}StreamCaptureModeRelaxed; /* a graph may be being captured */
    KGEN_TRY({{api}}ThreadExchangeStreamCaptureMode(&mode));
    {{api}}MemPool_t created = NULL;
    const {{api}}Error_t status = kgen_create_pool(device, &created);
    if (status == {{api}}Success &&
        __atomic_compare_exchange_n(&pools[device], pool, created, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        *pool = created;
    else if (created)
        (void){{api}}MemPoolDestroy(created);
    KGEN_TRY({{api}}ThreadExchangeStreamCaptureMode(&mode));
    return status;
}

/* Replaces a work buffer, in the order of the stream. */
static {{api}}Error_t kgen_allocate(void **buffer, int64_t count, size_t size, {{api}}Stream_t stream) {
    if (*buffer) KGEN_TRY({{api}}FreeAsync(*buffer, stream));
    *buffer = NULL;
    if (count < 0 || (uint64_t)count > (SIZE_MAX - 4) / size) return {{api}}ErrorMemoryAllocation;
    {{api}}MemPool_t pool = NULL;
    KGEN_TRY(kgen_find_pool(&pool));
    return {{api}}MallocFromPoolAsync(buffer, (size_t)count * size / 4 * 4 + 4, pool, stream);
}

static {{api}}Error_t kgen_release(void **work, int count, {{api}}Stream_t stream, {{api}}Error_t status) {
    for (int k = 0; k < count; k++) {
        const {{api}}Error_t freed = work[k] ? {{api}}FreeAsync(work[k], stream) : {{api}}Success;
        if (status == {{api}}Success) status = freed;
    }
    return status;
}
{{/most_buffers}}
