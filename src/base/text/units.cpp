#include "base/text/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/strings.hpp"

namespace kprof::text {
namespace {

struct Ladder {
  std::string_view base;
  std::array<std::string_view, 6> steps;  // Each is a thousand of the one before.
};

constexpr std::array<std::string_view, 6> hertz_steps = {"Hz", "kHz", "MHz", "GHz"};
constexpr std::array ladders = {
    Ladder{"ns", {"ns", "us", "ms", "s"}},
    Ladder{"byte", {"B", "kB", "MB", "GB", "TB", "PB"}},
    Ladder{"byte/s", {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"}},
    Ladder{"flop", {"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"}},
    Ladder{"flop/s", {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"}},
    Ladder{"cycle/s", hertz_steps},
    Ladder{"hz", hertz_steps},
};

std::string with_grouped_digits(std::string digits) {
  const std::size_t first = digits.front() == '-' ? 1 : 0;
  for (auto end = std::min(digits.find('.'), digits.size()); end > first + 3; end -= 3)
    digits.insert(end - 3, ",");
  return digits;
}

std::string unscaled_figure(double value) {
  const double size = std::abs(value);
  if (size >= 1e18 || (size > 0 && size < 1e-9)) return number(value);
  if (size >= 1000 || value == std::trunc(value)) return with_grouped_digits(fixed(value + 0.0, 0));
  return fixed(value, size >= 0.01 ? 2 : 1 - static_cast<int>(std::floor(std::log10(size))));
}

}  // namespace

Scaled scale(double value, std::string_view unit) {
  if (!std::isfinite(value)) return {number(value), std::string(unit)};
  if (unit == "%" || unit == "percent")
    return {std::abs(value) < 1e6 ? fixed(value, 1) : unscaled_figure(value), "%"};
  const auto base = lower(unit);
  const auto* ladder =
      std::find_if(ladders.begin(), ladders.end(), [&](auto& row) { return row.base == base; });
  if (ladder == ladders.end()) return {unscaled_figure(value), std::string(unit)};
  std::size_t step = 0;
  for (; std::abs(value) >= 999.995 && step + 1 < ladder->steps.size() && !ladder->steps[step + 1].empty();
       ++step) {
    value /= 1000;
  }
  return {step == 0 || std::abs(value) >= 1000 ? unscaled_figure(value) : fixed(value, 2),
          std::string(ladder->steps[step])};
}

std::string quantity(double value, std::string_view unit) {
  const auto scaled = scale(value, unit);
  return scaled.number + (scaled.unit.empty() || scaled.unit == "%" ? "" : " ") + scaled.unit;
}

std::string shape_text(Dim3 shape) {
  if (shape.size() == 0) return {};
  std::string result = std::to_string(shape.x);
  if (shape.y != 1 || shape.z != 1) result += "x" + std::to_string(shape.y);
  if (shape.z != 1) result += "x" + std::to_string(shape.z);
  return result;
}

}  // namespace kprof::text
