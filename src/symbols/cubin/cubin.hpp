#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/cubin/elf_file.hpp"
#include "symbols/cubin/line_table.hpp"

namespace kprof::symbols {

/// Every instruction has this size on the GPUs that kprof supports.
constexpr std::uint64_t instruction_bytes = 16;

/// The machine code of one module, with its source lines. The bytes may be anything at all.
///
/// Making one reads only the ELF headers and the symbols. The line table is parsed once, when it is first
/// needed. Several threads may use one Cubin at once, and what it gives lasts as long as it does.
class Cubin {
 public:
  /// A kernel or a device function. A function that is neither inlined nor linked separately lies inside its
  /// kernel's code, and has a symbol such as `$kernel$callee`.
  struct Function {
    std::string_view symbol;
    CodeAddress start;
    std::string_view code;
    bool is_kernel = false;
  };

  /// Throws Error for bytes that are no cubin, or a damaged one.
  explicit Cubin(std::shared_ptr<const std::string> bytes);

  /// 90 for sm_90.
  [[nodiscard]] int architecture() const { return elf_.architecture(); }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  /// Null if it has no function with this symbol.
  [[nodiscard]] const Function* find(std::string_view symbol) const;
  [[nodiscard]] bool has_function(std::string_view symbol) const { return find(symbol) != nullptr; }

  /// The symbols of the device functions that a kernel can reach. It can miss a call through a pointer.
  [[nodiscard]] std::set<std::string_view> callees_of(const Function& kernel) const;

  /// The innermost frame of the instruction at `offset`. Null without `-lineinfo`, or past the function's
  /// end. Throws Error if the line table is damaged.
  [[nodiscard]] const Frame* frame_at(const Function& function, std::uint64_t offset) const;

  /// The compiler's own routine that holds this instruction, such as the slow path of a division, or null.
  /// The line table has no rows for such a routine, so `frame_at` gives whichever line came before it.
  [[nodiscard]] const Function* routine_at(const Function& function, std::uint64_t offset) const;
  /// The offsets of the instructions in `function` that call `routine`.
  [[nodiscard]] std::vector<std::uint64_t> calls_to(const Function& routine, const Function& function) const;

 private:
  [[nodiscard]] const LineTable& line_table() const;

  std::shared_ptr<const std::string> bytes_;
  ElfFile elf_;
  std::vector<Function> functions_;  // Sorted by their starts.
  std::unordered_map<std::string_view, const Function*> by_symbol_;

  mutable std::once_flag parsed_;
  mutable std::optional<LineTable> line_table_;
  mutable std::exception_ptr line_table_error_;
};

}  // namespace kprof::symbols
