#include <charconv>

#include "analyze/source/source_reader.hpp"
#include "symbols/cubin/cubin.hpp"
#include "symbols/cubin/disassembler.hpp"

namespace kprof {
namespace analyze {
namespace {

// Empty unless the text is one whole instruction in hexadecimal.
std::string instruction_from_hex(const std::string& hex) {
  if (hex.size() != 2 * symbols::instruction_bytes) return "";
  std::string bytes;
  for (const char* digits = hex.data(); digits != hex.data() + hex.size(); digits += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return "";
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

struct SassBatch {
  std::vector<symbols::EncodedInstruction> code;
  std::vector<std::string*> answers;
};

}  // namespace

std::string add_sass(const std::vector<Listing*>& listings) {
  std::map<std::int64_t, SassBatch> by_architecture;
  for (Listing* listing : listings) {
    for (Listing::Function& function : listing->functions) {
      for (auto& [offset, instruction] : function.instructions) {
        std::string bytes = instruction_from_hex(instruction.encoding);
        if (bytes.empty() || !instruction.sass.empty() || function.architecture > UINT8_MAX) continue;
        SassBatch& batch = by_architecture[function.architecture];
        batch.code.push_back({static_cast<std::uint64_t>(offset), std::move(bytes)});
        batch.answers.push_back(&instruction.sass);
      }
    }
  }
  std::string why_not;
  for (auto& [architecture, batch] : by_architecture) {
    try {
      auto sass = symbols::disassemble(static_cast<int>(architecture), batch.code);
      for (std::size_t i = 0; i < sass.size(); ++i) *batch.answers[i] = std::move(sass[i]);
    } catch (const Error& error) {
      why_not = error.what();
    }
  }
  return why_not;
}

}  // namespace analyze

Report Report::with_source(const std::vector<std::string>& source_roots) const {
  analyze::SourceReader reader(source_roots);
  std::map<std::size_t, analyze::Listing> by_record;
  std::vector<analyze::Listing*> listings;
  for (std::size_t i = 0; i < data_->records.size(); ++i) {
    auto listing = analyze::listing_of(data_->records[i].data());
    if (!listing) continue;
    reader.read_into(*listing);
    listings.push_back(&(by_record[i] = std::move(*listing)));
  }
  if (listings.empty()) return *this;
  analyze::add_sass(listings);  // Without nvdisasm there is no column `sass`, and the page says why.

  auto result = std::make_shared<Data>(*data_);
  for (const auto& [position, listing] : by_record) {
    auto record = std::make_shared<Record::Data>(result->records[position].data());
    analyze::set_listing(*record, listing);
    result->records[position] = Record(std::move(record));
  }
  return Report(std::move(result));
}

}  // namespace kprof
