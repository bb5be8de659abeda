// The other side of simulator/control.hpp.
#include <algorithm>

#include "core/call.hpp"
#include "core/faults.hpp"
#include "core/machine.hpp"
#include "core/script.hpp"
#include "simulator/control_abi.h"

using sim::CallCounts;
using sim::Locked;

uint64_t kprof_sim_calls(const char* pattern, int direct_only) {
  const Locked lock;
  std::string_view wanted = pattern;
  const bool is_prefix = !wanted.empty() && wanted.back() == '*';
  if (is_prefix) wanted.remove_suffix(1);
  uint64_t total = 0;
  sim::for_each_count([&](const std::string& name, const CallCounts& counts) {
    if (std::string_view(name).substr(0, is_prefix ? wanted.size() : name.size()) != wanted) return;
    total += direct_only != 0 ? counts.direct : counts.all;
  });
  return total;
}

void kprof_sim_reset_calls() {
  const Locked lock;
  sim::for_each_count([](const std::string&, CallCounts& counts) { counts.all = counts.direct = 0; });
}

void kprof_sim_visit_events(void (*visit)(void*, const kprof_sim_event*), void* user) {
  const Locked lock;
  sim::for_each_event([&](const sim::Event& e) {
    const auto flag = [](bool set) { return set ? 1 : 0; };
    const kprof_sim_event event{e.call,
                                e.kind,
                                e.symbol != nullptr ? e.symbol : e.detail.c_str(),
                                flag(e.direct),
                                flag(e.in_callback),
                                flag(e.waits),
                                flag(e.measured),
                                e.device,
                                e.stream};
    visit(user, &event);
  });
}

void kprof_sim_clear_events() {
  const Locked lock;
  sim::clear_events();
}

void kprof_sim_record_events(int on) {
  const Locked lock;
  sim::record_events(on != 0);
}

void kprof_sim_set_fault(const char* name, int on) {
  const Locked lock;
  sim::set_fault(name, on != 0);
}

void kprof_sim_clear_faults() {
  const Locked lock;
  sim::clear_faults();
  sim::for_each_count([](const std::string&, CallCounts& counts) { counts.fail_at = 0; });
  sim::machine().fault_next_kernel = false;
}

void kprof_sim_fail_call(const char* function, uint64_t nth) {
  const Locked lock;
  CallCounts& counts = sim::counts_of(function);
  counts.fail_at = counts.ever + nth;
}

void kprof_sim_fault_next_kernel() {
  const Locked lock;
  sim::machine().fault_next_kernel = true;
}

void kprof_sim_idle(uint64_t ns) {
  const Locked lock;
  for (const sim::Context& context : sim::machine().contexts) {
    for (const sim::Stream* stream : context.streams) sim::skip_to(stream->ready_ns);
    if (context.profiler != nullptr) context.profiler->idled(ns);
  }
  sim::machine().skipped_ns += ns;
}

void kprof_sim_script_kernel(uint64_t duration_ns, int64_t start_ns) {
  const Locked lock;
  sim::ScriptedKernel& kernel = sim::script().kernels.emplace_back();
  kernel.duration_ns = duration_ns;
  if (start_ns >= 0) kernel.start_ns = static_cast<uint64_t>(start_ns);
}

void kprof_sim_script_sample(uint64_t start_ns, uint64_t end_ns, size_t count, const char* const* patterns,
                             const double* values) {
  const Locked lock;
  sim::ScriptedSample sample{start_ns, end_ns, {}};
  for (size_t i = 0; i < count; ++i) sample.values.emplace_back(patterns[i], values[i]);
  sim::script().samples.push_back(std::move(sample));
  sim::script().has_samples = true;
}

void kprof_sim_script_stall(const char* kernel, uint64_t offset, const char* reason, uint64_t weight) {
  const Locked lock;
  sim::script().stalls.push_back({kernel, offset, reason, weight});
}

void kprof_sim_script_callee_stall(const char* kernel, const char* callee, uint64_t offset,
                                   const char* reason, uint64_t weight) {
  const Locked lock;
  sim::script().stalls.push_back({kernel, offset, reason, weight, callee});
}

void kprof_sim_script_count(const char* kernel, uint64_t offset, const char* metric, uint64_t value) {
  const Locked lock;
  sim::script().counts.push_back({kernel, offset, metric, value});
}

void kprof_sim_script_resources(const char* kernel, uint32_t registers, uint32_t static_shared,
                                uint32_t local) {
  const Locked lock;
  sim::script().resources.push_back({kernel, registers, static_shared, local});
}

void kprof_sim_clear_script() {
  const Locked lock;
  sim::script() = {};
}

int kprof_sim_recorded_launch_at(size_t index, kprof_sim_recorded_launch* launch) {
  const Locked lock;
  if (index >= sim::playback().timeline.size()) return 0;
  const sim::TimelineLaunch& l = sim::playback().timeline[index];
  *launch = {
      l.name,     l.stream,     {l.grid[0], l.grid[1], l.grid[2]}, {l.block[0], l.block[1], l.block[2]},
      l.start_ns, l.duration_ns};
  return 1;
}
