#include "analyze/diff/figure_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"

namespace kprof::analyze {
namespace {

std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size < 0.1 || size >= 1000) return text::quantity(value);
  std::string digits = text::fixed(value, size >= 100 ? 0 : size >= 10 ? 1 : 2);
  if (text::contains(digits, ".")) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return digits;
}

}  // namespace

std::string brief_figure(double value, std::string_view unit) {
  if (unit == "%") return three_digits(value) + "%";
  if (value == 0) return "0";
  if (!unit.empty()) {
    const text::Scaled scaled = text::scale(value, unit);
    const auto number = text::to_double(scaled.number);
    return (number ? three_digits(*number) : scaled.number) + " " + scaled.unit;
  }
  if (std::abs(value) < 10'000) return three_digits(value);
  constexpr std::array prefixes = {"", "k", "M", "G", "T"};
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < prefixes.size(); ++step) value /= 1000;
  return three_digits(value) + prefixes[step];
}

std::string change_text(std::string_view label, double before, double after, std::string_view unit) {
  return std::string(label) + " " + brief_figure(before, unit) + " to " + brief_figure(after, unit);
}

std::string speed_text(double before, double after) {
  const double ratio = std::max(before, after) / std::min(before, after);
  const int decimals = ratio < 1.005 ? 3 : ratio < 1.195 ? 2 : 1;
  const std::string figure = ratio >= 9.95 ? text::quantity(std::round(ratio)) : text::fixed(ratio, decimals);
  return figure + (after < before ? "x faster" : "x slower");
}

}  // namespace kprof::analyze
