#include "render/rank_summary.hpp"

#include <algorithm>
#include <map>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "render/folded_names.hpp"
#include "render/key_figures.hpp"

namespace kprof::render {
namespace {

constexpr std::size_t most_names_compared = 30;

// The records of one name on one rank.
struct RankTotal {
  int rank = 0;
  double time = 0;
  std::size_t count = 0;
};

struct NameAcrossRanks {
  std::string_view name;
  std::vector<RankTotal> ranks;  ///< At least two, the fastest first.

  /// Of an even number of ranks, it is the faster of the middle two.
  [[nodiscard]] const RankTotal& median() const { return ranks[(ranks.size() - 1) / 2]; }
};

// The one with the slowest rank first.
std::vector<NameAcrossRanks> total_by_rank(const Report& report, const FoldedNames& names, Kind kind) {
  std::map<std::string_view, std::map<int, RankTotal>> totals;
  for (const Record& record : report.records()) {
    if (record.kind() != kind || !record.rank()) continue;
    const auto elapsed = elapsed_of(record);
    const auto time = elapsed ? elapsed : kernel_time_of(record);
    if (!time) continue;
    RankTotal& total = totals[names.of(record)][*record.rank()];
    total = {*record.rank(), total.time + *time, total.count + 1};
  }
  std::vector<NameAcrossRanks> all;
  for (const auto& [name, by_rank] : totals) {
    if (by_rank.size() < 2) continue;
    std::vector<RankTotal> ranks;
    for (const auto& entry : by_rank) ranks.push_back(entry.second);
    std::stable_sort(ranks.begin(), ranks.end(), [](auto& a, auto& b) { return a.time < b.time; });
    all.push_back({name, std::move(ranks)});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](auto& a, auto& b) { return a.ranks.back().time > b.ranks.back().time; });
  return all;
}

// "8", or "6-8" where the ranks differ, since a rank with more records is slower for that reason alone.
std::string counts_text(const std::vector<RankTotal>& ranks) {
  const auto [least, most] =
      std::minmax_element(ranks.begin(), ranks.end(), [](auto& a, auto& b) { return a.count < b.count; });
  return std::to_string(least->count) +
         (least->count == most->count ? "" : "-" + std::to_string(most->count));
}

io::TextTable rank_table(const std::vector<NameAcrossRanks>& rows, const char* what) {
  constexpr auto right = io::TextTable::right;
  io::TextTable table({{what},
                       {"ranks", right},
                       {"count", right},
                       {"fastest", right},
                       {"median", right},
                       {"slowest", right},
                       {"slowest / median", right}});
  const auto cell = [](const RankTotal& total) {
    return text::quantity(total.time, "ns") + " (rank " + std::to_string(total.rank) + ")";
  };
  for (std::size_t i = 0; i < std::min(rows.size(), most_names_compared); ++i) {
    const auto& [name, ranks] = rows[i];
    const RankTotal& median = rows[i].median();
    table.add({std::string(name), std::to_string(ranks.size()), counts_text(ranks), cell(ranks.front()),
               cell(median), cell(ranks.back()),
               median.time > 0 ? text::fixed(ranks.back().time / median.time, 2) : ""});
  }
  if (rows.size() > most_names_compared)
    table.add({"and " + std::to_string(rows.size() - most_names_compared) + " more"});
  return table;
}

}  // namespace

void write_rank_summary(Document& document, const Report& report, const DisplayNames& names) {
  const auto& records = report.records();
  const auto differ = [](const Record& a, const Record& b) { return a.rank() != b.rank(); };
  if (std::adjacent_find(records.begin(), records.end(), differ) == records.end()) return;
  const FoldedNames folded(report, names);
  document.table(rank_table(total_by_rank(report, folded, Kind::range), "range"),
                 "Each range's total time, by rank");
  document.table(rank_table(total_by_rank(report, folded, Kind::kernel), "kernel"),
                 "Each kernel's total time, by rank");
}

}  // namespace kprof::render
