// DWARF's line table (section 6.2 of the standard, versions 2 to 4) is a program whose output is rows of an
// address, a file and a line. NVIDIA adds one opcode, which says into which earlier row the next rows were
// inlined. Of several rows with one address, the last is the innermost.

#include "symbols/cubin/line_table.hpp"

#include <algorithm>

#include "symbols/cubin/byte_reader.hpp"

namespace kprof::symbols {
namespace {

constexpr const char* line_table_part = "its line table";
constexpr std::uint32_t deepest_inlining = 1000;

enum class Opcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};

enum class ExtendedOpcode : std::uint8_t {
  end_sequence = 1,
  set_address = 2,
  define_file = 3,
  inlined_call = 0x90,
};

}  // namespace

/// Runs the program of one compilation unit, and adds its rows to the table.
class LineTable::Unit {
 public:
  Unit(LineTable& table, std::string_view section, const ElfFile::Relocations& relocations)
      : table_(table), section_(section), relocations_(relocations) {}

  void run(ByteReader program) {
    read_header(program);
    while (!program.done()) {
      const auto opcode = program.read<std::uint8_t>();
      if (opcode < opcode_base_) {
        run_standard(opcode, program);
        continue;
      }
      advance((opcode - opcode_base_) / line_range_);
      state_.line += static_cast<std::uint32_t>(line_base_ + (opcode - opcode_base_) % line_range_);
      add_row();
    }
  }

 private:
  // DWARF's registers. They start afresh with each sequence of rows, which as a rule is one function.
  struct State {
    CodeAddress address;  // In section 0 if the linker has removed the function.
    std::uint64_t file = 1;
    std::uint32_t line = 1;
    const Frame* caller = nullptr;
    std::vector<const Frame*> rows;
    CodeAddress last_row;
  };

  void read_header(ByteReader& unit) {
    const auto version = unit.read<std::uint16_t>();
    if (version < 2 || version > 4)
      refuse_cubin("its line table is in DWARF " + std::to_string(version) + ", and kprof reads 2 to 4");
    ByteReader header(unit.take(unit.read<std::uint32_t>()), line_table_part);
    address_unit_ = header.read<std::uint8_t>();
    header.skip(version == 4 ? 2 : 1);
    const auto line_base = header.read<std::uint8_t>();
    line_base_ = line_base < 0x80 ? line_base : line_base - 0x100;
    line_range_ = header.read<std::uint8_t>();
    opcode_base_ = header.read<std::uint8_t>();
    if (line_range_ == 0 || opcode_base_ == 0) refuse_cubin("its line table has an impossible header");
    operand_counts_ = header.take(opcode_base_ - 1);
    for (auto folder = header.text(); !folder.empty(); folder = header.text()) folders_.push_back(folder);
    for (auto name = header.text(); !name.empty(); name = header.text()) add_file(name, header);
  }

  void add_file(std::string_view name, ByteReader& fields) {
    const std::uint64_t folder = fields.unsigned_leb128();
    if (folder > folders_.size()) refuse_cubin("its line table names a folder that it does not list");
    SourceFile& file = table_.files_.emplace_back();
    if (folder > 0 && name.substr(0, 1) != "/") file.path.append(folders_[folder - 1]).append("/");
    file.path.append(name);
    file.modified = fields.unsigned_leb128();
    file.size = fields.unsigned_leb128();
    if (file.path.size() > table_.path_bytes_left_) refuse_cubin("the paths in its line table are too long");
    table_.path_bytes_left_ -= file.path.size();
    files_.push_back(&file);
  }

  void run_standard(std::uint8_t opcode, ByteReader& program) {
    switch (static_cast<Opcode>(opcode)) {
      case Opcode::extended: return run_extended({program.take(program.unsigned_leb128()), line_table_part});
      case Opcode::copy: return add_row();
      case Opcode::advance_pc: return advance(program.unsigned_leb128());
      case Opcode::advance_line: state_.line += static_cast<std::uint32_t>(program.signed_leb128()); return;
      case Opcode::set_file: state_.file = program.unsigned_leb128(); return;
      case Opcode::const_add_pc: return advance((255 - opcode_base_) / line_range_);
      case Opcode::fixed_advance_pc: state_.address.offset += program.read<std::uint16_t>(); return;
    }
    // The other opcodes set columns and flags, for which kprof has no use.
    for (auto left = static_cast<std::uint8_t>(operand_counts_[opcode - 1]); left > 0; --left)
      program.unsigned_leb128();
  }

  void run_extended(ByteReader operands) {
    switch (static_cast<ExtendedOpcode>(operands.read<std::uint8_t>())) {
      case ExtendedOpcode::end_sequence:
        end_last_row();
        state_ = {};
        return;
      case ExtendedOpcode::set_address: return set_address(operands);
      case ExtendedOpcode::define_file: return add_file(operands.text(), operands);
      case ExtendedOpcode::inlined_call: return set_caller(operands.unsigned_leb128());
    }
  }

  void set_address(ByteReader& operands) {
    const auto found = relocations_.find(operands.rest().data() - section_.data());
    const auto stored = operands.read<std::uint64_t>();
    state_.address = {};
    if (found == relocations_.end()) return;
    state_.address = found->second.symbol;
    state_.address.offset += found->second.addend.value_or(stored);
  }

  // Rows count from 1 in their sequence, and 0 stands for no caller.
  void set_caller(std::uint64_t row) {
    if (row > state_.rows.size()) refuse_cubin("its line table inlines code into a row that it lacks");
    state_.caller = row == 0 ? nullptr : state_.rows[row - 1];
    if (state_.caller != nullptr && state_.caller->depth >= deepest_inlining)
      refuse_cubin("its line table inlines calls over " + std::to_string(deepest_inlining) + " deep");
  }

  void advance(std::uint64_t units) { state_.address.offset += units * address_unit_; }

  void add_row() {
    if (state_.file - 1 >= files_.size()) refuse_cubin("its line table names a file that it does not list");
    end_last_row();
    const std::uint32_t depth = state_.caller != nullptr ? state_.caller->depth + 1 : 0;
    table_.frames_.push_back({files_[state_.file - 1], state_.caller, state_.line, depth});
    state_.rows.push_back(&table_.frames_.back());
    state_.last_row = state_.address;
  }

  void end_last_row() {
    const auto [section, start] = state_.last_row;
    if (section != 0 && section == state_.address.section && start < state_.address.offset)
      table_.stretches_[section].push_back({start, state_.address.offset, state_.rows.back()});
  }

  LineTable& table_;
  std::string_view section_;
  const ElfFile::Relocations& relocations_;

  std::uint64_t address_unit_ = 1;
  int line_base_ = 0;
  int line_range_ = 1;
  int opcode_base_ = 1;
  std::string_view operand_counts_;
  std::vector<std::string_view> folders_;
  std::vector<const SourceFile*> files_;
  State state_;
};

LineTable::LineTable(const ElfFile& elf) {
  const auto index = elf.find_section(".debug_line");
  if (!index) return;
  const std::string_view section = elf.contents(*index);
  const ElfFile::Relocations relocations = elf.relocations_of(*index);
  // Each file's path repeats its folder, so a small table could otherwise ask for gigabytes.
  path_bytes_left_ = 256 * section.size();
  for (ByteReader units(section, line_table_part); !units.done();) {
    const std::string_view unit = units.take(units.read<std::uint32_t>());
    if (!unit.empty()) Unit(*this, section, relocations).run({unit, line_table_part});
  }
  const auto starts_earlier = [](const Stretch& a, const Stretch& b) { return a.start < b.start; };
  for (auto& [number, stretches] : stretches_) {
    if (!std::is_sorted(stretches.begin(), stretches.end(), starts_earlier))
      std::stable_sort(stretches.begin(), stretches.end(), starts_earlier);
  }
}

const LineTable::Stretch* LineTable::find(CodeAddress address) const {
  const auto section = stretches_.find(address.section);
  if (section == stretches_.end()) return nullptr;
  const std::vector<Stretch>& all = section->second;
  const auto next = std::upper_bound(all.begin(), all.end(), address.offset,
                                     [](std::uint64_t offset, const Stretch& s) { return offset < s.start; });
  return next != all.begin() && address.offset < std::prev(next)->end ? &*std::prev(next) : nullptr;
}

}  // namespace kprof::symbols
