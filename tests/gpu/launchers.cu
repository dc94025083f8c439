/* CUDA launchers in a graph, on several streams and devices, on unaligned memory, and when something is wrong. */
#include "launchers.h"
#include "launchers_cuda.h"

#include <thread>
#include <vector>

#define OK(call) EXPECT((call) == cudaSuccess)

/* The grid, and after it the result. */
static uint32_t *upload(uint32_t seed) {
    uint32_t host[N], *x;
    fill(host, seed);
    OK(cudaMalloc(&x, sizeof host + sizeof *x));
    OK(cudaMemcpy(x, host, sizeof host, cudaMemcpyDefault));
    OK(cudaStreamSynchronize(nullptr));
    return x;
}

static uint32_t result_of(uint32_t *x, cudaStream_t stream) {
    uint32_t sum;
    OK(cudaMemcpyAsync(&sum, x + N, sizeof sum, cudaMemcpyDefault, stream));
    OK(cudaStreamSynchronize(stream));
    OK(cudaFree(x));
    return sum;
}

/* A launcher that waited for the device would break the capture. */
static void in_a_graph() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    uint32_t *x = upload(1);
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(smooth_cuda(N, STEPS, x, x + N, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&runnable, graph, 0));
    for (int call = 0; call < 3; call++) OK(cudaGraphLaunch(runnable, stream));
    EXPECT(result_of(x, stream) == smoothed(1, 3));
}

static void on_a_stream(int device, uint32_t seed) {
    cudaStream_t stream;
    OK(cudaSetDevice(device));
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    uint32_t *x = upload(seed);
    for (int call = 0; call < 20; call++) OK(smooth_cuda(N, STEPS, x, x + N, stream));
    EXPECT(result_of(x, stream) == smoothed(seed, 20));
}

static void unaligned() {
    const int rows = N / 8 - 1;
    uint32_t host[N], folded[rows], *x = upload(2), *y = upload(3);
    fill(host, 2);
    for (int shift = 0; shift < 4; shift++) {
        OK(fold_cuda(rows, x + shift, y + 1, nullptr));
        OK(cudaMemcpy(folded, y + 1, sizeof folded, cudaMemcpyDefault));
        expect_folded(host + shift, folded, rows);
    }
    OK(smooth_cuda(N - 1, STEPS, x + 1, y, nullptr));
    OK(cudaDeviceSynchronize());
}

static void refusals() {
    uint32_t *x = upload(4);
    OK(fold_cuda(0, nullptr, nullptr, nullptr));
    EXPECT(fold_cuda(8, x, x + 63, nullptr) == cudaErrorInvalidValue);
    EXPECT(fold_cuda(-1, x, x + 100, nullptr) == cudaErrorInvalidValue);
    /* No card has the memory for this work buffer, so nothing is launched. */
    EXPECT(smooth_cuda(int64_t{1} << 44, STEPS, x + 1, x, nullptr) == cudaErrorMemoryAllocation);
    OK(smooth_cuda(N, STEPS, x, x + N, nullptr));
    EXPECT(result_of(x, nullptr) == smoothed(4, 1));
}

int main() {
    int devices = 0;
    OK(cudaGetDeviceCount(&devices));
    in_a_graph();
    std::vector<std::thread> threads;
    for (int k = 0; k < 8; k++) threads.emplace_back(on_a_stream, k % devices, 10 + k);
    for (std::thread &thread : threads) thread.join();
    unaligned();
    refusals();
    puts("the launchers work");
}
