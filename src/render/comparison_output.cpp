#include <algorithm>
#include <cmath>
#include <ostream>

#include "analyze/compare/pair_comparison.hpp"
#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "io/json_text.hpp"
#include "io/text_table.hpp"
#include "kprof/compare.hpp"
#include "kprof/error.hpp"
#include "render/comparison/ci_formats.hpp"
#include "render/comparison/phrases.hpp"

namespace kprof {
namespace {

// Up to this many pairs are shown whole; beyond it, only the metrics that are not unchanged.
constexpr std::size_t pairs_shown_whole = 10;
// GitHub takes 65,536 characters in a comment. JSON has everything.
constexpr std::size_t most_comparison_rows = 200;
constexpr std::size_t most_comparison_lines = 30;

using render::against_baseline;
using render::comparison_headline;

std::vector<std::string> comparison_cells(const MetricComparison& metric) {
  const bool has_noise = metric.base_samples > 1 || metric.current_samples > 1 || metric.noise > 0;
  return {metric.metric,
          text::quantity(metric.base, metric.unit),
          text::quantity(metric.current, metric.unit),
          render::signed_change(metric),
          against_baseline(metric.allowed, metric),
          has_noise ? against_baseline(metric.noise, metric) : "",
          to_string(metric.verdict),
          metric.note};
}

struct ComparisonTable {
  io::TextTable table{{{"record"},
                       {"metric"},
                       {"base", io::TextTable::right},
                       {"current", io::TextTable::right},
                       {"change", io::TextTable::right},
                       {"allowed", io::TextTable::right},
                       {"noise", io::TextTable::right},
                       {"verdict"},
                       {"note"}}};
  std::vector<std::string> notes;
};

/// The worst comes first. A pair's title and detail run down the first column.
ComparisonTable comparison_table(const Comparison& comparison) {
  std::vector<const RecordComparison*> records;
  for (const auto& record : comparison.records) records.push_back(&record);
  std::stable_sort(records.begin(), records.end(), [](auto* a, auto* b) { return a->verdict > b->verdict; });

  ComparisonTable result;
  result.notes = comparison.notes;
  std::size_t rows = 0;
  std::size_t cut = 0;
  for (const RecordComparison* record : records) {
    std::vector<std::vector<std::string>> lines;
    for (const auto& metric : record->metrics) {
      if (records.size() <= pairs_shown_whole || metric.verdict != Verdict::unchanged)
        lines.push_back(comparison_cells(metric));
    }
    if (lines.empty()) continue;
    if (rows >= most_comparison_rows) {
      ++cut;
      continue;
    }
    std::vector<std::string> side{analyze::pair_title(record->name, record->labels, record->rank)};
    if (record->current_name != record->name) side.push_back("  -> " + record->current_name);
    if (!record->detail.empty()) side.push_back("  " + record->detail);
    lines.resize(std::max(lines.size(), side.size()));
    side.resize(lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i, ++rows) {
      lines[i].insert(lines[i].begin(), text::shortened(text::printable(side[i]), 80));
      result.table.add(lines[i]);
    }
  }
  if (cut > 0)
    result.notes.push_back(text::counted(cut, "more changed record") + " left out; JSON has them all");
  return result;
}

template <class Format>
std::string sentence_list(const std::vector<std::string>& sentences, const Format& format) {
  std::string list;
  for (std::size_t i = 0; i < std::min(sentences.size(), most_comparison_lines); ++i)
    list += format(sentences[i]);
  if (sentences.size() > most_comparison_lines)
    list += format("and " + std::to_string(sentences.size() - most_comparison_lines) + " more");
  return list;
}

std::string comparison_text(const Comparison& comparison) {
  const auto [table, notes] = comparison_table(comparison);
  const auto led_by = [](const char* lead) {
    return [lead](const std::string& sentence) { return lead + text::printable(sentence) + "\n"; };
  };
  return (table.empty() ? "" : table.plain() + "\n") + sentence_list(notes, led_by("note: ")) +
         sentence_list(comparison.failures, led_by("FAIL: ")) + comparison_headline(comparison) + "\n";
}

std::string comparison_markdown(const Comparison& comparison) {
  const auto [table, notes] = comparison_table(comparison);
  const auto item = [](const std::string& sentence) { return "- " + io::markdown_text(sentence) + "\n"; };
  std::string page = "### kprof compare " + comparison_headline(comparison) + "\n";
  if (!comparison.failures.empty()) page += "\n" + sentence_list(comparison.failures, item);
  if (!table.empty()) page += "\n" + table.markdown();
  if (!notes.empty()) page += "\nNotes:\n\n" + sentence_list(notes, item);
  return page;
}

void write_metric_comparison(io::JsonText& json, const MetricComparison& metric) {
  json.open('{').key("metric").string(metric.metric).key("unit").string(metric.unit);
  json.key("verdict").string(to_string(metric.verdict)).key("direction").string(to_string(metric.direction));
  json.key("base").number_or_null(metric.base);
  json.key("current").number_or_null(metric.current);
  json.key("change").number_or_null(metric.change);
  json.key("allowed").number_or_null(metric.allowed);
  json.key("noise").number_or_null(metric.noise);
  json.key("base_samples")
      .integer(metric.base_samples)
      .key("current_samples")
      .integer(metric.current_samples);
  json.key("note").string(metric.note).close('}');
}

void write_record_comparison(io::JsonText& json, const RecordComparison& record) {
  json.open('{').key("name").string(record.name).key("current_name").string(record.current_name);
  json.key("labels").open('{');
  for (const Label& label : record.labels) json.key(label.key).string(label.value);
  json.close('}').key("rank");
  record.rank ? json.integer(*record.rank) : json.literal("null");
  json.key("detail").string(record.detail).key("verdict").string(to_string(record.verdict));
  for (const auto& [key, ids] :
       {std::pair("base_ids", &record.base_ids), std::pair("current_ids", &record.current_ids)}) {
    json.key(key).open('[');
    for (const auto id : *ids) json.integer(id);
    json.close(']');
  }
  json.key("metrics").open('[');
  for (const auto& metric : record.metrics) write_metric_comparison(json, metric);
  json.close(']').close('}');
}

std::string comparison_json(const Comparison& comparison) {
  std::string text;
  io::JsonText json(text);
  json.open('{').key("format").string("kprof-comparison").key("version").integer(1);
  json.key("passed").literal(comparison.passed() ? "true" : "false");
  json.key("verdict").string(to_string(comparison.verdict));
  for (const auto& [key, sentences] :
       {std::pair("failures", &comparison.failures), std::pair("notes", &comparison.notes)}) {
    json.key(key).open('[');
    for (const auto& sentence : *sentences) json.string(sentence);
    json.close(']');
  }
  json.key("records").open('[');
  for (const auto& record : comparison.records) write_record_comparison(json, record);
  json.close(']').close('}');
  return text + "\n";
}

}  // namespace

std::string to_string(const Comparison& comparison, Format format) {
  if (format == Format::text) return comparison_text(comparison);
  if (format == Format::markdown) return comparison_markdown(comparison);
  if (format == Format::json) return comparison_json(comparison);
  if (format == Format::github) return render::comparison_github(comparison);
  if (format == Format::junit) return render::comparison_junit(comparison);
  throw Error("a comparison can be written as text, markdown, json, github or junit, and in no other format");
}

void write(std::ostream& out, const Comparison& comparison, Format format) {
  out << to_string(comparison, format);
}

std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  return out << to_string(comparison);
}

}  // namespace kprof
