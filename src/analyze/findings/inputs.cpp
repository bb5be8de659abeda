#include "analyze/findings/inputs.hpp"

namespace kprof::analyze {

std::optional<Residency> residency_of(const Record::Data& record) {
  Residency residency;
  for (const auto& limit : block_limit_table) {
    const auto blocks = value_of(record, limit.blocks);
    if (!blocks) return std::nullopt;
    if (residency.first == nullptr || *blocks < residency.blocks) {
      residency = {*blocks, std::string(limit.resource), &limit};
    } else if (*blocks == residency.blocks) {
      residency.resources.append(" and ").append(limit.resource);
    }
  }
  return residency;
}

std::string occupancy_limit(const Record::Data& record) {
  const auto residency = residency_of(record);
  return residency && record.find("theoretical_occupancy").value_or(100) < 100 ? residency->resources : "";
}

}  // namespace kprof::analyze
