// MeasureOptions, and SweepOptions, which hold them.
#include "kprof/budget.hpp"
#include "model/enum_names.hpp"
#include "session/option_table.hpp"
#include "session/set_by_name.hpp"

namespace kprof {
namespace {

using session::at_least;
using session::read_int;

template <class Target>
struct NamedSetter {
  const char* name;
  std::function<void(Target& options, std::string_view text)> parse;
};

// `0.01` or `1%`
double read_share(std::string_view option, std::string_view value) {
  const bool is_percent = text::ends_with(value, "%");
  return text::read_number(option, value.substr(0, value.size() - (is_percent ? 1 : 0))) /
         (is_percent ? 100 : 1);
}

std::vector<NamedSetter<MeasureOptions>> measure_setters() {
  using Text = std::string_view;
  using Self = MeasureOptions;
  return {
      {"warmup", [](Self& o, Text v) { o.warmup(read_int("warmup", v)); }},
      {"repeats", [](Self& o, Text v) { o.repeats(read_int("repeats", v)); }},
      {"precision", [](Self& o, Text v) { o.precision(read_share("precision", v)); }},
      {"time_limit",
       [](Self& o, Text v) { o.time_limit(std::chrono::nanoseconds(text::read_duration("time_limit", v))); }},
      {"cache",
       [](Self& o, Text v) {
         constexpr auto names = model::names_of(Cache{});
         o.cache(static_cast<Cache>(text::read_choice("cache", v, {names.begin(), names.end()})));
       }},
      {"restore_memory", [](Self& o, Text v) { o.restore_memory(text::read_flag("restore_memory", v)); }},
      {"timed", [](Self& o, Text v) { o.timed(text::read_flag("timed", v)); }},
      {"use_filter", [](Self& o, Text v) { o.use_filter(text::read_flag("use_filter", v)); }},
      {"source", [](Self& o, Text v) { o.source(text::read_flag("source", v)); }},
      {"instruction_counts",
       [](Self& o, Text v) { o.instruction_counts(text::read_flag("instruction_counts", v)); }},
      {"bytes", [](Self& o, Text v) { o.bytes(text::read_number("bytes", v)); }},
      {"flops", [](Self& o, Text v) { o.flops(text::read_number("flops", v)); }},
      {"labels",
       [](Self& o, Text v) {
         for (const Label& each : session::read_labels(v)) o.label(each);
       }},
  };
}

std::vector<NamedSetter<SweepOptions>> sweep_setters() {
  using Text = std::string_view;
  using Self = SweepOptions;
  std::vector<NamedSetter<Self>> setters{
      {"finalists", [](Self& o, Text v) { o.finalists(read_int("finalists", v)); }},
      {"all_counters", [](Self& o, Text v) { o.all_counters(text::read_flag("all_counters", v)); }},
      {"prune", [](Self& o, Text v) { o.prune(text::read_flag("prune", v)); }},
      {"progress", [](Self& o, Text v) { o.progress(text::read_flag("progress", v)); }},
  };
  for (const auto& each : measure_setters()) {
    setters.push_back({each.name, [name = each.name](Self& o, Text v) {
                         o.measure(MeasureOptions(o.data().measure).set(name, v));
                       }});
  }
  return setters;
}

}  // namespace

MeasureOptions::MeasureOptions() : data_(std::make_shared<Data>()) {}

MeasureOptions& MeasureOptions::warmup(int runs) {
  text::edit(data_).warmup = at_least(0, "warmup", runs);
  return *this;
}

MeasureOptions& MeasureOptions::repeats(int samples) {
  text::edit(data_).repeats = at_least(1, "repeats", samples);
  return *this;
}

MeasureOptions& MeasureOptions::precision(double share) {
  if (!(share > 0 && share < 1))
    throw Error("precision cannot be " + text::number(share) +
                "; it is a share between 0 and 1, such as 0.01 for 1%");
  text::edit(data_).precision = share;
  return *this;
}

MeasureOptions& MeasureOptions::time_limit(std::chrono::nanoseconds limit) {
  text::edit(data_).time_limit =
      std::chrono::nanoseconds(at_least<std::int64_t>(0, "time_limit", limit.count()));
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

MeasureOptions& MeasureOptions::use_filter(bool apply) {
  text::edit(data_).use_filter = apply;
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

MeasureOptions& MeasureOptions::set(std::string_view option, std::string_view value) {
  return session::set_by_name(*this, option, value, measure_setters());
}

Labels detail::labels_of(const MeasureOptions& options) { return options.data().labels; }

SweepOptions::SweepOptions() : data_(std::make_shared<Data>()) {}

SweepOptions& SweepOptions::measure(const MeasureOptions& options) {
  text::edit(data_).measure = options;
  return *this;
}

SweepOptions& SweepOptions::setup(std::function<void(const Point&)> callback) {
  text::edit(data_).setup = std::move(callback);
  return *this;
}

SweepOptions& SweepOptions::check(std::function<bool(const Point&)> is_right) {
  text::edit(data_).check = std::move(is_right);
  return *this;
}

SweepOptions& SweepOptions::finalists(int points) {
  text::edit(data_).finalists = at_least(0, "finalists", points);
  return *this;
}

SweepOptions& SweepOptions::all_counters(bool collect) {
  text::edit(data_).all_counters = collect;
  return *this;
}

SweepOptions& SweepOptions::prune(bool stop_slower) {
  text::edit(data_).prune = stop_slower;
  return *this;
}

SweepOptions& SweepOptions::progress(bool show) {
  text::edit(data_).progress = show;
  return *this;
}

SweepOptions& SweepOptions::set(std::string_view option, std::string_view value) {
  return session::set_by_name(*this, option, value, sweep_setters());
}

}  // namespace kprof
