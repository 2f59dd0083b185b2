// Stands in for NVIDIA's driver. It has three cards and real memory, runs no kernel, and prints what it is asked.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

int cuInit(unsigned flags) { return setting("STAND_IN_FAILURE", 0); }
int cuDriverGetVersion(int* version) { *version = setting("STAND_IN_VERSION", 13000); return 0; }
int cuDeviceGetCount(int* count) { *count = 3; return 0; }
int cuDeviceGet(int* card, int ordinal) { *card = ordinal; return 0; }
int cuDeviceGetName(char* name, int len, int card) { snprintf(name, len, "Card %c", 'A' + card); return 0; }

// Only the major architecture is not zero. No compiler knows that of the last card.
int cuDeviceGetAttribute(int* value, int attribute, int card) {
    *value = attribute != 75 ? 0 : card == 2 ? 99 : 8 + card;
    return 0;
}

static __thread void* current;
int cuDevicePrimaryCtxRetain(long* context, int card) { *context = card + 1; printf("[open %d]", card); return 0; }
int cuCtxGetCurrent(void** context) { *context = current; return 0; }
int cuCtxSetCurrent(void* context) { current = context; return 0; }

// It runs out after a megabyte in all.
static size_t allocated;
int cuMemAlloc_v2(void** memory, size_t len) { *memory = malloc(len); return (allocated += len) > 1 << 20 ? 2 : 0; }
int cuMemFree_v2(void* memory) { free(memory); return 0; }
int cuMemsetD8Async(void* memory, unsigned char value, size_t len) { memset(memory, value, len); return 0; }
int cuMemcpyDtoDAsync_v2(void* to, void* from, size_t len) { memcpy(to, from, len); printf("[copy]"); return 0; }
int cuMemcpyHtoDAsync_v2(void* to, void* from, size_t len) { memcpy(to, from, len); printf("[up]"); return 0; }
int cuMemcpyDtoHAsync_v2(void* to, void* from, size_t len) { memcpy(to, from, len); printf("[down]"); return 0; }
int cuStreamSynchronize() { printf("[wait]"); return 0; }

int cuModuleLoadData(long* module, const char* image) {
    *module = 1;
    printf(!memcmp(image, "\177ELF", 4) ? "[machine code]" : strstr(image, ".entry run") ? "[PTX]" : "[nonsense]");
    return 0;
}
int cuModuleGetFunction(long* function) { *function = 1; return 0; }
int cuLaunchKernel(void* function, unsigned x, unsigned y, unsigned z, unsigned threads) {
    printf("[%u groups of %u]", x * y * z, threads);
    return 0;
}

int cuEventCreate(long* event) { *event = 1; return 0; }
int cuEventRecord() { return 0; }
int cuEventDestroy_v2() { return 0; }
int cuStreamWaitEvent() { return 0; }
int cuModuleUnload() { return 0; }
int cuDevicePrimaryCtxRelease_v2() { return 0; }
