// The kernels in C with OpenMP. `Kernels` in src/contender/mod.rs says what each computes.

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define BINS 256
#define ESCAPE_LIMIT 32
#define NEAR 0.25

void openmp_empty(size_t n) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; i++) {
        // What Rust's `black_box` does.
        size_t kept = i;
        __asm__ volatile("" : : "r"(&kept) : "memory");
    }
}

void openmp_axpy(size_t n, double a, const double *restrict x, double *restrict y) {
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < n; i++) y[i] += a * x[i];
}

void openmp_triad(size_t n, double a, const double *restrict x, const double *restrict z, double *restrict y) {
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < n; i++) y[i] = x[i] + a * z[i];
}

// Several vectors of partial sums hide the latency of the addition; a `simd` reduction keeps only one.
static inline double dot_in_lanes(size_t n, const double *restrict x, const double *restrict z) {
    double lanes[8] = {0}, sum = 0;
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
#pragma omp simd
        for (size_t lane = 0; lane < 8; lane++) lanes[lane] += x[i + lane] * z[i + lane];
    }
    for (; i < n; i++) sum += x[i] * z[i];
    for (size_t lane = 0; lane < 8; lane++) sum += lanes[lane];
    return sum;
}

static inline double dot_by_simd(size_t n, const double *restrict x, const double *restrict z) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) sum += x[i] * z[i];
    return sum;
}

double openmp_dot(size_t n, const double *restrict x, const double *restrict z, size_t lane_shares) {
    double sum = 0;
    if (lane_shares) {
#pragma omp parallel for schedule(static) reduction(+ : sum)
        for (size_t share = 0; share < lane_shares; share++) {
            size_t start = n * share / lane_shares, end = n * (share + 1) / lane_shares;
            sum += dot_in_lanes(end - start, x + start, z + start);
        }
    } else {
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
        for (size_t i = 0; i < n; i++) sum += x[i] * z[i];
    }
    return sum;
}

void openmp_sin(size_t n, const double *restrict x, double *restrict y) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; i++) y[i] = sin(x[i]);
}

void openmp_stencil_2d(size_t n, const double *restrict x, double *restrict y) {
#pragma omp parallel for schedule(static)
    for (size_t i = 1; i < n - 1; i++) {
#pragma omp simd
        for (size_t j = 1; j < n - 1; j++) {
            size_t at = i * n + j;
            y[at] = 0.2 * (x[at] + x[at - 1] + x[at + 1] + x[at - n] + x[at + n]);
        }
    }
}

void openmp_stencil_3d(size_t n, const double *restrict x, double *restrict y) {
#pragma omp parallel for schedule(static)
    for (size_t i = 1; i < n - 1; i++) {
        for (size_t j = 1; j < n - 1; j++) {
#pragma omp simd
            for (size_t k = 1; k < n - 1; k++) {
                size_t at = (i * n + j) * n + k;
                y[at] = 0.125 * (x[at] + x[at - 1] + x[at + 1] + x[at - n] + x[at + n] + x[at - n * n] + x[at + n * n]);
            }
        }
    }
}

void openmp_dense(size_t n, const double *restrict matrix, const double *restrict x, double *restrict y, int in_lanes) {
    if (in_lanes) {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < n; i++) y[i] = dot_in_lanes(n, matrix + i * n, x);
    } else {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < n; i++) y[i] = dot_by_simd(n, matrix + i * n, x);
    }
}

struct csr {
    size_t rows;
    const uint32_t *starts, *columns;
    const double *values;
};

static inline double row_times(struct csr a, size_t i, const double *restrict x) {
    double sum = 0;
    for (size_t k = a.starts[i]; k < a.starts[i + 1]; k++) sum += a.values[k] * x[a.columns[k]];
    return sum;
}

void openmp_sparse(struct csr a, const double *restrict x, double *restrict y) {
#pragma omp parallel for schedule(static) firstprivate(a)
    for (size_t i = 0; i < a.rows; i++) y[i] = row_times(a, i, x);
}

void openmp_columns(size_t n, const double *restrict x, double *restrict y) {
#pragma omp parallel for schedule(static)
    for (size_t j = 0; j < n; j++) {
        double above = y[j];
        for (size_t i = 1; i < n; i++) y[i * n + j] = above = 0.5 * above + x[i * n + j];
    }
}

// gcc runs this twice as fast as `reduction(+ : bins[:BINS])`.
void openmp_histogram(size_t n, const uint8_t *restrict keys, uint32_t *restrict bins) {
#pragma omp parallel
    {
        uint32_t own[BINS] = {0};
#pragma omp for schedule(static) nowait
        for (size_t i = 0; i < n; i++) own[keys[i]]++;
#pragma omp critical
        for (size_t bin = 0; bin < BINS; bin++) bins[bin] += own[bin];
    }
}

static inline double near_before(const double *restrict x, size_t i) {
    uint64_t count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t j = 0; j < i; j++) count += fabs(x[i] - x[j]) < NEAR;
    return count;
}

// A count that is kept as a float needs no 64-bit integer vectors.
static inline double near_before_as_float(const double *restrict x, size_t i) {
    double count = 0, own = x[i];
#pragma omp simd reduction(+ : count)
    for (size_t j = 0; j < i; j++) count += fabs(own - x[j]) < NEAR ? 1.0 : 0.0;
    return count;
}

void openmp_triangle(size_t n, const double *restrict x, double *restrict y, int on_demand, int as_float) {
    if (on_demand) {
#pragma omp parallel for schedule(dynamic, 16)
        for (size_t i = 0; i < n; i++) y[i] = as_float ? near_before_as_float(x, i) : near_before(x, i);
    } else {
#pragma omp parallel for schedule(static, 8)
        for (size_t i = 0; i < n; i++) y[i] = as_float ? near_before_as_float(x, i) : near_before(x, i);
    }
}

static inline void mandelbrot_row(size_t n, size_t i, double *restrict row) {
    double step = 1.0 / n, im = 1.25 * step * i;
    for (size_t j = 0; j < n; j++) {
        double re = 2.5 * step * j - 2.0, a = 0, b = 0;
        int count = 0;
        for (; count < ESCAPE_LIMIT && a * a + b * b <= 4.0; count++) {
            double next = a * a - b * b + re;
            b = 2.0 * a * b + im;
            a = next;
        }
        row[j] = count;
    }
}

void openmp_mandelbrot(size_t n, double *restrict y, int on_demand) {
    if (on_demand) {
#pragma omp parallel for schedule(dynamic)
        for (size_t i = 0; i < n; i++) mandelbrot_row(n, i, y + i * n);
    } else {
#pragma omp parallel for schedule(static, 1)
        for (size_t i = 0; i < n; i++) mandelbrot_row(n, i, y + i * n);
    }
}

// One parallel region for the whole solve. Each sum is cleared while the threads are busy with another loop, so
// that it needs no barrier of its own.
void openmp_solve(struct csr a, double goal, const double *restrict b, double *restrict x, double *restrict r,
                  double *restrict p, double *restrict q) {
    double pq = 0, rr = 0;
#pragma omp parallel firstprivate(a)
    {
#pragma omp for simd schedule(static) reduction(+ : rr)
        for (size_t i = 0; i < a.rows; i++) {
            x[i] = 0;
            r[i] = p[i] = b[i];
            rr += b[i] * b[i];
        }
        double residual = rr, enough = goal * residual;
#pragma omp barrier
        while (residual > enough) {
#pragma omp master
            rr = 0;
#pragma omp for schedule(static) reduction(+ : pq)
            for (size_t i = 0; i < a.rows; i++) {
                q[i] = row_times(a, i, p);
                pq += p[i] * q[i];
            }
            double alpha = residual / pq;
#pragma omp for simd schedule(static) reduction(+ : rr)
            for (size_t i = 0; i < a.rows; i++) {
                x[i] += alpha * p[i];
                r[i] -= alpha * q[i];
                rr += r[i] * r[i];
            }
            double beta = rr / residual;
            residual = rr;
#pragma omp master
            pq = 0;
#pragma omp for simd schedule(static)
            for (size_t i = 0; i < a.rows; i++) p[i] = r[i] + beta * p[i];
        }
    }
}
