#pragma once

#include <array>
#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "nvidia/subscriber.hpp"
#include "select/selector.hpp"

namespace kprof::collect {

/// Gives launches their identity. A kernel's name is read once, and found by its handle from then on, so the
/// cost of a launch does not depend on the name's length. Only `forget_handles` is thread-safe.
class LaunchBook {
 public:
  struct KnownKernel {
    std::shared_ptr<const Kernel> names;
    std::uint64_t hash = 0;
    select::LaunchSelector::KernelState* state = nullptr;
  };

  LaunchBook(const KernelFilter& filter, bool replayed) : selector_(filter, replayed) {}

  const KnownKernel& kernel(const nvidia::WorkCall& call) {
    refresh();
    const Recent& recent = recent_[slot_of(call.function)];
    return recent.kernel != nullptr && recent.handle == call.function ? *recent.kernel : look_up(call);
  }
  /// Nothing until `remember_stream` has been told.
  std::optional<std::uint32_t> stream(const nvidia::WorkCall& call);
  void remember_stream(const nvidia::WorkCall& call, std::uint32_t id) { streams_[stream_key(call)] = id; }
  /// The driver reuses the handles of unloaded kernels and destroyed streams.
  void forget_handles() { stale_.store(true, std::memory_order_release); }

  std::uint64_t next_id() { return launches_++; }
  [[nodiscard]] std::uint64_t launches() const { return launches_; }
  select::LaunchSelector& selector() { return selector_; }

 private:
  using StreamKey = std::pair<std::uint32_t, std::uintptr_t>;
  static StreamKey stream_key(const nvidia::WorkCall& call) { return {call.context_id, call.stream.key()}; }

  void refresh() {
    if (stale_.load(std::memory_order_acquire)) clear();
  }
  void clear();
  // A small table in front of `by_handle_`, which divides to find its bucket.
  struct Recent {
    void* handle = nullptr;
    const KnownKernel* kernel = nullptr;
  };
  static std::size_t slot_of(void* handle) {
    return reinterpret_cast<std::uintptr_t>(handle) * 0x9e3779b97f4a7c15 >> 54;
  }
  const KnownKernel& look_up(const nvidia::WorkCall& call);
  const KnownKernel& learn(const nvidia::WorkCall& call);

  select::LaunchSelector selector_;
  std::unordered_map<std::string, KnownKernel> by_symbol_;
  std::unordered_map<void*, const KnownKernel*> by_handle_;
  std::array<Recent, 1024> recent_{};
  std::map<StreamKey, std::uint32_t> streams_;
  std::atomic<bool> stale_{false};
  std::uint64_t launches_ = 0;
};

/// How often each kernel has been launched with each shape under each path, by the hash of all that.
using Occurrences = std::unordered_map<std::uint64_t, std::uint32_t>;

}  // namespace kprof::collect
