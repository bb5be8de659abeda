// How a session's collector is made, tried out and replaced, with collectors that measure nothing.
#include "collect/engine/collectors.hpp"

#include <doctest/doctest.h>

#include <system_error>

namespace {

namespace collect = kprof::collect;

struct ScriptedCollector : collect::Collector {
  [[nodiscard]] const collect::CollectorTraits& traits() const override { return own_traits; }
  void try_out(collect::Context& /*context*/) override {
    ++trials;
    if (const auto action = std::exchange(next_trial, nullptr)) action();
  }
  void open(const std::shared_ptr<collect::BoundRange>& /*range*/) override {}
  void close(const std::shared_ptr<collect::BoundRange>& /*range*/) override {}
  void before(collect::Work& /*work*/) override {}
  void after(collect::Work& /*work*/, bool /*succeeded*/) override {}
  void flush() override {}
  void release(collect::Context& /*context*/) override {}

  collect::CollectorTraits own_traits;
  std::function<void()> next_trial;
  int trials = 0;
};

struct CountersWithFallback {
  CountersWithFallback() {
    recorder.print_nothing();
    counters->own_traits.reads_counters = true;
    collectors.start(std::nullopt, true);
  }
  std::shared_ptr<collect::Collector> in_use() { return collectors.proven(context).collector; }

  std::shared_ptr<ScriptedCollector> counters = std::make_shared<ScriptedCollector>();
  std::shared_ptr<ScriptedCollector> times = std::make_shared<ScriptedCollector>();
  std::function<void()> making = [] {};
  std::string shortfall;
  collect::Recorder recorder{{}, std::nullopt};
  collect::Captures captures;
  collect::Services services{recorder, captures};
  collect::Contexts contexts{recorder, std::nullopt};
  collect::ContextState context;
  collect::Collectors collectors{services,
                                 contexts,
                                 nullptr,
                                 {{},
                                  [this](collect::Services&) {
                                    making();
                                    return counters;
                                  },
                                  [this](collect::Services&, const std::string& why) {
                                    shortfall = why;
                                    return times;
                                  },
                                  nullptr}};
};

}  // namespace

TEST_CASE_FIXTURE(CountersWithFallback, "a collector is tried out once") {
  CHECK(in_use() == counters);
  CHECK(in_use() == counters);
  CHECK(counters->trials == 1);
}

TEST_CASE_FIXTURE(CountersWithFallback, "counters that are refused give way to the fallback for good") {
  counters->next_trial = [] { throw kprof::nvidia::Trouble({"permission_denied", "not allowed", ""}); };
  CHECK(in_use() == times);
  CHECK(in_use() == times);
  CHECK(shortfall == "it has times but no counters: not allowed");
}

TEST_CASE_FIXTURE(CountersWithFallback, "a trial that meets a capture or lacks memory is made again") {
  counters->next_trial = [] { throw collect::CaptureOpen(); };
  CHECK(in_use() == counters);
  counters->next_trial = [] { throw std::bad_alloc(); };
  CHECK(in_use() == counters);
  CHECK(in_use() == counters);
  CHECK(in_use() == counters);
  CHECK(counters->trials == 3);
}

TEST_CASE_FIXTURE(CountersWithFallback,
                  "a collector that cannot start its thread leaves a reason, and none") {
  making = [] { throw std::system_error(EAGAIN, std::generic_category(), "no thread"); };
  CHECK(in_use() == nullptr);
  CHECK(collectors.obstacle().value_or("").find("no thread") != std::string::npos);
}

TEST_CASE_FIXTURE(CountersWithFallback, "no collector is made once the session is stopping") {
  collectors.stop_setting_up();
  CHECK(in_use() == nullptr);
}
