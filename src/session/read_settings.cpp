#include "session/read_settings.hpp"

#include <array>
#include <atomic>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "metrics/resolve.hpp"
#include "model/model.hpp"
#include "nvidia/trouble.hpp"
#include "select/filter_settings.hpp"
#include "select/selector.hpp"
#include "session/unused_variables.hpp"
#include "store/output.hpp"

namespace kprof::session {
namespace {

constexpr std::int64_t default_sample_interval = 200'000;

std::atomic<bool> a_session_has_read_variables{false};

void set_from_variable(Options& options, const char* option) {
  const std::string name = "KPROF_" + text::upper(option);
  const auto value = text::variable(name.c_str());
  try {
    if (value) options.set(option, *value);
  } catch (const Error& error) {
    throw Error(name + ": " + error.what());
  }
}

Options::Data with_variables(Options options) {
  const Options::Data given = options.data();
  const std::array<std::pair<const char*, bool>, 9> is_given{{
      {"metrics", given.metrics.has_value()},
      {"replay", given.replay.has_value()},
      {"replay_state", given.replay_state.has_value()},
      {"device", given.device.has_value()},
      {"output", given.output.has_value()},
      {"from_start", given.from_start.has_value()},
      {"require_counters", given.require_counters.has_value()},
      {"read_each_range", given.read_each_range.has_value()},
      {"sample_interval", given.sample_interval.has_value()},
  }};
  for (const auto& [option, skip] : is_given) {
    if (!skip) set_from_variable(options, option);
  }
  set_from_variable(options, "labels");
  for (const Label& label : given.labels) options.label(label);  // again, so that the code's win

  Options::Data all = options.data();
  all.filter = select::with_variables(all.filter);
  all.ranges = select::with_variables(all.ranges);
  return all;
}

// A variable may be meant for another session of the same program, so one that does not fit is only remarked
// on.
void drop_misfits(const Options::Data& given, collect::Settings& settings) {
  const std::string mode = std::string(to_string(settings.mode)) + " mode";
  if (settings.mode == Mode::ranges && select::is_set(settings.filter)) {
    const std::string problem =
        "a kernel filter cannot apply in ranges mode, whose counters cover a whole context";
    if (select::is_set(given.filter)) {
      throw Error(problem +
                  ". Choose Mode::kernels or Mode::timeline, or select ranges with Options::ranges.");
    }
    for (const std::string& name : select::variables_for(settings.filter))
      ignore_variable(name, problem, settings.remarks);
    settings.filter = {};
  }
  if (settings.mode != Mode::ranges && settings.replay != Replay::none) {
    const std::string problem =
        std::string("replay by ") + to_string(settings.replay) + " cannot apply in " + mode;
    if (given.replay) throw Error(problem + ". Choose Mode::ranges, or leave the replay unset.");
    ignore_variable("KPROF_REPLAY", problem, settings.remarks);
    settings.replay = Replay::none;
  }
}

}  // namespace

std::vector<Diagnostic> misspelt_variables() {
  if (a_session_has_read_variables) return {};
  std::vector<Diagnostic> remarks = unknown_variables();
  for (Diagnostic& remark : variables_without_session()) remarks.push_back(std::move(remark));
  return remarks;
}

collect::Settings explicit_settings(const Options& options) {
  const Options::Data all = with_variables(options);
  collect::Settings settings;
  settings.mode = all.mode.value_or(Mode::ranges);
  settings.metrics = all.metrics ? *all.metrics : MetricSet::overview();
  settings.filter = all.filter;
  settings.ranges = all.ranges;
  settings.replay = all.replay.value_or(Replay::none);
  settings.device = all.device;
  if (all.output) settings.output = store::absolute_pattern(*all.output);
  settings.from_start = all.from_start.value_or(true);
  settings.require_counters = all.require_counters.value_or(false);
  settings.read_each_range = all.read_each_range.value_or(false);
  if (const auto follow = text::variable("KPROF_FOLLOW_FORKS"))
    settings.follow_forks = text::read_flag("KPROF_FOLLOW_FORKS", *follow);
  settings.sample_interval = all.sample_interval.value_or(default_sample_interval);
  settings.labels = model::normalised(all.labels);
  settings.remarks = unknown_variables();
  drop_misfits(options.data(), settings);
  for (Diagnostic& remark : ignored_variables(options.data(), settings))
    settings.remarks.push_back(std::move(remark));
  a_session_has_read_variables = true;

  if (settings.replay == Replay::application) {
    settings.replay_folder =
        io::folder_of(store::resolve_output_path(all.replay_state.value_or("kprof-replay") + "/state"));
  }
  if (settings.mode == Mode::timeline && options.data().metrics) {
    settings.remarks.push_back(
        {"unused_option", "timeline mode samples a set of its own, and ignores the metrics given",
         "Collect them in kernels mode, and join the two reports with `kprof annotate`."});
  }
  try {
    metrics::check_names(settings.metrics);
  } catch (const nvidia::Trouble& trouble) {
    settings.remarks.push_back(trouble.diagnostic());
  }
  return settings;
}

bool implicit_session_wanted() {
  return text::variable("KPROF_OUTPUT") || text::variable("KPROF_METRICS") || text::variable("KPROF_MODE") ||
         text::variable("KPROF_KERNEL");
}

collect::Settings implicit_settings() {
  Options options;
  if (text::variable("KPROF_KERNEL")) options.mode(Mode::kernels);
  set_from_variable(options, "mode");
  if (!text::variable("KPROF_OUTPUT")) options.output("kprof-%p.json");
  collect::Settings settings = explicit_settings(options);
  settings.preloaded = text::contains(text::variable("LD_PRELOAD").value_or(""), "kprof_auto");
  return settings;
}

}  // namespace kprof::session
