#include <climits>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "kprof/budget.hpp"
#include "session/option_table.hpp"

namespace kprof {
namespace {

int read_int(std::string_view option, std::string_view value) {
  return static_cast<int>(text::read_count(option, value, INT_MAX));
}

template <class Number>
Number at_least(Number least, const char* option, Number value) {
  if (value >= least) return value;
  throw Error(std::string(option) + " cannot be " + text::number(static_cast<double>(value)) +
              "; the least is " + text::number(static_cast<double>(least)));
}

struct MeasureOptionRow {
  const char* name;
  void (*parse)(MeasureOptions& options, std::string_view text);
};

template <class Target, class Row>
Target& set_by_name(Target& target, std::string_view option, std::string_view value,
                    const std::vector<Row>& rows) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (row.parse == nullptr) continue;
    names.emplace_back(row.name);
    if (option != row.name) continue;
    row.parse(target, value);
    return target;
  }
  const std::string hint = text::did_you_mean(option, names);
  throw Error("there is no option " + text::quote(option) +
              (hint.empty() ? "; there are: " + text::join(names, ", ") : hint));
}

}  // namespace

Options::Options() : data_(std::make_shared<Data>()) {}

Options& Options::mode(Mode mode) {
  text::edit(data_).mode = mode;
  return *this;
}

Options& Options::metrics(const MetricSet& set) {
  text::edit(data_).metrics = set;
  return *this;
}

Options& Options::metrics(std::string_view names) { return metrics(MetricSet(names)); }

Options& Options::filter(const KernelFilter& filter) {
  text::edit(data_).filter = filter;
  return *this;
}

Options& Options::filter(std::string_view pattern) { return filter(KernelFilter(pattern)); }

Options& Options::ranges(const RangeFilter& filter) {
  text::edit(data_).ranges = filter;
  return *this;
}

Options& Options::ranges(std::string_view pattern) { return ranges(RangeFilter(pattern)); }

Options& Options::replay(Replay replay) {
  if (replay == Replay::measure || replay == Replay::kernel) {
    throw Error(std::string("replay cannot be set to ") + to_string(replay) +
                ", which only describes records; call Session::measure or choose Mode::kernels");
  }
  text::edit(data_).replay = replay;
  return *this;
}

Options& Options::replay_state(std::string_view folder) {
  text::edit(data_).replay_state = folder;
  return *this;
}

Options& Options::device(int index) {
  text::edit(data_).device = at_least(0, "device", index);
  return *this;
}

Options& Options::output(std::string_view path) {
  text::edit(data_).output = path;
  return *this;
}

Options& Options::from_start(bool measure) {
  text::edit(data_).from_start = measure;
  return *this;
}

Options& Options::require_counters(bool require) {
  text::edit(data_).require_counters = require;
  return *this;
}

Options& Options::read_each_range(bool strict) {
  text::edit(data_).read_each_range = strict;
  return *this;
}

Options& Options::sample_interval(std::chrono::nanoseconds interval) {
  text::edit(data_).sample_interval = at_least<std::int64_t>(0, "sample_interval", interval.count());
  return *this;
}

Options& Options::nvtx(bool hear) {
  text::edit(data_).nvtx = hear;
  return *this;
}

Options& Options::emit_nvtx(bool emit) {
  text::edit(data_).emit_nvtx = emit;
  return *this;
}

Options& Options::graph_nodes(bool follow) {
  text::edit(data_).graph_nodes = follow;
  return *this;
}

Options& Options::api_calls(bool record) {
  text::edit(data_).api_calls = record;
  return *this;
}

Options& Options::instruction_counts(bool count) {
  text::edit(data_).instruction_counts = count;
  return *this;
}

Options& Options::label(const Label& label) {
  text::edit(data_).labels.push_back(label);
  return *this;
}

Options& Options::set(std::string_view option, std::string_view value) {
  return set_by_name(*this, option, value, session::option_table());
}

MeasureOptions::MeasureOptions() : data_(std::make_shared<Data>()) {}

MeasureOptions& MeasureOptions::warmup(int runs) {
  text::edit(data_).warmup = at_least(0, "warmup", runs);
  return *this;
}

MeasureOptions& MeasureOptions::repeats(int samples) {
  text::edit(data_).repeats = at_least(1, "repeats", samples);
  return *this;
}

MeasureOptions& MeasureOptions::setup(std::function<void()> callback) {
  text::edit(data_).setup = std::move(callback);
  return *this;
}

MeasureOptions& MeasureOptions::cache(Cache cache) {
  text::edit(data_).cache = cache;
  return *this;
}

MeasureOptions& MeasureOptions::restore_memory(bool restore) {
  text::edit(data_).restore_memory = restore;
  return *this;
}

MeasureOptions& MeasureOptions::timed(bool trace) {
  text::edit(data_).timed = trace;
  return *this;
}

MeasureOptions& MeasureOptions::source(bool sample) {
  text::edit(data_).source = sample;
  return *this;
}

MeasureOptions& MeasureOptions::instruction_counts(bool count) {
  text::edit(data_).instruction_counts = count;
  return *this;
}

MeasureOptions& MeasureOptions::bytes(double count) {
  text::edit(data_).bytes = at_least(0.0, "bytes", count);
  return *this;
}

MeasureOptions& MeasureOptions::flops(double count) {
  text::edit(data_).flops = at_least(0.0, "flops", count);
  return *this;
}

MeasureOptions& MeasureOptions::label(const Label& label) {
  text::edit(data_).labels.push_back(label);
  return *this;
}

Labels detail::labels_of(const MeasureOptions& options) { return options.data().labels; }

MeasureOptions& MeasureOptions::set(std::string_view option, std::string_view value) {
  using Text = std::string_view;
  using Self = MeasureOptions;
  return set_by_name<Self, MeasureOptionRow>(
      *this, option, value,
      {
          {"warmup", [](Self& o, Text v) { o.warmup(read_int("warmup", v)); }},
          {"repeats", [](Self& o, Text v) { o.repeats(read_int("repeats", v)); }},
          {"cache",
           [](Self& o, Text v) {
             o.cache(static_cast<Cache>(text::read_choice("cache", v, {"uncontrolled", "cold", "warm"})));
           }},
          {"restore_memory", [](Self& o, Text v) { o.restore_memory(text::read_flag("restore_memory", v)); }},
          {"timed", [](Self& o, Text v) { o.timed(text::read_flag("timed", v)); }},
          {"source", [](Self& o, Text v) { o.source(text::read_flag("source", v)); }},
          {"instruction_counts",
           [](Self& o, Text v) { o.instruction_counts(text::read_flag("instruction_counts", v)); }},
          {"bytes", [](Self& o, Text v) { o.bytes(text::read_number("bytes", v)); }},
          {"flops", [](Self& o, Text v) { o.flops(text::read_number("flops", v)); }},
          {"labels",
           [](Self& o, Text v) {
             for (const Label& each : session::read_labels(v)) o.label(each);
           }},
      });
}

}  // namespace kprof
