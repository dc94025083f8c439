/* OpenCL launchers on several queues and threads, on unaligned memory, and when something is wrong.
 * With an argument, the device's work-groups are too small. */
#include "launchers.h"
#include "launchers_cl.h"

#include <pthread.h>

#define OK(call) EXPECT((call) == CL_SUCCESS)

static cl_device_id device;
static cl_context context;

static cl_mem upload(uint32_t seed) {
    uint32_t host[N];
    fill(host, seed);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
}

/* Every other queue is out of order. */
static void *on_a_queue(void *number) {
    uint32_t seed = *(uint32_t *)number, sum = 0;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, seed % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
    cl_mem x = upload(seed), result = upload(0);
    for (int call = 0; call < 3; call++) OK(smooth_cl(N, STEPS, x, result, queue));
    OK(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
    EXPECT(sum == smoothed(seed, 3));
    return NULL;
}

static void unaligned(cl_command_queue queue) {
    enum { ROWS = N / 8 - 1 };
    static uint32_t host[N], folded[ROWS];
    fill(host, 2);
    for (int shift = 0; shift < 2; shift++) {
        cl_mem x = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8 * sizeof folded, host + shift, NULL), y = upload(3);
        OK(fold_cl(ROWS, x, y, queue));
        OK(clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof folded, folded, 0, NULL, NULL));
        expect_folded(host + shift, folded, ROWS);
        OK(clReleaseMemObject(x));
    }
}

static void refusals(cl_command_queue queue) {
    cl_mem x = upload(4), y = upload(5);
    OK(fold_cl(0, NULL, NULL, queue));
    EXPECT(fold_cl(8, x, x, queue) == CL_INVALID_VALUE);
    EXPECT(fold_cl(N, x, y, queue) == CL_INVALID_VALUE);
    EXPECT(fold_cl(8, x, y, NULL) == CL_INVALID_COMMAND_QUEUE);
}

int main(int count, char **arguments) {
    cl_platform_id platform;
    (void)arguments;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    if (count > 1) return fold_cl(8, upload(0), upload(1), queue) != CL_INVALID_WORK_GROUP_SIZE;
    pthread_t threads[4];
    uint32_t seeds[] = {10, 11, 12, 13};
    for (int k = 0; k < 4; k++) EXPECT(pthread_create(&threads[k], NULL, on_a_queue, &seeds[k]) == 0);
    for (int k = 0; k < 4; k++) pthread_join(threads[k], NULL);
    launchers_cl_release();
    unaligned(queue);
    refusals(queue);
    launchers_cl_release();
    return 0;
}
