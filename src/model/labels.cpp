#include "kprof/labels.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text/strings.hpp"
#include "model/label_meaning.hpp"
#include "model/model.hpp"

namespace kprof {
namespace {

// What Python's `str` gives for a float.
std::string as_python_writes(double number) {
  const bool fixed = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> digits{};
  const std::string written(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format).ptr);
  return fixed && !text::contains(written, ".") ? written + ".0" : written;
}

}  // namespace

Label::Label(std::string_view name, double number) : key(name), value(text::number(number)) {}

std::string model::label_meaning(const std::string& value) {
  if (value == "True" || value == "true") return "1";
  if (value == "False" || value == "false") return "0";
  const auto number = text::to_double(value);
  return number && value == as_python_writes(*number) ? text::number(*number) : value;
}

Labels model::normalised(Labels labels) {
  std::reverse(labels.begin(), labels.end());
  std::stable_sort(labels.begin(), labels.end(),
                   [](const Label& a, const Label& b) { return a.key < b.key; });
  const auto same_key = [](const Label& a, const Label& b) { return a.key == b.key; };
  labels.erase(std::unique(labels.begin(), labels.end(), same_key), labels.end());
  return labels;
}

Labels model::shared_labels(const Labels& labels, const Labels& others) {
  return unshared_labels(labels, unshared_labels(labels, others));
}

Labels model::unshared_labels(const Labels& labels, const Labels& others) {
  Labels rest;
  for (const auto& label : labels) {
    const auto means_the_same = [&](const Label& other) {
      return other.key == label.key &&
             (other.value == label.value || label_meaning(other.value) == label_meaning(label.value));
    };
    if (std::none_of(others.begin(), others.end(), means_the_same)) rest.push_back(label);
  }
  return rest;
}

Labels model::inherit_labels(const Labels& own, Labels inherited) {
  inherited.insert(inherited.end(), own.begin(), own.end());
  return normalised(std::move(inherited));
}

}  // namespace kprof
