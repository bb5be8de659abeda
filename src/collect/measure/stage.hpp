#pragma once

#include <optional>
#include <string>

#include "collect/core/settings.hpp"
#include "collect/engine/contexts.hpp"
#include "nvidia/device/checkpoint.hpp"

namespace kprof::collect {

/// Puts a context's memory and cache into the same state before each run of a measurement. Once the context
/// or its session has ended, it does nothing. Its steps throw nvidia::Trouble.
class Stage {
 public:
  /// The arguments must outlive it. `name` is the measurement's.
  Stage(Services& services, ContextState& context, const std::string& name,
        const MeasureOptions::Data& options)
      : services_(services), context_(context), name_(name), options_(options) {}
  ~Stage() { drop_saved_memory(); }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Allocates what flushing L2 needs, and saves a copy of device memory, as far as the options ask for them.
  /// Call it before the first run, and after `drop_saved_memory`.
  void allocate_and_save();
  /// Frees the copy of device memory, so that memory may be allocated again. It only diagnoses a failure.
  void drop_saved_memory();
  /// Returns false if the options ask for no restoring.
  bool restore_memory();
  /// Waits for the GPU, and then flushes L2 if the options ask for a cold cache.
  void ready_cache();

 private:
  Services& services_;
  ContextState& context_;
  const std::string& name_;
  const MeasureOptions::Data& options_;
  std::optional<nvidia::Checkpoint> checkpoint_;
};

}  // namespace kprof::collect
