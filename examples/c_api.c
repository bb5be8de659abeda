/* kprof from plain C: a range, a repeated measurement, and the figures of both.
 *
 *   cc c_api.c $(pkg-config --cflags --libs kprof) -I/usr/local/cuda/include -lcuda */

#include <cuda.h>
#include <kprof/kprof.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 1024, THREADS = 256 };

/* values[blockIdx.x * blockDim.x + threadIdx.x] *= 2 */
static const char* const twice_ptx =
    ".version 7.0\n"
    ".target sm_75\n"
    ".address_size 64\n"
    ".visible .entry twice(.param .u64 values) {\n"
    "  .reg .u32 %block, %width, %thread, %index;\n"
    "  .reg .u64 %address;\n"
    "  .reg .f32 %value;\n"
    "  mov.u32 %block, %ctaid.x;\n"
    "  mov.u32 %width, %ntid.x;\n"
    "  mov.u32 %thread, %tid.x;\n"
    "  mad.lo.u32 %index, %block, %width, %thread;\n"
    "  ld.param.u64 %address, [values];\n"
    "  mad.wide.u32 %address, %index, 4, %address;\n"
    "  ld.f32 %value, [%address];\n"
    "  add.f32 %value, %value, %value;\n"
    "  st.f32 [%address], %value;\n"
    "  ret;\n"
    "}\n";

struct work {
  CUfunction kernel;
  CUdeviceptr values;
};

static void check_cuda(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "CUDA failed with error %d\n", (int)result);
  exit(EXIT_FAILURE);
}

static void check(kprof_result result) {
  if (result == KPROF_SUCCESS) return;
  fprintf(stderr, "%s\n", kprof_last_error());
  exit(EXIT_FAILURE);
}

static struct work prepare(void) {
  struct work work;
  CUdevice device;
  CUcontext context;
  CUmodule module;
  check_cuda(cuInit(0));
  check_cuda(cuDeviceGet(&device, 0));
  check_cuda(cuDevicePrimaryCtxRetain(&context, device));
  check_cuda(cuCtxSetCurrent(context));
  check_cuda(cuModuleLoadData(&module, twice_ptx));
  check_cuda(cuModuleGetFunction(&work.kernel, module, "twice"));
  check_cuda(cuMemAlloc(&work.values, sizeof(float) * BLOCKS * THREADS));
  return work;
}

/* A kprof_callback: anything but zero, here a CUDA error, ends the measurement. */
static int launch(void* user) {
  struct work* work = user;
  void* arguments[] = {&work->values};
  return (int)cuLaunchKernel(work->kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL);
}

int main(void) {
  struct work work = prepare();

  kprof_session* session;
  check(kprof_session_create(NULL, &session));

  kprof_range* range = kprof_range_begin("once");
  check_cuda((CUresult)launch(&work));
  kprof_range_end(range);

  check(kprof_session_measure(session, "repeated", launch, &work, NULL, NULL));

  kprof_report* report;
  check(kprof_session_report(session, &report));
  kprof_session_destroy(session);
  check(kprof_report_write(report, KPROF_FORMAT_TABLE, stdout));

  const kprof_record* record; /* const, so it is the report's and needs no destroying */
  double warps;
  check(kprof_report_at(report, "once", &record));
  check(kprof_record_value(record, "sm__warps_launched.sum", &warps));
  printf("\nonce: %.0f warps\n", warps);

  const kprof_stats* time;
  check(kprof_report_at(report, "repeated", &record));
  check(kprof_record_stats(record, "kernel_time", &time));
  printf("repeated: %.0f to %.0f ns in %zu runs\n", time->min, time->max, time->samples_count);

  kprof_report_destroy(report);
  return warps == BLOCKS * THREADS / 32.0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
