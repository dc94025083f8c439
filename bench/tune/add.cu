// add.kdl for Kernel Tuner, which defines THREADS, RUN and TIMES.
struct __align__(4 * RUN) Run {
    float items[RUN];
};

extern "C" __global__ void add(long n, const float *a, const float *b, float *c) {
#pragma unroll
    for (int time = 0; time < TIMES; time++) {
        long i = (((long)blockIdx.x * TIMES + time) * THREADS + threadIdx.x) * RUN;
        if (i + RUN <= n) {
            Run sum = *(const Run *)&a[i], other = *(const Run *)&b[i];
            for (int k = 0; k < RUN; k++) sum.items[k] += other.items[k];
            *(Run *)&c[i] = sum;
        } else {
            for (; i < n; i++) c[i] = a[i] + b[i];
        }
    }
}
