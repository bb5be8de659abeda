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

Labels report::shared_labels(const Labels& labels, const Labels& others) {
  return unshared_labels(labels, unshared_labels(labels, others));
}

Labels report::unshared_labels(const Labels& labels, const Labels& others) {
  Labels rest;
  for (const auto& label : labels) {
    if (std::find(others.begin(), others.end(), label) == others.end()) rest.push_back(label);
  }
  return rest;
}

Labels report::inherit_labels(const Labels& own, Labels inherited) {
  inherited.insert(inherited.end(), own.begin(), own.end());
  return normalised(std::move(inherited));
}

}  // namespace kprof
