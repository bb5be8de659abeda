#include <unistd.h>

#include <cstdio>

#include "kprof/doctest.hpp"
#include "scenario.hpp"

namespace {

void launch_seven_warps() { scenario::run(scenario::Idle::first, 7); }

/// Keeps the dump out of the working directory.
struct ScratchDump {
  ScratchDump() { kprof::test::configure().output(path); }
  ~ScratchDump() {
    kprof::test::stop();
    static_cast<void>(std::remove(path.c_str()));
  }
  ScratchDump(const ScratchDump&) = delete;
  ScratchDump& operator=(const ScratchDump&) = delete;

  std::string path = std::string(P_tmpdir) + "/kprof-dump-" + std::to_string(getpid()) + ".json";
};

}  // namespace

TEST_CASE("a test's measurements are named for it") {
  const ScratchDump dump;
  SUBCASE("small") {
    const auto m = kprof::test::measure("seven", launch_seven_warps);
    KPROF_REQUIRE(m["warps_launched"] == 7);
    CHECK(m.name() == "a test's measurements are named for it/small/seven");
  }
}

TEST_CASE("one dump holds what was measured before and after a test used a session of its own") {
  const ScratchDump dump;
  kprof::test::measure("before", launch_seven_warps);
  kprof::test::stop();
  KPROF_CHECK(kprof::Session().measure("own", launch_seven_warps)["warps_launched"] == 7);
  kprof::test::measure("after", launch_seven_warps);
  kprof::test::stop();
  const auto report = kprof::Report::load(dump.path);
  CHECK(report.records().size() == 2);
  KPROF_CHECK(report.records().at(1)["warps_launched"] == 7);
}

TEST_CASE("what a test configures ends with it") {
  const ScratchDump dump;
  const auto has_requests = [] {
    return kprof::test::measure(launch_seven_warps).get("lts__t_requests.sum").has_value();
  };
  SUBCASE("configured") {
    kprof::test::configure().metrics("lts__t_requests.sum");
    CHECK(has_requests());
  }
  SUBCASE("next") { CHECK_FALSE(has_requests()); }
}

TEST_CASE("a budget fails for a callable that launched nothing, even where skipping is allowed" *
          doctest::expected_failures(1)) {
  const ScratchDump dump;
  kprof::test::skip_unmeasured();
  scenario::create_context();
  const auto m = kprof::test::measure([] {});
  KPROF_CHECK(m["instructions"] <= 1e9);
}
