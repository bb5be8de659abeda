// Lets a test watch and steer the simulator. Everything is looked up at run time, so the same binary runs on
// a real GPU, where present() is false, queries give nothing and commands do nothing. Link with -ldl.
#pragma once

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "control_abi.h"

namespace simulator {
namespace detail {

inline void* symbol(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

template <class Function, class... Arguments>
auto invoke(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<Function*>(symbol(name));
  using Result = decltype(function(arguments...));
  return function != nullptr ? function(arguments...) : Result();
}

}  // namespace detail

#define KPROF_SIM_CALL(name, ...) detail::invoke<decltype(kprof_sim_##name)>("kprof_sim_" #name, __VA_ARGS__)

inline bool present() { return detail::symbol("kprof_sim_calls") != nullptr; }

/// Calls so far of an exported function, by its exact symbol ("cuMemAlloc_v2") or a prefix ("cupti*", "*").
inline uint64_t calls(const std::string& pattern) { return KPROF_SIM_CALL(calls, pattern.c_str(), 0); }

/// The same without the runtime API and the driver calls that it makes: in a CUDA C++ program, kprof's calls.
inline uint64_t direct_calls(const std::string& pattern = "*") {
  return KPROF_SIM_CALL(calls, pattern.c_str(), 1);
}

inline void reset_calls() { detail::invoke<void()>("kprof_sim_reset_calls"); }

/// One call into CUDA, CUPTI or NVPERF, logged as it took effect: what a launch's enter callback did comes
/// before the launch, and what its exit callback did comes after.
struct Event {
  std::string call;  ///< The exported symbol.
  /// "launch", "graph", "captured", "copy", "memset", "sync", "enable", "disable", "config", "start", "stop",
  /// "push", "pop", "clear", "decode", "save", "restore", "lost" for a launch that CUPTI kept from running,
  /// or "call" for the rest. Runtime API calls are all "call": the driver call that does the work has the
  /// kind. "enable" to "decode" are the Range Profiler's.
  std::string kind;
  std::string detail;        ///< A launch's symbol, a pushed name, or the bytes of a copy, memset or clear.
  bool direct = false;       ///< Neither a runtime API call nor made by one.
  bool in_callback = false;  ///< Made inside a CUPTI callback.
  bool waits = false;        ///< It waited for the GPU, or may on hardware (Start, Stop, Push, Pop, Decode).
  bool measured = false;     ///< Work that the Range Profiler counted.
  int device = -1;
  uint32_t stream = 0;  ///< The id that cuptiGetStreamId gives.
};

/// The newest million events, oldest first; with `kind`, only those of that kind.
inline std::vector<Event> events(const std::string& kind = "") {
  std::vector<Event> all;
  void (*append)(void*, const kprof_sim_event*) = [](void* user, const kprof_sim_event* e) {
    static_cast<std::vector<Event>*>(user)->push_back({e->call, e->kind, e->detail, e->direct != 0,
                                                       e->in_callback != 0, e->waits != 0, e->measured != 0,
                                                       e->device, e->stream});
  };
  KPROF_SIM_CALL(visit_events, append, static_cast<void*>(&all));
  std::vector<Event> chosen;
  for (Event& event : all) {
    if (kind.empty() || event.kind == kind) chosen.push_back(std::move(event));
  }
  return chosen;
}

inline void clear_events() { detail::invoke<void()>("kprof_sim_clear_events"); }

/// On at the start. While off, the simulator allocates nothing for a launch that is not profiled or traced.
inline void record_events(bool on) { KPROF_SIM_CALL(record_events, on ? 1 : 0); }

/// Takes the names of KPROF_SIM_FAULT.
inline void set_fault(const std::string& name, bool on = true) {
  KPROF_SIM_CALL(set_fault, name.c_str(), on ? 1 : 0);
}

/// Also withdraws fail_call() and fault_next_kernel().
inline void clear_faults() { detail::invoke<void()>("kprof_sim_clear_faults"); }

/// The nth call of `function` from now fails, once, and has no effect.
inline void fail_call(const std::string& function, uint64_t nth = 1) {
  KPROF_SIM_CALL(fail_call, function.c_str(), nth);
}

/// The next launch succeeds, but from the next wait on its context answers with error 700 until it is reset.
inline void fault_next_kernel() { detail::invoke<void()>("kprof_sim_fault_next_kernel"); }

/// Every GPU finishes its work and then stands idle for this long. No real time passes.
inline void idle(uint64_t ns) { KPROF_SIM_CALL(idle, ns); }

/// Queues the duration of one kernel; each kernel that runs takes the next entry.
inline void script_kernel(uint64_t duration_ns) { KPROF_SIM_CALL(script_kernel, duration_ns, int64_t{-1}); }

/// The same with its traced start, in script time: zero is the moment of the first such launch.
inline void script_kernel_at(uint64_t start_ns, uint64_t duration_ns) {
  KPROF_SIM_CALL(script_kernel, duration_ns, static_cast<int64_t>(start_ns));
}

/// Queues one PM sample, in script time. Script before sampling starts: the sampler then gives only its junk
/// first sample and these. A metric takes the value of the first text that occurs in its name ("" always
/// does), or else 0.
inline void script_sample(uint64_t start_ns, uint64_t end_ns,
                          const std::vector<std::pair<std::string, double>>& values) {
  std::vector<const char*> patterns;
  std::vector<double> numbers;
  for (const auto& value : values) {
    patterns.push_back(value.first.c_str());
    numbers.push_back(value.second);
  }
  KPROF_SIM_CALL(script_sample, start_ns, end_ns, values.size(), patterns.data(), numbers.data());
}

/// The PC samples of every kernel with `kernel` in its symbol then fall only on its scripted instructions, in
/// proportion to their weights. `reason` is a plain one, such as "long_scoreboard".
inline void script_stall(const std::string& kernel, uint64_t offset, const std::string& reason,
                         uint64_t weight = 1) {
  KPROF_SIM_CALL(script_stall, kernel.c_str(), offset, reason.c_str(), weight);
}

/// The same, for an instruction of a function that the kernel calls and that was linked separately (`-rdc`).
/// `callee` is its whole symbol.
inline void script_callee_stall(const std::string& kernel, const std::string& callee, uint64_t offset,
                                const std::string& reason, uint64_t weight = 1) {
  KPROF_SIM_CALL(script_callee_stall, kernel.c_str(), callee.c_str(), offset, reason.c_str(), weight);
}

/// Each launch of such a kernel adds `value` to a SASS metric, by CUPTI's name, at that instruction.
inline void script_count(const std::string& kernel, uint64_t offset, const std::string& metric,
                         uint64_t value) {
  KPROF_SIM_CALL(script_count, kernel.c_str(), offset, metric.c_str(), value);
}

/// What the compiler gave every kernel with `kernel` in its symbol. Call it before that kernel's first use.
inline void script_resources(const std::string& kernel, uint32_t registers, uint32_t static_shared_bytes,
                             uint32_t local_bytes) {
  KPROF_SIM_CALL(script_resources, kernel.c_str(), registers, static_shared_bytes, local_bytes);
}

/// Forgets scripted kernels, samples and instructions, and the zero of script time.
inline void clear_script() { detail::invoke<void()>("kprof_sim_clear_script"); }

struct RecordedLaunch {
  std::string name;
  uint32_t stream = 0;  ///< As recorded; create one stream for each value.
  std::array<uint32_t, 3> grid{}, block{};
  uint64_t start_ns = 0, duration_ns = 0;
};

/// The launches of the timeline file in KPROF_SIM_PLAYBACK. Launch functions of these names in this order,
/// with no dynamic shared memory, and each gets its recorded start, duration, registers and shared memory.
inline std::vector<RecordedLaunch> recorded_launches() {
  std::vector<RecordedLaunch> launches;
  kprof_sim_recorded_launch l{};
  while (KPROF_SIM_CALL(recorded_launch_at, launches.size(), &l) != 0) {
    launches.push_back({l.name,
                        l.stream,
                        {{l.grid[0], l.grid[1], l.grid[2]}},
                        {{l.block[0], l.block[1], l.block[2]}},
                        l.start_ns,
                        l.duration_ns});
  }
  return launches;
}

#undef KPROF_SIM_CALL

}  // namespace simulator
