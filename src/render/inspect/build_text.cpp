#include "render/inspect/build_text.hpp"

#include <algorithm>
#include <numeric>

#include "analyze/findings/inputs.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "model/build_report.hpp"

namespace kprof::render {
namespace {

constexpr std::size_t most_kernels_listed = 60;

// The most local memory first, then the lowest occupancy, then the most registers.
auto concern_of(const Record& record) {
  const auto value = [&](const char* metric) { return record.data().find(metric).value_or(0); };
  return std::tuple(value("local_memory_per_thread"), -value("theoretical_occupancy"), value("registers"));
}

// In the report's order.
std::vector<std::size_t> records_to_list(const std::vector<Record>& records, bool is_whole) {
  std::vector<std::size_t> chosen(records.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (is_whole || records.size() <= most_kernels_listed) return chosen;
  std::vector<std::tuple<double, double, double>> concerns(records.size());
  std::transform(records.begin(), records.end(), concerns.begin(), concern_of);
  std::stable_sort(chosen.begin(), chosen.end(), [&](auto a, auto b) { return concerns[a] > concerns[b]; });
  chosen.resize(most_kernels_listed);
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

std::vector<std::string> build_row(const Record& record, const DisplayNames& names) {
  const auto figure = [&](const char* metric, const char* unit = "") {
    const auto value = record.data().find(metric);
    return value ? text::quantity(*value, unit) : "";
  };
  const auto& subject = *record.data().subject;
  const auto label = std::find_if(subject.labels.begin(), subject.labels.end(),
                                  [](const Label& each) { return each.key == model::architecture_label; });
  return {subject.kernel ? names.of(*subject.kernel) : subject.name,
          label != subject.labels.end() ? label->value : "",
          figure("registers"),
          figure("static_shared_memory"),
          figure("local_memory_per_thread"),
          figure("spill_store_bytes"),
          figure("spill_load_bytes"),
          figure("theoretical_occupancy", "%"),
          figure("block_size"),
          analyze::occupancy_limit(record.data()),
          record.status() == Status::ok ? "" : to_string(record.status())};
}

}  // namespace

void write_build_table(Document& document, const Report& report, const DisplayNames& names, bool is_whole) {
  constexpr auto right = io::TextTable::right;
  io::TextTable table({{"kernel"},
                       {"arch"},
                       {"registers", right},
                       {"shared bytes", right},
                       {"local bytes", right},
                       {"spill stores", right},
                       {"spill loads", right},
                       {"occupancy", right},
                       {"at block", right},
                       {"limited by"},
                       {"status"}});
  const auto& records = report.records();
  const auto listed = records_to_list(records, is_whole);
  for (const std::size_t index : listed) table.add(build_row(records[index], names));
  document.table(table);
  if (listed.size() == records.size()) return;
  document.paragraph(
      "These are the " + std::to_string(listed.size()) + " of " + text::counted(records.size(), "record") +
      " with the most local memory or the lowest occupancy. For all of them, use --format table.");
}

}  // namespace kprof::render
