#include "analyze/source/hot_spots.hpp"

#include <algorithm>

#include "symbols/cubin/disassembler.hpp"

namespace kprof::analyze {

HotSpots::HotSpots(const Listing& listing) : total(listing.total()) {
  std::map<std::string, int> files_named;
  for (const auto& [path, file] : listing.files) ++files_named[file_name(path)];
  const auto line_name = [&](const Listing::Instruction& instruction) {
    const std::string name = file_name(instruction.file);
    return (files_named[name] > 1 ? instruction.file : name) + ":" + std::to_string(instruction.line);
  };

  const std::vector<std::string> functions = listing.function_names();
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const auto& [offset, instruction] : listing.functions[i].instructions) {
      std::string name = instruction.line > 0 ? line_name(instruction) : instruction.routine;
      if (name.empty()) name = functions[i] + "+" + symbols::offset_text(offset);
      const auto [at, is_new] = positions.emplace(name, spots.size());
      if (is_new) spots.push_back({name, instruction.file, instruction.line, {}, {}});
      spots[at->second].figures.add(instruction.figures);
      spots[at->second].instructions.emplace_back(i, offset);
    }
  }
  std::stable_sort(spots.begin(), spots.end(),
                   [](auto& a, auto& b) { return is_hotter(a.figures, b.figures); });
}

bool is_hotter(const InstructionFigures& a, const InstructionFigures& b) {
  if (a.samples() != b.samples()) return a.samples() > b.samples();
  const auto work = [](const InstructionFigures& figures) {
    return std::pair(figures.excess_sectors() + figures.excess_wavefronts(), figures.count("executions"));
  };
  return work(a) > work(b);
}

std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

}  // namespace kprof::analyze
