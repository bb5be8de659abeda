/* Launches empty kernels through the driver API, from C or C++, with no need of the CUDA Toolkit. */
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void** context, int device);
int cuCtxSetCurrent(void* context);
int cuModuleLoadData(void** module, const void* image);
int cuModuleGetFunction(void** function, void* module, const char* name);
int cuLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void* stream, void** arguments,
                   void** extra);
#ifdef __cplusplus
}
#endif

#define EXPECT(...)                                                             \
  do {                                                                          \
    if (!(__VA_ARGS__)) {                                                       \
      fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
      exit(1);                                                                  \
    }                                                                           \
  } while (0)

#define WARPS "sm__warps_launched.sum"

static void* loaded_kernels;

static void start_cuda(void) {
  void* context = NULL;
  EXPECT(cuInit(0) == 0 && cuDevicePrimaryCtxRetain(&context, 0) == 0 && cuCtxSetCurrent(context) == 0);
  EXPECT(cuModuleLoadData(&loaded_kernels,
                          ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry gemm() { ret; }\n.visible .entry softmax() { ret; }\n") == 0);
}

/* `kernel` is "gemm" or "softmax". Each block is one warp. */
static void launch(const char* kernel, unsigned warps) {
  void* function = NULL;
  EXPECT(cuModuleGetFunction(&function, loaded_kernels, kernel) == 0);
  EXPECT(cuLaunchKernel(function, warps, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL) == 0);
}
