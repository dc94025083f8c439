/* Prints the least time of a call, in nanoseconds. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

void axpy(int64_t n, float a, const float *x, float *y);

enum { ROUNDS = 50, CALLS = 1000000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void) {
    static _Alignas(64) float x[16], y[16];
    double least = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int call = 0; call < CALLS; call++) axpy(16, 0.5f, x, y);
        double each = (now() - start) / CALLS;
        if (each < least) least = each;
    }
    printf("%g\n", least);
}
