#include <array>
#include <cmath>

#include "analyze/compare/gates.hpp"
#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "kprof/error.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof {
namespace {

double checked_amount(const char* option, double amount) {
  if (std::isfinite(amount) && amount >= 0) return amount;
  throw Error(std::string("a ") + option + " must be a finite number from 0");
}

std::string named_metric(const char* option, std::string_view metric) {
  if (metric.empty()) throw Error(std::string(option) + " needs a metric's name");
  return analyze::gate_name(metric);
}

/// The two sides of `name=value`. With no `=`, the name is empty.
std::pair<std::string_view, std::string_view> split_assignment(std::string_view text) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) return {{}, text::trim(text)};
  return {text::trim(text.substr(0, equals)), text::trim(text.substr(equals + 1))};
}

/// The two sides of `old=new`. The `=` of a label, as in `a{n=1}=b [n=2]`, does not divide them.
std::pair<std::string_view, std::string_view> split_pair(std::string_view text) {
  for (std::size_t at = 0; (at = text.find_first_of("={[", at)) != std::string_view::npos;) {
    if (text[at] == '=') return {text::trim(text.substr(0, at)), text::trim(text.substr(at + 1))};
    at = symbols::after_brackets(text, at);
  }
  // A name may open a bracket and never close it.
  return text::ends_with(text, "}") ? std::pair(text, std::string_view()) : split_assignment(text);
}

// "5" could be 5% or 500%, so the sign is not optional.
double read_percentage(std::string_view value) {
  const auto number = text::to_double(text::trim(value.substr(0, value.size() - 1)));
  if (text::ends_with(value, "%") && number) return *number / 100;
  if (value == "0") return 0;
  throw Error("tolerance cannot be " + text::quote(value) + "; it takes a percentage, as in kernel_time=5%");
}

double read_floor(std::string_view metric, std::string_view value) {
  if (analyze::is_time(analyze::gate_name(metric)) && text::ends_with(value, "s")) {
    return static_cast<double>(text::read_duration("floor", value));
  }
  return text::read_number("floor", value);
}

struct CompareSetting {
  const char* option;
  bool is_list;
  void (*apply)(CompareOptions&, std::string_view);
};

constexpr std::array<CompareSetting, 8> compare_settings{{
    {"pair", false,
     [](CompareOptions& options, std::string_view value) {
       const auto [old_name, new_name] = split_pair(value);
       options.pair(old_name, new_name);
     }},
    {"tolerance", true,
     [](CompareOptions& options, std::string_view value) {
       const auto [metric, share] = split_assignment(value);
       options.tolerance(metric, read_percentage(share));
     }},
    {"floor", true,
     [](CompareOptions& options, std::string_view value) {
       const auto [metric, amount] = split_assignment(value);
       options.floor(metric, read_floor(metric, amount));
     }},
    {"direction", true,
     [](CompareOptions& options, std::string_view value) {
       const auto [metric, word] = split_assignment(value);
       options.direction(metric, static_cast<Direction>(
                                     text::read_choice("direction", word, {"lower", "higher", "equal"})));
     }},
    {"ignore", true, [](CompareOptions& options, std::string_view value) { options.ignore(value); }},
    {"require", true, [](CompareOptions& options, std::string_view value) { options.require(value); }},
    {"fail_on", false,
     [](CompareOptions& options, std::string_view value) {
       options.fail_on_inconclusive(text::read_choice("fail_on", value, {"regressed", "inconclusive"}) == 1);
     }},
    {"allow_different", true,
     [](CompareOptions& options, std::string_view value) {
       options.allow_different(
           static_cast<Difference>(text::read_choice("allow_different", value, {"gpu", "mode", "cache"})));
     }},
}};

}  // namespace

CompareOptions::CompareOptions() : data_(std::make_shared<Data>()) {}

CompareOptions& CompareOptions::pair(std::string_view old_name, std::string_view new_name) {
  if (old_name.empty() || new_name.empty()) throw Error("pair needs two names, as in old=new");
  text::edit(data_).renames.emplace_back(old_name, new_name);
  return *this;
}

CompareOptions& CompareOptions::tolerance(std::string_view metric, double share) {
  const double checked = checked_amount("tolerance", share);
  text::edit(data_).overrides[analyze::gate_name(metric)].tolerance = checked;
  return *this;
}

CompareOptions& CompareOptions::floor(std::string_view metric, double amount) {
  const double checked = checked_amount("floor", amount);
  text::edit(data_).overrides[analyze::gate_name(metric)].floor = checked;
  return *this;
}

CompareOptions& CompareOptions::direction(std::string_view metric, Direction better) {
  text::edit(data_).overrides[analyze::gate_name(metric)].direction = better;
  return *this;
}

CompareOptions& CompareOptions::ignore(std::string_view metric) {
  text::edit(data_).ignored.insert(named_metric("ignore", metric));
  return *this;
}

CompareOptions& CompareOptions::require(std::string_view metric) {
  text::edit(data_).required.insert(named_metric("require", metric));
  return *this;
}

CompareOptions& CompareOptions::fail_on_inconclusive(bool fail) {
  text::edit(data_).fail_on_inconclusive = fail;
  return *this;
}

CompareOptions& CompareOptions::allow_different(Difference difference) {
  text::edit(data_).allowed.insert(difference);
  return *this;
}

CompareOptions& CompareOptions::set(std::string_view option, std::string_view value) {
  std::vector<std::string> names;
  names.reserve(compare_settings.size());
  for (const auto& setting : compare_settings) names.emplace_back(setting.option);
  const CompareSetting& setting = compare_settings[text::read_choice("a comparison's option", option, names)];

  auto items = text::split(value, ',');
  if (!setting.is_list || items.empty()) items = {text::trim(value)};
  CompareOptions changed = *this;
  for (const auto item : items) setting.apply(changed, item);
  return *this = changed;
}

const char* to_string(Verdict verdict) noexcept {
  switch (verdict) {
    case Verdict::unchanged: return "unchanged";
    case Verdict::improved: return "improved";
    case Verdict::inconclusive: return "inconclusive";
    case Verdict::regressed: break;
  }
  return "regressed";
}

const char* to_string(Direction direction) noexcept {
  if (direction == Direction::equal) return "equal";
  return direction == Direction::lower ? "lower" : "higher";
}

}  // namespace kprof
