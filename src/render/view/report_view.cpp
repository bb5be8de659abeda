#include "render/view/report_view.hpp"

#include <array>
#include <set>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "model/metric_sets.hpp"
#include "model/model.hpp"
#include "model/own_values.hpp"
#include "model/short_names.hpp"
#include "render/view/format_options.hpp"

namespace kprof::render {
namespace {

// Other units, such as `register/thread`, only repeat a column's title in each of its cells.
constexpr std::array<std::string_view, 9> units_worth_showing = {
    "%", "percent", "ns", "byte", "byte/s", "flop", "flop/s", "cycle/s", "hz"};
constexpr std::array<std::string_view, 7> own_totals = {
    "elapsed",        "kernel_time", "declared_bytes",        "declared_flops",
    "transfer_bytes", "pc_samples",  "instruction_executions"};

std::string unit_in_table(const Report& report, const std::string& metric) {
  const auto described = report.data().metrics.find(metric);
  const MetricInfo* info =
      described != report.data().metrics.end() ? &described->second : model::find_own_value(metric);
  const model::ShortName* entry = model::find_short_name(metric);
  if (entry == nullptr) entry = model::short_name_of(metric);
  std::string unit = metric == "transfer_bytes" ? "byte" : text::contains(metric, ".pct") ? "%" : "";
  if (entry != nullptr) unit = entry->unit;
  if (info != nullptr) unit = info->unit;
  return std::count(units_worth_showing.begin(), units_worth_showing.end(), text::lower(unit)) != 0 ? unit
                                                                                                    : "";
}

bool is_a_total(const std::string& metric) {
  const model::ShortName* entry = model::find_short_name(metric);
  return text::ends_with(entry != nullptr ? entry->candidates[0] : metric, ".sum") ||
         std::count(own_totals.begin(), own_totals.end(), metric) != 0;
}

[[noreturn]] void refuse_name(const Report& report, const std::string& option, const std::string& name) {
  const std::string start = option + ": no record has a value for " + text::quote(name);
  if (const auto set = model::set_collecting(name); !set.empty())
    throw text::CodedError("not_measured", start + "; the metric set " + text::quote(set) + " collects it");
  if (model::find_short_name(name) != nullptr || model::find_own_value(name) != nullptr)
    throw text::CodedError("not_measured", start);

  std::vector<std::string> known = model::short_names();
  known.insert(known.end(), {"kernel_time", "elapsed"});
  if (option == "sort") known.emplace_back("name");
  std::set<const model::Columns*> seen;
  for (const Record& record : report.records()) {
    for (const model::Values* values : {&record.data().values, &record.data().subject->facts}) {
      const model::Columns* columns = values->columns().get();
      if (columns != nullptr && seen.insert(columns).second)
        known.insert(known.end(), columns->names().begin(), columns->names().end());
    }
  }
  known.erase(std::remove(known.begin(), known.end(), name), known.end());
  const std::string hint = text::did_you_mean(name, known);
  throw text::CodedError("not_measured",
                         start + (hint.empty() ? "; the first line of its CSV lists what it has" : hint));
}

KeyFigure figure_named(const Report& report, const std::string& option, const std::string& name) {
  // A report may hold the value under another chip's name for it, or as the parts that add up to it.
  const model::ShortName* alias = model::short_name_of(name);
  for (const std::string& metric : {name, alias != nullptr ? std::string(alias->name) : name}) {
    KeyFigure figure{name, unit_in_table(report, metric), metric, is_a_total(metric)};
    const auto& records = report.records();
    const auto has_it = [&](const Record& record) { return figure.stored_in(record).has_value(); };
    // A report with no records has diagnostics to show, which say more than an error would.
    if (records.empty() || std::any_of(records.begin(), records.end(), has_it)) return figure;
  }
  refuse_name(report, option, name);
}

}  // namespace

ReportView::ReportView(const Report& report, const FormatOptions& options) {
  const FormatOptions::Data& wanted = options.data();
  for (const std::string& name : wanted.columns) columns.push_back(figure_named(report, "columns", name));
  if (wanted.sort == "name") {
    order = {std::nullopt, wanted.descending.value_or(false)};
  } else if (!wanted.sort.empty()) {
    order = {figure_named(report, "sort", wanted.sort), wanted.descending.value_or(true)};
  }
}

std::vector<KeyFigure> ReportView::figures(const std::vector<KeyFigure>& usual) const {
  std::vector<KeyFigure> all = columns.empty() ? usual : columns;
  const auto sorts = [&](const KeyFigure& figure) { return figure.metric == order->figure->metric; };
  if (order && order->figure && std::none_of(all.begin(), all.end(), sorts)) all.push_back(*order->figure);
  return all;
}

std::vector<TreeRow> ReportView::rows(const Report& report, const DisplayNames& names) const {
  std::vector<TreeRow> all = tree_order(report.records());
  if (!order) return all;
  std::vector<std::optional<double>> values;
  std::vector<std::optional<std::string>> full_names;
  for (TreeRow& row : all) {
    row = {row.record};
    if (order->figure) {
      values.push_back(order->figure->of(*row.record));
    } else {
      full_names.emplace_back(row_name(row, names));
    }
  }
  order->figure ? sort_by_keys(all, values, order->descending)
                : sort_by_keys(all, full_names, order->descending);
  return all;
}

}  // namespace kprof::render
