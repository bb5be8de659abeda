// kprof inside a host that has threads, tasks and deep stacks of its own.
#include <future>
#include <list>

#include "kprof/kprof.h"
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

// Threads that open a range, launch in it and end it, until this is destroyed.
class BusyThreads {
 public:
  explicit BusyThreads(int count) {
    for (int i = 0; i < count; ++i) {
      threads_.emplace_back([this] {
        create_context();
        while (!done_) {
          {
            KPROF_RANGE("work");
            run(Idle::first, 4);
          }
          std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
      });
    }
  }
  ~BusyThreads() {
    done_ = true;
    for (std::thread& thread : threads_) thread.join();
  }
  BusyThreads(const BusyThreads&) = delete;
  BusyThreads& operator=(const BusyThreads&) = delete;

 private:
  std::atomic<bool> done_{false};
  std::vector<std::thread> threads_;
};

// Returns how many there are.
std::size_t check_work_is_ok_or_incomplete(const Report& report) {
  const auto ranges = report.find_all("work");
  for (const Record& range : ranges) {
    CHECK_MESSAGE((range.status() == Status::ok || range.status() == Status::incomplete), status(range), ": ",
                  range.reason());
  }
  return ranges.size();
}

kprof_range* begin_in_task(const kprof_range* parent, const char* name) {
  return kprof_range_begin_in_task(kprof_range_id(parent), name, nullptr, 0);
}

}  // namespace

TEST_CASE("sessions stop while threads end ranges, and every range ends ok or incomplete") {
  create_context();
  const BusyThreads threads(8);
  for (std::size_t ranges = 0, sessions = 0; ranges < 200 || sessions < 30; ++sessions) {
    Session session;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    session.stop();
    ranges += check_work_is_ok_or_incomplete(session.report());
  }
}

TEST_CASE("measurements start while threads end ranges, and every range ends ok or incomplete") {
  create_context();
  Session session;
  const BusyThreads threads(8);
  for (std::size_t ranges = 0, measurements = 0; ranges < 200 || measurements < 20; ++measurements) {
    session.measure("measured", [] { run(Idle::second); });
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    ranges += check_work_is_ok_or_incomplete(session.take_report());
  }
}

TEST_CASE("ranges that overlap without nesting are shared in every mode, and nested ones are not") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline}) {
    Session session(Options().mode(mode));
    {
      KPROF_RANGE("outer");
      Range early("early");
      Range late("late");
      run(Idle::first);
      early.end();
      KPROF_RANGE("inner");
      run(Idle::second);
    }
    const Report report = session.report();
    CHECK(report.at("outer/early").has(Mark::shared));
    CHECK(report.at("outer/early/late").has(Mark::shared));
    CHECK_FALSE(report.at("outer/late/inner").has(Mark::shared));
    CHECK_FALSE(report.at("outer").has(Mark::shared));
  }
}

TEST_CASE(
    "the ranges of tasks keep their own paths, and a launch goes to the task that last opened or ended one") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  {
    KPROF_RANGE("server");
    kprof_range* a = begin_in_task(nullptr, "A");
    run(Idle::first);
    kprof_range* b = begin_in_task(nullptr, "B");
    kprof_range* step = begin_in_task(a, "step");
    run(Idle::second);
    std::thread([&] { kprof_range_end(begin_in_task(b, "on a thread")); }).join();
    kprof_range_end(step);
    kprof_range_end(a);
    run(Idle::third);
    kprof_range_end(b);
  }
  const Report report = session.report();
  for (const char* path : {"server/A", "server/B", "server/A/step"}) CHECK(report.at(path).has(Mark::shared));
  CHECK_FALSE(report.at("server").has(Mark::shared));
  CHECK(report.at("on a thread").path() == Path{"server", "B", "on a thread"});
  CHECK(report.at("first").path() == Path{"server", "A"});
  CHECK(report.at("second").path() == Path{"server", "A", "step"});
  CHECK(report.at("third").path() == Path{"server", "B"});
}

TEST_CASE(
    "a measurement whose work opens a range on a second GPU does not wait for itself [device=h100+h100]") {
  create_context();
  Session session;
  const auto work = [] {
    run(Idle::first);
    CUDA_OK(cudaSetDevice(1));
    {
      KPROF_RANGE("on one");
      run(Idle::second, 6);
    }
    CUDA_OK(cudaSetDevice(0));
  };
  CHECK(session.measure("both", work, MeasureOptions().repeats(2))["kernel_time"] > 0);
  const auto others = session.report().find_all("on one");
  REQUIRE(others.size() == 2);  // the runs that warm up and that time the work leave no record
  for (const Record& other : others) CHECK(warps(other) == 6);
}

TEST_CASE("a slow predicate on one GPU does not hold up a thread on another [device=h100+h100]") {
  std::promise<void> entered;
  std::promise<void> other_has_launched;
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().where([&](const Launch& launch) {
    if (launch.device != 0) return true;
    entered.set_value();
    return other_has_launched.get_future().wait_for(std::chrono::seconds(60)) == std::future_status::ready;
  })));
  std::thread slow([] { run(Idle::first); });
  entered.get_future().wait();
  CUDA_OK(cudaSetDevice(1));
  {
    KPROF_RANGE("meanwhile");
    run(Idle::second);
  }
  other_has_launched.set_value();
  slow.join();
  CHECK(of_kind(session.report(), Kind::kernel).size() == 2);
}

TEST_CASE("ranges deeper than the limit are left out, and a segment is summed once at any depth") {
  create_context();
  Session session;
  {
    std::list<Range> ranges;
    for (int depth = 0; depth < 300; ++depth) {
      ranges.emplace_back("level");
      run(Idle::first);
    }
    while (!ranges.empty()) ranges.pop_back();
  }
  const Report report = session.report();
  REQUIRE(report.records().size() == 256);
  CHECK(warps(report.records().front()) == 300 - 255);
  CHECK(warps(report.records().back()) == 300);
  CHECK_CONTAINS(diagnostic(report, "too_deep"), "256");
  CHECK(simulator::calls("NVPW_CounterDataCombiner_SumIntoRange") < 4 * 256);
}
