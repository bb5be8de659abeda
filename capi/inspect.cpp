#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

kprof_result kprof_inspect_options_create(kprof_inspect_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_inspect_options; });
}

void kprof_inspect_options_destroy(kprof_inspect_options* options) { delete options; }

kprof_result kprof_inspect_options_set(kprof_inspect_options* options, const char* option,
                                       const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}

kprof_result kprof_inspect(const char* const* files, size_t count, const kprof_inspect_options* options,
                           kprof_report** report) {
  return KPROF_NEEDS(files, report).run([&] {
    *report = new kprof_report{kprof::inspect(texts_of(files, count, "files"), value_or_default(options))};
  });
}
