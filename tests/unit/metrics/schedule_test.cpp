#include "metrics/schedule.hpp"

#include <doctest/doctest.h>

#include "names.hpp"
#include "nvidia/trouble.hpp"
#include "support/errors.hpp"

// A stand-in for CUPTI's scheduler, for what the real one does only with a GPU's availability image or a
// fault.
namespace {

using kprof::metrics::Priority;
using kprof::metrics::Request;
using kprof::metrics::schedule;
using kprof::nvidia::Trouble;

Request request_of(const Names& names, Priority priority) {
  Request request;
  for (const auto& name : names) request.metrics.push_back({name, priority, priority == Priority::if_room});
  return request;
}

Trouble refusal(int result) { return Trouble({"call_failed", "AddMetrics failed", "Fix."}, result); }

// A pass holds two counters; a name that starts with "big" needs both.
int two_a_pass(const Names& names) {
  int counters = 0;
  for (const auto& name : names) counters += name.rfind("big", 0) == 0 ? 2 : 1;
  return (counters + 1) / 2;
}

int refusing_b(const Names& names) {
  if (holds(names, "b")) throw refusal(1);
  return two_a_pass(names);
}

}  // namespace

TEST_CASE("one pass is packed in order, past what does not fit") {
  const auto plan = schedule(request_of({"z", "big", "a", "b"}, Priority::required), "X", two_a_pass);
  CHECK(plan.one_pass == Names{"z", "a"});
  CHECK(plan.metrics == Names{"z", "big", "a", "b"});
  CHECK(plan.passes == 3);
}

TEST_CASE("what is wanted only if there is room is dropped, and a required metric adds a pass") {
  Request request = request_of({"a", "big", "b", "c"}, Priority::if_room);
  CHECK(schedule(request, "X", two_a_pass).metrics == Names{"a", "b"});
  request.metrics[3].priority = Priority::required;
  const auto plan = schedule(request, "X", two_a_pass);
  CHECK(plan.metrics == Names{"a", "b", "c"});
  CHECK(dropped_names(plan.dropped) == Names{"big"});
}

TEST_CASE("a spare counter takes the place of one that finds no room") {
  Request request = request_of({"big", "a"}, Priority::if_room);
  request.metrics[1].spares = {"b"};
  CHECK(schedule(request, "X", two_a_pass).metrics == Names{"big"});
  request = request_of({"a", "big"}, Priority::if_room);
  request.metrics[1].spares = {"bigger", "b", "c"};
  const auto plan = schedule(request, "X", two_a_pass);
  CHECK(plan.metrics == Names{"a", "b"});
  CHECK(plan.dropped.empty());
}

TEST_CASE("a set that fits in one pass is tried only once") {
  int tries = 0;
  schedule(request_of({"b", "a"}, Priority::if_room), "X", [&](const Names&) { return ++tries, 1; });
  CHECK(tries == 1);
}

TEST_CASE("a metric that CUPTI always refuses is dropped from a built-in set, and an error if it was named") {
  const auto plan = schedule(request_of({"a", "b", "c"}, Priority::if_possible), "X", refusing_b);
  CHECK(plan.metrics == Names{"a", "c"});
  REQUIRE(dropped_names(plan.dropped) == Names{"b"});
  CHECK_CONTAINS(plan.dropped[0].reason, "AddMetrics failed");
  CHECK_ERROR(schedule(request_of({"a", "b", "c"}, Priority::required), "X", refusing_b),
              "CUPTI cannot collect \"b\" on this X");
}

TEST_CASE("a failing call is trouble, never a metric's fault") {
  const Request request = request_of({"a", "big", "b", "c"}, Priority::if_room);
  int calls = 0;
  schedule(request, "X", [&](const Names& names) { return ++calls, two_a_pass(names); });
  REQUIRE(calls > 3);
  for (int failing = 1; failing <= calls; ++failing) {
    for (const bool for_good : {false, true}) {
      for (const int result : {1, 17, 27, 999}) {
        int call = 0;
        const auto count = [&](const Names& names) {
          if (++call == failing || (for_good && call > failing)) throw refusal(result);
          return two_a_pass(names);
        };
        CHECK_THROWS_AS(schedule(request, "X", count), Trouble);
      }
    }
  }
}
