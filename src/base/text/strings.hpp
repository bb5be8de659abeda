#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text handling that never depends on the locale.
namespace kprof::text {

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}
inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_identifier(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
/// The trimmed parts between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Someone's text inside a message: in double quotes, control characters escaped, cut if very long.
std::string quote(std::string_view text);
/// "1 launch", "3 launches". The plural defaults to the singular and an "s".
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// The shortest text that reads back as the same number. Whole numbers have no exponent or point.
std::string number(double value);
std::string fixed(double value, int decimals);
/// Nothing unless the whole text is one finite number.
std::optional<double> to_double(std::string_view text);
std::optional<std::uint64_t> to_unsigned(std::string_view text);

/// FNV-1a: the same in every process, unlike std::hash.
std::uint64_t stable_hash(std::string_view text, std::uint64_t seed = 0xcbf29ce484222325);
inline std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

}  // namespace kprof::text
