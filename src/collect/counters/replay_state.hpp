#pragma once

#include <optional>
#include <string>

#include "nvidia/counters/range_profiler.hpp"

namespace kprof::collect {

/// The file in which application replay keeps one GPU's passes from one run of the program to the next. It
/// exists only while passes are missing. Everything throws nvidia::Trouble.
class ReplayState {
 public:
  struct Saved {
    int passes_done = 0;
    std::uint64_t signature = 0;  ///< Of the first pass's ranges and launches.
    nvidia::ReplayPosition position;
  };

  /// A process numbers its states for each GPU.
  /// The nth state of this run continues the nth state of the run before.
  ReplayState(const std::string& folder, int device, const nvidia::CounterConfig& config);

  /// Returns nothing in the first run. Throws for a state that another program, GPU or metric set has left.
  [[nodiscard]] std::optional<Saved> load() const;
  void save(const Saved& saved) const;
  void remove() const;

 private:
  std::string path_;
  std::uint64_t program_;
  std::uint64_t gpu_;
  std::uint64_t metrics_;
};

}  // namespace kprof::collect
