#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

kprof_result kprof_measure_options_create(kprof_measure_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_measure_options; });
}

void kprof_measure_options_destroy(kprof_measure_options* options) { delete options; }

kprof_result kprof_measure_options_warmup(kprof_measure_options* options, int runs) {
  return KPROF_NEEDS(options).run([&] { options->value.warmup(runs); });
}

kprof_result kprof_measure_options_repeats(kprof_measure_options* options, int samples) {
  return KPROF_NEEDS(options).run([&] { options->value.repeats(samples); });
}

kprof_result kprof_measure_options_setup(kprof_measure_options* options, kprof_callback callback,
                                         void* user) {
  return KPROF_NEEDS(options, callback).run([&] {
    options->value.setup([=] { abort_unless_zero(callback(user), "setup"); });
  });
}

kprof_result kprof_measure_options_cache(kprof_measure_options* options, kprof_cache cache) {
  return KPROF_NEEDS(options).run([&] { options->value.cache(to_cache(cache)); });
}

kprof_result kprof_measure_options_restore_memory(kprof_measure_options* options, bool restore) {
  return KPROF_NEEDS(options).run([&] { options->value.restore_memory(restore); });
}

kprof_result kprof_measure_options_timed(kprof_measure_options* options, bool trace) {
  return KPROF_NEEDS(options).run([&] { options->value.timed(trace); });
}

kprof_result kprof_measure_options_bytes(kprof_measure_options* options, double count) {
  return KPROF_NEEDS(options).run([&] { options->value.bytes(count); });
}

kprof_result kprof_measure_options_flops(kprof_measure_options* options, double count) {
  return KPROF_NEEDS(options).run([&] { options->value.flops(count); });
}

kprof_result kprof_measure_options_label(kprof_measure_options* options, const char* key, const char* value) {
  return KPROF_NEEDS(options, key, value).run([&] { options->value.label(kprof::Label(key, value)); });
}

kprof_result kprof_measure_options_set(kprof_measure_options* options, const char* option,
                                       const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}
