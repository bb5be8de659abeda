#include "kprof/budget.hpp"
#include "base/text/variable_names.hpp"

#include <algorithm>
#include <set>

#include "analyze/compare/pair_comparison.hpp"
#include "base/text/settings.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "kprof/error.hpp"
#include "model/read_log.hpp"
#include "model/short_names.hpp"
#include "select/record_name.hpp"

namespace kprof::detail {
namespace {

std::string why_unmeasured(const Record& record, const std::string& metric) {
  try {
    static_cast<void>(record[metric]);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::string figure_line(const Record& record, const std::string& metric) {
  const model::ShortName* entry = model::find_short_name(analyze::gate_name(metric));
  const std::string_view unit = analyze::is_time(metric) ? "ns" : entry == nullptr ? "" : entry->unit;
  const Stats stats = record.stats(metric);
  std::string line = metric + " = " + text::quantity(record[metric], unit);
  if (stats.min != stats.max) {
    line += " (median of " + std::to_string(stats.samples.size()) + ", from " +
            text::quantity(stats.min, unit) + " to " + text::quantity(stats.max, unit) + ")";
  }
  return "    " + text::printable(line) + "\n";
}

std::string figures_and_findings(const model::ReadLog& reads) {
  std::string text;
  std::set<const Record::Data*> shown;
  for (const auto& first : reads) {
    const Record& record = first.first;
    if (!shown.insert(&record.data()).second) continue;
    const std::string name = select::shown_full_name(record);
    text += "  " + text::printable(analyze::pair_title(name, record.labels(), record.rank())) + "\n";
    std::set<std::string> metrics;
    for (const auto& [read, metric] : reads) {
      if (&read.data() == &record.data() && metrics.insert(metric).second)
        text += figure_line(record, metric);
    }
    for (const Finding& finding : record.findings()) {
      text += text::wrapped("    - ",
                            text::printable(finding.id + ": " + finding.message + " " + finding.advice));
    }
  }
  return text;
}

}  // namespace

bool may_skip(const Record& record, bool allowed_in_code) {
  const auto word = text::variable(text::unmeasured_variable);
  const bool allowed =
      word ? text::read_choice(text::unmeasured_variable, *word, {"fail", "skip"}) == 1 : allowed_in_code;
  return allowed && (record.status() == Status::unavailable || record.status() == Status::incomplete);
}

struct BudgetCheck::State {
  model::ReadLog reads;
  model::ReadLog* outer = std::exchange(model::read_log, &reads);
};

BudgetCheck::BudgetCheck() : state_(std::make_unique<State>()) {}

BudgetCheck::~BudgetCheck() { model::read_log = state_->outer; }

BudgetCheck::Result BudgetCheck::finish(std::string_view expression, bool held, std::string_view how,
                                        bool skipping_allowed) {
  model::read_log = state_->outer;
  const std::string budget = "budget " + std::string(expression);

  // An absent value decides even where the expression held, as `m.get("x") <= 5` does for an empty optional.
  Result absent{Outcome::skipped, {}};
  for (const auto& [record, metric] : state_->reads) {
    if (record.get(metric)) continue;
    if (!may_skip(record, skipping_allowed)) absent.outcome = Outcome::failed;
    absent.explanation += "\n  " + text::printable(why_unmeasured(record, metric));
  }
  if (!absent.explanation.empty()) {
    absent.explanation.insert(
        0, (absent.outcome == Outcome::skipped ? "SKIPPED " : "") + budget + ": not measured");
    return absent;
  }
  if (held) return {Outcome::met, {}};
  return {Outcome::failed,
          budget + " is not met: " + std::string(how) + "\n" + figures_and_findings(state_->reads)};
}

}  // namespace kprof::detail
