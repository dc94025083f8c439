/* Plain CUDA: the loop's body, a thread for each iteration, a sensible block, and atomics where iterations meet. */
#pragma once

#include <cstdint>

#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define IN const float *__restrict__
#define OUT float *__restrict__

namespace plain {

__global__ void saxpy(int n, float a, IN x, OUT y) {
    int i = X;
    if (i < n) y[i] += a * x[i];
}

/* One atomic for each element would be no fair baseline, so each block sums its own first. */
__global__ void dot(int n, IN x, IN y, OUT sum) {
    __shared__ float part[256];
    int i = X;
    part[threadIdx.x] = i < n ? x[i] * y[i] : 0;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(sum, part[0]);
}

__global__ void transpose(int rows, int cols, IN a, OUT b) {
    int i = X, j = Y;
    if (i < rows && j < cols) b[j * rows + i] = a[i * cols + j];
}

__device__ float normal_cdf(float x) {
    float k = 1 / (1 + 0.2316419f * fabsf(x));
    float poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * poly;
    return x > 0 ? 1 - tail : tail;
}

__global__ void blackscholes(int n, float rate, float vol, IN spot, IN strike, IN years, OUT call) {
    int i = X;
    if (i >= n) return;
    float spread = vol * sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * vol * vol) * years[i]) / spread;
    call[i] = spot[i] * normal_cdf(d1) - strike[i] * expf(-rate * years[i]) * normal_cdf(d1 - spread);
}

template <int N>
__global__ void smallmm(int count, const double *__restrict__ a, const double *__restrict__ b, double *__restrict__ c) {
    int at = X, e = at / (N * N), i = at / N % N, j = at % N;
    if (e >= count) return;
    double sum = 0;
    for (int k = 0; k < N; k++) sum += a[(e * N + i) * N + k] * b[(e * N + k) * N + j];
    c[at] = sum;
}

__global__ void magicfilter(int n, int ndat, const double *__restrict__ taps, const double *__restrict__ x,
                            double *__restrict__ y) {
    int j = Y * 32 + X % 32, i = X / 32;
    if (i >= n || j >= ndat) return;
    double sum = 0;
    for (int l = -8; l <= 7; l++) sum += x[j * n + (i + l + n) % n] * taps[l + 8];
    y[i * ndat + j] = sum;
}

__global__ void gemm(int m, int n, int p, IN a, IN b, OUT c) {
    int j = X, i = Y;
    if (i >= m || j >= n) return;
    float sum = 0;
    for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
    c[i * n + j] += sum;
}

__global__ void spmv(int rows, const int *__restrict__ start, const int *__restrict__ col, IN value, IN x, OUT y) {
    int r = X;
    if (r >= rows) return;
    float sum = 0;
    for (int k = start[r]; k < start[r + 1]; k++) sum += value[k] * x[col[k]];
    y[r] = sum;
}

__global__ void histogram(int n, const uint8_t *__restrict__ bytes, uint32_t *bins) {
    int i = X;
    if (i < n) atomicAdd(&bins[bytes[i]], 1);
}

__global__ void nbody(int n, float soft, IN pos, IN mass, OUT acc) {
    int i = X;
    if (i >= n) return;
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = pos[j] - pos[i], dy = pos[n + j] - pos[n + i], dz = pos[2 * n + j] - pos[2 * n + i];
        float inv = rsqrtf(dx * dx + dy * dy + dz * dz + soft), s = mass[j] * inv * inv * inv;
        ax += s * dx, ay += s * dy, az += s * dz;
    }
    acc[i] = ax, acc[n + i] = ay, acc[2 * n + i] = az;
}

__global__ void element(const int *__restrict__ node, IN d, IN weight, IN u, float *force) {
    __shared__ float own[5][5][5], flux[3][5][5][5];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, at = blockIdx.x * 125 + k * 25 + j * 5 + i;
    own[k][j][i] = u[node[at]];
    __syncthreads();
    float gx = 0, gy = 0, gz = 0, sum = 0;
    for (int l = 0; l < 5; l++) {
        gx += d[i * 5 + l] * own[k][j][l];
        gy += d[j * 5 + l] * own[k][l][i];
        gz += d[k * 5 + l] * own[l][j][i];
    }
    flux[0][k][j][i] = weight[at] * gx, flux[1][k][j][i] = weight[at] * gy, flux[2][k][j][i] = weight[at] * gz;
    __syncthreads();
    for (int l = 0; l < 5; l++)
        sum += d[l * 5 + i] * flux[0][k][j][l] + d[l * 5 + j] * flux[1][k][l][i] + d[l * 5 + k] * flux[2][l][j][i];
    atomicAdd(&force[node[at]], -sum);
}

__global__ void laplace(int h, int w, const uint8_t *__restrict__ src, uint8_t *__restrict__ dst) {
    int x = X + 3, y = Y + 1;
    if (x >= 3 * (w - 1) || y >= h - 1) return;
    int sum = 10 * src[y * w * 3 + x];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum -= src[(y + dy) * w * 3 + x + dx * 3];
    dst[y * w * 3 + x] = (uint8_t)min(max(sum, 0), 255);
}

__global__ void mandelbrot(int h, int w, int limit, int *count) {
    int x = X, y = Y, n = 0;
    if (x >= w || y >= h) return;
    float cr = -2 + 3 * (float)x / (float)w, ci = -1 + 2 * (float)y / (float)h, zr = cr, zi = ci;
    for (; n < limit && zr * zr + zi * zi <= 4; n++) {
        float t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = t;
    }
    count[y * w + x] = n;
}

__global__ void jacobi(int nj, int ni, IN w, IN a, OUT b) {
    int i = X, j = Y, at = j * ni + i;
    if (i < 1 || j < 1 || i >= ni - 1 || j >= nj - 1) return;
    b[at] = w[0] * a[at - 1] + w[1] * a[at] + w[2] * a[at + 1] + w[3] * a[at - ni] + w[4] * a[at + ni];
}

__global__ void heat3d(int n, double c, const double *__restrict__ u, double *__restrict__ v) {
    int i = X, j = Y, k = blockIdx.z, at = (k * n + j) * n + i;
    if (i < 1 || j < 1 || k < 1 || i >= n - 1 || j >= n - 1 || k >= n - 1) return;
    v[at] = (1 - 6 * c) * u[at] + c * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]);
}

__global__ void softmax(int rows, int cols, IN x, OUT y) {
    int r = X;
    if (r >= rows) return;
    float top = -INFINITY, sum = 0;
    for (int c = 0; c < cols; c++) top = fmaxf(top, x[r * cols + c]);
    for (int c = 0; c < cols; c++) sum += y[r * cols + c] = expf(x[r * cols + c] - top);
    for (int c = 0; c < cols; c++) y[r * cols + c] *= 1 / sum;
}

__global__ void gemv(int rows, int cols, IN a, IN x, OUT y) {
    int r = X;
    if (r >= rows) return;
    float sum = 0;
    for (int c = 0; c < cols; c++) sum += a[r * cols + c] * x[c];
    y[r] += sum;
}

__global__ void colsum(int rows, int cols, IN a, OUT total) {
    int c = X;
    if (c >= cols) return;
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += a[r * cols + c];
    total[c] += sum;
}

__global__ void blur(int h, int w, IN taps, IN src, OUT dst) {
    int x = X, y = Y;
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += taps[dy * 5 + dx] * src[min(max(y + dy - 2, 0), h - 1) * w + min(max(x + dx - 2, 0), w - 1)];
    dst[y * w + x] = sum;
}

__global__ void gram(int m, int n, int p, const double *__restrict__ a, const double *__restrict__ b,
                     double *__restrict__ g) {
    int j = X, i = Y;
    if (i >= m || j >= n) return;
    double sum = 0;
    for (int k = 0; k < p; k++) sum += a[i * p + k] * b[j * p + k];
    g[i * n + j] = sum;
}

__global__ void lennard_jones(int n, double cutoff, const double *__restrict__ at, double *__restrict__ force) {
    int i = X;
    if (i >= n) return;
    double fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; j++) {
        double dx = at[3 * i] - at[3 * j], dy = at[3 * i + 1] - at[3 * j + 1], dz = at[3 * i + 2] - at[3 * j + 2];
        double r2 = dx * dx + dy * dy + dz * dz;
        if (j == i || r2 >= cutoff * cutoff) continue;
        double s2 = 1 / r2, s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
        fx += f * dx, fy += f * dy, fz += f * dz;
    }
    force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
}

__global__ void luma(int n, const uint8_t *__restrict__ rgb, uint8_t *__restrict__ gray) {
    int i = X;
    if (i < n) gray[i] = (uint8_t)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8);
}

__global__ void paths(int n, IN d, OUT r) {
    int j = X, i = Y;
    if (i >= n || j >= n) return;
    float best = INFINITY;
    for (int k = 0; k < n; k++) best = fminf(best, d[i * n + k] + d[k * n + j]);
    r[i * n + j] = best;
}

__global__ void nearest(int n, int k, IN points, IN centres, int *__restrict__ label) {
    int p = X, which = 0;
    if (p >= n) return;
    float best = INFINITY;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < 8; d++) {
            float gap = points[p * 8 + d] - centres[c * 8 + d];
            distance += gap * gap;
        }
        if (distance < best) best = distance, which = c;
    }
    label[p] = which;
}

__global__ void thomas(int count, IN low, IN middle, IN high, IN rhs, OUT x) {
    int s = X, at = s * 64;
    if (s >= count) return;
    float c[64], d[64];
    c[0] = high[at] / middle[at], d[0] = rhs[at] / middle[at];
    for (int i = 1; i < 64; i++) {
        float scale = 1 / (middle[at + i] - low[at + i] * c[i - 1]);
        c[i] = high[at + i] * scale;
        d[i] = (rhs[at + i] - low[at + i] * d[i - 1]) * scale;
    }
    float last = x[at + 63] = d[63];
    for (int i = 62; i >= 0; i--) x[at + i] = last = d[i] - c[i] * last;
}

__global__ void horner(int rows, int degree, IN coefficients, IN x, OUT y) {
    int r = X;
    if (r >= rows) return;
    float value = 0;
    for (int d = 0; d < degree; d++) value = value * x[r] + coefficients[r * degree + d];
    y[r] = value;
}

__global__ void threshold(int n, uint8_t level, const uint8_t *__restrict__ src, uint8_t *__restrict__ dst) {
    int i = X;
    if (i < n) dst[i] = src[i] > level ? 255 : 0;
}

} // namespace plain

#undef X
#undef Y
#undef IN
#undef OUT
