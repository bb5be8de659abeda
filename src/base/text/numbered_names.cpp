#include "base/text/numbered_names.hpp"

#include "base/text/strings.hpp"

namespace kprof::text {

std::string with_stars_for_numbers(std::string_view name) {
  std::string tail;
  while (!name.empty() && is_digit(name.back())) {
    name = name.substr(0, name.find_last_not_of("0123456789") + 1);
    tail.insert(0, "*");
    const std::size_t field = name.rfind(", ");
    if (!ends_with(name, " = ") || field == std::string_view::npos) break;
    tail.insert(0, name.substr(field));
    name = name.substr(0, field);
  }
  return std::string(name) + tail;
}

}  // namespace kprof::text
