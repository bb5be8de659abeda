#include "base/text/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::text {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view value, const std::string& wanted) {
  throw Error(std::string(option) + " cannot be " + quote(value) + "; it takes " + wanted);
}

}  // namespace

bool read_flag(std::string_view option, std::string_view value) {
  const std::string word = lower(trim(value));
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  refuse(option, value, "1 or 0 (or true, false, yes, no, on, off)");
}

std::uint64_t read_count(std::string_view option, std::string_view value, std::uint64_t most) {
  const auto count = to_unsigned(trim(value));
  if (count && *count <= most) return *count;
  refuse(option, value, "a whole number from 0" + (most == UINT64_MAX ? "" : " to " + std::to_string(most)));
}

double read_number(std::string_view option, std::string_view value) {
  if (const auto read = to_double(trim(value))) return *read;
  refuse(option, value, "a number");
}

std::int64_t read_duration(std::string_view option, std::string_view value) {
  // The micro sign and the Greek letter mu look alike, and keyboards differ in which they give.
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ns", 1}, {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  const std::string whole = lower(trim(value));
  if (whole == "0") return 0;
  for (const auto& [unit, scale] : units) {
    if (!ends_with(whole, unit)) continue;
    const auto amount = to_double(trim(whole.substr(0, whole.size() - unit.size())));
    if (amount && *amount >= 0 && *amount * scale < 1e18) return static_cast<std::int64_t>(*amount * scale);
  }
  refuse(option, value, "a time with its unit, such as 50us or 1ms");
}

std::size_t read_choice(std::string_view option, std::string_view value,
                        const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), lower(trim(value)));
  if (found == choices.end()) refuse(option, value, "one of: " + join(choices, ", "));
  return static_cast<std::size_t>(found - choices.begin());
}

std::string expand_home(std::string_view path) {
  const auto home = path == "~" || starts_with(path, "~/") ? variable("HOME") : std::nullopt;
  return home ? *home + std::string(path.substr(1)) : std::string(path);
}

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace kprof::text
