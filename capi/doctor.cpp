#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

const char* kprof_health_to_string(kprof_health health) {
  return text_or_null(__func__,
                      [&] { return to_string(enumerator(health, kprof::Health::skipped, "kprof_health")); });
}

kprof_result kprof_doctor(kprof_observer observe, void* user, bool* healthy) {
  return KPROF_NEEDS(observe, healthy).run([&] {
    *healthy = kprof::doctor([&](const kprof::Checkup& checkup) {
      Arena unused;
      const kprof_diagnostic trouble = view_diagnostic(checkup.trouble, unused);
      const kprof_checkup seen{
          sizeof(kprof_checkup), checkup.name.c_str(),   checkup.device.value_or(-1),
          to_c(checkup.health),  checkup.detail.c_str(), checkup.trouble.code.empty() ? nullptr : &trouble};
      abort_unless_zero(observe(&seen, user), "observer");
    });
  });
}
