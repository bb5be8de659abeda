#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collect/core/outcome.hpp"
#include "collect/source/cubins.hpp"
#include "collect/source/sample_weights.hpp"

namespace kprof::collect {

/// What some launches gave in all, and what kept others from giving anything.
struct SourceTotals {
  std::int64_t samples = 0;
  std::int64_t dropped_samples = 0;
  std::int64_t unattributed_samples = 0;
  double cycles = 0;  ///< That those three kinds of samples stand for, added up over the SMs.
  std::int64_t executions = 0;
  std::uint64_t sampled_launches = 0;
  std::uint64_t counted_launches = 0;
  std::uint64_t missed_launches = 0;
  Outcome first_miss;
  std::optional<Diagnostic> overflow;  ///< Of the first launch that filled the GPU's buffer.
  bool is_measurement = false;         ///< The launches are those of a Session::measure.

  void add(const SourceTotals& other);
  [[nodiscard]] std::uint64_t launches() const {
    return sampled_launches + counted_launches + missed_launches;
  }
  /// Gives the record these as values, and a status if launches were missed.
  void apply(Record::Data& record) const;
};

/// The samples and counts of one build of a kernel, added up over its launches in one configuration.
struct KernelProfile {
  Record::Data first_launch;  ///< With no values. Its path is the part that all the launches share.
  CubinMatch cubin;
  FiguresByPeriod instructions;
  SourceTotals totals;
  bool is_in_graph = false;
  /// From the cubin, once `calls` has needed them.
  std::optional<std::set<std::string_view>> callees;

  void set_cubin(CubinMatch match);
  /// Whether its cubin shows that the kernel calls this device function.
  bool calls(const std::string& symbol);
  /// Adds one function's figures. Returns their totals, which it leaves to the caller to add.
  SourceTotals add(const nvidia::SourceReading& reading, const nvidia::SourceReading::Function& function);
};

/// Gives the record its totals, and the tables of these kernels. It says what they lack, in the record's
/// reason and in diagnostics.
void add_lines(Record::Data& record, const SourceTotals& totals,
               const std::vector<const KernelProfile*>& kernels, Recorder& recorder);

}  // namespace kprof::collect
