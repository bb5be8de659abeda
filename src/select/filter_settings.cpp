#include "select/filter_settings.hpp"

// Filters' options as text: `set`, and the KPROF_* variables.

#include <algorithm>
#include <array>
#include <limits>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "select/filter_data.hpp"
#include "select/selector.hpp"

namespace kprof {
namespace {

/// An option's name and the text given for it.
struct Given {
  std::string_view option;
  std::string_view value;

  [[nodiscard]] std::uint64_t count() const { return text::read_count(option, value); }
  [[nodiscard]] std::vector<std::string_view> items() const {
    auto all = select::split_patterns(value);
    if (all.empty()) throw Error(std::string(option) + " is empty; it takes a comma-separated list");
    return all;
  }
};

template <class Filter>
struct FilterSetting {
  const char* option;
  const char* variable;  ///< Null for another spelling of an option.
  bool (*is_set)(const typename Filter::Data&);
  void (*apply)(Filter&, Given);
};

template <class Value>
bool is_given(const std::optional<Value>& value) {
  return value.has_value();
}
template <class Value>
bool is_given(const std::vector<Value>& values) {
  return !values.empty();
}
template <auto member, class Data>
bool has(const Data& data) {
  return is_given(data.*member);
}

template <auto setter, class Filter>
void set_patterns(Filter& filter, Given given) {
  for (const auto pattern : given.items()) (filter.*setter)(pattern);
}
template <auto setter, class Filter>
void set_count(Filter& filter, Given given) {
  (filter.*setter)(given.count());
}
template <auto setter, class Id>
void set_ids(KernelFilter& filter, Given given) {
  for (const auto id : given.items()) {
    (filter.*setter)(static_cast<Id>(text::read_count(given.option, id, std::numeric_limits<Id>::max())));
  }
}

using Kernels = KernelFilter::Data;
constexpr std::array<FilterSetting<KernelFilter>, 14> kernel_settings{{
    {"name", "KPROF_KERNEL", has<&Kernels::names>, set_patterns<&KernelFilter::name>},
    {"regex", nullptr, has<&Kernels::names>,
     [](KernelFilter& filter, Given given) { filter.regex(given.value); }},
    {"exclude", "KPROF_KERNEL_EXCLUDE", has<&Kernels::excludes>, set_patterns<&KernelFilter::exclude>},
    {"name_base", "KPROF_NAME_BASE", has<&Kernels::name_base>,
     [](KernelFilter& filter, Given given) {
       filter.name_base(static_cast<NameBase>(
           text::read_choice(given.option, given.value, {"function", "demangled", "mangled"})));
     }},
    {"invocations", "KPROF_LAUNCH_INVOCATIONS", has<&Kernels::invocations>,
     [](KernelFilter& filter, Given given) { filter.invocations(given.value); }},
    {"device", "KPROF_LAUNCH_DEVICE", has<&Kernels::devices>, set_ids<&KernelFilter::device, int>},
    {"stream", "KPROF_LAUNCH_STREAM", has<&Kernels::streams>, set_ids<&KernelFilter::stream, std::uint32_t>},
    {"inside", "KPROF_LAUNCH_INSIDE", has<&Kernels::inside>, set_patterns<&KernelFilter::inside>},
    {"min_grid_size", "KPROF_LAUNCH_MIN_GRID_SIZE", has<&Kernels::min_grid_size>,
     set_count<&KernelFilter::min_grid_size>},
    {"graphs", "KPROF_LAUNCH_GRAPHS", has<&Kernels::graphs>,
     [](KernelFilter& filter, Given given) { filter.graphs(text::read_flag(given.option, given.value)); }},
    {"skip_before_match", "KPROF_LAUNCH_SKIP_BEFORE_MATCH", has<&Kernels::skip_before_match>,
     set_count<&KernelFilter::skip_before_match>},
    {"skip", "KPROF_LAUNCH_SKIP", has<&Kernels::skip>, set_count<&KernelFilter::skip>},
    {"count", "KPROF_LAUNCH_COUNT", has<&Kernels::count>, set_count<&KernelFilter::count>},
    {"count_per", "KPROF_LAUNCH_COUNT_PER", has<&Kernels::count_per>,
     [](KernelFilter& filter, Given given) {
       filter.count_per(static_cast<CountPer>(
           text::read_choice(given.option, given.value, {"session", "device", "config"})));
     }},
}};

using Ranges = RangeFilter::Data;
constexpr std::array<FilterSetting<RangeFilter>, 4> range_settings{{
    {"name", "KPROF_RANGE", has<&Ranges::names>, set_patterns<&RangeFilter::name>},
    {"exclude", "KPROF_RANGE_EXCLUDE", has<&Ranges::excludes>, set_patterns<&RangeFilter::exclude>},
    {"skip", "KPROF_RANGE_SKIP", has<&Ranges::skip>, set_count<&RangeFilter::skip>},
    {"count", "KPROF_RANGE_COUNT", has<&Ranges::count>, set_count<&RangeFilter::count>},
}};

/// Works on a copy, so a mistake late in a list changes nothing.
template <class Filter, class Settings>
Filter with_setting(Filter filter, const Settings& settings, Given given) {
  std::vector<std::string> options;
  options.reserve(settings.size());
  for (const auto& setting : settings) options.emplace_back(setting.option);
  settings[text::read_choice("a filter's option", given.option, options)].apply(filter, given);
  return filter;
}

template <class Filter, class Settings>
Filter fill_from_variables(Filter filter, const Settings& settings) {
  for (const auto& setting : settings) {
    if (setting.variable == nullptr || setting.is_set(filter.data())) continue;
    const auto value = text::variable(setting.variable);
    try {
      if (value) setting.apply(filter, {setting.option, *value});
    } catch (const Error& error) {
      throw Error(std::string(setting.variable) + ": " + error.what());
    }
  }
  return filter;
}

template <class Filter, class Settings>
bool any_set(const Filter& filter, const Settings& settings) {
  return std::any_of(settings.begin(), settings.end(),
                     [&](const auto& setting) { return setting.is_set(filter.data()); });
}

template <class Filter, class Settings>
std::vector<std::string> variables_of_conditions(const Filter& filter, const Settings& settings) {
  std::vector<std::string> names;
  for (const auto& setting : settings) {
    if (setting.variable != nullptr && setting.is_set(filter.data())) names.emplace_back(setting.variable);
  }
  return names;
}

}  // namespace

KernelFilter& KernelFilter::set(std::string_view option, std::string_view value) {
  return *this = with_setting(*this, kernel_settings, {option, value});
}

RangeFilter& RangeFilter::set(std::string_view option, std::string_view value) {
  return *this = with_setting(*this, range_settings, {option, value});
}

namespace select {

KernelFilter with_variables(const KernelFilter& filter) {
  return fill_from_variables(filter, kernel_settings);
}
RangeFilter with_variables(const RangeFilter& filter) { return fill_from_variables(filter, range_settings); }

std::vector<std::string> filter_variables() {
  std::vector<std::string> names;
  const auto add = [&](const auto& settings) {
    for (const auto& setting : settings) {
      if (setting.variable != nullptr) names.emplace_back(setting.variable);
    }
  };
  add(kernel_settings);
  add(range_settings);
  return names;
}

std::vector<std::string> variables_for(const KernelFilter& filter) {
  return variables_of_conditions(filter, kernel_settings);
}
std::vector<std::string> variables_for(const RangeFilter& filter) {
  return variables_of_conditions(filter, range_settings);
}

bool is_set(const KernelFilter& filter) {
  return any_set(filter, kernel_settings) || !filter.data().predicates.empty();
}
bool is_set(const RangeFilter& filter) { return any_set(filter, range_settings); }

}  // namespace select
}  // namespace kprof
