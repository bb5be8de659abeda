#pragma once

// What kprof/doctest.hpp, kprof/benchmark.hpp and kprof/json.hpp are built on. Nothing in kprof::detail is
// promised.

#include <memory>
#include <string>
#include <string_view>

#include "kprof/export.h"
#include "kprof/measurement.hpp"
#include "kprof/record.hpp"

namespace kprof::detail {

/// Whether the user allows a value to be skipped, in code or with KPROF_UNMEASURED=skip, and the record's
/// status blames the machine and not the test. Throws Error for a bad variable.
KPROF_API bool may_skip(const Record& record, bool allowed_in_code);

KPROF_API Labels labels_of(const MeasureOptions& options);

/// The JSON of a report that holds only this record and its kernels.
KPROF_API std::string report_json_of(const Record& record);

/// Watches which values this thread reads from records, from its construction until `finish`.
class KPROF_API BudgetCheck {
 public:
  enum class Outcome { met, failed, skipped };
  struct Result {
    Outcome outcome = Outcome::failed;
    std::string explanation;  ///< The figures and findings, or why a value is absent. Empty if it was met.
  };

  BudgetCheck();
  ~BudgetCheck();
  BudgetCheck(const BudgetCheck&) = delete;
  BudgetCheck& operator=(const BudgetCheck&) = delete;

  /// `how` is the expression with its values put in, or the error that it threw.
  Result finish(std::string_view expression, bool held, std::string_view how, bool skipping_allowed);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::detail
