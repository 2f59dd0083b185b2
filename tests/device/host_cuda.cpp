// Enough of CUDA to run one dispatch on the host. It reads the grid and the buffers from its input, and writes
// the buffers back. The threads of a block are coroutines, which yield at a barrier.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static

struct uint3 { unsigned x, y, z; };
typedef uint3 dim3;
static uint3 threadIdx, blockIdx, blockDim, gridDim;

template <typename T> T min(T a, T b) { return a < b ? a : b; }
template <typename T> T max(T a, T b) { return a > b ? a : b; }
float __int_as_float(int bits) { float value; memcpy(&value, &bits, 4); return value; }
unsigned atomicExch(unsigned* place, unsigned value) { unsigned old = *place; *place = value; return old; }
#define ATOMIC(name, result) template <typename T> T name(T* place, T value) { T old = *place; *place = result; return old; }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicMin, min(old, value))
ATOMIC(atomicMax, max(old, value))
template <typename T> T atomicCAS(T* place, T expected, T value) { T old = *place; if (old == expected) *place = value; return old; }

struct Pointer { void* address; template <typename T> operator T*() { return (T*)address; } };
static void* buffers[67];
void call();
extern const bool has_barriers;

static ucontext_t scheduler, threads[256];
static char stacks[256][1 << 16];
static unsigned current, finished;
void __syncthreads() { swapcontext(&threads[current], &scheduler); }
static void coroutine() { call(); finished++; }

static uint3 position(unsigned k, uint3 extent) { return {k % extent.x, k / extent.x % extent.y, k / extent.x / extent.y}; }

static void run_block() {
    const unsigned count = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned k = 0; has_barriers && k < count; k++) {
        getcontext(&threads[k]);
        threads[k].uc_stack.ss_sp = stacks[k];
        threads[k].uc_stack.ss_size = sizeof stacks[k];
        threads[k].uc_link = &scheduler;
        makecontext(&threads[k], coroutine, 0);
    }
    // Backwards, so that a result cannot lean on the order of a plain loop.
    for (finished = 0; finished < count;) {
        for (current = count; current-- > 0;) {
            threadIdx = position(current, blockDim);
            if (has_barriers) swapcontext(&scheduler, &threads[current]); else coroutine();
        }
    }
}

static void take(void* place, size_t len) { if (fread(place, 1, len, stdin) != len) abort(); }

int main() {
    unsigned count, lens[67];
    take(&gridDim, 12), take(&blockDim, 12), take(&count, 4);
    for (unsigned k = 0; k < count; k++) take(&lens[k], 4), take(buffers[k] = malloc(lens[k]), lens[k]);
    for (unsigned k = gridDim.x * gridDim.y * gridDim.z; k-- > 0;) blockIdx = position(k, gridDim), run_block();
    for (unsigned k = 1; k < count; k++) fwrite(buffers[k], 1, lens[k], stdout);
}
