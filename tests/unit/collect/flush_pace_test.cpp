#include "collect/trace/flush_pace.hpp"

#include "support/errors.hpp"

using kprof::collect::FlushPace;
using namespace std::chrono_literals;

TEST_CASE("a timeline is busy after a burst of ranges, however long their readings took, until a pause") {
  FlushPace::Clock::time_point now;
  FlushPace pace(now);
  int read = 0;
  for (int i = 0; i < 10'000; ++i) {
    if (pace.count_range(now += 20us)) continue;
    ++read;
    pace.add_reading(5ms, now += 5ms);
  }
  CHECK(read == 32);
  CHECK_FALSE(pace.count_range(now += 100ms));
  for (int i = 0; i < 1000; ++i) REQUIRE_FALSE(pace.count_range(now += 2ms));
}

TEST_CASE("a timeline reports any catching up, and readings once they add up") {
  const FlushPace::Clock::time_point start;
  FlushPace reading(start);
  reading.add_reading(100ms, start);
  CHECK_FALSE(reading.take_diagnostic(start + 1s));
  reading.add_reading(200ms, start);
  CHECK_CONTAINS(reading.take_diagnostic(start + 1s).value_or(kprof::Diagnostic{}).message, "300.0 ms");
  CHECK_FALSE(reading.take_diagnostic(start + 2s));

  FlushPace behind(start);
  behind.add_catching_up(1ms);
  CHECK_CONTAINS(behind.take_diagnostic(start + 1h).value_or(kprof::Diagnostic{}).message, "came faster");
}
