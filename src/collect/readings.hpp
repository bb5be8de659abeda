#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collect/verdict.hpp"
#include "metrics/resolve.hpp"
#include "report/values.hpp"

// From counter images to values that can be trusted. None of it needs a GPU.
namespace kprof::collect {

struct Reading {
  report::Values values;
  Verdict verdict;
  bool summed = false;
};

/// Evaluates one config's images into values whose columns also have room for the time and the derived
/// values.
class Reader {
 public:
  /// `time_name` is what `gpu__time_duration.sum` means here: `elapsed` or `kernel_time`.
  Reader(std::shared_ptr<const nvidia::CounterConfig> config, const std::vector<metrics::Derived>& derived,
         const char* time_name);

  /// Checks that counts came back, and that at least `expected_warps` started.
  [[nodiscard]] Reading read(const nvidia::Bytes& image, std::size_t index, double expected_warps = 0) const;
  [[nodiscard]] const std::shared_ptr<const nvidia::CounterConfig>& config() const { return config_; }

 private:
  friend class Total;

  std::shared_ptr<const nvidia::CounterConfig> config_;
  std::shared_ptr<const report::Columns> columns_;
  std::optional<std::size_t> warps_;
  std::optional<std::size_t> duration_;
  std::vector<std::size_t> sums_;          // plain `.sum` counts, which are never NaN and always add up
  std::vector<std::size_t> not_additive_;  // rates, percentages and ratios
};

/// The sum of several readings. NVPERF adds them at the raw-counter level. Where it refuses, or its counts
/// are not the sums of the parts', only the values that add up are given.
class Total {
 public:
  explicit Total(std::shared_ptr<const Reader> reader) : reader_(std::move(reader)) {}

  /// `part` is what `Reader::read` gave for that range of that image.
  void add(const Reading& part, const nvidia::Bytes& image, std::size_t index);
  /// For a total that will have no other part, and so needs no combiner.
  void add_only(const Reading& part);
  void worsen(Verdict verdict) { sum_.verdict.worsen(std::move(verdict)); }

  [[nodiscard]] std::size_t parts() const { return parts_; }
  Reading finish(Recorder& recorder);

 private:
  [[nodiscard]] report::Values combine() const;

  std::shared_ptr<const Reader> reader_;
  Reading sum_;
  std::size_t parts_ = 0;
  std::optional<nvidia::RangeSum> combined_;
  std::optional<std::string> refusal_;
};

}  // namespace kprof::collect
