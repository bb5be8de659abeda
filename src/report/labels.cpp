#include "kprof/labels.hpp"

#include <algorithm>

#include "report/model.hpp"
#include "text/strings.hpp"

namespace kprof {

Label::Label(std::string_view name, double number) : key(name), value(text::number(number)) {}

Labels report::normalised(Labels labels) {
  std::reverse(labels.begin(), labels.end());
  std::stable_sort(labels.begin(), labels.end(),
                   [](const Label& a, const Label& b) { return a.key < b.key; });
  const auto same_key = [](const Label& a, const Label& b) { return a.key == b.key; };
  labels.erase(std::unique(labels.begin(), labels.end(), same_key), labels.end());
  return labels;
}

}  // namespace kprof
