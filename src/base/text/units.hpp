#pragma once

#include <string>
#include <string_view>

#include "kprof/launch.hpp"

namespace kprof::text {

/// A figure and its unit as people read them.
struct Scaled {
  std::string number;
  std::string unit;
};

/// Takes a value in a base unit as reports name them (`ns`, `byte`, `byte/s`, `cycle/s`, `%`, ...): 41216 ns
/// is 41.22 us. A unit that has no prefixes is kept, and the digits are grouped: 1,568 warp.
Scaled scale(double value, std::string_view unit);
/// The two parts of `scale` as one text: `41.22 us`, `62.5%`.
std::string quantity(double value, std::string_view unit = {});

/// A grid or a block as `128`, `16x16` or `8x8x4`. Empty if it is not known.
std::string shape_text(Dim3 shape);

}  // namespace kprof::text
