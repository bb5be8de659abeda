#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collect/core/outcome.hpp"
#include "metrics/resolve.hpp"
#include "model/values.hpp"

// From counter images to values that can be trusted. None of it needs a GPU.
namespace kprof::collect {

struct CounterValues {
  model::Values values;
  Outcome outcome;
  bool summed = false;
};

/// Evaluates one config's images into values whose columns also have room for the time
/// and the derived values.
class ImageReader {
 public:
  /// `time_name` is what `gpu__time_duration.sum` means here: `elapsed` or `kernel_time`.
  ImageReader(std::shared_ptr<const nvidia::CounterConfig> config,
              const std::vector<metrics::Derived>& derived, const char* time_name);

  /// Checks that counts came back, and that at least `expected_warps` started.
  [[nodiscard]] CounterValues read(const nvidia::Bytes& image, std::size_t index,
                                   double expected_warps = 0) const;
  /// Nothing if the metrics do not include the warps launched. Otherwise whether these values hold any.
  [[nodiscard]] std::optional<bool> saw_warps(const model::Values& values) const;
  [[nodiscard]] const std::shared_ptr<const nvidia::CounterConfig>& config() const { return config_; }

 private:
  friend class CounterSum;

  std::shared_ptr<const nvidia::CounterConfig> config_;
  std::shared_ptr<const model::Columns> columns_;
  std::optional<std::size_t> warps_;
  std::optional<std::size_t> duration_;
  std::vector<std::size_t> sums_;          // plain `.sum` counts, which are never NaN and always add up
  std::vector<std::size_t> not_additive_;  // rates, percentages and ratios
};

/// The sum of several readings. NVPERF adds them at the raw-counter level. Where it refuses, or its counts
/// are not the sums of the parts', only the values that add up are given.
class CounterSum {
 public:
  explicit CounterSum(std::shared_ptr<const ImageReader> reader) : reader_(std::move(reader)) {}

  /// `part` is what `ImageReader::read` gave for that row of that image. A first part stays in its image,
  /// since a total of one part needs no combiner. So call `detach` before that image changes.
  void add(const CounterValues& part, const nvidia::Bytes& image, std::size_t row);
  void add(const CounterSum& other);
  void detach();
  void worsen(Outcome outcome) { sum_.outcome.worsen(std::move(outcome)); }

  CounterValues finish(Recorder& recorder);

 private:
  void add_to_combiner(const nvidia::Bytes& image, std::size_t row);
  [[nodiscard]] model::Values combine() const;

  std::shared_ptr<const ImageReader> reader_;
  CounterValues sum_;
  std::size_t parts_ = 0;
  const nvidia::Bytes* image_of_only_part_ = nullptr;  // null once the combiner has every part
  std::size_t row_of_only_part_ = 0;
  std::optional<nvidia::RangeSum> combined_;
  std::optional<std::string> refusal_;
};

}  // namespace kprof::collect
