#include "render/display_names.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "model/model.hpp"

namespace kprof::render {
namespace {

constexpr std::size_t longest_display_name = 56;
constexpr std::size_t most_telling_words = 3;

struct NamedKernel {
  const Kernel* kernel;
  std::string name;
};
using Namesakes = std::vector<NamedKernel*>;

std::string fit_name(std::string_view name) {
  return text::shortened(text::printable(name), longest_display_name);
}

// `gemm<64, float>` from `void nn::gemm<(int)64, float>(float *)`. Empty if it has no template arguments.
std::string with_template_arguments(const Kernel& kernel) {
  const auto start = kernel.demangled.find(kernel.function + "<");
  if (start == std::string::npos) return {};
  std::string name = kernel.function;
  int depth = 0;
  for (auto i = start + kernel.function.size();
       i < kernel.demangled.size() && name.size() < longest_display_name; ++i) {
    const char c = kernel.demangled[i];
    if (text::starts_with(std::string_view(kernel.demangled).substr(i), "(int)")) {
      i += 4;
      continue;
    }
    name += c;
    if (c == '<') ++depth;
    if (c == '>' && --depth == 0) return name;
  }
  return {};
}

// Each once, in the order of their first appearance.
std::vector<std::string_view> distinct_words(std::string_view name) {
  std::vector<std::string_view> words;
  std::set<std::string_view> seen;
  for (std::size_t start = 0; start < name.size(); ++start) {
    auto end = start;
    while (end < name.size() && text::is_identifier(name[end])) ++end;
    const auto word = name.substr(start, end - start);
    if (!word.empty() && seen.insert(word).second) words.push_back(word);
    start = end;
  }
  return words;
}

bool name_by_template_arguments(const Namesakes& group) {
  std::set<std::string> taken;
  for (const auto* entry : group) {
    const auto name = with_template_arguments(*entry->kernel);
    if (name.empty() || !taken.insert(name).second) return false;
  }
  for (auto* entry : group) entry->name = fit_name(with_template_arguments(*entry->kernel));
  return true;
}

// The members of a group whose names hold each word, in ascending order.
using WordHolders = std::map<std::string_view, std::vector<std::size_t>>;

// The rarest first, and after it only words that rule out more namesakes.
std::vector<std::string> telling_words(const Kernel& kernel, const WordHolders& holders,
                                       std::size_t group_size) {
  auto words = distinct_words(kernel.demangled);
  std::stable_sort(words.begin(), words.end(),
                   [&](auto a, auto b) { return holders.at(a).size() < holders.at(b).size(); });
  std::vector<std::string> telling;
  std::vector<std::size_t> alike;
  for (const auto word : words) {
    const auto& others = holders.at(word);
    if (others.size() == group_size || alike.size() == 1 || telling.size() == most_telling_words) break;
    const auto before = alike.size();
    const auto lacks_it = [&](std::size_t member) {
      return !std::binary_search(others.begin(), others.end(), member);
    };
    alike.erase(std::remove_if(alike.begin(), alike.end(), lacks_it), alike.end());
    if (telling.empty()) alike = others;
    if (alike.size() != before) telling.emplace_back(word);
  }
  return telling;
}

// Library kernels have pages of template arguments, of which a few words say what the kernel does.
void name_by_rarest_words(const Namesakes& group) {
  WordHolders holders;
  for (std::size_t i = 0; i < group.size(); ++i) {
    for (const auto word : distinct_words(group[i]->kernel->demangled)) holders[word].push_back(i);
  }
  for (auto* entry : group) {
    const auto words = text::join(telling_words(*entry->kernel, holders, group.size()), ",");
    const auto room = longest_display_name + 12 - text::width(entry->name);
    if (!words.empty()) entry->name += "[" + text::shortened(words, room) + "]";
  }
}

void tell_apart(std::vector<NamedKernel>& kernels) {
  std::map<std::string, Namesakes> groups;
  for (auto& entry : kernels) groups[entry.name].push_back(&entry);
  for (const auto& [function, group] : groups) {
    if (group.size() > 1 && !name_by_template_arguments(group)) name_by_rarest_words(group);
  }
  std::map<std::string, std::size_t> uses;
  for (auto& entry : kernels) {
    const std::string plain = entry.name;
    auto& count = uses[plain];
    while (uses[entry.name] > 0) entry.name = plain + "#" + std::to_string(++count);
    uses[entry.name] = 1;
  }
}

}  // namespace

DisplayNames::DisplayNames(const std::vector<Record>& records) {
  std::vector<NamedKernel> distinct;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> by_names;
  std::unordered_map<const Kernel*, std::size_t> places;
  const auto note = [&](const Kernel* kernel) {
    if (kernel == nullptr || places.count(kernel) != 0) return;
    const auto [entry, added] =
        by_names.try_emplace({kernel->mangled, kernel->demangled, kernel->function}, distinct.size());
    if (added) distinct.push_back({kernel, fit_name(kernel->function)});
    places[kernel] = entry->second;
  };
  for (const auto& record : records) {
    note(record.data().subject->kernel.get());
    for (const auto& launched : record.kernels()) note(launched.kernel.get());
  }
  tell_apart(distinct);
  for (const auto& [kernel, place] : places) names_[kernel] = distinct[place].name;
}

std::string DisplayNames::of(const Kernel& kernel) const {
  const auto found = names_.find(&kernel);
  return found != names_.end() ? found->second : fit_name(kernel.function);
}

std::string DisplayNames::of(const Record& record) const {
  const auto& kernel = record.data().subject->kernel;
  const auto name = kernel ? of(*kernel) : text::printable(record.name());
  return record.labels().empty() ? name : name + "{" + text::printable(labels_text(record.labels())) + "}";
}

std::string labels_text(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& label : labels) pairs.push_back(label.key + "=" + label.value);
  return text::join(pairs, ",");
}

}  // namespace kprof::render
