#pragma once

#include <string>
#include <vector>

#include "analyze/source/listing.hpp"

namespace kprof::analyze {

/// A place that a reader can be sent to: a source line, or where there is none, one of the compiler's
/// routines or a single instruction.
struct Spot {
  std::string name;  ///< `softmax.cu:88`, `__cuda_sm20_div_s64` or `softmax+0x1a0`.
  std::string file;
  std::int64_t line = 0;
  InstructionFigures figures;
  /// Its instructions, each as a position among the listing's functions and an offset.
  std::vector<std::pair<std::size_t, std::int64_t>> instructions;
};

struct HotSpots {
  explicit HotSpots(const Listing& listing);

  std::vector<Spot> spots;  ///< The hottest first.
  InstructionFigures total;
};

/// By samples. Without those, by excess sectors and wavefronts, and then by executions.
bool is_hotter(const InstructionFigures& a, const InstructionFigures& b);

/// All after the last slash.
std::string file_name(std::string_view path);

}  // namespace kprof::analyze
