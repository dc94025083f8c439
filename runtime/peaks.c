/* The CPU's loops are the C library's or in assembly, so that the peaks do not depend on how this file is compiled. */
#include "peaks.h"

#include "affinity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FORMAT_VERSION = 2, CHAINS = 12, ROUNDS = 4000000, TRIES = 3, DOUBTFUL_SECONDS = 300 };

#define EACH_CHAIN(instruction) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction "\n.endr\n"

/* Each gives the f32 operations that it did. */
#if defined(__x86_64__)
#define SPIN(clear, step, finish)                                                                                      \
    __asm__ volatile(EACH_CHAIN(clear) "1:\n" EACH_CHAIN(step) "dec %0\njnz 1b\n" finish                               \
                     : "+r"(rounds)                                                                                    \
                     :                                                                                                 \
                     : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",  \
                       "xmm11")

static double spin(void) {
    long rounds = ROUNDS;
    if (__builtin_cpu_supports("avx512f")) {
        SPIN("vxorps %%xmm\\r,%%xmm\\r,%%xmm\\r", "vfmadd231ps %%zmm\\r,%%zmm\\r,%%zmm\\r", "vzeroupper");
        return 32.0 * CHAINS * ROUNDS;
    }
    if (__builtin_cpu_supports("fma")) {
        SPIN("vxorps %%xmm\\r,%%xmm\\r,%%xmm\\r", "vfmadd231ps %%ymm\\r,%%ymm\\r,%%ymm\\r", "vzeroupper");
        return 16.0 * CHAINS * ROUNDS;
    }
    SPIN("xorps %%xmm\\r,%%xmm\\r", "mulps %%xmm\\r,%%xmm\\r\naddps %%xmm\\r,%%xmm\\r", "");
    return 8.0 * CHAINS * ROUNDS;
}
#elif defined(__aarch64__)
/* Four pipelines with a latency of four need sixteen chains. */
#define EACH_REGISTER(instruction) ".irp r,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" instruction "\n.endr\n"

static double spin(void) {
    long rounds = ROUNDS;
    __asm__ volatile(EACH_REGISTER("movi v\\r\\().4s, 0") "1:\n" EACH_REGISTER(
                         "fmla v\\r\\().4s, v\\r\\().4s, v\\r\\().4s") "subs %0, %0, 1\nb.ne 1b"
                     : "+r"(rounds)
                     :
                     : "cc", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28",
                       "v29", "v30", "v31");
    return 8.0 * 16 * ROUNDS;
}
#else
static double spin(void) {
    return NAN;
}
#endif

typedef enum { TASK_TOUCH, TASK_READ, TASK_COPY, TASK_UPDATE, TASK_SPIN } Task;

typedef struct {
    Task task;
    char *memory;
    size_t share;      /* bytes for each thread */
    double work;       /* of each thread, in the last task */
    double *rates;     /* by thread: bytes or operations in a second of its own CPU time */
    bool is_disturbed; /* other processes took turns with some task every time */
} Trial;

static void do_task(int thread, void *data) {
    Trial *trial = data;
    char *own = trial->memory + (size_t)thread * trial->share;
    size_t bytes = trial->share;
    double work = (double)bytes, start = kgen_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    switch (trial->task) {
    case TASK_TOUCH: memset(own, 1, bytes); break;
    case TASK_READ: work = memchr(own, 0, bytes) ? NAN : work; break;
    case TASK_COPY: memcpy(own, own + bytes / 2, bytes / 2); break;
    case TASK_UPDATE: memmove(own, own + 128, bytes - 128), work *= 2; break;
    case TASK_SPIN: work = spin(); break;
    }
    trial->rates[thread] = work / (kgen_clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start);
    if (thread == 0) trial->work = work;
}

/* By the slowest thread. CPU time leaves out the turns of other processes, which would lower the ceiling. */
static double best_rate(Trial *trial, Task task, int threads) {
    double best = NAN, least_seconds = INFINITY;
    trial->task = task;
    for (int try = 0; try < TRIES; try++) {
        double start = kgen_now(), slowest = NAN;
        kgen_on_threads(threads, do_task, trial);
        least_seconds = fmin(least_seconds, kgen_now() - start);
        for (int thread = 0; thread < threads; thread++) slowest = fmin(slowest, trial->rates[thread]);
        best = fmax(best, slowest);
    }
    trial->is_disturbed |= least_seconds > 1.5 * trial->work / best;
    return best * threads;
}

/* Well beyond the caches, but a small part of memory. */
static size_t streaming_bytes(const KgenDeviceInfo *info, double least) {
    return (size_t)fmin(fmax(4 * (double)info->cache_bytes, least), (double)info->memory_bytes / 8);
}

static KgenPeaks measure_cpu(const KgenDevice *device, int threads, bool *is_doubtful) {
    size_t share = streaming_bytes(&device->info, 256 << 20) / (size_t)threads / 4096 * 4096;
    Trial trial = {.task = TASK_TOUCH,
                   .memory = malloc(share * (size_t)threads),
                   .share = share,
                   .rates = kgen_allocate((size_t)threads, sizeof(double))};
    KgenPeaks peaks = {NAN, NAN, NAN};
    if (trial.memory && share) {
        kgen_on_threads(threads, do_task, &trial);
        for (Task task = TASK_READ; task <= TASK_UPDATE; task++)
            peaks.bytes = fmax(peaks.bytes, best_rate(&trial, task, threads));
        peaks.f32_flops = best_rate(&trial, TASK_SPIN, threads);
        peaks.f64_flops = peaks.f32_flops / 2;
    }
    free(trial.memory);
    free(trial.rates);
    /* Threads that did not run together did not compete for memory. */
    *is_doubtful = trial.is_disturbed && threads > 1;
    return peaks;
}

typedef struct {
    void *to, *from;
    size_t bytes;
} Copy;

static void queue_copy(KgenDevice *device, void *data) {
    Copy *copy = data;
    device->backend->copy(device, copy->to, copy->from, copy->bytes);
    *copy = (Copy){copy->from, copy->to, copy->bytes};
}

static KgenPeaks measure_gpu(KgenDevice *device) {
    const KgenBackend *backend = device->backend;
    backend->enter(device);
    size_t bytes = streaming_bytes(&device->info, 1 << 30);
    Copy copy = {backend->allocate(device, bytes), backend->allocate(device, bytes), bytes};
    double seconds = kgen_device_best_time(device, queue_copy, &copy);
    backend->release(device, copy.to);
    backend->release(device, copy.from);
    return (KgenPeaks){2 * (double)bytes / seconds, backend->peak_flops(device, KGEN_F32),
                       backend->peak_flops(device, KGEN_F64)};
}

/* A home folder may be shared by machines with one kind of CPU and different memory. */
static char *record_path(const char *folder, const KgenDeviceInfo *info, int threads) {
    char *key = kgen_format("%d\n%s\n%s\n%d\n%llu\n%d", FORMAT_VERSION, info->name, info->version, info->units,
                            (unsigned long long)info->memory_bytes >> 30, threads);
    KgenHash hash = kgen_hash_new();
    char name[KGEN_HASH_TEXT_BYTES];
    kgen_hash_add(&hash, key, strlen(key));
    kgen_hash_text(hash, name);
    free(key);
    return kgen_format("%s/peaks-%s", folder, name);
}

static bool read_record(const char *path, KgenPeaks *peaks) {
    char line[256], end = 0;
    int version = 0;
    KgenPeaks read;
    double expiry;
    bool is_whole =
        kgen_read_line(path, line, sizeof line) && sscanf(line, "%d %lf %lf %lf %lf %c", &version, &read.bytes,
                                                          &read.f32_flops, &read.f64_flops, &expiry, &end) == 6;
    if (!is_whole || version != FORMAT_VERSION || end != ';' || expiry < (double)time(NULL)) return false;
    *peaks = read;
    return true;
}

/* Failing to keep them costs only time. Doubtful ones are kept for a few minutes, and others for good. */
static void write_record(const char *folder, const char *path, KgenPeaks peaks, bool is_doubtful) {
    KgenOutput output;
    if (isnan(peaks.bytes) || !kgen_make_folder(folder, NULL) || !kgen_output_open(&output, path, NULL)) return;
    fprintf(output.stream, "%d %.17g %.17g %.17g %.0f ;\n", FORMAT_VERSION, peaks.bytes, peaks.f32_flops,
            peaks.f64_flops, is_doubtful ? (double)time(NULL) + DOUBTFUL_SECONDS : INFINITY);
    kgen_output_close(&output, NULL);
}

KgenPeaks kgen_peaks(KgenDevice *device, int threads, KgenPeakPolicy policy) {
    KgenPeaks peaks = {NAN, NAN, NAN};
    if (policy == KGEN_PEAKS_NONE) return peaks;
    bool is_cpu = !kgen_device_is_gpu(device);
    /* An OpenCL device that is the CPU uses all of it, and has the same ceilings. */
    if (device->info.kind != KGEN_CPU || threads > kgen_cpu_count()) threads = is_cpu ? kgen_cpu_count() : 0;
    char *folder = kgen_cache_folder(), *path = folder ? record_path(folder, &device->info, threads) : NULL;
    bool is_known = policy != KGEN_PEAKS_AFRESH && path && read_record(path, &peaks);
    if (!is_known && policy != KGEN_PEAKS_IF_KNOWN) {
        bool is_doubtful = false;
        peaks = is_cpu ? measure_cpu(device, threads, &is_doubtful) : measure_gpu(device);
        if (path) write_record(folder, path, peaks, is_doubtful);
    }
    free(path);
    free(folder);
    return peaks;
}
