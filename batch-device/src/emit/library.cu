typedef int i32;
typedef unsigned int u32;
typedef float f32;
typedef double f64;

template <typename T, u32 N> struct array {
    T items[N];
    __device__ T& operator[](u32 k) { return items[k]; }
    __device__ const T& operator[](u32 k) const { return items[k]; }
};

// The first thread to fail leaves its report.
__device__ inline void fail(u32* status, u32 fault, u32 first, u32 second) {
    if (atomicExch(status, 1u) == 0u) { status[1] = fault; status[2] = first; status[3] = second; }
}

__device__ inline f32 infinity_f32() { return __int_as_float(0x7f800000); }
__device__ inline f64 infinity_f64() { return infinity_f32(); }
__device__ inline f32 nan_f32() { return __int_as_float(0x7fc00000); }
__device__ inline f64 nan_f64() { return nan_f32(); }
template <typename T> __device__ bool is_nan(T x) { return x != x; }

// Rust's casts saturate, where C's are undefined.
template <typename T> __device__ i32 to_i32(T x) {
    return x != x ? 0 : x >= T(2147483648.0) ? 2147483647 : x <= T(-2147483648.0) ? -2147483647 - 1 : i32(x);
}
template <typename T> __device__ u32 to_u32(T x) { return x >= T(4294967296.0) ? 4294967295u : x > T(0) ? u32(x) : 0u; }
#define to_i32_f32 to_i32
#define to_i32_f64 to_i32
#define to_u32_f32 to_u32
#define to_u32_f64 to_u32

template <typename T> __device__ T powi(T x, i32 n) {
    T result = T(1);
    for (u32 rest = n < 0 ? 0u - u32(n) : u32(n); rest != 0u; rest >>= 1, x *= x) {
        if (rest & 1u) result *= x;
    }
    return n < 0 ? T(1) / result : result;
}
