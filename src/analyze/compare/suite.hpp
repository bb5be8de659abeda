#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analyze/compare/gates.hpp"
#include "analyze/compare/pairing.hpp"
#include "analyze/compare/suite_noise.hpp"

namespace kprof::analyze {

/// Takes a second look at each time, in the light of all the others. It only ever softens a verdict.
///
/// First `add` every pair, then call `estimate_noise` once, and then `revise` each pair's comparison.
class Suite {
 public:
  /// The options must outlive it.
  explicit Suite(const CompareOptions::Data& options) : options_(options) {}

  /// Both sides must hold records, all usable.
  void add(const Pairing& pairing, const std::vector<Gate>& gates);
  void estimate_noise();
  void revise(const Pairing& pairing, RecordComparison& record);

  /// What the suite showed, where that decided a verdict.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  /// One metric, such as `kernel_time`, over all the pairs that have it.
  struct Times {
    std::map<std::pair<const Record*, const Record*>, std::size_t> index;  ///< By each side's first record.
    std::vector<SuiteTime> changes;
    SuiteNoise noise;
    std::size_t excused = 0;
    std::size_t strays = 0;
  };

  [[nodiscard]] bool applies_to(const Gate& gate) const;

  const CompareOptions::Data& options_;
  std::map<std::string, Times> metrics_;
};

}  // namespace kprof::analyze
