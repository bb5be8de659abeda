#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

kprof_result kprof_options_create(kprof_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_options; });
}

void kprof_options_destroy(kprof_options* options) { delete options; }

kprof_result kprof_options_mode(kprof_options* options, kprof_mode mode) {
  return KPROF_NEEDS(options).run([&] { options->value.mode(to_mode(mode)); });
}

kprof_result kprof_options_metrics(kprof_options* options, const kprof_metric_set* set) {
  return KPROF_NEEDS(options, set).run([&] { options->value.metrics(set->value); });
}

kprof_result kprof_options_filter(kprof_options* options, const kprof_kernel_filter* filter) {
  return KPROF_NEEDS(options, filter).run([&] { options->value.filter(filter->value); });
}

kprof_result kprof_options_ranges(kprof_options* options, const kprof_range_filter* filter) {
  return KPROF_NEEDS(options, filter).run([&] { options->value.ranges(filter->value); });
}

kprof_result kprof_options_replay(kprof_options* options, kprof_replay replay) {
  return KPROF_NEEDS(options).run([&] { options->value.replay(to_replay(replay)); });
}

kprof_result kprof_options_replay_state(kprof_options* options, const char* folder) {
  return KPROF_NEEDS(options, folder).run([&] { options->value.replay_state(folder); });
}

kprof_result kprof_options_device(kprof_options* options, int index) {
  return KPROF_NEEDS(options).run([&] { options->value.device(index); });
}

kprof_result kprof_options_output(kprof_options* options, const char* path) {
  return KPROF_NEEDS(options, path).run([&] { options->value.output(path); });
}

kprof_result kprof_options_from_start(kprof_options* options, bool measure) {
  return KPROF_NEEDS(options).run([&] { options->value.from_start(measure); });
}

kprof_result kprof_options_require_counters(kprof_options* options, bool require) {
  return KPROF_NEEDS(options).run([&] { options->value.require_counters(require); });
}

kprof_result kprof_options_sample_interval(kprof_options* options, int64_t nanoseconds) {
  return KPROF_NEEDS(options).run(
      [&] { options->value.sample_interval(std::chrono::nanoseconds(nanoseconds)); });
}

kprof_result kprof_options_label(kprof_options* options, const char* key, const char* value) {
  return KPROF_NEEDS(options, key, value).run([&] { options->value.label(kprof::Label(key, value)); });
}

kprof_result kprof_options_set(kprof_options* options, const char* option, const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}
