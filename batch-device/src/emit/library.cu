typedef int i32;
typedef unsigned int u32;
typedef long long I64;
typedef unsigned long long U64;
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
template <typename T> __device__ bool is_finite(T x) { return x - x == T(0); }

// Rust's casts saturate, where C's are undefined.
template <typename T> __device__ i32 to_i32(T x) {
    return x != x ? 0 : x >= T(2147483648.0) ? 2147483647 : x <= T(-2147483648.0) ? -2147483647 - 1 : i32(x);
}
template <typename T> __device__ u32 to_u32(T x) { return x >= T(4294967296.0) ? 4294967295u : x > T(0) ? u32(x) : 0u; }
template <typename T> __device__ I64 to_I64(T x) {
    const I64 most = 9223372036854775807ll;
    return x != x ? 0 : x >= T(9223372036854775808.0) ? most : x <= T(-9223372036854775808.0) ? -most - 1 : I64(x);
}
template <typename T> __device__ U64 to_U64(T x) { return x >= T(18446744073709551616.0) ? ~0ull : x > T(0) ? U64(x) : 0ull; }
#define to_I64_f32 to_I64
#define to_I64_f64 to_I64
#define to_U64_f32 to_U64
#define to_U64_f64 to_U64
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

// Stores `next` if the place still holds the bits of `old`.
template <typename Word, typename T> __device__ bool replace(T* place, T old, T next) {
    Word words[2];
    memcpy(&words[0], &old, sizeof old);
    memcpy(&words[1], &next, sizeof next);
    return atomicCAS((Word*)place, words[0], words[1]) == words[0];
}
