static inline float normal_cdf(float x) {
    float k = 1 / (1 + 0.2316419f * abs(x));
    float poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * poly;
    return x > 0 ? 1 - tail : tail;
}

export void blackscholes(uniform int64 n, uniform float rate, uniform float vol, const uniform float spot[],
                         const uniform float strike[], const uniform float years[], uniform float call[]) {
    foreach (i = 0 ... (uniform int)n) {
        float spread = vol * sqrt(years[i]);
        float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * vol * vol) * years[i]) / spread;
        call[i] = spot[i] * normal_cdf(d1) - strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - spread);
    }
}

export void mandelbrot(uniform int64 h, uniform int64 w, uniform int limit, uniform int count[]) {
    for (uniform int y = 0; y < h; y++) {
        foreach (x = 0 ... (uniform int)w) {
            float cr = -2 + 3 * (float)x / (uniform float)w, ci = -1 + 2 * (uniform float)y / (uniform float)h;
            float zr = cr, zi = ci;
            int n = 0;
            for (; n < limit; n++) {
                if (zr * zr + zi * zi > 4) break;
                float t = zr * zr - zi * zi + cr, u = 2 * zr * zi + ci;
                unmasked {
                    zr = t;
                    zi = u;
                }
            }
            count[y * (uniform int)w + x] = n;
        }
    }
}

export void nbody(uniform int64 size, uniform float soft, const uniform float pos[], const uniform float mass[],
                  uniform float acc[]) {
    const uniform int n = size;
    foreach (i = 0 ... n) {
        float x = pos[i], y = pos[n + i], z = pos[2 * n + i], ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < n; j++) {
            float dx = pos[j] - x, dy = pos[n + j] - y, dz = pos[2 * n + j] - z;
            float inv = rsqrt(dx * dx + dy * dy + dz * dz + soft);
            float s = mass[j] * inv * inv * inv;
            ax += s * dx;
            ay += s * dy;
            az += s * dz;
        }
        acc[i] = ax;
        acc[n + i] = ay;
        acc[2 * n + i] = az;
    }
}
