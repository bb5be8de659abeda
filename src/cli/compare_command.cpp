#include <algorithm>
#include <iostream>

#include "base/text/strings.hpp"
#include "cli/command.hpp"
#include "kprof/compare.hpp"

namespace kprof::cli {
namespace {

int run_compare(const Arguments& arguments) {
  // Each option is named for the setting that it makes.
  CompareOptions options;
  for (const auto& [parameter, values] : arguments.given) {
    if (!text::starts_with(parameter, "--") || parameter == "--format") continue;
    std::string setting = parameter.substr(2);
    std::replace(setting.begin(), setting.end(), '-', '_');
    for (const auto& value : values) options.set(setting, value);
  }
  const Report base = Report::load(arguments.value("BASE"));
  const Comparison comparison = compare(base, Report::load(arguments.value("NEW")), options);
  write(std::cout, comparison, parse_format(arguments.format));
  return comparison.passed() ? exit_success : exit_failed_check;
}

const Registration compare_command(
    {"compare",
     "Hold a run against its baseline, and exit 1 if it regressed",
     {{"BASE", Takes::required, "The baseline: a kprof report, or a CSV export of Nsight Compute"},
      {"NEW", Takes::required, "The run to judge, in either form"},
      {"--pair", Takes::any_number,
       "Compare OLD in the baseline with NEW in the new run, by the names that tables print", "OLD=NEW"},
      {"--tolerance", Takes::any_number, "The change to overlook, as in kernel_time=5%; also gates a metric",
       "[METRIC=]PERCENT"},
      {"--floor", Takes::any_number,
       "The amount to overlook however small the baseline, as in kernel_time=2us", "[METRIC=]AMOUNT"},
      {"--direction", Takes::any_number, "What is better: lower, higher or equal", "[METRIC=]WORD"},
      {"--ignore", Takes::any_number, "Leave this metric out of the comparison", "METRIC"},
      {"--require", Takes::any_number, "Fail unless both sides of every pair have this metric", "METRIC"},
      {"--fail-on", Takes::optional, "regressed (the default), or inconclusive as well", "VERDICT"},
      {"--allow-different", Takes::any_number, "Compare across another gpu, mode or cache", "WHAT"}},
     run_compare,
     {"text", "json", "markdown", "github", "junit"}});

}  // namespace
}  // namespace kprof::cli
