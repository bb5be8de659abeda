#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Where things are in a report that kprof has written, so that a later session can add to the file in place.
namespace kprof::store {

/// A report's lists, in the order in which they are written.
enum class List : std::uint8_t { diagnostics, devices, metrics, kernels, records, curves, tables };
inline constexpr std::array all_lists{List::diagnostics, List::devices, List::metrics, List::kernels,
                                      List::records,     List::curves,  List::tables};

constexpr std::string_view name_of(List list) {
  constexpr std::array<std::string_view, all_lists.size()> names{
      "diagnostics", "devices", "metrics", "kernels", "records", "curves", "tables"};
  return names.at(static_cast<std::size_t>(list));
}
constexpr std::string_view brackets_of(List list) { return list == List::metrics ? "{}" : "[]"; }

/// Offsets in the file. A list's entries, one a line, run from `begin` to `end`. Spaces follow up to `limit`.
struct Extent {
  [[nodiscard]] bool empty() const { return begin == end; }

  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t limit = 0;
};

struct FileLayout {
  Extent& operator[](List list) { return extents.at(static_cast<std::size_t>(list)); }
  const Extent& operator[](List list) const { return extents.at(static_cast<std::size_t>(list)); }

  std::array<Extent, all_lists.size()> extents;
};

}  // namespace kprof::store
