#include "render/comparison/ci_formats.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "analyze/compare/pair_comparison.hpp"
#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "render/comparison/phrases.hpp"
#include "render/github.hpp"

namespace kprof::render {
namespace {

/// A pair, or a failure that is no pair's verdict, such as a missing record.
struct Case {
  std::string name;
  const RecordComparison* record = nullptr;
  std::vector<std::string> failures;

  [[nodiscard]] bool is_undecided() const {
    return failures.empty() && record->verdict == Verdict::inconclusive;
  }
};

/// A Comparison does not say which pair a failure is about. But each pair that fails with a verdict has one
/// sentence that says so, and these sentences are in the order of the pairs.
class VerdictMatcher {
 public:
  VerdictMatcher(const Comparison& comparison, Verdict verdict)
      : records_(comparison.records), verdict_(verdict) {}

  /// The position of the pair whose verdict this failure states.
  std::optional<std::size_t> match(const std::string& failure) {
    for (; next_ < records_.size(); ++next_) {
      const auto& metrics = records_[next_].metrics;
      const auto first = std::find_if(metrics.begin(), metrics.end(), [&](const MetricComparison& metric) {
        return metric.verdict == verdict_;
      });
      if (first == metrics.end()) continue;
      const std::string word = std::string(" ") + to_string(verdict_);
      if (text::contains(failure, word + " in " + first->metric) || text::contains(failure, word + ": "))
        return next_++;
      break;
    }
    return std::nullopt;
  }

 private:
  const std::vector<RecordComparison>& records_;
  Verdict verdict_;
  std::size_t next_ = 0;
};

std::vector<Case> cases_of(const Comparison& comparison) {
  std::vector<Case> cases;
  // CI services follow a test by its name, so each must have its own.
  std::map<std::string, int> uses;
  const auto unique = [&](const std::string& name) {
    const int use = ++uses[name];
    return use == 1 ? name : name + " #" + std::to_string(use);
  };
  for (const RecordComparison& record : comparison.records)
    cases.push_back({unique(analyze::pair_title(record.name, record.labels, record.rank)), &record, {}});

  VerdictMatcher regressed(comparison, Verdict::regressed);
  VerdictMatcher inconclusive(comparison, Verdict::inconclusive);
  for (const std::string& failure : comparison.failures) {
    auto pair = regressed.match(failure);
    if (!pair) pair = inconclusive.match(failure);
    if (pair) {
      cases[*pair].failures.push_back(failure);
    } else {
      cases.push_back({unique(failure), nullptr, {failure}});
    }
  }
  return cases;
}

/// `kernel_time regressed: 100 us -> 120 us (+20.0%; allowed 5.0%, noise 2.1%)`
std::string metric_sentence(const MetricComparison& metric) {
  return metric.metric + " " + to_string(metric.verdict) + ": " + text::quantity(metric.base, metric.unit) +
         " -> " + text::quantity(metric.current, metric.unit) + " (" + signed_change(metric) + "; allowed " +
         against_baseline(metric.allowed, metric) +
         (metric.noise > 0 ? ", noise " + against_baseline(metric.noise, metric) : "") +
         (metric.note.empty() ? "" : "; " + metric.note) + ")";
}

/// Its failures and its figures, one a line. A pair that changed shows only the metrics that did.
std::string case_text(const Case& item) {
  std::vector<std::string> lines = item.failures;
  if (item.record != nullptr) {
    if (!item.record->detail.empty()) lines.push_back(item.record->detail);
    for (const MetricComparison& metric : item.record->metrics) {
      if (metric.verdict != Verdict::unchanged || item.record->verdict == Verdict::unchanged)
        lines.push_back(metric_sentence(metric));
    }
  }
  return text::join(lines, "\n");
}

/// XML cannot hold control characters, stray bytes, U+FFFE or U+FFFF at all, so those become `\xNN`.
std::string xml_text(std::string_view raw) {
  static const std::map<std::string_view, std::string_view> spellings{{"&", "&amp;"},
                                                                      {"<", "&lt;"},
                                                                      {">", "&gt;"},
                                                                      {"\"", "&quot;"},
                                                                      {"\xef\xbf\xbe", R"(\xef\xbf\xbe)"},
                                                                      {"\xef\xbf\xbf", R"(\xef\xbf\xbf)"}};
  const std::string printable = text::printable_lines(raw);
  std::string result;
  for (std::string_view rest = printable; !rest.empty();) {
    const std::string_view next = rest.substr(0, rest[0] == '\xef' ? 3 : 1);
    const auto found = spellings.find(next);
    result += found == spellings.end() ? next : found->second;
    rest.remove_prefix(next.size());
  }
  return result;
}

std::string xml_attribute(const std::string& name, std::string_view value) {
  return " " + name + "=\"" + xml_text(text::printable(value)) + "\"";
}

std::string junit_case(const Case& item) {
  const std::string body = xml_text(case_text(item));
  std::string inside;
  if (!item.failures.empty()) {
    inside = "<failure" + xml_attribute("message", item.failures[0]) + ">" + body + "</failure>";
  } else {
    if (item.is_undecided()) inside = "<skipped" + xml_attribute("message", "inconclusive") + "/>";
    inside += "<system-out>" + body + "</system-out>";
  }
  return "    <testcase" + xml_attribute("classname", "kprof") + xml_attribute("name", item.name) + ">" +
         inside + "</testcase>\n";
}

std::string headline_and_notes(const Comparison& comparison) {
  std::vector<std::string> lines{comparison_headline(comparison)};
  lines.insert(lines.end(), comparison.notes.begin(), comparison.notes.end());
  return text::join(lines, "\n");
}

}  // namespace

// GitHub shows only the first ten annotations of each kind in a step, so the notes share one.
std::string comparison_github(const Comparison& comparison) {
  std::string errors;
  std::string warnings;
  for (const Case& item : cases_of(comparison)) {
    const std::string title = item.record == nullptr ? "kprof compare" : "kprof: " + item.name;
    if (!item.failures.empty()) errors += workflow_command("error", title, case_text(item));
    if (item.is_undecided()) warnings += workflow_command("warning", title, case_text(item));
  }
  return errors + warnings + workflow_command("notice", "kprof compare", headline_and_notes(comparison));
}

std::string comparison_junit(const Comparison& comparison) {
  const std::vector<Case> cases = cases_of(comparison);
  std::string body;
  std::size_t failures = 0;
  std::size_t skipped = 0;
  for (const Case& item : cases) {
    body += junit_case(item);
    if (!item.failures.empty()) ++failures;
    if (item.is_undecided()) ++skipped;
  }
  const std::string totals =
      xml_attribute("name", "kprof compare") + xml_attribute("tests", std::to_string(cases.size())) +
      xml_attribute("failures", std::to_string(failures)) + xml_attribute("errors", "0");
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals + ">\n  <testsuite" + totals +
         xml_attribute("skipped", std::to_string(skipped)) + ">\n" + body + "    <system-out>" +
         xml_text(headline_and_notes(comparison)) + "</system-out>\n  </testsuite>\n</testsuites>\n";
}

}  // namespace kprof::render
