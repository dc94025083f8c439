/* The part of CUDA's driver API that the runtime uses, so that it builds without the toolkit. Every handle is a
 * void *, and so is device memory. tests/runtime/declarations.sh compares the constants and the names with cuda.h. */
#pragma once

#include <stddef.h>

#define KGEN_CUDA_CONSTANTS(X)                                                                                         \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                                    \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                                                           \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                                \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

/* name, result, parameters */
#define KGEN_CUDA_FUNCTIONS(X)                                                                                         \
    X(cuInit, int, (unsigned))                                                                                         \
    X(cuGetErrorString, int, (int, const char **))                                                                     \
    X(cuDriverGetVersion, int, (int *))                                                                                \
    X(cuDeviceGetCount, int, (int *))                                                                                  \
    X(cuDeviceGet, int, (int *, int))                                                                                  \
    X(cuDeviceGetName, int, (char *, int, int))                                                                        \
    X(cuDeviceGetUuid, int, (void *, int))                                                                             \
    X(cuDeviceGetAttribute, int, (int *, int, int))                                                                    \
    X(cuDeviceTotalMem_v2, int, (size_t *, int))                                                                       \
    X(cuDevicePrimaryCtxRetain, int, (void **, int))                                                                   \
    X(cuDevicePrimaryCtxRelease_v2, int, (int))                                                                        \
    X(cuCtxSetCurrent, int, (void *))                                                                                  \
    X(cuCtxGetDevice, int, (int *))                                                                                    \
    X(cuStreamCreate, int, (void **, unsigned))                                                                        \
    X(cuStreamGetCtx, int, (void *, void **))                                                                          \
    X(cuStreamSynchronize, int, (void *))                                                                              \
    X(cuStreamDestroy_v2, int, (void *))                                                                               \
    X(cuMemAlloc_v2, int, (void **, size_t))                                                                           \
    X(cuMemFree_v2, int, (void *))                                                                                     \
    X(cuMemcpyHtoDAsync_v2, int, (void *, const void *, size_t, void *))                                               \
    X(cuMemcpyDtoHAsync_v2, int, (void *, const void *, size_t, void *))                                               \
    X(cuMemcpyDtoDAsync_v2, int, (void *, const void *, size_t, void *))                                               \
    X(cuEventCreate, int, (void **, unsigned))                                                                         \
    X(cuEventRecord, int, (void *, void *))                                                                            \
    X(cuEventSynchronize, int, (void *))                                                                               \
    X(cuEventElapsedTime, int, (float *, void *, void *))                                                              \
    X(cuEventDestroy_v2, int, (void *))                                                                                \
    X(cuModuleLoadData, int, (void **, const void *))                                                                  \
    X(cuModuleGetFunction, int, (void **, void *, const char *))                                                       \
    X(cuModuleUnload, int, (void *))                                                                                   \
    X(cuLaunchKernel, int,                                                                                             \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **))
