// The simulator's counter images. They hold no pointers, so they can be copied, saved and loaded elsewhere.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sim {

/// A metric before its last division. Adding two termwise is what adding raw counters does: counts add up,
/// and rates and percentages are weighted by their time.
struct Fraction {
  double numerator = 0, denominator = 0;

  static Fraction count(double amount) { return {amount, -1}; }
  double value() const { return denominator < 0 ? numerator : numerator / denominator; }
};

constexpr size_t kMaxPasses = 512;
/// Stands between the names of nested ranges.
constexpr char kNameSeparator = '\x1f';

/// A range or a sample. Its fractions follow it, one for each metric.
struct Row {
  std::array<char, 256> name;
  std::bitset<kMaxPasses> passes_seen;
  uint64_t complete;
  uint64_t start_ns, end_ns;

  Fraction* values() { return reinterpret_cast<Fraction*>(this + 1); }
  std::string joined_name(const char* delimiter) const;
};

/// The start of an image. The metrics' names follow it, and then the rows.
struct Image {
  std::array<char, 8> magic;
  std::array<char, 16> chip;
  uint64_t layout;  ///< A hash of the names.
  uint64_t metric_count, name_bytes, capacity, row_count;
  uint64_t row_bytes;  ///< Mostly padding, so that an image is as large as a real one.

  /// Whether the bytes are one of ours. NVIDIA's images are left to NVIDIA.
  static bool is_at(const uint8_t* bytes);
  /// Reports a violation unless they are, whole and aligned.
  static Image& at(const uint8_t* bytes, size_t size = SIZE_MAX);
  /// An image with no room for rows. Each row will take at least `row_bytes`.
  static std::vector<uint8_t> prefix(std::string_view chip, const std::vector<std::string>& metrics,
                                     size_t row_bytes);
  /// An empty image like this one, in `size_with(rows)` bytes.
  void initialise_copy(uint8_t* bytes, size_t rows) const;

  size_t size_with(size_t rows) const;
  std::vector<std::string> metrics() const;
  Row& row(size_t index);
  Row* find_row(std::string_view name);
  /// Null when the image is full.
  Row* add_row(std::string_view name);

  /// NaN for a metric that the image lacks, and until every pass is in.
  void evaluate(size_t row_index, const char* const* names, size_t count, double* values);
};

}  // namespace sim
