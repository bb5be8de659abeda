#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/mutex.hpp"
#include "kprof/metric_set.hpp"
#include "nvidia/counters/host_object.hpp"

namespace kprof::metrics {

/// `dram__bytes` of `dram__bytes.sum.per_second`. Some names have dots before their unit's `__` too.
std::string_view base_of(std::string_view metric);

/// Names such as `SM_A.TriageCompute.sm__cycles_active` repeat plain ones, pinned to a group of counters.
inline bool is_pinned(std::string_view base) { return base.find('.') != std::string_view::npos; }

/// A unit as reports name it, from CUPTI's for the plain sum or ratio:
/// `cycle/s` for `gpc_cycle` and `.avg.per_second`.
std::string unit_with_suffix(std::string_view base_unit, std::string_view suffix);

/// The metrics of one chip.
/// Whether a name exists is read from CUPTI's lists, never from a call's failure. Thread-safe.
class Catalogue {
 public:
  struct Base {
    std::string name;
    nvidia::MetricType type;
  };

  /// Built once for the life of the process. `availability` matters only for a chip that is newer than CUPTI.
  static const Catalogue& of(const std::string& chip,
                             nvidia::CounterApi api = nvidia::CounterApi::range_profiler,
                             const nvidia::Bytes& availability = {});

  [[nodiscard]] const std::string& chip() const { return chip_; }
  /// Sorted by name.
  [[nodiscard]] const std::vector<Base>& bases() const { return bases_; }
  [[nodiscard]] const Base* find_base(std::string_view name) const;
  /// Whether it is a base name with a suffix that it takes.
  [[nodiscard]] bool has(std::string_view metric) const;
  [[nodiscard]] const std::vector<std::string>& suffixes(const Base& base) const;
  /// The full names that a base name stands for, the most useful first.
  static std::vector<std::string> roll_ups(const Base& base);
  static std::string main_roll_up(const Base& base);
  /// Of a full name that the chip has.
  [[nodiscard]] MetricInfo describe(const std::string& metric) const;

 private:
  Catalogue(const std::string& chip, nvidia::CounterApi api, const nvidia::Bytes& availability);

  std::string chip_;
  std::vector<Base> bases_;
  std::array<std::vector<std::string>, 3> suffixes_;  // By type.
  mutable base::Mutex host_mutex_{base::Rank::metric_host};
  mutable nvidia::HostObject host_ KPROF_GUARDED_BY(host_mutex_);
};

}  // namespace kprof::metrics
