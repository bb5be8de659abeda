#include "session/unused_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "metrics/recipe.hpp"
#include "select/filter_settings.hpp"
#include "select/selector.hpp"

namespace kprof::session {
namespace {

constexpr std::string_view variable_prefix = "KPROF_";

std::vector<std::string> session_variables() {
  std::vector<std::string> names = select::filter_variables();
  for (const char* name :
       {"MODE", "METRICS", "REPLAY", "REPLAY_STATE", "DEVICE", "OUTPUT", "FROM_START", "REQUIRE_COUNTERS",
        "SAMPLE_INTERVAL", "LABELS", "READ_EACH_RANGE", "FOLLOW_FORKS"}) {
    names.push_back(std::string(variable_prefix) + name);
  }
  return names;
}

// A command such as `kprof replay` lists the variables that it set unasked, which the user knows nothing of.
bool is_set_by_user(const std::string& name) {
  const std::string list = text::variable("KPROF_SET_BY_COMMAND").value_or("");
  const auto set_by_command = text::split(list, ',');
  return text::variable(name.c_str()) && std::count(set_by_command.begin(), set_by_command.end(), name) == 0;
}

// A program may run thousands of sessions.
bool is_first_remark_on(const std::string& name) {
  static std::atomic<std::uint64_t> remarked{0};
  const auto names = session_variables();
  const std::uint64_t bit = std::uint64_t{1} << (std::find(names.begin(), names.end(), name) - names.begin());
  return (remarked.fetch_or(bit) & bit) == 0;
}

// What an option would be if its variable alone decided. A variable that cannot be read leaves it unset.
Options::Data read_alone(const char* option) {
  const std::string name = std::string(variable_prefix) + text::upper(option);
  try {
    if (const auto value = text::variable(name.c_str())) return Options().set(option, *value).data();
  } catch (const Error&) {
    return {};
  }
  return {};
}

// The options for which the code has set a value other than the variable's.
std::vector<std::string> overruled_options(const Options::Data& given) {
  std::vector<std::string> options;
  const auto check = [&](const char* option, auto member) {
    if (given.*member && read_alone(option).*member != given.*member) options.emplace_back(option);
  };
  check("replay", &Options::Data::replay);
  check("replay_state", &Options::Data::replay_state);
  check("device", &Options::Data::device);
  check("output", &Options::Data::output);
  check("from_start", &Options::Data::from_start);
  check("require_counters", &Options::Data::require_counters);
  check("read_each_range", &Options::Data::read_each_range);
  check("sample_interval", &Options::Data::sample_interval);
  if (given.metrics) {
    const auto other = read_alone("metrics").metrics;
    if (!other || metrics::recipe_key(other->data()) != metrics::recipe_key(given.metrics->data())) {
      options.emplace_back("metrics");
    }
  }
  return options;
}

}  // namespace

std::vector<Diagnostic> unknown_variables() {
  std::vector<std::string> known{"CUPTI_LIBRARY", "UNMEASURED", "SET_BY_COMMAND"};
  for (const std::string& name : session_variables()) known.push_back(name.substr(variable_prefix.size()));

  std::vector<Diagnostic> slips;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (!text::starts_with(name, variable_prefix) || text::starts_with(name, "KPROF_SIM_")) continue;
    const auto meant = text::likely_meant(name.substr(variable_prefix.size()), known);
    if (!meant || *meant == name.substr(variable_prefix.size())) continue;
    slips.push_back(
        {"unused_option",
         "kprof does not read the variable " + text::quote(name) + ". Did you mean KPROF_" + *meant + "?",
         ""});
  }
  static std::atomic<std::uint64_t> last_said{0};
  std::uint64_t hash = 0;
  for (const Diagnostic& slip : slips) hash = text::mix_hash(hash, text::stable_hash(slip.message));
  if (last_said.exchange(hash) == hash) slips.clear();
  return slips;
}

// The program may yet start a session of its own, which will read these variables.
std::vector<Diagnostic> variables_without_session() {
  std::vector<Diagnostic> remarks;
  for (const std::string& name : session_variables()) {
    if (!is_set_by_user(name)) continue;
    remarks.push_back(
        {"unused_option",
         name + " starts no session; unless the program starts one itself, set KPROF_OUTPUT too", ""});
  }
  return remarks;
}

void ignore_variable(const std::string& name, const std::string& reason, std::vector<Diagnostic>& remarks) {
  if (!is_set_by_user(name) || !is_first_remark_on(name)) return;
  remarks.push_back({"unused_option", "this session ignores " + name + ", because " + reason, ""});
}

std::vector<Diagnostic> ignored_variables(const Options::Data& given, const collect::Settings& settings) {
  std::vector<Diagnostic> remarks;
  const auto remark = [&](const std::string& name, const std::string& reason) {
    ignore_variable(name, reason, remarks);
  };
  const std::string mode = to_string(settings.mode);

  if (read_alone("mode").mode != settings.mode) {
    remark("KPROF_MODE", "a session that the program starts takes its mode from the code, here " + mode);
  }
  for (const std::string& option : overruled_options(given)) {
    remark(std::string(variable_prefix) + text::upper(option),
           "the program sets the option " + option + " itself");
  }
  for (const auto& names : {select::variables_for(given.filter), select::variables_for(given.ranges)}) {
    for (const std::string& name : names) remark(name, "the program's own filter has that condition");
  }
  for (const Label& label : read_alone("labels").labels) {
    if (std::count(settings.labels.begin(), settings.labels.end(), label) != 0) continue;
    if (is_set_by_user("KPROF_LABELS") && is_first_remark_on("KPROF_LABELS")) {
      remarks.push_back({"unused_option",
                         "this session ignores " + text::quote(label.key + "=" + label.value) +
                             " in KPROF_LABELS, because that label is also given another value",
                         ""});
    }
  }
  if (settings.mode == Mode::timeline) {
    remark(
        "KPROF_METRICS",
        "timeline mode samples a set of its own; `kprof annotate` adds the metrics of a run in kernels mode");
  }
  if (settings.mode != Mode::timeline && settings.sample_interval != 0) {
    remark("KPROF_SAMPLE_INTERVAL", "only timeline mode samples, and it is in " + mode + " mode");
  }
  if (settings.replay != Replay::application)
    remark("KPROF_REPLAY_STATE", "its replay is not by application");
  return remarks;
}

}  // namespace kprof::session
