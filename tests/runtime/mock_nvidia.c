/* Stands in for libcuda.so.1 and libnvidia-ml.so.1, and compiles against the real cuda.h. It has two GPUs, whose memory
 * is the host's. Work takes 2 ms, and the second GPU draws 300 W, of which it tells ten times a second. */
#include <cuda.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */

#define ADDRESS(pointer) ((void *)(uintptr_t)(pointer))
#define SUCCEEDS(declaration, ...)                                                                                     \
    CUresult declaration {                                                                                             \
        __VA_ARGS__;                                                                                                   \
        return CUDA_SUCCESS;                                                                                           \
    }
/* As on a real device, these need a current context, and fail for good once a kernel has faulted. */
#define IN_CONTEXT(declaration, ...)                                                                                   \
    SUCCEEDS(declaration, if (!current || mock_has_faulted) return CUDA_ERROR_ILLEGAL_ADDRESS; __VA_ARGS__)

static CUcontext current;
int mock_has_faulted;

SUCCEEDS(cuInit(unsigned flags))
SUCCEEDS(cuGetErrorString(CUresult status, const char **text), *text = "an illegal memory access")
SUCCEEDS(cuDriverGetVersion(int *version), *version = 13010)
SUCCEEDS(cuDeviceGetCount(int *count), *count = 2)
SUCCEEDS(cuDeviceGet(CUdevice *device, int index), *device = index)
SUCCEEDS(cuDeviceGetName(char *name, int room, CUdevice device), snprintf(name, room, "Mock %c", 'X' + device))
SUCCEEDS(cuDeviceTotalMem(size_t *bytes, CUdevice device), *bytes = 1 << 23)
SUCCEEDS(cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device), *context = ADDRESS(1 + device))
SUCCEEDS(cuDevicePrimaryCtxRelease(CUdevice device))
SUCCEEDS(cuCtxSetCurrent(CUcontext context), current = context)
IN_CONTEXT(cuCtxGetDevice(CUdevice *device), *device = (int)(uintptr_t)current - 1)
IN_CONTEXT(cuStreamCreate(CUstream *stream, unsigned flags), *stream = (CUstream)current)
SUCCEEDS(cuStreamGetCtx(CUstream stream, CUcontext *context), *context = (CUcontext)stream)
IN_CONTEXT(cuStreamSynchronize(CUstream stream))
SUCCEEDS(cuStreamDestroy(CUstream stream))
IN_CONTEXT(cuMemAlloc(CUdeviceptr *memory, size_t bytes), if (!bytes) return CUDA_ERROR_INVALID_VALUE;
           *memory = (uintptr_t)malloc(bytes))
IN_CONTEXT(cuMemFree(CUdeviceptr memory), free(ADDRESS(memory)))
IN_CONTEXT(cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream),
           memcpy(ADDRESS(to), from, bytes))
IN_CONTEXT(cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream),
           memcpy(to, ADDRESS(from), bytes))
IN_CONTEXT(cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
           memcpy(ADDRESS(to), ADDRESS(from), bytes))
IN_CONTEXT(cuEventCreate(CUevent *event, unsigned flags), *event = ADDRESS(1))
IN_CONTEXT(cuEventRecord(CUevent event, CUstream stream))
IN_CONTEXT(cuEventSynchronize(CUevent event))
SUCCEEDS(cuEventDestroy(CUevent event))
IN_CONTEXT(cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name), *function = ADDRESS(1))
SUCCEEDS(cuModuleUnload(CUmodule module))
IN_CONTEXT(cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,
                          unsigned block_z, unsigned shared, CUstream stream, void **parameters, void **extra),
           if (function != ADDRESS(1))
               fprintf(stderr, "%s<<<%u, %u>>>(%d)\n", (char *)function, x, block_x, *(int *)parameters[0]))

/* For modules that NVRTC has compiled. Their functions do nothing but print their launches, with the first argument. */
IN_CONTEXT(cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *options, void **values, unsigned count,
                             CUlibraryOption *library_options, void **library_values, unsigned library_count),
           if (memcmp(code, "\177ELF", 4) != 0) return CUDA_ERROR_INVALID_IMAGE;
           *library = (void *)code)
IN_CONTEXT(cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device), *pool = ADDRESS(1))
IN_CONTEXT(cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
           if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) return CUDA_ERROR_INVALID_VALUE)
IN_CONTEXT(cuMemAllocAsync(CUdeviceptr *memory, size_t bytes, CUstream stream), *memory = (uintptr_t)calloc(bytes, 1))
IN_CONTEXT(cuMemFreeAsync(CUdeviceptr memory, CUstream stream), free(ADDRESS(memory)))

/* The names of an image's functions stand before its table of sections. */
CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    const char *image = (const char *)library, *end = image + ((const Elf64_Ehdr *)image)->e_shoff;
    for (; image < end && strcmp(image, name) != 0; image++) {
    }
    *kernel = (void *)name;
    return image < end ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* The runtime asks for the first version of these two, which every driver has. */
#undef cuEventElapsedTime
#undef cuDeviceGetUuid
IN_CONTEXT(cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop), *milliseconds = 2)
SUCCEEDS(cuDeviceGetUuid(CUuuid *uuid, CUdevice device),
         for (int i = 0; i < 16; i++) uuid->bytes[i] = (char)(0xe0 + 16 * device + i))

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 + device : 0;
    if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *value = 10;
    return CUDA_SUCCESS;
}

/* Keeps the PTX, for ptxas to judge. */
CUresult cuModuleLoadData(CUmodule *module, const void *text) {
    FILE *file = fopen(strstr(text, "f64") ? "f64.ptx" : "f32.ptx", "w");
    fputs(text, file);
    return fclose(file) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

SUCCEEDS(nvmlInit_v2(void))
SUCCEEDS(nvmlShutdown(void))
SUCCEEDS(nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius), *celsius = 61)

const char *nvmlErrorString(int status) {
    return "Not Found";
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) {
    return strcmp(uuid, "GPU-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfeff") != 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = 30000ULL * (10 * now.tv_sec + now.tv_nsec / 100000000);
    return 0;
}
/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
