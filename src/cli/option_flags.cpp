#include "cli/option_flags.hpp"

#include "base/text/settings.hpp"
#include "cli/json.hpp"
#include "kprof/c/options.h"
#include "kprof/error.hpp"
#include "kprof/options.hpp"

namespace kprof::cli {
namespace {

std::string negated_flag(const std::string& flag) { return "--no-" + flag.substr(2); }

std::vector<OptionFlag> read_option_flags() {
  const char* list = kprof_flags_json();
  if (list == nullptr) throw std::bad_alloc();
  std::vector<OptionFlag> flags;
  for (const Json& entry : Json::parse(list)) {
    const auto field = [&](const char* key) { return entry.at(key).get<std::string>(); };
    flags.push_back({field("names"), field("value"), field("help"), field("target"), field("option"),
                     field("variable"), field("separator"), field("mode")});
  }
  return flags;
}

}  // namespace

std::string OptionFlag::key() const {
  const std::string from_first = names.substr(names.find("--"));
  return from_first.substr(0, from_first.find(','));
}

std::vector<std::string> OptionFlag::values_in(const Arguments& arguments) const {
  const std::string flag = key();
  if (!value.empty()) {
    auto values = arguments.values(flag);
    for (const std::string& text : values) check(flag, text);
    return values;
  }
  const std::string negated = negated_flag(flag);
  const auto on = arguments.find(flag);
  const auto off = arguments.find(negated);
  if (on && off) throw Error(flag + " and " + negated + " contradict each other; give one of them");
  if (!on && !off) return {};
  return {(on ? text::read_flag(flag, *on) : !text::read_flag(negated, *off)) ? "1" : "0"};
}

void OptionFlag::check(const std::string& source, const std::string& text) const {
  try {
    if (target == "options") Options().set(option, text);
    if (target == "kernel_filter") KernelFilter().set(option, text);
    if (target == "range_filter") RangeFilter().set(option, text);
  } catch (const Error& error) {
    throw Error(source + ": " + error.what());
  }
}

void OptionFlag::declare_in(std::vector<Parameter>& parameters) const {
  parameters.push_back({names, value.empty() ? Takes::nothing : Takes::any_number, help, value});
  if (value.empty()) parameters.push_back({negated_flag(key()), Takes::nothing, ""});
}

const std::vector<OptionFlag>& option_flags() {
  static const std::vector<OptionFlag> flags = read_option_flags();
  return flags;
}

std::optional<KernelFilter> filter_from_flags(const Arguments& arguments) {
  std::optional<KernelFilter> filter;
  for (const OptionFlag& flag : option_flags()) {
    if (!flag.is_for_kernels()) continue;
    for (const std::string& value : flag.values_in(arguments)) {
      if (!filter) filter.emplace();
      filter->set(flag.option, value);
    }
  }
  return filter;
}

}  // namespace kprof::cli
