#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/cubin/elf_file.hpp"

namespace kprof::symbols {

/// A source file as the compiler saw it. The two figures are zero where it did not record them.
struct SourceFile {
  std::string path;
  std::uint64_t modified = 0;  ///< In seconds since 1970.
  std::uint64_t size = 0;
};

/// A source line, and the call through which it was inlined.
struct Frame {
  const SourceFile* file = nullptr;  ///< Never null.
  const Frame* caller = nullptr;     ///< Null in the function that was not inlined.
  std::uint32_t line = 0;            ///< Zero for code that the compiler gave no line.
  std::uint32_t depth = 0;           ///< How many callers it has.
};

/// A cubin's `.debug_line` section, which `-lineinfo` and `-G` write.
class LineTable {
 public:
  /// The instructions from `start` up to `end`, which all have one innermost frame.
  struct Stretch {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    const Frame* frame = nullptr;
  };

  /// It is empty if the cubin has no such section. Throws Error if the section is damaged.
  explicit LineTable(const ElfFile& elf);
  LineTable(const LineTable&) = delete;
  LineTable& operator=(const LineTable&) = delete;

  /// Null if the table has nothing for this address.
  [[nodiscard]] const Stretch* find(CodeAddress address) const;

 private:
  class Unit;

  std::deque<SourceFile> files_;
  std::deque<Frame> frames_;
  std::unordered_map<std::uint32_t, std::vector<Stretch>> stretches_;  // By section, sorted by their starts.
  std::uint64_t path_bytes_left_ = 0;
};

}  // namespace kprof::symbols
