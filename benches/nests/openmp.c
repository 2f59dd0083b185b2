// The flat nests in C with OpenMP, each with the arguments of the Rust nest of its name. Loops are exchanged
// where that gives unit strides, and inner sums are `simd` reductions.

#define _GNU_SOURCE
#include <math.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *data;
    size_t size;
} Argument;

// Without `is_parallel`, a copy of the nest runs that never calls OpenMP's runtime.
#define PRAGMA(text) _Pragma(#text)
#define NEST(name, declarations, clauses, ...)                \
    void nest_##name(const Argument *arg, int is_parallel) {  \
        if (is_parallel) {                                    \
            PRAGMA(omp parallel) {                            \
                UNWRAP declarations;                          \
                PRAGMA(omp for clauses nowait) __VA_ARGS__    \
            }                                                 \
        } else {                                              \
            UNWRAP declarations;                              \
            __VA_ARGS__                                       \
        }                                                     \
    }
#define UNWRAP(...) __VA_ARGS__
#define ARRAY(type, name, at) type *restrict name = arg[at].data
#define SIZE(name, at) const size_t name = arg[at].size
#define STATIC schedule(static)
#define SIMD PRAGMA(omp simd)
#define SUM(...) PRAGMA(omp simd reduction(+ : __VA_ARGS__))

int omp_get_thread_num(void);

void nest_pin_threads(const Argument *arg, int is_parallel) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
#pragma omp parallel
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && seen++ == omp_get_thread_num()) {
            cpu_set_t own;
            CPU_ZERO(&own);
            CPU_SET(cpu, &own);
            sched_setaffinity(0, sizeof own, &own);
        }
    }
}

#define MATRICES (ARRAY(double, c, 0); ARRAY(double, a, 1); ARRAY(double, b, 2); SIZE(n, 3))

NEST(matmul_i_j_k, MATRICES, STATIC, for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) c[i * n + j] = 0;
    for (size_t k = 0; k < n; k++)
        for (size_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
})

NEST(matmul_i_k_j, MATRICES, STATIC, for (size_t i = 0; i < n; i++) {
    for (size_t k = 0; k < n; k++)
        for (size_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
})

NEST(matvec, (ARRAY(double, y, 0); ARRAY(double, a, 1); ARRAY(double, x, 2); SIZE(h, 3); SIZE(w, 4)), STATIC,
for (size_t i = 0; i < h; i++) {
    double sum = 0;
    SUM(sum) for (size_t j = 0; j < w; j++) sum += a[i * w + j] * x[j];
    y[i] = sum;
})

NEST(sparse_rows, (ARRAY(double, y, 0); SIZE(n, 0); ARRAY(size_t, starts, 1); ARRAY(uint32_t, columns, 2);
                   ARRAY(double, entries, 3); ARRAY(double, x, 4)), STATIC,
for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t k = starts[i]; k < starts[i + 1]; k++) sum += entries[k] * x[columns[k]];
    y[i] = sum;
})

#define GRID (ARRAY(double, y, 0); ARRAY(double, x, 1); SIZE(h, 2); SIZE(w, 3))

NEST(softmax, GRID, STATIC, for (size_t i = 0; i < h; i++) {
    double top = x[i * w], sum = 0;
    PRAGMA(omp simd reduction(max : top)) for (size_t j = 0; j < w; j++) top = x[i * w + j] > top ? x[i * w + j] : top;
    SUM(sum) for (size_t j = 0; j < w; j++) sum += y[i * w + j] = exp(x[i * w + j] - top);
    SIMD for (size_t j = 0; j < w; j++) y[i * w + j] /= sum;
})

NEST(entropy, GRID, STATIC, for (size_t i = 0; i < h; i++) {
    double sum = 0;
    SUM(sum) for (size_t j = 0; j < w; j++) sum -= (x[i * w + j] + 1e-3) * log(x[i * w + j] + 1e-3);
    y[i] = sum;
})

NEST(transpose, GRID, STATIC, for (size_t j = 0; j < w; j++) {
    for (size_t i = 0; i < h; i++) y[j * h + i] = x[i * w + j];
})

// Each thread sweeps a band of columns, row by row.
NEST(column_sweep, GRID, STATIC, for (size_t band = 0; band < w; band += 32) {
    const size_t end = band + 32 < w ? band + 32 : w;
    for (size_t i = 1; i < h; i++) {
        SIMD for (size_t j = band; j < end; j++) y[i * w + j] = 0.5 * y[(i - 1) * w + j] + x[i * w + j];
    }
})

NEST(stencil_2_d, (ARRAY(double, v, 0); SIZE(h, 1); SIZE(w, 2); ARRAY(double, u, 3)), STATIC,
for (size_t i = 1; i < h - 1; i++) {
    SIMD for (size_t at = i * w + 1; at < i * w + w - 1; at++) v[at] = 0.25 * (u[at - w] + u[at + w] + u[at - 1] + u[at + 1]);
})

#define SEVEN_POINTS(name, real)                                                                      \
    NEST(name, (ARRAY(real, v, 0); SIZE(nz, 1); SIZE(ny, 2); SIZE(nx, 3); ARRAY(real, u, 4)), STATIC, \
    for (size_t k = 1; k < nz - 1; k++) {                                                             \
        for (size_t j = 1; j < ny - 1; j++) {                                                         \
            const size_t row = (k * ny + j) * nx;                                                     \
            SIMD for (size_t at = row + 1; at < row + nx - 1; at++)                                   \
                v[at] = (real)0.4 * u[at] + (real)0.1 * (u[at - 1] + u[at + 1] + u[at - nx]           \
                    + u[at + nx] + u[at - nx * ny] + u[at + nx * ny]);                                \
        }                                                                                             \
    })

SEVEN_POINTS(stencil_3_d_rows_of_16, double)
SEVEN_POINTS(stencil_3_d_rows_of_16_f32, float)
SEVEN_POINTS(stencil_3_d_long_rows, double)

// Blocks of outputs stay in the cache while the taps go by.
NEST(correlation_1_d, (ARRAY(double, y, 0); SIZE(n, 0); ARRAY(double, x, 1); ARRAY(double, weights, 2); SIZE(taps, 2)), STATIC,
for (size_t block = 0; block < n; block += 128) {
    const size_t end = block + 128 < n ? block + 128 : n;
    for (size_t i = block; i < end; i++) y[i] = 0;
    for (size_t k = 0; k < taps; k++) {
        SIMD for (size_t i = block; i < end; i++) y[i] += weights[k] * x[i + k];
    }
})

NEST(convolution_2_d, (ARRAY(float, out, 0); SIZE(h, 1); SIZE(w, 2); SIZE(m, 3); ARRAY(float, image, 4); ARRAY(float, weights, 5)),
     STATIC,
for (size_t i = 0; i < h; i++) {
    for (size_t j = 0; j < w; j++) out[i * w + j] = 0;
    for (size_t p = 0; p < m; p++)
        for (size_t q = 0; q < m; q++) {
            SIMD for (size_t j = 0; j < w; j++) out[i * w + j] += weights[p * m + q] * image[(i + p) * (w + m - 1) + j + q];
        }
})

#define BLUR(name)                                                                                  \
    NEST(name, (ARRAY(uint8_t, out, 0); ARRAY(uint8_t, image, 1); SIZE(h, 2); SIZE(w, 3)), STATIC,  \
    for (size_t y = 1; y < h - 1; y++) {                                                            \
        const uint8_t *a = image + (y - 1) * w, *b = a + w, *c = b + w;                             \
        SIMD for (size_t x = 1; x < w - 1; x++)                                                     \
            out[y * w + x] = (uint16_t)(a[x - 1] + a[x] + a[x + 1] + b[x - 1] + b[x] + b[x + 1]     \
                + c[x - 1] + c[x] + c[x + 1]) / 9;                                                  \
    })

BLUR(blur_u8)
BLUR(blur_u8_with_casts)

NEST(n_body, (ARRAY(double, out, 0); ARRAY(double, x, 1); ARRAY(double, y, 2); ARRAY(double, z, 3); ARRAY(double, mass, 4); SIZE(n, 5)),
     STATIC,
for (size_t i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    SUM(ax, ay, az) for (size_t j = 0; j < n; j++) {
        const double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        const double squared = dx * dx + dy * dy + dz * dz + 1e-3, pull = mass[j] / (squared * sqrt(squared));
        ax += pull * dx, ay += pull * dy, az += pull * dz;
    }
    out[3 * i] = ax, out[3 * i + 1] = ay, out[3 * i + 2] = az;
})

NEST(kernel_density, (ARRAY(double, density, 0); ARRAY(double, x, 1); SIZE(n, 2)), STATIC, for (size_t i = 0; i < n; i++) {
    double sum = 0;
    SUM(sum) for (size_t j = 0; j < n; j++) sum += exp(-8 * (x[i] - x[j]) * (x[i] - x[j]));
    density[i] = sum;
})

NEST(k_means, (ARRAY(size_t, labels, 0); ARRAY(double, points, 1); ARRAY(double, centres, 2); SIZE(n, 3); SIZE(d, 4); SIZE(k, 5)),
     STATIC,
for (size_t i = 0; i < n; i++) {
    double least = 1e300;
    size_t nearest = 0;
    for (size_t c = 0; c < k; c++) {
        double distance = 0;
        SUM(distance) for (size_t axis = 0; axis < d; axis++) {
            const double step = points[i * d + axis] - centres[c * d + axis];
            distance += step * step;
        }
        if (distance < least) least = distance, nearest = c;
    }
    labels[i] = nearest;
})

NEST(escape_time, (ARRAY(uint32_t, counts, 0); SIZE(n, 1)), schedule(dynamic), for (size_t row = 0; row < n; row++) {
    for (size_t column = 0; column < n; column++) {
        const double re = 3 * (column + 0.5) / n - 2, im = 2.5 * (row + 0.5) / n - 1.25;
        double x = 0, y = 0;
        uint32_t count = 0;
        for (; count < 64 && x * x + y * y <= 4; count++) {
            const double next = x * x - y * y + re;
            y = 2 * x * y + im, x = next;
        }
        counts[row * n + column] = count;
    }
})
