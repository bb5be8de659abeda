#include "../compare/made_reports.hpp"
#include "kprof/kprof.hpp"
#include "nvidia/trouble.hpp"
#include "support/c_api.hpp"

using namespace kprof;

namespace {

template <class Action>
std::string code_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.code());
  }
  return "nothing was thrown";
}

}  // namespace

#define CHECK_CODE(expression, code) CHECK(code_of([&] { static_cast<void>(expression); }) == (code))

TEST_CASE("an error's code tells its kind") {
  const Report report =
      made::report({made::range("once", made::count(1)), made::range("twice", made::count(1)),
                    made::range("twice", made::count(1))});
  CHECK_CODE(Options().set("mode", "sideways"), "bad_options");
  CHECK_CODE(KernelFilter("regex:("), "bad_options");
  CHECK_CODE(report.at("once")["dram_bytes"], "not_measured");
  CHECK_CODE(report.at("once").stats("dram_bytes"), "not_measured");
  CHECK_CODE(report.at("never"), "no_such_record");
  CHECK_CODE(report.at("twice"), "ambiguous_record");
  CHECK_CODE(annotate(report, report), "unsuitable_report");
  CHECK_CODE(compare(report, Report()), "unsuitable_report");
  CHECK_CODE(to_string(report, Format::trace), "unsuitable_report");
  CHECK_CODE(Report::load("no/such/file.json"), "unreadable_file");
  CHECK_CODE(Report::parse("{"), "unreadable_file");
  CHECK_CODE(report.save("/dev/null/report.json"), "output_failed");
}

TEST_CASE("trouble in the environment has its diagnostic's code") {
  CHECK_CODE(throw nvidia::Trouble({"no_driver", "there is no driver", "Install it."}), "no_driver");
}

TEST_CASE("a program's own error has a code too") {
  struct OwnError : Error {
    using Error::Error;
  };
  CHECK_CODE(throw Error("my own"), "bad_options");
  CHECK_CODE(throw OwnError("my own"), "bad_options");
}

TEST_CASE("the C API gives the code of the latest failure") {
  const std::string json = to_string(made::report({made::range("once", made::count(1))}), Format::json);
  OwnedReport report;
  KPROF_OK(kprof_report_parse(json.data(), json.size(), report.out()));
  double value = 0;
  CHECK(kprof_record_value(record_at(report, "once"), "dram_bytes", &value) == KPROF_ERROR);
  CHECK(std::string(kprof_last_error_code()) == "not_measured");
  CHECK(kprof_record_value(nullptr, "dram_bytes", &value) == KPROF_ERROR_ARGUMENT);
  CHECK(value_of(record_at(report, "once"), "instructions") == 1);
  CHECK(std::string(kprof_last_error_code()) == "bad_argument");
}
