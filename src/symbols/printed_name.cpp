#include "symbols/printed_name.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "symbols/type_match.hpp"

namespace kprof::symbols {
namespace {

/// A table that shortens a list of words may cut from the middle of one word to the middle of another.
bool has_word(const std::vector<std::string>& words, std::string_view shown) {
  const auto gap = shown.find(ellipsis);
  if (gap == std::string_view::npos) return std::find(words.begin(), words.end(), shown) != words.end();
  const auto starts = [&](const std::string& word) { return text::starts_with(word, shown.substr(0, gap)); };
  const auto ends = [&](const std::string& word) {
    return text::ends_with(word, shown.substr(gap + ellipsis.size()));
  };
  return std::any_of(words.begin(), words.end(), starts) && std::any_of(words.begin(), words.end(), ends);
}

}  // namespace

bool is_shown_as(std::string_view name, std::string_view shown) {
  std::size_t gap = shown.find(ellipsis);
  if (gap == std::string_view::npos) return name == shown;
  if (!text::starts_with(name, shown.substr(0, gap))) return false;
  for (std::size_t at = 0; gap != std::string_view::npos;) {
    name.remove_prefix(at + gap);
    shown.remove_prefix(gap + ellipsis.size());
    gap = shown.find(ellipsis);
    if ((at = name.find(shown.substr(0, gap))) == std::string_view::npos) return false;
  }
  return text::ends_with(name, shown);
}

PrintedName::PrintedName(std::string_view text) {
  Reading reading;
  const auto add = [&](std::string_view name) {
    reading.name = text = name;
    reading.signature = read_signature(name);
    readings_.push_back(reading);
  };
  add(text);
  const auto sign = text.find_last_not_of("0123456789abcdef");
  if (sign != std::string_view::npos && text[sign] == '#' && text.size() - sign > shortest_hash) {
    reading.hash = text.substr(sign + 1);
    add(text.substr(0, sign));
  }
  const auto bracket = text.rfind('[');
  if (bracket != std::string_view::npos && text.back() == ']') {
    for (const auto word : text::split(text.substr(bracket + 1, text.size() - bracket - 2), ','))
      reading.words.emplace_back(word);
    if (!reading.words.empty()) add(text.substr(0, bracket));
  }
}

bool PrintedName::Reading::matches_name(const ParsedKernel& kernel) const {
  if (is_shown_as(kernel.function(), name) || is_shown_as(kernel.short_name(), name) ||
      is_shown_as(kernel.kernel().demangled, name))
    return true;
  if (!signature.well_formed) return false;
  // Most kernels have another name, and are never parsed.
  const std::string& last = signature.function.parts.back().word;
  if (last == kernel.function()) return names_type(signature, kernel.type());
  const Type* wrapped = last == kernel.short_name() ? kernel.wrapped_type() : nullptr;
  return wrapped != nullptr && names_type(signature, *wrapped);
}

bool PrintedName::matches(const ParsedKernel& kernel) const {
  return std::any_of(readings_.begin(), readings_.end(), [&](const Reading& reading) {
    const auto has = [&](const std::string& word) { return has_word(kernel.words(), word); };
    return (reading.hash.empty() || text::starts_with(kernel.hash(), reading.hash)) &&
           reading.matches_name(kernel) && std::all_of(reading.words.begin(), reading.words.end(), has);
  });
}

std::string_view PrintedName::function() const {
  const Signature& signature = readings_.back().signature;
  return signature.function.parts.empty() ? std::string_view() : signature.function.parts.back().word;
}

}  // namespace kprof::symbols
