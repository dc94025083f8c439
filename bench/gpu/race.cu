/* race FOLDER [KERNEL]...: the generated kernels in FOLDER against plain CUDA and NVIDIA's libraries. Sizes are several
 * times the L2 cache. Bytes count each input and output once. */
#include "harness.cuh"
#include "plain.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <cusparse.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

using Floats = Array<float>;
using Doubles = Array<double>;
using Bytes = Array<uint8_t>;

static const dim3 patch(32, 8);
static const float one = 1, zero = 0;

static unsigned blocks(int64_t count, int threads = 256) {
    return (unsigned)((count + threads - 1) / threads);
}

static dim3 patches(int64_t width, int64_t height, unsigned depth = 1) {
    return dim3(blocks(width, 32), blocks(height, 8), depth);
}

static cublasHandle_t blas() {
    static cublasHandle_t handle = nullptr;
    if (!handle) CHECK(cublasCreate(&handle));
    return handle;
}

#define DO(...) [&] { __VA_ARGS__; }

static void copy() {
    const int64_t n = 1 << 28;
    Floats x(n), y(n);
    run({"copy", "", 8.0 * n, 0, {{"cudaMemcpy", DO(cudaMemcpyAsync(y, x, 4 * n, cudaMemcpyDefault))}}}, y);
}

static void saxpy_of(const char *name, int64_t n) {
    Floats x(n), y(n);
    const float a = 0.5f;
    run({name,
         "saxpy",
         12.0 * n,
         2.0 * n,
         {{"plain", DO(plain::saxpy<<<blocks(n), 256>>>(n, a, x, y))},
          {"cuBLAS", DO(cublasSaxpy(blas(), n, &a, x, 1, y, 1))}}},
        y, n, a, x, y);
}

struct Product {
    const float *x, *y;
    __device__ float operator()(int i) const {
        return x[i] * y[i];
    }
};

static void dot() {
    const int64_t n = 1 << 27;
    Floats x(n), y(n), sum(1);
    Bytes space(1 << 20);
    size_t bytes = space.count;
    run({"dot",
         "dot",
         8.0 * n,
         2.0 * n,
         {{"plain", DO(cudaMemsetAsync(sum, 0, 4); plain::dot<<<blocks(n), 256>>>(n, x, y, sum))},
          {"CUB",
           DO(CHECK(cub::DeviceReduce::TransformReduce(space.data, bytes, thrust::counting_iterator<int>(0), sum.data,
                                                       (int)n, cuda::std::plus<>(), Product{x, y}, 0.0f)))}},
         1e-3},
        sum, n, x, y, sum);
}

static void transpose() {
    const int64_t rows = 16000, cols = 12000;
    Floats a(rows * cols), b(rows * cols);
    run({"transpose",
         "transpose",
         8.0 * rows * cols,
         0,
         {{"plain", DO(plain::transpose<<<patches(rows, cols), patch>>>(rows, cols, a, b))},
          {"cuBLAS",
           DO(cublasSgeam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, a, cols, &zero, b, rows, b, rows))}}},
        b, rows, cols, a, b);
}

static void blackscholes() {
    const int64_t n = 1 << 26;
    Floats spot(n, Random{50, 150}), strike(n, Random{50, 150}), years(n, Random{0.25, 5}), call(n);
    run({"blackscholes",
         "blackscholes",
         16.0 * n,
         0,
         {{"plain", DO(plain::blackscholes<<<blocks(n), 256>>>(n, 0.02f, 0.3f, spot, strike, years, call))}}},
        call, n, 0.02f, 0.3f, spot, strike, years, call);
}

template <int N> static void smallmm() {
    const int64_t count = (1 << 25) / (N * N), n = count * N * N;
    const double alpha = 1, beta = 0;
    Doubles a(n), b(n), c(n);
    run({"smallmm" + std::to_string(N),
         "smallmm",
         24.0 * n,
         2.0 * N * n,
         {{"plain", DO(plain::smallmm<N><<<blocks(n), 256>>>(count, a, b, c))},
          {"cuBLAS", DO(cublasDgemmStridedBatched(blas(), CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &alpha, b, N, N * N, a, N,
                                                  N * N, &beta, c, N, N * N, count))}}},
        c, count, a, b, c);
}

static void magicfilter() {
    const int64_t n = 124, ndat = 132 * 130 * 30;
    Doubles taps(16), x(n * ndat), y(n * ndat);
    run({"magicfilter",
         "magicfilter",
         16.0 * n * ndat,
         32.0 * n * ndat,
         {{"plain", DO(plain::magicfilter<<<dim3(blocks(n * 32), blocks(ndat, 32)), 256>>>(n, ndat, taps, x, y))}}},
        y, n, ndat, taps, x, y);
}

static void gemm() {
    const int64_t n = 4096;
    Floats a(n * n), b(n * n), c(n * n);
    run({"gemm",
         "gemm",
         16.0 * n * n,
         2.0 * n * n * n,
         {{"plain", DO(plain::gemm<<<patches(n, n), patch>>>(n, n, n, a, b, c))},
          {"cuBLAS", DO(cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &one, c, n))}}},
        c, n, n, n, a, b, c);
}

struct Multiples {
    int step;
    __device__ double operator()(size_t i) const {
        return (double)(i * step);
    }
};

static void spmv() {
    const int64_t rows = 2000000, nnz = 27 * rows;
    Array<int> start(rows + 1, Multiples{27}), col(nnz, Random{0, (double)rows});
    Floats value(nnz), x(rows), y(rows);
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    size_t bytes;
    CHECK(cusparseCreate(&handle));
    CHECK(cusparseCreateCsr(&matrix, rows, rows, nnz, start, col, value, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&from, rows, x, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&to, rows, y, CUDA_R_32F));
#define OPERANDS                                                                                                       \
    handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT
    CHECK(cusparseSpMV_bufferSize(OPERANDS, &bytes));
    Bytes space(bytes + 1);
    CHECK(cusparseSpMV_preprocess(OPERANDS, space));
    run({"spmv",
         "spmv",
         8.0 * nnz + 12.0 * rows,
         2.0 * nnz,
         {{"plain", DO(plain::spmv<<<blocks(rows), 256>>>(rows, start, col, value, x, y))},
          {"cuSPARSE", DO(CHECK(cusparseSpMV(OPERANDS, space)))}}},
        y, rows, rows, nnz, start, col, value, x, y);
}

static void histogram() {
    const int64_t n = 1 << 28;
    Bytes bytes(n, Random{0, 256}), space(1 << 26);
    Array<uint32_t> bins(256, Random{0, 0});
    size_t size = space.count;
    run({"histogram",
         "histogram",
         1.0 * n,
         0,
         {{"plain", DO(plain::histogram<<<blocks(n), 256>>>(n, bytes, bins))},
          {"CUB", DO(CHECK(cub::DeviceHistogram::HistogramEven(space.data, size, bytes.data, bins.data, 257, 0, 256,
                                                               (int)n)))}}},
        bins, n, bytes, bins);
}

/* An interaction counts as 20 operations, as is customary. */
static void nbody() {
    const int64_t n = 1 << 17;
    Floats pos(3 * n), mass(n), acc(3 * n);
    run({"nbody",
         "nbody",
         28.0 * n,
         20.0 * n * n,
         {{"plain", DO(plain::nbody<<<blocks(n), 256>>>(n, 0.01f, pos, mass, acc))}}},
        acc, n, 0.01f, pos, mass, acc);
}

struct Mesh {
    __device__ double operator()(size_t i) const {
        return (double)(i / 125 * 100 + i % 125);
    }
};

static void element() {
    const int64_t elements = 400000, points = elements * 100 + 25;
    Array<int> node(elements * 125, Mesh{});
    Floats d(25), weight(elements * 125), u(points), force(points);
    run({"element",
         "element",
         1000.0 * elements + 12.0 * points,
         0,
         {{"plain", DO(plain::element<<<elements, dim3(5, 5, 5)>>>(node, d, weight, u, force))}}},
        force, elements, points, node, d, weight, u, force);
}

static void laplace() {
    const int64_t h = 8640, w = 15360;
    Bytes src(h * w * 3, Random{0, 256}), dst(h * w * 3);
    run({"laplace",
         "laplace",
         6.0 * h * w,
         0,
         {{"plain", DO(plain::laplace<<<patches(3 * w, h), patch>>>(h, w, src, dst))}}},
        dst, h, w, src, dst);
}

/* Points on the set's edge go either way with the rounding. */
static void mandelbrot() {
    const int64_t h = 8192, w = 12288;
    Array<int> count(h * w);
    plain::mandelbrot<<<patches(w, h), patch>>>(h, w, 256, count);
    run({"mandelbrot",
         "mandelbrot",
         4.0 * h * w,
         9.0 * thrust::reduce(thrust::device, count.data, count.data + count.count, int64_t{0}),
         {{"plain", DO(plain::mandelbrot<<<patches(w, h), patch>>>(h, w, 256, count))}},
         3e-2},
        count, h, w, 256, count);
}

static void jacobi() {
    const int64_t n = 16384, steps = 48;
    Floats w(5, Random{0.19, 0.2}), a(n * n), b(n * n);
    b.copy_from(a);
    run({"jacobi",
         "jacobi",
         8.0 * n * n * steps,
         9.0 * n * n * steps,
         {{"plain", DO(for (int t = 0; t < steps; t++)
                           plain::jacobi<<<patches(n, n), patch>>>(n, n, w, t % 2 ? b : a, t % 2 ? a : b))}}},
        a, n, n, steps, w, a);
}

static void heat3d() {
    const int64_t n = 512, steps = 24;
    Doubles u(n * n * n), v(n * n * n);
    v.copy_from(u);
    run({"heat3d",
         "heat3d",
         16.0 * n * n * n * steps,
         8.0 * n * n * n * steps,
         {{"plain", DO(for (int t = 0; t < steps; t++)
                           plain::heat3d<<<patches(n, n, n), patch>>>(n, 0.1, t % 2 ? v : u, t % 2 ? u : v))}}},
        u, n, n, n, steps, 0.1, u);
}

static void softmax() {
    const int64_t rows = 65536, cols = 2048;
    Floats x(rows * cols), y(rows * cols);
    run({"softmax",
         "softmax",
         8.0 * rows * cols,
         0,
         {{"plain", DO(plain::softmax<<<blocks(rows), 256>>>(rows, cols, x, y))}}},
        y, rows, cols, x, y);
}

static void gemv() {
    const int64_t rows = 32768, cols = 4096;
    Floats a(rows * cols), x(cols), y(rows);
    run({"gemv",
         "gemv",
         4.0 * rows * cols,
         2.0 * rows * cols,
         {{"plain", DO(plain::gemv<<<blocks(rows), 256>>>(rows, cols, a, x, y))},
          {"cuBLAS", DO(cublasSgemv(blas(), CUBLAS_OP_T, cols, rows, &one, a, cols, x, 1, &one, y, 1))}}},
        y, rows, cols, a, x, y);
}

static void colsum() {
    const int64_t rows = 8192, cols = 16384;
    Floats a(rows * cols), total(cols);
    run({"colsum",
         "colsum",
         4.0 * rows * cols,
         0,
         {{"plain", DO(plain::colsum<<<blocks(cols, 128), 128>>>(rows, cols, a, total))}}},
        total, rows, cols, a, total);
}

static void blur() {
    const int64_t h = 10000, w = 12003;
    Floats taps(25), src(h * w), dst(h * w);
    run({"blur",
         "blur",
         8.0 * h * w,
         50.0 * h * w,
         {{"plain", DO(plain::blur<<<patches(w, h), patch>>>(h, w, taps, src, dst))}}},
        dst, h, w, taps, src, dst);
}

static void gram() {
    const int64_t m = 4000, n = 4200, p = 1000;
    const double alpha = 1, beta = 0;
    Doubles a(m * p), b(n * p), g(m * n);
    run({"gram",
         "gram",
         8.0 * (m * p + n * p + m * n),
         2.0 * m * n * p,
         {{"plain", DO(plain::gram<<<patches(n, m), patch>>>(m, n, p, a, b, g))},
          {"cuBLAS", DO(cublasDgemm(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, p, &alpha, b, p, a, p, &beta, g, n))}}},
        g, m, n, p, a, b, g);
}

/* The operations are those of the distances. The density is that of the kernel's own bench block. */
static void lennard_jones() {
    const int64_t n = 1 << 16;
    Doubles at(3 * n, Random{0, 38}), force(3 * n);
    run({"lennard_jones",
         "lennard_jones",
         48.0 * n,
         8.0 * n * n,
         {{"plain", DO(plain::lennard_jones<<<blocks(n, 128), 128>>>(n, 4, at, force))}}},
        force, n, 4.0, at, force);
}

static void luma() {
    const int64_t h = 8640, w = 15361;
    Bytes rgb(h * w * 3, Random{0, 256}), gray(h * w);
    run({"luma", "luma", 4.0 * h * w, 0, {{"plain", DO(plain::luma<<<blocks(h * w), 256>>>(h * w, rgb, gray))}}}, gray,
        h, w, rgb, gray);
}

static void paths() {
    const int64_t n = 4000;
    Floats d(n * n), r(n * n);
    run({"paths",
         "paths",
         8.0 * n * n,
         2.0 * n * n * n,
         {{"plain", DO(plain::paths<<<patches(n, n), patch>>>(n, d, r))}}},
        r, n, d, r);
}

static void nearest() {
    const int64_t n = 1 << 23, k = 128;
    Floats points(n * 8), centres(k * 8);
    Array<int> label(n);
    run({"nearest",
         "nearest",
         36.0 * n,
         24.0 * n * k,
         {{"plain", DO(plain::nearest<<<blocks(n), 256>>>(n, k, points, centres, label))}}},
        label, n, k, points, centres, label);
}

static void thomas() {
    const int64_t count = 1 << 19, n = count * 64;
    Floats low(n), middle(n, Random{3, 4}), high(n), rhs(n), x(n);
    run({"thomas",
         "thomas",
         20.0 * n,
         0,
         {{"plain", DO(plain::thomas<<<blocks(count, 128), 128>>>(count, low, middle, high, rhs, x))}}},
        x, count, low, middle, high, rhs, x);
}

static void horner() {
    const int64_t rows = 1 << 19, degree = 256;
    Floats coefficients(rows * degree), x(rows), y(rows);
    run({"horner",
         "horner",
         4.0 * rows * degree,
         2.0 * rows * degree,
         {{"plain", DO(plain::horner<<<blocks(rows), 256>>>(rows, degree, coefficients, x, y))}}},
        y, rows, degree, coefficients, x, y);
}

static void threshold() {
    const int64_t n = 1 << 29;
    const uint8_t level = 100;
    Bytes src(n, Random{0, 256}), dst(n);
    run({"threshold",
         "threshold",
         2.0 * n,
         0,
         {{"plain", DO(plain::threshold<<<blocks(n), 256>>>(n, level, src, dst))}}},
        dst, n, level, src, dst);
}

static void open_opencl() {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_device_id device = nullptr;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint k = 0; k < count && k < 8 && !device; k++)
        clGetDeviceIDs(platforms[k], CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
    if (!device) return (void)puts("OpenCL has no GPU here.");
    session.context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    session.queue = clCreateCommandQueue(session.context, device, 0, nullptr);
}

int main(int count, char **arguments) {
    if (count < 2) return fputs("usage: race FOLDER [KERNEL]...\n", stderr), 2;
#define CASE(name)                                                                                                     \
    { #name, name }
    /* `launch` is a kernel so small that its time is the launcher's. */
    const std::vector<std::pair<std::string, Action>> cases = {CASE(copy),
                                                               {"launch", DO(saxpy_of("launch", 256))},
                                                               {"saxpy", DO(saxpy_of("saxpy", 1 << 27))},
                                                               CASE(dot),
                                                               CASE(transpose),
                                                               CASE(blackscholes),
                                                               {"smallmm5", smallmm<5>},
                                                               {"smallmm8", smallmm<8>},
                                                               CASE(magicfilter),
                                                               CASE(gemm),
                                                               CASE(spmv),
                                                               CASE(histogram),
                                                               CASE(nbody),
                                                               CASE(element),
                                                               CASE(laplace),
                                                               CASE(mandelbrot),
                                                               CASE(jacobi),
                                                               CASE(heat3d),
                                                               CASE(softmax),
                                                               CASE(gemv),
                                                               CASE(colsum),
                                                               CASE(blur),
                                                               CASE(gram),
                                                               CASE(lennard_jones),
                                                               CASE(luma),
                                                               CASE(paths),
                                                               CASE(thomas),
                                                               CASE(nearest),
                                                               CASE(horner),
                                                               CASE(threshold)};
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    printf("%s, %d multiprocessors\n", device.name, device.multiProcessorCount);
    session.folder = arguments[1];
    open_opencl();
    for (const auto &[name, race] : cases)
        if (count == 2 || std::find(arguments + 2, arguments + count, name) != arguments + count) race();
    return session.has_failed;
}
