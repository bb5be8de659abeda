// A report's tables: those that it stores, and `idle_gaps`, which follows from them and from its records.
#include "analyze/idle/idle_gaps.hpp"
#include "base/text/coded_error.hpp"

namespace kprof {
namespace {

constexpr std::string_view gaps_name = "idle_gaps";

Table table_of_gaps(const Report::Data& report) {
  model::Table::Integers devices, starts, ends, durations, records,
      ranks;                                      // NOLINT(readability-isolate-declaration)
  model::Table::Texts causes, culprits, kernels;  // NOLINT(readability-isolate-declaration)
  for (const analyze::IdleGap& gap : analyze::find_idle_gaps(report, model::ApiCalls(report))) {
    devices.push_back(gap.next->device);
    starts.push_back(gap.span.start);
    ends.push_back(gap.span.end);
    durations.push_back(gap.duration());
    causes.emplace_back(analyze::text_of(gap.cause).name);
    culprits.emplace_back(gap.culprit);
    kernels.push_back(gap.next->subject->name);
    records.push_back(static_cast<std::int64_t>(gap.next->id));
    ranks.push_back(gap.next->rank);
  }
  model::Table table{std::string(gaps_name),
                     {{"device", devices},
                      {"start", starts},
                      {"end", ends},
                      {"duration", durations},
                      {"cause", causes},
                      {"culprit", culprits},
                      {"next_kernel", kernels},
                      {"next_record", records}}};
  if (!ranks.empty() && ranks.front() >= 0) table.columns.push_back({"rank", ranks});
  return Table(std::make_shared<model::Table>(std::move(table)));
}

}  // namespace

std::vector<Table> Report::tables() const {
  std::vector<Table> all;
  for (const model::Table& table : data_->tables)
    all.emplace_back(std::shared_ptr<const model::Table>(data_, &table));
  if (model::find_table(data_->tables, "api_calls") != nullptr) all.push_back(table_of_gaps(*data_));
  return all;
}

Table Report::table(std::string_view name) const {
  if (const model::Table* stored = model::find_table(data_->tables, name))
    return Table(std::shared_ptr<const model::Table>(data_, stored));
  if ((name == "api_calls" || name == gaps_name) &&
      model::find_table(data_->tables, "api_calls") == nullptr) {
    throw text::CodedError(
        "no_such_table", "the report has no table \"" + std::string(name) +
                             "\"; it comes from timeline mode with Options::api_calls or KPROF_API_CALLS=1");
  }
  return model::pick_table(tables(), name, "the report");
}

}  // namespace kprof
