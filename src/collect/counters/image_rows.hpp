#pragma once

#include <cstddef>

namespace kprof::collect {

/// How many rows the counter image of a one-pass set has. CUPTI clears every row after each reading, used or
/// not, at about 0.1 MB a row, so a spare row costs time. So do an early reading of a full image and a change
/// of size. The image therefore starts small, doubles when it fills, and shrinks only after a long while.
class ImageRows {
 public:
  [[nodiscard]] std::size_t count() const { return rows_; }
  /// The image was read only because it was full. It takes `image_bytes` now.
  void note_overflow(std::size_t image_bytes);
  /// The image was read for another reason, with this many rows in use.
  void note_reading(std::size_t used);

 private:
  static constexpr std::size_t fewest = 3;  // a range with one range inside it

  std::size_t rows_ = fewest;
  int half_empty_readings_ = 0;  // in a row
  std::size_t most_used_ = 0;    // by one of those
};

}  // namespace kprof::collect
