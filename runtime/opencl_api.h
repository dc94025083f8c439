/* The part of OpenCL 1.2 that the runtime uses, so that it builds without OpenCL's headers. Every handle is a void *.
 * tests/runtime/declarations.sh compares the constants and the names with CL/cl.h. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KGEN_OPENCL_CONSTANTS(X)                                                                                       \
    X(CL_PLATFORM_VERSION, 0x0901)                                                                                     \
    X(CL_PLATFORM_NAME, 0x0902)                                                                                        \
    X(CL_PLATFORM_VENDOR, 0x0903)                                                                                      \
    X(CL_DEVICE_TYPE_CPU, 2)                                                                                           \
    X(CL_DEVICE_TYPE_GPU, 4)                                                                                           \
    X(CL_DEVICE_TYPE_ACCELERATOR, 8)                                                                                   \
    X(CL_DEVICE_TYPE, 0x1000)                                                                                          \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                                                             \
    X(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0x101E)                                                                         \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                                                               \
    X(CL_DEVICE_NAME, 0x102B)                                                                                          \
    X(CL_DEVICE_VENDOR, 0x102C)                                                                                        \
    X(CL_DEVICE_VERSION, 0x102F)                                                                                       \
    X(CL_DEVICE_UUID_KHR, 0x106A)                                                                                      \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1)                                                                       \
    X(CL_QUEUE_PROFILING_ENABLE, 2)                                                                                    \
    X(CL_QUEUE_DEVICE, 0x1091)                                                                                         \
    X(CL_QUEUE_PROPERTIES, 0x1093)                                                                                     \
    X(CL_MEM_READ_WRITE, 1)                                                                                            \
    X(CL_PROFILING_COMMAND_END, 0x1283)

/* name, result, parameters */
#define KGEN_OPENCL_FUNCTIONS(X)                                                                                       \
    X(clGetPlatformIDs, int32_t, (uint32_t, void **, uint32_t *))                                                      \
    X(clGetPlatformInfo, int32_t, (void *, uint32_t, size_t, void *, size_t *))                                        \
    X(clGetDeviceIDs, int32_t, (void *, uint64_t, uint32_t, void **, uint32_t *))                                      \
    X(clGetDeviceInfo, int32_t, (void *, uint32_t, size_t, void *, size_t *))                                          \
    X(clCreateContext, void *, (const intptr_t *, uint32_t, void *const *, void *, void *, int32_t *))                 \
    X(clReleaseContext, int32_t, (void *))                                                                             \
    X(clCreateCommandQueue, void *, (void *, void *, uint64_t, int32_t *))                                             \
    X(clGetCommandQueueInfo, int32_t, (void *, uint32_t, size_t, void *, size_t *))                                    \
    X(clReleaseCommandQueue, int32_t, (void *))                                                                        \
    X(clCreateBuffer, void *, (void *, uint64_t, size_t, void *, int32_t *))                                           \
    X(clReleaseMemObject, int32_t, (void *))                                                                           \
    X(clEnqueueWriteBuffer, int32_t,                                                                                   \
      (void *, void *, uint32_t, size_t, size_t, const void *, uint32_t, void *, void **))                             \
    X(clEnqueueReadBuffer, int32_t,                                                                                    \
      (void *, const void *, uint32_t, size_t, size_t, void *, uint32_t, void *, void **))                             \
    X(clEnqueueCopyBuffer, int32_t, (void *, const void *, void *, size_t, size_t, size_t, uint32_t, void *, void **)) \
    X(clEnqueueMarkerWithWaitList, int32_t, (void *, uint32_t, void *, void **))                                       \
    X(clGetEventProfilingInfo, int32_t, (void *, uint32_t, size_t, void *, size_t *))                                  \
    X(clReleaseEvent, int32_t, (void *))                                                                               \
    X(clFlush, int32_t, (void *))                                                                                      \
    X(clFinish, int32_t, (void *))                                                                                     \
    X(clCreateProgramWithSource, void *, (void *, uint32_t, const char **, const size_t *, int32_t *))                 \
    X(clBuildProgram, int32_t, (void *, uint32_t, void *const *, const char *, void *, void *))                        \
    X(clReleaseProgram, int32_t, (void *))                                                                             \
    X(clCreateKernel, void *, (void *, const char *, int32_t *))                                                       \
    X(clSetKernelArg, int32_t, (void *, uint32_t, size_t, const void *))                                               \
    X(clEnqueueNDRangeKernel, int32_t,                                                                                 \
      (void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, uint32_t, void *, void **))           \
    X(clReleaseKernel, int32_t, (void *))
