#include <climits>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "session/read_settings.hpp"

namespace kprof {
namespace {

// "n=4096,dtype=fp16"
Labels read_labels(std::string_view list) {
  Labels labels;
  for (const std::string_view pair : text::split(list, ',')) {
    const auto equals = pair.find('=');
    if (equals == std::string_view::npos || equals == 0) {
      throw Error("labels cannot hold " + text::quote(pair) + "; it takes key=value pairs between commas");
    }
    labels.emplace_back(text::trim(pair.substr(0, equals)), text::trim(pair.substr(equals + 1)));
  }
  return labels;
}

int read_int(std::string_view option, std::string_view value) {
  return static_cast<int>(text::read_count(option, value, INT_MAX));
}

template <class Number>
Number at_least(Number least, const char* option, Number value) {
  if (value >= least) return value;
  throw Error(std::string(option) + " cannot be " + text::number(static_cast<double>(value)) +
              "; the least is " + text::number(static_cast<double>(least)));
}

template <class Target>
using TextSetter = std::pair<const char*, void (*)(Target&, std::string_view)>;

template <class Target>
Target& set_by_name(Target& target, std::string_view option, std::string_view value,
                    std::initializer_list<TextSetter<Target>> setters) {
  std::vector<std::string> names;
  for (const auto& [name, setter] : setters) {
    names.emplace_back(name);
    if (option != name) continue;
    setter(target, value);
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

Options& Options::label(const Label& label) {
  text::edit(data_).labels.push_back(label);
  return *this;
}

Options& Options::set(std::string_view option, std::string_view value) {
  using Text = std::string_view;
  return set_by_name<Options>(
      *this, option, value,
      {
          {"mode",
           [](Options& o, Text v) {
             o.mode(static_cast<Mode>(text::read_choice("mode", v, {"ranges", "kernels", "timeline"})));
           }},
          {"metrics", [](Options& o, Text v) { o.metrics(v); }},
          {"filter", [](Options& o, Text v) { o.filter(KernelFilter().set("name", v)); }},
          {"ranges", [](Options& o, Text v) { o.ranges(RangeFilter().set("name", v)); }},
          {"replay",
           [](Options& o, Text v) {
             o.replay(static_cast<Replay>(text::read_choice("replay", v, {"none", "loop", "application"})));
           }},
          {"replay_state", [](Options& o, Text v) { o.replay_state(v); }},
          {"device", [](Options& o, Text v) { o.device(read_int("device", v)); }},
          {"output", [](Options& o, Text v) { o.output(v); }},
          {"from_start", [](Options& o, Text v) { o.from_start(text::read_flag("from_start", v)); }},
          {"require_counters",
           [](Options& o, Text v) { o.require_counters(text::read_flag("require_counters", v)); }},
          {"read_each_range",
           [](Options& o, Text v) { o.read_each_range(text::read_flag("read_each_range", v)); }},
          {"sample_interval",
           [](Options& o, Text v) {
             o.sample_interval(std::chrono::nanoseconds(text::read_duration("sample_interval", v)));
           }},
          {"labels",
           [](Options& o, Text v) {
             for (const Label& each : read_labels(v)) o.label(each);
           }},
      });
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

MeasureOptions& MeasureOptions::set(std::string_view option, std::string_view value) {
  using Text = std::string_view;
  using Self = MeasureOptions;
  return set_by_name<Self>(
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
          {"bytes", [](Self& o, Text v) { o.bytes(text::read_number("bytes", v)); }},
          {"flops", [](Self& o, Text v) { o.flops(text::read_number("flops", v)); }},
          {"labels",
           [](Self& o, Text v) {
             for (const Label& each : read_labels(v)) o.label(each);
           }},
      });
}

}  // namespace kprof
