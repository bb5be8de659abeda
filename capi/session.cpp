#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

kprof_result kprof_session_create(const kprof_options* options, kprof_session** session) {
  return KPROF_NEEDS(session).run(
      [&] { *session = new kprof_session{kprof::Session(value_or_default(options))}; });
}

void kprof_session_destroy(kprof_session* session) { delete session; }

kprof_result kprof_session_measure(kprof_session* session, const char* name, kprof_callback work, void* user,
                                   const kprof_measure_options* options, kprof_record** measurement) {
  if (measurement != nullptr) *measurement = nullptr;
  return KPROF_NEEDS(session, name, work).run([&] {
    const kprof::Measurement measured = session->value.measure(
        name, [&] { abort_unless_zero(work(user), "work"); }, value_or_default(options));
    if (measurement != nullptr) *measurement = new kprof_record{measured};
  });
}

kprof_result kprof_session_report(kprof_session* session, kprof_report** report) {
  return KPROF_NEEDS(session, report).run([&] { *report = new kprof_report{session->value.report()}; });
}

kprof_result kprof_session_take_report(kprof_session* session, kprof_report** report) {
  return KPROF_NEEDS(session, report).run([&] { *report = new kprof_report{session->value.take_report()}; });
}

kprof_result kprof_session_stop(kprof_session* session) {
  return KPROF_NEEDS(session).run([&] { session->value.stop(); });
}

kprof_result kprof_add_cupti_folder(const char* folder) {
  return KPROF_NEEDS(folder).run([&] { kprof::detail::add_cupti_folder(folder); });
}
