/* {{banner}} */
{{! Only kgenc's own runtime calls these, from one thread, with a context current. }}

#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern const char kgen_image_{{stem}}[];

enum { KGEN_INVALID_VALUE = 1, KGEN_OUT_OF_MEMORY = 2, KGEN_NOT_FOUND = 500, KGEN_RELEASE_THRESHOLD = 4 };

#define KGEN_TRY(call)                                                                                                 \
    do {                                                                                                               \
        const int status = call;                                                                                       \
        if (status != 0) return status;                                                                                \
    } while (0)
/* Calls a function of CUDA's driver. The arguments must have the types of its parameters. */
#define KGEN_DRIVER(name, parameters, ...)                                                                             \
    __extension__({                                                                                                    \
        static int(*kgen_function) parameters;                                                                         \
        if (!kgen_function) *(void **)&kgen_function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name);                 \
        kgen_function ? kgen_function(__VA_ARGS__) : KGEN_NOT_FOUND;                                                   \
    })
#define KGEN_LAUNCH(name, fits, tiles, threads, ...)                                                                   \
    __extension__({                                                                                                    \
        static void *kgen_kernels[2];                                                                                  \
        static const char *const kgen_names[] = {"kgen_wide_" #name, "kgen_narrow_" #name};                            \
        kgen_launch(kgen_kernels, kgen_names, fits, tiles, threads, stream, (void *[]){NULL, ##__VA_ARGS__} + 1);      \
    })
#define KGEN_SWAP(a, b)                                                                                                \
    __extension__({                                                                                                    \
        void *const kgen_old = a;                                                                                      \
        a = b, b = kgen_old;                                                                                           \
    })
{{>gpu/c_support.c}}

static inline int kgen_refuse(const char *kernel, const char *reason) {
    fprintf(stderr, "%s: %s\n", kernel, reason);
    return KGEN_INVALID_VALUE;
}

static inline int kgen_launch(void **kernels, const char *const *names, bool fits, int64_t tiles, unsigned threads,
                              void *stream, void **arguments) {
    static void *library;
    if (tiles <= 0) return 0;
    if (!library)
        KGEN_TRY(KGEN_DRIVER(cuLibraryLoadData, (void **, const void *, void *, void *, unsigned, void *, void *, unsigned),
                             &library, kgen_image_{{stem}}, NULL, NULL, 0, NULL, NULL, 0));
    fits = fits && tiles <= {{most_blocks}};
    if (!kernels[fits])
        KGEN_TRY(KGEN_DRIVER(cuLibraryGetKernel, (void **, void *, const char *), &kernels[fits], library, names[fits]));
    return KGEN_DRIVER(cuLaunchKernel,
                       (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **),
                       kernels[fits], (unsigned)(tiles < {{most_blocks}} ? tiles : {{most_blocks}}), 1, 1, threads, 1, 1, 0,
                       stream, arguments, NULL);
}

static inline int kgen_fetch(void *value, const void *cell, size_t bytes, void *stream) {
    KGEN_TRY(KGEN_DRIVER(cuMemcpyDtoHAsync_v2, (void *, const void *, size_t, void *), value, cell, bytes, stream));
    return KGEN_DRIVER(cuStreamSynchronize, (void *), stream);
}

static inline int kgen_free(void *buffer, void *stream) {
    return buffer ? KGEN_DRIVER(cuMemFreeAsync, (void *, void *), buffer, stream) : 0;
}

/* The device's pool keeps a sixteenth of its memory between calls, as that of the launchers for nvcc does. */
static inline int kgen_find_pool(void **pool) {
    int device = 0;
    size_t kept = 0;
    KGEN_TRY(KGEN_DRIVER(cuCtxGetDevice, (int *), &device));
    KGEN_TRY(KGEN_DRIVER(cuDeviceTotalMem_v2, (size_t *, int), &kept, device));
    KGEN_TRY(KGEN_DRIVER(cuDeviceGetMemPool, (void **, int), pool, device));
    kept /= 16;
    return KGEN_DRIVER(cuMemPoolSetAttribute, (void *, int, void *), *pool, KGEN_RELEASE_THRESHOLD, &kept);
}

static inline int kgen_allocate(void **buffer, int64_t count, size_t size, void *stream) {
    static void *pool;
    if (!pool) KGEN_TRY(kgen_find_pool(&pool));
    KGEN_TRY(kgen_free(*buffer, stream));
    *buffer = NULL;
    if (count < 0 || (uint64_t)count > (SIZE_MAX - 4) / size) return KGEN_OUT_OF_MEMORY;
    return KGEN_DRIVER(cuMemAllocAsync, (void **, size_t, void *), buffer, (size_t)count * size / 4 * 4 + 4, stream);
}

static inline int kgen_release(void **work, int count, void *stream, int status) {
    for (int k = 0; k < count; k++) {
        const int freed = kgen_free(work[k], stream);
        if (status == 0) status = freed;
    }
    return status;
}
{{#host_helpers}}

{{host_helpers}}{{/host_helpers}}{{#entries}}
{{steps_head}} {
{{body}}    return 0;
}

{{head}} {
{{>gpu/checks.c}}
    void *work[{{#buffers}}{{buffers}} + {{/buffers}}1] = {0};
    return kgen_release(work, KGEN_COUNT(work), stream, {{steps_call}});
}
{{/entries}}
