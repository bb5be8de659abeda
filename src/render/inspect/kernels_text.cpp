#include "render/inspect/kernels_text.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/units.hpp"
#include "model/kernels_table.hpp"
#include "model/model.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::render {
namespace {

constexpr std::size_t most_measured_kernels_listed = 20;

std::string name_in_table(const std::string& demangled, const Record& record, const DisplayNames& names) {
  for (const KernelCount& launched : record.kernels()) {
    if (launched.kernel && launched.kernel->demangled == demangled) return names.of(*launched.kernel);
  }
  return names.of(symbols::name_demangled_kernel(demangled));
}

}  // namespace

void write_kernels_table(Document& document, const Record& record, const DisplayNames& names) {
  const auto& detail = record.data().detail;
  const model::Table* kernels = detail ? model::find_table(detail->tables, model::kernels_table) : nullptr;
  if (kernels == nullptr || kernels->rows() < 2) return;

  constexpr auto right = io::TextTable::right;
  io::TextTable table({{"kernel"},
                       {"block", right},
                       {"registers", right},
                       {"local bytes", right},
                       {"static shared", right},
                       {"dynamic shared", right},
                       {"occupancy", right},
                       {"limited by"}});
  const std::size_t listed = std::min(kernels->rows(), most_measured_kernels_listed);
  for (std::size_t row = 0; row < listed; ++row) {
    // The table may come from a file, and lack any column.
    const auto words = [&](std::string_view column) {
      const auto* cells = kernels->cells<model::Table::Texts>(column);
      return cells != nullptr ? (*cells)[row] : "";
    };
    std::vector<std::string> cells = {name_in_table(words("kernel"), record, names), words("block")};
    for (const std::string_view metric : model::kernels_table_metrics) {
      const auto* numbers = kernels->cells<model::Table::Numbers>(metric);
      const bool is_known = numbers != nullptr && !std::isnan((*numbers)[row]);
      cells.push_back(is_known ? text::quantity((*numbers)[row], metric == "theoretical_occupancy" ? "%" : "")
                               : "");
    }
    cells.push_back(words("limited_by"));
    table.add(std::move(cells));
  }
  if (listed < kernels->rows()) table.add({"and " + std::to_string(kernels->rows() - listed) + " more"});
  document.table(table, "Kernels (Launch Statistics and Occupancy show the worst)");
}

}  // namespace kprof::render
