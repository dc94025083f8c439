/* Runs the contenders for one kernel on the same data: checks each against plain CUDA, then times them in turns. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <functional>
#include <glob.h>
#include <string>
#include <vector>

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        const int status = (int)(call);                                                                                \
        if (status) fprintf(stderr, "%s failed with %d\n", #call, status), exit(1);                                    \
    } while (0)

using Action = std::function<void()>;

struct Session {
    std::string folder; /* of the libraries NAME.cuda*.so and NAME.opencl*.so */
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    bool has_failed = false;
};

inline Session session;

template <typename T, typename Rule> __global__ void fill(T *data, size_t count, Rule rule) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) data[i] = (T)rule(i);
}

/* From `low` up to `high`. */
struct Random {
    double low = 0, high = 1;
    uint64_t seed = (uint64_t)rand() << 32;
    __device__ double operator()(uint64_t i) const {
        i = (i + seed) * 0x9e3779b97f4a7c15u;
        i = (i ^ (i >> 31)) * 0xbf58476d1ce4e5b9u;
        return low + (high - low) * (double)((i ^ (i >> 29)) >> 40) / (1 << 24);
    }
};

template <typename T> T *device_array(size_t count) {
    T *data;
    CHECK(cudaMalloc(&data, count * sizeof(T)));
    return data;
}

template <typename T> struct Array {
    size_t count;
    T *data;
    cl_mem memory = nullptr;

    template <typename Rule = Random>
    Array(size_t length, Rule rule = {}) : count(length), data(device_array<T>(length)) {
        fill<<<1024, 256>>>(data, count, rule);
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(data);
        if (memory) clReleaseMemObject(memory);
    }
    operator T *() const {
        return data;
    }
    void copy_from(const T *other) {
        CHECK(cudaMemcpy(data, other, count * sizeof(T), cudaMemcpyDefault));
    }
};

/* CUDA and OpenCL share no memory, so data passes through the host, a piece at a time. */
inline void exchange(void *data, cl_mem memory, size_t bytes, bool is_to_opencl) {
    const size_t piece = 1 << 26;
    static void *host = nullptr;
    if (!host) CHECK(cudaMallocHost(&host, piece));
    for (size_t at = 0; at < bytes; at += piece) {
        const size_t size = std::min(piece, bytes - at);
        if (is_to_opencl) {
            CHECK(cudaMemcpy(host, (char *)data + at, size, cudaMemcpyDefault));
            CHECK(clEnqueueWriteBuffer(session.queue, memory, CL_TRUE, at, size, host, 0, nullptr, nullptr));
        } else {
            CHECK(clEnqueueReadBuffer(session.queue, memory, CL_TRUE, at, size, host, 0, nullptr, nullptr));
            CHECK(cudaMemcpy((char *)data + at, host, size, cudaMemcpyDefault));
        }
    }
}

template <typename T> T for_cuda(T value) {
    return value;
}
template <typename T> T *for_cuda(Array<T> &array) {
    return array.data;
}
template <typename T> T for_opencl(T value) {
    return value;
}
template <typename T> cl_mem for_opencl(Array<T> &array) {
    if (array.memory) return array.memory;
    array.memory = clCreateBuffer(session.context, CL_MEM_READ_WRITE, array.count * sizeof(T), nullptr, nullptr);
    exchange(array.data, array.memory, array.count * sizeof(T), true);
    return array.memory;
}

template <typename T> __global__ void compare(const T *a, const T *b, size_t count, double *sums) {
    double difference = 0, size = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        difference += ((double)a[i] - (double)b[i]) * ((double)a[i] - (double)b[i]);
        size += (double)b[i] * (double)b[i];
    }
    atomicAdd(&sums[0], difference);
    atomicAdd(&sums[1], size);
}

template <typename T> double relative_error(const Array<T> &result, const Array<T> &expected) {
    Array<double> sums(2, Random{0, 0});
    double host[2];
    compare<<<512, 256>>>(result.data, expected.data, result.count, sums);
    CHECK(cudaMemcpy(host, sums, sizeof host, cudaMemcpyDefault));
    return sqrt(host[0] / host[1]);
}

struct Contender {
    std::string name;
    Action run;
    bool is_opencl = false;
    double error = 0;
    std::vector<double> seconds;
};

inline double time_calls(const Contender &contender, int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; k++) contender.run();
    CHECK(contender.is_opencl ? clFinish(session.queue) : (int)cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

struct Race {
    std::string name, symbol;
    double bytes, flops;
    std::vector<Contender> contenders; /* plain CUDA first */
    double tolerance = 1e-4;
};

template <typename Function>
std::vector<std::pair<std::string, Function *>> libraries(const Race &race, const char *target, const char *ending) {
    std::vector<std::pair<std::string, Function *>> found;
    const std::string stem = session.folder + "/" + race.name + ".";
    glob_t paths = {};
    glob((stem + target + "*.so").c_str(), 0, nullptr, &paths);
    for (size_t k = 0; k < paths.gl_pathc; k++) {
        const std::string path = paths.gl_pathv[k];
        void *library = dlopen(path.c_str(), RTLD_NOW),
             *symbol = library ? dlsym(library, (race.symbol + ending).c_str()) : nullptr;
        if (!symbol) fprintf(stderr, "%s\n", dlerror()), exit(1);
        found.emplace_back(path.substr(stem.size(), path.size() - stem.size() - 3), (Function *)symbol);
    }
    globfree(&paths);
    return found;
}

template <typename T> void check_results(Race &race, Array<T> &output) {
    Array<T> start(output.count), expected(output.count);
    start.copy_from(output);
    for (Contender &contender : race.contenders) {
        output.copy_from(start);
        if (contender.is_opencl) exchange(output, for_opencl(output), output.count * sizeof(T), true);
        time_calls(contender, 1);
        if (contender.is_opencl) exchange(output, output.memory, output.count * sizeof(T), false);
        if (&contender == &race.contenders[0]) expected.copy_from(output);
        contender.error = relative_error(output, expected);
        session.has_failed |= !(contender.error <= race.tolerance);
    }
}

inline void time_and_report(Race &race) {
    const int rounds = 5;
    for (int round = 0; round < rounds; round++)
        for (Contender &contender : race.contenders) {
            const double once = round ? contender.seconds[0] : time_calls(contender, 1);
            if (round < 2 || once < 0.02) contender.seconds.push_back(time_calls(contender, (int)(0.01 / once) + 1));
        }
    for (Contender &contender : race.contenders) {
        std::sort(contender.seconds.begin(), contender.seconds.end());
        const double median = contender.seconds[(contender.seconds.size() - 1) / 2];
        const std::vector<double> &plain = race.contenders[0].seconds;
        printf("%-13s %-16s %9.4f ms %6.0f GB/s %6.0f GFLOP/s %6.2fx  error %.0e%s\n", race.name.c_str(),
               contender.name.c_str(), median * 1e3, race.bytes / median * 1e-9, race.flops / median * 1e-9,
               plain[(plain.size() - 1) / 2] / median, contender.error,
               contender.error <= race.tolerance ? "" : " WRONG");
    }
    fflush(stdout);
}

/* `arguments` are those of the generated launcher. */
template <typename T, typename... Arguments> void run(Race race, Array<T> &output, Arguments &&...arguments) {
    for (auto &library : libraries<cudaError_t(decltype(for_cuda(arguments))..., cudaStream_t)>(race, "cuda", "_cuda"))
        race.contenders.push_back({library.first, [&, call = library.second] {
                                       session.has_failed |= call(for_cuda(arguments)..., 0) != 0;
                                   }});
    for (auto &library : libraries<cl_int(decltype(for_opencl(arguments))..., cl_command_queue)>(race, "opencl", "_cl"))
        if (session.queue)
            race.contenders.push_back({library.first,
                                       [&, call = library.second] {
                                           session.has_failed |= call(for_opencl(arguments)..., session.queue) != 0;
                                       },
                                       true});
    check_results(race, output);
    time_and_report(race);
}
