#include "../compare/made_reports.hpp"
#include "kprof/kprof.hpp"
#include "session/read_settings.hpp"
#include "support/errors.hpp"

using namespace kprof;

namespace {

// `value` after it has been moved from, by construction and then by assignment.
template <class Value>
std::vector<Value> moved_from(const Value& value) {
  static_assert(std::is_nothrow_move_constructible_v<Value> && std::is_nothrow_move_assignable_v<Value>);
  std::vector<Value> sources(2, value);
  Value target(std::move(sources[0]));
  target = std::move(sources[1]);
  return sources;
}

Report two_kernels() {
  return made::report({made::kernel("gemm", made::count(100)), made::kernel("softmax", made::count(200))},
                      Mode::kernels);
}

}  // namespace

TEST_CASE("a report that was moved from is empty, and can be used in every way") {
  for (const Report& report : moved_from(two_kernels())) {
    CHECK(report.records().empty());
    CHECK(report.select(KernelFilter("gemm")).find_all("gemm").empty());
    CHECK(to_string(report, Format::json) == to_string(Report(), Format::json));
    CHECK_ERROR(report.at("gemm"), "the report has no records");
  }
}

TEST_CASE("a move hands a report's records over, even to the report itself") {
  Report first = two_kernels();
  const Record* records = first.records().data();
  Report second = std::move(first);
  first = std::move(second);
  Report& alias = first;
  first = std::move(alias);
  CHECK(first.records().data() == records);
}

TEST_CASE("a record, a filter or options that were moved from keep their value") {
  const Report report = two_kernels();
  for (const Record& record : moved_from(report.at("gemm"))) CHECK(record["instructions"] == 100);
  for (const Measurement& measured : moved_from(Measurement(report.at("gemm"))))
    CHECK(measured.name() == "gemm");
  for (const KernelFilter& filter : moved_from(KernelFilter("softmax"))) {
    CHECK(report.select(filter).records().size() == 1);
  }
  for (const CompareOptions& options : moved_from(CompareOptions().require("dram_bytes"))) {
    CHECK(!compare(report, report, options).passed());
  }
  for (const Options& options : moved_from(Options().mode(Mode::timeline))) {
    CHECK(options.data().mode == Mode::timeline);
  }
  for (const MeasureOptions& options : moved_from(MeasureOptions().repeats(9)))
    CHECK(options.data().repeats == 9);
  const RangeFilter ranges("step");
  for (const RangeFilter& filter : moved_from(ranges)) CHECK(&filter.data() == &ranges.data());
  const MetricSet metrics("basic");
  for (const MetricSet& set : moved_from(metrics)) CHECK(&set.data() == &metrics.data());
}
