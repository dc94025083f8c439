/* add.kdl for Kernel Tuner, which defines LANES and CHUNK, and has C functions time themselves. */
#include <time.h>

#ifndef LANES
#define LANES 8
#define CHUNK 1024
#endif

typedef float Lanes __attribute__((vector_size(4 * LANES), aligned(4)));

float add(long n, const float *a, const float *b, float *c) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long chunk = 0; chunk < n; chunk += CHUNK) {
        long i = chunk, last = chunk + CHUNK < n ? chunk + CHUNK : n;
        for (; i + LANES <= last; i += LANES) *(Lanes *)&c[i] = *(const Lanes *)&a[i] + *(const Lanes *)&b[i];
        for (; i < last; i++) c[i] = a[i] + b[i];
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e3f * (float)(end.tv_sec - start.tv_sec) + 1e-6f * (float)(end.tv_nsec - start.tv_nsec);
}
