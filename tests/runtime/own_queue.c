/* A caller of libkgen with its own OpenCL context, queue and buffer. Its argument is the module of kernels.kdl. */
#define CL_TARGET_OPENCL_VERSION 120
#include "kgen.h"

#include <CL/cl.h>
#include <stdio.h>

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id id;
    float y[] = {1, 2, 3};
    if (argc != 2 || clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);

    KgenError error;
    KgenMeasurement measurement;
    const KgenModule *module = kgen_module_load(argv[1], &error);
    const KgenKernel *kernel = module ? kgen_module_kernel(module, "grow") : NULL;
    KgenDevice *device = kernel ? kgen_device_from_opencl(context, queue, &error) : NULL;
    KgenCall *call = device ? kgen_call_new(kernel, NULL, (const char *[]){"n=3", "a=10", "x=5"}, 3, &error) : NULL;
    if (call) call->arguments[3].buffer = buffer;
    if (!call || !kgen_call_fill(call, 0, &error) ||
        !kgen_call_measure(call, kgen_kernel_variant(kernel, "opencl"), device, &(KgenOptions){.repeat = 3},
                           &measurement, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    kgen_call_free(call);
    kgen_device_close(device);

    if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL)) return 1;
    printf("%g %g %g, %d samples\n", y[0], y[1], y[2], (int)measurement.samples);
    return clReleaseMemObject(buffer) || clReleaseCommandQueue(queue) || clReleaseContext(context);
}
