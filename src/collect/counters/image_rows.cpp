#include "collect/counters/image_rows.hpp"

#include <algorithm>

namespace kprof::collect {

void ImageRows::note_overflow(std::size_t image_bytes) {
  constexpr std::size_t most_rows = 256;
  // The sums of open ranges take a row each, and all of it is to stay under 8 MB.
  constexpr std::size_t most_bytes = 7'000'000;
  rows_ = std::clamp(most_bytes * rows_ / std::max<std::size_t>(image_bytes, 1), rows_,
                     std::min(2 * rows_, most_rows));
  half_empty_readings_ = 0;
  most_used_ = 0;
}

void ImageRows::note_reading(std::size_t used) {
  // Clearing the largest image this often takes about as long as one Disable and Enable.
  constexpr int patience = 32;
  const bool is_half_empty = 2 * used <= rows_;
  most_used_ = is_half_empty ? std::max(most_used_, used) : 0;
  half_empty_readings_ = is_half_empty ? half_empty_readings_ + 1 : 0;
  if (half_empty_readings_ < patience) return;
  rows_ = std::max(most_used_, fewest);
  half_empty_readings_ = 0;
  most_used_ = 0;
}

}  // namespace kprof::collect
