#include "symbols/cubin/disassembler.hpp"

#include <array>
#include <charconv>
#include <optional>

#include "base/text/strings.hpp"
#include "io/tool.hpp"
#include "kprof/error.hpp"
#include "symbols/cubin/cubin.hpp"

namespace kprof::symbols {
namespace {

// nvdisasm takes half a second to start, so the instructions of all functions go to it side by side. That
// moves the targets of branches. No other operand comes near this address, so they can be moved back.
constexpr std::uint64_t load_address = 0x7a00000000;
constexpr std::uint64_t longest_branch = 0x40000000;

// Takes the digits from the start of `rest`.
std::optional<std::uint64_t> take_hex(std::string_view& rest) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, 16);
  if (error != std::errc()) return std::nullopt;
  rest.remove_prefix(end - rest.data());
  return value;
}

std::string with_targets_moved(std::string_view sass, std::uint64_t distance) {
  const std::size_t start = sass.rfind("0x");
  if (start == std::string_view::npos) return std::string(sass);
  std::string_view rest = sass.substr(start + 2);
  const auto operand = take_hex(rest);
  if (!operand || *operand - (load_address - longest_branch) > 2 * longest_branch) return std::string(sass);
  return std::string(sass.substr(0, start)).append(offset_text(*operand + distance)).append(rest);
}

}  // namespace

std::string offset_text(std::uint64_t offset) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), offset, 16).ptr);
}

std::vector<std::string> disassemble(int architecture, const std::vector<EncodedInstruction>& instructions) {
  const auto program = io::find_cuda_tool("nvdisasm");
  if (!program) throw Error("nvdisasm, which comes with the CUDA Toolkit, is not on the PATH");
  std::string code;
  for (const EncodedInstruction& instruction : instructions) code += instruction.bytes;
  // The `a` variant of an architecture has all of its instructions, such as Hopper's wgmma.
  const std::string target = "SM" + std::to_string(architecture) + (architecture >= 90 ? "a" : "");
  const std::string listing = io::run_tool(
      *program,
      {"--binary", target, "--no-dataflow", "--base-address", offset_text(load_address), "/dev/stdin"}, code);

  // A line reads `/*7a00000020*/  BSSY B0, 0x7a00000130 ;`.
  std::vector<std::string> sass(instructions.size());
  for (std::string_view line : text::split(listing, '\n')) {
    if (!text::starts_with(line, "/*")) continue;
    line.remove_prefix(2);
    const auto address = take_hex(line);
    if (!address || !text::starts_with(line, "*/")) continue;
    const std::uint64_t index = (*address - load_address) / instruction_bytes;
    if (index >= instructions.size()) continue;
    line.remove_prefix(2);
    sass[index] = with_targets_moved(text::trim(line.substr(0, line.rfind(';'))),
                                     instructions[index].offset - *address);
  }
  return sass;
}

}  // namespace kprof::symbols
