#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and units as Nsight Compute prints them in the user's locale, and as spreadsheets save them again.
namespace kprof::importers {

/// A unit as so many powers of ten of a base unit: `Gbyte/s` is 10^9 `byte/s`, and `us` is 10^3 `ns`.
struct NcuUnit {
  std::string base;
  int exponent = 0;
};
/// One that is not known is its own base.
NcuUnit base_unit(std::string_view unit);

/// What a text means where the decimal mark is a point, and where it is a comma.
/// `1,024` means something in both.
struct Interpretations {
  std::optional<double> point;
  std::optional<double> comma;
};
/// Each times 10^exponent.
Interpretations read_both_ways(std::string_view text, int exponent = 0);

/// A whole number from 0 to `most`, with or without thousands separators.
std::optional<std::uint64_t> read_whole_number(std::string_view text, std::uint64_t most);

/// Works out a file's decimal mark from the numbers that can be read in one way only.
class DecimalMark {
 public:
  /// `grouped` says that the number is known to be whole, so a comma in it separates thousands. Throws Error
  /// if the file uses both marks.
  void observe(const Interpretations& meanings, std::string_view text, std::size_t line, bool grouped);
  /// Throws Error if a number could be read both ways and nothing in the file says which.
  [[nodiscard]] bool is_comma() const;

 private:
  struct Witness {
    std::string text;
    std::size_t line = 0;
  };
  std::optional<Witness> point_;
  std::optional<Witness> comma_;
  std::optional<Witness> ambiguous_;
};

}  // namespace kprof::importers
