#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nvidia/bytes.hpp"
#include "nvidia/counters/profiler_support.hpp"

// Reading counter images on the host. None of it needs a GPU. Everything here throws Trouble.
namespace kprof::nvidia {

/// The names of an image's ranges, in index order. CUPTI refuses it until a CounterConfig has been made.
std::vector<std::string> range_names(const Bytes& image);

/// The passes that a CounterConfig of the same arguments would take.
int count_passes(const std::string& chip, const std::vector<std::string>& metrics, CounterApi api,
                 const Bytes& availability = {});

/// A list of metrics scheduled on a chip: the config image that collects them, and the means to evaluate
/// them. Building one takes up to seconds, so it is built once and shared. Thread-safe.
class CounterConfig {
 public:
  /// `metrics` are full names that the chip has. `availability` may be empty.
  CounterConfig(const std::string& chip, std::vector<std::string> metrics, CounterApi api,
                const Bytes& availability = {});
  ~CounterConfig();
  CounterConfig(const CounterConfig&) = delete;
  CounterConfig& operator=(const CounterConfig&) = delete;

  [[nodiscard]] const std::vector<std::string>& metrics() const;
  /// The same names, as CUPTI's parameter structs take them.
  [[nodiscard]] const char** metric_pointers() const;
  [[nodiscard]] const Bytes& image() const;
  [[nodiscard]] int passes() const;

  /// Writes one number per metric for a range or a sample. A metric that the image lacks is NaN.
  void evaluate(const Bytes& counters, std::size_t index, double* numbers) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Adds ranges up at the raw-counter level, so that percentages and rates of the sum come out right. The
/// ranges may come from many images, which must hold the same counters and need not outlive `add`.
class RangeSum {
 public:
  RangeSum();
  ~RangeSum();
  RangeSum(RangeSum&& other) noexcept;
  RangeSum& operator=(RangeSum&& other) noexcept;

  void add(const Bytes& counters, std::size_t index);
  /// An image whose range 0 is the sum so far. Only after an `add`.
  [[nodiscard]] const Bytes& image() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::nvidia
