#include "symbols/cubin/cubin.hpp"

#include <algorithm>
#include <tuple>

#include "kprof/error.hpp"
#include "symbols/cubin/byte_reader.hpp"

namespace kprof::symbols {
namespace {

bool comes_before(CodeAddress a, CodeAddress b) {
  return std::tie(a.section, a.offset) < std::tie(b.section, b.offset);
}

// How far forward a CALL.REL instruction jumps, from its own end. NVIDIA does not document the encoding. It
// is only ever compared with the start of a known routine, so on a GPU that differs no call is found.
std::optional<std::uint64_t> call_distance(std::uint64_t first_half, int architecture) {
  constexpr std::uint64_t call_rel = 0x944;
  if ((first_half & 0xfffU) != call_rel) return std::nullopt;
  const std::uint64_t high = first_half >> 34U;
  const std::uint64_t words = architecture < 90 ? high : high << 8U | (first_half >> 16U & 0xffU);
  return 4 * words;
}

}  // namespace

Cubin::Cubin(std::shared_ptr<const std::string> bytes)
    : bytes_(std::move(bytes)), elf_(bytes_ ? std::string_view(*bytes_) : std::string_view()) {
  for (const ElfFile::Symbol& symbol : elf_.symbols()) {
    if (symbol.name.empty()) continue;
    ByteReader section(elf_.contents(symbol.start.section), "the code of one of its functions");
    const std::string_view code = section.skip(symbol.start.offset).rest().substr(0, symbol.size);
    functions_.push_back({symbol.name, symbol.start, code, symbol.is_kernel});
  }
  std::stable_sort(functions_.begin(), functions_.end(),
                   [](const Function& a, const Function& b) { return comes_before(a.start, b.start); });
  for (const Function& function : functions_) by_symbol_.emplace(function.symbol, &function);
}

const Cubin::Function* Cubin::find(std::string_view symbol) const {
  const auto found = by_symbol_.find(symbol);
  return found != by_symbol_.end() ? found->second : nullptr;
}

// A call to a function in another section needs a relocation.
std::set<std::string_view> Cubin::callees_of(const Function& kernel) const {
  std::set<std::string_view> callees;
  std::set<std::uint32_t> reached{kernel.start.section};
  try {
    for (std::vector<std::uint32_t> unread{kernel.start.section}; !unread.empty();) {
      const ElfFile::Relocations relocations = elf_.relocations_of(unread.back());
      unread.pop_back();
      for (const auto& [position, relocation] : relocations) {
        if (reached.insert(relocation.symbol.section).second) unread.push_back(relocation.symbol.section);
      }
    }
  } catch (const Error&) {
    // The sections that were reached so far still count.
  }
  for (const Function& function : functions_) {
    if (!function.is_kernel && reached.count(function.start.section) != 0) callees.insert(function.symbol);
  }
  return callees;
}

const LineTable& Cubin::line_table() const {
  std::call_once(parsed_, [this] {
    try {
      line_table_.emplace(elf_);
    } catch (...) {
      line_table_error_ = std::current_exception();
    }
  });
  if (!line_table_) std::rethrow_exception(line_table_error_);
  return *line_table_;
}

const Frame* Cubin::frame_at(const Function& function, std::uint64_t offset) const {
  if (offset >= function.code.size()) return nullptr;
  const auto* stretch = line_table().find({function.start.section, function.start.offset + offset});
  return stretch != nullptr ? stretch->frame : nullptr;
}

const Cubin::Function* Cubin::routine_at(const Function& function, std::uint64_t offset) const {
  if (offset >= function.code.size()) return nullptr;
  const CodeAddress address{function.start.section, function.start.offset + offset};
  const auto next =
      std::upper_bound(functions_.begin(), functions_.end(), address,
                       [](CodeAddress a, const Function& f) { return comes_before(a, f.start); });
  const Function& innermost = *std::prev(next);  // `function` itself starts no later.
  if (innermost.start.offset == 0 || address.offset - innermost.start.offset >= innermost.code.size())
    return nullptr;
  const auto* stretch = line_table().find(address);
  return stretch == nullptr || stretch->start < innermost.start.offset ? &innermost : nullptr;
}

std::vector<std::uint64_t> Cubin::calls_to(const Function& routine, const Function& function) const {
  std::vector<std::uint64_t> calls;
  for (std::uint64_t end = instruction_bytes; end <= function.code.size(); end += instruction_bytes) {
    const std::uint64_t offset = end - instruction_bytes;
    const auto first_half = ByteReader(function.code.substr(offset), "an instruction").read<std::uint64_t>();
    const auto distance = call_distance(first_half, architecture());
    if (distance && function.start.offset + end + *distance == routine.start.offset) calls.push_back(offset);
  }
  return calls;
}

}  // namespace kprof::symbols
