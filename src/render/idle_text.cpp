#include "render/idle_text.hpp"

#include <algorithm>

#include "analyze/idle/idle_gaps.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "render/captions.hpp"
#include "render/record_tree.hpp"

namespace kprof::render {
namespace {

using analyze::IdleGap;

std::string idle_time_text(double nanoseconds) { return text::quantity(nanoseconds, "ns"); }

io::TextTable table_of_causes(const std::vector<IdleGap>& gaps) {
  struct Total {
    analyze::IdleCauseText cause;
    double gaps = 0;
    double time = 0;
  };
  std::vector<Total> totals;
  totals.reserve(analyze::idle_causes.size());
  for (const auto& cause : analyze::idle_causes) totals.push_back({cause});
  double idle = 0;
  for (const IdleGap& gap : gaps) {
    Total& total = totals[static_cast<std::size_t>(gap.cause)];
    ++total.gaps;
    total.time += static_cast<double>(gap.duration());
    idle += static_cast<double>(gap.duration());
  }
  std::stable_sort(totals.begin(), totals.end(),
                   [](const Total& a, const Total& b) { return a.time > b.time; });

  constexpr auto right = io::TextTable::right;
  io::TextTable table({{"cause"}, {"idle", right}, {"share", right}, {"gaps", right}, {"meaning"}});
  for (const Total& total : totals) {
    if (total.gaps == 0) continue;
    table.add({total.cause.name, idle_time_text(total.time), text::quantity(100 * total.time / idle, "%"),
               text::quantity(total.gaps), total.cause.meaning});
  }
  return table;
}

io::TextTable table_of_longest(std::vector<IdleGap> gaps, const Report& report, const DisplayNames& names) {
  constexpr std::size_t most_gaps = 5;
  constexpr std::size_t widest_name = 60;
  const auto last = gaps.begin() + static_cast<std::ptrdiff_t>(std::min(gaps.size(), most_gaps));
  std::partial_sort(gaps.begin(), last, gaps.end(),
                    [](const IdleGap& a, const IdleGap& b) { return a.duration() > b.duration(); });

  constexpr auto right = io::TextTable::right;
  io::TextTable table({{"idle", right}, {"at", right}, {"where"}, {"cause"}, {"culprit"}, {"next kernel"}});
  const bool several_devices = report.data().devices.size() > 1;
  for (auto gap = gaps.begin(); gap != last; ++gap) {
    const Record next(std::make_shared<Record::Data>(*gap->next));
    table.add({idle_time_text(static_cast<double>(gap->duration())),
               idle_time_text(static_cast<double>(gap->span.start)),
               device_text(next.rank(), several_devices ? next.device() : std::nullopt),
               analyze::text_of(gap->cause).name, std::string(gap->culprit),
               text::shortened(row_name({&next}, names), widest_name)});
  }
  return table;
}

}  // namespace

void write_idle_time(Document& document, const Report& report, const DisplayNames& names) {
  const std::vector<IdleGap> gaps = analyze::find_idle_gaps(report.data(), model::ApiCalls(report.data()));
  if (gaps.empty()) return;
  document.heading("Why the GPU idled");
  document.table(table_of_causes(gaps));
  document.table(table_of_longest(gaps, report, names), "The longest gaps");
}

}  // namespace kprof::render
