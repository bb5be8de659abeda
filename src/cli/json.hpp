#pragma once

#include <cmath>
#include <cstdint>
#include <iostream>
#include <nlohmann/json.hpp>

namespace kprof::cli {

using Json = nlohmann::ordered_json;

/// Whole numbers without a point, as reports write them.
inline Json json_number(double value) {
  if (std::abs(value) < 1e15 && value == std::trunc(value)) return static_cast<std::int64_t>(value);
  return value;
}

/// Invalid UTF-8 is replaced, so the output is always JSON.
inline void print_json(const Json& value) {
  std::cout << value.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace kprof::cli
