#include "support/c_api.hpp"

#include "scenario.hpp"

namespace scenario {
namespace {

using OwnedOptions = Owned<kprof_options, kprof_options_destroy>;
using OwnedSession = Owned<kprof_session, kprof_session_destroy>;

double warps_in_c(const kprof_record* record) { return value_of(record, "sm__warps_launched.sum"); }

/// Launches four warps, until the count of calls that `user` points to runs out.
int launch_until_spent(void* user) {
  if ((*static_cast<int*>(user))-- == 0) return 42;
  return launch(Idle::first, 4);
}

TEST_CASE("C and C++ ranges nest in a C session, and may end in any order") {
  create_context();
  OwnedSession session;
  KPROF_OK(kprof_session_create(nullptr, session.out()));
  OwnedSession second;
  CHECK(kprof_session_create(nullptr, second.out()) == KPROF_ERROR);

  const kprof_label label{"n", "4096"};
  kprof_range* outer = kprof_range_begin_with_labels("outer", &label, 1);
  run(Idle::first, 1);
  {
    KPROF_RANGE("inner");
    run(Idle::second, 2);
  }
  kprof_range* late = kprof_range_begin("late");
  run(Idle::third, 4);
  kprof_range_end(outer);
  run(Idle::third, 8);
  kprof_range_end(late);

  KPROF_OK(kprof_session_stop(session));
  OwnedReport report;
  KPROF_OK(kprof_session_report(session, report.out()));
  CHECK(warps_in_c(record_at(report, "outer")) == 7);
  CHECK(warps_in_c(record_at(report, "outer/inner")) == 2);
  CHECK(warps_in_c(record_at(report, "late")) == 12);
  CHECK(ask(kprof_record_labels, record_at(report, "outer")).at(0).value == std::string("4096"));
}

TEST_CASE("a C callback ends a measurement by its return value, and the session goes on") {
  create_context();
  OwnedSession session;
  KPROF_OK(kprof_session_create(nullptr, session.out()));
  Owned<kprof_measure_options, kprof_measure_options_destroy> options;
  KPROF_OK(kprof_measure_options_create(options.out()));
  KPROF_OK(kprof_measure_options_repeats(options, 3));

  OwnedRecord measured;
  int calls_left = 2;
  CHECK_FAILS(
      kprof_session_measure(session, "work", launch_until_spent, &calls_left, options, measured.out()),
      KPROF_ERROR_ABORTED, "the work callback returned 42");
  CHECK(calls_left == -1);

  calls_left = 1000;
  KPROF_OK(kprof_session_measure(session, "work", launch_until_spent, &calls_left, options, measured.out()));
  const kprof_stats* stats = nullptr;
  KPROF_OK(kprof_record_stats(measured, "sm__warps_launched.sum", &stats));
  CHECK(stats->samples_count == 3);
  CHECK(stats->median == 4);

  int setups_left = 0;
  KPROF_OK(kprof_measure_options_setup(options, launch_until_spent, &setups_left));
  CHECK_FAILS(kprof_session_measure(session, "work", launch_until_spent, &calls_left, options, nullptr),
              KPROF_ERROR_ABORTED, "the setup callback returned 42");
}

TEST_CASE("a C predicate sees each launch's names, shape and path") {
  Owned<kprof_kernel_filter, kprof_kernel_filter_destroy> filter;
  KPROF_OK(kprof_kernel_filter_create(filter.out()));
  KPROF_OK(kprof_kernel_filter_exclude(filter, "third"));
  const kprof_predicate is_large = [](const kprof_launch* launch, void* user) {
    *static_cast<std::string*>(user) +=
        std::string(launch->kernel->function) + " in " + launch->path[launch->path_count - 1] + "; ";
    return launch->grid.x > 2;
  };
  std::string seen;
  KPROF_OK(kprof_kernel_filter_where(filter, is_large, &seen));

  OwnedOptions options;
  KPROF_OK(kprof_options_create(options.out()));
  KPROF_OK(kprof_options_mode(options, KPROF_MODE_KERNELS));
  KPROF_OK(kprof_options_filter(options, filter));
  OwnedSession session;
  KPROF_OK(kprof_session_create(options, session.out()));

  std::vector<kprof_range*> ranges{kprof_range_begin("0")};
  run(Idle::first, 2);
  while (ranges.size() < 20) ranges.push_back(kprof_range_begin(std::to_string(ranges.size()).c_str()));
  run(Idle::second, 3);
  run(Idle::third, 5);
  for (kprof_range* range : ranges) kprof_range_end(range);

  OwnedReport report;
  KPROF_OK(kprof_session_take_report(session, report.out()));
  CHECK(seen == "first in 0; second in 19; ");
  CHECK(warps_in_c(record_at(report, "second")) == 3);
  CHECK(warps_in_c(record_at(report, "0")) == 3);
}

TEST_CASE(
    "in C, missing permission is a diagnostic, or an error if counters are required [fault=no_permission]") {
  create_context();
  OwnedOptions options;
  KPROF_OK(kprof_options_create(options.out()));
  {
    OwnedSession session;
    KPROF_OK(kprof_session_create(options, session.out()));
    kprof_range* range = kprof_range_begin("denied");
    run(Idle::first);
    kprof_range_end(range);
    OwnedReport report;
    KPROF_OK(kprof_session_report(session, report.out()));
    CHECK(ask(kprof_report_diagnostics, report).at(0)->code == std::string("permission_denied"));
  }
  KPROF_OK(kprof_options_require_counters(options, true));
  OwnedSession session;
  CHECK_FAILS(kprof_session_create(options, session.out()), KPROF_ERROR, "CAP_SYS_ADMIN");
}

TEST_CASE("a C observer hears of doctor's checks, and can end them [sim]") {
  const kprof_observer count_passed = [](const kprof_checkup* checkup, void* user) {
    if (checkup->health == KPROF_HEALTH_OK && checkup->trouble == nullptr) ++*static_cast<int*>(user);
    return 0;
  };
  int passed = 0;
  bool healthy = false;
  KPROF_OK(kprof_doctor(count_passed, &passed, &healthy));
  CHECK(healthy);
  CHECK(passed > 3);

  const kprof_observer refuse = [](const kprof_checkup* /*checkup*/, void* /*user*/) { return 5; };
  CHECK_FAILS(kprof_doctor(refuse, nullptr, &healthy), KPROF_ERROR_ABORTED,
              "the observer callback returned 5");
}

}  // namespace
}  // namespace scenario
