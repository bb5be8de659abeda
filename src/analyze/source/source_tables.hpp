#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyze/source/instruction_figures.hpp"
#include "kprof/error.hpp"
#include "model/table.hpp"
#include "symbols/cubin/cubin.hpp"

namespace kprof::analyze {

/// By a function's symbol and an instruction's offset in that function.
using SourceProfile = std::map<std::pair<std::string, std::uint64_t>, InstructionFigures>;

struct SourceTables {
  /// `lines`, with the hottest first; `instructions`, with a row for each entry of the profile; and what
  /// showing them needs. There are none for an empty profile.
  std::vector<model::Table> tables;
  /// Why instructions have no line: `no_line_info` or `unreadable_cubin`.
  std::optional<Diagnostic> diagnostic;
};

/// `cubin` is null if it could not be had. The tables then give offsets, and it is for the caller to say why.
/// It throws nothing for a damaged cubin, and starts no process.
SourceTables source_tables(const SourceProfile& profile, const symbols::Cubin* cubin);

/// Adds the tables of one call of `source_tables` to those of another, for a record whose kernels come from
/// several cubins. Unlike model::append_rows, it keeps one row for each line, and the hottest first.
void add_source_tables(std::vector<model::Table>& tables, const std::vector<model::Table>& more);

}  // namespace kprof::analyze
