#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kprof::symbols {

/// A place in a cubin. Each function has a section of its own, and every section starts at address 0.
struct CodeAddress {
  std::uint32_t section = 0;
  std::uint64_t offset = 0;
};

/// The sections and symbols of a cubin. It refers to the bytes, which must outlive it. Whatever reads them
/// throws Error if they are damaged.
class ElfFile {
 public:
  struct Symbol {
    std::string_view name;  ///< Only for a function.
    CodeAddress start;
    std::uint64_t size = 0;
    bool is_kernel = false;
  };

  /// Says what an address in a section stands for.
  struct Relocation {
    CodeAddress symbol;
    std::optional<std::uint64_t> addend;  ///< Otherwise the section itself holds the addend.
  };
  /// By the position of the address in its section.
  using Relocations = std::unordered_map<std::uint64_t, Relocation>;

  explicit ElfFile(std::string_view bytes);

  /// 90 for sm_90.
  [[nodiscard]] int architecture() const { return architecture_; }
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  [[nodiscard]] std::optional<std::uint32_t> find_section(std::string_view name) const;
  [[nodiscard]] std::string_view contents(std::uint32_t section) const;
  [[nodiscard]] Relocations relocations_of(std::uint32_t section) const;

 private:
  [[nodiscard]] std::optional<std::uint32_t> first_of_type(std::uint32_t type) const;
  void read_sections(const Elf64_Ehdr& header);
  void read_symbols();

  std::string_view bytes_;
  int architecture_ = 0;
  std::vector<Elf64_Shdr> sections_;
  std::string_view section_names_;
  std::vector<Symbol> symbols_;
};

}  // namespace kprof::symbols
