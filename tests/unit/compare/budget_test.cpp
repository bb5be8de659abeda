#include "kprof/budget.hpp"

#include "made_reports.hpp"
#include "support/errors.hpp"

using kprof::Status;
using kprof::detail::BudgetCheck;
using Outcome = BudgetCheck::Outcome;

namespace {

kprof::Record record_that_is(Status status) {
  return made::report({made::range("r", {{made::instructions, {900, 1000, 1200}}}).status(status)})
      .records()[0];
}

/// Evaluates `record.get(metric) <= limit`, which holds for an empty optional.
BudgetCheck::Result weigh(const kprof::Record& record, const char* metric, double limit, bool may_skip) {
  BudgetCheck check;
  const bool held = record.get(metric) <= limit;
  return check.finish("x <= limit", held, "sides", may_skip);
}

}  // namespace

TEST_CASE("a budget that is not met shows the figures that it read") {
  CHECK(weigh(record_that_is(Status::ok), "instructions", 1000, false).outcome == Outcome::met);
  const auto result = weigh(record_that_is(Status::ok), "instructions", 999, true);
  CHECK(result.outcome == Outcome::failed);
  CHECK_CONTAINS(result.explanation, "instructions = 1,000 inst (median of 3, from 900 inst to 1,200 inst)");
}

TEST_CASE("a budget on something that was not measured never passes") {
  for (const Status status : {Status::ok, Status::incomplete, Status::unstable, Status::suspect,
                              Status::empty, Status::launch_failed, Status::unavailable}) {
    const auto strict = weigh(record_that_is(status), "dram_bytes", 1e9, false);
    CHECK(strict.outcome == Outcome::failed);
    CHECK_CONTAINS(strict.explanation, "has no value for \"dram_bytes\"");
    const bool machines_fault = status == Status::incomplete || status == Status::unavailable;
    CHECK(weigh(record_that_is(status), "dram_bytes", 1e9, true).outcome ==
          (machines_fault ? Outcome::skipped : Outcome::failed));
  }
}
