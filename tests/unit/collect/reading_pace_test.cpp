#include "collect/core/reading_pace.hpp"

#include <doctest/doctest.h>

using kprof::collect::ReadingPace;
using namespace std::chrono_literals;

namespace {
constexpr ReadingPace::Clock::time_point run_start{};
}

TEST_CASE("ranges are read at once until reading has cost two seconds") {
  ReadingPace pace(false, run_start);
  CHECK_FALSE(pace.add_cost(1999ms, run_start + 2s));
  CHECK(pace.is_due(run_start + 2s, run_start + 2s));
  CHECK(pace.add_cost(1ms, run_start + 2s));
  CHECK_FALSE(pace.add_cost(1s, run_start + 3s));  // the change is told once
  CHECK_FALSE(pace.is_due(run_start + 3s, run_start + 3499ms));
  CHECK(pace.is_due(run_start + 3s, run_start + 3500ms));
}

TEST_CASE("ranges are read at once while reading takes no more than a tenth of the run") {
  ReadingPace pace(false, run_start);
  CHECK_FALSE(pace.add_cost(10s, run_start + 100s));
  CHECK(pace.add_cost(1s, run_start + 101s));
}

TEST_CASE("a strict pace never changes to batches") {
  ReadingPace pace(true, run_start);
  CHECK_FALSE(pace.add_cost(100s, run_start + 100s));
  CHECK(pace.is_due(run_start + 100s, run_start + 100s));
}
