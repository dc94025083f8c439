/* Gives huge.c the CUDA kernels under the names of the C ones. */
#include "huge_cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

static void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    puts(cudaGetErrorString(status));
    exit(1);
}

/* A copy on the device, which goes back to the host at the end if the kernel may write it. */
template <typename T> struct OnDevice {
    T *host, *device;
    size_t bytes;
    OnDevice(T *data, int64_t count) : host(data), bytes(count * sizeof(T)) {
        require(cudaMalloc((void **)&device, bytes));
        require(cudaMemcpy((void *)device, host, bytes, cudaMemcpyHostToDevice));
    }
    ~OnDevice() {
        if (!std::is_const<T>::value) require(cudaMemcpy((void *)host, device, bytes, cudaMemcpyDeviceToHost));
        require(cudaFree((void *)device));
    }
};

extern "C" void ramp(int64_t n, uint8_t *y) {
    require(ramp_cuda(n, OnDevice<uint8_t>(y, n).device, 0));
}

extern "C" void row_sums(int64_t rows, int64_t cols, const uint8_t *a, uint64_t *sums) {
    require(row_sums_cuda(rows, cols, OnDevice<const uint8_t>(a, rows * cols).device,
                          OnDevice<uint64_t>(sums, rows).device, 0));
}

extern "C" void pick(int64_t n, int64_t m, const uint8_t *x, const int64_t *at, uint8_t *y) {
    require(pick_cuda(n, m, OnDevice<const uint8_t>(x, n).device, OnDevice<const int64_t>(at, m).device,
                      OnDevice<uint8_t>(y, m).device, 0));
}
