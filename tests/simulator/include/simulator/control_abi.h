/* What the simulator exports beside NVIDIA's API. Tests use it through control.hpp. */
#ifndef KPROF_SIMULATOR_CONTROL_ABI_H
#define KPROF_SIMULATOR_CONTROL_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kprof_sim_event {
  const char* call;
  const char* kind;
  const char* detail;
  int direct, in_callback, waits, measured, device;
  uint32_t stream;
};

struct kprof_sim_recorded_launch {
  const char* name;
  uint32_t stream, grid[3], block[3];
  uint64_t start_ns, duration_ns;
};

uint64_t kprof_sim_calls(const char* pattern, int direct_only);
void kprof_sim_reset_calls(void);
void kprof_sim_visit_events(void (*visit)(void* user, const struct kprof_sim_event*), void* user);
void kprof_sim_clear_events(void);
void kprof_sim_record_events(int on);
void kprof_sim_set_fault(const char* name, int on);
void kprof_sim_clear_faults(void);
void kprof_sim_fail_call(const char* function, uint64_t nth);
void kprof_sim_fault_next_kernel(void);
void kprof_sim_idle(uint64_t ns);
void kprof_sim_script_kernel(uint64_t duration_ns, int64_t start_ns);
void kprof_sim_script_sample(uint64_t start_ns, uint64_t end_ns, size_t count, const char* const* patterns,
                             const double* values);
void kprof_sim_script_stall(const char* kernel, uint64_t offset, const char* reason, uint64_t weight);
void kprof_sim_script_callee_stall(const char* kernel, const char* callee, uint64_t offset,
                                   const char* reason, uint64_t weight);
void kprof_sim_script_count(const char* kernel, uint64_t offset, const char* metric, uint64_t value);
void kprof_sim_script_resources(const char* kernel, uint32_t registers, uint32_t static_shared,
                                uint32_t local);
void kprof_sim_clear_script(void);
int kprof_sim_recorded_launch_at(size_t index, struct kprof_sim_recorded_launch* launch);

#ifdef __cplusplus
}
#endif
#endif
